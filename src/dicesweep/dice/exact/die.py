"""One die, after its rerolls and explosions."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicesweep import limits
from dicesweep.arrays import Array, merge_rows
from dicesweep.dice import faults
from dicesweep.dice.distribution import NEGLIGIBLE, Distribution, EndlessError
from dicesweep.dice.tree import COMPARISONS


class Rule(NamedTuple):
    kind: str  # ro, rr, ! or !!
    symbol: str
    bound: int | None  # None: the highest face


class Die(NamedTuple):
    sides: int | tuple[tuple[int, int], ...]  # a number of sides, or (face, how many sides show it)
    reroll: Rule | None = None
    explode: Rule | None = None

    @property
    def adds_dice(self) -> bool:
        return self.explode is not None and self.explode.kind == "!"

    @property
    def largest(self) -> int:
        return self.sides if isinstance(self.sides, int) else max(abs(face) for face, _ in self.sides)

    def hits(self, rule: Rule, faces: Array) -> Array:
        highest = self.sides if isinstance(self.sides, int) else self.sides[-1][0]
        return COMPARISONS[rule.symbol](faces, highest if rule.bound is None else rule.bound)

    def after_rerolls(self) -> tuple[Array, Array]:
        """The faces that one roll can end on, and whole-number weights for them."""
        if isinstance(self.sides, int):
            faces, counts = np.arange(1, self.sides + 1), np.ones(self.sides, np.int64)
        else:
            faces, counts = np.array(self.sides, np.int64).T
        if not self.reroll:
            return faces, counts
        again = self.hits(self.reroll, faces)
        if self.reroll.kind == "rr":
            return faces[~again], counts[~again]
        return faces, counts * (counts[again].sum() + counts.sum() * ~again)

    def problem(self) -> str | None:
        """Why this die cannot be rolled, if it cannot."""
        if isinstance(self.sides, int) and not 1 <= self.sides <= limits.SIDES:
            return faults.NO_SIDES if self.sides < 1 else faults.TOO_MANY_SIDES
        if not self.reroll and not self.explode:
            return None
        faces, _ = self.after_rerolls()
        if not len(faces):
            return faults.ENDLESS_REROLL
        return faults.ENDLESS_EXPLOSION if self.explode and self.hits(self.explode, faces).all() else None


def worth_of_rolls(die: Die, worth: Array, fractions: bool) -> tuple[Array, Array, int, bool]:
    """Add up what each roll of one die is worth, through all its explosions.

    `worth` has a row per measure and a column per face of `after_rerolls`. Returns the joint totals in the same
    layout, their weights, the denominator, and whether a tail was cut.
    """
    faces, counts = die.after_rerolls()
    roll = Distribution.of_counts(faces, counts, fractions)
    again = die.hits(die.explode, faces) if die.explode else np.zeros(len(faces), bool)
    last, last_weights = _merged(worth[:, ~again], roll.weights[~again])
    if not again.any():
        return last, last_weights, roll.denominator, False
    if fractions:
        raise EndlessError
    extra, extra_weights = _merged(worth[:, again], roll.weights[again])
    depth = math.ceil(math.log(NEGLIGIBLE) / math.log(extra_weights.sum()))
    limits.afford_seconds(depth * 2e-4)
    ends, rows = [(last, last_weights)], 0
    for _ in range(depth):
        totals, weights = ends[-1]
        rows += len(weights) * len(extra_weights)
        limits.afford_outcomes(rows)
        ends.append(add_worth(totals, weights, extra, extra_weights))
    totals, weights = _merged(np.hstack([end[0] for end in ends]), np.concatenate([end[1] for end in ends]))
    return totals, weights, 1, True


def add_worth(first: Array, first_weights: Array, second: Array, second_weights: Array) -> tuple[Array, Array]:
    """The joint totals of two independent rolls."""
    limits.afford_outcomes(len(first_weights) * len(second_weights))
    totals = (second[:, :, None] + first[:, None, :]).reshape(len(first), -1)
    return _merged(totals, np.multiply.outer(second_weights, first_weights).ravel())


def _merged(totals: Array, weights: Array) -> tuple[Array, Array]:
    rows, weights = merge_rows(list(totals), weights)
    return totals[:, rows], weights


@lru_cache(maxsize=128)
def faces_of(die: Die, fractions: bool) -> Distribution:
    """What one die shows, with any explosions added to it."""
    faces, counts = die.after_rerolls()
    if not die.explode:
        return Distribution.of_counts(faces, counts, fractions)
    totals, weights, denominator, endless = worth_of_rolls(die, faces[None], fractions)
    return Distribution(totals[0], weights, denominator, endless)
