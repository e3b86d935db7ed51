"""The members of a study's teams.

A resolved rule holds a member as its number, counted from 1 straight through the teams. Nobody is 0, and so counts as
no. It holds some teams, such as `party + foes`, as a number with one bit for each.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dicesweep.language import terms, tree
from dicesweep.language.values.shapes import Resolved
from dicesweep.language.values.sheet import Sheet

NOBODY = 0


class Member(NamedTuple):
    number: int
    label: str  # tells it from all the others: Goblin 2
    name: str  # as it is listed: Goblin
    team: str  # in lower case
    rows: Mapping[str, Resolved]  # for each of its fields, the row that gives it

    def variable(self, field: str) -> str:
        """The name of the variable of the state that holds one of its fields, or that of its own pile."""
        return f"{self.label}'s {field}"


class LikeMembers(NamedTuple):
    """Copies of one member that the rule cannot tell apart."""

    members: Sequence[Member]
    fields: Sequence[str]  # those in which they can differ
    loops: Collection[int]  # the id of each loop after whose every turn it no longer matters which copy was which

    def variables(self, members: Iterable[Member]) -> tuple[tuple[str, ...], ...]:
        """Member × field, for some of them."""
        return tuple(tuple(map(member.variable, self.fields)) for member in members)


class BlankSheet(Sheet):
    """Its one row gives every field that a member lacks, and all those of nobody."""

    name, key, columns, labels, typed, is_team = "nobody", (), (), ("",), "", True

    def text(self, column: str, row: int) -> str:
        return ""

    def value(self, column: str, row: int) -> tree.Expression:
        return tree.constant(0)

    def values(self, column: str) -> list[tree.Expression]:
        return [tree.constant(0)]

    def holds_words(self, column: str) -> bool:
        return False

    def fault(self, column: str, rows: Sequence[int]) -> str:
        raise ValueError("a blank cell is never at fault")


@dataclass(frozen=True)
class Roster:
    teams: Mapping[str, Sequence[str]] = field(default_factory=dict)  # each with the names that it lists
    members: Sequence[Member] = ()
    fields: frozenset[str] = frozenset()  # all that some entry has, even one with no copies in this cell
    changing_fields: tuple[str, ...] = ()  # those that a line sets, which are part of the state
    blank_row: int = 0
    piles: frozenset[str] = frozenset()  # the fields that are piles, such as `hand`
    # The lookups of `name` and `team`, for some members. In a fight, each turn asks for them about every member.
    words_of: dict[tuple[frozenset[int], str], tuple[terms.Row, ...]] = field(default_factory=dict, compare=False)

    def member(self, number: int) -> Member:
        return self.members[number - 1]

    def label_of(self, number: int) -> str:
        return "nobody" if number == NOBODY else self.member(number).label

    def teams_in_words(self, bits: int) -> str:
        return " + ".join(team for team in self.teams if bits & self.bit_of(team))

    def members_of(self, team: str) -> list[Member]:
        return [member for member in self.members if member.team == team]

    def bit_of(self, team: str) -> int:
        return 1 << list(self.teams).index(team)
