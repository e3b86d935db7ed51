"""What is wrong, or seems to be missing, in the cells that a study uses. Each column draws one message."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from dicesweep.common.errors import ConfigError, Doubt, quote
from dicesweep.common.writing import some_of
from dicesweep.config.sheets.sheet import FileRecord, ListedRecord, TypedSheet
from dicesweep.config.source.document import line_of

_IN_BRACKETS = re.compile(r"\(([0-9.]+%?)\)")


class UsedColumn(NamedTuple):
    """A column that is read as numbers, in some of a sheet's rows."""

    sheet: TypedSheet
    name: str
    rows: Sequence[int]

    def error(self) -> ConfigError | None:
        faulty = [row for row in self.rows if self.sheet.value(self.name, row) is None]
        return (
            ConfigError(self.sheet.fault(self.name, faulty), self.sheet.line(self.name, faulty[0])) if faulty else None
        )

    def doubts(self, if_empty: str, unused: Collection[str]) -> Iterator[Doubt]:
        """`if_empty` is what an empty field does. One of the `unused` fields may be this one, misspelt."""
        records = [self.sheet.records[row] for row in self.rows]
        in_files = [one for one in records if isinstance(one, FileRecord) and self.name in one.file.columns]
        yield from self._empty_cells(in_files, if_empty)
        yield from self._accountants_minus(in_files)
        yield from self._lacking([one for one in records if isinstance(one, ListedRecord)], if_empty, unused)

    def _empty_cells(self, records: Sequence[FileRecord], if_empty: str) -> Iterator[Doubt]:
        """A dash says that there is nothing."""
        empty = [record for record in records if record.field(self.name).typed == ""]
        for file in {record.file.table.name: record.file for record in empty}.values():
            rows = [f"{one.row.number} ({one.label})" for one in empty if one.file.table.name == file.table.name]
            column = f"{file.table.name}, {file.table.column_name(file.index_of(self.name))}"
            problem = f"{column}, is empty in {'rows' if len(rows) > 1 else 'row'} {some_of(rows)}"
            yield Doubt(f"{problem}, and so {if_empty} there. Fill it in, or write - if that is meant.", file.line)

    def _accountants_minus(self, records: Sequence[FileRecord]) -> Iterator[Doubt]:
        for record in records:
            if number := _IN_BRACKETS.fullmatch(str(record.field(self.name).typed)):
                fixes = f"Write -{number[1]} if the brackets mean a minus, or {number[1]} to keep this meaning."
                yield Doubt(f"{record.place(self.name)}: {number[0]} counts as {number[1]}. {fixes}", record.file.line)
                return

    def _lacking(self, records: Sequence[ListedRecord], if_empty: str, unused: Collection[str]) -> Iterator[Doubt]:
        """To leave a field out of a profile says that there is nothing, unless it seems to be misspelt."""
        if empty := [record for record in records if record.fields.get(self.name) == ""]:
            problem = f"`{empty[0].owner}.{self.name}` is empty for {some_of([record.label for record in empty])}"
            yield Doubt(
                f"{problem}, and so {if_empty}. Fill it in, or leave it out.", line_of(empty[0].fields[self.name])
            )
            return
        for record in (record for record in records if self.name not in record.fields):
            for typed in get_close_matches(self.name, [one for one in record.fields if one in unused], 1, cutoff=0.8):
                problem = (
                    f"{quote(record.label)} has no `{self.name}`, which {if_empty}, and nothing uses its `{typed}`."
                )
                yield Doubt(f"{problem} Did you mean `{self.name}`?", line_of(record.fields[typed]))
                return
