"""The body of a `repeat` or an `each`: a roll of its own, which gives one die."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.language.faces import Face, from_counts
from dicesweep.solve import tails
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.pools.base import Ask, BodyOutcomes, may_explode
from dicesweep.solve.pools.die import Catalogue, Sides
from dicesweep.solve.rolls.joint import Joint
from dicesweep.solve.rolls.runner import Program
from dicesweep.solve.steps import Operand, State, Step, as_columns, needed_by, steps_in


@dataclass(eq=False)
class CompiledBody:
    """The steps of a body. It reads what is outside it as states, so it is solved for many values at once."""

    number: Operand
    symbols: dict[str, Operand]
    kept: Operand  # whether there is a die at all
    captured: dict[Step, State]  # each step from outside, and the state that stands for it in here
    catalogue: Catalogue[Sides] = field(default_factory=Catalogue)
    _programs: dict[bool, Program] = field(default_factory=dict)
    _latest: tuple[object, Array] = (None, np.zeros(0))  # what `dice` last solved, as the next round asks much the same

    @cached_property
    def steps(self) -> list[Step]:
        return needed_by(steps_in([self.kept, self.number, *self.symbols.values()]))

    @cached_property
    def given(self) -> dict[Step, State]:
        """The steps from outside that it really uses."""
        return {outside: state for outside, state in self.captured.items() if self.uses(state)}

    def uses(self, operand: Operand) -> bool:
        return operand in self._step_set

    @cached_property
    def _step_set(self) -> frozenset[Step]:
        return frozenset(self.steps)

    @cached_property
    def rolls_dice(self) -> bool:
        return any(step.question.chance for step in self.steps if isinstance(step, Ask))

    @cached_property
    def may_explode(self) -> bool:
        return may_explode(self.steps)

    def joint(self, states: Mapping[str, Array], fractions: bool) -> Joint:
        """The joint distribution of whether there is a die, the count of each symbol, and the number."""
        if fractions not in self._programs:
            self._programs[fractions] = Program([self.kept, *self.symbols.values(), self.number], fractions)
        return self._programs[fractions].joint(states).forgetting([])

    def results(self, states: Mapping[str, Array], count: int, fractions: bool) -> BodyOutcomes:
        joint = self.joint(states, fractions)
        columns = list(joint.columns.values())
        examples, face_of_outcome = distinct_rows(columns, len(joint))
        faces = [
            Face(number, from_counts(self.symbols, counts)) if kept else None
            for kept, *counts, number in zip(*(column[examples].tolist() for column in columns), strict=True)
        ]
        sizes, cases = joint.case_sizes(), joint.cases_of(count)
        return BodyOutcomes(faces, face_of_outcome, joint.weights, joint.denominator, joint.endless, sizes, cases)

    def dice(self, inputs: Sequence[Array | int], fractions: bool) -> Array:
        """For each value of what it is given, the catalogue's number for the die that it then is."""
        columns, shape = as_columns([*inputs, 0])
        examples, kinds = distinct_rows(columns, len(columns[0]))
        cases = np.array([column[examples] for column in columns])
        if (question := (cases.tobytes(), fractions, tails.negligible())) != self._latest[0]:
            self._latest = question, self._numbers(cases, fractions)
        return self._latest[1][kinds].reshape(shape)

    def _numbers(self, cases: Array, fractions: bool) -> Array:
        """Per case, from a table of input × case."""
        states = {state.name: column for state, column in zip(self.given.values(), cases, strict=False)}
        joint = self.joint(states, fractions).with_fewer_cases()
        dice = [self._sides(joint, rows) for rows in joint.case_rows()]
        return np.array([self.catalogue.number(die, die.content) for die in dice])[joint.cases_of(cases.shape[1])]

    def _sides(self, joint: Joint, rows: slice) -> Sides:
        _, *counts, numbers = (column[rows] for column in joint.columns.values())
        weights, endless = joint.weights[rows], self.may_explode and joint.weights.dtype.kind != "O"
        if not counts:
            return Sides({(): Distribution(numbers, weights, joint.denominator, endless)})
        examples, kinds = distinct_rows(counts, len(numbers))
        return Sides({
            from_counts(self.symbols, (int(column[example]) for column in counts)):
                Distribution(numbers[kinds == kind], weights[kinds == kind], joint.denominator, endless)
            for kind, example in enumerate(examples)
        })  # fmt: skip
