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
        said = f"{formula_in_words(subject)} is {self._number(subject, window, in_percent)}"
        against = formula_in_words(limit)
        if not isinstance(limit, tree.Quantity) or limit.is_percent != in_percent:
            number = self._number(limit, window, in_percent)
            against = number if is_constant(limit) else f"{against} ({number})"
        if is_unsure:
            return f"{said}, too near {against} to tell"
        if compared("==", value, bound, of_chances=is_plain_chance(subject) or is_plain_chance(limit))[0]:
            return f"{said}, the same as {against}"
        gap = abs(float(value[0] - bound[0]))
        size = f"{points(gap)} points " if in_percent and gap <= 1 else f"{number_in_words(gap, in_percent)} "
        return f"{said}, {size if self.study.recipe.solve else ''}{'under' if value < bound else 'over'} {against}"

    def _number(self, node: tree.Node, window: Window, in_percent: bool) -> str:
        value = float(View(window).value(node)[0])
        if self.study.recipe.solve or not uses_results(node):
            return number_in_words(value, in_percent)
        low, high, _ = intervals.IntervalView(window).value(node)[:, 0]
        margin = min(float(high - low) / 2 * Z_95 / intervals.Z_999, abs(value))
        return f"about {number_in_words(value, in_percent, margin)}"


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
