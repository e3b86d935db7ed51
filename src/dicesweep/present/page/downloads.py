"""A study's files that the page holds within it. It links to no others, since it is often sent on its own."""

import base64
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dicesweep.config.study.study import Study
from dicesweep.present.page.rows import PageTable

_MOST_HELD = 500_000  # bytes
_WORKBOOK_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Download(NamedTuple):
    kind: str
    address: str
    name: str  # to save it as


def downloads(study: Study, folder: Path, tables: Sequence[PageTable], has_workbook: bool) -> Iterator[Download]:
    whole = [table for table in tables if table.rows == table.total]
    if has_workbook and len(whole) == len(tables):
        yield from _held(folder / f"{study.name}.xlsx", "Excel workbook", _WORKBOOK_TYPE, f"{study.name}.xlsx")
    for name in (table.name for table in whole if table.total):
        yield from _held(folder / f"{name}.csv", f"{name} as CSV", "text/csv", f"{study.name}-{name}.csv")


def whole_table(study: Study, folder: Path, name: str) -> str:
    """Gives the path of a table's file within the results. A very long table has no CSV."""
    return f"tables/{study.name}/{name}.{'csv' if (folder / f'{name}.csv').exists() else 'parquet'}"


def _held(path: Path, kind: str, media_type: str, name: str) -> Iterator[Download]:
    if path.exists() and path.stat().st_size <= _MOST_HELD:
        yield Download(kind, f"data:{media_type};base64,{base64.b64encode(path.read_bytes()).decode()}", name)
