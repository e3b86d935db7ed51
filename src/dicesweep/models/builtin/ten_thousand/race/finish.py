"""The end of the race: what a total past the goal is worth, and the other player's last turn."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.models.builtin.ten_thousand.race.check import TOO_RARE_TO_MATTER, play_checked
from dicesweep.models.builtin.ten_thousand.race.rules import Rules
from dicesweep.models.builtin.ten_thousand.race.turns import (
    BUST,
    BUSTED,
    LOSE,
    LOST,
    WIN,
    WON,
    Turns,
    batches,
    margin_of,
    play,
    rows_to_bank,
)

MOST_ROWS = 10_000  # in one turn
_MOST_FORCED_THROWS = 1_000
_FEWEST_LEADS = 32
_MOST_SEPARATE_LEADS = 5_000  # each is a turn of its own, so the work grows as the square
# Chances to lose after a bust, from 1 down to NEGLIGIBLE.
_BUST_COSTS = 0.5 ** np.array([*range(15), 17, 20, 25, 35, 50, 80])
_SAME = 1e-14


class PastTheGoal(NamedTuple):
    """A player who is past the goal.

    Each table runs by whether the other player has yet to open, then mostly by the *lead*: the steps that the other
    would need in a last turn. The last lead stands for all greater ones.
    """

    banked: Array  # the outlook of banking
    careful: Array  # × dice left: the outlook of playing as if a bust lost the game
    careful_from: Array  # by _BUST_COSTS, not by lead: the lead from which careful play is best

    @property
    def leads(self) -> int:
        return int(self.banked.shape[1])

    def lead_to_be_careful(self, unopened: Array, lose_after_bust: Array) -> Array:
        cheaper = np.searchsorted(-_BUST_COSTS, -lose_after_bust).clip(max=len(_BUST_COSTS) - 1)
        return self.careful_from[unopened, cheaper]


def too_long_a_turn(rules: Rules, rows: int = MOST_ROWS) -> ConfigError:
    return ConfigError(
        f"too large to solve: a turn would have to be followed past {rows * rules.step:,} points, in steps of "
        f"{rules.step:,}. Use rounder points in the scoring table, a lower goal, min_bank or opening, or no last_turn."
    )


def _alike(rules: Rules, strategy: str, stakes: Array, banked: Array, beyond: Array) -> Turns:
    """Turns past the goal that differ only in their stakes and what lies beyond. Any total may be banked."""
    count, rows = len(stakes), len(banked)
    zeros = np.zeros(count, np.int64)
    shape = (rows + margin_of(rules, strategy, 1), rules.turn.hand_size + 1, count, 4)
    return Turns(
        rules, strategy, first=zeros + rules.turn.min_bank, need=zeros, opening=zeros, rows=zeros + rows,
        stakes=stakes, banked=np.broadcast_to(banked[:, None], (rows, count, 4)), beyond=np.broadcast_to(beyond, shape),
    )  # fmt: skip


@lru_cache(maxsize=64)
def winning(rules: Rules, strategy: str) -> Array:
    """By dice left: the outlook once banking would win outright. Only forced hot dice can still spoil it.

    The truth lies between calling a turn that goes on and on won, and calling it a bust. Play until the two agree.
    """
    outlooks = np.tile([WON, BUSTED], (rules.turn.hand_size + 1, 1, 1))
    for _ in range(_MOST_FORCED_THROWS):
        turns = _alike(rules, strategy, np.array([[0.0, -1, -1]] * 2), np.array([WON, WON]), outlooks)
        outlooks = play(turns).outlooks[1]
        if np.allclose(outlooks[:, 0], outlooks[:, 1], rtol=1e-15, atol=TOO_RARE_TO_MATTER):
            return outlooks[:, 1]
    raise ConfigError("the turn cannot end: hot dice are forced again and again. Set hot_dice: optional.")


def chases(rules: Rules, strategy: str, first: Array, need: Array, opening: Array) -> Iterator[tuple[Array, Turns]]:
    """Last turns, which win by banking `need` more steps. Each batch comes with which of them it holds."""
    rows, margin = rows_to_bank(rules, first, need, opening), margin_of(rules, strategy, 1)
    if rows.max() > MOST_ROWS:
        raise too_long_a_turn(rules)
    for some in batches(rules, rows, margin):
        longest = int(rows[some[0]])
        banked = np.where((np.arange(longest)[:, None] >= need[some])[..., None], WON, LOST)
        shape = (longest + margin, rules.turn.hand_size + 1, len(some), 4)
        beyond = np.broadcast_to(winning(rules, strategy)[:, None], shape)
        stakes = np.tile([1.0, 0, 0], (len(some), 1))
        yield some, Turns(rules, strategy, first[some], need[some], opening[some], rows[some], stakes, banked, beyond,
                          chasing=True)  # fmt: skip


def chase_outlooks(rules: Rules, strategy: str, need: Array, opening: int) -> Array:
    outlooks = np.zeros((len(need), 4))
    for some, turns in chases(rules, strategy, np.zeros_like(need), need, np.full_like(need, opening)):
        outlooks[some] = play_checked(turns).at_start
    return outlooks


def _more_chases(rules: Rules, chaser: str, opening: int, known: int) -> Array:
    """The outlooks of last turns against the next leads after those that are known."""
    least = max(rules.turn.min_bank, opening)
    if known >= (_MOST_SEPARATE_LEADS if chaser == "best_turn" else MOST_ROWS):
        raise too_long_a_turn(rules, known)
    if chaser == "best_turn" or known <= rules.steps(least):
        return chase_outlooks(rules, chaser, known + np.arange(max(_FEWEST_LEADS, known // 4)), opening)
    # Only the steps still needed matter, so the rows of the longest chase are all the shorter ones.
    leads = np.arange(known, min(MOST_ROWS, 2 * known))
    ((_, longest),) = chases(rules, chaser, np.array([least]), leads[-1:], np.array([opening]))
    return play_checked(longest).outlooks[leads[-1] - leads, -1, 0]


def _banked_by_lead(rules: Rules, chaser: str, opening: int) -> Array:
    """The outlook of banking each lead, up to one that the chaser has a negligible chance to make up."""
    chase = np.zeros((0, 4))
    while not len(chase) or chase[-1, WIN] > TOO_RARE_TO_MATTER:
        chase = np.concatenate([chase, _more_chases(rules, chaser, opening, len(chase))])
    chase = chase[: int((chase[:, WIN] <= TOO_RARE_TO_MATTER).argmax()) + 1]
    return np.outer(chase[:, LOSE] + chase[:, BUST], WON) + np.outer(chase[:, WIN], LOST)


def _careful_play(rules: Rules, strategy: str, banked: Array) -> tuple[Array, Array]:
    """The outlooks of careful play by lead, and for each cost of a bust the lead from which nothing does better.

    A way to play loses with a chance that is linear in that cost. So one that is best at a cost of 1 and at some
    lower cost is best at every cost between.
    """
    costs = _BUST_COSTS if strategy == "optimal" else _BUST_COSTS[:1]
    stakes = np.stack([np.zeros_like(costs), -np.ones_like(costs), -costs], axis=1)
    beyond = winning(rules, strategy).copy()
    beyond[:, :BUST] = beyond[:, WIN, None] * banked[-1, :BUST]
    turns = _alike(rules, strategy, stakes, banked, beyond[:, None])
    outlooks = play_checked(turns).outlooks[: len(banked)]
    careful = outlooks[:, :, :1]
    best, carefully = turns.worth(outlooks), turns.worth(np.broadcast_to(careful, outlooks.shape))
    beaten = (best - carefully > _SAME * np.abs(best) + TOO_RARE_TO_MATTER).any(axis=1)
    careful_from = np.where(beaten, np.arange(len(banked))[:, None] + 1, 0).max(axis=0)
    return careful[:, :, 0].copy(), np.broadcast_to(careful_from, _BUST_COSTS.shape)


def finish_of(rules: Rules, player: int) -> PastTheGoal:
    return _finish(replace(rules, goal=1), rules.strategies[player], rules.strategies[1 - player])


@lru_cache(maxsize=32)
def _finish(rules: Rules, strategy: str, chaser: str) -> PastTheGoal:
    if not rules.last_turn:
        outright = np.tile(winning(rules, strategy), (2, 1, 1, 1))
        return PastTheGoal(np.tile(WON, (2, 1, 1)), outright, np.zeros((2, len(_BUST_COSTS)), np.int64))
    banked = {opening: _banked_by_lead(rules, chaser, opening) for opening in {0, rules.opening}}
    leads = np.arange(max(2, *map(len, banked.values())))
    banked = {opening: outlooks.take(leads, axis=0, mode="clip") for opening, outlooks in banked.items()}
    tables = {opening: (outlooks, *_careful_play(rules, strategy, outlooks)) for opening, outlooks in banked.items()}
    return PastTheGoal(*(np.stack(pair) for pair in zip(tables[0], tables[rules.opening], strict=True)))
