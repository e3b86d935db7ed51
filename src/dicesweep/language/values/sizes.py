"""The sizes that a resolved rule depends on: how many turns its loops have, and which numbers its piles can hold.

A rule is resolved with its loops written out turn by turn. Where nothing in it says how many there can be, it is given
room for a few. If play outgrows that, `OutgrownError` is raised, and the cell is begun again with more room.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dicesweep.common import limits
from dicesweep.language import terms, tree

SIZE = "#size"  # a cell's sizes are settings, whose names end in this. No user's name holds a #


class OutgrownError(Exception):
    def __init__(self, setting: str, needed: int) -> None:
        super().__init__(setting, needed)
        self.setting, self.needed = setting, needed


@dataclass(frozen=True)
class Outgrown:
    """The refusal of a size for which the rule has no room.

    The solver and the simulation both call `format` to word the refusal of a key that a lookup lacks. This one raises
    `OutgrownError` there instead, so neither needs to know of sizes. It asks for the next power of two.
    """

    setting: str
    limit: int
    past_the_limit: str  # the refusal

    def format(self, key: int, /) -> str:
        if key <= self.limit:
            raise OutgrownError(self.setting, min(self.limit, 1 << (key - 1).bit_length()))
        return self.past_the_limit

    def checked(self, size: tree.Node, room: int, result: tree.Node) -> tree.Node:
        """The result, so long as the size is within the room."""
        return terms.Lookup(size, (terms.Row(-limits.NUMBER, room, result),), self, at=size.at)


@dataclass(frozen=True)
class Sizes:
    """The room that one cell has been given, wherever it outgrew the room that it had at first."""

    given: Mapping[str, int] = field(default_factory=dict)  # by setting
    names: set[str] = field(default_factory=set)  # those that some size was worked out from, noted while resolving

    def room(self, setting: str, at_first: int) -> int:
        return self.given.get(setting, at_first)
