"""The values that a term can take, as far as can be told before it is rolled.

This says how many turns a loop can have, and which numbers a pile can get. It also says which rows of a sheet a study
can reach, so that an edit to any other row computes nothing again.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise, product

from dicesweep.language import terms, tree
from dicesweep.language.functions import Function

Values = frozenset[int] | None  # None for any. It may hold values that never occur, but never lacks one that does.

_MOST = 200_000
_EITHER = frozenset([0, 1])
_WHOLE_ARITHMETIC = tree.ARITHMETIC | {"/": int.__floordiv__}


class PossibleValues:
    def __init__(self, meanings: Mapping[str, tree.Node]) -> None:
        """`meanings` has what some names stand for. Any other, such as a chain's state, can have any value."""
        self.meanings = meanings
        self._of_names: dict[str, Values] = {}

    @property
    def names(self) -> set[str]:
        """Those that the answers so far depended on."""
        return set(self._of_names)

    def of(self, term: tree.Node) -> Values:
        match term:
            case tree.NumberRange():
                return _if_few(term.numbers)
            case tree.Number(value):
                return frozenset([value])
            case tree.Name(name):
                if name not in self._of_names:
                    self._of_names[name] = self.of(self.meanings[name]) if name in self.meanings else None
                return self._of_names[name]
            case terms.Quoted(inner) | terms.Bind(_, inner):
                return self.of(inner)
            case tree.Comparison() | tree.Logic() | tree.Not():
                return self._of_test(term)
            case terms.Chance():
                return _EITHER
            case terms.Apply(Function.ABS, (operand,)):
                values = self.of(operand)
                return None if values is None else frozenset(map(abs, values))
            case tree.Arithmetic(first, rest):
                values = self.of(first)
                for link in rest:
                    operands = self.of(link.operand)
                    if operands and link.symbol in "/%":
                        operands -= {0}
                    values = _combined(_WHOLE_ARITHMETIC[link.symbol], values, operands)
                return values
            case terms.Apply(Function.MIN | Function.MAX, (first, *others)):
                values = self.of(first)
                for other in others:
                    values = _combined(min if term.function is Function.MIN else max, values, self.of(other))
                return values
            case tree.Conditional(condition, yes, no):
                return self._any_of(yes if holds else no for holds in self._truths(condition))
            case terms.Lookup():
                return self._looked_up(term)
            case tree.Dice(tree.Number(count), tree.Number(sides), explode=None):
                return _if_few(range(0 if term.keeps else count, count * sides + 1))
        return None

    def _truths(self, term: tree.Node) -> frozenset[int]:
        values = self.of(term)
        return _EITHER if values is None else frozenset(int(value != 0) for value in values)

    def _of_test(self, test: tree.Comparison | tree.Logic | tree.Not) -> Values:
        if isinstance(test, tree.Not):
            return frozenset(1 - truth for truth in self._truths(test.operand))
        if isinstance(test, tree.Logic):
            truths, decides = [self._truths(operand) for operand in test.operands], int(test.word == "or")
            found = set()
            if any(decides in own for own in truths):  # one yes settles an `or`, and one no an `and`
                found.add(decides)
            if all(1 - decides in own for own in truths):
                found.add(1 - decides)
            return frozenset(found)
        sides = [self.of(operand) for operand in test.operands]
        if not all(side and len(side) == 1 for side in sides):
            return _EITHER
        links = zip(test.rest, pairwise(min(side or ()) for side in sides), strict=True)
        return frozenset([int(all(tree.COMPARISONS[link.symbol](*pair) for link, pair in links))])

    def _any_of(self, options: Iterable[tree.Node]) -> Values:
        found: set[int] = set()
        for option in options:
            if (values := self.of(option)) is None or len(found) > _MOST:
                return None
            found |= values
        return frozenset(found)

    def _looked_up(self, lookup: terms.Lookup) -> Values:
        keys = self.of(lookup.key)
        if keys and len(keys) == 1:  # the first row that holds it
            return self._any_of([row.term for row in lookup.rows if row.low <= min(keys) <= row.high][:1])
        return self._any_of(row.term for row in lookup.rows if keys is None or row.low < row.high or row.low in keys)


def _if_few(numbers: range) -> Values:
    return frozenset(numbers) if len(numbers) <= _MOST else None


def _combined(operation: Callable[[int, int], int], left: Values, right: Values) -> Values:
    if left is None or right is None or len(left) * len(right) > _MOST:
        return None
    return frozenset(operation(*pair) for pair in product(left, right))
