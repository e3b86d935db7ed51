"""Works out `x given c` from its columns, precisely even where c holds only far out in the tail of an endless roll.

A tail is usually cut where 1e-21 remains. That is nothing beside 1, but it is all of `d6! >= 169`. So a cell whose
condition is rare is solved again, with its tails followed further, until what is cut is nothing beside that chance.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from dicesweep.common.arrays import Array, segment_sums
from dicesweep.common.errors import TooLargeError
from dicesweep.models.cells import Cells
from dicesweep.models.custom import columns
from dicesweep.solve import tails
from dicesweep.solve.stack import Stack

Solver = Callable[[Cells, Sequence[str]], Iterator[Mapping[str, Stack]]]

# The same steps for every cell, so that no result depends on the cells that are solved beside it.
_DEEPER_CUTS = (1e-42, 1e-84, 1e-168, 1e-300)
_MARGIN = 1e13  # a condition must be this much likelier than what a cut loses


def with_deeper_tails(solve: Solver, cells: Cells, solved: Mapping[str, Stack]) -> dict[str, Stack]:
    """`solved` has the three columns of one measure. They come back with the rare cells solved again."""
    *_, condition = solved
    result, chances = dict(solved), _chance_of_yes(solved[condition])
    rare = (chances < _MARGIN * tails.NEGLIGIBLE).nonzero()[0]
    for cut in _DEEPER_CUTS:
        if not len(rare):
            break
        try:
            with tails.followed_to(cut):
                chances[rare] = _chance_of_yes(_joined(solve, cells.take(rare), [condition])[condition])
                least = 0 if cut == _DEEPER_CUTS[-1] else _MARGIN * cut
                if len(settled := rare[chances[rare] > least]):
                    result = _replaced(result, settled, _joined(solve, cells.take(settled), list(solved)))
                rare = rare[chances[rare] <= least]
        except TooLargeError as error:
            if chances[rare].any():
                raise error.advising("The condition after `given` is very rare. Make it likelier.") from None
            break  # as far as can be seen, the condition never holds
    return result


def _chance_of_yes(answers: Stack) -> Array:
    return segment_sums(answers.weights * answers.values, answers.sizes)


def _joined(solve: Solver, cells: Cells, names: Sequence[str]) -> dict[str, Stack]:
    pieces = list(solve(cells, names))
    return {name: Stack.joined([piece[name] for piece in pieces]) for name in names}


def _replaced(solved: dict[str, Stack], cells: Array, anew: dict[str, Stack]) -> dict[str, Stack]:
    others = np.delete(np.arange(len(next(iter(solved.values())).sizes)), cells)
    return columns.in_order([{name: stack.take(others) for name, stack in solved.items()}, anew], [others, cells])


def given(values: Stack, zero: Stack) -> Stack:
    """The distribution over the trials in which the condition holds. It has no values where there are none."""
    is_zero, may_be_zero = values.values == 0, segment_sums(zero.values, zero.sizes) > 0
    weights, of_zero = values.weights.copy(), segment_sums(zero.weights * zero.values, zero.sizes)
    cell = values.cell_of_row
    if values.denominators is not None and zero.denominators is not None:
        weights, of_zero = weights * zero.denominators[cell], of_zero * values.denominators
    weights[is_zero] = of_zero[cell[is_zero]]
    kept = ~is_zero | may_be_zero[cell]
    sizes = np.bincount(cell[kept], minlength=len(values.sizes))
    totals = segment_sums(weights[kept], sizes)
    if values.denominators is not None:
        return Stack(sizes, values.values[kept], weights[kept], totals)
    kept &= totals[cell] > 0  # a condition too rare for a float to hold is as good as none
    sizes = np.bincount(cell[kept], minlength=len(values.sizes))
    shares = weights[kept] / totals[cell[kept]]
    return Stack(sizes, values.values[kept], shares, moments=_moments(values, totals), endless=values.endless)


def _moments(values: Stack, chances: Array) -> Array | None:
    """Where the listed values fall short, the mean and spread given the condition, from those over all the trials."""
    if values.moments is None:
        return None
    with np.errstate(all="ignore"):
        mean, squares = values.moments[:, 0] / chances, (values.moments**2).sum(axis=1) / chances
        return np.column_stack([mean, np.sqrt((squares - mean**2).clip(0))])
