"""Chains that never end."""

import pytest

import naive
from dicesweep import sweep
from dicesweep.solve.chains import long_run
from language.naive_comparison import assert_same_results
from support import chances, close, from_yaml, metric, refusal

BOARD = from_yaml("""
    model: chain
    start: {at: 0, doubles: 0}
    let:
      dice: 2d6
      streak: doubles + 1 if matches(dice) == 2 else 0
      jailed: (at + dice) % 40 == 30 or streak == 3
      lands: 10 if jailed else (at + dice) % 40
    step: {at: lands, doubles: 0 if jailed else streak}
    long_run: {square: lands, jail: lands == 10}
""")

RULES = {
    "no state": "long_run: {six: d6 == 6, roll: 2d4}",
    "a cycle": "{grid: {n: [2, 3, 7]}, start: {at: 0}, step: {at: (at + 1) % n}, long_run: {at_home: at == 0, x: at}}",
    "two traps, one a cycle": """
        start: {at: d2 - 1}
        step: {at: (at + d3 - 1) if at < 2 else 2 if at == 2 else 7 - at}
        long_run: {place: at, early: at < 2}
    """,
    "a trap that is slow to enter": """
        start: {stuck: 0, x: 0}
        step: {stuck: stuck or d20 == 1, x: (x + d2) % 3}
        long_run: {free: not stuck, y: x * stuck}
    """,
    "stages": """
        start: {a: 0, b: 0}
        let: {up: d3 - 2, on_b: d2}
        step: {a: "max(0, min(2, a + up))", b: (b + on_b) % 4}
        long_run: {both: a + b + up}
    """,
    "a deck": """
        decks: {m: {0: 2, 1: 2, miss: 1}}
        let: {card: "draw(1, m)"}
        reshuffle: {m: card.miss}
        long_run: {missed: card.miss == 1, worth: card + 0}
    """,
}


@pytest.mark.parametrize("name", RULES)
def test_the_long_run_agrees_with_the_naive_interpreter(name):
    study = {"model": "chain", "fractions": True, **from_yaml(RULES[name])}
    assert_same_results(study, sweep(study, trials=4000), naive.solve(study))


def test_a_board():
    tables = sweep(BOARD, trials=2000)
    assert list(tables.summary["metric"]) == ["square", "jail"]
    assert metric(tables, "jail") == close(0.053304631938917255)
    assert chances(tables, "square")[24] == close(0.026802806179766506)
    assert 30 not in chances(tables, "square")


def test_following_a_vast_trap_gives_what_elimination_does(monkeypatch):
    exact = chances(sweep(BOARD), "square")
    monkeypatch.setattr(long_run, "_QUICK_SECONDS", 0)
    monkeypatch.setattr(long_run.costs, "eliminating", lambda *_: 1000)
    assert chances(sweep(BOARD), "square") == close(exact)


def test_a_start_that_is_all_but_never_seen_again():
    """Each step up is 9 times as likely as the step back, so the start has a share of 1e-477."""
    study = {"model": "chain", "start": {"x": 0}, "step": {"x": "max(0, min(500, x + (1 if d10 > 1 else -1)))"}}
    tables = sweep(study | {"long_run": {"top": "x == 500", "low": "x == 400"}})
    assert metric(tables, "top") == close("8/9")
    assert metric(tables, "low") == close(8 / 9**101)


def test_a_long_run_that_is_only_simulated():
    tables = sweep(BOARD | {"solve": False}, trials=4000)
    assert metric(tables, "jail", "simulated") == pytest.approx(0.0533, abs=0.015)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"until": {"home": "at == 0"}}, "cannot go with `until`"),
        ({"measure": {"home": "at == 0"}}, "no final state"),
        ({"totals": {"laps": "1"}}, "Move those entries to `long_run`"),
        ({"let": BOARD["let"] | {"pay": "choose(no, yes)"}, "maximise": "jail"}, "cannot find best play"),
        ({"step": {"doubles": "doubles + 1"}}, "doubles keeps growing"),
    ],
)
def test_refusals(change, words):
    assert words in refusal(BOARD | change)


def test_a_chain_that_settles_too_slowly_is_not_simulated(monkeypatch):
    monkeypatch.setattr(long_run.limits, "TABULATED_ROUNDS", 1000)
    study = {"model": "chain", "start": {"x": 0}, "step": {"x": "x or d1000 == 1"}, "long_run": {"set": "x == 1"}}
    assert metric(sweep(study), "set") == 1
    assert "Set `trials: 0`" in refusal(study, trials=100)
