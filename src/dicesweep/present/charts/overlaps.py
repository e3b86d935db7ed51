"""Lines that lie on one another. The one underneath is drawn wider, so that it shows on both sides of the other."""

from dataclasses import replace

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.present.charts.chart import Chart, Panel
from dicesweep.present.charts.marks import Curve

_SAMPLES = 100  # places along a panel at which lines are compared
_TOUCHING = 0.004  # of a panel's height: about half a line's width
_HIDDEN = 0.9  # a line is hidden if others cover more than this share of it
_STEP, _WIDEST = 3.0, 13.0  # points


def with_hidden_lines_shown(chart: Chart) -> Chart:
    rows = [[_widened(panel) for panel in row] for row in chart.rows]
    shown = replace(chart, rows=rows)
    if all(new is old for new, old in zip(shown.panels, chart.panels, strict=True)):
        return chart
    return replace(shown, caption=f"{chart.caption} Where lines lie on one another, the one underneath is wider.")


def _widened(panel: Panel) -> Panel:
    lines = {
        at: mark for at, mark in enumerate(panel.marks) if isinstance(mark, Curve) and not mark.dashed and len(mark.x)
    }
    if len(lines) < 2:
        return panel
    heights = np.array([_heights(line, panel) for line in lines.values()])  # by line, then by place
    depths = np.zeros(len(lines), int)  # how many lines lie on each
    for lower in reversed(range(len(lines) - 1)):
        touching = np.abs(heights[lower + 1 :] - heights[lower]) <= _TOUCHING
        length = np.isfinite(heights[lower]).sum()
        if touching.any(axis=0).sum() > _HIDDEN * length:
            covers = touching.sum(axis=1) >= touching.sum(axis=1).max() / 2  # and do not merely cross it
            depths[lower] = depths[lower + 1 :][covers].max() + 1
    if not depths.any():
        return panel
    step, marks = min(_STEP, _WIDEST / depths.max()), list(panel.marks)
    for (at, line), depth in zip(lines.items(), depths.tolist(), strict=True):
        marks[at] = replace(line, width=line.width + depth * step)
    return replace(panel, marks=marks)


def _heights(line: Curve, panel: Panel) -> Array:
    """Gives the line's height at each place, as a share of the panel's. It is NaN where there is no line."""
    places = np.linspace(panel.x.start, panel.x.end, _SAMPLES)
    return np.interp(places, line.x, panel.y.share(line.y), left=np.nan, right=np.nan)
