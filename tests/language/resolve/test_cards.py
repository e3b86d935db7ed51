"""Symbol dice, decks and bags: textbook counts, every order of a small deck, and what is refused."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from dicesweep import sweep
from dicesweep.cli import app
from dicesweep.config.load import study_from_python
from support import chances, close, from_yaml, metric, refusal

CARDS = "{cards: [2..14 with clubs, 2..14 with diamonds, 2..14 with hearts, 2..14 with spades]}"


def solved(text, trials=2000):
    study = from_yaml(text)
    return sweep({"model": "chain" if "until" in study else "single_roll", "fractions": True} | study, trials=trials)


def fractions(tables, **where):
    names = dict.fromkeys(tables.summary["metric"])
    return {name: metric(tables, name, "fraction", **where) for name in names}


def test_symbols_that_cancel():
    tables = solved("""
        let:
          ability: d{blank, success:2, 2 success, advantage:2, success advantage, 2 advantage}
          difficulty: d{blank, failure, failure failure, threat:3, threat threat, failure threat}
          roll: pool(repeat(3, ability), repeat(2, difficulty))
        measure: {passed: roll.success > roll.failure, clean: passed and roll.advantage > roll.threat}""")
    assert fractions(tables) == {"passed": "9779/16384", "clean": "23/128"}


def test_blanks_are_rerolled():
    tables = solved("""
        let:
          first: 4d{hit:3, crit, focus:2, blank:2}
          attack: reroll(first.blank == 1, 2)
          defence: 2d{evade:3, focus:2, blank:3}
        measure: {damage: 'max(0, attack.hit + attack.crit + attack.focus - defence.evade)'}""")
    assert fractions(tables) == {"damage": "387945/131072"}


def test_symbols_work_in_the_command_and_on_exploding_dice():
    assert "mean 1.50" in CliRunner().invoke(app, ["odds", "4d{hit:3, Handful:5}.hit"]).output
    assert metric(solved("measure: {x: '4d{1 with a, 2, 3 with a}!.a'}"), "x") == close(4)


def test_every_class_of_poker_hand():
    tables = solved(f"""
        decks: {CARDS}
        let:
          hand: draw(5, cards)
          kinds: size(faces(hand))
          flush: max(hand.clubs, hand.diamonds, hand.hearts, hand.spades) == 5
          straight: run(hand) == 5 or run(each(1 if card == 14 else card for card in hand)) == 5
        measure:
          class: 8 if straight and flush else 7 if matches(hand) == 4 else 6 if kinds == 2 else 5 if flush
            else 4 if straight else 3 if matches(hand) == 3 else 5 - kinds
        fractions: false""")
    hands = [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5_108, 3_744, 624, 40]
    assert chances(tables, "class") == close({rank: Fraction(n, 2_598_960) for rank, n in enumerate(hands)})


def test_seven_cards_and_a_bridge_hand():
    tables = solved(f"""
        decks: {CARDS}
        let: {{seven: 'draw(7, cards)', hand: 'draw(13, cards)'}}
        measure:
          four: matches(seven) == 4
          flat: min(hand.clubs, hand.diamonds, hand.hearts, hand.spades) == 3""")
    flat = Fraction(4 * math.comb(13, 4) * math.comb(13, 3) ** 3, math.comb(52, 13))
    assert fractions(tables) == {"four": "1/595", "flat": str(flat)}


def test_later_draws_come_from_what_is_left():
    tables = solved("""
        grid: {lands: 20..24}
        decks: {library: {land: lands, spell: 60 - lands}}
        let: {hand: 'draw(7, library)', later: 'draw(3, library)'}
        measure:
          keepable: 2 <= hand.land <= 4
          on_curve: keepable and hand.land + later.land >= 4
          still_there: left(library).land""")
    assert metric(tables, "keepable", "fraction", lands=24) == "125902/162545"
    assert [fractions(tables, lands=22)[name] for name in ("on_curve", "still_there")] == ["20112127/42439644", "55/3"]


def test_a_draw_is_made_only_where_it_is_reached_and_takes_what_is_left():
    tables = solved("""
        decks: {bag: [1..3, 'skull:2']}
        let: {a: 'd2 == 1 and draw(1, bag)', b: 'draw(2, bag) if d4 == 1 else 0'}
        measure: {rest: size(left(bag)), all: 'size(draw(9, bag))', none: size(left(bag))}""")
    assert fractions(tables) == {"rest": "4/1", "all": "4/1", "none": "0/1"}


def test_a_modifier_deck():
    tables = solved("""
        decks: {modifiers: {0: 6, 1: 5, -1: 5, 2: 1, -2: 1, miss: 1, double: 1}}
        measure:
          damage: highest(each(0 if c.miss else 6 if c.double else 3 + c for c in draw(2, modifiers)))""")
    assert fractions(tables) == {"damage": "358/95"}


def test_cards_are_turned_until_an_ace_with_and_without_putting_them_back():
    tables = solved("""
        grid: {put_back: ['no', 'yes']}
        decks: {cards: {ace: 4, other: 48}}
        start: {found: 0}
        step: {found: 'draw(1, cards).ace'}
        reshuffle: {cards: put_back}
        until: {done: found == 1}""")
    assert metric(tables, "rounds", "fraction", put_back="no") == "53/5"
    assert metric(tables, "rounds", put_back="yes") == close(13)


@pytest.mark.parametrize(
    ("question", "kinds"),
    [("card.hearts", 2), ("count(card == 14)", 2), ("count(card >= 11) + card.spades", 4), ("card", 13), ("1", 1)],
)
def test_a_chains_state_tells_cards_apart_only_as_far_as_the_rules_do(question, kinds):
    study = from_yaml(f"{{decks: {CARDS}, let: {{card: 'draw(1, cards)'}}, step: {{n: n + {question}}}}}")
    study |= {"model": "chain", "start": {"n": 0}, "until": {"done": "n >= 2"}}
    assert len(study_from_python(study, 0, 0).recipe.model.rule_of({}).state.names) == 1 + kinds


CHIPS = [(1, "white"), (2, "white"), (1, "blue"), (3, "blue")]


@settings(max_examples=25)
@given(
    copies=st.lists(st.integers(0, 2), min_size=4, max_size=4).filter(any),
    per_round=st.integers(1, 2),
    at_the_start=st.integers(0, 1),
    reshuffles=st.booleans(),
)
def test_a_bag_in_a_chain_agrees_with_following_every_chip(copies, per_round, at_the_start, reshuffles):
    whole = tuple(chip for chip, count in zip(CHIPS, copies, strict=True) for _ in range(count))

    def draws(bag, count):
        if not count or not bag:
            yield (), bag, Fraction(1)
            return
        for place, chip in enumerate(bag):
            for others, rest, chance in draws(bag[:place] + bag[place + 1 :], count - 1):
                yield (chip, *others), rest, chance / len(bag)

    @cache
    def results(bag, score, turns):
        if turns == 3 or not bag:
            return {10 * score + sum(colour == "white" for _, colour in bag): Fraction(1)}
        mixed = Counter()
        for chips, rest, chance in draws(bag, per_round):
            rest = whole if reshuffles and (2, "white") in chips else rest
            for result, further in results(rest, score + max(chips)[0], turns + 1).items():
                mixed[result] += chance * further
        return mixed

    expected = Counter()
    for chips, rest, chance in draws(whole, at_the_start):
        for result, further in results(rest, sum(number for number, _ in chips), 0).items():
            expected[result] += chance * further
    study = {
        "model": "chain",
        "decks": {"bag": {f"{number} with {colour}": n for (number, colour), n in zip(CHIPS, copies, strict=True)}},
        "start": {"score": f"draw({at_the_start}, bag) + 0", "turns": 0},
        "let": {"chips": f"draw({per_round}, bag)"},
        "step": {"score": "score + highest(chips)", "turns": "turns + 1"},
        "reshuffle": {"bag": f"{int(reshuffles)} and count(chips.white and chips == 2)"},
        "until": {"over": "turns == 3 or size(left(bag)) == 0"},
        "measure": {"x": "10 * score + left(bag).white"},
        "fractions": True,
    }
    found = chances(sweep(study, trials=1000), "x", "fraction")
    assert {value: Fraction(text) for value, text in found.items()} == expected


LIBRARY = "decks: {lib: {land: 24, spell: 36}}"


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ("measure: {x: '4d{hit, miss}.hti'}", "Did you mean 'hit'?"),
        ("measure: {x: '4d{hit, miss}'}", "as in p.hit"),
        ("measure: {x: 'highest(4d{2 hearts, 3 hearts})'}", "write 2 with hearts"),
        ("measure: {x: 'd{2..14 hearts}'}", "d{2..14 with hearts}"),
        ("measure: {x: 'd{101 hit}.hit'}", "101 with hit"),
        ("measure: {x: 'd{1 with a, 2}!!'}", "single !"),
        ("grid: {hit: 3}, measure: {x: 'd{hit, 2}'}", "Write (hit)"),
        ("let: {p: '4d{1 with hit, 2}'}, measure: {x: p + hit}", "'hit' is a symbol"),
        (f"{LIBRARY}, measure: {{x: 'draw(7, lbi).land'}}", "Did you mean 'lib'?"),
        (f"{LIBRARY}, measure: {{x: lib.land}}", "left(lib)"),
        (f"{LIBRARY}, measure: {{x: 'draw(d4 - 2, lib).land'}}", "cards to draw can be negative"),
        (f"{LIBRARY}, measure: {{x: 'repeat(2, draw(7, lib).land)'}}", "one larger draw"),
        (f"{LIBRARY}, measure: {{x: 'each(draw(1, lib).land for x in 2d6)'}}", "one larger draw"),
        (f"{LIBRARY}, define: {{f(): 'draw(1, lib)'}}, measure: {{x: f().land}}", "one larger draw"),
        (f"{LIBRARY}, let: {{h: 'draw(7, lib)'}}, measure: {{x: 'repeat(2, h.land)'}}", "same("),
        (f"{LIBRARY}, measure: {{x: 'reroll(draw(7, lib).land == 0).land'}}", "only dice can be rolled again"),
        ("grid: {n: [1, 70]}, decks: {d: {a: n, b: 60 - n}}, measure: {x: 'draw(7, d).a'}", "n=70: a face"),
        ("decks: {d: {a: d4}}, measure: {x: 'draw(1, d).a'}", "cannot be rolled"),
        ("decks: {d: {a: 0}}, measure: {x: 'draw(1, d).a'}", "no cards"),
        ("decks: {d: {}}, measure: {x: 'draw(1, d)'}", "empty"),
        ("decks: {d: 52}, measure: {x: 'draw(1, d)'}", "lists its cards"),
        ("decks: {d: {a: 10001}}, measure: {x: 'draw(1, d).a'}", "10,000 cards"),
        (f"decks: {{d: [{', '.join(f's{n}' for n in range(201))}]}}, measure: {{x: d6}}", "limit of 200"),
    ],
    ids=lambda value: value[-30:],
)  # fmt: skip
def test_refusals(sections, cause):
    assert cause in refusal(f"{{model: single_roll, {sections}}}")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("step: {n: 'n + draw(1, lib).land'}, until: {done: n == 25}", "may never end"),
        ("step: {n: 1}, until: {done: 'draw(1, lib).land'}", "tests a roll"),
        ("step: {n: 1}, reshuffle: {lbi: n}, until: {done: n}", "Did you mean 'lib'?"),
    ],
)
def test_refusals_in_a_chain(rule, cause):
    assert cause in refusal(f"{{model: chain, {LIBRARY}, start: {{n: 0}}, {rule}}}")
