"""Writes a job's rows as shards, and merges shards back into the grid's order. Both stream."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.arrays import Array
from dicesweep.config.grid import Block, Grid
from dicesweep.config.study import Recipe
from dicesweep.engine import tables
from dicesweep.engine.check import Evidence, Suspect
from dicesweep.engine.compute import compute
from dicesweep.engine.jobs import Job

_ROWS_PER_GROUP = 32_768
_ROWS_AT_ONCE = 500_000
_EVIDENCE_KEY = b"evidence"


def write_shards(recipe: Recipe, blocks: Sequence[Block], paths: Mapping[str, Path]) -> None:
    """`paths` gives a file for each of the two tables."""
    evidence = Evidence()
    with ExitStack() as files:
        writers = [
            files.enter_context(pq.ParquetWriter(paths[name], schema)) for name, schema in tables.SCHEMAS.items()
        ]
        for piece in compute(recipe, blocks, evidence):
            for writer, table in zip(writers, piece, strict=True):
                if len(table):
                    writer.write_table(table, _ROWS_PER_GROUP)
        writers[0].add_key_value_metadata({_EVIDENCE_KEY: json.dumps(vars(evidence))})


def gather_evidence(grid: Grid, jobs: Sequence[Job], summaries: Iterable[Path]) -> Evidence:
    total = Evidence()
    for job, path in zip(jobs, summaries, strict=True):
        found = Evidence(**json.loads(pq.read_metadata(path).metadata[_EVIDENCE_KEY]))
        if found.worst:
            worst = Suspect(*found.worst)
            found.worst = worst._replace(cell=int(job.positions(grid)[worst.cell]))
        total.add(found)
    return total


class _Shard:
    def __init__(self, path: Path, positions: Array) -> None:
        self.path, self.positions = path, positions
        about = pq.read_metadata(path)
        self.rows = about.num_rows
        cells = [about.row_group(group).column(0).statistics for group in range(about.num_row_groups)]
        self.spans = [(found.min, found.max) for found in cells]

    def between(self, start: int, stop: int) -> Iterator[pa.Table]:
        """The rows of the cells at these positions of the grid, numbered by position."""
        first, last = self.positions.searchsorted([start, stop])
        groups = [group for group, (low, high) in enumerate(self.spans) if low < last and high >= first]
        if groups and first < last:
            with pq.ParquetFile(self.path) as file:
                table = file.read_row_groups(groups, use_threads=False)
            cells = table["cell"].to_numpy()
            low, high = cells.searchsorted([first, last])
            yield table[low:high].set_column(0, "cell", pa.array(self.positions[cells[low:high]]))


def merged(grid: Grid, jobs: Sequence[Job], paths: Sequence[Path]) -> Iterator[pa.Table]:
    """One table's rows, with their axes, in the grid's order, a window of cells at a time."""
    shards = [_Shard(path, job.positions(grid)) for job, path in zip(jobs, paths, strict=True)]
    cells = int(grid.offsets[-1])
    rows_per_cell = max(shard.rows / len(shard.positions) for shard in shards)
    window = max(1, int(_ROWS_AT_ONCE / max(1.0, rows_per_cell)))
    for start in range(0, cells, window):
        if parts := [table for shard in shards for table in shard.between(start, start + window)]:
            table = pa.concat_tables(parts)
            positions = table["cell"].to_numpy()
            in_order = (positions[1:] >= positions[:-1]).all()
            yield tables.with_axes(table if in_order else table.take(np.argsort(positions, kind="stable")), grid)
