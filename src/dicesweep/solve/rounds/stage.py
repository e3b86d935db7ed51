"""One roll that leads from positions to positions.

A batch of *positions* is a list of columns. The first holds each one's cell, which stands for that cell's axes. The
rest hold a state's names or, part way through a round, the values that are carried to the next stage.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, sorted_runs, starts_of
from dicesweep.common.errors import TooLargeError
from dicesweep.solve.graph.graph import Rewards, ranges
from dicesweep.solve.rolls.joint import Joint
from dicesweep.solve.rolls.runner import Program
from dicesweep.solve.rolls.schedule import sums_on_the_state
from dicesweep.solve.rounds.finishing import Finishing
from dicesweep.solve.rounds.overkill import Overkill
from dicesweep.solve.rounds.sure import SureResults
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


class RoundStage:
    """Positions that roll alike are one *case*, which is solved once.

    A result that is plain arithmetic on the position, or just one of its columns, is no part of the roll. So it neither
    splits the cases, nor is worked out again for each outcome.
    """

    def __init__(
        self,
        names: Sequence[str],
        results: Sequence[Operand],
        fractions: bool,
        overkills: Sequence[Overkill | None] = (),
        totals: Mapping[str, Operand] = {},
    ) -> None:
        """`names` are those of the columns after the cell.

        `overkills` has an entry for each result, or is empty. `totals` has what is added to each.
        """
        self.names, self.results, self.totals = list(names), list(results), list(totals)
        steps = needed_by(steps_in([*results, *totals.values()]))
        self.reads = [step.name for step in steps if isinstance(step, State)]
        sums = set(sums_on_the_state(steps))
        self._is_plain = [isinstance(result, int) or result in sums for result in results]
        self._plain = SureResults(list(compress(results, self._is_plain)))
        is_rolled = [not is_plain for is_plain in self._is_plain]
        self.overkills = {place: own for place, own in enumerate(compress(overkills, is_rolled)) if own}
        rolled = [*compress(results, is_rolled), *totals.values()]
        self.finishing = finishing if (finishing := Finishing(rolled)).is_worth_it else None
        self.program = Program(self.finishing.rolled if self.finishing else rolled, fractions)

    def _solved(self, positions: Positions, axes: Axes) -> tuple[list[Array], Joint]:
        """The plain results in each position, and the joint of the others and of the totals."""
        cells, *columns = positions
        told = dict(zip(self.names, columns, strict=True))
        told |= {name: axes[name][cells] for name in self.reads if name in axes}
        plain = [own if own.ndim else np.full(len(cells), own) for own in self._plain.given(told)]
        self.program.largest = 0
        joint = self.program.joint(told)
        return plain, self.finishing.finished(joint, told, len(cells)) if self.finishing else joint

    def _in_order(self, plain: Iterable[Array], rolled: Iterable[Array]) -> list[Array]:
        plain, rolled = iter(plain), iter(rolled)
        return [next(plain if is_plain else rolled) for is_plain in self._is_plain]

    def sure_results(self, positions: Positions, axes: Axes) -> list[Array]:
        """For a stage that rolls no dice: its results in each position."""
        plain, joint = self._solved(positions, axes)
        return self._in_order(plain, (column[joint.cases_of(len(positions[0]))] for column in joint.columns.values()))

    def outcomes(self, positions: Positions, axes: Axes) -> Outcomes:
        cells = positions[0]
        plain, joint = self._solved(positions, axes)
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
        reached = [cells.repeat(counts), *self._in_order((column.repeat(counts) for column in plain), rolled)]
        rewards = {name: Rewards.of_runs(own[order], ordered, starts).take(outcome) for name, own in amounts.items()}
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
