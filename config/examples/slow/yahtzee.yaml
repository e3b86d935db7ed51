# yaml-language-server: $schema=../../../workflow/schemas/config.schema.json
# Yahtzee for one, at best play. Over half a million score cards can arise, so this takes a minute or two.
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
    decks: {open: [1..13]}  # box 1 is the ones, and so on to box 13, chance
    start: {upper: 0, has_fifty: 0}
    round: |
      first = 5d6
      second = choose_reroll(first)
      hand = choose_reroll(second)
      box = choose(b for b in open)
      five = highest(hand) if matches(hand) == 5 else 0
      joker = five and count(open == 12) == 0 and count(open == five) == 0
      open -= box
      points = worth(box, hand, joker)
      if box <= 6 and upper < 63:
        upper = min(63, upper + points)
        if upper == 63: points += 35
      if five and has_fifty: points += 100
      if five and box == 12: has_fifty = yes
    until: {over: size(open) == 0}
    totals: {score: points}
    measure: {upper_bonus: upper == 63, yahtzee: has_fifty == 1}
    maximise: score
    outputs: [score, upper_bonus, yahtzee]
    plots:
      yahtzee:
        kind: bar
        y: [upper_bonus, yahtzee]
        title: How often does best play earn each prize?
