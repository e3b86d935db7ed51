"""How large a chart's panels must be for their words."""

from typing import NamedTuple

from dicesweep.present.charts import marks
from dicesweep.present.charts.chart import Chart, usual_size
from dicesweep.present.layout import lettering
from dicesweep.present.layout.rulers import beside_bars, names_of, widest

_WIDEST, _TALLEST = 12.5, 9.0  # inches, for all the panels together
_TILE_HEIGHT = 0.25
_NAME_ROOM = 0.2
_LEAST_HEIGHT = 1.8  # room for a colour bar's title


class PanelSize(NamedTuple):
    width: float
    height: float
    sideways: bool = False  # bars lie down, so that long names can be read
    labelled: bool = False  # each bar or tile has room for its value


def panel_size(chart: Chart) -> PanelSize:
    width, height = usual_size(len(chart.rows), len(chart.rows[0]))
    if chart.shape == "tiles":
        return _for_tiles(chart, min(width, 5.2), min(height, 3.6))
    if chart.shape == "bars":
        return _for_bars(chart, width, height)
    x = chart.panels[0].x
    return PanelSize(max(width, _NAME_ROOM * len(names_of(x))) if x.named else width, height)


def _for_bars(chart: Chart, width: float, height: float) -> PanelSize:
    x, cols = chart.panels[0].x, len(chart.rows[0])
    bars = [mark for panel in chart.panels for mark in panel.marks if isinstance(mark, marks.Bars)]
    places, thickness = x.end - x.start, bars[0].width
    label = widest([label for mark in bars for label in set(mark.labels)], lettering.LABEL)
    if x.named:
        names = names_of(x)
        are_words = any(char.isalpha() for name in names for char in name)
        if len(names) == 1 and bars[0].tips is None:  # one stack
            return PanelSize(width, 0.8, sideways=True)
        if are_words and widest(names) > width / len(names) - 0.1:
            lines = max(len(beside_bars(name).splitlines()) for name in names)
            pitch = max(0.12 + 0.16 * lines, (0.16 if bars[0].tips is not None else 0.26) / thickness)
            return PanelSize(min(width, 5.2), max(1.4, places * pitch), sideways=True, labelled=True)
        width = max(width, min(places * (widest(names) + 0.09), _WIDEST / cols), places * _NAME_ROOM)
    needed = places / thickness * (label + 0.02)
    labelled = needed <= max(width, _WIDEST / cols)
    return PanelSize(max(width, needed * 1.03) if labelled else width, height, labelled=labelled)


def _for_tiles(chart: Chart, width: float, height: float) -> PanelSize:
    first = chart.panels[0]
    tiles = [mark for panel in chart.panels for mark in panel.marks if isinstance(mark, marks.Tiles)]
    down, across = tiles[0].shades.shape
    labels = list({label for mark in tiles for row in mark.labels for label in row})
    needed = across * (0.1 + widest(labels, lettering.LABEL))
    labelled = bool(labels) and needed * len(chart.rows[0]) <= _WIDEST and down * _TILE_HEIGHT <= _TALLEST
    if labelled:
        width = max(min(width, 1.5 * across), needed)
        height = max(height, down * _TILE_HEIGHT)
    height = max(min(height, 0.6 * down), _LEAST_HEIGHT if chart.colour_bar else 0)
    width = max(width, _NAME_ROOM * across) if first.x.named else width
    height = max(height, _NAME_ROOM * down) if first.y.named else height
    return PanelSize(width, height, labelled=labelled)
