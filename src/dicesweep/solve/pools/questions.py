"""The numbers that can be asked of pools. Each question sees the faces go by, and remembers only what it must.

To add one, say in `detail` how much of a face matters, and in `see` how the answer so far changes with the next face.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_
from typing import ClassVar

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.language.faces import Face, Symbols
from dicesweep.solve.pools.base import (
    NewDice,
    Question,
    Tests,
    detail_of,
    detail_of_tests,
    passes,
    pools_behind,
    sets_in,
)
from dicesweep.solve.pools.detail import Detail
from dicesweep.solve.pools.hands import HandList, HandsByContent, HandTable
from dicesweep.solve.pools.table import ALL, Settings, Shown, TableOfWays
from dicesweep.solve.steps import Operand, ValueOf


@dataclass(frozen=True)
class AnyOrder(Question, ABC):
    """A question that can take its dice in any order, and so straight from an `each`."""

    die_by_die: ClassVar[bool] = True

    @abstractmethod
    def take(self, new: NewDice, table: TableOfWays) -> None: ...

    @abstractmethod
    def of_both(self, first: Array, second: Array) -> Array:
        """The answer for two pools together, from the answer for each."""


@dataclass(frozen=True)
class SumOfWorths(AnyOrder, ABC):
    """A question that adds up what each die is worth, over the dice that pass its tests."""

    tests: Tests = field(default=(), kw_only=True)

    @abstractmethod
    def each(self, numbers: Array, symbols: Symbols, origin: int) -> Array | int:
        """What a die is worth, for each of these numbers."""

    def fixed(self) -> Sequence[Operand]:
        return [bound for _, bound in self.tests]

    def detail(self, settings: Settings) -> Detail:
        return detail_of_tests(self.tests, settings)

    def worth(self, numbers: Array, symbols: Symbols, origin: int, value: ValueOf) -> Array:
        return np.where(passes(numbers, self.tests, value), self.each(numbers, symbols, origin), 0)

    def worth_of_face(self, face: Face, value: ValueOf) -> int:
        return int(self.worth(np.array(face.number), face.symbols, face.origin, value))

    def worth_of(self, shown: Shown, table: TableOfWays) -> Array:
        return sum((self.worth_of_face(face, table.settings) * counts for face, counts in shown.items()), table.zeros())

    def see(self, table: TableOfWays) -> None:
        table[self] = table[self] + self.worth_of(table.shown[self.parts[0]], table)

    def take(self, new: NewDice, table: TableOfWays) -> None:
        worth = np.array([self.worth_of_face(face, table.settings) for face in new.faces])
        table[self] = table[self] + worth[new.which] * new.counts

    def of_both(self, first: Array, second: Array) -> Array:
        return first + second


@dataclass(frozen=True)
class Total(SumOfWorths):
    """The sum of the dice's numbers."""

    def each(self, numbers: Array, symbols: Symbols, origin: int) -> Array:
        return numbers

    def detail(self, settings: Settings) -> Detail:
        return Detail(numbers=True)


@dataclass(frozen=True)
class DiceCount(SumOfWorths):
    """How many dice there are."""

    def each(self, numbers: Array, symbols: Symbols, origin: int) -> int:
        return 1


@dataclass(frozen=True)
class SymbolTotal(SumOfWorths):
    """How many of one symbol the dice show."""

    symbol: str

    def each(self, numbers: Array, symbols: Symbols, origin: int) -> int:
        return symbols.count(self.symbol)

    def detail(self, settings: Settings) -> Detail:
        return super().detail(settings) | Detail(symbols=frozenset([self.symbol]))


@dataclass(frozen=True)
class OriginCount(SumOfWorths):
    """How many of the dice came from one rolled pool."""

    origin: int

    def each(self, numbers: Array, symbols: Symbols, origin: int) -> int:
        return int(origin == self.origin)

    def detail(self, settings: Settings) -> Detail:
        return super().detail(settings) | Detail(origins=True)


@dataclass(frozen=True)
class FaceCount(SumOfWorths):
    """How many of the dice show one face."""

    face: Face

    def each(self, numbers: Array, symbols: Symbols, origin: int) -> Array:
        return (numbers == self.face.number) * int(symbols == self.face.symbols)

    def detail(self, settings: Settings) -> Detail:
        return Detail(numbers=True, every_symbol=True)


@dataclass(frozen=True)
class Best(AnyOrder):
    """The highest or lowest die, or 0 if there is none."""

    highest: bool

    def detail(self, settings: Settings) -> Detail:
        return Detail(numbers=True)

    def dice_wanted(self, table: TableOfWays) -> int:
        return 1 if self.highest == table.descending else ALL

    def see(self, table: TableOfWays) -> None:
        for face, counts in table.shown[self.parts[0]].items():
            self._offer(np.array(face.number), counts, table)

    def take(self, new: NewDice, table: TableOfWays) -> None:
        self._offer(np.array([face.number for face in new.faces])[new.which], new.counts, table)

    def _offer(self, numbers: Array, counts: Array, table: TableOfWays) -> None:
        better = np.where(table[self, "any"], self.of_both(table[self], numbers), numbers)
        table[self] = np.where(counts > 0, better, table[self])
        table[self, "any"] = table[self, "any"] | (counts > 0)

    def of_both(self, first: Array, second: Array) -> Array:
        return np.maximum(first, second) if self.highest else np.minimum(first, second)


@dataclass(frozen=True)
class LargestSet(Question):
    """The size of the largest set of equal dice."""

    by_symbols: bool

    def detail(self, settings: Settings) -> Detail:
        return Detail.of_equals(self.by_symbols)

    def see(self, table: TableOfWays) -> None:
        for sizes in sets_in(table.shown[self.parts[0]], self.by_symbols).values():
            table[self] = np.maximum(table[self], sizes)


@dataclass(frozen=True)
class LongestRun(Question):
    """The length of the longest straight."""

    def detail(self, settings: Settings) -> Detail:
        return Detail.of_equals(by_symbols=False)

    def see(self, table: TableOfWays) -> None:
        follows = table.last_number is not None and abs(table.faces[0].number - table.last_number) == 1
        so_far = table[self, "so far"] if follows else 0
        table[self, "so far"] = (so_far + 1) * (table.size_of(table.shown[self.parts[0]]) > 0)
        table[self] = np.maximum(table[self], table[self, "so far"])


@dataclass(frozen=True)
class PairsWon(Question):
    """Pairs two pools from the top, and counts the pairs in which the first has the higher die."""

    any_order: ClassVar[bool] = False

    def detail(self, settings: Settings) -> Detail:
        return Detail.of_equals(by_symbols=False)

    def see(self, table: TableOfWays) -> None:
        mine, theirs = (table.size_of(table.shown[part]) for part in self.parts)
        ahead = table[self, "ahead"]  # how many more of my dice than of theirs were higher than these
        table[self] = table[self] + ahead.clip(0, theirs)
        table[self, "ahead"] = ahead + mine - theirs


@dataclass(frozen=True)
class WholeHand(Question):
    """Which hand fell, as its number in a list of hands. It is the last resort, since no two hands can merge."""

    catalogue: HandList = field(default_factory=HandsByContent)
    readers: list[Question] = field(default_factory=list, compare=False)  # those that will look into the hand

    def detail(self, settings: Settings) -> Detail:
        return detail_of(self.readers, pools_behind(self.readers), Settings(settings.fractions))

    def see(self, table: TableOfWays) -> None:
        table[self] = table.hands[self].add(table[self], table.shown[self.parts[0]])

    def answer(self, table: TableOfWays) -> Array:
        examples, hand_of_row = distinct_rows([table[self]], len(table))
        return self.numbers_of(table.hands[self].written_out(table[self][examples]))[hand_of_row]

    def numbers_of(self, hands: HandTable) -> Array:
        return self.catalogue.numbers(hands)


@dataclass(frozen=True)
class ListedHand(WholeHand):
    """A hand whose faces are told apart only as far as `needed` says, whatever else is asked of the same dice."""

    needed: Detail = field(kw_only=True)

    def detail(self, settings: Settings) -> Detail:
        return self.needed

    def see(self, table: TableOfWays) -> None:
        shown: Shown = {}
        for face, counts in table.shown[self.parts[0]].items():
            seen = self.needed.seen(face)
            shown[seen] = shown.get(seen, 0) + counts
        table[self] = table.hands[self].add(table[self], shown)


@dataclass(frozen=True)
class CarriedHand(WholeHand):
    """A hand as it is carried past a choice. Its faces are told apart only as far as the rules below do."""

    key: str = ""  # of the entry
    needs: list[Detail] = field(default_factory=list, compare=False)  # of the pools that are chosen from it

    @cached_property
    def needed(self) -> Detail:
        """The detail that the rest of the rule needs. Ask only once all that follows the choice is compiled."""
        return reduce(or_, self.needs, super().detail(Settings(fractions=False)))

    def detail(self, settings: Settings) -> Detail:
        return self.needed

    @cached_property
    def _seen(self) -> dict[Face, Face]:
        return {}

    def seen(self, face: Face) -> Face:
        if face not in self._seen:
            self._seen[face] = self.needed.seen(face)
        return self._seen[face]

    def numbers_of(self, hands: HandTable) -> Array:
        """Number these hands in its own detail, as other questions may have had more faces told apart."""
        return super().numbers_of(hands.seen_as(self.seen))
