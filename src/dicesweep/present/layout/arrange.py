"""Lays a chart out on a page: its heading, panels, legends and caption. Lengths are in inches."""

from dataclasses import replace

from matplotlib.figure import Figure

from dicesweep.present.charts import colours, marks
from dicesweep.present.charts.chart import Chart, Panel
from dicesweep.present.charts.scales import Scale
from dicesweep.present.layout import lettering
from dicesweep.present.layout.frame import Frame
from dicesweep.present.layout.legends import ColourKey, Legend, legends_by_panel
from dicesweep.present.layout.pen import Box, Pen
from dicesweep.present.layout.rulers import BottomRuler, SideRuler, widest
from dicesweep.present.layout.sizes import panel_size

_MARGIN, _GUTTER = 0.2, 0.22
_NARROWEST = 6.0


def on_paper(chart: Chart) -> Figure:
    body = PanelGrid(chart) if chart.rows else None
    width = max(_NARROWEST, (body.width if body else 0) + 2 * _MARGIN)
    title = lettering.wrap(chart.title, width - 2 * _MARGIN, lettering.TITLE, "bold")
    subtitle = lettering.wrap(chart.subtitle, width - 2 * _MARGIN, lettering.SIZE)
    caption = lettering.wrap(chart.caption, width - 2 * _MARGIN, lettering.SMALL)
    under_title = _MARGIN + lettering.height(title, lettering.TITLE) + 0.04
    head = under_title + lettering.height(subtitle, lettering.SIZE) + 0.12
    height = head + (body.height if body else 0) + lettering.height(caption, lettering.SMALL) + 0.28
    pen = Pen(width, height)
    pen.text(_MARGIN, height - _MARGIN, title, lettering.TITLE, weight="bold", va="top")
    pen.text(_MARGIN, height - under_title, subtitle, lettering.SIZE, colours.MUTED, va="top")
    pen.text(_MARGIN, 0.13, caption, lettering.SMALL, colours.MUTED, va="bottom")
    if body:
        body.draw(pen, _MARGIN, height - head)
    return pen.figure


class PanelGrid:
    def __init__(self, chart: Chart) -> None:
        self.chart, self.size = chart, panel_size(chart)
        self.panels = {(r, c): panel for r, row in enumerate(chart.rows) for c, panel in enumerate(row)}
        self.rows, self.cols = range(len(chart.rows)), range(len(chart.rows[0]))
        self.titles = {place: self._title(panel.title) for place, panel in self.panels.items()}
        self.bottoms = {
            place: BottomRuler(self._across(panel), self.size.width) for place, panel in self.panels.items()
        }
        self.sides = {place: SideRuler(self._up(panel), self.size.height) for place, panel in self.panels.items()}
        # The baseline alone needs no column to itself.
        is_lone = len(self.panels) == 1 and [swatch.shape for swatch in chart.legend] == ["dashes"]
        self.lone_key = Legend(chart.legend if is_lone else [], one_line=True)
        self.keys = {} if is_lone else self._keys()
        self._measure()

    def _title(self, title: str) -> str:
        width = self.size.width
        parts = [title] if lettering.inches(title, lettering.SIZE, "bold") < width else title.split(", ", 1)
        return ",\n".join(lettering.wrap(part, width, lettering.SIZE, "bold", lines=2) for part in parts)

    def _across(self, panel: Panel) -> Scale:
        if not self.size.sideways:
            return panel.x
        # A label beside a bar is longer than one above it is high.
        y, bars = panel.y, self._labelled_bars()
        if y.log or not bars:
            return y
        label = widest([label for mark in bars for label in set(mark.labels)], lettering.LABEL) + 0.1
        more = (y.end - y.start) * max(0, label / (self.size.width - 2 * label) - 0.1)
        return replace(y, start=y.start - more if y.start < 0 else y.start, end=y.end + more if y.end > 0 else y.end)

    def _labelled_bars(self) -> list[marks.Bars]:
        drawn = (mark for panel in self.panels.values() for mark in panel.marks)
        return [mark for mark in drawn if isinstance(mark, marks.Bars) and mark.tips is not None]

    def _up(self, panel: Panel) -> Scale:
        return replace(panel.x, start=panel.x.end, end=panel.x.start) if self.size.sideways else panel.y

    def _keys(self) -> dict[tuple[int, int], Legend | ColourKey]:
        if bar := self.chart.colour_bar:
            return {(0, self.cols[-1]): ColourKey(bar, self.size.height)}
        is_stack = self.chart.shape == "bars" and not self._labelled_bars()
        return {**legends_by_panel(self.chart, self.size.height, upwards=is_stack and not self.size.sideways)}

    def _has_side(self, row: int, col: int) -> bool:
        """A scale is written once, unless it differs from its neighbour's."""
        return col == 0 or self.sides[row, col].scale != self.sides[row, col - 1].scale

    def _has_bottom(self, row: int, col: int) -> bool:
        return row == self.rows[-1] or self.bottoms[row, col].scale != self.bottoms[row + 1, col].scale

    def _measure(self) -> None:
        """Find each column's left edge and each row's top edge, from the grid's top left corner."""
        levels = [m.label for p in self.panels.values() for m in p.marks if isinstance(m, marks.Level) and m.label]
        self.level_room = 0.05 + widest(levels, lettering.LABEL) if levels and not self.size.sideways else 0.0
        self.headroom = 0.17 if levels and self.size.sideways else 0.0
        self.lefts, self.width = [], 0.0
        for col in self.cols:
            self.width += max(self.sides[row, col].depth if self._has_side(row, col) else 0 for row in self.rows)
            self.lefts.append(self.width)
            key = max((key.width for (_, at), key in self.keys.items() if at == col), default=0)
            self.width += self.size.width + self.level_room + key + (0 if key and col == self.cols[-1] else _GUTTER)
        self.tops, self.height = [], self.lone_key.height
        for row in self.rows:
            title = max(lettering.height(self.titles[row, col], lettering.SIZE) for col in self.cols)
            self.height += title + 0.1 + self.headroom + (0.14 if row else 0)
            self.tops.append(self.height)
            below = max(self.bottoms[row, col].depth if self._has_bottom(row, col) else 0 for col in self.cols)
            self.height += self.size.height + below
        self.height = max([self.height, *(self.tops[row] + key.height for (row, _), key in self.keys.items())])

    def draw(self, pen: Pen, left: float, top: float) -> None:
        self.lone_key.draw(pen, max(0, left + self.width - _GUTTER - self.lone_key.width), top)
        for row, col in self.panels:
            width, height = self.size.width, self.size.height
            box = Box(left + self.lefts[col], top - self.tops[row] - height, width, height)
            self._draw_rulers(pen, box, row, col)
            scales = self.bottoms[row, col].scale, self.sides[row, col].scale
            frame = Frame(pen, self.panels[row, col], box, *scales, self.size.sideways, self.size.labelled)
            for mark in frame.panel.marks:
                frame.draw(mark)
            pen.text(
                box.left,
                box.top + 0.08 + self.headroom,
                self.titles[row, col],
                lettering.SIZE,
                weight="bold",
                va="bottom",
            )
            if key := self.keys.get((row, col)):
                key.draw(pen, box.right + self.level_room, box.top)

    def _draw_rulers(self, pen: Pen, box: Box, row: int, col: int) -> None:
        bottom, side = self.bottoms[row, col], self.sides[row, col]
        if self.chart.shape != "tiles":
            bottom.draw_line(pen, box)
            if self.size.sideways:
                pen.strokes((bottom.places(box),) * 2, (box.bottom, box.top), colours.GRID, 0.8, zorder=1)
            else:
                pen.strokes((box.left, box.right), (side.places(box),) * 2, colours.GRID, 0.8, zorder=1)
        if self._has_bottom(row, col):
            bottom.draw_words(pen, box)
        if self._has_side(row, col):
            side.draw_words(pen, box)
