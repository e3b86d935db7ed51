"""Cells boiled down to what decides their odds, a column per quantity.

One roll has four outcomes: a natural 1, a failure, a success, a natural 20. A game is how far there is still to
go, how far each outcome moves, each outcome's weight, and when the rule changes those weights.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows, sums_before
from dicesweep.common.errors import ConfigError
from dicesweep.language import tree
from dicesweep.models.cells import Cell, Cells
from dicesweep.solve import rolls
from dicesweep.solve.distribution import Distribution, weight_type
from dicesweep.solve.stack import if_it_has_fractions

ONE, FAILURE, SUCCESS, TWENTY = range(4)


class Games(NamedTuple):
    saves: Array  # still to make
    fails: Array
    twenty: Array  # successes for a natural 20
    one: Array
    # The rule applies once this few saves, or this few failures, are left. 0 is never.
    ruled_from_saves: Array
    ruled_from_fails: Array
    roll: Array  # equal for games with the same weights
    plain: Array  # outcome × game
    ruled: Array
    denominators: Array  # 0 where there is no fraction

    @property
    def fractions(self) -> bool:
        return self.plain.dtype.kind == "O"

    @property
    def lengths(self) -> list[Array]:
        """How far there is to go, and how far the natural rolls move."""
        return [self.saves, self.fails, self.twenty, self.one]

    @property
    def odds(self) -> list[Array]:
        """Games that agree in these have the same weights, with as much left to go."""
        return [self.ruled_from_saves, self.ruled_from_fails, self.roll]

    def take(self, games: Array) -> "Games":
        return Games(*(part[..., games] for part in self))

    def applies(self, saves: Array, fails: Array) -> Array:
        """Whether the rule is in force with this much left to go; games are the last axis."""
        return (saves[..., None] <= self.ruled_from_saves) | (fails[..., None] <= self.ruled_from_fails)


def batches(games: Games, alike: list[Array], states_at_once: int) -> Iterator[Array]:
    """Runs of neighbouring games that agree in `alike`, short enough for all their states to be held together."""
    changes = np.flatnonzero(np.diff(alike).any(axis=0)) + 1
    for run in np.split(np.arange(len(games.saves)), changes):
        step = max(1, states_at_once // int(games.saves[run].max() * games.fails[run].max()))
        yield from (run[first : first + step] for first in range(0, len(run), step))


def check_ends(cell: Cell) -> None:
    idle = [face for face, name in ((20, "natural_20_successes"), (1, "natural_1_fails")) if cell[name] == 0]
    if idle and np.isin(rolls.solve(cell["die"]).values, idle).all():
        raise ConfigError(
            "these saves cannot end: every roll is a natural 1 or 20 that counts for nothing. "
            "Raise natural_1_fails or natural_20_successes, or change the die."
        )


@lru_cache(maxsize=1024)
def _kept(die: tree.Expression, keep: int, fractions: bool) -> Distribution:
    """The highest of `keep` dice, or the lowest if that is negative."""
    faces = rolls.solve(die, fractions)
    return faces.highest_of(keep) if keep > 0 else faces.lowest_of(-keep)


def _outcome_weights(cell: Cell, keeps: list[int], fractions: bool) -> Array:
    """A row for each number of dice kept: four plain weights, four ruled ones, and their common denominator."""
    naturals = [_kept(cell["die"], keep, fractions) for keep in (1, *keeps)]
    bonus = rolls.solve(cell["bonus"], fractions)
    faces, dtype = naturals[0].values, weight_type(fractions)
    too_low = bonus.values.searchsorted(cell["dc"] - faces)
    given_face: Array = np.zeros((4, len(faces)), dtype)
    given_face[FAILURE] = sums_before(bonus.weights)[too_low]
    given_face[SUCCESS] = sums_before(bonus.weights[::-1])[::-1][too_low]
    for outcome, face in ((ONE, 1), (TWENTY, 20)):
        given_face[:, faces == face] = 0
        given_face[outcome, faces == face] = bonus.denominator
    plain, *ruled = ((given_face * natural.weights).sum(axis=1) for natural in naturals)
    scales = [natural.denominator // naturals[0].denominator for natural in naturals[1:]]
    rows = [
        [*(plain * s), *r, naturals[0].denominator * s * bonus.denominator] for r, s in zip(ruled, scales, strict=True)
    ]
    return np.array(rows, dtype)


def games_of(cells: Cells, fractions: bool) -> Games:
    """A game for each cell. Cells whose rule can make no difference come out alike."""
    saves = cells.numbers("saves") - cells.numbers("start_successes")
    fails = cells.numbers("fails") - cells.numbers("start_fails")
    twenty = cells.numbers("natural_20_successes", lambda worth: limits.NUMBER if worth == "instant" else worth)
    on_fails = cells.numbers("reason", lambda reason: reason == "fail") > 0
    left_when_ruled = np.where(on_fails, cells.numbers("fails"), cells.numbers("saves")) - cells.numbers("status")
    direction = cells.numbers("rule", {"original": 0, "advantage": 1, "disadvantage": -1}.__getitem__)
    keep = direction * cells.numbers("roll_time")
    never = (np.abs(keep) <= 1) | (left_when_ruled <= 0)
    always = never | (left_when_ruled >= np.where(on_fails, fails, saves))
    keep[never], on_fails[always], left_when_ruled[always] = 1, False, limits.NUMBER
    dice, dice_of_cell = cells.distinct("die", "bonus", "dc")
    examples, roll = distinct_rows([dice_of_cell, keep], len(cells))
    table: Array = np.zeros((len(examples), 9), weight_type(fractions))
    bounds = dice_of_cell[examples].searchsorted(np.arange(len(dice) + 1))
    for cell, first, last in zip(dice, bounds, bounds[1:], strict=False):
        with cells.blaming(cell), if_it_has_fractions(fractions):
            table[first:last] = _outcome_weights(cell, keep[examples[first:last]].tolist(), fractions)
    weights = table.T[:, roll]
    ruled_from = left_when_ruled * ~on_fails, left_when_ruled * on_fails
    one = cells.numbers("natural_1_fails")
    return Games(saves, fails, twenty, one, *ruled_from, roll, weights[:4], weights[4:8], weights[8])


def without_idle_rolls(games: Games) -> Games:
    """A roll that counts for nothing changes no ending, so condition on the others. Such a game has no fraction."""
    moving = np.ones(games.plain.shape, bool)
    moving[ONE], moving[TWENTY] = games.one > 0, games.twenty > 0
    if moving.all():
        return games
    loops = ((games.plain + games.ruled) * ~moving).sum(axis=0) != 0
    if games.fractions:
        return games._replace(
            plain=games.plain * ~loops, ruled=games.ruled * ~loops, denominators=games.denominators * ~loops
        )
    plain, ruled = games.plain * moving, games.ruled * moving
    if not (plain.sum(axis=0).all() and ruled.sum(axis=0).all()):
        raise ConfigError("these saves all but never end: nearly every roll counts for nothing.")
    plain, ruled = (weights / np.where(loops, weights.sum(axis=0), 1) for weights in (plain, ruled))
    return games._replace(plain=plain, ruled=ruled)
