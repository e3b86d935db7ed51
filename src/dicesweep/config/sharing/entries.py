"""The named entries that may be shared: constants, definitions, decks and sheets."""

from enum import Enum, auto
from typing import NamedTuple

from dicesweep.common.text import keyword
from dicesweep.models.kinds import Typed


class Usage(Enum):
    IN_A_RULE = auto()  # damage + 1
    CALLED = auto()  # damage(x)
    ALONE = auto()  # as the whole value of an axis or a constant, where it is a word unless it names a constant
    AS_AN_AXIS = auto()  # `weapon: weapons`, or `class: classes.class`


_USES = {
    "constants": (Usage.IN_A_RULE, Usage.ALONE),
    "define": (Usage.CALLED,),
    "decks": (Usage.IN_A_RULE,),
    "sheets": (Usage.IN_A_RULE, Usage.CALLED, Usage.AS_AN_AXIS),
}
SECTIONS = tuple(_USES)


class Mention(NamedTuple):
    """A name, and how it is used. `damage` and `damage(x)` may be two things."""

    name: str
    use: Usage = Usage.IN_A_RULE


class SharedEntry(NamedTuple):
    section: str  # one of SECTIONS
    heading: str  # as typed, such as `swing(a, t)`
    typed: Typed

    @property
    def mentions(self) -> set[Mention]:
        """The ways in which a rule may refer to it."""
        return {Mention(name_in(self.heading), use) for use in _USES[self.section]}


def name_in(heading: str) -> str:
    """The name by which an entry is matched. A definition's arguments are no part of it."""
    return keyword(heading.partition("(")[0])
