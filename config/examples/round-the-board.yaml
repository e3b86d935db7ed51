# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# A board of 40 squares. Square 30, or a third double in a row, sends you to jail on square 10.
output: results/round-the-board
studies:
  board:
    model: chain
    title: Where does a throw leave you, in the long run?
    start: {at: 0, doubles: 0}
    let:
      dice: 2d6
      streak: doubles + 1 if matches(dice) == 2 else 0
      jailed: (at + dice) % 40 == 30 or streak == 3
      lands: 10 if jailed else (at + dice) % 40
    step:
      at: lands
      doubles: 0 if jailed else streak
    long_run:
      square: lands
      sent_to_jail: jailed
    plots:
      board: {kind: distribution, y: square}
