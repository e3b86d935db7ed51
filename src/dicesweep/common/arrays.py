"""Small array operations that the solvers and the tables share."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_SCATTER = np.int64(0x9E3779B97F4A7C15 - 2**64)  # 2^64 over the golden ratio, which spreads close keys far apart


@cache
def reuse_memory() -> None:
    """glibc keeps freed memory only once it has seen one large array freed. Else page faults take a fifth of a run."""
    np.empty(2**24, np.uint8)


def extremes(values: Array) -> tuple[int, int]:
    """The least and the greatest of some whole numbers. Going by their places is twice as quick as `min` and `max`."""
    return int(values.item(values.argmin())), int(values.item(values.argmax()))


def row_keys(columns: Sequence[Array], rows: int) -> Array:
    """One int64 per row of whole numbers. Keys are equal, and sort, as their rows do."""
    keys = np.zeros(rows, np.int64)
    if not rows:
        return keys
    key_span = 1
    for column in columns:
        low = int(column.min())
        span = int(column.max()) - low + 1
        if span == 1:
            continue
        digits = np.subtract(column, low, dtype=np.int64)
        if key_span * span >= 2**63:
            keys, digits = (np.unique(part, return_inverse=True)[1] for part in (keys, digits))
            key_span, span = int(keys.max()) + 1, int(digits.max()) + 1
        if key_span > 1:
            keys *= span
            digits += keys
        keys, key_span = digits, key_span * span
    return keys


def mixed(columns: Sequence[Array]) -> Array:
    """A 64-bit hash of each row of whole numbers."""
    hashes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        hashes += column
        hashes *= _SCATTER
        hashes ^= hashes >> 32
        hashes *= _SCATTER
    return hashes


def distinct_rows(columns: Sequence[Array], rows: int) -> tuple[Array, Array]:
    """One row of each distinct kind, in sorted order, and the kind of every row."""
    keys = row_keys(columns, rows)
    span = int(keys.max()) + 1 if rows else 0
    if span > 4 * rows:
        _, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
        return examples, kinds
    of_key = np.full(span, -1)
    of_key[keys] = np.arange(rows)
    present = (of_key >= 0).nonzero()[0]
    examples, of_key[present] = of_key[present], np.arange(len(present))
    return examples, of_key[keys]


def distinct(numbers: Array) -> Array:
    """As np.unique, which is several times slower."""
    numbers = np.sort(numbers)
    return np.concatenate([numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]]])


def sorted_runs(columns: Sequence[Array], rows: int) -> tuple[Array, Array]:
    """The order that sorts one or more rows, and the place in it at which each run of equal rows starts."""
    keys = row_keys(columns, rows)
    order = keys.argsort(kind="stable")
    keys = keys[order]
    return order, np.concatenate(([True], keys[1:] != keys[:-1])).nonzero()[0]


def merge_rows(columns: Sequence[Array], weights: Array) -> tuple[Array, Array]:
    """One row of each distinct kind, in sorted order, and the total weight of each kind."""
    if not len(weights):
        return np.zeros(0, np.intp), weights
    order, starts = sorted_runs(columns, len(weights))
    # reduceat sums pairwise. bincount sums in sequence, and drifts past 1e-12 on a million equal terms.
    return order[starts], np.add.reduceat(weights[order], starts)


def sums_before(weights: Array) -> Array:
    """The total of the weights before each one, and last of all the total of them all."""
    return np.concatenate((np.zeros(1, weights.dtype), running_sums(weights)))


def starts_of(sizes: Array) -> Array:
    """Where each segment begins, when segments of these sizes lie end to end."""
    return sizes.cumsum() - sizes


def unroll(sizes: Array) -> tuple[Array, Array]:
    """For segments of these sizes laid end to end: each item's segment, and its place within it."""
    segment = np.arange(len(sizes)).repeat(sizes)
    return segment, np.arange(len(segment)) - starts_of(sizes)[segment]


def segment_sums(items: Array, sizes: Array) -> Array:
    """The sum of each segment; 0 for an empty one."""
    sums = np.zeros(len(sizes), items.dtype)
    if len(items):
        filled = sizes > 0
        sums[filled] = np.add.reduceat(items, starts_of(sizes)[filled])
    return sums


def search_segments(values: Array, sizes: Array, segments: Array, sought: Array) -> Array:
    """For each of these segments, whose values ascend: the first row with at least the sought value, or its end."""
    both = [np.concatenate([np.arange(len(sizes)).repeat(sizes), segments]), np.concatenate([values, sought])]
    keys = row_keys(both, len(both[0]))
    return keys[: len(values)].searchsorted(keys[len(values) :])


def sums_between(items: Array, cuts: Array) -> Array:
    """For a table whose rows are ascending places: the sum of the items from each place up to the next."""
    sums = np.add.reduceat(np.append(items, 0), cuts.ravel()).reshape(cuts.shape)
    return np.where(cuts[:, 1:] > cuts[:, :-1], sums[:, :-1], 0)


def running_sums(items: Array) -> Array:
    """Cumulative sums along the last axis. Long ones go block by block, to keep rounding error under 1e-12."""
    block = 1024
    length = items.shape[-1]
    if length <= block:
        return items.cumsum(axis=-1)
    padded = np.zeros((*items.shape[:-1], -(-length // block) * block), items.dtype)
    padded[..., :length] = items
    within = padded.reshape(*items.shape[:-1], -1, block).cumsum(axis=-1)
    within[..., 1:, :] += running_sums(within[..., :-1, -1])[..., None]
    return within.reshape(padded.shape)[..., :length]
