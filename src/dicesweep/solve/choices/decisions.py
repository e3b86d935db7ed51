"""A game with choices as a graph, at each node of which the dice decide or a player does."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # it loads `sparse` when that is first used, which planning a run never does

from dicesweep.common.arrays import Array, starts_of
from dicesweep.common.limits import ROUNDING
from dicesweep.solve.graph.graph import ranges

DICE, PLAYER, OPPONENT = 0, 1, -1  # who decides at a node. A value times this is its worth to whoever picks there
TURN = 2  # a whole shared turn (see `turns`) is played from the node, and its moves lead to wherever that can end

_NODES_AT_ONCE = 20_000


@dataclass(frozen=True)
class Decisions:
    """A node's *value* is the mean of the goal from there on. The player wants it high, and the opponent low.

    A node with no moves, such as an end, has a value that is given.
    """

    moves: scipy.sparse.csr_array  # node × target: the move's chance, or 1 for an option. Options keep their order
    mover: Array  # per node: DICE, PLAYER, OPPONENT or TURN
    reward: Array  # per node: what passing through it adds to the value
    noise: float = 0.0  # a typical payoff, if gains and losses can cancel: a value is only sure to within its rounding
    turn_values: Callable[[Array, Array], Array] | None = None  # of some TURN nodes, from the values of all nodes

    @property
    def first_moves(self) -> Array:
        """Per node, and last of all the number of moves."""
        return np.asarray(self.moves.indptr)

    @property
    def targets(self) -> Array:
        """Per move."""
        return np.asarray(self.moves.indices)

    @cached_property
    def counts(self) -> Array:
        return np.diff(self.first_moves)

    @cached_property
    def sources(self) -> Array:
        """Per move: the node that it leaves."""
        return np.arange(len(self.mover), dtype=np.int32).repeat(self.counts)

    @cached_property
    def choices(self) -> Array:
        """The nodes at which someone picks."""
        return (np.abs(self.mover) == PLAYER).nonzero()[0]

    def choices_among(self, nodes: Array) -> Array:
        return nodes[np.abs(self.mover[nodes]) == PLAYER]

    def moves_from(self, nodes: Array) -> Array:
        return ranges(self.first_moves[nodes], self.counts[nodes])

    @cached_property
    def _places(self) -> Array:
        return np.full(self.moves.shape[1], -1, np.int32)

    def places_among(self, nodes: Array, some: Array) -> Array:
        """Where each of `some` stands among these nodes, or -1. The table is kept, as searching is far slower."""
        self._places[nodes] = np.arange(len(nodes))
        places = self._places.take(some)
        self._places[nodes] = -1
        return np.asarray(places)

    def expected(self, nodes: Array, values: Array) -> Array:
        """The value of some nodes at which dice are rolled: the mean of their targets' values, and the reward."""
        moves = self.moves_from(nodes)
        worths = self.moves.data[moves] * values[self.targets[moves]]
        return np.asarray(self.reward[nodes] + np.add.reduceat(worths, starts_of(self.counts[nodes])))

    def options_at(self, nodes: Array, values: Array) -> RatedOptions:
        moves, counts = self.moves_from(nodes), self.counts[nodes]
        worths = values.take(self.targets[moves]) * self.mover[nodes].repeat(counts)
        return RatedOptions(moves, counts, worths, self.noise)

    def with_shortcuts(self, hops: int) -> tuple[Decisions, Array, Array]:
        """A smaller game, whose moves go straight past up to so many nodes that have one way on and no reward.

        Also gives the nodes that it keeps, and for each node of this game, the one of its own that has the same value.
        """
        onward = np.arange(len(self.mover), dtype=np.int32)
        if self.turn_values:  # a turn looks up the very nodes that it leads to
            return self, onward, onward
        idle = ((self.counts == 1) & (self.reward == 0)).nonzero()[0]
        onward[idle] = self.targets[self.first_moves[idle]]
        for _ in range(hops.bit_length()):
            onward = onward.take(onward)
        is_kept = np.zeros(len(onward), bool)
        is_kept[onward] = True
        kept, stand_ins = is_kept.nonzero()[0], (is_kept.cumsum(dtype=np.int32) - 1).take(onward)
        own = self.moves[kept]
        moves = scipy.sparse.csr_array((own.data, stand_ins[own.indices], own.indptr), (len(kept), len(kept)))
        return Decisions(moves, self.mover[kept], self.reward[kept], self.noise), kept, stand_ins


class RatedOptions:
    """The options at some nodes, one node's after another's. An option's *worth* is its value to whoever picks."""

    def __init__(self, moves: Array, counts: Array, worths: Array, noise: float) -> None:
        self.moves, self.counts, self.worths, self.noise = moves, counts, worths, noise
        self.owners = np.arange(len(counts)).repeat(counts)  # per option: the place of its node
        self.best = self.highest(worths)

    def highest(self, amounts: Array) -> Array:
        """Per node: the highest of an amount that each option has. `reduceat` is far slower on few options."""
        highest = np.full(len(self.counts), -np.inf)
        np.maximum.at(highest, self.owners, amounts)
        return highest

    def count(self, marked: Array) -> Array:
        """Per node: how many of its options are marked."""
        return np.bincount(self.owners[marked.nonzero()[0]], minlength=len(self.counts))

    def good_enough(self, within: float = ROUNDING) -> Array:
        """Per node: the least worth that ties with the best."""
        return np.asarray(self.best - tying_margin(self.best, self.noise, within))

    @cached_property
    def tied(self) -> Array:
        """Per option: whether it is as good as any."""
        return self.worths >= self.good_enough().repeat(self.counts)

    def first(self, marked: Array) -> Array:
        """Per node: the first of its moves that is marked, or -1."""
        first, options = np.full(len(self.counts), -1), marked.nonzero()[0][::-1]
        first[self.owners[options]] = self.moves[options]  # of several that are assigned to one place, the last stays
        return first


def in_parts(nodes: Array) -> list[Array]:
    """So few at a time that the work on them stays in the processor's cache."""
    return [nodes[first : first + _NODES_AT_ONCE] for first in range(0, len(nodes), _NODES_AT_ONCE)]


def tying_margin(best: Array, noise: float, within: float = ROUNDING) -> Array:
    """How far an option may fall short of the best value, and still be as good."""
    return np.asarray(within * np.maximum(np.abs(best), noise) + np.finfo(float).tiny)
