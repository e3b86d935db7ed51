"""A chain as numbered nodes and the moves between them: all that the solvers know of it."""

from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array, starts_of

GOING_ON = -1


class Graph(NamedTuple):
    """The nodes come in layers: the states that go on, the positions before each later stage of a round, and the ends.

    A move leads to the next layer or, from the last stage, to a state or an end. An end stands for all the ended states
    that no output tells apart. Cells share no node, and each cell's nodes are in the order that they would have alone,
    so every sum is added up in that order, whatever else is in the batch.

    The moves are in compressed sparse row (CSR) form: node n has those from `first_moves[n]` up to the next node's.
    """

    layers: list[int]  # the first node of each layer
    cell: Array  # per node
    first_moves: Array  # per node, and last of all the number of moves
    targets: Array  # per move
    weights: Array
    denominators: list[int]  # per stage
    start: Array  # per node: the weight of starting there
    starts: Array  # per outcome of the opening roll: its node
    start_denominator: int
    endings: Array  # per end
    end_states: list[Array]  # per end: one of its states
    unexplored: Array  # the states that go on, but whose moves are not known
    cell_count: int
    ending_count: int

    @property
    def states(self) -> slice:
        return slice(0, self.layers[1])

    @property
    def ends(self) -> slice:
        return slice(self.layers[-1], None)

    @property
    def tallies(self) -> Array:
        """Per end, ascending: its place in a table of cell × ending."""
        return self.cell[self.ends] * self.ending_count + self.endings

    def renumbered(self, order: Array) -> "Graph":
        """With the nodes before the ends in this order, which keeps each in its layer."""
        order = np.concatenate([order, np.arange(len(order), len(self.cell))])
        number = np.empty(len(order), np.int32)
        number[order] = np.arange(len(order))
        counts = np.diff(self.first_moves)[order]
        moves = ranges(self.first_moves[order], counts)
        return self._replace(
            cell=self.cell[order],
            first_moves=np.concatenate([[0], counts.cumsum()], dtype=np.int32),
            targets=number[self.targets[moves]],
            weights=self.weights[moves],
            start=self.start[order],
            starts=number[self.starts],
            unexplored=number[self.unexplored],
        )

    def cells_with(self, nodes: Array) -> Array:
        """Per cell: whether it has any of these nodes."""
        return np.bincount(self.cell[nodes], minlength=self.cell_count) > 0

    def by_cell(self, amounts: Array, nodes: Array | slice) -> Array:
        """Each cell's total over some nodes, of amounts that are given for every node."""
        return np.bincount(self.cell[nodes], amounts[nodes], self.cell_count)


def ranges(starts: Array, sizes: Array) -> Array:
    """Runs of consecutive numbers, laid end to end."""
    numbers = (starts - starts_of(sizes)).repeat(sizes)
    numbers += np.arange(len(numbers))
    return numbers
