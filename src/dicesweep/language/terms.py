"""What the resolver turns a syntax tree into. The exact evaluator and the sampler each work out every `Term`.

A resolved tree has no calls by name, no definitions and no hidden order: all that it depends on is written in it.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import cast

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
class Row(Node):
    low: int
    high: int
    term: Node


@dataclass(frozen=True)
class Lookup(Node):
    key: Node
    rows: tuple[Row, ...]  # the first that holds the key gives the result
    if_none: str  # the refusal of a key that no row holds, with {} for that key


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


Term = (
    tree.Number | tree.Name | tree.Arithmetic | tree.Comparison | tree.Logic | tree.Not | tree.Conditional
    | tree.Dice | tree.Each | Quoted | Bind | Apply | SymbolCount | Passing | Reroll | Repeat | Lookup
    | Deck | Draw | Left | Copies | Choose
)  # fmt: skip


def as_term(node: Node) -> Term:
    """For the type checker, which then holds each evaluator to a case for every term."""
    return cast(Term, node)


def bound(bindings: list[Binding], body: Node) -> Node:
    return Bind(tuple(bindings), body, at=body.at) if bindings else body
