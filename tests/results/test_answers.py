"""`given`, `outcomes`, `derive` and `find`, against answers worked out by listing every roll."""

import math
import pickle
from collections import Counter
from fractions import Fraction
from itertools import accumulate, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicesweep import ConfigError, sweep
from dicesweep.config.load import study_from_python
from dicesweep.models.custom.roll import SingleRoll
from support import chances, close, from_yaml, metric, refusal, rows

POWER_ATTACK = """
model: single_roll
grid:
  level: {1: {to_hit: 5, attacks: 1, bonus: 3}, 5: {to_hit: 7, attacks: 2, bonus: 4}}
  power: ['off', 'on']
  AC: 14..19
let:
  natural: d20
  hit: natural == 20 or natural > 1 and natural + level.to_hit - 5 * power >= AC
  attack: (2d12 if natural == 20 else d12) + level.bonus + 10 * power if hit else 0
measure:
  damage: repeat(level.attacks, attack)
  on_a_hit: attack given hit
baseline: {power: 'off'}
derive:
  typical: median(damage)
  good_round: percentile(damage, 90)
  per_level: damage / level
find: {pays_until: {vary: AC, last: delta(damage) > 0}, stance: {vary: power, highest: damage}}
"""


def one_roll(measure, trials=0, **keys):
    return sweep({"model": "single_roll", "measure": measure, **keys}, trials=trials)


def picks(result, find, *axes):
    found = rows(result.found, find=find)[list(axes)].drop_duplicates()
    return [tuple(None if pd.isna(value) else value for value in row) for row in found.itertuples(index=False)]


def test_given_and_outcomes_agree_with_every_roll():
    result = one_roll(
        {"gap": "a - b given a + b >= need", "double": "a == b given a + b >= need", "total": "a + b"},
        trials=20_000,
        grid={"need": [2, 9, 12]},
        let={"a": "d6", "b": "d6"},
        outcomes={"miss": "total < need", "weak": "total <= 9", "strong": "otherwise"},
        fractions=True,
    )
    for need in (2, 9, 12):
        passed = [(a, b) for a, b in product(range(1, 7), repeat=2) if a + b >= need]
        gaps = {gap: Fraction(count, len(passed)) for gap, count in Counter(a - b for a, b in passed).items()}
        assert chances(result, "gap", need=need) == close(gaps)
        assert {k: Fraction(v) for k, v in chances(result, "gap", "fraction", need=need).items()} == gaps
        assert metric(result, "double", need=need) == close(Fraction(sum(a == b for a, b in passed), len(passed)))
        assert metric(result, "weak", need=need) == close(Fraction(sum(a + b <= 9 for a, b in passed), 36))
        assert metric(result, "strong", need=need) == close(Fraction(sum(a + b > 9 for a, b in passed), 36))
        met = round(20_000 * (1 - metric(result, "miss", "simulated", need=need)))
        assert (
            metric(result, "gap", "trials", need=need)
            == met
            == sum(chances(result, "gap", "observed", need=need).values())
        )
        assert sum(chances(result, "gap", "simulated", need=need).values()) == close(1)
    reach = metric(result, "gap", "ci_high", need=9) - metric(result, "gap", "simulated", need=9)
    assert reach == pytest.approx(
        1.96 * metric(result, "gap", "sd", need=9) / metric(result, "gap", "trials", need=9) ** 0.5, 1e-3
    )


def test_beside_outcomes_the_axis_dice_has_a_total_only_if_it_is_a_roll():
    def metrics(dice, test):
        study = {"model": "single_roll", "grid": {"dice": dice}, "outcomes": {"hit": test, "miss": "otherwise"}}
        return set(sweep(study).summary["metric"])

    assert metrics("1..3", "highest((dice)d6) > 4") == {"hit", "miss"}
    assert metrics(["2d6", 7], "total > 6") == {"total", "hit", "miss"}


def test_given_and_outcomes_in_a_chain():
    study = """
    model: chain
    start: {total: 0, throws: 0}
    step: {total: total + d3, throws: throws + 1}
    until: {done: total >= 3}
    measure: {over: throws given total > 3}
    outcomes: {exactly: total == 3, past: otherwise}
    derive: {by_two: chance(done_round <= 2), usually: median(done_round)}
    """
    result = sweep(from_yaml(study), trials=5000)
    games = [next((n, t) for n, t in enumerate(accumulate(r), 1) if t >= 3) for r in product((1, 2, 3), repeat=3)]
    past = [throws for throws, total in games if total > 3]
    assert metric(result, "past") == close(Fraction(len(past), 27))
    assert metric(result, "over") == close(Fraction(sum(past), len(past)))
    assert metric(result, "over", "trials") == round(5000 * metric(result, "past", "simulated"))
    assert (metric(result, "by_two"), metric(result, "usually")) == (close("8/9"), 2)


def test_a_condition_of_one_in_a_trillion_costs_no_precision():
    result = one_roll({"x": "a + d6 given a >= 119"}, trials=100, let={"a": "20d6"})
    assert metric(result, "x") == close(119 + Fraction(1, 21) + Fraction(7, 2))
    assert metric(result, "x", "trials") == 0
    assert math.isnan(metric(result, "x", "simulated"))


def test_a_condition_that_cannot_happen_is_null_with_a_note():
    keys = {"grid": {"need": [6, 7]}, "let": {"a": "d6"}, "baseline": {"need": 5}, "fractions": True}
    derive = {"middle": "median(x)", "big": "chance(x > 3)", "twice": "2 * x"}
    with pytest.warns(UserWarning, match="is left empty wherever its condition cannot happen"):
        result = one_roll({"x": "a given a >= need", "six": "a == 6 given a >= need"}, 600, derive=derive, **keys)
    never = rows(result.summary, need=7)
    assert never[["exact", "exact_sd", "fraction", "simulated", "ci_low", "delta"]].isna().all(axis=None)
    assert list(never["baseline"]) == [5.5, 0.5, 5, 1, 11]
    assert list(rows(result.summary, need=6)["delta"]) == [0.5, 0.5, 1, 0, 1]
    assert set(result.distribution["need"]) == {6}


@pytest.mark.parametrize(("need", "wrong"), [(5, np.full(300, 6)), (7, np.array([7]))])
@pytest.mark.filterwarnings("ignore:x is left empty")
def test_the_check_covers_given(monkeypatch, need, wrong):
    monkeypatch.setattr(SingleRoll, "simulate", lambda *_: {"x": wrong})
    with pytest.raises(RuntimeError, match=f"in {len(wrong)} trials"):
        one_roll({"x": f"a given a >= {need}"}, trials=900, let={"a": "d6"})


def test_power_attack():
    result = sweep(from_yaml(POWER_ATTACK), trials=2000)
    cell = {"level": 5, "power": "on", "AC": 16}
    assert metric(result, "on_a_hit", **cell) == close("150/7")
    assert (metric(result, "typical", **cell), metric(result, "good_round", **cell)) == (17, 37)
    assert metric(result, "per_level", "simulated", **cell) == metric(result, "damage", "simulated", **cell) / 5
    for name in ("typical", "good_round", "per_level"):
        assert metric(result, name, "baseline", **cell) == metric(result, name, **cell | {"power": "off"})
    assert metric(result, "per_level", "baseline", **cell) == close("53/20")
    assert set(result.distribution["variable"]) == {"damage", "on_a_hit"}
    assert list(result.summary["metric"][:6]) == ["damage", "on_a_hit", "typical", "good_round", "per_level", "damage"]
    assert picks(result, "pays_until", "level", "power", "AC")[:2] == [(1, "off", None), (1, "on", 16)]
    winner = rows(result.found, find="pays_until", level=1, power="on").drop(columns="find").reset_index(drop=True)
    expected = rows(result.summary, level=1, power="on", AC=16).reset_index(drop=True)
    pd.testing.assert_frame_equal(winner, expected, check_dtype=False)
    assert len(rows(result.found, find="pays_until", level=1, power="off")) == 1


@settings(max_examples=60)
@given(st.lists(st.integers(-3, 9), min_size=1, max_size=5), st.integers(1, 3), st.integers(0, 20), st.integers(-3, 12))
def test_statistics_agree_with_fractions(faces, count, twentieths, bound):
    totals = Counter(map(sum, product(faces, repeat=count)))
    values, size = sorted(totals), len(faces) ** count
    at_most = dict(zip(values, accumulate(Fraction(totals[value], size) for value in values), strict=True))
    mean = Fraction(sum(value * n for value, n in totals.items()), size)
    expected = {
        "median(x)": next(value for value in values if at_most[value] >= Fraction(1, 2)),
        f"percentile(x, {5 * twentieths})": next(v for v in values if at_most[v] >= Fraction(twentieths, 20)),
        "mode(x)": max(values, key=totals.get),
        f"chance(x >= {bound} or x % 2 == 0)": Fraction(
            sum(n for v, n in totals.items() if v >= bound or v % 2 == 0), size
        ),
        "chance(x > mean(x))": Fraction(sum(n for value, n in totals.items() if value > mean), size),
        "x / 3 + 0.1": mean / 3 + Fraction(1, 10),
    }
    derive = {f"m{place}": formula for place, formula in enumerate(expected)}
    result = one_roll({"x": f"{count}d{{{','.join(map(str, faces))}}}"}, derive=derive, fractions=True)
    for name, value in zip(derive, expected.values(), strict=True):
        assert metric(result, name) == close(value, 1e-15)
        assert Fraction(metric(result, name, "fraction")) == value


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("7 / 2 - 50% * 3", 2),
        ("-x + abs(-4) + min(1, 2, .5) + max(1e1, 3)", 9),
        ("65% if x > 5 and not ok > 1 else 0", 0.65),
        ("10 % 4 + 10 %", 2.1),
        ("ok >= 30%", 1),  # three tenths, whatever the float's last bit
        ("ok > 0.1 + 0.2 or ok < 0.1 * 3", 0),
        ("1 < x <= 5.5", 1),
        ("sd(x)", math.sqrt(8.25)),
        ("percentile(x, 30%)", 3),
        ("percentile(many, 100)", 180),
        ("percentile(wild, 100)", None),
        ("chance(many < 180) >= 100%", 0),
        ("chance(many <= 180) == 1 and chance(wild > 0) == 1 and chance(wild < 1000) < 1", 1),
        ("chance(many == 180)", 6.0**-30),
        ("1 / (x - 5.5)", None),
        ("max(1, 1 / 0)", None),
        ("1 / 0 > 1 and x < 0", 0),
        ("0 if x == 5.5 else 1 / 0", 0),
        ("1000000000000001 > 1000000000000000", 1),
    ],
)
def test_formulas(formula, value):
    result = one_roll({"x": "d10", "ok": "d10 <= 3", "many": "30d6", "wild": "d6!"}, derive={"m": formula})
    assert math.isnan(metric(result, "m")) if value is None else metric(result, "m") == close(value)


def test_a_sum_is_a_chance_only_if_its_parts_cannot_both_happen():
    study = study_from_python(
        from_yaml("""
            model: chain
            start: {x: 0}
            step: {x: d6}
            until: {low: x == 1, middling: x == 2, high: x > 2}
            outcomes: {odd: x % 2, even: otherwise}
            derive: {not_low: middling + high, twice: high + high, mixed: high + odd}"""),
        0,
        123,
    )
    assert [entry.output.is_chance for entry in study.derived] == [True, False, False]


def test_formulas_see_parameters_and_bring_in_the_outputs_that_they_need():
    study = {"model": "death_saves", "grid": {"saves": {"few": 2}}, "outputs": "each"}
    result = sweep(study | {"derive": {"each": "survive / saves + dc"}})
    assert list(result.summary["metric"]) == ["survive", "each"]
    assert metric(result, "each") == close(metric(result, "survive") / 2 + 10)


def test_the_simulation_stands_in_where_nothing_is_solved():
    result = one_roll(
        {"x": "d6 + bonus"},
        trials=4000,
        solve=False,
        grid={"bonus": "0..3"},
        baseline={"bonus": 1},
        derive={"gain": "delta(x)", "top": "percentile(x, 100)", "shift": "delta(percentile(x, 0))"},
        find={"enough": {"vary": "bonus", "first": "gain > 0.5"}},
    )
    assert result.summary["exact"].isna().all()
    assert list(rows(result.summary, metric="top")["simulated"]) == [6, 7, 8, 9]
    assert list(rows(result.summary, metric="shift")["simulated"]) == [-1, 0, 1, 2]
    assert picks(result, "enough", "bonus") == [(2,)]


@settings(max_examples=40)
@given(st.permutations([1, 2, 3, 4]), st.sampled_from([["a"], ["b"], ["a", "b"]]), st.integers(0, 6), st.booleans())
def test_finds_agree_with_a_search_by_hand(order, vary, bound, is_union):
    grids = [{"a": order, "b": [2, 0, 1]}, *([{"b": [1, 5], "a": [4, 7]}] if is_union else [])]
    cells = [dict(zip(grid, values, strict=True)) for grid in grids for values in product(*grid.values())]
    groups = {}
    for cell in cells:
        group = groups.setdefault(tuple(cell[name] for name in "ab" if name not in vary), {})
        group[cell["a"], cell["b"]] = cell["a"] * cell["b"] % 5 + Fraction(1, 3)
    ways = {
        "first": (f"x >= {bound}", lambda group: [cell for cell, x in group.items() if x >= bound][:1]),
        "last": (f"x >= {bound}", lambda group: [cell for cell, x in group.items() if x >= bound][-1:]),
        "highest": ("x", lambda group: [max(group, key=group.get)]),
        "lowest": ("x", lambda group: [min(group, key=group.get)]),
        "closest": ({"x": f"{bound} + 5/6"}, lambda g: [min(g, key=lambda c: abs(g[c] - bound - Fraction(5, 6)))]),
    }
    finds = {way: {"vary": vary, way: criterion} for way, (criterion, _) in ways.items()}
    result = one_roll({"x": "a * b % 5 + (d3 == 1)"}, grid=grids, find=finds)
    for way, (_, search) in ways.items():
        expected = []
        for group in groups.values():
            nothing = tuple(
                None if name in vary else value for name, value in zip("ab", next(iter(group)), strict=True)
            )
            expected += search(group) or [nothing]
        assert picks(result, way, "a", "b") == expected


def test_to_vary_the_label_chooses_among_grids():
    grid = [{"label": "book"}, {"label": "kind", "rule": "advantage"}, {"label": "hard", "dc": 15}]
    result = sweep({"model": "death_saves", "grid": grid, "find": {"safest": {"vary": "label", "highest": "survive"}}})
    assert picks(result, "safest", "label", "rule", "dc") == [("kind", "advantage", 10)]


def test_a_sweep_is_still_a_pair():
    result = pickle.loads(pickle.dumps(sweep(from_yaml(POWER_ATTACK))))
    summary, distribution = result
    assert (result._fields, list(result.found)) == (("summary", "distribution"), ["find", *summary])
    assert distribution is result.distribution
    assert len(result.found) > 0
    plain = one_roll({"x": "d6"})
    assert (len(plain.found), list(plain.found)) == (0, ["find", *plain.summary])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("derive: {m: xx + 1}", "unknown name 'xx'. Did you mean 'x'?"),
        ("derive: {m: x + 2d6}", "a formula rolls no dice"),
        ("derive: {m: x + d6}", "a formula rolls no dice"),
        ("derive: {m: a}", "Name 'a' in `measure` too"),
        ("derive: {m: later, later: x}", "'later' is not derived yet"),
        ("derive: {x: 1}", "already taken"),
        ("derive: {m: die}", "'die' does not hold numbers"),
        ("derive: {m: median(ok)}", "takes the name of a variable. Choose from: x, y"),
        ("derive: {m: 'percentile(x, 0.9)'}", "Write 90, or 0.9%"),
        ("derive: {m: 'percentile(x, 101)'}", "from 0 to 100"),
        ("derive: {m: percentile(x)}", "percentile(damage, 90)"),
        ("derive: {m: chance(x > y)}", "tests one variable"),
        ("derive: {m: chance(ok and x > 2)}", "how ok and x go together"),
        ("derive: {m: delta(x)}", "needs the study to have a `baseline`"),
        ("derive: {m: x = 3}", "write == to compare"),
        ("derive: {m: (x + 1}", "ends too soon"),
        ("derive: {m: 'x * 0,5'}", "with no comma"),
        ("derive: {m: \"__import__('os')\"}", "unknown function '__import__'"),
        ("derive: {m: x.__class__}", "unknown name"),
        (f"derive: {{m: {'-' * 200}x}}", "nested past the limit"),
        ("find: {f: {vary: nn, highest: x}}", "unknown axis 'nn'"),
        ("find: {f: {vary: n, highest: x, lowest: x}}", "one of first, last"),
        ("find: {f: {vary: n, hihgest: x}}", "Did you mean 'highest'?"),
        ("find: {f: {vary: n, first: x}}", "takes a test"),
        ("find: {f: {vary: n, highest: x > 3}}", "takes a number"),
        ("find: {f: {vary: n, closest: 65%}}", "one metric and its target"),
        ("find: {f: {vary: n, closest: {ok: 65}}}", "write 65%"),
        ("find: {f: {vary: n, first: ok >= 90}}", "write 90%"),
    ],
)
def test_refusals(keys, message):
    study = "model: single_roll\ngrid: {n: 1..2, die: d6}\nlet: {a: die}\nmeasure: {x: a + n, y: d4, ok: a > 3}\n"
    assert message in refusal(study + keys)


WORDS = "x ok n u.a u.b u gone 0 2 .5 90% 1e3 + - * / % < >= == ( ) ) , and or not if else".split()
CALLS = [f"{name}(" for name in "min abs mean median percentile mode sd chance baseline delta".split()]
ATOMS = st.sampled_from([*WORDS[:12], "median(x)", "sd(gone)", "mode(gone)", "chance(x > n)", "delta(x)"])
FORMULAS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from([*WORDS[12:20], "and", "or"]), inner).map(
            lambda parts: f"({' '.join(parts)})"
        ),
        st.tuples(st.sampled_from(CALLS), inner).map(lambda parts: f"{parts[0]}{parts[1]})"),
        st.tuples(inner, inner).map(lambda parts: f"percentile(x, {parts[0]}) if {parts[1]} else 1"),
    ),
    max_leaves=5,
)


@pytest.mark.filterwarnings("ignore:.*is left empty")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=60)
@given(st.one_of(FORMULAS, st.lists(st.sampled_from(WORDS + CALLS), max_size=6).map(" ".join)), st.booleans())
def test_any_formula_is_refused_or_has_a_fraction_that_agrees(formula, solve):
    keys = {
        "grid": {"n": [0, 3], "u": {"p": {"a": 1, "b": 0.5}, "q": {}}},
        "baseline": {"u": "p"},
        "derive": {"m": formula},
        "find": {"f": {"vary": "n", "closest": {"m": formula}}},
    }
    measure = {"x": "d4 + u.a", "ok": "d4 > n", "gone": "d2 given n > 0"}
    try:
        result = one_roll(measure, trials=20, solve=solve, fractions=True, **keys)
    except ConfigError:
        return
    for exact, fraction in rows(result.summary, metric="m")[["exact", "fraction"]].dropna().to_numpy():
        assert exact == pytest.approx(float(Fraction(fraction)), rel=1e-9, abs=1e-12)
