"""Rolled dice that can still be told apart, for many trials at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.simulate import integers
from dicesweep.simulate.integers import Integers, type_for

_TABLES = ("faces", "held", "labels", "rolled_in")


@dataclass(slots=True)
class Hands:
    """A pool of dice in each trial. Each table has a row for each place in the hand, and a column for each trial.

    Hands differ in size, so `held` marks the places that hold a die. No table is changed once it is here.
    """

    faces: Array  # 0 where no die is held
    held: Array
    low: int  # bounds on the faces, empty places included
    high: int
    labels: Array | None = None  # each die's symbols and origin, as `Labels` numbers them; None is all 0
    rolled_in: Array | None = None  # which trial of its origin made each die, if that matters when it is rolled again

    @classmethod
    def full(cls, faces: Array, low: int, high: int, labels: Array | None = None) -> Hands:
        """Hands with a die in every place."""
        held = np.empty(faces.shape, bool)
        held.fill(True)
        return cls(faces, held, low, high, labels)

    @classmethod
    def of_one_die(cls, number: Integers, trials: int, labels: Array | None = None) -> Hands:
        return cls.full(number.array(trials)[None], number.low, number.high, None if labels is None else labels[None])

    @property
    def places(self) -> int:
        return len(self.held)

    @property
    def trials(self) -> int:
        return int(self.held.shape[1])

    def table(self, name: str) -> Array:
        table = getattr(self, name)
        return np.zeros(self.held.shape, np.int8) if table is None else table

    def rearranged(self, move: Callable[[Array], Array]) -> Hands:
        """With the same done to each table."""
        labels, rolled_in = (None if table is None else move(table) for table in (self.labels, self.rolled_in))
        return Hands(move(self.faces), move(self.held), self.low, self.high, labels, rolled_in)

    def only(self, chosen: Array) -> Hands:
        held = self.held & chosen
        faces = self.faces * held.view(np.int8)
        return Hands(faces, held, min(0, self.low), max(0, self.high), self.labels, self.rolled_in)

    def numbers_only(self) -> Hands:
        return Hands(self.faces, self.held, self.low, self.high)

    def total(self) -> Integers:
        return integers.column_sums(self.faces, self.low, self.high)

    def size(self) -> Integers:
        return integers.column_counts(self.held)

    def spread(self, positions: Array, trials: int) -> Hands:
        """These hands at the given positions among more trials. The other hands are empty."""
        hands = self.rearranged(lambda table: spread_columns(table, positions, trials))
        hands.low, hands.high = min(0, self.low), max(0, self.high)
        return hands


def spread_columns(table: Array, positions: Array, columns: int) -> Array:
    """A wider table, with these columns at the given positions, and 0 elsewhere."""
    wider = np.zeros((len(table), columns), table.dtype)
    _put_columns(wider, positions, table)
    return wider


def _put_columns(wider: Array, positions: Array, table: Array) -> None:
    """Write a table into the first rows of a wider one."""
    if len(table) > len(positions):
        wider[: len(table), positions] = table
    else:  # a row at a time is several times as fast
        for row in range(len(table)):
            wider[row][positions] = table[row]


def first_places(counts: Integers, places: int, trials: int) -> Array:
    """A table of places by trials, which marks the first `counts` places of each trial."""
    return np.arange(places, dtype=type_for(0, places))[:, None] < counts.array(trials)


def _merged(pools: Sequence[Hands], merge: Callable[[list[Array]], Array]) -> Hands:
    names = [name for name in _TABLES if any(getattr(pool, name) is not None for pool in pools)]
    low, high = min(0, *(pool.low for pool in pools)), max(0, *(pool.high for pool in pools))
    return Hands(low=low, high=high, **{name: merge([pool.table(name) for pool in pools]) for name in names})


def joined(pools: Sequence[Hands]) -> Hands:
    """Each trial's hands as one."""
    return pools[0] if len(pools) == 1 else _merged(pools, np.concatenate)


def overlaid(parts: Sequence[tuple[Array, Hands]]) -> Hands:
    """Each part gives the dice that its mask marks, by trial or by place and trial. No two masks may overlap."""

    def overlay(tables: list[Array]) -> Array:
        result = np.zeros((max(map(len, tables)), tables[0].shape[1]), np.result_type(*tables))
        for (mask, _), table in zip(parts, tables, strict=True):
            result[: len(table)] += table * (mask if table.dtype == bool else mask.view(np.int8))
        return result

    return _merged([hands for _, hands in parts], overlay)


def collected(parts: Sequence[tuple[Array, Hands]], trials: int, first_rows: Sequence[int] = ()) -> Hands:
    """One set of hands from several, each for the trials at some positions. They may begin at different places."""
    first_rows = first_rows or [0] * len(parts)
    places = max(row + hands.places for row, (_, hands) in zip(first_rows, parts, strict=True))

    def collect(tables: list[Array]) -> Array:
        result = np.zeros((places, trials), np.result_type(*{table.dtype for table in tables}))
        for row, (positions, _), table in zip(first_rows, parts, tables, strict=True):
            _put_columns(result[row:], positions, table)
        return result

    return _merged([hands for _, hands in parts], collect)
