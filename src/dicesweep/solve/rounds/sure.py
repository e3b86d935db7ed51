"""Works out results that roll no dice, column by column, with no table of outcomes."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.solve.rolls.runner import Program
from dicesweep.solve.steps import Computed, Operand, State, Step, needed_by, steps_in


def is_arithmetic(results: Sequence[Operand]) -> bool:
    """Whether they ask nothing about any dice or cards."""
    return all(isinstance(step, State | Computed) for step in needed_by(steps_in(results)))


class SureResults:
    """The columns may have any shapes that NumPy can broadcast, and each result is only as large as it needs to be."""

    def __init__(self, results: Sequence[Operand]) -> None:
        self.results = list(results)
        plain = [step for step in steps_in(results) if is_arithmetic([step])]
        steps = needed_by(plain)
        self._reads = [step for step in steps if isinstance(step, State)]
        # Each step comes with the values that nothing needs after it, as millions of rows take room.
        self._sums: dict[Computed, list[Step]] = {step: [] for step in steps if isinstance(step, Computed)}
        last_use = {used: step for step in self._sums for used in steps_in(step.inputs) if used not in plain}
        for used, step in last_use.items():
            self._sums[step].append(used)
        self._questions = [step for step in steps_in(results) if step not in plain]  # about hands that are known
        self._program = Program(self._questions, fractions=False)

    def given(self, columns: Mapping[str, Array]) -> list[Array]:
        values: dict[Operand, Array] = {step: columns[step.name] for step in self._reads}
        values |= self._answers(columns) if self._questions else {}
        for step, spent in self._sums.items():
            values[step] = step.apply([used if isinstance(used, int) else values[used] for used in step.inputs])
            for used in spent:
                del values[used]
        return [np.array(result, np.int64) if isinstance(result, int) else values[result] for result in self.results]

    def _answers(self, columns: Mapping[str, Array]) -> dict[Operand, Array]:
        read = {name: columns[name] for name in self._program.names}
        shape = np.broadcast_shapes(*(column.shape for column in read.values()))
        joint = self._program.joint({name: np.broadcast_to(column, shape).ravel() for name, column in read.items()})
        rows = joint.rows_of_states(math.prod(shape))[1]
        return {step: joint.columns[place][rows].reshape(shape) for place, step in enumerate(self._questions)}
