"""What the models that users write in the config have in common: axes of their own naming, and measures."""

from collections.abc import Sequence

from dicesweep.common.text import lower
from dicesweep.language import tree
from dicesweep.language.rules.listing import Listing
from dicesweep.models.cells import Cell

DICE_AXIS = "dice"  # measured as `total` where a roll has no `measure`


def in_words(name: str) -> str:
    return name.replace("_", " ").strip() or name


def whole_numbers(cell: Cell) -> dict[str, int]:
    return {lower(name): value.number for name, value in cell.items() if value.number is not None}


def dice_in(cell: Cell) -> tuple[tuple[str, tree.Expression | None], ...]:
    """A cell's axes, with None for each whole number. Cells that agree in this can share one resolved rule."""
    return tuple((lower(name), value if value.number is None else None) for name, value in cell.items())


def reference(name: str, expression: tree.Expression) -> tree.Expression:
    """An expression that just reads the named entry, and blames that entry's text for any fault."""
    return tree.Expression(tree.Name(name), expression.text, expression.line)


def spelled_out(intro: str, entries: Sequence[tree.Entry], link: str = "=") -> list[Listing]:
    return [Listing(intro, entries, link)] if entries else []
