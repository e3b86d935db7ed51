"""Rolled dice that can still be told apart, for many trials at once."""

from typing import NamedTuple

import numpy as np

from dicesweep.arrays import Array


class Hands(NamedTuple):
    """A pool of dice for every trial. Hands differ in size, so `held` marks the places that hold a die."""

    faces: Array  # place × trial; 0 where no die is held
    held: Array

    def total(self) -> Array:
        return self.faces.sum(axis=0, dtype=np.int64)

    def ranked(self) -> "Hands":
        """Highest first, empty places last."""
        if self.held.all():
            return Hands(np.sort(self.faces, axis=0)[::-1], self.held)
        faces = np.sort(np.where(self.held, self.faces, np.int64(-(2**62))), axis=0)[::-1]
        held = np.arange(len(faces))[:, None] < self.held.sum(axis=0)
        return Hands(faces * held, held)

    def keep(self, kind: str, count: Array) -> "Hands":
        faces, held = self.ranked()
        rank = np.arange(len(faces))[:, None]
        chosen = rank < count if kind.endswith("h") else rank >= held.sum(axis=0) - count
        held = held & (chosen if kind.startswith("k") else ~chosen)
        return Hands(faces * held, held)

    def longest(self, step: int) -> Array:
        """The most dice in which each is `step` below the last: 0 for a set, 1 for a straight."""
        faces, held = self.ranked()
        best = length = held[:1].sum(axis=0)
        for place in range(1, len(faces)):
            gap = faces[place - 1].astype(np.int64) - faces[place]
            length = np.where(gap == step, length + 1, np.where(gap == 0, length, 1)) * held[place]
            best = np.maximum(best, length)
        return np.asarray(best)


Value = Array | Hands


def as_hands(value: Value) -> Hands:
    return value if isinstance(value, Hands) else Hands(value[None], np.ones((1, len(value)), bool))


def joined(pools: list[Hands]) -> Hands:
    return Hands(np.concatenate([p.faces for p in pools]), np.concatenate([p.held for p in pools]))


def spread(hands: Hands, trials: Array, of: int) -> Hands:
    """The hands of some trials, set among empty hands for all the others."""
    faces, held = np.zeros((len(hands.faces), of), np.int64), np.zeros((len(hands.faces), of), bool)
    faces[:, trials], held[:, trials] = hands
    return Hands(faces, held)
