"""Works back from a game's ends to the value of every node, and the best move at each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dicesweep.common.arrays import Array, distinct, starts_of
from dicesweep.solve.choices.decisions import DICE, Decisions, groups_of
from dicesweep.solve.choices.iteration import Loops
from dicesweep.solve.graph.graph import ranges

_CHECKED_TO = 1e-9
_NODES_AT_ONCE = 500_000


class Play(NamedTuple):
    """Per node."""

    values: Array
    moves: Array  # the one that is taken, where a player decides


def best_play(game: Decisions, given: Array, stalling_counts: bool) -> Play:
    """`given` has the values of the nodes with no moves. If `stalling_counts`, play that never ends is worth 0."""
    play = Play(given.copy(), game.first_moves[:-1].copy())
    group = _groups(game)
    for plain, looping in reversed(list(_levels(game, group))):
        if len(rolls := plain[game.mover[plain] == DICE]):
            play.values[rolls] = game.expected(rolls, play.values)
        if len(choices := plain[game.mover[plain] != DICE]):
            options = game.options_at(choices, play.values)
            play.moves[choices] = options.first(options.tied)
            play.values[choices] = play.values[game.targets[play.moves[choices]]]
        if len(looping):
            play.values[looping], places = Loops(game, looping, play.values, group).solve(stalling_counts)
            play.moves[looping] += places
    return play


def _groups(game: Decisions) -> Array:
    size = len(game.mover)
    # Copied, as SciPy sorts each node's moves, and the order of options must be kept.
    joined = sparse.csr_array((game.weights, game.targets, game.first_moves), (size, size), copy=True)
    joined.sum_duplicates()
    return groups_of(joined)[1]


def _levels(game: Decisions, group: Array) -> Iterator[tuple[Array, Array]]:
    """The nodes that have moves, in batches, each split into those that lie on no loop and those that do.

    A move leads to a later batch, unless it is part of a loop.
    """
    into = group[game.targets]
    leaves = into != group[game.sources]
    in_loop = np.zeros(len(group), bool)
    in_loop[game.sources[~leaves]] = True
    waiting = np.bincount(into[leaves], minlength=group.max() + 1)
    members, sizes = group.argsort(kind="stable"), np.bincount(group)
    first_members, ready = starts_of(sizes), (waiting == 0).nonzero()[0]
    while len(ready):
        nodes = members[ranges(first_members[ready], sizes[ready])]
        nodes = nodes[game.counts[nodes] > 0]
        yield nodes[~in_loop[nodes]], np.sort(nodes[in_loop[nodes]])
        moves = game.moves_from(nodes)
        entered = into[moves[leaves[moves]]]
        np.subtract.at(waiting, entered, 1)
        ready = distinct(entered[waiting[entered] == 0])


def first_fault(game: Decisions, play: Play) -> int | None:
    """A node at which some other move does better, or whose value is not what its moves give. There should be none.

    It looks at every node afresh, and takes nothing on trust from how the play was found.
    """
    moving = game.counts.nonzero()[0]
    for nodes in np.array_split(moving, 1 + len(moving) // _NODES_AT_ONCE):
        rolls, choices = nodes[game.mover[nodes] == DICE], nodes[game.mover[nodes] != DICE]
        wrong = [rolls[~alike(play.values[rolls], game.expected(rolls, play.values), game.noise)]] if len(rolls) else []
        if len(choices):
            options, taken = game.options_at(choices, play.values), play.values[game.targets[play.moves[choices]]]
            is_best = taken * game.mover[choices] >= options.good_enough(_CHECKED_TO)
            wrong.insert(0, choices[~(is_best & alike(play.values[choices], taken, game.noise))])
        if wrong and len(faults := np.concatenate(wrong)):
            return int(faults[0])
    return None


def alike(first: Array, second: Array, noise: float, within: float = _CHECKED_TO) -> Array:
    scale = np.maximum(np.maximum(np.abs(first), np.abs(second)), noise)
    return np.asarray(np.abs(first - second) <= within * scale + 1e-300)
