"""What it takes to cut a roll in two, so that the second part can be solved from the values that the first gave."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from dicesweep.solve.rolls.schedule import needed_by
from dicesweep.solve.rolls.steps import Ask, Calculate, Operand, State, Step, steps_in


def own_dice(step: Step) -> frozenset[Hashable]:
    """The dice that this very step reads."""
    return frozenset(step.question.chance if isinstance(step, Ask) else ())


def is_test(step: Step) -> bool:
    return isinstance(step, Calculate) and step.operator.is_test


def restated(results: Sequence[Operand], given: Mapping[Step, str]) -> list[Operand]:
    """Copies of the results, in which each given step is replaced by a name of the state."""
    copies: dict[Step, Step] = {}

    def copy_of(operand: Operand) -> Operand:
        return copies[operand] if isinstance(operand, Step) else operand

    for step in needed_by(steps_in(results)):
        if step in given:
            copies[step] = State((), step.site, given[step])
        else:
            copies[step] = replace(step, inputs=tuple(map(copy_of, step.inputs)))
    return [copy_of(result) for result in results]
