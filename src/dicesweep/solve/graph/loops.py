"""Expected visits within a large loop of nodes that can all reach one another, by the cheaper of two ways."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.errors import TooLargeError
from dicesweep.solve import costs
from dicesweep.solve.graph.elimination import Elimination, cheapest_order

_SETTLED = 1e-16
_FEWEST_ROUNDS = 100  # if elimination costs less than following so many, it is used at once


class LargeLoop:
    """Following the rounds suits a fight with healing: the loop is vast, but soon left.

    Elimination costs the same however long the game lasts. So rounds are followed until they have cost what
    elimination would, and only then is that used. Neither subtracts.
    """

    def __init__(self, moves: sparse.csr_array, exits: Array, layers: Array) -> None:
        """`layers` has the first member in each of the graph's layers."""
        self.moves, self.exits, self.layers = moves, exits, layers
        self.order = cheapest_order(moves)
        self.elimination: Elimination | None = None

    def visits(self, arrivals: Array) -> Array:
        """How often each node is visited, given how often the loop is entered at each."""
        visits = self._followed(arrivals, self._rounds_to_follow())
        return self._eliminated().visits(arrivals) if visits is None else visits

    def values(self, gains: Array) -> Array:
        """All that is gained from each node until the loop is left, given what each visit to a node gains."""
        values, later = np.zeros(len(gains)), np.column_stack([gains, np.ones(len(gains))])
        for _ in range(self._rounds_to_follow()):
            values += later[:, 0]
            later = self.moves @ later  # the second column is the chance of still being in the loop
            if later[:, 1].max() <= _SETTLED and (np.abs(later[:, 0]) <= _SETTLED * np.abs(values)).all():
                return values
        return self._eliminated().values(gains)

    def _rounds_to_follow(self) -> int:
        seconds_per_round = costs.following_a_round(self.moves.nnz, len(self.exits), len(self.layers))
        rounds = int(min(self.order.seconds, limits.SOLVE_SECONDS) / seconds_per_round)
        return rounds if rounds >= _FEWEST_ROUNDS and self.elimination is None else 0

    def _eliminated(self) -> Elimination:
        if self.elimination is None:
            if self.order.seconds > limits.SOLVE_SECONDS:
                raise TooLargeError(
                    f"{self.layers[1]:,} of its states all lead to one another, and it stays among them for thousands "
                    "of rounds. Use smaller numbers, or make it end sooner"
                )
            self.elimination = Elimination(self.moves, self.exits, self.order)
        return self.elimination

    def _followed(self, arrivals: Array, rounds: int) -> Array | None:
        """The visits, if within these rounds there comes one that adds next to nothing to any node, however rare."""
        if not rounds:
            return None
        layers = [slice(first, last) for first, last in pairwise(self.layers.tolist())]
        onward = [*layers[1:], layers[0]]
        stages = [(here, self.moves[here, there].T, there) for here, there in zip(layers, onward, strict=True)]
        visits, moving = np.zeros(len(arrivals)), arrivals.copy()
        states = layers[0]
        for _ in range(rounds):
            for here, stage, there in stages:
                visits[here] += moving[here]
                moved = stage @ moving[here]
                moving[here] = 0
                moving[there] += moved
            if (moving[states] <= _SETTLED * visits[states] + limits.SMALLEST_CHANCE).all():
                return visits
        return None
