"""One output's distributions for a batch of cells, laid end to end."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from dicesweep.common.arrays import Array, starts_of, unroll
from dicesweep.common.errors import TooLargeError
from dicesweep.solve.distribution import Distribution, EndlessError
from dicesweep.solve.tails import FADED


@dataclass(frozen=True)
class Stack:
    """Weights are floats, Python ints over `denominators`, or counts of trials. Only possible values are listed."""

    sizes: Array  # per cell: how many values it has
    values: Array
    weights: Array
    denominators: Array | None = None  # per cell; 0 where there is no fraction
    beyond: Array | None = None  # per cell: the chance of the values past the last one
    moments: Array | None = None  # per cell: mean and standard deviation, or NaN to take them from the values
    endless: Array | None = None  # per cell: a negligible tail has been cut off

    @classmethod
    def of(cls, distributions: Sequence[Distribution]) -> Stack:
        short = any(d.beyond or d.moments for d in distributions)
        return cls(
            np.array([len(d) for d in distributions]),
            np.concatenate([d.values for d in distributions]),
            np.concatenate([d.weights for d in distributions]),
            np.array([d.denominator for d in distributions], object) if distributions[0].fractions else None,
            np.array([d.beyond for d in distributions]) if short else None,
            np.array([d.moments or (np.nan, np.nan) for d in distributions]) if short else None,
            np.array([d.endless for d in distributions]),
        )

    @classmethod
    def of_table(cls, values: Array, weights: Array, denominators: Array | None = None) -> Stack:
        """From a row of weights per cell, over the same values. Values of no weight are left out."""
        possible = weights != 0
        return cls(
            possible.sum(axis=1), np.broadcast_to(values, weights.shape)[possible], weights[possible], denominators
        )

    @classmethod
    def of_chances(cls, yes: Array, no: Array, denominators: Array | None = None) -> Stack:
        return cls.of_table(np.arange(2), np.stack([no, yes], axis=1), denominators)

    @classmethod
    def of_moments(cls, means: Array, standard_deviations: Array) -> Stack:
        """For an output of which no distribution is known. It lists no values."""
        moments = np.column_stack([means, standard_deviations])
        return cls(np.zeros(len(means), int), np.zeros(0, np.int64), np.zeros(0), moments=moments)

    @classmethod
    def of_exact_means(cls, numerators: Array, denominators: Array) -> Stack:
        """Likewise in fractions. It lists just the value 1, with whatever weight gives the mean."""
        return cls(np.ones(len(numerators), int), np.ones(len(numerators), np.int64), numerators, denominators)

    @classmethod
    def without_fractions(cls, cell_count: int = 1) -> Stack:
        """Stands in for the fractions of cells that have none."""
        return cls.of([no_fraction()]).take(np.zeros(cell_count, int))

    @classmethod
    def joined(cls, stacks: Sequence[Stack]) -> Stack:
        """One after another."""
        if len(stacks) == 1:
            return stacks[0]

        def per_cell(field: str, missing: object) -> Array | None:
            parts = [getattr(stack, field) for stack in stacks]
            if all(part is None for part in parts):
                return None
            pairs = zip(parts, stacks, strict=True)
            return np.concatenate(
                [np.repeat([missing], len(s.sizes), axis=0) if part is None else part for part, s in pairs]
            )

        return cls(
            np.concatenate([stack.sizes for stack in stacks]),
            np.concatenate([stack.values for stack in stacks]),
            np.concatenate([stack.weights for stack in stacks]),
            per_cell("denominators", 0),
            per_cell("beyond", 0.0),
            per_cell("moments", (np.nan, np.nan)),
            per_cell("endless", False),
        )

    def take(self, cells: Array) -> Stack:
        cell, place = unroll(self.sizes[cells])
        rows = starts_of(self.sizes)[cells][cell] + place
        parts = (self.denominators, self.beyond, self.moments, self.endless)
        per_cell = (None if part is None else part[cells] for part in parts)
        return Stack(self.sizes[cells], self.values[rows], self.weights[rows], *per_cell)

    @property
    def is_cut(self) -> Array:
        """Per cell: whether values that are not listed may be possible."""
        endless = np.zeros(len(self.sizes), bool) if self.endless is None else self.endless
        return endless if self.beyond is None else endless | (self.beyond > 0)

    def open_ends(self) -> tuple[Array, Array]:
        """Per cell: whether a tail was cut off below its first value, and above its last."""
        cut = self.is_cut.nonzero()[0]
        firsts = starts_of(self.sizes)[cut]
        lower, higher = np.zeros((2, len(self.sizes)), bool)
        lower[cut] = self.weights[firsts] < FADED
        higher[cut] = self.weights[firsts + self.sizes[cut] - 1] < FADED
        return lower, higher

    @property
    def cell_of_row(self) -> Array:
        return np.arange(len(self.sizes)).repeat(self.sizes)


def no_fraction() -> Distribution:
    """Stands in for the fractions of a rule that has none."""
    return Distribution(np.zeros(0, np.int64), np.zeros(0, object), 0)


def if_it_has_fractions(fractions: bool) -> suppress:
    """Skip the block when it seeks the fractions of a rule that is endless, or whose numbers grow too long."""
    return suppress(*((EndlessError, TooLargeError) if fractions else ()))
