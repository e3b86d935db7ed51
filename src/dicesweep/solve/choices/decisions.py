"""A game as nodes, at each of which the dice decide or a player does."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from dicesweep.common.arrays import Array, starts_of
from dicesweep.solve.graph.graph import ranges

DICE, PLAYER, OPPONENT = 0, 1, -1  # a player's is also the sign of what they want
TIE = 1e-12  # options that differ by less than this share of their worth are equally good


@dataclass(frozen=True)
class Decisions:
    """The player wants the value high. A node with no moves has a value that is given."""

    first_moves: Array  # per node, and last of all the number of moves
    targets: Array  # per move
    weights: Array  # 1 for an option
    mover: Array  # per node
    reward: Array  # per node: what passing through it adds to the value
    noise: float = 0.0  # where gains and losses can cancel, a value is only sure to within rounding of this

    @cached_property
    def counts(self) -> Array:
        return np.diff(self.first_moves)

    @cached_property
    def sources(self) -> Array:
        """Per move."""
        return np.arange(len(self.mover), dtype=np.int32).repeat(self.counts)

    def moves_from(self, nodes: Array) -> Array:
        return ranges(self.first_moves[nodes], self.counts[nodes])

    @cached_property
    def _places(self) -> Array:
        return np.full(max(len(self.mover), self.targets.max() + 1), -1, np.int32)

    def places_among(self, nodes: Array, some: Array) -> Array:
        """Where each of `some` stands among these nodes, or -1. The table is kept, as searching is far slower."""
        self._places[nodes] = np.arange(len(nodes))
        places = self._places[some]
        self._places[nodes] = -1
        return np.asarray(places)

    def expected(self, nodes: Array, values: Array) -> Array:
        """The value of some of the dice's nodes, from those of their targets."""
        moves = self.moves_from(nodes)
        worths = self.weights[moves] * values[self.targets[moves]]
        return np.asarray(self.reward[nodes] + np.add.reduceat(worths, starts_of(self.counts[nodes])))

    def options_at(self, nodes: Array, values: Array) -> Weighed:
        moves, counts = self.moves_from(nodes), self.counts[nodes]
        return Weighed(moves, counts, values[self.targets[moves]] * self.mover[nodes].repeat(counts), self.noise)

    def with_shortcuts(self, hops: int) -> Decisions:
        """Moves go straight past nodes that have one way on, and no reward."""
        onward = np.arange(len(self.mover), dtype=np.int32)
        idle = ((self.counts == 1) & (self.reward == 0)).nonzero()[0]
        onward[idle] = self.targets[self.first_moves[idle]]
        for _ in range(hops.bit_length()):
            onward = onward[onward]
        return replace(self, targets=onward[self.targets])


class Weighed:
    """The options at some nodes, each with its worth to whoever picks there."""

    def __init__(self, moves: Array, counts: Array, worths: Array, noise: float) -> None:
        self.moves, self.counts, self.worths, self.noise = moves, counts, worths, noise
        self.starts = starts_of(counts)
        self.best = np.maximum.reduceat(worths, self.starts)

    def good_enough(self, within: float = TIE) -> Array:
        """Per node: the least worth that ties with the best."""
        return np.asarray(self.best - within * np.maximum(np.abs(self.best), self.noise) - np.finfo(float).tiny)

    @cached_property
    def tied(self) -> Array:
        """Per option: whether it is as good as any."""
        return self.worths >= self.good_enough().repeat(self.counts)

    def first(self, marked: Array) -> Array:
        """Per node: the first of its moves that is marked, or -1."""
        first = np.minimum.reduceat(np.where(marked, self.moves, np.iinfo(np.int64).max), self.starts)
        return np.where(first == np.iinfo(np.int64).max, -1, first)


def links(sources: Array, targets: Array, size: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(sources)), (sources, targets)), (size, size))


def groups_of(joined: sparse.csr_array) -> tuple[int, Array]:
    """The sets of nodes that can all reach one another: how many there are, and each node's."""
    count, group = csgraph.connected_components(joined, connection="strong")
    return count, group
