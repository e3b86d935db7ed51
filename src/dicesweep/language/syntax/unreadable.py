"""What to say where the grammar stops: a guess, from the text alone, at the slip that was made."""

import re

from dicesweep.common.errors import quote
from dicesweep.language.other_tools.patterns import BRACKETED
from dicesweep.language.syntax.brackets import unpaired_bracket
from dicesweep.language.syntax.refusals import Fix, NonsenseError, RefusalError, bare_keep

_NAME_IN_DICE = re.compile(r"(?<=[0-9)])(d(?![hlf])|[kd][hl]|(?:r[or]|cs|!!?)[<>]?=?)([^\W\d]\w*)")
# What makes no sense only because a bracket before it is missing.
_AFTER_A_BRACKET = re.compile(r"[-,:)}+*/%<>]|[=!]=|\.\.|(?:if|else|and|or|for|given)\b")
_ONE_OF = r"(not +)?in *[(\[{0-9]|between +[0-9]"
_HINTS = (
    (r"= ?", "To compare, write ==. To name a roll, put it under `let`."),
    (r"\.[0-9]", "Dice take only whole numbers."),
    (r"/", "One / divides, and rounds down."),
    (r"&", "Write `and`."),
    (r"\|", "Write `or`."),
    (r"[\"'‘’“”]", 'A word stands between two quotation marks, as in class == "Rogue".'),
    (r"[@?%]\{|@[^\W\d]", "In place of a character's attribute or a query, write its number, or the name of an axis."),
    (r"\^|\*", "There are no powers. To multiply, write one *."),
    (
        r"(d[0-9%f{(]|(k[hl]|d[hl]|r[or]|cs)(?![a-z]{2})|!)",
        "A dice term holds no spaces, and a named count needs brackets: (n)d6.",
    ),
    (r",", "Separate values go in a list: [1, 2, 3]. Write thousands with no comma."),
    (_ONE_OF, "Name the roll, and test each value, as in `x == 7 or x == 11`, or a range, as in `7 <= x <= 11`."),
    (r"(not +)?in +[^\W\d]", "To look in a pool, write count(dice == 6) > 0, or hand.gold > 0 for a symbol."),
    (r"[^\W\d]", "An expression holds only dice, numbers and names; put any description in a label."),
)


_FORMULA_HINTS = (
    (
        r"over\b",
        "`over` goes once within a function's brackets, as in average(win over foe) or max(win over class, foe).",
    ),
    (r"=[<>]", "write >= or <=."),
    (r"=", "write == to compare."),
    (r",[0-9]", "write a number with no comma, as in 0.5 or 1000."),
    (r"[*^]", "a formula has no powers. Write x * x."),
    (r"&|\|", "write `and` or `or`."),
)


def in_rule(text: str, at: int) -> RefusalError:
    return _cut_short(text) if at == len(text) else _unexpected(text, at)


def in_formula(text: str, at: int) -> RefusalError:
    ended = "the formula ends too soon" if at == len(text) else ""
    if bracket := unpaired_bracket(text, at):
        return RefusalError(f"{ended}: {bracket.problem}" if ended else bracket.problem, bracket.at)
    if ended:
        return RefusalError(f"{ended}. Each sign needs a value after it, and `if` an `else`.", at)
    hints = (hint for clue, hint in _FORMULA_HINTS if re.match(clue, text[at:]))
    return RefusalError(next(hints, "this makes no sense here."), at)


def _cut_short(text: str) -> RefusalError:
    if bracket := unpaired_bracket(text, len(text)):
        return RefusalError(bracket.problem, bracket.at)
    return RefusalError("the expression stops too soon.", len(text.rstrip()))


def _with_two_readings(text: str, at: int) -> RefusalError | None:
    """Slips that have a likely meaning of their own, beside any in another tool."""
    before = text[:at]
    if (drop := re.match(r"d([0-9]{1,15})", text[at:])) and (dice := re.search(r"([0-9]{0,15})d[0-9]+$", before)):
        if int(drop[1]) < int(dice[1] or 1):
            return bare_keep("d", drop[1], at)
        return NonsenseError("a rolled number of dice needs brackets: (3d6)d6.", at)
    if text[at : at + 1] == "(" and (times := re.search(r"(?<![\w)])[0-9]+ *$", before)):
        pattern = rf"([0-9]+) *(?={BRACKETED})\(((?:[^()]|{BRACKETED})*)\)"
        return RefusalError(
            "a number before a bracket has two readings.",
            at,
            Fix(times.start(), pattern, r"\1 * (\2)", "to multiply one roll"),
            Fix(times.start(), pattern, r"repeat(\1, \2)", "to add up that many rolls"),
        )
    if spaced := re.search(r"(?<=[0-9]) +% *$", before):
        return RefusalError(
            "a percent sign touches its number.", at, Fix(spaced.start(), " +%", "%", "for a percentage")
        )
    if re.match(r"x *[0-9(]", text[at:]) and not re.match(r"x[0-9]+[<>=a-z]", text[at:]):
        return RefusalError("x does not multiply here.", at, Fix(len(before.rstrip()), " *x *", " * ", "to multiply"))
    if re.search(r"\{[^{}]*\.\. *-?[0-9]+ +$", before) and re.match(r"[^\W\d]", text[at:]):
        return RefusalError(
            "a range takes its symbols after `with`.", at, Fix(at, "", "with ", "for numbers and symbols")
        )
    return None


def _unexpected(text: str, at: int) -> RefusalError:
    if refusal := _with_two_readings(text, at):
        return refusal
    for named in _NAME_IN_DICE.finditer(text):
        if named.start() <= at < named.end():
            return NonsenseError(f"a name within a dice term needs brackets: {named[1]}({named[2]}).", named.start(2))
    if _AFTER_A_BRACKET.match(text, at) and (bracket := unpaired_bracket(text, at)):
        return RefusalError(bracket.problem, bracket.at)
    found = re.match(r"\w+|.", text[at:], re.DOTALL)
    hint = next((hint for pattern, hint in _HINTS if re.match(pattern, text[at:])), "")
    problem = f"{quote(found[0] if found else '')} makes no sense here. {hint}".strip()
    if text[:at].endswith(" ") and re.match(rf"(?!{_ONE_OF})[^\W\d]{{3}}", text[at:]):
        return NonsenseError(problem, at, Fix(at, r"[^-+*/%<>=()0-9]+$", "", "to leave the words out"))
    return NonsenseError(problem, at)
