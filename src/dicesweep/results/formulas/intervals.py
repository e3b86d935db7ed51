"""Evaluates formulas on a simulation by interval arithmetic: from each estimate's 99.9% interval to the formula's.

Intervals are arrays with a column for each cell, and three rows. LOW and HIGH are the ends, which are NaN for a null.
A test's ends are 0 or 1, so it is settled where they agree. SOURCE is a number that tells which quantity of which cell
the interval is for. Plain interval arithmetic forgets that, and could then never tell that the best weapon's `damage`
equals `max(damage over weapon)`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial, reduce
from itertools import pairwise

import numpy as np

from dicesweep.common.arrays import Array, segment_sums
from dicesweep.config.grid.groups import NO_CELL, Groups, cells_under
from dicesweep.language import tree
from dicesweep.language.formulas.terms import Across, Metric, Statistic, UnderBaseline, Value
from dicesweep.results import statistics
from dicesweep.results.formulas import across
from dicesweep.results.formulas.floats import FUNCTIONS, OPERATORS, View, all_hold, compared
from dicesweep.results.formulas.spread import Spread
from dicesweep.results.formulas.window import DerivedValues, Window

LOW, HIGH, SOURCE = range(3)
Z_999 = 3.2905267314919255
_ENDLESS = 1e150  # in place of infinity, which cannot be multiplied by 0


def _between(low: Array, high: Array) -> Array:
    """Makes intervals that have no source yet."""
    return np.stack([low, high, np.full(len(low), np.nan)]).clip(-_ENDLESS, _ENDLESS)


def _endless_where(is_endless: Array, intervals: Array) -> Array:
    return np.where(is_endless, [[-_ENDLESS], [_ENDLESS], [np.nan]], intervals)


def _holds_zero(intervals: Array) -> Array:
    return (intervals[LOW] <= 0) & (intervals[HIGH] >= 0)


def _is_wide(intervals: Array) -> Array:
    wide: Array = intervals[LOW] < intervals[HIGH]
    return wide


def truth(intervals: Array) -> Array:
    """Gives whether each is sure to count as yes, and whether it may."""
    ends = np.where(np.isnan(intervals[LOW]), np.nan, [~_holds_zero(intervals), (intervals[:SOURCE] != 0).any(0)])
    return _between(*ends)


def _negated(test: Array) -> Array:
    return _between(1 - test[HIGH], 1 - test[LOW])


def _both(tests: list[Array]) -> Array:
    """Beside a null, a test that may fail leaves the answer open."""
    low, high = (all_hold([test[end] for test in tests]) for end in (LOW, HIGH))
    return _between(low, np.where(np.isnan(high) & (low == 0), 1, high))


def _arithmetic(symbol: str, first: Array, second: Array) -> Array:
    """The extremes of a sum, a difference, a product or a quotient lie at the ends of its operands."""
    corners = [OPERATORS[symbol](one, other) for one in first[:SOURCE] for other in second[:SOURCE]]
    result = _between(np.min(corners, 0), np.max(corners, 0))
    if symbol in "-/":
        result[:SOURCE, (first[SOURCE] == second[SOURCE]) & ~np.isnan(first[LOW])] = 0 if symbol == "-" else 1
    if symbol == "%":
        turns = [FUNCTIONS["floor"](end / second[LOW]) for end in first[:SOURCE]]
        whole_turn = _between(np.minimum(second[LOW], 0), np.maximum(second[HIGH], 0))
        result = np.where(_is_wide(second) | (turns[0] != turns[1]), whole_turn, result)
    if symbol in "/%":
        is_null = np.isnan(first[LOW] + second[LOW]) | (_holds_zero(second) & ~_is_wide(second))
        result = np.where(is_null, np.nan, _endless_where(_holds_zero(second), result))
    return result


def _comparison(symbol: str, first: Array, second: Array) -> Array:
    if symbol in ("==", "!="):
        equal = _both([_comparison("<=", first, second), _comparison(">=", first, second)])
        return equal if symbol == "==" else _negated(equal)
    if symbol in (">", ">="):
        return _comparison(tree.MIRRORED[symbol], second, first)
    sure = compared(symbol, first[HIGH], second[LOW], of_chances=False)
    possible = compared(symbol, first[LOW], second[HIGH], of_chances=False)
    is_itself = (first[SOURCE] == second[SOURCE]) & ~np.isnan(sure)
    return _between(*np.where(is_itself, symbol == "<=", [sure, possible]))


def _extreme(function: str, first: Array, second: Array) -> Array:
    """Where one is clearly the least, or the greatest, the result is that very quantity."""
    is_less, is_more = first[HIGH] <= second[LOW], second[HIGH] <= first[LOW]
    unclear = _between(*(np.minimum if function == "min" else np.maximum)(first[:SOURCE], second[:SOURCE]))
    return np.select([is_less, is_more] if function == "min" else [is_more, is_less], [first, second], unclear)


def _function(function: str, operand: Array) -> Array:
    """All but `abs` rise with their operand."""
    low, high = FUNCTIONS[function](operand[:SOURCE])
    if function == "abs":
        return _between(np.where(_holds_zero(operand), 0, np.minimum(low, high)), np.maximum(low, high))
    return _between(np.where(np.isnan(low) & ~np.isnan(high), 0, low), high)  # a root, from below 0


def _evaluate(node: tree.Node, value: Callable[[tree.Node], Array]) -> Array | None:
    """Works out an operator, given how to get its operands. Gives None for any other node."""
    match node:
        case tree.Arithmetic():
            total = value(node.first)
            for link in node.rest:
                total = _arithmetic(link.symbol, total, value(link.operand))
            return total
        case tree.Comparison():
            links = zip(node.rest, pairwise(map(value, node.operands)), strict=True)
            return _both([_comparison(link.symbol, first, second) for link, (first, second) in links])
        case tree.Logic(word="and"):
            return _both([truth(value(operand)) for operand in node.operands])
        case tree.Logic():
            return _negated(_both([_negated(truth(value(operand))) for operand in node.operands]))
        case tree.Not():
            return _negated(truth(value(node.operand)))
        case tree.Conditional():
            test, yes, no = truth(value(node.condition)), value(node.yes), value(node.no)
            either = _between(np.fmin(yes[LOW], no[LOW]), np.fmax(yes[HIGH], no[HIGH]))
            either = _endless_where(np.isnan(yes[LOW]) != np.isnan(no[LOW]), either)
            return np.select([np.isnan(test[LOW]), test[LOW] == 1, test[HIGH] == 0], [np.nan, yes, no], either)
        case tree.Call() if node.function in FUNCTIONS:
            return _function(node.function, value(node.arguments[0]))
        case tree.Call():
            return reduce(partial(_extreme, node.function), map(value, node.arguments))
    return None


def _combined(node: Across, operand: Array, groups: Groups) -> Array:
    """Each function across cells rises with its operand in every cell, so it can be taken of each end in turn."""
    if node.function == "previous":
        return across.taken(operand, groups.previous)
    operand = truth(operand) if node.function in ("any", "all") else operand
    result = _between(*(across.combined(node, end, groups) for end in operand[:SOURCE]))
    if node.function in ("min", "max"):  # if only one quantity may be the extreme, the result is that very one
        may_win = operand[HIGH] >= result[LOW] if node.function == "max" else operand[LOW] <= result[HIGH]
        rivals = np.where(may_win, operand[SOURCE], np.nan)
        first, last = (across.combined(Across(end, node.operand, node.axes), rivals, groups) for end in ("min", "max"))
        result[SOURCE] = np.where(first == last, first, np.nan)
    return result


class IntervalView:
    """A window's simulated results as intervals: those that `scale` times the trials would give the same estimates."""

    def __init__(self, window: Window, scale: float = 1, *, is_baseline: bool = False) -> None:
        self.window, self.study_rows, self.scale, self.is_baseline = window, window.study_rows, scale, is_baseline
        self.estimates = View(window, is_baseline=is_baseline)
        self.derived: DerivedValues[Array] = DerivedValues(window.study, lambda one: self.value(one.formula.root))

    @cached_property
    def baseline(self) -> IntervalView:
        return IntervalView(self.window, self.scale, is_baseline=True)

    def value(self, node: tree.Node) -> Array:
        with np.errstate(all="ignore"):
            intervals = _evaluate(node, self.value)
            intervals = self._leaf(node) if intervals is None else intervals
        return self._with_sources(intervals, node, self.window.cells, self.is_baseline)

    def _with_sources(self, intervals: Array, node: tree.Node, cells: Array, is_baseline: bool) -> Array:
        """Gives each interval that has no source one of its own, made from the formula and the cell."""
        study, count = self.window.study, len(self.study_rows.positions)
        if is_baseline:  # a cell with the baseline's settings has its seed too, and so the very same trials
            twins = self.study_rows.remembered("twins", partial(cells_under, study.recipe.baseline, study.grid))[cells]
            cells = np.where(twins == NO_CELL, count + cells, twins)
        numbers: dict[tree.Node, int] = self.study_rows.remembered("sources", dict)
        own = numbers.setdefault(node, len(numbers)) * 2 * count + cells
        return np.vstack([intervals[:SOURCE], np.where(np.isnan(intervals[SOURCE]), own, intervals[SOURCE])])

    def _leaf(self, node: tree.Node) -> Array:
        match node:
            case Metric():
                return self._metric(node) if node.name in self.window.outputs else self.derived[node.name]
            case UnderBaseline():
                return self.baseline.value(node.operand)
            case Statistic():
                return self._statistic(node)
            case Across():
                return across.in_window(node, self.window, self.scale, self.is_baseline, partial(self._across, node))
        known = self.estimates.value(node)
        return _between(known, known)

    def _across(self, node: Across, is_baseline: bool) -> Array:
        view = partial(IntervalView, scale=self.scale, is_baseline=is_baseline)
        groups = self.study_rows.groups(node.axes)
        result = _combined(node, self.study_rows.gather(lambda one: view(one).value(node.operand)), groups)
        if node.function == "previous":
            return result
        return self._with_sources(result, node, groups.firsts[groups.of_cell], is_baseline)

    def _trials(self, name: str) -> Array:
        """A measure with `given` is out of just the trials that met its condition."""
        if not self.window.outputs[name].conditional:
            return np.full(len(self.window.positions), float(self.window.study.recipe.trials * self.scale))
        return self.window.metric(self.estimates.rows_named(name), "trials") * float(self.scale)

    def _metric(self, node: Metric) -> Array:
        """These are the summary's intervals, made wider: Wilson's for a chance, and the normal one for a mean."""
        mean, trials = self.estimates.value(node), self._trials(node.name)
        if node.is_chance:
            return _between(*statistics.wilson_interval(mean, trials, Z_999))
        margin = Z_999 * self.window.metric(self.estimates.rows_named(node.name), "sd") / np.sqrt(trials)
        return _endless_where(np.isnan(margin) & ~np.isnan(mean), _between(mean - margin, mean + margin))

    def _statistic(self, node: Statistic) -> Array:
        spread, trials = self.estimates.spread(node.variable), self._trials(node.variable)
        if node.argument is None:
            intervals = _mode(spread, trials) if node.function == "mode" else _sd(spread, trials)
        elif node.function == "percentile":
            intervals = _percentile(spread, trials, self.value(node.argument))
        else:
            shares = {end: spread.chance(partial(self._passes, node.argument, end)) for end in (LOW, HIGH)}
            intervals = _between(*(statistics.wilson_interval(shares[end], trials, Z_999)[end] for end in shares))
        return np.where(np.isnan(self.estimates.value(node)), np.nan, intervals)

    def _passes(self, test: tree.Node, end: int, values: Array, cells: Array) -> Array:
        """Gives one end of the test of a `chance`, for some values and the cell of each."""

        def value(node: tree.Node) -> Array:
            if isinstance(node, Value):
                return _between(values, values)
            return self.value(node)[:, cells] if (found := _evaluate(node, value)) is None else found

        passes: Array = truth(value(test))[end]
        return passes


def _percentile(spread: Spread, trials: Array, percentages: Array) -> Array:
    """It lies between two order statistics, whose ranks come from the interval of the share below it."""
    ranks = [statistics.wilson_interval((percentages[end] / 100).clip(0, 1), trials, Z_999)[end] for end in (LOW, HIGH)]
    low, high = (spread.percentile(100 * rank) for rank in ranks)
    # No trial tells how far the values go beyond the least and the greatest that were seen.
    has_low, has_high = ranks[LOW] * trials >= 1, ((1 - ranks[HIGH]) * trials >= 1) & ~np.isnan(high)
    return _between(np.where(has_low, low, -_ENDLESS), np.where(has_high, high, _ENDLESS))


def _mode(spread: Spread, trials: Array) -> Array:
    """It may be any value whose chance is not clearly below another's, and that includes values never seen."""
    cell, count = spread.cell_of_row, len(spread.sizes)
    low, high = statistics.wilson_interval(spread.chances, trials[cell], Z_999)
    to_beat, least, most = np.zeros(count), np.full(count, _ENDLESS), np.full(count, -_ENDLESS)
    np.maximum.at(to_beat, cell, low)
    rivals = high >= to_beat[cell]
    np.minimum.at(least, cell[rivals], spread.values[rivals])
    np.maximum.at(most, cell[rivals], spread.values[rivals])
    unseen = statistics.wilson_interval(np.zeros(count), trials, Z_999)[HIGH]
    return _endless_where(unseen >= to_beat, _between(least, most))


def _sd(spread: Spread, trials: Array) -> Array:
    """The standard error of a sample's variance comes from its fourth central moment."""
    cell, mass = spread.cell_of_row, segment_sums(spread.chances, spread.sizes)
    shares, count = spread.chances / mass[cell], trials * mass
    gaps = spread.values - segment_sums(shares * spread.values, spread.sizes)[cell]
    variance, fourth = (segment_sums(shares * gaps**power, spread.sizes) for power in (2, 4))
    margin = Z_999 * np.sqrt((fourth - variance**2 * (count - 3) / (count - 1)) / count)
    return _endless_where(count < 1.5, _between(np.sqrt((variance - margin).clip(0)), np.sqrt(variance + margin)))
