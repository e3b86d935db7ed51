"""The distribution of the banked score: follow the policy forwards, from many starting points at once."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, merge_rows
from dicesweep.models.builtin.ten_thousand.best_turn import TurnPolicy
from dicesweep.solve.distribution import Distribution, EndlessError, weight_type
from dicesweep.solve.tails import NEGLIGIBLE

_BAND = 32


class Start(NamedTuple):
    dice: int
    total: int


class _Moves(NamedTuple):
    """Where one throw leads: rows of the policy, and the dice then thrown, 0 meaning banked."""

    rows: Array
    dice: Array
    weights: Array
    bust: float
    denominator: int


def _moves_from(policy: TurnPolicy, dice: int, sources: Array, fractions: bool) -> list[_Moves]:
    """The moves from each of some ascending rows."""
    game = policy.game
    options, weights, denominator = game.throws(dice, fractions)
    scores = options.any(axis=1)
    bust, source = weights[~scores].sum(), sources.repeat(scores.sum())
    options, weights = np.tile(options[scores], (len(sources), 1)), np.tile(weights[scores], len(sources))
    kept, banks = policy.choose(dice, policy.offset + source * game.step, options)
    rows = source + options[np.arange(len(kept)), kept] // game.step
    next_dice = np.where(banks, 0, np.where(kept == dice, game.hand_size, dice - kept))
    merged, weights = merge_rows([source, rows, next_dice], weights)
    rows, next_dice, ends = rows[merged], next_dice[merged], source[merged].searchsorted(sources, "right").tolist()
    return [_Moves(rows[a:b], next_dice[a:b], weights[a:b], bust, denominator) for a, b in pairwise([0, *ends])]


def _move_finder(policy: TurnPolicy, fractions: bool) -> Callable[[int, int], _Moves]:
    """Gives the moves for some dice at a row. Rows are asked for in order, so a band is worked out at a time."""

    @lru_cache(maxsize=2 * limits.HAND_SIZE)
    def band(dice: int, index: int) -> list[_Moves]:
        return _moves_from(policy, dice, index * _BAND + np.arange(_BAND), fractions)

    return lambda dice, row: band(dice, row // _BAND)[row % _BAND]


def _dice_thrown(reached: Array) -> list[int]:
    """The columns of a row that are reached, but for column 0, which has banked."""
    return [dice for dice, is_reached in enumerate(reached.tolist()) if dice and is_reached]


def banked_scores(policy: TurnPolicy, starts: Sequence[Start], fractions: bool) -> list[Distribution]:
    """The final score from each start; a bust is 0."""
    game = policy.game
    endless = not policy.banks[policy.horizon - 1, 0]  # hot dice are thrown again at any total
    if endless and fractions:
        raise EndlessError
    # mass[row, n]: the weight of throwing n dice at that total; column 0 is the weight of banking it.
    mass: Array = np.zeros((len(policy.worth), game.hand_size + 1, len(starts)), weight_type(fractions))
    moves_for = _move_finder(policy, fractions)
    busts = np.zeros(len(starts), mass.dtype)
    waiting = np.zeros(mass.shape[:2], bool)
    # For fractions, start with enough of the denominator that each throw on the longest turn divides it evenly.
    denominator = _longest_denominator(policy, starts) if fractions else 1
    for column, (dice, total) in enumerate(starts):
        mass[policy.row(total), dice, column] = denominator
        waiting[policy.row(total), dice] = True
    for row in range(policy.horizon):
        for dice in _dice_thrown(waiting[row]):
            here = mass[row, dice]
            if endless:
                here = here * (here > NEGLIGIBLE / 1000)
            if here.any():
                moves = moves_for(dice, row)
                here = here // moves.denominator if fractions else here
                mass[moves.rows, moves.dice] += moves.weights[:, None] * here
                waiting[moves.rows, moves.dice] = True
                busts += moves.bust * here
    totals = np.concatenate(([0], policy.offset + game.step * np.arange(len(mass))))
    finals = np.vstack([busts, mass[:, 0]]).T
    return [Distribution(totals[w != 0], w[w != 0], denominator, endless).trimmed() for w in finals]


def _longest_denominator(policy: TurnPolicy, starts: Sequence[Start]) -> int:
    thrown = np.full((len(policy.worth), policy.game.hand_size + 1), -1)  # the most dice thrown on the way there
    for dice, total in starts:
        thrown[policy.row(total), dice] = 0
    moves_for = _move_finder(policy, False)
    for row in range(policy.horizon):
        for dice in _dice_thrown(thrown[row] >= 0):
            moves = moves_for(dice, row)
            np.maximum.at(thrown, (moves.rows, moves.dice), thrown[row, dice] + dice)
    longest = int(thrown.max()) + policy.game.hand_size
    limits.afford_seconds(1e-7 * longest * float((thrown >= 0).sum()) * len(starts))
    return int(policy.game.throws(1, True).denominator ** longest)
