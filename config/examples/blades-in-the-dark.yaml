# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# The action roll of Blades in the Dark: read the highest die. With no dice, roll two and keep the lower.
output: results/blades-in-the-dark
studies:
  action_roll:
    model: single_roll
    title: Blades in the Dark action rolls
    grid: {dice_in_pool: 0..6}
    let:
      hand: (dice_in_pool)d6 if dice_in_pool > 0 else 2d6kl1
    measure:
      bad_outcome: highest(hand) <= 3
      partial_success: 4 <= highest(hand) <= 5
      full_success: count(hand == 6) == 1
      critical: count(hand == 6) >= 2
    plots:
      action_roll: {kind: line, x: dice_in_pool, y: [bad_outcome, partial_success, full_success, critical]}
