"""The exact side of some cells: their distributions, and their means under the baseline."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from dicesweep.common.arrays import Array, reuse_memory
from dicesweep.config.grid.grid import Block
from dicesweep.config.study.study import Recipe
from dicesweep.models.base import Model
from dicesweep.models.cells import Cells
from dicesweep.results.compute import rows
from dicesweep.results.compute.cancelling import with_sure_means
from dicesweep.solve.stack import Stack


def checked_cells(recipe: Recipe, block: Block, positions: Array) -> Cells:
    """Reading the config checks only so many settings. Any others are checked here."""
    cells = block.cells(recipe.model, positions)
    if not recipe.checked:
        for check in recipe.model.checks():
            if not (check.met_in_solving and recipe.solve):
                check.run(cells)
    return cells


def solve(recipe: Recipe, cells: Cells, fractions: bool = False) -> Iterator[Mapping[str, Stack]]:
    """Each output's distributions, for all the cells in order, in one or more pieces."""
    names = [output.name for output in recipe.outputs]
    return recipe.model.solve(cells, names, True) if fractions else _with_sure_means(recipe.model, cells, names)


def _with_sure_means(model: Model, cells: Cells, names: Sequence[str]) -> Iterator[Mapping[str, Stack]]:
    reuse_memory()
    done = 0
    for piece in model.solve(cells, names, False):
        yield {name: with_sure_means(piece[name], partial(_in_fractions, model, cells, name, done)) for name in names}
        done += len(piece[names[0]].sizes)


def _in_fractions(model: Model, cells: Cells, name: str, first: int, some: Array) -> Stack:
    return Stack.joined([piece[name] for piece in model.solve(cells.take(first + some), [name], True)])


def baseline_cells(recipe: Recipe, block: Block, positions: Array) -> tuple[Cells, Array]:
    """The distinct cells that these become under the baseline, and which of them each becomes."""
    distinct, kinds = np.unique(block.positions_under(recipe.baseline, positions), return_inverse=True)
    return checked_cells(recipe, block.under(recipe.baseline), distinct), kinds


def baseline_means(recipe: Recipe, block: Block, positions: Array) -> dict[str, Array]:
    """Each metric of each cell under the baseline."""
    names = [output.name for output in recipe.metrics]
    if not (recipe.baseline and recipe.solve and names):
        return {}
    cells, kinds = baseline_cells(recipe, block, positions)
    means = [
        {metric.name: rows.exact_mean_and_sd(metric, piece[metric.name])[0] for metric in recipe.metrics}
        for piece in _with_sure_means(recipe.model, cells, names)
    ]
    return {name: np.concatenate([piece[name] for piece in means])[kinds] for name in names}
