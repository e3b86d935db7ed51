"""Finds and opens the files that a config names, each of them once."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import keyword
from dicesweep.config.source import document
from dicesweep.config.source.tables.cells import SheetRow
from dicesweep.config.source.tables.delimited import DelimitedText
from dicesweep.config.source.tables.table import SheetTable, place_of_header
from dicesweep.config.source.tables.workbook import WorkbookFile
from dicesweep.models.kinds import Typed

_TEXTS, _WORKBOOKS = (".csv", ".tsv"), (".xlsx", ".xls", ".ods")


def names_a_spreadsheet(typed: Typed) -> bool:
    is_a_file = isinstance(typed, str) and keyword(typed).endswith(_TEXTS + _WORKBOOKS)
    return is_a_file or isinstance(typed, document.TableInMemory)


@lru_cache(maxsize=8)
def _parsed(file: str, content: str | bytes) -> DelimitedText | WorkbookFile:
    """Remembered by content, so that under `watch` a save of one file does not parse the others again."""
    return DelimitedText(file, content) if isinstance(content, str) else WorkbookFile(file, content)


@lru_cache(maxsize=16)
def _table_in(source: DelimitedText | WorkbookFile, part: str, headings: tuple[str, ...], header: int) -> SheetTable:
    """`part` is a tab, or a separator. The studies that find the same header share one table."""
    tab, separator = (part, "") if isinstance(source, WorkbookFile) else ("", part)
    return SheetTable(source.file, source.rows(part), tab=tab, separator=separator, headings=headings, header=header)


class TableRequest(NamedTuple):
    """The arguments of `Spreadsheets.table`."""

    file: str
    tab: str
    columns: Sequence[str]
    expected: Collection[str]


class Spreadsheets:
    """The spreadsheets of one config. `before_reading` is told of each file that is tried, even a missing one."""

    def __init__(self, folders: Sequence[Path], before_reading: Callable[[Path], None]) -> None:
        self.folders, self.before_reading = folders, before_reading
        self._opened: dict[Path, DelimitedText | WorkbookFile] = {}
        self.given: list[tuple[TableRequest, SheetTable]] = []  # so that a reader can tell what it depends on

    def table(
        self, file: str, tab: str = "", columns: Sequence[str] = (), expected: Collection[str] = ()
    ) -> SheetTable:
        """The table in a file, which is given as it was typed. `columns` names those of a file with no header.

        `expected` has the field names that the study uses. They tell the header from any title above it.
        """
        request = TableRequest(file, tab, columns, expected)
        self.given.append((request, table := self._table(*request)))
        return table

    def again(self, request: TableRequest) -> SheetTable | None:
        """The table that an earlier request would get now, or None if it would be refused."""
        try:
            return self._table(*request)
        except ConfigError:
            return None

    def _table(self, file: str, tab: str, columns: Sequence[str], expected: Collection[str]) -> SheetTable:
        if isinstance(file, document.TableInMemory):
            rows = [SheetRow(number, cells) for number, cells in enumerate([file.headings, *file.rows]) if any(cells)]
            return SheetTable(str(file), rows)
        source = self._open(file)
        if isinstance(source, WorkbookFile):
            tab = source.tab(tab)
            return _table_in(source, tab, tuple(columns), place_of_header(source.rows(tab), expected))
        if tab:
            raise ConfigError(f"{source.file} is a text file, so it has no tabs. Leave `tab` out.")
        separator = source.separator(() if columns else expected)
        return _table_in(source, separator, tuple(columns), place_of_header(source.rows(separator), expected))

    def _open(self, file: str) -> DelimitedText | WorkbookFile:
        if not names_a_spreadsheet(file):
            endings = ", ".join(_TEXTS + _WORKBOOKS)
            raise ConfigError(f"{quote(file)} is no spreadsheet. Name a file that ends in one of: {endings}.")
        path = document.path_of(file, self.folders)
        if path not in self._opened:
            self.before_reading(path)
            try:
                saved = document.bytes_of(path, limits.SPREADSHEET_BYTES)
                content = document.decoded(saved) if keyword(file).endswith(_TEXTS) else saved
            except ConfigError as error:
                raise ConfigError(f"{path}: {error}") from None
            self._opened[path] = _parsed(file.strip(), content)
        return self._opened[path]
