"""Links to a study's files, each named for the study."""

import base64
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dicesweep.config.study.study import Study
from dicesweep.present.page.rows import PageTable

_MOST_HELD = 500_000  # bytes


class Download(NamedTuple):
    kind: str
    address: str
    name: str  # to save it as


def downloads(study: Study, folder: Path, tables: Sequence[PageTable], has_workbook: bool) -> Iterator[Download]:
    here = f"tables/{study.name}"
    if has_workbook:
        yield Download("Excel workbook", f"{here}/{study.name}.xlsx", f"{study.name}.xlsx")
    for table in (table for table in tables if table.total):
        csv, name = folder / f"{table.name}.csv", f"{study.name}-{table.name}"
        if csv.exists():
            # A browser will not rename a file on its own disk. One held in the page also goes where the page is sent.
            is_held = table.rows == table.total and csv.stat().st_size <= _MOST_HELD
            address = _as_address(csv) if is_held else f"{here}/{csv.name}"
            yield Download(f"{table.name} as CSV", address, f"{name}.csv")
        yield Download(f"{table.name} as Parquet", f"{here}/{table.name}.parquet", f"{name}.parquet")


def _as_address(csv: Path) -> str:
    return "data:text/csv;base64," + base64.b64encode(csv.read_bytes()).decode()
