"""Best play among nodes that lead back to one another, where the value of every way out is known.

It starts from any play that ends, works out exactly what that is worth, and takes every better option, until there is
none. A change by one player, for the better, never makes play endless, so each play on the way can be valued. Changing
for both at once is quicker, but can go round in circles, so in time they take turns: the opponent first, to the end.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from dicesweep.common import limits
from dicesweep.common.arrays import Array, sums_before
from dicesweep.solve.choices.decisions import DICE, OPPONENT, PLAYER, Decisions, Weighed, groups_of, links
from dicesweep.solve.choices.evaluation import values_under

_CHANGES_AT_ONCE = 20
_WORTH_SETTING_APART = 0.75
_MOST_NUDGES = 200
_SECONDS_PER_PLAY, _SECONDS_PER_MOVE = 1e-3, 2e-7


class NoWayOutError(Exception):
    """From this node, no play can reach an end."""

    def __init__(self, node: int) -> None:
        self.node = node


class StallingError(NoWayOutError):
    """From this node, a player does best by never letting the game end."""


class Loops:
    """Its own nodes are numbered from 0. After them comes one for each move that leaves, holding that move's value.

    A *play* is the move that is taken at each of the `choices`.
    """

    def __init__(self, whole: Decisions, nodes: Array, values: Array, group: Array) -> None:
        """`group` tells the loops apart. None leads to another."""
        self.nodes, self.size, self.group = nodes, len(nodes), group[nodes]
        moves = whole.moves_from(nodes)
        targets = whole.places_among(nodes, outer := whole.targets[moves])
        leaving = (targets < 0).nonzero()[0]
        targets[leaving] = self.size + np.arange(len(leaving))
        self.given = np.concatenate([np.zeros(self.size), values[outer[leaving]]])
        first_moves = sums_before(whole.counts[nodes])
        game = Decisions(
            first_moves, targets, whole.weights[moves], whole.mover[nodes], whole.reward[nodes], whole.noise
        )
        self.game, self.choices = game, (game.mover != DICE).nonzero()[0]
        self.rolled_moves = moves = game.moves_from((game.mover == DICE).nonzero()[0])
        self.rolled_weights, self.rolled_targets = game.weights[moves], targets[moves]
        self.first_rolled = sums_before(game.counts * (game.mover == DICE)).astype(np.int32)
        self.seconds = 0.0

    def solve(self, stalling_counts: bool) -> tuple[Array, Array]:
        """Each node's value, and the place among its moves of the one that is taken."""
        play = self._any_play_that_ends()
        play, values = self._improved(play, self._values(play))
        if len(self.choices):
            options = self.game.options_at(self.choices, values)
            if stalling_counts:
                for player in (PLAYER, OPPONENT):
                    self._refuse_stalling(player, options)
            if ((preferred := self._first_of_ties(play, options)) != play).any():
                play, values = preferred, self._values(preferred)
        places = np.zeros(self.size, np.int32)
        places[self.choices] = play - self.game.first_moves[self.choices]
        return values[: self.size], places

    def _next_on_the_way_out(self, moves: Array) -> Array:
        """Per node: the next on a shortest way out by these moves, `size` if that is outside, or less than 0."""
        backwards = links(self.game.targets[moves].clip(max=self.size), self.game.sources[moves], self.size + 1)
        return np.asarray(csgraph.breadth_first_order(backwards, self.size)[1][: self.size])

    def _stuck(self, play: Array) -> Array:
        """The nodes from which this play never gets out."""
        return (self._next_on_the_way_out(np.concatenate([self.rolled_moves, play])) < 0).nonzero()[0]

    def _any_play_that_ends(self) -> Array:
        game = self.game
        onward = self._next_on_the_way_out(np.arange(len(game.targets)))
        if len(trapped := (onward < 0).nonzero()[0]):
            raise NoWayOutError(int(self.nodes[trapped[0]]))
        if not len(self.choices):
            return self.choices
        options = game.options_at(self.choices, self.given)
        return options.first(game.targets[options.moves].clip(max=self.size) == onward[game.sources[options.moves]])

    def _improved(self, play: Array, values: Array, changes: int = 0) -> tuple[Array, Array]:
        movers = self.game.mover[self.choices]
        while len(self.choices):
            options = self.game.options_at(self.choices, values)
            can_gain = values[self.game.targets[play]] * movers < options.good_enough()
            if not can_gain.any():
                break
            unsettled = np.isin(self.group, self.group[self.choices[can_gain]]).nonzero()[0]
            if len(unsettled) < _WORTH_SETTING_APART * self.size:
                return self._improved_among(unsettled, play, values, changes)
            both = len(np.unique(movers[can_gain])) > 1
            if both and changes >= _CHANGES_AT_ONCE:
                can_gain, both = can_gain & (movers == OPPONENT), False
            better = np.where(can_gain, options.first(options.worths == options.best.repeat(options.counts)), play)
            try:
                play, values, changes = better, self._values(better), changes + 1
            except StallingError:
                if not both:
                    raise
                changes = _CHANGES_AT_ONCE
        return play, values

    def _improved_among(self, nodes: Array, play: Array, values: Array, changes: int) -> tuple[Array, Array]:
        """Goes on with just these nodes' loops, as the others are settled."""
        part = Loops(self.game, nodes, values, self.group)
        part.nodes, part.seconds = self.nodes[nodes], self.seconds
        own = self.choices.searchsorted(nodes[part.choices])
        shift = self.game.first_moves[nodes[part.choices]] - part.game.first_moves[part.choices]
        part_values = np.concatenate([values[nodes], part.given[part.size :]])
        part_play, part_values = part._improved(play[own] - shift, part_values, changes)
        play[own], values[nodes] = part_play + shift, part_values[: part.size]
        return play, values

    def _values(self, play: Array) -> Array:
        """What each node is worth under a play. Only the dice's nodes are unknowns: a choice is just what it picks."""
        game = self.game
        self.seconds += _SECONDS_PER_PLAY + _SECONDS_PER_MOVE * len(game.targets)
        limits.afford_seconds(self.seconds)
        leads_to = np.arange(len(self.given), dtype=np.int32)
        leads_to[self.choices] = game.targets[play]
        is_choice = np.zeros(len(self.given), bool)
        is_choice[self.choices] = True
        for _ in range(len(self.choices).bit_length() + 1):
            if not is_choice[leads_to[self.choices]].any():
                break
            leads_to = leads_to[leads_to]
        else:
            self._refuse_if_stuck(play)
        rolls = self.rolled_weights, leads_to[self.rolled_targets], self.first_rolled
        moves = sparse.csr_array(rolls, (self.size, len(self.given)))
        own = values_under(moves, game.reward, self.given, lambda: self._refuse_if_stuck(play))
        return np.asarray(np.concatenate([own, self.given[self.size :]])[leads_to])

    def _refuse_if_stuck(self, play: Array) -> None:
        if len(stuck := self._stuck(play)):
            raise StallingError(int(self.nodes[stuck[0]]))

    def _refuse_stalling(self, player: int, options: Weighed) -> None:
        """Endless play is worth 0. So a player who stands to lose will keep to any loop that costs nothing."""
        game = self.game
        stalls = np.zeros(self.size, bool)
        stalls[self.choices] = (game.mover[self.choices] == player) & (options.best < -1e-12 * game.noise)
        allowed = np.ones(len(game.targets), bool)
        allowed[options.moves] = options.tied
        ways = np.bincount(game.sources[allowed], minlength=self.size)
        if not (stalls & (ways > 1)).any():
            return
        must_leave = np.arange(len(self.given)) >= self.size
        sources, targets, needed = game.sources[allowed], game.targets[allowed], np.where(stalls, ways, 1)
        while not must_leave.all():
            now = np.bincount(sources[must_leave[targets]], minlength=self.size) >= needed
            if (now == must_leave[: self.size]).all():
                raise StallingError(int(self.nodes[now.argmin()]))
            must_leave[: self.size] = now

    def _first_of_ties(self, ending_play: Array, options: Weighed) -> Array:
        """The first of the best options everywhere. In each loop that this would close, one choice moves on."""
        game, play = self.game, options.first(options.tied)
        if (play == ending_play).all():
            return play
        for _ in range(_MOST_NUDGES):
            if not len(self._stuck(play)):
                return play
            loop = self._closed_loops(play)
            own = loop[game.sources[options.moves]]
            is_later = options.moves > play.repeat(options.counts)
            ways_out = options.first(options.tied & is_later & (own >= 0) & (loop[game.targets[options.moves]] != own))
            if not len(able := (ways_out >= 0).nonzero()[0]):
                break
            able = able[(ways_out - options.moves[options.starts])[able].argsort(kind="stable")]
            nudged = able[np.unique(loop[self.choices[able]], return_index=True)[1]]
            play[nudged] = ways_out[nudged]
        return np.where(np.isin(self.choices, self._stuck(play)), ending_play, play)

    def _closed_loops(self, play: Array) -> Array:
        """Per node: a number for the loop that it lies on and that this play never leaves, or -1."""
        moves = np.concatenate([self.rolled_moves, play])
        sources, targets = self.game.sources[moves], self.game.targets[moves]
        group_count, group = groups_of(links(sources, targets, len(self.given)))
        is_open = np.zeros(group_count, bool)
        is_open[group[sources[group[sources] != group[targets]]]] = True
        is_open[group[self.size :]] = True
        return np.where(is_open[group], -1, group)
