"""A study's own rules as the user wrote them: parsed, but with no meaning yet given to their names."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from dicesweep.common.text import lower
from dicesweep.language import tree
from dicesweep.language.resolve.definitions import Definition, LookupTable
from dicesweep.language.rounds.lines import Lines, as_text, assignments_in, captioned
from dicesweep.language.rules.decks import DeckList
from dicesweep.language.rules.teams import Team
from dicesweep.language.values.sheet import Sheet

GOAL_KEYS = ("maximise", "minimise", "maximize", "minimize")
LINE_KEYS = ("setup", "round")


@dataclass(frozen=True)
class Pair:
    """An entry of `joint`. Each of its two members should be the name of a measure."""

    heading: str
    members: tuple[tree.Expression, ...]


@dataclass(frozen=True)
class WrittenRules:
    """Each field but `goals` holds the study's key of the same name. A built-in game has none."""

    constants: tuple[tree.Entry, ...] = ()
    sheets: tuple[Sheet, ...] = ()  # with those of the axes that hold profiles
    define: tuple[Definition, ...] = ()
    decks: tuple[DeckList, ...] = ()
    piles: tuple[DeckList, ...] = ()  # decks that list no cards
    teams: tuple[Team, ...] = ()
    start: tuple[tree.Entry, ...] = ()
    setup: Lines = ()
    round: Lines = ()
    let: tuple[tree.Entry, ...] = ()
    step: tuple[tree.Entry, ...] = ()
    until: tuple[tree.Entry, ...] = ()
    reshuffle: tuple[tree.Entry, ...] = ()
    totals: tuple[tree.Entry, ...] = ()
    long_run: tuple[tree.Entry, ...] = ()
    measure: tuple[tree.Entry, ...] = ()
    outcomes: tuple[tree.Entry, ...] = ()
    joint: tuple[Pair, ...] = ()
    goals: tuple[tree.Entry, ...] = ()  # each is named by its key, one of GOAL_KEYS
    opponent_chooses: tuple[tree.Entry, ...] = ()

    @property
    def by_key(self) -> dict[str, list[tree.Entry]]:
        """Every expression with a caption for a reader, under each key that is in use."""
        found: dict[str, list[tree.Entry]] = {}
        for key in (field.name for field in fields(self)):
            if key == "goals":
                found |= {goal: [("", named)] for goal, named in self.goals}
            elif key in LINE_KEYS and (lines := getattr(self, key)):
                found[key] = list(captioned(lines))
            elif key != "sheets" and (items := getattr(self, key)):
                found[key] = [entry for item in items for entry in _captioned(item)]
        return found

    @property
    def expressions(self) -> list[tree.Expression]:
        return [expression for entries in self.by_key.values() for _, expression in entries]

    @property
    def piles_of_members(self) -> list[tuple[str, str]]:
        """Each is a team, and the field in which every member of it has a pile."""
        return [pile.team_and_field for pile in self.piles if pile.team_and_field]

    @property
    def has_words(self) -> bool:
        """Whether any word is written in them."""
        in_tables = any(isinstance(item, LookupTable) and item.has_words for item in self.define)
        return (
            in_tables or bool(self.teams) or any(tree.Word in expression.node_types for expression in self.expressions)
        )

    @property
    def names_beside_words(self) -> set[str]:
        """Those that are set to a word in quotation marks, compared with one, or looked up in a table of words."""
        lines = assignments_in(self.setup + self.round)
        settings = [*self.step, *((line.name, line.value) for line in lines if line.name)]
        groups = [[tree.Name(lower(name)), *tree.ways_of(value.root)] for name, value in settings]
        parts = [part for expression in self.expressions for part in expression.root.walk()]
        groups += [list(part.operands) for part in parts if isinstance(part, tree.Comparison)]
        with_words = [group for group in groups if any(isinstance(part, tree.Word) for part in group)]
        tables = {item.name for item in self.define if isinstance(item, LookupTable) and item.has_words}
        with_words += [
            list(part.arguments) for part in parts if isinstance(part, tree.Call) and part.function in tables
        ]
        return {part.name for group in with_words for part in group if isinstance(part, tree.Name)}

    def as_typed(self) -> dict[str, Any]:
        """The keys that are in use, as a config would hold them."""
        typed: dict[str, Any] = {key: _as_text(entries) for key, entries in self.by_key.items()}
        if sheets := {sheet.name: sheet.typed for sheet in self.sheets if not sheet.is_axis}:
            typed["sheets"] = sheets
        if self.define:
            typed["define"] = {
                item.heading: _as_text(_rows_of(item)) if isinstance(item, LookupTable) else str(item.body)
                for item in self.define
            }
        if self.decks:
            typed["decks"] = {deck.heading: _as_text(deck.typed_rows) for deck in self.decks}
        if self.piles:
            typed["piles"] = [pile.heading for pile in self.piles]
        if self.teams:
            typed["teams"] = {team.name: team.typed for team in self.teams}
        typed |= {key: "\n".join(as_text(getattr(self, key))) + "\n" for key in LINE_KEYS if key in typed}
        if self.joint:
            typed["joint"] = {pair.heading: list(map(str, pair.members)) for pair in self.joint}
        return typed | _as_text(self.goals)


def _rows_of(item: LookupTable | DeckList) -> Sequence[tree.Entry]:
    return item.typed_rows if isinstance(item, DeckList) else [(row.key, row.result) for row in item.rows]


def _captioned(item: Team | Pair | Definition | DeckList | tree.Entry) -> list[tree.Entry]:
    if isinstance(item, Team):
        return list(item.captioned)
    if isinstance(item, Pair):
        return [(item.heading, member) for member in item.members]
    if isinstance(item, LookupTable | DeckList):
        return [(f"{item.heading}: {row}", expression) for row, expression in _rows_of(item)]
    return [item] if isinstance(item, tuple) else [(item.heading, item.body)]


def _as_text(entries: Sequence[tree.Entry]) -> dict[str, str]:
    return {name: str(expression) for name, expression in entries}
