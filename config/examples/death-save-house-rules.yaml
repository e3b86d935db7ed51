# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# What common boons and banes do to death saves. `bonus` and `die` take any dice expression.
output: results/death-save-house-rules
studies:
  house_rules:
    model: death_saves
    title: House rules for death saves
    grid:
      - {label: by the book}
      - {label: ring of protection, bonus: 1}
      - {label: bless, bonus: d4}
      - {label: bane, bonus: -d4}
      - {label: halfling luck, die: d20ro1}
      - {label: beacon of hope, rule: advantage}
      - {label: DC 15, dc: 15}
      - {label: one failure carried over, start_fails: 1}
    baseline: {label: by the book}
    plots:
      survival: {kind: bar, x: label, y: survive, show: delta, title: How each house rule moves the chance to survive}
      healer:
        kind: distribution
        y: dead_round
        show: at_most
        color: label
        where: {label: [by the book, bless, bane, DC 15]}
        title: How long can the healer wait? The chance of being dead by each round
