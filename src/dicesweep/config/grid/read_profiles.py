"""Reads the axes that hold profiles. Only fields that the study uses are read, so the others may hold anything.

A field that rules read straight from the axis, as in `weapon.shots`, becomes a setting of each cell. If they also use
the profile as a row, by passing it or comparing it, the cell is told which profile it has, and they look the rest up.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from dicesweep.common.errors import ConfigError, Line, quote, unknown
from dicesweep.common.text import lower
from dicesweep.config.grid.axes import read_range
from dicesweep.config.grid.grid import Axis
from dicesweep.config.grid.profile import Profile
from dicesweep.config.problems import Problems
from dicesweep.config.sheets.fields import is_left_out, tidied
from dicesweep.config.sheets.sheet import FileRecord, ListedRecord, TypedSheet
from dicesweep.language import tree
from dicesweep.language.rules.settings import PROFILE
from dicesweep.models.base import Model
from dicesweep.models.kinds import Kind


def fields_in(expressions: Iterable[tree.Expression]) -> Iterator[tuple[str, str]]:
    """Each `owner.word`. The owner is empty where it is no name."""
    for expression in expressions:
        for node in expression.root.walk() if tree.Dotted in expression.node_types else ():
            if isinstance(node, tree.Dotted):
                yield node.owner.name if isinstance(node.owner, tree.Name) else "", node.word


def _stands_alone(name: str, expression: tree.Expression) -> bool:
    """Whether the name is there with no field after it."""
    uses = sum(node == tree.Name(name) for node in expression.root.walk()) if name in expression.names else 0
    return uses > sum(owner == name for owner, _ in fields_in([expression]))


def joined(axis: str, parts: Sequence[TypedSheet]) -> TypedSheet:
    """The profiles that an axis has in all the grids, end to end."""
    columns = dict.fromkeys(column for part in parts for column in part.columns)
    records = [record for part in parts for record in part.records] if parts[1:] else parts[0].records
    return TypedSheet(lower(axis), parts[0].key, columns, records, parts[0].names, is_axis=True)


class ProfileReader:
    """For one study. `sheets` has the profiles of each axis, by its name as it was typed."""

    def __init__(self, model: type[Model], sheets: Mapping[str, TypedSheet], problems: Problems) -> None:
        self.model, self.sheets, self.problems = model, sheets, problems
        self.spellings = {lower(name): name for name in sheets}
        # By axis: the fields that become settings, sorted so that the order of the columns decides nothing.
        self.settings = {axis: sorted(filter(model.parameter, sheet.fields)) for axis, sheet in sheets.items()}
        self.used_as_rows: set[str] = set()

    def use_in_rules(self, rules: Sequence[tree.Expression], has_words: bool) -> None:
        fields = list(dict.fromkeys(fields_in(rules)))
        for owner, name in fields:
            if (axis := self.spellings.get(owner)) and name in self.sheets[axis].columns:
                self._use_field(axis, name, has_words)
        for axis, sheet in self.sheets.items():
            is_passed = any(owner not in self.spellings and name in sheet.columns for owner, name in fields)
            is_more_than_a_number = is_passed or not sheet.has_whole_labels
            if has_words or (is_more_than_a_number and any(_stands_alone(lower(axis), rule) for rule in rules)):
                self.used_as_rows |= {axis} if any(lower(axis) in rule.names for rule in rules) else set()

    def _use_field(self, axis: str, name: str, has_words: bool) -> None:
        sheet = self.sheets[axis]
        if name in self.settings[axis]:
            return
        values = sheet.values(name)
        has_fractions = any(tree.Quantity in value.node_types for value in values if value)
        if has_fractions or None in values:
            self.used_as_rows.add(axis)
        if not has_fractions and not sheet.holds_words(name):
            self.settings[axis] = sorted([*self.settings[axis], name])
        self.use_in_rules([value for value in values if value and value.names], has_words)

    def axis(self, name: str, rows: range, line: Line | None) -> Axis:
        """The axis in a grid that has these of its profiles."""
        sheet = self.sheets[name]
        shown = tuple(int(sheet.labels[row]) if sheet.has_whole_labels else sheet.labels[row] for row in rows)
        profiles = tuple(self._profile(name, row, line) for row in rows)
        return Axis(profiles, shown, not sheet.has_whole_labels, line)

    def _profile(self, axis: str, row: int, line: Line | None) -> Profile:
        sheet, record = self.sheets[axis], self.sheets[axis].records[row]
        place = record.line if isinstance(record, FileRecord) else None
        given = [name for name in self.settings[axis] if not is_left_out(record.field(name))]
        if self.model.is_built_in():
            kinds = {parameter.name: parameter.kind for parameter in self.model.parameters}
            parameters = {name: self._parameter(sheet, name, row, kinds[name], line) for name in given}
            return Profile(parameters, parameters, place, row)
        values = {name: sheet.value(name, row) or tree.constant(0) for name in self.settings[axis]}
        settings = {f"{axis}.{name}": value for name, value in values.items()}
        if sheet.has_whole_labels:
            settings[axis] = tree.constant(int(record.label))
        if axis in self.used_as_rows:
            settings[axis + PROFILE] = profile_number(row, record.label)
        return Profile(settings, {name: values[name] for name in given}, place, row)

    def _parameter(self, sheet: TypedSheet, name: str, row: int, kind: Kind, line: Line | None) -> Any:
        """The value, or None after noting the problem."""
        field = sheet.records[row].field(name)
        with self.problems.at(field.typed, Axis((), (), line=line), key=sheet.records[row].place(name)):
            typed = tidied(field) if isinstance(field.typed, str) else field.typed
            if kind.takes_ranges and read_range(typed):
                raise ConfigError("a profile gives each field one value, not a range.")
            return kind.read(typed)
        return None

    def refuse_strays(self, axis: str, part: TypedSheet, used: Iterable[str]) -> None:
        """In a built-in game, a field is a parameter, unless a formula or `where` uses it."""
        parameters = [parameter.name for parameter in self.model.parameters]
        if isinstance(first := part.records[0], FileRecord):  # a spreadsheet may have other columns too
            if not any(name in parameters for name in part.fields):
                problem = f"no column of {first.file.table.name} is a parameter. Choose from: {', '.join(parameters)}."
                raise ConfigError(problem, first.file.line)
            return
        known = {*parameters, *used}
        for record in (record for record in part.records if isinstance(record, ListedRecord)):
            for name in record.fields.keys() - known:
                self.problems.add(f"{axis}: {unknown('parameter', name, parameters)}", record.fields[name])


def profile_number(row: int, label: str) -> tree.Expression:
    return tree.Expression(tree.ProfileNumber(row, label), quote(label))
