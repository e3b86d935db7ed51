"""Evaluates formulas for all the cells of a window at once. NaN is null, and spreads to whatever depends on it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial, reduce
from itertools import pairwise

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.limits import ROUNDING
from dicesweep.config.study.answers import Derived
from dicesweep.language import tree
from dicesweep.language.formulas.terms import Across, Metric, Setting, Statistic, UnderBaseline, Value
from dicesweep.results import statistics
from dicesweep.results.formulas import across
from dicesweep.results.formulas.spread import Spread
from dicesweep.results.formulas.window import DerivedValues, Window
from dicesweep.results.tables import layout

Leaves = Callable[[tree.Node], Array]

_PARTS = 3600  # halves, thirds, tenths, 36ths and hundredths are all whole numbers of these


def _are_whole(first: Array, second: Array) -> Array:
    return (first == np.rint(first)) & (second == np.rint(second))


def _minus(first: Array, second: Array) -> Array:
    return np.where(_are_whole(first, second), first - second, statistics.difference(first, second))


def snapped(values: Array, step: float = 1.0) -> Array:
    """Each value that is a multiple of `step` but for rounding becomes that multiple.

    Whatever jumps at such a value must go through this first: the mean of 2d6 may be held as 6.999999999999999.
    """
    nearest = np.rint(values / step) * step
    return np.where(np.abs(values - nearest) <= ROUNDING * np.abs(nearest), nearest, values)


def _remainder(first: Array, second: Array) -> Array:
    """A remainder keeps all the rounding of a larger number, so one that is a simple share of `second` is made so."""
    parts = snapped(first / second * _PARTS)
    is_simple = (parts == np.rint(parts)) & (np.abs(parts) < 2**53) & ~_are_whole(first, second)
    return np.where(is_simple, np.mod(parts, _PARTS) / _PARTS * second, np.mod(first, second))


OPERATORS: dict[str, Callable[[Array, Array], Array]] = {
    "+": lambda first, second: _minus(first, -second),
    "-": _minus,
    "*": np.multiply,
    "/": np.divide,
    "%": _remainder,
}
FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "floor": lambda values: np.floor(snapped(values)),
    "ceil": lambda values: np.ceil(snapped(values)),
    "round": lambda values: np.floor(snapped(values, 0.5) + 0.5),  # halves go up
}


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values + 0.0, np.nan)  # adding 0 turns −0 into 0


def truth(values: Array) -> Array:
    """Gives 1 for a value that counts as yes, 0 for no, and NaN for null."""
    return np.abs(np.sign(values))


def compared(symbol: str, first: Array, second: Array, of_chances: bool) -> Array:
    """Values that differ only by rounding are equal. But a chance is 1 only if it is certain, so no other equals 1."""
    is_rounding = np.abs(first - second) <= ROUNDING * np.abs(first)
    is_rounding &= ~_are_whole(first, second) & ~(of_chances & ((first == 1) | (second == 1)))
    gap = np.where(is_rounding, 0, first - second)
    return np.where(np.isnan(gap), np.nan, tree.COMPARISONS[symbol](gap, 0))


def all_hold(tests: list[Array]) -> Array:
    """One test that fails settles it, even beside a null."""
    return np.where(np.any(np.equal(tests, 0), axis=0), 0, np.prod(tests, axis=0))


def is_plain_chance(node: tree.Node) -> bool:
    if isinstance(node, Statistic):
        return node.function == "chance"
    return isinstance(node, Metric | Across) and node.is_chance


def evaluate(node: tree.Node, leaves: Leaves) -> Array:
    """The operators are worked out here, and all else by `leaves`."""
    value = partial(evaluate, leaves=leaves)
    match node:
        case tree.Arithmetic():
            total = value(node.first)
            for link in node.rest:
                total = _finite(OPERATORS[link.symbol](total, value(link.operand)))
            return total
        case tree.Comparison():
            of_chances = any(map(is_plain_chance, node.operands))
            links = zip(node.rest, pairwise(map(value, node.operands)), strict=True)
            return all_hold([compared(link.symbol, first, second, of_chances) for link, (first, second) in links])
        case tree.Logic(word="and"):
            return all_hold([truth(value(operand)) for operand in node.operands])
        case tree.Logic():
            return 1 - all_hold([1 - truth(value(operand)) for operand in node.operands])
        case tree.Not():
            return 1 - truth(value(node.operand))
        case tree.Conditional():
            holds = truth(value(node.condition))
            return np.where(holds == 1, value(node.yes), np.where(holds == 0, value(node.no), np.nan))
        case tree.Call() if node.function in FUNCTIONS:
            return _finite(FUNCTIONS[node.function](value(node.arguments[0])))
        case tree.Call():
            return reduce(np.minimum if node.function == "min" else np.maximum, map(value, node.arguments))
    return leaves(node)


class View:
    """A window's exact or simulated results, as `column` says: by default the exact ones, if they were solved."""

    def __init__(self, window: Window, column: str = "", *, is_baseline: bool = False) -> None:
        self.window, self.is_baseline = window, is_baseline
        self.column = column or ("exact" if window.study.recipe.solve else "simulated")
        self._spreads: dict[str, Spread] = {}
        self.derived = DerivedValues(window.study, self._work_out)

    @cached_property
    def baseline(self) -> View:
        """Even simulated results are compared with the exact baseline, where there is one."""
        return View(self.window, is_baseline=True)

    def _work_out(self, entry: Derived) -> Array:
        values = self.value(entry.formula.root)
        return values.clip(0, 1) if entry.output.is_chance else values

    def value(self, node: tree.Node) -> Array:
        """Gives the formula's value in each cell of the window."""
        with np.errstate(all="ignore"):
            return evaluate(node, self._leaf)

    def _leaf(self, node: tree.Node) -> Array:
        match node:
            case tree.Quantity():
                return np.full(len(self.window.positions), float(node.value))
            case Metric():
                return self._metric(node.name) if node.name in self.window.outputs else self.derived[node.name]
            case Setting():
                numbers, codes = self.window.setting(node.name, self.is_baseline)
                return np.array(numbers, float)[codes]
            case UnderBaseline():
                return self.baseline.value(node.operand)
            case Statistic():
                return self._statistic(node)
            case Across():
                return across.in_window(node, self.window, self.column, self.is_baseline, partial(self._across, node))
        raise TypeError(f"a formula cannot hold {node}")

    def _across(self, node: Across, is_baseline: bool) -> Array:
        study_rows = self.window.study_rows
        values = study_rows.gather(lambda one: View(one, self.column, is_baseline=is_baseline).value(node.operand))
        return across.combined(node, values, study_rows.groups(node.axes))

    def spread(self, variable: str) -> Spread:
        if variable not in self._spreads:
            self._spreads[variable] = self.window.spread(variable, self.column, self.is_baseline)
        return self._spreads[variable]

    def _metric(self, name: str) -> Array:
        if self.is_baseline and self.column == "exact":
            return self.window.metric(name, "baseline")
        return self.window.metric(self.rows_named(name), self.column)

    def rows_named(self, name: str) -> str:
        return layout.under_baseline(name) if self.is_baseline else name

    def _statistic(self, node: Statistic) -> Array:
        name = node.variable
        if node.function == "sd" and self.window.outputs[name].is_metric:
            return self.window.metric(self.rows_named(name), "exact_sd" if self.column == "exact" else "sd")
        spread = self.spread(name)
        if node.argument is None:
            return spread.mode() if node.function == "mode" else spread.sd()
        if node.function == "percentile":
            return spread.percentile(self.value(node.argument))
        return spread.chance(self.test(node.argument))

    def test(self, node: tree.Node) -> Callable[[Array, Array], Array]:
        """The test of a `chance`, as a function of some values and the cell of each."""
        by_cell: dict[tree.Node, Array] = {}

        def passes(values: Array, cells: Array) -> Array:
            def leaf(part: tree.Node) -> Array:
                if isinstance(part, Value):
                    return values
                if part not in by_cell:
                    by_cell[part] = self._leaf(part)
                return by_cell[part][cells]

            with np.errstate(all="ignore"):
                return truth(evaluate(node, leaf))

        return passes
