"""Long tables and large dice, which compile to a few steps whatever their size."""

import operator
from fractions import Fraction

import numpy as np
import pytest

import naive
from dicesweep import sweep
from dicesweep.language import terms, tree
from dicesweep.solve.rolls.compiler import Compiler
from dicesweep.solve.rolls.runner import Program, distribution_of
from dicesweep.solve.steps import needed_by
from language.naive_comparison import assert_same_results
from support import chances, close, metric, refusal, roll


def test_a_table_of_many_rows_takes_a_few_steps():
    one = tree.Number(1)
    results = [tree.Number(key * key % 11) if key % 10 else tree.Dice(one, tree.Number(4)) for key in range(20_000)]
    rows = tuple(terms.Row(key + 1, key + 1, result) for key, result in enumerate(results))
    table = terms.Lookup(tree.Dice(one, tree.Number(len(rows))), rows, "no row for {}")
    result = Compiler({}).result(tree.Expression(table, "table"))
    assert len(needed_by([result])) < 20
    found = distribution_of(result, fractions=True)
    total = sum(key * key % 11 if key % 10 else Fraction(5, 2) for key in range(20_000))
    assert Fraction(found.weights @ found.values.astype(object), found.denominator) == total / 20_000


def test_a_table_gives_the_first_row_that_holds_the_key():
    table = {"..-2": "7", "1..2": "d2", "4": "k", "5": "d2", "7..": "9", "otherwise": "2d2"}
    measure = {"m": "f(2d4 - k) + f(k)", "n": "f(d6) if d2 == 1 else 0"}
    study = {"model": "single_roll", "grid": {"k": [0, 5]}, "define": {"f": table}, "measure": measure}
    assert_same_results(study, sweep(study), naive.solve(study))


def test_a_key_in_a_gap_is_refused_unless_a_guard_rules_it_out():
    study = {"model": "single_roll", "define": {"f": {"1..2": "5", "4": "8"}}, "let": {"r": "d4"}}
    assert "asked for 3" in refusal(study | {"measure": {"m": "f(r)"}})
    assert metric(sweep(study | {"measure": {"m": "f(r) if r != 3 else 0"}}), "m") == close("18/4")


def test_the_simulation_rerolls_the_dice_of_rows_that_are_alike():
    study = {
        "model": "single_roll",
        "define": {"f": {"1": "2d4", "2": "2d4", "3": "2d2"}},
        "let": {"p": "f(d3)", "q": "choose_reroll(p)"},
        "measure": {"m": "0 + q"},
        "maximise": "m",
    }
    assert metric(sweep(study, trials=2000), "m") == close((6 + 6 + 3.5) / 3)


@pytest.mark.parametrize(
    ("symbol", "holds"),
    {
        "<": operator.lt,
        "<=": operator.le,
        ">": operator.gt,
        ">=": operator.ge,
        "==": operator.eq,
        "!=": operator.ne,
    }.items(),
)
def test_a_large_die_against_a_target(symbol, holds):
    grid = {"n": [1, 7, 150], "t": [-1, 0, 1, 2, 7, 8, 150, 151]}
    measure = {"first": f"d(n) {symbol} t", "second": f"t {symbol} d(n)"}
    tables = sweep({"model": "single_roll", "grid": grid, "measure": measure, "fractions": True})
    for row in tables.summary.itertuples():
        pairs = [(face, row.t) if row.metric == "first" else (row.t, face) for face in range(1, row.n + 1)]
        expected = Fraction(sum(holds(*pair) for pair in pairs), row.n)
        assert (Fraction(row.fraction), row.exact) == (expected, close(expected))


def test_a_large_die_is_rolled_anew_each_time_and_lists_only_what_can_happen():
    assert chances(roll("repeat(2, d1000 <= 100 * d2)"), "x") == close({0: 0.85**2, 1: 2 * 0.85 * 0.15, 2: 0.15**2})
    assert chances(roll("(d1000 <= 1000) + (d1000 < 1)"), "x") == {1: 1}


def test_a_million_sides_against_a_thousand_targets():
    tables = sweep({"model": "single_roll", "grid": {"t": "1..1000"}, "measure": {"m": "d1000000 <= t"}})
    assert tables.summary["exact"].tolist() == pytest.approx([t / 1e6 for t in range(1, 1001)], rel=1e-12)


@pytest.mark.parametrize("fractions", [True, False])
def test_a_chance_that_depends_on_the_state(fractions):
    tops, bottoms = [-5, 0, 1, 2, 3, 2**53 - 1, 9], [7, 7, 10**9, 3, 3, 2**53, 4]
    chance = tree.Expression(terms.Chance(tree.Name("top"), tree.Name("bottom")), "chance")
    program = Program([Compiler({}, ["top", "bottom"]).result(chance)], fractions)
    joint = program.joint({"top": np.array(tops), "bottom": np.array(bottoms)}).forgetting([])
    cases = joint.case_distributions()
    for top, bottom, case in zip(tops, bottoms, joint.cases_of(len(tops)), strict=True):
        yes = Fraction(min(max(top, 0), bottom), bottom)
        expected = {value: odds for value, odds in enumerate([1 - yes, yes]) if odds}
        found = dict(zip(cases[case].values, cases[case].weights / Fraction(joint.denominator), strict=True))
        assert found == (expected if fractions else close(expected))
