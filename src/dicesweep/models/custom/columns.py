"""Cells of a user's own model, with their whole-number axes as columns, so that one roll can serve them all."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.common.errors import ConfigError
from dicesweep.common.text import lower
from dicesweep.models.cells import Cells, Constants
from dicesweep.solve.stack import Stack

_FEWEST = 16  # so few cells are as quickly checked one by one, which is more thorough


def alike(cells: Cells) -> list[Array]:
    """The cells in groups that have the same dice in their axes, and so differ only in whole numbers."""
    dice = [
        np.where(cells.numbers(name, lambda value: value.number is None), column.codes, -1)
        for name, column in cells.columns.items()
        if not isinstance(column.values, Constants)
    ]
    kinds = distinct_rows(dice, len(cells))[1]
    return np.split(kinds.argsort(kind="stable"), np.bincount(kinds).cumsum()[:-1])


def number_columns(cells: Cells) -> dict[str, Array]:
    """Each whole-number axis of some cells that are alike, by cell."""
    names = [name for name, value in cells.cell(0).items() if value.number is not None]
    return {lower(name): _numbers(cells, name) for name in names}


def _numbers(cells: Cells, name: str) -> Array:
    values, codes = cells.columns[name]
    if isinstance(values, Constants):
        return values.numbers.start + values.numbers.step * codes
    return cells.numbers(name, lambda value: value.number or 0)


def in_order(parts: Sequence[dict[str, Stack]], groups: Sequence[Array]) -> dict[str, Stack]:
    """The outputs of some groups of cells, put back in the cells' order."""
    if len(parts) == 1:
        return parts[0]
    order = np.concatenate(groups).argsort()
    return {name: Stack.joined([part[name] for part in parts]).take(order) for name in parts[0]}


def suspects(try_many: Callable[[Cells], object], cells: Cells) -> Cells:
    """The cells that must be checked one by one: all but the groups on which `try_many` raises no ConfigError."""
    doubtful = np.ones(len(cells), bool)
    for group in alike(cells):
        if len(group) >= _FEWEST:
            with suppress(ConfigError):
                try_many(cells.take(group))
                doubtful[group] = False
    return cells.take(doubtful.nonzero()[0])
