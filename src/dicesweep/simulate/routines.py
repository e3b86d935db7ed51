"""Runs translated statements on a batch of trials."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.language import tree
from dicesweep.simulate import integers
from dicesweep.simulate.instructions import FOR_THE_ROLLER, Instruction, Translation
from dicesweep.simulate.integers import Integers, type_for
from dicesweep.simulate.steps import TRIALS_SLOT, NumPyCall, Operand, StepWriter, known, pruned
from dicesweep.simulate.trials import Trials, Value

# Works out a term that is not cheap, in trials of which none is idle. It is told whether only the total is wanted.
Roller = Callable[[tree.Node, Trials, bool], Value]

_FULL_POOLS_HELD = 4  # at once, each of which is as large as one may be
_LEAST_BITS = 5  # of a bound: sums of a few such numbers still fit in a byte


class _Typed(NamedTuple):
    """A block's steps, which are right for all inputs within these bounds."""

    inputs: list[Operand]
    slots: list[Any]
    steps: list[NumPyCall]
    outputs: list[Operand]


class _BasicBlock:
    """A run of cheap instructions. Its steps are written for the inputs met so far, and again if any outgrows them.

    Types never change a result, so it does not matter which cells were simulated before.
    """

    def __init__(self, own: list[int], instructions: Mapping[int, Instruction], read_later: set[int]) -> None:
        self.own, self.instructions = own, instructions
        self.inputs, self.outputs = sorted(_read_by(own, instructions)), [place for place in own if place in read_later]
        self.typed: _Typed | None = None

    def run(self, registers: dict[int, Value], trials: Trials) -> None:
        numbers = [_as_number(registers[register], self.instructions[register], trials) for register in self.inputs]
        typed = self.typed
        if typed is None or not all(map(_fits, numbers, typed.inputs)):
            numbers = [number.tightened() for number in numbers]
            if typed is None or not all(map(_fits, numbers, typed.inputs)):
                typed = self.typed = self._written_for(numbers)
        slots = typed.slots.copy()
        slots[TRIALS_SLOT] = trials
        for number, (low, high, slot, dtype) in zip(numbers, typed.inputs, strict=True):
            if low != high:
                slots[slot] = number.array(trials.count).astype(dtype, copy=False)
        for function, first, second, result in typed.steps:
            slots[result] = function(slots[first], slots[second])
        for register, (low, high, slot, _) in zip(self.outputs, typed.outputs, strict=True):
            registers[register] = Integers(slots[slot], low, high)

    def _written_for(self, numbers: list[Integers]) -> _Typed:
        writer, inputs = StepWriter(), []
        for place, number in enumerate(numbers):
            low, high = _widened(self.typed.inputs[place] if self.typed else None, number)
            inputs.append(known(low) if low == high else Operand(low, high, writer.new_slot(), type_for(low, high)))
        operands = dict(zip(self.inputs, inputs, strict=True))
        for register in self.own:
            instruction = self.instructions[register]
            given = [operands[operand] for operand in instruction.operands]
            operands[register] = writer.write(instruction, given, operands[instruction.active])
        outputs = [operands[register] for register in self.outputs]
        outputs = [
            known(out.low) if out.is_constant else out._replace(slot=writer.in_full(type_for(out.low, out.high), out))
            for out in outputs
        ]
        return _Typed(inputs, writer.slots, pruned(writer, [out.slot for out in outputs]), outputs)


def _read_by(own: list[int], instructions: Mapping[int, Instruction]) -> set[int]:
    """The registers that these instructions read, and do not themselves set."""
    read = {register for place in own for register in (instructions[place].active, *instructions[place].operands)}
    return read.difference(own)


def _fits(number: Integers, allowed: Operand) -> bool:
    return allowed.low <= number.low and number.high <= allowed.high


def _widened(allowed: Operand | None, number: Integers) -> tuple[int, int]:
    """Bounds that hold both. They are rounded out to one short of a power of 2, so that they seldom move again."""
    low, high = min((allowed or number).low, number.low), max((allowed or number).high, number.high)
    if low == high or (low, high) == (0, 1):
        return low, high
    below, above = (min(limits.NUMBER, 2 ** max(_LEAST_BITS, n.bit_length()) - 1) if n > 0 else 0 for n in (-low, high))
    return -below, above


def _as_number(value: Value, source: Instruction, trials: Trials) -> Integers:
    return value if type(value) is Integers else trials.reading(source.expression).as_number(value, source.node)


class Routine:
    """Statements and results that are ready to run: basic blocks, and between them the terms for the roller."""

    def __init__(self, translation: Translation, roller: Roller) -> None:
        self.instructions, self.results = translation
        self.roller = roller
        self.names: dict[int, str] = {}  # by register, the names that come from outside
        work = []
        for register, instruction in self.instructions.items():
            if instruction.operation == "name":
                self.names[register] = instruction.names[0]
            elif instruction.operation != "active":
                work.append(register)
        runs = groupby(work, lambda register: self.instructions[register].operation in FOR_THE_ROLLER)
        self.parts: list[_BasicBlock | int] = []
        self.last_read: list[set[int]] = []  # for each part, the registers that no later one needs
        read_later = set(self.results)
        for is_for_the_roller, run in reversed([(kind, list(run)) for kind, run in runs]):
            for own in reversed([[register] for register in run] if is_for_the_roller else [run]):
                part = own[0] if is_for_the_roller else _BasicBlock(own, self.instructions, read_later)
                read = _read_by(own, self.instructions)
                self.parts.insert(0, part)
                self.last_read.insert(0, read - read_later)
                read_later |= read

    @property
    def is_all_cheap(self) -> bool:
        return all(isinstance(part, _BasicBlock) for part in self.parts)

    def run(self, trials: Trials) -> list[Value]:
        """What the idle trials get means nothing."""
        active = integers.constant(1) if trials.active is None else Integers(trials.active.view(np.int8), 0, 1)
        registers: dict[int, Value] = {register: trials.names[name] for register, name in self.names.items()}
        registers[0] = active
        places: dict[int, int] = {}  # of each pool or deck that is being held
        for part, last_read in zip(self.parts, self.last_read, strict=True):
            if isinstance(part, _BasicBlock):
                part.run(registers, trials)
            else:
                value = registers[part] = self._roll(self.instructions[part], registers, trials)
                if not isinstance(value, Integers):
                    places[part] = value.places
                    trials.tools.make_room(sum(places.values()) * trials.count // _FULL_POOLS_HELD)
            for register in last_read:
                del registers[register]
                places.pop(register, None)
        return [registers[register] for register in self.results]

    def totals(self, trials: Trials) -> list[Integers]:
        values = zip(self.run(trials), self.results, strict=True)
        return [_as_number(value, self.instructions[register], trials) for value, register in values]

    def _roll(self, instruction: Instruction, registers: Mapping[int, Value], trials: Trials) -> Value:
        node, as_total = instruction.node, instruction.operation == "total"

        def work(active: Trials) -> Value:
            value = self.roller(node, active, as_total)
            return active.as_number(value, node) if as_total else value

        names = {
            name: registers[operand] for name, operand in zip(instruction.names, instruction.operands, strict=True)
        }
        marks = _as_number(registers[instruction.active], instruction, trials)
        return trials.naming(names).reading(instruction.expression).where(marks.truth()).without_idle(work)
