"""Rows and their fields. A resolved rule holds a row as its number, and reads a field by looking that number up."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.language import terms, tree
from dicesweep.language.values.shapes import Resolved
from dicesweep.language.values.sheet import Sheet
from dicesweep.language.values.words import Vocabulary

KEY = "#key"  # in place of a column: the row's key


@dataclass(frozen=True)
class FieldOfRow(tree.Node):
    """`foe.size`, until it is known whether it is wanted as a number or as a word."""

    row: Resolved
    column: str
    one_roll: Resolved | None = None  # for a profile that is read straight from its axis

    @property
    def rows(self) -> frozenset[int]:
        return self.row.shape.rows or frozenset()

    def children(self) -> list[tree.Node]:
        return [self.row.term]


KeyIndex = Mapping[Fraction | int, list[int]]


class CellsRead(NamedTuple):
    """By column: the numbers of the rows in which a study's rules may read it."""

    as_numbers: defaultdict[str, set[int]]
    as_words: defaultdict[str, set[int]]

    @classmethod
    def none_yet(cls) -> "CellsRead":
        return cls(defaultdict(set), defaultdict(set))


class Grouped(NamedTuple):
    """One column of some rows, with each value once."""

    values: list[tree.Expression | terms.Refusal]
    places: tuple[terms.Row, ...]  # for each row, the place of its value


@dataclass(frozen=True)
class NoRow:
    """The refusal of a key that has no row. It names the key as the user would: a word, or several keys together."""

    before: str
    after: str = "."
    words: Sequence[str] = field(default=(), compare=False)  # by code, if the key is a word
    denominator: int = 1
    together: Sequence[Sequence[str]] = field(default=(), compare=False)  # if it holds a place in each of these

    def format(self, key: int) -> str:
        if not self.together:
            return f"{self.before}{self.shown(key)}{self.after}"
        parts: list[str] = []
        for values in reversed(self.together):
            key, place = divmod(key, len(values))
            parts.insert(0, values[place])
        return f"{self.before}{', '.join(parts)}{self.after}"

    def shown(self, key: int) -> str:
        return self.words[key] if self.words else str(Fraction(key, self.denominator))


class Sheets:
    """All the sheets of one study, with their rows numbered straight through."""

    def __init__(self, sheets: Sequence[Sheet] = ()) -> None:
        self.listed, self.words = sheets, Vocabulary()
        self.by_name = {sheet.name: sheet for sheet in sheets if not sheet.is_axis and not sheet.is_team}
        self.by_axis = {sheet.name: sheet for sheet in sheets if sheet.is_axis}
        self._firsts = [0, *accumulate(len(sheet.labels) for sheet in sheets)]
        # The whole study is resolved before any one cell, so each cell's refusal lists all the rows in use.
        self._faulty: dict[tuple[Sheet, str], set[int]] = defaultdict(set)
        self._remember()

    def _remember(self) -> None:
        """A rule is resolved again for each cell that has other dice or words, and a sheet may be long."""
        self.holding, self.grouped = cache(self._holding), cache(self._grouped)
        self.word_rows, self.number_rows = cache(self._word_rows), cache(self._number_rows)
        self.rows_of, self.key_index = cache(self._rows_of), cache(self._key_index)

    def __reduce__(self) -> tuple[type["Sheets"], tuple[Sequence[Sheet]]]:
        return Sheets, (self.listed,)

    def first_of(self, sheet: Sheet) -> int:
        return self._firsts[self.listed.index(sheet)]

    def _rows_of(self, sheet: Sheet) -> frozenset[int]:
        first = self.first_of(sheet)
        return frozenset(range(first, first + len(sheet.labels)))

    def place(self, number: int) -> tuple[Sheet, int]:
        """The sheet that holds a row, and the row's place in it."""
        which = bisect_right(self._firsts, number) - 1
        return self.listed[which], number - self._firsts[which]

    def label_of(self, number: int) -> str:
        sheet, row = self.place(number)
        return sheet.labels[row]

    def by_sheet(self, rows_by_column: Mapping[str, set[int]]) -> Iterator[tuple[Sheet, str, list[int]]]:
        """Each sheet's share of some cells: a column, and places among its own rows."""
        for sheet, first in zip(self.listed, self._firsts, strict=False):
            for column in sorted(rows_by_column.keys() & {KEY, *sheet.columns}):
                if rows := sorted(number - first for number in rows_by_column[column] & self.rows_of(sheet)):
                    yield sheet, column, rows

    def contents(self, read: CellsRead) -> list[tuple[str, str, str]]:
        """All that rules can learn from the sheets: a sheet, a column, and each key with its cell, a line each."""
        return [
            (sheet.name, column, "\n".join(sorted(f"{sheet.labels[row]}\t{cell(sheet, column, row)}" for row in rows)))
            for cells, cell in ((read.as_numbers, _value), (read.as_words, _text))
            for sheet, column, rows in self.by_sheet(cells)
        ]

    def dice_in(self, columns: Iterable[str]) -> list[tree.Expression]:
        """The dice that these columns hold, each once."""
        cells = ((sheet, column) for column in columns for sheet in self.listed if column in sheet.columns)
        values = (value for sheet, column in cells for value in sheet.values(column))
        return [value for value in dict.fromkeys(values) if value and tree.Dice in value.node_types]

    def _holding(self, rows: frozenset[int]) -> list[Sheet]:
        """The sheets that these rows are from. Where no row can be found, any sheet may have been meant."""
        return [sheet for sheet in self.listed if not rows or not rows.isdisjoint(self.rows_of(sheet))]

    def holds_words(self, rows: frozenset[int], column: str) -> bool:
        return all(sheet.holds_words(column) for sheet in self.holding(rows) if column in sheet.columns)

    def _word_rows(self, rows: frozenset[int], column: str) -> tuple[terms.Row, ...]:
        texts = {number: _text(sheet, column, row) for number in sorted(rows) for sheet, row in [self.place(number)]}
        return lookup_rows({number: self.words.code(text) for number, text in texts.items()})

    def _grouped(self, rows: frozenset[int], column: str) -> Grouped:
        values: dict[int, tree.Expression | Sheet] = {}  # a cell with no value has its sheet, which will word that
        for number in sorted(rows):
            sheet, row = self.place(number)
            value = _value(sheet, column, row)
            values[number] = value or sheet
            if value is None:
                self._faulty[sheet, column].add(row)
        places = {value: place for place, value in enumerate(dict.fromkeys(values.values()))}
        distinct = [
            terms.Refusal(value.fault(column, sorted(self._faulty[value, column])))
            if isinstance(value, Sheet)
            else value
            for value in places
        ]
        return Grouped(distinct, lookup_rows({number: places[value] for number, value in values.items()}))

    def _number_rows(self, rows: frozenset[int], column: str) -> tuple[terms.Row, ...] | None:
        """None unless every cell is a whole number."""
        values, places = self.grouped(rows, column)
        numbers = [value.root for value in values if isinstance(value, tree.Expression) and value.number is not None]
        if len(numbers) < len(values):
            return None
        return tuple(terms.Row(row.low, row.high, numbers[_number_in(row)]) for row in places)

    def key_denominator(self, sheet: Sheet, column: str) -> int:
        """The least number that makes all of a key column's numbers whole."""
        return math.lcm(*(value.denominator for value in self.key_index(sheet, column, as_words=False)))

    def _key_index(self, sheet: Sheet, column: str, as_words: bool) -> KeyIndex:
        """The rows that have each value of a key column: the code of its text, or else its number."""
        index: dict[Fraction | int, list[int]] = defaultdict(list)
        for number, row in enumerate(range(len(sheet.labels)), self.first_of(sheet)):
            if as_words:
                index[self.words.code(sheet.text(column, row))].append(number)
            elif (value := sheet.value(column, row)) and isinstance(value.root, tree.Number | tree.Quantity):
                index[value.root.value].append(number)
        return dict(index)


def _text(sheet: Sheet, column: str, row: int) -> str:
    if column == KEY:
        return sheet.labels[row]
    return sheet.text(column, row) if column in sheet.columns else ""


def _value(sheet: Sheet, column: str, row: int) -> tree.Expression | None:
    if column == KEY:
        return tree.constant(int(sheet.labels[row]))
    return sheet.value(column, row) if column in sheet.columns else tree.constant(0)


def _number_in(row: terms.Row) -> int:
    assert isinstance(row.term, tree.Number)
    return row.term.value


def lookup_rows(numbers: Mapping[int, int]) -> tuple[terms.Row, ...]:
    """The rows of a lookup that gives these numbers for these keys."""
    return tuple(terms.Row(key, key, tree.constant(numbers[key]).root) for key in sorted(numbers))


def looked_up(row: tree.Node, rows: Iterable[terms.Row]) -> tree.Node:
    """What a lookup of some row gives. It has an entry for every row that this one may be."""
    if isinstance(row, tree.Number):
        return next(entry.term for entry in rows if entry.low == row.value)
    rows = tuple(rows)
    if isinstance(row, terms.Lookup) and row.if_none == terms.EVERY_ROW_IS_THERE and len(rows) <= limits.MEMBERS:
        numbers = (entry for entry in rows if isinstance(entry.term, tree.Number))
        results: dict[tree.Node, tree.Node] = {tree.Number(entry.low): entry.term for entry in numbers}
        if all(entry.term in results for entry in row.rows):  # one lookup does the work of two
            return replace(row, rows=tuple(replace(entry, term=results[entry.term]) for entry in row.rows))
    return terms.Lookup(row, rows, terms.EVERY_ROW_IS_THERE, at=row.at)


def by_place(place: tree.Node, options: Sequence[tree.Node]) -> tree.Node:
    """The option at this place, counting from 0."""
    return looked_up(place, (terms.Row(own, own, option) for own, option in enumerate(options)))
