"""Finds the names in a spreadsheet's cells, which may use a constant as they may an axis: `d8 + skill`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from dicesweep.common.errors import ConfigError
from dicesweep.config.sharing.entries import Mention, SharedEntry
from dicesweep.config.sharing.mentions import fields_named_in, mentions_in_values
from dicesweep.config.source.document import as_list, value_of
from dicesweep.config.source.tables.files import Spreadsheets, names_a_spreadsheet
from dicesweep.config.source.tables.table import SheetTable
from dicesweep.models.kinds import Typed, scalar


def mentions_in_cells(study: Typed, entries: Sequence[SharedEntry], spreadsheets: Spreadsheets) -> set[Mention]:
    """The names in every column that the study, or one of the `entries` that it has reached, uses as a field."""
    grids = [grid for grid in as_list(value_of(study, "grid") or {}) if isinstance(grid, dict)]
    sheets = [entry.typed for entry in entries if entry.section == "sheets"]
    sheets += [values for grid in grids for values in grid.values() if names_a_spreadsheet(values)]
    fields = fields_named_in([study, *(entry.typed for entry in entries)])
    tables = list(_tables(sheets, fields, spreadsheets))
    texts: set[str] = set()
    unread = set(fields)
    while unread:  # a cell may use another field in turn
        columns = [(table, table.columns[name]) for table in tables for name in unread & table.columns.keys()]
        found = set().union(*(_texts_in(table, column) for table, column in columns))
        texts |= found
        unread = fields_named_in("\n".join(found)) - fields
        fields |= unread
    return set().union(*map(_mentions_in_cell, texts))


@lru_cache(maxsize=256)
def _texts_in(table: SheetTable, column: int) -> set[str]:
    return {row.text(column) for row in table.rows}


@lru_cache(maxsize=100_000)
def _mentions_in_cell(text: str) -> set[Mention]:
    """Remembered, as most of a game's studies look at the same columns."""
    return mentions_in_values(text)


def _tables(sheets: Sequence[Typed], fields: set[str], spreadsheets: Spreadsheets) -> Iterator[SheetTable]:
    for sheet in sheets:
        with suppress(ConfigError):  # the study's reader reports it, in its place
            tab, columns = value_of(sheet, "tab"), as_list(value_of(sheet, "columns") or [])
            file = scalar(value_of(sheet, "file") or sheet)
            yield spreadsheets.table(file, scalar(tab) if tab else "", [scalar(name) for name in columns], fields)
