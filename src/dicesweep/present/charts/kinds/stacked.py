"""Chances that exclude each other, as the parts of one bar."""

import numpy as np

from dicesweep.present.charts import marks, scales
from dicesweep.present.charts.chart import Chart, Panel, Reading
from dicesweep.present.charts.kinds.references import own_lines
from dicesweep.present.charts.labels import values_in_words
from dicesweep.present.charts.slots import Facet, Slots

_ROUNDING = 1e-9


class StackedChart:
    def __init__(self, slots: Slots) -> None:
        self.slots, self.plot = slots, slots.plot
        self.x, self.places = slots.axis("x")
        # A cell's chances are neighbours in the table.
        self.totals = np.nan_to_num(slots.points.best).reshape(-1, len(self.plot.outputs)).sum(axis=1)
        ends = self.plot.y_range or (0, max(1.0, float(self.totals.max())))
        self.y = scales.value_scale("Chance", ends, scales.CHANCE)

    def describe(self) -> Chart:
        slots = self.slots
        caption = slots.how_sure("Bars")
        if self.totals.max() > 1 + _ROUNDING:
            caption += " These chances overlap, so they add up to more than 100%."
        return slots.chart("bars", slots.panels(self.panel), caption, legend=slots.legend(slots.whole, "box"))

    def panel(self, facet: Facet) -> Panel:
        tops = np.zeros(int(self.places.max()) + 1)
        drawn: list[marks.Mark] = []
        readings: list[Reading] = []
        for series in self.slots.each_series(facet):
            points = series.points
            x = self.places[points["x"]].astype(int) if "x" in self.plot.slots else np.zeros(len(points), int)
            base, labels = tops[x], values_in_words(self.slots, points)
            tops[x] += np.nan_to_num(points.best)
            drawn.append(marks.Bars(series.colour, x, marks.BAR_SPAN, base, tops[x], labels))
            readings += self.slots.readings(facet, series, x, (base + tops[x]) / 2, labels)
        drawn += own_lines(self.plot, scales.CHANCE)
        return Panel(facet.title, self.x, self.y, drawn, readings, self.slots.legend(facet, "box"))
