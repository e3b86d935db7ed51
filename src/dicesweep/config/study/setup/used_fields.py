"""Looks over the cells of sheets and profiles that a study turns out to use, once its rules are resolved."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, Doubt, quote, unknown
from dicesweep.common.writing import some_of
from dicesweep.config.grid.grid import Axis, Block
from dicesweep.config.problems import Problems
from dicesweep.config.sheets.fields import is_left_out
from dicesweep.config.sheets.sheet import TypedSheet
from dicesweep.config.sheets.usage import UsedColumn
from dicesweep.config.study.setup.setup import Setup
from dicesweep.config.study.study import SheetExtract
from dicesweep.language import tree
from dicesweep.language.values.sheet import Sheet
from dicesweep.models.base import Model

RowsByColumn = defaultdict[tuple[Sheet, str], set[int]]


def _fields_of(profiles: TypedSheet, formula: tree.Expression) -> Iterator[str]:
    """Those beside a word are left out, as the rules' resolver reads them."""
    tests = (node.operands for node in formula.root.walk() if isinstance(node, tree.Comparison))
    beside_words = {one.span for some in tests if tree.Word in map(type, some) for one in some}
    for node in formula.root.walk():
        if isinstance(node, tree.Dotted) and node.owner == tree.Name(profiles.name) and node.span not in beside_words:
            if node.word not in profiles.columns:
                raise formula.error(unknown(f"field of {profiles.name}", node.word, profiles.fields), node.owner.at)
            yield node.word


class UsedFields:
    def __init__(self, setup: Setup, model: Model, formulas: Sequence[tree.Expression]) -> None:
        self.setup, self.model, self.profiles = setup, model, setup.grid_reader.profiles
        teams = (team.sheet for team in setup.written.teams if team.entries and isinstance(team.sheet, TypedSheet))
        self.sheets = [*setup.sheets.values(), *self.profiles.sheets.values(), *teams]
        # A file under `sheets` serves many studies, so it is no slip that one of them leaves columns unused.
        self._of_sheets = [sheet.records[0] for sheet in setup.sheets.values()]
        self.as_numbers: RowsByColumn = defaultdict(set)
        self.as_words: RowsByColumn = defaultdict(set)
        self.note_cells_read()
        self.only_in_formulas: set[tuple[Sheet, str]] = set()
        for name, axis in (pair for block in (*setup.blocks, Block(setup.baseline)) for pair in block.axes.items()):
            if sheet := self.profiles.sheets.get(name):
                asked = [field for formula in formulas for field in _fields_of(sheet, formula)]
                self._add_profiles(sheet, axis, self.profiles.settings[name], asked)

    def note_cells_read(self) -> None:
        """Takes in what the rules and `where` have read so far. Formulas read more, once they are resolved."""
        for book in filter(None, [self.model.book, self.setup.book_of_cell_values]):
            for found, read in zip((self.as_numbers, self.as_words), book.cells_read, strict=True):
                for sheet, column, rows in book.sheets.by_sheet(read):
                    found[sheet, column].update(rows)

    def _add_profiles(self, sheet: TypedSheet, axis: Axis, settings: Sequence[str], asked: Sequence[str]) -> None:
        rows = {profile.row for profile in axis.values if profile.row is not None}
        for column in settings:
            if (sheet, column) not in self.as_words:
                self.as_numbers[sheet, column] |= rows
        for column in asked:
            if sheet.holds_words(column):
                self.as_words[sheet, column] |= rows
            elif (sheet, column) not in self.as_numbers or (sheet, column) in self.only_in_formulas:
                self.only_in_formulas.add((sheet, column))
                self.as_numbers[sheet, column] |= rows

    def _columns(self, sheet: TypedSheet) -> list[UsedColumn]:
        used = (name for name in sheet.columns if (sheet, name) in self.as_numbers)
        return [UsedColumn(sheet, name, sorted(self.as_numbers[sheet, name])) for name in used]

    def _unused(self, sheet: TypedSheet) -> list[str]:
        return [name for name in sheet.fields if (sheet, name) not in self.as_numbers | self.as_words]

    def refuse_faults(self, problems: Problems) -> None:
        """Every profile is used. A sheet's row may not be, and a cell beside a word may be guarded, so those wait."""
        for sheet in self.profiles.sheets.values():
            for column in self._columns(sheet):
                if not self.model.parameter(column.name) and (sheet, column.name) not in self.as_words:
                    with problems.at():
                        if error := column.error() or self._dice_in_a_formula(column):
                            raise error

    def _dice_in_a_formula(self, column: UsedColumn) -> ConfigError | None:
        sheet, name, rows = column
        for row in rows if (sheet, name) in self.only_in_formulas else ():
            if (value := sheet.value(name, row)) and not isinstance(value.root, tree.Number | tree.Quantity):
                problem = f"{quote(sheet.text(name, row))} is not a number, and a formula uses this field."
                return ConfigError(f"{sheet.records[row].place(name)}: {problem}", sheet.line(name, row))
        return None

    def warnings(self) -> Iterator[Doubt]:
        for sheet in self.sheets:
            for column in self._columns(sheet):
                if_empty = "has its default" if self.model.parameter(column.name) else "counts as 0"
                yield from column.doubts(if_empty, self._unused(sheet))

    def remarks(self) -> Iterator[str]:
        """What is left out and what is unused: a typing slip shows as one of each."""
        for axis, sheet in self.profiles.sheets.items():
            for _, name, rows in (column for column in self._columns(sheet) if not self.model.parameter(column.name)):
                if without := [sheet.labels[row] for row in rows if is_left_out(sheet.records[row].field(name))]:
                    yield f"`{axis}.{name}` is left out, and so is 0, for {some_of(without)}."
            if (unused := self._unused(sheet)) and not any(sheet.records[0] is first for first in self._of_sheets):
                yield f"nothing uses {some_of([f'`{axis}.{name}`' for name in unused])}."

    def extracts(self) -> Iterator[SheetExtract]:
        for sheet in self.setup.sheets.values():
            ways = self.as_numbers, self.as_words
            used = {name: {row for way in ways for row in way.get((sheet, name), ())} for name in sheet.fields}
            fields = tuple(name for name, rows in used.items() if rows)
            if rows := sorted(set[int]().union(*used.values())):
                texts = tuple(
                    tuple(
                        str(sheet.records[row].field(name).typed) if name in sheet.key or row in used[name] else ""
                        for name in (*sheet.key, *fields)
                    )
                    for row in rows[: limits.SHEET_ROWS_SHOWN]
                )
                yield SheetExtract(sheet.name, tuple(sheet.key), fields, texts, len(rows))

    def with_fields(self, axes: Mapping[str, Axis]) -> dict[str, Axis]:
        """The axes, with each profile given all its fields that are used: for formulas, and for the report."""
        return {name: self._with_fields(name, axis) if axis.holds_profiles else axis for name, axis in axes.items()}

    def _with_fields(self, name: str, axis: Axis) -> Axis:
        sheet = self.profiles.sheets[name]
        used = [one for one in sheet.columns if (sheet, one) in self.as_numbers or (sheet, one) in self.as_words]

        shown = [one for one in used if not self.model.parameter(one)]

        def fields(row: int | None) -> dict[str, tree.Expression]:
            if row is None:
                return {}
            given = (one for one in shown if sheet.text(one, row))
            return {one: sheet.value(one, row) or tree.word(sheet.text(one, row)) for one in given}

        profiles = (replace(profile, fields={**fields(profile.row), **profile.fields}) for profile in axis.values)
        return replace(axis, values=tuple(profiles))
