"""Rules that the solver and the simulation once both misread, or that say something else than their author thinks."""

import re
from fractions import Fraction
from itertools import product

import pytest

from language.offers import offers, quiet_mean
from support import close, metric, refusal, warned

DEFINED = {
    "hits(x)": "x >= 5",
    "near(x, target)": "abs(x - target) <= 1",
    "either(x)": "hits(x) or near(x, 1)",
    "best(q)": "highest(q)",
    "mean(q)": "q / size(q)",
    "chart": {"..2": 1, "otherwise": 0},
}


def on_4d6(typed):
    tables, warnings = warned({"model": "single_roll", "define": DEFINED, "let": {"p": "4d6"}, "measure": {"x": typed}})
    return metric(tables, "x"), warnings


def counted(passes):
    hands = list(product(range(1, 7), repeat=4))
    return Fraction(sum(bool(passes(x, hand)) for hand in hands for x in hand), len(hands))


@pytest.mark.parametrize(
    ("test", "passes"),
    [
        ("p == 1 or hits(p)", lambda x, p: x in (1, 5, 6)),
        ("hits(p) or p == 1", lambda x, p: x in (1, 5, 6)),
        ("p == 6 or abs(p - 2) <= 1", lambda x, p: x in (1, 2, 3, 6)),
        ("p > 1 and not either(p)", lambda x, p: x in (3, 4)),
        ("p == 1 or hits(p + 1)", lambda x, p: x == 1 or x >= 4),
        ("p == 1 or max(p, 3) == 3", lambda x, p: x <= 3),
        ("p == 6 or chart(p)", lambda x, p: x in (1, 2, 6)),
        ("p == 6 or (p < 3 if p % 2 else no)", lambda x, p: x in (1, 6)),
        ("p == 1 or near(p, highest(p))", lambda x, p: x == 1 or max(p) - x <= 1),
        ("p == 1 or p == best(p)", lambda x, p: x in (1, max(p))),
        ("p == 1 or best(p) == 6", lambda x, p: x == 1 or max(p) == 6),
    ],
)
def test_in_a_test_of_each_die_the_pool_is_the_die_even_inside_a_call(test, passes):
    assert on_4d6(f"count({test})") == (close(counted(passes)), [])


@pytest.mark.parametrize("more", ["", " or p == 99", " and p > 0"])
@pytest.mark.parametrize("test", ["p >= p / size(p)", "p / size(p) <= p", "p >= mean(p)"])
def test_a_bound_is_worked_out_on_the_whole_pool_whatever_stands_beside_it(test, more):
    mean, (warning,) = on_4d6(f"count({test}{more})")
    assert mean == close(counted(lambda x, p: x >= sum(p) // 4))
    assert "each(x for x in p if" in warning


@pytest.mark.parametrize(
    ("test", "passes"),
    [
        ("p == 1 or mean(p) > 3", lambda x, p: x == 1 or sum(p) // 4 > 3),
        ("p == 1 or nth(p, p) == 0", lambda x, p: x == 1 or sum(p) > 4),
    ],
)
def test_where_a_test_cannot_hand_on_one_die_it_says_so(test, passes):
    mean, (warning,) = on_4d6(f"count({test})")
    assert mean == close(counted(passes))
    assert "it is the total" in warning


@pytest.mark.parametrize(
    ("typed", "mean"),
    [
        ("count(p.hit or max(p.crit, 0) > 0)", 2),
        ("count(p.hit or shows_crit(p))", 2),
        ("count(p > p.hit)", 2),
        ("size(only(p == 3 or abs(p - 1) == 0))", 2),
        ("count(reroll(p == 3 or abs(p - 1) == 0) == 2)", Fraction(5, 3)),
    ],
)
def test_symbols_and_the_other_tests_of_each_die_read_alike(typed, mean):
    study = {"define": {"shows_crit(x)": "x.crit"}, "let": {"p": "3d{1 with hit, 2 with crit, 3}"}}
    tables, _ = warned({"model": "single_roll", "measure": {"x": typed}, **study})
    assert metric(tables, "x") == close(mean)


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("d100 <= 35% + luck", "d100 <= 35 + luck"),
        ("d100 <= 50% - luck", "d100 <= 50 - luck"),
        ("d100 <= 35%+luck", "d100 <= 35+luck"),
        ("d100 <= 35% + 5% * luck", "d100 <= 35 + 5 * luck"),
        ("d100 <= 35%", "d100 <= 35"),
        ("1 if d100 <= 35% else 0", "1 if d100 <= 35 else 0"),
    ],
)
def test_a_percentage_is_never_read_as_a_remainder(typed, mended):
    assert f"`{mended}`" in refusal({"model": "single_roll", "grid": {"luck": 10}, "measure": {"x": typed}})


@pytest.mark.parametrize(
    ("typed", "value"),
    [("17%5", 2), ("17% 5", 2), ("17%(5)", 2), ("17%n", 2), ("17 % -5", -3), ("17% step", 2), ("17% by + 1", 3)],
)
def test_a_remainder_is_still_one(typed, value):
    assert quiet_mean(typed, n=5, step=5, by=5) == value


@pytest.mark.parametrize(
    ("typed", "here", "meant"),
    [
        ("17%-5", -3, 12),
        ("n% + 3", 2, 38),
        ("50 % - n", -20, 15),
        ("2d6 * (3/2)", 7, 10.25),
        ("3/2 * 2d6", 7, 10.25),
        ("(1/2) * (d6 + 1)", 0, 2),
        ("1 + d6 / (3/2)", 4.5, 3),
        ("200 * (n / 100)", 0, 70),
    ],
)
def test_arithmetic_that_surprises_offers_both_spellings(typed, here, meant):
    tables, (warning,) = warned({"model": "single_roll", "let": {"n": 35}, "measure": {"x": typed}})
    (other, _), (same, _) = offers(warning)
    assert [metric(tables, "x"), quiet_mean(same, n=35), quiet_mean(other, n=35)] == pytest.approx([here, here, meant])


@pytest.mark.parametrize("typed", ["d6 / 2 * 3", "2 * (n / 2)", "d6 * (4/2)", "7 / 2 + 1", "d(max(1, n))"])
def test_plain_arithmetic_is_quiet(typed):
    assert warned({"model": "single_roll", "let": {"n": "d6 - 1"}, "measure": {"x": typed}})[1] == []


def test_start_rolls_its_earlier_entries_again_and_says_so():
    def always_double(b):
        study = {"start": {"a": "d6", "b": b}, "step": {"a": "a"}, "until": {"over": "yes"}}
        tables, warnings = warned({"model": "chain", "measure": {"double": "b == 2 * a"}, **study})
        return metric(tables, "double"), warnings

    chance, (warning,) = always_double("repeat(2, a)")
    assert chance == close("1/12")
    assert always_double(re.search("Write `(.*?)`", warning)[1]) == (1, [])
    assert always_double("repeat(2, d6)") == (close("1/12"), [])


@pytest.mark.parametrize("rest", [{"model": "single_roll"}, {"model": "chain"}])
def test_a_choice_that_sees_the_dice_of_an_axis_says_so(rest):
    def best(blow, above=()):
        study = {"grid": {"w": {"axe": {"heavy": "d12", "light": "2d4"}}}, "maximise": "x", "measure": {"x": blow}}
        if rest["model"] == "chain":
            study |= {"start": {"s": 0}, "step": {"s": blow}, "until": {"over": "s > 0"}, "measure": {"x": "s"}}
        tables, warnings = warned(rest | study | {"let": {**dict(above), "big": "choose(no, yes)"}})
        return metric(tables, "x"), warnings

    seeing, warnings = best("w.heavy if big else w.light")
    assert round(seeing, 2) == 7.44
    assert [re.findall("`(.*?)`", warning)[2:] for warning in warnings] == [
        ["repeat(1, w.heavy)", "seen_w_heavy: w.heavy"],
        ["repeat(1, w.light)", "seen_w_light: w.light"],
    ]
    assert best("repeat(1, w.heavy) if big else repeat(1, w.light)") == (close("13/2"), [])
    assert best("w.heavy if big else w.light", {"a": "w.heavy", "b": "w.light"}) == (close(seeing), [])


SCORES = {"s": "repeat(6, 4d6kh3)"}
ATTACK = {"hit": "d20 >= 9", "attack": "d8 if hit else 0", "other": "d4 if hit else 0"}


def test_two_repeats_of_one_name_roll_apart_and_say_so():
    def outclassed(typed, **let):
        tables, warnings = warned({"model": "single_roll", "let": SCORES | let, "measure": {"x": typed}})
        return round(metric(tables, "x"), 5), warnings

    chance, (warning,) = outclassed("highest(repeat(2, lowest(s))) > lowest(repeat(2, highest(s)))")
    assert chance == 0.00210
    named = dict(re.findall(r"`(s_\d): (.*?)`", warning))
    assert outclassed("max(lowest(s_1), lowest(s_2)) > min(highest(s_1), highest(s_2))", **named) == (0.00109, [])


@pytest.mark.parametrize(
    ("measures", "count"),
    [
        ({"x": "repeat(2, attack) + (3d6 if repeat(2, hit) > 0 else 0)"}, 1),
        ({"a": "repeat(2, attack)", "h": "repeat(2, hit)", "x": "a given h == 2"}, 1),
        ({"a": "repeat(2, attack)", "h": "repeat(2, hit)"}, 0),
        ({"x": "repeat(2, attack) + repeat(2, other)"}, 0),
        ({"x": "repeat(2, attack) > repeat(2, attack)"}, 0),
        ({"x": "repeat(2, attack) + repeat(3, attack + 1)"}, 0),
    ],
)
def test_repeats_are_doubted_only_where_one_result_needs_both(measures, count):
    assert len(warned({"model": "single_roll", "let": ATTACK, "measure": measures})[1]) == count


@pytest.mark.parametrize(
    "study",
    [
        "{model: single_roll, let: {x: d6!}}",
        "{model: single_roll, let: {x: d6!!}}",
        "{model: single_roll, let: {x: 'repeat(1, d6!)'}}",
        "{model: single_roll, let: {x: d6!, c: 'choose(0, 1)'}, outcomes: {won: c, lost: otherwise}, maximise: won}",
        "{model: chain, start: {x: 0}, step: {x: d6!}, until: {over: x > 0}}",
        "{model: chain, start: {x: 0, r: 6}, let: {d: d6}, step: {x: x + d, r: d}, until: {over: r < 6}}",
    ],
)
def test_a_condition_far_out_in_a_tail_is_as_precise_as_any(study):
    """After any number of sixes, an exploding die starts afresh."""
    bounds = [1, 91, 151, 169, 601]
    tables, warnings = warned(f"{study[:-1]}, grid: {{k: {bounds}}}, measure: {{far: x given x >= k}}}}")
    assert [metric(tables, "far", k=k) for k in bounds] == [close(k + Fraction(16, 5)) for k in bounds]
    assert warnings == []


def test_a_rare_condition_is_precise_where_best_play_has_no_last_state():
    tables, _ = warned(
        "{model: chain, start: {gold: 0, caught: 0}, let: {take: 'choose(1, 2)'}, until: {over: caught},"
        " maximise: loot, step: {gold: gold + take, caught: d2 == 1},"
        " measure: {loot: gold, far: gold given gold >= 140}}"
    )
    assert metric(tables, "far") == close(142)


def test_a_condition_that_never_holds_is_still_null():
    tables, (warning,) = warned("{model: single_roll, let: {x: 3d6!}, measure: {far: x given x < 3}}")
    assert tables.summary["exact"].isna().all()
    assert "cannot happen" in warning
