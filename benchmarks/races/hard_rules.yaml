# Rules that listing every hand or state could not solve. The benchmark times each.
studies:
  exploding_successes: {model: single_roll, grid: {dice: 50d10!cs>=8}}
  successes_less_ones: {model: single_roll, let: {p: 30d10}, measure: {net: count(p >= 8) - count(p == 1)}}
  best_two_beside_ones: {model: single_roll, let: {p: 20d10}, measure: {net: "highest(p, 2) - count(p == 1)"}}
  sets_and_straights: {model: single_roll, let: {p: 10d10}, measure: {both: matches(p) + run(p)}}
  family_turns:
    model: ten_thousand_turn
    grid: {dice_in_hand: 1..5, turn_total: 0..3500 step 50}
    outputs: [net_score]
  zilch_turns:
    model: ten_thousand_turn
    grid: {scoring: zilch, hand_size: 6, dice_in_hand: 1..6, turn_total: 0..3000 step 50}
  duel_of_100_hit_points:
    model: chain
    start: {mine: 100, theirs: 100}
    step: {mine: mine - (d8 if d20 >= 11 else 0), theirs: theirs - (d10 if d20 >= 12 else 0)}
    until: {won: theirs <= 0, lost: mine <= 0}
  risk_30_against_30:
    model: chain
    start: {mine: 30, theirs: 30}
    let:
      attack: (min(3, mine - 1))d6
      defence: (min(2, theirs))d6
      fights: min(2, mine - 1, theirs)
      wins: (nth(attack, 1) > nth(defence, 1)) + (fights == 2 and nth(attack, 2) > nth(defence, 2))
    step: {mine: mine - (fights - wins), theirs: theirs - wins}
    until: {conquest: theirs == 0, retreat: mine == 1}
  best_6_of_12_scores: {model: single_roll, measure: {total: "highest(repeat(12, 3d6), 6)"}}
  the_same_longhand:
    model: single_roll
    measure:
      total: highest(pool(3d6 + 0, 3d6 + 0, 3d6 + 0, 3d6 + 0, 3d6 + 0, 3d6 + 0, 3d6 + 0, 3d6 + 0, 3d6 + 0, 3d6 + 0,
        3d6 + 0, 3d6 + 0), 6)
  sixty_attacks:
    model: single_roll
    let: {natural: d20, attack: 2d8 + 3 if natural == 20 else d8 + 3 if natural >= 9 else 0}
    measure: {damage: "repeat(60, attack)"}
  cancelling_11_against_11:
    model: single_roll
    let: {kept: "without(11d6, 11d6)"}
    measure: {result: "highest(kept) + max(0, count(kept == 6) - 1)", total: kept}
  pairs_12_against_11: {model: single_roll, measure: {wins: "beats(12d6, 11d6)"}}
  pairs_of_ability_scores: {model: single_roll, measure: {wins: "beats(repeat(6, 4d6kh3), repeat(6, 4d6kh3))"}}
  each_set_of_10d10: {model: single_roll, measure: {score: each(size * size for size in sets(10d10) if size > 1)}}
  each_face_of_10d10:
    model: single_roll
    let: {p: 10d10}
    measure: {best_set: highest(each(f * count(p == f) for f in faces(p)))}
  six_named_scores:
    model: single_roll
    let: {a: 4d6kh3, b: 4d6kh3, c: 4d6kh3, e: 4d6kh3, f: 4d6kh3, g: 4d6kh3}
    measure: {kept: "max(a, b, c, e, f, g) >= 15 and a + b + c + e + f + g >= 70"}
  four_named_attacks:
    model: single_roll
    define: {swing(natural): 4d6 + 5 if natural == 20 else 2d6 + 5 if natural >= 8 else 0}
    let: {a: d20, b: d20, c: d20, e: d20}
    measure: {damage: "swing(a) + swing(b) + swing(c) + swing(e) + (3d6 if max(a, b, c, e) >= 8 else 0)"}
  symbols_8_against_7:
    model: single_roll
    let:
      good: 8d{blank, success:2, 2 success, advantage:2, success advantage, 2 advantage}
      bad: 7d{blank, failure, 2 failure, threat:3, 2 threat, failure threat}
    measure: {clean: good.success > bad.failure and good.advantage > bad.threat}
  poker_hands:
    model: single_roll
    decks: &cards {cards: [2..14 with clubs, 2..14 with diamonds, 2..14 with hearts, 2..14 with spades]}
    let:
      hand: draw(5, cards)
      kinds: size(faces(hand))
      flush: max(hand.clubs, hand.diamonds, hand.hearts, hand.spades) == 5
      straight: run(hand) == 5 or run(each(1 if card == 14 else card for card in hand)) == 5
    measure:
      class: 8 if straight and flush else 7 if matches(hand) == 4 else 6 if kinds == 2 else 5 if flush
        else 4 if straight else 3 if matches(hand) == 3 else 5 - kinds
  holdem_showdown:  # two black aces beat two red kings on 1,388,072 of the 1,712,304 boards
    model: single_roll
    decks:
      cards: [2..13 with clubs, 2..13 with spades, 2..12 with hearts, 2..12 with diamonds, 14 with hearts, 14 with diamonds]
    define:
      bit: {2: 1, 3: 2, 4: 4, 5: 8, 6: 16, 7: 32, 8: 64, 9: 128, 10: 256, 11: 512, 12: 1024, 13: 2048, 14: 4096}
      kickers(p, n): each(bit(card) for card in top(p, n))
      score(kind, main, others): 1000000 * kind + 10000 * main + others
      lead(p): highest(each(f for f in faces(p) if count(p == f) == matches(p)))
      rest(p): each(card for card in p if card != lead(p))
      straight(p): highest(each(f for f in faces(p) if count(f - 4 <= faces(p) <= f) + (f == 5) * (highest(p) == 14) == 5))
      by_sets(p, more): score(7, lead(p), highest(more)) if matches(p) == 4
        else score(6, lead(p), lead(more)) if matches(p) + matches(more) >= 5
        else score(3, lead(p), kickers(more, 2)) if matches(p) == 3
        else score(2, lead(p), 100 * lead(more) + highest(rest(more))) if matches(more) == 2
        else score(1, lead(p), kickers(more, 3)) if matches(p) == 2 else kickers(p, 5)
      unsuited(p): max(by_sets(p, rest(p)), score(4, straight(p), 0) * (straight(p) > 0))
      suited(p): (size(p) >= 5) * (score(8, straight(p), 0) if straight(p) else score(5, 0, kickers(p, 5)))
    let:
      board: draw(5, cards)
      c: only(board.clubs)
      s: only(board.spades)
      h: only(board.hearts)
      di: only(board.diamonds)
      aces: max(unsuited(pool(board, 14, 14)), suited(pool(c, 14)), suited(pool(s, 14)), suited(h), suited(di))
      kings: max(unsuited(pool(board, 13, 13)), suited(c), suited(s), suited(pool(h, 13)), suited(pool(di, 13)))
    measure: {win: aces > kings, tie: aces == kings}
  best_set_or_straight_of_10d10:
    model: single_roll
    define:
      gap(p, low): lowest(only(without(pool(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11), p) >= low))
      straight(p, low): only(low <= faces(p) < gap(p, low)) if gap(p, low) >= low + 3 else 0
    let: {p: 10d10}
    measure: {score: "highest(each(max(f * count(p == f), straight(p, f)) for f in faces(p)))"}
  four_of_a_kind_in_7: {model: single_roll, decks: *cards, measure: {four: "matches(draw(7, cards)) == 4"}}
  suits_of_13_cards:
    model: single_roll
    decks: *cards
    let: {hand: "draw(13, cards)"}
    measure: {shape: "1000000 * hand.clubs + 10000 * hand.diamonds + 100 * hand.hearts + hand.spades"}
  twenty_deck_builds:
    model: single_roll
    grid: {lands: 11..30}
    decks: {library: {land: lands, spell: 60 - lands}}
    let: {hand: "draw(7, library)", later: "draw(3, library)"}
    measure: {on_curve: 2 <= hand.land <= 4 and hand.land + later.land >= 4}
  bag_of_20_chips:
    model: chain
    decks: {bag: {1 with white: 4, 2 with white: 3, 3 with white: 2, 1: 5, 2: 4, 4: 2}}
    start: {whites: 0, distance: 0}
    let: {chip: "draw(1, bag)"}
    step: {whites: whites + chip * chip.white, distance: distance + chip}
    until: {bust: whites > 7}
    measure: {reached: distance}
    outputs: [reached]
  neighbours_in_12d12:
    model: single_roll
    let: {p: 12d12}
    measure: {neighbours: each(count(p == x + 1) for x in p)}
  counting_to_100000: {model: chain, start: {n: 0}, step: {n: n + 1}, until: {done: n >= 100000}}
  race_to_10000: {model: ten_thousand_game, grid: {their_score: 0..300 step 50}}
  pig_for_two_to_100:
    model: chain
    start: {a: 0, b: 0, stake: 0, second: 0}
    let: {hold: "choose(no, yes) if stake > 0 else no", throw: 0 if hold else d6}
    step:
      a: a + stake * (hold and not second)
      b: b + stake * (hold and second)
      stake: 0 if throw <= 1 else stake + throw
      second: 1 - second if throw <= 1 else second
    until: {first_wins: not second and a + stake >= 100, second_wins: second and b + stake >= 100}
    maximise: first_wins
    opponent_chooses: {hold: second}
    outputs: [first_wins]
  three_throws_of_five_dice:
    model: single_roll
    let: {first: 5d6, second: choose_reroll(first), final: choose_reroll(second)}
    measure: {straight: run(final) == 5}
    maximise: straight
  shut_the_box:
    model: chain
    start: {t1: 1, t2: 2, t3: 3, t4: 4, t5: 5, t6: 6, t7: 7, t8: 8, t9: 9, stuck: 0}
    let:
      roll: 2d6
      shut: choose_dice(only(pool(t1, t2, t3, t4, t5, t6, t7, t8, t9) > 0))
    step:
      t1: t1 * (count(shut == 1) == 0)
      t2: t2 * (count(shut == 2) == 0)
      t3: t3 * (count(shut == 3) == 0)
      t4: t4 * (count(shut == 4) == 0)
      t5: t5 * (count(shut == 5) == 0)
      t6: t6 * (count(shut == 6) == 0)
      t7: t7 * (count(shut == 7) == 0)
      t8: t8 * (count(shut == 8) == 0)
      t9: t9 * (count(shut == 9) == 0)
      stuck: shut != roll
    until: {lost: stuck, won: t1 + t2 + t3 + t4 + t5 + t6 + t7 + t8 + t9 == 0}
    maximise: won
  rerolling_5d20:
    model: single_roll
    let: {final: choose_reroll(5d20)}
    measure: {alike: matches(final)}
    maximise: alike
