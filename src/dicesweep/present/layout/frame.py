"""Draws one panel's marks."""

from dataclasses import dataclass
from typing import Any, assert_never

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.present.charts import colours, marks
from dicesweep.present.charts.chart import Panel
from dicesweep.present.charts.scales import Scale
from dicesweep.present.layout import drawing as shapes
from dicesweep.present.layout.drawing import Box, Drawing, Lettering
from dicesweep.present.layout.lettering import LABEL, TICK, height, inches, wrap
from dicesweep.present.layout.sizes import PanelSize

BAND_OPACITY = 0.18
_BACK_TO_FRONT = (marks.Tiles, marks.Band, marks.Bars, marks.Curve, marks.Guideline, marks.Dots, marks.Spots)


def guideline_labels(panel: Panel) -> list[str]:
    return [mark.label for mark in panel.marks if isinstance(mark, marks.Guideline) and mark.label]


@dataclass(frozen=True)
class Frame:
    """A panel, in its place in a drawing."""

    drawing: Drawing
    panel: Panel
    box: Box
    across: Scale
    up: Scale
    size: PanelSize

    def at(self, x: Any, y: Any) -> tuple[Array, Array]:
        """Gives the places in the drawing of these values."""
        across, up = (y, x) if self.size.sideways else (x, y)
        # Far off the scale, a place is held near enough for the renderer's arithmetic.
        shares = self.across.share(across).clip(-100, 100), self.up.share(up).clip(-100, 100)
        return self.box.left + self.box.width * shares[0], self.box.bottom - self.box.height * shares[1]

    def in_range(self, y: Array) -> Array:
        """Moves values that are off the panel's scale to its nearest end."""
        ends = self.panel.y.start, self.panel.y.end
        return y.clip(min(ends), max(ends))

    def draw_marks(self) -> None:
        for mark in sorted(self.panel.marks, key=lambda mark: _BACK_TO_FRONT.index(type(mark))):
            match mark:
                case marks.Curve():
                    self.stroke(*self.at(mark.x, mark.y), mark.colour, mark.width, mark.dashed)
                case marks.Band():
                    self.band(mark)
                case marks.Bars():
                    self.bars(mark)
                case marks.Dots():
                    self.dots(mark)
                case marks.Spots():
                    self.spots(mark)
                case marks.Guideline():
                    self.guideline(mark)
                case marks.Tiles():
                    self.tiles(mark)
                case _:
                    assert_never(mark)

    def place_readings(self, first_number: int) -> None:
        """A point with no value is placed at the foot of the panel."""
        x, y = np.array([(reading.x, reading.y) for reading in self.panel.readings], float).reshape(-1, 2).T
        shown = self.panel.x.holds(x).nonzero()[0]
        places = self.at(x[shown], self.in_range(np.nan_to_num(y[shown], nan=self.panel.y.start)))
        self.drawing.readings.append(
            shapes.PlacedReadings(self.box, self.across, self.up, first_number + shown, *places)
        )

    def has(self, *kinds: type) -> bool:
        return any(isinstance(mark, kinds) for mark in self.panel.marks)

    def label(self, words: Lettering, background: str = colours.WHITE) -> None:
        """Only a label that a line may cross needs something behind it."""
        self.drawing.write(words, background if self.has(marks.Guideline, marks.Curve) else "")

    def stroke(self, x: Array, y: Array, colour: str, width: float, dashed: bool) -> None:
        stroke = shapes.Stroke(x, y, colour, width, dashed, self.box.padded(0.015))
        if dashed and self.has(marks.Bars):  # grey dashes alone are lost on a dark bar
            self.drawing.add(stroke._replace(colour=colours.WHITE, dashed=False))
        self.drawing.add(stroke)

    def band(self, band: marks.Band) -> None:
        known = ~np.isnan(band.low + band.high)
        stretches = [part[known[part]] for part in np.split(np.arange(len(known)), (~known).nonzero()[0])]
        outlines = [
            np.column_stack(
                self.at(np.append(band.x[rows], band.x[rows[::-1]]), np.append(band.low[rows], band.high[rows[::-1]]))
            )
            for rows in stretches
            if len(rows)
        ]
        self.drawing.add(shapes.Polygons(outlines, band.colour, BAND_OPACITY, self.box))

    def bars(self, bars: marks.Bars) -> None:
        sides = bars.x[:, None] + np.array([-0.5, 0.5, 0.5, -0.5]) * bars.width
        ends = np.column_stack([bars.base, bars.base, bars.y, bars.y])
        x, y = (places[~np.isnan(bars.y)] for places in self.at(sides, ends))  # a row for each bar's four corners
        self.drawing.add(shapes.Polygons(list(np.dstack([x, y])), bars.colour, within=self.box))
        if bars.tips is None:
            parting = shapes.straight_lines((x[:, 0], x[:, 1]), (y[:, 0], y[:, 1]), colours.WHITE, 0.6)
            self.drawing.add(parting._replace(within=self.box))
            self.label_inside(bars)
        elif self.size.labelled:
            self.label_beyond(bars, bars.tips)

    def label_inside(self, bars: marks.Bars) -> None:
        x0, y0 = self.at(bars.x - bars.width / 2, self.in_range(bars.base))
        x1, y1 = self.at(bars.x + bars.width / 2, self.in_range(bars.y))
        ink = colours.ink_on(bars.colour)
        for index, label in enumerate(bars.labels):
            middle = (x0[index] + x1[index]) / 2, (y0[index] + y1[index]) / 2
            words = Lettering(*middle, label, LABEL, ink, "middle", "middle")
            needed = words.box()
            if needed.width + 0.02 < abs(x1[index] - x0[index]) and needed.height < abs(y1[index] - y0[index]):
                self.label(words, bars.colour)

    def label_beyond(self, bars: marks.Bars, tips: Array) -> None:
        places = zip(*self.at(bars.x, self.in_range(tips)), strict=True)
        for (x, y), value, is_shown, label in zip(
            places, bars.y, self.panel.y.holds(bars.y), bars.labels, strict=False
        ):
            gap = -0.05 if value < 0 else 0.05
            side: shapes.Anchor = "end" if value < 0 else "start"
            if self.size.sideways:
                words = Lettering(x + gap, y, label, LABEL, along=side, down="middle")
            elif self.size.turned:
                words = Lettering(x, y - gap, label, LABEL, along=side, down="middle", turned=True)
            else:
                words = Lettering(x, y - gap / 2, label, LABEL, along="middle", down="start" if value < 0 else "end")
            if is_shown:
                self.label(words)

    def dots(self, dots: marks.Dots) -> None:
        (x0, y0), (x1, y1) = self.at(dots.x, dots.low), self.at(dots.x, dots.high)
        self.drawing.add(shapes.straight_lines((x0, x1), (y0, y1), dots.colour, 1)._replace(within=self.box))
        shown = self.panel.y.holds(dots.y)
        self.drawing.add(shapes.Circles(*self.at(dots.x[shown], dots.y[shown]), dots.colour, 3.4, colours.WHITE))

    def spots(self, spots: marks.Spots) -> None:
        (across, down), shown = self.at(spots.x, spots.y), self.panel.y.holds(spots.y)
        self.drawing.add(shapes.Circles(across[shown], down[shown], spots.colour, 6, spots.colour))
        for x, y, is_shown, label in zip(across, down, shown, spots.labels, strict=False):
            if is_shown:
                half = inches(label, TICK, bold=True) / 2
                x = min(max(x, self.box.left + half), self.box.right - half)
                self.label(Lettering(x, y - 0.06, label, TICK, along="middle", down="end", bold=True))

    def guideline(self, guide: marks.Guideline) -> None:
        if not self.panel.y.holds(guide.y):
            return
        x, y = self.at([self.panel.x.start, self.panel.x.end], [guide.y, guide.y])
        self.stroke(x, y, guide.colour, 1.5 if guide.dashed else 0.9, guide.dashed)
        if self.size.sideways:
            label = wrap(guide.label, self.box.width, LABEL, lines=1)
            half, line = inches(label, LABEL) / 2, guideline_labels(self.panel).index(guide.label) if label else 0
            middle = min(max(x[0], self.box.left + half), self.box.right - half)
            above = self.box.top - 0.02 - line * height(label, LABEL)  # a line each, as neighbours would collide
            self.drawing.write(Lettering(middle, above, label, LABEL, along="middle", down="end"))
        else:
            label = wrap(guide.label, self.size.guide_room - 0.04, LABEL)
            self.drawing.write(Lettering(self.box.right + 0.04, y[0], label, LABEL, down="middle"))

    def tiles(self, tiles: marks.Tiles) -> None:
        rows, columns = np.arange(len(tiles.shades)), np.arange(tiles.shades.shape[1])
        columns = columns[self.across.holds(columns)]
        box = self.box._replace(width=self.box.width * len(columns) / (self.across.end - self.across.start))
        top_down = rows[::-1] if self.up.start < self.up.end else rows
        self.drawing.add(shapes.tiled(box, tiles.palette, tiles.shades[np.ix_(top_down, columns)]))
        if tiles.parted:
            walls, floors = self.at(columns[1:] - 0.5, rows[1:] - 0.5)
            self.drawing.add(shapes.straight_lines((walls, walls), (box.top, box.bottom), colours.WHITE, 0.8))
            self.drawing.add(shapes.straight_lines((box.left, box.right), (floors, floors), colours.WHITE, 0.8))
        if not self.size.labelled:
            return
        across, down = self.at(columns, rows)
        inks = [*map(colours.ink_on, tiles.palette), colours.MUTED]  # the last is for a shade of -1
        for y, shades, labels in zip(down.tolist(), tiles.shades.tolist(), tiles.labels, strict=True):
            for x, column in zip(across.tolist(), columns.tolist(), strict=True):
                label = wrap(labels[column], box.width / len(columns), LABEL, lines=1)
                self.drawing.write(Lettering(x, y, label, LABEL, inks[shades[column]], "middle", "middle"))
