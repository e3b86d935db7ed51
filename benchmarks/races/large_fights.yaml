# The fights that docs/questions/chains.md gives to show how large a chain may be. Each is solved for every output.
studies:
  duel_of_300_a_side:
    model: chain
    start: {a: 300, b: 300}
    step: {a: a - (d8 + 3 if d20 >= 9 else 0), b: b - (d8 + 3 if d20 >= 9 else 0)}
    until: {won: b <= 0, lost: a <= 0}
  party_of_120_and_boss_of_250_who_heal:
    model: chain
    start: {party: 120, boss: 250}
    step:
      party: min(120, party - (2d8 + 3 if d20 >= 9 else 0) + d4)
      boss: min(250, boss - (4d6 + 6 if d20 >= 7 else 0) + 2)
    until: {won: boss <= 0, lost: party <= 0}
  three_fighters_of_30_with_exploding_damage:
    model: chain
    start: {a: 30, b: 30, c: 30}
    step:
      a: a - (d6! if d20 >= 11 else 0)
      b: b - (d6! if d20 >= 11 else 0)
      c: c - (d6! if d20 >= 11 else 0)
    until: {a_falls: a <= 0, b_falls: b <= 0, c_falls: c <= 0}
  two_fighters_of_40_against_100: &two_against_one
    model: chain
    start: {a: 40, b: 40, boss: 100}
    let: {at_a: a > 0 and (b == 0 or d2 == 1), blow: 2d6 + 3 if d20 >= 9 else 0}
    step:
      a: max(0, a - blow) if at_a else a
      b: b if at_a else max(0, b - blow)
      boss: boss - (d8 + 3 if a > 0 and d20 >= 9 else 0) - (d8 + 3 if b > 0 and d20 >= 9 else 0)
    until: {won: boss <= 0, lost: a + b == 0}
  two_fighters_of_60_against_200:
    <<: *two_against_one
    start: {a: 60, b: 60, boss: 200}
  two_pairs_at_30_each:
    model: chain
    start: {a: 30, b: 30, x: 30, y: 30}
    step:
      a: max(0, a - (d8 if d20 >= 9 else 0))
      b: max(0, b - (d8 if d20 >= 9 else 0))
      x: max(0, x - (d8 if d20 >= 9 else 0))
      y: max(0, y - (d8 if d20 >= 9 else 0))
    until: {won: x + y == 0, lost: a + b == 0}
