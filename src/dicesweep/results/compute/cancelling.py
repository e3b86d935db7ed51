"""Means whose positive and negative parts all but cancel. Floats lose those, so they are taken from fractions.

The mean of `d{-1000000000000,1000000000000} + (d1000 == 1)` is 0.001, which is less than the rounding of either part.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dicesweep.common.arrays import Array, segment_sums, starts_of
from dicesweep.results.statistics import mean_and_sd
from dicesweep.solve.stack import Stack

_SMALL_SHARE = 1e-3  # of the parts' size: a smaller mean may have lost more than the 1e-12 that is promised
_ALIKE = 1e-13
_MOST_VALUES = 10_000  # longer arithmetic would be slow


def with_sure_means(stack: Stack, in_fractions: Callable[[Array], Stack]) -> Stack:
    """Corrects the means that may have lost digits. `in_fractions` solves those cells of the stack again."""
    if not len(doubtful := _doubtful_cells(stack)):
        return stack
    exact = in_fractions(doubtful)
    assert exact.denominators is not None
    totals = segment_sums(exact.values.astype(object) * exact.weights, exact.sizes)
    moments = np.column_stack(mean_and_sd(stack))
    for cell, total, denominator in zip(doubtful, totals, exact.denominators, strict=True):
        if denominator:
            moments[cell, 0] = total / denominator
    return replace(stack, moments=moments)


def _doubtful_cells(stack: Stack) -> Array:
    if not len(stack.values) or stack.values.min() >= 0:
        return np.zeros(0, int)
    terms = stack.weights * stack.values
    cancels = np.abs(segment_sums(terms, stack.sizes)) < _SMALL_SHARE * segment_sums(np.abs(terms), stack.sizes)
    cells = (cancels & (stack.sizes <= _MOST_VALUES) & ~stack.is_cut).nonzero()[0]
    return cells[~_is_symmetric(stack.take(cells))]


def _is_symmetric(stack: Stack) -> Array:
    """A distribution that mirrors itself, as the margin between two like rolls does, really has a mean of 0."""
    mirror = (2 * starts_of(stack.sizes) + stack.sizes - 1)[stack.cell_of_row] - np.arange(len(stack.values))
    differs = (stack.values != -stack.values[mirror]) | ~np.isclose(stack.weights, stack.weights[mirror], _ALIKE, 0)
    return segment_sums(differs.astype(int), stack.sizes) == 0
