"""Rules that a user wrote, for the report to give one to a line."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dicesweep.language import tree
from dicesweep.language.resolve.definitions import OTHERWISE
from dicesweep.language.rounds.lines import Lines, as_text


class Listing(NamedTuple):
    intro: str  # "Each round rolls"
    entries: Sequence[tree.Entry]
    link: str = "="  # between a name and its expression; none for a round's lines, which are whole already

    def line(self, name: str, expression: tree.Expression) -> str:
        if not self.link:
            return name
        if self.link == "if" and expression.root == tree.Name(OTHERWISE):
            return f"{name} {OTHERWISE}"
        return f"{name} {self.link} {expression}"


def spelled_out(intro: str, entries: Sequence[tree.Entry], link: str = "=") -> list[Listing]:
    return [Listing(intro, entries, link)] if entries else []


def as_they_are(intro: str, lines: Iterable[str]) -> Listing:
    return Listing(intro, [(text, tree.constant(0)) for text in lines], link="")


def of_lines(intro: str, lines: Lines) -> list[Listing]:
    return [as_they_are(intro, as_text(lines))] if lines else []
