"""Some states that play the same turn: where each exit lands each of them, and how they should play."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy  # it loads `sparse` when that is first used, which planning a run never does

from dicesweep.common.arrays import Array, distinct_rows, starts_of, unroll
from dicesweep.solve.choices.options import NumberStage
from dicesweep.solve.choices.turns.plan import Columns
from dicesweep.solve.choices.turns.table import Exits, TurnChoice, TurnTable, best_and_priority, best_of, moved
from dicesweep.solve.graph.graph import Rewards

_MOVES_AT_ONCE = 3_000_000  # of a turn, over all the states that play it together: more would outgrow the cache

Worth = Callable[[Sequence[Array]], Array]  # the value of a landing, from its columns


class Landing(NamedTuple):
    """Where one option of the last choice leads."""

    states: Array  # those in which it is on offer
    exits: slice  # its own, among those of all the options
    results: list[Array]  # each can be broadcast to exit × one of those states


class TurnMoves(NamedTuple):
    """Each array has an entry for each move from a state to a landing."""

    states: Array
    reached: list[Array]
    weights: Array
    rewards: dict[str, Rewards]


class TurnBatch:
    """Plays one listed turn for `count` states at once.

    The last choice may be among options that each state offers, such as its open boxes. A turn with no such choice is
    taken to end in one that has a single option.
    """

    def __init__(self, table: TurnTable, columns: Columns, count: int) -> None:
        """`columns` are the state's, as they are at the last choice."""
        self.table, self.columns, self.count = table, columns, count
        link = table.plan.links[-1]
        self.places = np.zeros((1, count), np.intp)  # option × state: its place in that state's list, or -1
        self.exits = [table.exits(())] if link.own_choice else self._offered(link.choice)

    def _offered(self, choice: NumberStage) -> list[Exits]:
        """The exits after each option that any of the states offers. It also fills in `places`."""
        nothing = np.zeros(self.count, np.int64)  # stands in for the turn's own columns, which the options do not read
        situations = [nothing, *(self.columns.get(name, nothing) for name in choice.names)]
        counts, self._picks = choice.options(situations)
        self._first_picks, (states, places) = starts_of(counts), unroll(counts)
        picked = choice.picked_columns(
            dict(zip(choice.names, (own[states] for own in situations[1:]), strict=True)), self._picks
        )
        examples, options = distinct_rows(list(picked.values()), len(states))
        self.places = np.full((len(examples), self.count), len(places))
        np.minimum.at(self.places, (options, states), places)  # a state may list one option twice
        self.places[self.places == len(places)] = -1
        return [self.table.exits(tuple((name, int(own[row])) for name, own in picked.items())) for row in examples]

    @property
    def move_count(self) -> int:
        """Of the whole turn, in one state."""
        return self.table.listed_moves + sum(exits.chances.nnz + self.table.last_count for exits in self.exits)

    @cached_property
    def landings(self) -> list[Landing]:
        landings, first = [], 0
        for places, (chances, columns) in zip(self.places, self.exits, strict=True):
            states = (places >= 0).nonzero()[0]
            results = self.table.plan.landing.given({name: own[states] for name, own in self.columns.items()} | columns)
            landings.append(Landing(states, slice(first, first := first + chances.shape[1]), results))
        return landings

    def moves(self, width: int, chances: Array | None = None, totals: Mapping[str, int] = {}) -> Iterator[TurnMoves]:
        """The moves by each option. A landing's first `width` results say where it is, and `totals` which others count.

        Given the `chances` of exit × state, only the moves that have some chance are listed. Else each weighs 1.
        """
        for states, exits, results in self.landings:
            shape = exits.stop - exits.start, len(states)
            is_new = np.zeros(shape, bool)  # neighbouring exits often land alike, and are then one move
            is_new[0] = True
            for column in (column for column in results[:width] if column.ndim == 2):
                is_new[1:] |= column[1:] != column[:-1]
            starts = is_new.T.ravel().nonzero()[0]
            weights, rewards = np.ones(len(starts)), {}
            if chances is not None:
                own = chances[exits, states].T.ravel()
                weights = np.add.reduceat(own, starts)
                kept = weights.nonzero()[0]
                for name, place in totals.items():
                    amounts = np.broadcast_to(results[place], shape).T.ravel()
                    rewards[name] = Rewards.of_runs(amounts, own, starts).take(kept)
                starts, weights = starts[kept], weights[kept]
            state, way_out = np.divmod(starts, shape[0])
            reached = [
                np.broadcast_to(own, shape)[way_out, state] if own.ndim != 1 else own[state] for own in results[:width]
            ]
            yield TurnMoves(states[state], reached, weights, rewards)

    def values(self, worth: Worth) -> Array:
        """Per state: its value before the turn."""
        mover = self.table.last_mover
        return np.concatenate([self.table.values(best_of(options, mover))[0] for _, options in self._options(worth)])

    def chances(self, worth: Worth, noise: float) -> Array:
        """Exit × state: the chance of leaving the turn there, under best play."""
        table, to_exits, parts = self.table, self._to_exits.T.tocsr(), []
        positions = np.arange(table.last_count)[:, None]
        for states, options in self._options(worth):
            values, taken = self._last_choice(options, states, noise)
            after = moved(table.chances(values, noise), taken * table.last_count + positions, to_exits.shape[1])
            parts.append(to_exits @ after)
        return np.hstack(parts)

    def picks(self, choice: NumberStage, situations: Array, states: Array, worth: Worth, noise: float) -> Array:
        """The best pick in some situations of a choice, each in one of the states. Those ascend."""
        table, at, picks = self.table, self.table.step_of_choice[choice], []
        step = table.steps[at] if at < len(table.steps) else None
        for some, options in self._options(worth):
            asked = slice(*states.searchsorted([some.start, some.stop]))
            wanted = situations[asked], states[asked] - some.start
            if isinstance(step, TurnChoice):
                onward = table.values(best_of(options, table.last_mover), down_to=at + 1)
                picks.append(step.picks[step.best_and_taken(onward, noise)[1][wanted]])
            else:
                taken = self._last_choice(options, some, noise)[1][wanted]
                picks.append(self._picks[self._first_picks[states[asked]] + self.places[taken, states[asked]]])
        return np.concatenate(picks)

    @cached_property
    def _to_exits(self) -> scipy.sparse.csr_array:
        """The chance of each exit, from each position after each option of the last choice."""
        return scipy.sparse.block_diag([exits.chances for exits in self.exits], "csr")

    def _options(self, worth: Worth) -> Iterator[tuple[slice, Array]]:
        """A few states at a time, each with the values of option × situation × state at the last choice."""
        at_exits = np.full((self._to_exits.shape[1], self.count), -self.table.last_mover * np.inf)
        for states, exits, results in self.landings:
            at_exits[exits, states] = worth(results)
        at_once = 1 + _MOVES_AT_ONCE // self.move_count
        for start in range(0, self.count, at_once):
            some = slice(start, start + at_once)
            yield some, (self._to_exits @ at_exits[:, some]).reshape(len(self.exits), self.table.last_count, -1)

    def _last_choice(self, options: Array, states: slice, noise: float) -> tuple[Array, Array]:
        """Situation × state: the best value, and the option that is taken."""
        best, priority = best_and_priority(options, self.table.last_mover, self._priorities[:, None, states], noise)
        return best, (priority % len(self.exits)).astype(np.intp)

    @cached_property
    def _priorities(self) -> Array:
        """Option × state: higher for an earlier place in the state's list. The remainder tells which option it is."""
        priorities = (self.places.max() - self.places) * len(self.exits) + np.arange(len(self.exits))[:, None]
        return np.asarray(priorities.astype(np.min_scalar_type(priorities.max())))
