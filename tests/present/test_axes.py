"""An axis of fractions is a scale of numbers, shown as it was typed. One of words is shown by its words."""

import pytest

from dicesweep import ConfigError, diff, load
from dicesweep.config.load import load_config
from dicesweep.config.words import titled_number
from dicesweep.present.charts import marks
from dicesweep.present.page.rows import page_table
from dicesweep.present.wording.findings import headline
from present.drawn import figures_of, marks_in
from support import from_yaml, write_config

CONFIG = """
trials: 0
studies:
  luck:
    model: single_roll
    grid: {rate: [50%, 10%..30% step 5%], tries: 1..3}
    measure: {found: "repeat(tries, chance(rate)) > 0"}
    find: {enough_from: {vary: rate, first: found >= 45%}}
  scaled:
    model: single_roll
    grid: {factor: 0.1..8 step 0.1}
    measure: {damage: floor(10 * factor) + d2}
    plots:
      long: {kind: line, x: factor, y: damage}
      bars: {kind: bar, x: factor, y: damage, where: {factor: [0.5..0.7, 150%, 2..3 step 0.5]}}
  classes:
    model: single_roll
    grid: {class: [Wizard, Fighter, Rogue], level: 1..6}
    measure: {damage: 'level + (2d6 if class == "Rogue" else d4 if class == "Wizard" else d8)'}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("axes")


@pytest.fixture(scope="module")
def figures(folder):
    return figures_of(CONFIG, folder)


def ticks(scale, which=0):
    return [tick.text for tick in scale.ticks[which]]


def test_fractions_are_spaced_by_their_size_and_ticked_as_typed(figures):
    chart = figures["luck_found"].chart
    assert ticks(chart.panels[0].x) == ["10%", "15%", "20%", "25%", "30%", "50%"]
    assert ticks(chart.panels[0].x, 3) == ["10%", "20%", "30%", "40%", "50%"]
    line = marks_in(chart, marks.Curve)[0]
    assert line.x.tolist() == [0.1, 0.15, 0.2, 0.25, 0.3, 0.5] == pytest.approx(line.y.tolist())
    assert chart.panels[0].readings[1][2:] == ("rate 15%, 1 try", "15.0%")
    assert (chart.legend_title, [swatch.label for swatch in chart.legend]) == ("", ["1 try", "2 tries", "3 tries"])
    assert {"1", "8"} <= figures["long"].texts


def test_a_plots_where_takes_a_fraction_in_any_spelling_and_ranges_of_them(figures, tmp_path):
    assert ticks(figures["bars"].chart.panels[0].x) == ["0.5", "0.6", "0.7", "1.5", "2", "2.5", "3"]
    with pytest.raises(ConfigError, match="unknown value of factor '0.55'"):
        load_config(write_config(tmp_path, CONFIG.replace("0.5..0.7", "0.55")))


def test_a_fraction_that_is_found_is_drawn_on_a_scale_of_percentages(figures):
    (panel,) = figures["luck_enough_from"].chart.panels
    assert [reading.value for reading in panel.readings] == ["50%"] * 3  # it is the first that is listed
    assert "50%" in ticks(panel.y)


def test_sentences_and_tables_give_fractions_as_typed(figures, folder):
    study, tables = load_config(folder / "config/config.yaml").studies[0], folder / "out/tables/luck"
    assert [line.strip() for line in headline(study, tables)][:7] == [
        "The first rate at which found is at least 45%, in the order listed.",
        "With 1 try, enough from rate 50% (but not at rate 10%; at the edge of the range tried).",
        "With 2 tries, enough from rate 50% (but not at rate 10%; at the edge of the range tried).",
        "With 3 tries, enough from rate 50% (but not at rate 10%; at the edge of the range tried).",
        "Found",
        "It rises with rate and tries.",
        "It runs from 10.0% (rate 10%, 1 try) to 87.5% (rate 50%, 3 tries).",
    ]
    rates = page_table(study, tables / "summary.parquet", 18).columns[0]
    assert (rates.texts, rates.is_number) == (["10%", "15%", "20%", "25%", "30%", "50%"], True)


def test_a_diff_gives_fractions_as_typed():
    before, after = (load(from_yaml(text)) for text in (CONFIG, CONFIG.replace("> 0", "> 1")))
    assert diff(before, after)["cell"][0] == "rate=50%, tries=1"


def test_words_name_the_lines_in_the_grids_order(figures):
    chart = figures["classes_damage"].chart
    assert (chart.legend_title, [swatch.label for swatch in chart.legend]) == ("Class", ["Wizard", "Fighter", "Rogue"])


@pytest.mark.parametrize(
    ("title", "number", "phrase"),
    [
        ("level", "5", "level 5"),
        ("n", "3", "n = 3"),
        ("ally 2", "3", "ally 2 = 3"),
        ("bonus", "1", "bonus 1"),
        ("armour class", "12", "armour class 12"),
        ("hits on", "4", "hits on 4"),
        ("goblins AC", "13", "goblins AC 13"),
        ("bonus vs goblins", "2", "bonus vs goblins 2"),
        ("max rounds", "9", "max rounds 9"),
        ("tokens", "−1", "tokens −1"),
        ("dice in pool", "1", "1 die in pool"),
        ("attacking armies", "1", "1 attacking army"),
        ("successes needed", "1", "1 success needed"),
        ("hit points", "1,000", "1,000 hit points"),
        ("rerolls", "1 or 2", "1 or 2 rerolls"),
        *((f"{one}s", "1", f"1 {one}") for one in ("zombie", "axe", "save", "foe", "tie")),
        ("wolves", "1", "1 wolf"),
        ("lives", "1", "1 life"),
    ],
)
def test_a_number_stands_before_what_it_counts_and_after_anything_else(title, number, phrase):
    assert titled_number(title, number) == phrase
