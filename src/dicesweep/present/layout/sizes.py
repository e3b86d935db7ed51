"""How a chart's panels fit a width. Text keeps its size, so where room is short the panels wrap, and bars lie down."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dicesweep.present.charts import marks
from dicesweep.present.charts.chart import Chart, usual_size
from dicesweep.present.charts.scales import Scale
from dicesweep.present.layout.lettering import LABEL, TICK, height, widest, wrap
from dicesweep.present.layout.rulers import SideRuler, names_of

GUTTER = 0.18  # inches, to the right of each panel
_NARROWEST = 1.6
_NAME_ROOM = 0.2  # for one name that is turned on end
_LABEL_ROOM = 0.145  # and for one value
_MOST_LYING = 80  # bars in a panel, past which they are not laid down for the sake of their values
_TILE_HEIGHT = 0.25
_MOST_WRITTEN = (12.5, 9.0)  # the width and the height of the largest grid of tiles that has its values on it


class PanelSize(NamedTuple):
    columns: int  # how many panels stand side by side
    width: float
    height: float
    name_width: float  # for the names down a panel's side
    guide_room: float  # to its right, for the labels of the user's lines
    sideways: bool = False  # bars lie down
    labelled: bool = False  # each bar or tile has room for its value
    turned: bool = False  # the bars' values stand on end
    strip: int = 0  # tiles are dealt into strips of so many columns, one under another, unless it is 0


class Fitter:
    def __init__(self, chart: Chart, room: float) -> None:
        self.chart, self.room, self.first = chart, room, chart.panels[0]
        self.marks = [mark for panel in chart.panels for mark in panel.marks]
        self.bars = [mark for mark in self.marks if isinstance(mark, marks.Bars)]
        self.bar_label = widest((label for mark in self.bars for label in mark.labels), LABEL)
        guides = [wrap(mark.label, room / 6, LABEL) for mark in self.marks if isinstance(mark, marks.Guideline)]
        guide_room = 0.05 + widest(guides, LABEL) if any(guides) else 0.0
        columns = len(chart.rows[0])
        self.usual = PanelSize(columns, *usual_size(len(chart.rows), columns), min(3.2, 0.36 * room), guide_room)

    def size(self) -> PanelSize:
        if self.chart.shape == "tiles":
            return self._for_tiles()
        if self.chart.shape == "bars":
            return self._for_bars()
        return self._upright(self._names_room())

    def scales(self, index: int, size: PanelSize) -> tuple[Scale, Scale]:
        """Gives the scales that run across and up one of the chart's panels."""
        x, y = self.chart.panels[index].x, self.chart.panels[index].y
        if size.labelled and (size.sideways or size.turned):
            y = self._with_room_for_labels(y, size.width if size.sideways else size.height)
        return (y, replace(x, start=x.end, end=x.start)) if size.sideways else (x, y)

    def _with_room_for_labels(self, y: Scale, length: float) -> Scale:
        """Lengthens a scale, for labels that go on in the direction of their bars."""
        sharing = [mark for panel in self.chart.panels if panel.y == y for mark in panel.marks]
        tips = [mark.tips for mark in sharing if isinstance(mark, marks.Bars) and mark.tips is not None]
        shares = y.share(np.concatenate([[y.start if y.log else 0], *tips])).clip(0, 1)
        if not tips:
            return y
        low, high, label = float(np.nanmin(shares)), float(np.nanmax(shares)), self.bar_label + 0.08
        has_negatives = not y.log and y.start < 0
        share = label / max(length - (1 + has_negatives) * label, label)
        return y.stretched(min(0, low - share) if has_negatives else 0, max(1, high + share))

    def _names_room(self) -> float:
        return _NAME_ROOM * len(names_of(self.first.x)) if self.first.x.named else 0.0

    def _widest(self, size: PanelSize) -> float:
        """Gives the most width that each panel can have, beside its ruler."""
        ups = [panel.x if size.sideways else panel.y for panel in self.chart.panels]
        distinct = [up for index, up in enumerate(ups) if not index or up != ups[index - 1]]
        depth = max(SideRuler(up, size.height, size.name_width).depth for up in distinct)
        rulers = size.columns if len(distinct) > 1 else 1
        return (self.room - rulers * depth) / size.columns - size.guide_room - GUTTER

    def _wrapped(self, size: PanelSize, needed: float) -> PanelSize:
        """Puts as many panels side by side as can each be `needed` inches wide, or else one, as wide as it can be."""
        count = size.columns
        for columns in dict.fromkeys(math.ceil(count / lines) for lines in range(1, count + 1)):
            most = self._widest(size._replace(columns=columns))
            if most >= max(needed, _NARROWEST):
                break
        wanted = size.width if columns == count else max(size.width, usual_size(1, columns)[0])
        return size._replace(columns=columns, width=max(0.5, min(most, max(wanted, needed))))

    def _upright(self, needed: float) -> PanelSize:
        """A narrow panel is also lower, which may wrap the title of its side and leave it narrower still."""
        lower = min(self.usual.height, max(2.1, 0.85 * self._wrapped(self.usual, needed).width))
        return self._wrapped(self.usual._replace(height=lower), needed)

    def _for_bars(self) -> PanelSize:
        x, is_stack = self.first.x, self.bars[0].tips is None
        names = names_of(x) if x.named else []
        slots = (x.end - x.start) / self.bars[0].width  # how many bars would fill the panel
        plain = self._upright(self._names_room())
        are_words = any(char.isalpha() for name in names for char in name)
        if (is_stack and len(names) == 1) or (are_words and widest(names) > plain.width / len(names) - 0.1):
            return self._lying_down(is_stack)
        if not self.bar_label:
            return plain
        flat, turned = slots * (self.bar_label + 0.03), slots * _LABEL_ROOM
        roomy = self._upright(flat)
        if roomy.width >= flat and (is_stack or roomy.columns == plain.columns):
            return roomy._replace(labelled=True)
        if not is_stack and (tight := self._upright(turned)).width >= turned:
            return tight._replace(labelled=True, turned=tight.width < flat)
        return self._lying_down(is_stack) if slots <= _MOST_LYING else plain

    def _lying_down(self, is_stack: bool) -> PanelSize:
        x = self.first.x
        name = max(height(wrap(name, self.usual.name_width, TICK), TICK) for name in names_of(x))
        pitch = max(0.1 + name, (0.26 if is_stack else 0.16) / self.bars[0].width)
        tall = max(0.8 if is_stack else 1.4, (x.end - x.start) * pitch)
        size = self.usual._replace(width=min(self.usual.width, 5.2), height=tall, guide_room=0)
        return self._wrapped(size._replace(sideways=True, labelled=True), 2.4)

    def _for_tiles(self) -> PanelSize:
        tiles = [mark for mark in self.marks if isinstance(mark, marks.Tiles)]
        down, across = tiles[0].shades.shape
        tile = 0.07 + widest((label for mark in tiles for row in mark.labels for label in row), LABEL)
        labelled = (
            bool(tiles[0].labels) and across * tile <= _MOST_WRITTEN[0] and down * _TILE_HEIGHT <= _MOST_WRITTEN[1]
        )
        tall = min(self.usual.height, 3.6, 0.6 * down)
        if labelled:
            tall = max(min(tall, self.room * 0.08 * down), down * _TILE_HEIGHT)
        if self.first.y.named:
            name = max(height(wrap(name, self.usual.name_width, TICK), TICK) for name in names_of(self.first.y))
            tall = max(tall, down * (name + 0.04))
        size = self.usual._replace(width=min(self.usual.width, 5.2, 1.5 * across), height=tall, labelled=labelled)
        size = self._wrapped(size, max(across * tile if labelled else 0, self._names_room()))
        if not labelled or size.width >= across * tile:
            return size
        strips = math.ceil(across / max(1, int(size.width / tile)))
        return size._replace(strip=math.ceil(across / strips))
