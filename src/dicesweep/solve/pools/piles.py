"""The dice of a pool that are still to be dealt. A pile says how many show the next face, and with what weight."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Protocol

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct, distinct_rows, sums_before
from dicesweep.language.faces import Face
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.pools.die import Sides
from dicesweep.solve.pools.keeping import shares
from dicesweep.solve.pools.table import ALL, Shown, TableOfWays


class Pile(Protocol):
    """What the dealer needs of any pile."""

    size: int  # the most dice that it can hold

    def faces(self, table: TableOfWays) -> list[Face]: ...

    def deal(self, face: Face, table: TableOfWays) -> Array | None:
        """How many dice show this face in each row, or None if none can. It may branch the table first."""


def _steps(size: int, depth: int, here: float, to_come: float, dtype: np.dtype[np.generic]) -> Array:
    """A matrix whose entry [a, b] is the weight of going from a to b dice dealt, on a face that weighs `here`."""
    steps = np.zeros((depth + 1, depth + 1), dtype)
    steps[:depth, :depth], steps[:depth, depth] = shares(size, depth, here, to_come, dtype)
    steps[depth, depth] = 1
    return steps


_cached_steps = lru_cache(maxsize=2048)(_steps)
_WORTH_CACHING = 32  # dice


class DicePile:
    """Some dice that are rolled alike. How many of those that remain show the next face is binomial.

    Of its `size` dice only the first `wanted` to be dealt can matter, as the highest three do in 10d6kh3. The rest are
    never shown. Its column of the table counts the dice that have been dealt.
    """

    def __init__(self, table: TableOfWays, sides: Sides, origin: int, size: int, wanted: int = ALL) -> None:
        self.size, self.depth = size, min(size, wanted)
        weights = sides.seen_by(table.detail, origin) if self.depth else {}
        last_first = sorted(weights, reverse=not table.descending)
        to_come = sums_before(np.array([weights[face] for face in last_first], table.weights.dtype)).tolist()
        self.weights = {face: (weights[face], later) for face, later in zip(last_first, to_come, strict=False)}
        if self.depth:
            self.last = last_first[0]
            table.denominator *= sides.numbers.denominator**size
            table.endless |= sides.numbers.endless

    @classmethod
    def by_case(cls, table: TableOfWays, sides: Sides, origin: int, sizes: Array) -> DicePile:
        """A pile with a size for each case. A smaller one is the largest, with some dice taken as dealt already."""
        pile = cls(table, sides, origin, int(sizes.max()))
        table[pile] = (pile.size - sizes)[table.case]
        if table.settings.fractions:
            table.weights = table.weights * sides.numbers.denominator ** table[pile].astype(object)
        return pile

    @classmethod
    def of_any_size(cls, table: TableOfWays, sides: Sides, origin: int, sizes: Distribution) -> DicePile:
        """A pile whose size is rolled. It branches the table on the size, and then works as `by_case` does."""
        pile = cls(table, sides, origin, int(sizes.values[-1]))
        _, which = table.branch(np.full(len(table), len(sizes)))
        table.weights = table.weights * sizes.weights[which]
        table[pile] = pile.size - sizes.values[which]
        table.endless |= sizes.endless
        return pile

    def faces(self, table: TableOfWays) -> list[Face]:
        return list(self.weights)

    def deal(self, face: Face, table: TableOfWays) -> Array | None:
        if face not in self.weights:
            return None
        depth, dealt = self.depth, table[self]
        find_steps = _cached_steps if depth <= _WORTH_CACHING else _steps
        steps = find_steps(self.size, depth, *self.weights[face], table.weights.dtype)
        if face == self.last:  # all the rest show it
            now = np.full(len(table), depth)
        else:
            rows, short = table.branch(depth - dealt + 1)
            dealt, now = dealt[rows], depth - short
        table.weights = table.weights * steps[dealt, now]
        table[self] = now
        return now - dealt


class CoinPile:
    """One die that is there with the chance `heads / sides`, and otherwise is not. Both have a value for each case."""

    size = 1

    def __init__(self, heads: Array, sides: Array) -> None:
        self.heads, self.sides = heads, sides

    def faces(self, table: TableOfWays) -> list[Face]:
        return [Face(1)]

    def deal(self, face: Face, table: TableOfWays) -> Array | None:
        if face != Face(1):
            return None
        can_fail = (self.heads < self.sides)[table.case]
        rows, place = table.branch(1 * can_fail + (self.heads > 0)[table.case])
        is_heads = place + ~can_fail[rows]
        heads, sides = self.heads[table.case], self.sides[table.case]
        ways = np.where(is_heads, heads, sides - heads)
        if table.settings.fractions:
            common = 1
            for count in distinct(self.sides).tolist():
                common = math.lcm(common, count)
                limits.afford_outcomes(len(table) * common.bit_length() / 64)
            table.weights = table.weights * ways.astype(object) * (common // sides.astype(object))
            table.denominator *= common
        else:
            table.weights = table.weights * (ways / sides)
        return is_heads


class KnownPile:
    """Dice whose faces are settled, as a deck's are. Each case has its own number of each."""

    def __init__(self, table: TableOfWays, counts: Mapping[Face, Array]) -> None:
        self.counts: Shown = {}
        for face, per_case in counts.items():
            seen = table.detail.seen(face)
            self.counts[seen] = np.add(self.counts.get(seen, 0), per_case, dtype=np.int32)
        self.size = int(np.max(sum(self.counts.values())))

    def faces(self, table: TableOfWays) -> list[Face]:
        return list(self.counts)

    def deal(self, face: Face, table: TableOfWays) -> Array | None:
        return self.counts[face][table.case].astype(np.int64) if face in self.counts else None


class WaitingPile:
    """Dice that are set aside as they come, to be dealt in order in a later pass.

    Each row of the table has its own such dice. The table's column holds just their place in a list of distinct hands.
    """

    def __init__(self, wanted: int = ALL) -> None:
        self.size = wanted  # of which it keeps the first to be dealt
        self.hands: Shown = {}  # for each face, how many dice show it in each of those hands

    def put(self, table: TableOfWays, shown: Shown) -> None:
        """Add these dice to the hand of each row."""
        if not (shown := {face: counts for face, counts in shown.items() if counts.any()}):
            return
        examples, kinds = distinct_rows([table[self], *shown.values()], len(table))
        limits.afford_rows(len(examples), len(self.hands) + len(shown))
        earlier = table[self][examples]
        hands = {face: counts[earlier] for face, counts in self.hands.items()}
        for face, counts in shown.items():
            hands[face] = hands.get(face, 0) + counts[examples]
        room = np.full(len(examples), self.size)
        for face in table.in_order(hands):
            hands[face] = np.minimum(hands[face], room)
            room = room - hands[face]
        self._list_anew(table, hands, len(examples), kinds)

    def _list_anew(self, table: TableOfWays, hands: Shown, count: int, hand_of_row: Array) -> None:
        faces = sorted(hands)
        examples, kinds = distinct_rows([hands[face] for face in faces], count)
        self.hands, table[self] = {face: hands[face][examples] for face in faces}, kinds[hand_of_row]

    def faces(self, table: TableOfWays) -> list[Face]:
        return list(self.hands)

    def deal(self, face: Face, table: TableOfWays) -> Array | None:
        if face not in self.hands:
            return None
        counts = self.hands.pop(face)
        dealt = counts[table[self]]
        self._list_anew(table, self.hands, len(counts), table[self])
        return dealt
