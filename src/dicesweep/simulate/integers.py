"""Whole numbers, one for each trial, in as few bytes as are provably enough.

NumPy works through eight one-byte numbers in the time of one eight-byte number, but lets them overflow in silence. So
every array travels with a lower and an upper bound. Each operation first works out its result's bounds (interval
arithmetic), and then takes the narrowest type that holds them: d20 + 5 lies in 6..25, and so needs one byte.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language import tree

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


class Integers:
    """`values` is an array with an entry for each trial, or one Python int for them all. It is never changed in place.

    No entry is under `low` or over `high`, though none need reach them.
    """

    __slots__ = ("high", "low", "values")

    def __init__(self, values: Any, low: int, high: int) -> None:
        self.values, self.low, self.high = (low if low == high else values), low, high

    @property
    def is_constant(self) -> bool:
        return self.low == self.high

    def array(self, trials: int) -> Array:
        """An entry for each trial, even if they are all alike."""
        if self.low != self.high:
            return self.values
        values = np.empty(trials, type_for(self.low, self.high))
        values.fill(self.low)
        return values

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
    low, high = int(values.min()), int(values.max())
    return Integers(values.astype(type_for(low, high), copy=False), low, high)


def of_truth(holds: Truth) -> Integers:
    """1 where it holds, and 0 elsewhere."""
    return constant(int(holds)) if isinstance(holds, bool) else Integers(holds.view(_BYTE), 0, 1)


def _combined(operation: np.ufunc, left: Integers, right: Integers, low: int, high: int) -> Integers:
    """The caller gives the result's bounds. The work is done in a type that holds the operands too."""
    if low == high:
        return constant(low)
    wide = type_for(min(low, left.low, right.low), max(high, left.high, right.high))
    return Integers(operation(left.values, right.values, dtype=wide), low, high)


def add(left: Integers, right: Integers) -> Integers:
    return _combined(np.add, left, right, left.low + right.low, left.high + right.high)


def subtract(left: Integers, right: Integers) -> Integers:
    return _combined(np.subtract, left, right, left.low - right.high, left.high - right.low)


def multiply(left: Integers, right: Integers) -> Integers:
    """No type is wider than eight bytes, so the caller must see to it that the products fit in those."""
    corners = left.low * right.low, left.low * right.high, left.high * right.low, left.high * right.high
    return _combined(np.multiply, left, right, min(corners), max(corners))


def divide(left: Integers, right: Integers) -> Integers:
    """Rounds down. No divisor may be 0."""
    if right.low > 0 or right.high < 0:
        corners = left.low // right.low, left.low // right.high, left.high // right.low, left.high // right.high
        return _combined(np.floor_divide, left, right, min(corners), max(corners))
    largest = max(-left.low, left.high)
    return _combined(np.floor_divide, left, right, -largest, largest)


def remainder(left: Integers, right: Integers) -> Integers:
    """It has the sign of the divisor, which may not be 0."""
    rest = subtract(left, multiply(divide(left, right), right))  # several times as fast as np.mod
    return rest if rest.is_constant else Integers(rest.values, min(0, right.low + 1), max(0, right.high - 1))


def minimum(left: Integers, right: Integers) -> Integers:
    return _extreme(np.minimum, left, right, min(left.low, right.low), min(left.high, right.high))


def maximum(left: Integers, right: Integers) -> Integers:
    return _extreme(np.maximum, left, right, max(left.low, right.low), max(left.high, right.high))


def _extreme(operation: np.ufunc, left: Integers, right: Integers, low: int, high: int) -> Integers:
    if low == high:
        return constant(low)
    trials = len((right if left.is_constant else left).values)
    values = operation(left.array(trials), right.array(trials))  # NumPy is ten times slower at this with a scalar
    return Integers(values.astype(type_for(low, high), copy=False), low, high)


def absolute(number: Integers) -> Integers:
    either_sign = maximum(number, subtract(constant(0), number))
    return Integers(either_sign.values, max(0, either_sign.low), either_sign.high)


def compare(symbol: str, left: Integers, right: Integers) -> Truth:
    return tree.COMPARISONS[symbol](left.values, right.values)


def select(holds: Truth, yes: Integers, no: Integers) -> Integers:
    """`yes` where it holds, and `no` elsewhere.

    It is no + holds × (yes − no), as np.where is slow on a random mask. The difference may wrap around, but the sum
    then wraps back, since it is one of two numbers that the type holds.
    """
    if isinstance(holds, bool):
        return yes if holds else no
    low, high = min(yes.low, no.low), max(yes.high, no.high)
    narrow = type_for(low, high)
    if no.low == no.high == 0:
        return Integers(np.multiply(yes.values, holds.view(_BYTE), dtype=narrow), low, high)
    values = np.subtract(yes.values, no.values, dtype=narrow) * holds.view(_BYTE)
    return Integers(np.add(values, no.values, out=values), low, high)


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
