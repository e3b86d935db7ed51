"""Runs a stretch of cheap instructions, as steps whose types suit the numbers that it has met."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dicesweep.common import limits
from dicesweep.common.arrays import extremes
from dicesweep.simulate.integers import Integers, type_for
from dicesweep.simulate.routines.arithmetic import ArithmeticWriter
from dicesweep.simulate.routines.instructions import Instruction
from dicesweep.simulate.routines.operations import write
from dicesweep.simulate.routines.steps import TRIALS_SLOT, NumPyCall, Operand, known
from dicesweep.simulate.trials import Trials, Value

_SLOW_TO_WRITE = 100  # instructions
_LEAST_BITS = 5  # of a bound: sums of a few such numbers still fit in a byte


class _Typed(NamedTuple):
    """A block's steps, which are right for all inputs within these bounds."""

    inputs: list[Operand]
    slots: list[Any]
    steps: list[NumPyCall]
    outputs: list[Operand]

    def loaded(self, numbers: list[Integers], trials: Trials) -> list[Any] | None:
        """The slots with these inputs in them, or None if one really lies outside its bounds."""
        slots = self.slots.copy()
        slots[TRIALS_SLOT] = trials
        for number, (low, high, slot, dtype) in zip(numbers, self.inputs, strict=True):
            if number.low < low or high < number.high:
                least, most = (number.low, number.high) if number.is_constant else extremes(number.values)
                if least < low or high < most:
                    return None
            if low != high:
                slots[slot] = number.array(trials.count).astype(dtype, copy=False)
        return slots


class BasicBlock:
    """A run of cheap instructions. Its steps are written for the inputs met so far, and again if any outgrows them.

    Types never change a result, so it does not matter which cells were simulated before.
    """

    def __init__(self, own: list[int], instructions: Mapping[int, Instruction], read_later: set[int]) -> None:
        self.own, self.instructions = own, instructions
        self.inputs, self.outputs = sorted(read_by(own, instructions)), [place for place in own if place in read_later]
        self.typed: _Typed | None = None

    def run(self, registers: dict[int, Value], trials: Trials) -> None:
        numbers = [as_number(registers[register], self.instructions[register], trials) for register in self.inputs]
        typed = self.typed
        if typed is None or (slots := typed.loaded(numbers, trials)) is None:
            numbers = [number.tightened() for number in numbers]
            typed = self.typed = self._written_for(numbers)
            slots = typed.loaded(numbers, trials)
            assert slots is not None
        for function, first, second, result in typed.steps:
            slots[result] = function(slots[first], slots[second])
        for register, (low, high, slot, _) in zip(self.outputs, typed.outputs, strict=True):
            registers[register] = Integers(slots[slot], low, high)

    def _written_for(self, numbers: list[Integers]) -> _Typed:
        writer, inputs = ArithmeticWriter(), []
        for place, number in enumerate(numbers):
            allowed = self.typed.inputs[place] if self.typed else None
            if not allowed and len(self.own) >= _SLOW_TO_WRITE:  # so it does not count on a number staying the same
                allowed = Operand(0, 1)
            low, high = _widened(allowed, number)
            inputs.append(known(low) if low == high else Operand(low, high, writer.new_slot(), type_for(low, high)))
        operands = dict(zip(self.inputs, inputs, strict=True))
        for register in self.own:
            instruction = self.instructions[register]
            given = [operands[operand] for operand in instruction.operands]
            operands[register] = write(writer, instruction, given, operands[instruction.active])
        outputs = [operands[register] for register in self.outputs]
        outputs = [
            known(out.low) if out.is_constant else out._replace(slot=writer.in_full(type_for(out.low, out.high), out))
            for out in outputs
        ]
        return _Typed(inputs, writer.slots, writer.pruned([out.slot for out in outputs]), outputs)


def read_by(own: list[int], instructions: Mapping[int, Instruction]) -> set[int]:
    """The registers that these instructions read, and do not themselves set."""
    read = {register for place in own for register in (instructions[place].active, *instructions[place].operands)}
    return read.difference(own)


def _widened(allowed: Operand | None, number: Integers) -> tuple[int, int]:
    """Bounds that hold both. They are rounded out to one short of a power of 2, so that they seldom move again."""
    low, high = min((allowed or number).low, number.low), max((allowed or number).high, number.high)
    if low == high or (low, high) == (0, 1):
        return low, high
    below, above = (min(limits.NUMBER, 2 ** max(_LEAST_BITS, max(0, end).bit_length()) - 1) for end in (-low, high))
    return -below, above


def as_number(value: Value, source: Instruction, trials: Trials) -> Integers:
    return value if type(value) is Integers else trials.reading(source.expression).as_number(value, source.node)
