"""What a Sweep gives besides its long tables, and the odds of one roll."""

import io
import pickle
import re

import icepool
import matplotlib as mpl
import numpy as np
import pytest
from PIL import Image

from dicesweep import ConfigError, odds, sweep
from support import from_yaml, metric, warned

HIT = from_yaml("""
model: single_roll
title: <b>Hits</b>
grid: {dc: 5..20}
measure: {hit: d20 >= dc}
find: {even_up_to: {vary: dc, last: hit >= 50%}}
expect: {possible: hit > 0}
plots:
  hit: {kind: line, x: dc, y: hit, colors: ["#0000ff"]}
  even: {kind: found, y: even_up_to}
""")


def test_wide_has_the_summarys_values_in_the_grids_order():
    study = """
model: single_roll
grid: [{level: [5, 1], die: [d8, d4]}, {level: [3, 5], die: d8}]
measure: {total: die + level, high: die given die > 4}
derive: {twice: 2 * total}"""
    wide = warned(study)[0].wide
    assert list(wide) == ["level", "die", "total", "high", "twice"]
    assert wide[["level", "die"]].to_numpy().tolist() == [[5, "d8"], [5, "d4"], [1, "d8"], [1, "d4"], [3, "d8"]]
    assert wide["twice"].tolist() == pytest.approx([19, 15, 11, 7, 15])
    assert wide["high"].tolist() == pytest.approx([6.5, np.nan, 6.5, np.nan, 6.5], nan_ok=True)


def test_an_axis_may_come_from_numpy():
    rates = np.linspace(0, 0.4, 5)
    wide = sweep({"model": "single_roll", "grid": {"p": [*rates, 1 / 3]}, "measure": {"hit": "chance(p)"}}).wide
    assert wide["p"].tolist()[:5] == [0, 0.1, 0.2, 0.3, 0.4] != rates.tolist()
    assert wide["hit"].tolist() == pytest.approx([*rates, 1 / 3], rel=1e-12)


def test_wide_is_simulated_where_it_is_not_solved():
    swept = sweep({"model": "single_roll", "measure": {"total": "d100"}, "solve": False}, trials=50)
    assert swept.wide["total"].tolist() == [metric(swept, "total", "simulated")]


def test_a_plots_axes_are_in_the_units_of_its_picture():
    settings = dict(mpl.rcParams)
    figure = sweep(HIT).plot()
    pixels = np.asarray(figure.canvas.print_to_buffer() and figure.canvas.buffer_rgba())[::-1]
    (axes,) = figure.axes
    for dc, chance, colour in [(11, 0.5, [0, 0, 255]), (16, 0.25, [0, 0, 255]), (16, 0.55, [255, 255, 255])]:
        x, y = axes.transData.transform((dc, chance)).astype(int)
        assert pixels[y, x, :3].tolist() == colour
    assert dict(mpl.rcParams) == settings
    assert Image.open(io.BytesIO(figure._repr_png_())).width > 500


def test_a_plot_is_picked_by_name():
    swept = sweep(HIT)
    assert swept.plots == ["hit", "even"]
    assert "Even up to" in " ".join(text.get_text() for text in swept.plot("even").findobj(mpl.text.Text))
    with pytest.raises(ConfigError, match="unknown plot 'evn'. Did you mean 'even'?"):
        swept.plot("evn")
    with pytest.raises(ConfigError, match="has no plots"):
        sweep(HIT | {"plots": {}}).plot()


def test_a_notebook_shows_the_verdicts_the_answers_the_first_plot_and_wide():
    swept = pickle.loads(pickle.dumps(sweep(HIT)))
    swept.summary["exact"] = 0  # the caller's to change
    parts = ["&lt;b&gt;Hits", "“Possible” holds", "Even up to DC 11.", "data:image/png;base64,iVBOR", "<td>0.80</td>"]
    assert re.search(".*".join(map(re.escape, parts)), swept._repr_html_(), re.DOTALL)


def test_a_notebook_shows_best_play():
    rules = {"let": {"first": "d6", "again": "choose(no, yes)"}, "measure": {"kept": "d6 if again else first"}}
    html = sweep({"model": "single_roll", **rules, "maximise": "kept", "policy": True, "plots": {}})._repr_html_()
    assert "yes when first is 3 or less" in html
    assert "<img" not in html


def test_odds_agree_with_icepool():
    table, die = odds("4d6kh3"), icepool.d6.highest(4, 3)
    assert table["value"].tolist() == list(range(3, 19))
    for column, relation in {"exact": "==", "at_least": ">=", "at_most": "<="}.items():
        assert table[column].tolist() == pytest.approx([float(die.probability(relation, n)) for n in range(3, 19)])


def test_odds_warn_and_refuse_as_a_study_does():
    with pytest.warns(UserWarning, match="3/2"):
        odds("2d6 * (3/2)")
    with pytest.raises(ConfigError):
        odds("4d")
