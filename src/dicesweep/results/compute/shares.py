"""Shares one cell's trials among jobs. Each block of trials has a seed of its own, so the counts add up the same."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.config.grid.grid import Block
from dicesweep.config.study.study import Recipe
from dicesweep.models.cells import Cells
from dicesweep.results.compute.simulation import Counted, added, rules_digest, simulate
from dicesweep.results.compute.solve import baseline_cells, checked_cells, solve
from dicesweep.solve.distribution import Distribution

_NUMBERS = pa.list_(pa.int64())
_SCHEMA = pa.schema({"rules": pa.string(), "output": pa.string(), "values": _NUMBERS, "counts": _NUMBERS})


def write_share(recipe: Recipe, blocks: Sequence[Block], trials: range, path: Path) -> None:
    """Simulates just these trials, and writes their counts: a row for each cell and output."""
    rows = []
    for cells in (cells for block in blocks if block.count for cells in _simulated_cells(recipe, block)):
        if recipe.solve:  # so that a rule which the solver refuses is refused now, and not after all its trials
            list(solve(recipe, cells))
        for cell in cells:
            with cells.blaming(cell):
                found = simulate(recipe, cell, trials)
            rows += [(str(rules_digest(recipe, cell)), name, own.values, own.weights) for name, own in found.items()]
    pq.write_table(pa.table(list(zip(*rows, strict=True)), schema=_SCHEMA), path)


def _simulated_cells(recipe: Recipe, block: Block) -> list[Cells]:
    positions = block.kept_positions()
    own = checked_cells(recipe, block, positions)
    return [own, baseline_cells(recipe, block, positions)[0]] if recipe.keeps_baseline and not recipe.solve else [own]


def read_shares(paths: Iterable[Path]) -> Counted:
    """Adds up the counts in these files, holding only one file in memory at a time."""
    total: dict[int, dict[str, Distribution]] = defaultdict(dict)
    for path in paths:
        with pq.ParquetFile(path) as file:
            rows = zip(*file.read(use_threads=False).columns, strict=True)
        # A cell may be its own baseline, and is then listed twice.
        share = {(int(rules.as_py()), name.as_py()): lists for rules, name, *lists in rows}
        for (rules, name), (values, counts) in share.items():
            own = Distribution(values.values.to_numpy(), counts.values.to_numpy())
            total[rules][name] = added([total[rules][name], own]) if name in total[rules] else own
    return dict(total)
