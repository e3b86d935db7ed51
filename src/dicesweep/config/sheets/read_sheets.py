"""Reads a study's `sheets`, and the files and profiles that stand on its axes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from dicesweep import simulate
from dicesweep.common.errors import ConfigError, Line, quote
from dicesweep.common.text import as_word, lower
from dicesweep.config import keys
from dicesweep.config.problems import Problems
from dicesweep.config.sheets.fields import read_text
from dicesweep.config.sheets.sheet import FileRecord, ListedRecord, SheetFile, TypedSheet
from dicesweep.config.source.document import TableInMemory, as_list, line_of, well_formed
from dicesweep.config.source.tables.cells import field_name
from dicesweep.config.source.tables.files import Spreadsheets
from dicesweep.config.source.tables.table import SheetTable
from dicesweep.language import tree
from dicesweep.language.resolve import resolve_row_test
from dicesweep.language.syntax.parser import check_name, parse
from dicesweep.models.kinds import Text, Typed, scalar


@dataclass(frozen=True)
class SheetReader:
    spreadsheets: Spreadsheets
    expected: Collection[str]  # the columns that the study's rules name, which tell a header from a title
    names: Collection[str]  # the study's axes and constants
    problems: Problems

    def sheets(self, typed: Typed) -> dict[str, TypedSheet]:
        """Those that can be read, by their names in lower case."""
        found = {}
        for name, spec in self.problems.entries(typed, "name").items():
            with self.problems.at(spec, name, key=name):
                check_name(name)
                before = len(self.problems)
                entries = {"file": spec} if isinstance(spec, str) else self.problems.entries(spec, "key", keys.SHEET)
                if len(self.problems) == before:
                    found[lower(name)] = replace(self._of_file(lower(name), entries, "key"), typed=spec)
        return found

    def file_on_an_axis(self, axis: str, file: str) -> TypedSheet:
        return self._of_file(lower(axis), {"file": file}, "label")

    def profiles(self, axis: str, typed: Mapping[str, Typed]) -> TypedSheet:
        """Those that are written in the config."""
        records = []
        for label, fields in typed.items():
            Text().read(label)
            if fields and not isinstance(fields, dict):
                problem = f"the others are profiles, so {quote(label)} needs fields too: `{label}: {{field: value}}`."
                raise ConfigError(problem, line_of(label))
            given: dict[str, Typed] = {}
            for name, value in self.problems.entries(fields or {}, "field").items():
                if field_name(name) in given:
                    self.problems.add(f"{quote(label)} has the field {field_name(name)} twice. Remove one.", name)
                given[field_name(name)] = value
            records.append(ListedRecord(axis, str(label), given))
        columns = dict.fromkeys(name for record in records for name in record.fields)
        return TypedSheet(lower(axis), (), columns, records, self.names)

    def _of_file(self, name: str, entries: Mapping[str, Typed], key_is_called: str) -> TypedSheet:
        if "file" not in entries:
            raise ConfigError(f"a sheet needs its `file`, as in `{name}: {{file: {name}.csv, key: level}}`.")
        key, headings = ([scalar(item) for item in as_list(entries.get(part, []))] for part in ("key", "columns"))
        if isinstance(entries["file"], TableInMemory):
            key = key or entries["file"].key
        test = parse(scalar(entries["where"]), line_of(entries["where"])) if "where" in entries else None
        expected = {*self.expected, *map(field_name, key), *(test.names if test else ())}
        tab = scalar(entries["tab"]) if "tab" in entries else ""
        table = self.spreadsheets.table(scalar(entries["file"]), tab, headings, expected)
        replacements = tuple(self._replacements(entries.get("replace", {})).items())
        file = _sheet_file(table, replacements, line_of(entries["file"]))
        for column in key:
            table.column(column)
        key = list(dict.fromkeys(map(field_name, key))) or [next(iter(file.columns))]
        records = _records(name, file, tuple(key), test, key_is_called)
        return TypedSheet(name, key, file.columns, records, self.names, where=test)

    def _replacements(self, typed: Typed) -> dict[str, str]:
        replacements = {}
        for text, meant in self.problems.entries(typed, "text").items():
            with self.problems.at(meant, text, key=f"replace: {quote(text)}"):
                replacements[as_word(text)] = str(scalar(meant)).strip()
        return replacements


# These two are remembered, as most of a game's studies read the same sheets, and `watch` reads them at every save.


@lru_cache(maxsize=16)
def _sheet_file(table: SheetTable, replacements: tuple[tuple[str, str], ...], line: Line | None) -> SheetFile:
    return SheetFile(table, dict(replacements), line)


@lru_cache(maxsize=16)
def _records(
    name: str, file: SheetFile, key: tuple[str, ...], test: tree.Expression | None, key_is_called: str
) -> list[FileRecord]:
    records = [FileRecord(file, row) for row in file.table.rows]
    if test:
        records = _passing(TypedSheet(name, key, file.columns, records, ()), records, test)
    file.table.refuse_sum(records[-1].row)
    return _labelled(records, key, key_is_called)


def _passing(sheet: TypedSheet, records: Sequence[FileRecord], test: tree.Expression) -> list[FileRecord]:
    resolved, row = resolve_row_test(test, sheet)
    rows = {row: np.arange(len(records))}
    (passes,) = simulate.roll_entries([], [resolved], rows, len(records), np.random.default_rng(0))
    if not passes.any():
        raise ConfigError(f"no row of {records[0].file.table.name} passes `where: {test}`.", test.line)
    return [records[place] for place in passes.nonzero()[0].tolist()]


def _labelled(records: Sequence[FileRecord], key: Sequence[str], key_is_called: str) -> list[FileRecord]:
    """Each record with its key as its label. Refuses a key that is empty or repeated."""
    labelled, rows = [], dict[tuple[str, ...], int]()
    for record in records:
        parts = [_key_text(record, column, key_is_called) for column in key]
        label = " ".join(parts)
        if (earlier := rows.setdefault(tuple(map(_compared, parts)), record.row.number)) != record.row.number:
            problem = f"the {key_is_called} {quote(label)} repeats that of row {earlier}. Rename one"
            raise ConfigError(f"{record.place(key[-1])}: {problem}{_better_key(records, key, key_is_called)}.")
        labelled.append(FileRecord(record.file, record.row, label))
    return labelled


def _key_text(record: FileRecord, column: str, key_is_called: str) -> str:
    try:
        if text := well_formed(read_text(record.field(column)) or str(record.field(column).typed), None):
            return text
        raise ConfigError(f"this row has no {key_is_called}. Give it one, or delete the row.")
    except ConfigError as error:
        raise ConfigError(f"{record.place(column)}: {error}") from None


def _compared(text: str) -> str:
    """Keys are the same whatever their case, and so are 1 and 1.0."""
    return as_word(text).removesuffix(".0")


def _better_key(records: Sequence[FileRecord], key: Sequence[str], key_is_called: str) -> str:
    """Offers the first column that, with the key or without it, would tell the rows apart."""
    columns = records[0].file.columns

    def tells_apart(names: Sequence[str]) -> bool:
        keys = {tuple(_compared(record.row.text(columns[name])) for name in names) for record in records}
        return len(keys) == len(records) and all(all(texts) for texts in keys)

    others = [column for column in columns if column and column not in key]
    options = [*([*key, other] for other in others if all(key)), *([other] for other in others)]
    if not (better := next(filter(tells_apart, options), None)):
        return ""
    where = "name the file under `sheets`, and " if key_is_called == "label" else ""
    return f", or {where}tell the rows apart with `key: [{', '.join(better)}]`"
