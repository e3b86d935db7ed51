# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# How much rules of thumb give away against best play, and how two families' tables compare.
output: results/ten-thousand-strategies
studies:
  rules_of_thumb:
    model: ten_thousand_turn
    title: Rules of thumb against best play in 10,000
    grid:
      strategy: threshold
      bank_at: 100..1000 step 50
      bank_with_dice: [0, 1, 2]
    outputs: [score]
    baseline: {strategy: optimal}
    plots:
      rules_of_thumb: {kind: line, x: bank_at, y: score, color: bank_with_dice}

  two_families:
    model: ten_thousand_turn
    title: One family's table against another's
    grid:
      scoring:
        our table: family
        the neighbours':          # no jackpots for 1s, but two pairs score
          extends: family
          1111: 2000
          11111: 3000
          aabb: 250
      min_bank: 0..1000 step 100
    outputs: [score, bust]
    plots:
      two_families: {kind: line, x: min_bank, y: [score, bust], color: scoring}
