"""What the pool functions do to hands: ranking them, and finding their sets."""

from dataclasses import replace

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.simulate.hands import Hands
from dicesweep.simulate.tools import Tools


def keep(hands: Hands, kind: str, count: Array, tools: Tools) -> Hands:
    """`kind` is kh, kl, dh or dl."""
    hands = hands.ranked(tools.ranks())
    rank = np.arange(len(hands.held))[:, None]
    chosen = rank < count if kind.endswith("h") else rank >= hands.size() - count
    return hands.only(chosen if kind.startswith("k") else ~chosen)


def _in_sets(hands: Hands, by_symbols: bool, tools: Tools) -> tuple[Hands, Array]:
    """The ranked dice, and at the last die of each set of equal ones, that set's size. Elsewhere, 0."""
    hands = (hands if by_symbols else hands.numbers_only()).ranked(tools.ranks())
    likeness = tools.ranks(with_origins=False)[hands.layer("labels")] if by_symbols else hands.faces
    sizes = hands.held.astype(np.int64)
    for place in range(1, len(sizes)):
        goes_on = hands.held[place] & (likeness[place] == likeness[place - 1])
        sizes[place] += sizes[place - 1] * goes_on
        sizes[place - 1] *= ~goes_on
    return hands, sizes


def sets(hands: Hands, by_symbols: bool, tools: Tools) -> Hands:
    _, sizes = _in_sets(hands, by_symbols, tools)
    return Hands(sizes, sizes > 0)


def distinct(hands: Hands, by_symbols: bool, tools: Tools) -> Hands:
    hands, sizes = _in_sets(hands, by_symbols, tools)
    return hands.only(sizes > 0)


def longest_run(hands: Hands, tools: Tools) -> Array:
    ranked = hands.numbers_only().ranked(tools.ranks())
    best = length = ranked.held[:1].sum(axis=0)
    for place in range(1, len(ranked.held)):
        gap = ranked.faces[place - 1].astype(np.int64) - ranked.faces[place]
        length = np.where(gap == 1, length + 1, np.where(gap == 0, length, 1)) * ranked.held[place]
        best = np.maximum(best, length)
    return np.asarray(best)


def pairs_won(mine: Hands, theirs: Hands, tools: Tools) -> Array:
    pairs = min(len(mine.held), len(theirs.held))
    a, b = (h.numbers_only().ranked(tools.ranks()).moved(lambda layer: layer[:pairs]) for h in (mine, theirs))
    return np.asarray((a.held & b.held & (a.faces > b.faces)).sum(axis=0))


def without(mine: Hands, theirs: Hands, by_symbols: bool, tools: Tools) -> Hands:
    """Each of their dice cancels its very like if it can, and otherwise the lowest die of its number."""
    mine = mine.ranked(tools.ranks()).moved(lambda layer: layer[::-1])
    mine, theirs = _cancelled(mine, theirs, tools.ranks(with_origins=False))
    if by_symbols or not theirs.held.any() or (mine.labels is None and theirs.labels is None):
        return mine
    return _cancelled(mine, theirs, np.zeros(len(tools.labels), int))[0]


def less(hands: Hands, some: Hands, tools: Tools) -> Hands:
    """The hands, but for some of their own dice."""
    if _are_in_their_places(some, hands):  # as a test leaves them. Matching a large pool up is far slower
        return hands.only(~some.held)
    return _cancelled(hands, some, tools.ranks())[0]


def _are_in_their_places(some: Hands, hands: Hands) -> bool:
    if some.held.shape != hands.held.shape:
        return False
    is_same = hands.held & (hands.faces == some.faces) & (hands.layer("labels") == some.layer("labels"))
    return bool((is_same | ~some.held).all())


def _cancelled(mine: Hands, theirs: Hands, kind_of_label: Array) -> tuple[Hands, Hands]:
    """What is left of each, once each of their dice has cancelled my first of its number and kind."""
    my_kinds, their_kinds = (kind_of_label[hands.layer("labels")] for hands in (mine, theirs))
    kept, unmatched = mine.held.copy(), theirs.held.copy()
    for place in range(len(unmatched) if len(kept) else 0):
        alike = kept & unmatched[place] & (mine.faces == theirs.faces[place]) & (my_kinds == their_kinds[place])
        trials = alike.any(axis=0).nonzero()[0]
        kept[alike.argmax(axis=0)[trials], trials] = unmatched[place, trials] = False
    return mine.only(kept), replace(theirs, held=unmatched)
