"""Plain dice, such as 3d6 or 4d6kh3. A grid may list hundreds, and each is solved in less time than it takes to
resolve and compile an expression. So whatever reads many expressions asks here first."""

from functools import lru_cache
from typing import NamedTuple

from dicesweep import limits
from dicesweep.dice import tree


class PlainDice(NamedTuple):
    """Nothing can be wrong with them, or be misread."""

    size: int
    sides: int
    kept: range  # counting from the highest, at 0


@lru_cache(maxsize=4096)
def plain_dice(expression: tree.Expression) -> PlainDice | None:
    dice = expression.root
    if not isinstance(dice, tree.Dice) or dice.reroll or dice.explode or dice.successes or len(dice.keeps) > 1:
        return None
    size, sides = _written(dice.count), _written(dice.sides)
    if not (1 <= size <= limits.DICE and 1 <= sides <= limits.SIDES):
        return None
    if not dice.keeps:
        return PlainDice(size, sides, range(size))
    kind, count = dice.keeps[0].kind, _written(dice.keeps[0].count)
    if kind not in ("kh", "kl") or count < 1:
        return None
    return PlainDice(size, sides, range(size)[:count] if kind == "kh" else range(size)[-count:])


def _written(node: tree.Node) -> int:
    """0 for anything but a number."""
    return node.value if isinstance(node, tree.Number) else 0
