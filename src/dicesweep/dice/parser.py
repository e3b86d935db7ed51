"""Text to syntax tree. Spellings on which dice tools disagree are refused, with both readings."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from lark import Lark, Token, UnexpectedInput

from dicesweep import limits
from dicesweep.dice import tree
from dicesweep.errors import ConfigError, quote, unknown
from dicesweep.text import plain

KEYWORDS = ("if", "else", "and", "or", "not")
# function: (fewest arguments, most, an example)
FUNCTIONS = {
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
_SYMBOLS = {"≥": ">=", "≤": "<=", "≠": "!="}
_SPECIAL_SIDES = {"%": tree.Number(100), "f": tree.Faces(((-1, 1), (0, 1), (1, 1)))}
_SLOTS = {"ro": "reroll", "rr": "reroll", "!": "explode", "!!": "explode", "cs": "successes"}
# A grid may list hundreds of these, and the grammar takes longer to read one than the solver takes to solve it.
_COMMON_DICE = re.compile(r"([0-9]{0,6})d([0-9]{1,6})(?:([kd][hl])([0-9]{1,6}))?")
_HINTS = (
    (r"= ?", "To compare, write ==. To name a roll, put it under `let`."),
    (r"\.[0-9]", "Only whole numbers are allowed; / rounds down."),
    (r"&", "Write `and`."),
    (r"\|", "Write `or`."),
    (r"[\"'‘’“”]", "Leave out the quotation marks."),
    (r"x[0-9<>=o]*(\W|$)", "To explode, write d6!. To multiply, write *."),
    (r"(d[0-9%f{(]|k[hl]|d[hl]|r[or]|cs|!)", "A dice term holds no spaces, and a named count needs brackets: (n)d6."),
    (r",", "Separate values go in a list: [1, 2, 3]. Write thousands with no comma."),
    (r"[^\W\d]", "An expression holds only dice, numbers and names; put any description in a label."),
)


class _Part(NamedTuple):
    """A node and the stretch of text that it came from."""

    node: Any
    start: int
    end: int


class _RefusalError(Exception):
    def __init__(self, problem: str, at: int) -> None:
        self.problem, self.at = problem, at


def _token(token: Token) -> _Part:
    start = token.start_pos or 0
    return _Part(str(token), start, start + len(token))


def _number(token: Token) -> int:
    digits = token.replace("_", "").lstrip("0") or "0"
    if len(digits) > 16 or int(digits) > limits.NUMBER:
        raise _RefusalError("this number is past the limit of ±2^53.", _token(token).start)
    return int(digits)


class _Builder:
    """Lark calls one method per grammar rule, as it parses."""

    def number(self, items: list[Token]) -> _Part:
        _, start, end = _token(items[0])
        return _Part(tree.Number(_number(items[0]), at=start), start, end)

    def signed_number(self, items: list[Token]) -> _Part:
        return self.signed([items[0], self.number(items[1:])])

    def name(self, items: list[Token]) -> _Part:
        name, start, end = _token(items[0])
        return _Part(tree.Name(name, at=start), start, end)

    def group(self, items: list[Any]) -> _Part:
        return _Part(items[1].node, _token(items[0]).start, _token(items[2]).end)

    def signed(self, items: list[Any]) -> _Part:
        (sign, at, _), operand = _token(items[0]), items[1]
        if isinstance(operand.node, tree.Number):
            value = -operand.node.value if sign == "-" else operand.node.value
            return _Part(tree.Number(value, at=at), at, operand.end)
        link = tree.Operation(sign, operand.node, at=at)
        return _Part(tree.Arithmetic(tree.Number(0), (link,), at=at), at, operand.end)

    def _chain(self, kind: type[tree.Arithmetic | tree.Comparison], items: list[Any]) -> _Part:
        links = tuple(
            tree.Operation(_SYMBOLS.get(symbol, str(symbol)), operand.node, at=_token(symbol).start)
            for symbol, operand in zip(items[1::2], items[2::2], strict=True)
        )
        return _Part(kind(items[0].node, links, at=items[0].start), items[0].start, items[-1].end)

    def sum(self, items: list[Any]) -> _Part:
        return self._chain(tree.Arithmetic, items)

    product = sum

    def comparison(self, items: list[Any]) -> _Part:
        return self._chain(tree.Comparison, items)

    def _logic(self, word: str, items: list[_Part]) -> _Part:
        node = tree.Logic(word, tuple(item.node for item in items), at=items[0].start)
        return _Part(node, items[0].start, items[-1].end)

    def any_of(self, items: list[_Part]) -> _Part:
        return self._logic("or", items)

    def all_of(self, items: list[_Part]) -> _Part:
        return self._logic("and", items)

    def negated(self, items: list[Any]) -> _Part:
        start = _token(items[0]).start
        return _Part(tree.Not(items[1].node, at=start), start, items[1].end)

    def choice(self, items: list[_Part]) -> _Part:
        yes, condition, no = items
        return _Part(tree.Choice(condition.node, yes.node, no.node, at=yes.start), yes.start, no.end)

    def call(self, items: list[Any]) -> _Part:
        function, start, _ = _token(items[0])
        arguments = tuple(item.node for item in items[2:-1])
        _check_call(function, arguments, start)
        return _Part(tree.Call(function, arguments, at=start), start, _token(items[-1]).end)

    def special_sides(self, items: list[Token]) -> _Part:
        sides, start, end = _token(items[0])
        return _Part(_SPECIAL_SIDES[sides], start, end)

    def face(self, items: list[Any]) -> tuple[int, int]:
        sign, face, sides = items
        return -_number(face) if sign == "-" else _number(face), 1 if sides is None else _number(sides)

    def faces(self, items: list[Any]) -> _Part:
        start = _token(items[0]).start
        sides: Counter[int] = Counter()
        for face, count in items[1:-1]:
            sides[face] += count
        if not 1 <= sides.total() <= limits.SIDES:
            raise _RefusalError(f"a die has from 1 to {limits.SIDES:,} sides.", start)
        return _Part(tree.Faces(tuple(sorted((+sides).items())), at=start), start, _token(items[-1]).end)

    def keep(self, items: list[Any]) -> _Part:
        (kind, start, end), count = _token(items[0]), items[1]
        if len(kind) == 1:
            raise _bare_keep(kind, count.node.value if count and isinstance(count.node, tree.Number) else "", start)
        if count is None:
            return _Part(tree.Keep(kind, tree.Number(1), at=start), start, end)
        _no_spaces([_token(items[0]), count])
        return _Part(tree.Keep(kind, count.node, at=start), start, count.end)

    def trigger(self, items: list[Any]) -> _Part:
        (typed, start, end), bound = _token(items[0]), items[1]
        kind = typed.rstrip("<>=≥≤")
        symbol = typed.removeprefix(kind)
        if bound is None:
            return _Part(tree.Trigger(kind, "==", None, at=start), start, end)
        _check_trigger(kind, symbol, bound.node, start)
        _no_spaces([_token(items[0]), bound])
        symbol = "==" if symbol in ("", "=") else _SYMBOLS.get(symbol, symbol)
        return _Part(tree.Trigger(kind, symbol, bound.node, at=start), start, bound.end)

    def dice(self, items: list[Any]) -> _Part:
        parts = [_token(item) if isinstance(item, Token) else item for item in items]
        _no_spaces(parts)
        has_count = parts[0].node != "d"
        sides, *modifiers = (part.node for part in parts[1 + has_count :])
        node = tree.Dice(parts[0].node if has_count else tree.Number(1), sides, at=parts[0].start)
        for modifier in modifiers:
            node = _modified(node, modifier)
        if node.keeps and node.explode and node.explode.kind == "!":
            raise _RefusalError(
                "dice tools disagree on keeping exploded dice. Write !! so that each extra roll adds to its die, "
                "as in 4d6!!kh3, or leave out the keep to count every extra roll, as in 4d6!.",
                node.explode.at,
            )
        return _Part(node, parts[0].start, parts[-1].end)


def _bare_keep(letter: str, count: int | str, at: int) -> _RefusalError:
    verb = "keep" if letter == "k" else "drop"
    fixes = f"{letter}h{count} to {verb} the highest, or {letter}l{count} to {verb} the lowest"
    return _RefusalError(f"dice tools disagree on a bare {letter}. Write {fixes}.", at)


def _no_spaces(parts: list[_Part]) -> None:
    for before, after in pairwise(parts):
        if before.end != after.start:
            raise _RefusalError("a dice term holds no spaces. Close this gap, or put an operator in it.", before.end)


def _modified(dice: tree.Dice, modifier: tree.Keep | tree.Trigger) -> tree.Dice:
    if isinstance(modifier, tree.Keep):
        return replace(dice, keeps=(*dice.keeps, modifier))
    slot = _SLOTS[modifier.kind]
    if getattr(dice, slot):
        raise _RefusalError("a dice term takes one reroll, one explosion and one count at most.", modifier.at)
    change: dict[str, Any] = {slot: modifier}
    return replace(dice, **change)


def _check_trigger(kind: str, symbol: str, bound: tree.Node, at: int) -> None:
    n = bound.value if isinstance(bound, tree.Number) else "(n)"
    if kind == "r":
        fixes = f"ro{symbol}{n} to reroll once, or rr{symbol}{n} to reroll until it no longer matches"
        raise _RefusalError(f"dice tools disagree on a bare r. Write {fixes}.", at)
    if symbol in ("<", ">"):
        step = 1 if symbol == ">" else -1
        strict = n + step if isinstance(n, int) else f"(n{step:+})"
        fixes = f"{kind}{symbol}={n} if it does, or {kind}{symbol}={strict} if it does not"
        raise _RefusalError(f"dice tools disagree on whether {kind}{symbol}{n} includes {n}. Write {fixes}.", at)
    if kind.startswith("!") and symbol == "=":
        fixes = f"{kind}{n} to explode on {n}, or put spaces around != to compare the total"
        raise _RefusalError(f"{kind}={n} has two readings. Write {fixes}, as in d6 != {n}.", at)


def _check_call(function: str, arguments: tuple[tree.Node, ...], at: int) -> None:
    if function not in FUNCTIONS:
        if function.endswith("d"):
            raise _RefusalError(f"a named count needs brackets: ({function[:-1]})d(...).", at)
        raise _RefusalError(unknown("function", function, FUNCTIONS), at)
    fewest, most, example = FUNCTIONS[function]
    if function in ("min", "max") and len(arguments) == 1:
        of_pool = "highest" if function == "max" else "lowest"
        fixes = f"{of_pool}(2d20) for the {of_pool} die, or {function}(d20, d20) to compare separate numbers"
        raise _RefusalError(f"dice tools disagree on {function} of one thing. Write {fixes}.", at)
    first = arguments[0]
    is_test = isinstance(first, tree.Comparison) and len(first.rest) <= 2
    if not fewest <= len(arguments) <= (most or len(arguments)) or (function == "count" and not is_test):
        raise _RefusalError(f"{function} is written like this: {example}.", at)


def _check_comparisons(root: tree.Node, text: str) -> None:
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
            if isinstance(left, tree.Dice) and touches and not left.successes and not _is_one_die(left):
                bound = link.operand.value if isinstance(link.operand, tree.Number) else "..."
                count = f"count({term} {link.symbol} {bound})"
                if link.symbol in (">=", "<=") and isinstance(bound, int):
                    count = f"{term}cs{link.symbol}{bound}"
                fixes = f"{count} to count dice, or {term} {link.symbol} {bound}, with spaces, to compare the total"
                raise _RefusalError(f"dice tools disagree on this. Write {fixes}.", link.at)


def _is_one_die(dice: tree.Dice) -> bool:
    one = tree.Number(1)
    adds_dice = dice.explode is not None and dice.explode.kind == "!"
    return not adds_dice and (dice.count == one or any(k.kind[0] == "k" and k.count == one for k in dice.keeps))


def _check_depth(root: tree.Node, text: str) -> None:
    too_deep = f"this is nested past the limit of {limits.EXPRESSION_DEPTH} levels."
    if len(text) <= limits.EXPRESSION_DEPTH:
        return
    brackets = 0
    for at, char in enumerate(text):
        brackets += (char == "(") - (char == ")")
        if brackets > limits.EXPRESSION_DEPTH:
            raise _RefusalError(too_deep, at)
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > limits.EXPRESSION_DEPTH:
            raise _RefusalError(too_deep, node.at)
        pending.extend((child, depth + (not isinstance(child, tree.Operation))) for child in node.children())


def _syntax_error(error: UnexpectedInput, text: str) -> _RefusalError:
    if getattr(getattr(error, "token", None), "type", None) == "$END":
        hint = "If YAML split it at a comma, put it in quotes." if text.count("(") > text.count(")") else ""
        return _RefusalError(f"the expression stops too soon. {hint}".strip(), len(text.rstrip()))
    at = error.pos_in_stream or 0
    if (drop := re.match(r"d([0-9]+)", text[at:])) and text[:at][-1:].isdigit():
        return _bare_keep("d", drop[1], at)
    found = re.match(r"\w+|.", text[at:], re.DOTALL)
    hint = next((hint for pattern, hint in _HINTS if re.match(pattern, text[at:])), "")
    return _RefusalError(f"{quote(found[0] if found else '')} makes no sense here. {hint}".strip(), at)


def lower(text: str) -> str:
    """Lower case, one character for one, so that columns still match."""
    return text.lower() if text.isascii() else "".join(char.lower()[0] for char in text)


def _tidy(text: str, root: tree.Node) -> str:
    """The text as tables show it: `2D6KH1` is 2d6kh1 and `4df` is 4dF. Names keep their case."""
    lowered = lower(text)
    chars = list(re.sub(r"(?<=d)f", "F", lowered))
    for node in root.walk():
        if isinstance(node, tree.Name):
            span = slice(node.at, node.at + len(node.name))
            chars[span] = text[span]
    return "".join(_SYMBOLS.get(char, char) for char in chars)


_GRAMMAR = Lark.open("grammar.lark", rel_to=__file__, parser="lalr", transformer=_Builder())
_GRAMMAR.parse("2d6!!>=6kh1 + d20 - x")  # Lark puts off compiling its patterns; finish loading the grammar here


@lru_cache(maxsize=4096)
def parse(typed: str, line: int | None = None) -> tree.Expression:
    """The expression that `typed` spells, or a ConfigError that points at the column."""
    if len(typed) > limits.EXPRESSION_LENGTH:
        raise ConfigError(f"an expression is limited to {limits.EXPRESSION_LENGTH:,} characters.", line)
    if common := _COMMON_DICE.fullmatch(typed):
        count, sides, keep, kept = common.groups()
        keeps = (tree.Keep(keep, tree.Number(int(kept))),) if keep else ()
        return tree.Expression(
            tree.Dice(tree.Number(int(count or 1)), tree.Number(int(sides)), keeps=keeps), typed, line
        )
    text = plain(typed)
    lowered = lower(text)
    try:
        try:
            root: tree.Node = _GRAMMAR.parse(lowered).node  # type: ignore[attr-defined]
        except UnexpectedInput as error:
            raise _syntax_error(error, lowered) from None
        _check_depth(root, lowered)
        _check_comparisons(root, lowered)
    except _RefusalError as refusal:
        raise ConfigError(tree.point_at(text, refusal.at, refusal.problem), line) from None
    tidy = _tidy(text, root)
    # ≥ and its kin widen when tidied, so read the tidy text again to keep the columns true.
    return tree.Expression(root, tidy, line) if len(tidy) == len(text) else parse(tidy, line)


def check_name(name: str) -> None:
    """Refuse a name that an expression could not refer to."""
    if lower(name) in KEYWORDS:
        raise ConfigError(f"{quote(name)} is a keyword of dice expressions. Choose another name.")
    if not re.fullmatch(r"[^\W\d]\w*", name):
        raise ConfigError(f"{quote(name)} cannot be a name. Use letters, digits and _, and start with a letter.")
    try:
        is_name = isinstance(parse(name).root, tree.Name)
    except ConfigError:
        is_name = False
    if not is_name:
        raise ConfigError(f"{quote(name)} reads as dice. Choose another name, such as {name}_roll.")
