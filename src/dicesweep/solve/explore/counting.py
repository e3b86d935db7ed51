"""Shows early, by sampling, that a chain with a deck or the like has too many states.

A *supply* is a name that most rounds leave alone and the rest move one way, such as the copies of a card that are left.
With many supplies the states multiply, and each is slow to list. So their combinations are counted instead, by Knuth's
estimate of the size of a search: a few games are played, and each stands for all the games that it was picked from.
Cards drawn in another order leave the same deck, so a game's weight is divided by the number of moves that could have
led to where it is. Some of those moves may not exist, so the count errs low.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows, merge_rows
from dicesweep.common.errors import ConfigError
from dicesweep.solve.explore.explorer import Explorer, OutOfRoomError, Size
from dicesweep.solve.explore.lookahead import afford_a_guess
from dicesweep.solve.graph.graph import GOING_ON
from dicesweep.solve.graph.numbering import Numbering

_WORTH_COUNTING = 200_000  # moves: a smaller chain is listed as quickly
_FEWEST_SUPPLIES = 5
_LEFT_ALONE = 0.55  # the least share of moves that do not change a supply
_MOVES_PER_ROUND = 5_000  # of all the sampled games together
_FEWEST_GAMES, _MOST_GAMES = 16, 1_000
_MOST_ROUNDS = 64
_UNLIKELY = 1e-12  # exploring may stop short of states that are reached more rarely


class _Round(NamedTuple):
    """All the ways in which one round can go from some states."""

    source: Array  # per way: its state's place among them
    reached: Array  # name × way
    chance: Array
    goes_on: Array
    moves_per_state: float  # in the stage that has most


def explore_unless_too_many(explorer: Explorer, stop: Size, limit: Size) -> None:
    """Explore while that is cheap. Then raise OutOfRoomError if the first or last cell left must pass the limit."""
    explorer.explore(stop, short_of_moves=_WORTH_COUNTING)
    if not len(explorer.frontier) or len(explorer.game.rule.state.names) < _FEWEST_SUPPLIES:
        return
    cells = explorer.states.rows(explorer.frontier, [0])[0]
    for cell in {int(cells.min()), int(cells.max())}:
        with suppress(ConfigError):  # exploring meets the same fault, if it gets that far
            _Counter(explorer, cell).count_up_to(limit)


class _Counter:
    def __init__(self, explorer: Explorer, cell: int) -> None:
        self.explorer, self.cell, self.rng = explorer, cell, np.random.default_rng(0)
        states, levels, going_on = explorer.history(cell)
        self.starts, self.known = states[1:, going_on & (levels == 0)], states[1:, going_on]
        self.latest = states[1:, going_on & (levels == explorer.levels)]

        moves = max(1, explorer.move_count // max(1, len(explorer.going_on()) - len(explorer.frontier)))
        self.games = int(np.clip(_MOVES_PER_ROUND // moves, _FEWEST_GAMES, _MOST_GAMES))
        tried = np.hstack([self.starts[:, :1], self._some_of(self.known)])
        played = self._round(tried)
        changes = played.reached - tried[:, played.source]
        self.is_supply = ((changes == 0).mean(axis=1) >= _LEFT_ALONE) & changes.any(axis=1)
        changes = changes[self.is_supply]
        self.direction = np.where(np.sign(changes).sum(axis=1, keepdims=True) < 0, -1, 1)  # supply × 1
        self.usual_changes = changes[:, (changes * self.direction >= 0).all(axis=0) & changes.any(axis=0)]

    def count_up_to(self, limit: Size) -> None:
        if self.is_supply.sum() < _FEWEST_SUPPLIES or not self.usual_changes.size:
            return
        origin = self._used(self.starts[:, :1])
        games = self._some_of(self.starts[:, (self._used(self.starts) == origin).all(axis=0)])
        steps = np.unique(self.usual_changes * self.direction, axis=1)  # supply × kind of move
        luck = 1 + 3 / self.games**0.5  # how far over the truth a count may come by chance
        weights, scale = np.full(self.games, 1 / self.games), self._states_per_combination() / luck
        states, moves, chance = 0.0, 0.0, 1.0
        for _ in range(_MOST_ROUNDS):
            played = self._round(games)
            step = self._used(played.reached) - self._used(games)[:, played.source]
            ways, is_idle = _one_way_for_each_step(played, step, steps)
            moves += scale * weights.sum() * played.moves_per_state
            chance *= min(1, played.chance[played.goes_on & step.any(axis=0)].sum() / len(weights)) or is_idle.any()
            if not len(ways) or chance < _UNLIKELY:
                return
            shares = weights[played.source[ways]]
            picked = self.rng.choice(len(ways), self.games, p=shares / shares.sum())
            games, goes_on = played.reached[:, ways[picked]], played.goes_on[ways[picked]]
            ways_in = np.array([(steps <= used[:, None]).all(axis=0).sum() for used in (self._used(games) - origin).T])
            weights = shares.sum() / self.games / np.where(is_idle[picked], 1, ways_in)
            states += scale * weights[~is_idle[picked]].sum()
            if (size := Size(self.explorer.levels, int(states), int(moves))).reaches(limit):
                raise OutOfRoomError(size)
            if not goes_on.any():
                return
            games, weights = games[:, goes_on], weights[goes_on]

    def _used(self, states: Array) -> Array:
        """Supply × state, with the sign that makes each rise as the game goes on."""
        return np.asarray(states[self.is_supply] * self.direction)

    def _states_per_combination(self) -> float:
        """Other names tell apart states with the same supplies. Half as many as at present are taken to last."""
        combinations, _ = distinct_rows(list(self.latest[self.is_supply]), self.latest.shape[1])
        return max(1.0, self.latest.shape[1] / len(combinations) / 2)

    def _some_of(self, states: Array) -> Array:
        return states[:, self.rng.integers(states.shape[1], size=self.games)]

    def _round(self, states: Array) -> _Round:
        """Each state is played as a cell of its own, so that its ways can be told from the others'."""
        game, count = self.explorer.game, states.shape[1]
        axes = {name: values[self.cell].repeat(count) for name, values in self.explorer.axes.items()}
        positions, chance, most_moves = [np.arange(count), *states], np.ones(count), 1.0
        for stage in game.stages:
            afford_a_guess(len(chance))
            outcomes = stage.outcomes(positions, axes)
            most_moves = max(most_moves, outcomes.counts.mean())
            rows, chance = merge_rows(outcomes.reached, chance.repeat(outcomes.counts) * outcomes.weights)
            positions = [column[rows] for column in outcomes.reached]
        goes_on = game.endings_of(positions, axes) == GOING_ON
        return _Round(positions[0], np.array(positions[1:]), chance, goes_on, most_moves)


def _one_way_for_each_step(played: _Round, step: Array, usual: Array) -> tuple[Array, Array]:
    """For each state and each usual step that it can take, one way to take it: if possible, one that goes on.

    A state with no such way takes an *idle* one, which changes no supply. Gives the ways, and which are idle.
    """
    kinds = Numbering(len(usual))
    kinds.number(list(usual))
    kind = kinds.number(list(step))
    is_usual = kind < usual.shape[1]
    is_idle = ~step.any(axis=0) & played.goes_on & ~np.isin(played.source, played.source[is_usual & played.goes_on])
    ways = (is_usual | is_idle).nonzero()[0]
    ways = ways[(~played.goes_on[ways]).argsort(kind="stable")]
    firsts, _ = merge_rows([played.source[ways], kind[ways]], np.ones(len(ways)))
    return ways[firsts], is_idle[ways[firsts]]
