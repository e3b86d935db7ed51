"""Nothing that can fail is stored as 1 or shown as 100%, and what is certain is."""

import re

import pytest

from dicesweep import sweep
from dicesweep.config.load import load_config
from dicesweep.present.charts.marks import Bars
from present.drawn import check_figures, marks_in
from support import ROOT, chances, close, from_yaml, metric, run_in_process, say, write_config

ALL_BUT_CERTAIN = [
    "d6! < 200", "d6!! <= 500", "not d6! > 200", "0 - d6! > -200", "d6! + d8! != 900", "(d6! < 200) == 1",
    "d6! >= 1 and d6! < 200", "highest(pool(d8!!, d6!!)) < 400", "30d6 > 30", "1000d6 > 1000",
    "(0 if d6! > 200 else 1) == 1",
]  # fmt: skip
CERTAIN = [
    "d6! >= 1", "2d6! + 3 > 4", "d6! != 0", "d6! >= 1 or d6! > 200", "highest(pool(d8!!, d6!!)) + 3 >= 4",
    "4d6!!kh3 >= 3", "min(d6!, 9) < 10", "30d6 >= 30", "(d6! if d20 > 9 else 0) >= 0", "(d6! + 1) / 2 >= 1",
]  # fmt: skip


@pytest.mark.parametrize("test", ALL_BUT_CERTAIN)
def test_what_can_fail_is_not_certain(test):
    _, _, yes, no = say("odds", test)
    assert yes.startswith("yes >99.99999%")
    assert not no.startswith("no 0%")
    assert 1 - 1e-15 < metric(sweep({"model": "single_roll", "measure": {"ok": test}}), "ok") < 1


@pytest.mark.parametrize("test", CERTAIN)
def test_what_cannot_fail_is_certain(test):
    assert [line.split()[:2] for line in say("odds", test)[2:]] == [["yes", "100%"]]
    assert metric(sweep({"model": "single_roll", "measure": {"ok": test}}), "ok") == 1


def test_a_roll_whose_other_values_lie_in_the_cut_tail():
    assert "100%" not in " ".join(say("odds", "max(d6! - 200, 0)"))
    assert say("odds", "d6!")[2].startswith("1 16.7% 100% 16.7%")
    assert say("odds", "min(d6!, 3)")[4].startswith("3 66.7% 66.7% 100%")


@pytest.mark.parametrize(
    ("dice", "column", "certain"),
    [
        ("30d6", "at_least", [30]),
        ("30d6", "at_most", [180]),
        ("d6!", "at_least", [1]),
        ("d6!", "at_most", []),
        ("-d6!", "at_least", []),
        ("30d6kh1", "at_most", [6]),
        ("300d6kh1", "exact", []),
        ("3d1", "exact", [3]),
    ],
)
def test_only_certain_values_have_a_chance_of_one(dice, column, certain):
    found = chances(sweep({"model": "single_roll", "grid": {"dice": dice}}, trials=100), "total", column)
    assert [value for value, chance in found.items() if chance >= 1] == certain


def test_a_built_in_game_is_certain_only_if_it_cannot_be_lost():
    tables = sweep({"model": "opposed", "grid": {"player": "30d6", "opponent": [0, 31]}})
    assert [metric(tables, "win", opponent=opponent) == 1 for opponent in (0, 31)] == [True, False]


@pytest.mark.parametrize(
    ("player", "opponent", "certain"),
    [
        ("300", "d6!", []),
        ("d6!", "300", []),
        ("d6! + 300", "d6", ["win", "damage"]),
        ("d6", "d6! + 300", ["lose", "damage"]),
        ("1000d6", "1001", []),
    ],
)
def test_an_opposed_roll_is_not_certain_for_a_tail_that_was_cut_or_is_too_rare(player, opponent, certain):
    study = {"model": "opposed", "grid": {"player": player, "opponent": opponent}, "outputs": ["win", "lose", "damage"]}
    tables = sweep(study)
    found = [name for name in ("win", "lose") if metric(tables, name) == 1]
    assert found + ["damage"] * (1 in chances(tables, "damage").values()) == certain


NEARLY_SURE = """
studies:
  solved:
    model: single_roll
    trials: 50
    grid: {least: [31, 32]}
    measure: {ok: 30d6 >= least, best: 300d6kh1 > 5}
    baseline: {least: 31}
    plots:
      bars: {kind: bar, x: least, y: ok}
  guessed: {model: single_roll, solve: false, trials: 50, measure: {ok: 30d6 > 30, best: 300d6kh1}}
"""


def test_no_label_or_sentence_says_a_hundred_percent(tmp_path):
    config = write_config(tmp_path, NEARLY_SURE)
    run_in_process(config, tmp_path / "out")
    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    # All but code, and the drawings, whose scales have a tick at 100%. Their bars' labels are checked below.
    said = re.sub(r'(?s)<(style|script)>.*?</\1>|<div class="picture.*?</div>', "", report)
    assert ("100%" in said, ">99.99999%" in said) == (False, True)
    figures = check_figures(config, tmp_path / "out")
    assert any(text.endswith(": >99.99999%") for text in figures["bars"][1])  # the baseline
    labels = {label for chart, _ in figures.values() for bars in marks_in(chart, Bars) for label in bars.labels}
    assert labels == {">99.99999%", "every trial"}


def test_two_ones_fail_in_savage_worlds():
    path = ROOT / "config" / "examples" / "savage-worlds.yaml"
    tables = sweep(from_yaml(path.read_text(encoding="utf-8"))["studies"][load_config(path).studies[0].name])
    assert metric(tables, "success", trait_die="d4", modifier=0) == close("5/8")
    assert metric(tables, "success", trait_die="d4", modifier=4) == close("23/24")
    assert metric(tables, "success", trait_die="d12", modifier=3) == close("71/72")
