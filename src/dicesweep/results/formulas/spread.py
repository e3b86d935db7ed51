"""One variable's distributions over some cells, as a table holds them, and what formulas ask of those."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, segment_sums, starts_of
from dicesweep.common.limits import ROUNDING
from dicesweep.results import statistics
from dicesweep.solve.stack import Stack

Test = Callable[[Array, Array], Array]  # from values and their cells, to 1, 0 or NaN


@dataclass(frozen=True)
class Spread:
    """`values` and `chances` list every cell's distribution, end to end, with its values ascending."""

    sizes: Array  # per cell: how many values are listed
    values: Array
    chances: Array
    rest: Array  # per cell: the chance of the values past the last, where the table stops early
    open_below: Array  # per cell: whether there may be values beyond those listed, however rare
    open_above: Array
    is_partial: bool  # only some trials have it, so its chances add up to less than 1

    @property
    def cell_of_row(self) -> Array:
        return np.arange(len(self.sizes)).repeat(self.sizes)

    def _least(self, rows: Array) -> Array:
        """Each cell's least value among these rows, or NaN."""
        least = np.full(len(self.sizes), np.nan)
        cells, firsts = np.unique(self.cell_of_row[rows], return_index=True)
        least[cells] = self.values[rows][firsts]
        return least

    def percentile(self, percentages: Array) -> Array:
        """The least value whose `at_most` reaches the percentage. The smaller tail decides, being the more precise."""
        cell = self.cell_of_row
        onwards, up_to = statistics.tails(self.chances, self.sizes)
        above = np.where(cell == np.append(cell[1:], -1), np.roll(onwards, -1), 0) + self.rest[cell]
        share, left = percentages[cell] / 100, (100 - percentages[cell]) / 100
        by_lower_tail = up_to >= share * (1 - ROUNDING)
        by_upper_tail = above <= left * (1 + ROUNDING) + np.where(left > 0, np.finfo(float).eps, 0)
        found = self._least(by_lower_tail if self.is_partial else np.where(share <= 0.5, by_lower_tail, by_upper_tail))
        has_none = np.where(self.open_above, percentages >= 100, percentages > 100)
        has_none |= np.where(self.open_below, percentages <= 0, percentages < 0)
        return np.where(has_none, np.nan, found)

    def mode(self) -> Array:
        cell, most = self.cell_of_row, np.zeros(len(self.sizes))
        np.maximum.at(most, cell, self.chances)
        return self._least(self.chances >= most[cell] * (1 - ROUNDING))

    def sd(self) -> Array:
        return statistics.mean_and_sd(Stack(self.sizes, self.values, self.chances))[1]

    def chance(self, test: Test) -> Array:
        """NaN where the answer depends on values that the table has not reached."""
        passes = test(self.values.astype(float), self.cell_of_row)
        total = segment_sums(self.chances * passes, self.sizes)
        cells, far = np.arange(len(self.sizes)), np.full(len(self.sizes), float(limits.NUMBER))
        far_below, far_above = test(-far, cells), test(far, cells)
        if self.rest.any():
            last = self.values[(starts_of(self.sizes) + self.sizes - 1).clip(0)]
            agreed = np.where(test(last + 1.0, cells) == far_above, far_above, np.nan)
            total += np.where(self.rest > 0, self.rest * agreed, 0)
        if self.is_partial:
            return np.minimum(total, 1)
        can_fail = segment_sums(1 - passes, self.sizes) != 0
        can_fail |= (self.open_below & (far_below != 1)) | (self.open_above & (far_above != 1))
        return np.where(self.sizes > 0, np.where(can_fail, statistics.short_of_certain(total, can_fail), 1), np.nan)
