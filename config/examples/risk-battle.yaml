# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# A whole Risk battle: up to three dice against up to two, ties to the defender, until one side is spent.
output: results/risk-battle
trials: 2000
studies:
  battle:
    model: chain
    title: Taking a territory in Risk
    notes: One attacking army must stay behind.
    grid:
      attacking_armies: 2..12
      defending_armies: 1..10
    start: {mine: attacking_armies, theirs: defending_armies}
    round: |
      attack = (min(3, mine - 1))d6
      defence = (min(2, theirs))d6
      pairs = min(size(attack), size(defence))
      wins = beats(attack, defence)
      theirs -= wins
      mine -= pairs - wins
    until:
      conquest: theirs == 0
      retreat: mine == 1
    outputs: [conquest]
    plots:
      battle: {kind: heatmap, x: attacking_armies, y: defending_armies, fill: conquest}
