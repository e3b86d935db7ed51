"""The words and colours for a plot's slots: its x, y, colours, columns and rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.writing import listed
from dicesweep.config.grid.grid import Shown
from dicesweep.config.grid.numbers import as_number
from dicesweep.config.study.plot import OUTPUT, Plot
from dicesweep.config.study.study import Study
from dicesweep.config.words import Words, as_heading, metric_title, name_in_words, output_title
from dicesweep.present.charts import colours, scales
from dicesweep.present.charts.chart import MOST_READINGS, Chart, Form, Panel, Reading, Swatch
from dicesweep.present.charts.points import Points


class Facet(NamedTuple):
    """What one panel is about."""

    title: str
    points: Points
    settings: dict[str, Shown]  # those that hold throughout it


class Series(NamedTuple):
    position: int
    colour: str
    points: Points
    label: str


class Slots:
    def __init__(self, study: Study, plot: Plot, points: Points) -> None:
        self.study, self.plot, self.points, self.words = study, plot, points, Words(study)
        self.rows, self.cols, self.series = (self.levels(slot) or [None] for slot in ("row", "col", "color"))
        kept = {name: at for name, at in study.grid.levels_in(plot.where).items() if name not in plot.same_along}
        self.fixed = {name: study.grid.columns[name].shown[at[0]] for name, at in kept.items() if len(at) == 1}
        self.is_worded = len(points) <= MOST_READINGS

    def is_number(self, slot: str) -> bool:
        name, grid = self.plot.slots.get(slot, OUTPUT), self.study.grid
        return name != OUTPUT and grid.is_number(name) and None not in grid.columns[name].shown[:500]

    def is_ordered(self, slot: str) -> bool:
        """Numbers, or labels for numbers that ascend."""
        if (name := self.plot.slots.get(slot, OUTPUT)) == OUTPUT or self.is_number(slot):
            return name != OUTPUT
        values = [self.study.grid.columns[name].values[level] for level in self.levels(slot)]
        numbers = [number for value in values if (number := as_number(value)) is not None]
        return len(numbers) == len(values) and numbers == sorted(numbers)

    def levels(self, slot: str) -> list[Any]:
        """The levels that a slot shows; numbers in ascending order."""
        levels = self.points.levels(slot)
        return sorted(levels, key=lambda level: float(self.shown(slot, level) or 0)) if self.is_number(slot) else levels

    def shown(self, slot: str, level: int) -> Shown:
        name = self.plot.slots[slot]
        if name == OUTPUT:
            return output_title(self.plot.outputs[level]).removeprefix("a ")
        return self.study.grid.columns[name].shown[level]

    def phrase(self, slot: str, level: int, settings: dict[str, Shown]) -> str:
        name, shown = self.plot.slots[slot], self.shown(slot, level)
        return str(shown) if name == OUTPUT else self.words.phrase(name, shown, settings)

    def ticks(self, slot: str) -> list[str]:
        name = self.plot.slots[slot]
        shown = [self.shown(slot, level) for level in self.levels(slot)]
        return [str(item) if name == OUTPUT else self.words.tick(name, item, self.fixed) for item in shown]

    def axis_title(self, slot: str) -> str:
        name = self.plot.slots.get(slot, OUTPUT)
        return "" if name == OUTPUT else as_heading(self.words.title(name))

    def unit_of(self, axis: str) -> scales.Unit:
        return scales.Unit(is_chance=self.study.grid.is_in_percent(axis))

    def axis(self, slot: str, *, by_number: bool = False, margin: float = 0.6) -> tuple[scales.Scale, Array]:
        """A slot's scale, and the place on it of each level. `by_number` spaces numbers by their size."""
        levels, title = self.levels(slot), self.axis_title(slot)
        if not levels:
            return scales.names_in_a_row("", [""], margin), np.zeros(1)
        places = np.zeros(max(levels) + 1)
        if by_number and self.is_number(slot):
            places[levels] = [self.shown(slot, level) for level in levels]
            if not self.study.grid.is_whole(name := self.plot.slots[slot]):
                return scales.fraction_line(title, places[levels], self.ticks(slot), self.unit_of(name)), places
            return scales.number_line(title, places[levels]), places
        places[levels] = range(len(levels))
        if self.is_number(slot):
            numbers = [float(self.shown(slot, level) or 0) for level in levels]
            return scales.numbers_in_a_row(title, numbers, self.ticks(slot), margin), places
        return scales.names_in_a_row(title, self.ticks(slot), margin), places

    @cached_property
    def colours(self) -> list[str]:
        usual = colours.for_series(len(self.series), self.is_ordered("color"))
        return [self.plot.colors.get(level or 0, colour) for level, colour in zip(self.series, usual, strict=True)]

    def each_series(self, facet: Facet) -> Iterator[Series]:
        for position, (level, colour) in enumerate(zip(self.series, self.colours, strict=True)):
            label = "" if level is None else self.phrase("color", level, facet.settings)
            yield Series(position, colour, facet.points.at("color", level), label)

    def legend(self, facet: Facet, shape: Literal["line", "box"]) -> list[Swatch]:
        return [Swatch(series.label, series.colour, shape) for series in self.each_series(facet) if series.label]

    @property
    def whole(self) -> Facet:
        return Facet("", self.points, self.fixed)

    def _facet(self, row: int | None, col: int | None) -> Facet:
        levels = {"row": row, "col": col}
        own = {self.plot.slots[slot]: self.shown(slot, level) for slot, level in levels.items() if level is not None}
        output = own.pop(OUTPUT, None)
        title = ", ".join(filter(None, [str(output or ""), self.words.describe(own, self.fixed)]))
        return Facet(title, self.points.at("row", row).at("col", col), self.fixed | own)

    def panels(self, panel_of: Callable[[Facet], Panel]) -> list[list[Panel]]:
        return [[panel_of(self._facet(row, col)) for col in self.cols] for row in self.rows]

    def readings(self, facet: Facet, series: Series, x: Array, y: Array, values: Sequence[str]) -> list[Reading]:
        """For a series whose points lie along the slot `x`."""
        levels = series.points["x"].tolist() if "x" in self.plot.slots else [None] * len(x)
        places = ["" if level is None else self.phrase("x", level, facet.settings) for level in levels]
        cases = [", ".join(filter(None, [place, series.label])) for place in places]
        return list(map(Reading, x.tolist(), y.tolist(), cases, values))

    def chart(self, shape: Form, rows: list[list[Panel]], caption: str, **more: Any) -> Chart:
        title = self.plot.title or self.study.heading
        more |= {"legend_title": "" if shape == "tiles" else self._legend_title(), "subject": self._subject()}
        return Chart(title, self._subtitle(title), caption, shape, rows, **more)

    def _legend_title(self) -> str:
        """A built-in game's phrases speak for themselves, and so does one that names its axis."""
        name, title = self.plot.slots.get("color", OUTPUT), self.axis_title("color")
        if not title or self.study.recipe.model.parameter(name) or not self.levels("color"):
            return ""
        labels = (self.phrase("color", level, self.fixed).lower() for level in self.levels("color"))
        return "" if any(re.match(rf"([\d,]+ )?{re.escape(title.lower())}", label) for label in labels) else title

    def _subject(self) -> str:
        plot = self.plot
        if plot.find:
            what = name_in_words(plot.find.name)
        elif plot.kind == "policy":
            what = "best play"
        elif plot.kind == "distribution":
            what = f"spread of {listed([output_title(output) for output in plot.outputs])}"
        else:
            what = listed([metric_title(output) for output in plot.outputs])
        axes = [title for name in plot.slots.values() if name != OUTPUT and (title := self.words.title(name))]
        return as_heading(f"{what}, by {listed(axes)}" if axes else what)

    def _subtitle(self, title: str) -> str:
        """The settings that hold throughout the plot, but for any that its title already gives."""
        said = " ".join(title.lower().split())
        held = {
            name: shown
            for name, shown in self.fixed.items()
            if name not in self.plot.slots.values()
            and not (len(self.study.grid.blocks) > 1 and self.words.is_default(name, shown))
            and not re.search(rf"(?<!\w){re.escape(self.words.phrase(name, shown, self.fixed).lower())}(?!\w)", said)
        }
        return self.words.describe(held)

    def how_sure(self, shapes: str, dots: bool = False) -> str:
        """Says which marks are exact. `shapes` is "Lines", "Bars" or "Values"."""
        recipe = self.study.recipe
        trials = f"{recipe.trials:,} simulated trials each"
        if dots and not np.isnan(self.points["low"]).all():
            trials += ", with 95% intervals"
        if not recipe.solve:
            return f"Not solved exactly: estimates from {trials}."
        return f"{shapes} are exact. Dots are {trials}." if dots and recipe.trials else f"{shapes} are exact."
