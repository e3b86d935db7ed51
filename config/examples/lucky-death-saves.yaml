# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# The Lucky feat: after seeing a death save, spend a luck point to roll again and keep the higher die.
output: results/lucky-death-saves
trials: 2000
studies:
  lucky:
    model: chain
    title: Death saves with luck points
    notes: Best play, against the habit of spending a point on every failed save.
    grid:
      luck: 1..3
      play: {best play: 1, on any failure: 0}
    start: {passed: 0, failed: 0, points: luck}
    round: |
      save = d20
      if points > 0:
        spend = choose(no, yes) if play else save < 10
        if spend:
          points -= 1
          save = max(save, d20)
      if save == 20: passed += 3
      elif save >= 10: passed += 1
      elif save == 1: failed += 2
      else: failed += 1
    until:
      dead: failed >= 3
      survive: passed >= 3
    maximise: survive
    baseline: {play: on any failure}
    outputs: [survive]
    policy: true
    plots:
      lucky_survival: {kind: bar, x: luck, y: survive, color: play}
      when_to_spend: {kind: policy, x: save, y: failed, where: {luck: 1, play: best play}}
