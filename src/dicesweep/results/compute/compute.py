"""Cells in, table rows out: solve, tally, summarise. The workflow's jobs and `sweep()` both come through here."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from dicesweep.common import progress
from dicesweep.common.arrays import Array
from dicesweep.config.grid.grid import Block
from dicesweep.config.study.study import Recipe
from dicesweep.models.cells import Cells
from dicesweep.results.check import Evidence
from dicesweep.results.compute.rows import Results
from dicesweep.results.compute.simulation import Counted, tally
from dicesweep.results.compute.solve import baseline_cells, baseline_means, checked_cells, solve
from dicesweep.results.compute.summarise import Piece, summarise
from dicesweep.results.tables.layout import under_baseline
from dicesweep.solve.stack import Stack

_CELLS_AT_ONCE = 65_536


def compute(
    recipe: Recipe, blocks: Sequence[Block], evidence: Evidence, counted: Counted | None = None
) -> Iterator[Piece]:
    """Solve and simulate every cell, a piece at a time. The check's findings are added to `evidence`."""
    offset = 0
    for block in blocks:
        for start in range(0, block.size, _CELLS_AT_ONCE):
            positions = np.arange(start, min(block.size, start + _CELLS_AT_ONCE))
            if block.kept is not None:
                positions = positions[block.kept[positions]]
            if len(positions):
                yield from _compute_batch(recipe, block, positions, offset, evidence, counted)
        offset += block.size


def _compute_batch(
    recipe: Recipe, block: Block, positions: Array, offset: int, evidence: Evidence, counted: Counted | None
) -> Iterator[Piece]:
    cells = checked_cells(recipe, block, positions)
    baselines = baseline_means(recipe, block, positions)
    for span, results in _results(recipe, cells, counted):
        numbers = offset + positions[span]
        piece = summarise(results, {name: means[span] for name, means in baselines.items()}, numbers, evidence)
        if recipe.keeps_baseline:
            piece = piece.beside(
                summarise(_under_baseline(recipe, block, positions[span], counted), {}, numbers, Evidence())
            )
        yield piece


def _under_baseline(recipe: Recipe, block: Block, positions: Array, counted: Counted | None) -> list[Results]:
    """Each output under the baseline, named apart. These rows are for formulas, and stay out of the final tables."""
    cells, kinds = baseline_cells(recipe, block, positions)
    stacks = _joined(solve(recipe, cells) if recipe.solve else tally(recipe, cells, counted))
    results = []
    for output in recipe.outputs:
        stack = stacks[output.name].take(kinds)
        exact, counts = (stack, None) if recipe.solve else (None, stack)
        results.append(Results(output._replace(name=under_baseline(output.name)), exact, None, counts, recipe.trials))
    return results


def _results(recipe: Recipe, cells: Cells, counted: Counted | None) -> Iterator[tuple[slice, list[Results]]]:
    """Yields the results in the pieces that the solver hands over or, without it, that the simulation does."""
    done = 0
    for stacks in solve(recipe, cells) if recipe.solve else tally(recipe, cells, counted):
        span = slice(done, done + len(stacks[recipe.outputs[0].name].sizes))
        some = cells.take(span)
        if recipe.solve:
            progress.advance(progress.Work.CELLS_SOLVED, len(some))
            exact, counts = stacks, _joined(tally(recipe, some, counted)) if recipe.trials else {}
        else:
            exact, counts = {}, stacks
        fractions = _joined(solve(recipe, some, fractions=True)) if recipe.fractions else {}
        results = [
            Results(output, exact.get(output.name), fractions.get(output.name), counts.get(output.name), recipe.trials)
            for output in recipe.outputs
        ]
        yield span, results
        done = span.stop


def _joined(pieces: Iterator[Mapping[str, Stack]]) -> Mapping[str, Stack]:
    parts = list(pieces)
    return {name: Stack.joined([part[name] for part in parts]) for name in parts[0]}
