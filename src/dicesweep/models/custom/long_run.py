"""What a chain hands its cells to, if it has no ending. Each is solved alone, with its axes as constants."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.errors import TooLargeError
from dicesweep.language import tree
from dicesweep.language.rules.chain import Rule
from dicesweep.models.cells import Cell, Cells
from dicesweep.simulate.chains import play_one_late_round
from dicesweep.solve.stack import Stack

if TYPE_CHECKING:  # the solver needs SciPy, which is slow to import, and which planning does not need
    from dicesweep.solve.chains.long_run import LongRun

_ROUNDS_TO_SETTLE = 256  # a guess, for a chain that is too large to solve

_CellItems = tuple[tuple[str, tree.Expression], ...]


@dataclass(frozen=True, eq=False)
class EndlessPlay:
    rule_of: Callable[[Cell], Rule]

    def solve(self, cells: Cells, names: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        for cell in cells:
            if fractions:  # as for any other chain with loops
                yield dict.fromkeys(names, Stack.without_fractions())
                continue
            with cells.blaming(cell):
                solved = _solved(self, tuple(cell.items())).outputs(names)
            yield solved

    def simulate(self, cell: Cell, rule: Rule, trials: int, rng: np.random.Generator) -> Mapping[str, Array]:
        """Each trial is one round of a game of its own, so trials are independent. The solver says only how late."""
        rounds = _rounds_to_settle(self, tuple(cell.items()))
        return dict(zip(rule.long_run, play_one_late_round(rule, rounds, trials, rng), strict=True))


@lru_cache(maxsize=1)
def _solved(play: EndlessPlay, cell: _CellItems) -> LongRun:
    from dicesweep.solve.chains.long_run import LongRun

    return LongRun(play.rule_of(dict(cell)))


@lru_cache(maxsize=1)
def _rounds_to_settle(play: EndlessPlay, cell: _CellItems) -> int:
    try:
        return _solved(play, cell).rounds_to_settle()
    except TooLargeError:
        return _ROUNDS_TO_SETTLE
