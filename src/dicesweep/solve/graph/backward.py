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


class _LevelMoves(NamedTuple):
    """The part of a level that is needed to work back through it."""

    nodes: Array
    moves: sparse.csr_array
    loops: list[tuple[Array, Array]]  # tables of loop × member, with their matrices of visits


class Backward:
    def __init__(self, markov: Markov) -> None:
        self.markov, self.graph = markov, markov.graph
        self.components = markov.components
        self.levels = list(self.components.levels())[::-1]

    def states_ahead(self) -> Array:
        """Per node: the most different states that one game can still pass through.

        It is infinite before an unexplored state or a large loop. `expected` means nothing there.
        """
        components, graph = self.components, self.graph
        own = np.bincount(components.leader[graph.states], minlength=len(graph.cell)).astype(float)  # per leader
        own[graph.unexplored] = own[components.loop_sizes > BLOCK] = np.inf
        return self._most_on_a_path(own)

    def loops_ahead(self) -> Array:
        """Per node: whether a game from there can come round to where it has been."""
        return self._most_on_a_path(self.components.loop_sizes) > 0

    def _most_on_a_path(self, own: Array) -> Array:
        """Per node: the highest total, over the components on a path from it, of a number that each leader has."""
        components = self.components
        ahead, beyond = np.zeros(len(own)), np.zeros(len(own))
        for nodes, _, _, targets in self.levels:
            moving = nodes[components.move_counts[nodes] > 0]
            furthest = np.maximum.reduceat(ahead[targets], starts_of(components.move_counts[moving]))
            np.maximum.at(beyond, components.leader[moving], furthest)
            ahead[nodes] = own[components.leader[nodes]] + beyond[components.leader[nodes]]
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
                    within = visits[:, :, :1] * leaving[:, :1]
                    for place in range(1, members.shape[1]):
                        within += visits[:, :, place, None] * leaving[:, place, None]
                    values[members] = within
        return finite(values)

    @cached_property
    def _steps(self) -> list[_LevelMoves]:
        markov, components, steps = self.markov, self.components, []
        for nodes, loops, moves, targets in self.levels:
            first_moves = np.concatenate([[0], components.move_counts[nodes].cumsum()])
            own = sparse.csr_array((markov.moves.data[moves], targets, first_moves), (len(nodes), len(self.graph.cell)))
            tables = markov.tables_of(loops[components.loop_sizes[loops] <= BLOCK])
            steps.append(_LevelMoves(nodes, own, [(members, markov.visits_matrices(members)) for members in tables]))
        return steps
