# Each must be solved within 1 GiB. `catalogue.py` has their answers, and adds the Yahtzee of the examples.
studies:
  yahtzee_with_no_jokers:
    model: chain
    define:
      lower(box, dice): >-
        dice + 0 if box == 13 or box <= 8 and matches(dice) >= box - 4
        else 25 if box == 9 and matches(dice) == 3 and size(faces(dice)) == 2
        else 10 * (box - 7) if 10 <= box <= 11 and run(dice) >= box - 6
        else 50 if box == 12 and matches(dice) == 5
        else 0
    decks: {boxes: [1..13]}
    start: {to_bonus: 63}
    round: |
      dice = 5d6
      for throw in 2..3: dice = choose_reroll(dice)
      box = choose(b for b in boxes)
      boxes -= box
      points = lower(box, dice) if box > 6 else box * count(dice == box)
      if box <= 6 and to_bonus > 0:
        to_bonus = max(0, to_bonus - points)
        points += 35 * (to_bonus == 0)
    until: {full: size(boxes) == 0}
    totals: {score: points}
    maximise: score
  skirmish:
    model: chain
    teams:
      heroes:
        Guard: {hp: 9, armour: 16, skill: 5, blow: d6 + 1}
        Scout: {hp: 6, armour: 13, skill: 4, blow: d8}
      raiders:
        Raider: {hp: 5, armour: 13, skill: 4, blow: d4 + 1, copies: 3}
    round: |
      for fighter in heroes + raiders if fighter.hp > 0:
        if fighter.team == "heroes":
          foe = first(r for r in raiders if r.hp > 0 by r.hp)
        else:
          foe = pick(h for h in heroes if h.hp > 0)
        if d20 + fighter.skill >= foe.armour:
          foe.hp = max(0, foe.hp - fighter.blow)
    until:
      held: sum(r.hp for r in raiders) == 0
      overrun: sum(h.hp for h in heroes) == 0
  deck_builder:
    model: chain
    decks: {stock: {penny: 7, land: 3}}
    piles: [spent]
    start: {money: 0}
    round: |
      cards = draw(5, stock)
      short = 5 - size(cards)
      if short:
        stock += spent
        spent = {}
        cards = pool(cards, draw(short, stock))
      money = cards.penny + 2 * cards.shilling
      spent += cards
      if money > 2: spent += {shilling}
    until: {done: rounds == 6}
    measure: {last_hand: money}
