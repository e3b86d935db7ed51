"""Takes out of a stage's roll the arithmetic that only hands its result round the state.

A blow at one of ten goblins is one roll, and then ten lines of `hp - (damage if target == 3 else 0)`. Were those part
of the roll, each would split its cases by one more goblin's hit points. So they are done afterwards, on every move.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.solve.pools.base import Ask, own_dice
from dicesweep.solve.pools.questions import FaceCount
from dicesweep.solve.rolls.joint import Joint
from dicesweep.solve.rounds.sure import SureResults
from dicesweep.solve.steps import (
    ADD,
    SUBTRACT,
    Calculate,
    Checked,
    Computed,
    If,
    Operand,
    Ranked,
    State,
    Step,
    needed_by,
    restated,
    steps_in,
    users_of,
)

_WORTH_TAKING_OUT = 3  # numbers of the state


class Finishing:
    """The results of a roll, from its `rolled` values and the state."""

    def __init__(self, results: Sequence[Operand]) -> None:
        steps, sure = needed_by(steps_in(results)), set[Step]()
        for step in steps:
            if isinstance(step, State | Computed) and sure.issuperset(steps_in(step.inputs)):
                sure.add(step)
        last = _last_steps(steps, sure)
        read = list(dict.fromkeys(steps_in([*results, *(used for step in last for used in step.inputs)])))
        of_state = [step for step in read if step in sure]
        self.rolled = [step for step in read if step not in sure and step not in last]
        self.is_worth_it = any(isinstance(step, Ranked) for step in last) or (
            bool(last) and len(of_state) >= _WORTH_TAKING_OUT
        )
        self._of_state = SureResults(of_state)
        self._results = SureResults(restated(results, {s: str(at) for at, s in enumerate([*self.rolled, *of_state])}))

    def finished(self, joint: Joint, states: Mapping[str, Array], count: int) -> Joint:
        """The joint of the results, with a case for each state, from that of the rolled values."""
        state, rows = joint.rows_of_states(count)
        limits.afford_rows(len(rows), len(self._results.results))
        joint = joint.take(rows, joint.weights[rows])
        of_state = (np.broadcast_to(own, count)[state] for own in self._of_state.given(states))
        results = self._results.given({str(at): own for at, own in enumerate([*joint.columns.values(), *of_state])})
        columns = enumerate(np.broadcast_to(own, len(state)) for own in results)
        return replace(joint, columns=dict(columns), case=state, case_of_state=np.arange(count))


def _last_steps(steps: Sequence[Step], sure: set[Step]) -> dict[Step, None]:
    """The steps that no step of the roll needs, and that would merge few of its outcomes."""
    users, of_other_dice = users_of(steps), _of_uncounted_dice(steps)
    last: dict[Step, None] = {}
    for step in reversed(steps):
        rolled = [used for used in steps_in(step.inputs) if used not in sure]
        match step:
            case If(inputs=(condition, *sides)):  # dice that only one side reads are best rolled only there
                dice = [side for side in steps_in(sides) if side not in sure]
                merges_little = len(dice) < 2 and (condition in sure or all(len(users[side]) > 1 for side in dice))
            case Calculate(operator=operator):
                merges_little = operator in (ADD, SUBTRACT) and len(rolled) == 1
            case _:
                merges_little = isinstance(step, Ranked | Checked)
        merges_little |= isinstance(step, Computed) and step not in of_other_dice
        if merges_little and rolled and all(user in last for user in users[step]):
            last[step] = None
    return last


def _of_uncounted_dice(steps: Sequence[Step]) -> set[Step]:
    """The steps that depend on more than the cards which the state counts. Each hand of those is listed anyway."""
    counts = (step for step in steps if isinstance(step, Ask) and isinstance(step.question, FaceCount))
    counted, found = frozenset().union(*map(own_dice, counts)), set[Step]()
    for step in steps:
        if own_dice(step) - counted or not found.isdisjoint(steps_in(step.inputs)):
            found.add(step)
    return found
