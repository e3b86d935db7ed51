"""Finds which numbers of a turn's exit can matter, so that exits which differ only in the others become one.

In `pairs + bonus if box == 1 else total`, the pairs matter only for box 1, and the total only for the others. In
`is_joker and open`, `open` does not matter without a joker. This is constant propagation, and then liveness analysis.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.solve.steps import (
    GREATEST,
    LEAST,
    MULTIPLY,
    Calculate,
    If,
    Operand,
    State,
    Step,
    is_test,
    needed_by,
    steps_in,
)

_NOWHERE, _EVERYWHERE = np.array(False), np.array(True)


def with_only_what_matters(results: Sequence[Operand], exits: Mapping[str, Array]) -> dict[str, Array]:
    """The exits' columns, with 0 wherever the number cannot change the results, whatever the state is."""
    steps = needed_by(steps_in(results))
    known = _Known(steps, exits)
    matters: dict[Operand, Array] = defaultdict(lambda: _NOWHERE, dict.fromkeys(results, _EVERYWHERE))
    columns = dict.fromkeys(exits, _NOWHERE)
    for step in reversed(steps):
        if isinstance(step, State) and step.name in exits:
            columns[step.name] = columns[step.name] | matters[step]
        for used, is_ignored in zip(step.inputs, known.ignored_inputs(step), strict=True):
            matters[used] = matters[used] | (matters[step] & ~is_ignored)
    return {name: values * columns[name] for name, values in exits.items()}


class _Known:
    """For each step: at which exits its value is the same in every state, and what it is there."""

    def __init__(self, steps: Sequence[Step], exits: Mapping[str, Array]) -> None:
        self._found: dict[Operand, tuple[Array, Array]] = {}
        self._yes_or_no: set[Operand] = {0, 1}
        for step in steps:
            if isinstance(step, State) and step.name in exits:
                self._found[step] = _EVERYWHERE, exits[step.name]
                is_yes_or_no = bool(np.isin(exits[step.name], (0, 1)).all())
            else:
                self._propagate(step)
                is_logic = isinstance(step, Calculate) and step.operator in (LEAST, GREATEST)
                is_yes_or_no = is_test(step) or (is_logic and self._yes_or_no.issuperset(step.inputs))
            if is_yes_or_no:
                self._yes_or_no.add(step)

    def ignored_inputs(self, step: Step) -> list[Array]:
        """For each of a step's inputs: the exits at which another input makes it irrelevant."""
        if isinstance(step, If):
            is_known, condition = self._of(step.inputs[0])
            return [_NOWHERE, is_known & (condition == 0), is_known & (condition != 0)]
        if (deciding := self._deciding_value(step)) is None:
            return [_NOWHERE] * len(step.inputs)
        first, second = (is_known & (value == deciding) for is_known, value in map(self._of, step.inputs))
        return [second & ~first, first]

    def _of(self, operand: Operand) -> tuple[Array, Array]:
        if isinstance(operand, int):
            return _EVERYWHERE, np.array(operand)
        return self._found.get(operand, (_NOWHERE, np.array(0)))

    def _deciding_value(self, step: Step) -> int | None:
        """The value of one input that settles a step alone: 0 for a product or an `and`, and 1 for an `or`."""
        if not isinstance(step, Calculate):
            return None
        if self._yes_or_no.issuperset(step.inputs) and step.operator in (LEAST, GREATEST):
            return int(step.operator is GREATEST)
        return 0 if step.operator is MULTIPLY else None

    def _propagate(self, step: Step) -> None:
        if isinstance(step, If | Calculate):
            inputs, is_known = [self._of(used) for used in step.inputs], _EVERYWHERE
            for (is_input_known, _), is_ignored in zip(inputs, self.ignored_inputs(step), strict=True):
                is_known = is_known & (is_input_known | is_ignored)
            self._found[step] = is_known, step.apply([value * is_known for _, value in inputs]) * is_known
