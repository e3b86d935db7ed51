"""Line and bar charts of metrics."""

from dataclasses import replace

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.config.study.plot import OUTPUT
from dicesweep.config.words import output_title
from dicesweep.language.rules.outputs import mixes_units
from dicesweep.present.charts import colours, marks, scales
from dicesweep.present.charts.chart import Chart, Form, Panel, Reading, Swatch
from dicesweep.present.charts.kinds.references import BaselineMarks, own_lines
from dicesweep.present.charts.labels import scale_title, value_words, values_in_words
from dicesweep.present.charts.slots import Facet, Series, Slots


class MetricChart:
    def __init__(self, slots: Slots) -> None:
        self.slots, self.plot = slots, slots.plot
        self.as_bars = self.plot.kind == "bar"
        self.x, self.places = slots.axis("x", by_number=not self.as_bars)
        self.baseline = BaselineMarks(slots, self.places)

    def describe(self) -> Chart:
        slots = self.slots
        rows = [
            [replace(panel, legend=self.baseline.in_legend(panel.legend)) for panel in row]
            for row in slots.panels(self.panel)
        ]
        caption = slots.how_sure("Bars" if self.as_bars else "Lines", self.plot.dots)
        if self.plot.log_y and (slots.points.best <= 0).any():
            caption += " Values of 0 or less are left out, as a log scale cannot show them."
        if np.isnan(slots.points.best).any():
            caption += " A gap is a case that has no value."
        legend = self.baseline.in_legend(self.legend(slots.whole))
        shape: Form = "bars" if self.as_bars else "lines"
        return slots.chart(shape, rows, caption, legend=legend, is_flat=slots.points.is_flat)

    def legend(self, facet: Facet) -> list[Swatch]:
        legend = self.slots.legend(facet, "box" if self.as_bars else "line")
        if not self.plot.band:
            return legend
        colour = colours.BASELINE if legend else self.slots.colours[0]
        return [*legend, Swatch(" to ".join(map(output_title, self.plot.band)), colour, "band")]

    def panel(self, facet: Facet) -> Panel:
        drawn = [self.placed(series) for series in self.slots.each_series(facet)]
        y, unit = self.scale(facet)
        own = [mark for series, x in drawn for mark in self.marks_of(series, x)]
        references = [*self.baseline.in_panel(facet.points, drawn), *own_lines(self.plot, unit)]
        readings = [reading for series, x in drawn for reading in self.readings(facet, series, x)]
        return Panel(facet.title, self.x, y, [*own, *references], readings, self.legend(facet))

    def placed(self, series: Series) -> tuple[Series, Array]:
        """The series from left to right, and the places of its points."""
        points = series.points.take(self.places[series.points["x"]].argsort())
        x = self.places[points["x"]]
        if self.as_bars:
            x = marks.bar_places(x, series.position, len(self.slots.series))
        return series._replace(points=points), x

    def marks_of(self, series: Series, x: Array) -> list[marks.Mark]:
        points, log = series.points, self.plot.log_y
        dots = marks.simulated_dots(colours.INK if self.as_bars else series.colour, x, points, log)
        dots = dots if self.plot.dots else []
        if self.as_bars:
            labels = values_in_words(self.slots, points)
            return [marks.bars_from_zero(series.colour, x, points, len(self.slots.series), labels, bool(dots)), *dots]
        band = [marks.Band(series.colour, x, points["band_low"], points["band_high"])] if self.plot.band else []
        y = np.where(points.best > 0, points.best, np.nan) if log else points.best
        return [*band, *marks.line_through(series.colour, x, y), *dots]

    def readings(self, facet: Facet, series: Series, x: Array) -> list[Reading]:
        if not self.slots.is_worded:
            return []
        points = series.points
        values = values_in_words(self.slots, points)
        if self.plot.band:
            low, high = (
                [value_words(self.slots, metric, value) for value in points[column]]
                for metric, column in zip(self.plot.band, ("band_low", "band_high"), strict=True)
            )
            values = list(map("{} ({} to {})".format, values, low, high))
        return self.slots.readings(facet, series, x, points.best, values)

    def scale(self, facet: Facet) -> tuple[scales.Scale, scales.Unit]:
        """Panels share their scale, unless they show different metrics that are not all chances."""
        plot, points = self.plot, self.slots.points
        metrics = list(plot.outputs)
        in_panels = OUTPUT in (plot.slots.get("row"), plot.slots.get("col"))
        if in_panels and len(facet.points) and (mixes_units(metrics) or not metrics[0].is_chance):
            level = facet.points["output"][0]
            metrics, points = [metrics[level]], points.at("output", level)
        unit = scales.Unit(metrics[0].is_chance, plot.show == "delta")
        columns = [
            "baseline",
            *(["simulated", "low", "high"] if plot.dots else []),
            *(["band_low", "band_high"] if plot.band else []),
        ]
        values = np.concatenate([points.best, *(points[name] for name in columns), [y for _, y in plot.lines]])
        ends = plot.y_range or scales.ends_around(values, unit, self.as_bars, plot.log_y)
        return scales.value_scale(scale_title(plot, metrics), ends, unit, plot.log_y), unit
