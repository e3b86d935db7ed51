"""The state of a chain: all that is remembered from one round to the next, laid out as a row of whole numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from dicesweep.language import tree
from dicesweep.language.faces import Face
from dicesweep.language.statements import Naming


@dataclass(frozen=True)
class _Named:
    name: str  # as messages and the policy table show it
    # If its number stands for a word, a row or a member.
    spelling: Callable[[int], str] | None = field(default=None, compare=False, kw_only=True)

    @property
    def part(self) -> str:
        """The part of the state that it belongs to, as a refusal names it."""
        return self.name

    def shown(self, value: int) -> str:
        return (self.spelling(value) or '""') if self.spelling else str(value)


@dataclass(frozen=True)
class StateNumber(_Named):
    """What a name of `start` holds, such as hit points."""


@dataclass(frozen=True)
class RoundCount(StateNumber):
    """The number of rounds that are finished, where the rules read it."""


@dataclass(frozen=True)
class CardCount:
    """How many cards of one kind are left in a deck."""

    deck: str
    face: Face
    has_number: bool

    @property
    def name(self) -> str:
        """The name that messages and the policy table show. It is no user's name, as those hold no spaces."""
        kind = " ".join([*([str(self.face.number)] if self.has_number else []), *self.face.symbols])
        return f"copies of {kind or 'other cards'} left in {self.deck}"

    @property
    def part(self) -> str:
        return f"the cards in {self.deck}"

    def shown(self, value: int) -> str:
        return str(value)


@dataclass(frozen=True)
class MemberField(_Named):
    """A field that some line sets, of one member of a team, with a name such as Goblin 2's hp."""

    member: int
    field: str

    @property
    def part(self) -> str:
        return f"the members' {self.field}"


StateVariable = StateNumber | CardCount | MemberField


@dataclass(frozen=True)
class StateLayout:
    """The solver and the simulation both keep one number for each of these variables, in this order."""

    variables: tuple[StateVariable, ...]

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def values(self) -> list[tree.Expression]:
        """An expression that reads each variable."""
        return [tree.Expression(tree.Name(name), name) for name in self.names]

    @property
    def namings(self) -> dict[str, Naming]:
        return {own.name: Naming(own.name, spelling=own.spelling) for own in self.variables if isinstance(own, _Named)}

    def cards_of(self, deck: str) -> list[CardCount]:
        return [variable for variable in self.variables if isinstance(variable, CardCount) and variable.deck == deck]

    def describe(self, state: Sequence[int]) -> str:
        return ", ".join(f"{own.name}={own.shown(value)}" for own, value in zip(self.variables, state, strict=True))
