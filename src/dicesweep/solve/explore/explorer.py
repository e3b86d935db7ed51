"""Finds the states that a game can reach, and the chance of each move on the way, by breadth-first search.

A *level* holds the states that are first reached after so many rounds, and the *frontier* is the latest level's states
that go on. A *layer* holds the positions before one stage of a round, so the first layer holds the states.
"""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits, progress
from dicesweep.common.arrays import Array, distinct_rows, row_keys, segment_sums, starts_of
from dicesweep.common.errors import ConfigError
from dicesweep.solve import costs
from dicesweep.solve.distribution import on_common_denominator
from dicesweep.solve.explore import pattern
from dicesweep.solve.explore.census import census
from dicesweep.solve.graph.graph import GOING_ON, Graph, Rewards
from dicesweep.solve.graph.numbering import Numbering
from dicesweep.solve.rounds.compiled import CompiledChain
from dicesweep.solve.rounds.stage import Axes, Outcomes

_MOVES_AT_ONCE = 250_000
_WORTH_A_SAMPLE = 5_000
_SAMPLE = 32
_WORTH_A_CENSUS = 4_000_000  # numbers, in the positions that the moves lead to
_FIRST_LEAP = 512  # the level from which a narrow chain is explored many levels at a time
_NARROW = 5_000  # moves in a level
_SHORT_LEAP = 32  # levels
_MOVES_IN_A_LEAP = 1_000_000


class Size(NamedTuple):
    levels: int
    states: int  # with the positions part way through a round
    moves: int

    def reaches(self, other: "Size") -> bool:
        return any(mine >= theirs for mine, theirs in zip(self, other, strict=True))


NO_LIMIT = Size(limits.NUMBER, limits.NUMBER, limits.NUMBER)


class OutOfRoomError(Exception):
    """Exploring has passed the size that it was allowed, or is bound to."""

    def __init__(self, passed: Size) -> None:
        self.passed = passed


class _StageMoves(NamedTuple):
    """Some positions' moves through one stage. Sources and targets are numbered within their own layers."""

    sources: Array
    counts: Array
    targets: Array
    weights: Array
    denominator: int
    rewards: Mapping[str, Rewards]


class Explorer:
    """Explores breadth first, a whole level of states at a time, so that states share the work of rolling."""

    def __init__(
        self,
        game: CompiledChain,
        axes: Axes,
        cell_count: int,
        limit: Size,
        foresees: bool = False,
        start: Outcomes | None = None,
    ) -> None:
        """Number the starting states of so many cells. `explore` then finds the rest, and `graph` gives the result.

        An explorer that `foresees` must have just one cell. It guesses many levels at once where they follow a pattern,
        and gives up as soon as a sample of the positions in hand shows that it will pass the limit.
        """
        self.foresees = foresees
        self.game, self.axes, self.cell_count, self.limit = game, axes, cell_count, limit
        self.layers = [Numbering(1 + len(stage.names)) for stage in game.stages]  # the positions before each stage
        self.states = self.layers[0]
        self.moves: list[list[_StageMoves]] = [[] for _ in game.stages]
        self.levels, self.move_count, self.seconds = 0, 0, 0.0
        self.at_once = [_MOVES_AT_ONCE // 16] * len(game.stages)  # how many positions to take through each stage
        self.start = start or game.opening.outcomes([np.arange(cell_count)], axes)
        self.endless = self.start.endless
        self.starting_states = self.states.number(self.start.reached)
        self.endings = [game.endings_of(self.states.rows(slice(None)), axes).astype(np.int32)]
        self.frontier = (self.endings[0] == GOING_ON).nonzero()[0]
        # A refusal can cut a level short. The graph holds just what the whole levels found.
        self.layer_sizes = [layer.count for layer in self.layers]
        self.node_of_state = np.zeros(0, np.int32)  # in the latest graph
        self._counter = progress.StateCounter("finding the states")
        self._indexed_levels = -1
        self._is_counted = False
        self._moves_per_state = 1.0  # in the latest level
        self._next_leap, self._leap_length = _FIRST_LEAP, _SHORT_LEAP

    @property
    def size(self) -> Size:
        return Size(self.levels, sum(layer.count for layer in self.layers), self.move_count)

    @property
    def has_met_an_ending(self) -> bool:
        return len(self.going_on()) < self.layer_sizes[0]

    def explore(self, stop: Size, short_of_moves: float = np.inf) -> None:
        """Go on until nothing is left, or a level ends at one of these sizes, or the next may pass so many moves."""
        while len(self.frontier) and not (self.levels and self.size.reaches(stop)):
            next_moves = len(self.frontier) * self._moves_per_state
            if self.levels and self.move_count + next_moves > short_of_moves:
                return
            if self.foresees and self.levels >= self._next_leap and next_moves <= _NARROW:
                room = min(_MOVES_IN_A_LEAP, (self.limit.moves - self.move_count) // 2) / next_moves
                self._leap(int(min(self._leap_length, room, min(stop.levels, self.limit.levels) - self.levels)))
            else:
                self._explore_level()

    def give_up(self, cells: Sequence[int]) -> None:
        """Explore these cells no further."""
        self.frontier = self.frontier[~np.isin(self.states.rows(self.frontier)[0], cells)]

    def _explore_level(self) -> None:
        positions, found, moves_before = self.frontier, [], self.move_count
        for stage in range(len(self.layers)):
            onward = self.layers[(stage + 1) % len(self.layers)]
            known = onward.count
            found.append(list(self._moves(stage, positions, onward)))
            positions = np.arange(known, onward.count)
        endings = np.zeros(len(positions), np.int32)
        for start in range(0, len(positions), _MOVES_AT_ONCE):
            some = slice(start, start + _MOVES_AT_ONCE)
            endings[some] = self.game.endings_of(self.states.rows(positions[some]), self.axes)
        self.endings.append(endings)
        self._moves_per_state = (self.move_count - moves_before) / len(self.frontier)
        self.frontier = positions[endings == GOING_ON]
        for moves, more in zip(self.moves, found, strict=True):
            moves += more
        self.layer_sizes = [layer.count for layer in self.layers]
        self.levels += 1

    def _leap(self, levels: int) -> None:
        """Explore up to so many levels at once, as a level of a few states costs as much as one of a thousand."""
        start = self.levels
        while levels > 1 and (right := self._try_leap(levels)) < levels:
            levels = right
        if self.levels == start:
            self._explore_level()
        gained = self.levels - start
        self._leap_length = max(_SHORT_LEAP, 2 * gained)
        if gained < _SHORT_LEAP:  # there is no pattern just now, so do not look for one at every level
            self._next_leap = self.levels + 4 * _SHORT_LEAP

    def _try_leap(self, levels: int) -> int:
        """Guess the states of the levels after the frontier, and explore them with it as if they were all one level.

        Gives the number of levels that came out right. Unless that is all of them, the exploring is undone.
        """
        guessed, sizes = pattern.continued(*self._latest_levels(), levels - 1)
        before, parts_before = copy(self), [len(parts) for parts in self.moves]
        first = self.states.count
        try:
            is_right = self.game.endings_of(list(guessed), self.axes) == GOING_ON
            is_right &= self.states.number(list(guessed)) == first + np.arange(len(is_right))
            if is_right.all():
                self.frontier = np.concatenate([self.frontier, first + np.arange(len(is_right))])
                going_on = np.full(sizes.max(), GOING_ON, np.int32)
                self.endings = [*self.endings, *(going_on[:size] for size in sizes.tolist())]
                self._explore_level()
                right = self._levels_confirmed(before, parts_before, sizes)
            else:
                right = int(starts_of(sizes).searchsorted(is_right.argmin(), "right"))
        except (ConfigError, OutOfRoomError):  # the state at fault may be a wrong guess
            right = levels // 2
        if right == levels:
            self.levels = before.levels + levels
            return levels
        for layer, size, parts, count in zip(self.layers, before.layer_sizes, self.moves, parts_before, strict=True):
            layer.forget_from(size)
            del parts[count:]
        vars(self).update(vars(before))
        return right

    def _latest_levels(self) -> tuple[Array, Array]:
        """Column × state for the states of the latest levels that go on, and how many each level has."""
        endings = self.endings[-pattern.LEVELS_COMPARED :]
        goes_on = np.concatenate(endings) == GOING_ON
        states = np.array(self.states.rows(self.states.count - len(goes_on) + goes_on.nonzero()[0]))
        return states, segment_sums(goes_on.astype(int), np.array([len(level) for level in endings]))

    def _levels_confirmed(self, before: "Explorer", parts_before: list[int], sizes: Array) -> int:
        """After a leap: for how many levels the moves that were found lead to just the states that were guessed.

        Levels are counted from the old frontier, which is 0.
        """
        levels, first = 1 + len(sizes), before.layer_sizes[0]
        guessed = np.arange(1, levels).repeat(sizes)
        earliest = np.concatenate([np.zeros(first, int), guessed])  # per position: the first level that leads to it
        for stage, parts in enumerate(self.moves):
            onward = np.full(self.layers[(stage + 1) % len(self.layers)].count, levels)
            for part in parts[parts_before[stage] :]:
                np.minimum.at(onward, part.targets, earliest[part.sources].repeat(part.counts))
            earliest = onward
        expected = np.concatenate([guessed, np.full(len(self.frontier), levels)])
        found = 1 + np.concatenate([earliest[first : first + len(guessed)], earliest[self.frontier]])
        return int(np.minimum(expected, found)[expected != found].min(initial=levels))

    def _moves(self, stage: int, sources: Array, onward: Numbering) -> Iterator[_StageMoves]:
        if self.cell_count == 1 and self.limit != NO_LIMIT and len(sources) > _WORTH_A_SAMPLE:
            self._foresee(stage, sources)
        while len(sources):
            positions = self.layers[stage].rows(sources[: self.at_once[stage]])
            for part in self.game.stages[stage].in_parts(positions, self.axes):
                these, sources = sources[: len(part.counts)], sources[len(part.counts) :]
                targets = onward.number(part.reached)
                self.move_count += len(targets)
                self._pace(stage, len(these), len(targets), len(sources))
                self.endless |= part.endless
                if self.foresees and not stage:
                    self._counter.add(len(these))
                if self.size.reaches(self.limit):
                    raise OutOfRoomError(self.size)
                yield _StageMoves(these, part.counts, targets, part.weights, part.denominator, part.rewards)

    def _pace(self, stage: int, taken: int, moves: int, waiting: int) -> None:
        """Size the next part by the latest, and give up if the rolling would take too long."""
        held = self.game.stages[stage].program.largest
        fitting = 1 + _MOVES_AT_ONCE * taken // max(moves, held // 4)
        self.at_once[stage] = min(fitting, 4 * self.at_once[stage])
        self.seconds += costs.rolling(held)
        if self.foresees:
            parts_to_come = waiting / fitting if fitting < 2 * taken else 0  # larger parts may share more
            limits.afford_seconds(self.seconds + costs.rolling(held * parts_to_come / 2))

    def _foresee(self, stage: int, sources: Array) -> None:
        sample = self.layers[stage].rows(np.random.default_rng(0).choice(sources, _SAMPLE))
        moves = sum(len(part.weights) for part in self.game.stages[stage].in_parts(sample, self.axes))
        at_least = self.move_count + len(sources) * moves // _SAMPLE // 2  # allowing for the luck of the sample
        if at_least >= self.limit.moves:
            raise OutOfRoomError(self.size._replace(moves=at_least))
        is_multiplying = 2 * len(sources) > self.layers[stage].count
        numbers = at_least * max(4, len(self.game.stages[stage].names)) * limits.MOVES / self.limit.moves
        if is_multiplying and numbers > _WORTH_A_CENSUS and not self._is_counted:
            self._is_counted = True
            positions = self.layers[stage].rows(np.random.default_rng(0).permutation(sources)[: 4 * _MOVES_AT_ONCE])
            for counts in census(self.game, self.axes, stage, positions, self.levels, self.limit.moves // 16):
                if (size := Size(self.levels, *counts)).reaches(self.limit):
                    raise OutOfRoomError(size)

    def going_on(self) -> Array:
        """The number of the state that each of the graph's first nodes stands for."""
        return (np.concatenate(self.endings) == GOING_ON).nonzero()[0]

    def state_at(self, node: int) -> list[int]:
        """The value of each name, at one of the graph's first nodes."""
        _cell, *columns = self.states.rows(self.going_on()[[node]])
        return [int(column[0]) for column in columns]

    def history(self, cell: int) -> tuple[Array, Array, Array]:
        """One cell's states as column × state, the level at which each was found, and whether it goes on."""
        if self._indexed_levels != self.levels:
            cells = self.states.rows(slice(self.layer_sizes[0]))[0]
            self._states_of_cell = np.split(cells.argsort(kind="stable"), np.bincount(cells).cumsum())
            self._all_endings, self._indexed_levels = np.concatenate(self.endings), self.levels
        own = self._states_of_cell[cell]
        levels = np.cumsum([len(found) for found in self.endings]).searchsorted(own, "right")
        return np.array(self.states.rows(own)), levels, self._all_endings[own] == GOING_ON

    def graph(self) -> Graph:
        endings, going_on = np.concatenate(self.endings), self.going_on()
        ended = (endings != GOING_ON).nonzero()[0]
        examples, end_of_ended = self._merged(ended, endings[ended])
        end_states = self.states.rows(ended[examples])
        layers = list(accumulate([0, len(going_on), *self.layer_sizes[1:]]))
        node_of_state = np.zeros(len(endings), np.int32)
        node_of_state[going_on], node_of_state[ended] = np.arange(len(going_on)), layers[-1] + end_of_ended
        self.node_of_state = node_of_state
        nodes = [node_of_state, *map(_int32_range, layers[1:], layers[2:])]
        positions = zip(self.layers, self._moving_positions(), strict=True)
        cell = np.concatenate([*(layer.rows(own, [0])[0] for layer, own in positions), end_states[0]], dtype=np.int32)

        counts = np.zeros(1 + len(cell), np.int32)
        targets = [np.zeros(0, np.int32)]
        for stage, parts in enumerate(self.moves):
            for part in parts:
                counts[1 + nodes[stage][part.sources]] = part.counts
                targets.append(nodes[(stage + 1) % len(nodes)][part.targets])
        all_targets = np.concatenate(targets)
        del targets
        weights, denominators = self._weights()
        first_moves = counts.cumsum(dtype=np.int32)
        rewards = {
            name: (int(first_moves[layers[at]]), self._rewards(name, self.moves[at]))
            for at, stage in enumerate(self.game.stages)
            for name in stage.totals
        }
        if not len(self.frontier):
            self.moves = []  # this graph is the last, and needs the memory
        start = np.zeros(len(cell), self.start.weights.dtype)
        starts = node_of_state[self.starting_states]
        np.add.at(start, starts, self.start.weights)
        return Graph(
            layers=layers,
            cell=cell,
            first_moves=first_moves,
            targets=all_targets,
            weights=weights,
            denominators=denominators,
            start=start,
            starts=starts,
            start_denominator=self.start.denominator,
            endings=endings[ended[examples]],
            end_states=end_states,
            unexplored=(counts[1 : 1 + len(going_on)] == 0).nonzero()[0],
            cell_count=self.cell_count,
            ending_count=len(self.game.rule.until),
            rewards=rewards,
        )

    def nodes_by_value(self) -> Array:
        """The graph's nodes before the ends, with each layer in the order of its positions' values."""
        parts: list[Array] = []
        for layer, own in zip(self.layers, self._moving_positions(), strict=True):
            columns = layer.rows(own)
            parts.append(sum(map(len, parts)) + row_keys(columns, len(columns[0])).argsort())
        return np.concatenate(parts)

    def _moving_positions(self) -> list[Array | slice]:
        """For each layer: the numbers of the positions that its nodes stand for."""
        return [self.going_on(), *map(slice, self.layer_sizes[1:])]

    def _merged(self, ended: Array, endings: Array) -> tuple[Array, Array]:
        """One ended state for each end, in order of cell and ending, and the end of each."""
        cell, *measured = self.states.rows(ended, self.game.measured_columns)
        return distinct_rows([cell, endings, *measured], len(endings))

    def _weights(self) -> tuple[Array, list[int]]:
        """The weights of all the moves, and each stage's denominator."""
        weights, denominators = [self.start.weights[:0]], [1] * len(self.moves)
        for stage, parts in enumerate(self.moves):
            if self.game.fractions and parts:
                joined = on_common_denominator([p.weights for p in parts], [p.denominator for p in parts])
                weights.append(joined[0])
                denominators[stage] = joined[1]
            else:
                weights += [part.weights for part in parts]
        return np.concatenate(weights), denominators

    def _rewards(self, name: str, parts: Sequence[_StageMoves]) -> Rewards:
        """What one stage's moves add to a total, over the same denominator as their weights."""
        if not parts:
            return Rewards(self.start.weights[:0], np.zeros(0))
        sums, spreads = zip(*(part.rewards[name] for part in parts), strict=True)
        return Rewards(on_common_denominator(sums, [part.denominator for part in parts])[0], np.concatenate(spreads))


def _int32_range(start: int, stop: int) -> Array:
    return np.arange(start, stop, dtype=np.int32)
