"""What an expression gives (a number, yes or no, a pool of dice), found without rolling it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dicesweep.dice import tree
from dicesweep.errors import unknown

RANKING = ("highest", "lowest", "nth", "matches", "run")


class Shape(NamedTuple):
    """A shape with no flag set is a fixed number."""

    yes_no: bool = False
    pool: bool = False  # its dice can still be told apart
    total: bool = False  # rolled, but its dice can no longer be told apart
    unranked: bool = False  # a pool exploded with a single !
    several: bool = False  # a pool that may hold more than one die

    @property
    def rolled(self) -> bool:
        return self.pool or self.total


_FIXED = Shape()


def either(shapes: Iterable[Shape]) -> Shape:
    """The shape of something that may be any of these."""
    yes_no, *others = zip(*shapes, strict=True)
    return Shape(all(yes_no), *map(any, others))


def shape_of(expression: tree.Expression, names: Mapping[str, Shape]) -> Shape:
    """The expression's shape. Refuses unknown names, and pool functions given something that is no pool."""

    def visit(node: tree.Node) -> Shape:
        match node:
            case tree.Number():
                return _FIXED
            case tree.Name(name):
                if name not in names:
                    raise expression.error(_unknown_name(name, names), node.at)
                return names[name]
            case tree.Choice(condition, yes, no):
                rolled, shape = visit(condition).rolled, either((visit(yes), visit(no)))
                return shape._replace(total=shape.total or (rolled and not shape.pool))
            case tree.Call("count", (tree.Comparison() as test,)):
                shapes = [visit(operand) for operand in test.operands]
                position = test.counted_position([shape.pool for shape in shapes])
                need_pool(node, test.operands[position], shapes[position])
                need_one_reading(test, shapes)
                return Shape(total=True)
        shapes = [visit(child) for child in node.children()]
        match node:
            case tree.Dice(explode=explode, successes=None):
                return Shape(
                    pool=True, unranked=explode is not None and explode.kind == "!", several=not node.is_one_die
                )
            case tree.Call("pool"):
                return Shape(pool=True, unranked=any(shape.unranked for shape in shapes), several=True)
            case tree.Call(function, arguments) if function in RANKING:
                need_pool(node, arguments[0], shapes[0])
                need_ranks(node, shapes)
        rolled = isinstance(node, tree.Dice) or any(shape.rolled for shape in shapes)
        return Shape(yes_no=isinstance(node, tree.Comparison | tree.Logic | tree.Not), total=rolled)

    def need_pool(call: tree.Call, argument: tree.Node, shape: Shape) -> None:
        if shape.total:
            fix = "Join dice with pool(a, b)."
            if call.function == "count":
                fix += " Arithmetic goes on the other side, as in count(p >= 5 - bonus)."
            raise expression.error(f"{call.function} looks at single dice, but this is a total. {fix}", argument.at)

    def need_one_reading(test: tree.Comparison, shapes: list[Shape]) -> None:
        """The left side is the one counted, but one die set against a pool is far more likely the bound."""
        if len(shapes) == 2 and shapes[0].pool and not shapes[0].several and shapes[1].several:
            symbol = test.rest[0].symbol
            fixes = f"count(p {tree.MIRRORED[symbol]} die) to count its dice, or die {symbol} p to compare totals"
            raise expression.error(f"one die against a pool has two readings. Write {fixes}.", test.at)

    def need_ranks(call: tree.Call, shapes: list[Shape]) -> None:
        if shapes[0].unranked:
            problem = f"{call.function} ranks dice, which needs !! in place of !, so that extra rolls add to their die."
            raise expression.error(problem, call.arguments[0].at)
        if call.function in ("highest", "lowest") and shapes[1:] and shapes[1].pool:
            f = call.function
            fixes = f"{f}(pool(a, b)) for the {f} die of both, or {f}(a, b + 0) to roll how many to add up"
            raise expression.error(f"{f}(a, b) of two pools has two readings. Write {fixes}.", call.arguments[1].at)

    return visit(expression.root)


def _unknown_name(name: str, names: Iterable[str]) -> str:
    for known in names:
        if name.startswith(f"{known}d") and name[len(known) + 1 :][:1].isdigit():
            return f"a named count needs brackets: ({known}){name.removeprefix(known)}."
        if name == f"d{known}":
            return f"named sides need brackets: d({known})."
    return unknown("name", name, names) + " Write 1 for yes and 0 for no." * (name in ("true", "false", "yes", "no"))
