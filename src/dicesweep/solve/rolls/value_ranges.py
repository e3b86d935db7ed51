"""Finds whether a roll's one listed result is truly its only one, by interval arithmetic.

An exploding die's negligible tail is cut off, so `d6! < 200` and `d6! >= 1` are both solved as a plain yes. Bounds on
each part tell them apart. The bounds are loose, so a roll that is called settled is, but not always the reverse.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dicesweep.language import terms, tree
from dicesweep.language.statements import Let
from dicesweep.solve.distribution import Distribution


class ValueRange(NamedTuple):
    """Bounds on a number, or on a pool's total and its dice."""

    least: float = -math.inf
    most: float = math.inf
    least_die: float = -math.inf  # no die of a pool is below this
    fewest_dice: float = 0


_YES, _NO, _EITHER = ValueRange(1, 1), ValueRange(0, 0), ValueRange(0, 1)


def is_settled(result: tree.Expression, entries: Sequence[Let], numbers: Mapping[str, int]) -> bool:
    """Whether a resolved roll can have only one value."""
    known = {axis: _total(number, number) for axis, number in numbers.items()}
    for entry in entries:
        known[entry.key] = _range_of(entry.value.root, known)
    found = _range_of(result.root, known)
    return found.least == found.most


def settled(
    roll: Distribution, result: tree.Expression, entries: Sequence[Let], numbers: Mapping[str, int]
) -> Distribution:
    """The result's distribution, no longer marked endless if its cut tail cannot change it."""
    return replace(roll, endless=not is_settled(result, entries, numbers)) if roll.endless and len(roll) == 1 else roll


def _total(least: float, most: float) -> ValueRange:
    return ValueRange(least, most, least, 1)


def _range_of(node: tree.Node, known: Mapping[str, ValueRange]) -> ValueRange:
    match node:
        case tree.Number(value):
            return _total(value, value)
        case tree.Name(name):
            return known.get(name, ValueRange())
        case tree.Dice():
            return _of_dice(node, known)
        case tree.Arithmetic(first, rest):
            total = _range_of(first, known)
            for link in rest:
                total = _combined(total, link.symbol, _range_of(link.operand, known))
            return total
        case tree.Comparison(rest=rest):
            sides = [_range_of(operand, known) for operand in node.operands]
            return _all([_compared(a, link.symbol, b) for a, link, b in zip(sides, rest, sides[1:], strict=False)])
        case tree.Logic("and", operands):
            return _all([_truth(_range_of(operand, known)) for operand in operands])
        case tree.Logic("or", operands):
            return _negated(_all([_negated(_range_of(operand, known)) for operand in operands]))
        case tree.Conditional(_, yes, no):
            a, b = _range_of(yes, known), _range_of(no, known)
            least_die, fewest = min(a.least_die, b.least_die), min(a.fewest_dice, b.fewest_dice)
            return ValueRange(min(a.least, b.least), max(a.most, b.most), least_die, fewest)
        case tree.Not(operand):
            return _negated(_range_of(operand, known))
        case terms.Chance():
            return _EITHER
        case terms.Apply(function, arguments):
            return _of_call(function, [_range_of(argument, known) for argument in arguments])
    return ValueRange()


def _of_dice(dice: tree.Dice, known: Mapping[str, ValueRange]) -> ValueRange:
    if not isinstance(dice.sides, tree.Number | tree.Name | tree.Arithmetic):
        return ValueRange()  # listed faces may be negative
    count = _range_of(dice.count, known)
    fewest = max(0, count.least)
    for keep in dice.keeps:
        some = _range_of(keep.count, known)
        fewest = max(0, min(fewest, some.least) if keep.kind in ("kh", "kl") else fewest - some.most)
    most = math.inf if dice.explode else _product(count.most, _range_of(dice.sides, known).most)
    return ValueRange(fewest, most, 1, fewest)


def _of_call(function: str, parts: list[ValueRange]) -> ValueRange:
    match function, parts:
        case (("max" | "min"), _):
            pick = max if function == "max" else min
            return _total(pick(part.least for part in parts), pick(part.most for part in parts))
        case "pool", _:
            least, most, least_dice, fewest = zip(*parts, strict=True)
            return ValueRange(sum(least), sum(most), min(least_dice), sum(fewest))
        case (("highest" | "lowest"), [pool]) if pool.fewest_dice:
            return _total(pool.least_die, math.inf)
        case (("size" | "abs"), _):
            return _total(0, math.inf)
    return ValueRange()


def _product(a: float, b: float) -> float:
    return a * b if a and b else 0


def _combined(a: ValueRange, symbol: str, b: ValueRange) -> ValueRange:
    if symbol == "+":
        return _total(a.least + b.least, a.most + b.most)
    if symbol == "-":
        return _total(a.least - b.most, a.most - b.least)
    if symbol == "*":
        corners = [_product(x, y) for x in (a.least, a.most) for y in (b.least, b.most)]
        return _total(min(corners), max(corners))
    if symbol == "/" and b.least == b.most > 0:
        return _total(*(end if math.isinf(end) else end // b.least for end in (a.least, a.most)))
    return ValueRange()


def _compared(a: ValueRange, symbol: str, b: ValueRange) -> ValueRange:
    gap, holds = _combined(a, "-", b), tree.COMPARISONS[symbol]
    nearest_zero = min(max(0, gap.least), gap.most)
    answers = {holds(value, 0) for value in (gap.least, nearest_zero, gap.most)}
    return _EITHER if len(answers) > 1 else _YES if True in answers else _NO


def _truth(value: ValueRange) -> ValueRange:
    return _compared(value, "!=", _NO)


def _negated(value: ValueRange) -> ValueRange:
    return _compared(value, "==", _NO)


def _all(answers: list[ValueRange]) -> ValueRange:
    return _NO if _NO in answers else _EITHER if _EITHER in answers else _YES
