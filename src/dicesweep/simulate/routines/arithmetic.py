"""Writes the steps of sums and tests, each in the narrowest type that is provably enough.

NumPy works through eight one-byte numbers in the time of one eight-byte number, but lets them overflow in silence. So
bounds on the inputs are carried through every operation (interval arithmetic): if `bonus` lies in 0..15, then
`d20 + bonus` lies in 1..35, and needs one byte. The bounds also show which checks for faults can be left out.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import tree
from dicesweep.simulate.integers import type_for
from dicesweep.simulate.routines.steps import BOOL, TRIALS_SLOT, Operand, StepWriter, known

TESTS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


class ArithmeticWriter(StepWriter):
    """An operand may be a table, with a column for each trial. NumPy broadcasts the other one over its rows."""

    def __init__(self) -> None:
        super().__init__()
        self._made_from: dict[int, tuple[Operand, str, Operand]] = {}  # by slot, the sums and differences

    def _combined(self, function: np.ufunc, left: Operand, right: Operand, *extremes: int) -> Operand:
        """The result lies between the least and the greatest of `extremes`. Its type must hold the operands too."""
        low, high = min(extremes), max(extremes)
        if low == high:
            return known(low)
        dtype = type_for(min(low, left.low, right.low), max(high, left.high, right.high))
        return Operand(low, high, self.call(function, self.as_type(dtype, left), self.as_type(dtype, right)), dtype)

    def add(self, left: Operand, right: Operand) -> Operand:
        if right.low == right.high == 0:
            return left
        if left.low == left.high == 0:
            return right
        total = self._combined(np.add, left, right, left.low + right.low, left.high + right.high)
        self._made_from[total.slot] = left, "+", right
        return total

    def subtract(self, left: Operand, right: Operand) -> Operand:
        if right.low == right.high == 0:
            return left
        rest = self._combined(np.subtract, left, right, left.low - right.high, left.high - right.low)
        self._made_from[rest.slot] = left, "-", right
        return rest

    def is_far_past_the_limit(self, left: Operand, right: Operand) -> Operand:
        """Whether a product is, going by floats, which cannot overflow."""
        if left.is_constant and right.is_constant:
            return known(True)
        floats = np.dtype(float)
        return Operand(0, 1, self.call(_is_far_past, self.as_type(floats, left), self.as_type(floats, right)))

    def multiply(self, left: Operand, right: Operand) -> Operand:
        far = 8 * limits.NUMBER  # any product past this has been ruled out
        corners = (min(far, max(-far, a * b)) for a in (left.low, left.high) for b in (right.low, right.high))
        return self._combined(np.multiply, left, right, *corners)

    def divide(self, left: Operand, right: Operand) -> Operand:
        """It rounds down. The quotient is furthest out at an end of the divisor's range, or where that is ±1."""
        divisors = [b for b in (right.low, right.high, -1, 1) if b and right.low <= b <= right.high]
        return self._combined(np.floor_divide, left, right, *(a // b for a in (left.low, left.high) for b in divisors))

    def remainder(self, left: Operand, right: Operand) -> Operand:
        """It has the divisor's sign. Going by way of the quotient is several times as fast as np.mod."""
        rest = self.subtract(left, self.multiply(self.divide(left, right), right))
        return rest._replace(low=max(rest.low, min(0, right.low + 1)), high=min(rest.high, max(0, right.high - 1)))

    def extreme(self, which: Callable[[int, int], int], left: Operand, right: Operand) -> Operand:
        low, high = which(left.low, right.low), which(left.high, right.high)
        if low == high:
            return known(low)
        if which is max and known(0) in (left, right):
            match self._made_from.get(max(left.slot, right.slot)):
                case whole, "-", part:  # as a difference it costs no more, and suits `_select`
                    return self.subtract(whole, self.extreme(min, whole, part))._replace(low=low, high=high)
        dtype = type_for(min(left.low, right.low), max(left.high, right.high))
        both = self.in_full(dtype, left), self.in_full(dtype, right)  # with a scalar, these two are ten times slower
        return Operand(low, high, self.call(np.minimum if which is min else np.maximum, *both), dtype)

    def compare(self, symbol: str, left: Operand, right: Operand) -> Operand:
        if left.dtype is BOOL and right.low == right.high == 0 and left.low != left.high and symbol in ("==", "!="):
            return left if symbol == "!=" else Operand(0, 1, self.call(_negated, left.slot, TRIALS_SLOT))
        test = tree.COMPARISONS[symbol]
        least, most = left.low - right.high, left.high - right.low
        outcomes = {test(difference, 0) for difference in (least, most, min(most, max(least, 0)))}
        if len(outcomes) == 1:
            return known(outcomes.pop())
        dtype = type_for(min(left.low, right.low), max(left.high, right.high))
        return Operand(0, 1, self.call(TESTS[symbol], self.as_type(dtype, left), self.as_type(dtype, right)))

    def truth(self, number: Operand) -> Operand:
        return self.compare("!=", number, known(0))

    def all_of(self, tests: Sequence[Operand]) -> Operand:
        return self._joined(np.bitwise_and, tests, settled_by=False)

    def any_of(self, tests: Sequence[Operand]) -> Operand:
        return self._joined(np.bitwise_or, tests, settled_by=True)

    def _joined(self, join: np.ufunc, tests: Sequence[Operand], settled_by: bool) -> Operand:
        truths = [self.truth(test) for test in tests]
        if known(settled_by) in truths:
            return known(settled_by)
        slots = [truth.slot for truth in truths if not truth.is_constant]
        return Operand(0, 1, reduce(partial(self.call, join), slots)) if slots else known(not settled_by)

    def select(self, holds: Operand, yes: Operand, no: Operand) -> Operand:
        """It is no + holds × (yes − no), as np.where is slow on a random mask.

        The difference may wrap around. The sum then wraps back, since it is one of two numbers that the type holds.
        """
        low, high = min(yes.low, no.low), max(yes.high, no.high)
        if holds.is_constant or low == high:
            return yes if holds.low else no
        dtype = type_for(low, high)
        is_taken_away, change = False, yes
        if (made := self._made_from.get(yes.slot)) and made[0] == no and not yes.is_constant:
            is_taken_away, change = made[1] == "-", made[2]  # `hp - harm if hit else hp`
        elif yes.is_constant and no.is_constant:
            change = known(yes.low - no.low)
        elif no != known(0):
            difference = self.call(np.subtract, self.as_type(dtype, yes), self.as_type(dtype, no))
            change = Operand(low, high, difference, dtype)
        slot = self.as_type(dtype, holds)
        if change != known(1):
            slot = self.call(np.multiply, slot, self.as_type(dtype, change))
        if is_taken_away or no != known(0):
            slot = self.call(np.subtract if is_taken_away else np.add, self.as_type(dtype, no), slot)
        return Operand(low, high, slot, dtype)


def _negated(holds: Array, _: object) -> Array:
    return ~holds


def _is_far_past(left: Array, right: Array) -> Array:
    return np.abs(left * right) > 2 * limits.NUMBER
