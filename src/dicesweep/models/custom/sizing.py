"""Tells each cell the sizes that shape its resolved rule, and begins again where play outgrows them.

See `language.values.sizes`. A size is one more setting of the cell, so cells that differ in it never share a rule.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from dicesweep.common.text import lower
from dicesweep.language import tree
from dicesweep.language.values.sizes import SIZE, OutgrownError
from dicesweep.models.cells import Cell, Cells, Column

T = TypeVar("T")
Rooms = Mapping[str, int]  # by setting


def _size(value: int) -> tree.Expression:
    return tree.Expression(tree.RuleSize(value), str(value))


def sized(cells: Cells, axes: Collection[str], rooms: Rooms) -> Cells:
    """The cells, with a size for each of these axes, and with these rooms."""
    columns = {setting: Column([_size(room)], np.zeros(len(cells), np.intp)) for setting, room in rooms.items()}
    for name in (name for name in cells.columns if lower(name) in axes):
        values, codes = cells.columns[name]
        used, own_codes = np.unique(codes, return_inverse=True)
        columns[name + SIZE] = Column([_size(values[code].number or 0) for code in used.tolist()], own_codes)
    return replace(cells, columns={**cells.columns, **columns}) if columns else cells


def sized_cell(cell: Cell, axes: Collection[str], rooms: Rooms) -> Cell:
    of_axes = {name + SIZE: value.number or 0 for name, value in cell.items() if lower(name) in axes}
    return cell | {setting: _size(size) for setting, size in {**rooms, **of_axes}.items()}


def with_enough_room(attempt: Callable[[Rooms], T]) -> T:
    rooms: dict[str, int] = {}
    while True:
        try:
            return attempt(rooms)
        except OutgrownError as outgrown:
            rooms[outgrown.setting] = outgrown.needed
