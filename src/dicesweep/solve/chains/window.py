"""In a long chain, such as a counter, few states have any chance in a given round. So only those are followed."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from dicesweep.common.arrays import Array

_DOUBLINGS = 9
ROUNDS = 2**_DOUBLINGS  # for which one window serves


class ChainWindow(NamedTuple):
    states: slice
    stages: list[sparse.csc_array]  # cut down to those states. The last also leads to the tallies of the endings


class Windows:
    def __init__(self, stages: list[sparse.csc_array]) -> None:
        """Each stage is a matrix of target × source. The last one's targets are the states, and then the tallies."""
        self.stages, self.state_count = stages, stages[0].shape[1]
        states = np.arange(self.state_count)
        self.first_ahead = self._furthest(states, np.minimum, self.state_count)
        self.last_ahead = self._furthest(states, np.maximum, -1)

    def _furthest(self, states: Array, further: np.ufunc, nowhere: int) -> Array:
        """Per state: a bound on the states that it can lead to within a window's rounds."""
        ahead = np.append(states, np.full(self.stages[-1].shape[0] - len(states), nowhere))
        for stage in reversed(self.stages):
            here = np.full(stage.shape[1], nowhere)
            further.at(here, np.arange(len(here)).repeat(np.diff(stage.indptr)), ahead[stage.indices])
            ahead = here
        # Whatever lies between a state and its bound may be passed through, so the bound must cover those too.
        ahead = further(ahead, states)
        ahead = further.accumulate(ahead) if further is np.maximum else further.accumulate(ahead[::-1])[::-1]
        for _ in range(_DOUBLINGS):
            ahead = ahead[ahead]
        return ahead

    def around(self, occupied: Array) -> ChainWindow:
        """The window that holds all that these states, which ascend, can lead to within its rounds."""
        states = slice(int(self.first_ahead[occupied[0]]), int(self.last_ahead[occupied[-1]]) + 1)
        parts = [self.stages[0][:, states]]
        used = []
        for stage in self.stages[1:]:
            used.append(np.unique(parts[-1].indices))
            parts.append(stage[:, used[-1]])
        used.append(np.r_[states, self.state_count : self.stages[-1].shape[0]])
        return ChainWindow(states, [part[rows] for part, rows in zip(parts, used, strict=True)])
