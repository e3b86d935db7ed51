"""The state of the dealer's dynamic program: every way that the faces dealt so far can have fallen."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, merge_rows, unroll
from dicesweep.language.faces import Face
from dicesweep.solve.distribution import weight_type
from dicesweep.solve.pools.detail import Detail
from dicesweep.solve.pools.die import Sides
from dicesweep.solve.pools.hands import GrowingHands
from dicesweep.solve.steps import Operand, Step

_SECONDS_PER_ROW = 2e-7
_SECONDS_PER_MERGE = 3e-4


Shown = dict[Face, Array]  # for each face now being dealt, how many dice show it in each row of the table


ALL = 2**40  # more dice than any pool has


@dataclass(frozen=True)
class Settings:
    """The values of the steps that a deal's pools refer to, such as the `n` and `t` of `count((n)d10 >= t)`.

    One deal can serve several *cases*, which agree in the `fixed` settings and differ in the `varying` ones.
    """

    fractions: bool
    fixed: Mapping[Step, int] = field(default_factory=dict)
    dice: Mapping[Step, Sides] = field(default_factory=dict)  # numbers that are dealt as dice
    varying: Mapping[Step, Array] = field(default_factory=dict)  # a value for each of several cases

    def __call__(self, operand: Operand) -> int:
        return operand if isinstance(operand, int) else self.fixed[operand]

    def if_fixed(self, operand: Operand) -> int | None:
        return operand if isinstance(operand, int) else self.fixed.get(operand)

    @property
    def cases(self) -> int:
        return next(map(len, self.varying.values()), 1)


class TableOfWays:
    """A table with a row for each way that the deal may have gone, and the weight and case of each row.

    A pool or a question keeps what it must remember in a column, as `table[self]` or `table[self, "name"]`. Rows branch
    as dice are dealt, and merge when all their columns agree. They are always sorted by case.
    """

    def __init__(self, settings: Settings, detail: Detail, descending: bool) -> None:
        self.settings, self.detail, self.descending = settings, detail, descending
        self.case = np.arange(settings.cases)
        self.weights: Array = np.ones(settings.cases, weight_type(settings.fractions))
        self.denominator, self.endless, self.seconds = 1, False, 0.0
        self.memory: dict[Hashable, Array] = {}
        self.shown: dict[Hashable, Shown] = {}  # each pool's dice on the faces now being dealt
        self.hands: dict[Hashable, GrowingHands] = defaultdict(GrowingHands)  # for questions that list every hand
        self.most_dice: dict[Hashable, int] = {}  # the most that each pool can hold
        self.faces: list[Face] = []  # those now being dealt, in order
        self.last_number: int | None = None  # the number on the faces that were dealt just before

    def __len__(self) -> int:
        return len(self.weights)

    def zeros(self) -> Array:
        return np.zeros(len(self), np.int64)

    def __getitem__(self, key: Hashable) -> Array:
        """The column that is remembered under a key. It holds zeros until it is first set."""
        return self.memory[key] if key in self.memory else self.zeros()

    def __setitem__(self, key: Hashable, column: Array) -> None:
        self.memory[key] = column

    def per_case(self, operand: Operand) -> Array:
        if (fixed := self.settings.if_fixed(operand)) is not None:
            return np.full(self.settings.cases, fixed)
        assert not isinstance(operand, int)
        return self.settings.varying[operand]

    def per_row(self, operand: Operand) -> Array:
        return self.per_case(operand)[self.case]

    def in_order(self, shown: Shown) -> list[Face]:
        """These faces, in the order in which they are dealt."""
        return sorted(shown, reverse=self.descending)

    def size_of(self, shown: Shown) -> Array:
        """How many dice these are, in each row."""
        return sum(shown.values(), self.zeros())

    def branch(self, branches: Array) -> tuple[Array, Array]:
        """Split each row into its number of branches, which keep its weight until the caller scales them.

        Returns, for each new row, the old row that it came from and its place among that row's branches.
        """
        limits.afford_rows(branches.sum(), len(self.memory) + sum(map(len, self.shown.values())))
        rows, places = unroll(branches)
        self._take(rows, self.weights[rows])
        return rows, places

    def keep_rows(self, true: Array) -> None:
        self._take(true.nonzero()[0], self.weights[true])

    def merge(self, more_to_come: int = 0) -> None:
        """Join the rows that are alike. Refuse now if `more_to_come` merges of this size would take too long."""
        seconds = _SECONDS_PER_MERGE + _SECONDS_PER_ROW * len(self)
        self.seconds += seconds
        limits.afford_seconds(self.seconds + seconds * more_to_come)
        if (self.case[1:] > self.case[:-1]).all():  # no case has two rows, as when every die is known
            return
        shown = (counts for dice in self.shown.values() for counts in dice.values())
        self._take(*merge_rows([self.case, *self.memory.values(), *shown], self.weights))

    def _take(self, rows: Array, weights: Array) -> None:
        self.weights, self.case = weights, self.case[rows]
        tables: list[dict[Any, Array]] = [self.memory, *self.shown.values()]
        for columns in tables:
            for key in columns:  # one at a time, so that the table is never held twice
                columns[key] = columns[key][rows]

    def reduce_fractions(self) -> None:
        if self.settings.fractions and (common := math.gcd(self.denominator, *self.weights.tolist())) > 1:
            self.weights, self.denominator = self.weights // common, self.denominator // common
