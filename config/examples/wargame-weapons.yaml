# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# Every weapon against every target, from two spreadsheets beside this file. Add a row, and run it again.
output: results/wargame-weapons
studies:
  shooting:
    model: single_roll
    title: Which weapon is best for its cost?
    sheets:
      weapons: wargame-weapons.csv  # a header such as `Hits On` is the field weapon.hits_on
      targets: wargame-targets.csv
    grid:
      weapon: weapons               # each row of that sheet
      target: targets
    let:
      wounds_on: 4 - (weapon.strength > target.toughness) + (weapon.strength < target.toughness)
      gets_through: d6 >= weapon.hits_on and d6 >= wounds_on and d6 < target.save + weapon.pierce
      shot: min(weapon.damage, target.wounds) if gets_through else 0    # damage does not spill over
    measure:
      wounds: repeat(weapon.shots, shot)
    derive:
      wounds_per_100_points: 100 * wounds / weapon.cost
      any_wound: chance(wounds >= 1)
    find:
      best_buy: {vary: weapon, highest: wounds_per_100_points}
    plots:
      value_for_points: {kind: bar, x: target, y: wounds_per_100_points, color: weapon}
      any_wound: {kind: heatmap, x: target, y: weapon, fill: any_wound, title: The chance of at least one wound}
