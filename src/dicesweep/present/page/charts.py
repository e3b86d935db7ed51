"""A chart as data for the page's script, which draws it for the width and the theme that it finds."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.present.charts import colours, marks
from dicesweep.present.charts.chart import Chart, Panel, Reading
from dicesweep.present.charts.points import evenly_spaced

_MOST_POINTS = 40_000  # along all of a chart's lines; a screen cannot show more
_LEAST_POINTS = 200  # along one line, or one side of some tiles
_MOST_TILES = 160_000
_SPOKEN_READINGS = 8
_FORMS = {"lines": "Line chart", "bars": "Bar chart", "tiles": "Grid of coloured tiles"}


def chart_data(chart: Chart) -> dict[str, Any]:
    drawn = [mark for panel in chart.panels for mark in panel.marks]
    lines = sum(isinstance(mark, marks.Line | marks.Band | marks.Spots) for mark in drawn)
    most_points = max(_LEAST_POINTS, _MOST_POINTS // max(1, lines))
    most_tiles = max(_LEAST_POINTS // 4, math.isqrt(_MOST_TILES // len(chart.panels)))
    bar = chart.colour_bar
    return {
        "shape": chart.shape,
        "columns": len(chart.rows[0]),
        "legend": chart.legend,
        "colour_bar": bar and {"scale": vars(bar.scale), "colours": bar.colours[::4]},
        "panels": [
            {
                "title": panel.title,
                "alternative": _alternative(chart, panel),
                "x": vars(panel.x),
                "y": vars(panel.y),
                "legend": panel.legend,
                "marks": [_mark_data(_thinned(mark, most_points, most_tiles)) for mark in panel.marks],
                "readings": [(x, None if math.isnan(y) else y, case, value) for x, y, case, value in panel.readings],
            }
            for panel in chart.panels
        ],
    }


def _alternative(chart: Chart, panel: Panel) -> str:
    """What the panel shows, for someone who cannot see it."""
    what = chart.colour_bar.scale.title if chart.colour_bar else ""
    axes = ", by ".join(filter(None, [what, panel.y.title, panel.x.title]))
    opening = ". ".join(filter(None, [_FORMS[chart.shape], panel.title, axes]))
    if not (count := len(panel.readings)):
        return f"{opening}."
    some: list[Reading] = [panel.readings[row] for row in evenly_spaced(count, _SPOKEN_READINGS)]
    said = "; ".join(f"{reading.case}: {reading.value}" if reading.case else reading.value for reading in some)
    return f"{opening}. {f'Among its {count:,} values: ' if count > len(some) else ''}{said}."


def _peaks(heights: Array, most: int) -> Array:
    """The highest and the lowest row of each stretch, so that a thinned line keeps its spikes."""
    stretches = np.array_split(np.arange(len(heights)), most // 2)
    known = np.nan_to_num(heights)
    return np.unique(
        [0, len(heights) - 1, *(rows[pick(known[rows])] for rows in stretches for pick in (np.argmin, np.argmax))]
    )


def _thinned(mark: marks.Mark, most_points: int, most_tiles: int) -> marks.Mark:
    if isinstance(mark, marks.Tiles) and mark.shades.size > most_tiles**2:
        rows, columns = (
            evenly_spaced(count, 2 * most_tiles if min(mark.shades.shape) < most_tiles else most_tiles)
            for count in mark.shades.shape
        )
        return replace(mark, shades=mark.shades[np.ix_(rows, columns)], labels=(), parted=False)
    if isinstance(mark, marks.Line | marks.Spots) and len(mark.x) > most_points and not np.isnan(mark.x).any():
        rows = _peaks(mark.y, most_points)
        return replace(mark, x=mark.x[rows], y=mark.y[rows])
    if isinstance(mark, marks.Band) and len(mark.x) > most_points:
        rows = evenly_spaced(len(mark.x), most_points)
        return replace(mark, x=mark.x[rows], low=mark.low[rows], high=mark.high[rows])
    return mark


def _mark_data(mark: marks.Mark) -> dict[str, Any]:
    data = {name: _listed(value) if isinstance(value, np.ndarray) else value for name, value in vars(mark).items()}
    if isinstance(mark, marks.Tiles):
        data["inks"] = list(map(colours.ink_on, mark.palette)) if mark.labels else []
    if isinstance(mark, marks.Bars):
        data["ink"] = colours.ink_on(mark.colour)
    return data | {"kind": type(mark).__name__.lower()}


def _listed(values: Array) -> list[Any]:
    """JSON has no NaN, so a gap is null."""
    return np.ma.masked_invalid(values).tolist()
