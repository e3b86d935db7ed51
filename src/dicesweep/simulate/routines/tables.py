"""Writes the steps of lookups, and of tables that have a row for each member and a column for each trial."""

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from itertools import accumulate
from operator import getitem
from typing import Any

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.simulate.integers import type_for
from dicesweep.simulate.routines.arithmetic import ArithmeticWriter
from dicesweep.simulate.routines.steps import TRIALS_SLOT, Operand, known
from dicesweep.simulate.trials import Trials

_MOST_NUMBERS_ADDED = 3  # with more, a lookup is quicker by indexing a table
_LONGEST_TABLE = 4_096


def is_among(writer: ArithmeticWriter, key: Operand, ranges: Sequence[tuple[int, int]]) -> Operand:
    """Whether the key lies in any of some ranges, which are in order."""
    joined: list[tuple[int, int]] = []
    for low, high in ranges:
        joined.append((joined.pop()[0] if joined and joined[-1][1] + 1 == low else low, high))
    tests = [
        writer.compare("==", key, known(low))
        if low == high
        else writer.all_of([writer.compare(">=", key, known(low)), writer.compare("<=", key, known(high))])
        for low, high in joined
    ]
    return tests[0] if len(tests) == 1 else writer.any_of(tests)


def lookup(writer: ArithmeticWriter, key: Operand, rows: Sequence[tuple[int, int, Operand]]) -> Operand:
    """It is the sum, over the results, of each result × whether it applies. A key with no row gives 0."""
    ranges: dict[Operand, list[tuple[int, int]]] = {}
    for low, high, result in rows:
        if low <= key.high and key.low <= high and result != known(0):
            ranges.setdefault(result, []).append((low, high))
    if key.is_constant or not ranges:
        return next(iter(ranges), known(0))
    low, high = min(0, *(result.low for result in ranges)), max(0, *(result.high for result in ranges))
    dtype = type_for(low, high)
    if len(ranges) > _MOST_NUMBERS_ADDED and all(result.is_constant for result in ranges):
        shifts = {result.low - end for result, own in ranges.items() for ends in own for end in ends}
        if len(shifts) == 1:  # as from a member's place in a list to its number
            has_a_row = is_among(writer, key, sorted(ends for own in ranges.values() for ends in own))
            slot = writer.as_type(dtype, writer.select(has_a_row, writer.add(key, known(shifts.pop())), known(0)))
            return Operand(low, high, slot, dtype)
        if key.high - key.low < _LONGEST_TABLE:
            table = np.zeros(key.high - key.low + 1, dtype)
            for result, own in ranges.items():
                for first, last in own:
                    table[max(0, first - key.low) : last + 1 - key.low] = result.low
            places = writer.as_type(np.dtype(np.intp), writer.subtract(key, known(key.low)))
            return Operand(low, high, writer.call(np.ndarray.take, writer.new_slot(table), places), dtype)
    parts = [writer.select(is_among(writer, key, own), result, known(0)) for result, own in ranges.items()]
    slots = [writer.in_full(dtype, part) for part in parts]
    return Operand(low, high, reduce(partial(writer.call, np.add), slots), dtype)


def column(writer: ArithmeticWriter, numbers: tuple[int, ...]) -> Operand:
    """A table that is the same in every trial."""
    dtype = type_for(low := min(numbers), high := max(numbers))
    return Operand(low, high, writer.holding(("column", numbers), np.array(numbers, dtype)[:, None]), dtype)


def rows(writer: ArithmeticWriter, table: Operand, height: int, rows: int | slice) -> Operand:
    if table.is_constant:
        return table
    whole = writer.call(_with_height(height), table.slot, TRIALS_SLOT)
    return table._replace(slot=writer.call(getitem, whole, writer.holding(f"rows {rows}", rows)))


def stack(writer: ArithmeticWriter, parts: Sequence[Operand], heights: Sequence[int]) -> Operand:
    low, high = min(part.low for part in parts), max(part.high for part in parts)
    if low == high:
        return known(low)
    dtype = type_for(low, high)
    slot = writer.call(partial(_empty_table, sum(heights)), writer.holding(dtype, dtype), TRIALS_SLOT)
    for part, height, end in zip(parts, heights, accumulate(heights), strict=True):
        slot = writer.call(partial(_with_rows, slice(end - height, end)), slot, writer.as_type(dtype, part))
    return Operand(low, high, slot, dtype)


def reduced(writer: ArithmeticWriter, function: np.ufunc, table: Operand, height: int, times: int = 1) -> Operand:
    """Combine each column's entries. The result's bounds are `times` theirs."""
    low, high = times * table.low, times * table.high
    if low == high:
        return known(low)
    dtype = table.dtype if times == 1 else type_for(low, high)
    whole = writer.call(_with_height(height), writer.as_type(dtype, table), TRIALS_SLOT)
    return Operand(low, high, writer.call(_reduction(function), whole, writer.holding(dtype, dtype)), dtype)


@cache
def _with_height(height: int) -> Callable[[Array, Trials], Array]:
    """A table may be kept as one row, or one column, until something needs it whole."""

    def whole(table: Array, trials: Trials) -> Array:
        return table if table.shape == (height, trials.count) else np.broadcast_to(table, (height, trials.count))

    return whole


@cache
def _reduction(function: np.ufunc) -> Callable[[Array, np.dtype[Any]], Array]:
    return lambda table, dtype: function.reduce(table, 0, dtype)


def _empty_table(height: int, dtype: np.dtype[Any], trials: Trials) -> Array:
    return np.empty((height, trials.count), dtype)


def _with_rows(rows: slice, table: Array, values: Array) -> Array:
    table[rows] = values
    return table
