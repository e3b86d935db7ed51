"""What the player gains at each end of a game and on the way there, and what the unexplored states may be worth."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, segment_sums
from dicesweep.language.rules.goal import Goal
from dicesweep.solve.choices.game import ChoosingGame
from dicesweep.solve.choices.turns.stage import TurnStage
from dicesweep.solve.graph.graph import Graph


class Payoffs(NamedTuple):
    """The player wants these high, so a goal to minimise has its sign turned."""

    ends: Array  # per end: the mean of the goal there
    rewards: Array  # per node: what passing through it adds to the goal
    noise: float  # the size of a typical payoff, if gains and losses can cancel, and else 0
    least_beyond: float  # the least that an unexplored state can be worth
    most_beyond: float
    origin: int = 0  # add it to a value for the true one. It is 1 or -1 for a chance that is counted by failure


def payoffs_of(game: ChoosingGame, graph: Graph, goal: Goal, by_failure: bool = False) -> Payoffs:
    """A chance that is all but sure is counted `by_failure`, down from 1, or rounding would hide the best option."""
    origin = int(by_failure)
    means, sizes = _means(game, graph, goal, origin)
    ends, rewards = goal.sign * means, np.zeros(len(graph.cell), np.int8)
    if goal.output.is_chance:
        least, most = sorted(goal.sign * (chance - origin) for chance in (0, 1))
    elif goal.counts_rounds:
        rewards[graph.states] = goal.sign
        least, most = sorted((0, goal.sign * limits.LEVELS))
    elif goal.output.name in game.totals:
        if goal.output.name in graph.rewards:
            means = rewards = goal.sign * graph.mean_rewards(goal.output.name)
        elif isinstance(game.turn, TurnStage):  # which adds to the goal itself
            means = goal.sign * game.turn.extreme_rewards
        sizes = np.abs(means)
        least, most = limits.LEVELS * means.min(initial=0), limits.LEVELS * means.max(initial=0)
    else:
        least, most = _range_of_late_ends(graph, ends)
    return Payoffs(ends, rewards, _noise(means, sizes), least, most, goal.sign * origin)


def _means(game: ChoosingGame, graph: Graph, goal: Goal, origin: int) -> tuple[Array, Array]:
    """Per end: the mean of the goal, and that of its size."""
    if goal.output.name not in game.measures or not len(graph.endings):
        reached = (graph.endings == goal.ending) - float(origin)
        return reached, np.abs(reached)
    means, sizes = [], []
    for part in game.measures[goal.output.name].in_parts(graph.end_states, {}):
        weighted = part.weights * (part.reached[1] - origin)
        means.append(segment_sums(weighted, part.counts))
        sizes.append(segment_sums(np.abs(weighted), part.counts))
    return np.concatenate(means), np.concatenate(sizes)


def _noise(means: Array, sizes: Array) -> float:
    """The size of a typical payoff, if gains and losses can cancel between ends or within one, and else 0."""
    has_both = ((means > 0).any() and (means < 0).any()) or (sizes > np.abs(means)).any()
    return float(np.median(sizes[sizes > 0])) if has_both else 0.0


def _range_of_late_ends(graph: Graph, ends: Array) -> tuple[int, int]:
    """Nothing bounds a measure. It is taken to keep near the last quarter of the ends that were met."""
    targets = graph.targets[graph.first_moves[(graph.layers[-2] + 3 * graph.layers[-1]) // 4] :]
    late = ends[targets[targets >= graph.layers[-1]] - graph.layers[-1]]
    if not len(late):
        return -limits.NUMBER, limits.NUMBER
    width = int(np.ptp(late)) + 2
    return int(late.min()) - width, int(late.max()) + width
