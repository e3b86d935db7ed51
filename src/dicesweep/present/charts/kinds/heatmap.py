"""A metric over two axes, as colour."""

import math

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.present.charts import colours, marks, scales
from dicesweep.present.charts.chart import Chart, ColourBar, Panel
from dicesweep.present.charts.kinds.tiles import TileGrid
from dicesweep.present.charts.labels import NO_VALUE, scale_title, value_words, values_in_words
from dicesweep.present.charts.points import Points
from dicesweep.present.charts.slots import Facet, Slots

_SHADES = 129  # odd, so that 0 has the middle one


class Heatmap:
    def __init__(self, slots: Slots) -> None:
        self.slots, self.plot, self.metric = slots, slots.plot, slots.plot.outputs[0]
        self.grid = TileGrid(slots)
        self.low, self.high = float(np.nanmin(slots.points.best)), float(np.nanmax(slots.points.best))
        self.largest = max(-self.low, self.high)
        self.two_sided = self.plot.show == "delta" or self.low < 0 < self.high
        ramp = [*self.plot.colors.values()] or (colours.RED_TO_BLUE if self.two_sided else colours.VIRIDIS)
        self.palette = colours.along(ramp if len(ramp) > 1 else [colours.WHITE, *ramp], np.linspace(0, 1, _SHADES))

    @property
    def ends(self) -> tuple[float, float]:
        if self.two_sided:
            return -(self.largest or 1.0), self.largest or 1.0
        is_spread = self.high - self.low > 1e-12 * self.largest
        return (self.low, self.high) if is_spread else (min(0, self.low), max(1, self.high))

    def shades(self, values: Array) -> Array:
        low, high = self.ends
        shares = (values - low) / (high - low)
        if 0 < min(-self.low, self.high) < self.largest / 3:
            # A square-root scale, or the shorter side would be all but white.
            shares = 0.5 + np.sign(values) * np.sqrt(np.abs(values) / high) / 2
        return np.where(np.isnan(values), -1, (shares * (_SHADES - 1)).round()).astype(int)

    def labels(self, points: Points) -> list[str]:
        if self.slots.study.recipe.solve:
            return list(map(self.label, points.best.tolist()))
        return ["–" if text == NO_VALUE else text for text in values_in_words(self.slots, points)]

    def label(self, value: float) -> str:
        """An exact value. All the tiles have the same decimals, so that they can be compared at a glance."""
        if np.isnan(value):
            return "–"
        is_percent = self.metric.is_chance and self.plot.show != "delta"
        if value in (0, 1) and is_percent:
            return value_words(self.slots, self.metric, value)
        factor = 100 if self.metric.is_chance else 1
        largest = self.largest * factor or 1
        decimals = max(int(self.metric.is_chance), 2 - math.floor(math.log10(largest)))
        if decimals > 6 or largest >= 1e13:
            return value_words(self.slots, self.metric, value)
        size, least = float(f"{abs(value) * factor:.13g}") * (1 + 1e-14), 10.0**-decimals  # halves round up
        text = f"{size:,.{decimals}f}"
        if is_percent:
            near_end = f"<{least:.{decimals}f}" if size < least else f">{100 - least:.{decimals}f}"
            return (text if least <= size <= 100 - least else near_end) + "%"
        if 0 < size < least / 2:
            return "≈0"
        return ("−" if value < 0 else "+" if value > 0 and self.two_sided else "") + text

    def describe(self) -> Chart:
        slots, plot = self.slots, self.plot
        unit = scales.Unit(self.metric.is_chance, plot.show == "delta")
        shades = self.shades(np.linspace(*self.ends, _SHADES))
        bar = ColourBar(
            scales.value_scale(scale_title(plot, plot.outputs), self.ends, unit), [self.palette[n] for n in shades]
        )
        caption = slots.how_sure("Values")
        if plot.show == "delta":
            caption += f" Compared with: {slots.words.baseline()}."
        if plot.lines:
            caption += f" A line marks where they pass {', '.join(unit.text(y) for _, y in plot.lines)}."
        return slots.chart("tiles", slots.panels(self.panel), caption, colour_bar=bar, is_flat=slots.points.is_flat)

    def panel(self, facet: Facet) -> Panel:
        grid, points = self.grid, facet.points
        table = grid.table(points, points.best, np.nan)
        labels = grid.table(points, self.labels(points), "").tolist() if grid.is_written else []
        # A line where the sign changes: it is the answer, and it survives printing in grey.
        levels = [y for _, y in self.plot.lines] or ([0.0] if self.two_sided and grid.is_written else [])
        drawn: list[marks.Mark] = [
            marks.Tiles(self.palette, self.shades(table), labels),
            *(marks.border(colours.ON_LIGHT, table, y) for y in levels),
        ]
        readings = grid.readings(facet, values_in_words(self.slots, points)) if self.slots.is_worded else []
        return Panel(facet.title, grid.x, grid.y, drawn, readings)
