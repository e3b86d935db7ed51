"""One cell of a chain study: its expressions, with the axes' values at hand."""

from typing import NamedTuple

from dicesweep.dice import tree

COPIES_OF = "copies of "  # begins each name of the state that counts a kind of card


class Rule(NamedTuple):
    """Expressions are resolved, and names are in lower case. A deck is some more names of the state."""

    numbers: dict[str, int]
    dice: list[tree.Entry]  # the axes that hold dice
    opening: list[tree.Entry]  # all that is rolled at the start
    start: list[tree.Entry]  # those of them that are the state
    let: list[tree.Entry]
    step: list[tree.Expression]  # one for each state name, in order
    until: list[tree.Expression]
    ending: list[tree.Entry]  # all that is rolled for the measures
    measure: dict[str, tree.Expression]

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.start]

    def describe(self, state: list[int]) -> str:
        return ", ".join(f"{name}={value}" for name, value in zip(self.names, state, strict=True))
