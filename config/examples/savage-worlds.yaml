# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# A Savage Worlds trait roll: the better of the trait die and a wild d6, both of which ace (explode).
output: results/savage-worlds
studies:
  trait_roll:
    model: single_roll
    title: Savage Worlds trait rolls with a wild die
    grid:
      trait_die: {d4: 4, d6: 6, d8: 8, d10: 10, d12: 12}
      modifier: -4..2
    let:
      best: highest(pool(d(trait_die)!!, d6!!)) + modifier
    measure:
      success: best >= 4
      raise: best >= 8
    plots:
      trait_roll: {kind: line, x: modifier, y: [success, raise], color: trait_die}
