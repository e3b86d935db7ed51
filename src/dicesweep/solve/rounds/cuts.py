"""Cuts a round into stages, so that a chain need not hold a move for every combination of its rolls.

In a duel, `a` and `b` each lose one of 9 amounts, which is 81 moves from every state. But if `a` is settled first,
all the states that come to the same (new a, old b) share what is left of the round: 9 moves each, and then 9 more.
"""

from collections.abc import Hashable, Sequence

from dicesweep.solve.pools.base import own_dice
from dicesweep.solve.steps import Operand, Step, is_test, needed_by, steps_in

SomeDice = frozenset[Hashable]


def cuts(results: Sequence[Operand]) -> list[list[Step]]:
    """For each place at which the round is worth cutting, the values that must be carried across it."""
    steps, targets = needed_by(steps_in(results)), steps_in(results)
    behind = _dice_behind(steps)
    narrow = _narrow(steps, targets)
    found: list[list[Step]] = []
    rolled: SomeDice = frozenset()
    while missing := [behind[target] - rolled for target in targets if behind[target] - rolled]:
        if rolled:
            carried = needed_from(targets, {step for step in steps if behind[step] <= rolled})
            if all(step in narrow for step in carried):
                found.append(carried)
        rolled = _with_linked_dice(rolled | min(missing, key=len), behind)
    return found


def _dice_behind(steps: Sequence[Step]) -> dict[Step, SomeDice]:
    behind: dict[Step, SomeDice] = {}
    for step in steps:
        behind[step] = own_dice(step).union(*(behind[used] for used in steps_in(step.inputs)))
    return behind


def _narrow(steps: Sequence[Step], targets: Sequence[Step]) -> set[Step]:
    """The steps that say little beyond the old and the new state.

    To carry any other, such as a d20 that still awaits its bonus die, would keep apart outcomes that later merge.
    """
    narrow = set(targets)
    for step in steps:
        if is_test(step) or (not own_dice(step) and narrow.issuperset(steps_in(step.inputs))):
            narrow.add(step)
    return narrow


def _with_linked_dice(dice: SomeDice, behind: dict[Step, SomeDice]) -> SomeDice:
    """Dice are rolled once, so every question about them must be answered in one stage, with all that it needs."""
    while more := frozenset().union(*(behind[step] for step in behind if own_dice(step) & dice)) - dice:
        dice |= more
    return dice


def needed_from(targets: Sequence[Step], settled: set[Step]) -> list[Step]:
    """The settled steps that the targets still need."""
    carried, seen, pending = [], set(), list(targets)
    while pending:
        if (step := pending.pop()) in seen:
            continue
        seen.add(step)
        if step in settled:
            carried.append(step)
        else:
            pending += steps_in(step.inputs)
    return carried
