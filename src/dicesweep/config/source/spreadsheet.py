"""Reads a .csv or .tsv file, as people save them, into labelled rows of text."""

import csv
import io
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, Line, quote
from dicesweep.common.text import keyword
from dicesweep.config.source import document
from dicesweep.models.kinds import Typed

_SEPARATORS = ("\t", ";", ",")
_MOST_TITLE_ROWS = 30
_END = "end of the file"
_SUMS = ("total", "totals", "grand total", "sum", "average")
_MONTH = r"(?:jan|feb|mar|mär|mrz|apr|may|mai|june?|july?|aug|sept?|oct|okt|nov|dec|dez)\.?"
_DATE = re.compile(
    rf"(?:\d\d?[-./ ]+{_MONTH}(?:[-./ ]+\d{{2,4}})?|{_MONTH}[-/]\d{{1,4}}|{_MONTH} \d\d?, \d{{4}}"
    r"|\d\d?([-./])\d\d?\1(?:\d\d|\d{4})|\d{4}([-./])\d\d?\2\d\d?)(?:[ t]\d\d?:\d\d.*)?"
)


class Field(NamedTuple):
    """What one profile gives for one field, not yet read."""

    typed: Typed
    place: str = ""  # in a spreadsheet: its file, row and column
    has_decimal_commas: bool = False  # a file that is not split at commas may write 1.5 as 1,500


class Draft(NamedTuple):
    """An axis of profiles, before it is known which of their fields matter."""

    names: list[str]  # of the fields
    profiles: dict[str, dict[str, Field]]  # by label
    file: str = ""
    line: Line | None = None  # where the config names the file
    rows: Mapping[str, int] = {}  # by label: the number of its row in the file
    columns: Mapping[str, str] = {}  # by field: its column, as in "column D (Hits On)"


class SheetRow(NamedTuple):
    number: int  # as a spreadsheet counts them
    cells: list[str]


def names_a_spreadsheet(typed: Typed) -> bool:
    return isinstance(typed, str) and keyword(typed).endswith((".csv", ".tsv", ".xlsx", ".xls", ".ods"))


def field_name(heading: str) -> str:
    """`Hit Points` is hit_points."""
    return re.sub(r"\W+", "_", keyword(heading)).strip("_")


def refuse_date(text: str) -> None:
    if _DATE.fullmatch(keyword(text)):
        raise ConfigError(
            f"{quote(text)} is a date, which a spreadsheet may have made of what was typed. "
            "Format the column as text, and type it again."
        )


class Spreadsheets:
    """The files that one config names. Each is read from the first of `folders` that has it."""

    def __init__(self, folders: Sequence[Path], before_reading: Callable[[Path], None]) -> None:
        self.folders, self.before_reading = folders, before_reading
        self.texts: dict[Path, str] = {}

    def read(self, name: str, expected: Collection[str]) -> Draft:
        """`expected` has fields that the study uses. They tell the header from any title above it."""
        if not keyword(name).endswith((".csv", ".tsv")):
            raise ConfigError(f"{quote(name)} is a workbook. Save its sheet as CSV, and name that file.")
        paths = [folder / name.strip().replace("\\", "/") for folder in self.folders]
        path = next(filter(os.path.exists, paths), paths[0])
        try:
            if path not in self.texts:
                self.before_reading(path)
                self.texts[path] = document.text_of(path)
        except ConfigError as error:
            raise ConfigError(f"{path}: {error}") from None
        return _SheetReader(name.strip(), self.texts[path], expected).draft()._replace(line=document.line_of(name))


class _SheetReader:
    def __init__(self, file: str, text: str, expected: Collection[str]) -> None:
        self.file, self.text, self.expected = file, text.rstrip("\x1a"), expected
        tops = [(row, sign) for sign in _SEPARATORS for row in islice(self._rows(sign), _MOST_TITLE_ROWS)]
        if not tops:
            raise ConfigError(f"{file} is empty. It needs a header, and a row for each profile.")
        self.header, self.separator = max(tops, key=lambda top: self._likeness_to_header(top[0]))

    def _likeness_to_header(self, row: SheetRow) -> tuple[int, int, int]:
        """The header names the most fields that are expected or, failing that, is the first of the fullest rows."""
        names = {field_name(cell) for cell in row.cells[1:]}
        return sum(name in self.expected for name in names), sum(map(bool, row.cells[1:])), -row.number

    def _rows(self, separator: str, *, strict: bool = False) -> Iterator[SheetRow]:
        """Those that are not empty. A quote that is never closed swallows the rest, and so the line added last."""
        lines = io.StringIO(f"{self.text}\n{_END}", newline=None)
        number = 0
        try:
            for number, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
                if cells == [_END]:
                    return
                if cells and cells[-1].endswith(f"\n{_END}"):
                    break
                tidy = [" ".join(cell.replace("\u200b", "").split()) for cell in cells]
                if any(tidy) and not tidy[0].startswith("```"):  # the fence around text that was pasted
                    yield SheetRow(number, tidy)
        except csv.Error:  # a cell has outgrown the library's limit
            number += 1
        if strict:
            raise ConfigError(f'{self.file}, row {number}: a quote (") opens here, and is never closed.')

    def _place(self, row: SheetRow, column: int) -> str:
        has_heading = row != self.header and column < len(self.header.cells)
        heading = self.header.cells[column] if has_heading else ""
        return f"{self.file}, row {row.number}, {_column_name(column, heading)}"

    def draft(self) -> Draft:
        rows = [row for row in self._rows(self.separator, strict=True) if row.number > self.header.number]
        if not rows:
            raise ConfigError(f"{self.file} has no rows below its header, which is row {self.header.number}.")
        if len(rows) > limits.SPREADSHEET_ROWS:
            raise ConfigError(f"{self.file} has {len(rows):,} rows, past the limit of {limits.SPREADSHEET_ROWS:,}.")
        if (last := next(filter(None, rows[-1].cells))).rstrip(":").lower() in _SUMS:
            problem = (
                f"{quote(last)} looks like a sum of the rows above. Delete the row or, if it is a profile, move it up"
            )
            raise ConfigError(f"{self.file}, row {rows[-1].number}: {problem}.")
        first = min(next(place for place, cell in enumerate(row.cells) if cell) for row in [self.header, *rows])
        columns = self._columns(first + 1)
        profiles: dict[str, dict[str, Field]] = {}
        labelled: dict[str, int] = {}
        for row in rows:
            self._refuse_overflow(row, max(columns.values(), default=first))
            label = self._label(row, first, labelled)
            profiles[label] = {
                name: Field(row.cells[column], self._place(row, column), self.separator != ",")
                for name, column in columns.items()
                if column < len(row.cells)
            }
        return Draft(
            list(columns),
            profiles,
            self.file,
            rows={label: labelled[keyword(label)] for label in profiles},
            columns={name: _column_name(column, self.header.cells[column]) for name, column in columns.items()},
        )

    def _columns(self, start: int) -> dict[str, int]:
        columns: dict[str, int] = {}
        for column, heading in enumerate(self.header.cells[start:], start):
            if (name := field_name(heading)) and (earlier := columns.setdefault(name, column)) != column:
                raise ConfigError(
                    f"{self._place(self.header, column)}: the header {quote(heading)} repeats that of column "
                    f"{_letters(earlier)}. Rename one."
                )
        return columns

    def _refuse_overflow(self, row: SheetRow, last: int) -> None:
        if len(row.cells) > len(self.header.cells) and any(row.cells[last + 1 :]):
            raise ConfigError(
                f"{self._place(row, len(self.header.cells))}: this row has more cells than the header. "
                f"If a value holds a {quote(self.separator)}, as 1,5 does, put it in quotes; or name the column."
            )

    def _label(self, row: SheetRow, column: int, labelled: dict[str, int]) -> str:
        """`labelled` has the row of each label so far, and gains this one."""
        label = row.cells[column]
        try:
            if not label:
                raise ConfigError("this row has no label. Give it one, or delete the row.")
            if row.cells == self.header.cells:
                raise ConfigError("this row repeats the header. Delete it.")
            if (earlier := labelled.setdefault(keyword(label), row.number)) != row.number:
                raise ConfigError(f"the label {quote(label)} repeats that of row {earlier}. Rename one.")
            refuse_date(label)
            return document.well_formed(label, None)
        except ConfigError as error:
            raise ConfigError(f"{self._place(row, column)}: {error}") from None


def _column_name(column: int, heading: str) -> str:
    return f"column {_letters(column)}" + (f" ({heading[:30]})" if heading else "")


def _letters(column: int) -> str:
    """A, B, ..., Z, AA and so on."""
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
