# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# A pool of d10s against a difficulty: dice that reach it are successes, and each 1 cancels one.
output: results/success-pool
studies:
  pool:
    model: single_roll
    title: A pool of d10s against a difficulty
    grid:
      pool_size: 1..10
      difficulty: 4..9
    let:
      hand: (pool_size)d10   # rolled once, so both counts below see the same dice
    measure:
      net_successes: count(hand >= difficulty) - count(hand == 1)
      success: net_successes >= 1
      botch: count(hand >= difficulty) == 0 and count(hand == 1) > 0
    plots:
      success: {kind: heatmap, x: pool_size, y: difficulty, fill: success, title: At least one net success}
      botch: {kind: line, x: pool_size, y: botch, color: difficulty, title: More dice can mean more botches}
