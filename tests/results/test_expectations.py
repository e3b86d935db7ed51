"""`expect`: its table, its sentences, and what it makes of a simulation."""

import re
import warnings

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicesweep import sweep
from support import close, from_yaml, refusal, rows

CONTEST = from_yaml("""
model: single_roll
grid:
  class: &rolls {Fighter: d12, Rogue: 2d6, Wizard: d20 - 6}
  foe: *rolls
measure: {win: d2 == 1 if class == foe else class > foe}
derive: {hopeful: win > 38%}
""")
POOL = from_yaml("""
model: single_roll
grid: {dice: 1..5}
let: {pool: (dice)d6}
measure: {success: highest(pool) >= 5 and lowest(pool) > 1, total: pool}
baseline: {dice: 2}
""")
WEAPONS = from_yaml("""
model: single_roll
grid:
  weapon: {club: {die: d4, cost: 1}, axe: {die: d12, cost: 7}, sword: {die: 2d6, cost: 5}}
  armour: [0, 4, 8]
measure: {damage: "max(0, weapon.die - armour)", hit: weapon.die > armour, blow: weapon.die given weapon.die > 2}
baseline: {armour: 0}
""")


def judged(study, test, trials=0, seed=123):
    """The table of verdicts, with None for null, and the lines of any warning. With trials, nothing is solved."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        table = sweep(study | {"expect": {"it": test}, "solve": not trials}, trials=trials, seed=seed).expected
    assert {warning.category for warning in caught} <= {UserWarning}
    lines = [line.strip() for warning in caught for line in str(warning.message).splitlines()]
    return table.astype(object).where(table.notna(), None), lines


def test_a_row_for_each_case_with_null_for_the_axes_along_which_it_cannot_vary():
    table, lines = judged(CONTEST, "45% <= average(win over foe) <= 55%")
    assert list(table) == ["expect", "class", "foe", "verdict", "value"]
    assert table.to_numpy().tolist() == [
        ["it", "Fighter", None, "holds", close("187/360")],
        ["it", "Rogue", None, "broken", close("5/9")],
        ["it", "Wizard", None, "broken", close("17/40")],
    ]
    assert lines == [
        "“It” is broken in 2 of 3 cases. It expects 45% <= average(win over foe) <= 55%",
        "Class = Wizard: the average win over every foe is 42.5%, 2.5 points under 45%.",
        "Class = Rogue: the average win over every foe is 55.6%, 0.56 points over 55%.",
    ]


def test_a_cell_where_it_is_null_has_no_row_and_one_that_is_tested_nowhere_is_broken():
    table, _ = judged(POOL, "success >= previous(success over dice)")
    assert dict(zip(table["dice"], table["verdict"], strict=True)) == {2: "holds", 3: "holds", 4: "broken", 5: "broken"}
    table, lines = judged(POOL, "success / 0 > 1")
    assert table.to_numpy().tolist() == [["it", None, "broken", None]]
    assert "no case has a value to test" in lines[0]


def test_the_value_is_null_where_it_varies_along_an_axis_that_is_null():
    table, _ = judged(WEAPONS, "any(damage == max(damage over weapon) over armour)")
    assert table.to_numpy()[:, 1:].tolist() == [
        ["club", None, "broken", None],
        ["axe", None, "holds", None],
        ["sword", None, "holds", None],
    ]
    assert list(judged(WEAPONS, "2 * 3 >= weapon.cost")[0]["value"]) == [1, 7, 5]


def test_rounding_breaks_nothing():
    for test in ("total == 3.5 * dice", "total - previous(total over dice) >= 3.5", "total / 7 <= dice / 2"):
        table, lines = judged(POOL, test)
        assert (set(table["verdict"]), lines) == ({"holds"}, [])


@pytest.mark.parametrize(
    ("study", "test", "worst"),
    [
        (CONTEST, "hopeful", "win is 37.5%, 0.50 points under 38%."),
        (CONTEST, "not (win > 55% or win < 40%)", "win is 62.5%, 7.5 points over 55%."),
        (CONTEST, "win != 50%", "win is 50.0%, right on the limit."),
        (CONTEST, "all(win >= 45% over foe)", "Rogue), win is 37.5%, 7.5 points under 45%."),
        (
            POOL,
            "success >= previous(success over dice)",
            "37.1%, 4.9 points under the success of the dice before (42.0%).",
        ),
        (POOL, "dice < 3 or median(total) < 12", "5 dice: the median total is 17, 5 over 12."),
        (POOL, "delta(success) >= -2%", "1 die: the change in success is −11.1%, 9.1 points under −2%."),
        (POOL, "total < 4 if dice == 2 else total < 16", "2 dice: total is 7, 3 over 4."),
        (
            WEAPONS,
            "any(damage == max(damage over weapon) over armour)",
            "at best (armour 8), damage is 0, 0.83 under",
        ),
    ],
)
def test_the_worst_case_comes_first_and_says_by_how_much(study, test, worst):
    assert worst in judged(study, test)[1][1]


def test_ten_thousand_broken_cases_take_six_lines():
    study = {"model": "death_saves", "grid": {"dc": "1..25", "bonus": "0..39", "saves": "1..10"}, "outputs": "survive"}
    _, lines = judged(study, "survive < 0")
    assert (len(lines), "in all 10,000 cases" in lines[0]) == (6, True)


def test_a_study_that_expects_nothing_has_an_empty_table():
    plain, expecting = sweep(POOL).expected, sweep(POOL | {"expect": {"some": "success > 0"}}).expected
    pd.testing.assert_frame_equal(plain, expecting.iloc[:0])


def test_an_expectation_brings_in_the_outputs_that_it_needs():
    study = {"model": "death_saves", "grid": {"saves": 3}, "outputs": "rounds"}
    assert judged(study, "55% <= survive <= 65%")[0].to_numpy().tolist() == [["it", 3, "holds", close("4761/8000")]]


def test_a_close_call_is_unsure_until_there_are_the_trials_that_it_asks_for():
    study = {"model": "single_roll", "measure": {"hit": "d100 <= 52"}}
    table, lines = judged(study, "hit >= 50%", trials=1000)
    assert list(table["verdict"]) == ["unsure"]
    assert re.fullmatch(r"Hit is between 4\d% and 5\d%, against 50%.", lines[1])
    needed = int(re.search(r"About ([\d,]+) trials should settle it", lines[0])[1].replace(",", ""))
    share = table["value"][0]
    assert 1 <= needed / (3.29**2 / 4 / (share - 0.5) ** 2) <= 2.5  # the textbook's sample size, rounded up
    assert list(judged(study, "hit >= 50%", trials=50_000)[0]["verdict"]) == ["holds"]
    assert "may never settle it" in judged(POOL, "percentile(total, 100) <= 30", trials=100)[1][0]


def test_a_thousand_results_on_the_very_limit_are_hardly_ever_called():
    study = {"model": "single_roll", "grid": {"n": "1..1000"}, "measure": {"x": "d6 + n"}}
    counts = judged(study, "x - n >= 3.5", trials=400)[0]["verdict"].value_counts()
    assert counts["unsure"] >= 995  # one in a thousand is expected outside its interval
    assert set(judged(study | {"grid": {"n": "1..50"}}, "x - n >= 4.1", trials=400)[0]["verdict"]) == {"broken"}


def test_a_simulated_quantity_equals_itself():
    for test in (
        "any(damage == max(damage over weapon) over armour)",
        "average(damage over armour) < max(average(damage over armour) over weapon) or weapon.cost > 1",
        "delta(damage) <= 0",
        "max(damage, -1) == damage",
    ):
        assert list(judged(WEAPONS, test, trials=3000)[0]["verdict"]) == list(judged(WEAPONS, test)[0]["verdict"]), test


QUANTITIES = st.recursive(
    st.sampled_from(
        "damage hit blow armour 2 50% median(damage) mode(blow) sd(damage) chance(blow>mean(blow)) delta(hit)".split()
    ),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/%"), inner),
        st.builds("{}({})".format, st.sampled_from(["abs", "floor", "ceil", "round"]), inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
        st.builds("sqrt(abs({}))".format, inner),
        st.builds("({} if hit > 40% else {})".format, inner, inner),
        st.builds("{}({} over weapon)".format, st.sampled_from(["average", "sum", "min", "max", "previous"]), inner),
    ),
    max_leaves=3,
)
COMPARISONS = st.builds("0 + {} {} {} + 0".format, QUANTITIES, st.sampled_from(["<", ">=", "==", "!="]), QUANTITIES)
TESTS = st.one_of(
    COMPARISONS,
    st.builds("not {} {} {}".format, COMPARISONS, st.sampled_from(["and", "or"]), COMPARISONS),
    st.builds("{}({} over armour)".format, st.sampled_from(["any", "all"]), COMPARISONS),
)


@settings(max_examples=20)
@given(TESTS)
def test_a_simulation_never_contradicts_the_exact_verdict(test):
    exact, simulated = judged(WEAPONS, test)[0], judged(WEAPONS, test, trials=500)[0]
    both = exact.merge(simulated, on=["weapon", "armour"])
    assert both[(both["verdict_x"] != both["verdict_y"]) & (both["verdict_y"] != "unsure")].empty


@pytest.mark.parametrize(
    ("quantity", "value"),
    [("sd(total)", 3.82), ("median(total)", 17.5), ("mode(total)", 17.5), ("chance(total > 17)", 0.5)],
)
def test_a_statistic_is_settled_far_from_its_limit_and_unsure_at_it(quantity, value):
    study = POOL | {"grid": {"dice": 5}}
    tests = [f"{quantity} > {value * share}" for share in (0.7, 1, 1.3)]
    assert [judged(study, test, trials=4000)[0]["verdict"][0] for test in tests] == ["holds", "unsure", "broken"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("expect: {it: ok}", "an expectation is a test, such as `ok >= ...`"),
        ("derive: {m: x + 1}\nexpect: {it: m}", "an expectation is a test"),
        ("expect: {it: 45 <= ok <= 55}", "write 45%"),
        ("expect: {it: okk > 0}", "Did you mean 'ok'?"),
        ("expect: {it: x > d6}", "a formula rolls no dice"),
        ("expect: {it: x > 0, other: it}", "'it' is an expectation"),
        ("expect: [x > 0]", "expected `name: value` lines"),
    ],
)
def test_refusals(keys, message):
    assert message in refusal("model: single_roll\nmeasure: {x: d4, ok: d4 > 1}\n" + keys)


@pytest.mark.parametrize("axis", ["expect", "Verdict"])
def test_an_axis_collides_with_the_table_only_in_a_study_that_has_it(axis):
    study = {"model": "single_roll", "grid": {axis: [1, 2]}, "measure": {"x": f"d4 + {axis}"}}
    assert len(rows(sweep(study).summary, metric="x")) == 2
    assert "Give that axis another name" in refusal(study | {"expect": {"it": "x > 0"}})
