"""Solves a study's cells many at a time, with their whole-number axes as columns beside the state.

A batch that is refused or grows too large is tried again in smaller ones. A cell that fails even as a batch of one is
solved *alone*: with its axes as constants, up to the full limits, and named in any refusal. Which way a cell goes
depends on that cell only, and a batch gives each cell the same bits, so no result depends on the batching.
"""

from collections.abc import Callable, Iterator

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.language.rules.chain import Rule
from dicesweep.language.values.sizes import SIZE
from dicesweep.models.base import VALUES_AT_ONCE
from dicesweep.models.cells import Cell, Cells, dice_in
from dicesweep.models.custom import columns
from dicesweep.solve.chains import solution, timing
from dicesweep.solve.chains.starts import SharedStarts
from dicesweep.solve.chains.wanted import Wanted
from dicesweep.solve.distribution import EndlessError
from dicesweep.solve.explore import stopping
from dicesweep.solve.explore.explorer import NO_LIMIT, Explorer, OutOfRoomError
from dicesweep.solve.rounds.compiled import CompiledChain
from dicesweep.solve.rounds.stage import Axes
from dicesweep.solve.stack import Stack, if_it_has_fractions

Solved = dict[str, Stack]

_MOST_CELLS = 8_192
_SHRINK = 8


class _NothingSharedError(Exception):
    """A cell has no whole-number axes, or only such as shape its rule, as a number of goblins does."""


def _of_cells(axes: Axes, cells: Array) -> Axes:
    return {name: values[cells] for name, values in axes.items()}


class Batcher:
    def __init__(self, rule_of: Callable[[Cell], Rule], wanted: Wanted, fractions: bool) -> None:
        self.rule_of, self.wanted, self.fractions = rule_of, wanted, fractions
        self.measures = wanted.measures
        self.games: dict[tuple[object, ...], CompiledChain] = {}
        self.fullness = 0.0  # the share of a batch's room that the fullest part of the latest one took

    def solve(self, cells: Cells) -> Iterator[Solved]:
        done, size = 0, _MOST_CELLS
        while done < len(cells):
            batch = cells.take(slice(done, done + size))
            try:
                solved = self._batch(batch)
                values = sum(len(stack.values) for stack in solved.values())
                fullness = max(1.5 * self.fullness, values / (4 * VALUES_AT_ONCE))
                size = int(np.clip(len(batch) / max(fullness, 1 / _SHRINK), 1, _MOST_CELLS))
            except (ConfigError, EndlessError, OutOfRoomError, _NothingSharedError):
                size = max(1, len(batch) // _SHRINK)
                if len(batch) > 1:
                    continue
                solved = None
            yield solved or self._named_and_alone(batch)
            done += len(batch)

    def _batch(self, cells: Cells) -> Solved:
        """Cells share a compiled game only if they have the same dice in their axes."""
        self.fullness = 0.0
        groups = columns.alike(cells)
        return columns.in_order([self._alike(cells.take(group)) for group in groups], groups)

    def _alike(self, cells: Cells) -> Solved:
        cell = cells.cell(0)
        if all(name + SIZE in cell for name, value in cell.items() if value.number is not None):
            raise _NothingSharedError  # or a large cell would be explored twice
        axes = columns.number_columns(cells)
        game = self._game(cells.cell(0), axes, False)
        if not self.fractions:
            is_shared = game.has_axes_of_the_start and not game.totals
            solve = self._from_shared_starts if is_shared else self._side_by_side
            return solve(game, axes, len(cells))
        is_whole = self._explored(game, axes, len(cells)).markov.is_whole
        finite, endless = is_whole.nonzero()[0], (~is_whole).nonzero()[0]
        if not len(finite):
            return self._no_fractions(len(cells))
        solved = self._in_fractions(self._game(cells.cell(0), axes, True), _of_cells(axes, finite), len(finite))
        return columns.in_order([solved, self._no_fractions(len(endless))], [finite, endless])

    def _from_shared_starts(self, game: CompiledChain, axes: Axes, cell_count: int) -> Solved:
        suited, solved = SharedStarts(game, axes, cell_count).solve(self.wanted)
        others = np.delete(np.arange(cell_count), suited)
        if not len(others):
            return self._wanted(solved)
        rest = self._side_by_side(game, _of_cells(axes, others), len(others))
        return columns.in_order([self._wanted(solved), rest], [suited, others]) if len(suited) else rest

    def _side_by_side(self, game: CompiledChain, axes: Axes, cell_count: int) -> Solved:
        explored = self._explored(game, axes, cell_count)
        solved = solution.in_floats(explored, self.wanted)
        if self.wanted.needs_rounds:
            rounds = int(solved["rounds"].values.max(initial=0))
            self.fullness = max(self.fullness, timing.share_of_a_batch(explored.markov, rounds))
        return self._wanted(solved)

    def _explored(self, game: CompiledChain, axes: Axes, cell_count: int) -> stopping.Explored:
        explored = stopping.explore_together(game, axes, cell_count, self.fractions)
        size, limit = explored.explorer.size, stopping.SHARED_LIMIT
        self.fullness = max(self.fullness, size.states / limit.states, size.moves / limit.moves)
        return explored

    def _game(self, cell: Cell, axes: Axes, fractions: bool) -> CompiledChain:
        key = (fractions, dice_in(cell))
        if key not in self.games:
            self.games[key] = CompiledChain(
                self.rule_of(cell)._replace(numbers={}), list(axes), self.measures, fractions
            )
        return self.games[key]

    def _named_and_alone(self, cells: Cells) -> Solved:
        cell = cells.cell(0)
        with cells.blaming(cell), if_it_has_fractions(self.fractions):
            return self._alone(self.rule_of(cell))
        return self._no_fractions(1)

    def _alone(self, rule: Rule) -> Solved:
        explored = stopping.explore_alone(CompiledChain(rule, [], self.measures, False), self.fractions)
        if not self.fractions:
            return self._wanted(solution.in_floats(explored, self.wanted))
        if explored.explorer.endless or not explored.markov.is_whole[0]:
            raise EndlessError
        return self._in_fractions(CompiledChain(rule, [], self.measures, True), {}, 1)

    def _in_fractions(self, game: CompiledChain, axes: Axes, cell_count: int) -> Solved:
        explorer = Explorer(game, axes, cell_count, NO_LIMIT)
        explorer.explore(NO_LIMIT)  # the floats have shown that the states run out
        return self._wanted(solution.in_fractions(explorer, self.wanted))

    def _wanted(self, solved: Solved) -> Solved:
        return {name: solved[name] for name in self.wanted.outputs}

    def _no_fractions(self, cell_count: int) -> Solved:
        return dict.fromkeys(self.wanted.outputs, Stack.without_fractions(cell_count))
