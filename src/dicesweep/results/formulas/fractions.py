"""Evaluates formulas in fractions, for a study that asks for them. None stands where there is no fraction."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import tree
from dicesweep.language.formulas.terms import Metric, Setting, Statistic, UnderBaseline
from dicesweep.results import statistics
from dicesweep.results.formulas.floats import View, truth

Fractions = list[Fraction | None]  # by cell

_TOO_LONG = 10**limits.FRACTION_DIGITS
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda first, second: first / second if second else None,
    "%": lambda first, second: first % second if second else None,
    "min": min,
    "max": max,
}


def _combined(symbol: str, firsts: Fractions, seconds: Fractions) -> Fractions:
    pairs = zip(firsts, seconds, strict=True)
    results = (
        None if first is None or second is None else _OPERATORS[symbol](first, second) for first, second in pairs
    )
    return [None if x is None or max(abs(x.numerator), x.denominator) >= _TOO_LONG else x for x in results]


def _read(items: Any) -> Fractions:
    return [None if item is None else Fraction(item) for item in items]


class FractionView:
    """Tests, percentiles and modes are whole numbers, so they come from the `exact` view, and always agree with it."""

    def __init__(self, exact: View) -> None:
        self.exact, self.window = exact, exact.window
        self.derived: dict[str, Fractions] = {}
        for entry in self.window.study.derived:
            self.derived[entry.output.name] = self._value(entry.formula.root)

    def texts(self, name: str) -> Array:
        pairs = [(0, 0) if value is None else value.as_integer_ratio() for value in self.derived[name]]
        return np.array(statistics.fraction_texts(*np.array(pairs, object).T), object)

    def _value(self, node: tree.Node) -> Fractions:
        match node:
            case tree.Quantity():
                return [node.value] * len(self.window.positions)
            case Metric() if node.name in self.derived:
                return self.derived[node.name]
            case Metric():
                return _read(self.window.metric(node.name, "fraction"))
            case Setting():
                numbers, codes = self.window.setting(node.name, under_baseline=False)
                return _read(numbers[code] for code in codes)
            case UnderBaseline() | Statistic(function="sd"):
                return [None] * len(self.window.positions)
            case Statistic(function="chance", argument=tree.Node() as test):
                return self._chance(node, test)
            case tree.Arithmetic():
                total = self._value(node.first)
                for link in node.rest:
                    total = _combined(link.symbol, total, self._value(link.operand))
                return total
            case tree.Call(function="abs"):
                return [value and abs(value) for value in self._value(node.arguments[0])]
            case tree.Call(function=function):
                return reduce(lambda a, b: _combined(function, a, b), map(self._value, node.arguments))
            case tree.Conditional():
                holds = truth(self.exact.value(node.condition))
                cells = zip(holds, self._value(node.yes), self._value(node.no), strict=True)
                return [yes if held == 1 else no if held == 0 else None for held, yes, no in cells]
        return [None if np.isnan(value) else Fraction(value) for value in self.exact.value(node)]

    def _chance(self, node: Statistic, test: tree.Node) -> Fractions:
        rows, sizes = self.window.rows_of(node.variable, "exact")
        cells = np.arange(len(sizes)).repeat(sizes)
        passes = self.exact.test(test)(rows["value"].to_numpy().astype(float), cells)
        totals: Fractions = [None if np.isnan(chance) else Fraction(0) for chance in self.exact.value(node)]
        for cell, passed, chance in zip(cells, passes, _read(rows["fraction"].to_pylist()), strict=True):
            total = totals[cell]
            totals[cell] = None if total is None or chance is None else total + (chance if passed == 1 else 0)
        return totals
