"""The best way, or a rule of thumb's way, to play a turn, worked out backwards from high totals.

Totals are counted in *steps* of the table's common divisor. The total has no natural bound, so the player is made
to bank at a horizon, which is doubled until the values that matter stop moving.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, starts_of
from dicesweep.common.errors import ConfigError
from dicesweep.language import tree
from dicesweep.models.builtin.ten_thousand.scoring import Table
from dicesweep.models.builtin.ten_thousand.throw import Throws, throws
from dicesweep.models.cells import Cell

TIE = 1e-12  # values this close, relatively, are equal but for rounding
_SETTLED = 4e-15
LEAST_STEPS = 256
TURN_RULES = ("scoring", "hand_size", "die", "min_bank", "hot_dice", "strategy", "bank_at", "bank_with_dice")


@dataclass(frozen=True)
class TurnRules:
    scoring: Table
    hand_size: int
    die: tree.Expression
    min_bank: int
    hot_dice: str
    strategy: str
    bank_at: int
    bank_with_dice: int
    opening: int = 0  # a turn that has to stop below this scores nothing; at most `min_bank`

    @classmethod
    def of(cls, cell: Cell) -> "TurnRules":
        game = cls(**{name: cell[name] for name in TURN_RULES})
        return replace(game, bank_at=0, bank_with_dice=0) if game.strategy == "optimal" else game

    def throws(self, dice: int, fractions: bool = False) -> Throws:
        return throws(self.scoring, self.hand_size, self.die, dice, fractions)

    @cached_property
    def step(self) -> int:
        return math.gcd(*(int(np.gcd.reduce(self.throws(dice).options.ravel())) for dice in self.sizes)) or 1

    @property
    def sizes(self) -> range:
        return range(1, self.hand_size + 1)

    @property
    def risky_sizes(self) -> list[int]:
        """The numbers of dice that can bust."""
        return [dice for dice in self.sizes if not self.throws(dice).options.any(axis=1).all()]

    def allowed(self, options: Array) -> Array:
        """Of each throw's options, those that the strategy considers."""
        if self.strategy == "optimal":
            return options > 0
        return (options > 0) & (np.arange(options.shape[1]) == options.argmax(axis=1)[:, None])

    def may_bank(self, totals: Array) -> Array:
        """Total × dice left: whether the rules let the player bank."""
        allowed = np.repeat((totals >= self.min_bank)[:, None], self.hand_size + 1, axis=1)
        if self.hot_dice != "optional":
            allowed[:, 0] = self.hot_dice == "none"
        return allowed

    def must_bank(self, totals: Array) -> Array:
        """Total × dice left: whether the rules, or the rule of thumb, leave no choice."""
        must = np.zeros((len(totals), self.hand_size + 1), bool)
        if self.strategy == "threshold":
            must[totals >= self.bank_at] = True
            must[:, 1 : self.bank_with_dice + 1] = True
        must[:, 0] |= self.hot_dice == "none"
        return must & self.may_bank(totals)

    def check_ends(self) -> None:
        """Refuse rules under which the player can go round and round with no risk."""
        if self.hot_dice == "none" or (self.strategy, self.hot_dice) == ("threshold", "optional"):
            return
        safe = [True]  # by dice left: whether hot dice can be reached with no risk, and without banking
        for dice in self.sizes:
            leads_on = np.array([k <= dice and k > 0 and safe[dice - k] for k in range(self.hand_size + 1)])
            goes_on = self.strategy == "optimal" or dice == self.hand_size
            safe.append(goes_on and bool((self.allowed(self.throws(dice).options) & leads_on).any(axis=1).all()))
        if safe[-1]:
            problem = "the turn cannot end" if self.hot_dice == "forced" else "the expected score has no bound"
            raise ConfigError(f"{problem}: the player can keep throwing and never bust. "
                              "Remove a pattern from the scoring table, or set hot_dice: none.")  # fmt: skip


class TurnPolicy(NamedTuple):
    """Row i of each table is for the total `offset + i * step`; column n is for n dice left, 0 being hot dice."""

    game: TurnRules
    offset: int
    horizon: int
    throwing: Array  # the expected final score of throwing on
    banks: Array
    worth: Array  # the expected final score of the better, or the prescribed, of the two

    def row(self, totals: Array | int) -> Array:
        return np.asarray((totals - self.offset) // self.game.step)

    def choose(self, dice: Array | int, totals: Array | int, options: Array) -> tuple[Array, Array]:
        """How many dice to set aside from each scoring throw, and whether to bank after that.

        On a tie the player banks, or else throws more dice.
        """
        left = np.maximum(np.reshape(dice, (-1, 1)) - np.arange(options.shape[1]), 0)
        reached = np.reshape(totals, (-1, 1)) + options
        rows = np.minimum(self.row(reached), self.horizon - 1)
        places = rows * self.banks.shape[1] + left  # in the flattened tables, which are far quicker to read
        banks = self.banks.take(places)
        worth = np.where(self.game.allowed(options), np.where(banks, reached, self.worth.take(places)), -1)
        best = worth >= worth.max(axis=1, keepdims=True) * (1 - TIE)
        preference = np.where(banks, self.game.hand_size + 1, np.where(left, left, self.game.hand_size))
        kept = (best * preference).argmax(axis=1)
        return kept, banks[np.arange(len(kept)), kept]


def _backwards(game: TurnRules, offset: int, horizon: int) -> TurnPolicy:
    width = game.hand_size + 1
    # Every option of every scoring throw, as an offset into the flattened `worth` table.
    jumps, sizes, chances, dice_of_throw = [], [], [], []
    for dice in game.sizes:
        options, weights, _ = game.throws(dice)
        allowed = game.allowed(options)
        scores = allowed.any(axis=1)
        jumps.append((options // game.step * width + dice - np.arange(width))[allowed])
        sizes.append(allowed.sum(axis=1)[scores])
        chances.append(weights[scores])
        dice_of_throw.append(np.full(scores.sum(), dice))
    jump, chance, dice_thrown = map(np.concatenate, (jumps, chances, dice_of_throw))
    firsts = starts_of(np.concatenate(sizes))
    rows = horizon + int(jump.max(initial=0)) // width + 1
    limits.afford_outcomes(rows * width)
    limits.afford_seconds(2 * horizon * (1e-5 + 5e-9 * len(jump)))
    totals = offset + game.step * np.arange(rows)
    worth = np.repeat(np.where(totals >= game.opening, totals, 0.0)[:, None], width, axis=1)
    throwing, banks = np.zeros_like(worth), game.must_bank(totals)
    free = game.may_bank(totals) & (game.strategy == "optimal")
    flat = worth.reshape(-1)
    for row in range(horizon - 1, -1, -1):
        if len(jump):
            best = np.maximum.reduceat(flat[row * width :].take(jump), firsts)
            throwing[row] = np.bincount(dice_thrown, best * chance, width)
        throwing[row, 0] = throwing[row, -1]
        banks[row] |= free[row] & (throwing[row] <= totals[row] * (1 + TIE))
        np.copyto(worth[row], throwing[row], where=~banks[row])
    return TurnPolicy(game, offset, horizon, throwing, banks, worth)


@lru_cache(maxsize=64)
def _settled(game: TurnRules, offset: int, covered: int) -> TurnPolicy:
    game.check_ends()
    # Begin past every total at which the rules change, and past the largest single throw from there.
    largest = max(int(game.throws(dice).options.max()) for dice in game.sizes)
    horizon = covered + (max(game.min_bank, game.bank_at) + largest) // game.step + 1
    policy = _backwards(game, offset, horizon)
    while True:
        wider = _backwards(game, offset, 2 * policy.horizon)
        if np.allclose(policy.throwing[:covered], wider.throwing[:covered], rtol=_SETTLED, atol=0):
            return wider
        policy = wider


def policy_for(game: TurnRules, turn_total: int) -> TurnPolicy:
    """The solved game. It depends on the total only through coarse bands, so most cells share one solution."""
    steps, offset = divmod(turn_total, game.step)
    return _settled(game, offset, max(LEAST_STEPS, 1 << steps.bit_length()))
