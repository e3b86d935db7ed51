"""Dice whose every setting is known, and the questions that can be asked of them."""

from typing import NamedTuple

import numpy as np

from dicesweep.arrays import Array
from dicesweep.dice.distribution import Distribution
from dicesweep.dice.exact.die import Die, faces_of
from dicesweep.dice.tree import COMPARISONS


class Hand(NamedTuple):
    """`size` dice alike. Counting from the highest at 0, those from `first` up to `last` are kept."""

    size: int
    die: Die | Distribution
    first: int
    last: int

    @property
    def kept(self) -> int:
        return self.last - self.first

    def faces(self, fractions: bool) -> Distribution:
        return faces_of(self.die, fractions) if isinstance(self.die, Die) else self.die

    def keep(self, kind: str, count: int) -> "Hand":
        count = min(max(count, 0), self.kept)
        first, last = {
            "kh": (self.first, self.first + count),
            "kl": (self.last - count, self.last),
            "dh": (self.first + count, self.last),
            "dl": (self.first, self.last - count),
        }[kind]
        return self._replace(first=first, last=last)


class Question(NamedTuple):
    """One number about the kept dice of some hands."""

    kind: str  # sum, count, ranks, matches or run
    hands: tuple[int, ...]
    tests: tuple[tuple[str, int], ...] = ()  # count: what a die must satisfy
    first: int = 0  # ranks: add up the dice from `first` up to `last`, the highest being 0
    last: int = 0

    def worth(self, faces: Array) -> Array:
        """What a die on each face adds to a sum or a count."""
        if self.kind != "count":
            return faces
        passes = np.ones(len(faces), bool)
        for symbol, bound in self.tests:
            passes &= COMPARISONS[symbol](faces, bound)
        return passes.astype(np.int64)


class Answers(NamedTuple):
    """The joint distribution of the answers: a row of `values` per question, a column per outcome."""

    values: Array
    weights: Array
    denominator: int
    endless: bool

    @classmethod
    def of(cls, distribution: Distribution) -> "Answers":
        return cls(distribution.values[None], distribution.weights, distribution.denominator, distribution.endless)
