"""Plots show the tables' values, in a player's words, with no text clipped or overlapping."""

import numpy as np
import pytest

from dicesweep.common.writing import percent
from dicesweep.config.load import load_config
from dicesweep.present.charts.marks import Curve, Dots
from dicesweep.present.page.rows import page_table
from dicesweep.run.plan.remarks import remarks, routine_notes
from present.drawn import check_figures, figures_of, marks_in
from support import STANDARD, tables_of, write_config

AWKWARD = r"""
trials: 100
studies:
  text:
    model: single_roll
    title: A very long title that costs $5 or $\frac{ and goes on and on, well past the width of any figure
    grid:
      roll: {"$5 or $6": d6, "<b>bold</b>": d8, _under: d4,
             "a label that is far too long to sit under a bar or in a legend": d20}
      n: 1..2
    measure: {total: roll + n, never: total < 0, rare: total == 22 and d1000 == 1}
    baseline: {n: 0}
    plots:
      long_bars: {kind: bar, x: roll, y: total, color: n}
      long_guides: {kind: bar, x: roll, y: total, color: n, lines: {a fairly long label: 5, another: 6}}
      long_lines: {kind: line, x: roll, y: [total, rare], color: n}
      long_legend: {kind: distribution, y: total, color: roll, row: n, log_y: true}
      long_heat: {kind: heatmap, x: roll, y: n, fill: total, show: delta}
      long_panels: {kind: bar, x: n, y: total, col: roll, show: delta}
      all_zero: {kind: line, x: n, y: never, color: roll, log_y: true}
      no_values: {kind: distribution, y: total, color: roll, col: n, where: {value: 900}}
  estimated: {model: single_roll, solve: false, grid: {n: [100, 200], dice: (n)d100 * d1000}}
  one_cell: {model: death_saves}
  many_axes:
    model: death_saves
    trials: 0
    outputs: [survive]
    grid: {dc: 1..40, bonus: -20..20, saves: 1..7, rule: [advantage, disadvantage]}
"""


@pytest.mark.xdist_group("standard")
def test_the_standard_plots(standard):
    figures = check_figures(STANDARD, standard[0] / "results")
    chart, texts = figures["advantage"]
    assert {"after 2 failures", "after 1 success", "original rule", "Saves needed", "Chance of survival"} <= texts
    *exact, baseline = marks_in(chart, Curve, panel=1)
    assert [line.y[2] for line in exact[:2]] == pytest.approx([15154909 / 16e6, 3508859 / 4e6])
    assert (baseline.dashed, baseline.y[2]) == (True, pytest.approx(0.595125))
    assert {"87.7%", "original rule: 59.5%", "advantage after 1 failure"} <= figures["death_save_scenarios"].texts
    bar = figures["throw_or_bank"].chart.colour_bar
    assert (bar.scale.share(0), bar.colours[len(bar.colours) // 2]) == (0.5, "#f7f7f7")


def test_awkward_plots(tmp_path):
    config = write_config(tmp_path, AWKWARD)
    plan = tables_of(config, tmp_path / "out")
    figures = check_figures(config, tmp_path / "out")
    assert {"$5 or $6", "<b>bold</b>", "_under"} <= figures["long_legend"][1]
    assert any(text.startswith("Not solved exactly") for text in figures["estimated_total_distribution"][1])
    assert any("Each mark adds up 500,000 values" in text for text in figures["estimated_total_distribution"][1])
    assert {"one_cell_chances", "one_cell_rounds_distribution", "estimated_total"} <= figures.keys()
    assert remarks(plan, cores=1) == []
    assert routine_notes(plan) == [
        "note: The automatic plot many_axes_survive shows only part of saves. Write `plots` to see the rest."
    ]


MISLEADING = """
trials: 0
studies:
  gap: {model: single_roll, grid: {ac: 10..13}, measure: {damage: 2d6 + 8 if d20 >= ac else 0}}
  own:
    model: death_saves
    outputs: survive
    grid: {saves: 1..5, rule: advantage, dc: [5, 10]}
    baseline: {rule: original}
  log:
    model: opposed
    grid: {tokens: -2..2}
    plots: {log: {kind: line, x: tokens, y: margin, log_y: true}}
  ties: {model: opposed, grid: {player: [2d6, d12]}}
  unseen: {model: single_roll, solve: false, trials: 10, measure: {rare: d1000000 == 1}}
"""


def test_a_chance_that_floats_round_to_one_is_not_shown_as_certain(tmp_path):
    study = "model: single_roll, trials: 0, grid: {least: [30, 31]}, measure: {ok: 30d6 >= least}"
    config = write_config(tmp_path, f"studies: {{s: {{{study}, plots: {{p: {{kind: bar, x: least, y: ok}}}}}}}}")
    tables_of(config, tmp_path / "out")
    assert ">99.99999%" in check_figures(config, tmp_path / "out")["p"][1]
    table = page_table(load_config(config).studies[0], tmp_path / "out/tables/s/summary.parquet", rows=2)
    assert [table.columns[1].texts[code] for code in table.columns[1].codes] == ["100%", ">99.99999%"]


@pytest.mark.parametrize("solve", [True, False])
@pytest.mark.parametrize(
    ("show", "title", "heights"),
    [
        ("at_least", "Chance of this or more", [1, 15 / 16, 12 / 16, 7 / 16]),
        ("at_most", "Chance of this or less", [1 / 16, 4 / 16, 9 / 16, 1]),
    ],
)
def test_cumulative_plots_run_the_right_way(tmp_path, solve, show, title, heights):
    plot = f"{{kind: distribution, y: total, show: {show}}}"
    config = write_config(tmp_path, f"model: single_roll\nsolve: {solve}\ngrid: {{dice: 2d4kh1}}\nplots: {{p: {plot}}}")
    tables_of(config, tmp_path / "out")
    chart, texts = check_figures(config, tmp_path / "out")["p"]
    (line,), (dots,) = marks_in(chart, Curve), marks_in(chart, Dots)
    assert title in texts
    assert line.x.tolist() == dots.x.tolist() == [1, 2, 3, 4]
    assert line.y == pytest.approx(heights, abs=1e-12 if solve else 0.02)
    assert dots.y == pytest.approx(heights, abs=0.02)


def test_plots_do_not_mislead(tmp_path):
    figures = figures_of(MISLEADING, tmp_path)
    gapped = marks_in(figures["gap_damage_distribution"].chart, Curve)
    assert [np.interp(range(1, 10), line.x, line.y).tolist() for line in gapped] == [[0] * 9] * 4
    lines = marks_in(figures["own_survive"].chart, Curve)
    solid, dashed = ([line.colour for line in lines if line.dashed == kind] for kind in (False, True))
    assert solid == dashed
    assert any("0 or less are left out" in text for text in figures["log"][1])
    assert ("ties_tie" in figures, "ties_damage" in figures) == (False, True)
    assert "≈0%" in figures["unseen_chances"][1]


@pytest.mark.parametrize(
    ("chance", "text"),
    [
        (0, "0%"),
        (1, "100%"),
        (0.595125, "59.5%"),
        (0.99, "99.0%"),
        (0.99996, "99.9960%"),
        (0.0004, "0.040%"),
        (2.2e-9, "1 in 450 million"),
        (9.99e-7, "1 in 1 million"),
        (1 / 1.24e12, "1 in 1.2 trillion"),
        (1e-30, "1 in 10^30"),
        (4e-21, "1 in 2.5 × 10^20"),
        (1 - 1e-12, ">99.99999%"),
    ],
)
def test_percentages_never_round_to_a_false_certainty(chance, text):
    assert percent(chance) == text
