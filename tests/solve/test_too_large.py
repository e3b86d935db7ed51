"""What is too large is refused early and with advice, and the short cuts that make it early change no answer."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.stats import nbinom

from dicesweep import sweep
from dicesweep.common import limits
from dicesweep.language.faces import Face
from dicesweep.solve.explore import census, counting, explorer, stopping
from dicesweep.solve.explore.explorer import Explorer, Size
from dicesweep.solve.pools import hands
from support import chances, from_yaml, metric, refusal


@pytest.fixture
def explorers(monkeypatch):
    """All that are made, each with a count of the times that it took a batch of states through a round."""
    made, begin, explore_level = [], Explorer.__init__, Explorer._explore_level

    def begun(self, *args, **options):
        begin(self, *args, **options)
        self.batches = []
        made.append(self)

    def explored(self):
        self.batches.append(len(self.frontier))
        explore_level(self)

    monkeypatch.setattr(Explorer, "__init__", begun)
    monkeypatch.setattr(Explorer, "_explore_level", explored)
    return made


# States that multiply.


def counters(count, step, until):
    names = [f"n{place}" for place in range(count)]
    steps = {name: step.format(name) for name in names}
    return {"model": "chain", "start": dict.fromkeys(names, 0), "step": steps, "until": {"over": until}}


@pytest.fixture
def early_census(monkeypatch):
    monkeypatch.setattr(explorer, "_WORTH_A_CENSUS", 0)
    monkeypatch.setattr(explorer, "_WORTH_A_SAMPLE", 100)
    monkeypatch.setattr(census, "_MOVES_OF_A_SAMPLE", 2_000)


def test_states_that_multiply_are_refused_before_they_are_listed(early_census, explorers, monkeypatch):
    monkeypatch.setattr(census, "_MOVES_OF_A_SAMPLE", 30_000)
    message = refusal(counters(8, "{} + d6", "n0 + n1 + n2 + n3 + n4 + n5 + n6 + n7 >= 200"))
    assert "passes the limit" in message
    assert max(explorer.move_count for explorer in explorers) < 1_000


@pytest.mark.parametrize(
    "study",
    [
        counters(3, "{} + d4", "max(n0, n1, n2) >= 20"),
        counters(3, "({} + d4) % 8", "n0 + n1 + n2 >= 17"),
        counters(1, "10 * {} + d10", "n0 > 20000"),  # no two ways ever meet
        counters(2, "d30 if {0} == 0 else {0} + 30", "n0 > 600"),  # the first round decides all
    ],
)
def test_the_census_does_not_refuse_what_just_fits(study, early_census, explorers, monkeypatch):
    over = metric(sweep(study | {"outputs": ["over"]}), "over")
    _, states, moves = explorers[-1].size
    monkeypatch.setattr(stopping, "LIMIT", Size(limits.LEVELS, states + 1, moves + 1))
    assert metric(sweep(study | {"outputs": ["over"]}), "over") == over
    assert explorers[-1]._is_counted


# Decks.

DRAW = "start: {total: 0}, step: {total: 'total + draw(%s, cards)'}, until: {done: total >= %s}"
TWO_PLAYERS = (
    "start: {a: 0, b: 0}, step: {a: 'a + draw(1, cards)', b: 'b + draw(1, cards)'}, until: {done: 'max(a, b) >= %s'}"
)
HIT_OR_STAND = (
    "start: {total: 0, stop: 0}, let: {go: 'choose(no, yes)', card: 'draw(go, cards)'}, "
    "step: {total: total + card, stop: not go}, until: {bust: total > 100, held: stop}, "
    "measure: {score: total * (total <= 100)}, maximise: score"
)


def with_deck(cards, rule):
    return f"{{model: chain, decks: {{cards: ['{cards}']}}, {rule}}}"


@pytest.mark.parametrize(
    "study",
    [
        with_deck("1..13:4", DRAW % (1, 100)),
        with_deck("1..13:4", "grid: {goal: 100}, " + DRAW % (1, "goal")),
        with_deck("1..26", DRAW % (1, 250)),
        with_deck("1..10:8", DRAW % (3, 200)),
        with_deck("1..13:4", HIT_OR_STAND),
    ],
)
def test_a_deck_with_too_many_states_is_refused_before_they_are_listed(study, explorers, monkeypatch):
    monkeypatch.setattr(counting, "_WORTH_COUNTING", 5_000)
    message = refusal(study)
    assert "passes the limit" in message
    assert "fewer kinds of card" in message
    assert max(explorer.move_count for explorer in explorers) < 50_000


@pytest.mark.parametrize(
    "study",
    [
        with_deck("1..7:3", DRAW % (1, 30)),
        with_deck("1..12", DRAW % (1, 50)),
        with_deck("1..7:2", DRAW % ("d2", 40)),
        with_deck("1..6:2", TWO_PLAYERS % 12),
        with_deck("1..8:2", DRAW % (1, 20) + ", reshuffle: {cards: total % 7 == 6}"),
    ],
)
def test_a_deck_that_just_fits_is_not_refused(study, explorers, monkeypatch):
    rounds = metric(sweep(from_yaml(study)), "rounds")
    _, states, moves = explorers[-1].size
    monkeypatch.setattr(counting, "_WORTH_COUNTING", 100)
    monkeypatch.setattr(stopping, "LIMIT", Size(limits.LEVELS, states + 1, moves + 1))
    assert metric(sweep(from_yaml(study)), "rounds") == rounds


def test_a_vast_deck_is_solved_if_the_game_all_but_surely_ends_early(monkeypatch):
    monkeypatch.setattr(counting, "_WORTH_COUNTING", 100)
    monkeypatch.setattr(stopping, "_FIRST_PAUSE", Size(levels=3, states=10**6, moves=10**7))
    monkeypatch.setattr(stopping, "LIMIT", Size(limits.LEVELS, 8_000, 10**7))
    rule = (
        "start: {total: 0, over: 0}, step: {total: 'total + draw(1, cards)', over: d1000 > 1 or d1000 > 1}, "
        "until: {done: over or total >= 100}"
    )
    rounds = metric(sweep(from_yaml(with_deck("1..13:4", rule))), "rounds")
    assert rounds == pytest.approx(1 / (1 - 1e-6), rel=1e-12)


# Counters.


@pytest.mark.parametrize(
    "rule",
    [
        "start: {n: 0}, step: {n: n + 1}, until: {done: n >= 131073}",
        "start: {n: 0, dead: 0}, step: {n: n + 1, dead: d10000 == 1}, until: {done: n >= 140000, lost: dead}",
        "start: {m: 0, n: 0}, step: {m: (m + 1) % 60, n: n + (m == 59)}, until: {done: n >= 2185}",
    ],
)
def test_a_counter_just_past_the_limit_is_refused_without_a_batch_for_each_round(rule, explorers):
    message = refusal(f"{{model: chain, {rule}}}")
    assert all(words in message for words in ("131,072 rounds", "n keeps growing", "counting in hundreds"))
    assert len(explorers[-1].batches) < 1_000


def test_a_counter_that_is_capped_just_short_of_the_limit_is_solved(monkeypatch):
    monkeypatch.setattr(stopping, "LIMIT", Size(limits.LEVELS, 3_500, limits.MOVES))
    rule = "start: {n: 0, m: 0}, step: {n: 'min(n + 1, 3000)', m: m + (n == 3000)}, until: {done: m == 5}"
    assert metric(sweep(from_yaml(f"{{model: chain, {rule}}}")), "rounds") == 3_005


def test_a_counter_with_too_many_moves_is_refused_as_soon_as_it_is_steady(explorers):
    message = refusal("{model: chain, start: {n: 0}, step: {n: n + d20}, until: {done: n >= 2200000}}")
    assert all(words in message for words in ("40,000,000 moves", "counting in"))
    assert explorers[-1].move_count < 2_000_000


@pytest.mark.parametrize(
    "rule",
    [
        "start: {n: 0}, step: {n: n + d3}, until: {done: n >= 400}",
        "start: {n: 0}, step: {n: n + d2 + 3 * (n % 50 == 49)}, until: {hit: n == 201, done: n >= 330}",
        "start: {n: 150}, step: {n: n - 1 + 0 / n}, until: {done: n == 0}",
        "start: {a: 0, b: 0}, step: {a: 'min(a + 1, 70)', b: b + d2 * (a == 70)}, until: {done: b >= 150}",
        "start: {n: 0, m: 0}, step: {n: n + (d6 > 2), m: d2}, until: {done: n >= 100 + m}",
        "start: {n: 0}, step: {n: n + 1 if d100 > 1 else 0}, until: {done: n >= 120}",
        "start: {n: 0}, let: {c: 'choose(1, 2)'}, step: {n: n + c}, until: {done: n >= 201}, minimise: rounds",
    ],
)
def test_leaps_find_the_same_states_and_chances_as_a_level_at_a_time(rule, explorers, monkeypatch):
    study = from_yaml(f"{{model: chain, {rule}, measure: {{last: {'n' if 'n:' in rule else 'b'}}}}}")
    plain, walker = sweep(study).summary["exact"], explorers[0]
    explorers.clear()
    monkeypatch.setattr(explorer, "_FIRST_LEAP", 8)
    monkeypatch.setattr(explorer, "_SHORT_LEAP", 4)
    np.testing.assert_allclose(sweep(study).summary["exact"], plain, rtol=1e-12)
    assert explorers[0].size == walker.size
    assert len(explorers[0].batches) < len(walker.batches)


@pytest.mark.parametrize("step", ["{n: n + (d4 > 1)}", "{n: n + (d4 > 1), m: d2}"])
def test_the_rounds_of_a_long_counter_are_negative_binomial(step):
    study = f"{{model: chain, start: {{n: 0, m: 0}}, step: {step}, until: {{done: n >= 8200}}, outputs: [rounds]}}"
    tables = sweep(from_yaml(study))
    assert metric(tables, "rounds") == pytest.approx(8200 / 0.75, rel=1e-11)
    found = chances(tables, "rounds")
    for rounds in (10_600, 10_933, 11_200):
        assert found[rounds] == pytest.approx(nbinom.pmf(rounds - 8200, 8200, 0.75), rel=1e-9)


# Hands.


@pytest.mark.parametrize("choice", ["choose_reroll(6d10)", "choose_dice(12d6)", "choose_dice(6d12, 2)"])
def test_too_many_ways_to_pick_dice_are_refused_with_advice(choice, monkeypatch):
    monkeypatch.setattr(limits, "PICKS", 20_000)
    message = refusal({"model": "single_roll", "let": {"q": choice}, "measure": {"m": "matches(q)"}, "maximise": "m"})
    assert all(words in message for words in ("20,000 ways", "fewer or smaller dice", choice))


def neighbours(pool):
    body = "each(count(p == x + 1) for x in p)"
    return sweep({"model": "single_roll", "let": {"p": pool}, "measure": {"m": body}})


def test_a_body_that_looks_into_every_hand_of_a_large_pool():
    assert metric(neighbours("9d9"), "m") == pytest.approx(9 * 8 * 8 / 81, rel=1e-12)
    assert metric(neighbours("300d2"), "m") == pytest.approx(300 * 299 / 4, rel=1e-12)  # more dice than a byte counts


def test_hands_whose_keys_clash_are_still_told_apart(monkeypatch):
    digest = hands._digest
    monkeypatch.setattr(hands, "_digest", lambda face, purpose: digest(face, purpose) if purpose == b"check" else 7)
    tally = Counter(sum(hand.count(x + 1) for x in hand) for hand in product(range(1, 5), repeat=4))
    found = chances(neighbours("4d4"), "m")
    assert found.keys() == tally.keys()
    assert all(math.isclose(found[value], ways / 4**4) for value, ways in tally.items())


@pytest.mark.parametrize("kind", [hands.HandList, hands.HandsByContent])
def test_a_hand_keeps_its_number_whatever_faces_are_listed_beside_it(kind):
    listing, (one, two, three) = kind(), map(Face, (1, 2, 3))
    first = listing.numbers(hands.HandTable([two, one], np.array([[1, 0], [2, 0]], np.uint8)))
    second = listing.numbers(hands.HandTable([one, two, three], np.array([[0, 2, 0], [0, 1, 0], [300, 0, 0]])))
    assert second[1:].tolist() == first.tolist()
    assert [listing[number] for number in second] == [{three: 300}, {one: 2, two: 1}, {}]


# What is to blame.


def test_a_setup_that_rolls_too_much_is_named(monkeypatch):
    monkeypatch.setattr(limits, "OUTCOMES", 1_000)
    study = from_yaml("""
        model: chain
        teams: {foes: {Orc: {hp: 5, copies: 4}}}
        setup: |
          for m in foes: m.luck = d20
        round: |
          for m in foes: m.hp -= m.luck
        until: {over: all(m.hp <= 0 for m in foes)}
    """)
    message = refusal(study)
    assert "before the first round, from rolling the members' luck" in message
    assert "`solve: false`" in message


def test_a_deck_is_blamed_as_a_whole_and_a_bounded_name_is_not_called_endless(monkeypatch):
    monkeypatch.setattr(stopping, "LIMIT", stopping.LIMIT._replace(moves=20_000))
    monkeypatch.setattr(stopping, "SHARED_LIMIT", stopping.SHARED_LIMIT._replace(moves=100))
    study = from_yaml("""
        model: chain
        decks: {open: [1..14]}
        start: {upper: 0}
        round: |
          card = draw(1, open)
          if upper < 9 and card > 7: upper += d2
        until: {over: size(open) == 0}
    """)
    message = refusal(study)
    assert "values (the cards in open: " in message
    assert "keeps growing" not in message
