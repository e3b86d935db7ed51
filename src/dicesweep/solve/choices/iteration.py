"""Policy iteration: best play among nodes that lead back to one another, once the value of every way out is known.

Start from any policy that ends. Work out exactly what it is worth. Switch to every option that is then better, and
repeat until there is none. A change by one player, for the better, never makes play endless unless stalling pays, so
each policy on the way can be valued. Changing for both players at once is quicker, but can go round in circles. So in
time they take turns, as in Hoffman and Karp's method: the player waits until the opponent has found their best reply.

One side may stall against a poor policy of the other's, as a thief can outrun a guard who wanders. That proves nothing,
so it begins again from a policy that ends the game whatever that side does, if there is one.
"""

from contextlib import suppress

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.solve import costs
from dicesweep.solve.choices.decisions import DICE, OPPONENT, PLAYER, Decisions, RatedOptions
from dicesweep.solve.choices.evaluation import Evaluation
from dicesweep.solve.graph.components import Components, adjacency

_CHANGES_AT_ONCE = 20  # how often both players may change together
_WORTH_SETTING_APART = 0.75  # once under this share of the nodes can still improve, the rest are left out
_MOST_NUDGES = 200  # attempts to open the loops that ties have closed


class NoWayOutError(Exception):
    """From this node, no play can reach an end."""

    def __init__(self, node: int) -> None:
        self.node = node


class StallingError(NoWayOutError):
    """From this node, a player does best by never letting the game end."""


class PolicyIteration:
    """Solves several loops side by side, as a small game of their own.

    Its nodes are numbered from 0. After them comes one for each move that leaves, holding that move's value.

    A *policy* is the move that is taken at each of the `choices`.
    """

    def __init__(self, whole: Decisions, nodes: Array, values: Array, leader: Array) -> None:
        """`nodes` are those of some loops, none of which leads to another. `leader` has each loop's first node."""
        self.nodes, self.size = nodes, len(nodes)
        self.leader = whole.places_among(nodes, leader[nodes])
        own = whole.moves[nodes]
        targets = whole.places_among(nodes, own.indices)
        leaving = (targets < 0).nonzero()[0]
        targets[leaving] = self.size + np.arange(len(leaving))
        self.given = np.concatenate([np.zeros(self.size), values.take(own.indices[leaving])])
        moves = sparse.csr_array((own.data, targets, own.indptr), (self.size, len(self.given)))
        self.game = game = Decisions(moves, whole.mover[nodes], whole.reward[nodes], whole.noise)
        self.choices, self.rolls = game.choices, (game.mover == DICE).nonzero()[0]
        self.evaluation = Evaluation(self.rolls, moves[self.rolls], game.reward[self.rolls], self.given)
        self.is_choice = np.zeros(len(self.given), bool)
        self.is_choice[self.choices] = True
        self.movers = game.mover[self.choices].astype(float)
        self.option_moves, self.option_counts = game.moves_from(self.choices), game.counts[self.choices].astype(np.intp)
        self.option_targets = targets[self.option_moves].astype(np.intp)
        self.option_movers = self.movers.repeat(self.option_counts)
        self.seconds = 0.0
        self.waiting = PLAYER  # the side that waits for the other's best reply, once they take turns

    def solve(self, stalling_counts: bool) -> tuple[Array, Array]:
        """Each node's value, and the place among its moves of the one that is taken."""
        policy = self._any_policy_that_ends()
        values = self._values(policy)
        if len(self.choices):
            policy, values = self._best(policy, values)
            options = self._options(values)
            if stalling_counts:
                for player in (PLAYER, OPPONENT):
                    self._refuse_stalling(player, options)
            if ((preferred := self._first_of_ties(policy, options)) != policy).any():
                policy, values = preferred, self._values(preferred)
        places = np.zeros(self.size, np.int32)
        places[self.choices] = policy - self.game.first_moves[self.choices]
        return values[: self.size], places

    def _options(self, values: Array) -> RatedOptions:
        worths = values[self.option_targets] * self.option_movers
        return RatedOptions(self.option_moves, self.option_counts, worths, self.game.noise)

    def _moves_under(self, policy: Array) -> sparse.csr_array:
        """Node × target, over all the nodes: 1 or more where a move is left once the policy is fixed."""
        moves = np.concatenate([self.game.moves_from(self.rolls), policy])
        return adjacency(self.game.sources[moves], self.game.targets[moves], len(self.given))

    def _next_on_the_way_out(self, moves: sparse.csr_array) -> Array:
        """Per node: the next on a shortest way out by these moves, `size` if that is outside, or less than 0."""
        arrays = moves.data, np.minimum(moves.indices, self.size), np.append(moves.indptr, moves.indptr[-1])
        backwards = sparse.csc_array(arrays, (self.size + 1, self.size + 1))
        return np.asarray(csgraph.breadth_first_order(backwards, self.size)[1][: self.size])

    def _never_leaving(self, policy: Array) -> Array:
        """The nodes from which this policy never gets out."""
        return (self._next_on_the_way_out(self._moves_under(policy)[: self.size]) < 0).nonzero()[0]

    def _any_policy_that_ends(self) -> Array:
        """Each choice takes its first step on a shortest way out."""
        onward = self._next_on_the_way_out(self.game.moves)
        if len(trapped := (onward < 0).nonzero()[0]):
            raise NoWayOutError(int(self.nodes[trapped[0]]))
        is_on_the_way = self.option_targets.clip(max=self.size) == onward[self.choices].repeat(self.option_counts)
        return self._options(self.given).first(is_on_the_way)

    def _best(self, policy: Array, values: Array) -> tuple[Array, Array]:
        """The best policy and its values. Raises `StallingError` only if neither side can keep the other from it."""
        try:
            return self._improved(policy, values)
        except StallingError:
            for side in (PLAYER, OPPONENT) if self.movers.min() < self.movers.max() else ():
                if (forcing := self._policy_that_forces_an_end(side)) is not None:
                    self.waiting = side
                    with suppress(StallingError):
                        return self._improved(forcing, self._values(forcing), _CHANGES_AT_ONCE)
            raise

    def _policy_that_forces_an_end(self, side: int) -> Array | None:
        """One that ends from every node, whichever options the other side takes in place of its own."""
        steps = self._steps_to_leave(np.ones(len(self.game.targets), bool), stalls=self.game.mover == -side)
        if np.isinf(steps).any():
            return None
        is_nearer = steps[self.option_targets] < steps[self.choices].repeat(self.option_counts)
        return self._options(self.given).first(is_nearer)

    def _steps_to_leave(self, allowed: Array, stalls: Array) -> Array:
        """Per node: in how many of the `allowed` moves play may leave, or infinity. This is the attractor of the exits.

        A node that `stalls` takes its worst move for that, and any other its best.
        """
        sources, targets = self.game.sources[allowed], self.game.targets[allowed]
        needed = np.where(stalls, np.bincount(sources, minlength=self.size), 1)
        steps = np.where(np.arange(len(self.given)) < self.size, np.inf, 0)
        for step in range(1, self.size + 1):
            can_leave = np.isfinite(steps)
            ways = np.bincount(sources[can_leave[targets]], minlength=self.size)
            if not len(new := ((ways >= needed) & ~can_leave[: self.size]).nonzero()[0]):
                break
            steps[new] = step
        return steps

    def _improved(self, policy: Array, values: Array, changes: int = 0) -> tuple[Array, Array]:
        """The best policy and its values, from any policy that ends and the values of that.

        `changes` counts the improvements so far. From `_CHANGES_AT_ONCE` on, the two players take turns.
        """
        while True:
            options = self._options(values)
            can_gain = values.take(self.game.targets[policy]) * self.movers < options.good_enough()
            if not len(gaining := can_gain.nonzero()[0]):
                return policy, values
            is_unsettled = np.zeros(self.size, bool)  # per leader
            is_unsettled[self.leader[self.choices[gaining]]] = True
            unsettled = is_unsettled.take(self.leader).nonzero()[0]
            if len(unsettled) < _WORTH_SETTING_APART * self.size:
                return self._improved_among(unsettled, policy, values, changes)
            both = self.movers[gaining].min() < self.movers[gaining].max()
            if both and changes >= _CHANGES_AT_ONCE:
                can_gain, both = can_gain & (self.movers != self.waiting), False
            better = np.where(can_gain, options.first(options.worths == options.best[options.owners]), policy)
            try:
                policy, values, changes = better, self._values(better), changes + 1
            except StallingError:
                if not both:
                    raise
                changes = _CHANGES_AT_ONCE

    def _improved_among(self, nodes: Array, policy: Array, values: Array, changes: int) -> tuple[Array, Array]:
        """Like `_improved`, but it works only on these nodes, as the other loops have their best policy already."""
        part = PolicyIteration(self.game, nodes, values, self.leader)
        part.nodes, part.seconds, part.waiting = self.nodes[nodes], self.seconds, self.waiting
        own = self.game.places_among(self.choices, nodes[part.choices])
        shift = self.game.first_moves[nodes[part.choices]] - part.game.first_moves[part.choices]
        part_values = np.concatenate([values[nodes], part.given[part.size :]])
        part_policy, part_values = part._improved(policy[own] - shift, part_values, changes)
        policy[own], values[nodes] = part_policy + shift, part_values[: part.size]
        return policy, values

    def _values(self, policy: Array) -> Array:
        """What each node is worth under a policy. Only the rolls are unknowns: a choice is worth what it picks."""
        game = self.game
        self.seconds += costs.evaluating_a_policy(len(game.targets))
        limits.afford_seconds(self.seconds)
        leads_to = np.arange(len(self.given))
        leads_to[self.choices] = picked = game.targets[policy].astype(np.intp)
        for _ in range(len(self.choices).bit_length() + 1):  # pointer jumping, as one choice may lead to another
            if not self.is_choice[picked].any():
                break
            leads_to[self.choices] = picked = leads_to[picked]
        else:
            self._refuse_if_stuck(policy)
        return self.evaluation.values(leads_to, lambda: self._refuse_if_stuck(policy))

    def _refuse_if_stuck(self, policy: Array) -> None:
        if len(stuck := self._never_leaving(policy)):
            raise StallingError(int(self.nodes[stuck[0]]))

    def _refuse_stalling(self, player: int, options: RatedOptions) -> None:
        """Raise `StallingError` if this player does better by never letting the game end.

        Endless play is worth 0, so a player who stands to lose would keep to any loop that costs nothing.
        """
        game = self.game
        would_stall = (self.movers == player) & (options.best < -1e-12 * game.noise)
        if not (would_stall & (options.count(options.tied) > 1)).any():
            return
        stalls, allowed = np.zeros(self.size, bool), np.ones(len(game.targets), bool)
        stalls[self.choices], allowed[options.moves] = would_stall, options.tied
        if np.isinf(steps := self._steps_to_leave(allowed, stalls)).any():
            raise StallingError(int(self.nodes[steps.argmax()]))

    def _first_of_ties(self, ending_policy: Array, options: RatedOptions) -> Array:
        """Of equally good options, the first listed, unless that would keep the game from ending.

        Passing may be as good as playing, but a player who always passes never finishes. So wherever the first options
        form a loop with no way out, one choice on it takes a later option that is as good, and that leaves the loop.
        """
        game, policy = self.game, options.first(options.tied)
        if (policy == ending_policy).all():
            return policy
        for _ in range(_MOST_NUDGES):
            if not len(self._never_leaving(policy)):
                return policy
            loop = self._closed_loops(policy)
            own = loop[game.sources[options.moves]]  # per option: the loop that its choice lies on
            is_later = options.moves > policy.repeat(options.counts)
            ways_out = options.first(options.tied & is_later & (own >= 0) & (loop[game.targets[options.moves]] != own))
            if not len(able := (ways_out >= 0).nonzero()[0]):
                break
            # On each loop, change the one choice whose way out comes earliest in its list of options.
            able = able[(ways_out - game.first_moves[self.choices])[able].argsort(kind="stable")]
            nudged = able[np.unique(loop[self.choices[able]], return_index=True)[1]]
            policy[nudged] = ways_out[nudged]
        return np.where(np.isin(self.choices, self._never_leaving(policy)), ending_policy, policy)

    def _closed_loops(self, policy: Array) -> Array:
        """Per node: a number for the loop that it lies on and that this policy never leaves, or -1."""
        components = Components(self._moves_under(policy))
        return np.where(components.in_closed_loop(), components.leader, -1)
