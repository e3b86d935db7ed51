"""Runs a stretch of cheap instructions, as steps whose types suit the numbers that it has met."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dicesweep.common import limits
from dicesweep.common.arrays import extremes
from dicesweep.simulate.integers import Integers, filled, type_for
from dicesweep.simulate.routines.arithmetic import ArithmeticWriter
from dicesweep.simulate.routines.instructions import Instruction
from dicesweep.simulate.routines.operations import write
from dicesweep.simulate.routines.steps import NO_SLOT, TRIALS_SLOT, NumPyCall, Operand, known
from dicesweep.simulate.trials import Trials, Value

_SLOW_TO_WRITE = 100  # instructions
_LEAST_BITS = 5  # of a bound: sums of a few such numbers still fit in a byte


class _Typed(NamedTuple):
    """A block's steps, which are right for all inputs within these bounds."""

    inputs: dict[int, Operand]  # by register. One that no step reads has no slot
    slots: list[Any]
    steps: list[NumPyCall]
    outputs: dict[int, Operand]


class BasicBlock:
    """A run of cheap instructions. Its steps are written for the inputs met so far, and again if any outgrows them.

    Types never change a result, so it does not matter which cells were simulated before.
    """

    def __init__(self, own: list[int], instructions: Mapping[int, Instruction], read_later: set[int]) -> None:
        self.own, self.instructions = own, instructions
        self.inputs, self.outputs = sorted(read_by(own, instructions)), [place for place in own if place in read_later]
        self.typed: _Typed | None = None

    def run(self, registers: dict[int, Value], trials: Trials) -> None:
        while (typed := self.typed) is None or (slots := self._loaded(typed, registers, trials)) is None:
            numbers = [as_number(registers[own], self.instructions[own], trials).tightened() for own in self.inputs]
            self.typed = self._written_for(numbers)
        for function, first, second, result in typed.steps:
            slots[result] = function(slots[first], slots[second])
        for register, (low, high, slot, _) in typed.outputs.items():
            registers[register] = Integers(slots[slot], low, high)

    def _loaded(self, typed: _Typed, registers: dict[int, Value], trials: Trials) -> list[Any] | None:
        """The slots with the inputs in them, or None if one really lies outside its bounds."""
        slots = typed.slots.copy()
        slots[TRIALS_SLOT] = trials
        for register, (low, high, slot, dtype) in typed.inputs.items():
            if not isinstance(number := registers[register], Integers):
                number = as_number(number, self.instructions[register], trials)
            values, is_constant = number.values, number.low == number.high
            if number.low < low or high < number.high:
                least, most = (values, values) if is_constant else extremes(values)
                if least < low or high < most:
                    return None
            if slot == NO_SLOT:
                continue
            if is_constant:
                slots[slot] = filled(values, dtype, trials.count)
            else:
                slots[slot] = values if values.dtype is dtype else values.astype(dtype)
        return slots

    def _written_for(self, numbers: list[Integers]) -> _Typed:
        writer, inputs = ArithmeticWriter(), {}
        for register, number in zip(self.inputs, numbers, strict=True):
            allowed = self.typed.inputs[register] if self.typed else None
            if not allowed and len(self.own) >= _SLOW_TO_WRITE:  # so it does not count on a number staying the same
                allowed = Operand(0, 1)
            low, high = _widened(allowed, number)
            inputs[register] = known(low) if low == high else Operand(low, high, writer.new_slot(), type_for(low, high))
        operands = inputs.copy()
        for register in self.own:
            instruction = self.instructions[register]
            given = [operands[operand] for operand in instruction.operands]
            operands[register] = write(writer, instruction, given, operands[instruction.active])
        outputs = {register: _in_full(writer, operands[register]) for register in self.outputs}
        results = [out.slot for out in outputs.values()]
        steps = writer.pruned(results)
        read = {*results, *(step.first for step in steps), *(step.second for step in steps)}
        inputs = {register: own if own.slot in read else own._replace(slot=NO_SLOT) for register, own in inputs.items()}
        return _Typed(inputs, writer.slots, steps, outputs)


def _in_full(writer: ArithmeticWriter, number: Operand) -> Operand:
    """As `Integers` hold it: in the narrowest type for its bounds, unless those meet."""
    if number.is_constant:
        return known(number.low)
    return number._replace(slot=writer.in_full(type_for(number.low, number.high), number))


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
    # An axis that counts dice or sides needs no check, so long as its bounds show that it is positive.
    return 1 if number.is_constant and low >= 1 else -below, above


def as_number(value: Value, source: Instruction, trials: Trials) -> Integers:
    return value if type(value) is Integers else trials.reading(source.expression).as_number(value, source.node)
