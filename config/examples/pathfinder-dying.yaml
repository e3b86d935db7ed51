# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# Pathfinder 2e recovery checks: a flat check against 10 + your dying value, until you are stable or dead.
output: results/pathfinder-dying
studies:
  dying:
    model: chain
    title: Pathfinder recovery checks
    grid:
      wounded: 0..2
      dead_at: {standard: 4, with Diehard: 5}
    start: {dying: 1 + wounded}
    round: |
      check = d20
      over = check - (10 + dying)
      degree = (over > -10) + (over >= 0) + (over >= 10)   # from 0, a critical failure, to 3, a critical success
      if check == 20: degree += 1
      if check == 1: degree -= 1
      if degree >= 3: dying -= 2
      elif degree == 2: dying -= 1
      elif degree == 1: dying += 1
      else: dying += 2
    until:
      death: dying >= dead_at
      recovery: dying <= 0
    plots:
      death: {kind: bar, x: wounded, y: death, color: dead_at, title: Dying unaided in Pathfinder}
      dying_with_a_healer:
        kind: distribution
        y: death_round
        show: at_most
        color: wounded
        col: dead_at
        where: {value: 1..10}
        title: How long can the healer wait? The chance of being dead by each round
