"""The rows of some cells, as a shard holds them, looked up by output and by setting."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.common.arrays import Array, segment_sums
from dicesweep.config.grid.numbers import as_number, setting_column
from dicesweep.config.study.study import Study
from dicesweep.models.cells import Column
from dicesweep.results import statistics
from dicesweep.results.formulas.spread import Spread
from dicesweep.results.tables import layout


class Window:
    """`positions` are those of its cells in the grid, ascending. Both tables hold them in the column `cell`."""

    def __init__(self, study: Study, positions: Array, summary: pa.Table, distribution: pa.Table) -> None:
        self.study, self.positions, self.summary, self.distribution = study, positions, summary, distribution
        self.outputs = {output.name: output for output in study.recipe.outputs}

    @cached_property
    def _places(self) -> dict[str, int]:
        """Of each metric among a cell's rows. Every cell has the same rows, in the same order."""
        names = self.summary["metric"][: len(self.summary) // len(self.positions)].to_pylist()
        return {name: place for place, name in enumerate(names)}

    def metric(self, name: str, column: str) -> Array:
        """One column of one metric, by cell. Null is NaN, or None in text."""
        rows = np.arange(self._places[name], len(self.summary), len(self._places))
        values: Array = self.summary[column].take(rows).to_numpy()
        return values

    def rows_of(self, name: str, column: str) -> tuple[pa.Table, Array]:
        """A variable's rows that have a chance in this column, and how many of them each cell has."""
        table = self.distribution
        has_chance = pc.is_valid(table[column]) if column == "exact" else pc.greater(table[column], 0)
        rows = table.filter(pc.and_(pc.equal(table["variable"], name), has_chance))
        return rows, np.bincount(self.positions.searchsorted(rows["cell"].to_numpy()), minlength=len(self.positions))

    def spread(self, variable: str, column: str, under_baseline: bool) -> Spread:
        rows, sizes = self.rows_of(layout.under_baseline(variable) if under_baseline else variable, column)
        values, chances = rows["value"].to_numpy(), rows[column].to_numpy()
        is_partial = self.outputs[variable].is_partial
        if column != "exact":
            closed = np.zeros(len(sizes), bool)
            return Spread(sizes, values, chances, np.zeros(len(sizes)), closed, closed, is_partial)
        at_least, at_most, cells = (rows[name].to_numpy() for name in ("at_least", "at_most", "cell"))
        is_first, is_last = np.diff(cells, prepend=-1) != 0, np.diff(cells, append=-1) != 0
        rest = segment_sums(statistics.difference(at_least, chances) * is_last, sizes).clip(0)
        # The tables give 1 only for what is certain.
        below, above = (
            segment_sums(1 * ends, sizes) > 0 for ends in (is_first & (at_least < 1), is_last & (at_most < 1))
        )
        return Spread(sizes, values, chances, rest, below & (not is_partial), above, is_partial)

    def setting(self, name: str, under_baseline: bool) -> tuple[list[object], Array]:
        """The distinct numbers of an axis, a parameter or a field, and which each cell has. None is no number."""
        numbers: list[object] = []
        codes = []
        for values, chosen in self._setting_by_block(name, under_baseline):
            distinct, kinds = np.unique(chosen, return_inverse=True)
            codes.append(len(numbers) + kinds)
            numbers += [as_number(values[code]) for code in distinct.tolist()]
        return numbers, np.concatenate(codes)

    def _setting_by_block(self, name: str, under_baseline: bool) -> Iterator[Column]:
        grid, recipe = self.study.grid, self.study.recipe
        bounds = self.positions.searchsorted(grid.offsets)
        for index in np.diff(bounds).nonzero()[0]:
            block, own = grid.blocks[index], self.positions[bounds[index] : bounds[index + 1]] - grid.offsets[index]
            if under_baseline:
                block, own = block.under(recipe.baseline), block.positions_under(recipe.baseline, own)
            yield setting_column(name, block, recipe.model, own)
