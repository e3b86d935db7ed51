"""Keeps `x given c` precise where c holds only far out in the tail of an endless roll.

A tail is usually cut where 1e-21 remains. That is nothing beside 1, but it is all of `d6! >= 169`. So a cell whose
condition is rare is solved again, with its tails followed further, until what is cut is nothing beside that chance.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from dicesweep.arrays import Array, segment_sums
from dicesweep.dice import tails
from dicesweep.errors import TooLargeError
from dicesweep.models import columns
from dicesweep.models.cells import Cells
from dicesweep.models.stack import Stack

Solver = Callable[[Cells, Sequence[str]], Iterator[Mapping[str, Stack]]]

# The same steps for every cell, so that no result depends on the cells that are solved beside it.
_DEEPER_CUTS = (1e-42, 1e-84, 1e-168, 1e-300)
_MARGIN = 1e13  # a condition must be this much likelier than what a cut loses


def with_deeper_tails(solve: Solver, cells: Cells, condition: str, solved: Mapping[str, Stack]) -> dict[str, Stack]:
    """`solved` has the numbers of one measure, and `condition` names the one that says whether its condition holds."""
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
