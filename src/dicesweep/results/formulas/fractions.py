"""Evaluates formulas in fractions, for a study that asks for them. None stands where there is no fraction."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.config.grid.groups import NO_CELL
from dicesweep.language import tree
from dicesweep.language.formulas.terms import Across, Metric, Setting, Statistic, UnderBaseline
from dicesweep.results import statistics
from dicesweep.results.formulas.floats import View, truth
from dicesweep.results.formulas.window import DerivedValues, StudyRows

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


def _root(square: Fraction | None) -> Fraction | None:
    if square is None or square < 0:
        return None
    root = Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))
    return root if root**2 == square else None


def _read(items: Any) -> Fractions:
    return [None if item is None else Fraction(item) for item in items]


class FractionView:
    """Tests, percentiles, modes and roundings are whole numbers, so they come from the `exact` view."""

    def __init__(self, exact: View) -> None:
        self.exact, self.window = exact, exact.window
        self.derived: DerivedValues[Fractions] = DerivedValues(
            self.window.study, lambda one: self.value(one.formula.root)
        )

    def texts(self, name: str) -> Array:
        pairs = [(0, 0) if value is None else value.as_integer_ratio() for value in self.derived[name]]
        return np.array(statistics.fraction_texts(*np.array(pairs, object).T), object)

    def value(self, node: tree.Node) -> Fractions:
        match node:
            case tree.Quantity():
                return [node.value] * len(self.window.positions)
            case Metric() if node.name not in self.window.outputs:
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
                total = self.value(node.first)
                for link in node.rest:
                    total = _combined(link.symbol, total, self.value(link.operand))
                return total
            case tree.Call(function="abs"):
                return [value and abs(value) for value in self.value(node.arguments[0])]
            case tree.Call(function="sqrt"):
                return list(map(_root, self.value(node.arguments[0])))
            case Across() if node.function not in ("any", "all"):
                study_rows = self.window.study_rows
                whole = study_rows.remembered((node, "fraction"), partial(_across, node, study_rows))
                return [whole[cell] for cell in self.window.cells]
            case tree.Call(function="min" | "max" as function):
                return reduce(lambda a, b: _combined(function, a, b), map(self.value, node.arguments))
            case tree.Conditional():
                holds = truth(self.exact.value(node.condition))
                cells = zip(holds, self.value(node.yes), self.value(node.no), strict=True)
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


def _across(node: Across, study_rows: StudyRows) -> Fractions:
    """Gives the function's value in every cell. A null is passed over, but a value with no fraction is not."""
    values = study_rows.gather(lambda one: np.array(FractionView(View(one)).value(node.operand), object))
    groups = study_rows.groups(node.axes)
    if node.function == "previous":
        return [None if cell == NO_CELL else values[cell] for cell in groups.previous]
    has_value = ~np.isnan(study_rows.gather(lambda one: View(one).value(node.operand)))
    members: list[list[Fractions]] = [[] for _ in range(len(groups))]
    for group, value in zip(groups.of_cell[has_value], values[has_value], strict=True):
        members[group].append([value])
    combine = partial(_combined, node.function if node.function in ("min", "max") else "+")
    results = [reduce(combine, some)[0] if some else None for some in members]
    if node.function == "average":
        results = _combined("/", results, [Fraction(len(some)) for some in members])
    return [results[group] for group in groups.of_cell]
