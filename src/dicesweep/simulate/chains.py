"""Plays a chain round by round, for many games at once."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits, progress
from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.common.identity_keys import ByIdentity
from dicesweep.language import faults, terms, tree
from dicesweep.language.rules.chain import Rule
from dicesweep.language.statements import Statement, expressions_in
from dicesweep.simulate import integers
from dicesweep.simulate.batches import end_to_end, in_batches, totals_after
from dicesweep.simulate.integers import Integers
from dicesweep.simulate.logs import GameEnds, Logs, moved
from dicesweep.simulate.pools.tools import Player
from dicesweep.simulate.trials import Trials

_LONG_ROUNDS = 1024
_FEW_GAMES, _MANY_GAMES = 32, 10_000
_FARTHER_AMONG_MANY = 2.5  # the longest of many games lies so many times as far past the mean as that of a few
# To drop the finished games costs so many instructions for each game, and again for each number that is kept.
_COST_OF_DROPPING = 5
_COST_OF_A_CALL = 6_000  # of NumPy, in the numbers that it could have kept instead

# Told the state of a long trial, and how many are still going. It raises an error if they cannot end within the limit.
Vetting = Callable[[Rule, Sequence[int], int], None]


class Played(NamedTuple):
    """Each array has an entry for each game."""

    endings: Array
    rounds: Array
    measures: list[Array]
    totals: list[Array]

    def at(self, games: Array) -> "Played":
        measures, totals = ([column.take(games) for column in columns] for columns in (self.measures, self.totals))
        return Played(self.endings.take(games), self.rounds.take(games), measures, totals)


class _Finished(NamedTuple):
    """The games that ended after the same number of rounds."""

    rounds: int
    endings: Array  # counted from 1
    state: list[Array]  # the variables that the measures read
    totals: list[Array]
    places: Array | None  # where each stood in the batch at the start


def _state_and_ending(rule: Rule) -> list[tree.Expression]:
    """What is read after each round: the state, and then the first ending that holds, counted from 1, or else 0."""
    return _made_once(ByIdentity([rule.state, *rule.until], rule))


@lru_cache(maxsize=256)
def _made_once(rule: ByIdentity[Rule]) -> list[tree.Expression]:
    """Routines are kept by the identity of their expressions, so each cell must ask with the very same ones."""
    tests = [terms.Quoted(test.root, test) for test in rule.value.until]
    ending: tree.Node = tree.Number(0)
    for number, test in reversed(list(enumerate(tests, 1))):
        ending = tree.Conditional(test, tree.Number(number), ending)
    return [*rule.value.state.values, tree.Expression(ending, "the ending")]


class _GamesInPlay:
    """A batch of games. Finished ones stay in it, idle, until there are enough to be worth dropping."""

    def __init__(self, rule: Rule, batch: Trials, in_order: bool = False) -> None:
        """Unless the results are wanted `in_order`, they are given as the games finish, which is less work."""
        self.places = np.arange(batch.count) if in_order else None  # where each game stood at the start
        self.all_logs = self.logs = batch.logs
        for log in self.logs.values():
            log.variables = rule.state.variables
        self.rule, self.axes, self.tools = rule, batch.names, batch.tools
        self.variables = rule.state.names
        read = frozenset().union(*(item.names for item in (*expressions_in(rule.ending), *rule.measure.values())))
        self.measured = [name for name in self.variables if name in read]
        results = _state_and_ending(rule)
        self.round = totals_after(rule.round, [*results, *rule.totals.values(), *rule.long_run.values()], batch)
        self.wasted = 0  # instructions, carried out in finished games since those were last dropped
        self.count = self.going = batch.count
        self.is_going: Array | None = None  # None if every game is
        self.finished: list[_Finished] = []
        self.rounds = 0
        self.state: dict[str, Integers] = {}
        self.totals = [np.zeros(batch.count, np.int64) for _ in rule.totals]
        self._take_stock(totals_after(rule.start, results, batch).totals(batch))

    def play_round(self) -> list[Integers]:
        """Play a round in every game that is going, and give what `long_run` measures in it."""
        if self.is_going is not None and self._is_time_to_drop_games():
            self.keep_only(self.is_going.nonzero()[0])
        self.rounds += 1
        tools = self.tools if self.round.is_all_cheap else self.tools.for_a_new_round()  # only the roller labels dice
        batch = Trials({**self.axes, **self.state}, self.count, tools, self.logs, self.is_going)
        if self.logs:
            for _, log in batch.watched():
                log.begin_round(self.rounds)
        results, stock = self.round.totals(batch), len(self.variables) + 1
        for total, amount, written in zip(self.totals, results[stock:], self.rule.totals.values(), strict=False):
            total += amount.values if self.is_going is None else amount.values * self.is_going
            if max(total.max(), -total.min()) > limits.NUMBER:
                raise written.error(faults.OVERFLOW, 0)
        self._take_stock(results[:stock])
        return results[stock + len(self.totals) :]

    def _is_time_to_drop_games(self) -> bool:
        """Whether the finished ones, with the coming round, have cost as much as it does to drop them (ski rental)."""
        self.wasted += (self.count - self.going) * self.round.effort
        cost = _COST_OF_DROPPING * (self.count + len(self.variables) * (self.going + _COST_OF_A_CALL))
        # Each term for the roller picks out the active games, which is more work than dropping the others once.
        return self.wasted >= cost or not self.round.is_all_cheap

    def keep_only(self, games: Array) -> None:
        """Drop all but these games, which must be going."""
        self.state = {name: number.rearranged(lambda all_: all_.take(games)) for name, number in self.state.items()}
        self.totals = [total.take(games) for total in self.totals]
        self.places, self.logs = self._places_of(games), moved(self.logs, games)
        self.count, self.going, self.is_going, self.wasted = len(games), len(games), None, 0

    def _places_of(self, games: Array) -> Array | None:
        return None if self.places is None else self.places.take(games)

    def _take_stock(self, results: list[Integers]) -> None:
        """Keep the new state, and take out of play the games that have ended."""
        *state, ending = results
        self.state = dict(zip(self.variables, state, strict=True))
        endings = ending.array(self.count)
        ends = endings.astype(bool)
        if self.is_going is not None:
            ends &= self.is_going
        if len(positions := ends.nonzero()[0]):
            self.is_going = ~ends if self.is_going is None else self.is_going ^ ends
            self.going -= len(positions)
            kept = [self.state[name].array(self.count).take(positions) for name in self.measured]
            totals = [total.take(positions) for total in self.totals]
            self.finished.append(
                _Finished(self.rounds, endings.take(positions), kept, totals, self._places_of(positions))
            )
            for log in moved(self.logs, positions).values():
                log.add(GameEnds(self.rounds))

    def state_of_a_game(self) -> list[int]:
        """Where one of the unfinished games stands."""
        game = 0 if self.is_going is None else self.is_going.argmax()
        return [int(number.array(self.count)[game]) for number in self.state.values()]

    def results(self) -> Played:
        """How the finished games went."""
        rounds, endings, states, added, places = zip(*self.finished, strict=True)
        order = None if self.places is None else np.concatenate(places)
        sizes = [len(some) for some in endings]
        columns = (integers.measured(np.concatenate(column)) for column in zip(*states, strict=True))
        names = {**self.axes, **dict(zip(self.measured, columns, strict=True))}
        batch = Trials(
            names, sum(sizes), self.tools.for_a_new_round(), {} if order is None else moved(self.all_logs, order)
        )
        measures = list(self.rule.measure.values())
        measured = totals_after(self.rule.ending, measures, batch).totals(batch) if measures else []
        played = Played(
            endings=np.concatenate(endings) - 1,
            rounds=np.array(rounds, integers.type_for(0, self.rounds)).repeat(sizes),
            measures=[measure.array(batch.count) for measure in measured],
            totals=_columns(added),
        )
        return played if order is None else played.at(order.argsort())


def _columns(parts: Sequence[Sequence[Array]]) -> list[Array]:
    """Join each part's first array, then each one's second, and so on."""
    return [end_to_end(column) for column in zip(*parts, strict=True)]


def play(
    rule: Rule,
    trials: int,
    rng: np.random.Generator,
    player: Player | None,
    vet: Vetting | None,
    logs: Logs | None = None,
) -> Played:
    """Play each game to its end. Given `logs`, even empty ones, the results are in the order of the trials."""

    def play_batch(batch: Trials) -> Played:
        games = _GamesInPlay(rule, batch, in_order=logs is not None)
        while games.going:
            if games.rounds == _LONG_ROUNDS and vet:
                vet(rule, games.state_of_a_game(), games.going * trials // batch.count)
            if games.rounds == limits.SIMULATED_ROUNDS:
                raise ConfigError(
                    f"a simulated trial ran past the limit of {limits.SIMULATED_ROUNDS:,} rounds, and stood at "
                    f"{rule.state.describe(games.state_of_a_game())}. "
                    "Set `trials: 0` on the study, or make the rule end sooner."
                )
            going = games.going
            games.play_round()
            progress.advance(progress.Work.TRIALS, going - games.going)
        return games.results()

    batches = in_batches(play_batch, *_contents(rule), rule.numbers, trials, rng, player, logs)
    endings, rounds, measures, totals = zip(*batches, strict=True)
    return Played(end_to_end(endings), end_to_end(rounds), _columns(measures), _columns(totals))


def play_one_late_round(rule: Rule, rounds_to_settle: int, trials: int, rng: np.random.Generator) -> list[Array]:
    """Measure each entry of `long_run` in one round of each game.

    That round comes after `rounds_to_settle`, and up to three times as many more. Their number is random, or a game
    that goes round a cycle would always be caught at the same step of it.
    """

    def play_batch(batch: Trials) -> list[list[Array]]:
        games, measured = _GamesInPlay(rule, batch), []
        late = rounds_to_settle + rng.integers(rounds_to_settle, size=(3, batch.count)).sum(axis=0)
        for stopping in np.bincount(late).tolist():  # the games are all alike, so the last ones stop first
            entries, going = games.play_round(), games.count - stopping
            if stopping:
                measured.append([entry.array(games.count)[going:].copy() for entry in entries])
            if stopping and going:
                games.keep_only(np.arange(going))
        return measured

    batches = in_batches(play_batch, *_contents(rule), rule.numbers, trials, rng, None)
    return _columns([some for batch in batches for some in batch])


def play_rounds(rule: Rule, rounds: int, trials: int, rng: np.random.Generator, logs: Logs) -> None:
    """Play at most so many rounds, just to fill the logs or to meet any fault."""

    def play_batch(batch: Trials) -> None:
        games = _GamesInPlay(rule, batch)
        while games.going and games.rounds < rounds:
            games.play_round()

    in_batches(play_batch, *_contents(rule), rule.numbers, trials, rng, None, logs)


class GameLengths(NamedTuple):
    """In rounds."""

    mean: float
    longest: float  # among some thousands of games


def typical_lengths(rule: Rule, most: int) -> GameLengths:
    """Estimate how long games are from a few, each of which is played for at most so many rounds."""

    def play_batch(batch: Trials) -> list[int]:
        games = _GamesInPlay(rule, batch)
        while games.going and games.rounds < most:
            games.play_round()
        return [some.rounds for some in games.finished for _ in some.endings]

    batches = in_batches(play_batch, *_contents(rule), rule.numbers, _FEW_GAMES, np.random.default_rng(0), None)
    lengths = [rounds for batch in batches for rounds in batch]
    if len(lengths) == _FEW_GAMES:
        mean = sum(lengths) / _FEW_GAMES
        return GameLengths(mean, mean + _FARTHER_AMONG_MANY * (max(lengths) - mean))
    if not lengths:
        return GameLengths(_FEW_GAMES * most, _FEW_GAMES * most)
    # From the round in which the first ended, a game is taken to be as likely to end in any.
    first = min(lengths)
    wait = (sum(lengths) + (_FEW_GAMES - len(lengths)) * most - _FEW_GAMES * first) / len(lengths)
    return GameLengths(first + wait, first + wait * math.log(_MANY_GAMES))


def _contents(rule: Rule) -> tuple[list[Statement], list[tree.Expression]]:
    """All its statements, and all that is read after them."""
    results = [*_state_and_ending(rule), *rule.measure.values(), *rule.totals.values(), *rule.long_run.values()]
    return [*rule.start, *rule.round, *rule.ending], results
