"""What the resolver turns a syntax tree into. The solver and the simulation each work out every `Term`.

A resolved tree has no calls by name, no definitions and no hidden order: all that it depends on is written in it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, cast

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language import tree
from dicesweep.language.faces import Face
from dicesweep.language.functions import Choosing, Function
from dicesweep.language.tree import Node


@dataclass(frozen=True)
class Quoted(Node):
    """A term from another expression, such as a definition, whose text its errors must point into."""

    term: Node
    source: tree.Expression = field(compare=False, repr=False)


@dataclass(frozen=True)
class Binding(Node):
    name: str
    term: Node


@dataclass(frozen=True)
class Bind(Node):
    """Rolls each binding once, in order, for the later ones and the body to share."""

    bindings: tuple[Binding, ...]
    body: Node

    def free_names(self) -> set[str]:
        names = self.body.free_names()
        for binding in reversed(self.bindings):
            names = (names - {binding.name}) | binding.term.free_names()
        return names


@dataclass(frozen=True)
class Apply(Node):
    function: Function
    arguments: tuple[Node, ...]
    by_symbols: bool = False  # dice are equal when their symbols are, since they have no numbers


@dataclass(frozen=True)
class SymbolCount(Node):
    pool: Node
    symbol: str


@dataclass(frozen=True)
class Passing(Node):
    """The dice whose numbers pass every test, such as `>= 5`."""

    pool: Node
    tests: tuple[tree.Operation, ...]


@dataclass(frozen=True)
class Reroll(Node):
    pool: Node
    chosen: Node  # some of that pool's dice


@dataclass(frozen=True)
class Repeat(Node):
    """The body binds anew the names that are rolled afresh. All others are shared."""

    count: Node
    body: Node


@dataclass(frozen=True)
class Chance(Node):
    """1 with the chance numerator / denominator, and else 0. The denominator is positive; the numerator may be any."""

    numerator: Node
    denominator: Node


@dataclass(frozen=True)
class Row(Node):
    low: int
    high: int
    term: Node

    @property
    def number(self) -> int | None:
        """What it gives, if that is a plain number."""
        term = self.term
        while isinstance(term, Quoted):
            term = term.term
        return term.value if isinstance(term, tree.Number) else None


class KeyRefusal(Protocol):
    """Words the refusal of a key that a lookup has no row for. A text with {} for the key will do."""

    def format(self, key: int, /) -> str: ...


@dataclass(frozen=True)
class Refusal:
    """One that is the same for every key."""

    message: str

    def format(self, key: int, /) -> str:
        return self.message


EVERY_ROW_IS_THERE = "row {} is missing from a lookup of its own sheet."  # the refusal of one that cannot miss


@dataclass(frozen=True)
class Lookup(Node):
    key: Node
    rows: tuple[Row, ...]  # the first that holds the key gives the result
    if_none: KeyRefusal

    def children(self) -> list[Node]:
        return [self.key, *self._rows_with_parts]

    @cached_property
    def _rows_with_parts(self) -> list[Row]:
        """A sheet's column may have 100,000 plain numbers, and no walk of a rule needs to see them."""
        return [row for row in self.rows if not isinstance(row.term, tree.Number)]

    @cached_property
    def index(self) -> LookupIndex:
        return LookupIndex(self.rows)


class LookupIndex:
    """Finds the rows for an array of keys by binary search, so that a long table costs no more than a short one.

    `results` lists what the rows give, each once. None stands for all the rows that give a plain number.
    """

    def __init__(self, rows: tuple[Row, ...]) -> None:
        numbers = [row.number for row in rows]
        places: dict[Node | None, int] = {}
        self.result_of_row = [
            places.setdefault(row.term if number is None else None, len(places))
            for row, number in zip(rows, numbers, strict=True)
        ]
        self.results = list(places) or [None]
        # The rows' ends cut the keys into stretches. Each stretch notes the first row that holds it, or -1.
        ends = np.array([(row.low, row.high + 1) for row in rows], np.int64).reshape(-1, 2)
        self._edges = np.unique(ends)
        row_of_stretch = np.full(len(self._edges) + 1, -1)
        for row, (start, stop) in reversed(list(enumerate(self._stretch_of(ends).tolist()))):
            row_of_stretch[start:stop] = row
        self._has_no_row = row_of_stretch < 0
        self._results = np.array([*self.result_of_row, 0])[row_of_stretch]
        self._numbers = np.array([number or 0 for number in (*numbers, 0)], np.int64)[row_of_stretch]

    def _stretch_of(self, keys: Array) -> Array:
        return self._edges.searchsorted(keys, "right")

    def has_no_row(self, keys: Array) -> Array:
        return self._has_no_row[self._stretch_of(keys)]

    def result(self, keys: Array) -> Array:
        """The place in `results` of what each key gives. A key with no row is given the first."""
        return self._results[self._stretch_of(keys)]

    def number(self, keys: Array) -> Array:
        """The number that each key gives, or 0 where its row is not a plain number."""
        return self._numbers[self._stretch_of(keys)]


@dataclass(frozen=True)
class Deck(Node):
    faces: tuple[Face, ...]
    copies: tuple[Node, ...]
    whole: bool  # nothing has been drawn yet, so it must hold some cards


@dataclass(frozen=True)
class Draw(Node):
    count: Node
    cards: Node


@dataclass(frozen=True)
class Left(Node):
    """The cards, less the one draw that was made from them."""

    cards: Node
    drawn: Node


@dataclass(frozen=True)
class Copies(Node):
    """How many of the cards show this face."""

    cards: Node
    face: Face


@dataclass(frozen=True)
class Choose(Node):
    """A choice is always a whole entry. Nothing in it rolls dice."""

    way: Choosing
    entry: str  # the user's name for the entry that holds it
    pool: tree.Name | None
    intervals: tuple[tree.Interval, ...]  # the numbers on offer, or how many dice may be picked; none for any
    is_made: Node  # where this fails, nobody is asked, and it gives 0 or picks no dice
    is_theirs: Node  # where this holds, the opponent picks
    yes_no: bool = False
    spelling: Callable[[int], str] | None = field(default=None, compare=False)  # of a word, a row or a member


Term = (
    tree.Number | tree.Name | tree.Arithmetic | tree.Comparison | tree.Logic | tree.Not | tree.Conditional
    | tree.Dice | tree.Each | Quoted | Bind | Apply | SymbolCount | Passing | Reroll | Repeat | Lookup
    | Chance | Deck | Draw | Left | Copies | Choose
)  # fmt: skip


def as_term(node: Node) -> Term:
    """For the type checker, which then holds each evaluator to a case for every term."""
    return cast(Term, node)


def refused(refusal: Refusal) -> Lookup:
    """A term that has no value: it is refused wherever it is reached."""
    return Lookup(tree.Number(0), (), refusal)


def rolls_nothing(term: Node) -> bool:
    """Whether it gives the same each time that it is worked out."""
    return not any(isinstance(part, tree.Dice | Repeat | Reroll | Chance) for part in term.walk())


def bound(bindings: list[Binding], body: Node) -> Node:
    return Bind(tuple(bindings), body, at=body.at) if bindings else body
