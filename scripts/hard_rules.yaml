# Rules that listing every hand or state could not solve. benchmark.py times each.
studies:
  exploding_successes: {model: single_roll, grid: {dice: 50d10!cs>=8}}
  successes_less_ones: {model: single_roll, let: {p: 30d10}, measure: {net: count(p >= 8) - count(p == 1)}}
  best_two_beside_ones: {model: single_roll, let: {p: 20d10}, measure: {net: "highest(p, 2) - count(p == 1)"}}
  sets_and_straights: {model: single_roll, let: {p: 10d10}, measure: {both: matches(p) + run(p)}}
  family_turns:
    model: ten_thousand_turn
    grid: {dice_in_hand: 1..5, turn_total: 0..3500 step 50}
    outputs: [net_score]
  zilch_turns:
    model: ten_thousand_turn
    grid: {scoring: zilch, hand_size: 6, dice_in_hand: 1..6, turn_total: 0..3000 step 50}
  duel_of_100_hit_points:
    model: chain
    start: {mine: 100, theirs: 100}
    step: {mine: mine - (d8 if d20 >= 11 else 0), theirs: theirs - (d10 if d20 >= 12 else 0)}
    until: {won: theirs <= 0, lost: mine <= 0}
  risk_30_against_30:
    model: chain
    start: {mine: 30, theirs: 30}
    let:
      attack: (min(3, mine - 1))d6
      defence: (min(2, theirs))d6
      fights: min(2, mine - 1, theirs)
      wins: (nth(attack, 1) > nth(defence, 1)) + (fights == 2 and nth(attack, 2) > nth(defence, 2))
    step: {mine: mine - (fights - wins), theirs: theirs - wins}
    until: {conquest: theirs == 0, retreat: mine == 1}
