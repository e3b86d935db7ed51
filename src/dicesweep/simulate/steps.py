"""Turns cheap instructions into calls of NumPy, each in the narrowest type that is provably enough.

NumPy works through eight one-byte numbers in the time of one eight-byte number, but lets them overflow in silence. So
bounds on the inputs are carried through every operation (interval arithmetic): if `bonus` lies in 0..15, then
`d20 + bonus` lies in 1..35, and needs one byte. The bounds also show which checks for faults can be left out.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import faults, tree
from dicesweep.simulate import integers
from dicesweep.simulate.instructions import Instruction
from dicesweep.simulate.integers import Integers, type_for
from dicesweep.simulate.trials import Trials

BOOL = np.dtype(np.bool_)
TRIALS_SLOT = 0  # it holds the batch
_TESTS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
# Picking out the active trials costs as much as this many dice, one more for each trial, and three for each active one.
_DICE_WORTH_SPARING = 5_000
_FEWEST_DICE_SPARED = 3


class NumPyCall(NamedTuple):
    """It stands for `slots[result] = function(slots[first], slots[second])`."""

    function: Callable[[Any, Any], Any]
    first: int
    second: int
    result: int


class Operand(NamedTuple):
    """A number in each trial, as it is known before any is played. If its bounds meet, it needs no slot."""

    low: int
    high: int
    slot: int = -1
    dtype: np.dtype[Any] = BOOL

    @property
    def is_constant(self) -> bool:
        return self.low == self.high

    @property
    def largest(self) -> int:
        return max(-self.low, self.high)


def known(number: int) -> Operand:
    return Operand(int(number), int(number))


class StepWriter:
    """It writes no step twice, and none whose result the bounds already give."""

    def __init__(self) -> None:
        self.slots: list[Any] = [None]  # what each holds at the start
        self.steps: list[NumPyCall] = []
        self.always_done: set[int] = set()  # the results of the steps that roll dice or look for faults
        self._slot_of: dict[object, int] = {}
        self._made_from: dict[int, tuple[Operand, str, Operand]] = {}  # by slot, the sums and differences

    def new_slot(self, content: object = None) -> int:
        self.slots.append(content)
        return len(self.slots) - 1

    def _holding(self, key: object, content: object) -> int:
        if key not in self._slot_of:
            self._slot_of[key] = self.new_slot(content)
        return self._slot_of[key]

    def _call(self, function: Callable[[Any, Any], Any], first: int, second: int) -> int:
        if (key := (function, first, second)) not in self._slot_of:
            self.steps.append(NumPyCall(function, first, second, self._holding(key, None)))
        return self._slot_of[key]

    def _as(self, dtype: np.dtype[Any], number: Operand) -> int:
        """NumPy is quickest when both operands have one type, and a constant is an array of no dimensions."""
        if number.is_constant:
            return self._holding((number.low, dtype), np.array(number.low).astype(dtype))
        if number.dtype == dtype:
            return number.slot
        convert = np.ndarray.view if number.dtype.itemsize == dtype.itemsize == 1 else np.ndarray.astype
        return self._call(convert, number.slot, self._holding(dtype, dtype))

    def in_full(self, dtype: np.dtype[Any], number: Operand) -> int:
        """The slot of an array with an entry for each trial, even if they are all alike."""
        slot = self._as(dtype, number)
        return self._call(_filled, slot, TRIALS_SLOT) if number.is_constant else slot

    def write(self, instruction: Instruction, operands: Sequence[Operand], active: Operand) -> Operand:
        """Write the steps of one instruction, and give its result."""

        def guarded(is_wrong: Operand, problem: str, number: Operand, instead: int = 0) -> Operand:
            """Refuse a fault in an active trial. An idle trial gets a harmless number instead."""
            self._refuse_if(self._all([is_wrong, active]), problem, instruction)
            return self._select(is_wrong, known(instead), number)

        def within(low: int, high: int, number: Operand, too_low: str, too_high: str) -> Operand:
            safe = max(0, low)
            number = guarded(self._compare("<", number, known(low)), too_low, number, safe)
            number = guarded(self._compare(">", number, known(high)), too_high, number, safe)
            return number._replace(low=max(low, number.low), high=min(high, number.high))

        match instruction.operation, operands:
            case "number", []:
                return known(instruction.number)
            case "copy", [number]:
                return number
            case symbol, [left, right] if symbol in _TESTS:
                return self._compare(symbol, left, right)
            case "+" | "-" as symbol, [left, right]:
                result = self._add(left, right) if symbol == "+" else self._subtract(left, right)
            case "*", [left, right]:
                if left.largest * right.largest > 2 * limits.NUMBER:  # it might not even fit in eight bytes
                    left = guarded(self._is_far_past_the_limit(left, right), faults.OVERFLOW, left)
                result = self._multiply(left, right)
            case "/" | "%" as symbol, [left, right]:
                right = guarded(self._compare("==", right, known(0)), faults.DIVISION, right, instead=1)
                return self._divide(left, right) if symbol == "/" else self._remainder(left, right)
            case "and", [*tests]:
                return self._all(tests)
            case "or", [*tests]:
                return self._any(tests)
            case "not", [number]:
                return self._compare("==", number, known(0))
            case "select", [holds, yes, no]:
                return self._select(self._truth(holds), yes, no)
            case "min", [*numbers]:
                return reduce(partial(self._extreme, min), numbers)
            case "max", [*numbers]:
                return reduce(partial(self._extreme, max), numbers)
            case "abs", [number]:
                either = self._extreme(max, number, self._subtract(known(0), number))
                return either._replace(low=max(0, either.low))
            case "sides", [sides]:
                return within(1, limits.SIDES, sides, faults.NO_SIDES, faults.TOO_MANY_SIDES)
            case "roll", [sides]:
                return self._roll(instruction.number, sides, active)
            case _:
                raise TypeError(f"there is no instruction {instruction.operation!r}")
        return within(-limits.NUMBER, limits.NUMBER, result, faults.OVERFLOW, faults.OVERFLOW)

    def _refuse_if(self, is_wrong: Operand, problem: str, instruction: Instruction) -> None:
        def check(wrong: Array, _: object) -> None:
            if np.count_nonzero(wrong):
                raise instruction.expression.error(problem, instruction.node.at)

        if is_wrong.high:
            self.always_done.add(self._call(check, self._as(BOOL, is_wrong), TRIALS_SLOT))

    def _combined(self, function: np.ufunc, left: Operand, right: Operand, *extremes: int) -> Operand:
        """The result lies between the least and the greatest of `extremes`. Its type must hold the operands too."""
        low, high = min(extremes), max(extremes)
        if low == high:
            return known(low)
        dtype = type_for(min(low, left.low, right.low), max(high, left.high, right.high))
        return Operand(low, high, self._call(function, self._as(dtype, left), self._as(dtype, right)), dtype)

    def _add(self, left: Operand, right: Operand) -> Operand:
        if right.low == right.high == 0:
            return left
        if left.low == left.high == 0:
            return right
        total = self._combined(np.add, left, right, left.low + right.low, left.high + right.high)
        self._made_from[total.slot] = left, "+", right
        return total

    def _subtract(self, left: Operand, right: Operand) -> Operand:
        if right.low == right.high == 0:
            return left
        rest = self._combined(np.subtract, left, right, left.low - right.high, left.high - right.low)
        self._made_from[rest.slot] = left, "-", right
        return rest

    def _is_far_past_the_limit(self, left: Operand, right: Operand) -> Operand:
        """Whether a product is, going by floats, which cannot overflow."""
        if left.is_constant and right.is_constant:
            return known(True)
        floats = np.dtype(float)
        return Operand(0, 1, self._call(_is_far_past, self._as(floats, left), self._as(floats, right)))

    def _multiply(self, left: Operand, right: Operand) -> Operand:
        far = 8 * limits.NUMBER  # any product past this has been ruled out
        corners = (min(far, max(-far, a * b)) for a in (left.low, left.high) for b in (right.low, right.high))
        return self._combined(np.multiply, left, right, *corners)

    def _divide(self, left: Operand, right: Operand) -> Operand:
        """It rounds down. The quotient is furthest out at an end of the divisor's range, or where that is ±1."""
        divisors = [b for b in (right.low, right.high, -1, 1) if b and right.low <= b <= right.high]
        return self._combined(np.floor_divide, left, right, *(a // b for a in (left.low, left.high) for b in divisors))

    def _remainder(self, left: Operand, right: Operand) -> Operand:
        """It has the divisor's sign. Going by way of the quotient is several times as fast as np.mod."""
        rest = self._subtract(left, self._multiply(self._divide(left, right), right))
        return rest._replace(low=max(rest.low, min(0, right.low + 1)), high=min(rest.high, max(0, right.high - 1)))

    def _extreme(self, which: Callable[[int, int], int], left: Operand, right: Operand) -> Operand:
        low, high = which(left.low, right.low), which(left.high, right.high)
        if low == high:
            return known(low)
        if which is max and known(0) in (left, right):
            match self._made_from.get(max(left.slot, right.slot)):
                case whole, "-", part if whole.low >= 0:  # as a difference it costs no more, and suits `_select`
                    return self._subtract(whole, self._extreme(min, whole, part))._replace(low=low, high=high)
        dtype = type_for(min(left.low, right.low), max(left.high, right.high))
        both = self.in_full(dtype, left), self.in_full(dtype, right)  # with a scalar, these two are ten times slower
        return Operand(low, high, self._call(np.minimum if which is min else np.maximum, *both), dtype)

    def _compare(self, symbol: str, left: Operand, right: Operand) -> Operand:
        test = tree.COMPARISONS[symbol]
        least, most = left.low - right.high, left.high - right.low
        outcomes = {test(difference, 0) for difference in (least, most, min(most, max(least, 0)))}
        if len(outcomes) == 1:
            return known(outcomes.pop())
        dtype = type_for(min(left.low, right.low), max(left.high, right.high))
        if left.dtype == BOOL and right == known(0) and symbol in ("==", "!="):
            return left if symbol == "!=" else Operand(0, 1, self._call(_negated, left.slot, TRIALS_SLOT))
        return Operand(0, 1, self._call(_TESTS[symbol], self._as(dtype, left), self._as(dtype, right)))

    def _truth(self, number: Operand) -> Operand:
        return self._compare("!=", number, known(0))

    def _all(self, tests: Sequence[Operand]) -> Operand:
        return self._joined(np.bitwise_and, tests, settled_by=False)

    def _any(self, tests: Sequence[Operand]) -> Operand:
        return self._joined(np.bitwise_or, tests, settled_by=True)

    def _joined(self, join: np.ufunc, tests: Sequence[Operand], settled_by: bool) -> Operand:
        truths = [self._truth(test) for test in tests]
        if known(settled_by) in truths:
            return known(settled_by)
        slots = [truth.slot for truth in truths if not truth.is_constant]
        return Operand(0, 1, reduce(partial(self._call, join), slots)) if slots else known(not settled_by)

    def _select(self, holds: Operand, yes: Operand, no: Operand) -> Operand:
        """It is no + holds × (yes − no), as np.where is slow on a random mask.

        The difference may wrap around. The sum then wraps back, since it is one of two numbers that the type holds.
        """
        low, high = min(yes.low, no.low), max(yes.high, no.high)
        if holds.is_constant or low == high:
            return yes if holds.low else no
        dtype = type_for(low, high)
        join, change = np.add, yes
        if (made := self._made_from.get(yes.slot)) and made[0] == no and not yes.is_constant:
            join, change = np.add if made[1] == "+" else np.subtract, made[2]  # `hp - harm if hit else hp`
        elif yes.is_constant and no.is_constant:
            change = known(yes.low - no.low)
        elif no != known(0):
            change = Operand(low, high, self._call(np.subtract, self._as(dtype, yes), self._as(dtype, no)), dtype)
        slot = self._call(np.multiply, self._as(dtype, holds), self._as(dtype, change))
        return Operand(low, high, slot if no == known(0) else self._call(join, self._as(dtype, no), slot), dtype)

    def _roll(self, dice: int, sides: Operand, active: Operand) -> Operand:
        """A roll is made even if the bounds show that nothing reads it, or they would sway how later dice fall."""
        dtype = type_for(0, dice * sides.high)

        if sides.is_constant and dice < _FEWEST_DICE_SPARED:
            roll = partial(_total_of_dice, dice, dtype)
            slot = self._call(roll, TRIALS_SLOT, self.new_slot(integers.constant(sides.low)))
        else:
            marks = self._as(BOOL, active if dice >= _FEWEST_DICE_SPARED else known(True))
            pair = self._call(_pair, self._as(type_for(0, sides.high), sides), marks)
            slot = self._call(partial(_total_where_needed, dice, dtype), TRIALS_SLOT, pair)
        self.always_done.add(slot)
        return Operand(dice, dice * sides.high, slot, dtype)


def _filled(number: Array, trials: Trials) -> Array:
    values = np.empty(trials.count, number.dtype)
    values.fill(number)
    return values


def _negated(holds: Array, _: object) -> Array:
    return ~holds


def _pair(first: Array, second: Array) -> tuple[Array, Array]:
    return first, second


def _is_far_past(left: Array, right: Array) -> Array:
    return np.abs(left * right) > 2 * limits.NUMBER


def _total_of_dice(dice: int, dtype: np.dtype[Any], trials: Trials, sides: Integers) -> Array:
    trials.tools.make_room(dice * trials.count)
    faces = trials.tools.cup.roll(sides, dice, trials.count).astype(dtype, copy=False)
    return faces[0] if dice == 1 else faces[0] + faces[1] if dice == 2 else np.add.reduce(faces, 0, dtype)


def _total_where_needed(dice: int, dtype: np.dtype[Any], trials: Trials, given: tuple[Array, Array]) -> Array:
    """It is given the sides, and which trials are active. Idle ones roll too, unless that would waste many dice."""
    (sides, active), count = given, trials.count
    sizes = integers.measured(sides) if sides.ndim else integers.constant(int(sides))
    needed = np.count_nonzero(active) if active.ndim else count * bool(active)
    if dice * (count - needed) <= _DICE_WORTH_SPARING + count + 3 * needed:
        return _total_of_dice(dice, dtype, trials, sizes)
    totals = np.full(count, dice, dtype)
    if needed:
        positions = active.nonzero()[0]
        sizes = sizes.rearranged(lambda values: values.take(positions)).tightened()
        totals[positions] = _total_of_dice(dice, dtype, trials.at(positions), sizes)
    return totals


def pruned(writer: StepWriter, results: Sequence[int]) -> list[NumPyCall]:
    """Leave out the steps that nothing needs, and let each of the rest write over a result that is finished with.

    So few arrays are alive at once, and they stay in the processor's cache. `results` keep their slots.
    """
    last_read: dict[int, int] = {}
    needed = []
    kept = set(results)
    for step in reversed(writer.steps):
        if step.result in last_read or step.result in kept or step.result in writer.always_done:
            needed.append(step)
            last_read.setdefault(step.first, step.result)
            last_read.setdefault(step.second, step.result)
    steps, moved, free = [], dict[int, int](), list[int]()
    for function, first, second, result in reversed(needed):
        operands = moved.get(first, first), moved.get(second, second)
        free += [moved[slot] for slot in {first, second} if slot in moved and last_read[slot] == result]
        if result not in kept:
            moved[result] = free.pop() if free else result
        steps.append(NumPyCall(function, *operands, moved.get(result, result)))
    return steps
