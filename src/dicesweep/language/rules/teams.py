"""Teams as the config lists them, and the members that they have in one cell."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, Line, quote, unknown
from dicesweep.common.text import as_word
from dicesweep.language import terms, tree
from dicesweep.language.resolve import lasting
from dicesweep.language.resolve.expressions import resolve
from dicesweep.language.resolve.scope import Known, Scope
from dicesweep.language.rounds.names import roll_settings_when_read
from dicesweep.language.rules.decks import DeckList
from dicesweep.language.statements import Statement, Update
from dicesweep.language.syntax.parser import parse
from dicesweep.language.values import ratios
from dicesweep.language.values.holdings import Holding, ValueKind, of_field
from dicesweep.language.values.rows import KEY
from dicesweep.language.values.shapes import Resolved, Shape
from dicesweep.language.values.sheet import Sheet
from dicesweep.language.values.teams import BlankSheet, Member, Roster

ROW = "rolled row"  # in place of a field: the row that a member started from, where that was rolled


@dataclass(frozen=True)
class TeamEntry:
    name: str  # as it was typed
    start_from: tree.Expression | None  # a row
    copies: tree.Expression | None
    fields: tuple[tree.Entry, ...]
    line: Line | None


@dataclass(frozen=True)
class Team:
    name: str  # in lower case
    entries: tuple[TeamEntry, ...]  # none, if it has a member for each row of its sheet
    sheet: Sheet  # else this has a row for each entry, with that entry's own fields
    line: Line | None
    typed: object = field(default="", compare=False)

    @property
    def captioned(self) -> Iterator[tree.Entry]:
        if not self.entries:
            yield self.name, tree.Expression(tree.Name(self.sheet.name), self.sheet.name, self.line)
        for entry in self.entries:
            parts = [("from", entry.start_from), ("copies", entry.copies or tree.constant(1)), *entry.fields]
            yield from ((f"{self.name}: {entry.name}: {part}", value) for part, value in parts if value)


def sheets_of(teams: Sequence[Team]) -> list[Sheet]:
    return [*(team.sheet for team in teams if team.entries), BlankSheet()] if teams else []


class TeamReader:
    """Puts the teams in a scope, and works out how their members start."""

    def __init__(
        self, teams: Sequence[Team], changing_fields: Sequence[str], piles: frozenset[str], scope: Scope
    ) -> None:
        self.scope, self.afresh = scope, scope.part()
        roll_settings_when_read(self.afresh)  # each copy rolls for itself
        self.members: list[Member] = []
        self.lines: list[Line | None] = []  # by member
        self.rolled_rows: dict[str, tree.Expression] = {}  # by the variable that holds each
        self.fields: set[str] = set()
        listed = {team.name: [entry.name for entry in team.entries] or team.sheet.labels for team in teams}
        self.names_used = Counter(as_word(name) for names in listed.values() for name in names)
        for team in teams:
            self._add(team)
        blank = scope.sheets.first_of(scope.sheets.listed[-1]) if teams else 0
        scope.roster = Roster(listed, self.members, frozenset(self.fields), tuple(changing_fields), blank, piles)
        for team in teams:
            if team.name in scope.names:
                scope.errors.append(
                    ConfigError(f"the name {quote(team.name)} is already taken. Choose another.", team.line)
                )
            bit = tree.Number(scope.roster.bit_of(team.name))
            scope.names[team.name] = scope.axes[team.name] = Known(team.name, Shape(teams=(team.name,)), bit)

    def _add(self, team: Team) -> None:
        first = self.scope.sheets.first_of(team.sheet)
        if not team.entries:
            self.fields.update(team.sheet.columns)
            self.scope.cells_read.as_words[KEY] |= self.scope.sheets.rows_of(team.sheet)
            self._make_room(len(team.sheet.labels), team.line)
            for row, label in enumerate(team.sheet.labels, first):
                self._add_member(team, label, "", dict.fromkeys(team.sheet.columns, _row(row)), team.line)
        for row, entry in enumerate(team.entries, first):
            own, copies = {name: _row(row) for name, _ in entry.fields}, self._copies(entry)
            self.fields.update(own, self._fields_from(entry))
            for copy in range(1, copies + 1):
                suffix = f" {copy}" if copies > 1 else ""
                self._add_member(team, entry.name, suffix, self._fields_from(entry) | own, entry.line)

    def _make_room(self, members: int, line: Line | None) -> None:
        if (count := len(self.members) + members) > limits.MEMBERS:
            raise ConfigError(
                f"this makes {count:,} members, past the limit of {limits.MEMBERS} in all the teams.", line
            )

    def _copies(self, entry: TeamEntry) -> int:
        """While the study is checked, it is the most that any cell has."""
        copies = 1
        if entry.copies:
            resolved, shape = resolve(entry.copies, self.afresh)
            values = self.scope.possible_sizes(resolved.root)
            if shape.rolled or not values:
                fix = "Use numbers and the axes. To roll it, list the most, and set some hp to 0 in `setup`."
                raise ConfigError(
                    f"the number of copies of {quote(entry.name)} must be known beforehand. {fix}", entry.line
                )
            if (copies := max(values)) < 0:
                raise ConfigError(
                    f"{quote(entry.name)} has a negative number of copies. Floor it, as in max(0, n).", entry.line
                )
        self._make_room(copies, entry.line)
        return copies

    def _fields_from(self, entry: TeamEntry) -> dict[str, Resolved]:
        if not entry.start_from:
            return {}
        resolved, shape = resolve(entry.start_from, self.afresh, as_number=False)
        if shape.rows is None:
            if not shape.unknown:
                problem = f"{quote(entry.name)} must be a row, such as monsters(1), or fields, such as {{hp: 9}}."
                self.scope.errors.append(ConfigError(problem, entry.line))
            return {}
        row = Resolved(ratios.quoted(resolved.root, resolved), shape)
        return {column: row for sheet in self.scope.sheets.holding(shape.rows) for column in sheet.columns}

    def _add_member(self, team: Team, name: str, suffix: str, rows: dict[str, Resolved], line: Line | None) -> None:
        label = f"{name}{suffix}" + (f" ({team.name})" if self.names_used[as_word(name)] > 1 else "")
        while any(other.label == label for other in self.members):  # `Orc 2` may be listed beside two copies of `Orc`
            label += "'"
        member = Member(len(self.members) + 1, label, name, team.name, rows)
        for column, row in rows.items():
            if row.shape.rolled and isinstance(row.term, terms.Quoted):
                self.rolled_rows[member.variable(ROW)] = row.term.source
                rows[column] = Resolved(tree.Name(member.variable(ROW)), row.shape._replace(rolled=False))
        self.members.append(member)
        self.lines.append(line)

    def own_piles(self, listed: Sequence[DeckList]) -> Iterator[DeckList]:
        """For each that is listed as `players.hand` is, a pile for every member of that team."""
        roster = self.scope.roster
        for pile, (team, name) in ((pile, pile.team_and_field) for pile in listed if pile.team_and_field):
            if team not in roster.teams:
                raise ConfigError(f"piles: {unknown('team', team, roster.teams)}", pile.written.line)
            if name in roster.fields:
                problem = f"piles: {quote(name)} is a field under `teams` already. A pile starts empty"
                raise ConfigError(f"{problem}, so leave it out there, and fill it in `setup`.", pile.written.line)
            yield from (pile._replace(name=member.variable(name)) for member in roster.members_of(team))

    def start(self) -> list[Statement]:
        """Sets each field that is part of the state to what the config gives."""
        scope, fields = self.afresh, {}
        scope.roster = replace(self.scope.roster, changing_fields=())
        for name in self.scope.roster.changing_fields:
            rows = [member.rows[name].shape.rows or frozenset() for member in self.members if name in member.rows]
            given = frozenset[int]().union(*rows)
            if given and scope.sheets.holds_words(given, name):
                scope.holdings[of_field(name)] = Holding(ValueKind.WORD)
        for member, line in zip(self.members, self.lines, strict=True):
            scope.names["member"] = Known(
                "member", Shape(members=frozenset([member.number])), tree.Number(member.number)
            )
            for name in self.scope.roster.changing_fields:
                field = parse(f"member.{name}", line)
                holds_words = lasting.shape_of(scope, of_field(name)).word
                if name in member.rows or (holds_words and name in ("name", "team")):
                    fields[member.variable(name)] = resolve(field, scope, as_number=not holds_words)[0]
                else:
                    fields[member.variable(name)] = replace(field, root=lasting.blank(scope, of_field(name)))
        return [Update(changes) for changes in (self.rolled_rows, fields) if changes]


def _row(number: int) -> Resolved:
    return Resolved(tree.Number(number), Shape(rows=frozenset([number])))
