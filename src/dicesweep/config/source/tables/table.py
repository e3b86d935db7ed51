"""A spreadsheet's header and the rows below it, whatever kind of file they came from."""

import re
from collections.abc import Collection, Sequence
from itertools import count

from dicesweep.common.errors import ConfigError, Line, quote, unknown
from dicesweep.config.source.document import well_formed
from dicesweep.config.source.tables.cells import SheetRow, column_letters, field_name, refuse_faulty

TITLE_ROWS = 30  # the header is among this many rows that are not empty
_SUMS = ("total", "totals", "grand total", "sum", "average")
_WORD = re.compile(r"(?![dD][0-9])[^\W\d]")


def name_of_tab(file: str, tab: str) -> str:
    return f"{file}, tab {quote(tab)}"


def matches(row: SheetRow, expected: Collection[str]) -> int:
    """How many of the expected columns this row would name, if it were the header."""
    names = [field_name(cell) for cell in row.cells if cell]
    return len(set(names).intersection(expected)) if len(names) > 1 else 0  # a title may be "Damage", too


def place_of_header(rows: Sequence[SheetRow], expected: Collection[str]) -> int:
    """The row that names the most expected columns. Failing that, the first with the most words after column A."""
    likeness = [
        (matches(row, expected), sum(bool(_WORD.match(cell)) for cell in row.cells[1:])) for row in rows[:TITLE_ROWS]
    ]
    return likeness.index(max(likeness)) if rows else 0


class SheetTable:
    """Columns are counted from 0 for A. A cell's fault is raised only when `cell` is asked for it."""

    def __init__(
        self,
        file: str,
        rows: Sequence[SheetRow],
        *,
        tab: str = "",
        separator: str = "",
        headings: Sequence[str] = (),
        header: int = 0,
    ) -> None:
        """`rows` are those that are not empty, and `header` is a place among them, unless `headings` are given."""
        self.name = name_of_tab(file, tab) if tab else file
        self.separator = separator  # empty for a workbook
        if not rows:
            raise ConfigError(f"{self.name} is empty. It needs a header, and rows below it.")
        if headings:
            self.header = SheetRow(0, [""] * _first_column(rows) + list(headings))
        else:
            self.header = rows[header]
        self.rows = [row for row in rows if row.number > self.header.number]
        if not self.rows:
            raise ConfigError(f"{self.name} has no rows below its header, which is row {self.header.number}.")
        self.first_column = _first_column([self.header, *self.rows])  # the default key, which may have no heading
        self.columns: dict[str, int] = {}  # by field name
        self._repeats: dict[str, int] = {}  # a later column with the same name
        for column, heading in enumerate(self.header.cells):
            if (name := field_name(heading)) and self.columns.setdefault(name, column) != column:
                self._repeats.setdefault(name, column)
        self._refuse_misshapen_rows()

    @property
    def has_decimal_commas(self) -> bool:
        """Whether 1,500 may be one and a half, as in a text file that is not split at commas."""
        return self.separator not in ("", ",")

    def column(self, typed: str) -> int:
        """The column of this name, in any case and spacing. One that is missing, or there twice, is refused."""
        name = field_name(typed)
        if name not in self.columns:
            raise ConfigError(f"{self.name}: {unknown('column', typed, self.columns)}")
        if name in self._repeats:
            raise self.repeated_heading(self._repeats[name], self.columns[name])
        return self.columns[name]

    def repeated_heading(self, column: int, earlier: int) -> ConfigError:
        problem = f"the header {quote(self.header.cells[column])} repeats that of column {column_letters(earlier)}"
        return ConfigError(f"{self.place(self.header, column)}: {problem}. Rename one.")

    def cell(self, row: SheetRow, column: int) -> str:
        """The text of a cell that is used. A faulty one is refused, with its place."""
        try:
            refuse_faulty(row.text(column))
            return well_formed(row.text(column), None)
        except ConfigError as error:
            raise ConfigError(f"{self.place(row, column)}: {error}") from None

    def line(self, row: SheetRow) -> Line:
        return Line(self.name, row.number)

    def place(self, row: SheetRow, column: int) -> str:
        """As in "game.xlsx, tab 'Monsters', row 4, column D (To Hit)"."""
        named = f"column {column_letters(column)}" if row is self.header else self.column_name(column)
        return f"{self.name}, row {row.number}, {named}" if row.number else f"{self.name}, {named}"

    def column_name(self, column: int) -> str:
        heading = self.header.text(column)
        return f"column {column_letters(column)}" + (f" ({heading[:30]})" if heading else "")

    def refuse_sum(self, last: SheetRow) -> None:
        """Refuse a row of totals, given the last row that the study keeps."""
        if (label := next(filter(None, last.cells))).rstrip(":").lower() in _SUMS:
            problem = f"{quote(label)} looks like a sum of the rows above. Delete the row or, if it is none, move it up"
            raise ConfigError(f"{self.name}, row {last.number}: {problem}.")

    def _refuse_misshapen_rows(self) -> None:
        width, last_named = len(self.header.cells), max(self.columns.values(), default=self.first_column)
        for row in self.rows:
            if self.separator and len(row.cells) > width and any(row.cells[last_named + 1 :]):
                raise ConfigError(
                    f"{self.place(row, width)}: this row has more cells than the header. If a value holds a "
                    f"{quote(self.separator)}, as 1,5 does, put it in quotes; or name the column."
                )
            if row.cells == self.header.cells:
                raise ConfigError(f"{self.place(row, self.first_column)}: this row repeats the header. Delete it.")


def _first_column(rows: Sequence[SheetRow]) -> int:
    """The leftmost column with any content."""
    return next(column for column in count() if any(row.text(column) for row in rows))
