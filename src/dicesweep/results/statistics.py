"""Means, tails and intervals of many distributions at once."""

import math
from collections.abc import Sequence

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows, running_sums, segment_sums, starts_of
from dicesweep.solve.stack import Stack

Z_95 = 1.959963984540054
_LAST_DIGITS = 1e-14  # a relative gap that is only the floats' own rounding
_TOO_LONG = 10**limits.FRACTION_DIGITS


def difference(first: Array, second: Array) -> Array:
    """Gives first − second, but exactly 0 where they differ only by rounding."""
    gap = first - second
    return np.where(np.abs(gap) <= _LAST_DIGITS * np.abs(first), 0.0, gap)


def mean_and_sd(stack: Stack) -> tuple[Array, Array]:
    weights = stack.weights.astype(float, copy=False)
    mass, terms = segment_sums(weights, stack.sizes), weights * stack.values
    total = segment_sums(terms, stack.sizes)
    if len(terms) and stack.values.min() < 0:
        total = difference(*(segment_sums(part.clip(0), stack.sizes) for part in (terms, -terms)))
    mass[mass == 0] = np.nan  # a distribution cut short before its first value
    mean = total / mass
    sd = np.sqrt(segment_sums(weights * (stack.values - mean.repeat(stack.sizes)) ** 2, stack.sizes) / mass)
    if stack.moments is None:
        return mean, sd
    given = ~np.isnan(stack.moments[:, 0])
    return np.where(given, stack.moments[:, 0], mean), np.where(given, stack.moments[:, 1], sd)


def short_of_certain(chances: Array, can_fail: Array) -> Array:
    """Floats round a chance within 1e-16 of 1 to 1. Keep 1 for what is certain, so that no reader is misled."""
    return np.minimum(chances, np.where(can_fail, np.nextafter(1, 0), 1))


def tails(items: Array, sizes: Array) -> tuple[Array, Array]:
    """For segments of these sizes, gives the sum from each item onwards and the sum up to it. Neither subtracts."""
    onwards, up_to = np.empty_like(items), np.empty_like(items)
    starts = starts_of(sizes)
    for size in np.unique(sizes[sizes > 0]):
        rows = starts[sizes == size, None] + np.arange(size)
        up_to[rows], onwards[rows[:, ::-1]] = running_sums(items[rows]), running_sums(items[rows[:, ::-1]])
    return onwards, up_to


def wilson_interval(share: Array, trials: int | Array, z: float = Z_95) -> tuple[Array, Array]:
    """Gives the Wilson score interval of a chance, `z` standard errors either way."""
    pull = z**2 / trials
    margin = z * np.sqrt(share * (1 - share) / trials + pull / (4 * trials))
    low, high = ((share + pull / 2 + sign * margin) / (1 + pull) for sign in (-1, 1))
    return np.where(share == 0, 0.0, low), np.where(share == 1, 1.0, high)


def align(stacks: Sequence[Stack]) -> tuple[Array, Array, list[Array | slice]]:
    """The sizes and values of the union of some stacks' rows, and where each stack's rows lie in it."""
    if len(stacks) == 1:
        return stacks[0].sizes, stacks[0].values, [slice(None)]
    cells, values = np.concatenate([s.cell_of_row for s in stacks]), np.concatenate([s.values for s in stacks])
    examples, rows = distinct_rows([cells, values], len(values))
    places = np.split(rows, np.cumsum([len(stack.values) for stack in stacks[:-1]]))
    return np.bincount(cells[examples], minlength=len(stacks[0].sizes)), values[examples], list(places)


def fraction_texts(numerators: Array, denominators: Array) -> list[str | None]:
    """Gives each as reduced `n/d`, or None where there is no denominator, or the digits run past the limit."""
    texts: dict[tuple[int, int], str | None] = {}
    pairs = list(zip(numerators.tolist(), denominators.tolist(), strict=True))
    for numerator, denominator in set(pairs):
        common = math.gcd(numerator, denominator) or 1
        n, d = numerator // common, denominator // common
        texts[numerator, denominator] = f"{n}/{d}" if 0 < d < _TOO_LONG and abs(n) < _TOO_LONG else None
    return [texts[pair] for pair in pairs]
