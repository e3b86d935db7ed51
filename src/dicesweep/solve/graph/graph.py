"""A chain as numbered nodes and the moves between them: all that the solvers know of it."""

from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array, segment_sums, starts_of

GOING_ON = -1


class Rewards(NamedTuple):
    """What some moves add to one total. A move stands for all the outcomes that lead the same way."""

    sums: Array  # per move: the sum, over its outcomes, of weight × amount
    spreads: Array  # per move: the sum of weight × (amount - the move's mean amount)². It is 0 for fractions

    @classmethod
    def of_runs(cls, amounts: Array, weights: Array, starts: Array) -> "Rewards":
        """From each outcome's amount and weight. A move's outcomes lie together, from its entry of `starts` on."""
        sums = np.add.reduceat(weights * amounts, starts)
        if weights.dtype.kind == "O":
            return cls(sums, np.zeros(len(sums)))
        chances = np.add.reduceat(weights, starts)
        means = (sums / np.where(chances > 0, chances, 1)).repeat(np.diff(starts, append=len(weights)))
        return cls(sums, np.add.reduceat(weights * (amounts - means) ** 2, starts))

    def take(self, moves: Array) -> "Rewards":
        return Rewards(self.sums[moves], self.spreads[moves])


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
    rewards: dict[str, tuple[int, Rewards]]  # for each total: the first move of the stage that adds to it, and on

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
        """With the nodes before the ends in this order, which keeps each in its layer. It must have no rewards."""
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

    def mean_rewards(self, name: str) -> Array:
        """Per node: the mean of what its move adds to a total."""
        first, (sums, _) = self.rewards[name]
        return segment_sums(sums, np.diff((self.first_moves - first).clip(0, len(sums))))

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
