"""Lays a chart out from the top down: its title, its legend, each line of panels, and its caption."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from dicesweep.present.charts import colours
from dicesweep.present.charts.chart import Chart, Panel
from dicesweep.present.layout.drawing import Box, Drawing, Lettering, straight_lines
from dicesweep.present.layout.frame import Frame, guideline_labels
from dicesweep.present.layout.legends import draw_colour_bar, draw_legend
from dicesweep.present.layout.lettering import LABEL, SIZE, SMALL, TITLE, height, inches, wrap
from dicesweep.present.layout.rulers import BottomRuler, SideRuler
from dicesweep.present.layout.sizes import GUTTER, Fitter

_MARGIN = 0.2  # inches
_NARROWEST = 5.6  # where there is room, so that a small chart's title is not squeezed


def lay_out(chart: Chart, room: float) -> Drawing:
    """Draws the chart at most `room` inches wide, not counting the margins."""
    grid = PanelGrid(chart, room) if chart.rows else None
    width = max(min(room, _NARROWEST), grid.width if grid else 0)
    drawing = Drawing(width + 2 * _MARGIN)

    def heading(top: float, text: str, size: float, colour: str, bold: bool = False) -> float:
        wrapped = wrap(text, width, size, bold, lines=6)
        drawing.headings.append(Lettering(_MARGIN, top, wrapped, size, colour, bold=bold))
        return top + height(wrapped, size)

    top = heading(_MARGIN, chart.title, TITLE, colours.INK, bold=True)
    top = heading(top + 0.02, chart.subtitle, SIZE, colours.MUTED) + 0.08
    bottom = grid.draw(drawing, Box(_MARGIN, top, width, 0)) if grid else top
    drawing.body = Box(_MARGIN, top, width, bottom - top)
    drawing.height = heading(bottom + 0.1, chart.caption, SMALL, colours.MUTED) + 0.14
    return drawing


class RuledPanel(NamedTuple):
    panel: Panel
    bottom: BottomRuler
    side: SideRuler
    first_reading: int  # how many readings the panels before it have


class PanelGrid:
    """A chart's panels in lines, as they will stand. A row of the chart that is too wide takes several."""

    def __init__(self, chart: Chart, room: float) -> None:
        self.chart, self.fitter = chart, Fitter(chart, room)
        self.size = size = self.fitter.size()
        self.lines = list(self._lines())
        self.lefts, self.width = [], 0.0
        for column in range(size.columns):
            self.width += max((line[column].side.depth for line in self.lines if _has_side(line, column)), default=0)
            self.lefts.append(self.width)
            self.width += size.width + size.guide_room + GUTTER

    def _lines(self) -> Iterator[list[RuledPanel]]:
        panels, per_row, size = self.chart.panels, len(self.chart.rows[0]), self.size
        firsts = [0, *accumulate(len(panel.readings) for panel in panels)]
        for start in range(0, len(panels), per_row):
            row = [ruled for index in range(start, start + per_row) for ruled in self._ruled(index, firsts[index])]
            yield from (row[at : at + size.columns] for at in range(0, len(row), size.columns))

    def _ruled(self, index: int, first_reading: int) -> Iterator[RuledPanel]:
        """Yields the panel or, if its tiles are too many for the width, each strip of them."""
        panel, size = self.chart.panels[index], self.size
        across, up = self.fitter.scales(index, size)
        side = SideRuler(up, size.height, size.name_width)
        if not size.strip:
            yield RuledPanel(panel, BottomRuler(across, size.width), side, first_reading)
            return
        for column in range(0, round(across.end - across.start), size.strip):
            part = across.between(across.start + column, across.start + column + size.strip)
            strip = replace(panel, x=part, title="" if column else panel.title)
            yield RuledPanel(strip, BottomRuler(part, size.width), side, first_reading)

    def draw(self, drawing: Drawing, room: Box) -> float:
        """Draws down from the top of the room. Returns where it ends."""
        chart, top = self.chart, room.top
        drawing.sideways = self.size.sideways
        share_a_legend = all(panel.legend == chart.panels[0].legend for panel in chart.panels)
        if chart.colour_bar:
            top += draw_colour_bar(drawing, chart.colour_bar, room)
        elif share_a_legend:
            top += draw_legend(drawing, chart.legend, chart.legend_title, room)
        said = None
        for line in self.lines:
            legends = [ruled.panel.legend for ruled in line]
            is_new, said = not share_a_legend and legends != said, legends
            is_shared = all(legend == legends[0] for legend in legends) and len(line) > 1
            boxes = [Box(room.left + left, 0, self.size.width, self.size.height) for left in self.lefts]
            if is_new and is_shared:
                top += draw_legend(drawing, legends[0], chart.legend_title, room._replace(top=top + 0.06))
            top = self._draw_titles(drawing, line, boxes, top + 0.06)
            if is_new and not is_shared:
                top += max(
                    draw_legend(drawing, legend, chart.legend_title, box._replace(top=top + 0.03))
                    for legend, box in zip(legends, boxes, strict=False)
                )
            top += self._headroom()
            has_bottom = line is self.lines[-1] or not self._is_a_matrix()
            for column, ruled in enumerate(line):
                self._draw_panel(drawing, ruled, boxes[column]._replace(top=top), _has_side(line, column), has_bottom)
            top += self.size.height + (max(ruled.bottom.depth for ruled in line) if has_bottom else 0.04) + 0.04
        return top

    def _is_a_matrix(self) -> bool:
        """Whether the panels stand in the chart's own columns, over one scale, which is then written just once."""
        if not 1 < self.size.columns == len(self.chart.rows[0]):
            return False
        scales = [[ruled.bottom.scale for ruled in line] for line in self.lines]
        return all(line == scales[0] for line in scales)

    def _headroom(self) -> float:
        """Over bars that lie down stand the labels of the user's lines. Over others may stand the highest's value."""
        if self.size.sideways:
            return 0.04 + height("x", LABEL) * max(len(guideline_labels(panel)) for panel in self.chart.panels)
        return 0.17 if self.chart.shape == "bars" else 0.08

    def _draw_titles(self, drawing: Drawing, line: Sequence[RuledPanel], boxes: Sequence[Box], top: float) -> float:
        titles = [_wrapped_title(ruled.panel.title, self.size.width + GUTTER / 2) for ruled in line]
        bottom = top + max(height(title, SIZE) for title in titles)
        for title, box in zip(titles, boxes, strict=False):
            drawing.write(Lettering(box.left, bottom, title, SIZE, down="end", bold=True))
        return bottom

    def _draw_panel(self, drawing: Drawing, ruled: RuledPanel, box: Box, has_side: bool, has_bottom: bool) -> None:
        panel, bottom, side, first_reading = ruled
        if self.chart.shape != "tiles":
            if self.size.sideways:
                drawing.add(straight_lines([bottom.places(box)] * 2, (box.top, box.bottom), colours.GRID, 0.8))
            else:
                drawing.add(straight_lines((box.left, box.right), [side.places(box)] * 2, colours.GRID, 0.8))
            bottom.draw_line(drawing, box)
        if has_bottom:
            bottom.draw_words(drawing, box)
        if has_side:
            side.draw_words(drawing, box)
        frame = Frame(drawing, panel, box, bottom.scale, side.scale, self.size)
        frame.draw_marks()
        frame.place_readings(first_reading)


def _wrapped_title(title: str, width: float) -> str:
    """A title that is too long for one line breaks after its first setting."""
    parts = [title] if inches(title, SIZE, bold=True) < width else title.replace(", ", ",\n", 1).split("\n")
    return "\n".join(wrap(part, width, SIZE, bold=True, lines=3) for part in parts)


def _has_side(line: Sequence[RuledPanel], column: int) -> bool:
    """A scale is written at the start of a line, and again wherever it differs from its neighbour's."""
    return column < len(line) and (column == 0 or line[column].side.scale != line[column - 1].side.scale)
