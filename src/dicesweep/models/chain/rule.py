"""One cell of a chain study: its expressions, with the axes' values at hand."""

from typing import NamedTuple

from dicesweep.dice import tree


class Rule(NamedTuple):
    """Names are in lower case."""

    numbers: dict[str, int]
    dice: list[tree.Entry]  # the axes that hold dice
    start: list[tree.Entry]
    let: list[tree.Entry]
    step: list[tree.Expression]  # one for each state name, in order
    until: list[tree.Expression]
    measure: list[tree.Entry]

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.start]

    def describe(self, state: list[int]) -> str:
        return ", ".join(f"{name}={value}" for name, value in zip(self.names, state, strict=True))
