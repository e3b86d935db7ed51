# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# Pig: throw a die as often as you dare. A 1 loses the turn's points. The first to the goal wins.
output: results/pig
trials: 2000
studies:
  pig:
    model: chain
    title: Pig for two
    notes: The second player always plays as well as can be. The first does too, or else holds at 20.
    grid:
      goal: 50
      play: {best play: 1, hold at 20: 0}
    start: {mine: 0, theirs: 0, stake: 0, their_turn: 0}
    round: |
      hold = no
      if stake > 0:
        hold = choose(no, yes) if play or their_turn else stake >= 20
      if hold:
        if their_turn: theirs += stake
        else: mine += stake
      else:
        throw = d6
        if throw > 1:
          stake += throw
          stop                      # the same player goes on
      stake = 0
      their_turn = not their_turn
    until:
      win: not their_turn and mine + stake >= goal
      lose: their_turn and theirs + stake >= goal
    maximise: win
    opponent_chooses: {hold: their_turn}
    baseline: {play: hold at 20}
    outputs: [win]
    policy: true
    plots:
      chance_to_win: {kind: bar, x: play, y: win}
      when_to_hold:
        kind: policy
        title: Should I hold in Pig, while they have no points?
        x: mine
        y: stake
        where: {play: best play, theirs: 0, their_turn: 0}
        x_title: My score
        y_title: Points at stake
