"""One roll that leads from positions to positions.

A batch of *positions* is a list of columns. The first holds each one's cell, which stands for that cell's axes. The
rest hold a state's names or, part way through a round, the values that are carried to the next stage.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, sorted_runs, starts_of
from dicesweep.common.errors import TooLargeError
from dicesweep.solve.graph.graph import Rewards, ranges
from dicesweep.solve.rolls.joint import Joint
from dicesweep.solve.rolls.runner import Program
from dicesweep.solve.rounds.finishing import Finishing
from dicesweep.solve.rounds.overkill import Overkill
from dicesweep.solve.steps import Operand, State, needed_by, steps_in

Positions = Sequence[Array]
Axes = Mapping[str, Array]  # each whole-number axis, by cell


class TooLargeInAnyPartError(TooLargeError):
    """Taking fewer positions at a time would not help."""


class Outcomes(NamedTuple):
    """Every outcome of a roll in each of some positions, one position's after another's."""

    counts: Array  # per position
    reached: list[Array]  # the position that each outcome leads to
    weights: Array
    denominator: int
    endless: bool  # a negligible tail was cut off
    rewards: Mapping[str, Rewards] = {}  # what each outcome adds to the totals that this roll settles


def passed_on(results: Sequence[Operand]) -> list[Operand | str]:
    """For a `RoundStage`: the results, with the name of each that is just one of its columns."""
    return [result.name if isinstance(result, State) else result for result in results]


class RoundStage:
    """Positions that roll alike are one *case*, which is solved once."""

    def __init__(
        self,
        names: Sequence[str],
        results: Sequence[Operand | str],
        fractions: bool,
        overkills: Sequence[Overkill | None] = (),
        totals: Mapping[str, Operand] = {},
    ) -> None:
        """`names` are those of the columns after the cell. A result that is one of them is passed on as it is.

        `overkills` has an entry for each of the other results, or is empty. `totals` has what is added to each.
        """
        self.overkills = {place: overkill for place, overkill in enumerate(overkills) if overkill}
        self.names, self.results, self.totals = list(names), list(results), list(totals)
        rolled = [result for result in results if not isinstance(result, str)]
        rolled += totals.values()
        self.reads = [step.name for step in needed_by(steps_in(rolled)) if isinstance(step, State)]
        self.finishing = finishing if (finishing := Finishing(rolled)).is_worth_it else None
        self.program = Program(self.finishing.rolled if self.finishing else rolled, fractions)

    def _joint(self, positions: Positions, axes: Axes) -> Joint:
        cells, *columns = positions
        told = dict(zip(self.names, columns, strict=True))
        told |= {name: axes[name][cells] for name in self.reads if name in axes}
        self.program.largest = 0
        joint = self.program.joint(told)
        return self.finishing.finished(joint, told, len(cells)) if self.finishing else joint

    def sure_result(self, positions: Positions, axes: Axes) -> Array:
        """For a stage that rolls no dice, and has one result: that, in each position."""
        joint = self._joint(positions, axes)
        return joint.columns[0][joint.cases_of(len(positions[0]))]

    def outcomes(self, positions: Positions, axes: Axes) -> Outcomes:
        cells = positions[0]
        known = dict(zip(self.names, positions[1:], strict=True))
        joint = self._joint(positions, axes)
        case_of_row = np.zeros(len(joint.weights), np.intp) if joint.case is None else joint.case
        cases = joint.cases_of(len(cells))
        columns = list(joint.columns.values())
        amounts = {name: columns.pop() for name in reversed(self.totals)}
        for place, overkill in self.overkills.items():
            columns[place] = overkill.merged(columns[place], case_of_row)
        # In sorted order, which no other position of the batch can sway.
        order, starts = sorted_runs([case_of_row, *columns], len(joint))
        rows, ordered = order[starts], joint.weights[order]
        weights = np.add.reduceat(ordered, starts)
        sizes = np.bincount(case_of_row[rows])
        counts = sizes[cases]
        limits.afford_outcomes(counts.sum())
        outcome = ranges(starts_of(sizes)[cases], counts)
        rolled = (column[rows][outcome] for column in columns)
        reached = [known[result].repeat(counts) if isinstance(result, str) else next(rolled) for result in self.results]
        rewards = {name: Rewards.of_runs(own[order], ordered, starts).take(outcome) for name, own in amounts.items()}
        reached.insert(0, cells.repeat(counts))
        return Outcomes(counts, reached, weights[outcome], joint.denominator, joint.endless, rewards)

    def in_parts(self, positions: Positions, axes: Axes) -> Iterator[Outcomes]:
        """The outcomes, in as many parts as it takes to stay within the limit on memory."""
        try:
            whole = self.outcomes(positions, axes)
        except TooLargeError as error:
            if isinstance(error, TooLargeInAnyPartError) or not (half := len(positions[0]) // 2):
                raise
        else:
            yield whole
            return
        yield from self.in_parts([column[:half] for column in positions], axes)
        yield from self.in_parts([column[half:] for column in positions], axes)
