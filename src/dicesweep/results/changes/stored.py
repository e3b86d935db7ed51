"""One version of a study, as its tables give it, whichever release wrote them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.config.study.study import Study
from dicesweep.results.tables.layout import SCHEMAS, read_metadata


@dataclass(frozen=True)
class StudyTables:
    """A study's tables, each in memory or in a parquet file, of which only the columns asked for are read."""

    tables: Mapping[str, pa.Table | Path]
    typed: Mapping[str, Any]  # the study as it could be typed, with its defaults filled in

    @classmethod
    def in_memory(cls, study: Study, tables: Mapping[str, pa.Table]) -> Self:
        return cls(tables, study.as_config())

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        """Raises ConfigError unless the folder holds one study's tables."""
        paths = {path.stem: path for path in folder.glob("*.parquet")}
        try:
            summary, _ = (pq.read_schema(paths[table]) for table in SCHEMAS)
            return cls(paths, read_metadata(summary)["study"])
        except (OSError, KeyError, TypeError, ValueError):
            raise ConfigError(f"the tables in {folder} are damaged or missing. Run their config again.") from None

    @property
    def is_exact(self) -> bool:
        return bool(self.typed["solve"])

    def schema(self, table: str) -> pa.Schema:
        source = self.tables[table]
        return pq.read_schema(source) if isinstance(source, Path) else source.schema

    def read(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        source = self.tables[table]
        if not isinstance(source, Path):
            return source if columns is None else source.select(columns)
        with pq.ParquetFile(source) as file:
            return file.read(columns, use_threads=False)

    def part_sizes(self, table: str) -> list[int]:
        """Gives the number of rows in each part of a table. A file's parts are its row groups."""
        source = self.tables[table]
        if not isinstance(source, Path):
            return [len(source)]
        about = pq.read_metadata(source)
        return [about.row_group(part).num_rows for part in range(about.num_row_groups)]

    def read_part(self, table: str, part: int, columns: Sequence[str]) -> pa.Table:
        source = self.tables[table]
        if not isinstance(source, Path):
            return source.select(columns)
        with pq.ParquetFile(source) as file:
            return file.read_row_group(part, columns, use_threads=False)

    @cached_property
    def axes(self) -> list[str]:
        names = self.schema("summary").names
        return names[: names.index("metric")]

    @cached_property
    def metrics(self) -> list[str]:
        """Names the metrics, in the order in which each cell has a row for each."""
        return self.read("summary", ["metric"])["metric"].unique().to_pylist()

    @cached_property
    def cells(self) -> pa.Table:
        """Gives a row for each cell, and a column for each axis. A study with no axes has one row of no columns."""
        if not self.axes:
            return pa.table({"row": [0]}).select([])
        if not self.metrics:
            return self.read("distribution", self.axes).group_by(self.axes, use_threads=False).aggregate([])
        if len(self.metrics) == 1:
            return self.read("summary", self.axes)
        firsts = np.arange(0, sum(self.part_sizes("summary")), len(self.metrics))
        return pa.table({axis: self.read("summary", [axis])[axis].take(firsts) for axis in self.axes})

    def by_cell_and_metric(self, column: str) -> Array:
        """Gives a column of `summary` with a row for each cell and a column for each metric. Null becomes NaN."""
        return numbers_in(self.read("summary", [column])[column]).reshape(-1, len(self.metrics))


def numbers_in(column: pa.ChunkedArray) -> Array:
    """Gives a column as floats, with NaN for null."""
    return column.cast(pa.float64()).to_numpy()
