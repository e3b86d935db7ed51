"""Dice expressions: exact against icepool and the simulation; and what is refused."""

import math
import re
from fractions import Fraction
from functools import cache

import icepool
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicesweep import ConfigError, sweep
from dicesweep.language.syntax.parser import parse
from dicesweep.solve import rolls
from support import chances, close, metric, refusal, roll

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # test_warnings.py holds those


def as_floats(die):
    return {int(value): Fraction(weight, die.denominator()) for value, weight in die.items()}


@cache
def icepool_die(sides, reroll, explodes):
    die = icepool.d(sides)
    die = {"": die, "ro1": die.reroll([1], depth=1), "rr<=2": die.reroll([1, 2], depth="inf")}[reroll]
    return die.explode(depth=55 if reroll or sides == 4 else 22) if explodes else die


@given(
    count=st.integers(1, 5),
    sides=st.sampled_from([4, 6, 8]),
    reroll=st.sampled_from(["", "ro1", "rr<=2"]),
    explodes=st.booleans(),
    ending=st.sampled_from(["", "kh2", "kl2", "dl1", "dh1", "cs>=3"]),
)
def test_modifiers_agree_with_icepool(count, sides, reroll, explodes, ending):
    count = min(count, 2) if explodes else count
    die = icepool_die(sides, reroll, explodes)
    expected = {
        "": lambda: count @ die,
        "kh2": lambda: die.highest(count, 2) if count > 2 else count @ die,
        "kl2": lambda: die.lowest(count, 2) if count > 2 else count @ die,
        "dl1": lambda: die.highest(count, count - 1) if count > 1 else icepool.Die([0]),
        "dh1": lambda: die.lowest(count, count - 1) if count > 1 else icepool.Die([0]),
        "cs>=3": lambda: count @ (die >= 3),
    }[ending]()
    ours = chances(roll(f"{count}d{sides}{reroll}{'!!' * explodes}{ending}", trials=1000), "x")
    theirs = as_floats(expected)
    values = ours.keys() | theirs.keys()
    assert {v: ours.get(v, 0) for v in values} == close({v: theirs.get(v, 0) for v in values}, 1e-15 * explodes)


@pytest.mark.parametrize(
    ("expression", "let", "expected"),
    [
        ("100d10kh50", {}, lambda: icepool.d10.highest(100, 50)),
        ("200d6", {}, lambda: 200 @ icepool.d6),
        ("30d20kl3", {}, lambda: icepool.d20.lowest(30, 3)),
        ("20d6dh5dl5", {}, lambda: icepool.d6.middle(20, 10)),
        ("matches(10d10)", {}, lambda: icepool.d10.pool(10).largest_count()),
        ("run(10d10)", {}, lambda: icepool.d10.pool(10).largest_straight()),
        ("count(p >= 8) - count(p == 1)", {"p": "30d10"}, lambda: 30 @ icepool.Die([-1, *[0] * 6, 1, 1, 1])),
        ("highest(pool(8d6, 8d8), 5)", {}, lambda: icepool.Pool({icepool.d6: 8, icepool.d8: 8}).highest(5).sum()),
        ("50d6 > 30d10", {}, lambda: 50 @ icepool.d6 > 30 @ icepool.d10),
        ("(d6)d(d8)", {}, lambda: icepool.d8.map(lambda sides: icepool.d6 @ icepool.d(sides))),
    ],
)
def test_large_pools_agree_with_icepool(expression, let, expected):
    assert chances(roll(expression, trials=2000, **let), "x") == close(as_floats(expected()))


def test_a_thousand_dice_keep_their_rarest_totals():
    tables = roll("1000d6")
    found = chances(tables, "x")
    assert list(found) == list(range(1000, 6001))
    for total in (1600, 2500, 3500, 5400):
        ways = sum(
            (-1) ** k * math.comb(1000, k) * math.comb(total - 6 * k - 1, 999) for k in range((total - 1000) // 6 + 1)
        )
        assert found[total] == close(Fraction(ways, 6**1000), 1e-290 * (total in (1600, 5400)))
    assert metric(tables, "x", "exact_sd") == close(math.sqrt(1000 * 35 / 12))


def test_a_rare_tail_is_not_one_minus_the_rest():
    assert metric(roll("100d6 >= 599"), "x") == close(Fraction(101, 6**100))
    assert chances(roll("100d6"), "x", "at_least")[599] == close(Fraction(101, 6**100))
    assert chances(roll("d1000000"), "x", "at_most")[999_999] == close("999999/1000000")


def test_exploding_dice_as_dice_of_their_own():
    assert metric(roll("30d6!", trials=2000), "x") == close(126)
    assert metric(roll("50d10!cs>=8", trials=2000), "x") == close("50/3")
    assert metric(roll("count(p >= 8) - count(p == 1)", trials=5000, p="10d10!>=9"), "x") == close("5/2")
    assert chances(roll("d6!cs>=6"), "x")[2] == close("5/216")
    assert chances(roll("d6!!cs>=6"), "x")[1] == close("1/6")


def test_the_top_two_beside_the_ones_of_a_large_pool():
    tables = roll("highest(p, 2) == 20 and count(p == 1) == 18", p="20d10")
    assert metric(tables, "x") == close(Fraction(math.comb(20, 2), 10**20))


def test_a_bound_may_depend_on_its_own_pool():
    ties = chances(roll("count(p == highest(p))", trials=2000, p="30d10"), "x")
    assert ties[3] == close(Fraction(sum(math.comb(30, 3) * below**27 for below in range(10)), 10**30))


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0d6", 0), ("3d6kh0", 0), ("2d1kh3", 2), ("-7/2", -4), ("-7 % 3", 2), ("2 + 3 * 4", 14), ("2 × 3 − 1", 5),
        ("not 1 == 2", 1), ("3 and 5", 1), ("1 < 2 < 2", 0), ("1 if 0 else 2 if 1 else 3", 2), ("2 ≥ 2 and 1 ≠ 2", 1),
        ("MAX(2D1, 1) + Abs(-2)", 4), ("nth(2d1, 3)", 0), ("1 if 1 else 1 / 0", 1), ("0 and d0", 0), ("1\xa0+\xa01", 2),
        ("yes + On + TRUE - no - off - false", 3),
        ("+".join(["1"] * 4000), 4000), ("(" * 98 + "7" + ")" * 98, 7), ("2d{ 3, 3 }", 6), ("d{5:3,1:0}", 5),
    ],
    ids=lambda value: str(value)[:30],
)  # fmt: skip
def test_certain_results(expression, value):
    assert chances(roll(expression, trials=10), "x") == {value: 1}


def test_spaces_decide_between_a_trigger_and_a_comparison():
    assert metric(roll("d6! >= 4"), "x") == close("1/2")
    assert metric(roll("d6!>=4"), "x") == close(7)
    assert metric(roll("d6 != 3"), "x") == close("5/6")
    assert metric(roll("d20>=11"), "x") == close("1/2")


def test_names_may_look_like_functions_and_dice():
    tables = roll("highest(pool) + run + dc + d20_roll + Dégâts", pool="2d1", run="1", dc="1", d20_roll="1", dégâts="1")
    assert chances(tables, "x") == {5: 1}


def test_a_name_is_rolled_once_and_dice_written_twice_twice():
    assert chances(roll("a - a", a="d6"), "x") == {0: close(1)}
    assert chances(roll("d6 - d6"), "x")[0] == close("1/6")


@pytest.mark.parametrize(
    ("expression", "column", "fixes"),
    [
        ("d20r1", 4, ["ro1", "rr1"]),
        ("4d6k3", 4, ["kh3", "kl3"]),
        ("4d6d1", 4, ["dh1", "dl1"]),
        ("d6ro<2", 3, ["ro<=2", "ro<=1"]),
        ("d6!>4", 3, ["!>=4", "!>=5"]),
        ("d6!=3", 3, ["!3", "d6 != 3"]),
        ("5d10>=8", 5, ["5d10cs>=8", "5d10 >= 8"]),
        ("4d6!kh3", 4, ["4d6!!kh3", "4d6!"]),
        ("max(2d20)", 1, ["highest(2d20)", "max(d20, d20)"]),
        ("highest(3d6!)", 9, ["!!"]),
        ("highest(2d6 + d8)", 9, ["pool(a, b)"]),
        ("highest(d6, d8)", 13, ["highest(pool(a, b))"]),
        ("count(d6 > 2d10)", 7, ["count(p < die)", "die > p"]),
        ("count(5d6 + 1 >= 5)", 7, ["other side"]),
        ("min(1,000, d6)", 6, ["1000", "1, 0"]),
        ("d{0,500,1,000}", 10, ["1000"]),
        ("5d6cs>=n", 8, ["cs>=(n)"]),
        ("4d6khn", 6, ["kh(n)"]),
        ("2dn", 3, ["d(n)"]),
        ("d6 // 2", 5, ["rounds down"]),
        ("d1!", 1, ["never ends"]),
        ("d6rr<=6", 1, ["never ends"]),
        ("2 + d0", 5, ["at least one side"]),
        ("(-1)d6", 1, ["negative"]),
        ("(d3 - 2)d6", 1, ["negative"]),
        ("2d6 + 1d4 fire", 11, ["label"]),
        ("x = 3", 3, ["=="]),
        ("3 d6", 3, ["no spaces"]),
        ("6 / (d6 - 1)", 3, ["divide by zero"]),
        ("6 % (100d6 - 100)", 3, ["divide by zero"]),
        ("9007199254740993 + d6", 1, ["2^53"]),
        ("d6 * 3000000000 * 3000000000", 17, ["2^53"]),
        ("hihgest(3d6)", 1, ["'highest'"]),
        ("100001d6", 1, ["100,000 dice"]),
        ("d1000001", 1, ["1,000,000 sides"]),
        ("(" * 101 + "d6" + ")" * 101, 101, ["100 levels"]),
        ("d6 +", 5, ["too soon"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_point_at_the_column_and_offer_the_readings(expression, column, fixes):
    message = refusal({"model": "single_roll", "grid": {"dice": expression}})
    assert f"^ column {column}" in message
    assert [fix for fix in fixes if fix not in message] == []


@pytest.mark.parametrize("expression", ["d100000 * d100000", "1000d1000kh500", "matches(2000d100)", "100000d1000"])
def test_a_rule_too_large_to_solve_can_be_simulated(expression):
    study = {"model": "single_roll", "grid": {"dice": expression}}
    assert "solve: false" in refusal(study)
    summary = sweep(study | {"solve": False}, trials=20).summary
    assert summary["exact"].isna().all()
    assert summary["simulated"].gt(0).all()


PIECES = [*"d d d 6 2 10 0 ( ) { } , : ! !! kh kl dl ro rr cs r k < > = >= == + - * / % f x if else not".split(), " "]


@given(st.one_of(st.text(), st.lists(st.sampled_from([*PIECES, "count(", "pool(", "nth(", "≥", "İ"])).map("".join)))
def test_any_text_gives_an_expression_or_a_config_error(text):
    try:
        expression = parse(text)
    except ConfigError as error:
        assert re.search(r"\^ column \d+$", str(error))
    else:
        assert parse(str(expression)) == expression


@given(st.from_regex(r"[0-9]d[1-9]([kd][hl][0-9])?", fullmatch=True))
def test_plain_dice_are_solved_alike_alone_and_within_a_rule(text):
    quick, slow = (rolls.solve(parse(form), fractions=True) for form in (text, f"pool({text}) + 0"))
    assert quick.values.tolist() == slow.values.tolist()
    assert (quick.weights * slow.denominator).tolist() == (slow.weights * quick.denominator).tolist()


@pytest.mark.parametrize(
    ("expression", "mean"),
    [
        ("d{-1000000000000,1000000000000} + (d1000 == 1)", "1/1000"),
        ("d{-2000000000000,1000000000000:2} - (d7 == 1)", "-1/7"),
        ("d6 - d6 + (20d6 == 120)", f"1/{6**20}"),
        ("d{-2,1:2}", "0"),
    ],
)
def test_a_small_mean_of_large_values_is_not_lost(expression, mean):
    assert metric(roll(expression), "x") == close(mean)
    study = {"model": "chain", "start": {"n": 0, "done": 0}, "step": {"n": expression, "done": 1}}
    study |= {"until": {"over": "done"}, "grid": {"k": [1, 2]}, "measure": {"x": "k * n"}, "baseline": {"k": 1}}
    assert metric(sweep(study), "x", "delta", k=2) == close(mean)
