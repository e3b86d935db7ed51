"""The state of a chain: all that is remembered from one round to the next, laid out as a row of whole numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

from dicesweep.language import tree
from dicesweep.language.faces import Face


@dataclass(frozen=True)
class StateNumber:
    """A number that the rules name, such as hit points."""

    name: str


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


@dataclass(frozen=True)
class MemberField:
    """A field that some line sets, of one member of a team."""

    name: str  # as messages and the policy table show it: Goblin 2's hp
    member: int
    field: str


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

    def cards_of(self, deck: str) -> list[CardCount]:
        return [variable for variable in self.variables if isinstance(variable, CardCount) and variable.deck == deck]

    def describe(self, state: Sequence[int]) -> str:
        return ", ".join(f"{name}={value}" for name, value in zip(self.names, state, strict=True))
