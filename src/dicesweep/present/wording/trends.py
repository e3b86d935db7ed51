"""What a designer looks for in a metric: which way it moves, which rival is ahead, and where it passes a half."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dicesweep.common.arrays import Array
from dicesweep.common.limits import ROUNDING
from dicesweep.common.writing import listed
from dicesweep.config.grid.grid import Shown
from dicesweep.config.study.study import Study
from dicesweep.config.words import Words, as_heading, metric_value
from dicesweep.language.rules.outputs import Output
from dicesweep.present.charts.points import levels_among, levels_in_order
from dicesweep.present.wording.small_tables import SmallTable

MOST_CELLS = 250_000
_MOST_LEADERS = 3
_MOST_THRESHOLDS = 16
_USUALLY = 0.6  # thresholds are given only if this share of the lines have one
_WIDEST_ROW = 70  # characters of headings, past which the row is stood on end
_CLOSE = 1e-9  # differences under this share of the values may be rounding, so nothing is said of them


def signs(one: Array, other: Array | float) -> Array:
    """1 where the first is higher, -1 where it is lower, and 0 where they are level."""
    gap = one - other
    return np.where(np.abs(gap) <= _CLOSE * np.fmax(np.abs(one), np.abs(other)), 0, np.sign(gap))


class Stretch(NamedTuple):
    """Neighbouring values of an axis, by the levels of the first and the last. None is the end of those tried."""

    first: int | None
    last: int | None


def _stretch(holds: Array, known: Array) -> Stretch | None:
    """Gives where something holds along one line, unless that is nowhere or in several places."""
    tried, own = known.nonzero()[0], holds.nonzero()[0]
    if not len(own) or known[own[0] : own[-1] + 1].sum() != len(own):
        return None
    return Stretch(None if own[0] == tried[0] else int(own[0]), None if own[-1] == tried[-1] else int(own[-1]))


def _without_repeats(lines: Array, axes: Sequence[int]) -> tuple[Array, list[int]]:
    """Drops each leading dimension along which nothing changes. `axes` names them; those that stay are returned."""
    kept = [at for at in range(len(axes)) if not np.array_equal(lines, np.roll(lines, 1, at), equal_nan=True)]
    return lines[tuple(slice(None) if at in kept else 0 for at in range(len(axes)))], [axes[at] for at in kept]


class Trends:
    """One metric's exact values, with a dimension for each axis that varies. Numbers ascend along theirs."""

    def __init__(
        self, words: Words, metric: Output, axes: Mapping[str, Sequence[Shown]], values: Array, baseline: Array
    ) -> None:
        self.words, self.metric, self.values, self.baseline = words, metric, values, baseline
        self.names, self.shown = list(axes), list(axes.values())
        numeric = [
            axis for axis, name in enumerate(self.names) if words.grid.is_number(name) and None not in axes[name]
        ]
        self.numeric = sorted(numeric, key=lambda axis: -values.shape[axis])

    def sentences(self) -> Iterator[str]:
        yield from self.directions()
        if np.isnan(self.values).any():  # `where` or a union of grids may leave holes, among which no more can be said
            return
        yield from islice(self.setbacks(), 1)
        yield from islice(self.changes_of_leader(), 1)
        if idle := [self.title(axis) for axis in range(self.values.ndim) if self._is_idle(axis)]:
            yield f"Changing {listed(idle)} makes no difference."

    def title(self, axis: int) -> str:
        return self.words.title(self.names[axis]) or "the case"

    def tick(self, axis: int, level: int) -> str:
        return self.words.tick(self.names[axis], self.shown[axis][level], {})

    def setting(self, place: Sequence[int], without: Sequence[int]) -> str:
        """The other axes' values at a place that leaves some axes out, in brackets."""
        others = self.others(*without)
        text = self.words.describe({self.names[a]: self.shown[a][at] for a, at in zip(others, place, strict=True)})
        return f" ({text})" if text else ""

    def others(self, *axes: int) -> list[int]:
        return [axis for axis in range(self.values.ndim) if axis not in axes]

    def span(self, axis: int, stretch: Stretch) -> str:
        """Words a stretch, as in "up to 10", "from 4 up" or "from 4 to 10"."""
        first, last = (None if level is None else self.tick(axis, level) for level in stretch)
        if first is None:
            return "any" if last is None else f"up to {last}" if stretch.last else f"at {last}"
        if stretch.first == len(self.shown[axis]) - 1:
            return f"at {first}"
        return f"from {first} up" if last is None else f"at {first}" if first == last else f"from {first} to {last}"

    def threshold(self) -> tuple[list[str], SmallTable | None]:
        """Says where the metric is above its baseline, or else a half, or 0. It gives every case or none."""
        level, words = (0.5, "over 50%") if self.metric.is_chance else (0, "above 0")
        asked = {name for find in self.words.study.finds if find.is_by_test for name in find.vary}
        if asked & {self.names[axis] for axis in self.numeric}:
            return [], None  # the user's own threshold has been given
        for bound, above in ((self.baseline, "above the baseline"), (level, words)):
            for axis in self.numeric:
                if found := self._thresholds(signs(self.values, bound), axis, above):
                    return found
        return [], None

    def _thresholds(self, sides: Array, axis: int, above: str) -> tuple[list[str], SmallTable | None] | None:
        lines, others = _without_repeats(np.moveaxis(sides, axis, -1), self.others(axis))
        lines = lines.reshape(-1, lines.shape[-1])
        passes = (lines > 0).any(axis=1) & (lines < 0).any(axis=1)
        if len(others) > 1 or len(lines) > _MOST_THRESHOLDS or passes.mean() < _USUALLY:
            return None
        stretches = [_stretch(line > 0, ~np.isnan(line)) for line in lines]
        if any(stretch is None and (line > 0).any() for stretch, line in zip(stretches, lines, strict=True)):
            return None
        if not others and stretches[0]:
            return [f"It is {above} with {self.title(axis)} {self.span(axis, stretches[0])}."], None
        tried = {level: stretches[level] for level in np.flatnonzero(~np.isnan(lines).all(axis=1)).tolist()}
        return [f"Where it is {above}:"], self._row_of_thresholds(axis, others[0], tried)

    def _row_of_thresholds(self, axis: int, other: int, stretches: Mapping[int, Stretch | None]) -> SmallTable:
        """Where all the stretches run the same way, the row's label says so, and its entries are bare numbers."""
        some = [stretch for stretch in stretches.values() if stretch]
        label, entries = as_heading(self.title(axis)), []
        way = (
            "at least" if all(s.last is None for s in some) else "at most" if all(s.first is None for s in some) else ""
        )
        for stretch in stretches.values():
            ends = [level for level in stretch or () if level is not None]
            entries.append(
                self.tick(axis, ends[0]) if way and ends else self.span(axis, stretch) if stretch else "none"
            )
        label, title = ", ".join(filter(None, [label, way])), as_heading(self.words.title(self.names[other]))
        headings = [self.tick(other, level) for level in stretches]
        if sum(map(len, headings)) > _WIDEST_ROW:
            lines = [f"{heading}: {label} {entry}" for heading, entry in zip(headings, entries, strict=True)]
            return SmallTable([title, label], list(map(list, zip(headings, entries, strict=True))), 1, lines)
        lines = [f"{title or 'Case'}: {'; '.join(headings)}", f"{label}: {'; '.join(entries)}"]
        return SmallTable([title, *headings], [[label, *entries]], 1, lines)

    def changes_of_leader(self) -> Iterator[str]:
        """Says which value of one axis is highest along another, if that changes, and alike in every other case."""
        for along in self.numeric:
            for rival in self.others(along):
                if rival in self.numeric and self.values.shape[rival] > 2:
                    continue
                values = np.moveaxis(self.values, (rival, along), (-2, -1))
                is_top = signs(values, values.max(axis=-2, keepdims=True)) == 0
                leaders = np.where(is_top.sum(axis=-2) == 1, is_top.argmax(axis=-2), -1)  # -1 is a tie
                line, others = _without_repeats(leaders, self.others(along, rival))
                if not others:
                    yield from self._leaders(along, rival, line)

    def _leaders(self, along: int, rival: int, line: Array) -> Iterator[str]:
        leaders = dict.fromkeys(line[line >= 0].tolist())
        clauses = [
            f"for {self.words.phrase(self.names[rival], self.shown[rival][leader], {})} "
            f"with {self.title(along)} {self.span(along, stretch)}"
            for leader in leaders
            if (stretch := _stretch(line == leader, np.ones(len(line), bool)))
        ]
        if 1 < len(clauses) == len(leaders) <= _MOST_LEADERS:
            yield f"It is highest {', '.join(clauses[:-1])}, and {clauses[-1]}."

    def steps(self, axis: int) -> tuple[Array, Array]:
        """The values with this axis last, and whether each step along it goes up or down. A step passes over holes."""
        lines = np.moveaxis(self.values, axis, -1)
        latest = np.maximum.accumulate(np.where(np.isnan(lines), 0, np.arange(lines.shape[-1])), axis=-1)
        return lines, np.nan_to_num(signs(lines[..., 1:], np.take_along_axis(lines, latest, -1)[..., :-1]))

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
            if (rises & falls).all() and (turn := self._one_turn(steps)):
                yield f"It {turn[0]} with {self.title(axis)} at first, and then {turn[1]}."
            elif (rises & falls).any():
                yield from self._largest_setback(axis, lines, steps * np.expand_dims(rises & falls, -1))
            elif rises.any() and falls.any():
                up, down = (
                    self.setting(np.argwhere(way)[0], [axis]).replace("(", "(such as ", 1) for way in (rises, falls)
                )
                yield f"It rises with {self.title(axis)} in some cases{up}, and falls in others{down}."

    def _one_turn(self, steps: Array) -> tuple[str, str] | None:
        """Gives the two verbs if every line is a hill, or every line is a valley."""
        for sign, verbs in ((1, ("rises", "falls")), (-1, ("falls", "rises"))):
            has_turned = np.logical_or.accumulate(steps == -sign, axis=-1)
            if not (has_turned & (steps == sign)).any():
                return verbs
        return None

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

    def _is_idle(self, axis: int) -> bool:
        """Each line is judged by its own size, as a small chance may double beside a large one that stays."""
        return bool((np.ptp(self.values, axis) <= ROUNDING * np.abs(self.values).max(axis)).all())


def trends_of(study: Study, summary: Path, metrics: Sequence[Output]) -> Mapping[str, Trends]:
    """Gives them by the metric's name. There are none in a simulation's noise, or in a study too large to hold."""
    words, grid = Words(study), study.grid
    if not (
        metrics and study.recipe.solve and math.prod(len(grid.columns[n]) for n in words.telling_axes) <= MOST_CELLS
    ):
        return {}
    with pq.ParquetFile(summary) as file:
        table = file.read([*words.telling_axes, "metric", "exact", "baseline"], use_threads=False)
    found = {}
    for metric in metrics:
        levels = {name: levels_in_order(grid, name) for name in words.axes_of(metric)}
        rows = table.filter(pc.equal(table["metric"], metric.name))
        places = tuple(levels_among(rows[name], known) for name, known in levels.items())
        values, baseline = np.full((2, *map(len, levels.values())), np.nan)
        values[places], baseline[places] = rows["exact"].to_numpy(), rows["baseline"].to_numpy()
        axes = {name: known.to_pylist() for name, known in levels.items()}
        found[metric.name] = Trends(words, metric, axes, values, baseline)
    return found
