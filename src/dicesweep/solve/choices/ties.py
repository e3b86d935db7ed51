"""Options that are equally good on paper, but that can keep a game from ending.

Wasting a round costs nothing, so it ties with the best option. Yet a player who always wastes it never wins.
`iteration` has already broken ties so that the game ends if both sides keep to the policy. This file finds which ties
lie on loops, and makes the game end even if the losing side takes other options that are as good.
"""

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.limits import ROUNDING
from dicesweep.solve.choices.decisions import DICE, Decisions, in_parts
from dicesweep.solve.choices.induction import Play
from dicesweep.solve.graph.components import Components


class Ties:
    """The graph of the moves that best play allows: every roll, and every option that is as good as any."""

    def __init__(self, game: Decisions, play: Play) -> None:
        self.game, self.play = game, play
        self.is_allowed = np.ones(len(game.targets), bool)  # per move
        self.can_loop = np.zeros(len(game.mover), bool)  # per node: it has a tie, and best play can come back to it
        has_tie = np.zeros(len(game.mover), bool)
        for nodes in in_parts(game.choices):
            options = game.options_at(nodes, play.values)
            self.is_allowed[options.moves], has_tie[nodes] = options.tied, options.count(options.tied) > 1
        if has_tie.any():
            allowed = game.sources[self.is_allowed], game.targets[self.is_allowed]
            self.component = Components.of_moves(*allowed, len(game.mover)).leader
            self.can_loop[has_tie] = np.bincount(self.component)[self.component[has_tie]] > 1

    def moves_that_force_an_end(self, origin: float) -> Array:
        """The play's moves, changed where the side that stands to lose could answer them by stalling for ever.

        Endless play is worth 0, and the play's values are counted from `origin`. This grows the attractor of the
        loops' exits: the nodes from which play must be able to leave, whichever tie the losing side takes.
        """
        game, taken = self.game, self.play.moves.copy()
        if not self.can_loop.any():
            return taken
        would_stall = (self.play.values + origin) * game.mover < -ROUNDING * max(game.noise, abs(origin))
        is_held = np.isin(self.component, self.component[would_stall & self.can_loop])
        moves = (self.is_allowed & is_held[game.sources]).nonzero()[0]
        while len(moves):
            sources = game.sources[moves]
            leaves = ~is_held[game.targets[moves]] | (self.component[game.targets[moves]] != self.component[sources])
            is_played = (game.mover[sources] == DICE) | (moves == taken[sources])
            freed = np.setdiff1d(sources[leaves & is_played], sources[~leaves & would_stall[sources]])
            if not len(freed):
                ways_out = moves[leaves & ~would_stall[sources]]
                freed, firsts = np.unique(game.sources[ways_out], return_index=True)
                taken[freed] = ways_out[firsts]
            if not len(freed):
                break
            is_held[freed] = False
            moves = moves[is_held[sources]]
        return taken
