"""The headline's sentences are true, and name their ties."""

import pyarrow as pa
import pytest

from dicesweep.config.load import load_config
from dicesweep.present.page.rows import page_table
from dicesweep.present.wording.extremes import Extreme
from dicesweep.present.wording.findings import findings, headline
from support import tables_of, write_config

ROLL = "model: single_roll\nplots: {}\n"


def said(folder, study):
    config = write_config(folder, ROLL + study)
    tables_of(config, folder / "out", "trials=10")
    return [line.strip() for line in headline(load_config(config).studies[0], folder / "out/tables/config")]


@pytest.mark.parametrize(
    ("study", "sentences"),
    [
        (  # a d12 is ahead of 2d6 only when 9 or more is needed: 4/12 against 10/36, and level at 8
            "grid: {die: [2d6, d12], dc: 3..11}\nmeasure: {hit: die >= dc}",
            [
                "It is highest for 2d6 with DC up to 7, and for d12 with DC from 9 up.",
                "It falls with DC.",
                "Where it is over 50%:",
                "Die: 2d6; d12",
                "DC, at most: 7; 6",
            ],
        ),
        (
            "grid: {bonus: 0..9, dc: [12, 14], colour: [1, 2]}\nmeasure: {hit: d20 + bonus >= dc}",
            ["It rises with bonus, and falls with DC.", "DC: 12; 14", "Bonus, at least: 2; 4"],
        ),
        (  # exactly one six: n/6 (5/6)^(n-1)
            "grid: {dice_rolled: 1..20}\nmeasure: {one: count((dice_rolled)d6 == 6) == 1}",
            ["It rises with dice rolled at first, and then falls."],
        ),
        (
            "grid: {n: 1..20}\nmeasure: {total: d6 + n - 5 * (n == 7) - 2 * (n == 12)}",
            ["It does not always rise with n: from 6 to 7 it falls from 9.50 to 5.50."],
        ),
        (
            "grid: {dc: 1..21, bonus: [0, 4]}\nmeasure: {hit: d20 + bonus >= dc}",
            ["It runs from 0% (DC 21, bonus 0) to 100% (DC 1, bonus 0, among others)."],
        ),
        (
            "grid: {dc: 1..9, wild: [0, 1]}\nmeasure: {hit: wild or d20 > dc}",
            ["It runs from 55.0% (DC 9, wild 0) to 100% (wild 1)."],
        ),
        (
            "grid: {n: 0..1}\nmeasure: {total: d6, never: total given total > 6}\nderive: {each: total / n}",
            ["Mean total: 3.50 in every case.", "Mean never: no value in any case."],
        ),
        (  # every bonus is given, also those with which it never passes a half
            "grid: {dc: 5..15, bonus: [-20, 0, 2, 3, 20]}\nmeasure: {hit: d20 + bonus >= dc}",
            ["Bonus: −20; 0; 2; 3; 20", "DC, at most: none; 10; 12; 13; any"],
        ),
        ("grid: {dc: 1..20}\nmeasure: {hit: d20 >= dc}", ["It is over 50% with DC up to 10."]),
        (  # a gain of 3 on a hit pays for 2 off the roll while the hit needs less than 12 on the die
            "grid: {power: 1, ac: 2..19}\nmeasure: {damage: 10 + 3 * power if d20 - 2 * power >= ac else 0}\n"
            "baseline: {power: 0}",
            ["It is above the baseline with AC up to 12."],
        ),
        ("measure: {all: 11d6 == 66}", ["All: 1 in 360 million"]),
        (
            "grid: {dice: 1..3}\nlet: {best: highest((dice)d6)}\n"
            "outcomes: {bad: best < 4, mixed: best < 6, good: otherwise}",
            ["2 dice: bad 25.0%, mixed 44.4%, good 30.6%"],
        ),
        (  # it is the same against every foe, so none is named
            "grid: {hero: 1..2, foe: 1..20}\nmeasure: {win: d20 + 10 * hero > foe + 10}\n"
            "derive: {overall: average(win over foe)}",
            ["hero 1: 47.5%", "hero 2: 86.3%"],
        ),
        (  # no sentence sums up two axes of names, so the table is given, with the shorter one across
            "grid: {die: [d4, d6, d8], bonus: {a: 0, b: 1, c: 2, d: 3, e: 4, f: 5, g: 6}}\nmeasure: {t: die + bonus}",
            ["a: 2.50 (d4), 3.50 (d6), 4.50 (d8)", "g: 8.50 (d4), 9.50 (d6), 10.50 (d8)"],
        ),
        (  # a trend passes over the holes that `where` leaves
            "grid: {a: 1..9, b: 1..9}\nwhere: a != b\nmeasure: {total: d6 + a - b}",
            ["It rises with a, and falls with b."],
        ),
        (
            "grid: {n: 1..2}\nmeasure: {total: (n)d6}\nderive: {typical: median(total)}",
            ["n = 2: mean total 7.00, typical 7"],
        ),
    ],
)
def test_what_stands_out(tmp_path, study, sentences):
    lines = said(tmp_path, study)
    assert [sentence for sentence in sentences if sentence not in lines] == [], lines


@pytest.mark.parametrize(
    ("study", "unsaid"),
    [
        ("grid: {die: [2d6, d12, d100], dc: 4..11}\nmeasure: {hit: die >= dc}", "highest"),  # the d100 always is
        ("grid: {a: 0..9, b: 0..3}\nmeasure: {total: d6 + a + b}", "matters"),
        ("grid: {dc: 1..20, a: 0..3, b: 0..3}\nmeasure: {hit: d20 + a + 2 * b >= dc}", "50%"),  # too many to give all
        ("measure: {square: 2d6 + 30, doubles: d6 == d6}", "square"),
        ("grid: {a: 1..9, b: 1..9}\nwhere: a != 5\nmeasure: {total: a + b - 3 * (a > 5)}", "rises with a"),
    ],
)
def test_what_is_beside_the_point_is_not_said(tmp_path, study, unsaid):
    lines = said(tmp_path, study)
    assert lines
    assert [line for line in lines if unsaid in line] == []


def test_the_only_ending_is_no_news(tmp_path):
    config = write_config(tmp_path, "model: chain\nstart: {hp: 5}\nstep: {hp: hp - d2}\nuntil: {killed: hp <= 0}")
    tables_of(config, tmp_path / "out", "trials=0")
    # The mean rounds to deal 1 to 5 are 1, 1.5, 2.25, 2.875 and 3.5625.
    assert headline(load_config(config).studies[0], tmp_path / "out/tables/config") == ["Mean rounds: 3.56"]


def test_a_small_table_keeps_the_grids_order_and_pairs_side_by_side(tmp_path):
    said(tmp_path, "grid: {level: [1, 5, 3], feat: {without: 0, with: 1}}\nmeasure: {total: level % 5 + feat}")
    (finding,) = findings(load_config(tmp_path / "config/config.yaml").studies[0], tmp_path / "out/tables/config")
    assert (finding.table.across, finding.table.headings) == ("Feat", ["Level", "without", "with"])
    assert finding.table.rows == [["1", "1.00", "2.00"], ["5", "0.00", "1.00"], ["3", "3.00", "4.00"]]


def test_an_axis_that_moves_only_a_rare_chance_still_makes_a_difference(tmp_path):
    study = "grid: {easy: [0, 1], n: 14..18, idle: 1..2}\nmeasure: {hit: easy or (n)d6 == 6 * n}"
    assert "Changing idle makes no difference." in said(tmp_path, study)


def test_no_trend_is_read_into_a_simulations_noise(tmp_path):
    (line,) = said(tmp_path, "solve: false\ngrid: {n: 1..19}\nmeasure: {total: d100}")
    assert line.startswith("Mean total: from about")
    assert "It " not in line


@pytest.mark.parametrize(
    ("outputs", "trend"), [("", "It falls with DC."), ("outputs: [miss]", "It rises with DC.")], ids=["both", "second"]
)
def test_of_two_outcomes_only_one_has_its_trend_told(tmp_path, outputs, trend):
    lines = said(tmp_path, f"grid: {{dc: 2..19}}\noutcomes: {{hit: d20 >= dc, miss: otherwise}}\n{outputs}")
    assert [line for line in lines if line.endswith("with DC.")] == [trend]


def test_what_was_searched_by_leads_and_what_is_implied_comes_last(tmp_path):
    study = "outcomes: {hit: d20 > n, miss: otherwise}\nmeasure: {a: d4 + n, b: d6 + n}\ngrid: {n: 1..20}\n"
    lines = said(tmp_path, study + "find: {most: {vary: n, highest: b}}")
    headings = [line.partition(":")[0] for line in lines if line.startswith(("Mean", "Hit", "Miss"))]
    assert headings == ["Mean b", "Mean a", "Hit", "Miss"]


@pytest.mark.parametrize("values", ["[no, yes]", "{no: 0, yes: 1}"])
def test_yes_and_no_say_to_what(tmp_path, values):
    lines = said(tmp_path, f"grid: {{push: {values}}}\nmeasure: {{total: d6 + push}}")
    assert lines[1:] == ["push = no: 3.50", "push = yes: 4.50"]


def test_constants_do_not_crowd_out_a_trend(tmp_path):
    assert "It rises with n." in said(tmp_path, "grid: {n: 1..19}\nmeasure: {a: d4 + n, b: d6, c: d8, total: d6 + n}")


def test_answers_and_best_play_come_first(tmp_path):
    study = """grid: {dc: 3..6}
let: {first: d6, again: "choose(no, yes)"}
measure: {hit: (d6 if again else first) >= dc}
maximise: hit
policy: true
find: {even: {vary: dc, closest: {hit: 55%}}}"""
    lines = said(tmp_path, study)
    assert ("DC 5" in lines[1], lines[2]) == (True, "Best play")


def test_ties_are_followed_across_batches():
    highest = Extreme("exact", 1)
    for values, a, b in [([1.0, 2.0], [0, 0], [0, 1]), ([3.0, 3.0], [1, 1], [2, 2]), ([3.0, None], [2, 2], [2, 3])]:
        highest.add(pa.record_batch({"exact": values, "a": a, "b": b}), ["a", "b"])
    assert (highest.value, highest.count, highest.shared) == (3, 3, {"b": 2})


@pytest.mark.parametrize(
    ("study", "lines"),
    [
        (  # three rounds of a d6 have the variance 3 × 35/12
            "start: {n: 0}\nstep: {n: n + 1}\nuntil: {over: n == 3}\ntotals: {gold: d6}\noutputs: [gold]",
            ["Mean total gold: 10.50, with a standard deviation of 2.96"],
        ),
        (
            "let: {p: 2d4}\nlong_run: {pair: matches(p) == 2, move: p + 0}",
            [
                "Pair: 25.0% of the rounds",
                "Mean move a round: 5.00",
                "Move in the long run",
                "5 comes up most: in 25.0% of the rounds.",
                "2 and 8 come up least: each in 6.3% of the rounds.",
            ],
        ),
        (
            "long_run: {move: 'd{1, 1, 1, 2, 2, 4}'}",
            ["4 comes up least, of the values that can: in 16.7% of the rounds."],
        ),
        (
            "start: {at: 0}\nstep: {at: (at + d2) % 5}\nlong_run: {square: at}",
            ["Square in the long run: Each of its 5 values comes up in 20.0% of the rounds."],
        ),
    ],
)
def test_totals_and_the_long_run(study, lines, tmp_path):
    config = write_config(tmp_path, "model: chain\nplots: {}\n" + study)
    tables_of(config, tmp_path / "out", "trials=10")
    told = headline(load_config(config).studies[0], tmp_path / "out/tables/config")
    assert [line.strip() for line in told][-len(lines) :] == lines


def test_a_gain_in_a_chance_is_in_points(tmp_path):
    rules = 'let: {first: d4, again: "choose(no, yes)"}\nmeasure: {hit: (d4 if again else first) >= 4}\n'
    said(tmp_path, rules + "maximise: hit\npolicy: true")
    (study,) = load_config(tmp_path / "config/config.yaml").studies
    gains = page_table(study, tmp_path / "out/tables/config/policy.parquet", 4).columns[-1]
    assert gains.texts == ["25.0 points", "75.0 points"]
