"""Backward induction: works back from a game's ends to the value of every node, and the best move at each.

It takes the strongly connected components from the last to the first, so whatever a node leads to is valued before it
is, unless both lie on one loop. Those are left to policy iteration.
"""

from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.solve.choices.decisions import DICE, TURN, Decisions, in_parts
from dicesweep.solve.choices.iteration import NoWayOutError, PolicyIteration
from dicesweep.solve.choices.turns.table import UnsuitedError
from dicesweep.solve.graph.components import Components

_CHECKED_TO = 1e-9


class Play(NamedTuple):
    """A way to play from every node, and what it is worth."""

    values: Array  # per node
    moves: Array  # per node: the one that is taken, where a player decides


def best_play(game: Decisions, given: Array, stalling_counts: bool, stages: int) -> Play:
    """The value of every node, and the best move at each choice.

    `given` has an entry per node, of which only those of the nodes with no moves are read. If `stalling_counts`, play
    that never ends is worth 0, and a game in which a player would prefer that is refused. `stages` is at least the
    number in a round, which is how far a move may be shortened past nodes that have just one way on.
    """
    smaller, kept, stand_ins = game.with_shortcuts(stages)
    try:
        play = _worked_back(smaller, given[kept], stalling_counts)
    except NoWayOutError as error:
        raise type(error)(int(kept[error.node])) from None
    moves = game.first_moves[:-1].copy()
    moves[kept] += play.moves - smaller.first_moves[:-1]
    return Play(play.values.take(stand_ins), moves)


def _worked_back(game: Decisions, given: Array, stalling_counts: bool) -> Play:
    play = Play(given, game.first_moves[:-1].copy())
    component, levels = _levels(game)
    if game.turn_values and any(len(looping) for _, looping in levels):
        raise UnsuitedError  # policy iteration needs every move of a loop to be listed
    for plain, looping in reversed(levels):
        if game.turn_values and len(turns := plain[game.mover[plain] == TURN]):
            play.values[turns] = game.reward[turns] + game.turn_values(turns, play.values)
        if len(rolls := plain[game.mover[plain] == DICE]):
            play.values[rolls] = game.expected(rolls, play.values)
        if len(choices := game.choices_among(plain)):
            options = game.options_at(choices, play.values)
            play.moves[choices] = options.first(options.tied)
            play.values[choices] = play.values[game.targets[play.moves[choices]]]
        if len(looping):
            play.values[looping], places = PolicyIteration(game, looping, play.values, component).solve(stalling_counts)
            play.moves[looping] += places
    return play


def _levels(game: Decisions) -> tuple[Array, list[tuple[Array, Array]]]:
    """Each node's strongly connected component, and the nodes with moves, in levels that lead only to later levels.

    Each level is a pair: its nodes that lie on no loop, and those that do. These are not the explorer's levels.
    """
    moves = game.moves.copy()  # as SciPy sorts each node's moves, and the order of options must be kept
    moves.sum_duplicates()
    components = Components(moves)
    del moves
    moving = (nodes[game.counts[nodes] > 0] for nodes, *_ in components.levels())
    in_loop = components.in_loop
    return components.leader, [(nodes[~in_loop[nodes]], nodes[in_loop[nodes]]) for nodes in moving]


def first_fault(game: Decisions, play: Play) -> int | None:
    """A node at which some other move does better, or whose value is not what its moves give. There should be none.

    This is Bellman's equation. It looks at every node afresh, and trusts nothing of how the play was found.
    """
    values, rolls = play.values, ((game.mover == DICE) & (game.counts > 0)).nonzero()[0]
    means = game.reward + game.moves @ values
    faults = []
    for nodes in in_parts(game.choices):
        options, taken = game.options_at(nodes, values), values.take(game.targets[play.moves[nodes]])
        is_best = taken * game.mover[nodes] >= options.good_enough(_CHECKED_TO)
        faults.append(nodes[~(is_best & alike(values[nodes], taken, game.noise))])
    faults += [nodes[~alike(values[nodes], means[nodes], game.noise)] for nodes in in_parts(rolls)]
    return next((int(nodes[0]) for nodes in faults if len(nodes)), None)


def alike(first: Array, second: Array, noise: float, within: float = _CHECKED_TO) -> Array:
    """Whether two values differ by no more than the share `within` of the larger, or of the noise."""
    scale = np.maximum(np.maximum(np.abs(first), np.abs(second)), noise)
    return np.asarray(np.abs(first - second) <= within * scale + 1e-300)
