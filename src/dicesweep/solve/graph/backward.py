"""What lies ahead of every node of a chain at once, found by working back from its ends.

Each sum is added up in the order of the nodes' numbers, and each column apart from the others.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dicesweep.common.arrays import Array, starts_of
from dicesweep.solve.graph.elimination import BLOCK
from dicesweep.solve.graph.markov import Markov, finite


class _Step(NamedTuple):
    """The part of a wave that is needed to work back through it."""

    nodes: Array
    moves: sparse.csr_array
    loops: list[tuple[Array, Array]]  # tables of group × member, with their matrices of visits


class Backward:
    def __init__(self, markov: Markov) -> None:
        self.markov, self.graph = markov, markov.graph
        self.waves = list(markov.waves())[::-1]

    def states_ahead(self) -> Array:
        """Per node: the most different states that one game can still pass through.

        It is infinite before an unexplored state or a large loop. `expected` means nothing there.
        """
        markov, graph = self.markov, self.graph
        own = np.bincount(markov.leader[graph.states], minlength=len(graph.cell)).astype(float)  # per leader
        own[graph.unexplored] = own[markov.loop_sizes > BLOCK] = np.inf
        return self._most_on_a_path(own)

    def loops_ahead(self) -> Array:
        """Per node: whether a game from there can come round to where it has been."""
        return self._most_on_a_path(self.markov.loop_sizes) > 0

    def _most_on_a_path(self, own: Array) -> Array:
        """Per node: the highest total, over the groups on a path from it, of a number that each leader has."""
        markov = self.markov
        ahead, beyond = np.zeros(len(own)), np.zeros(len(own))
        for nodes, _, _, targets in self.waves:
            moving = nodes[markov.move_counts[nodes] > 0]
            furthest = np.maximum.reduceat(ahead[targets], starts_of(markov.move_counts[moving]))
            np.maximum.at(beyond, markov.leader[moving], furthest)
            ahead[nodes] = own[markov.leader[nodes]] + beyond[markov.leader[nodes]]
        return ahead

    def expected(self, at_ends: Array) -> Array:
        """Node × column: the mean, over where the game ends, of a table of end × column."""
        values = np.zeros((len(self.graph.cell), at_ends.shape[1]))
        values[self.graph.ends] = at_ends
        with np.errstate(all="ignore"):
            for nodes, moves, loops in self._steps:
                values[nodes] += moves @ values  # a loop's members still hold 0, so this is what leaving it brings
                for members, visits in loops:
                    # Not by `@`, whose order of adding depends on the number of columns.
                    leaving = values[members]
                    values[members] = sum(visits[..., [place]] * leaving[:, [place]] for place in range(len(visits[0])))
        return finite(values)

    @cached_property
    def _steps(self) -> list[_Step]:
        markov, steps = self.markov, []
        for nodes, loops, moves, targets in self.waves:
            first_moves = np.concatenate([[0], markov.move_counts[nodes].cumsum()])
            own = sparse.csr_array((markov.moves.data[moves], targets, first_moves), (len(nodes), len(self.graph.cell)))
            tables = markov.tables_of(loops[markov.loop_sizes[loops] <= BLOCK])
            steps.append(_Step(nodes, own, [(members, markov.visits_matrices(members)) for members in tables]))
        return steps
