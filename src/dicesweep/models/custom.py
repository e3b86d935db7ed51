"""What the models that users write in the config have in common: axes of their own naming, and measures."""

from collections.abc import Iterable, Mapping, Sequence

from dicesweep.dice import tree
from dicesweep.dice.shapes import Shape, either, shape_of
from dicesweep.errors import ConfigError, quote
from dicesweep.models.base import Output
from dicesweep.models.cells import Cell
from dicesweep.text import lower

DICE_AXIS = "dice"  # measured as `total` where a roll has no `measure`
MEASURE_HELP = "Names the results. One whose form is yes or no is a chance; any other is a mean and a variable."


def axis_shapes(axes: Mapping[str, Sequence[tree.Expression]]) -> dict[str, Shape]:
    """Each axis holds whole numbers, or dice that may use the whole-number axes."""
    rolled = {name: [value for value in values if value.number is None] for name, values in axes.items()}
    numbers = {lower(name): Shape() for name, dice in rolled.items() if not dice}
    shapes = dict(numbers)
    for name, dice in rolled.items():
        if dice:
            fixed = [Shape()] if len(dice) < len(axes[name]) else []
            shapes[lower(name)] = either([*fixed, *(shape_of(value, numbers) for value in dice)])
    return shapes


def define(shapes: dict[str, Shape], entries: Iterable[tree.Entry], *, may_shadow: bool = False) -> None:
    """Add entries to the names in scope, in order."""
    for name, expression in entries:
        if lower(name) in shapes and not may_shadow:
            raise ConfigError(f"the name {quote(name)} is already taken. Choose another.", expression.line)
        shapes[lower(name)] = shape_of(expression, shapes)


def measured(shapes: Mapping[str, Shape], measures: Iterable[tree.Entry]) -> list[Output]:
    return [Output(name, "chance" if shapes[lower(name)].yes_no else "number", in_words(name)) for name, _ in measures]


def in_words(name: str) -> str:
    return name.replace("_", " ").strip() or name


def split_axes(cell: Cell) -> tuple[dict[str, int], list[tree.Entry]]:
    """A cell's whole numbers, and its dice."""
    numbers = {lower(name): value.number for name, value in cell.items() if value.number is not None}
    return numbers, [(lower(name), value) for name, value in cell.items() if value.number is None]


def lowered(entries: Iterable[tree.Entry]) -> list[tree.Entry]:
    return [(lower(name), expression) for name, expression in entries]


def reference(name: str, expression: tree.Expression) -> tree.Expression:
    """An expression that just reads the named entry, and blames that entry's text for any fault."""
    return tree.Expression(tree.Name(lower(name)), expression.text, expression.line)


def need_axes(known: Iterable[str], entries: Iterable[tree.Entry]) -> None:
    """In a union, one grid may leave out an axis that the rules use."""
    names = set(known)
    for name, expression in entries:
        if missing := expression.names - names:
            raise ConfigError(
                f"{name} uses {quote(min(missing))}, which one of the grids does not set.", expression.line
            )
        names.add(lower(name))


def spelled_out(intro: str, entries: Sequence[tree.Entry], link: str = "=") -> list[str]:
    return (
        [f"{intro} " + "; ".join(f"{name} {link} {expression}" for name, expression in entries) + "."]
        if entries
        else []
    )
