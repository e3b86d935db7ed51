"""A chart as a figure of a page: its drawing for a wide screen and for a narrow one, and the value of each point."""

from dataclasses import replace
from typing import Any

import numpy as np
from markupsafe import Markup

from dicesweep.common.arrays import Array
from dicesweep.present.charts import marks
from dicesweep.present.charts.chart import Chart
from dicesweep.present.charts.points import evenly_spaced
from dicesweep.present.layout.arrange import lay_out
from dicesweep.present.layout.drawing import Drawing
from dicesweep.present.page.svg import UNITS, as_svg
from dicesweep.present.page.templates import template

WIDTHS = {"wide": 8.6, "narrow": 3.6}  # inches. The style sheet shows one of them
_MOST_POINTS = 40_000  # along all of a chart's lines; a screen cannot show more
_POINTS_IN_A_LINE = (200, 2_000)  # the least and the most that one line is thinned to
_SPOKEN_READINGS = 8
_FORMS = {"lines": "Line chart", "bars": "Bar chart", "tiles": "Grid of coloured tiles"}


def figure_html(chart: Chart, stem: str, under: str = "") -> Markup:
    """`stem` names the figure's link and its saved files. `under` is the heading that stands above it in the page."""
    readings = [
        (", ".join(filter(None, [panel.title, reading.case])), reading.value)
        for panel in chart.panels
        for reading in panel.readings
    ]
    light = thinned(chart)
    drawings = {name: lay_out(light, width) for name, width in WIDTHS.items() if chart.rows}
    html = template("figure").render(
        chart=chart,
        stem=stem,
        heading=chart.subject or chart.title if chart.title == under else chart.title,
        alternative=_alternative(chart, readings),
        # A tile is a picture, which keeps its colour, so its swatch must too.
        pictures={name: as_svg(drawing, lighten=chart.shape != "tiles") for name, drawing in drawings.items()},
        values={
            "readings": readings,
            "hasBars": chart.shape == "bars",
            "layouts": {name: _places(drawing, len(readings)) for name, drawing in drawings.items()},
        },
    )
    return Markup(html)


def _places(drawing: Drawing, count: int) -> dict[str, Any]:
    """`points` has a row for each reading: its x and y in the SVG's units, and its place among the `panels`."""
    points = np.zeros((count, 3), int)
    for index, placed in enumerate(drawing.readings):
        points[placed.numbers, :2] = (np.column_stack([placed.x, placed.y]) * UNITS).round()
        points[placed.numbers, 2] = index
    panels = [[round(length * UNITS) for length in placed.panel] for placed in drawing.readings]
    return {"points": points.tolist(), "panels": panels, "isSideways": drawing.sideways}


def _alternative(chart: Chart, readings: list[tuple[str, str]]) -> str:
    """Says what the chart shows, for someone who cannot see it."""
    opening = ". ".join(filter(None, [_FORMS[chart.shape], chart.subject]))
    if not readings:
        return f"{opening}."
    some = [readings[row] for row in evenly_spaced(len(readings), _SPOKEN_READINGS)]
    said = "; ".join(f"{case}: {value}" if case else value for case, value in some)
    return f"{opening}. {f'Among its {len(readings):,} values: ' if len(readings) > len(some) else ''}{said}."


def thinned(chart: Chart) -> Chart:
    """Leaves out the points of very long lines that no screen could show."""
    lines = sum(isinstance(mark, marks.Curve | marks.Band) for panel in chart.panels for mark in panel.marks)
    most = int(np.clip(_MOST_POINTS // max(1, lines), *_POINTS_IN_A_LINE))
    rows = [
        [replace(panel, marks=[_thinned(mark, most) for mark in panel.marks]) for panel in row] for row in chart.rows
    ]
    return replace(chart, rows=rows)


def _thinned(mark: marks.Mark, most: int) -> marks.Mark:
    if isinstance(mark, marks.Curve | marks.Spots) and len(mark.x) > most and not np.isnan(mark.x).any():
        rows = _peaks(mark.y, most)
        return replace(mark, x=mark.x[rows], y=mark.y[rows])
    if isinstance(mark, marks.Band) and len(mark.x) > most:
        rows = evenly_spaced(len(mark.x), most)
        return replace(mark, x=mark.x[rows], low=mark.low[rows], high=mark.high[rows])
    return mark


def _peaks(heights: Array, most: int) -> Array:
    """Picks the highest and the lowest point of each stretch, so that a thinned line keeps its spikes."""
    stretches = np.array_split(np.arange(len(heights)), most // 2)
    known = np.nan_to_num(heights)
    return np.unique(
        [0, len(heights) - 1, *(rows[pick(known[rows])] for rows in stretches for pick in (np.argmin, np.argmax))]
    )
