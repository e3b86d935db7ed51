"""A turn as one stage of the game's round: first with every way that it can end, and then as best play ends it."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from dicesweep.common import limits, progress
from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.solve.choices.options import NumberStage
from dicesweep.solve.choices.turns.batch import TurnBatch, TurnMoves, Worth
from dicesweep.solve.choices.turns.plan import TurnPlan
from dicesweep.solve.choices.turns.table import TurnTable, UnsuitedError
from dicesweep.solve.graph.graph import Rewards
from dicesweep.solve.graph.numbering import Numbering
from dicesweep.solve.rounds.stage import Axes, Outcomes, Positions, RoundStage

_MOST_LISTED = 4_000_000  # moves, of all the listings of a turn but the first
_MOST_STATES, _LANDINGS_AT_ONCE = 8_192, 1_000_000


class TurnStage(RoundStage):
    """It leads to each position that any play of the turn can, with a weight of 1."""

    def __init__(self, plan: TurnPlan, width: int, place_of_goal: int | None) -> None:
        """The landing's first `width` results are the next position. The goal is one of the rest, if it is a total."""
        super().__init__(plan.names, [], fractions=False)
        self.plan, self.width, self.place_of_goal = plan, width, place_of_goal
        self.extreme_rewards = np.zeros(2)  # the least and the most that a turn has been seen to add to the goal
        self.moves_per_state = 0  # in the largest turn so far
        self.tables: dict[tuple[int, ...], TurnTable] = {}  # by their settings
        self._exit_count = _LANDINGS_AT_ONCE // 256  # of the latest batch, or a cautious guess

    def outcomes(self, positions: Positions, axes: Axes) -> Outcomes:
        return self.gathered(positions, self._every_move)

    def _every_move(self, batch: TurnBatch) -> Iterator[TurnMoves]:
        if self.place_of_goal is not None:
            for amounts in (landing.results[self.place_of_goal] for landing in batch.landings):
                least, most = self.extreme_rewards
                self.extreme_rewards[:] = amounts.min(initial=least), amounts.max(initial=most)
        return batch.moves(self.width)

    def gathered(self, positions: Positions, moves_of: Callable[[TurnBatch], Iterable[TurnMoves]]) -> Outcomes:
        """The moves of every batch, in the order of the positions."""
        found, count, endless = [], 0, False
        for rows, batch in self.batches(positions):
            for moves in moves_of(batch):
                found.append(moves._replace(states=rows[moves.states]))
                limits.afford_rows(count := count + len(moves.states), self.width)
            endless |= batch.table.endless
        sources = np.concatenate([moves.states for moves in found])
        order = sources.argsort(kind="stable")

        def joined(parts: Iterable[Array]) -> Array:
            return np.concatenate(list(parts))[order]

        reached = [positions[0][sources], *map(joined, zip(*(moves.reached for moves in found), strict=True))]
        rewards = {
            name: Rewards(*map(joined, zip(*(moves.rewards[name] for moves in found), strict=True)))
            for name in found[0].rewards
        }
        return Outcomes(np.bincount(sources), reached, joined(moves.weights for moves in found), 1, endless, rewards)

    def batches(self, positions: Positions) -> Iterator[tuple[Array, TurnBatch]]:
        """The positions in batches that play the same turn, each with the rows that it holds, which ascend."""
        at_choices, settings = self.plan.of_states(positions[1:], len(positions[0]))
        for table, rows in self.by_table(settings, len(positions[0])):
            while len(rows):
                some, rows = np.split(rows, [min(_MOST_STATES, 1 + _LANDINGS_AT_ONCE // self._exit_count)])
                batch = TurnBatch(table, {name: column[some] for name, column in at_choices[-1].items()}, len(some))
                self._exit_count = sum(exits.chances.shape[1] for exits in batch.exits)
                self.moves_per_state = max(self.moves_per_state, batch.move_count)
                yield some, batch

    def by_table(self, settings: Mapping[str, Array], count: int) -> Iterator[tuple[TurnTable, Array]]:
        examples, kinds = distinct_rows(list(settings.values()), count)
        keys = [tuple(int(column[example]) for column in settings.values()) for example in examples]
        for key, rows in zip(keys, np.split(kinds.argsort(kind="stable"), np.bincount(kinds).cumsum()), strict=False):
            if key not in self.tables:
                # Listing a turn costs more than its moves, however small it is.
                sizes = [table.listed_moves + _MOST_LISTED // 400 for table in self.tables.values()]
                if sizes and np.mean(sizes) * (len({*keys, *self.tables}) - 1) > _MOST_LISTED:
                    raise UnsuitedError
                self.tables[key] = TurnTable(self.plan, dict(zip(settings, key, strict=True)))
            yield self.tables[key], rows

    def worth(self, value_at: Worth, sign: int) -> Worth:
        """What a landing is worth to the player, given the value of its position."""
        if (place := self.place_of_goal) is None:
            return lambda results: value_at(results[: self.width])
        return lambda results: value_at(results[: self.width]) + sign * results[place]

    def values(self, positions: Positions, worth: Worth, counter: progress.StateCounter) -> Array:
        """The value of each position, if the turn is played best from it."""
        values = np.empty(len(positions[0]))
        for rows, batch in self.batches(positions):
            values[rows] = batch.values(worth)
            counter.add(len(rows))
        return values


class BestTurns:
    """The best way to play the turn in every state. It is far too large to keep, so it is worked out when asked for."""

    def __init__(self, stage: TurnStage, positions: Positions, worth: Worth, noise: float) -> None:
        """`positions` are all those from which the turn is played."""
        self.stage, self.positions, self.worth, self.noise = stage, positions, worth, noise
        self._origins: dict[NumberStage, list[tuple[TurnTable, Numbering, Array]]] = {}

    @property
    def move_count(self) -> int:
        """How many moves the turn would have, if it were listed for every state."""
        return len(self.positions[0]) * self.stage.moves_per_state

    def picks(self, choice: NumberStage, situations: Positions) -> Array:
        """The best pick in each situation, where those are given as the whole rule has them."""
        link = next(link for link in self.stage.plan.links if link.choice is choice)
        columns = dict(zip(choice.names, situations[1:], strict=True))
        own = [situations[0], *(columns.pop(name) for name in link.own_names)]
        passing = [situations[0], *columns.values()]
        origins, numbers = np.full((2, len(situations[0])), -1)
        for table, numbering, examples in self._origins_of(choice):
            if len(rows := (origins < 0).nonzero()[0]):
                kinds = numbering.number([column[rows] for column in passing])
                numbers[rows] = table.situations_of(choice, [column[rows] for column in own])
                is_found = (kinds < len(examples)) & (numbers[rows] >= 0)
                origins[rows[is_found]] = examples[kinds[is_found]]
        if (origins < 0).any():
            raise RuntimeError(f"play came to a choice of {choice.offer.term.entry} that the solver had not foreseen.")
        distinct, which = np.unique(origins, return_inverse=True)
        picks, order = np.empty(len(origins), np.int64), which.argsort(kind="stable")
        for rows, batch in self.stage.batches([column[distinct] for column in self.positions]):
            asked = order[np.isin(which[order], rows)]
            picks[asked] = batch.picks(choice, numbers[asked], rows.searchsorted(which[asked]), self.worth, self.noise)
        return picks

    def _origins_of(self, choice: NumberStage) -> list[tuple[TurnTable, Numbering, Array]]:
        """For each table: numbers for the state's columns at a choice, and for each, a position that leads to those.

        Whatever else told such positions apart has been forgotten by then, so any of them gives the same pick.
        """
        if choice not in self._origins:
            plan, cells, self._origins[choice] = self.stage.plan, self.positions[0], []
            at_choices, settings = plan.of_states(self.positions[1:], len(cells))
            passing = [cells, *at_choices[[link.choice for link in plan.links].index(choice)].values()]
            for table, rows in self.stage.by_table(settings, len(cells)):
                numbering = Numbering(len(passing))
                kinds = numbering.number([column[rows] for column in passing])
                self._origins[choice].append((table, numbering, rows[np.unique(kinds, return_index=True)[1]]))
        return self._origins[choice]


class PlayedTurn(RoundStage):
    """The turn under best play, which is an ordinary roll."""

    def __init__(self, best: BestTurns, totals: Mapping[str, int]) -> None:
        """`totals` has the place of each among the landing's results."""
        super().__init__(best.stage.names, [], fractions=False)
        self.best, self.plan, self.totals, self._places = best, best.stage.plan, list(totals), totals
        self._counter = progress.StateCounter("following the best play", len(best.positions[0]))

    def outcomes(self, positions: Positions, axes: Axes) -> Outcomes:
        return self.best.stage.gathered(positions, self._moves)

    def _moves(self, batch: TurnBatch) -> Iterator[TurnMoves]:
        self._counter.add(batch.count)
        return batch.moves(self.best.stage.width, batch.chances(self.best.worth, self.best.noise), self._places)
