"""Why a spelling is refused. Where dice tools disagree on one, the message offers both readings."""

import re

from dicesweep import limits
from dicesweep.dice import tree
from dicesweep.errors import quote, unknown

# function: (fewest arguments, most, an example)
_FUNCTIONS = {
    "min": (2, None, "min(a, b)"),
    "max": (2, None, "max(a, b)"),
    "abs": (1, 1, "abs(a - b)"),
    "count": (1, 1, "count(p >= 8)"),
    "pool": (1, None, "pool(d8, d6)"),
    "highest": (1, 2, "highest(p) or highest(p, 2); to compare numbers, write max(a, b)"),
    "lowest": (1, 2, "lowest(p) or lowest(p, 2); to compare numbers, write min(a, b)"),
    "nth": (2, 2, "nth(p, 2)"),
    "matches": (1, 1, "matches(p)"),
    "run": (1, 1, "run(p)"),
}
_NAME_IN_DICE = re.compile(r"(?<=[0-9)])(d(?![hlf])|[kd][hl]|(?:r[or]|cs|!!?)[<>]?=?)([^\W\d]\w*)")
_HINTS = (
    (r"= ?", "To compare, write ==. To name a roll, put it under `let`."),
    (r"\.[0-9]", "Only whole numbers are allowed; / rounds down."),
    (r"/", "One / divides, and rounds down."),
    (r"&", "Write `and`."),
    (r"\|", "Write `or`."),
    (r"[\"'‘’“”]", "Leave out the quotation marks."),
    (r"x[0-9<>=o]*(\W|$)", "To explode, write d6!. To multiply, write *."),
    (r"(d[0-9%f{(]|k[hl]|d[hl]|r[or]|cs|!)", "A dice term holds no spaces, and a named count needs brackets: (n)d6."),
    (r",", "Separate values go in a list: [1, 2, 3]. Write thousands with no comma."),
    (r"[^\W\d]", "An expression holds only dice, numbers and names; put any description in a label."),
)


class RefusalError(Exception):
    """A problem, and the column that it is at."""

    def __init__(self, problem: str, at: int) -> None:
        self.problem, self.at = problem, at


def bare_keep(letter: str, count: int | str, at: int) -> RefusalError:
    verb = "keep" if letter == "k" else "drop"
    fixes = f"{letter}h{count} to {verb} the highest, or {letter}l{count} to {verb} the lowest"
    return RefusalError(f"dice tools disagree on a bare {letter}. Write {fixes}.", at)


def check_keep(dice: tree.Dice) -> None:
    if dice.keeps and dice.explode and dice.explode.kind == "!":
        raise RefusalError(
            "dice tools disagree on keeping exploded dice. Write !! so that each extra roll adds to its die, "
            "as in 4d6!!kh3, or leave out the keep to count every extra roll, as in 4d6!.",
            dice.explode.at,
        )


def check_trigger(kind: str, symbol: str, bound: tree.Node, at: int) -> None:
    n = bound.value if isinstance(bound, tree.Number) else "(n)"
    if kind == "r":
        fixes = f"ro{symbol}{n} to reroll once, or rr{symbol}{n} to reroll until it no longer matches"
        raise RefusalError(f"dice tools disagree on a bare r. Write {fixes}.", at)
    if symbol in ("<", ">"):
        step = 1 if symbol == ">" else -1
        strict = n + step if isinstance(n, int) else f"(n{step:+})"
        fixes = f"{kind}{symbol}={n} if it does, or {kind}{symbol}={strict} if it does not"
        raise RefusalError(f"dice tools disagree on whether {kind}{symbol}{n} includes {n}. Write {fixes}.", at)
    if kind.startswith("!") and symbol == "=":
        fixes = f"{kind}{n} to explode on {n}, or put spaces around != to compare the total"
        raise RefusalError(f"{kind}={n} has two readings. Write {fixes}, as in d6 != {n}.", at)


def check_call(function: str, arguments: tuple[tree.Node, ...], at: int) -> None:
    if function not in _FUNCTIONS:
        if function in ("floor", "ceil", "round"):
            raise RefusalError(f"there is no {function}: x / 2 rounds down, and (x + 1) / 2 rounds up.", at)
        if function.endswith("d"):
            raise RefusalError(f"a named count needs brackets: ({function[:-1]})d(...).", at)
        raise RefusalError(unknown("function", function, _FUNCTIONS), at)
    fewest, most, example = _FUNCTIONS[function]
    if function in ("min", "max") and len(arguments) == 1:
        of_pool = "highest" if function == "max" else "lowest"
        fixes = f"{of_pool}(2d20) for the {of_pool} die, or {function}(d20, d20) to compare separate numbers"
        raise RefusalError(f"dice tools disagree on {function} of one thing. Write {fixes}.", at)
    first = arguments[0]
    is_test = isinstance(first, tree.Comparison) and len(first.rest) <= 2
    if not fewest <= len(arguments) <= (most or len(arguments)) or (function == "count" and not is_test):
        raise RefusalError(f"{function} is written like this: {example}.", at)


def check_comparisons(root: tree.Node, text: str) -> None:
    """`5d10>=8` counts dice in some tools and compares the total in others. Inside count() it is clear."""
    nodes = list(root.walk())
    counted = {id(node.arguments[0]) for node in nodes if isinstance(node, tree.Call) and node.function == "count"}
    for node in nodes:
        if not isinstance(node, tree.Comparison) or id(node) in counted:
            continue
        for left, link in zip(node.operands, node.rest, strict=False):
            while isinstance(left, tree.Arithmetic):
                left = left.rest[-1].operand
            term = text[left.at : link.at]
            touches = not term.endswith(" ") and term.count("(") == term.count(")")
            if isinstance(left, tree.Dice) and touches and not left.successes and not left.is_one_die:
                bound = link.operand.value if isinstance(link.operand, tree.Number) else "..."
                count = f"count({term} {link.symbol} {bound})"
                if link.symbol in (">=", "<=") and isinstance(bound, int):
                    count = f"{term}cs{link.symbol}{bound}"
                fixes = f"{count} to count dice, or {term} {link.symbol} {bound}, with spaces, to compare the total"
                raise RefusalError(f"dice tools disagree on this. Write {fixes}.", link.at)


def check_thousands(text: str) -> None:
    """min(1,000, x) would be the least of 1, 0 and x."""
    if split := re.search(r"(?<!\w)([0-9]+),(0[0-9]{2})(?![0-9])", text):
        fixes = f"{split[1]}{split[2]} for one number, or {split[1]}, {int(split[2])} for two"
        raise RefusalError(f"a comma separates values here. Write {fixes}.", split.end(1))


def check_depth(root: tree.Node, text: str) -> None:
    too_deep = f"this is nested past the limit of {limits.EXPRESSION_DEPTH} levels."
    if len(text) <= limits.EXPRESSION_DEPTH:
        return
    brackets = 0
    for at, char in enumerate(text):
        brackets += (char == "(") - (char == ")")
        if brackets > limits.EXPRESSION_DEPTH:
            raise RefusalError(too_deep, at)
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > limits.EXPRESSION_DEPTH:
            raise RefusalError(too_deep, node.at)
        pending.extend((child, depth + (not isinstance(child, tree.Operation))) for child in node.children())


def cut_short(text: str) -> RefusalError:
    hint = "If YAML split it at a comma, put it in quotes." if text.count("(") > text.count(")") else ""
    return RefusalError(f"the expression stops too soon. {hint}".strip(), len(text.rstrip()))


def unexpected(text: str, at: int) -> RefusalError:
    if (drop := re.match(r"d([0-9]+)", text[at:])) and text[:at][-1:].isdigit():
        return bare_keep("d", drop[1], at)
    for named in _NAME_IN_DICE.finditer(text):
        if named.start() <= at < named.end():
            return RefusalError(f"a name within a dice term needs brackets: {named[1]}({named[2]}).", named.start(2))
    found = re.match(r"\w+|.", text[at:], re.DOTALL)
    hint = next((hint for pattern, hint in _HINTS if re.match(pattern, text[at:])), "")
    return RefusalError(f"{quote(found[0] if found else '')} makes no sense here. {hint}".strip(), at)
