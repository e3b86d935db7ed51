# yaml-language-server: $schema=../../../workflow/schemas/config.schema.json
# Yahtzee for one, at best play. Over half a million score cards can arise, so this takes about a minute.
output: results/yahtzee
trials: 2000
studies:
  yahtzee:
    model: chain
    title: Yahtzee at best play
    notes: With the upper bonus, 100 for each extra Yahtzee, and jokers that may go in any open box.
    define:
      worth(box, dice, joker): >-
        box * count(dice == box) if box <= 6
        else dice * (matches(dice) >= 3) if box == 7
        else dice * (matches(dice) >= 4) if box == 8
        else 25 * (joker or (matches(dice) == 3 and size(faces(dice)) == 2)) if box == 9
        else 30 * (joker or run(dice) >= 4) if box == 10
        else 40 * (joker or run(dice) == 5) if box == 11
        else 50 * (matches(dice) == 5) if box == 12
        else dice + 0
    # Box 1 is the ones, and so on to box 13, chance. Each is 1 while it is open.
    start: {b1: 1, b2: 1, b3: 1, b4: 1, b5: 1, b6: 1, b7: 1, b8: 1, b9: 1, b10: 1, b11: 1, b12: 1, b13: 1,
            upper: 0, has_fifty: 0}
    let:
      first: 5d6
      second: choose_reroll(first)
      hand: choose_reroll(second)
      # A filled box offers a range such as 3..0, which is empty.
      box: >-
        choose(1..b1, 2..2 * b2, 3..3 * b3, 4..4 * b4, 5..5 * b5, 6..6 * b6, 7..7 * b7, 8..8 * b8, 9..9 * b9,
        10..10 * b10, 11..11 * b11, 12..12 * b12, 13..13 * b13)
      five: highest(hand) if matches(hand) == 5 else 0
      joker: >-
        not b12 and (five == 1 and not b1 or five == 2 and not b2 or five == 3 and not b3
        or five == 4 and not b4 or five == 5 and not b5 or five == 6 and not b6)
      points: worth(box, hand, joker)
      new_upper: min(63, upper + points) if box <= 6 else upper
    step: {b1: b1 - (box == 1), b2: b2 - (box == 2), b3: b3 - (box == 3), b4: b4 - (box == 4), b5: b5 - (box == 5),
           b6: b6 - (box == 6), b7: b7 - (box == 7), b8: b8 - (box == 8), b9: b9 - (box == 9), b10: b10 - (box == 10),
           b11: b11 - (box == 11), b12: b12 - (box == 12), b13: b13 - (box == 13),
           upper: new_upper, has_fifty: has_fifty or (box == 12 and five > 0)}
    until: {over: b1 + b2 + b3 + b4 + b5 + b6 + b7 + b8 + b9 + b10 + b11 + b12 + b13 == 0}
    totals:
      score: points + 35 * (upper < 63 and new_upper == 63) + 100 * (has_fifty and five > 0)
    measure: {upper_bonus: upper == 63, yahtzee: has_fifty == 1}
    maximise: score
    outputs: [score, upper_bonus, yahtzee]
    plots:
      yahtzee:
        kind: bar
        y: [upper_bonus, yahtzee]
        title: Best play scores 254.6 on average. How often does it earn each prize?
