"""What a `find` picked, over the other axes."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.config.study.answers import Find
from dicesweep.config.study.plot import Plot
from dicesweep.config.study.study import Study
from dicesweep.config.words import as_heading, name_in_words
from dicesweep.language import tree
from dicesweep.language.formulas.terms import Metric
from dicesweep.present.charts import colours, marks, scales
from dicesweep.present.charts.chart import Chart, Form, Panel, Reading, Swatch
from dicesweep.present.charts.kinds.metrics import MetricChart
from dicesweep.present.charts.kinds.references import own_lines
from dicesweep.present.charts.kinds.tiles import OptionTiles
from dicesweep.present.charts.points import Points, found_points, metric_points
from dicesweep.present.charts.slots import Facet, Slots
from dicesweep.results.answers.questions import question

NOTHING = "none"
_MOST_SPOTS, _MOST_LABELLED = 40, 12  # along a line


def describe_found(study: Study, plot: Plot, tables: Path) -> Chart:
    assert plot.find
    slots = Slots(study, plot, found_points(study, plot, tables))
    if not plot.slots and (search := _search(study, plot, plot.find)):
        chart = _answer_among_those_tried(Slots(study, search, metric_points(study, search, tables)), slots, plot.find)
    elif plot.finds_a_number(study.grid) and "x" in plot.slots:
        chart = FoundNumbers(slots, plot.find).describe()
    else:
        chart = _on_tiles(slots, plot.find)
    subtitle = "; ".join(filter(None, [_question(slots, plot.find), chart.subtitle]))
    return replace(chart, subtitle=subtitle, is_flat=False)


def _question(slots: Slots, find: Find) -> str:
    return f"{as_heading(name_in_words(find.name))}: {question(find, slots.words)}"


def _caption(slots: Slots, missing: str) -> str:
    caption = slots.how_sure("Answers")
    return f"{caption} {missing} means that no value qualifies." if np.isnan(slots.points.best).any() else caption


def _answers(slots: Slots, find: Find) -> list[str]:
    """Each point's answer, in words."""
    columns, levels = slots.study.grid.columns, {name: slots.points[f"found {name}"] for name in find.vary}
    examples, kinds = distinct_rows(list(levels.values()), len(slots.points))
    picks = [{name: columns[name].shown[levels[name][row]] for name in find.vary} for row in examples]
    words = np.array([slots.words.describe(pick, slots.fixed) for pick in picks], object)
    return np.where(np.isnan(slots.points.best), NOTHING, words[kinds]).tolist()


def _on_tiles(slots: Slots, find: Find) -> Chart:
    answers = np.array(_answers(slots, find), object)
    levels = slots.points[f"found {find.vary[0]}"]
    firsts = {answers[row]: int(levels[row]) for row in levels.argsort(kind="stable") if answers[row] != NOTHING}
    usual = colours.for_series(len(firsts), ordered=False)
    palette = {
        answer: slots.plot.colors.get(level, own) for (answer, level), own in zip(firsts.items(), usual, strict=True)
    }
    palette |= {NOTHING: colours.PALE_TILE} if NOTHING in answers else {}
    return OptionTiles(slots, "color", palette, answers).describe(_caption(slots, "Grey"))


class FoundNumbers:
    """Over numbers they make a line, and over names, bars."""

    def __init__(self, slots: Slots, find: Find) -> None:
        self.slots, self.plot, self.name = slots, slots.plot, find.vary[0]
        self.x, self.places = slots.axis("x", by_number=True)
        self.as_bars = self.x.named
        found = slots.points.best[~np.isnan(slots.points.best)]
        tried = [shown for shown in slots.study.grid.columns[self.name].shown[:2] if isinstance(shown, int | float)]
        heights = np.concatenate([found if len(found) else tried, [y for _, y in self.plot.lines]])
        self.is_whole, self.unit = slots.study.grid.is_whole(self.name), slots.unit_of(self.name)
        least_room = 1.0 if self.is_whole else float(np.abs(heights).max()) / 50 or 0.01
        ends = scales.ends_around(heights, scales.PLAIN, True) if self.as_bars else _with_room(heights, least_room)
        title, ends = as_heading(slots.words.title(self.name)), self.plot.y_range or ends
        self.y = scales.whole_scale(title, ends) if self.is_whole else scales.fraction_scale(title, ends, self.unit)

    def describe(self) -> Chart:
        slots, caption = self.slots, _caption(self.slots, "A gap")
        shape: Form = "bars" if self.as_bars else "lines"
        return slots.chart(shape, slots.panels(self.panel), caption, legend=self.legend(slots.whole))

    def legend(self, facet: Facet) -> list[Swatch]:
        return self.slots.legend(facet, "box" if self.as_bars else "line")

    def panel(self, facet: Facet) -> Panel:
        drawn: list[marks.Mark] = []
        readings: list[Reading] = []
        for series in self.slots.each_series(facet):
            points = series.points.take(self.places[series.points["x"]].argsort())
            x, y = self.places_of(points, series.position), points.best
            texts = [NOTHING if np.isnan(value) else self.text(value) for value in y.tolist()]
            drawn += self.marks_of(series.colour, x, points, texts)
            if self.slots.is_worded:
                readings += self.slots.readings(facet, series._replace(points=points), x, y, texts)
        drawn += own_lines(self.plot, self.unit)
        return Panel(facet.title, self.x, self.y, drawn, readings, self.legend(facet))

    def text(self, value: float) -> str:
        return self.slots.words.tick(self.name, int(value) if self.is_whole else value, {})

    def places_of(self, points: Points, position: int) -> Array:
        """Lines stand a little apart too, or equal answers would hide each other."""
        x, count = self.places[points["x"]], len(self.slots.series)
        if self.as_bars:
            return marks.bar_places(x, position, count)
        return x + (position - (count - 1) / 2) * (self.x.end - self.x.start) * min(0.012, 0.06 / count)

    def marks_of(self, colour: str, x: Array, points: Points, texts: list[str]) -> list[marks.Mark]:
        count = len(self.slots.series)
        if self.as_bars:
            return [marks.bars_from_zero(colour, x, points, count, texts, dotted=False)]
        if len(x) > _MOST_SPOTS:
            return marks.line_through(colour, x, points.best)
        is_labelled = count == 1 and len(x) * len(self.slots.cols) <= _MOST_LABELLED
        return [marks.Curve(colour, x, points.best), marks.Spots(colour, x, points.best, texts if is_labelled else ())]


def _with_room(heights: Array, least: float) -> tuple[float, float]:
    room = max(least, float(np.ptp(heights)) / 8)
    return float(heights.min()) - room / 2, float(heights.max()) + room


def _search(study: Study, plot: Plot, find: Find) -> Plot | None:
    """A plot of the metric that was searched, over the values that were tried, if there is one such metric."""
    names = {node.name for node in find.criterion.root.walk() if isinstance(node, Metric)}
    metrics = tuple(metric for metric in study.metrics if metric.name in names)
    if len(find.vary) > 1 or len(metrics) != 1:
        return None
    root = find.criterion.root
    sides = [root, find.target.root] if find.target else root.operands if isinstance(root, tree.Comparison) else []
    is_direct = any(isinstance(side, Metric) for side in sides)
    lines = tuple(("", float(side.value)) for side in sides if is_direct and isinstance(side, tree.Quantity))
    kind = "line" if study.grid.is_number(find.vary[0]) else "bar"
    shown = replace(plot, kind=kind, outputs=metrics, slots={"x": find.vary[0]}, lines=lines, colors={}, dots=False)
    return shown if kind == "line" or len(study.grid.columns[find.vary[0]]) <= limits.NAMED_MARKS else None


def _answer_among_those_tried(tried: Slots, found: Slots, find: Find) -> Chart:
    """One answer alone would be one dot, so show it on the values that it was picked from."""
    if np.isnan(tried.points.best).all():
        return _on_tiles(found, find)
    metric_chart = MetricChart(tried)
    chart = metric_chart.describe()
    if np.isnan(found.points.best[0]):
        return replace(chart, caption=f"{chart.caption} No value qualifies.")
    winner = tried.points.at("x", int(found.points[f"found {find.vary[0]}"][0]))
    (panel,), (answer,), x = chart.panels, _answers(found, find), metric_chart.places[winner["x"]]
    mark: marks.Mark = marks.Spots(colours.ACCENT, x, winner.best, [answer])
    if metric_chart.as_bars:
        mark = marks.bars_from_zero(colours.ACCENT, x, winner, 1, (), dotted=False)
    caption = f"{chart.caption} The answer, {answer}, is in orange."
    return replace(chart, rows=[[replace(panel, marks=[*panel.marks, mark])]], caption=caption)
