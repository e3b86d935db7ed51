"""Decides how far to explore a chain.

Most chains run out of states, and are explored whole. For any other, exploring pauses now and then, ever more
rarely, and works out the chance of reaching a state that is still unexplored. Take a 1 on a d6 to end the game:

- If it also ends after 600 rounds, 3e-41 is left at the pause after 512. That is tiny, but it holds the whole chance of
  lasting 600 rounds. The look ahead sees the last round, so exploring goes on to it.
- If nothing else ends it, the states never run out, and 3e-41 is small enough beside every chance that is asked for.
- But if a measure asks for 600 rounds or more, the look ahead sees that chance, and exploring goes on until it is sure.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError, TooLargeError
from dicesweep.language import faults
from dicesweep.language.rules.chain import Rule
from dicesweep.solve.explore import counting, refusals
from dicesweep.solve.explore.explorer import Explorer, OutOfRoomError, Size
from dicesweep.solve.explore.lookahead import Outlook, keeps_its_course, look_ahead, runs_away
from dicesweep.solve.graph.markov import Markov
from dicesweep.solve.rounds.compiled import CompiledChain
from dicesweep.solve.rounds.stage import Axes

LIMIT = Size(limits.LEVELS, limits.STATES, limits.MOVES)
SHARED_LIMIT = Size(levels=limits.LEVELS // 16, states=1_000_000, moves=3_000_000)  # for cells that share a batch

_FIRST_PAUSE = Size(levels=512, states=250_000, moves=4_000_000)
_MOVES_OF_A_THIN_LEVEL = 64
_MARGIN = 1.01  # for the first few levels, which are smaller than the rest
_UNEXPLORED = 1e-18  # under 1e-15, with room for the means that large values weigh on
_UNEXPLORED_AT_OVERFLOW = 1e-40  # even the square of the largest number weighs little then
_SHARE_OF_RAREST = 1e-14


class Explored(NamedTuple):
    explorer: Explorer
    markov: Markov
    visits: Array
    faded: Array  # per cell: it is finite, but what is unexplored is too unlikely for any float to hold

    @property
    def left(self) -> Array:
        """Per cell: the chance of reaching a state that is unexplored."""
        return self.markov.graph.by_cell(self.visits, self.markov.graph.unexplored)


def take_stock(explorer: Explorer) -> Explored:
    levels, _, moves = explorer.size  # no batch is this long, so a cell is solved the same way in any
    markov = Markov(explorer.graph(), is_long=levels > SHARED_LIMIT.levels and moves < _MOVES_OF_A_THIN_LEVEL * levels)
    if (trap := markov.trap()) is not None:
        raise refusals.trapped(explorer, trap)
    return Explored(explorer, markov, markov.visits(markov.graph.start), np.zeros(explorer.cell_count, bool))


def explore_together(game: CompiledChain, axes: Axes, cell_count: int, for_fractions: bool) -> Explored:
    """Explore a batch of small cells, or raise OutOfRoomError.

    Pauses go by the level alone, so each cell stops just where it would in any other batch.
    """
    explorer = Explorer(game, axes, cell_count, SHARED_LIMIT)
    pause, faded = SHARED_LIMIT._replace(levels=_FIRST_PAUSE.levels), np.zeros(cell_count, bool)
    counting.explore_unless_too_many(explorer, pause, LIMIT)
    while True:
        explorer.explore(pause)
        stock = take_stock(explorer)
        unfinished = np.unique(explorer.states.rows(explorer.frontier)[0]).tolist()
        faded[unfinished] = [not for_fractions and _has_faded(stock, cell) for cell in unfinished]
        explorer.give_up([cell for cell in unfinished if faded[cell] or _is_enough(stock, cell, for_fractions)])
        if not len(explorer.frontier):
            return stock._replace(faded=faded)
        if any(stock.left[cell] > _UNEXPLORED and runs_away(explorer, cell) for cell in unfinished):
            raise OutOfRoomError(explorer.size)
        pause = pause._replace(levels=2 * pause.levels)


def explore_alone(game: CompiledChain, for_fractions: bool) -> Explored:
    """Explore one cell as far as the limits allow, or refuse it."""
    explorer = Explorer(game, {}, 1, LIMIT, foresees=True)
    before, hopeful = 1.0, False  # the chance left at the last pause, and whether it should vanish within the limits
    size_before = explorer.size
    try:
        for earlier in _pauses_alone(explorer):
            if earlier and not hopeful and _is_wide_but_bounded(explorer):
                continue  # taking stock could not stop it, and would double the work
            if earlier and not explorer.has_met_an_ending:  # so all of the chance is left, with no need to work it out
                if runs_away(explorer, 0):
                    raise refusals.runaway(explorer)
                _refuse_if_steady_and_too_long(explorer, size_before)
                size_before = explorer.size
                continue
            stock = take_stock(explorer)
            if not for_fractions and _has_faded(stock, 0):
                return stock._replace(faded=np.array([True]))
            if _is_enough(stock, 0, for_fractions):
                return stock
            before, hopeful = stock.left[0], _will_vanish(before, stock.left[0], _room(explorer))
            if earlier and not hopeful and runs_away(explorer, 0):
                raise refusals.runaway(explorer)
            del stock  # it is as large as all that has been explored
    except OutOfRoomError as error:
        if hopeful and (stock := take_stock(explorer)).left[0] < _UNEXPLORED:
            return stock
        raise refusals.past_the_limit(explorer, error.passed) from None
    except ConfigError as error:
        return _short_of_overflow(explorer, error)
    return take_stock(explorer)


def explore_whole(game: CompiledChain) -> Explorer:
    """Explore every state of one cell that has no ending, or refuse it."""
    explorer = Explorer(game, {}, 1, LIMIT, foresees=True)
    try:
        for _ in _pauses_alone(explorer):
            if keeps_its_course(explorer, 0, limits.LEVELS):
                raise refusals.no_long_run(explorer)
    except OutOfRoomError as error:
        raise refusals.past_the_limit(explorer, error.passed) from None
    return explorer


def pauses(explorer: Explorer, first: Size, growth: int) -> Iterator[int]:
    """Explore until nothing is left, pausing each time that the graph has grown so many times over.

    Each pause gives the number of those before it.
    """
    counting.explore_unless_too_many(explorer, first, explorer.limit)
    pause = first
    for earlier in count():
        explorer.explore(pause)
        if not len(explorer.frontier):
            return
        yield earlier
        levels, states, moves = explorer.size
        pause = Size(2 * levels, growth * states, growth * moves)


def _pauses_alone(explorer: Explorer) -> Iterator[int]:
    try:
        yield from pauses(explorer, _FIRST_PAUSE, growth=4)
    except TooLargeError as error:
        raise refusals.round_too_large(error) from None


def _is_wide_but_bounded(explorer: Explorer) -> bool:
    return explorer.levels < _FIRST_PAUSE.levels and look_ahead(explorer, 0, _horizon(explorer)) is None


def _refuse_if_steady_and_too_long(explorer: Explorer, before: Size) -> None:
    """Where each level is as large as the last, it is known which will pass the limit. No ending may come before it."""
    now = explorer.size
    if not before.levels:
        return
    growth = [size / earlier for size, earlier in zip(now, before, strict=True)]
    if max(growth) < _MARGIN * min(growth) and keeps_its_course(explorer, 0, int(_MARGIN * _horizon(explorer))):
        raise OutOfRoomError(Size(*(math.ceil(size * _room(explorer)) + 1 for size in now)))


def _has_faded(stock: Explored, cell: int) -> bool:
    return stock.left[cell] < limits.SMALLEST_CHANCE and look_ahead(stock.explorer, cell, limits.LEVELS) is None


def _is_enough(stock: Explored, cell: int, for_fractions: bool) -> bool:
    """Whether a cell has no last state, and no output needs those that are still unexplored."""
    explorer, left = stock.explorer, stock.left[cell]
    if left >= _UNEXPLORED:
        return False
    if left < limits.SMALLEST_CHANCE and not for_fractions:
        return True
    outlook = look_ahead(explorer, cell, _horizon(explorer))
    if outlook is None:
        return False
    # Fractions are out of the question now, and no chance is worth the last of the room.
    if for_fractions or _room(explorer) < 8:
        return True
    return bool(left <= _SHARE_OF_RAREST * _rarest(stock, cell, outlook))


def _rarest(stock: Explored, cell: int, outlook: Outlook) -> float:
    """The least chance so far of anything that is asked about and can happen, whether it has yet or lies ahead."""
    explorer, graph = stock.explorer, stock.markov.graph
    own = graph.end_states[0] == cell
    ends = np.hstack([np.array([column[own] for column in graph.end_states]), outlook.ended])
    chances = np.concatenate([stock.visits[graph.ends][own], np.zeros(outlook.ended.shape[1])])
    rarest = _least_total(explorer.game.endings_of(list(ends), explorer.axes), chances)
    states, chances = np.hstack([ends, outlook.passed]), np.concatenate([chances, np.zeros(outlook.passed.shape[1])])
    for name in explorer.game.measures:
        try:
            measured = explorer.game.measured(name, list(states), chances, explorer.axes)
        except ConfigError:  # a guessed state's fault proves nothing, and a real one's is refused when it is measured
            continue
        rarest = min(rarest, _least_total(measured.reached[1] != 0, measured.weights))
    return rarest


def _least_total(kinds: Array, chances: Array) -> float:
    return float(np.bincount(kinds, chances)[np.unique(kinds).astype(int)].min())


def _room(explorer: Explorer) -> float:
    """How many times over the work so far fits within the limits. In a batch, only the levels are a cell's own."""
    if explorer.limit == SHARED_LIMIT:
        return limits.LEVELS / explorer.levels
    return min(limit / size for limit, size in zip(LIMIT, explorer.size, strict=True))


def _horizon(explorer: Explorer) -> int:
    """The furthest round that exploring could reach within the limits."""
    return int(explorer.levels * _room(explorer))


def _will_vanish(before: float, left: float, room: float) -> bool:
    """Whether the unexplored chance, falling as it has since the last pause, is gone within `room` times more."""
    return left < _UNEXPLORED or (left < before and math.log(_UNEXPLORED / left) / math.log(left / before) < 2 * room)


def _short_of_overflow(explorer: Explorer, error: ConfigError) -> Explored:
    """A state that doubles soon passes the largest number, but may be far too rare to matter by then."""
    if error.message.startswith(faults.OVERFLOW) and (stock := take_stock(explorer)).left[0] < _UNEXPLORED_AT_OVERFLOW:
        return stock
    raise error


def vet_long_trials(rule: Rule, state: Sequence[int], trials: int) -> None:
    """Refuse now, rather than millions of rounds later, if trials in this state cannot end within the limit."""
    game = CompiledChain(rule.starting_at(state), [], [], fractions=False)
    explorer = Explorer(game, {}, 1, LIMIT._replace(moves=limits.MOVES // 8))
    try:
        explorer.explore(Size(levels=1_000, states=50_000, moves=2_000_000))
        stock = take_stock(explorer)
    except (TooLargeError, OutOfRoomError):
        return
    if not len(stock.markov.graph.endings) and runs_away(explorer, 0, limits.SIMULATED_ROUNDS):
        raise refusals.runaway_trial(rule, state)
    rounds = stock.visits[stock.markov.graph.states].sum() - stock.left[0]
    # Of n trials, the longest runs to about log(n) times the mean.
    if rounds * (1 + math.log(trials)) > limits.SIMULATED_ROUNDS:
        raise refusals.long_trials(rounds)
