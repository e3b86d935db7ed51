"""Rules that a user wrote, for the report to give one to a line."""

from collections.abc import Sequence
from typing import NamedTuple

from dicesweep.language import tree
from dicesweep.language.resolve.definitions import OTHERWISE


class Listing(NamedTuple):
    intro: str  # "Each round rolls"
    entries: Sequence[tree.Entry]
    link: str = "="  # between a name and its expression

    def line(self, name: str, expression: tree.Expression) -> str:
        if self.link == "if" and expression.root == tree.Name(OTHERWISE):
            return f"{name} {OTHERWISE}"
        return f"{name} {self.link} {expression}"


def spelled_out(intro: str, entries: Sequence[tree.Entry], link: str = "=") -> list[Listing]:
    return [Listing(intro, entries, link)] if entries else []
