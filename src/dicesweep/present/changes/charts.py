"""Before and after in one chart, through the cell that moved most."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.config.study.study import Study
from dicesweep.config.words import Words, as_heading, metric_title, output_title
from dicesweep.present.changes.phrases import cell_words, number_words, value_words
from dicesweep.present.charts import colours, marks, scales
from dicesweep.present.charts.chart import Chart, Panel, Reading, Swatch
from dicesweep.results.changes.cells import CellMatch
from dicesweep.results.changes.distributions import DistributionChange, distribution_in, pair_in_words
from dicesweep.results.changes.metrics import MetricChange
from dicesweep.results.changes.noise import Measured

_COLOURS = {"before": colours.GREY_TILE, "after": colours.for_series(1, ordered=False)[0]}
_MOST_BARS = 12  # pairs of them
_FEWEST_IN_A_LINE = 5
_MOST_READINGS = 500


class _Across(NamedTuple):
    """The horizontal axis of a chart. It has `numbers` if a line can be drawn along it."""

    title: str
    names: Sequence[str]
    numbers: Array | None = None


def chart_of(study: Study, match: CellMatch, change: MetricChange | DistributionChange) -> Chart:
    if isinstance(change, MetricChange):
        return _metric_chart(study, match, change)
    return _distribution_chart(study, match, change)


def _metric_chart(study: Study, match: CellMatch, change: MetricChange) -> Chart:
    axis, pairs = _longest_slice(match, change.largest)
    values = match.after.cells[axis].take(match.new_rows[pairs]).to_pylist() if axis else [""]
    is_line = len(pairs) >= _FEWEST_IN_A_LINE and all(isinstance(value, int | float) for value in values)
    caption = ""
    if is_line:
        shown = np.argsort(values)
    else:
        shown, caption = _moved_most(change.before.value[pairs], change.after.value[pairs])
    values, pairs = [values[place] for place in shown], pairs[shown]
    names = ["none" if value is None else value_words(study, axis, value) for value in values]
    across = _Across(Words(study).title(axis) if axis else "", names, np.array(values) if is_line else None)
    fixed = cell_words(study, {name: value for name, value in match.cell(change.largest).items() if name != axis})
    sides = {"before": change.before.at(pairs), "after": change.after.at(pairs)}
    subtitle = f"With {fixed}, where it moved most" if fixed else ""
    return _chart(as_heading(metric_title(change.output)), subtitle, caption, across, sides, change.output.is_chance)


def _moved_most(before: Array, after: Array) -> tuple[Array, str]:
    """Gives the places of as many as fit in a bar chart, in order, and a caption if some are left out."""
    shown = np.sort((-np.nan_to_num(np.abs(after - before))).argsort(kind="stable")[:_MOST_BARS])
    return shown, f"These are the {len(shown)} of {len(after):,} that moved most." if len(shown) < len(after) else ""


def _longest_slice(match: CellMatch, pair: int) -> tuple[str, Array]:
    """Gives the axis along which most cells lie in line with this one, and those cells."""
    cells, row = match.after.cells, match.new_rows[pair]
    keys = {axis: match.keys(match.after, cells, [axis]) for axis in match.after.axes if axis in match.axes}
    differs = {axis: (own != own[row])[match.new_rows] for axis, own in keys.items()}
    differences = sum(differs.values(), np.zeros(len(match), int))
    slices = {axis: (differences == own).nonzero()[0] for axis, own in differs.items()}
    axis = max(slices, key=lambda name: len(slices[name]), default="")
    if axis and len(slices[axis]) == 1 and len(match.after.cells[axis].unique()) == len(cells):
        return axis, np.arange(len(match))  # a list of grids, which this axis labels
    return axis, slices.get(axis, np.array([pair]))


def _distribution_chart(study: Study, match: CellMatch, change: DistributionChange) -> Chart:
    pair = int(change.pairs[change.largest])
    found = [distribution_in(side, match, change.output, pair) for side in (match.before, match.after)]
    values = np.union1d(*(own for own, _ in found))
    sides = {}
    for name, (own, chances), largest in zip(_COLOURS, found, (change.before, change.after), strict=True):
        aligned = np.zeros(len(values))
        aligned[values.searchsorted(own)] = chances
        trials = None if largest.trials is None else np.full(len(values), largest.trials[change.largest])
        sides[name] = Measured(aligned, np.full(len(values), np.nan), trials)
    title, cell = output_title(change.output), cell_words(study, match.cell(pair))
    if change.output.members:
        shown, caption = _moved_most(sides["before"].value, sides["after"].value)
        across = _Across("", [pair_in_words(change.output, value) for value in values[shown].tolist()])
    else:
        heights = np.maximum(*(side.value for side in sides.values()))
        first, last = (heights >= heights.max() / 10_000).nonzero()[0][[0, -1]]
        shown = np.arange(first, last + 1)
        names = [scales.PLAIN.text(value) for value in values[shown].tolist()]
        across = _Across(title, names, values[shown] if len(shown) > _MOST_BARS else None)
        caption = "The rarest results are left out." if len(shown) < len(values) else ""
    sides = {name: side.at(shown) for name, side in sides.items()}
    return _chart(f"The distribution of {title}", cell and f"With {cell}", caption, across, sides, is_chance=True)


def _chart(
    title: str, subtitle: str, caption: str, across: _Across, sides: dict[str, Measured], is_chance: bool
) -> Chart:
    """`sides` has the numbers before and after, one for each place across."""
    unit, is_line = scales.Unit(is_chance), across.numbers is not None
    ends = scales.ends_around(np.concatenate([side.value for side in sides.values()]), unit, from_zero=not is_line)
    drawn: list[marks.Mark] = []
    readings, legend = [], []
    for series, (name, side) in enumerate(sides.items()):
        worded = range(0, len(across.names), 1 + len(across.names) // _MOST_READINGS)
        texts = [number_words(side, place, is_chance) for place in worded]
        if across.numbers is not None:
            x, is_old = across.numbers.astype(float), name == "before"
            colour = colours.BASELINE if is_old else _COLOURS[name]
            drawn.insert(0, marks.Curve(colour, x, side.value, dashed=is_old))  # the dashes lie on top
            legend.append(Swatch(name, colour, "dashes" if is_old else "line"))
        else:
            x = marks.bar_places(np.arange(len(texts)), series, len(sides))
            labels = [text.removeprefix("about ") for text in texts]
            width = 0.94 * marks.BAR_SPAN / len(sides)
            drawn.append(marks.Bars(_COLOURS[name], x, width, np.zeros(len(x)), side.value, labels, side.value))
            legend.append(Swatch(name, _COLOURS[name], "box"))
        readings += [
            Reading(x[place], side.value[place], f"{across.title} {across.names[place]}, {name}".strip(" ,"), text)
            for place, text in zip(worded, texts, strict=True)
            if not np.isnan(side.value[place])
        ]
    panel = Panel("", _scale_of(across), scales.value_scale("", ends, unit), drawn, readings)
    return Chart(title, subtitle, caption, "lines" if is_line else "bars", [[panel]], legend, subject=title)


def _scale_of(across: _Across) -> scales.Scale:
    title = as_heading(across.title)
    if across.numbers is None:
        return scales.names_in_a_row(title, across.names)
    if across.numbers.dtype.kind == "i":
        return scales.number_line(title, across.numbers)
    ends = (float(across.numbers[0]), float(across.numbers[-1]))
    return scales.value_scale(title, ends, scales.Unit(is_chance=across.names[-1].endswith("%")))
