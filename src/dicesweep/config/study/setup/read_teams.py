"""Reads a chain's `teams`. The fields that a team's entries are given become a sheet, with a row for each entry."""

from collections.abc import Collection, Iterator, Mapping

from dicesweep.common.errors import ConfigError, quote, unknown
from dicesweep.common.text import keyword, lower
from dicesweep.config.problems import Problems
from dicesweep.config.sheets.sheet import ListedRecord, TypedSheet
from dicesweep.config.source.document import line_of
from dicesweep.config.source.tables.cells import field_name
from dicesweep.config.study.setup.read_sections import read_expression
from dicesweep.language import tree
from dicesweep.language.rules.teams import Team, TeamEntry
from dicesweep.language.syntax.parser import check_name
from dicesweep.models.kinds import Text, Typed

_FROM, _COPIES = "from", "copies"


def read_teams(
    typed: Typed, sheets: Mapping[str, TypedSheet], names: Collection[str], problems: Problems
) -> Iterator[Team]:
    """`names` are the axes and constants, which a field may use."""
    for name, listed in problems.entries(typed, "team").items():
        with problems.at(listed, name, key=name):
            check_name(name)
            if isinstance(listed, dict) and listed:
                yield _listed_team(name, listed, names, problems)
            elif isinstance(listed, str) and keyword(listed) in sheets:
                yield Team(lower(name), (), sheets[keyword(listed)], line_of(name), listed)
            else:
                no_sheet = f"{unknown('sheet', listed, sheets)} " if isinstance(listed, str) and listed else ""
                shapes = "lists its members, as in `{Knight: {hp: 9}, Archer: {hp: 6}}`, or is the name of a sheet"
                raise ConfigError(f"{no_sheet}{'A' if no_sheet else 'a'} team {shapes}.")


def _listed_team(name: str, listed: dict[str, Typed], names: Collection[str], problems: Problems) -> Team:
    given = {label: _fields(label, typed, problems) for label, typed in problems.entries(listed, "member").items()}
    records = [
        ListedRecord(name, str(label), {key: value for key, value in fields.items() if key not in (_FROM, _COPIES)})
        for label, fields in given.items()
    ]
    columns = dict.fromkeys(column for record in records for column in record.fields)
    sheet = TypedSheet(lower(name), (), columns, records, names, is_team=True)
    entries = []
    for row, (label, fields) in enumerate(given.items()):
        with problems.at(label, key=f"{name}: {label}"):
            start_from, copies = (read_expression(fields[key]) if key in fields else None for key in (_FROM, _COPIES))
            own = tuple((column, _value(sheet, column, row)) for column in records[row].fields)
            entries.append(TeamEntry(str(label), start_from, copies, own, line_of(label)))
    return Team(lower(name), tuple(entries), sheet, line_of(name), listed)


def _fields(label: str, typed: Typed, problems: Problems) -> dict[str, Typed]:
    Text().read(label)
    if isinstance(typed, str):
        return {_FROM: typed} if typed else {}
    fields: dict[str, Typed] = {}
    for name, value in problems.entries(typed, "field").items():
        if field_name(name) in fields:
            problems.add(f"{quote(label)} has the field {field_name(name)} twice. Remove one.", name)
        fields[field_name(name)] = value
    return fields


def _value(sheet: TypedSheet, column: str, row: int) -> tree.Expression:
    return sheet.value(column, row) or tree.word(sheet.text(column, row), sheet.line(column, row))
