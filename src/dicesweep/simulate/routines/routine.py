"""Runs translated statements on a batch of trials."""

from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import groupby

import numpy as np

from dicesweep.language import terms, tree
from dicesweep.language.faces import Face
from dicesweep.language.statements import Naming, Update
from dicesweep.simulate import integers
from dicesweep.simulate.integers import Integers
from dicesweep.simulate.logs import Named, Thrown
from dicesweep.simulate.routines.blocks import BasicBlock, as_number, read_by
from dicesweep.simulate.routines.instructions import FOR_THE_ROLLER, Instruction, Translation
from dicesweep.simulate.trials import Trials, Value

# Works out a term that is not cheap, in trials of which none is idle. It is told whether only the total is wanted.
Roller = Callable[[tree.Node, Trials, bool], Value]

_EVERY_TRIAL, _BYTE = integers.constant(1), np.dtype(np.int8)
_FULL_POOLS_HELD = 4  # at once, each of which is as large as one may be


class Routine:
    """Statements and results that are ready to run: basic blocks, and between them notes and the roller's terms."""

    def __init__(self, translation: Translation, roller: Roller) -> None:
        self.instructions, self.results, self.unread, self.effort = translation
        self.roller = roller
        self.names: dict[int, str] = {}  # by register, the names that come from outside
        work = []
        for register, instruction in self.instructions.items():
            if instruction.operation == "name":
                self.names[register] = instruction.names[0]
            elif instruction.operation != "active":
                work.append(register)
        runs = groupby(
            work, lambda register: self.instructions[register].operation in (*FOR_THE_ROLLER, "note", "pause")
        )
        self.parts: list[tuple[BasicBlock | int, set[int]]] = []  # each with the registers that can go after it
        read_later = set(self.results)
        for stands_alone, run in reversed([(kind, list(run)) for kind, run in runs]):
            for own in reversed([[register] for register in run] if stands_alone else [run]):
                part = own[0] if stands_alone else BasicBlock(own, self.instructions, read_later)
                read = read_by(own, self.instructions)
                spent = read.union(own if stands_alone else ()) - read_later if self.parts else set()
                self.parts.insert(0, (part, spent))
                read_later |= read

    @cached_property
    def is_all_cheap(self) -> bool:
        return not any(instruction.operation in FOR_THE_ROLLER for instruction in self.instructions.values())

    def run(self, trials: Trials) -> list[Value]:
        """What the idle trials get means nothing."""
        active = _EVERY_TRIAL if trials.active is None else Integers(trials.active.view(_BYTE), 0, 1)
        registers: dict[int, Value] = {0: active}
        for register, name in self.names.items():
            registers[register] = trials.names[name]
        places: dict[int, int] = {}  # of each pool or deck that is being held
        for part, spent in self.parts:
            if isinstance(part, BasicBlock):
                part.run(registers, trials)
            elif self.instructions[part].operation == "note":
                _note(self.instructions[part], registers, trials)
            elif self.instructions[part].operation != "pause":
                there = trials.unwatched() if part in self.unread else trials
                value = registers[part] = self._roll(self.instructions[part], registers, there)
                if not isinstance(value, Integers):
                    places[part] = value.places
                    trials.tools.make_room(sum(places.values()) * trials.count // _FULL_POOLS_HELD)
            for register in spent:
                registers.pop(register, None)
                places.pop(register, None)
        return list(map(registers.__getitem__, self.results))

    def totals(self, trials: Trials) -> list[Integers]:
        return [
            value if isinstance(value, Integers) else as_number(value, self.instructions[register], trials)
            for value, register in zip(self.run(trials), self.results, strict=True)
        ]

    def _roll(self, instruction: Instruction, registers: Mapping[int, Value], trials: Trials) -> Value:
        node, as_total = instruction.node, instruction.operation == "total"

        def work(active: Trials) -> Value:
            value = self.roller(node, active, as_total)
            return active.as_number(value, node) if as_total else value

        names = {
            name: registers[operand] for name, operand in zip(instruction.names, instruction.operands, strict=True)
        }
        marks = as_number(registers[instruction.active], instruction, trials)
        return trials.naming(names).reading(instruction.expression).where(marks.truth()).without_idle(work)


def _note(note: Instruction, registers: Mapping[int, Value], trials: Trials) -> None:
    """Write in the log of each watched trial that has come this way."""
    operands = [registers[operand] for operand in note.operands]
    for trial, log in trials.where(as_number(registers[note.active], note, trials).truth()).watched():
        values = [own.in_trial(trial) if isinstance(own, Integers) else trials.faces_in(own, trial) for own in operands]
        numbers = [value if isinstance(value, int) else sum(face.number for face in value) for value in values]
        match note.about, note.node:
            case Update(changes), _:
                log.set_state(dict(zip(changes, numbers, strict=True)))
            case Naming() as naming, _:
                _, is_reached, denominator = numbers
                if is_reached:
                    log.add(Named(naming, values[0], denominator))
            case _, terms.Chance():
                log.add(Thrown(note.node, note.expression, [Face(numbers[0])]))
            case _:
                assert log.last_throw
                log.add(log.last_throw)
