"""How often each node of a chain is visited, and so where it ends."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from dicesweep.arrays import Array, distinct, starts_of
from dicesweep.errors import ConfigError
from dicesweep.models.chain.elimination import BLOCK, visits_matrix
from dicesweep.models.chain.graph import Graph, ranges
from dicesweep.models.chain.loops import LargeLoop

_NUMBERS_AT_ONCE = 2_000_000


class Markov:
    """Pushes chances forwards. Ends and unexplored states have no moves: whatever reaches them stays there.

    A *group* is a set of nodes that can all reach one another. No move leads back to an earlier group, so each group is
    solved once, when all that flows into it is known. Its first node is its *leader*, and stands for it.
    """

    def __init__(self, graph: Graph) -> None:
        """The graph's moves are taken over, and those to the same end are merged in place, to spare memory."""
        self.graph = graph
        self.moves = sparse.csr_array((graph.weights, graph.targets, graph.first_moves), (len(graph.cell),) * 2)
        self.moves.sum_duplicates()
        self.move_counts = np.diff(self.moves.indptr)
        self.leader = _leaders(self.moves)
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

    def visits(self, arrivals: Array) -> Array:
        """How often each moving node is visited, and the chance of coming to rest in each other one."""
        flow = arrivals.copy()
        waiting = self.entrances.copy()
        ready = ((waiting == 0) & (self.leader == np.arange(len(flow)))).nonzero()[0]
        with np.errstate(all="ignore"):
            while len(ready):
                nodes, loops = ready, ready[self.in_loop[ready]]
                if len(loops):
                    for members in self._tables_of(loops):
                        flow[members] = self._visits_within(members, flow[members])
                    followers = self.members[ranges(self.first_members[loops] + 1, self.loop_sizes[loops] - 1)]
                    nodes = np.sort(np.concatenate([ready, followers]))
                moves = self._moves_from(nodes)
                leaving = flow[nodes].repeat(self.move_counts[nodes])
                if len(loops):
                    leaves = self.leaves[moves]
                    leaving, moves = leaving[leaves], moves[leaves]
                targets = self.moves.indices[moves]
                np.add.at(flow, targets, leaving * self.moves.data[moves])
                entered = self.leader[targets]
                np.subtract.at(waiting, entered, np.int32(1))
                ready = distinct(entered[waiting[entered] == 0])
        if not np.isfinite(flow).all():
            raise ConfigError("this rule all but never ends: it lasts more than 1e300 rounds on average.")
        return flow

    def _moves_from(self, nodes: Array) -> Array:
        return ranges(self.moves.indptr[nodes], self.move_counts[nodes])

    def _tables_of(self, loops: Array) -> Iterator[Array]:
        """These leaders' groups, as tables of group × member. Small ones of one size are solved together."""
        for size in distinct(self.loop_sizes[loops]).tolist():
            firsts = self.first_members[loops[self.loop_sizes[loops] == size]]
            at_once = _NUMBERS_AT_ONCE // size**2 if size <= BLOCK else 1
            for start in range(0, len(firsts), at_once):
                yield self.members[firsts[start : start + at_once, None] + np.arange(size)]

    def _visits_within(self, members: Array, arrivals: Array) -> Array:
        groups, size = members.shape
        if large := self._large_loops.get(members[0, 0]):
            return large.visits(arrivals[0])
        nodes = members.ravel()
        moves = self._moves_from(nodes)
        sources = np.arange(len(nodes), dtype=np.int32).repeat(self.move_counts[nodes])
        weights, leaves = self.moves.data[moves], self.leaves[moves]
        exits = np.bincount(sources[leaves], weights[leaves], len(nodes))
        sources, targets, weights = sources[~leaves], self._places[self.moves.indices[moves[~leaves]]], weights[~leaves]
        if size > BLOCK:
            within = sparse.csr_array((weights, (sources, targets)), (size, size))
            large = self._large_loops[nodes[0]] = LargeLoop(within, exits, nodes.searchsorted(self.graph.layers))
            return large.visits(arrivals[0])
        dense = np.zeros((len(nodes), size))
        dense[sources, targets] = weights
        visits = visits_matrix(dense.reshape(groups, size, size), exits.reshape(groups, size))
        return (arrivals[:, None, :] @ visits)[:, 0]

    @cached_property
    def _places(self) -> Array:
        """Each node's place among the members of its loop."""
        places = np.empty(len(self.leader), np.int32)
        places[self.members] = np.arange(len(self.members)) - self.first_members.repeat(self.loop_sizes)
        return places


def _leaders(moves: sparse.csr_array) -> Array:
    """Per node: the first of those that it can reach and be reached from."""
    count, group = csgraph.connected_components(moves, connection="strong")
    first = np.empty(count, np.int32)
    first[group[::-1]] = np.arange(len(group))[::-1]
    return first[group]
