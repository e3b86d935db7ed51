"""How often each node of a chain is visited, and so where it ends."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from dicesweep.common.arrays import Array, distinct, starts_of
from dicesweep.common.errors import ConfigError
from dicesweep.solve.graph.elimination import BLOCK, visits_matrix
from dicesweep.solve.graph.graph import Graph, ranges
from dicesweep.solve.graph.loops import LargeLoop

_NUMBERS_AT_ONCE = 2_000_000
_SMALL_LOOP = 8  # nodes


class Wave(NamedTuple):
    """Some groups, of which none leads to another."""

    nodes: Array
    loops: Array  # the leaders of the groups that loop
    moves: Array  # those of the nodes, in order
    targets: Array


class Markov:
    """Pushes chances forwards. Ends and unexplored states have no moves: whatever reaches them stays there.

    A *group* is a set of nodes that can all reach one another. No move leads back to an earlier group, so each group is
    solved once, when all that flows into it is known. Its first node is its *leader*, and stands for it.
    """

    def __init__(self, graph: Graph, is_long: bool = False) -> None:
        """The graph's moves are taken over, and those to the same end are merged in place, to spare memory.

        One that `is_long` has many thousands of groups in a row, too many to take a few at a time.
        """
        self.graph, self.is_long = graph, is_long
        self.moves = sparse.csr_array((graph.weights, graph.targets, graph.first_moves), (len(graph.cell),) * 2)
        # Sorting shuffles the moves that are to be added up, so it must not depend on whether other cells need it.
        self.moves.has_sorted_indices = False
        self.moves.sum_duplicates()
        self.move_counts = np.diff(self.moves.indptr)
        _, self._group = csgraph.connected_components(self.moves, connection="strong")
        self.leader = _leaders(self._group)
        into = self.leader[self.moves.indices]
        self.leaves = into != self.leader.repeat(self.move_counts)  # per move
        self.entrances = np.zeros(len(self.leader), np.int32)  # per leader: the moves into its group
        np.add.at(self.entrances, into[self.leaves], np.int32(1))
        self.in_loop = self._groups_of(into[~self.leaves])
        looping = self.in_loop.nonzero()[0]
        self.members = looping[self.leader[looping].argsort(kind="stable")]  # of the loops, one after another
        self.loop_sizes = np.bincount(self.leader[looping], minlength=len(self.leader))  # per leader
        self.first_members = starts_of(self.loop_sizes)
        self._large_loops: dict[int, LargeLoop] = {}

    @property
    def has_loops(self) -> Array:
        """Per cell."""
        return self.graph.cells_with(self.in_loop)

    @property
    def is_whole(self) -> Array:
        """Per cell: whether it has a last round, and has been explored that far."""
        return ~self.has_loops & ~self.graph.cells_with(self.graph.unexplored)

    def trap(self) -> int | None:
        """A state from which no ending can be reached, if there is one."""
        if not len(self.members):
            return None
        can_leave = self._groups_of(self.leader.repeat(self.move_counts)[self.leaves])
        trapped = (self.in_loop & ~can_leave).nonzero()[0]
        return int(trapped[0]) if len(trapped) else None

    def _groups_of(self, leaders: Array) -> Array:
        """Per node: whether it has one of these leaders."""
        marked = np.zeros(len(self.leader), bool)
        marked[leaders] = True
        return marked[self.leader]

    def waves(self) -> Iterator[Wave]:
        """All the groups, each after every one that leads to it."""
        waiting = self.entrances.copy()
        ready = ((waiting == 0) & (self.leader == np.arange(len(waiting)))).nonzero()[0]
        while len(ready):
            nodes, loops = ready, ready[self.in_loop[ready]]
            if len(loops):
                followers = self.members[ranges(self.first_members[loops] + 1, self.loop_sizes[loops] - 1)]
                nodes = np.sort(np.concatenate([ready, followers]))
            moves = self._moves_from(nodes)
            targets = self.moves.indices[moves]
            yield Wave(nodes, loops, moves, targets)
            entered = self.leader[targets[self.leaves[moves]] if len(loops) else targets]
            np.subtract.at(waiting, entered, np.int32(1))
            ready = distinct(entered[waiting[entered] == 0])

    def visits(self, arrivals: Array) -> Array:
        """How often each moving node is visited, and the chance of coming to rest in each other one."""
        if self.is_long and self.loop_sizes.max() <= _SMALL_LOOP and self._groups_descend():
            return finite(self._visits_at_once(arrivals))
        flow = arrivals.copy()
        with np.errstate(all="ignore"):
            for nodes, loops, moves, targets in self.waves():
                for members in self.tables_of(loops):
                    flow[members] = self._visits_within(members, flow[members])
                moving = flow[nodes].repeat(self.move_counts[nodes]) * self.moves.data[moves]
                np.add.at(flow, targets, moving * self.leaves[moves] if len(loops) else moving)
        return finite(flow)

    def _groups_descend(self) -> bool:
        """Whether no move leads to a group with a higher number. SciPy numbers them so, but does not promise to."""
        return bool((self._group[self.moves.indices] <= self._group.repeat(self.move_counts)).all())

    def _visits_at_once(self, arrivals: Array) -> Array:
        """With the groups in order, what enters each node is a triangular system: forward substitution solves it."""
        size = len(arrivals)
        plain = (~self.in_loop).nonzero()[0]
        entries = [(plain, plain, np.ones(len(plain)))]
        with np.errstate(all="ignore"):
            for members in self.tables_of(self.loop_sizes.nonzero()[0]):
                table = np.broadcast_arrays(members[:, :, None], members[:, None, :], self.visits_matrices(members))
                entries.append((table[0].ravel(), table[1].ravel(), table[2].ravel()))
        entered, visited, times = map(np.concatenate, zip(*entries, strict=True))
        within = sparse.csr_array((times, (entered, visited)), (size, size))
        leaving = sparse.csr_array((self.moves.data * self.leaves, self.moves.indices, self.moves.indptr), (size, size))
        order = (-self._group).argsort(kind="stable")
        onward = (within @ leaving)[order][:, order]
        entering = np.empty(size)
        entering[order] = linalg.spsolve_triangular(-onward.T, arrivals[order], unit_diagonal=True, overwrite_A=True)
        return np.asarray(entering @ within)

    def _moves_from(self, nodes: Array) -> Array:
        return ranges(self.moves.indptr[nodes], self.move_counts[nodes])

    def tables_of(self, loops: Array) -> Iterator[Array]:
        """These leaders' groups, as tables of group × member. Small ones of one size are solved together."""
        for size in distinct(self.loop_sizes[loops]).tolist() if len(loops) else ():
            firsts = self.first_members[loops[self.loop_sizes[loops] == size]]
            at_once = _NUMBERS_AT_ONCE // size**2 if size <= BLOCK else 1
            for start in range(0, len(firsts), at_once):
                yield self.members[firsts[start : start + at_once, None] + np.arange(size)]

    def _visits_within(self, members: Array, arrivals: Array) -> Array:
        size, leader = members.shape[1], members[0, 0]
        if size <= BLOCK:
            return (arrivals[:, None, :] @ self.visits_matrices(members))[:, 0]
        if leader not in self._large_loops:
            sources, targets, weights, exits = self._within(members[0])
            within = sparse.csr_array((weights, (sources, targets)), (size, size))
            self._large_loops[leader] = LargeLoop(within, exits, members[0].searchsorted(self.graph.layers))
        return self._large_loops[leader].visits(arrivals[0])

    def visits_matrices(self, members: Array) -> Array:
        """For a table of small loops: how often entering at each member visits each member."""
        groups, size = members.shape
        sources, targets, weights, exits = self._within(members.ravel())
        dense = np.zeros((members.size, size))
        dense[sources, targets] = weights
        return visits_matrix(dense.reshape(groups, size, size), exits.reshape(groups, size))

    def _within(self, nodes: Array) -> tuple[Array, Array, Array, Array]:
        """The sources, targets and weights of the moves that stay in these nodes' loops, and each one's way out."""
        moves = self._moves_from(nodes)
        sources = np.arange(len(nodes), dtype=np.int32).repeat(self.move_counts[nodes])
        weights, leaves = self.moves.data[moves], self.leaves[moves]
        exits = np.bincount(sources[leaves], weights[leaves], len(nodes))
        return sources[~leaves], self._places[self.moves.indices[moves[~leaves]]], weights[~leaves], exits

    @cached_property
    def _places(self) -> Array:
        """Each node's place among the members of its loop."""
        places = np.empty(len(self.leader), np.int32)
        places[self.members] = np.arange(len(self.members)) - self.first_members.repeat(self.loop_sizes)
        return places


def finite(amounts: Array) -> Array:
    if not np.isfinite(amounts).all():
        raise ConfigError("this rule all but never ends: it lasts more than 1e300 rounds on average.")
    return amounts


def _leaders(group: Array) -> Array:
    """Per node: the first of those in its group."""
    first = np.empty(group.max() + 1, np.int32)
    first[group[::-1]] = np.arange(len(group))[::-1]
    return first[group]
