"""The functions that look across cells: `average(win over foe)`, `previous(success over dice)` and their kin."""

from collections.abc import Callable, Hashable

import numpy as np

from dicesweep.common.arrays import Array, starts_of
from dicesweep.config.grid.groups import NO_CELL, Groups, cells_under
from dicesweep.language.formulas.terms import Across
from dicesweep.results import statistics
from dicesweep.results.formulas.window import Window


def combined(node: Across, values: Array, groups: Groups) -> Array:
    """Gives the function's value in each cell, from its operand's. Nulls are passed over."""
    if node.function == "previous":
        return taken(values, groups.previous)
    values, starts = values[groups.order], starts_of(groups.sizes)
    if node.function in ("any", "all"):
        values = np.abs(np.sign(values))
    least, most = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    if node.function in ("sum", "average"):
        by_group = _total(values, starts)
        if node.function == "average":
            by_group = (by_group / np.add.reduceat(~np.isnan(values), starts, dtype=int).clip(1)).clip(least, most)
        if node.is_chance:
            by_group = statistics.short_of_certain(by_group, can_fail=least < 1)
        by_group = np.where(np.isnan(least), np.nan, by_group)
    else:
        by_group = least if node.function in ("min", "all") else most
    return by_group[groups.of_cell]


def _total(values: Array, starts: Array) -> Array:
    """Gains and losses are added up apart, so that a total which is 0 but for rounding comes out as 0."""
    gains, losses = (np.add.reduceat(np.fmax(part, 0), starts) for part in (values, -values))
    return statistics.difference(gains, losses)


def taken(values: Array, cells: Array) -> Array:
    """Gives the values of these cells, and null in place of NO_CELL."""
    return np.where(cells == NO_CELL, np.nan, values[..., cells])


def in_window(
    node: Across, window: Window, view: Hashable, is_baseline: bool, in_all_cells: Callable[[bool], Array]
) -> Array:
    """Gives the window's part of what `in_all_cells(is_baseline)` works out, which is done once for each `view`.

    Where the baseline sets an axis that the function goes over, there is nothing to go over. The value is then read
    from the cell that this one becomes, if the grid has it.
    """
    study_rows, baseline = window.study_rows, window.study.recipe.baseline

    def whole(under_baseline: bool) -> Array:
        return study_rows.remembered((node, view, under_baseline), lambda: work_out(under_baseline))

    def work_out(under_baseline: bool) -> Array:
        if not under_baseline or baseline.keys().isdisjoint(node.axes):
            return in_all_cells(under_baseline)
        ignored = () if node.function == "previous" else node.axes
        return taken(whole(False), cells_under(baseline, window.study.grid, ignored))

    return whole(is_baseline)[..., window.cells]
