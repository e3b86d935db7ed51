"""The strongly connected components of a graph, in topological order.

A *component* is a set of nodes that can all reach one another. It is a *loop* if a move stays within it. No move leads
back to an earlier component, so each can be solved once, when all those before it (or after it) are done.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from dicesweep.common.arrays import Array, distinct, starts_of
from dicesweep.solve.graph.graph import ranges


class Level(NamedTuple):
    """Some components, of which none leads to another, so that they can be solved at once."""

    nodes: Array  # ascending
    loops: Array  # the leaders of the components that are loops
    moves: Array  # those of the nodes, in order
    targets: Array  # per move


class Components:
    """A component's first node is its *leader*, and stands for it."""

    def __init__(self, moves: sparse.csr_array) -> None:
        """`moves` is source × target. SciPy needs each pair to be listed at most once."""
        self.first_moves, self.targets, self.move_counts = moves.indptr, moves.indices, np.diff(moves.indptr)
        _, self.labels = csgraph.connected_components(moves, connection="strong")
        self.leader = _leaders(self.labels)  # per node
        into = self.leader[self.targets]
        self.leaves = into != self.leader.repeat(self.move_counts)  # per move: it leads out of its component
        self._entrances = np.zeros(len(self.leader), np.int32)  # per leader: how many moves lead into its component
        np.add.at(self._entrances, into[self.leaves], np.int32(1))
        self.in_loop = self._led_by(into[~self.leaves])  # per node
        looping = self.in_loop.nonzero()[0]
        # Of the loops, one after another. Sorting each with its leader above it is far quicker than a stable `argsort`.
        self.members = np.sort(self.leader[looping].astype(np.int64) << 32 | looping) & 2**32 - 1
        self.loop_sizes = np.bincount(self.leader[looping], minlength=len(self.leader))  # per leader
        self.first_members = starts_of(self.loop_sizes)

    @classmethod
    def of_moves(cls, sources: Array, targets: Array, node_count: int) -> "Components":
        return cls(adjacency(sources, targets, node_count))

    def in_closed_loop(self) -> Array:
        """Per node: whether it lies on a loop that no move leaves."""
        if not len(self.members):
            return self.in_loop
        return self.in_loop & ~self._led_by(self.leader.repeat(self.move_counts)[self.leaves])

    def levels(self) -> Iterator[Level]:
        """All the components, each after every one that leads to it, by Kahn's algorithm."""
        waiting = self._entrances.copy()
        ready = ((waiting == 0) & (self.leader == np.arange(len(waiting)))).nonzero()[0]
        while len(ready):
            nodes, loops = ready, ready[self.in_loop[ready]]
            if len(loops):
                followers = self.members[ranges(self.first_members[loops] + 1, self.loop_sizes[loops] - 1)]
                nodes = np.sort(np.concatenate([ready, followers]))
            moves = self.moves_from(nodes)
            targets = self.targets[moves]
            yield Level(nodes, loops, moves, targets)
            entered = self.leader[targets[self.leaves[moves]] if len(loops) else targets]
            np.subtract.at(waiting, entered, np.int32(1))
            ready = distinct(entered[waiting[entered] == 0])

    def labels_descend(self) -> bool:
        """Whether no move leads to a component with a higher label. SciPy labels them so, but does not promise to."""
        return bool((self.labels[self.targets] <= self.labels.repeat(self.move_counts)).all())

    def moves_from(self, nodes: Array) -> Array:
        return ranges(self.first_moves[nodes], self.move_counts[nodes])

    def _led_by(self, leaders: Array) -> Array:
        """Per node: whether it has one of these leaders."""
        marked = np.zeros(len(self.leader), bool)
        marked[leaders] = True
        return marked[self.leader]


def adjacency(sources: Array, targets: Array, node_count: int) -> sparse.csr_array:
    """Source × target: how many of these moves join the two."""
    return sparse.csr_array((np.ones(len(sources)), (sources, targets)), (node_count, node_count))


def _leaders(labels: Array) -> Array:
    """Per node: the first node with the same label."""
    first = np.empty(labels.max() + 1, np.int32)
    first[labels[::-1]] = np.arange(len(labels))[::-1]
    return first[labels]
