"""Rules that repeat until they end."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicesweep import sweep
from dicesweep.common import limits
from dicesweep.models.custom import chain_batches
from dicesweep.solve.explore import stopping
from dicesweep.solve.explore.explorer import Size
from dicesweep.solve.graph.numbering import Numbering
from support import ROOT, chances, close, from_yaml, metric, refusal, rows


def chain(text, trials=0, **more):
    return sweep(from_yaml(text) | {"model": "chain"} | more, trials=trials)


def example(name, **changes):
    (study,) = from_yaml((ROOT / "config" / "examples" / f"{name}.yaml").read_text())["studies"].values()
    return study | {"plots": {}} | changes


def test_death_saves_as_a_chain_equal_the_model():
    grid = {"saves": "1..5", "status": "0..2", "roll_time": [2, 3], "bonus": [0, "d4"]}
    ours = chain(
        """
        start: {won: 0, lost: 0}
        let: {face: '(roll_time if lost >= status else 1)d20kh1', ok: face == 20 or (face != 1 and face + bonus >= 10)}
        step: {won: won + ok + 2 * (face == 20), lost: lost + (not ok) + (face == 1)}
        until: {survive: won >= saves, dead: lost >= saves}
        """,
        grid=grid,
        outputs=["survive", "dead", "rounds", "dead_round"],
        fractions=True,
    )
    outputs = ["survive", "dead", "rounds", "dead_round"]
    model = sweep({"model": "death_saves", "grid": grid | {"rule": "advantage"}, "outputs": outputs, "fractions": True})
    for mine, theirs in zip(ours, model, strict=True):
        assert list(mine["fraction"]) == list(theirs["fraction"])
        assert np.allclose(mine["exact"], theirs["exact"], rtol=1e-12, atol=0)


def test_ten_twenties_running_before_a_one():
    tables = chain("""
        start: {streak: 0, fumbled: 0}
        let: {face: d20}
        step: {streak: streak + 1 if face == 20 else 0, fumbled: face == 1}
        until: {legend: streak == 10, fumble: fumbled}""")
    win = Fraction(1, 20) ** 10
    fumble = sum(Fraction(1, 20) ** (n + 1) for n in range(10))
    assert metric(tables, "legend") == close(win / (win + fumble))


def test_a_long_wait_keeps_its_mean_and_warns_that_its_rounds_stop(monkeypatch):
    monkeypatch.setattr(limits, "TABULATED_ROUNDS", 5_000)  # the real limit takes some seconds to reach
    rule = "{start: {streak: 0}, step: {streak: streak + 1 if d20 == 20 else 0}, until: {done: streak == 10}}"
    with pytest.warns(UserWarning, match="5,000 rounds"):
        tables = chain(rule)
    mean = sum(20**n for n in range(1, 11))
    assert metric(tables, "rounds") == close(mean)
    assert metric(tables, "rounds", "exact_sd") == pytest.approx(mean, rel=1e-9)
    assert metric(tables, "done") == 1
    assert max(chances(tables, "rounds")) == 5_000
    assert chances(tables, "done_round", "at_least")[5_000] == pytest.approx(1, abs=5e-9)
    assert "trials: 0" in refusal(from_yaml(rule) | {"model": "chain"}, trials=100)


def test_a_large_loop_is_the_gamblers_ruin():
    tables = chain("""
        start: {purse: 1}
        step: {purse: 'purse + d{-1,-1,1}'}
        until: {rich: purse == 700, broke: purse == 0}
        outputs: [rich]""")
    assert metric(tables, "rich") == close(Fraction(1, 2**700 - 1))


def test_a_loop_in_two_dimensions_agrees_with_linear_algebra():
    size = 20
    states = list(product(range(1, size + 1), repeat=2))
    moves, wins = np.zeros((len(states), len(states))), np.zeros(len(states))
    for (row, (a, b)), hit, blow in product(enumerate(states), range(1, 5), range(1, 7)):
        a, b = min(size, a + 2 - hit), min(size, b + 3 - blow)
        if b <= 0:
            wins[row] += 1 / 24
        elif a > 0:
            moves[row, (a - 1) * size + b - 1] += 1 / 24
    tables = chain("""
        start: {a: 20, b: 20}
        step: {a: 'min(20, a + 2 - d4)', b: 'min(20, b + 3 - d6)'}
        until: {won: b <= 0, lost: a <= 0}""", trials=3000)  # fmt: skip
    chance, rounds = np.linalg.solve(np.eye(len(states)) - moves, np.column_stack([wins, np.ones(len(states))]))[-1]
    assert (metric(tables, "won"), metric(tables, "rounds")) == pytest.approx((chance, rounds), rel=1e-10)


def test_a_duel_of_ten_thousand_states():
    @cache
    def falls_in(points, rounds):
        """The chance that blows of d8 take exactly this many rounds to deal the points."""
        if points <= 0 or not rounds:
            return Fraction(points <= 0 and not rounds)
        return sum(falls_in(points - blow, rounds - 1) for blow in range(1, 9)) / 8

    tables = chain(
        "{start: {a: 100, b: 100}, step: {a: a - d8, b: b - d8}, "
        "until: {both: a <= 0 and b <= 0, one: a <= 0 or b <= 0}}"
    )
    assert metric(tables, "both") == close(sum(falls_in(100, rounds) ** 2 for rounds in range(101)))


def test_risk_battles():
    tables = sweep(
        example("risk-battle", grid={"attacking_armies": [3, 30], "defending_armies": [3, 4, 30]}), trials=2000
    )
    assert metric(tables, "conquest", attacking_armies=3, defending_armies=3) == close("692225/3359232")
    assert metric(tables, "conquest", attacking_armies=3, defending_armies=4) == close("5520775/60466176")


def test_pathfinder_dying_loops_so_has_no_fraction():
    tables = sweep(example("pathfinder-dying", fractions=True), trials=5000)
    assert metric(tables, "death", wounded=0, dead_at="standard") == close("1586/5143")
    assert metric(tables, "death", wounded=2, dead_at="standard") == close("4234/5143")
    assert tables.summary["fraction"].isna().all()


def test_an_unbounded_state_is_explored_until_nothing_matters():
    tables = chain("""
        start: {gold: 0, caught: 0}
        step: {gold: gold + d6, caught: d10 == 1}
        until: {jailed: caught}
        measure: {haul: gold}""", trials=5000)  # fmt: skip
    assert metric(tables, "haul") == close(35)
    assert metric(tables, "rounds", "exact_sd") == close(math.sqrt(90))
    assert chances(tables, "jailed_round", "at_most")[2] == close("19/100")


def test_a_doubling_state_is_solved_if_it_is_negligible_before_it_overflows():
    tables = chain("""
        start: {stake: 1, over: 0}
        step: {stake: 2 * stake, over: d6 > 1}
        until: {done: over}
        measure: {pay: stake}""", trials=5000)  # fmt: skip
    assert metric(tables, "pay") == close("5/2")
    assert metric(tables, "pay", "exact_sd") == pytest.approx(math.sqrt(10 - 2.5**2), rel=1e-8)


def test_a_far_ending_is_reached():
    assert metric(chain("{start: {n: 0}, step: {n: n + 1}, until: {done: n == 3000}}"), "rounds") == 3000


def test_endings_are_tested_first_and_in_order_and_steps_apply_at_once():
    tables = chain("""
        grid: {begin: [0, 5]}
        start: {a: begin, b: 5, kept: 7}
        step: {a: b, b: a}
        until: {first: a == 5, second: a >= 5}
        measure: {b: b, kept: kept}""", trials=10)  # fmt: skip
    assert list(rows(tables.summary, begin=0)["exact"]) == [1, 0, 1, 0, 7]
    assert list(rows(tables.summary, begin=5)["exact"]) == [1, 0, 0, 5, 7]


def test_a_fight_that_is_over_before_it_begins():
    tables = chain("{start: {a: 0, b: 5}, step: {a: a - d6, b: b - d6}, until: {lost: a <= 0}}", fractions=True)
    assert list(tables.summary["fraction"]) == ["1/1", "0/1"]


STREAK = "start: {n: 0, one: 0}, step: {n: n + 1, one: d6 == 1}"


def test_a_deep_chain_is_explored_to_its_last_round():
    rule = f"{{{STREAK}, until: {{over: one == 1 or n == 600}}, measure: {{all_the_way: n == 600, length: n}}}}"
    tables, chance = chain(rule, fractions=True), Fraction(5, 6) ** 599
    assert Fraction(metric(tables, "all_the_way", "fraction")) == chance
    assert metric(tables, "all_the_way") == close(chance)
    assert chances(tables, "length")[600] == close(chance)
    assert chances(tables, "rounds")[600] == close(chance)


def test_a_chain_deeper_than_floats_can_see_lists_all_that_they_can():
    tables = chain("""
        start: {n: 0, missed: 0}
        step: {n: n + 1, missed: d20 < 20}
        until: {over: missed or n == 50000}
        measure: {length: n}""")
    assert chances(tables, "length")[200] == chances(tables, "rounds")[200] == close(Fraction(19, 20**200))


def test_an_endless_chain_is_explored_as_far_as_a_measure_asks():
    tables = chain(f"{{{STREAK}, grid: {{far: [5, 600]}}, until: {{over: one}}, measure: {{lasted: n >= far}}}}")
    assert list(rows(tables.summary, metric="lasted")["exact"]) == [close(Fraction(5, 6) ** n) for n in (4, 599)]


@pytest.mark.parametrize("fuse", ["fuse + (n >= 597)", "fuse + (n == 597 or fuse > 0)", "fuse + (n % 200 == 199)"])
def test_an_ending_that_waits_on_another_name_is_reached(fuse):
    tables = chain(f"""
        start: {{n: 0, one: 0, fuse: 0}}
        step: {{n: n + 1, one: d6 == 1, fuse: {fuse}}}
        until: {{bang: fuse == 3, over: one}}""")
    assert metric(tables, "bang") == close(Fraction(5, 6) ** 599)


def test_a_counter_beside_a_streak_is_known_to_be_endless():
    tables = chain("""
        start: {streak: 0, n: 0}
        step: {streak: streak + 1 if d2 == 1 else 0, n: n + 1}
        until: {won: streak == 3}
        measure: {throws: n}""")
    assert metric(tables, "throws") == close(14)
    assert max(chances(tables, "throws")) < 1000


def test_a_blow_that_grows_each_round_is_followed_only_as_far_as_is_asked():
    rule = "{start: {n: 0, hp: 1}, step: {n: n + 1, hp: hp - (n + 1 if d6 == 1 else 0)}, until: {felled: hp <= 0}}"
    tables = chain(rule)
    assert metric(tables, "rounds") == close(6)
    assert max(chances(tables, "rounds")) < 1000
    assert metric(chain(rule, measure={"crushed": "hp <= -900"}), "crushed") == close(Fraction(5, 6) ** 900)


def test_the_rounds_of_a_rare_ending_add_up_to_its_chance():
    tables = chain("""
        start: {streak: 0, fumbled: 0}
        let: {face: d20}
        step: {streak: streak + 1 if face == 20 else 0, fumbled: 1 < face < 19}
        until: {legend: streak == 30, fumble: fumbled}""")
    assert sum(chances(tables, "legend_round").values()) == close(metric(tables, "legend"))


@pytest.mark.parametrize(
    ("start", "step", "won"),
    [
        ("{a: 30, b: 30}", "{a: a - d6!, b: b - d6!}", 0.5691949605653083),
        ("{a: 120, b: 250}", "{a: a - (3d10 + 6 if d20 >= 7 else 0), b: b - (4d20cs>=9)d12}", 0.00778204021270844),
    ],
)
def test_large_fights(start, step, won):
    assert metric(chain(f"{{start: {start}, step: {step}, until: {{won: b <= 0, lost: a <= 0}}}}"), "won") == close(won)


def test_three_fighters_with_exploding_damage():
    @cache
    def stands(points, rounds):
        """The chance that so many blows of d6! deal less than the points."""
        if points <= 0 or not rounds:
            return Fraction(points > 0)
        return (sum(stands(points - blow, rounds - 1) for blow in range(1, 6)) + stands(points - 6, rounds)) / 6

    tables = chain("""
        start: {a: 30, b: 30, c: 30}
        step: {a: a - d6!, b: b - d6!, c: c - d6!}
        until: {first: a <= 0, other: b <= 0 or c <= 0}""")
    first = sum((stands(30, n) - stands(30, n + 1)) * stands(30, n) ** 2 for n in range(30))
    assert metric(tables, "first") == close(first)


# Each is a round in the notation, and in Python from the state and the faces of three d3s.
ROUNDS = [
    ("step: {a: a - d3, b: b - d3, c: c + d3}", lambda a, b, c, x, y, z: (a - x, b - y, c + z)),
    (
        "let: {left: b - d3}, step: {a: a - (d3 if left > 0 else 0), b: left}",
        lambda a, b, c, x, y, z: (a - y * (b > x), b - x, c),
    ),
    (
        "step: {a: a - (d3 if b > 2 else 1), b: b - d3 * (a > 1), c: a + d3}",
        lambda a, b, c, x, y, z: (a - (x if b > 2 else 1), b - y * (a > 1), a + z),
    ),
    (
        "let: {p: 2d3}, step: {a: a - highest(p), b: b - count(p == 1) - d3}",
        lambda a, b, c, x, y, z: (a - max(x, y), b - (x == 1) - (y == 1) - z, c),
    ),
    (
        "let: {hit: d3}, step: {a: a - hit, b: b - (hit + d3 > 3), c: c + (6 / (a - 2) if a != 2 else d3)}",
        lambda a, b, c, x, y, z: (a - x, b - (x + y > 3), c + (6 // (a - 2) if a != 2 else z)),
    ),
    (
        "let: {n: 'max(0, a - d3)'}, step: {a: n, b: 'b - (min(2, n))d3', c: 1}",
        lambda a, b, c, x, y, z: (max(0, a - x), b - y * (a - x > 0) - z * (a - x > 1), 1),
    ),
]
ENDINGS = [
    ("won: b <= 0, lost: a <= 0", "c", lambda a, b, c: (b <= 0, a <= 0, c)),
    ("won: a <= -1 and b <= 0, lost: b <= 0 or a <= 0", "b", lambda a, b, c: (a < 0 and b <= 0, min(a, b) <= 0, b)),
    ("won: a + b <= 0, lost: a <= 0", "1 + (a == -1)", lambda a, b, c: (a + b <= 0, a <= 0, 1 + (a == -1))),
]


@pytest.mark.parametrize("grid", [{}, {"grid": {"unused": 0}}])
@pytest.mark.parametrize(("until", "measure", "ends"), ENDINGS)
@pytest.mark.parametrize(("text", "moves"), ROUNDS)
def test_a_round_in_stages_agrees_with_brute_force(text, moves, until, measure, ends, grid):
    expected = {"won_round": Counter(), "lost_round": Counter(), "kept": Counter()}
    playing, played = {(6, 5, 0): Fraction(1)}, 0
    while playing:
        onward = Counter()
        for state, chance in playing.items():
            won, lost, kept = ends(*state)
            if won or lost:
                expected["won_round" if won else "lost_round"][played] += chance
                expected["kept"][kept] += chance
            else:
                for faces in product((1, 2, 3), repeat=3):
                    onward[moves(*state, *faces)] += chance / 27
        playing, played = onward, played + 1
    rule = f"{{start: {{a: 6, b: 5, c: 0}}, {text}, until: {{{until}}}, measure: {{kept: {measure}}}}}"
    tables = chain(rule, fractions=True, **grid)
    for name, distribution in expected.items():
        assert chances(tables, name) == close(distribution)
        assert {value: Fraction(text) for value, text in chances(tables, name, "fraction").items()} == distribution


def test_a_fight_with_healing_is_followed_round_by_round():
    """The two sides never touch, so each one's chances by round come from a small matrix."""
    moves = np.zeros((90, 90))
    for points, heal, blow in product(range(1, 91), range(1, 5), range(1, 13)):
        if (left := min(90, points + heal - blow)) > 0:
            moves[points - 1, left - 1] += 1 / 48
    stands = np.array([np.linalg.matrix_power(moves, rounds)[-1].sum() for rounds in range(150)])
    tables = chain("""
        start: {a: 90, b: 90}
        step: {a: 'min(90, a + d4 - d12)', b: 'min(90, b + d4 - d12)'}
        until: {won: b <= 0, lost: a <= 0}""")
    assert metric(tables, "won") == close(((stands[:-1] - stands[1:]) * stands[:-1]).sum())


@pytest.mark.parametrize(
    "rule",
    [
        """
        grid: {needed: [1, 4], bonus: [0, 3], help: [0, 1, d4], dc: [1, 12]}
        start: {passed: d2 - 1, failed: 0}
        let: {ok: d20 + bonus + help >= dc}
        step: {passed: passed + ok, failed: failed + (not ok)}
        until: {won: passed >= needed, lost: failed >= 3}
        measure: {margin: passed - failed + d(needed)}
        fractions: true""",
        """
        grid: {points: [3, 8], heal: 0..2, dice: 1..2}
        start: {a: points, b: 9}
        step: {a: 'min(points, a + heal - (dice)d4kh1)', b: 'min(9, b + heal - (d6 if d20 > 5 + dice else 0))'}
        until: {won: b <= 0, lost: a <= 0}
        measure: {left: a}
        fractions: true""",
        """
        grid: {white_chips: 2..3, stop: 3..4}
        decks: {bag: {1 with white: white_chips, 2 with white: 2, 1: 2}}
        start: {whites: 0, points: 6}
        let: {chip: 'draw(1, bag)'}
        step: {whites: whites + chip * chip.white, points: points - d3}
        until: {stopped: whites >= stop, spent: points <= 0}
        measure: {chips: size(left(bag))}""",
        """
        grid: {gain: [1, 2], cap: [20, 1000000000]}
        start: {gold: 0, caught: 0}
        step: {gold: gold + d(gain), caught: d3 == 1}
        until: {jailed: caught, rich: gold >= cap}
        measure: {haul: gold}""",
        """
        grid: {least: [0, 8]}
        start: {a: least + d3, b: 5}
        step: {a: 'max(0, a - d4 - 2 + 0 * least)', b: b - d4!}
        until: {won: b <= 0, level: a == b, lost: a <= 0}""",
    ],
)
def test_no_bit_depends_on_the_batch(rule, monkeypatch):
    monkeypatch.setattr(stopping, "_FIRST_PAUSE", stopping._FIRST_PAUSE._replace(levels=32))  # for the endless cells
    together = chain(rule)
    for cells in (1, 3):
        monkeypatch.setattr(chain_batches, "_MOST_CELLS", cells)
        for table, expected in zip(chain(rule), together, strict=True):
            pd.testing.assert_frame_equal(table, expected, check_exact=True)


def test_a_cell_keeps_its_fractions_beside_one_that_has_none():
    tables = chain("""
        grid: {explodes: [0, 1], misses: [0, 1]}
        start: {left: 4}
        step: {left: left - (d4! if explodes else d4) + misses}
        until: {done: left <= 0}
        outputs: [rounds]
        fractions: true""")
    assert list(tables.summary["fraction"].fillna("")) == ["125/64", "", "", ""]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("n - d6 + 0 / (k - 37)", "divide by zero"),
        ("n - (k != 37)", "never end"),
        ("n - 1 + 0 / (n + 34 - k + 99 * (k != 37))", "by zero"),
    ],
)
def test_a_refusal_in_a_batch_names_its_cell(step, cause):
    message = refusal(
        f"{{model: chain, grid: {{k: 1..60}}, start: {{n: 5}}, step: {{n: {step}}}, until: {{done: n <= 0}}}}"
    )
    assert "k=37" in message
    assert cause in message


def test_a_chain_that_is_too_large_is_told_what_would_shrink_it(monkeypatch):
    monkeypatch.setattr(stopping, "LIMIT", Size(levels=1000, states=20_000, moves=10**6))
    pairs = [(f"{side}{n}", f"{other}{n}") for side, other in ("ab", "ba") for n in range(4)]
    study = {
        "model": "chain",
        "start": {name: 8 for name, _ in pairs},
        "step": {name: f"{name} - (d8 if {foe} > 0 and d20 >= 9 else 0)" for name, foe in pairs},
        "until": {"over": " and ".join(f"({name} <= 0 or {foe} <= 0)" for name, foe in pairs)},
    }
    message = refusal(study)
    assert "keeps growing" not in message
    assert all(words in message for words in ("20,000 states", "fewer names", "max(0, ...)", "solve: false"))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.sampled_from([1, 3, 60]), st.lists(st.sampled_from([0, 1, 5, 999, 2**53]), min_size=1, max_size=6))
def test_states_are_numbered_as_a_dictionary_would(width, reaches):
    rng, numbering, known = np.random.default_rng(0), Numbering(width), {}
    for reach in reaches:
        met = np.vstack([rng.integers(-reach, reach + 1, (300, width)), *list(known)[::2]])
        met = met[rng.integers(len(met), size=500)]
        assert list(numbering.number(list(met.T))) == [known.setdefault(tuple(row), len(known)) for row in met]
    assert list(zip(*numbering.rows(slice(None)), strict=True)) == list(known)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("start: {n: 0}, step: {n: 'min(3, n + d2)'}, until: {done: n == 2}", "n=3"),
        ("start: {n: 0}, step: {n: 'min(3, n + d2)'}, until: {done: n == 2}, solve: false", "n=3"),
        ("start: {ok: 0, n: 0}, step: {n: n + d6}, until: {done: ok}", "n keeps growing"),
        ("start: {n: 0}, step: {n: n + d6}, until: {done: n == 3}", "n keeps growing"),
        ("start: {n: 0}, step: {n: n + 1}, until: {done: n >= 2000000}", "n keeps growing"),
        ("start: {n: 0}, step: {n: n + d6}, until: {done: n < 0}, solve: false", "may never end"),
        ("start: {n: 1}, step: {n: 2 * n}, until: {done: n < 0}", "2^53"),
        ("start: {n: 1, up: 0}, step: {n: 2 * n, up: d2 - 1}, until: {done: up}", "cap one with min"),
        ("start: {n: 2}, step: {n: n - 1 + 0 / n}, until: {done: n < 0}", "divide by zero"),
        ("start: {n: 0}, step: {m: 1}, until: {done: n}", "unknown state name 'm'"),
        ("start: {n: 0}, let: {r: d6}, step: {n: 1}, until: {done: r == 6}", "Keep what was rolled"),
        ("start: {n: 0}, step: {n: 1}, until: {rounds: n}", "two outputs"),
        ("start: {n: 0}, step: {n: 1}", "needs `until`"),
    ],
)
def test_refusals(rule, cause):
    assert cause in refusal(f"{{model: chain, {rule}}}", trials=200)
