"""Pools that are picked out of other pools. No die changes its face, so these are dealt in step with their parts."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.language.faces import Face
from dicesweep.solve.pools.base import Pool, Tests, detail_of_tests, passes, sets_in
from dicesweep.solve.pools.detail import Detail
from dicesweep.solve.pools.table import ALL, Settings, Shown, TableOfWays
from dicesweep.solve.steps import Operand, ValueOf


@dataclass(eq=False)
class Join(Pool):
    """All the dice of its parts."""

    die_by_die: ClassVar[bool] = True

    def dice_wanted(self, wanted: int, table: TableOfWays) -> int:
        return wanted

    def show(self, table: TableOfWays) -> Shown:
        shown: Shown = {}
        for part in self.live_parts(table.settings):
            for face, counts in table.shown[part].items():
                shown[face] = shown.get(face, 0) + counts
        return shown


@dataclass(eq=False)
class Either(Join):
    """The one of its parts that is at the place `which`."""

    which: Operand

    def fixed(self) -> Sequence[Operand]:
        return [self.which]

    def live_parts(self, settings: Settings) -> tuple[Pool, ...]:
        return (self.parts[settings(self.which)],)


@dataclass(eq=False)
class Within(Pool):
    """The dice whose numbers pass some tests."""

    tests: Tests
    die_by_die: ClassVar[bool] = True

    def fixed(self) -> Sequence[Operand]:
        return [bound for _, bound in self.tests]

    def detail(self, settings: Settings) -> Detail:
        return detail_of_tests(self.tests, settings)

    def show(self, table: TableOfWays) -> Shown:
        shown = table.shown[self.parts[0]]
        return {face: counts for face, counts in shown.items() if passes(face.number, self.tests, table.settings)}


@dataclass(eq=False)
class KeptByRank(Pool):
    """Keeps or drops the highest or lowest few.

    To count from the end that is dealt last, it needs the size of its part. Where that is not known, it guesses each
    size, and keeps the rows in which the guess came true.
    """

    keeps: bool
    highest: bool
    count: Operand
    size: Operand | None

    def fixed(self) -> Sequence[Operand]:
        return [self.count] if self.size is None else [self.count, self.size]

    def detail(self, settings: Settings) -> Detail:
        return Detail(numbers=True, breaks_ties=True)

    def must_guess(self, table: TableOfWays) -> bool:
        return self.size is None and self.highest != table.descending

    def places(self, value: ValueOf, descending: bool, size: Any = None) -> tuple[Any, Any]:
        """Which dice it holds, as a start and a stop among its part's dice in the order that they are dealt."""
        count = max(0, value(self.count))
        if self.highest == descending:
            return (0, count) if self.keeps else (count, ALL)
        others = np.maximum(0, (size if self.size is None else value(self.size)) - count)
        return (others, ALL) if self.keeps else (0, others)

    def dice_wanted(self, wanted: int, table: TableOfWays) -> int:
        if self.must_guess(table):
            return ALL
        first, last = self.places(table.settings, table.descending)
        return int(min(first + wanted, last)) if wanted else 0

    def begin(self, table: TableOfWays) -> None:
        if self.must_guess(table):
            _, table[self, "size"] = table.branch(np.full(len(table), table.most_dice[self] + 1))

    def show(self, table: TableOfWays) -> Shown:
        guessing = self.must_guess(table)
        first, last = self.places(table.settings, table.descending, table[self, "size"] if guessing else None)
        dice, shown = table.shown[self.parts[0]], {}
        for face in table.in_order(dice):
            before = table[self]
            after = before + dice[face]
            shown[face] = np.minimum(np.maximum(after, first), last) - np.minimum(np.maximum(before, first), last)
            # Past its last edge, one count is as good as another, so rows can merge.
            table[self] = after if guessing else np.minimum(after, first if last == ALL else last)
        if guessing:
            table.shown[self] = shown
            table.keep_rows(table[self] <= table[self, "size"])
        return shown

    def end(self, table: TableOfWays) -> None:
        if self.must_guess(table):
            table.keep_rows(table[self] == table[self, "size"])


@dataclass(eq=False)
class Minus(Pool):
    """The first part, less the second, which is some of its own dice."""

    die_by_die: ClassVar[bool] = True

    def show(self, table: TableOfWays) -> Shown:
        whole, taken = (table.shown[part] for part in self.parts)
        return {face: counts - taken.get(face, 0) for face, counts in whole.items()}


@dataclass(eq=False)
class Without(Pool):
    """Each die of the second part cancels one of the first: its very like if there is one, else the lowest equal."""

    by_symbols: bool

    def detail(self, settings: Settings) -> Detail:
        return Detail.of_equals(self.by_symbols) | Detail(breaks_ties=True)

    def show(self, table: TableOfWays) -> Shown:
        kept, cancelling = (dict(table.shown[part]) for part in self.parts)
        _cancel(kept, cancelling, lambda face: face.symbols)
        if not self.by_symbols:
            _cancel(kept, cancelling, lambda face: face.number)
        return kept

    @cached_property
    def symbols(self) -> frozenset[str]:
        return self.parts[0].symbols

    @cached_property
    def origins(self) -> dict[int, Pool]:
        return self.parts[0].origins


def _cancel(kept: Shown, cancelling: Shown, likeness: Callable[[Face], Hashable]) -> None:
    alike = defaultdict(list)
    for face in sorted(kept):
        alike[likeness(face)].append(face)
    for theirs in cancelling:
        for mine in alike[likeness(theirs)]:
            pairs = np.minimum(kept[mine], cancelling[theirs])
            kept[mine], cancelling[theirs] = kept[mine] - pairs, cancelling[theirs] - pairs


@dataclass(eq=False)
class Distinct(Pool):
    """One die for each face that its part shows."""

    by_symbols: bool

    def detail(self, settings: Settings) -> Detail:
        return Detail.of_equals(self.by_symbols)

    def show(self, table: TableOfWays) -> Shown:
        sets = sets_in(table.shown[self.parts[0]], self.by_symbols)
        return {face: counts.clip(0, 1) for face, counts in sets.items()}


@dataclass(eq=False)
class Drawn(Pool):
    """Cards that are drawn at random: `count` of them, from a part that holds `size`, which is at least as many."""

    count: Operand
    size: Operand

    @property
    def is_random(self) -> bool:
        return True

    def varying(self) -> Sequence[Operand]:
        return [self.count, self.size]

    def begin(self, table: TableOfWays) -> None:
        sizes = table.per_case(self.size).clip(0)
        counts = table.per_case(self.count).clip(0, sizes)
        table.most_dice[self] = int(counts.max())
        table[self, "to draw"], table[self, "to come"] = counts[table.case], sizes[table.case]
        if table.settings.fractions:
            ways = [math.comb(size, count) for size, count in zip(sizes.tolist(), counts.tolist(), strict=True)]
            common = math.lcm(*ways)
            table.weights = table.weights * np.array([common // own for own in ways], object)[table.case]
            table.denominator *= common

    def show(self, table: TableOfWays) -> Shown:
        shown = table.shown[self] = {}
        for face in table.in_order(table.shown[self.parts[0]]):
            shown[face] = self._draw(face, table)
        return shown

    def _draw(self, face: Face, table: TableOfWays) -> Array:
        """Branch on how many of the cards with this face are drawn, by the hypergeometric distribution."""
        cards = table.shown[self.parts[0]]
        table[self, "to come"] = (table[self, "to come"] - cards[face]).clip(0)
        fewest = np.minimum((table[self, "to draw"] - table[self, "to come"]).clip(0), cards[face])
        rows, drawn = table.branch(np.minimum(table[self, "to draw"], cards[face]) - fewest + 1)
        drawn += fewest[rows]
        columns = [drawn, table[self, "to draw"], cards[face], table[self, "to come"]]
        examples, kinds = distinct_rows(columns, len(table))
        distinct = zip(*(column[examples].tolist() for column in columns), strict=True)
        weights = [_ways(*row, fractions=table.settings.fractions) for row in distinct]
        table.weights = table.weights * np.array(weights, table.weights.dtype)[kinds]
        table[self, "to draw"] = table[self, "to draw"] - drawn
        return drawn


@lru_cache(maxsize=65_536)
def _ways(drawn: int, to_draw: int, here: int, later: int, *, fractions: bool) -> float:
    """Fractions count the ways to pick these cards. Floats take its chance, as the ways would soon overflow."""
    ways = math.comb(here, drawn)
    return ways if fractions else ways * math.comb(later, to_draw - drawn) / max(1, math.comb(here + later, to_draw))
