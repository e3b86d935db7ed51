"""What values are read against: the study's baseline, and the user's own lines."""

from collections.abc import Sequence

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.config.study.plot import Plot
from dicesweep.config.words import metric_value
from dicesweep.present.charts import colours, marks
from dicesweep.present.charts.chart import Swatch
from dicesweep.present.charts.points import Points
from dicesweep.present.charts.scales import Unit
from dicesweep.present.charts.slots import Series, Slots


def own_lines(plot: Plot, unit: Unit) -> list[marks.Mark]:
    return [
        marks.Guideline(colours.INK, y, f"{label}: {unit.text(y)}" if label else unit.text(y))
        for label, y in plot.lines
    ]


def _alike(one: Array, other: Array) -> bool:
    return bool(np.allclose(one, other, rtol=1e-9, atol=0, equal_nan=True))


def _is_its_own_baseline(points: Points) -> bool:
    return len(points) > 0 and _alike(points.best, points["baseline"])


class BaselineMarks:
    """Dashes for the baseline, except where they would only repeat a line or bars that are drawn already."""

    def __init__(self, slots: Slots, places: Array) -> None:
        self.slots, self.places, self.as_bars = slots, places, slots.plot.kind == "bar"
        self.is_dashed = False  # in any panel so far

    def in_panel(self, points: Points, drawn: Sequence[tuple[Series, Array]]) -> list[marks.Mark]:
        """`drawn` has each series, with the places of its points."""
        found = self._dashes(points.take(~np.isnan(points["baseline"])), drawn)
        self.is_dashed |= bool(found)
        return found

    def _dashes(self, points: Points, drawn: Sequence[tuple[Series, Array]]) -> list[marks.Mark]:
        if not len(points):
            return []
        known = points["baseline"]
        others = [(series, x) for series, x in drawn if len(x) and not _is_its_own_baseline(series.points)]
        along, first, same_x = np.unique(self.places[points["x"]], return_index=True, return_inverse=True)
        is_shared = _alike(known, known[first][same_x])
        is_traced = any(_is_its_own_baseline(series.points) and len(x) >= len(along) for series, x in drawn)
        is_one_row_of_bars = self.as_bars and len(drawn) == 1  # which has no colour to name the baseline by
        if not is_one_row_of_bars and (not others or (is_shared and is_traced)):
            return []
        if np.ptp(known) == 0:
            return [marks.Guideline(colours.BASELINE, float(known[0]), dashed=True)]
        if self.as_bars:
            return [self._across_bars(series, x) for series, x in others]
        if is_shared:
            return [marks.Curve(colours.BASELINE, along, known[first], dashed=True, width=marks.THIN)]
        # In grey, a line's own baseline could be taken for its neighbour's.
        return [
            marks.Curve(series.colour, x, series.points["baseline"], dashed=True, width=marks.THIN)
            for series, x in others
        ]

    def _across_bars(self, series: Series, x: Array) -> marks.Curve:
        ends = np.array([-0.5, 0.5]) * marks.BAR_SPAN / len(self.slots.series)
        heights = series.points["baseline"][:, None].repeat(2, axis=1)
        return marks.strokes(colours.BASELINE, x[:, None] + ends, heights, dashed=True)

    def in_legend(self, legend: Sequence[Swatch]) -> list[Swatch]:
        """The legend, with the baseline named in it once. Call it after every panel has been marked."""
        name = self.slots.words.baseline()
        is_listed = any(swatch.label == name for swatch in legend)
        named = [s._replace(label=f"{name} (baseline)") if s.label == name else s for s in legend]
        if not self.is_dashed:
            return named
        return [*named, Swatch(("baseline" if is_listed else self._name()) + self._value(), colours.BASELINE, "dashes")]

    def _name(self) -> str:
        """Says that it is the baseline wherever its name could be taken for one more value of an axis."""
        baseline = self.slots.study.recipe.baseline
        unclear = self.slots.plot.slots.get("color") in baseline or any(axis.labelled for axis in baseline.values())
        return self.slots.words.baseline() + (" (baseline)" if unclear else "")

    def _value(self) -> str:
        plot, known = self.slots.plot, self.slots.points["baseline"]
        return f": {metric_value(plot.outputs[0], known[0])}" if np.ptp(known) == 0 and plot.show != "delta" else ""
