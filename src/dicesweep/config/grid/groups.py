"""A grid's cells in groups: those that differ only along some axes."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.config.grid.grid import Grid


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
