"""Takes a spreadsheet as an axis of profiles: its first column labels them, and the others are their fields."""

from collections.abc import Mapping
from typing import NamedTuple

from dicesweep.common.errors import ConfigError, Line, quote
from dicesweep.common.text import keyword
from dicesweep.config.source.tables.cells import SheetRow, field_name
from dicesweep.config.source.tables.table import SheetTable
from dicesweep.models.kinds import Typed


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


def draft_of_table(table: SheetTable, line: Line | None) -> Draft:
    """A profile for each row. `line` is where the config names the file."""
    table.refuse_sum(table.rows[-1])
    columns = _field_columns(table)
    rows = _labelled_rows(table)
    profiles = {
        label: {
            name: Field(row.cells[column], table.place(row, column), table.has_decimal_commas)
            for name, column in columns.items()
            if column < len(row.cells)
        }
        for label, row in rows.items()
    }
    return Draft(
        list(columns),
        profiles,
        table.name,
        line,
        rows={label: row.number for label, row in rows.items()},
        columns={name: table.column_name(column) for name, column in columns.items()},
    )


def _field_columns(table: SheetTable) -> dict[str, int]:
    columns: dict[str, int] = {}
    for column in range(table.first_column + 1, len(table.header.cells)):
        if (name := field_name(table.header.cells[column])) and columns.setdefault(name, column) != column:
            raise table.repeated_heading(column, columns[name])
    return columns


def _labelled_rows(table: SheetTable) -> dict[str, SheetRow]:
    rows: dict[str, SheetRow] = {}
    numbers: dict[str, int] = {}  # by label, in lower case
    for row in table.rows:
        if not (label := table.cell(row, table.first_column)):
            problem = "this row has no label. Give it one, or delete the row."
        elif (earlier := numbers.setdefault(keyword(label), row.number)) != row.number:
            problem = f"the label {quote(label)} repeats that of row {earlier}. Rename one."
        else:
            rows[label] = row
            continue
        raise ConfigError(f"{table.place(row, table.first_column)}: {problem}")
    return rows
