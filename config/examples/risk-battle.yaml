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
    let:
      attack: (min(3, mine - 1))d6
      defence: (min(2, theirs))d6
      fights: min(2, mine - 1, theirs)
      wins: (nth(attack, 1) > nth(defence, 1)) + (fights == 2 and nth(attack, 2) > nth(defence, 2))
    step:
      mine: mine - (fights - wins)
      theirs: theirs - wins
    until:
      conquest: theirs == 0
      retreat: mine == 1
    outputs: [conquest]
    plots:
      battle: {kind: heatmap, x: attacking_armies, y: defending_armies, fill: conquest}
