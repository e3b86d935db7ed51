"""What a designer looks for in a metric: where lines cross, where it passes a half, and which axis moves it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dicesweep.common.arrays import Array
from dicesweep.common.limits import ROUNDING
from dicesweep.common.writing import listed
from dicesweep.config.grid.grid import Shown
from dicesweep.config.study.study import Study
from dicesweep.config.words import Words, change_unit, metric_change, metric_value
from dicesweep.language.rules.outputs import Output
from dicesweep.present.charts.points import evenly_spaced, levels_among, levels_in_order

MOST_CELLS = 250_000
_MOST_RIVALS = 8  # values of an axis that are compared in pairs
_MOST_EXAMPLES = 3
_CLOSE = 1e-9  # differences under this share of the values may be rounding, so nothing is said of them


def signs(one: Array, other: Array | float) -> Array:
    """1 where the first is higher, -1 where it is lower, and 0 where they are level."""
    gap = one - other
    return np.where(np.abs(gap) <= _CLOSE * np.fmax(np.abs(one), np.abs(other)), 0, np.sign(gap))


def turn_once(lines: Array) -> Array:
    """Which rows of signs go from one side to the other, and never back."""
    steps = np.diff(lines, axis=-1)
    return (lines[..., 0] * lines[..., -1] < 0) & ((steps >= 0).all(axis=-1) | (steps <= 0).all(axis=-1))


def _places_that_turn(lines: Array) -> Array:
    """The index of each row of signs that turns once. A lone row has an empty one."""
    return np.argwhere(np.atleast_1d(turn_once(lines)))[:, : lines.ndim - 1]


class Trends:
    """One metric's exact values, with a dimension for each axis that varies. Numbers ascend along theirs."""

    def __init__(
        self, words: Words, metric: Output, axes: Mapping[str, Sequence[Shown]], values: Array, baseline: Array
    ) -> None:
        self.words, self.metric, self.values, self.baseline = words, metric, values, baseline
        self.names, self.shown = list(axes), list(axes.values())
        numeric = [axis for axis, name in enumerate(self.names) if words.grid.is_whole(name) and None not in axes[name]]
        self.numeric = sorted(numeric, key=lambda axis: -values.shape[axis])

    def sentences(self) -> Iterator[str]:
        crossings = list(islice(self.crossings(), 1))
        yield from crossings or islice(self.passings(signs(self.values, self.baseline), "above the baseline"), 1)
        level, words = (0.5, "over 50%") if self.metric.is_chance else (0, "above 0")
        yield from islice(self.passings(signs(self.values, level), words), 1)
        if not np.isnan(self.values).any():  # a union of grids may leave holes, across which nothing can be said
            yield from self.directions()
            yield from islice(self.setbacks(), 1)
            yield from self.weights()

    def title(self, axis: int) -> str:
        return self.words.title(self.names[axis]) or "the case"

    def tick(self, axis: int, level: int) -> str:
        return self.words.tick(self.names[axis], self.shown[axis][level], {})

    def setting(self, place: Sequence[int], without: Sequence[int]) -> str:
        """The other axes' values at a place that leaves some axes out, in brackets."""
        others = [axis for axis in range(len(self.names)) if axis not in without]
        text = self.words.describe({self.names[a]: self.shown[a][at] for a, at in zip(others, place, strict=True)})
        return f" ({text})" if text else ""

    def stretch(self, axis: int, line: Array, side: int) -> str:
        """Where a line of signs that turns once is on one side: "4 or more"."""
        levels = (line == side).nonzero()[0]
        return f"{self.tick(axis, levels[-1])} or less" if line[0] == side else f"{self.tick(axis, levels[0])} or more"

    def passings(self, sides: Array, words: str) -> Iterator[str]:
        for axis in self.numeric:
            lines = np.moveaxis(sides, axis, -1)
            turns = _places_that_turn(lines)
            if not len(turns):
                continue
            opening = f"It is {words} for {self.title(axis)} of"
            if (lines == lines[tuple(turns[0])]).all():
                yield f"{opening} {self.stretch(axis, lines[tuple(turns[0])], 1)}."
                continue
            some = turns[evenly_spaced(len(turns), _MOST_EXAMPLES)]
            examples = [self.stretch(axis, lines[tuple(at)], 1) + self.setting(at, [axis]) for at in some]
            has_others = (lines > 0).any(axis=-1).sum() > len(some)
            yield f"{opening} {listed(examples)}{', for example' if has_others else ''}."

    def crossings(self) -> Iterator[str]:
        """Two values of one axis that change places along another."""
        for along in self.numeric:
            for rival, count in enumerate(self.values.shape):
                if rival == along or count > (2 if rival in self.numeric else _MOST_RIVALS):
                    continue
                lines = np.moveaxis(self.values, (rival, along), (0, -1))
                for pair in combinations(range(count), 2):
                    sides = signs(lines[pair[0]], lines[pair[1]])
                    if turn_once(sides).any():
                        yield self._crossing(along, rival, pair, sides)

    def _crossing(self, along: int, rival: int, pair: tuple[int, int], sides: Array) -> str:
        turns = _places_that_turn(sides)
        line = sides[tuple(turns[0])]
        early, late = (
            self.words.phrase(self.names[rival], self.shown[rival][at], {})
            for at in (pair if line[0] > 0 else pair[::-1])
        )
        where = "" if (sides == line).all() else self.setting(turns[0], [along, rival])
        first, then = (self.stretch(along, line, side) for side in (line[0], -line[0]))
        tie = ", with a tie between" if (line == 0).any() else ""
        if len(self.shown[rival]) > 2:  # a third may be higher than both
            stretches = f"{self.title(along)} of {first}, and lower for {then}"
            return f"Two lines cross{where}: {early} is higher than {late} for {stretches}{tie}."
        return (
            f"The lines cross{where}: {early} is higher for {self.title(along)} of {first}, and {late} for {then}{tie}."
        )

    def steps(self, axis: int) -> tuple[Array, Array]:
        """The values with this axis last, and whether each step along it goes up or down."""
        lines = np.moveaxis(self.values, axis, -1)
        return lines, signs(lines[..., 1:], lines[..., :-1])

    def directions(self) -> Iterator[str]:
        ways = {axis: set(np.unique(self.steps(axis)[1])) - {0} for axis in self.numeric}
        clauses = [
            f"{verb} with {listed(titles)}"
            for verb, way in (("rises", {1}), ("falls", {-1}))
            if (titles := [self.title(axis) for axis in ways if ways[axis] == way])
        ]
        if clauses:
            yield f"It {', and '.join(clauses)}."

    def setbacks(self) -> Iterator[str]:
        """Axes along which the metric goes both ways: where more dice do worse."""
        for axis in self.numeric:
            lines, steps = self.steps(axis)
            rises, falls = (steps > 0).any(axis=-1), (steps < 0).any(axis=-1)
            if (rises & falls).any():
                yield from self._largest_setback(axis, lines, steps * np.expand_dims(rises & falls, -1))
            elif rises.any() and falls.any():
                up, down = (self.setting(np.argwhere(way)[0], [axis]) for way in (rises, falls))
                yield f"It rises with {self.title(axis)} in some cases{up}, and falls in others{down}."

    def _largest_setback(self, axis: int, lines: Array, steps: Array) -> Iterator[str]:
        usual = 1 if self.steps(axis)[1].sum() >= 0 else -1
        against = np.where(steps == -usual, np.abs(np.diff(lines, axis=-1)), 0)
        *place, step = map(int, np.unravel_index(against.argmax(), against.shape))
        before, after = (metric_value(self.metric, value) for value in lines[tuple(place)][step : step + 2])
        way, other = ("rise", "falls") if usual > 0 else ("fall", "rises")
        if before != after:
            yield (
                f"It does not always {way} with {self.title(axis)}: from {self.tick(axis, step)} to "
                f"{self.tick(axis, step + 1)}{self.setting(place, [axis])} it {other} from {before} to {after}."
            )

    def titles(self, chosen: Array) -> str:
        return listed([self.title(axis) for axis in chosen.nonzero()[0].tolist()])

    def weights(self) -> Iterator[str]:
        """How far each axis moves the metric, with the others held still."""
        if self.values.ndim < 2:
            return
        moves = np.array([np.ptp(self.values, axis).mean() for axis in range(self.values.ndim)])
        moves[moves <= _CLOSE * np.abs(self.values).max()] = 0
        top = signs(moves, moves.max()) == 0
        size = metric_change(self.metric, moves.max()) + change_unit(self.metric)
        if top.sum() > 1 and moves.max():
            yield f"What matters most is a tie: {self.titles(top)} each move it by {size} on average."
        elif (rest := np.where(top, 0, moves)).any():
            second = f"{metric_change(self.metric, rest.max())} for {self.titles(signs(rest, rest.max()) == 0)}"
            yield f"What matters most is {self.titles(top)}, which moves it by {size} on average, against {second}."
        if (is_idle := np.array([self._is_idle(axis) for axis in range(self.values.ndim)])).any():
            yield f"Changing {self.titles(is_idle)} makes no difference."

    def _is_idle(self, axis: int) -> bool:
        """Each line is judged by its own size, as a small chance may double beside a large one that stays."""
        return bool((np.ptp(self.values, axis) <= ROUNDING * np.abs(self.values).max(axis)).all())


def trends_of(study: Study, summary: Path) -> Mapping[str, Trends]:
    """By metric. There are none in a simulation's noise, or in a study too large to hold at once."""
    words, grid = Words(study), study.grid
    sizes = [len(grid.columns[name]) for name in words.telling_axes]
    if not (study.recipe.solve and sizes and math.prod(sizes) <= MOST_CELLS):
        return {}
    with pq.ParquetFile(summary) as file:
        table = file.read([*words.telling_axes, "metric", "exact", "baseline"], use_threads=False)
    levels = {name: levels_in_order(grid, name) for name in words.telling_axes}
    axes = {name: known.to_pylist() for name, known in levels.items()}
    found = {}
    for metric in study.metrics:
        rows = table.filter(pc.equal(table["metric"], metric.name))
        places = tuple(levels_among(rows[name], known) for name, known in levels.items())
        values, baseline = np.full((2, *sizes), np.nan)
        values[places], baseline[places] = rows["exact"].to_numpy(), rows["baseline"].to_numpy()
        found[metric.name] = Trends(words, metric, axes, values, baseline)
    return found
