"""Writes a finished table as parquet and, unless it is very long, as CSV."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dicesweep.common import limits

# What a spreadsheet would run as a formula. A plain negative number is safe as it is.
_FORMULA = r"(?s)^(\s*[=+@＝＋＠－]|\s*-.*[^0-9]|\s*-$|[\t\r\n])"
_ROWS_AT_ONCE = 16_384


def write_table(
    pieces: Iterable[pa.Table], schema: pa.Schema, user_columns: Sequence[str], file: Callable[[str], Path]
) -> None:
    """`file` names the table's file, given its ending. It is asked only for those that are written."""
    if write_parquet(pieces, schema, file("parquet")) <= limits.CSV_ROWS:
        write_csv(file("parquet"), user_columns, file("csv"))


def write_parquet(pieces: Iterable[pa.Table], schema: pa.Schema, path: Path) -> int:
    """Returns the number of rows."""
    rows = 0
    with pq.ParquetWriter(path, schema) as writer:
        for piece in pieces:
            writer.write_table(piece)
            rows += len(piece)
    return rows


def write_csv(parquet: Path, user_columns: Sequence[str], path: Path) -> None:
    """Text in `user_columns` that would run as a formula gets a leading apostrophe.

    Arrow's own writer gives the float 0.0 as `0`, and readers that guess types from the first rows then lose the rest.
    """
    with pq.ParquetFile(parquet) as source, path.open("wb") as file:
        names = source.schema_arrow.names
        file.write(",".join(_quoted(pa.array(names)).to_pylist()).encode() + b"\n")
        for batch in source.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            fields = [_as_text(batch[name], name in user_columns) for name in names]
            lines = pc.binary_join_element_wise(*fields, ",", null_handling="replace")
            whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0]
            file.writelines([whole.as_buffer(), b"\n"])


def _as_text(column: pa.Array, is_users: bool) -> pa.Array:
    if column.null_count == len(column):  # as many are, where nothing was simulated
        return pa.nulls(len(column), pa.string())
    if column.type == pa.string():
        return _quoted(pc.replace_substring_regex(column, _FORMULA, r"'\1") if is_users else column)
    text = column.cast(pa.string())
    if column.type != pa.float64():
        return text
    looks_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
    return pc.if_else(looks_whole, pc.binary_join_element_wise(text, ".0", ""), text)


def _quoted(texts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
