"""A grid with some cells dropped gives what listing the others one by one gives."""

import numpy as np
import pandas as pd
import pytest

from dicesweep import sweep
from dicesweep.config.grid.read_grid import GridReader
from dicesweep.results.formulas import window
from support import from_yaml, run_in_process, write_config

# Where `sides` is `n` or less the die has no sides, so those cells cannot even be checked.
RULES = """
model: single_roll
let: {again: "choose(no, yes)"}
measure: {x: "(d(sides - n) if again else 2) + bonus"}
maximise: x
policy: true
baseline: {bonus: 0}
fractions: true
derive: {typical: median(x), each: x / sides}
find: {best: {vary: n, highest: x}}
"""
TABLES = ("summary", "distribution", "found", "policy")
WHOLE = "grid: {sides: 1..6, n: 1..6, bonus: [1, 2]}"
LISTED = f"grid: {[{'sides': sides, 'n': list(range(1, sides)), 'bonus': [1, 2]} for sides in range(2, 7)]}"


def keep_only_possible_dice(monkeypatch):
    read = GridReader.read
    kept = np.greater.outer(range(6), range(6)).repeat(2)
    monkeypatch.setattr(GridReader, "read", lambda *given: [block.keeping(kept) for block in read(*given)])


@pytest.fixture(scope="module")
def listed():
    return sweep(from_yaml(RULES + LISTED), trials=50)


@pytest.fixture
def dropping(listed, monkeypatch):
    """Comes after `listed`, from which nothing may be dropped."""
    keep_only_possible_dice(monkeypatch)
    monkeypatch.setattr(window, "ROWS_AT_ONCE", 20)


def test_dropped_cells_are_in_no_table_of_a_sweep(listed, dropping):
    swept = sweep(from_yaml(RULES + WHOLE), trials=50)
    for table in TABLES:
        pd.testing.assert_frame_equal(getattr(swept, table), getattr(listed, table))


@pytest.mark.parametrize("split", ["plots: {}\nsplit_by: [sides, n]", "split_by: []"])
def test_dropped_cells_are_in_no_stored_table(tmp_path, listed, dropping, split):
    plan = run_in_process(write_config(tmp_path, f"{RULES}{WHOLE}\n{split}"), tmp_path / "out", "trials=50")
    assert len(plan.computes) == (15 if "sides" in split else 1)
    assert list(plan.config.studies[0].grid.columns["sides"].shown) == [2, 3, 4, 5, 6]
    for table in TABLES:
        stored = pd.read_parquet(tmp_path / "out" / "tables" / "config" / f"{table}.parquet")
        pd.testing.assert_frame_equal(stored, getattr(listed, table))
