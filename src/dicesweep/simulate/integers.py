"""Whole numbers, one for each trial, with bounds that prove how few bytes they need."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from dicesweep.common.arrays import Array, extremes

_BYTE, _BOOL = np.dtype(np.int8), np.dtype(np.bool_)
_TWO_BYTES, _FOUR_BYTES, _EIGHT_BYTES = map(np.dtype, (np.int16, np.int32, np.int64))

Truth = Array | bool  # whether something holds: in each trial, or in all of them alike


def type_for(low: int, high: int) -> np.dtype[Any]:
    """The narrowest signed type that holds every number from `low` to `high`."""
    if low >= -(2**7) and high < 2**7:
        return _BYTE
    if low >= -(2**15) and high < 2**15:
        return _TWO_BYTES
    return _FOUR_BYTES if low >= -(2**31) and high < 2**31 else _EIGHT_BYTES


def filled(number: int | Array, dtype: np.dtype[Any], size: int) -> Array:
    """As np.full, which takes twice as long."""
    values = np.empty(size, dtype)
    values.fill(number)
    return values


class Integers:
    """`values` is an array with an entry for each trial, or one Python int for them all. It is never changed in place.

    No entry is under `low` or over `high`, though none need reach them.
    """

    __slots__ = ("high", "low", "values")

    def __init__(self, values: Any, low: int, high: int) -> None:
        self.values: Any = low if low == high else values
        self.low, self.high = low, high

    @property
    def is_constant(self) -> bool:
        return self.low == self.high

    def array(self, trials: int) -> Array:
        """An entry for each trial, even if they are all alike."""
        return self.values if self.low != self.high else filled(self.low, type_for(self.low, self.high), trials)

    def in_trial(self, trial: int) -> int:
        return self.low if self.low == self.high else int(self.values[trial])

    def truth(self) -> Truth:
        """Whether it is anything but 0."""
        if self.low == 0 and self.high == 1 and self.values.itemsize == 1:
            return self.values.view(_BOOL)
        return self.values != 0

    def rearranged(self, move: Callable[[Array], Array]) -> Integers:
        """The same numbers for other trials. `move` picks or repeats an array's entries."""
        return self if self.low == self.high else Integers(move(self.values), self.low, self.high)

    def tightened(self) -> Integers:
        """With the bounds that it really reaches, which may allow a narrower type."""
        return self if self.low == self.high else measured(self.values)


@lru_cache(maxsize=4096)
def constant(number: int) -> Integers:
    return Integers(number, number, number)


def measured(values: Array) -> Integers:
    low, high = extremes(values)
    return Integers(values.astype(type_for(low, high), copy=False), low, high)


def subtract(left: Integers, right: Integers) -> Integers:
    low, high = left.low - right.high, left.high - right.low
    wide = type_for(min(low, left.low, right.low), max(high, left.high, right.high))
    return Integers(np.subtract(left.values, right.values, dtype=wide), low, high)


def column_sums(table: Array, low: int, high: int) -> Integers:
    """Add up a table with a column for each trial, whose entries lie from `low` to `high`."""
    rows = len(table)
    if rows == 1:
        return Integers(table[0], low, high)
    return Integers(np.add.reduce(table, 0, type_for(rows * low, rows * high)), rows * low, rows * high)


def column_counts(marked: Array) -> Integers:
    """How many entries are true, in each column of a table."""
    return column_sums(marked.view(_BYTE), 0, 1)


def stacked(numbers: Iterable[Integers], trials: int) -> Array:
    """A table with a row for each of these, and a column for each trial."""
    return np.array([number.array(trials) for number in numbers])


def collected(parts: Sequence[tuple[Array, Integers]], trials: int) -> Integers:
    """One array from several, each of which is for the trials at some positions. Any other trial gets 0."""
    low, high = min(0, *(part.low for _, part in parts)), max(0, *(part.high for _, part in parts))
    values = np.zeros(trials, type_for(low, high))
    for positions, part in parts:
        values[positions] = part.values
    return Integers(values, low, high)
