"""Derived metrics and finds as the workflow writes them: the tables, and the sentences."""

import zipfile

import pandas as pd
import pytest

from dicesweep import sweep
from dicesweep.config.load import load_config
from dicesweep.results.answers import find
from dicesweep.results.answers.rerolls import keep_and_reroll
from dicesweep.results.answers.sentences import answers
from dicesweep.results.formulas import window
from support import STANDARD, from_yaml, run_in_process, snakemake, write_config

UNION = """
model: single_roll
grid:
  - {bonus: [2, 0, 1], size: {1: {die: d4, cost: 1.5}, 2: {die: 2d4}, 3: {die: d12, cost: 4}}}
  - {size: {3: {die: d12, cost: 4}, 4: {die: d20, cost: 9}}, bonus: 1..4}
measure: {x: size.die + bonus, high: size.die + bonus >= 6}
baseline: {bonus: 0}
fractions: true
derive: {typical: median(x), value: x / size.cost, lucky: chance(x > 2 * size)}
find:
  enough: {vary: bonus, first: delta(typical) >= 3}
  =best: {vary: size, highest: value}
split_by: [bonus]
plots: {}
"""


def said(tmp_path, study):
    plan = run_in_process(write_config(tmp_path, f"{study}\nplots: {{}}"), tmp_path / "out", "trials=2000")
    return answers(plan.config.studies[0], tmp_path / "out" / "tables" / "config")


@pytest.mark.parametrize("rows_at_once", [1, 70, 10**6])
def test_streamed_tables_are_those_of_sweep(tmp_path, monkeypatch, rows_at_once):
    monkeypatch.setattr(window, "ROWS_AT_ONCE", rows_at_once)
    monkeypatch.setattr(find, "_ROWS_AT_ONCE", rows_at_once)
    run_in_process(write_config(tmp_path, UNION), tmp_path / "out", "trials=100", "formats=xlsx")
    swept, folder = sweep(from_yaml(UNION), trials=100), tmp_path / "out" / "tables" / "config"
    for table in ("summary", "distribution", "found"):
        pd.testing.assert_frame_equal(pd.read_parquet(folder / f"{table}.parquet"), getattr(swept, table))
    assert set(pd.read_csv(folder / "found.csv")["find"]) == {"enough", "'=best"}
    assert 'name="found"' in zipfile.ZipFile(folder / "config.xlsx").read("xl/workbook.xml").decode()


def test_the_table_of_finds_can_be_asked_for_by_name(tmp_path):
    write_config(tmp_path, UNION.replace("[bonus]", "[]"))
    wanted = [f"results/tables/config/found.{ending}" for ending in ("parquet", "csv")]
    snakemake(tmp_path, *wanted)
    assert [(tmp_path / name).exists() for name in [*wanted, "results/report.html"]] == [True, True, False]


@pytest.mark.parametrize(
    ("search", "sentence"),
    [
        ("fair_DC: {vary: DC, closest: {ok: 65%}}", "Fair DC: 8 (ok 65.0%)."),
        ("fair: {vary: DC, closest: {ok: 67.5%}}", "Fair: DC 7 (ok 70.0%; a tie with DC 8)."),
        ("fair: {vary: DC, closest: {ok: 99%}}", "Fair: DC 5 (ok 80.0%; at the edge of the range tried)."),
        ("fair: {vary: DC, closest: {ok: 80%}}", "Fair: DC 5 (ok 80.0%)."),
        (
            "easiest: {vary: DC, highest: ok}",
            "Easiest: DC 5 (ok 80.0%; next is DC 6, 5.0 points behind; at the edge of the range tried).",
        ),
        (
            "near: {vary: DC, lowest: abs(DC - 7.25)}",
            "Near: DC 7 (size of (DC − 7.25) 0.25; next is DC 8, 0.50 behind).",
        ),
        ("likely_up_to: {vary: DC, last: ok >= 50%}", "Likely up to DC 11."),
        ("possible_up_to: {vary: DC, last: ok > 0}", "Possible up to DC 12 (at the edge of the range tried)."),
        ("odd_from: {vary: DC, first: DC % 3 == 1}", "Odd from DC 7 (but not at DC 8)."),
        ("sure: {vary: DC, first: ok == 1}", "No DC was tried at which ok is 1."),
        ("best: {vary: DC, highest: 1 / 0}", "No DC that was tried gives a value for 1 / 0."),
    ],
)
def test_sentences(tmp_path, search, sentence):
    (answer,) = said(
        tmp_path, f"model: single_roll\ngrid: {{DC: 5..12}}\nmeasure: {{ok: d20 >= DC}}\nfind: {{{search}}}"
    )
    assert (answer.sentences, answer.more) == ([sentence], 0)


@pytest.mark.parametrize(
    ("search", "question"),
    [
        ("last: delta(hurt) > 0", "The last number of hit points at which hurt is above the baseline."),
        ("closest: {hurt: baseline(hurt)}", "The number of hit points that brings hurt closest to the baseline."),
        ("first: 1 <= median(hurt) <= 3", "The first number of hit points at which the median hurt is from 1 to 3."),
        (
            "first: 2 < hurt or hurt <= 1",
            "The first number of hit points at which hurt is above 2 or hurt is 1 or less.",
        ),
    ],
)
def test_a_question_is_put_in_words(tmp_path, search, question):
    study = "model: single_roll\ngrid: {hit_points: 1..3, feat: 1}\nbaseline: {feat: 0}\n"
    (answer,) = said(
        tmp_path, study + f"measure: {{hurt: d2 * hit_points + feat}}\nfind: {{it: {{vary: hit_points, {search}}}}}"
    )
    assert answer.question == question


@pytest.mark.parametrize(
    ("hand", "rerolled", "advice"),
    [
        ("2 3 4 5 6", "2 3 4", "Keep 5 6, and reroll 2 3 4"),
        ("2 2 2", "2", "Keep 2 2, and reroll 2"),
        ("6 6", "none", "Keep all"),
        ("1 on d4", "1 on d4", "Reroll all"),
        ("1 on d4, 1 on d8", "1 on d8", "Keep 1 on d4; reroll 1 on d8"),
        ("1:2, 2:1, 6:11", "1 1 2", "Keep 6:11; reroll 1 1 2"),
        ("1:13, 6:1", "1:13", "Keep 6:1; reroll 1:13"),
    ],
)
def test_a_reroll_says_what_is_kept(hand, rerolled, advice):
    assert keep_and_reroll(hand, rerolled) == advice


def test_a_simulated_answer_says_so_and_a_long_list_is_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(find, "MOST_SENTENCES", 2)
    study = "model: single_roll\nsolve: false\ngrid: {level: 1..5, die: {small: 4, big: 20}}\nmeasure: {x: d(die)}"
    (answer,) = said(tmp_path, study + "\nfind: {use: {vary: die, first: x > 5}}")
    assert answer.sentences == [f"With level {level}, use big (by simulation)." for level in (1, 2)]
    assert (answer.question, answer.more) == ("The first die at which x is above 5, by simulation.", 3)


@pytest.mark.xdist_group("standard")
def test_the_standard_answers(standard):
    studies = load_config(STANDARD).studies
    found = [answers(study, standard[0] / "results" / "tables" / study.name) for study in studies]
    sentences = [sentence for some in found for answer in some for sentence in answer.sentences]
    assert "With 3 dice, bank from 400 points at stake." in sentences
    assert "With advantage after 1 failure, as deadly as the book at DC 14 (chance of survival 59.5%)." in sentences
