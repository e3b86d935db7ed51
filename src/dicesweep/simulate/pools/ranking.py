"""What the pool functions do to hands: sorting them, keeping some dice, finding sets, and cancelling."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.simulate import integers
from dicesweep.simulate.integers import Integers, type_for
from dicesweep.simulate.pools.hands import Hands, first_places
from dicesweep.simulate.pools.tools import Labels

_TRIALS_FOR_EACH_PLACE = 32  # with fewer, a sorting network's many calls of NumPy cost more than they save


@lru_cache(maxsize=64)
def _sorting_network(size: int) -> list[tuple[int, int]]:
    """Batcher's merge exchange (Knuth's algorithm 5.2.2M): putting each of these pairs in order sorts any list."""
    pairs = []
    bits = [1 << power for power in reversed(range((size - 1).bit_length()))]
    for bit in bits:
        for gap, wanted in [(bit, 0), *((larger - bit, bit) for larger in bits if larger > bit)]:
            pairs += [(first, first + gap) for first in range(size - gap) if first & bit == wanted]
    return pairs


def _descending(table: Array) -> Array:
    """Sort each column. A sorting network does the same steps in all of them, so it can work on whole rows."""
    if not 0 < len(table) * _TRIALS_FOR_EACH_PLACE <= table.shape[1]:
        return np.sort(table.astype(np.result_type(table, np.int32)), axis=0)[::-1].astype(table.dtype)
    rows = list(table)
    for upper, lower in _sorting_network(len(rows)):
        rows[upper], rows[lower] = np.maximum(rows[upper], rows[lower]), np.minimum(rows[upper], rows[lower])
    return np.array(rows)


def ranked(hands: Hands, labels: Labels) -> Hands:
    """Highest first, and empty places last."""
    if hands.labels is None and hands.held.all():
        return Hands(_descending(hands.faces), hands.held, hands.low, hands.high)
    ranks = np.zeros(1, np.int8) if hands.labels is None else labels.ranks()
    span = (hands.high - hands.low + 2) * len(ranks)
    if hands.rolled_in is not None or span > limits.NUMBER:
        order = np.lexsort([ranks[hands.table("labels")], hands.faces, hands.held], axis=0)[::-1]
        return hands.rearranged(lambda table: np.take_along_axis(table, order, axis=0))
    # One key holds all there is to know of a die: its face, counted from 1, and then its rank. An empty place's is 0.
    wide = type_for(min(0, hands.low - 1), max(span, hands.high))
    keys = np.subtract(hands.faces, hands.low - 1, dtype=wide)
    if hands.labels is not None:
        keys = keys * len(ranks) + ranks.take(hands.labels)
    keys = _descending(keys * hands.held.view(np.int8))
    faces = keys // len(ranks)
    in_order = None if hands.labels is None else ranks.argsort().astype(ranks.dtype).take(keys - faces * len(ranks))
    return Hands.full(faces + (hands.low - 1), hands.low, hands.high, in_order).only(keys > 0)


def keep(hands: Hands, kind: str, count: Integers, labels: Labels) -> Hands:
    """`kind` is kh, kl, dh or dl. Each of them parts the highest dice from the rest."""
    highest = count if kind.endswith("h") else integers.subtract(hands.size(), count).tightened()
    keeps_the_highest = kind in ("kh", "dl")
    hands = ranked(hands, labels)
    if not highest.is_constant:
        is_among_them = first_places(highest, hands.places, hands.trials)
        hands = hands.only(is_among_them if keeps_the_highest else ~is_among_them)
    places = slice(max(0, highest.high)) if keeps_the_highest else slice(max(0, highest.low), None)
    return hands.rearranged(lambda table: table[places])


def _in_sets(hands: Hands, by_symbols: bool, labels: Labels) -> tuple[Hands, Array]:
    """The ranked dice, and at the last die of each set of equal ones, that set's size. Elsewhere, 0."""
    hands = ranked(hands if by_symbols else hands.numbers_only(), labels)
    likeness = labels.ranks(with_origins=False).take(hands.table("labels")) if by_symbols else hands.faces
    sizes = hands.held.astype(type_for(0, hands.places))
    for place in range(1, hands.places):
        carried = sizes[place - 1] * (hands.held[place] & (likeness[place] == likeness[place - 1])).view(np.int8)
        sizes[place] += carried
        sizes[place - 1] -= carried
    return hands, sizes


def sets(hands: Hands, by_symbols: bool, labels: Labels) -> Hands:
    _, sizes = _in_sets(hands, by_symbols, labels)
    return Hands(sizes, sizes > 0, 0, hands.places)


def largest_set(hands: Hands, by_symbols: bool, labels: Labels) -> Integers:
    _, sizes = _in_sets(hands, by_symbols, labels)
    return Integers(sizes.max(axis=0, initial=0), 0, hands.places)


def distinct(hands: Hands, by_symbols: bool, labels: Labels) -> Hands:
    hands, sizes = _in_sets(hands, by_symbols, labels)
    return hands.only(sizes > 0)


def longest_run(hands: Hands, labels: Labels) -> Integers:
    hands = ranked(hands.numbers_only(), labels)
    lengths = hands.held.astype(type_for(0, hands.places))  # of the run that ends at each die
    for place in range(1, hands.places):
        above, face = hands.faces[place - 1], hands.faces[place]
        is_equal, is_next = above == face, above - 1 == face
        goes_on = hands.held[place] & (is_equal | is_next)
        lengths[place] += (lengths[place - 1] - is_equal.view(np.int8)) * goes_on.view(np.int8)
    return Integers(lengths.max(axis=0, initial=0), 0, hands.places)


def pairs_won(mine: Hands, theirs: Hands, labels: Labels) -> Integers:
    pairs = min(mine.places, theirs.places)
    a, b = (ranked(hands.numbers_only(), labels).rearranged(lambda table: table[:pairs]) for hands in (mine, theirs))
    return integers.column_counts(a.held & b.held & (a.faces > b.faces))


def without(mine: Hands, theirs: Hands, by_symbols: bool, labels: Labels) -> Hands:
    """Each of their dice cancels its very like if it can, and otherwise the lowest die of its number."""
    mine = ranked(mine, labels).rearranged(lambda table: table[::-1])
    mine, theirs = _cancelled(mine, theirs, labels.ranks(with_origins=False))
    if by_symbols or not theirs.held.any() or (mine.labels is None and theirs.labels is None):
        return mine
    return _cancelled(mine, theirs, np.zeros(len(labels.meanings), np.int8))[0]


def places_of(some: Hands, hands: Hands, labels: Labels) -> Array:
    """Mark where some of the hands' own dice lie in them, in a table of places by trials."""
    if some.held.shape == hands.held.shape:  # a test leaves dice in their places, and matching them up is far slower
        is_same = hands.held & (hands.faces == some.faces) & (hands.table("labels") == some.table("labels"))
        if (is_same | ~some.held).all():
            return some.held
    return hands.held & ~_cancelled(hands, some, labels.ranks())[0].held


def _cancelled(mine: Hands, theirs: Hands, kind_of_label: Array) -> tuple[Hands, Hands]:
    """What is left of each, once each of their dice has cancelled my first of its number and kind."""
    my_kinds, their_kinds = (kind_of_label.take(hands.table("labels")) for hands in (mine, theirs))
    kept, unmatched = mine.held.copy(), theirs.held.copy()
    # Earlier places count for more, so the largest among the dice that are alike picks out the first.
    priority = np.arange(mine.places, 0, -1, dtype=type_for(0, mine.places))[:, None]
    for place in range(theirs.places if mine.places else 0):
        alike = kept & unmatched[place] & (mine.faces == theirs.faces[place]) & (my_kinds == their_kinds[place])
        first = (alike.view(np.int8) * priority).max(axis=0)
        kept &= priority != first
        unmatched[place] &= first == 0
    return mine.only(kept), replace(theirs, held=unmatched)
