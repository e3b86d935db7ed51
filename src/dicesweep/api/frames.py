"""DataFrames: from our tables, and as a config's sheets."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.config.source.document import TableInMemory
from dicesweep.config.source.tables.cells import tidy
from dicesweep.config.source.tables.workbook import number_text
from dicesweep.results.tables import layout


def frame_of(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas(layout.MEMORY, use_threads=False, ignore_metadata=True)
    return frame


def with_frames_as_tables(value: Any, name: str = "", depth: int = 0) -> Any:
    """Gives a copy of a config's mapping, in which each DataFrame can stand where a spreadsheet's name could."""
    if isinstance(value, pd.DataFrame):
        return _as_table(value, f"the DataFrame {quote(name)}")
    if depth > limits.CONFIG_DEPTH:  # the config's reader refuses it
        return value
    if isinstance(value, Mapping):
        names = {key: name if key == "file" else str(key) for key in value}
        return {key: with_frames_as_tables(item, names[key], depth + 1) for key, item in value.items()}
    return [with_frames_as_tables(item, name, depth + 1) for item in value] if isinstance(value, list) else value


def _as_table(frame: pd.DataFrame, name: str) -> TableInMemory:
    """An index that has names, or holds words, becomes the first columns and the key. Any other only counts rows."""
    limits.afford_sheet(name, len(frame), frame.size)
    if frame.empty:
        raise ConfigError(f"{name} is empty.")
    if frame.columns.nlevels > 1:
        raise ConfigError(f"{name} has several levels of columns. Give each column one name.")
    index = frame.index
    is_key = any(index.names) or not pd.api.types.is_integer_dtype(index.dtype)
    key = [str(level or "") for level in index.names] if is_key else []
    columns = [index.get_level_values(level) for level in range(len(key))]
    # A column that `set_index(drop=False)` kept is there twice.
    own = [(str(heading), column.array) for heading, column in frame.items() if heading not in key]
    rows = [list(map(_as_text, row)) for row in zip(*columns, *(values for _, values in own), strict=True)]
    return TableInMemory.of(name, [*key, *(heading for heading, _ in own)], rows, key if all(key) else [])


def _as_text(cell: Any) -> str:
    """Gives a cell as it would be typed. pandas makes 3 into 3.0 in any column with a gap."""
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, numbers.Real) and not isinstance(cell, numbers.Rational) and np.isfinite(float(cell)):
        return number_text(float(str(cell)))  # through text, as a float32's 0.35 is not a float64's
    return tidy(str(cell))
