"""Charts of a variable over its values."""

import numpy as np

from dicesweep.common.arrays import Array, merge_rows, starts_of
from dicesweep.common.writing import estimate, percent
from dicesweep.config.study.plot import Plot
from dicesweep.config.words import as_heading, output_title
from dicesweep.present.charts import colours, marks, scales
from dicesweep.present.charts.chart import Chart, Form, Panel, Reading, usual_size
from dicesweep.present.charts.kinds.references import own_lines
from dicesweep.present.charts.points import Points
from dicesweep.present.charts.slots import Facet, Series, Slots
from dicesweep.results.statistics import tails, wilson_interval

_MANY_VALUES = 30
_SPIKE = 6
_MOST_GROUPED_BARS = 36
_THINNEST_BAR = 0.085  # inches
_SCALES = {"value": "Chance", "at_least": "Chance of this or more", "at_most": "Chance of this or less"}
_SHARES = {"value": "Share of rounds", "at_least": "Rounds with this or more", "at_most": "Rounds with this or less"}
_CASES = {"value": "{}", "at_least": "{} or more", "at_most": "{} or less"}


def without_thin_tails(points: Points, plot: Plot) -> tuple[Points, str]:
    """Leave out far values that would squeeze the rest into a corner, and say so."""
    if plot.values or len(np.unique(points["value"])) <= _MANY_VALUES:
        return points, ""
    least = 1e-6 if plot.log_y else 1e-2 if plot.outputs[0].long_tailed else 1e-3
    sizes = np.unique(points["series"], return_counts=True)[1]
    onwards, up_to = tails(np.nan_to_num(points["chance"]), sizes)
    total = np.maximum.reduceat(up_to, starts_of(sizes)).repeat(sizes)
    likely = points["value"][(onwards >= least * total) & (up_to >= least * total)]
    kept = (points["value"] >= likely.min()) & (points["value"] <= likely.max())
    if np.ptp(likely) > 0.8 * np.ptp(points["value"]):
        return points, ""
    return points.take(kept), f" Tails with a chance under {scales.CHANCE.text(least)} are left out."


def has_a_spike(points: Points) -> bool:
    """Whether one value, such as a miss's 0, is so likely that its height would flatten many others."""
    if len(np.unique(points["value"])) <= _MANY_VALUES // 2:
        return False
    chances = np.nan_to_num(points["chance"])
    others = chances[points["value"] != points["value"][chances.argmax()]]
    return bool(chances.max() > _SPIKE * others.max())


def in_bands(points: Points) -> tuple[Points, str]:
    """Simulated counts spread over very many values are mostly noise, so add them up in bands of round width."""
    if len(np.unique(points["value"])) <= 4 * _MANY_VALUES:
        return points, ""
    low, high = int(points["value"].min()), int(points["value"].max())
    width = int(scales.round_step(high - low, _MANY_VALUES + 10))
    starts = points["value"] // width * width
    rows, shares = merge_rows([points["series"], starts], points["simulated"])
    low_ends, high_ends = wilson_interval(shares.clip(0, 1), points["trials"][rows])
    banded = {"value": starts[rows], "simulated": shares, "low": low_ends, "high": high_ends}
    return Points({**points.take(rows).columns, **banded}), f" Each mark adds up {width:,} values, from the one shown."


def _value_title(plot: Plot) -> str:
    """Several variables go by the last word that they share: "gain" for two allies' gains."""
    titles = [output_title(output) for output in plot.outputs]
    endings = {title.rsplit(" ", 1)[-1] for title in titles}
    if len(titles) > 1 and len(endings) == 1:
        return endings.pop()
    return " or ".join(titles) if len(titles) <= 2 else "value"


def _scale_title(plot: Plot) -> str:
    by_round = plot.show == "at_most" and all(output.is_partial for output in plot.outputs)
    scales_by_show = _SHARES if plot.outputs[0].in_long_run else _SCALES
    return ("Chance by this round" if by_round else scales_by_show[plot.show]) + (" (log scale)" if plot.log_y else "")


class DistributionChart:
    def __init__(self, slots: Slots) -> None:
        self.slots, self.plot = slots, slots.plot
        self.values = np.unique(slots.points["value"])
        gaps = np.diff(self.values)
        self.step = int(np.gcd.reduce(gaps)) if len(gaps) else 1
        places = int(gaps.sum()) // self.step + 1
        # A few scattered scores stand side by side; anything else keeps its place on the number line.
        self.side_by_side = len(self.values) <= _MANY_VALUES and places > 2 * len(self.values)
        bars = places * len(slots.series)
        width, _ = usual_size(len(slots.rows), len(slots.cols))
        fit = (bars <= _MOST_GROUPED_BARS or len(slots.series) <= 2) and width * marks.BAR_SPAN / bars >= _THINNEST_BAR
        self.as_bars = self.plot.show == "value" and (self.side_by_side or fit)
        self.log = self.plot.log_y and bool((slots.points.best > 0).any())
        self.x, self.y = self.value_scale(), self.chance_scale()

    def describe(self, remark: str) -> Chart:
        slots = self.slots
        caption = slots.how_sure("Bars" if self.as_bars else "Lines", self.plot.dots) + remark
        legend = slots.legend(slots.whole, "box" if self.as_bars else "line")
        is_flat = bool((slots.points["chance"] == 1).all())
        shape: Form = "bars" if self.as_bars else "lines"
        return slots.chart(shape, slots.panels(self.panel), caption, legend=legend, is_flat=is_flat)

    def panel(self, facet: Facet) -> Panel:
        drawn: list[marks.Mark] = []
        readings: list[Reading] = []
        for series in self.slots.each_series(facet):
            if len(series.points):
                x = self.places(series)
                drawn += self.marks_of(series, x)
                readings += self.readings(series, x) if self.slots.is_worded else []
        legend = self.slots.legend(facet, "box" if self.as_bars else "line")
        return Panel(facet.title, self.x, self.y, [*drawn, *own_lines(self.plot, scales.CHANCE)], readings, legend)

    def places(self, series: Series) -> Array:
        values = series.points["value"]
        if not self.as_bars:
            return values
        x = self.values.searchsorted(values) if self.side_by_side else (values - self.values[0]) // self.step
        return marks.bar_places(x, series.position, len(self.slots.series))

    def chances_in_words(self, points: Points) -> list[str]:
        if self.slots.study.recipe.solve:
            return [percent(chance, can_happen=True) for chance in points.best.tolist()]
        margins = (points["high"] - points["low"]) / 2
        return [estimate(share, margin, is_chance=True) for share, margin in zip(points.best, margins, strict=True)]

    def marks_of(self, series: Series, x: Array) -> list[marks.Mark]:
        points = series.points
        dots = marks.simulated_dots(colours.INK if self.as_bars else series.colour, x, points, self.log)
        dots = dots if self.plot.dots else []
        if self.as_bars:
            labels = [] if self.log else self.chances_in_words(points)
            return [marks.bars_from_zero(series.colour, x, points, len(self.slots.series), labels, bool(dots)), *dots]
        along, y = self.curve(points)
        return [*marks.line_through(series.colour, along, np.where(y > 0, y, np.nan) if self.log else y), *dots]

    def readings(self, series: Series, x: Array) -> list[Reading]:
        points, name = series.points, _value_title(self.plot)
        values = [_CASES[self.plot.show].format(scales.PLAIN.text(value)) for value in points["value"].tolist()]
        cases = [", ".join(filter(None, [f"{name} {value}", series.label])) for value in values]
        return list(map(Reading, x.tolist(), points.best.tolist(), cases, self.chances_in_words(points)))

    def curve(self, points: Points) -> tuple[Array, Array]:
        """A series over all the plot's values: one that it cannot take has no chance, and adds nothing to a tail."""
        own, heights = points["value"], points.best
        if self.plot.show == "value":
            # The line must come down to 0 on both sides of a gap, or it would lend its values a chance.
            gaps = (np.diff(own) > self.step).nonzero()[0]
            along = np.union1d(own, np.concatenate([own[gaps] + self.step, own[gaps + 1] - self.step]))
            filled = np.zeros(len(along))
            filled[along.searchsorted(own)] = heights
            return along, filled
        if self.plot.show == "at_least":
            along = self.values[self.values <= own[-1]] if self.plot.values else self.values
            heights = np.append(heights, 0)[own.searchsorted(along)]
        else:
            along = self.values[self.values >= own[0]] if self.plot.values else self.values
            heights = np.append(0, heights)[own.searchsorted(along, "right")]
        if not (np.diff(self.values) > self.step).any():
            return along, heights
        # Between scattered values the chance stays level, so the line goes in steps.
        x, y = along.repeat(2), heights.repeat(2)
        return (x[:-1], y[1:]) if self.plot.show == "at_least" else (x[1:], y[:-1])

    def value_scale(self) -> scales.Scale:
        title = as_heading(_value_title(self.plot))
        if not self.as_bars:
            return scales.number_line(title, self.values)
        if self.side_by_side:
            return scales.names_in_a_row(title, list(map(scales.PLAIN.text, self.values.tolist())))
        return scales.numbers_in_a_row(title, range(self.values[0], self.values[-1] + 1, self.step))

    def chance_scale(self) -> scales.Scale:
        points, plot = self.slots.points, self.plot
        dots = [points["simulated"], points["high"]] if plot.dots else []
        chances = np.concatenate([points.best, *dots, np.array([y for _, y in plot.lines])])
        if self.log:
            ends = scales.ends_around(chances, scales.CHANCE, log=True)
        else:
            ends = 0, (float(np.nanmax(chances)) or 1.0) * (1.1 if self.as_bars else 1.03)
        return scales.value_scale(_scale_title(plot), plot.y_range or ends, scales.CHANCE, self.log)
