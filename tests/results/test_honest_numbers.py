"""Rounding flips no formula, a find claims no edge that is not there, and an estimate has no digit to spare."""

import itertools
import re
from fractions import Fraction

import numpy as np
import pytest

from dicesweep import sweep
from dicesweep.common.writing import estimate, estimated_interval
from dicesweep.config.load import load_config
from dicesweep.present.charts.describe import describe
from dicesweep.present.page.rows import page_table
from dicesweep.present.wording.findings import headline
from dicesweep.results.formulas.floats import snapped
from support import close, metric, run_in_process, write_config


def run(folder, text):
    config = write_config(folder, "model: single_roll\n" + text)
    run_in_process(config, folder / "out")
    return load_config(config).studies[0], folder / "out/tables/config"


@pytest.mark.parametrize("step", ["1", "0.5", "0.1", "3.5", "(0 - 1)", "(1 / 3)"])
def test_rounding_does_not_flip_a_remainder(step):
    study = {"model": "single_roll", "grid": {"n": "1..12"}, "measure": {"x": "(n)d6"}, "baseline": {"n": 2}}
    result = sweep(study | {"derive": {"rest": f"x % {step}", "whole": f"x - x % {step}"}}, trials=0)
    size = Fraction({"(0 - 1)": "-1", "(1 / 3)": "1/3"}.get(step, step))
    for n in range(1, 13):
        mean, base = Fraction(7 * n, 2), 7 - 7 % size
        assert metric(result, "rest", n=n) == close(mean % size)
        for column, value in {
            "exact": mean - mean % size,
            "baseline": base,
            "delta": mean - mean % size - base,
        }.items():
            assert metric(result, "whole", column, n=n) == close(value)


def test_a_remainder_in_a_find_and_of_whole_numbers():
    study = {"model": "single_roll", "grid": {"n": "1..4"}, "measure": {"x": "(n)d6"}}
    study["derive"] = {"odd": "(10000000000000 + n) % 2", "never": "x % 0", "twice": "x % 1 % 0.5"}
    result = sweep(study | {"find": {"whole": {"vary": "n", "first": "x % 1 == 0"}}}, trials=0)
    assert set(result.found["n"]) == {2}
    assert [metric(result, "odd", n=n) for n in (1, 2)] == [1, 0]
    assert np.isnan(metric(result, "never", n=1))
    assert [metric(result, "twice", n=n) for n in range(1, 5)] == [0] * 4


def test_the_remainder_of_a_large_mean_is_as_precise_as_a_small_ones():
    study = {"model": "single_roll", "grid": {"n": "1..20"}, "measure": {"x": "(n)d6 + 1000000"}}
    result = sweep(study | {"derive": {"half": "x % 1 == 0.5"}}, trials=0)
    assert [metric(result, "half", n=n) for n in range(1, 21)] == [1, 0] * 10


def test_only_rounding_is_snapped_away():
    values = np.array([np.nextafter(7, 0), np.nextafter(2.5, 0), 6.9999999, 1e-300])
    assert snapped(values).tolist() == [7, *values[1:]]
    assert snapped(values, 0.5).tolist() == [7, 2.5, *values[2:]]


@pytest.mark.parametrize(
    ("dc", "search", "answer"),
    [
        ([10, 5, 20, 15], "first: hit >= 50%", "Found: DC 10 (but not at DC 20)."),
        ([10, 5, 20, 15], "last: hit > 0", "Found: DC 15."),
        ([20, 15, 10], "first: hit > 0", "Found: DC 20 (at the edge of the range tried)."),
        (
            [10, 5, 20, 15],
            "highest: hit",
            "Found: DC 5 (hit 80.0%; next is DC 10, 25.0 points behind; at the edge of the range tried).",
        ),
    ],
)
def test_the_edge_of_an_unsorted_axis(tmp_path, dc, search, answer):
    study = f"trials: 0\nplots: {{}}\ngrid: {{dc: {dc}}}\nmeasure: {{hit: d20 >= dc}}\n"
    question, sentence = headline(*run(tmp_path, study + f"find: {{found: {{vary: dc, {search}}}}}"), only_answers=True)
    assert sentence.strip() == answer
    assert ("in the order listed" in question) == ("highest" not in search)


@pytest.mark.parametrize(
    ("value", "margin", "is_chance", "text"),
    [
        (1999 / 2000, 0.0014, True, "99.95%"),
        (1 / 2000, 0.0014, True, "0.05%"),
        (0.5035, 0.022, True, "50%"),
        (0.50351, 0.001, True, "50.4%"),
        (0.50351, 0.00001, True, "50.4%"),
        (3 / 7, 0.3, True, "40%"),
        (0.996, 0.01, True, "99.6%"),
        (10.5321, 0.13, False, "10.5"),
        (-1234.5, 150, False, "−1,200"),
        (0.004, 0.13, False, "≈0"),
        (7.0, 0.13, False, "7.0"),
        (7.0, 0.0, False, "7"),
    ],
)
def test_an_estimate_stops_at_the_first_digit_of_its_margin(value, margin, is_chance, text):
    assert estimate(value, margin, is_chance) == text


def test_an_interval_has_the_digits_of_its_estimate():
    assert estimated_interval(0.4816, 0.5254, is_chance=True) == "48% to 53%"
    assert estimated_interval(0.99617, 1, is_chance=True) == "99.6% or more"
    assert estimated_interval(10.402, 10.662, is_chance=False) == "10.4 to 10.7"


def test_a_few_trials_give_no_decimals_anywhere(tmp_path):
    study, folder = run(
        tmp_path,
        """solve: false
trials: 301
grid: {a: 1..2, b: 1..2}
measure: {hit: d20 > 8 + a, total: 3d100 + b, small: d3}
derive: {third: total / 3, likely: chance(small > 1)}
find: {most: {vary: a, highest: total}, surest: {vary: a, highest: hit}, odd: {vary: a, highest: total / 7}}
plots:
  bars: {kind: bar, x: a, color: b, y: hit}
  tiles: {kind: heatmap, x: a, y: b, fill: total}
  spread: {kind: distribution, y: small, where: {a: 1, b: 1}}
""",
    )
    texts = [re.sub(r"small about [12]\.[0-9]+", "", line) for line in headline(study, folder, most_lines=99)]
    for table in ("summary", "found"):
        columns = page_table(study, folder / f"{table}.parquet", 200).columns
        texts += [text for column in columns for text in column.texts if not re.match(r"[12]\.", text)]
    for plot in study.plots:
        for panel in itertools.chain(*describe(study, plot, folder).rows):
            texts += [str(getattr(mark, "labels", "")) for mark in panel.marks]
            texts += [reading.value for reading in panel.readings]
    assert sum("%" in text for text in texts) > 20
    assert [text for text in texts if re.search(r"[0-9]\.[0-9]", text)] == []
