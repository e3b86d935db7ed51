"""Writes a job's rows as shards, and merges shards back into the grid's order. Both stream."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.common.arrays import Array
from dicesweep.config.grid.grid import Block, Grid
from dicesweep.config.study.study import Recipe
from dicesweep.results.check import Evidence, Suspect
from dicesweep.results.compute.compute import compute
from dicesweep.results.compute.jobs import Job
from dicesweep.results.compute.simulation import Counted
from dicesweep.results.tables import layout

_ROWS_PER_GROUP = 32_768
_EVIDENCE_KEY = b"evidence"


def write_shards(
    recipe: Recipe, blocks: Sequence[Block], paths: Mapping[str, Path], counted: Counted | None = None
) -> None:
    """Computes the cells, and writes their rows. `paths` gives a file for each of the two tables."""
    evidence = Evidence()
    with ExitStack() as files:
        writers = [
            files.enter_context(pq.ParquetWriter(paths[name], schema)) for name, schema in layout.SCHEMAS.items()
        ]
        for piece in compute(recipe, blocks, evidence, counted):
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
    """One job's rows of one table. Its cells are listed only while they are merged, to spare memory."""

    def __init__(self, path: Path, job: Job, grid: Grid) -> None:
        self.path, self.job, self.grid = path, job, grid
        positions = job.positions(grid)
        computed = len(positions) if grid.kept is None else np.count_nonzero(grid.kept[positions])
        self.cells, self.first, self.last = computed, positions[0], positions[-1]
        about = pq.read_metadata(path)
        self.rows = about.num_rows
        cells = [about.row_group(group).column(0).statistics for group in range(about.num_row_groups)]
        self.spans = [(found.min, found.max) for found in cells]

    @cached_property
    def positions(self) -> Array:
        return self.job.positions(self.grid)

    def between(self, start: int, stop: int) -> Iterator[pa.Table]:
        """The rows of the cells at these positions of the grid, numbered by position."""
        if stop <= self.first or start > self.last:
            vars(self).pop("positions", None)
            return
        first, last = self.positions.searchsorted([start, stop])
        groups = [group for group, (low, high) in enumerate(self.spans) if low < last and high >= first]
        if groups and first < last:
            with pq.ParquetFile(self.path) as file:
                table = file.read_row_groups(groups, use_threads=False)
            cells = table["cell"].to_numpy()
            low, high = cells.searchsorted([first, last])
            yield table[low:high].set_column(0, "cell", pa.array(self.positions[cells[low:high]]))


class Merged:
    """One table's rows from all the jobs' shards."""

    def __init__(self, grid: Grid, jobs: Sequence[Job], paths: Sequence[Mapping[str, Path]], table: str) -> None:
        self.shards = [_Shard(files[table], job, grid) for job, files in zip(jobs, paths, strict=True)]
        self.rows_per_cell = max(shard.rows / shard.cells for shard in self.shards)
        self.schema = layout.SCHEMAS[table]

    def between(self, cells: range) -> pa.Table:
        """The rows of the cells at these positions, in the grid's order."""
        parts = [table for shard in self.shards for table in shard.between(cells.start, cells.stop)]
        return layout.by_cell(pa.concat_tables(parts)) if parts else layout.empty(self.schema)
