"""Plays a chain round by round, for many games at once."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.language import faults, tree
from dicesweep.language.rules.chain import Rule
from dicesweep.language.statements import expressions_in
from dicesweep.simulate import integers
from dicesweep.simulate.batches import carry_out, end_to_end, in_batches, total_of
from dicesweep.simulate.integers import Integers
from dicesweep.simulate.pools.tools import Player
from dicesweep.simulate.roller import is_cheap, truth_of
from dicesweep.simulate.trials import Trials, Value

_LONG_ROUNDS = 1024
_FEW_GAMES = 32
_LOOSE = 127  # bounds within this already allow the narrowest type
_IDLE_SHARE = 1 / 8  # finished games are dropped once they are this share of the batch

# Told the state of a long trial, and how many are still going. It raises an error if they cannot end within the limit.
Vetting = Callable[[Rule, Sequence[int], int], None]


class Played(NamedTuple):
    """Each array has an entry for each game."""

    endings: Array
    rounds: Array
    measures: list[Array]
    totals: list[Array]


class _Finished(NamedTuple):
    """Some games that ended in the same way, after the same number of rounds."""

    ending: int
    rounds: int
    games: int
    state: list[Array]  # the variables that the measures read
    totals: list[Array]


class _GamesInPlay:
    """A batch of games in play. Finished games stay in it, idle, until there are enough to be worth dropping."""

    def __init__(self, rule: Rule, batch: Trials) -> None:
        self.rule, self.axes, self.tools = rule, dict(batch.names), batch.tools
        self.variables = rule.state.names
        read = frozenset().union(*(item.names for item in (*expressions_in(rule.ending), *rule.measure.values())))
        self.measured = [name for name in self.variables if name in read]
        self.tests = [([let for let in rule.dice if let.key in test.names], test) for test in rule.until]
        # Dear terms pick out the active games each time, which is more work than dropping the others once.
        self.idle_share = _IDLE_SHARE if all(map(is_cheap, expressions_in(rule.round))) else 0
        self.count = self.going = batch.count
        self.is_going: Array | None = None  # None if every game is
        self.totals = [np.zeros(batch.count, np.int64) for _ in rule.totals]
        carry_out(rule.start, batch)
        self._keep_state(batch)

    def _keep_state(self, batch: Trials) -> None:
        self.state: dict[str, Integers] = {}
        for name in self.variables:
            number = batch.names[name]
            assert isinstance(number, Integers)
            # Bounds widen with each round, as if every die fell at its extreme. Measuring undoes that.
            self.state[name] = number if number.low >= -_LOOSE and number.high <= _LOOSE else number.tightened()

    def _batch(self) -> Trials:
        masks = () if self.is_going is None else (self.is_going,)
        return Trials({**self.axes, **self.state}, self.count, self.tools.for_a_new_round(), masks)

    def play_round(self) -> Trials:
        """Play a round in every game that is going, and return all that it named."""
        if self.is_going is not None and self.count - self.going > self.idle_share * self.count:
            self.keep_only(self.is_going.nonzero()[0])
        batch = self._batch()
        carry_out(self.rule.round, batch)
        self._keep_state(batch)
        for total, amount in zip(self.totals, self.rule.totals.values(), strict=True):
            total += total_of(amount, batch).array(self.count) * (1 if self.is_going is None else self.is_going)
            if max(total.max(), -total.min()) > limits.NUMBER:
                raise amount.error(faults.OVERFLOW, 0)
        return batch

    def keep_only(self, games: Array) -> None:
        """Drop all but these games, which must be going."""
        self.state = {name: number.rearranged(lambda all_: all_.take(games)) for name, number in self.state.items()}
        self.totals = [total.take(games) for total in self.totals]
        self.count, self.going, self.is_going = len(games), len(games), None

    def finish_games(self, rounds: int) -> Iterator[_Finished]:
        """Test the endings in order, and take out of play the games that meet one."""
        for ending, (dice, test) in enumerate(self.tests):
            batch = self._batch()
            carry_out(dice, batch)
            ends = integers.of_truth(truth_of(test.root, batch.reading(test))).array(self.count).view(bool)
            if self.is_going is not None:
                ends = ends & self.is_going
            if count := np.count_nonzero(ends):
                self.is_going = ~ends if self.is_going is None else self.is_going ^ ends
                self.going -= count
                positions = ends.nonzero()[0] if self.measured else ends
                state = [self.state[name].array(self.count).take(positions) for name in self.measured]
                yield _Finished(ending, rounds, count, state, [total[ends] for total in self.totals])

    def state_of_a_game(self) -> list[int]:
        """Where one of the unfinished games stands."""
        game = 0 if self.is_going is None else self.is_going.argmax()
        return [int(number.array(self.count)[game]) for number in self.state.values()]

    def measure(self, finished: Sequence[_Finished]) -> list[Array]:
        names: dict[str, Value] = dict(self.axes)
        for place, name in enumerate(self.measured):
            names[name] = integers.measured(np.concatenate([some.state[place] for some in finished]))
        batch = Trials(names, sum(some.games for some in finished), self.tools.for_a_new_round())
        carry_out(self.rule.ending if self.rule.measure else [], batch)
        return [total_of(measure, batch).array(batch.count) for measure in self.rule.measure.values()]


def play(rule: Rule, trials: int, rng: np.random.Generator, player: Player | None, vet: Vetting | None) -> Played:
    def play_batch(batch: Trials) -> tuple[list[_Finished], list[Array]]:
        games, finished = _GamesInPlay(rule, batch), list[_Finished]()
        for rounds in range(limits.SIMULATED_ROUNDS + 1):
            finished += games.finish_games(rounds)
            if not games.going:
                return finished, games.measure(finished)
            if rounds == _LONG_ROUNDS and vet:
                vet(rule, games.state_of_a_game(), games.going * trials // batch.count)
            games.play_round()
        raise ConfigError(
            f"a simulated trial ran past the limit of {limits.SIMULATED_ROUNDS:,} rounds, and stood at "
            f"{rule.state.describe(games.state_of_a_game())}. "
            "Set `trials: 0` on the study, or make the rule end sooner."
        )

    batches = in_batches(play_batch, _expressions(rule), rule.numbers, trials, rng, player)
    endings, rounds, counts, _, added = zip(*(some for finished, _ in batches for some in finished), strict=True)
    measures = [end_to_end(column) for column in zip(*(measured for _, measured in batches), strict=True)]
    totals = [end_to_end(column) for column in zip(*added, strict=True)]
    return Played(np.repeat(endings, counts), np.repeat(rounds, counts), measures, totals)


def play_one_late_round(rule: Rule, rounds_to_settle: int, trials: int, rng: np.random.Generator) -> list[Array]:
    """Measure each entry of `long_run` in one round of each game.

    That round comes after `rounds_to_settle`, and up to three times as many more. Their number is random, or a game
    that goes round a cycle would always be caught at the same step of it.
    """

    def play_batch(batch: Trials) -> list[list[Array]]:
        games, measured = _GamesInPlay(rule, batch), []
        late = rounds_to_settle + rng.integers(rounds_to_settle, size=(3, batch.count)).sum(axis=0)
        for stopping in np.bincount(late).tolist():  # the games are all alike, so the last ones stop first
            played, going = games.play_round(), games.count - stopping
            if stopping:
                entries = rule.long_run.values()
                measured.append([total_of(entry, played).array(games.count)[going:].copy() for entry in entries])
            if stopping and going:
                games.keep_only(np.arange(going))
        return measured

    batches = in_batches(play_batch, _expressions(rule), rule.numbers, trials, rng, None)
    return [end_to_end(column) for column in zip(*(some for batch in batches for some in batch), strict=True)]


def typical_rounds(rule: Rule, most: int) -> float:
    """Estimate the mean length of a game from a few, each of which is played for at most so many rounds."""

    def play_batch(batch: Trials) -> tuple[int, int]:
        games, played = _GamesInPlay(rule, batch), 0
        for rounds in range(most):
            list(games.finish_games(rounds))
            if not games.going:
                break
            played += games.going
            games.play_round()
        return played, batch.count - games.going

    batches = in_batches(play_batch, _expressions(rule), rule.numbers, _FEW_GAMES, np.random.default_rng(0), None)
    played, finished = map(sum, zip(*batches, strict=True))
    return played / max(1, finished)  # which allows for the unfinished, if they are as likely to end in any round


def _expressions(rule: Rule) -> list[tree.Expression]:
    return [*expressions_in([*rule.start, *rule.round, *rule.ending]), *rule.until, *rule.measure.values()]
