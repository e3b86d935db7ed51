"""The headline's sentences are true, and name their ties."""

import pyarrow as pa
import pytest

from dicesweep.config.load import load_config
from dicesweep.present.wording.extremes import Extreme
from dicesweep.present.wording.findings import headline
from support import run_in_process, write_config

ROLL = "model: single_roll\nplots: {}\n"


def said(folder, study):
    config = write_config(folder, ROLL + study)
    run_in_process(config, folder / "out", "trials=10")
    return [line.strip() for line in headline(load_config(config).studies[0], folder / "out/tables/config")]


@pytest.mark.parametrize(
    ("study", "sentences"),
    [
        (  # a d12 is ahead of 2d6 only when 9 or more is needed: 4/12 against 10/36, and level at 8
            "grid: {die: [2d6, d12], dc: 4..11}\nmeasure: {hit: die >= dc}",
            [
                "The lines cross: 2d6 is higher for DC of 7 or less, and d12 for 9 or more, with a tie between.",
                "It is over 50% for DC of 7 or less (2d6) and 6 or less (d12).",
                "It falls with DC.",
            ],
        ),
        (
            "grid: {bonus: 0..9, dc: [12, 14], colour: [1, 2]}\nmeasure: {hit: d20 + bonus >= dc}",
            [
                "It rises with bonus, and falls with DC.",
                "What matters most is bonus, which moves it by 45.0 points on average, against 10.0 for DC.",
            ],
        ),
        (
            "grid: {a: 0..3, b: 0..3}\nmeasure: {total: d6 + a + b}",
            ["What matters most is a tie: a and b each move it by 3.00 on average."],
        ),
        (  # exactly one six: n/6 (5/6)^(n-1)
            "grid: {dice_rolled: [1, 2, 3, 4, 5, 7, 12]}\nmeasure: {one: count((dice_rolled)d6 == 6) == 1}",
            ["It does not always rise with dice rolled: from 7 to 12 it falls from 39.1% to 26.9%."],
        ),
        (
            "grid: {dc: 1..21, bonus: [0, 4]}\nmeasure: {hit: d20 + bonus >= dc}",
            ["It runs from 0% (DC = 21, bonus = 0) to 100% (6 cases tie, among them DC = 1, bonus = 0)."],
        ),
        (
            "grid: {dc: 1..8, wild: [0, 1]}\nmeasure: {hit: wild or d20 > dc}",
            ["It runs from 60.0% (DC = 8, wild = 0) to 100% (8 cases tie, all with wild = 1)."],
        ),
        (
            "grid: {n: 0..1}\nmeasure: {total: d6, never: total given total > 6}\nderive: {each: total / n}",
            ["Mean total: 3.50 in every case.", "Mean never: no value in any case."],
        ),
        (  # it is over 50% with a bonus of 20 as well
            "grid: {dc: 5..15, bonus: [0, 20]}\nmeasure: {hit: d20 + bonus >= dc}",
            ["It is over 50% for DC of 10 or less (bonus = 0), for example."],
        ),
        (
            "grid: {die: [2d6, d12, d100], dc: 4..11}\nmeasure: {hit: die >= dc}",
            [
                "Two lines cross: 2d6 is higher than d12 for DC of 7 or less, and lower for 9 or more, "
                "with a tie between."
            ],
        ),
        ("measure: {all: 11d6 == 66}", ["Chance of “all”: 1 in 360 million"]),
    ],
)
def test_what_stands_out(tmp_path, study, sentences):
    lines = said(tmp_path, study)
    assert [sentence for sentence in sentences if sentence not in lines] == [], lines


def test_an_axis_that_moves_only_a_rare_chance_still_makes_a_difference(tmp_path):
    study = "grid: {easy: [0, 1], n: 14..16, idle: 1..2}\nmeasure: {hit: easy or (n)d6 == 6 * n}"
    assert "Changing idle makes no difference." in said(tmp_path, study)


def test_no_trend_is_read_into_a_simulations_noise(tmp_path):
    _, *sentences = " ".join(said(tmp_path, "solve: false\ngrid: {n: 1..9}\nmeasure: {total: d100}")).split("It ")
    assert [sentence[:15] for sentence in sentences] == ["runs from about"]


@pytest.mark.parametrize(
    ("outputs", "trend"), [("", "It falls with DC."), ("outputs: [miss]", "It rises with DC.")], ids=["both", "second"]
)
def test_of_two_outcomes_only_one_has_its_trend_told(tmp_path, outputs, trend):
    lines = said(tmp_path, f"grid: {{dc: 2..9}}\noutcomes: {{hit: d20 >= dc, miss: otherwise}}\n{outputs}")
    assert [line for line in lines if line.endswith("with DC.")] == [trend]


def test_what_was_searched_by_leads_and_what_is_implied_comes_last(tmp_path):
    study = "outcomes: {hit: d20 > 9, miss: otherwise}\nmeasure: {a: d4, b: d6 + n}\ngrid: {n: 1..2}\n"
    lines = said(tmp_path, study + "find: {most: {vary: n, highest: b}}")
    headings = [line.partition(":")[0] for line in lines if line.startswith(("Mean", "Chance"))]
    assert headings == ["Mean b", "Mean a", "Chance of “hit”", "Chance of “miss”"]


@pytest.mark.parametrize("values", ["[no, yes]", "{no: 0, yes: 1}"])
def test_yes_and_no_say_to_what(tmp_path, values):
    lines = said(tmp_path, f"grid: {{push: {values}}}\nmeasure: {{total: d6 + push}}")
    assert lines[1:] == ["push = yes: 4.50", "push = no: 3.50"]


def test_constants_do_not_crowd_out_a_trend(tmp_path):
    assert "It rises with n." in said(tmp_path, "grid: {n: 1..9}\nmeasure: {a: d4, b: d6, c: d8, total: d6 + n}")


def test_answers_and_best_play_come_first(tmp_path):
    study = """grid: {dc: 3..6}
let: {first: d6, again: "choose(no, yes)"}
measure: {hit: (d6 if again else first) >= dc}
maximise: hit
policy: true
find: {even: {vary: dc, closest: {hit: 55%}}}"""
    lines = said(tmp_path, study)
    assert ("DC 5" in lines[1], lines[2]) == (True, "Best play")


def test_ties_are_counted_across_batches():
    highest = Extreme("exact", 1)
    for values, a, b in [([1.0, 2.0], [0, 0], [0, 1]), ([3.0, 3.0], [1, 1], [2, 2]), ([3.0, None], [2, 2], [2, 3])]:
        highest.add(pa.record_batch({"exact": values, "a": a, "b": b}), ["a", "b"])
    assert (highest.value, highest.count, highest.shared) == (3, 3, {"b": 2})
