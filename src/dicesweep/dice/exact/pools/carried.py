"""Pools that are carried past a choice, hand by hand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_

import numpy as np

from dicesweep.arrays import Array
from dicesweep.dice.exact.catalogue import Catalogue
from dicesweep.dice.exact.pools.base import Settings
from dicesweep.dice.exact.pools.questions import WholeHand
from dicesweep.dice.exact.pools.sight import Sight
from dicesweep.dice.exact.pools.sources import Held
from dicesweep.dice.exact.pools.table import TableOfWays
from dicesweep.dice.exact.steps import Operand
from dicesweep.dice.faces import Face

Hand = dict[Face, int]  # how many dice show each face, from the lowest up


class HandList(Catalogue[Hand]):
    """Numbers hands as they are met, so that the numbers stay small. It serves one cell alone."""

    def __init__(self) -> None:
        self._hands: list[Hand] = []
        self._numbers: dict[tuple[tuple[Face, int], ...], int] = {}

    def number(self, item: Hand, content: bytes = b"") -> int:
        number = self._numbers.setdefault(tuple(item.items()), len(self._hands))
        if number == len(self._hands):
            self._hands.append(item)
        return number

    def __getitem__(self, number: int) -> Hand:
        return self._hands[number]


@dataclass(frozen=True)
class Handover(WholeHand):
    """A hand as it is carried past a choice. Its faces are told apart only as far as the rules below do."""

    key: str = ""  # of the entry
    needs: list[Sight] = field(default_factory=list, compare=False)  # of the pools that are chosen from it

    @cached_property
    def seen_by(self) -> Sight:
        """To be asked only once all that follows the choice is compiled."""
        return reduce(or_, self.needs, super().sight(Settings(fractions=False)))

    def sight(self, settings: Settings) -> Sight:
        return self.seen_by

    @cached_property
    def _seen(self) -> dict[Face, Face]:
        return {}

    def seen(self, face: Face) -> Face:
        if face not in self._seen:
            self._seen[face] = self.seen_by.seen(face)
        return self._seen[face]

    def number_of(self, dice: Iterable[tuple[Face, int]]) -> int:
        hand: Counter[Face] = Counter()
        for face, count in dice:
            if count:
                hand[self.seen(face)] += count
        return self.catalogue.number(dict(sorted(hand.items())), b"")

    def answer(self, table: TableOfWays) -> Array:
        """Other questions about the same dice may have had the dealer tell more faces apart."""
        dealt, hand_of_row = np.unique(super().answer(table), return_inverse=True)
        return np.array([self.number_of(self.catalogue[number].items()) for number in dealt.tolist()])[hand_of_row]


@dataclass(eq=False)
class Carried(Held):
    """Its total and its size are carried beside it, so that the hands are listed only if more is asked."""

    listing: Handover
    total: Operand
    size: Operand
