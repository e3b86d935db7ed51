"""Guesses the next levels of a long and narrow chain, such as a counter, from the pattern of the latest ones."""

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows, starts_of
from dicesweep.solve.graph.graph import ranges

LEVELS_COMPARED = 1_024


def continued(states: Array, sizes: Array, levels: int) -> tuple[Array, Array]:
    """The states of so many more levels, and how many each has, from the same of the latest levels.

    States are given as column × state, one level's after another's.
    """
    lowest = np.minimum.reduceat(states, starts_of(sizes), axis=1)  # column × level
    _, kinds = distinct_rows([sizes[1:], *np.diff(lowest)], len(sizes) - 1)
    period = _period(kinds)
    shift = lowest[:, -1:] - lowest[:, -1 - period, None]
    laps, place = np.divmod(np.arange(levels), period)
    copied = len(sizes) - period + place
    guessed = states[:, ranges(starts_of(sizes)[copied], sizes[copied])] + shift * (1 + laps).repeat(sizes[copied])
    return guessed, sizes[copied]


def _period(kinds: Array) -> int:
    """The distance at which the sequence has been repeating itself for longest."""

    def repeats(period: int) -> int:
        return int(np.append((kinds[period:] == kinds[:-period])[::-1], False).argmin())

    return max(range(1, len(kinds) // 2 + 1), key=repeats)
