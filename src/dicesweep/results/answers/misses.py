"""Where an expectation fails worst, and by how much: "Wizard: win is 42.5%, 2.5 points under 45%"."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.writing import points
from dicesweep.config.study.answers import Expectation, named_tests
from dicesweep.config.words import Words, as_heading
from dicesweep.language import tree
from dicesweep.language.formulas.terms import Across, Metric, is_constant, uses_results
from dicesweep.results.answers.formula_words import formula_in_words, is_in_percent, number_in_words
from dicesweep.results.formulas import intervals
from dicesweep.results.formulas.floats import View, compared, is_plain_chance
from dicesweep.results.formulas.window import StudyRows, Window
from dicesweep.results.statistics import Z_95

_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_OPPOSITE |= {"and": "or", "or": "and", "all": "any", "any": "all"}
_FAR = Fraction(10**100)  # the margin of a test that has no numbers to compare
_JUST_FAILING = tree.Quantity(-1 / _FAR)  # the margin of `x < y` where the two are equal


class Misses:
    """Cells are ranked by their *margin*: how far the test is from changing its answer, and negative if it fails.

    This is the robustness of temporal logic: `and` and `all` take the least margin, and `or` and `any` the greatest.
    """

    def __init__(self, expectation: Expectation, study_rows: StudyRows) -> None:
        self.study_rows, self.study, self.words = study_rows, study_rows.study, Words(study_rows.study)
        self.test = _normal_form(expectation.test.root, True, named_tests(self.study.derived))
        self.axes = [name for name in self.study.grid.varying if name not in expectation.same_along]

    def worst(self, cells: Array, most: int, is_unsure: bool) -> list[str]:
        """Words the `most` of these cells that have the least margins."""
        ranked = cells[self._margins(self.test)[cells].argsort(kind="stable")[:most]]
        parts = ([self._where(self.axes, cell), self._why(self.test, cell, is_unsure)] for cell in ranked.tolist())
        return [as_heading(": ".join(filter(None, both))) + "." for both in parts if any(both)]

    def _where(self, axes: Sequence[str], cell: int) -> str:
        settings = self.study.grid.shown_at(int(self.study_rows.positions[cell]))
        telling = [name for name in self.words.telling_axes if name in axes] or axes
        return self.words.describe({name: settings[name] for name in telling}, settings)

    def _margins(self, test: tree.Node) -> Array:
        margin = self._margin(test)
        return self.study_rows.remembered(margin, lambda: self.study_rows.gather(lambda one: View(one).value(margin)))

    def _margin(self, test: tree.Node) -> tree.Node:
        """Gives the formula of a test's margin. A guard such as `level < 5 or …` is in other units, so it has none."""
        match test:
            case tree.Logic():
                return tree.Call("min" if test.word == "and" else "max", tuple(map(self._margin, test.operands)))
            case tree.Conditional():
                return tree.Conditional(test.condition, self._margin(test.yes), self._margin(test.no))
            case Across(function="any" | "all"):
                return Across("min" if test.function == "all" else "max", self._margin(test.operand), test.axes)
            case tree.Comparison() if uses_results(test) or not uses_results(self.test):
                size = tree.Call("abs", (_minus(*test.operands),))
                return tree.Conditional(test, size, _minus(_JUST_FAILING, size))
        return tree.Conditional(test, tree.Quantity(_FAR), tree.Quantity(-_FAR))

    def _why(self, test: tree.Node, cell: int, is_unsure: bool) -> str:
        """Follows the margin down to the one comparison that decides it, and words that."""
        window = self.study_rows.at(cell)
        match test:
            case tree.Logic():
                margins = np.array([View(window).value(self._margin(part))[0] for part in test.operands])
                return self._why(test.operands[_deciding(margins, test.word == "and")], cell, is_unsure)
            case tree.Conditional():
                return self._why(test.yes if View(window).value(test.condition)[0] else test.no, cell, is_unsure)
            case Across(function="any" | "all"):
                groups = self.study_rows.groups(test.axes)
                others = (groups.of_cell == groups.of_cell[cell]).nonzero()[0]
                other = int(others[_deciding(self._margins(test.operand)[others], test.function == "all")])
                why, where = self._why(test.operand, other, is_unsure), self._where(test.axes, other)
                return why and f"at {'worst' if test.function == 'all' else 'best'} ({where}), {why}"
            case tree.Comparison():
                return self._comparison(test, window, is_unsure)
        return ""

    def _comparison(self, test: tree.Comparison, window: Window, is_unsure: bool) -> str:
        subject, limit = sorted(test.operands, key=lambda operand: (is_constant(operand), not uses_results(operand)))
        value, bound = (View(window).value(operand) for operand in (subject, limit))
        if is_constant(subject) or np.isnan(value + bound).any():
            return ""
        in_percent = is_in_percent(subject) or is_in_percent(limit)
        number = self._interval if is_unsure else self._number
        said, against = f"{formula_in_words(subject)} is {number(subject, window, in_percent)}", formula_in_words(limit)
        if not _is_typed_number(limit, in_percent):
            own = number(limit, window, in_percent)
            against = own if is_constant(limit) else f"{against} ({own})"
        if is_unsure:
            return f"{said}, against {against}"
        if compared("==", value, bound, of_chances=is_plain_chance(subject) or is_plain_chance(limit))[0]:
            return f"{said}, right on the limit" if is_constant(limit) else f"{said}, the same as {against}"
        side, gap = "under" if value < bound else "over", abs(float(value[0] - bound[0]))
        if self._is_simulated(test):  # the gap would have more digits than the trials support
            return f"{said}, {side} {against}"
        size = f"{points(gap)} points" if in_percent and gap <= 1 else number_in_words(gap, in_percent)
        return f"{said}, {size} {side} {against}"

    def _is_simulated(self, node: tree.Node) -> bool:
        return not self.study.recipe.solve and uses_results(node)

    def _number(self, node: tree.Node, window: Window, in_percent: bool) -> str:
        value = float(View(window).value(node)[0])
        if not self._is_simulated(node):
            return number_in_words(value, in_percent)
        low, high, _ = intervals.IntervalView(window).value(node)[:, 0]
        return f"about {_roughly(value, in_percent, float(high - low))}"

    def _interval(self, node: tree.Node, window: Window, in_percent: bool) -> str:
        low, high, _ = intervals.IntervalView(window).value(node)[:, 0].tolist()
        if low == high:
            return self._number(node, window, in_percent)
        ends = [_roughly(end, in_percent, high - low) if abs(end) < _FAR else "" for end in (low, high)]
        if all(ends):
            return f"between {ends[0]} and {ends[1]}"
        return f"at least {ends[0]}" if ends[0] else f"at most {ends[1]}" if ends[1] else "unknown"


def _roughly(value: float, in_percent: bool, width: float) -> str:
    """`width` is that of the value's 99.9% interval. A median or a mode is shown whole."""
    margin = min(width / 2 * Z_95 / intervals.Z_999, abs(value))
    return number_in_words(value, in_percent, 0 if value.is_integer() else margin)


def _is_typed_number(node: tree.Node, in_percent: bool) -> bool:
    """Whether it is just a number, and was typed the way in which it is to be shown."""
    match node:
        case tree.Arithmetic(first=tree.Quantity(value=0), rest=(tree.Operation(operand=signed),)):
            node = signed
    return isinstance(node, tree.Quantity) and node.is_percent == in_percent


def _normal_form(test: tree.Node, is_wanted: bool, named: Mapping[str, tree.Node]) -> tree.Node:
    """Gives the test, or its opposite, in negation normal form, with each comparison between just two things."""

    def turned(word: str) -> str:
        return word if is_wanted else _OPPOSITE[word]

    def inner(part: tree.Node) -> tree.Node:
        return _normal_form(part, is_wanted, named)

    match test:
        case Metric() if test.name in named:
            return _normal_form(named[test.name], is_wanted, {})
        case tree.Not():
            return _normal_form(test.operand, not is_wanted, named)
        case tree.Logic():
            return tree.Logic(turned(test.word), tuple(map(inner, test.operands)))
        case tree.Conditional():
            return tree.Conditional(test.condition, inner(test.yes), inner(test.no))
        case Across(function="any" | "all"):
            return Across(turned(test.function), inner(test.operand), test.axes)
        case tree.Comparison():
            links = zip(test.rest, pairwise(test.operands), strict=True)
            pairs = (tree.Comparison(a, (tree.Operation(turned(link.symbol), b),)) for link, (a, b) in links)
            return tree.Logic(turned("and"), tuple(pairs))
    return test if is_wanted else tree.Not(test)


def _minus(first: tree.Node, second: tree.Node) -> tree.Node:
    return tree.Arithmetic(first, (tree.Operation("-", second),))


def _deciding(margins: Array, is_least: bool) -> int:
    """Gives the place of the least or the greatest margin. Nulls come last."""
    return int((margins if is_least else -margins).argsort(kind="stable")[0])
