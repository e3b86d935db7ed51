# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# Orchard, a small deck-builder. Draw three cards, and buy with their apples. What you buy goes to the discard pile,
# and comes round when the deck runs out. A cider press is worth a point, but is a dead card in the hand.
output: results/deck-builder
trials: 2000
studies:
  orchard:
    model: chain
    title: Does it pay to plant trees before buying presses?
    notes: A sapling gives 1 apple, and a tree 2. A tree costs 2 apples, and a press 3.
    grid:
      turns: 2..10
      plan: {presses at once: 0, trees for two turns: 2, trees for four turns: 4}
    decks:
      deck: {sapling: 4, weed: 2}
    piles: [hand, discard]
    round: |
      for card in 1..3:
        if size(deck) == 0:
          deck += discard
          discard = {}
        hand += draw(1, deck)
      apples = hand.sapling + 2 * hand.tree
      if apples >= 3 and rounds >= plan:
        discard += {press}
      elif apples >= 2:
        discard += {tree}
      discard += hand
      hand = {}
    until: {over: rounds == turns}
    measure:
      presses: deck.press + discard.press
    outputs: [presses]
    plots:
      orchard: {kind: line, x: turns, y: presses, color: plan}
