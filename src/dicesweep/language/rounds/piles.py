"""Decks and piles in a round. Between two lines, each is a count in the state for each kind of card it can hold."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.language import terms, tree
from dicesweep.language.faces import Face
from dicesweep.language.functions import Function
from dicesweep.language.resolve.scope import Scope
from dicesweep.language.resolve.sources import ZERO, added_up, compared
from dicesweep.language.values.cards import PossibleCards, bare
from dicesweep.language.values.possible import PossibleValues
from dicesweep.language.values.shapes import Resolved
from dicesweep.language.values.sizes import SIZE, Outgrown

_HIGHEST_AT_FIRST = 8
_MOST_GROWTHS = 3  # a pile whose numbers are worked out from its own would gain new ones for ever
_TOO_HIGH = f"this can put a number past ±{limits.KINDS_IN_A_PILE // 2:,} into a pile. Keep it in `start` instead."


class Added(NamedTuple):
    """What the lines may put into one deck or pile."""

    faces: frozenset[Face] = frozenset()
    has_numbers: bool = False
    any_number: bool = False  # they cannot be listed, so it is given room for some
    growths: int = 0  # how many readings of the rules have found new numbers for it


NOTHING_ADDED = Added()


def _rooms(deck: str, scope: Scope) -> list[tuple[Outgrown, int]]:
    """For a pile that may get any number: how far above 0 it has room, and how far below."""
    settings = (f"highest in {deck}{SIZE}", _HIGHEST_AT_FIRST), (f"lowest in {deck}{SIZE}", 0)
    limit = limits.KINDS_IN_A_PILE // 2
    return [(Outgrown(setting, limit, _TOO_HIGH), scope.sizes.room(setting, room)) for setting, room in settings]


def faces_for(deck: str, added: Added, scope: Scope) -> list[Face]:
    """The kinds of card that the lines may put into a deck, each of which needs a count in the state."""
    (_, above), (_, below) = _rooms(deck, scope)
    return sorted(added.faces | set(map(Face, range(-below, above + 1) if added.any_number else ())))


def together(one: Added, other: Added) -> Added:
    """What either of two lines may add."""
    return Added(one.faces | other.faces, one.has_numbers or other.has_numbers, one.any_number or other.any_number)


def with_more(known: Added, found: Added) -> Added:
    """What the earlier readings of the rules have found, with what one more has.

    A pile's cards decide what a line that reads it can add, so the rules are read until nothing new is found. If new
    numbers keep coming, the pile is taken to hold any number.
    """
    has_new_numbers = bool({face.number for face in found.faces} - {face.number for face in known.faces})
    growths = known.growths + has_new_numbers
    faces = known.faces | found.faces
    if known.growths >= _MOST_GROWTHS:
        faces, growths = known.faces | {face for face in found.faces if face.symbols}, known.growths
    any_number = known.any_number or found.any_number or not found.faces <= faces
    return Added(faces, known.has_numbers or found.has_numbers, any_number, growths)


def may_add(cards: Resolved, scope: Scope) -> Added | None:
    """What a pool may put into a pile. None if one of its dice may show the symbols of several, as a `repeat`'s can."""
    if cards.shape.unknown:
        return NOTHING_ADDED
    possible = PossibleCards(values := PossibleValues(scope.meanings))
    faces = frozenset(possible.faces(cards.term))
    scope.sizes.names.update(values.names)
    is_known = (bool(faces) or possible.lacks_numbers) and not cards.shape.empty
    has_numbers = is_known and not cards.shape.numberless
    return None if possible.lacks_symbols else Added(faces, has_numbers, possible.lacks_numbers)


def _copies_in(cards: Resolved, may_hold: Added, face: Face) -> tree.Node:
    """A term for how many of these cards show the face."""
    if face not in may_hold.faces and (face.symbols or not may_hold.any_number):
        return ZERO
    if isinstance(deck := bare(cards.term), terms.Deck):
        return dict(zip(deck.faces, deck.copies, strict=True)).get(face, ZERO)
    is_a_number = not (cards.shape.pool or face.symbols or any(own.symbols for own in may_hold.faces))
    return compared(cards.term, "==", tree.Number(face.number)) if is_a_number else terms.Copies(cards.term, face)


def counts_after(
    symbol: str, deck: Resolved, cards: Resolved, may_hold: Added, scope: Scope, source: tree.Expression
) -> dict[Face, tree.Node]:
    """The counts that `=`, `+=` or `-=` changes. `cards` may be read any number of times, and holds `may_hold`."""
    held = bare(deck.term)
    assert isinstance(held, terms.Deck)
    old = dict(zip(held.faces, held.copies, strict=True))
    if symbol == "-=":
        return _counts_without(deck, old, cards, may_hold, scope, source)
    moved = {face: _copies_in(cards, may_hold, face) for face in held.faces}
    if symbol == "=":
        return moved
    return {face: added_up([old[face], count]) for face, count in moved.items() if count != ZERO}


def _counts_without(
    deck: Resolved,
    old: Mapping[Face, tree.Node],
    cards: Resolved,
    may_hold: Added,
    scope: Scope,
    source: tree.Expression,
) -> dict[Face, tree.Node]:
    by_symbols = deck.shape.numberless and (cards.shape.numberless or cards.shape.empty)
    if by_symbols or not any(face.symbols for face in (*old, *may_hold.faces)):  # a card is equal only to its own kind
        taken = {face: count for face in old if (count := _copies_in(cards, may_hold, face)) != ZERO}
        return {face: terms.Apply(Function.MAX, (tree.operation(old[face], "-", n), ZERO)) for face, n in taken.items()}
    left = tree.Name(scope.new_key("left"))
    scope.add_guarded_entry(
        left.name, replace(source, root=terms.Apply(Function.WITHOUT, (deck.term, cards.term))), None
    )
    return {face: terms.Copies(left, face) for face in old}


def checked_for_room(deck: str, cards: tree.Node, count: tree.Node, scope: Scope) -> tree.Node:
    """One of a pile's new counts, so long as the pile has room for all the numbers that it is given."""
    highest, lowest = (terms.Apply(extreme, (cards,)) for extreme in (Function.HIGHEST, Function.LOWEST))
    for (outgrown, room), size in zip(_rooms(deck, scope), [highest, tree.operation(ZERO, "-", lowest)], strict=True):
        count = added_up([count, outgrown.checked(size, room, ZERO)])
    return count


def counts_of(deck: Resolved) -> dict[Face, str]:
    """The variable of the state that counts each kind of card."""
    held = bare(deck.term)
    assert isinstance(held, terms.Deck)
    return {
        face: count.name for face, count in zip(held.faces, held.copies, strict=True) if isinstance(count, tree.Name)
    }
