"""What the names and calls of a formula are resolved to."""

from dataclasses import dataclass

from dicesweep.language import tree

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
