"""The calls of NumPy that a basic block comes down to. Each reads two slots, and writes a third."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.simulate.integers import filled
from dicesweep.simulate.trials import Trials

BOOL = np.dtype(np.bool_)
TRIALS_SLOT = 0  # it holds the batch
NO_SLOT = -1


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
    slot: int = NO_SLOT
    dtype: np.dtype[Any] = BOOL

    @property
    def is_constant(self) -> bool:
        return self.low == self.high

    @property
    def largest(self) -> int:
        return max(-self.low, self.high)


@lru_cache(maxsize=4096)
def known(number: int) -> Operand:
    return Operand(int(number), int(number))


class StepWriter:
    """It writes no step twice, and none whose result the bounds already give."""

    def __init__(self) -> None:
        self.slots: list[Any] = [None]  # what each holds at the start
        self.steps: list[NumPyCall] = []
        self.always_done: set[int] = set()  # the results of the steps that roll dice or look for faults
        self._slot_of: dict[object, int] = {}

    def new_slot(self, content: object = None) -> int:
        self.slots.append(content)
        return len(self.slots) - 1

    def holding(self, key: object, content: object) -> int:
        if key not in self._slot_of:
            self._slot_of[key] = self.new_slot(content)
        return self._slot_of[key]

    def call(self, function: Callable[[Any, Any], Any], first: int, second: int) -> int:
        if (key := (function, first, second)) not in self._slot_of:
            self.steps.append(NumPyCall(function, first, second, self.holding(key, None)))
        return self._slot_of[key]

    def as_type(self, dtype: np.dtype[Any], number: Operand) -> int:
        """NumPy is quickest when both operands have one type, and a constant is an array of no dimensions."""
        if number.is_constant:
            if (key := (number.low, dtype)) not in self._slot_of:
                self._slot_of[key] = self.new_slot(np.array(number.low).astype(dtype))
            return self._slot_of[key]
        if number.dtype == dtype:
            return number.slot
        convert = np.ndarray.view if number.dtype.itemsize == dtype.itemsize == 1 else np.ndarray.astype
        return self.call(convert, number.slot, self.holding(dtype, dtype))

    def in_full(self, dtype: np.dtype[Any], number: Operand) -> int:
        """The slot of an array with an entry for each trial, even if they are all alike."""
        slot = self.as_type(dtype, number)
        return self.call(_filled, slot, TRIALS_SLOT) if number.is_constant else slot

    def pruned(self, results: Sequence[int]) -> list[NumPyCall]:
        """Leave out the steps that nothing needs, and let each of the rest write over a result that is finished with.

        So few arrays are alive at once, and they stay in the processor's cache. `results` keep their slots.
        """
        last_read: dict[int, int] = {}
        needed = []
        kept = set(results)
        for step in reversed(self.steps):
            if step.result in last_read or step.result in kept or step.result in self.always_done:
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


def _filled(number: Array, trials: Trials) -> Array:
    return filled(number, number.dtype, trials.count)
