"""Works out results that roll no dice, column by column, with no table of outcomes."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.solve.rolls.runner import Program
from dicesweep.solve.steps import Computed, Operand, State, Step, needed_by, steps_in


class SureResults:
    """A column is one number, or runs across a table, or down it. Each result is only as large as it needs to be."""

    def __init__(self, results: Sequence[Operand]) -> None:
        self.results, wanted = list(results), steps_in(results)
        questions = {step for step in needed_by(wanted) if not isinstance(step, State | Computed)}  # of known hands
        steps = needed_by(wanted, questions)
        self._reads = [step for step in steps if isinstance(step, State)]
        # Each step comes with the values that nothing needs after it, as millions of rows take room.
        self._sums: dict[Computed, list[Step]] = {step: [] for step in steps if isinstance(step, Computed)}
        last_use = {used: step for step in self._sums for used in steps_in(step.inputs) if used not in wanted}
        for used, step in last_use.items():
            self._sums[step].append(used)
        by_columns: dict[frozenset[str], list[Step]] = defaultdict(list)
        for question in (step for step in steps if step in questions):
            by_columns[frozenset(own.name for own in needed_by([question]) if isinstance(own, State))].append(question)
        self._questions = [(alike, Program(alike, fractions=False)) for alike in by_columns.values()]

    def given(self, columns: Mapping[str, Array]) -> list[Array]:
        values: dict[Operand, Array] = {step: columns[step.name] for step in self._reads}
        for questions, program in self._questions:
            values.update(zip(questions, _answers(program, columns), strict=True))
        for step, spent in self._sums.items():
            values[step] = step.apply([used if isinstance(used, int) else values[used] for used in step.inputs])
            for used in spent:
                del values[used]
        return [np.array(result, np.int64) if isinstance(result, int) else values[result] for result in self.results]


def _answers(program: Program, columns: Mapping[str, Array]) -> list[Array]:
    """Where some columns run down a table and others across it, only distinct rows and columns are asked about."""
    read = {name: columns[name] for name in program.names}
    down = {name: column[:, 0] for name, column in read.items() if column.shape[1:] == (1,)}
    across = {name: column for name, column in read.items() if column.ndim == 1}
    if not (down and across):
        return _asked(program, read)
    (rows, row_of), (places, place_of) = (
        distinct_rows(list(own.values()), len(next(iter(own.values())))) for own in (down, across)
    )
    read |= {name: own[rows, None] for name, own in down.items()} | {name: own[places] for name, own in across.items()}
    return [answer[:, place_of][row_of] for answer in _asked(program, read)]


def _asked(program: Program, columns: Mapping[str, Array]) -> list[Array]:
    shape = np.broadcast_shapes(*(column.shape for column in columns.values()))
    joint = program.joint({name: np.broadcast_to(column, shape).ravel() for name, column in columns.items()})
    rows = joint.rows_of_states(math.prod(shape))[1]
    return [joint.columns[place][rows].reshape(shape) for place in range(len(joint.columns))]
