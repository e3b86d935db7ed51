"""Builds a syntax tree by the rules in grammar.lark."""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import lark
from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from dicesweep.common import limits
from dicesweep.common.caches import kept
from dicesweep.common.text import as_word
from dicesweep.language import tree
from dicesweep.language.faces import in_order
from dicesweep.language.syntax import refusals, unreadable
from dicesweep.language.syntax.percent import PERCENT_SIGN, marked_in_formula, marked_in_rule, without_words
from dicesweep.language.syntax.refusals import RefusalError

_SPECIAL_SIDES: dict[str, tree.Node] = {"%": tree.Number(100), "f": tree.Faces.of_numbers({-1: 1, 0: 1, 1: 1})}
_SLOTS = {"ro": "reroll", "rr": "reroll", "!": "explode", "!!": "explode", "cs": "successes"}
_LONGEST_NUMBER = 100
_TOO_LARGE = "this number is past the limit of ±2^53."


class _Part(NamedTuple):
    """A node and the stretch of text that it came from."""

    node: Any
    start: int
    end: int


def _spanning(node: tree.Node, start: int, end: int) -> _Part:
    return _Part(replace(node, span=(start, end)), start, end)


def _token(token: Token) -> _Part:
    start = token.start_pos or 0
    return _Part(str(token), start, start + len(token))


def _number(token: Token) -> int:
    digits = token.replace("_", "").lstrip("0") or "0"
    if len(digits) > 16 or int(digits) > limits.NUMBER:
        raise RefusalError(_TOO_LARGE, _token(token).start)
    return int(digits)


class _Builder:
    """Lark calls one method per grammar rule, as it parses."""

    def number(self, items: list[Token]) -> _Part:
        _, start, end = _token(items[0])
        return _spanning(tree.Number(_number(items[0]), at=start), start, end)

    def quantity(self, items: list[Token]) -> _Part:
        typed, start, end = _token(items[0])
        digits, is_percent = typed.rstrip(f" {PERCENT_SIGN}"), typed.endswith(PERCENT_SIGN)
        if len(digits) > _LONGEST_NUMBER or float(digits) > limits.NUMBER:
            raise RefusalError(_TOO_LARGE, start)
        return _spanning(tree.Quantity(Fraction(digits) / (100 if is_percent else 1), is_percent, at=start), start, end)

    def word(self, items: list[Token]) -> _Part:
        typed, start, end = _token(items[0])
        return _spanning(tree.Word(as_word(typed[1:-1]), at=start), start, end)

    def signed_number(self, items: list[Token]) -> _Part:
        return self.signed([items[0], self.number(items[1:])])

    def name(self, items: list[Token]) -> _Part:
        name, start, end = _token(items[0])
        return _spanning(tree.Name(name, at=start), start, end)

    def group(self, items: list[Any]) -> _Part:
        return _Part(items[1].node, _token(items[0]).start, _token(items[2]).end)

    def signed(self, items: list[Any]) -> _Part:
        (sign, at, _), operand = _token(items[0]), items[1]
        if isinstance(operand.node, tree.Number):
            value = -operand.node.value if sign == "-" else operand.node.value
            return _spanning(tree.Number(value, at=at), at, operand.end)
        link = tree.Operation(sign, operand.node, at=at)
        return _spanning(tree.Arithmetic(tree.Number(0), (link,), at=at), at, operand.end)

    def _chain(self, kind: type[tree.Linked], items: list[Any]) -> _Part:
        links = tuple(
            tree.Operation(tree.PLAIN_SYMBOLS.get(symbol, str(symbol)), operand.node, at=_token(symbol).start)
            for symbol, operand in zip(items[1::2], items[2::2], strict=True)
        )
        return _spanning(kind(items[0].node, links, at=items[0].start), items[0].start, items[-1].end)

    def sum(self, items: list[Any]) -> _Part:
        return self._chain(tree.Arithmetic, items)

    product = sum

    def comparison(self, items: list[Any]) -> _Part:
        return self._chain(tree.Comparison, items)

    def _logic(self, word: str, items: list[_Part]) -> _Part:
        node = tree.Logic(word, tuple(item.node for item in items), at=items[0].start)
        return _spanning(node, items[0].start, items[-1].end)

    def any_of(self, items: list[_Part]) -> _Part:
        return self._logic("or", items)

    def all_of(self, items: list[_Part]) -> _Part:
        return self._logic("and", items)

    def negated(self, items: list[Any]) -> _Part:
        start = _token(items[0]).start
        return _spanning(tree.Not(items[1].node, at=start), start, items[1].end)

    def conditional(self, items: list[_Part]) -> _Part:
        yes, condition, no = items
        return _spanning(tree.Conditional(condition.node, yes.node, no.node, at=yes.start), yes.start, no.end)

    def given(self, items: list[_Part]) -> _Part:
        value, condition = items
        return _spanning(tree.Given(value.node, condition.node, at=condition.start), value.start, condition.end)

    def interval(self, items: list[_Part]) -> _Part:
        low, high = items
        return _spanning(tree.Interval(low.node, high.node, at=low.start), low.start, high.end)

    def over(self, items: list[Any]) -> _Part:
        operand, axis = items[0], self.name(items[1:])
        return _spanning(tree.Over(operand.node, axis.node.name, at=axis.start), operand.start, axis.end)

    def call(self, items: list[Any]) -> _Part:
        function, start, _ = _token(items[0])
        arguments = tuple(item.node for item in items[2:-1])
        return _spanning(tree.Call(function, arguments, at=start), start, _token(items[-1]).end)

    def loop(self, items: list[Any]) -> _Part:
        variable, (source, test, key) = self.name(items[:1]), items[1:]
        node = tree.Generator(
            "for", variable.node, variable.node.name, source.node, test and test.node, key and key.node
        )
        return _spanning(node, 0, (key or test or source).end)

    def generator(self, items: list[Any]) -> _Part:
        name, _, body, loop, close = items
        function, start, _ = _token(name)
        return _spanning(replace(loop.node, function=function, body=body.node, at=start), start, _token(close).end)

    def listed_pool(self, items: list[Any]) -> _Part:
        start = _token(items[0]).start
        return _spanning(tree.ListedPool(tuple(items[1:-1]), at=start), start, _token(items[-1]).end)

    def dotted(self, items: list[Any]) -> _Part:
        owner, (word, at, end) = items[0], _token(items[1])
        return _spanning(tree.Dotted(owner.node, word.removeprefix("."), at=at + 1), owner.start, end)

    def special_sides(self, items: list[Token]) -> _Part:
        sides, start, end = _token(items[0])
        return _Part(replace(_SPECIAL_SIDES[sides], at=start), start, end)

    def symbol(self, items: list[Any]) -> _Part:
        count = 1 if items[0] is None else _number(items[0])
        name, start, end = _token(items[1])
        if not 1 <= count <= limits.SYMBOLS_ON_A_FACE:
            fix = f"For the number {count} with this symbol, write {count} with {name}."
            raise RefusalError(f"a face shows a symbol from 1 to {limits.SYMBOLS_ON_A_FACE} times. {fix}", start)
        return _Part([name] * count, start, end)

    def symbols(self, items: list[_Part]) -> _Part:
        return _Part(in_order(name for item in items for name in item.node), items[0].start, items[-1].end)

    def symbol_face(self, items: list[_Part]) -> tree.Listed:
        return tree.Listed(None, None, items[0].node, tree.Number(1), at=items[0].start)

    def numbered_face(self, items: list[Any]) -> tree.Listed:
        low, high, symbols = (item and item.node for item in items)
        if isinstance(low, tree.Number) and isinstance(high, tree.Number) and low.value > high.value:
            raise RefusalError(f"this range runs backwards. Write {high.value}..{low.value}.", low.at)
        return tree.Listed(low, high, symbols or (), tree.Number(1), at=items[0].start)

    def side(self, items: list[Any]) -> tree.Listed:
        face, copies = items
        return replace(face, copies=copies.node) if copies else face

    def faces(self, items: list[Any]) -> _Part:
        start, listed = _token(items[0]).start, tuple(items[1:-1])
        return _Part(replace(_tidied(listed, start), at=start), start, _token(items[-1]).end)

    def keep(self, items: list[Any]) -> _Part:
        (kind, start, end), count = _token(items[0]), items[1]
        if len(kind) == 1:
            how_many = count.node.value if count and isinstance(count.node, tree.Number) else ""
            raise refusals.bare_keep(kind, how_many, start)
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
        refusals.check_trigger(kind, symbol, bound.node, start)
        _no_spaces([_token(items[0]), bound])
        symbol = "==" if symbol in ("", "=") else tree.PLAIN_SYMBOLS.get(symbol, symbol)
        return _Part(tree.Trigger(kind, symbol, bound.node, at=start), start, bound.end)

    def dice(self, items: list[Any]) -> _Part:
        parts = [_token(item) if isinstance(item, Token) else item for item in items]
        _no_spaces(parts)
        nodes = [part.node for part in parts]
        if nodes[0] == "d":
            nodes.insert(0, tree.Number(1))
        count, _, sides, *modifiers = nodes
        node = tree.Dice(count, sides, at=parts[0].start)
        for modifier in modifiers:
            node = _modified(node, modifier)
        refusals.check_keep(node)
        return _spanning(node, parts[0].start, parts[-1].end)


def _tidied(listed: tuple[tree.Listed, ...], at: int) -> tree.Faces:
    """Plain numbers are put in order, so that d{2,1,1} is the same die as d{1:2,2}."""
    sides: Counter[int] = Counter()
    for item in listed:
        match item:
            case tree.Listed(tree.Number(face), None, (), tree.Number(copies)) if copies >= 0:
                sides[face] += copies
            case _:
                return tree.Faces(listed)
    if not 1 <= sides.total() <= limits.SIDES:
        raise RefusalError(f"a die has from 1 to {limits.SIDES:,} sides.", at)
    return tree.Faces.of_numbers(sides)


def _no_spaces(parts: list[_Part]) -> None:
    for before, after in pairwise(parts):
        if before.end != after.start:
            raise RefusalError("a dice term holds no spaces. Close this gap, or put an operator in it.", before.end)


def _modified(dice: tree.Dice, modifier: tree.Keep | tree.Trigger) -> tree.Dice:
    if isinstance(modifier, tree.Keep):
        return replace(dice, keeps=(*dice.keeps, modifier))
    slot = _SLOTS[modifier.kind]
    if getattr(dice, slot):
        raise RefusalError("a dice term takes one reroll, one explosion and one count at most.", modifier.at)
    change: dict[str, Any] = {slot: modifier}
    return replace(dice, **change)


@cache
def _parser() -> Lark:
    """Working out its tables would hold up every run."""
    rules = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")

    def tables() -> bytes:
        Lark(rules, parser="lalr", start=["start", "loop"], transformer=_Builder()).save(saved := BytesIO())
        return saved.getvalue()

    return Lark.load(BytesIO(kept("grammar", f"{lark.__version__} {sys.version} {rules}", tables)))


def _read(text: str, explain: Callable[[int], RefusalError], start: str = "start") -> tree.Node:
    """`explain` is given the column at which the text stops making sense, which is its length if it ends too soon."""
    try:
        root: tree.Node = _parser().parse(text, start).node  # type: ignore[attr-defined]
    except UnexpectedInput as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        raise explain(len(text) if ended else error.pos_in_stream or 0) from None
    refusals.check_depth(root, text)
    return root


def build_tree(text: str, start: str = "start") -> tree.Node:
    """The tree of a rule in lower case, or a RefusalError."""
    bare = without_words(text)
    refusals.check_faces(bare)
    refusals.check_percentages(bare)
    root = _read(marked_in_rule(text), partial(unreadable.in_rule, bare), start)
    refusals.check_over(root)
    refusals.check_thousands(bare)
    refusals.check_comparisons(root, bare)
    return root


def build_formula(text: str) -> tree.Node:
    """The tree of a formula in lower case, or a RefusalError. No other tool has a reading of it to be refused for."""
    return _read(marked_in_formula(text), partial(unreadable.in_formula, without_words(text)))
