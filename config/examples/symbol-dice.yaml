# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# A check with symbol dice: failures cancel successes, and threats cancel advantages.
output: results/symbol-dice
studies:
  symbol_check:
    model: single_roll
    title: Ability dice against difficulty dice
    grid:
      ability_dice: 1..6
      difficulty_dice: 1..4
    let:
      ability: (ability_dice)d{blank, success:2, 2 success, advantage:2, success advantage, 2 advantage}
      difficulty: (difficulty_dice)d{blank, failure, 2 failure, threat:3, 2 threat, failure threat}
    measure:
      passed: ability.success > difficulty.failure
      passed_with_advantage: passed and ability.advantage > difficulty.threat
    plots:
      symbol_check: {kind: line, x: ability_dice, y: [passed, passed_with_advantage], color: difficulty_dice}
  symbol_result:
    model: single_roll
    title: Three ability dice against two difficulty dice
    let:
      ability: 3d{blank, success:2, 2 success, advantage:2, success advantage, 2 advantage}
      difficulty: 2d{blank, failure, 2 failure, threat:3, 2 threat, failure threat}
    measure:
      net_successes: ability.success - difficulty.failure
      net_advantages: ability.advantage - difficulty.threat
    joint:
      result: [net_successes, net_advantages]
    plots:
      symbol_result: {kind: joint}
