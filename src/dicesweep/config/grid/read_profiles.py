"""Reads the axes that hold profiles. Only fields that the study uses are read, so the others may hold anything."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from typing import Any

from dicesweep.common.errors import ConfigError, Doubt, Line, quote, unknown
from dicesweep.common.text import lower
from dicesweep.common.writing import listed
from dicesweep.config.grid.grid import Axis
from dicesweep.config.grid.profile import Profile
from dicesweep.config.grid.read_field import is_left_out, read_number, read_parameter, read_roll
from dicesweep.config.problems import Problems
from dicesweep.config.source.document import line_of
from dicesweep.config.source.spreadsheet import Draft, Field
from dicesweep.config.source.tables.cells import field_name
from dicesweep.language import tree
from dicesweep.models.base import Model
from dicesweep.models.kinds import Text, Typed

_MOST_NAMED = 8
_WHOLE_LABEL = re.compile(r"[+-]?(0|[1-9][0-9]{0,14})")

FieldReader = Callable[[Field], Any]


def fields_in(expressions: Iterable[tree.Expression]) -> Iterator[tuple[str, str, tree.Expression, int]]:
    """Each `owner.word`, with the expression and the column at which it stands."""
    for expression in expressions:
        for node in expression.root.walk() if tree.Dotted in expression.node_types else ():
            if isinstance(node, tree.Dotted) and isinstance(node.owner, tree.Name):
                yield node.owner.name, node.word, expression, node.owner.at


def draft_of(typed: dict[str, Typed], problems: Problems) -> Draft:
    """Of profiles that are written in the config."""
    profiles: dict[str, dict[str, Field]] = {}
    for label, fields in typed.items():
        Text().read(label)
        if fields and not isinstance(fields, dict):
            example = f"`{label}: {{field: value}}`"
            raise ConfigError(
                f"the others are profiles, so {quote(label)} needs fields too: {example}.", line_of(label)
            )
        profile = profiles[str(label)] = {}
        for key, value in problems.entries(fields or {}, "field").items():
            if field_name(key) in profile:
                problems.add(f"{quote(label)} has the field {field_name(key)} twice. Remove one.", key)
            profile[field_name(key)] = Field(value)
    return Draft(list(dict.fromkeys(name for profile in profiles.values() for name in profile)), profiles)


class ProfileReader:
    """For one study. `drafts` has each axis of profiles, with its draft in every grid that has it."""

    def __init__(
        self, model: type[Model], drafts: Mapping[str, Sequence[Draft]], axes: Collection[str], problems: Problems
    ) -> None:
        self.model, self.drafts, self.problems = model, drafts, problems
        self.spellings = {lower(name): name for name in drafts}
        self.fields = {axis: dict.fromkeys(n for draft in some for n in draft.names) for axis, some in drafts.items()}
        self.read_roll = partial(read_roll, axes={lower(name) for name in axes})
        # By axis and field: how each that is used is to be read.
        self.for_model: dict[str, dict[str, FieldReader]] = {axis: {} for axis in drafts}
        self.for_formulas: dict[str, dict[str, FieldReader]] = {axis: {} for axis in drafts}
        for axis, names in self.fields.items():
            for parameter in (parameter for parameter in model.parameters if parameter.name in names):
                self.for_model[axis][parameter.name] = partial(read_parameter, kind=parameter.kind)

    def use_in_rules(self, rules: Iterable[tree.Expression]) -> None:
        """Note the fields that these use, and those that the fields' own dice use in turn."""
        for owner, name, rule, column in fields_in(rules):
            axis = self.spellings.get(owner)
            if axis is None or name in self.for_model[axis]:
                continue
            if name not in self.fields[axis]:
                self._note_unknown_field(axis, name, rule, column)
                continue
            self.for_model[axis][name] = self.read_roll
            self.use_in_rules(self._rolls_with_fields(axis, name))

    def _rolls_with_fields(self, axis: str, name: str) -> Iterator[tree.Expression]:
        for draft in self.drafts[axis]:
            for label, profile in draft.profiles.items():
                if (field := profile.get(name)) and "." in field.typed:
                    roll = self._read(field, self.read_roll, f"{axis}.{name} of {quote(label)}", draft.line)
                    yield from [] if roll is None else [roll]

    def use_in_formulas(self, formulas: Iterable[tree.Expression]) -> None:
        for owner, name, formula, column in fields_in(formulas):
            if (axis := self.spellings.get(owner)) is None or name in self.for_model[axis]:
                continue
            if name in self.fields[axis]:
                self.for_formulas[axis][name] = read_number
            else:
                self._note_unknown_field(axis, name, formula, column)

    def _note_unknown_field(self, axis: str, name: str, used_in: tree.Expression, column: int) -> None:
        with self.problems.at():
            raise used_in.error(unknown(f"field of {axis}", name, self.fields[axis]), column)

    def axis(self, name: str, draft: Draft, line: Line | None) -> Axis:
        if self.model.is_built_in():
            self._refuse_strays(name, draft, line)
        labels = [label for some in self.drafts[name] for label in some.profiles]
        is_whole = all(map(_WHOLE_LABEL.fullmatch, labels)) and len(set(map(int, labels))) == len(set(labels))
        shown = tuple(int(label) if is_whole else label for label in draft.profiles)
        profiles = (
            self._profile(name, label, given, line, Line(draft.file, draft.rows[text]) if draft.file else None)
            for label, (text, given) in zip(shown, draft.profiles.items(), strict=True)
        )
        return Axis(tuple(profiles), shown, not is_whole, line)

    def _refuse_strays(self, axis: str, draft: Draft, line: Line | None) -> None:
        parameters = [parameter.name for parameter in self.model.parameters]
        if draft.file:  # a spreadsheet may have other columns too
            if any(name in parameters for name in draft.names):
                return
            raise ConfigError(f"no column of {draft.file} is a parameter. Choose from: {', '.join(parameters)}.", line)
        for profile in draft.profiles.values():
            for name in (name for name in profile if name in self._unused(axis)):
                self.problems.add(f"{axis}: {unknown('parameter', name, parameters)}", profile[name].typed)

    def _profile(
        self, axis: str, label: int | str, given: Mapping[str, Field], line: Line | None, row: Line | None
    ) -> Profile:
        readers = self.for_formulas[axis] | self.for_model[axis]
        fields = {
            name: self._read(field, readers[name], f"{axis}.{name} of {quote(str(label))}", line)
            for name, field in given.items()
            if name in readers and not is_left_out(field)
        }
        names = sorted(self.for_model[axis])  # so that the order of the columns decides nothing
        if self.model.is_built_in():
            return Profile({name: fields[name] for name in names if name in fields}, fields, row)
        settings = {f"{axis}.{name}": fields.get(name, tree.constant(0)) for name in names}
        return Profile(settings | ({axis: tree.constant(label)} if isinstance(label, int) else {}), fields, row)

    def _read(self, field: Field, read: FieldReader, name: str, line: Line | None = None) -> Any:
        """The value, or None after noting the problem."""
        try:
            return read(field)
        except ConfigError as error:
            error.line = error.line or line_of(field.typed) or line
            with self.problems.at(key=field.place or name):
                raise

    def _unused(self, axis: str) -> list[str]:
        return [name for name in self.fields[axis] if name not in self.for_model[axis] | self.for_formulas[axis]]

    def remarks(self) -> Iterator[str]:
        """What is left out and what is unused: a typing slip shows as one of each."""
        for axis, drafts in self.drafts.items():
            own = {} if self.model.is_built_in() else self.for_model[axis]
            for name in own | self.for_formulas[axis]:
                profiles = (pair for draft in drafts for pair in draft.profiles.items())
                if without := [label for label, given in profiles if is_left_out(given.get(name, Field("")))]:
                    yield f"`{axis}.{name}` is left out, and so is 0, for {_some(without)}."
            if unused := self._unused(axis):
                yield f"nothing uses {_some([f'`{axis}.{name}`' for name in unused])}."

    def warnings(self) -> Iterator[Doubt]:
        """Fields that are used, and that some profile seems to lack by accident. Each column gets one warning."""
        warned: set[tuple[str, str]] = set()
        for axis, drafts in self.drafts.items():
            for name in self.for_model[axis] | self.for_formulas[axis]:
                for draft in (draft for draft in drafts if name in draft.names):
                    if (column := (draft.file or axis, name)) not in warned and (gap := self._gap(axis, name, draft)):
                        warned.add(column)
                        yield gap

    def _gap(self, axis: str, name: str, draft: Draft) -> Doubt | None:
        """A dash says that there is nothing, and so does leaving a field out of a profile in the config."""
        result = "has its default" if self.model.parameter(name) else "counts as 0"
        lacking = {label: given for label, given in draft.profiles.items() if given.get(name, Field("")).typed == ""}
        if draft.file and lacking:
            rows = _some([f"{draft.rows[label]} ({label})" for label in lacking])
            where = f"{draft.file}, {draft.columns[name]}, is empty in {'rows' if len(lacking) > 1 else 'row'} {rows}"
            return Doubt(f"{where}, and so {result} there. Fill it in, or write - if that is meant.", draft.line)
        if empty := [label for label, given in lacking.items() if name in given]:
            problem = f"`{axis}.{name}` is empty for {_some(empty)}, and so {result}. Fill it in, or leave it out."
            return Doubt(problem, line_of(lacking[empty[0]][name].typed))
        unused = self._unused(axis)
        for label, given in lacking.items():
            for typed in get_close_matches(name, [other for other in given if other in unused], n=1, cutoff=0.8):
                problem = f"{quote(label)} has no `{name}`, which {result}, and nothing uses its `{typed}`."
                return Doubt(f"{problem} Did you mean `{name}`?", line_of(given[typed].typed))
        return None


def _some(words: Sequence[str]) -> str:
    words = list(dict.fromkeys(words))
    more = [f"{len(words) - _MOST_NAMED:,} more"] if len(words) > _MOST_NAMED else []
    return listed([*words[:_MOST_NAMED], *more])
