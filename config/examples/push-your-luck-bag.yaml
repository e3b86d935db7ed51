# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# Draw chips from a bag, and move on by each one's number. If the white ones add up to more than 7, the pot explodes.
output: results/push-your-luck-bag
studies:
  bag:
    model: chain
    title: When to stop drawing chips
    grid:
      stop_at: 4..7        # the white total at which the player stops
      green_chips: [0, 3, 6]
    decks:
      bag: {1 with white: 4, 2 with white: 2, 3 with white: 1, 1 with orange: 1, 2 with green: green_chips}
    start: {whites: 0, moved: 0}
    round: |
      chip = draw(1, bag)
      moved += chip
      if chip.white:
        whites += chip
    until:
      exploded: whites > 7
      stopped: whites >= stop_at
    measure:
      score: moved if whites <= 7 else 0
    plots:
      bag_score: {kind: bar, x: stop_at, y: score, color: green_chips, title: An exploded pot scores nothing}
