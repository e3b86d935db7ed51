"""Shows early that a game whose positions are multiplying has too many, as a biologist counts the species in a wood.

The moves of a sample of positions are listed. If many positions are reached from just one of the sample, and few from
two, then far more are reached from none. Chao's estimator says how many, and errs low however uneven their chances
are. A sample of those that were reached then goes through the next stage, and so on for as long as the count soars.
"""

from collections.abc import Iterator

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows, segment_sums
from dicesweep.solve.graph.graph import GOING_ON
from dicesweep.solve.graph.numbering import Numbering
from dicesweep.solve.rounds.compiled import CompiledChain
from dicesweep.solve.rounds.stage import Axes, Positions

_MOST_SAMPLED, _MOVES_OF_A_SAMPLE = 10_000, 100_000
_USUAL_WIDTH = 16  # columns
_PILOT = 32  # positions, to find how many moves each has
_SOARING = 1.2  # times over, in a round
_UNLIKELY = 1e-12  # exploring may stop short of states that are reached more rarely


class _Sightings:
    """The positions of one layer that the samples have reached, and from how many sampled positions each."""

    def __init__(self, width: int) -> None:
        self.numbering, self.times, self.sampled = Numbering(width), np.zeros(0, np.int64), 0

    def add(self, sampled: int, sources: Array, reached: Positions) -> Array:
        """Notes the moves of so many sampled positions, and gives the number of the position that each leads to."""
        numbers = self.numbering.number(reached)
        times = np.bincount(numbers[distinct_rows([sources, numbers], len(numbers))[0]], minlength=self.numbering.count)
        times[: len(self.times)] += self.times
        self.times, self.sampled = times, self.sampled + sampled
        return numbers

    def at_least(self, sources: float) -> float:
        """How many positions the layer has, if the samples were taken from so many."""
        once, twice = int((self.times == 1).sum()), int((self.times == 2).sum())
        if not once or sources <= self.sampled:
            return len(self.times)
        # Two neighbours may share all their moves, so luck can hide that many at a stroke.
        stroke = max(1, self.times.sum() / self.sampled)
        twice_at_most = twice + 3 * (np.sqrt(twice * stroke) + stroke)
        # The last term is Chao and Lin's, for a sample that is a large share of all.
        return float(len(self.times) + once**2 / (2 * twice_at_most + once * self.sampled / (sources - self.sampled)))


def census(
    game: CompiledChain, axes: Axes, stage: int, positions: Positions, rounds: int, most_moves: int
) -> Iterator[tuple[int, int]]:
    """Gives ever better counts of the positions, and of the moves, that lie ahead of these.

    `positions` are in random order. They stand before this stage, after so many rounds. It lists about
    `most_moves` at most.
    """
    rng, stages = np.random.default_rng(0), game.stages
    layers = [_Sightings(1 + len(own.names)) for own in stages]
    counts, moves_each = np.zeros((2, len(stages)))
    counts[stage] = len(positions[0])
    chances, work, a_round_ago = np.ones(len(positions[0])), 0, np.zeros(len(stages))
    while work < most_moves:
        pilot = next(stages[stage].in_parts([column[:_PILOT] for column in positions], axes))
        cost = max(1, len(positions) / _USUAL_WIDTH)  # of a move
        size = min(_MOST_SAMPLED, 1 + int(_MOVES_OF_A_SAMPLE / cost / pilot.counts.mean()))
        outcomes = next(stages[stage].in_parts([column[:size] for column in positions], axes))
        moves_each[stage], work = outcomes.counts.mean(), work + len(outcomes.weights)
        yield int(counts.sum()), int(counts @ moves_each)

        sources, reached = np.arange(len(outcomes.counts)).repeat(outcomes.counts), outcomes.reached
        chances = chances[sources] * outcomes.weights / segment_sums(outcomes.weights, outcomes.counts)[sources]
        stage = (stage + 1) % len(stages)
        if not stage:
            goes_on, rounds = game.endings_of(reached, axes) == GOING_ON, rounds + 1
            if not chances[goes_on].any() or (chances[goes_on].sum() / chances.sum()) ** rounds < _UNLIKELY:
                return
            sources, chances, reached = sources[goes_on], chances[goes_on], [own[goes_on] for own in reached]
        numbers = layers[stage].add(len(outcomes.counts), sources, reached)
        counts[stage] = layers[stage].at_least(counts[stage - 1])
        if counts.sum() < _SOARING * a_round_ago[stage]:
            return
        a_round_ago[stage] = counts.sum()
        sample = rng.permutation(np.unique(numbers))[:_MOST_SAMPLED]
        positions, chances = layers[stage].numbering.rows(sample), np.bincount(numbers, chances / chances.sum())[sample]
