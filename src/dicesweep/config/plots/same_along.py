"""What cannot vary along an axis is drawn once: `average(win over foe)` needs no colour or panel for `foe`."""

from dataclasses import replace

import numpy as np

from dicesweep.config.grid.grid import Grid
from dicesweep.config.study.plot import Plot
from dicesweep.config.study.study import Study

_MOST_TRIED = 20  # levels of an axis


def drawn_once(plot: Plot, study: Study) -> Plot:
    """Holds at one level each axis that the plot does not name, and along which nothing in it can vary."""
    metrics = (*plot.outputs, *plot.band)
    idle = [plot.find.same_along] if plot.find else [study.same_along(metric.name) for metric in metrics]
    for name in study.grid.varying:
        is_idle = idle and all(name in axes for axes in idle) and name not in (*plot.axes_shown, *plot.where)
        if is_idle and (level := _level_with_every_cell(name, plot, study.grid)) is not None:
            plot = replace(plot, where={**plot.where, name: [level]}, same_along=(*plot.same_along, name))
    return plot


def _level_with_every_cell(name: str, plot: Plot, grid: Grid) -> int | None:
    """Finds a level of the axis at which no combination of the other axes is missing."""
    if grid.is_product:
        return 0
    others = [other for other in grid.varying if other != name]
    combinations = len(np.unique(grid.keys(others, grid.select(plot.where))))
    levels = range(min(len(grid.columns[name]), _MOST_TRIED))
    return next((level for level in levels if len(grid.select({**plot.where, name: [level]})) == combinations), None)
