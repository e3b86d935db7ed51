"""A grid's cells in groups: those that differ only along some axes."""

from collections.abc import Collection, Mapping
from functools import cached_property

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows, row_keys
from dicesweep.config.grid.grid import LABEL, Axis, Grid

NO_CELL = -1


class Groups:
    """Its arrays run over the distinct cells in the grid's order, and groups are numbered as they first appear."""

    def __init__(self, grid: Grid, along: Collection[str]) -> None:
        self.positions = grid.select({})
        others = [name for name in grid.varying if name not in along]
        count = len(self.positions)
        examples, kinds = distinct_rows([grid.keys(others, self.positions)], count)
        firsts = np.full(len(examples), count)
        np.minimum.at(firsts, kinds, np.arange(count))
        self.firsts = np.sort(firsts)  # by group: its first cell
        self.of_cell = self.firsts.searchsorted(firsts)[kinds]

    def __len__(self) -> int:
        return len(self.firsts)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.of_cell)

    @cached_property
    def order(self) -> Array:
        """Lists the cells group by group, each group's in the grid's order."""
        return self.of_cell.argsort(kind="stable")

    @property
    def previous(self) -> Array:
        """Gives the cell before each one in its group, or NO_CELL."""
        cells = np.empty_like(self.order)
        cells[self.order[1:]] = self.order[:-1]
        cells[self.firsts] = NO_CELL
        return cells


def cells_under(baseline: Mapping[str, Axis], grid: Grid, ignored: Collection[str] = ()) -> Array:
    """Gives the cell that each one becomes under the baseline, but for the `ignored` axes, or else NO_CELL."""
    positions = grid.select({})
    count = len(positions)
    if baseline.keys() - grid.columns.keys():
        return np.full(count, NO_CELL)
    columns = []  # each has the cells' own levels, and then those under the baseline
    for name in grid.columns.keys() - {*ignored, LABEL}:
        own = grid.codes(name, positions)
        moved = np.full(count, _level(baseline[name], grid, name)) if name in baseline else own
        columns.append(np.concatenate([own, moved]))
    _, firsts, kinds = np.unique(row_keys(columns, 2 * count), return_index=True, return_inverse=True)
    found = firsts[kinds[count:]]
    return np.where(found < count, found, NO_CELL)


def _level(setting: Axis, grid: Grid, name: str) -> int:
    """Finds a baseline's value in a column. One that is not there gets a level that no cell has."""
    shown, wanted = grid.columns[name].shown, setting.shown[0]
    return next((shown.index(one) for one in (wanted, str(wanted)) if one in shown), len(shown))
