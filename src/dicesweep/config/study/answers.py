"""What a study asks of its results: `derive` and `find`. Neither changes what is solved or simulated."""

from collections.abc import Sequence
from dataclasses import dataclass

from dicesweep.language import tree
from dicesweep.language.rules.names import in_words
from dicesweep.models.declarations import Output

FOUND = "found"  # the table of what `find` picked
FIND_COLUMN = "find"
WAYS = ("first", "last", "highest", "lowest", "closest")
NO_DICE = "a formula rolls no dice. Roll them in `measure`, and use that name here."


# A formula is a tree of the notation's own operators, with these leaves in place of names. Every number is a
# `Quantity`.


@dataclass(frozen=True)
class Metric(tree.Node):
    """One of the model's metrics, or a derived one."""

    name: str
    is_chance: bool


@dataclass(frozen=True)
class Setting(tree.Node):
    """An axis, a parameter or a profile's field."""

    name: str


@dataclass(frozen=True)
class Value(tree.Node):
    """Within `chance`: each value of its variable in turn."""


@dataclass(frozen=True)
class Statistic(tree.Node):
    function: str  # percentile, mode, sd or chance
    variable: str
    argument: tree.Node | None = None  # which percentile, or the test whose chance is wanted


@dataclass(frozen=True)
class UnderBaseline(tree.Node):
    operand: tree.Node


@dataclass(frozen=True)
class Derived:
    output: Output
    formula: tree.Expression


@dataclass(frozen=True)
class Find:
    name: str
    vary: tuple[str, ...]  # columns of the grid
    way: str  # one of WAYS
    criterion: tree.Expression  # a test for first and last, else a number
    is_chance: bool = False  # whether that number is a chance
    target: tree.Expression | None = None  # for closest

    @property
    def is_by_test(self) -> bool:
        return self.way in ("first", "last")

    @property
    def formulas(self) -> list[tree.Expression]:
        return [self.criterion, self.target] if self.target else [self.criterion]

    @property
    def criterion_in_words(self) -> str:
        root = self.criterion.root
        return in_words(root.name) if isinstance(root, Metric) else str(self.criterion)

    def question(self, varied: str) -> str:
        """`varied` names the axes of `vary`, in a player's words."""
        if self.is_by_test:
            return f"the {self.way} {varied} at which {self.criterion_in_words}"
        if self.target:
            return f"the {varied} that brings {self.criterion_in_words} closest to {self.target}"
        return f"the {varied} with the {self.way} {self.criterion_in_words}"

    def as_typed(self) -> dict[str, object]:
        criterion = str(self.criterion)
        return {"vary": list(self.vary), self.way: {criterion: str(self.target)} if self.target else criterion}


def nodes_of(derived: Sequence[Derived], finds: Sequence[Find]) -> list[tree.Node]:
    """Every part of every formula."""
    formulas = [*(entry.formula for entry in derived), *(formula for find in finds for formula in find.formulas)]
    return [node for formula in formulas for node in formula.root.walk()]
