"""Writes the steps that roll a few plain dice, and add them up."""

from functools import partial
from typing import Any

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.simulate import integers
from dicesweep.simulate.integers import Integers, type_for
from dicesweep.simulate.routines.arithmetic import ArithmeticWriter
from dicesweep.simulate.routines.steps import BOOL, TRIALS_SLOT, Operand, known
from dicesweep.simulate.trials import Trials

# Picking out the active trials costs as much as this many dice, one more for each trial, and three for each active one.
_DICE_WORTH_SPARING = 5_000
_FEWEST_DICE_SPARED = 3


def roll(writer: ArithmeticWriter, dice: int, sides: Operand, active: Operand) -> Operand:
    """A roll is made even if the bounds show that nothing reads it, or they would sway how later dice fall."""
    dtype = type_for(0, dice * sides.high)

    if sides.is_constant and dice < _FEWEST_DICE_SPARED:
        roll = partial(_total_of_dice, dice, dtype)
        slot = writer.call(roll, TRIALS_SLOT, writer.new_slot(integers.constant(sides.low)))
    else:
        marks = writer.as_type(BOOL, active if dice >= _FEWEST_DICE_SPARED else known(True))
        pair = writer.call(_pair, writer.as_type(type_for(0, sides.high), sides), marks)
        slot = writer.call(partial(_total_where_needed, dice, dtype), TRIALS_SLOT, pair)
    writer.always_done.add(slot)
    return Operand(dice, dice * sides.high, slot, dtype)


def _pair(first: Array, second: Array) -> tuple[Array, Array]:
    return first, second


def _total_of_dice(dice: int, dtype: np.dtype[Any], trials: Trials, sides: Integers) -> Array:
    trials.tools.make_room(dice * trials.count)
    faces = trials.tools.cup.roll(sides, dice, trials.count).astype(dtype, copy=False)
    for trial, log in trials.logs.items():
        log.last_throw = faces[:, trial].tolist()
    return faces[0] if dice == 1 else faces[0] + faces[1] if dice == 2 else np.add.reduce(faces, 0, dtype)


def _total_where_needed(dice: int, dtype: np.dtype[Any], trials: Trials, given: tuple[Array, Array]) -> Array:
    """It is given the sides, and which trials are active. Idle ones roll too, unless that would waste many dice."""
    (sides, active), count = given, trials.count
    sizes = integers.measured(sides) if sides.ndim else integers.constant(int(sides))
    needed = np.count_nonzero(active) if active.ndim else count * bool(active)
    if dice * (count - needed) <= _DICE_WORTH_SPARING + count + 3 * needed:
        return _total_of_dice(dice, dtype, trials, sizes)
    totals = np.full(count, dice, dtype)
    if needed:
        positions = active.nonzero()[0]
        sizes = sizes.rearranged(lambda values: values.take(positions)).tightened()
        totals[positions] = _total_of_dice(dice, dtype, trials.at(positions), sizes)
    return totals
