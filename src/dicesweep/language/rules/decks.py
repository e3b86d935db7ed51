"""Reads `decks`, and puts them in a rule's scope."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, Line, quote
from dicesweep.common.text import lower
from dicesweep.language import faults, terms, tree
from dicesweep.language.faces import Face
from dicesweep.language.resolve.expressions import resolve
from dicesweep.language.resolve.scope import Scope
from dicesweep.language.rounds.piles import NOTHING_ADDED, Added
from dicesweep.language.syntax.parser import parse
from dicesweep.language.values.cards import NO_CARDS
from dicesweep.language.values.shapes import Resolved, Shape


class Cards(NamedTuple):
    """One row of a deck."""

    faces: tuple[Face, ...]
    copies: tree.Expression  # of each


class DeckList(NamedTuple):
    """A deck as the config lists it."""

    name: str
    rows: tuple[Cards, ...]
    numberless: bool
    written: tree.Expression  # the whole deck as text, for errors to show
    heading: str  # its name as it was typed
    typed_rows: tuple[tree.Entry, ...]

    @property
    def team_and_field(self) -> tuple[str, str] | None:
        """For a pile such as `players.hand`, of which each member of a team has one."""
        team, dot, field = self.name.partition(".")
        return (team, field) if dot else None

    @property
    def symbols(self) -> set[str]:
        return {symbol for row in self.rows for face in row.faces for symbol in face.symbols}

    def resolved(self, scope: Scope, seen: Callable[[Face], Face] = lambda face: face) -> terms.Deck:
        """The whole deck. Cards that are `seen` as the same face become one kind."""
        for symbol in sorted(self.symbols & scope.names.keys()):
            problem = f"in the deck {quote(self.name)}, the symbol {quote(symbol)} is also an axis. Rename one of them."
            scope.errors.append(ConfigError(problem, self.written.line))
        copies: dict[Face, list[tree.Node]] = defaultdict(list)
        for row in self.rows:
            count, shape = resolve(row.copies, scope)
            if shape.rolled:
                problem = "the number of copies of a card cannot be rolled. Use numbers and the whole-number axes."
                scope.errors.append(row.copies.error(problem, 0))
            for face in row.faces:
                copies[seen(face)].append(terms.Quoted(count.root, count))
        if not copies:  # a pile that nothing is put into
            return NO_CARDS
        return terms.Deck(tuple(copies), tuple(map(_added_up, copies.values())), whole=True)

    def is_numberless_with(self, added: Added) -> bool:
        return bool(self.rows or added.faces) and self.numberless and not added.has_numbers

    def put_in(self, scope: Scope, deck: terms.Deck, added: Added = NOTHING_ADDED) -> None:
        is_empty = not (self.rows or added.faces or added.any_number)
        shape = Shape(numberless=self.is_numberless_with(added), pool=True, several=True, cards=True, empty=is_empty)
        scope.decks[self.name] = Resolved(terms.Quoted(deck, self.written), shape)


def _added_up(counts: list[tree.Node]) -> tree.Node:
    first, *others = counts
    return tree.Arithmetic(first, tuple(tree.Operation("+", count) for count in others)) if others else first


def read_deck(name: str, typed: Sequence[tree.Entry]) -> DeckList:
    """Read a deck from its rows, each of which has a card as it was typed, and its number of copies."""
    line = typed[0][1].line
    try:
        listed = [(item, copies) for face, copies in typed for item in _listed(face, copies.line)]
        cards = tuple(Cards(tuple(_faces(item)), _times(item, copies)) for item, copies in listed)
    except ConfigError as error:
        raise ConfigError(f"the deck {quote(name)}: {error.message}", error.line or line) from None
    text = f"{name}: {{{', '.join(f'{face}: {copies}' for face, copies in typed)}}}"
    numberless = all(item.low is None for item, _ in listed)
    return DeckList(lower(name), cards, numberless, tree.Expression(tree.Number(0), text, line), name, tuple(typed))


def empty_pile(name: str, line: Line | None) -> DeckList:
    return DeckList(lower(name), (), True, tree.Expression(tree.Number(0), name, line), name, ())


def _listed(face: str, line: Line | None) -> tuple[tree.Listed, ...]:
    """A card is written as a die's face is."""
    match parse(f"d{{{face}}}", line).root:
        case tree.Dice(sides=tree.Faces(listed), reroll=None, explode=None, keeps=(), successes=None):
            if all(isinstance(part, tree.Number | None) for item in listed for part in (item.low, item.high)):
                return listed
    raise ConfigError(f"{quote(face)} is no card. A card is a plain number or range, symbols, or both.", line)


def _faces(item: tree.Listed) -> Iterator[Face]:
    low = item.low.value if isinstance(item.low, tree.Number) else 0
    high = item.high.value if isinstance(item.high, tree.Number) else low
    if high - low >= limits.CARDS:
        raise ConfigError(faults.TOO_MANY_CARDS)
    return (Face(number, item.symbols) for number in range(low, high + 1))


def _times(item: tree.Listed, copies: tree.Expression) -> tree.Expression:
    """In a list, a card may say its own number of copies: `[ace:4, king]`."""
    if item.copies == tree.Number(1):
        return copies
    if not isinstance(item.copies, tree.Number):
        raise ConfigError("put the number of copies after the card, as in `{land: 60 - spells}`.", copies.line)
    return replace(copies, root=tree.Arithmetic(copies.root, (tree.Operation("*", item.copies),)))
