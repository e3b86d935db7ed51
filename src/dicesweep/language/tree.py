"""The syntax tree of a rule or a formula, as it was typed. Trees are equal whatever the spacing and letter case."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, Self

from dicesweep.common.errors import ConfigError, Line
from dicesweep.common.text import as_word
from dicesweep.language.faces import Symbols

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
}
PLAIN_SYMBOLS = {"≥": ">=", "≤": "<=", "≠": "!="}
MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Node:
    at: int = field(default=0, compare=False, repr=False, kw_only=True)  # the column that errors point to
    span: tuple[int, int] = field(default=(0, 0), compare=False, repr=False, kw_only=True)  # where its text lies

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

    def walk_with_depths(self) -> Iterator[tuple[Node, int]]:
        """A link of a chain is no level of its own, so `a + b` is one deep."""
        pending = [(self, 0)]
        while pending:
            node, depth = pending.pop()
            yield node, depth
            pending.extend((child, depth if isinstance(child, Operation) else depth + 1) for child in node.children())

    def copied(self) -> Self:
        """An equal tree of new nodes. Dice are told apart by which node rolled them."""
        parts: dict[str, Any] = {}
        for name in (own.name for own in fields(self)):
            if isinstance(value := getattr(self, name), Node):
                parts[name] = value.copied()
            elif type(value) is tuple:
                parts[name] = tuple(item.copied() if isinstance(item, Node) else item for item in value)
        return replace(self, **parts)

    def free_names(self) -> set[str]:
        """The names that it uses and does not itself bind."""
        names: set[str] = set()
        for child in self.children():
            names |= child.free_names()
        return names


@dataclass(frozen=True)
class Number(Node):
    value: int

    def children(self) -> list[Node]:
        return []


@dataclass(frozen=True)
class NumberRange(Number):
    """Stands for all the numbers of an axis while a study's rules are checked. Its value is the first."""

    numbers: range


@dataclass(frozen=True)
class ProfileNumber(Number):
    """Which of an axis's profiles a cell has. It is known by its label, so that a new row moves no other."""

    value: int = field(compare=False)
    label: str


@dataclass(frozen=True)
class RuleSize(Node):
    """A setting of a cell that shapes its resolved rule, such as the number of goblins. See `values.sizes`."""

    value: int


@dataclass(frozen=True)
class Word(Node):
    """`"Rogue"`, in the form in which words are compared."""

    text: str


@dataclass(frozen=True)
class Quantity(Node):
    """A number that need not be whole: `1.5`, or `35%`, whose value is 7/20."""

    value: Fraction
    is_percent: bool = False


@dataclass(frozen=True)
class Name(Node):
    name: str

    def children(self) -> list[Node]:
        return []

    def free_names(self) -> set[str]:
        return {self.name}


@dataclass(frozen=True)
class Dotted(Node):
    """`p.hit`, how many of a symbol a pool shows; or `weapon.shots`, a field of a profile."""

    owner: Node
    word: str


@dataclass(frozen=True)
class Operation(Node):
    """One link of a chain: the `+ 2` of `d6 + 2`, or the `<= 9` of `7 <= x <= 9`."""

    symbol: str
    operand: Node

    def children(self) -> list[Node]:
        return [self.operand]


@dataclass(frozen=True)
class Linked(Node):
    """Operands with an operator between each two."""

    first: Node
    rest: tuple[Operation, ...]

    def children(self) -> list[Node]:
        return [self.first, *self.rest]

    @property
    def operands(self) -> list[Node]:
        return [self.first, *(link.operand for link in self.rest)]

    def with_operands(self, operands: Sequence[Node]) -> Self:
        first, *others = operands
        rest = tuple(replace(link, operand=operand) for link, operand in zip(self.rest, others, strict=True))
        return replace(self, first=first, rest=rest)


@dataclass(frozen=True)
class Arithmetic(Linked):
    """A sum or a product, but never a mixture."""


@dataclass(frozen=True)
class Comparison(Linked):
    def tests_on(self, position: int) -> list[tuple[str, int]]:
        """What the operand at `position` must satisfy, as (symbol, position of the bound)."""
        before = [(MIRRORED[self.rest[position - 1].symbol], position - 1)] if position else []
        after = [(self.rest[position].symbol, position + 1)] if position < len(self.rest) else []
        return before + after


@dataclass(frozen=True)
class Logic(Node):
    word: str  # and, or
    operands: tuple[Node, ...]


@dataclass(frozen=True)
class Not(Node):
    operand: Node


@dataclass(frozen=True)
class Conditional(Node):
    condition: Node
    yes: Node
    no: Node


@dataclass(frozen=True)
class Given(Node):
    """`value given condition`, which only a measure can be."""

    value: Node
    condition: Node


@dataclass(frozen=True)
class Interval(Node):
    """`1..n`, which only a choice or a `for` can take."""

    low: Node
    high: Node


@dataclass(frozen=True)
class Over(Node):
    """The `win over foe` of a formula's `average(win over foe)`. Any more axes are the call's other arguments."""

    operand: Node
    axis: str


@dataclass(frozen=True)
class Call(Node):
    function: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class Generator(Node):
    """`function(body for variable in source if test by key)`. As the head of a loop, its function is `for`."""

    function: str
    body: Node
    variable: str
    source: Node
    test: Node | None
    key: Node | None

    def free_names(self) -> set[str]:
        inside = {name for part in (self.body, self.test, self.key) if part for name in part.free_names()}
        return self.source.free_names() | (inside - {self.variable})

    @property
    def gives_its_variable(self) -> bool:
        return self.body == Name(self.variable)


@dataclass(frozen=True)
class Each(Node):
    """A generator over a pool, once it is resolved: a pool with a result for each die that passes."""

    pool: Node
    variable: str
    body: Node
    test: Node | None

    def free_names(self) -> set[str]:
        inside = self.body.free_names() | (self.test.free_names() if self.test else set())
        return self.pool.free_names() | (inside - {self.variable})

    @property
    def only_filters(self) -> bool:
        """Whether the dice that pass come out as they went in."""
        return self.body == Name(self.variable)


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
class Listed(Node):
    """One item of `d{...}` or of a deck: the numbers from `low` to `high`, each with these symbols, `copies` times."""

    low: Node | None  # None: it has symbols only
    high: Node | None  # None: it is not a range
    symbols: Symbols
    copies: Node


@dataclass(frozen=True)
class Faces(Node):
    listed: tuple[Listed, ...]

    @classmethod
    def of_numbers(cls, sides: Mapping[int, int]) -> Faces:
        """From each number, and how many sides show it."""
        return cls(tuple(Listed(Number(face), None, (), Number(sides[face])) for face in sorted(sides) if sides[face]))


@dataclass(frozen=True)
class ListedPool(Node):
    """`{copper:7, estate:3}`: a pool of exactly these."""

    listed: tuple[Listed, ...]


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
    line: Line | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return self.text.strip()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Kept, as expressions are the keys of many caches."""
        return hash(self.root)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without what is kept: text hashes differently in another process."""
        return Expression, (self.root, self.text, self.line)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self.root.free_names())

    @cached_property
    def node_types(self) -> frozenset[type[Node]]:
        return frozenset(map(type, self.root.walk()))

    @property
    def number(self) -> int | None:
        """The value, if the expression is just a whole number."""
        return self.root.value if isinstance(self.root, Number) else None

    def text_of(self, node: Node) -> str:
        """A part of the expression as it was typed, without any brackets around it."""
        return self.text[slice(*node.span)]

    def error(self, problem: str, at: int) -> ConfigError:
        return ConfigError(point_at(self.text, at, problem), self.line)


Entry = tuple[str, Expression]  # a named roll


@lru_cache(maxsize=1024)
def constant(value: int) -> Expression:
    return Expression(Number(value), str(value))


def quantity(value: Fraction, is_percent: bool, typed: str) -> Expression:
    """A number that stands alone, as on an axis."""
    if value.denominator == 1 and not is_percent:
        return constant(value.numerator)
    return Expression(Quantity(value, is_percent, span=(0, len(typed))), typed)


def word(typed: str, line: Line | None = None) -> Expression:
    """A word that stands with no quotes, as on an axis."""
    return Expression(Word(as_word(typed), span=(0, len(typed))), typed, line)


def operation(left: Node, symbol: str, right: Node, at: int = 0) -> Arithmetic:
    return Arithmetic(left, (Operation(symbol, right, at=at),), at=at)


def ways_of(node: Node) -> Iterator[Node]:
    """All that an expression may turn out to be: itself, or else each branch of its `if`."""
    while isinstance(node, Conditional):
        yield from ways_of(node.yes)
        node = node.no
    yield node


def point_at(text: str, at: int, problem: str) -> str:
    """The problem, then the expression with a caret under column `at`."""
    start = max(0, at - 60)
    excerpt = "".join(char if char.isprintable() else " " for char in text[start : at + 40])
    return f"{problem}\n    {excerpt}\n    {' ' * (at - start)}^ column {at + 1}"


def reference(name: str, expression: Expression) -> Expression:
    """An expression that just reads the named entry, and blames that entry's text for any fault."""
    return Expression(Name(name), expression.text, expression.line)
