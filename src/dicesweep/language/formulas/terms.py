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
class Constant(Setting):
    """A constant, a field of a row or a test on words, named by its text. The study holds its value in each cell."""

    axes: tuple[str, ...]  # those that it depends on
    is_test: bool
    is_percent: bool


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
class Across(tree.Node):
    """`average(win over foe)`: it looks at the cells that differ from this one only in these axes."""

    function: str  # average, sum, min, max, any, all or previous
    operand: tree.Node
    axes: tuple[str, ...]
    is_chance: bool = False


def is_test(node: tree.Node) -> bool:
    """Whether a resolved formula is written as a question, whose answer is yes or no."""
    match node:
        case tree.Conditional():
            return is_test(node.yes) or is_test(node.no)
        case Constant():
            return node.is_test
        case Across():
            return node.function in ("any", "all") or (node.function == "previous" and is_test(node.operand))
    return isinstance(node, tree.Comparison | tree.Logic | tree.Not)


def uses_results(node: tree.Node) -> bool:
    return any(isinstance(part, Metric | Statistic) for part in node.walk())


def is_constant(node: tree.Node) -> bool:
    return not any(isinstance(part, Metric | Statistic | Setting) for part in node.walk())
