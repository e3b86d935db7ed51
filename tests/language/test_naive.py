"""The naive interpreter against figures worked out elsewhere, and dicesweep against it on rules written by hand."""

import re
from fractions import Fraction

import pytest

import naive
from dicesweep import sweep
from language.naive_comparison import assert_same_results
from support import ROOT, from_yaml

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# These take the interpreter from seconds to hours.
TOO_SLOW = ("!!", "size(3d6!)", "d10!", "repeat(6,", "6d10cs", "without(4d6", "reroll(5d6", "beats(", "> d6)")


def examples_in_the_manual():
    page = (ROOT / "docs" / "language.md").read_text(encoding="utf-8")
    found = re.findall(r"^\|.*`([^`]+)` \| ([\d.]+%?) \|$", page, re.M)
    found += re.findall(r"^\| `([^`]+)` \| [^|]+ \| ([\d.]+%?) \|$", page, re.M)
    return [(text, figure) for text, figure in found if not any(slow in text for slow in TOO_SLOW)]


def test_the_interpreter_gives_the_figures_of_the_manual():
    examples = examples_in_the_manual()
    assert len(examples) > 30
    for text, figure in examples:
        (answer,) = naive.solve({"model": "single_roll", "measure": {"x": text}})
        expected, error = (float(figure[:-1]) / 100, 0.00051) if "%" in figure else (float(figure), 0.0051)
        assert answer.means["x"] == pytest.approx(expected, abs=error), text


def roll(measure, **sections):
    return {"model": "single_roll", "let": {"p": "4d6"}, "measure": {"x": measure}} | sections


TWO_CARDS = {"let": {}, "decks": {"deck": [1, 2]}}
# Each figure is worked out by hand.
BY_HAND = {
    # A quarter, and then half of the other three quarters.
    "a draw after or": (roll("d4 == 1 or draw(1, deck) == 2", **TWO_CARDS), "5/8"),
    "a draw after and": (roll("d4 == 1 and draw(1, deck) == 2", **TWO_CARDS), "1/8"),
    "a draw that or skips": (roll("(d4 == 1 or draw(1, deck) > 0) * size(left(deck))", **TWO_CARDS), "5/4"),
    "each die in a definition": (roll("count(p == 1 or hits(p))", define={"hits(n)": "n >= 5"}), "2"),
    "each die in a function": (roll("count(p == 6 or abs(p - 2) <= 1)"), "8/3"),
    "an argument tested twice": (roll("ends(p)", define={"ends(q)": "count(q == 1 or q == 6)"}), "4/3"),
    # The higher of two d3 is 1, 2 or 3 in 1, 3 and 5 ways.
    "an argument repeated": (roll("best(d3)", define={"best(q)": "highest(repeat(2, q))"}), "22/9"),
    "a table's row tested": (roll("count(row(d2) > 1)", define={"row": {1: "2d3", 2: 1}}), "2/3"),
    "keep it or roll again": (
        roll("d6 if again else first", let={"first": "d6", "again": "choose(no, yes)"}, maximise="x"),
        "17/4",
    ),
    # The gambler's ruin: with a fair coin, 1 grows to 4 a quarter of the time.
    "a loop": (
        from_yaml("{model: chain, start: {n: 1}, step: {n: n + 2 * d2 - 3}, until: {x: n == 4, ruin: n == 0}}"),
        "1/4",
    ),
    # Whoever takes the last of five stones wins, and the first player can leave three.
    "two players": (
        from_yaml("""
            model: chain
            start: {stones: 5, theirs: 0}
            let: {take: 'choose(1..min(2, stones))'}
            step: {stones: stones - take, theirs: 1 - theirs}
            until: {x: stones == 0 and theirs, lost: stones == 0}
            maximise: x
            opponent_chooses: {take: theirs}
        """),
        "1",
    ),
}


@pytest.mark.parametrize(("study", "expected"), BY_HAND.values(), ids=BY_HAND)
def test_both_give_what_is_worked_out_by_hand(study, expected):
    answers = naive.solve(study)
    assert answers[0].means["x"] == Fraction(expected)
    assert_same_results(study, sweep(study, trials=1000), answers)


def test_the_interpreter_shares_no_code_with_dicesweep():
    for path in (ROOT / "tests" / "naive").glob("*.py"):
        imported = re.findall(r"^\s*(?:from|import) (\w+)", path.read_text(encoding="utf-8"), re.M)
        assert not {"dicesweep", "support"} & set(imported), path
