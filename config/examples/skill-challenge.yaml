# yaml-language-server: $schema=../../workflow/schemas/config.schema.json
# A skill challenge: gather enough successes before three failures. docs/questions/chains.md explains it.
output: results/skill-challenge
studies:
  challenge:
    model: chain
    title: Passing a skill challenge at DC 12
    grid:
      successes_needed: 4..12
      bonus: 0..8 step 2
    start: {passed: 0, failed: 0}
    round: |
      if d20 + bonus >= 12:
        passed += 1
      else:
        failed += 1
    until:
      won: passed >= successes_needed
      lost: failed >= 3
    plots:
      challenge: {kind: line, x: successes_needed, y: won, color: bonus}
      length:
        kind: distribution
        y: rounds
        show: at_most
        color: bonus
        where: {successes_needed: 8}
        title: The chance that the challenge is over by each round
