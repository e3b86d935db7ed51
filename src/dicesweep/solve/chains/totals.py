"""The mean and the spread of what a chain adds up over its rounds. It is a Markov reward process.

Working back from the ends gives the mean of all that is still to come at each node. Each move then brings a surprise:
what it adds, and the change in what is to come. The surprises are uncorrelated, so their squares add up to the variance
of the total, and nothing large is subtracted.
"""

import numpy as np

from dicesweep.common.arrays import Array, segment_sums
from dicesweep.common.limits import ROUNDING
from dicesweep.solve.graph.graph import Graph, Rewards
from dicesweep.solve.graph.markov import Markov
from dicesweep.solve.stack import Stack

_NODES_AT_ONCE = 50_000


def mean_and_spread(markov: Markov, visits: Array, name: str) -> Stack:
    graph, moving = markov.graph, slice(markov.graph.layers[-1])
    first_move, rewards = graph.rewards[name]
    gains = graph.mean_rewards(name)
    to_come = markov.values(gains)
    mean = graph.by_cell(graph.start * to_come, moving)
    variance = graph.by_cell(graph.start * (to_come - mean[graph.cell]) ** 2, slice(None))
    variance += graph.by_cell(visits * _squared_surprises(graph, to_come, first_move, rewards), moving)
    # What gains and losses leave of one another may be rounding alone, as may the spread of a total that is sure.
    rounding = ROUNDING / 100 * graph.by_cell(visits * np.abs(gains), moving)
    return Stack.of_moments(*(np.where(np.abs(part) > rounding, part, 0) for part in (mean, np.sqrt(variance))))


def _squared_surprises(graph: Graph, to_come: Array, first_move: int, rewards: Rewards) -> Array:
    """Per node: the mean square of the surprise that its move brings."""
    squares, counts = np.zeros(len(to_come)), np.diff(graph.first_moves)
    for layer, end in zip(graph.layers, graph.layers[1:], strict=False):
        for first in range(layer, end, _NODES_AT_ONCE):
            nodes = slice(first, min(end, first + _NODES_AT_ONCE))
            start, stop = graph.first_moves[[nodes.start, nodes.stop]]
            weights = graph.weights[start:stop]
            surprises = to_come[graph.targets[start:stop]] - to_come[nodes].repeat(counts[nodes])
            spreads = np.zeros(1)
            if first_move <= start < first_move + len(rewards.sums):
                sums, spreads = (part[start - first_move : stop - first_move] for part in rewards)
                surprises += sums / np.where(weights > 0, weights, 1)
            squares[nodes] = segment_sums(weights * surprises**2 + spreads, counts[nodes])
    return squares
