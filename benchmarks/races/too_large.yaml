# Rules past a limit. Each must be refused within ten seconds and 1 GiB.
studies:
  drawing_to_100:
    model: chain
    decks: {cards: ["1..13:4"]}
    start: {total: 0}
    step: {total: "total + draw(1, cards)"}
    until: {done: total >= 100}
  counting_to_131073: {model: chain, start: {n: 0}, step: {n: n + 1}, until: {done: n >= 131073}}
  adding_up_d20s: {model: chain, start: {n: 0}, step: {n: n + d20}, until: {done: n >= 2200000}}
  rerolling_6d20:
    model: single_roll
    let: {final: choose_reroll(6d20)}
    measure: {alike: matches(final)}
    maximise: alike
  picking_from_30d6:
    model: single_roll
    let: {picked: choose_dice(30d6)}
    measure: {fifty: picked == 50}
    maximise: fifty
  neighbours_in_20d20:
    model: single_roll
    let: {p: 20d20}
    measure: {neighbours: each(count(p == x + 1) for x in p)}
  looking_again_at_20d20:
    model: single_roll
    let:
      p: 20d20
      second: highest(only(p < highest(p)))
      third: highest(only(p < second))
      fourth: highest(only(p < third))
      fifth: highest(only(p < fourth))
    measure: {rest: count(p < fifth)}
  a_score_card_with_its_score:
    model: chain
    decks: {boxes: [1..20]}
    start: {score: 0}
    round: |
      dice = choose_reroll(5d6)
      box = choose(b for b in boxes)
      boxes -= box
      score += box * count(dice == 1 + box % 6)
    until: {full: size(boxes) == 0}
    measure: {final: score}
    maximise: final
  four_against_six:
    model: chain
    teams:
      heroes: {Hero: {hp: 25, copies: 4}}
      orcs: {Orc: {hp: 13, copies: 6}}
    round: |
      for me in heroes + orcs if me.hp > 0:
        foe = pick(m for m in heroes + orcs if m.team != me.team and m.hp > 0)
        if d20 >= 10: foe.hp -= d8 + 2
    until:
      won: all(m.hp <= 0 for m in orcs)
      lost: all(m.hp <= 0 for m in heroes)
