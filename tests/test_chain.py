"""Rules that repeat until they end."""

import math
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest

from dicesweep import sweep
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


def test_a_long_wait_keeps_its_mean_and_warns_that_its_rounds_stop():
    rule = "{start: {streak: 0}, step: {streak: streak + 1 if d20 == 20 else 0}, until: {done: streak == 10}}"
    with pytest.warns(UserWarning, match="100,000 rounds"):
        tables = chain(rule)
    mean = sum(20**n for n in range(1, 11))
    assert metric(tables, "rounds") == close(mean)
    assert metric(tables, "rounds", "exact_sd") == pytest.approx(mean, rel=1e-9)
    assert metric(tables, "done") == 1
    assert max(chances(tables, "rounds")) == 100_000
    assert chances(tables, "done_round", "at_least")[100_000] == pytest.approx(1, abs=1e-7)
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
