"""Draws one panel's marks."""

from dataclasses import dataclass
from typing import Any, assert_never

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.present.charts import colours, marks
from dicesweep.present.charts.chart import Panel
from dicesweep.present.charts.scales import Scale
from dicesweep.present.layout import lettering
from dicesweep.present.layout.pen import DASHES, Box, Pen

BAND_OPACITY = 0.18
_LABEL_HEIGHT = lettering.LABEL / 72


@dataclass(frozen=True)
class Frame:
    """A panel, in its place on the page."""

    pen: Pen
    panel: Panel
    box: Box
    across: Scale
    up: Scale
    sideways: bool  # its x runs down the page
    labelled: bool  # there is room for each bar's or tile's value

    def at(self, x: Any, y: Any) -> tuple[Array, Array]:
        """Where values lie on the page."""
        across, up = (y, x) if self.sideways else (x, y)
        # Far off the scale, a place is held near enough for the renderer's arithmetic.
        shares = self.across.share(across).clip(-100, 100), self.up.share(up).clip(-100, 100)
        return self.box.left + self.box.width * shares[0], self.box.bottom + self.box.height * shares[1]

    def draw(self, mark: marks.Mark) -> None:
        match mark:
            case marks.Line():
                self.line(mark)
            case marks.Band():
                self.band(mark)
            case marks.Bars():
                self.bars(mark)
            case marks.Dots():
                self.dots(mark)
            case marks.Spots():
                self.spots(mark)
            case marks.Level():
                self.level(mark)
            case marks.Tiles():
                self.tiles(mark)
            case _:
                assert_never(mark)

    @property
    def dashes(self) -> dict[str, Any]:
        over_bars = any(isinstance(mark, marks.Bars) for mark in self.panel.marks)
        return DASHES | {"gapcolor": "white" if over_bars else None}

    def backing(self, colour: str) -> dict[str, Any] | None:
        """Only a label that a line may cross needs something behind it."""
        is_crossed = any(isinstance(mark, marks.Level | marks.Line) for mark in self.panel.marks)
        return {"facecolor": colour, "edgecolor": "none", "pad": 0.6} if is_crossed else None

    def line(self, line: marks.Line) -> None:
        style = self.dashes if line.dashed else {}
        width = 1.5 if line.thin else 2
        self.pen.line(*self.at(line.x, line.y), line.colour, width, self.box.padded(0.015), zorder=3, **style)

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
        self.pen.shapes(outlines, band.colour, self.box, alpha=BAND_OPACITY, zorder=1.5)

    def bars(self, bars: marks.Bars) -> None:
        sides = bars.x[:, None] + np.array([-0.5, 0.5, 0.5, -0.5]) * bars.width
        ends = np.column_stack([bars.base, bars.base, bars.y, bars.y])
        corners = np.dstack(self.at(sides, ends))[~np.isnan(bars.y)]
        parting: dict[str, Any] = {"linewidths": 0.6, "edgecolors": "white"} if bars.tips is None else {}
        self.pen.shapes(corners, bars.colour, self.box, zorder=2, **parting)
        if bars.tips is None:
            self.label_inside(bars)
        elif self.labelled:
            self.label_beyond(bars, bars.tips)

    def label_inside(self, bars: marks.Bars) -> None:
        ends = self.panel.y.start, self.panel.y.end
        x0, y0 = self.at(bars.x - bars.width / 2, bars.base.clip(*ends))
        x1, y1 = self.at(bars.x + bars.width / 2, bars.y.clip(*ends))
        for index, label in enumerate(bars.labels):
            width, height = abs(x1[index] - x0[index]), abs(y1[index] - y0[index])
            if lettering.inches(label, lettering.LABEL) + 0.03 < width and height > _LABEL_HEIGHT + 0.03:
                middle = (x0[index] + x1[index]) / 2, (y0[index] + y1[index]) / 2
                ink, backing = colours.ink_on(bars.colour), self.backing(bars.colour)
                self.pen.text(*middle, label, lettering.LABEL, ink, ha="center", va="center", bbox=backing)

    def label_beyond(self, bars: marks.Bars, tips: Array) -> None:
        backing = self.backing(colours.WHITE)
        for place, value, end, label in zip(bars.x, bars.y, tips, bars.labels, strict=False):
            if not self.panel.y.holds(value):
                continue
            x, y = map(float, self.at(place, np.clip(end, self.panel.y.start, self.panel.y.end)))
            gap = -0.06 if value < 0 else 0.06
            if self.sideways:
                self.pen.text(
                    x + gap, y, label, lettering.LABEL, ha="right" if gap < 0 else "left", va="center", bbox=backing
                )
            else:
                self.pen.text(
                    x, y + gap, label, lettering.LABEL, ha="center", va="top" if gap < 0 else "baseline", bbox=backing
                )

    def dots(self, dots: marks.Dots) -> None:
        (x0, y0), (x1, y1) = self.at(dots.x, dots.low), self.at(dots.x, dots.high)
        self.pen.strokes((x0, x1), (y0, y1), dots.colour, 1, self.box, zorder=4)
        ring: dict[str, Any] = {"marker": "o", "markersize": 3.4, "markerfacecolor": "white", "markeredgewidth": 1}
        self.pen.line(*self.at(dots.x, dots.y), dots.colour, 0, self.box.padded(0.04), zorder=5, **ring)

    def spots(self, spots: marks.Spots) -> None:
        across, up = self.at(spots.x, spots.y)
        self.pen.line(across, up, spots.colour, 0, self.box.padded(0.05), zorder=5, marker="o", markersize=6)
        for x, y, value, label in zip(across, up, spots.y, spots.labels, strict=False):
            if self.panel.y.holds(value):
                half = lettering.inches(label, lettering.TICK, "bold") / 2
                x = min(max(x, self.box.left + half), self.box.right - half)
                self.pen.text(
                    x, y + 0.1, label, lettering.TICK, ha="center", weight="bold", bbox=self.backing(colours.WHITE)
                )

    def level(self, level: marks.Level) -> None:
        if not self.panel.y.holds(level.y):
            return
        x, y = self.at([self.panel.x.start, self.panel.x.end], [level.y, level.y])
        self.pen.line(
            x, y, level.colour, 1.5 if level.dashed else 0.9, zorder=3.5, **self.dashes if level.dashed else {}
        )
        if self.sideways:
            self.pen.text(x[0], self.box.top + 0.04, level.label, lettering.LABEL, ha="center")
        else:
            self.pen.text(self.box.right + 0.05, y[0], level.label, lettering.LABEL, va="center")

    def tiles(self, tiles: marks.Tiles) -> None:
        self.pen.pixels(self.box, tiles.palette, tiles.shades if self.up.start < self.up.end else tiles.shades[::-1])
        if tiles.parted:
            walls, floors = self.at(np.arange(1, tiles.shades.shape[1]) - 0.5, np.arange(1, len(tiles.shades)) - 0.5)
            self.pen.strokes((walls, walls), (self.box.bottom, self.box.top), colours.WHITE, 0.8)
            self.pen.strokes((self.box.left, self.box.right), (floors, floors), colours.WHITE, 0.8)
        if not self.labelled:
            return
        across, up = self.at(np.arange(tiles.shades.shape[1]), np.arange(len(tiles.shades)))
        for y, shades, labels in zip(up, tiles.shades, tiles.labels, strict=False):
            for x, shade, label in zip(across, shades, labels, strict=True):
                ink = colours.ink_on(tiles.palette[shade]) if shade >= 0 else colours.MUTED
                self.pen.text(x, y, label, lettering.LABEL, ink, ha="center", va="center")
