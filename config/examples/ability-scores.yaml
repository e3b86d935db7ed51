# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# Ways to roll an ability score, and what each gives over a whole character.
output: results/ability-scores
studies:
  one_score:
    model: single_roll
    title: Ways to roll one ability score
    grid:
      method:
        3d6: 3d6
        4d6 drop lowest: 4d6dl1
        4d6 drop lowest, rerolling 1s: 4d6rr1dl1
        2d6 + 6: 2d6 + 6
    measure:
      score: method
    plots:
      one_score: {kind: distribution, y: score, color: method}
      at_least: {kind: distribution, y: score, color: method, show: at_least, title: Rolling at least each score}

  best_of_six:
    model: single_roll
    title: The best of six scores, keeping the highest three of each set of d6s
    grid: {dice_rolled: 3..5}
    let:
      # Dice written twice are rolled twice. `+ 0` makes each set one number, and not three dice of the pool.
      scores: >-
        pool((dice_rolled)d6kh3 + 0, (dice_rolled)d6kh3 + 0, (dice_rolled)d6kh3 + 0,
        (dice_rolled)d6kh3 + 0, (dice_rolled)d6kh3 + 0, (dice_rolled)d6kh3 + 0)
    measure:
      best_score: highest(scores)
    plots:
      best_of_six: {kind: distribution, y: best_score, color: dice_rolled, show: at_least, where: {value: 10..18}}
