"""Works out results that roll no dice, column by column, with no table of outcomes."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.solve.graph.numbering import Numbering
from dicesweep.solve.rolls.runner import Program
from dicesweep.solve.steps import Computed, Operand, State, Step, needed_by, steps_in

_MOST_REMEMBERED = 1_000_000  # cases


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
        self._questions = list(map(_Questions, by_columns.values()))

    def given(self, columns: Mapping[str, Array]) -> list[Array]:
        values: dict[Operand, Array] = {step: columns[step.name] for step in self._reads}
        for questions in self._questions:
            values.update(zip(questions.steps, questions.answers(columns), strict=True))
        for step, spent in self._sums.items():
            values[step] = step.apply([used if isinstance(used, int) else values[used] for used in step.inputs])
            for used in spent:
                del values[used]
        return [np.array(result, np.int64) if isinstance(result, int) else values[result] for result in self.results]


class _Questions:
    """Some questions about known hands, which all read the same columns. They cost far more than arithmetic does."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps, self._program = steps, Program(steps, fractions=False)
        self._cases, self._answers = Numbering(len(self._program.names)), np.zeros((len(steps), 0), np.int64)

    def answers(self, columns: Mapping[str, Array]) -> list[Array]:
        """In a table, only the distinct rows and columns are asked about."""
        read = {name: columns[name] for name in self._program.names}
        down = {name: column[:, 0] for name, column in read.items() if column.ndim == 2}
        across = {name: column for name, column in read.items() if column.ndim == 1}
        if not (down and across):
            shape, cases = _flattened(read.values())
            return [answer.reshape(shape) for answer in self._asked(cases)]
        (rows, row_of), (places, place_of) = (
            distinct_rows(own, len(own[0])) for own in (list(down.values()), list(across.values()))
        )
        read |= {name: own[rows, None] for name, own in down.items()}
        read |= {name: own[places] for name, own in across.items()}
        shape, cases = _flattened(read.values())
        return [answer.reshape(shape)[:, place_of][row_of] for answer in self._remembered(cases)]

    def _remembered(self, cases: Sequence[Array]) -> Array:
        """Question × case. One table after another asks about the same few cases."""
        known = self._answers.shape[1]
        if self._cases.count != known or known > _MOST_REMEMBERED:  # they differ if the last cases were refused
            self._cases, self._answers, known = Numbering(len(cases)), self._answers[:, :0], 0
        numbers = self._cases.number(cases)
        if self._cases.count > known:
            self._answers = np.hstack([self._answers, self._asked(self._cases.rows(slice(known, None)))])
        return self._answers[:, numbers]

    def _asked(self, cases: Sequence[Array]) -> list[Array]:
        joint = self._program.joint(dict(zip(self._program.names, cases, strict=True)))
        rows = joint.rows_of_states(len(cases[0]) if cases else 1)[1]
        return [joint.columns[place][rows] for place in range(len(self.steps))]


def _flattened(columns: Collection[Array]) -> tuple[tuple[int, ...], list[Array]]:
    shape = np.broadcast_shapes(*(column.shape for column in columns))
    return shape, [np.broadcast_to(column, shape).ravel() for column in columns]
