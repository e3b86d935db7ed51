"""Chains whose cells differ in where they start share one graph, which is solved backwards."""

from fractions import Fraction
from functools import cache
from itertools import product

import pandas as pd
import pytest

from dicesweep import sweep
from dicesweep.models.custom import chain_batches
from dicesweep.solve.chains import starts
from support import close, from_yaml, refusal, rows

RULES = {
    "a duel, in which both may miss": """
        grid: {mine: [0, 1, 6, 13], theirs: [2, 9], ac: [8, 17]}
        start: {a: mine, b: theirs}
        step: {a: a - (d6 if d20 >= ac else 0), b: b - (2d4 if d20 >= 9 else 0)}
        until: {won: b <= 0, lost: a <= 0}
        measure: {left: a, loot: d4 * (b <= 0), spare: a given b <= 0}""",
    "loops of several states, from a rolled start": """
        grid: {stake: 1..7, goal: [5, 9]}
        start: {purse: stake + d2, lives: 2}
        let: {roll: d6}
        step: {purse: purse + (1 if roll > 3 else -1), lives: lives - (roll == 1)}
        until: {rich: purse >= goal, broke: purse <= 0, caught: lives == 0}
        measure: {purse_left: purse}""",
    "only some starts lead to a loop": """
        grid: {points: 1..8}
        start: {n: points}
        step: {n: n - d3 + (n > 4)}
        until: {exact: n == 0, over: n < 0}""",
    "only some starts lead to states without end": """
        grid: {points: [1, 4, 2, 3]}
        start: {n: points}
        step: {n: n - 1 if n < 4 else n + 1 if d3 == 1 else 3}
        until: {home: n == 0}""",
    "only some starts are near the end": """
        grid: {steps: [3, 500, 530]}
        start: {n: steps}
        step: {n: n - d2}
        until: {exact: n == 0, over: n < 0}""",
    "only some starts end soon": """
        grid: {points: [2, 3]}
        start: {n: points}
        step: {n: n - (d(2 if n < 3 else 120) == 1)}
        until: {done: n == 0}""",
    "a deck, and dice that explode": """
        grid: {skulls: 1..3, points: [4, 9]}
        decks: {bag: {skull: skulls, 1: 3}}
        start: {n: points, caught: 0}
        step: {n: n - d4!, caught: 'draw(1, bag).skull'}
        until: {through: n <= 0, out: caught}
        measure: {past: 0 - n}""",
}


def study(rule):
    return from_yaml(rule) | {"model": "chain"}


@pytest.fixture
def shared_cells(monkeypatch):
    """How many cells each shared graph has answered."""
    counts, solve = [], starts.SharedStarts.solve

    def counting(self, wanted):
        cells, solved = solve(self, wanted)
        counts.append(len(cells))
        return cells, solved

    monkeypatch.setattr(starts.SharedStarts, "solve", counting)
    return counts


@pytest.mark.filterwarnings("ignore:.*left empty")
@pytest.mark.parametrize("name", RULES)
def test_they_agree_with_cells_solved_forwards_and_no_bit_depends_on_the_batch(name, shared_cells, monkeypatch):
    together = sweep(study(RULES[name]))
    cell_count = len(together.summary) // together.summary["metric"].nunique()
    assert sum(shared_cells) > 0
    assert (sum(shared_cells) < cell_count) == (name.startswith("only") and "loop" not in name)
    for cells in (1, 3):
        monkeypatch.setattr(chain_batches, "_MOST_CELLS", cells)
        for table, expected in zip(sweep(study(RULES[name])), together, strict=True):
            pd.testing.assert_frame_equal(table, expected, check_exact=True)
    monkeypatch.setattr(chain_batches.CompiledChain, "has_axes_of_the_start", False)
    for table, expected in zip(sweep(study(RULES[name])), together, strict=True):
        pd.testing.assert_frame_equal(table, expected, rtol=1e-12, atol=1e-300)


def test_ten_thousand_duels_take_one_graph_a_batch(shared_cells):
    @cache
    def wins(a, b):
        if a <= 0 or b <= 0:
            return Fraction(b <= 0)
        blows = [(x, y) for x, y in product([0, 0, 2, 5], [0, 1, 3]) if x or y]
        return sum(wins(a - x, b - y) for x, y in blows) / len(blows)

    tables = sweep(study("""
        grid: {mine: 1..100, theirs: 1..100}
        start: {a: mine, b: theirs}
        step: {a: 'a - d{0, 0, 2, 5}', b: 'b - d{0, 1, 3}'}
        until: {won: b <= 0, lost: a <= 0}
        outputs: [won]"""))  # fmt: skip
    assert len(shared_cells) == 2
    for a, b in product([1, 7, 40, 100], [1, 30, 100]):
        assert rows(tables.summary, mine=a, theirs=b)["exact"].item() == close(wins(a, b))


@pytest.mark.parametrize(("step", "cause"), [("n - 50 + 0 / (n - 37)", "by zero"), ("n - 50 * (n != 37)", "never end")])
def test_a_refusal_names_the_start_that_leads_to_it(step, cause):
    message = refusal(
        f"{{model: chain, grid: {{k: 1..60}}, start: {{n: k}}, step: {{n: {step}}}, until: {{x: n <= 0}}}}"
    )
    assert "k=37" in message
    assert cause in message
