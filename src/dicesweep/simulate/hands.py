"""Rolled dice that can still be told apart, for many trials at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows

_LAYERS = ("faces", "held", "labels", "seats")


@dataclass(frozen=True)
class Hands:
    """A pool of dice for every trial. Hands differ in size, so `held` marks the places that hold a die."""

    faces: Array  # place × trial; 0 where no die is held
    held: Array
    labels: Array | None = None  # these two are explained in `Tools`; None is all 0
    seats: Array | None = None

    @classmethod
    def of_one_die(cls, faces: Array, labels: Array | None = None) -> Hands:
        return cls(faces[None], np.ones((1, len(faces)), bool), None if labels is None else labels[None])

    @property
    def trials(self) -> int:
        return int(self.held.shape[1])

    def layer(self, name: str) -> Array:
        layer = getattr(self, name)
        return np.zeros(self.held.shape, np.int32) if layer is None else layer

    def moved(self, move: Callable[[Array], Array]) -> Hands:
        """With the same done to each layer."""
        layers = ((name, getattr(self, name)) for name in _LAYERS)
        return Hands(**{name: move(layer) for name, layer in layers if layer is not None})

    def of_trials(self, trials: Array) -> Hands:
        return self.moved(lambda layer: layer[:, trials])

    def only(self, chosen: Array) -> Hands:
        held = self.held & chosen
        return replace(self, faces=self.faces * held, held=held)

    def numbers_only(self) -> Hands:
        return Hands(self.faces, self.held)

    def total(self) -> Array:
        return self.faces.sum(axis=0, dtype=np.int64)

    def size(self) -> Array:
        return np.asarray(self.held.sum(axis=0))

    @cached_property
    def counts_by_face(self) -> dict[tuple[int, int], Array]:
        """How many dice show each (number, label), in each trial."""
        numbers, labels = self.faces[self.held], self.layer("labels")[self.held]
        examples, kinds = distinct_rows([numbers, labels], len(numbers))
        counts = np.bincount(kinds * self.trials + self.held.nonzero()[1], minlength=len(examples) * self.trials)
        faces = zip(numbers[examples].tolist(), labels[examples].tolist(), strict=True)
        return dict(zip(faces, counts.reshape(-1, self.trials), strict=True))

    def ranked(self, label_ranks: Array) -> Hands:
        """Highest first, empty places last."""
        if self.labels is not None:
            order = np.lexsort([label_ranks[self.labels], self.faces, self.held], axis=0)[::-1]
            return self.moved(lambda layer: np.take_along_axis(layer, order, axis=0))
        if self.held.all():
            return Hands(np.sort(self.faces, axis=0)[::-1], self.held)
        faces = np.sort(np.where(self.held, self.faces, np.int64(-(2**62))), axis=0)[::-1]
        held = np.arange(len(faces))[:, None] < self.size()
        return Hands(faces * held, held)

    def dice(self) -> tuple[Array, Hands]:
        """Each die's trial, in ascending order, and the dice as hands of one."""
        trials, places = self.held.T.nonzero()
        return trials, self.moved(lambda layer: layer[places, trials][None])


Value = Array | Hands


def as_hands(value: Value) -> Hands:
    return value if isinstance(value, Hands) else Hands.of_one_die(value)


def joined(pools: Sequence[Hands]) -> Hands:
    names = [name for name in _LAYERS if any(getattr(pool, name) is not None for pool in pools)]
    return Hands(**{name: np.concatenate([pool.layer(name) for pool in pools]) for name in names})


def gathered(hands: Hands, trials: Array, of: int) -> Hands:
    """Each hand is added to that of its trial. `trials` ascends, and may repeat."""
    turn = np.arange(len(trials)) - trials.searchsorted(trials)
    turns = int(turn.max(initial=-1)) + 1

    def gather(layer: Array) -> Array:
        together = np.zeros((turns, len(layer), of), layer.dtype)
        together[turn, :, trials] = layer.T
        return together.reshape(-1, of)

    return hands.moved(gather)


def overlaid(parts: Sequence[tuple[Array, Hands]], of: int) -> Hands:
    """One set of hands from several, each of which is for some of the trials."""
    places = max(len(hands.held) for _, hands in parts)
    layers = {}
    for name in _LAYERS:
        if any(getattr(hands, name) is not None for _, hands in parts):
            layers[name] = np.zeros((places, of), bool if name == "held" else np.int64)
            for trials, hands in parts:
                layers[name][: len(hands.held), trials] = hands.layer(name)
    return Hands(**layers)
