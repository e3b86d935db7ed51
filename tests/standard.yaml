# yaml-language-server: $schema=../workflow/schemas/config.schema.json
#
# The standard analyses. Change anything, run `snakemake --cores 8`, and open results/report.html.
# Only what you changed is worked out again. config/README.md explains every key.
#
# A study is one question. Its `grid` lists the rules to try, and every combination is tried:
#   saves: 3                     one value
#   saves: [1, 3, 5]             a list
#   saves: 1..10                 a range; also 0..1000 step 50
#   method: {A: [0, 4, 8]}       values with labels of your own
# To drop a study, delete it. To add one, copy the nearest and rename it and its plots.

title: Death saves, 10,000 and opposed rolls

seed: 123        # the same seed gives the same simulated counts
trials: 10000    # simulated trials per cell, to check the exact answers; 0 turns that off
formats: [png]   # any of png, svg, pdf

studies:

  # ---------------------------------------------------------------- D&D death saves

  death_save_scenarios:
    model: death_saves
    title: Do advantage and disadvantage break death saves?
    notes: >-
      By the book, a dying character survives 59.5% of the time. Each house rule below grants advantage or
      imposes disadvantage at some point during the three saves.
    # A list of grids, each with a label. `status` is how many of `reason` it takes before `rule` applies.
    grid:
      - {label: original rule}
      - {label: advantage after 1 success, rule: advantage, reason: success, status: 1}
      - {label: advantage after 2 successes, rule: advantage, reason: success, status: 2}
      - {label: advantage after 1 failure, rule: advantage, reason: fail, status: 1}
      - {label: advantage after 2 failures, rule: advantage, reason: fail, status: 2}
      - {label: advantage throughout, rule: advantage}
      - {label: "advantage throughout, best of 3 dice", rule: advantage, roll_time: 3}
      - {label: "advantage throughout, best of 4 dice", rule: advantage, roll_time: 4}
      - {label: disadvantage after 1 success, rule: disadvantage, reason: success, status: 1}
      - {label: disadvantage after 2 successes, rule: disadvantage, reason: success, status: 2}
      - {label: disadvantage after 1 failure, rule: disadvantage, reason: fail, status: 1}
      - {label: disadvantage after 2 failures, rule: disadvantage, reason: fail, status: 2}
      - {label: disadvantage throughout, rule: disadvantage}
      - {label: "disadvantage throughout, worst of 3 dice", rule: disadvantage, roll_time: 3}
      - {label: "disadvantage throughout, worst of 4 dice", rule: disadvantage, roll_time: 4}
    outputs: [survive]            # leave this out to get every result that the model has
    baseline: {rule: original}    # each cell is compared with itself under this rule
    plots:
      death_save_scenarios: {kind: bar, x: label, y: survive, title: Surviving three death saves under each house rule}

  house_rule_dc:
    model: death_saves
    title: Which DC makes each house rule as deadly as the book's?
    grid:
      house_rule:                 # profiles: each label stands for several settings
        advantage after 1 success: {rule: advantage, reason: success, status: 1}
        advantage after 2 successes: {rule: advantage, reason: success, status: 2}
        advantage after 1 failure: {rule: advantage, reason: fail, status: 1}
        advantage after 2 failures: {rule: advantage, reason: fail, status: 2}
        advantage throughout: {rule: advantage}
        best of 3 dice throughout: {rule: advantage, roll_time: 3}
        best of 4 dice throughout: {rule: advantage, roll_time: 4}
        disadvantage after 1 success: {rule: disadvantage, reason: success, status: 1}
        disadvantage after 2 successes: {rule: disadvantage, reason: success, status: 2}
        disadvantage after 1 failure: {rule: disadvantage, reason: fail, status: 1}
        disadvantage after 2 failures: {rule: disadvantage, reason: fail, status: 2}
        disadvantage throughout: {rule: disadvantage}
        worst of 3 dice throughout: {rule: disadvantage, roll_time: 3}
        worst of 4 dice throughout: {rule: disadvantage, roll_time: 4}
      dc: 2..20
    outputs: [survive]
    baseline: {rule: original, dc: 10}
    find:                         # docs/questions/answers.md teaches finds
      as_deadly_as_the_book_at: {vary: dc, closest: {survive: baseline(survive)}}
    plots:
      house_rule_dc: {kind: found, y: as_deadly_as_the_book_at}

  advantage:
    model: death_saves
    title: Advantage once the count is reached
    grid:
      rule: advantage
      saves: 1..10                # successes needed to survive; as many failures kill
      status: 0..4                # 0 means from the first roll
      reason: [success, fail]
    outputs: [survive]
    baseline: {rule: original}
    split_by: [reason]            # a job per value, run side by side; it never changes the results
    plots:
      advantage: {kind: line, x: saves, y: survive, color: status, col: reason}

  disadvantage:
    model: death_saves
    title: Disadvantage once the count is reached
    grid:
      rule: disadvantage
      saves: 1..10
      status: 0..4
      reason: [success, fail]
    outputs: [survive]
    baseline: {rule: original}
    split_by: [status]
    plots:
      disadvantage: {kind: line, x: saves, y: survive, color: status, col: reason}

  advantage_rolltimes:
    model: death_saves
    title: Advantage with more dice
    grid:
      rule: advantage
      saves: 1..10
      status: 0..4
      reason: [success, fail]
      roll_time: 2..5             # how many d20s are rolled, to keep one
    outputs: [survive]
    baseline: {rule: original}
    split_by: [roll_time]
    plots:
      advantage_rolltimes: {kind: line, x: saves, y: survive, color: status, col: roll_time, row: reason}

  disadvantage_rolltimes:
    model: death_saves
    title: Disadvantage with more dice
    grid:
      rule: disadvantage
      saves: 1..10
      status: 0..4
      reason: [success, fail]
      roll_time: 2..5
    outputs: [survive]
    baseline: {rule: original}
    split_by: [roll_time]
    plots:
      disadvantage_rolltimes: {kind: line, x: saves, y: survive, color: status, col: roll_time, row: reason}

  original_compare:
    model: death_saves
    title: The three rules as more saves are needed
    notes: >-
      A natural 20 can be read as three successes, or as ending the matter at once. The two readings agree up to
      three saves, and part after that.
    grid:
      natural_20_successes: [3, instant]
      rule: [original, advantage, disadvantage]
      saves: 1..10
    outputs: [survive]
    split_by: [saves]
    plots:
      original_compare: {kind: line, x: saves, y: survive, color: rule, col: natural_20_successes}

  dice_distribution:
    model: single_roll            # any one roll; docs/questions/rolls.md teaches it
    title: The d20 that is kept under each rule
    grid:
      rule: {original: d20, advantage: 2d20kh1, disadvantage: 2d20kl1}
    measure:
      kept_d20: rule
    plots:
      dice_distribution: {kind: distribution, y: kept_d20, color: rule}

  # ---------------------------------------------------------------- 10,000

  ten_thousand:
    model: ten_thousand
    title: One throw in 10,000
    notes: >-
      Four dice bust far less often than three, and reach the larger scores more often. One throw is not the
      whole story, though: the next study counts the points given up, and the rest of the turn.
    grid:
      dice_in_hand: 1..5
      scoring: family             # or farkle, zilch, or a table of your own: see docs/questions/built-in.md
    split_by: [dice_in_hand]
    plots:
      ten_thousand_scores:
        kind: distribution
        y: score
        color: dice_in_hand
        where: {dice_in_hand: [3, 4]}
        log_y: true
        title: What three dice and four dice score in 10,000
      ten_thousand_bust: {kind: bar, x: dice_in_hand, y: bust, title: "How often a throw in 10,000 scores nothing"}

  keep_choices:
    model: ten_thousand_turn
    title: Two of five dice score. Keep one and throw four, or keep both and throw three?
    notes: Under the family table, keeping one is better each time.
    grid:                           # each choice is the dice left to throw, and the points kept
      - {label: a 1 and a 5 (keep 100 or 150), dice_in_hand: 4, turn_total: 100}
      - {label: a 1 and a 5 (keep 100 or 150), dice_in_hand: 3, turn_total: 150}
      - {label: two 1s (keep 100 or 200), dice_in_hand: 4, turn_total: 100}
      - {label: two 1s (keep 100 or 200), dice_in_hand: 3, turn_total: 200}
      - {label: two 5s (keep 50 or 100), dice_in_hand: 4, turn_total: 50}
      - {label: two 5s (keep 50 or 100), dice_in_hand: 3, turn_total: 100}
    outputs: [score]
    plots:
      keep_one_or_two:
        kind: bar
        x: label
        y: score
        color: dice_in_hand
        title: Keep one die and throw four, or keep two and throw three?

  keep_one_or_two:
    model: ten_thousand_turn
    title: What a turn is worth with three or four dice to throw
    grid:
      dice_in_hand: [3, 4]
      turn_total: 50..200 step 50   # the points kept
    outputs: [score]
    plots: {}

  throw_or_bank:
    model: ten_thousand_turn
    title: Throw or bank in 10,000?
    notes: What throwing again is worth on average, with best play, compared with banking now.
    grid:
      turn_total: [50..500 step 50, 600..900 step 100, 950, 1000..3000 step 500, 3400, 3450]
      dice_in_hand: 1..5
    outputs: [net_score]
    find:                           # for each number of dice, the first total at which throwing stops paying
      bank_from: {vary: turn_total, first: net_score <= 0}
    plots:
      throw_or_bank:
        kind: heatmap
        x: dice_in_hand
        y: turn_total
        fill: net_score
        title: Throw or bank in 10,000? Throw on a plus, bank on a minus

  endgame:
    model: ten_thousand_game
    title: Near the end of the race, throw two dice or bank 300?
    notes: >-
      For the best mean score you would always bank. To win, you should throw when the other player is close enough
      to finish first. Both players play their best from then on.
    grid:
      my_score: 8500..9500 step 250
      their_score: [9000, 9250, 9500, 9750]
      turn_total: 300
      dice_in_hand: 2
    outputs: [win]
    baseline: {first_move: bank}    # so a positive delta means throw
    plots:
      endgame:
        kind: heatmap
        x: their_score
        y: my_score
        fill: win
        show: delta
        title: Near the end of the race, throw on a plus and bank on a minus

  # ---------------------------------------------------------------- Opposed 2d6 rolls

  two_d6:
    model: single_roll
    title: The sum of 2d6
    grid: {dice: 2d6}             # with no `measure`, the axis `dice` is measured as `total`
    fractions: true               # also give 1/36, 1/18 and so on
    plots:
      two_d6: {kind: distribution, y: total}

  opposed_tokens:
    model: opposed
    title: What tokens do to an opposed 2d6 roll
    grid:
      ties: [player, separate]    # or opponent
      tokens: -4..6               # added to the player's roll
    outputs: [win, tie, lose]
    split_by: [tokens]
    plots:
      opposed_tokens: {kind: line, x: tokens, y: [win, tie, lose], col: ties}

  damage_methods:
    model: opposed
    title: Damage under five methods (D with one token, E with two)
    notes: Methods D and E cannot reach 3 damage without tokens, so they are given just enough.
    # A method lists the lowest margins that deal 1, 2 and 3 damage.
    grid:
      - {tokens: 0, method: {A: [0, 4, 8], B: [0, 5, 9], C: [0, 6, 10]}}
      - {tokens: 1, method: {D: [0, 7, 11]}}
      - {tokens: 2, method: {E: [0, 8, 12]}}
    outputs: [damage]
    split_by: [method]
    plots:
      damage_methods: {kind: distribution, y: damage, color: method}

  damage_tokens:
    model: opposed
    title: Mean damage by tokens and method
    grid:
      method: &methods {A: [0, 4, 8], B: [0, 5, 9], C: [0, 6, 10], D: [0, 7, 11], E: [0, 8, 12]}
      tokens: -4..6
    outputs: [damage]
    plots:
      damage_tokens: {kind: heatmap, x: tokens, y: method, fill: damage}

  attack_support:
    model: opposed
    title: Attack by method A beside support by each method
    notes: The same method makes support as strong as an attack. A later method makes it weaker.
    grid:
      method: {A: [0, 4, 8]}
      support_method: *methods    # the five methods marked &methods above
    outputs: [damage, support]
    plots:
      attack_support: {kind: distribution, y: [damage, support], col: support_method}

  yellow_dice:
    model: swap
    title: What allies gain from yellow dice
    grid:
      strategy: [one_die, two_dice, split_by_rank, split_best]
    plots:
      yellow_dice: {kind: distribution, y: gain, col: strategy}
      yellow_allies:
        kind: distribution
        y: [gain_a, gain_b]
        col: strategy
        where: {strategy: [split_by_rank, split_best]}
        title: How two allies share the gain from yellow dice
