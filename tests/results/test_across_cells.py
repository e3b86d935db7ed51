"""Formulas across cells, against working each one out by hand in fractions."""

import math
from fractions import Fraction
from itertools import product

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicesweep import sweep
from dicesweep.common import limits
from dicesweep.config.load import load_config, study_from_python
from dicesweep.results.answers.sentences import answers
from dicesweep.results.formulas import window
from support import close, from_yaml, metric, refusal, rows, tables_of, write_config

BY_HAND = {
    "average": lambda values: sum(values) / len(values),
    "sum": sum,
    "min": min,
    "max": max,
    "any": lambda values: Fraction(any(values)),
    "all": lambda values: Fraction(all(values)),
}
# Each formula with its value in a cell. The second is null where `a` is 2.
LEAVES = {
    "x": lambda a, b, c: (a * b + c) % 4 + Fraction(1, 3),
    "x / (a - 2)": lambda a, b, c: None if a == 2 else LEAVES["x"](a, b, c) / (a - 2),
    "b": lambda a, b, c: Fraction(b),
    "median(x)": lambda a, b, c: Fraction((a * b + c) % 4),
}
VALUES = st.lists(st.integers(1, 3), min_size=1, max_size=3, unique=True)
GRIDS = st.lists(st.fixed_dictionaries(dict.fromkeys("abc", VALUES)), min_size=1, max_size=2)
STEPS = st.tuples(st.sampled_from([*BY_HAND, "previous"]), st.sampled_from(["a", "b", "c", "ab", "cb"]))


def by_hand(function, axes, values):
    """`values` maps each cell to its value, in the grid's order."""
    results = {}
    for cell in values:
        kept = [place for place, name in enumerate("abc") if name not in axes]
        group = [other for other in values if all(other[place] == cell[place] for place in kept)]
        if function == "previous":
            results[cell] = values[group[group.index(cell) - 1]] if group.index(cell) else None
            continue
        known = [values[other] for other in group if values[other] is not None]
        known = [value > Fraction(1, 2) for value in known] if function in ("any", "all") else known
        results[cell] = BY_HAND[function](known) if known else None
    return results


@pytest.mark.filterwarnings("ignore:“", "error::RuntimeWarning")
@settings(max_examples=60)
@given(GRIDS, st.sampled_from(list(LEAVES)), st.lists(STEPS, min_size=1, max_size=2))
def test_each_function_agrees_with_a_search_by_hand(grids, formula, steps):
    values = {cell: LEAVES[formula](*cell) for grid in grids for cell in product(*map(grid.get, "abc"))}
    for function, axes in steps:
        axes = axes[0] if function == "previous" else axes
        formula = f"{function}({formula}{' > 0.5' if function in ('any', 'all') else ''} over {', '.join(axes)})"
        values = by_hand(function, axes, values)
    grids = [{name: grid[name] for name in "abc"} for grid in grids]
    study = {"model": "single_roll", "grid": grids, "measure": {"x": "(a * b + c) % 4 + (d3 == 1)"}, "fractions": True}
    result = sweep(study | {"derive": {"m": formula}, "expect": {"e": "m + 0 >= 1"}})
    found = rows(result.summary, metric="m")
    assert [None if pd.isna(text) else Fraction(text) for text in found["fraction"]] == list(values.values())
    assert list(found["exact"]) == pytest.approx([math.nan if x is None else x for x in values.values()], nan_ok=True)
    # Each cell that has a value is spoken for by one row, whatever axes that leaves out.
    said = result.expected.dropna(subset="value").to_numpy(object, na_value=None).tolist()
    for cell, value in values.items():
        own = [row[4:] for row in said if all(at in (None, level) for at, level in zip(row[1:4], cell, strict=True))]
        expected = [] if value is None else [["holds" if value >= 1 else "broken", close(value, 1e-15)]]
        assert own == expected


@pytest.mark.parametrize(
    ("formula", "fraction"),
    [
        ("floor(two)", "7/1"),  # whichever side of 7 the float fell
        ("ceil(two)", "7/1"),
        ("floor(-one)", "-4/1"),
        ("ceil(one)", "4/1"),
        ("round(one)", "4/1"),
        ("round(1 - one)", "-2/1"),
        ("round(two / 14)", "1/1"),
        ("sqrt(two * one * 2 / 9)", "7/3"),
    ],
)
def test_roundings_and_roots(formula, fraction):
    study = {"model": "single_roll", "measure": {"one": "d6", "two": "2d6"}, "fractions": True}
    result = sweep(study | {"derive": {"m": formula, "odd": "sqrt(two)", "none": "sqrt(-two)"}})
    assert (metric(result, "m"), metric(result, "m", "fraction")) == (close(fraction), fraction)
    assert metric(result, "odd") == close(math.sqrt(7))
    assert pd.isna([metric(result, "odd", "fraction"), metric(result, "none")]).all()


def test_an_average_is_certain_only_if_every_cell_is_and_a_total_may_cancel():
    study = """
    model: single_roll
    grid: {n: [0, 30]}
    measure: {sure: n == 0 or 30d6 < 180, x: d10 + n}
    derive: {both: average(sure over n), balance: sum(x / 7 - average(x / 7 over n) over n)}
    """
    result = sweep(from_yaml(study))
    assert (metric(result, "both", n=0) < 1, metric(result, "balance", n=0)) == (True, 0)


def test_under_the_baseline_a_formula_is_that_of_the_cell_which_this_one_becomes():
    study = from_yaml("""
    model: single_roll
    grid: {n: 1..3, bonus: [0, 10]}
    measure: {x: n * n * d1 + bonus}
    derive: {typical: average(x over n), gain: x - previous(x over n)}
    """)

    def baselines(name, **baseline):
        return list(rows(sweep(study | {"baseline": baseline}).summary, metric=name, bonus=10)["baseline"].fillna(-1))

    assert baselines("typical", bonus=1) == pytest.approx([17 / 3] * 3)
    assert baselines("typical", n=2) == pytest.approx([44 / 3] * 3)
    assert baselines("typical", n=2, bonus=0) == pytest.approx([14 / 3] * 3)
    assert baselines("gain", bonus=1) == [-1, 3, 5]
    assert baselines("gain", n=3) == [5, 5, 5]
    assert baselines("gain", n=7) == [-1, -1, -1]


def test_the_simulated_column_goes_over_simulated_cells_and_a_label_over_its_grids():
    grid = [{"label": "book"}, {"label": "kind", "rule": "advantage"}, {"label": "hard", "dc": 15}]
    result = sweep({"model": "death_saves", "grid": grid, "derive": {"top": "max(survive over label)"}}, trials=300)
    for column in ("exact", "simulated"):
        assert set(rows(result.summary, metric="top")[column]) == {metric(result, "survive", column, label="kind")}


TUNING = """
model: single_roll
grid: {rogue_bonus: -2..2, wizard_bonus: -6..-1, class: 1..3, foe: 1..3}
define: {roll(who): d12 if who == 1 else 2d6 + rogue_bonus if who == 2 else d20 + wizard_bonus}
let: {lead: roll(class) - roll(foe)}
measure: {win: d2 == 1 if lead == 0 else lead > 0, margin: lead}
derive:
  worst: "max(abs(win - 50%) over class, foe)"
  overall: average(win over foe)
  lucky: chance(margin > max(median(margin) over foe))
find: {fairest: {vary: [rogue_bonus, wizard_bonus], lowest: worst}}
expect: {rises: overall >= previous(overall over rogue_bonus), close: worst < 1}
split_by: [foe]
"""


@pytest.mark.filterwarnings("ignore:“")
def test_what_cannot_vary_is_said_and_drawn_once_and_streaming_changes_nothing(tmp_path, monkeypatch):
    swept = sweep(from_yaml(TUNING))
    monkeypatch.setattr(window, "ROWS_AT_ONCE", 3000)
    (study,) = tables_of(write_config(tmp_path, TUNING), tmp_path / "out", "trials=0").config.studies
    folder = tmp_path / "out" / "tables" / "config"
    for table in ("summary", "found", "expected"):
        pd.testing.assert_frame_equal(pd.read_parquet(folder / f"{table}.parquet"), getattr(swept, table))
    assert metric(swept, "worst", rogue_bonus=-1, wizard_bonus=-4, foe=2, **{"class": 2}) == close("1/24")
    ((sentence,), more) = (answer := answers(study, folder)[0]).sentences, answer.more
    assert ("rogue bonus −1 and wizard bonus −4" in sentence, "class" in sentence, more) == (True, False, 0)
    assert {plot.stem: plot.same_along for plot in study.plots if plot.same_along} == {
        "config_fairest": ("class", "foe"),
        "config_worst": ("class", "foe"),
        "config_overall": ("foe",),
    }
    assert not [remark for remark in study.remarks if "config_worst" in remark]


def test_a_plot_need_not_place_an_axis_that_makes_no_difference_to_it(tmp_path):
    text = TUNING + "plots: {map: {kind: heatmap, x: rogue_bonus, y: wizard_bonus, fill: worst}}"
    (plot,) = load_config(write_config(tmp_path, text)).studies[0].plots
    assert plot.where == {"class": [0], "foe": [0]}


def test_an_axis_that_decides_which_cells_there_are_makes_a_difference():
    def same_along(grids):
        derive = {"mean_x": "average(x over b)", "top": "max(mean_x over a)"}
        study = {"model": "single_roll", "grid": grids, "measure": {"x": "d4 + a + b"}, "derive": derive}
        return study_from_python(study, 0, 1).same_along("top")

    assert same_along([{"a": 1, "b": [1, 2]}, {"a": 2, "b": [1, 2]}]) == ("a", "b")
    assert same_along([{"a": 1, "b": [1, 2]}, {"a": 2, "b": 2}]) == ("a",)


def test_the_new_words_are_free_for_a_users_own_names():
    study = {"model": "single_roll", "grid": {"over": [1, 2], "floor": 3}, "measure": {"sum": "d1 + over + floor"}}
    result = sweep(study | {"derive": {"previous": "sum(sum over over)", "all": "floor(previous / floor)"}})
    assert (metric(result, "previous", over=1), metric(result, "all", over=2)) == (11, 3)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("average(x)", "`average` is written like average(win over foe)"),
        ("max(x)", "max(a, b), or max(win over class, foe)"),
        ("max(1, x over n)", "written like max(win over class, foe)"),
        ("max(x over n, 5)", "written like max(win over class, foe)"),
        ("mean(x over n)", "Write `average`"),
        ("abs(x over n)", "takes no `over`"),
        ("sum(x over nn)", "unknown axis 'nn'. Did you mean 'n'?"),
        ("sum(x over x)", "'x' is a measure, not an axis"),
        ("any(x over n)", "`any` takes a test"),
        ("previous(x over n, m)", "goes along one axis"),
        ("x over n", "`over` goes once within a function's brackets"),
        ("average(ok over n) > 55", "write 55%"),
    ],
)
def test_refusals(formula, message):
    study = {"model": "single_roll", "grid": {"n": "1..2", "m": "1..2"}, "measure": {"x": "d4 + n + m", "ok": "d4 > n"}}
    assert message in refusal(study | {"derive": {"f": formula}})


@pytest.mark.parametrize("keys", ["derive: {m: sum(survive over dc)}", "expect: {m: survive > 0}"])
def test_too_many_cells_to_compare_are_refused(monkeypatch, keys):
    monkeypatch.setattr(limits, "CELLS_COMPARED", 4)
    assert "limited to 4 cells, and this grid has 5" in refusal("model: death_saves\ngrid: {dc: 1..5}\n" + keys)
