"""Solves a roll for many cells at a time, with their whole-number axes as columns.

A batch that is refused is tried again in smaller ones. A cell that fails even as a batch of one is solved *alone*,
with its axes as constants: then a branch that it does not take cannot fail it, and a refusal can name it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.language.rules.roll_reader import OneRoll
from dicesweep.models.base import VALUES_AT_ONCE
from dicesweep.models.cells import Cell, Cells, dice_in, whole_numbers
from dicesweep.models.custom import columns
from dicesweep.solve.distribution import EndlessError
from dicesweep.solve.rolls import value_ranges
from dicesweep.solve.rolls.compiler import Compiler
from dicesweep.solve.rolls.runner import Program, distribution_of
from dicesweep.solve.stack import Stack, if_it_has_fractions, no_fraction
from dicesweep.solve.steps import Operand

_FIRST_CELL_IS_SMALLER = 16  # by about this much, as axes tend to ascend
_PIECES = 8
_ROWS_AT_ONCE = 1_000_000


class RollBatcher:
    def __init__(self, roll_of: Callable[[Cell], OneRoll], wanted: Sequence[str], fractions: bool) -> None:
        self.roll_of, self.wanted, self.fractions = roll_of, wanted, fractions
        self.programs: dict[object, dict[str, Program]] = {}
        self.most_rows = 0  # held at once, for the latest batch
        self._latest_alone: tuple[Cell | None, dict[str, Operand]] = None, {}

    def solve(self, cells: Cells) -> Iterator[dict[str, Stack]]:
        """The first batch is one cell. Each shows how large the next can be."""
        done, size = 0, 1
        while done < len(cells):
            batch, self.most_rows = cells.take(slice(done, done + size)), 0
            groups = columns.alike(batch)
            solved = columns.in_order([self._alike(batch.take(group)) for group in groups], groups)
            yield solved
            values = sum(len(stack.values) for stack in solved.values())
            fullness = max(self.most_rows / _ROWS_AT_ONCE, (1 + values) / VALUES_AT_ONCE)
            fullness *= 1 if done else _FIRST_CELL_IS_SMALLER
            done, size = done + len(batch), max(1, int(len(batch) / fullness))

    def _alike(self, cells: Cells) -> dict[str, Stack]:
        cell = cells.cell(0)
        if not whole_numbers(cell):
            return {name: self._alone(name, cell, cells).take(np.zeros(len(cells), int)) for name in self.wanted}
        return {name: self._measure(name, cells) for name in self.wanted}

    def _measure(self, name: str, cells: Cells) -> Stack:
        try:
            return self._together(name, cells)
        except (ConfigError, EndlessError):
            if len(cells) == 1:
                return self._alone(name, cells.cell(0), cells)
        self.most_rows = max(self.most_rows, 0 if self.fractions else _PIECES * _ROWS_AT_ONCE)
        pieces = np.array_split(np.arange(len(cells)), min(len(cells), _PIECES))
        return Stack.joined([self._measure(name, cells.take(piece)) for piece in pieces])

    def _program(self, name: str, cell: Cell) -> Program:
        if (dice := dice_in(cell)) not in self.programs:
            roll = self.roll_of(cell)
            compiler = Compiler({}, whole_numbers(cell)).define(roll.entries)
            self.programs[dice] = {n: Program([compiler.result(roll.results[n])], self.fractions) for n in self.wanted}
        return self.programs[dice][name]

    def _together(self, name: str, cells: Cells) -> Stack:
        program = self._program(name, cells.cell(0))
        program.largest = 0
        joint = program.joint(columns.number_columns(cells)).forgetting([])
        self.most_rows = max(self.most_rows, program.largest)
        sizes = joint.case_sizes()[joint.cases_of(len(cells))]
        _, rows = joint.rows_of_states(len(cells))
        denominators = np.full(len(cells), joint.denominator, object) if self.fractions else None
        stack = Stack(sizes, joint.columns[0][rows], joint.weights[rows], denominators)
        if self.fractions or not program.may_explode:
            return stack
        return replace(stack, endless=self._cut_short(name, cells, sizes))

    def _cut_short(self, name: str, cells: Cells, sizes: Array) -> Array:
        """For a roll that may explode: the cells in which the tail that was cut off might change the result."""
        endless, (entries, results) = np.ones(len(cells), bool), self.roll_of(cells.cell(0))
        for place in (sizes == 1).nonzero()[0]:
            endless[place] = not value_ranges.is_settled(results[name], entries, whole_numbers(cells.cell(place)))
        return endless

    def _compiled_alone(self, cell: Cell) -> dict[str, Operand]:
        """A cell's measures are compiled together, so that hands which were listed for one can serve the next."""
        if cell != self._latest_alone[0]:
            entries, results = self.roll_of(cell)
            compiler = Compiler(whole_numbers(cell)).define(entries)
            self._latest_alone = cell, {name: compiler.result(results[name]) for name in self.wanted}
        return self._latest_alone[1]

    def _alone(self, name: str, cell: Cell, cells: Cells) -> Stack:
        solved = no_fraction()
        with cells.blaming(cell), if_it_has_fractions(self.fractions):
            (entries, results), numbers = self.roll_of(cell), whole_numbers(cell)
            solved = distribution_of(self._compiled_alone(cell)[name], self.fractions)
            solved = value_ranges.settled(solved, results[name], entries, numbers)
        return Stack.of([solved])
