"""Tells our files from the user's, so that one of theirs is never replaced.

Receipts settle it. But results are often kept, in git for one, without the receipts that came with them. Such a file
is known by its contents.
"""

import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from dicesweep.common.errors import ConfigError
from dicesweep.run.store.folder import PRIVATE, Folder

_MARKS = {
    ".html": rb"\A<!doctype html>.{,500}(<title>Dice odds|<meta name=.generator. content=.dicesweep.>)",
    ".md": rb"\A<!-- Written by dicesweep",
    ".csv": rb'\A[^\n]*("metric","exact","exact_sd",|"variable","value","exact",|"choice",[^\n]*"best","gain"\r?\n'
    rb'|"expect",[^\n]*"verdict","value"\r?\n)',
    # Matplotlib's, without the name or the date that it puts in anyone else's.
    ".png": rb"\A\x89PNG.{8}IHDR.{8}\x08\x06.{11}pHYs.{17}IDAT",
    ".svg": rb"\A(?!.*<dc:date>).*<dc:title>Matplotlib",
    ".pdf": rb"\A%PDF(?!.*/CreationDate).*/Creator \(Matplotlib",
}


def refuse_to_replace(folder: Folder, names_by_task: Iterable[tuple[str, Iterable[str]]]) -> None:
    """Raise ConfigError if a file of the user's has one of the names that a task is to write."""
    theirs = [path for key, names in names_by_task for path in _not_ours(folder, key, names)]
    if theirs:
        fix = "Move it, or set `output` to another folder."
        raise ConfigError("\n".join(f"{path} is in the way, and dicesweep did not write it. {fix}" for path in theirs))


def _not_ours(folder: Folder, key: str, names: Iterable[str]) -> list[Path]:
    present = [name for name in names if not name.startswith(PRIVATE) and (folder.root / name).exists()]
    recorded = {name.lower() for name in folder.receipt(key).files} if present else set()
    unrecorded = [folder.root / name for name in present if name.lower() not in recorded]
    return [path for path in unrecorded if not _looks_ours(path)]


def _looks_ours(path: Path) -> bool:
    try:
        if path.suffix == ".parquet":
            import pyarrow.parquet as pq  # slow to load, and seldom needed here

            return b"dicesweep" in (pq.read_schema(path).metadata or {})
        if path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as workbook:
                return b">dicesweep</cp:lastModifiedBy>" in workbook.read("docProps/core.xml")
        with path.open("rb") as file:
            start = file.read(-1 if path.suffix == ".pdf" else 4096)  # a PDF says who made it last of all
        return re.match(_MARKS[path.suffix], start, re.DOTALL) is not None
    except (OSError, ValueError, KeyError, zipfile.BadZipFile):
        return False
