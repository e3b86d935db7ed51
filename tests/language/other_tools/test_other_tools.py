"""Rolls from other tools. Every spelling that a refusal offers is accepted, quiet, and means what the message says."""

import functools
import itertools
import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicesweep import ConfigError
from dicesweep.config.load import load_config
from dicesweep.language.syntax.parser import parse
from dicesweep.language.warnings.spellings import doubts_in
from dicesweep.models.roll_checks import check_plain_dice
from language.offers import offers, quiet_mean, spelling_for, table_rows
from support import refusal, say, write_config


def refused(text):
    return refusal({"model": "single_roll", "measure": {"x": text}})


# typed: for each offer in turn, words of its purpose and its mean
READINGS = {
    "5d10>8": {"count": 1, "total": 0.99944, "Roll20": 1.5},
    "3d6>3": {"count": 1.5, "total": 215 / 216, "Roll20": 2},
    "10d6<4": {"count": 5, "total": 0, "Roll20": 20 / 3},
    "2d6>=5+1": {"count": 1 / 3, "total": 26 / 36, "Roll20": 5 / 3},
    "2d6>5 and 2d6>5": {"count": (11 / 36) ** 2, "total": (26 / 36) ** 2},
    "d6r<2": {"Roll20": 4.5, "Foundry": 47 / 12},
    "abs(d6r<2) if 1 else 0": {"Roll20": 4.5, "Foundry": 47 / 12},
    "d20r1": {"once (as in Foundry)": 10.975, "no longer matches (as in Roll20)": 11},
    "8d6r": {"Roll20": 32, "Foundry": 94 / 3},
    "4d6k3": {"highest (as in Roll20 and Foundry)": 15869 / 1296, "lowest": 11347 / 1296},
    "4d6d1": {"highest": 11347 / 1296, "lowest (as in Roll20 and Foundry)": 15869 / 1296},
    "2d6k1 + 2d6k1": {"highest": 161 / 18, "lowest": 91 / 18},
    "d6ro<2": {"does (as in Roll20)": 25 / 6, "not (as in Avrae)": 47 / 12},
    "d6!>4": {"does (as in Roll20)": 7, "does not": 5.25},
    "d6!>(2 + 2)": {"does (as in Roll20)": 7, "does not": 5.25},
    "d6!=3": {"explode": 4.2, "total": 5 / 6},
    "1d20cs>19+5": {"Roll20": 15.5, "Foundry": 5.05},
    "10d20cs>10": {"Roll20": 105, "Foundry": 5},
    "1d20cf<3": {"Roll20": 10.5, "Foundry": 0.1},
    "1d20cs20cs10": {"Roll20": 10.5},
    "3d6x10": {"multiply": 105, "Foundry": 10.5},
    "1d20+5 Roll for Initiative": {"leave the words out": 15.5},
    "2(d6)": {"multiply": 7, "that many rolls": 7},
    "2d{2d6}": {"each die": 14, "AnyDice": 14},
    "2d8r1r3r5r7": {"Roll20": 10, "Foundry": 9.2487793},
    "2d4kh1!": {"just the dice that are kept": 25 / 8 + 7 / 16 * 10 / 3, "Roll20": 25 / 8},
    "2d4!kh1": {"adds to its die": 14 / 3, "Roll20": 25 / 8},
}
# typed: the tool, and the mean there
TRANSLATIONS = {
    "6d10xo10": ("Foundry", 36.3),
    "6d10xo10cs>=8": ("Foundry", 1.98),
    "5d10x10cs>=8": ("Foundry", 5 / 3),
    "5d10cs>=8x=10": ("Foundry", 5 / 3),
    "1d6r1x6": ("Foundry", 47 / 12 + 7 / 36 * 4.2),
    "1d20x<10kh": ("Foundry", 15),
    "4d10min2": ("Foundry", 22.4),
    "4d10max8": ("Foundry", 20.8),
    "3d6even": ("Foundry", 1.5),
    "5d10cs>=6df=1": ("Foundry", 2),
    "3d6sf<3": ("Foundry", 7.5),
    "3d6ms10": ("Foundry", 0.5),
    "4dc": ("Foundry", 2),
    "5d6!p": ("Roll20", 20),
    "5d6!p>5": ("Roll20", 23.75),
    "3d6>3f1": ("Roll20", 1.5),
    "10d6<4f>5": ("Roll20", 10 / 3),
    "8d6sd": ("Roll20", 28),
    "{1d8,1d6}kh1": ("Roll20", 251 / 48),
    "{2d2,1d3}kh1": ("Roll20", 37 / 12),
    "{2d2+1d3}k1": ("Roll20", 9 / 4),
    "{2d2,3,1d2+5}d1": ("Foundry", 9.75),
    "{3d20+5}>21": ("Roll20", 0.75),
    "{2d6!}>4f1": ("Roll20", 0.8),
    "{2d6,1d12}>7": ("Roll20", 13 / 12),
    "ceil(2d6k1/2)": ("Roll20", 88 / 36),
    "8d6mi2": ("Avrae", 88 / 3),
    "4d6e6": ("Avrae", 16.8),
    "4d6pl1": ("Avrae", 15869 / 1296),
    "4d6p1": ("Avrae", 40 / 3),
    "4d6k>2": ("Avrae", 12),
    "(1d4 + 1, 3)kh1": ("Avrae", 3.75),
    "1d20+5 adv": ("Avrae", 18.825),
    "3d6d6": ("AnyDice", 36.75),
    "2@3d6": ("AnyDice", 3.5),
    "{1..3}@4d6": ("AnyDice", 15869 / 1296),
    "{2,3}@4d6": ("AnyDice", 7),
    "[middle 1 of 3d20]": ("AnyDice", 10.5),
    "[highest 2 of 3d6]": ("AnyDice", 203 / 24),
    "[lowest of d6 and d6]": ("AnyDice", 91 / 36),
    "[explode d6]": ("AnyDice", 4.2),
    "output 3d[explode d6]": ("AnyDice", 12.6),
    "[count {8..10} in 5d10]": ("AnyDice", 1.5),
    "[count {1, 3} in 6d6]": ("AnyDice", 2),
    "[3d6 contains 6]": ("AnyDice", 91 / 216),
    "2^3": ("AnyDice", 8),
    "(2d2)^2": ("AnyDice", 9.5),
}


@pytest.mark.parametrize("typed", READINGS)
def test_each_reading_is_offered_and_means_what_it_says(typed):
    offered = offers(refused(typed))
    assert len(offered) == len(READINGS[typed])
    for (text, purpose), (words, mean) in zip(offered, READINGS[typed].items(), strict=True):
        assert words in purpose
        assert quiet_mean(text) == pytest.approx(mean)


@pytest.mark.parametrize("typed", TRANSLATIONS)
def test_another_tools_roll_is_named_and_respelt(typed):
    tool, mean = TRANSLATIONS[typed]
    assert quiet_mean(spelling_for(tool, refused(typed))) == pytest.approx(mean)


@pytest.mark.parametrize(
    ("typed", "tool"),
    [("6d10x2>=9", "Foundry"), ("5d10xo<8x10cs>=8", "Foundry"), ("4d6mt", "Roll20"), ("4d6ra6", "Avrae"),
     ("[maximum of 3d6]", "AnyDice")],
)  # fmt: skip
def test_a_roll_with_no_spelling_is_offered_none(typed, tool):
    message = refused(typed)
    assert f"no short spelling here for what it means in {tool}" in message
    assert "Write" not in message


@pytest.mark.parametrize(("typed", "fix"), [("5d6cs>=n", "cs>=(n)"), ("d6ro<=n", "ro<=(n)"), ("4d6khn", "kh(n)")])
def test_a_name_is_not_taken_for_another_tools_modifier(typed, fix):
    assert refused(typed).splitlines()[0].endswith(f"needs brackets: {fix}.")


@pytest.mark.parametrize(
    ("typed", "bare"),
    [
        ("/r 2d20kl+5", "2d20kl+5"),
        ("!roll 2d20kh [adv]", "2d20kh"),
        ('output d6+10 named "a/b"', "d6+10"),
        ("[[2d6]]", "2d6"),
        ("[[/r 2d6]]", "2d6"),
        ("[[ [[1d4]]d6 + 2[str] ]]", "(1d4)d6 + 2"),
        ("3d6 [fire] + 1d4 [cold]", "3d6 + 1d4"),
        ("3d6 # note", "3d6"),
        ("/roll 1d20+5 \\ +5 for initiative", "1d20+5"),
    ],
)
def test_what_surrounds_a_roll_is_ignored_by_odds_and_refused_in_a_config(typed, bare):
    assert say("odds", typed) == say("odds", bare)
    assert f"Write `{bare}`." in refused(typed)


@pytest.mark.parametrize("line", ["grid: {dice: %s}", "measure: {x: %s}"])
@pytest.mark.parametrize(("typed", "ours"), [("[[2d6]]", "2d6"), ("[highest 2 of 20d10]", "highest(20d10, 2)")])
def test_a_roll_that_yaml_takes_for_a_list_is_still_respelt(tmp_path, line, typed, ours):
    with pytest.raises(ConfigError, match=re.escape(f"`{ours}`")):
        load_config(write_config(tmp_path, f"model: single_roll\n{line % typed}"))


def foundry_mean(count, sides, modifiers):
    """By playing out every roll, with the modifiers in the order written."""
    faces = range(1, sides + 1)

    def play(dice, rest):
        return play_sorted(tuple(sorted(dice)), tuple(rest))

    @functools.cache
    def play_sorted(dice, rest):
        if not rest:
            return Fraction(sum(dice))
        name, symbol, n = rest[0]
        hit = [{"": die == n, "<": die < n, ">": die > n, ">=": die >= n}[symbol] for die in dice]
        missed, ranked = [die for die, is_hit in zip(dice, hit, strict=True) if not is_hit], sorted(dice)
        if name in ("r", "xo"):
            again = list(itertools.product(faces, repeat=sum(hit)))
            return sum(play([*(missed if name == "r" else dice), *new], rest[1:]) for new in again) / len(again)
        after = {
            "k": ranked[-n:], "kl": ranked[:n], "d": ranked[n:], "dh": ranked[:-n], "cs": hit,
            "min": [max(die, n) for die in dice], "max": [min(die, n) for die in dice],
        }  # fmt: skip
        return play(after[name], rest[1:])

    return sum(play(dice, modifiers) for dice in itertools.product(faces, repeat=count)) / sides**count


TESTED = st.sampled_from(["", "<", ">", ">="]), st.integers(2, 3)
PLAIN = st.tuples(st.sampled_from(["k", "kl", "d", "dh", "min", "max"]), st.just(""), st.integers(1, 2))


@given(
    st.lists(PLAIN | st.tuples(st.just("r"), *TESTED), max_size=2),
    st.sampled_from([("min", "", 2), ("r", "", 1), ("xo", "", 4), ("xo", "<", 2)]),
    st.lists(st.tuples(st.just("cs"), *TESTED), max_size=1),
)
def test_foundrys_modifiers_in_any_order(first, foreign, last):
    modifiers = [*first, foreign, *last]
    message = refused("3d4" + "".join(f"{name}{symbol}{n}" for name, symbol, n in modifiers))
    left = 3
    for name, _, n in first:
        left = {"k": min(left, n), "kl": min(left, n), "d": left - n, "dh": left - n}.get(name, left)
    if left > 0:
        assert quiet_mean(spelling_for("Foundry", message)) == pytest.approx(float(foundry_mean(3, 4, modifiers)))
    else:  # a roll that drops every die cannot be what was meant
        assert spelling_for("Foundry", message) is None


MODIFIERS = "k k2 kh1 dl1 d1 r r1 r<2 ro<3 rr>4 ! !! !>4 !p x xo e6 mi2 max5 cs>3 cs6 cf1 df1 f1 >3 <=2 p1 s even ms3"
TERMS = st.builds(
    lambda dice, modifiers: dice + "".join(modifiers),
    st.sampled_from(["d6", "3d6", "(1+2)d6", "{3d6}", "{2d6,d8+1}", "(d6, 2)", "2@3d6", "[explode d6]"]),
    st.lists(st.sampled_from(MODIFIERS.split()), max_size=3),
)


@given(st.sampled_from(["%s", "%s + 2", "/r 2 * %s [x]", "abs(%s)"]), TERMS)
def test_whatever_is_offered_is_accepted(around, term):
    try:
        messages = [doubt.message for doubt in doubts_in(parse(around % term))]
    except ConfigError as error:
        messages = [str(error)]
    for text, _ in (offer for message in messages for offer in offers(message)):
        check_plain_dice(parse(text))


@pytest.mark.parametrize("row", table_rows("Coming from other tools"), ids=lambda row: row[0])
def test_the_page_translates_as_the_messages_do(row):
    expected = quiet_mean(row[-1].strip("`"))
    for tool, cell in zip(("AnyDice", "Roll20", "Foundry", "Avrae"), row[1:], strict=False):
        for typed in re.findall(r"`([^`]+)`", cell):
            try:
                mean = quiet_mean(typed)
            except ConfigError as error:
                mean = quiet_mean(spelling_for(tool, str(error)))
            assert mean == pytest.approx(expected)


@pytest.mark.parametrize("row", table_rows("Spellings that are refused"), ids=lambda row: row[0])
def test_the_page_refuses_what_it_says(row):
    typed, *readings = (cell.strip("`") for cell in row)
    message = refused(typed)
    for reading in readings:
        assert reading in message
        assert quiet_mean(reading) > 0
