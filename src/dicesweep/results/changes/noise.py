"""Tells a real move from rounding, and from the luck of a simulation."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.limits import ROUNDING

FALSE_ALARM = 1e-4  # the chance that anything is said to move in an unchanged study that is simulated
_ENDLESS_RULE = 2e-15  # twice the absolute error that exploding dice or a loop may add


class Measured(NamedTuple):
    """Some means or chances. Each array has an item for each, and NaN where it is not known."""

    value: Array
    sd: Array  # of one trial
    trials: Array | None  # None if the values are exact

    def at(self, places: Array) -> "Measured":
        return Measured(self.value[places], self.sd[places], None if self.trials is None else self.trials[places])


def beyond_rounding(before: Array, after: Array, scale: Array | float = 0.0) -> Array:
    """Says where exact values differ. `scale` is the size of what they were worked out from, if that is larger."""
    size = np.fmax(np.fmax(np.abs(before), np.abs(after)), scale)
    return (np.abs(after - before) > 10 * ROUNDING * size + _ENDLESS_RULE) | (np.isnan(before) != np.isnan(after))


def critical_z(tests: int) -> float:
    """Gives the standard errors past which one of this many differences counts, by Bonferroni's correction.

    A study's metrics get half of its chance of a false alarm, and its distributions the other half.
    """
    return -NormalDist().inv_cdf(FALSE_ALARM / 2 / max(tests, 1) / 2)


def have_moved(before: Measured, after: Measured, is_chance: bool, z: float) -> Array:
    """Says where two versions differ by more than rounding and, if either is simulated, by more than chance."""
    differs = beyond_rounding(before.value, after.value, np.fmax(before.sd, after.sd))
    samples = [(side, side.trials) for side in (before, after) if side.trials is not None]
    if not samples:
        return differs
    with np.errstate(all="ignore"):
        if len(samples) == 1:
            common = (before if before.trials is None else after).value
        else:
            (old, old_trials), (new, new_trials) = samples
            common = (old.value * old_trials + new.value * new_trials) / (old_trials + new_trials)
        if is_chance:
            return differs & (sum(_deviance(side.value, common, trials) for side, trials in samples) > z**2)
        # Each sample's spread is taken about the common mean, and the wider of the two stands for both. So neither a
        # few trials that happen to agree, nor a rare prize that one sample missed, can pass for certainty.
        variance = np.fmax(*(side.sd**2 + (side.value - common) ** 2 for side in (before, after)))
        return differs & ((after.value - before.value) ** 2 > z**2 * variance * sum(1 / n for _, n in samples))


def _deviance(share: Array, chance: Array, trials: Array) -> Array:
    """Gives one sample's part of the G-test, which unlike the normal approximation holds for rare results.

    Yates's correction moves the count by half a trial, without which a few trials would raise too many alarms.
    """
    chance = chance.clip(0, 1)
    share = (share + (chance - share).clip(-0.5 / trials, 0.5 / trials)).clip(0, 1)
    hits = np.where(share == 0, 0, share * np.log(share / chance))
    misses = np.where(share == 1, 0, (1 - share) * np.log((1 - share) / (1 - chance)))
    return 2 * trials * (hits + misses)
