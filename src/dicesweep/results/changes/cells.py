"""Matches the cells of two versions of a study by their axes' values, whatever order those come in."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.common.arrays import Array
from dicesweep.results.changes.stored import StudyTables

NOWHERE = -1
CellValues = dict[str, Any]  # one cell's value on each of some axes, as the tables hold it


class NewSetting(NamedTuple):
    """An axis that has one value in each version, and not the same one."""

    axis: str
    before: Any
    after: Any


class CellMatch:
    """Which cell of the old version is which of the new. The pairs are numbered in the new version's order.

    An axis with one value in both versions tells no cells apart, so it is left out of the match: a change to it moves
    the numbers, as a change to a constant does. An axis that one version lacks has there the value of the parameter
    or constant of its name, if there is one.
    """

    def __init__(self, before: StudyTables, after: StudyTables) -> None:
        self.before, self.after = before, after
        self.is_exact = before.is_exact and after.is_exact
        old, new = ({axis: side.cells[axis].unique() for axis in side.axes} for side in (before, after))
        self.axes = [axis for axis in new | old if max(len(new.get(axis, ())), len(old.get(axis, ()))) > 1]
        self._ignoring_case = {axis for axis in self.axes if all(_differ_in_more(own.get(axis)) for own in (old, new))}
        fixed = (NewSetting(axis, old[axis][0].as_py(), new[axis][0].as_py()) for axis in new if axis in old)
        self.new_settings = [
            one for one in fixed if one.axis not in self.axes and _code(one.before, True) != _code(one.after, True)
        ]
        old_keys, new_keys = (self.keys(side, side.cells) for side in (before, after))
        is_same_grid = np.array_equal(old_keys, new_keys)
        partners = np.arange(len(new_keys)) if is_same_grid else KeyIndex(old_keys).find(new_keys)
        self.new_rows = (partners != NOWHERE).nonzero()[0]  # each pair's row of `after.cells`
        self.old_rows = partners[self.new_rows]
        self.added = (partners == NOWHERE).nonzero()[0]
        self.removed = np.delete(np.arange(len(old_keys)), self.old_rows)
        self._keys_of_pairs = new_keys[self.new_rows]
        self.keeps_order = bool((np.diff(self.old_rows) > 0).all())

    def __len__(self) -> int:
        return len(self.new_rows)

    @cached_property
    def pairs(self) -> "KeyIndex":
        """Finds a pair by its cell's key."""
        return KeyIndex(self._keys_of_pairs)

    def keys(self, side: StudyTables, rows: pa.Table, axes: Iterable[str] | None = None) -> Array:
        """Gives each row of any of a version's tables a 64-bit hash of its cell, or of its values on just some axes."""
        keys = np.zeros(len(rows), np.uint64)
        for axis in self.axes if axes is None else (axis for axis in axes if axis in self.axes):
            is_loose = axis in self._ignoring_case
            if axis in side.axes:
                codes = _codes(rows[axis], is_loose)
            else:
                codes = np.array([_code(_fixed_value(side.typed, axis), is_loose)], np.uint64)
            keys += _scrambled(codes ^ np.uint64(_hashed(axis)))
        return keys

    def cell(self, pair: int) -> CellValues:
        """Gives what tells one pair's cell from the others."""
        return self.values_at(self.after.cells, int(self.new_rows[pair]))

    def values_at(self, rows: pa.Table, row: int, axes: Iterable[str] | None = None) -> CellValues:
        """Gives one row's values on the axes that tell cells apart, or on those named. Nulls are left out."""
        names = [axis for axis in (self.axes if axes is None else axes) if axis in rows.column_names]
        return {axis: rows[axis][row].as_py() for axis in names if rows[axis][row].is_valid}


class KeyIndex:
    """Finds keys in a list of them, by binary search."""

    def __init__(self, keys: Array) -> None:
        self._order = keys.argsort(kind="stable")
        self._sorted = keys[self._order]

    def find(self, keys: Array) -> Array:
        """Gives the first place of each key, or NOWHERE. A run of equal keys is looked up once."""
        if not (len(self._sorted) and len(keys)):
            return np.full(len(keys), NOWHERE)
        starts, sizes = runs_in(keys)
        places = self._sorted.searchsorted(keys[starts]).clip(max=len(self._sorted) - 1)
        return np.where(self._sorted[places] == keys[starts], self._order[places], NOWHERE).repeat(sizes)


def runs_in(items: Array) -> tuple[Array, Array]:
    """Gives where each run of equal items starts, and how long it is."""
    starts = np.concatenate([np.ones(min(1, len(items)), bool), items[1:] != items[:-1]]).nonzero()[0]
    return starts, np.diff(starts, append=len(items))


def _fixed_value(typed: Mapping[str, Any], name: str) -> Any:
    """Gives the one value that a study's parameter or constant has, or None."""
    grids: Sequence[Mapping[str, Any]] = typed["grid"] if isinstance(typed["grid"], list) else [typed["grid"]]
    values = [grid.get(name, typed.get("constants", {}).get(name)) for grid in grids]
    is_one_value = isinstance(values[0], int | float | str) and values.count(values[0]) == len(values)
    return values[0] if is_one_value else None


def _plain(text: str) -> str:
    return "".join(text.casefold().split())


def _differ_in_more(values: pa.Array | None) -> bool:
    """Says whether an axis's values can be told apart without their case and spaces."""
    if values is None or values.type != pa.string():
        return True
    texts = values.drop_null().to_pylist()
    return len({_code(text, ignoring_case=True) for text in texts}) == len(texts)


def _codes(column: pa.ChunkedArray, ignoring_case: bool) -> Array:
    if column.type == pa.int64() and not column.null_count:
        return column.to_numpy().view(np.uint64)
    levels = column.unique()
    codes = np.array([_code(level, ignoring_case) for level in levels.to_pylist()], np.uint64)
    return codes[pc.index_in(column, levels).to_numpy()]


def _code(value: object, ignoring_case: bool) -> int:
    """Gives 64 bits for a value. A number has the same ones whether its column holds integers, floats or text."""
    if isinstance(value, str) and ignoring_case:
        value = _plain(value)
    if isinstance(value, str) and len(value) < 30 and "e" not in value.lower():
        with suppress(ValueError, ZeroDivisionError):
            number = Fraction(value.removesuffix("%")) / (100 if value.endswith("%") else 1)
            if ignoring_case or str(number) == value:
                value = int(number) if number.denominator == 1 else float(number)
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value) % 2**64
    return _hashed(repr(value))


def _hashed(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest())


def _scrambled(codes: Array) -> Array:
    """Applies SplitMix64's finaliser, so that the sums of different cells' codes differ."""
    codes = (codes ^ (codes >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    codes = (codes ^ (codes >> 27)) * np.uint64(0x94D049BB133111EB)
    return codes ^ (codes >> 31)
