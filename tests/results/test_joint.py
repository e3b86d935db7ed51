"""Two measures together: their table, their sentences and their plot."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pandas as pd
import pytest

from dicesweep import sweep
from dicesweep.config.load import load_config
from dicesweep.present.charts.describe import describe
from dicesweep.present.wording.findings import findings
from support import close, from_yaml, refusal, rows, run_in_process, write_config

HITS = from_yaml("""
    model: single_roll
    let: {p: 5d6}
    measure: {hits: count(p >= 5), ones: count(p == 1)}
    joint: {both: [hits, ones]}
""")


def pairs(table, column="exact", **where):
    table = rows(table, **where)
    return dict(zip(zip(table["first_value"], table["second_value"], strict=True), table[column], strict=True))


def test_the_table():
    tables = sweep(HITS | {"fractions": True}, trials=1000)
    assert list(tables.joint) == ["joint", "first_value", "second_value", "exact", "fraction", "observed", "simulated"]
    fractions = pairs(tables.joint, "fraction")
    assert (fractions[2, 1], fractions[0, 3], len(fractions)) == ("5/36", "5/432", 21)
    assert tables.joint["observed"].sum() == 1000
    assert set(tables.summary["metric"]) == set(tables.distribution["variable"]) == {"hits", "ones"}


def test_negative_values_outcomes_and_a_grid_agree_with_counting():
    study = from_yaml("""
        model: single_roll
        grid: {n: 2..4}
        let: {a: d(n), b: d3}
        measure: {gap: a - b, debt: -a * 1000, alone: d2}
        outcomes: {won: gap > 0, other: otherwise}
        joint: {one: [gap, debt], two: [won, gap], apart: [debt, alone]}
        baseline: {n: 2}
        derive: {typical: median(gap)}
    """)
    table = sweep(study, trials=500).joint
    for n in range(2, 5):
        throws = list(product(range(1, n + 1), (1, 2, 3), (1, 2)))
        values = [((a - b, -1000 * a), (a > b, a - b), (-1000 * a, c)) for a, b, c in throws]
        for name, own in zip(study["joint"], zip(*values, strict=True), strict=True):
            expected = {pair: Fraction(count, len(throws)) for pair, count in Counter(own).items()}
            assert pairs(table, n=n, joint=name) == close(expected)


def test_the_final_state_of_a_chain_under_best_play():
    study = from_yaml("""
        model: chain
        start: {n: 0, kept: 0, rerolls: 0}
        let: {first: d2, again: "choose(no, yes)"}
        step: {n: n + 1, kept: kept + (d2 if again else first), rerolls: rerolls + again}
        until: {over: n == 1}
        measure: {score: kept, tries: rerolls}
        joint: {both: [score, tries]}
        maximise: score
        outputs: [both]
    """)
    assert pairs(sweep(study, trials=500).joint) == {(1, 1): 0.25, (2, 0): 0.5, (2, 1): 0.25}


def test_exploding_dice():
    study = HITS | {"let": {"p": "d2!"}, "measure": {"hits": "p", "ones": "-p"}}
    assert pairs(sweep(study, trials=500).joint)[21, -21] == close(Fraction(1, 2**11))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"joint": {"both": "hits"}}, "takes a list of two measures"),
        ({"joint": {"both": ["hits", "ones", "hits"]}}, "takes a list of two measures"),
        ({"joint": {"both": ["hits", "one"]}}, "Did you mean 'ones'?"),
        ({"joint": {"both": ["hits", "ones + 1"]}}, "is not just a name"),
        ({"joint": {"hits": ["hits", "ones"]}}, "two outputs are named 'hits'"),
        ({"measure": {"hits": "p given p > 9", "ones": "p"}}, "ends in `given`"),
        ({"measure": {"hits": "p * 1000000", "ones": "p"}}, "the limit under `joint`"),
        ({"grid": {"first_value": [1, 2]}}, "is a column of the joint table"),
        ({"derive": {"twice": "2 * both"}}, "two measures together"),
        ({"maximise": "both", "let": {"p": "5d6", "c": "choose(1, 2)"}}, "unknown goal"),
        ({"plots": {"p": {"kind": "joint", "y": "hits"}}}, "unknown pair"),
    ],
)
def test_refusals(change, words):
    assert words in refusal(HITS | change)


def test_a_run_writes_draws_and_words_it(tmp_path):
    text = """
    trials: 500
    studies:
      one: {model: single_roll, let: {p: 5d6}, measure: {hits: count(p >= 5), ones: count(p == 1)},
            joint: {both: [hits, ones]}, outputs: [both]}
      many: {model: single_roll, grid: {n: 2..3}, let: {p: (n)d6}, measure: {six: highest(p) == 6, total: p + 0},
             joint: {both: [six, total]}, outputs: [both]}
    """
    config = write_config(tmp_path, text)
    run_in_process(config, tmp_path / "results")
    one, many = load_config(config).studies
    tables = tmp_path / "results" / "tables"
    assert pairs(pd.read_csv(tables / "one" / "joint.csv"))[2, 1] == close("5/36")
    # The correlation of two counts of a multinomial is -sqrt(pq / (1 - p)(1 - q)).
    assert findings(one, tables / "one")[0].sentences == [
        "Of 3 pairs that are likeliest, one is 1 hit with 1 one: 13.9%.",
        "As one rises, the other tends to fall: the correlation is −0.32.",
    ]
    assert "The two tend to rise" in findings(many, tables / "many")[0].sentences[0]
    (plot,) = one.plots
    ((panel,),) = describe(one, plot, tables / "one").rows
    assert (panel.x.title, panel.y.title, panel.marks[0].labels[3][0]) == ("Hits", "Ones", "1.2%")
    assert [len(row) for row in describe(many, many.plots[0], tables / "many").rows] == [2]
