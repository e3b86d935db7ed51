"""A study's rows may not fit in memory, so formulas see them through a window: a stretch of cells at a time."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.common.arrays import Array, segment_sums
from dicesweep.config.grid.grid import Grid
from dicesweep.config.grid.numbers import as_number, setting_column
from dicesweep.config.study.study import Study
from dicesweep.models.cells import Column
from dicesweep.results import statistics
from dicesweep.results.formulas.spread import Spread
from dicesweep.results.tables import layout

ROWS_AT_ONCE = 500_000

Reader = Callable[[range], pa.Table]  # gives one table's rows for the cells at these positions of the grid


class Window:
    """The rows of a stretch of cells. Its `positions` are those of its cells in the grid, ascending."""

    def __init__(self, study: Study, summary: pa.Table, positions: Array, read: Callable[[], pa.Table]) -> None:
        self.study, self.summary, self.positions, self._read = study, summary, positions, read
        self.outputs = {output.name: output for output in study.recipe.outputs}

    @cached_property
    def distribution(self) -> pa.Table:
        """It is read only if a formula asks for it."""
        return self._read()

    @cached_property
    def _places(self) -> dict[str, int]:
        """Gives each metric's place among a cell's rows. Every cell has the same rows, in the same order."""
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


def stretches(grid: Grid, rows_per_cell: float) -> list[range]:
    """Cuts the grid's positions into stretches whose rows fit in memory."""
    cells, size = grid.size_with_repeats, max(1, int(ROWS_AT_ONCE / max(1.0, rows_per_cell)))
    return [range(start, min(cells, start + size)) for start in range(0, cells, size)]


class StudyRows:
    """All of a study's rows, to go through a window at a time, as often as is needed."""

    def __init__(self, study: Study, summary: Reader, distribution: Reader, rows_per_cell: float) -> None:
        self.study, self._summary, self._distribution = study, summary, distribution
        self._stretches = stretches(study.grid, rows_per_cell)

    def __iter__(self) -> Iterator[Window]:
        windows = [self._only] if len(self._stretches) == 1 else map(self.open, self._stretches)
        return (window for window in windows if len(window.positions))

    @cached_property
    def _only(self) -> Window:
        """A study that fits in one window is read once."""
        return self.open(self._stretches[0])

    def open(self, cells: range) -> Window:
        positions, kept = np.arange(cells.start, cells.stop), self.study.grid.kept
        positions = positions if kept is None else positions[kept[positions]]
        return Window(self.study, self._summary(cells), positions, partial(self._distribution, cells))

    def gather(self, work_out: Callable[[Window], Array]) -> Array:
        """Joins what is worked out for each window. The last axis of the result is the position in the grid."""
        whole = np.zeros(0)
        for window in self:
            part = work_out(window)
            if not whole.size:
                whole = np.zeros((*part.shape[:-1], self.study.grid.size_with_repeats), part.dtype)
            whole[..., window.positions] = part
        return whole
