"""Spellings that the grammar reads but that are refused, and how they might be mended.

`unreadable` is for text that it cannot read, and `hints` adds what either means in other dice tools.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.language import tree
from dicesweep.language.other_tools.dialects import OURS, OtherNotationError
from dicesweep.language.other_tools.patterns import AMOUNT, BRACKETED, TERM
from dicesweep.language.other_tools.spelling import NoSpellingError
from dicesweep.language.syntax.percent import percent_signs_on_dice

_TESTING_EACH_DIE = ("count", "only", "reroll")
_THOUSANDS = re.compile(r"(?<!\w)([0-9]+),(0[0-9]{2})(?![0-9])")
_LISTED_FACES = re.compile(r"([0-9]*)d\{([^{}]*)\}")
_LISTED_POOL = re.compile(r"(?<!d)\{([^{}]*)\}")
_DICE_AS_FACES = re.compile(r"\b([0-9]*)d\{([0-9]*d[0-9]+)\}")
_BOUND = rf"((?:[^(),<>]|{BRACKETED})+?)(?= +(?:if|else|and|or|for|given)\b| *(?:[),<>]|$))"


class Fix(NamedTuple):
    """An edit that gives one reading: what `pattern` matches at column `at` becomes `replacement`."""

    at: int
    pattern: str
    replacement: str | Callable[[re.Match[str]], str]
    purpose: str  # as in "to reroll once"


class RefusalError(Exception):
    """A problem, and the column that it is at."""

    def __init__(self, problem: str, at: int, *fixes: Fix) -> None:
        self.problem, self.at, self.fixes = problem, at, fixes


class NonsenseError(RefusalError):
    """Text that the grammar has no place for. Its problem is a guess, which gives way if another tool reads it."""


def bare_keep(letter: str, count: int | str, at: int) -> RefusalError:
    verb = "keep" if letter == "k" else "drop"
    alone = f"{letter}(?![<>=])"
    return RefusalError(
        f"dice tools disagree on a bare {letter}{count}.",
        at,
        Fix(at, alone, f"{letter}h", f"to {verb} the highest"),
        Fix(at, alone, f"{letter}l", f"to {verb} the lowest"),
    )


def check_keep(dice: tree.Dice) -> None:
    if not (dice.keeps and dice.explode and dice.explode.kind == "!"):
        return
    at = dice.explode.at
    problem = "dice tools disagree on keeping exploded dice."
    if dice.keeps[0].at < at:
        raise RefusalError(
            problem, at, Fix(dice.at, TERM.pattern, _as_written, "to explode just the dice that are kept")
        )
    raise RefusalError(problem, at, Fix(at, "!", "!!", "so that each extra roll adds to its die"))


def _as_written(term: re.Match[str]) -> str:
    try:
        return OURS.spell_term(term)
    except (NoSpellingError, OtherNotationError):
        return term[0]


def check_trigger(kind: str, symbol: str, bound: tree.Node, at: int) -> None:
    if kind == "r":
        once, always = "to reroll once", "to reroll until it no longer matches"
        raise RefusalError("dice tools disagree on a bare r.", at, Fix(at, "r", "ro", once), Fix(at, "r", "rr", always))
    if symbol in ("<", ">"):
        if kind == "cs":
            raise RefusalError(f"dice tools disagree on cs{symbol}.", at)
        step = 1 if symbol == ">" else -1
        strict = str(bound.value + step) if isinstance(bound, tree.Number) else rf"(\1 {'+' if step > 0 else '-'} 1)"
        pattern = rf"{kind}{symbol}([-+]?{AMOUNT})"
        raise RefusalError(
            f"dice tools disagree on whether {kind}{symbol} includes its bound.",
            at,
            Fix(at, pattern, rf"{kind}{symbol}=\1", "if it does"),
            Fix(at, pattern, f"{kind}{symbol}={strict}", "if it does not"),
        )
    if kind.startswith("!") and symbol == "=":
        raise RefusalError(
            f"{kind}= has two readings.",
            at,
            Fix(at, f"{kind}=", kind, "to explode on that face"),
            Fix(at, f"{kind}=", f"{kind[1:]} != ", "to compare the total"),
        )


def tests_of_each_die(root: tree.Node) -> list[tree.Node]:
    calls = (node for node in root.walk() if isinstance(node, tree.Call) and node.function in _TESTING_EACH_DIE)
    return [call.arguments[0] for call in calls if call.arguments]


def touching_comparisons(root: tree.Node, text: str) -> Iterator[tuple[tree.Dice, tree.Operation]]:
    """Dice with a comparison right after them, which Roll20 reads as a modifier. Inside count() it is clear."""
    clear = set(map(id, tests_of_each_die(root)))
    for node in root.walk():
        if not isinstance(node, tree.Comparison) or id(node) in clear:
            continue
        for left, link in zip(node.operands, node.rest, strict=False):
            while isinstance(left, tree.Arithmetic):
                left = left.rest[-1].operand
            term = text[left.at : link.at]
            touches = not term.endswith(" ") and term.count("(") == term.count(")")
            if isinstance(left, tree.Dice) and touches and not left.successes:
                yield left, link


def check_comparisons(root: tree.Node, text: str) -> None:
    """`5d10>=8` counts dice in some tools and compares the total in others."""
    several = [(dice, link) for dice, link in touching_comparisons(root, text) if not dice.is_one_die]
    if not several:
        return
    dice, link = min(several, key=lambda pair: pair[0].at)
    pattern = rf"({re.escape(text[dice.at : link.at])})(?:[<>=!]=|[<>≥≤≠]) *{_BOUND}"
    as_modifier = link.symbol in (">=", "<=") and isinstance(link.operand, tree.Number)
    count = rf"\1cs{link.symbol}\2" if as_modifier else rf"count(\1 {link.symbol} \2)"
    raise RefusalError(
        "dice tools disagree on a comparison that touches its dice.",
        link.at,
        Fix(dice.at, pattern, count, "to count the dice that pass"),
        Fix(dice.at, pattern, rf"\1 {link.symbol} \2", "to compare the total"),
    )


def check_over(root: tree.Node) -> None:
    for node in root.walk():
        if isinstance(node, tree.Over):
            raise RefusalError("a rule sees one cell. `over` belongs in `derive`, `find` and `expect`.", node.at)


def check_thousands(text: str) -> None:
    """min(1,000, x) would be the least of 1, 0 and x."""
    if split := _THOUSANDS.search(text):
        fixes = f"{split[1]}{split[2]} for one number, or {split[1]}, {int(split[2])} for two"
        raise RefusalError(f"a comma separates values here. Write {fixes}.", split.end(1))


def check_percentages(text: str) -> None:
    """`d100% + luck` must not be read as what remains when the roll is divided by +luck."""
    if signs := percent_signs_on_dice(text):
        problem = "dice count in whole numbers, so they take no percent sign."
        raise RefusalError(problem, signs[0], Fix(signs[0], "%", "", "to count in points"))


def check_faces(text: str) -> None:
    """2d{2d6} would be a die that shows the symbol d6 twice, and {2d6} a card that does."""
    for listed in _LISTED_POOL.finditer(text):
        if re.search(r"\b[0-9]*d[0-9]+", re.sub(BRACKETED, "", listed[1])):
            raise NonsenseError("{...} lists cards, not dice. Join dice with pool(a, b).", listed.start())
    for listed in _LISTED_FACES.finditer(text):
        if re.search(r"\b[0-9]*d[0-9]+\b", re.sub(BRACKETED, "", listed[2])):
            roll = rf"repeat({listed[1] or 1}, \2)"
            fix = Fix(listed.start(), _DICE_AS_FACES.pattern, roll, "to roll it for each die")
            raise RefusalError("a listed face cannot be dice.", listed.start(2), fix)


def check_depth(root: tree.Node, text: str) -> None:
    too_deep = f"this is nested past the limit of {limits.EXPRESSION_DEPTH} levels."
    if len(text) <= limits.EXPRESSION_DEPTH:
        return
    brackets = 0
    for at, char in enumerate(text):
        brackets += (char == "(") - (char == ")")
        if brackets > limits.EXPRESSION_DEPTH:
            raise RefusalError(too_deep, at)
    for node, depth in root.walk_with_depths():
        if depth > limits.EXPRESSION_DEPTH:
            raise RefusalError(too_deep, node.at)
