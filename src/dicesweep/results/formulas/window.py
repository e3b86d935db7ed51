"""A study's rows may not fit in memory, so formulas see them through a window: a stretch of cells at a time."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.common.arrays import Array, segment_sums
from dicesweep.config.grid.grid import Grid
from dicesweep.config.grid.groups import Groups
from dicesweep.config.grid.numbers import as_number, setting_column
from dicesweep.config.study.answers import Derived
from dicesweep.config.study.study import Study
from dicesweep.models.cells import Column
from dicesweep.results import statistics
from dicesweep.results.formulas.spread import Spread
from dicesweep.results.tables import layout

ROWS_AT_ONCE = 500_000

Kept = TypeVar("Kept")
Reader = Callable[[range], pa.Table]  # gives one table's rows for the cells at these positions of the grid


class Window:
    """The rows of a stretch of the grid. Its `positions` are those of the cells that it holds, ascending."""

    def __init__(self, study_rows: StudyRows, stretch: range) -> None:
        self.study_rows, self.study, self._stretch = study_rows, study_rows.study, stretch
        self.outputs = {output.name: output for output in self.study.recipe.outputs}
        positions, kept = np.arange(stretch.start, stretch.stop), self.study.grid.kept
        self.positions = positions if kept is None else positions[kept[positions]]

    # Each table is read only if a formula asks for it.

    @cached_property
    def summary(self) -> pa.Table:
        return self.study_rows.read_summary(self._stretch)

    @cached_property
    def distribution(self) -> pa.Table:
        return self.study_rows.read_distribution(self._stretch)

    @cached_property
    def cells(self) -> Array:
        """Gives each position's place among the study's distinct cells. That of a repeated cell means nothing."""
        if self.study.grid.is_first is None:
            return self.positions
        places: Array = self.study_rows.positions.searchsorted(self.positions, "right") - 1
        return places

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
        """The distinct numbers of a `Setting`, and which each cell has. None is no number."""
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
            if constant := self.study.formula_constants.get(name):
                yield (constant.under_baseline if under_baseline else constant.own)[index].at(block, own)
            else:
                yield setting_column(name, block, recipe.model, own)


def stretches(grid: Grid, rows_per_cell: float) -> list[range]:
    """Cuts the grid's positions into stretches whose rows fit in memory."""
    cells, size = grid.size_with_repeats, max(1, int(ROWS_AT_ONCE / max(1.0, rows_per_cell)))
    return [range(start, min(cells, start + size)) for start in range(0, cells, size)]


class StudyRows:
    """All of a study's rows, to go through a window at a time, as often as is needed.

    Here a *cell* is a number that counts the grid's distinct cells, in order.
    """

    def __init__(self, study: Study, summary: Reader, distribution: Reader, rows_per_cell: float) -> None:
        self.study, self.read_summary, self.read_distribution = study, summary, distribution
        self._stretches = stretches(study.grid, rows_per_cell)
        self._remembered: dict[Hashable, Any] = {}

    def __iter__(self) -> Iterator[Window]:
        windows = [self._only] if len(self._stretches) == 1 else map(partial(Window, self), self._stretches)
        return (window for window in windows if len(window.positions))

    @cached_property
    def _only(self) -> Window:
        """A study that fits in one window is read once."""
        return Window(self, self._stretches[0])

    @cached_property
    def positions(self) -> Array:
        """Gives each cell's position in the grid."""
        return self.study.grid.select({})

    def at(self, cell: int) -> Window:
        return Window(self, range(self.positions[cell], self.positions[cell] + 1))

    def gather(self, work_out: Callable[[Window], Array]) -> Array:
        """Joins what is worked out for each window. The last axis of the result runs over the cells."""
        is_first = self.study.grid.is_first
        parts = [work_out(one)[..., slice(None) if is_first is None else is_first[one.positions]] for one in self]
        return np.concatenate(parts, axis=-1)

    def remembered(self, key: Hashable, work_out: Callable[[], Kept]) -> Kept:
        """Works out once what every window needs."""
        if key not in self._remembered:
            self._remembered[key] = work_out()
        kept: Kept = self._remembered[key]
        return kept

    def groups(self, along: Collection[str]) -> Groups:
        return self.remembered(frozenset(along), partial(Groups, self.study.grid, along))


class DerivedValues(dict[str, Kept]):
    """Each derived metric's values. They are worked out when asked for, and in order, so as not to recurse deeply."""

    def __init__(self, study: Study, work_out: Callable[[Derived], Kept]) -> None:
        self.entries, self.work_out = study.derived, work_out

    def __missing__(self, name: str) -> Kept:
        while name not in self:
            entry = self.entries[len(self)]
            self[entry.output.name] = self.work_out(entry)
        return self[name]
