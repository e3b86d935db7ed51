"""A game with choices as a graph, at each node of which the dice decide or a player does."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dicesweep.common.arrays import Array, starts_of, sums_before
from dicesweep.common.limits import ROUNDING
from dicesweep.solve.graph.graph import ranges

DICE, PLAYER, OPPONENT = 0, 1, -1  # who decides at a node. A value times this is its worth to whoever picks there
TURN = 2  # a whole shared turn (see `turns`) is played from the node, and its moves lead to wherever that can end


@dataclass(frozen=True)
class Decisions:
    """A node's *value* is the mean of the goal from there on. The player wants it high, and the opponent low.

    The moves are laid out as in a `Graph`. A node with no moves, such as an end, has a value that is given.
    """

    first_moves: Array  # per node, and last of all the number of moves
    targets: Array  # per move
    weights: Array  # per move: its chance, or 1 for an option
    mover: Array  # per node: DICE, PLAYER, OPPONENT or TURN
    reward: Array  # per node: what passing through it adds to the value
    noise: float = 0.0  # a typical payoff, if gains and losses can cancel: a value is only sure to within its rounding
    turn_values: Callable[[Array, Array], Array] | None = None  # of some TURN nodes, from the values of all nodes

    @cached_property
    def counts(self) -> Array:
        return np.diff(self.first_moves)

    @cached_property
    def sources(self) -> Array:
        """Per move: the node that it leaves."""
        return np.arange(len(self.mover), dtype=np.int32).repeat(self.counts)

    def choices_among(self, nodes: Array) -> Array:
        return nodes[np.abs(self.mover[nodes]) == PLAYER]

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
        """The value of some nodes at which dice are rolled: the mean of their targets' values, and the reward."""
        moves = self.moves_from(nodes)
        worths = self.weights[moves] * values[self.targets[moves]]
        return np.asarray(self.reward[nodes] + np.add.reduceat(worths, starts_of(self.counts[nodes])))

    def options_at(self, nodes: Array, values: Array) -> RatedOptions:
        moves, counts = self.moves_from(nodes), self.counts[nodes]
        return RatedOptions(moves, counts, values[self.targets[moves]] * self.mover[nodes].repeat(counts), self.noise)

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
            onward = onward[onward]
        is_kept = np.zeros(len(onward), bool)
        is_kept[onward] = True
        kept, stand_ins = is_kept.nonzero()[0], (is_kept.cumsum(dtype=np.int32) - 1)[onward]
        moves, first_moves = is_kept.repeat(self.counts), sums_before(self.counts[kept]).astype(np.int32)
        arrays = first_moves, stand_ins[self.targets[moves]], self.weights[moves], self.mover[kept], self.reward[kept]
        return Decisions(*arrays, self.noise), kept, stand_ins


class RatedOptions:
    """The options at some nodes, one node's after another's. An option's *worth* is its value to whoever picks."""

    def __init__(self, moves: Array, counts: Array, worths: Array, noise: float) -> None:
        self.moves, self.counts, self.worths, self.noise = moves, counts, worths, noise
        self.starts = starts_of(counts)
        self.best = np.maximum.reduceat(worths, self.starts)

    def good_enough(self, within: float = ROUNDING) -> Array:
        """Per node: the least worth that ties with the best."""
        return np.asarray(self.best - tying_margin(self.best, self.noise, within))

    @cached_property
    def tied(self) -> Array:
        """Per option: whether it is as good as any."""
        return self.worths >= self.good_enough().repeat(self.counts)

    def first(self, marked: Array) -> Array:
        """Per node: the first of its moves that is marked, or -1."""
        first = np.minimum.reduceat(np.where(marked, self.moves, np.iinfo(np.int64).max), self.starts)
        return np.where(first == np.iinfo(np.int64).max, -1, first)


def tying_margin(best: Array, noise: float, within: float = ROUNDING) -> Array:
    """How far an option may fall short of the best value, and still be as good."""
    return np.asarray(within * np.maximum(np.abs(best), noise) + np.finfo(float).tiny)
