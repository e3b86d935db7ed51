"""A sheet as it was typed: the rows of a spreadsheet, or profiles that are written in the config."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from dicesweep.common.errors import ConfigError, Line, quote
from dicesweep.common.identity_keys import ByIdentity
from dicesweep.common.text import as_word
from dicesweep.common.writing import some_of
from dicesweep.config.sheets.fields import Field, is_left_out, read_text, read_value
from dicesweep.config.source.document import line_of
from dicesweep.config.source.tables.cells import SheetRow
from dicesweep.config.source.tables.table import SheetTable
from dicesweep.language import tree
from dicesweep.language.values.sheet import Sheet
from dicesweep.models.kinds import Typed


class Record(ABC):
    """One row or profile."""

    label: str

    @abstractmethod
    def field(self, column: str) -> Field:
        """It is empty where the record lacks that column."""

    @abstractmethod
    def place(self, column: str) -> str:
        """Where a field is, for a message."""


@dataclass(frozen=True)
class ListedRecord(Record):
    owner: str  # the axis or the team
    label: str
    fields: Mapping[str, Typed]

    def field(self, column: str) -> Field:
        return Field(self.fields.get(column, ""))

    def place(self, column: str) -> str:
        return f"{self.owner}.{column} of {quote(self.label)}"


@dataclass(frozen=True, eq=False)
class SheetFile:
    table: SheetTable
    replacements: Mapping[str, str]  # by a cell's text, as words are compared
    line: Line | None  # where the config names it
    _fields: dict[str, dict[int, Field]] = field(default_factory=dict)

    @cached_property
    def columns(self) -> dict[str, int]:
        """The first may have no heading."""
        first, named = self.table.first_column, self.table.columns
        return named if first in named.values() else {"": first, **named}

    def index_of(self, column: str) -> int:
        return self.table.column(column) if column else self.table.first_column

    def fields(self, column: str) -> Mapping[int, Field]:
        """A whole column, by the numbers of its rows. It is kept, as most of a game's studies ask for the same ones."""
        if column not in self._fields:
            index = self.index_of(column) if column in self.columns else None
            texts = {row.number: "" if index is None else row.text(index) for row in self.table.rows}
            self._fields[column] = {number: self._field(text) for number, text in texts.items()}
        return self._fields[column]

    def _field(self, text: str) -> Field:
        if self.replacements:
            text = self.replacements.get(as_word(text), text)
        return Field(text, is_in_a_file=True, has_decimal_commas=self.table.has_decimal_commas)


@dataclass(frozen=True)
class FileRecord(Record):
    file: SheetFile
    row: SheetRow
    label: str = ""

    def field(self, column: str) -> Field:
        return self.file.fields(column)[self.row.number]

    def place(self, column: str) -> str:
        return self.file.table.place(self.row, self.file.index_of(column))

    @property
    def line(self) -> Line:
        return self.file.table.line(self.row)


@lru_cache(maxsize=256)
def _distinct_fields(records: ByIdentity[Sequence[Record]], column: str) -> list[Field]:
    """A long column has few different cells, as a rule, and many studies share its records."""
    fields = [record.field(column) for record in records.value]
    plain = dict.fromkeys(given for given in fields if type(given.typed) is str)
    return [*plain, *(given for given in fields if type(given.typed) is not str)]


@dataclass(eq=False)
class TypedSheet(Sheet):
    """A cell is read only when it is asked for, so those that no study uses may hold anything."""

    name: str
    key: Sequence[str]
    columns: Collection[str]
    records: Sequence[Record]
    names: Collection[str]  # the axes and constants, which a cell's dice may use
    typed: Typed = ""  # as the config gave it
    where: tree.Expression | None = None  # the test that its rows have passed
    is_axis: bool = False
    is_team: bool = False
    _values: dict[Field, tree.Expression | ConfigError] = field(default_factory=dict, init=False)
    _holds_words: dict[str, bool] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.labels = [record.label for record in self.records]

    @property
    def fields(self) -> list[str]:
        """Its columns, but for the key."""
        return [column for column in self.columns if column not in self.key]

    def text(self, column: str, row: int) -> str:
        given = self.records[row].field(column)
        try:
            return read_text(given)
        except ConfigError as error:
            raise ConfigError(f"{self.records[row].place(column)}: {error}", line_of(given.typed)) from None

    def value(self, column: str, row: int) -> tree.Expression | None:
        value = self._read(self.records[row].field(column))
        return None if isinstance(value, ConfigError) else value

    def _read(self, given: Field) -> tree.Expression | ConfigError:
        is_plain_text = type(given.typed) is str  # any other knows its line or its fault, so it is not shared
        if is_plain_text and given in self._values:
            return self._values[given]
        value: tree.Expression | ConfigError
        try:
            value = read_value(given, self.names, divides_exactly=given.is_in_a_file or self.is_team)
        except ConfigError as error:
            value = error.with_traceback(None)
        if is_plain_text:
            self._values[given] = value
        return value

    def _distinct_fields(self, column: str) -> list[Field]:
        return _distinct_fields(ByIdentity([self.records], self.records), column)

    def values(self, column: str) -> list[tree.Expression | None]:
        read = map(self._read, self._distinct_fields(column))
        return list(dict.fromkeys(None if isinstance(value, ConfigError) else value for value in read))

    def holds_words(self, column: str) -> bool:
        if column not in self._holds_words:
            filled = [given for given in self._distinct_fields(column) if not is_left_out(given)]
            self._holds_words[column] = bool(filled) and all(isinstance(self._read(one), ConfigError) for one in filled)
        return self._holds_words[column]

    def fault(self, column: str, rows: Sequence[int]) -> str:
        first, *others = records = [self.records[row] for row in rows]
        problem, _, pointer = f"{first.place(column)}: {self._read(first.field(column))}".partition("\n")
        if others:
            named = [f"row {one.row.number}" if isinstance(one, FileRecord) else quote(one.label) for one in others]
            problem += f" It is wrong in {some_of(named)} too."
        if not self.is_axis and all(isinstance(record, FileRecord) for record in records):
            problem += " Mend it, or give the sheet a `replace` or a `where`."
        return f"{problem}\n{pointer}" if pointer else problem

    def all_texts(self) -> set[str]:
        """Its labels, and what any cell of its file holds, also in the rows that were dropped."""
        tables = {id(one.file): one.file.table for one in self.records if isinstance(one, FileRecord)}
        return {*self.labels, *(text for table in tables.values() for row in table.rows for text in row.cells)}

    def line(self, column: str, row: int) -> Line | None:
        """The line of the config that is nearest to a cell."""
        record = self.records[row]
        return record.file.line if isinstance(record, FileRecord) else line_of(record.field(column).typed)
