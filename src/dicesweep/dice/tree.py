"""The syntax tree of a dice expression. Its repr ignores spacing and letter case, so it can name a rule."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dicesweep.errors import ConfigError

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
PLAIN_SYMBOLS = {"≥": ">=", "≤": "<=", "≠": "!="}
MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Node:
    at: int = field(default=0, compare=False, repr=False, kw_only=True)  # the column that errors point to

    def children(self) -> list[Node]:
        found = []
        for value in vars(self).values():
            if isinstance(value, Node):
                found.append(value)
            elif type(value) is tuple:
                found += [item for item in value if isinstance(item, Node)]
        return found

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(node.children())


@dataclass(frozen=True)
class Number(Node):
    value: int


@dataclass(frozen=True)
class Name(Node):
    name: str


@dataclass(frozen=True)
class Operation(Node):
    """One link of a chain: the `+ 2` of `d6 + 2`, or the `<= 9` of `7 <= x <= 9`."""

    symbol: str
    operand: Node


@dataclass(frozen=True)
class Arithmetic(Node):
    first: Node
    rest: tuple[Operation, ...]


@dataclass(frozen=True)
class Comparison(Node):
    first: Node
    rest: tuple[Operation, ...]

    @property
    def operands(self) -> list[Node]:
        return [self.first, *(link.operand for link in self.rest)]

    def tests_on(self, position: int) -> list[tuple[str, int]]:
        """What the operand at `position` must satisfy, as (symbol, position of the bound)."""
        before = [(MIRRORED[self.rest[position - 1].symbol], position - 1)] if position else []
        after = [(self.rest[position].symbol, position + 1)] if position < len(self.rest) else []
        return before + after

    def counted_position(self, is_pool: list[bool]) -> int:
        """Whose dice `count` counts: the middle of three operands, else the first pool."""
        return 1 if len(is_pool) == 3 or is_pool == [False, True] else 0


@dataclass(frozen=True)
class Logic(Node):
    word: str  # and, or
    operands: tuple[Node, ...]


@dataclass(frozen=True)
class Not(Node):
    operand: Node


@dataclass(frozen=True)
class Choice(Node):
    condition: Node
    yes: Node
    no: Node


@dataclass(frozen=True)
class Call(Node):
    function: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class Trigger(Node):
    """A reroll (ro, rr), explosion (!, !!) or success count (cs). With no bound, the highest face sets it off."""

    kind: str
    symbol: str
    bound: Node | None


@dataclass(frozen=True)
class Keep(Node):
    kind: str  # kh, kl, dh, dl
    count: Node


@dataclass(frozen=True)
class Faces(Node):
    listed: tuple[tuple[int, int], ...]  # (face, how many sides show it), ascending


@dataclass(frozen=True)
class Dice(Node):
    count: Node
    sides: Node
    reroll: Trigger | None = None
    explode: Trigger | None = None
    keeps: tuple[Keep, ...] = ()
    successes: Trigger | None = None

    @property
    def is_one_die(self) -> bool:
        one = Number(1)
        adds_dice = self.explode is not None and self.explode.kind == "!"
        return not adds_dice and (self.count == one or any(k.kind[0] == "k" and k.count == one for k in self.keeps))


@dataclass(frozen=True)
class Expression:
    root: Node
    text: str = field(compare=False, repr=False)
    line: int | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return self.text.strip()

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(node.name for node in self.root.walk() if isinstance(node, Name))

    @property
    def number(self) -> int | None:
        """The value, if the expression is just a whole number."""
        return self.root.value if isinstance(self.root, Number) else None

    def error(self, problem: str, at: int) -> ConfigError:
        return ConfigError(point_at(self.text, at, problem), self.line)


Entry = tuple[str, Expression]  # a named roll


def constant(value: int) -> Expression:
    return Expression(Number(value), str(value))


def point_at(text: str, at: int, problem: str) -> str:
    """The problem, then the expression with a caret under column `at`."""
    start = max(0, at - 60)
    excerpt = "".join(char if char.isprintable() else " " for char in text[start : at + 40])
    return f"{problem}\n    {excerpt}\n    {' ' * (at - start)}^ column {at + 1}"
