"""Writes a study's tables as an Excel workbook. Its cells are typed, so `1/6` and `1-2` never become dates."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

SHEET_ROWS = 1_048_575  # Excel's limit, less the heading
# With a fixed date in them, two runs give the same bytes.
_PROPERTIES = {"author": "dicesweep", "created": datetime(2000, 1, 1)}
_LEAST_WIDTH, _MOST_WIDTH = 12, 40


def write_workbook(tables: Mapping[str, Path], path: Path) -> list[str]:
    """A sheet for each parquet file in `tables`. Returns any warnings."""
    warnings = []
    book = Workbook(path, {"constant_memory": True, "tmpdir": path.parent})
    book.set_properties(_PROPERTIES)
    bold = book.add_format({"bold": True})
    for name, parquet in tables.items():
        sheet = book.add_worksheet(name)
        with pq.ParquetFile(parquet) as table:
            if (rows := table.metadata.num_rows) <= SHEET_ROWS:
                _fill(sheet, table, bold)
                continue
        warnings.append(f"The workbook leaves out the {name} table: its {rows:,} rows are more than Excel can hold.")
        sheet.write_string(0, 0, f"{warnings[-1]} They are in {parquet.name}.")
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError, such as a full disk
    return warnings


def _fill(sheet: Any, table: pq.ParquetFile, bold: Any) -> None:
    widths = [max(_LEAST_WIDTH, len(name) + 4) for name in table.schema_arrow.names]
    for column, name in enumerate(table.schema_arrow.names):
        sheet.write_string(0, column, name, bold)
    batches = table.iter_batches(use_threads=False)
    rows = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row):
            if isinstance(value, str):
                _write_text(sheet, number, column, value)
                widths[column] = max(widths[column], len(value) + 2)
            elif value is not None:
                sheet.write_number(number, column, value)
    for column, width in enumerate(widths):
        sheet.set_column(column, column, min(width, _MOST_WIDTH))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.metadata.num_rows, len(widths) - 1)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup, unless split
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
