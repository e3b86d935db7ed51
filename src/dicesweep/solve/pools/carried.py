"""Pools that are carried past a choice, hand by hand."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_

from dicesweep.common.arrays import Array
from dicesweep.language.faces import Face
from dicesweep.solve.pools.base import Settings
from dicesweep.solve.pools.hands import HandTable
from dicesweep.solve.pools.questions import WholeHand
from dicesweep.solve.pools.sight import Sight
from dicesweep.solve.pools.sources import Held
from dicesweep.solve.rolls.steps import Operand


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

    def numbers_of(self, hands: HandTable) -> Array:
        """Other questions about the same dice may have had the dealer tell more faces apart."""
        return super().numbers_of(hands.seen_as(self.seen))


@dataclass(eq=False)
class Carried(Held):
    """Its total and its size are carried beside it, so that the hands are listed only if more is asked."""

    listing: Handover
    total: Operand
    size: Operand
