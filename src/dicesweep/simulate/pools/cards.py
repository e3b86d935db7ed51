"""Decks, from which cards are really dealt, one at a time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language.faces import Face
from dicesweep.simulate import integers
from dicesweep.simulate.cup import DiceCup
from dicesweep.simulate.integers import Integers, type_for
from dicesweep.simulate.pools.hands import Hands, first_places, spread_columns


@dataclass(frozen=True)
class Decks:
    """A deck in each trial. No rule can see a deck's order, so it is just a count of each kind of card."""

    kinds: tuple[Face, ...]
    labels: Array | None  # of each kind, if any has symbols
    copies: Array  # a row for each kind, and a column for each trial
    most_copies: int

    @property
    def trials(self) -> int:
        return int(self.copies.shape[1])

    @property
    def places(self) -> int:
        """The rows of its table, as for `Hands`."""
        return len(self.kinds)

    def rearranged(self, move: Callable[[Array], Array]) -> Decks:
        return replace(self, copies=move(self.copies))

    def spread(self, positions: Array, trials: int) -> Decks:
        """These decks at the given positions among more trials. The other decks are empty."""
        return self.rearranged(lambda copies: spread_columns(copies, positions, trials))

    def size(self) -> Integers:
        return integers.column_sums(self.copies, 0, self.most_copies).tightened()

    def copies_of(self, face: Face) -> Integers:
        if face not in self._row_of_kind:
            return integers.constant(0)
        return Integers(self.copies[self._row_of_kind[face]], 0, self.most_copies)

    def count_symbol(self, symbol: str) -> Integers:
        rows = [row for row, kind in enumerate(self.kinds) for _ in range(kind.symbols.count(symbol))]
        return integers.column_sums(self.copies[rows], 0, self.most_copies)

    @cached_property
    def _row_of_kind(self) -> dict[Face, int]:
        return {face: row for row, face in enumerate(self.kinds)}

    @cached_property
    def _numbers(self) -> Integers:
        """The number on each kind of card."""
        return integers.measured(np.array([face.number for face in self.kinds]))

    def _as_cards(self, kinds: Array, counts: Integers) -> Hands:
        """Hands from a table of kinds, by place and trial. Each holds the first `counts` of its places."""
        numbers, kinds = self._numbers, kinds.astype(np.intp)
        faces = numbers.array(len(self.kinds)).take(kinds, mode="clip")
        labels = None if self.labels is None else self.labels.take(kinds, mode="clip")
        return Hands.full(faces, numbers.low, numbers.high, labels).only(first_places(counts, *kinds.shape))

    def laid_out(self) -> Hands:
        """All the cards, as a pool."""
        sizes = self.size()
        held = first_places(sizes, sizes.high, self.trials)
        kinds = np.zeros(held.shape, np.intp)
        kinds.T[held.T] = np.tile(np.arange(len(self.kinds)), self.trials).repeat(self.copies.T.ravel())
        return self._as_cards(kinds, sizes)

    def draw(self, counts: Integers, cup: DiceCup) -> Hands:
        """Deal so many cards at random, or all that there are. `without` gives the decks that this leaves.

        Think of the deck as sorted by kind. A die with a side for each card that is left says which to take.
        """
        left = self.size()
        counts = integers.measured(np.minimum(counts.array(self.trials), left.array(self.trials)))
        ends = self.copies.astype(type_for(0, left.high))  # how many cards are of each kind or an earlier one
        for kind in range(1, len(ends)):  # np.cumsum is many times slower down columns
            ends[kind] += ends[kind - 1]
        kinds = np.empty((counts.high, self.trials), type_for(0, len(ends)))
        for place in range(counts.high):
            sides = integers.subtract(left, integers.constant(place))
            if sides.low < 1:  # some decks have run out. What they deal is not kept
                sides = integers.measured(sides.array(self.trials).clip(1))
            is_at_or_past_it = (ends >= cup.roll(sides, 1, self.trials)).view(np.int8)
            kinds[place] = len(ends) - np.add.reduce(is_at_or_past_it, 0, kinds.dtype)
            ends -= is_at_or_past_it
        return self._as_cards(kinds, counts)

    def without(self, drawn: Hands) -> Decks:
        """The decks, less some cards that they hold."""
        copies, numbers = self.copies.copy(), self._numbers.array(len(self.kinds))
        for place in range(drawn.places):
            is_taken = (numbers[:, None] == drawn.faces[place]) & drawn.held[place]
            if self.labels is not None:
                is_taken &= self.labels[:, None] == drawn.table("labels")[place]
            copies -= is_taken.view(np.int8)
        return replace(self, copies=copies)
