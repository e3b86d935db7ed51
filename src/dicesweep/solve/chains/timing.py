"""In which round a chain ends, found by following it round by round."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dicesweep.common import limits
from dicesweep.common.arrays import Array, merge_rows
from dicesweep.common.errors import TooLargeError
from dicesweep.solve import costs
from dicesweep.solve.chains import window
from dicesweep.solve.graph.graph import Graph, ranges
from dicesweep.solve.graph.markov import Markov
from dicesweep.solve.tails import NEGLIGIBLE

_SHARED_SECONDS = 2  # a batch is followed for as long as its slowest cell lasts, so it must be split before long
_MOST_ROUNDS_BACK = 4_096
_ACCURACY = 1e-15


class Timing(NamedTuple):
    ended: Array  # cell × round × ending, from round 0
    unfinished: Array  # per node: the chance of still being there, in the cells where all that is not negligible


def by_round(markov: Markov, chances: Array, endless: Array) -> Timing:
    """A cell that is `endless` is followed until even the rarest of its `chances`, cell × ending, is complete."""
    graph = markov.graph
    states, cells = graph.layers[1], graph.cell[graph.states].astype(np.intp)
    place = _places(graph)
    stages = stage_matrices(markov)
    seconds = _seconds_per_round(markov, graph.cell_count)
    most = min(limits.TABULATED_ROUNDS, int(limits.SOLVE_SECONDS / seconds))
    enough = _negligible(chances, endless)

    states_of_cell = _states_of_cell(cells, graph.cell_count)
    starting = graph.start.nonzero()[0]
    mass = np.bincount(place[starting], graph.start[starting], states + chances.size)
    ended, playing = [mass[states:].copy()], graph.cell_count
    windows = window.Windows(stages) if markov.is_long else None
    followed = slice(0, states)  # those that `mass` is about
    while True:
        mass = mass[: len(cells)]
        left = states_of_cell @ mass
        if (still_playing := int(np.count_nonzero(left > enough))) < playing:
            mass, playing = mass * (left > enough)[cells], still_playing
        if not playing or len(ended) > most:
            break
        if graph.cell_count > 1 and len(ended) * seconds > _SHARED_SECONDS:
            raise TooLargeError("these cells are too slow to follow together")
        if windows and len(ended) % window.ROUNDS == 1:
            everywhere = np.pad(mass, (followed.start, states - followed.stop))
            followed, stages = windows.around(everywhere.nonzero()[0])
            mass, cells = everywhere[followed], graph.cell[followed]
            states_of_cell = _states_of_cell(cells, graph.cell_count)
        for stage in stages:
            mass = stage @ mass
        ended.append(mass[len(cells) :].copy())
    unfinished = np.zeros(len(place))
    unfinished[followed] = mass * (left > _ACCURACY * endless)[cells]
    return Timing(_by_cell(graph, np.array(ended)), unfinished)


def _states_of_cell(cells: Array, cell_count: int) -> sparse.csr_array:
    """Cell × state: 1 where the state is that cell's."""
    return sparse.csr_array((np.ones(len(cells)), (cells, np.arange(len(cells)))), (cell_count, len(cells)))


def _seconds_per_round(markov: Markov, cell_count: int) -> float:
    return costs.timing_a_round(markov.moves.nnz, len(markov.graph.cell), cell_count)


def share_of_a_batch(markov: Markov, rounds: int) -> float:
    """How near following so many rounds comes to the most that cells may take together."""
    return rounds * _seconds_per_round(markov, markov.graph.cell_count) / _SHARED_SECONDS


def _negligible(chances: Array, endless: Array) -> Array:
    """Per cell: the chance of still playing at which it need be followed no further."""
    rarest = np.where(chances > 0, chances, 1).min(axis=1)
    return np.where(endless, (_ACCURACY * rarest).clip(limits.SMALLEST_CHANCE, NEGLIGIBLE), 0)


def from_each_start(markov: Markov, starts: sparse.csr_array, chances: Array, endless: Array) -> tuple[Array, Array]:
    """As `by_round`, but backwards, for cells that share a graph. `starts` is cell × node.

    Gives cell × round × ending, and whether each cell's rounds are complete.
    """
    graph = markov.graph
    stages = [stage.T for stage in reversed(stage_matrices(markov))]
    seconds = _seconds_per_round(markov, len(chances))
    enough, from_states = _negligible(chances, endless), starts[:, graph.states]
    # The chance of each ending just so many rounds after each state, and last of all that of playing on.
    columns = np.eye(graph.ending_count + 1)
    ahead = columns[[-1]].repeat(graph.layers[1], axis=0)
    at_tallies = np.tile(columns[:-1], (graph.cell_count, 1))
    ended = [starts[:, graph.ends] @ columns[graph.endings, :-1]]
    playing = from_states @ ahead[:, -1] > enough
    while playing.any() and len(ended) <= _MOST_ROUNDS_BACK:
        if len(ended) * seconds > _SHARED_SECONDS:
            raise TooLargeError("these cells are too slow to follow together")
        ahead = np.vstack([ahead, at_tallies * (len(ended) == 1)])
        for stage in stages:
            ahead = stage @ ahead
        now = from_states @ ahead
        ended.append(now[:, :-1] * playing[:, None])
        playing &= now[:, -1] > enough
    return np.stack(ended, axis=1), ~playing


def _by_cell(graph: Graph, ended: Array) -> Array:
    """Cell × round × ending, from round × tally."""
    return ended.reshape(-1, graph.cell_count, graph.ending_count).swapaxes(0, 1)


def _places(graph: Graph) -> Array:
    """Each node's place in its own layer. An end's is the tally of its cell and ending, after all the states."""
    tallies = graph.layers[1] + graph.tallies
    return np.concatenate([*(np.arange(size) for size in np.diff(graph.layers)), tallies], dtype=np.int32)


def stage_matrices(markov: Markov) -> list[sparse.csc_array]:
    """For each stage of a round, the matrix that takes the chances of one layer to those of the next."""
    graph, moves, place = markov.graph, markov.moves, _places(markov.graph)
    heights = [*np.diff(graph.layers)[1:], graph.layers[1] + graph.cell_count * graph.ending_count]
    stages = []
    for (first, last), height in zip(pairwise(graph.layers), heights, strict=True):
        starts = moves.indptr[first : last + 1]
        own = slice(starts[0], starts[-1])
        parts = moves.data[own], place[moves.indices[own]], starts - starts[0]
        stages.append(sparse.csc_array(parts, (height, last - first)))
    return stages


def round_moments(markov: Markov, visits: Array) -> Array:
    """Per cell: the mean and standard deviation of the number of rounds."""
    graph = markov.graph
    playing = markov.components.move_counts[graph.states].nonzero()[0]
    mean = graph.by_cell(visits, playing)
    # Visiting again from every visit counts T(T + 1) / 2. Scaled by the mean, so that it cannot overflow.
    again = np.zeros(len(visits))
    again[playing] = visits[playing] / mean[graph.cell[playing]]
    triangle = graph.by_cell(markov.visits(again), playing)
    return np.column_stack([mean, np.sqrt(mean) * np.sqrt((2 * triangle - 1 - mean).clip(0))])


class InFractions(NamedTuple):
    """Whole numbers over one denominator."""

    finals: Array  # per end: its chance
    ended: Array  # cell × round × ending
    totals: dict[str, Array]  # per cell: the mean
    denominator: int


def in_fractions(graph: Graph) -> InFractions:
    """Follows a chain that has no loops to its last round."""
    first_end, move_counts = graph.layers[-1], np.diff(graph.first_moves)
    per_round = int(np.prod(np.array(graph.denominators, object)))
    nodes = graph.start.nonzero()[0]
    mass, resting, seconds = graph.start[nodes], [], 0.0
    totals = {name: np.zeros(graph.cell_count, object) for name in graph.rewards}
    while len(nodes):
        over = nodes >= first_end
        resting.append((nodes[over] - first_end, mass[over]))
        for denominator in graph.denominators:
            moves = ranges(graph.first_moves[nodes], move_counts[nodes])
            seconds += costs.following_in_fractions(len(moves), len(resting) * per_round.bit_length())
            limits.afford_seconds(10 * seconds)
            targets = graph.targets[moves]
            moving = mass.repeat(move_counts[nodes])
            for name, (first, (sums, _)) in graph.rewards.items():
                totals[name] *= denominator
                if len(moves) and first <= moves[0] < first + len(sums):
                    np.add.at(totals[name], graph.cell[targets], moving * sums[moves - first])
            rows, mass = merge_rows([targets], moving * graph.weights[moves])
            nodes = targets[rows]
    finals = np.zeros(len(graph.endings), object)
    ended, tallies = np.zeros((len(resting), graph.cell_count * graph.ending_count), object), graph.tallies
    for played, (ends, mass) in enumerate(resting):
        mass = mass * per_round ** (len(resting) - 1 - played)
        finals[ends] += mass
        np.add.at(ended[played], tallies[ends], mass)
    totals = {name: total // per_round for name, total in totals.items()}  # nobody played the last round
    return InFractions(
        finals, _by_cell(graph, ended), totals, graph.start_denominator * per_round ** (len(resting) - 1)
    )
