"""Writes a finished table as parquet and, unless it is very long, as CSV."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv

from dicesweep import limits

# What a spreadsheet would run as a formula. A plain negative number is safe as it is.
_FORMULA = r"^(\s*[=+@＝＋＠－]|\s*-.*[^0-9]|\s*-$|[\t\r\n])"


def write_parquet(pieces: Iterable[pa.Table], schema: pa.Schema, path: Path) -> int:
    """Returns the number of rows."""
    rows = 0
    with pq.ParquetWriter(path, schema) as writer:
        for piece in pieces:
            writer.write_table(piece)
            rows += len(piece)
    return rows


def fits_csv(rows: int) -> bool:
    return rows <= limits.CSV_ROWS


def write_csv(parquet: Path, user_columns: Sequence[str], path: Path) -> None:
    """Text in `user_columns` that would run as a formula gets a leading apostrophe."""
    with pq.ParquetFile(parquet) as source, csv.CSVWriter(str(path), source.schema_arrow) as writer:
        for batch in source.iter_batches(use_threads=False):
            for name in user_columns:
                if batch[name].type == pa.string():
                    safe = pc.replace_substring_regex(batch[name], f"(?s){_FORMULA}", r"'\1")
                    batch = batch.set_column(batch.schema.get_field_index(name), name, safe)
            writer.write_batch(batch)
