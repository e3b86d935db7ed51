# Edit this file, then `dicesweep run`, and open results/report.html. `dicesweep check` finds mistakes first.
# Or leave `dicesweep watch` running: it opens the report, and follows each save.
#
# A study is one question. Its `grid` lists the rules to try, and every combination is tried:
#   bonus: 3                        one value
#   bonus: [0, 2, 5]                a list
#   bonus: 0..10                    a range; also 0..100 step 5
#   roll: {advantage: 2d20kh1}      values with labels of your own
#
# Dice: 3d6, 4d6kh3 (keep the highest 3), d20ro1 (reroll a 1 once), d6! (exploding), 6d10cs>=8 (count successes).
# Try one with `dicesweep odds 4d6kh3`.
#
# Models: single_roll and chain take rules of your own. Built in are death_saves, ten_thousand,
# ten_thousand_turn, ten_thousand_game, opposed and swap.

trials: 10000   # simulated trials per cell, to check the exact answers; 0 turns that off
formats: [png, xlsx]   # pictures of the plots, and each study's tables as a workbook for Excel

studies:

  attack:
    model: single_roll            # any one roll
    title: Hitting each armour class with +5 to hit
    grid:                         # the axes' names are your own
      roll: {normal: d20, advantage: 2d20kh1, disadvantage: 2d20kl1}
      armour_class: 10..25
    measure:                      # a yes-or-no result gives a chance; any other gives a mean and a distribution
      hit: roll == 20 or (roll != 1 and roll + 5 >= armour_class)
    plots:                        # leave this out, and plots are chosen for you
      attack: {kind: line, x: armour_class, y: hit, color: roll}

  skill_challenge:
    model: chain                  # any rule that repeats until it ends
    title: Enough successes before three failures
    grid:
      successes_needed: 2..8
      bonus: [2, 5, 8]
    start: {passed: 0, failed: 0} # what is remembered from round to round
    round: |                      # its lines happen in order
      if d20 + bonus >= 12:
        passed += 1
      else:
        failed += 1
    until:
      won: passed >= successes_needed
      lost: failed >= 3
    plots:
      skill_challenge: {kind: line, x: successes_needed, y: won, color: bonus}

  house_rule:
    model: death_saves
    title: Death saves with a bonus
    grid:
      bonus: {none: 0, plus one: 1, bless: d4}
    outputs: [survive]
    baseline: {bonus: none}       # each cell is compared with itself under this
    plots:
      house_rule: {kind: bar, x: bonus, y: survive}
