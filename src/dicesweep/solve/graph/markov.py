"""How often each node of an absorbing Markov chain is visited, and so where the chain ends."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from dicesweep.common.arrays import Array, distinct, segment_sums, unroll
from dicesweep.common.errors import ConfigError
from dicesweep.solve.graph.components import Components
from dicesweep.solve.graph.elimination import BLOCK, visits_matrix
from dicesweep.solve.graph.graph import Graph
from dicesweep.solve.graph.loops import LargeLoop

_NUMBERS_AT_ONCE = 2_000_000
_SMALL_LOOP = 8  # nodes


class Markov:
    """Pushes chances forwards, one level of components at a time.

    Ends and unexplored states have no moves, so whatever reaches them stays there.
    """

    def __init__(self, graph: Graph, is_long: bool = False) -> None:
        """The graph's moves are taken over, and those to the same end are merged in place, to spare memory.
        They are left as they are if they have rewards.

        One that `is_long` has many thousands of components in a row, too many to take a few at a time.
        """
        self.graph, self.is_long = graph, is_long
        arrays = graph.weights, graph.targets, graph.first_moves
        self.moves = sparse.csr_array(arrays, (len(graph.cell),) * 2, copy=bool(graph.rewards))
        # Sorting shuffles the moves that are to be added up, so it must not depend on whether other cells need it.
        self.moves.has_sorted_indices = False
        self.moves.sum_duplicates()
        self.components = Components(self.moves)
        self._large_loops: dict[int, LargeLoop] = {}

    @property
    def has_loops(self) -> Array:
        """Per cell."""
        return self.graph.cells_with(self.components.in_loop)

    @property
    def is_whole(self) -> Array:
        """Per cell: whether it has a last round, and has been explored that far."""
        return ~self.has_loops & ~self.graph.cells_with(self.graph.unexplored)

    def trap(self) -> int | None:
        """A state from which no ending can be reached, if there is one."""
        trapped = self.components.in_closed_loop().nonzero()[0]
        return int(trapped[0]) if len(trapped) else None

    def visits(self, arrivals: Array) -> Array:
        """How often each moving node is visited, and the chance of coming to rest in each other one."""
        if self.is_long and self.components.loop_sizes.max() <= _SMALL_LOOP and self.components.labels_descend():
            return finite(self._visits_at_once(arrivals))
        flow = arrivals.copy()
        with np.errstate(all="ignore"):
            for nodes, loops, moves, targets in self.components.levels():
                for members in self.tables_of(loops):
                    flow[members] = self._visits_within(members, flow[members])
                moving = flow[nodes].repeat(self.components.move_counts[nodes]) * self.moves.data[moves]
                np.add.at(flow, targets, moving * self.components.leaves[moves] if len(loops) else moving)
        return finite(flow)

    def values(self, gains: Array) -> Array:
        """Per node: the mean of all that is gained from there on, given what each visit to each node gains."""
        values, counts = np.zeros(len(gains)), self.components.move_counts
        with np.errstate(all="ignore"):
            for nodes, loops in reversed([level[:2] for level in self.components.levels()]):
                moves = self.components.moves_from(nodes)
                # A loop's members still hold 0, so this is what leaving it brings.
                onward = self.moves.data[moves] * values[self.moves.indices[moves]]
                values[nodes] = gains[nodes] + segment_sums(onward, counts[nodes])
                for members in self.tables_of(loops):
                    values[members] = self._values_within(members, values[members])
        return finite(values)

    def _visits_at_once(self, arrivals: Array) -> Array:
        """With the components in order, what enters each node is a triangular system, solved by substitution."""
        size = len(arrivals)
        plain = (~self.components.in_loop).nonzero()[0]
        entries = [(plain, plain, np.ones(len(plain)))]
        with np.errstate(all="ignore"):
            for members in self.tables_of(self.components.loop_sizes.nonzero()[0]):
                table = np.broadcast_arrays(members[:, :, None], members[:, None, :], self.visits_matrices(members))
                entries.append((table[0].ravel(), table[1].ravel(), table[2].ravel()))
        entered, visited, times = map(np.concatenate, zip(*entries, strict=True))
        within = sparse.csr_array((times, (entered, visited)), (size, size))
        leaving = sparse.csr_array(
            (self.moves.data * self.components.leaves, self.moves.indices, self.moves.indptr), (size, size)
        )
        order = (-self.components.labels).argsort(kind="stable")
        onward = (within @ leaving)[order][:, order]
        entering = np.empty(size)
        entering[order] = linalg.spsolve_triangular(-onward.T, arrivals[order], unit_diagonal=True, overwrite_A=True)
        return np.asarray(entering @ within)

    def tables_of(self, loops: Array) -> Iterator[Array]:
        """These leaders' loops, as tables of loop × member. Small ones of one size are solved together."""
        components = self.components
        for size in distinct(components.loop_sizes[loops]).tolist() if len(loops) else ():
            firsts = components.first_members[loops[components.loop_sizes[loops] == size]]
            at_once = _NUMBERS_AT_ONCE // size**2 if size <= BLOCK else 1
            for start in range(0, len(firsts), at_once):
                yield components.members[firsts[start : start + at_once, None] + np.arange(size)]

    def _visits_within(self, members: Array, arrivals: Array) -> Array:
        if members.shape[1] <= BLOCK:
            return (arrivals[:, None, :] @ self.visits_matrices(members))[:, 0]
        return self._large_loop(members[0]).visits(arrivals[0])

    def _values_within(self, members: Array, gains: Array) -> Array:
        if members.shape[1] <= BLOCK:
            return (self.visits_matrices(members) @ gains[:, :, None])[:, :, 0]
        return self._large_loop(members[0]).values(gains[0])

    def _large_loop(self, members: Array) -> LargeLoop:
        if (leader := members[0]) not in self._large_loops:
            sources, targets, weights, exits = self._within(members)
            within = sparse.csr_array((weights, (sources, targets)), (len(members),) * 2)
            self._large_loops[leader] = LargeLoop(within, exits, members.searchsorted(self.graph.layers))
        return self._large_loops[leader]

    def visits_matrices(self, members: Array) -> Array:
        """Loop × member × member, for small loops: how often entering at the one visits the other."""
        loops, size = members.shape
        sources, targets, weights, exits = self._within(members.ravel())
        dense = np.zeros((members.size, size))
        dense[sources, targets] = weights
        return visits_matrix(dense.reshape(loops, size, size), exits.reshape(loops, size))

    def _within(self, nodes: Array) -> tuple[Array, Array, Array, Array]:
        """The sources, targets and weights of the moves that stay in these nodes' loops, and each one's way out."""
        moves = self.components.moves_from(nodes)
        sources = np.arange(len(nodes), dtype=np.int32).repeat(self.components.move_counts[nodes])
        weights, leaves = self.moves.data[moves], self.components.leaves[moves]
        exits = np.bincount(sources[leaves], weights[leaves], len(nodes))
        return sources[~leaves], self._places[self.moves.indices[moves[~leaves]]], weights[~leaves], exits

    @cached_property
    def _places(self) -> Array:
        """Each node's place among the members of its loop."""
        components = self.components
        places = np.empty(len(components.leader), np.int32)
        places[components.members] = unroll(components.loop_sizes)[1]
        return places


def finite(amounts: Array) -> Array:
    if not np.isfinite(amounts).all():
        raise ConfigError("this rule all but never ends: it lasts more than 1e300 rounds on average.")
    return amounts
