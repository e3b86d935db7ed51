# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# A board of 40 squares. Square 30, or a third double in a row, sends you to jail on square 10.
output: results/round-the-board
studies:
  board:
    model: chain
    title: Where does a throw leave you, in the long run?
    start: {at: 0, doubles: 0}
    round: |
      dice = 2d6
      at = (at + dice) % 40
      doubles = doubles + 1 if matches(dice) == 2 else 0
      jailed = at == 30 or doubles == 3
      if jailed:
        at = 10
        doubles = 0
    long_run:
      square: at
      sent_to_jail: jailed
    plots:
      board: {kind: distribution, y: square}
