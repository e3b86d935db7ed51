"""What a chain adds up over its rounds."""

import math

import numpy as np
import pytest

import naive
from dicesweep import sweep
from dicesweep.models.custom import chain_batches
from dicesweep.results.check import Evidence
from dicesweep.simulate import chains
from language.naive_comparison import assert_same_results
from support import close, from_yaml, metric, refusal

LOOT = from_yaml("""
    model: chain
    start: {hp: 10}
    step: {hp: hp - (d4 - 1)}
    until: {out: hp <= 0}
    totals: {gold: 2d6}
""")

RULES = {
    "the same roll moves the state": """
        grid: {most: 3..5}
        start: {hp: most}
        let: {hit: d4}
        step: {hp: hp - hit}
        until: {out: hp <= 0}
        totals: {taken: hit, left: hp, heavy: hit >= 3, fee: -2, toll: most}
    """,
    "a round in stages, with a rolled start": """
        start: {a: d3, b: 3}
        let: {x: d2, y: d3}
        step: {a: a - x, b: b - y}
        until: {lost: a <= 0, won: b <= 0}
        totals: {first: x, second: y - 2, luck: d2 * b}
    """,
    "both together": """
        start: {a: 3, b: 3}
        let: {x: d2, y: d3}
        step: {a: a - x, b: b - y}
        until: {lost: a <= 0, won: b <= 0}
        totals: {both: x * y}
    """,
    "loops": """
        start: {at: d4 - 1}
        let: {move: d3 - 2}
        step: {at: at + move}
        until: {home: at <= 0, away: at >= 4}
        totals: {net: move, height: at * d2}
    """,
    "over at once": "{start: {n: 0}, step: {n: n + 1}, until: {over: n == 0}, totals: {gold: d6}}",
    "cards that only a total tells apart": """
        decks: {bag: {1: 2, 2: 1, 5: 1}}
        start: {n: 0}
        let: {card: "draw(1, bag)"}
        step: {n: n + 1}
        until: {over: n == 2}
        totals: {points: card * (n + 1)}
    """,
    "a goal": """
        start: {hp: 5}
        let: {seen: d3, bold: "choose(no, yes)", found: seen * d2 if bold else 1}
        step: {hp: hp - 1 - bold}
        until: {out: hp <= 0}
        totals: {gold: found, risks: bold}
        maximise: gold
    """,
    "a goal in a loop, with an opponent": """
        start: {at: 2}
        let: {far: "choose(no, yes)", toll: "choose(1, 2)", move: d4 - 2 + far}
        step: {at: "min(3, at - move)"}
        until: {home: at <= 0}
        totals: {cost: toll * (move - 1) + 3 * far}
        minimise: cost
        opponent_chooses: {toll: "yes"}
    """,
}


@pytest.mark.parametrize("name", RULES)
def test_totals_agree_with_the_naive_interpreter(name):
    study = {"model": "chain", "fractions": True, **from_yaml(RULES[name])}
    assert_same_results(study, sweep(study, trials=2000), naive.solve(study))


def test_a_total_has_a_mean_and_no_distribution():
    tables = sweep(LOOT | {"derive": {"per_round": "gold / rounds"}}, trials=1000)
    assert metric(tables, "gold") == close("2940112/59049")
    assert metric(tables, "per_round") == close(7)
    assert "gold" not in set(tables.distribution["variable"])
    assert metric(tables, "gold", "ci_low") < metric(tables, "gold", "simulated") < metric(tables, "gold", "ci_high")


def test_a_total_in_a_large_loop():
    """A fair walk from the middle of 0..n lasts n² / 4 rounds, with a variance of n² (n² - 4) / 24."""
    study = from_yaml("{start: {at: 150}, step: {at: 'at + d{-1,1}'}, until: {out: at % 300 == 0}, totals: {steps: 1}}")
    tables = sweep({"model": "chain", "outputs": ["steps"], **study})
    assert metric(tables, "steps") == close(300**2 // 4)
    assert metric(tables, "steps", "exact_sd") == pytest.approx(math.sqrt(300**2 * (300**2 - 4) / 24), rel=1e-11)


def test_a_total_where_the_states_never_run_out():
    """The stake is 1, 2, 3 and so on, and a d6 ends the game: the mean of n (n + 1) / 2 is 36."""
    study = from_yaml("{start: {n: 1, over: 0}, step: {n: n + 1, over: d6 == 1}, until: {caught: over}}")
    tables = sweep({"model": "chain", "totals": {"gold": "n", "wild": "d2!"}, **study}, trials=1000)
    assert metric(tables, "gold") == close(36)
    assert metric(tables, "wild") == close(6 * 3)


def test_no_bit_of_a_total_depends_on_the_batch(monkeypatch):
    study = LOOT | {"grid": {"most": "4..9"}, "start": {"hp": "most"}}
    together = sweep(study).summary
    monkeypatch.setattr(chain_batches, "_MOST_CELLS", 1)
    assert together.equals(sweep(study).summary)


def test_the_check_finds_a_total_that_the_simulation_gets_wrong(monkeypatch):
    results = chains._GamesInPlay.results

    def with_too_much_gold(games):
        played = results(games)
        return played._replace(totals=[total + 3 for total in played.totals])

    monkeypatch.setattr(chains._GamesInPlay, "results", with_too_much_gold)
    with pytest.raises(RuntimeError, match=r"gold averaged 5\d\.\d+ in 5,000 trials, where 49.7911 was expected"):
        sweep(LOOT, trials=5000)


def test_a_rare_jackpot_is_no_disagreement():
    """A prize of a million, at one in 5,000, comes up once in 20 trials. That is 16 standard errors above its mean."""
    evidence = Evidence()
    exact, simulated = ([1e6 * share, 1e6 * math.sqrt(share * (1 - share))] for share in (1 / 5000, 1 / 20))
    evidence.test_means("prize", np.c_[exact], np.c_[simulated], 20)
    assert (evidence.tests, evidence.disagrees) == (1, False)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"until": {"rich": "gold >= 20"}}, "kept outside the state"),
        ({"measure": {"rich": "gold >= 20"}}, "kept outside the state"),
        ({"totals": {"out": "1"}}, "two outputs are named 'out'"),
        ({"plots": {"p": {"kind": "distribution", "y": "gold"}}}, "gold"),
        (
            {"let": {"wait": "choose(no, yes)"}, "step": {"hp": "hp - (not wait)"}, "maximise": "gold"},
            "best play need never end",
        ),
    ],
)
def test_refusals(change, words):
    assert words in refusal(LOOT | change)
