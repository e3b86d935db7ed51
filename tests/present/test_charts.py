"""The plain description of a chart holds the right values, and the picture puts them in the right places."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from dicesweep import ConfigError
from dicesweep.config.load import load_config
from dicesweep.present.charts import colours, marks, scales
from dicesweep.present.charts.marks import Band, Bars, Curve, Dots, Guideline, Spots, Tiles
from dicesweep.present.page.figures import WIDTHS, thinned
from dicesweep.present.paper.save import WIDEST, on_paper
from present.drawn import figures_of, marks_in, texts_at
from support import write_config

KINDS = """
trials: 50
studies:
  bands:
    model: single_roll
    grid: {modifier: [2, 0, 1]}
    let: {total: 2d6 + modifier}
    outcomes: {miss: total <= 6, weak: total <= 9, strong: otherwise}
  own:
    model: single_roll
    grid: {n: 1..3, die: {small: 4, large: 8}}
    measure: {total: d(die) + n, high: total >= 5}
    derive: {low_end: "percentile(total, 25)", high_end: "percentile(total, 75)"}
    plots:
      banded:
        {kind: line, x: n, y: total, band: [low_end, high_end], where: {die: large}, dots: false,
         x_title: My bonus, y_title: What I roll, y_range: [0, 12], lines: {hard: 9}}
      red_bars: {kind: bar, x: n, y: high, where: {die: small}, colors: '#f00', dots: false, y_range: [0, 100%]}
      named: {kind: line, x: n, y: high, color: die, colors: {large: teal}, lines: [65%]}
  feat:
    model: single_roll
    grid: {ac: 14..17, power: [0, 1]}
    measure: {damage: 10 + 10 * power if d20 + 5 - 5 * power >= ac else 0, cost: 3, die: d6}
    baseline: {power: 0}
    find: {stance: {vary: power, highest: damage}}
  paired:
    model: single_roll
    grid: {n: 1..2, boost: [0, 1]}
    measure: {total: d6 + n + boost}
    baseline: {boost: 0}
    plots: {paired: {kind: bar, x: n, y: total, color: boost}}
  fair:
    model: single_roll
    grid: {dc: 5..15, bonus: [0, 3, 9]}
    measure: {success: d20 + bonus >= dc}
    find: {hard: {vary: dc, first: success <= 50%}}
  alone:
    model: single_roll
    grid: {dc: 5..15}
    measure: {success: d20 >= dc}
    find: {fair: {vary: dc, closest: {success: 65%}}, safe: {vary: dc, last: success >= 70%}}
  arms:
    model: single_roll
    grid: {weapon: {axe: {roll: d12}, sword: {roll: 2d6}, club: {roll: d4}}, armour: [0, 8]}
    measure: {hurt: "max(0, weapon.roll - armour)"}
    derive: {ratio: hurt / armour}
    find: {best: {vary: weapon, highest: hurt}}
  reroll:
    model: single_roll
    let: {first: d6, cost: d2 - 1, again: "choose(no, yes)", result: d6 - cost if again else first}
    measure: {score: result}
    maximise: score
    policy: true
    plots:
      by_both: {kind: policy, x: first, y: cost}
      by_one: {kind: policy, x: first}
      when_free: {kind: policy, x: first, where: {cost: 0}}
  duel:
    model: single_roll
    grid: {hero: {Fighter: 10, Wizard: 4, Rogue: 10}, foe: {Fighter: 10, Wizard: 4, Rogue: 10}, edge: 0..7}
    measure: {win: d(hero) + edge > d(foe), lead: (edge + 1) * hero - foe}
    plots:
      mirror: {kind: line, x: edge, y: win, color: hero, col: foe}
      crowd: {kind: bar, x: edge, y: [win, lead], color: hero, col: foe}
  tails:
    model: single_roll
    grid: {n: [1, 8], least: [1, 6]}
    measure: {gain: "8 * (count((n)d6 >= least) == n)", all: count((n)d6 >= least) == n}
    plots:
      means: {kind: heatmap, x: n, y: least, fill: gain}
      chances: {kind: heatmap, x: n, y: least, fill: all}
"""


@pytest.fixture(scope="module")
def figures(tmp_path_factory):
    return figures_of(KINDS, tmp_path_factory.mktemp("kinds"))


def texts(scale, fineness=0):
    return [tick.text for tick in scale.ticks[fineness]]


def labels_of(figure):
    (tiles,) = marks_in(figure.chart, Tiles)
    return tiles.labels


@pytest.mark.parametrize(
    ("ends", "unit", "log", "ticks"),
    [
        ((0, 1.1), scales.CHANCE, False, ["0%", "20%", "40%", "60%", "80%", "100%"]),
        (
            (0.9997, 1.00001),
            scales.CHANCE,
            False,
            [f"{n}%" for n in (99.97, 99.975, 99.98, 99.985, 99.99, 99.995, 100)],
        ),
        ((-0.12, 0.11), scales.Unit(True, True), False, ["−10", "−5", "0", "+5", "+10"]),
        ((-2300, 400), scales.PLAIN, False, ["−2,000", "−1,500", "−1,000", "−500", "0"]),
        ((0.009, 0.3), scales.CHANCE, True, ["1%", "2%", "5%", "10%", "20%"]),
    ],
)
def test_ticks_are_round_and_never_pass_certainty(ends, unit, log, ticks):
    assert texts(scales.value_scale("", ends, unit, log)) == ticks


def test_scales_place_values():
    assert scales.value_scale("", (1, 100), scales.PLAIN, log=True).share(10) == pytest.approx(0.5)
    assert texts(scales.number_line("", np.arange(1, 1001)), -1) == ["500", "1,000"]
    assert texts(scales.numbers_in_a_row("", range(1, 1001)), -1) == ["500", "1,000"]
    assert texts(scales.numbers_in_a_row("", [3, 4, 9])) == ["3", "4", "9"]
    assert texts(scales.whole_scale("", (3.5, 6))) == ["4", "5", "6"]
    assert scales.ends_around(np.array([2.0, 10, np.nan]), scales.PLAIN, from_zero=True) == (0, 11)


def test_marks():
    assert marks.bar_places(np.array([0, 1]), 0, 2) == pytest.approx([-0.2, 0.8])
    _, spots = marks.line_through("", np.arange(4), np.array([1, np.nan, 2, 3]))
    assert (spots.x.tolist(), spots.y.tolist()) == ([0], [1])
    border = marks.border("", np.array([[1.0, -1.0]]), 0)
    assert (border.x[:2].tolist(), border.y[:2].tolist()) == ([0.5, 0.5], [-0.5, 0.5])
    assert len(set(colours.for_series(30, ordered=False))) == 30


def test_outcomes_are_stacked_by_default(figures):
    chart = figures["bands_outcomes"].chart
    miss, weak, strong = marks_in(chart, Bars)
    assert (texts(chart.panels[0].x), miss.x.tolist()) == (["0", "1", "2"], [2, 0, 1])
    assert miss.y * 36 == pytest.approx([6, 15, 10])
    assert (weak.base.tolist(), weak.y * 36) == (miss.y.tolist(), pytest.approx([21, 30, 26]))
    assert (strong.y, strong.labels) == (pytest.approx([1, 1, 1]), ["41.7%", "16.7%", "27.8%"])


def test_a_plots_own_words_colours_and_lines(figures):
    chart, words = figures["banded"]
    (band,), (level,), y = marks_in(chart, Band), marks_in(chart, Guideline), chart.panels[0].y
    assert (band.low.tolist(), band.high.tolist(), level.y, y.start, y.end) == ([3, 4, 5], [7, 8, 9], 9, 0, 12)
    assert {"My bonus", "What I roll", "hard: 9", "low end to high end", "Lines are exact."} <= words
    assert (marks_in(chart, Dots), len(marks_in(figures["named"].chart, Dots))) == ([], 2)
    assert [line.colour for line in marks_in(figures["named"].chart, Curve)] == ["#0072b2", "#008080"]
    assert marks_in(figures["named"].chart, Guideline)[0].y == 0.65


def test_the_picture_draws_the_tables_values(figures):
    chart = figures["red_bars"].chart
    with on_paper(chart) as (figure, _):
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    is_red = (np.asarray(canvas.buffer_rgba())[..., :3] == (255, 0, 0)).all(axis=-1)
    heights = np.unique(is_red.sum(axis=0))[-3:] / (3.9 * 150)  # the panel's height, in pixels
    assert heights == pytest.approx([1 / 4, 2 / 4, 3 / 4], abs=0.005)


def test_the_pictures_tiles_lie_under_their_own_values(figures):
    with on_paper(figures["chances"].chart) as (figure, _):
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1]
    for label, colour in {"100%": colours.VIRIDIS[-1], "<0.1%": colours.VIRIDIS[0]}.items():
        box = [text for text in figure.findobj(Text) if text.get_text() == label][-1].get_window_extent()
        assert "#" + pixels[int(box.y0), int(box.x0) - 5, :3].tobytes().hex() == colour


def test_a_mirror_match_names_its_sides_and_shows_lines_that_coincide(figures):
    chart = figures["mirror"].chart
    assert [panel.title for panel in chart.panels] == ["foe = Fighter", "foe = Wizard", "foe = Rogue"]
    assert [swatch.label for swatch in chart.legend] == ["hero = Fighter", "hero = Wizard", "hero = Rogue"]
    fighter, wizard, rogue = (line.width for line in marks_in(chart, Curve))
    assert fighter > rogue + 2
    assert wizard == rogue
    assert "the one underneath is wider" in chart.caption
    assert "underneath" not in figures["named"].chart.caption
    assert "Weapon:" in figures["arms_ratio"].texts


@pytest.mark.parametrize("width", [*WIDTHS.values(), WIDEST])
def test_many_bars_keep_their_values_at_any_width(figures, width):
    chart = figures["crowd"].chart
    values = {reading.value for panel in chart.panels for reading in panel.readings}
    assert len(values) > 30
    assert values <= texts_at(chart, width)


def test_each_find_is_plotted(figures):
    (spots,) = marks_in(figures["fair_hard"].chart, Spots)
    assert (spots.x.tolist(), spots.labels) == ([0, 3, 9], ["11", "14", "none"])
    assert labels_of(figures["arms_best"]) == [["sword", "axe"]]
    (answer,), (target,) = (marks_in(figures["alone_fair"].chart, kind) for kind in (Spots, Guideline))
    assert (answer.x.tolist(), answer.y, answer.labels, target.y) == ([8], pytest.approx([0.65]), ["DC 8"], 0.65)
    assert [level.y for level in marks_in(figures["alone_safe"].chart, Guideline)] == [0.7]


def test_a_policy(figures):
    # A new roll is worth 3.5, less its cost.
    assert labels_of(figures["by_both"]) == [["yes"] * 3 + ["no"] * 3, ["yes"] * 2 + ["no"] * 4]
    assert labels_of(figures["by_one"]) == [["yes", "yes", "depends", "no", "no", "no"]]
    assert labels_of(figures["when_free"]) == [["yes"] * 3 + ["no"] * 3]


def test_a_baseline_is_neither_traced_nor_listed_twice(figures):
    chart, words = figures["feat_damage"]
    assert [line.dashed for line in marks_in(chart, Curve)] == [False, False]
    assert [swatch.label for swatch in chart.legend] == ["power 0 (baseline)", "power 1"]
    assert "AC" in words
    bars = figures["paired"].chart
    assert (marks_in(bars, Curve | Guideline), [s.label for s in bars.legend]) == (
        [],
        ["boost 0 (baseline)", "boost 1"],
    )


def test_constants_get_no_automatic_plot(figures):
    stems = {stem.removeprefix("feat_") for stem in figures if stem.startswith("feat_")}
    assert stems == {"stance", "damage", "damage_distribution", "die_distribution"}


def test_an_automatic_distribution_with_a_spike_shows_each_value_or_more(tmp_path):
    study = "model: single_roll, trials: 0, measure: {plain: 4d8, blow: 4d8 if d20 > 10 else 0}"
    figures = figures_of(f"studies: {{s: {{{study}}}}}", tmp_path)
    titles = [figures[f"s_{name}_distribution"].chart.panels[0].y.title for name in ("plain", "blow")]
    assert titles == ["Chance", "Chance of this or more"]


def test_a_study_of_one_cell_still_plots_a_mean_that_has_no_distribution(tmp_path):
    (tmp_path / "turn.yaml").write_text("model: ten_thousand_turn\ngrid: {turn_total: 300}\n", encoding="utf-8")
    (study,) = load_config(tmp_path / "turn.yaml").studies
    assert "turn_net_score" in [plot.stem for plot in study.plots]


def test_profiles_get_colours_with_no_order_and_a_null_leaves_a_gap(figures):
    chart = figures["arms_ratio"].chart
    assert [swatch.colour for swatch in chart.legend] == ["#0072b2", "#e69f00", "#009e73"]
    assert [reading.value for reading in chart.panels[0].readings[:2]] == ["no value", "0.10"]


def test_a_heatmaps_tiles_share_their_decimals(figures):
    assert labels_of(figures["means"]) == [["8.00", "8.00"], ["1.33", "≈0"]]
    assert labels_of(figures["chances"]) == [["100%", "100%"], ["16.7%", "<0.1%"]]


def test_a_huge_chart_is_thinned_for_the_page_and_keeps_its_spike(tmp_path):
    config = "model: single_roll\ntrials: 0\ngrid: {n: 1..60000}\nmeasure: {hit: n == 31234 or d2 == 1}\n"
    (line,) = marks_in(thinned(figures_of(config, tmp_path)["config_hit"].chart), Curve)
    assert len(line.x) <= 40_000
    assert line.y[line.x == 31234].tolist() == [1]


@pytest.mark.parametrize(
    ("plot", "message"),
    [
        ("kind: stacked, x: n", "no `outcomes` or endings to stack"),
        ("kind: stacked, x: n, y: [hit, total]", "only chances can be stacked, and 'total' is not one"),
        ("kind: found, y: fare", "Did you mean 'fair'?"),
        ("kind: found, y: fair, x: n", "'n' is what 'fair' finds"),
        ("kind: policy, x: n", "Add `policy: true`"),
        ("kind: bar, x: n, y: hit, band: [hit, hit]", "a bar plot takes no `band`"),
        ("kind: line, x: n, y: total, band: [hit, total]", "all three must be chances, or none"),
        ("kind: line, x: n, y: hit, lines: [65]", "lines: this plot shows chances, so write 65%"),
        ("kind: line, x: n, y: total, lines: [65%]", "Leave out the percent sign"),
        ("kind: line, x: n, y: hit, y_range: [50%, 10%]", "must end above its start"),
        ("kind: line, x: n, y: hit, y_range: [0, 1], log_y: true", "a log scale has no place for 0"),
        ("kind: line, x: n, y: hit, y_range: [0, 50%], lines: 65%", "outside `y_range`"),
        ("kind: line, x: n, y: hit, colors: [rde]", "'rde' is not a colour"),
        ("kind: bar, y: hit, color: n, colors: [red]", "1 colour cannot tell 2 values of n apart"),
    ],
)
def test_a_bad_plot_is_refused_with_the_fix(tmp_path, plot, message):
    study = "model: single_roll\ngrid: {n: 1..2}\nmeasure: {total: d6 + n, hit: total > 4}\n"
    with pytest.raises(ConfigError) as refusal:
        load_config(
            write_config(tmp_path, f"{study}find: {{fair: {{vary: n, highest: hit}}}}\nplots: {{p: {{{plot}}}}}")
        )
    assert message in str(refusal.value)
