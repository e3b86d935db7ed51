"""Solves one cell of a rule with choices: first its best play, and then every output under that play."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, TooLargeError
from dicesweep.language import faults
from dicesweep.language.rules.goal import Goal
from dicesweep.solve import costs, tails
from dicesweep.solve.chains import solution
from dicesweep.solve.chains.wanted import Wanted
from dicesweep.solve.choices import room
from dicesweep.solve.choices.game import ChoosingGame, ChoosingRule
from dicesweep.solve.choices.induction import alike
from dicesweep.solve.choices.strategy import Policy, PolicyFinder
from dicesweep.solve.choices.turns.plan import TurnPlan, plans
from dicesweep.solve.choices.turns.stage import PlayedTurn, TurnStage
from dicesweep.solve.choices.turns.table import UnsuitedError
from dicesweep.solve.distribution import EndlessError
from dicesweep.solve.explore import refusals, stopping
from dicesweep.solve.explore.explorer import NO_LIMIT, Explorer, OutOfRoomError, Size
from dicesweep.solve.explore.lookahead import look_ahead
from dicesweep.solve.stack import Stack

_FIRST_PAUSE = Size(levels=64, states=1_000_000, moves=4_000_000)
_WORTH_SHARING = 1_000_000  # moves: a game with fewer is listed whole, with no shared turn
_LARGE_ROUND = 200  # moves from one state
_UNEXPLORED = 1000  # best play may reach an unexplored state with so many times the chance that counts as negligible


class BestPlay(NamedTuple):
    """A rule with its best policy, from which any output can be worked out."""

    rule: ChoosingRule
    goal: Goal
    policy: Policy
    explorer: Explorer | None  # where the states never run out: it knows which were left unexplored

    def outputs(self, wanted: Wanted, fractions: bool) -> dict[str, Stack]:
        if fractions and self.policy.turns and self.policy.turns.move_count > limits.MOVES:
            raise TooLargeError("its fractions need every move of every turn to be listed")
        explorer = self.followed(wanted.measures, fractions=False)
        explored = stopping.take_stock(explorer)
        if not fractions:
            solved = solution.in_floats(explored, wanted)
            self._check_value(solved.get(self.goal.output.name))
        elif explorer.endless or not explored.markov.is_whole[0]:
            raise EndlessError
        else:
            solved = solution.in_fractions(self.followed(wanted.measures, fractions=True), wanted)
        return {name: solved[name] for name in wanted.outputs}

    def followed(self, measures: Sequence[str], fractions: bool) -> Explorer:
        """The chain that is left when just the best options are taken."""
        turns, turn = self.policy.turns, None
        if turns and not fractions:
            turn = PlayedTurn(turns, self.rule.layout_of(turns.stage.plan.last, measures)[1])
        game = ChoosingGame(self.rule, measures, fractions, self.policy.picks, turn)
        explorer = Explorer(game, {}, 1, NO_LIMIT)
        while len(explorer.frontier):
            explorer.explore(NO_LIMIT._replace(levels=explorer.levels + 1))
            if self.explorer and len(explorer.frontier):
                known = self.explorer.states.number(explorer.states.rows(explorer.frontier))
                explorer.frontier = explorer.frontier[~np.isin(known, self.explorer.frontier)]
        return explorer

    def _check_value(self, goal: Stack | None) -> None:
        """The goal, found forwards from the start, must be worth what it was found to be backwards from the ends."""
        if goal is None or (goal.moments is not None and len(goal.values)):  # its listed values fall short
            return
        mean, size = goal.weights @ goal.values, float(goal.weights @ np.abs(goal.values))
        if goal.moments is not None:
            mean, size = goal.moments[0]
        if not alike(mean, np.array(self.policy.value), max(size, self.policy.noise)):
            problem = f"{self.goal.output.name} should be {self.policy.value!r} under it, but is {float(mean)!r}"
            raise RuntimeError(f"the play that was found fails its check: {problem}.")


def find_best_play(rule: ChoosingRule, goal: Goal, may_share: bool = True) -> BestPlay:
    """Explore all that any play can reach, and find the policy that is best for the goal.

    If the first rounds show that the game is large and `may_share` holds, it first tries to list the part of the round
    that is alike in many states just once. See `turns`.
    """
    wanted = [goal.output.name] if goal.output.name in {**rule.rule.measure, **rule.rule.totals} else []
    game = ChoosingGame(rule, wanted, fractions=False)
    explorer = Explorer(game, {}, 1, room.LIMIT, foresees=True)
    if may_share and not rule.rule.is_one_roll:
        try:
            explorer.explore(_FIRST_PAUSE, short_of_moves=_WORTH_SHARING // 50)
            if _has_many_large_rounds(explorer):  # else stop, as a vast deck is refused before it is listed
                explorer.explore(_FIRST_PAUSE, short_of_moves=_WORTH_SHARING)
            is_worth_sharing = _has_many_large_rounds(explorer)
        except (ConfigError, OutOfRoomError) as error:  # exploring afresh meets the same, and knows what to make of it
            is_worth_sharing = isinstance(error, OutOfRoomError) and _has_many_large_rounds(explorer)
            explorer = Explorer(game, {}, 1, room.LIMIT, foresees=True)
        for plan in plans(rule.parts, rule.choices, rule.roll.hands) if is_worth_sharing else ():
            with suppress(UnsuitedError):
                return _with_a_shared_turn(rule, goal, wanted, plan)
    return _explored_and_solved(game, explorer, goal)


def _has_many_large_rounds(explorer: Explorer) -> bool:
    """Whether the first few rounds were large and were not all. Exploring may have given up within the very first."""
    played = max(1, len(explorer.going_on()) - len(explorer.frontier))
    return len(explorer.frontier) > 0 and explorer.move_count >= _LARGE_ROUND * played


def _with_a_shared_turn(rule: ChoosingRule, goal: Goal, wanted: Sequence[str], plan: TurnPlan) -> BestPlay:
    width, totals = rule.layout_of(plan.last, wanted)
    turn = TurnStage(plan, width, totals.get(goal.output.name))
    game = ChoosingGame(rule, wanted, fractions=False, turn=turn)
    explorer = Explorer(game, {}, 1, room.LIMIT, foresees=True)
    explorer.explore(room.LIMIT._replace(levels=1))  # which shows how large a turn is
    affordable = int(limits.TURN_SECONDS / costs.playing_a_turn(turn.moves_per_state))
    explorer.limit = room.LIMIT._replace(states=min(room.LIMIT.states, affordable))
    return _explored_and_solved(game, explorer, goal)


def _explored_and_solved(game: ChoosingGame, explorer: Explorer, goal: Goal) -> BestPlay:
    """Explores all that any play can reach. If that never runs out, it stops once the rest cannot matter."""
    try:
        for _ in stopping.pauses(explorer, _FIRST_PAUSE, growth=2):
            if look_ahead(explorer, 0, limits.LEVELS) is None:
                continue  # the states may yet run out
            if play := _play_if_sure(game, explorer, goal):
                return play
            if explorer.levels >= limits.ENDLESS_LEVELS:
                raise refusals.endless_choices(explorer)
    except OutOfRoomError as error:
        raise _too_large(explorer, error.passed) from None
    except ConfigError as error:
        # A state that doubles soon passes the largest number, but may be far too rare to matter by then.
        has_overflowed = error.message.startswith(faults.OVERFLOW)
        if has_overflowed and explorer.levels and (play := _play_if_sure(game, explorer, goal)):
            return play
        raise
    play = _play_if_sure(game, explorer, goal)
    assert play, "nothing is unexplored"
    return play


def _play_if_sure(game: ChoosingGame, explorer: Explorer, goal: Goal) -> BestPlay | None:
    """Best play, if what is unexplored can neither change it nor be reached by it with any chance that matters."""
    if (policy := PolicyFinder(game, explorer, goal).policy()) is None:
        return None
    if not len(explorer.frontier):
        return BestPlay(game.choosing, goal, policy, None)
    play = BestPlay(game.choosing, goal, policy, explorer)
    left = stopping.take_stock(play.followed([], fractions=False)).left[0]
    return play if left < _UNEXPLORED * tails.negligible() else None


def _too_large(explorer: Explorer, passed: Size) -> TooLargeError:
    if not explorer.game.rule.is_one_roll:
        return refusals.past_the_limit(explorer, passed)
    return TooLargeError(
        f"its choices pass the limit of {limits.SITUATIONS:,} situations or {limits.MOVES:,} moves between them. Use "
        "fewer or smaller dice, or name just what matters of a pool above the choice, as in `best: highest(p)`"
    )
