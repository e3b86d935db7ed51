"""What an expression gives (a number, yes or no, a pool of dice), known without rolling it."""

from collections.abc import Iterable
from typing import NamedTuple


class Shape(NamedTuple):
    """A shape with no flag set is a fixed number."""

    yes_no: bool = False
    numberless: bool = False  # its faces have only symbols
    rolled: bool = False  # chance has a part in it
    pool: bool = False  # its dice can still be told apart
    total: bool = False  # it comes from dice that can no longer be told apart
    several: bool = False  # a pool that may hold more than one die
    unranked: bool = False  # a pool exploded with a single !
    rerollable: bool = False  # every die knows how it was rolled, as a number or a card does not
    stored: bool = False  # a chain's state, which was set to a pool and holds its total


FIXED = Shape()


def either(shapes: Iterable[Shape]) -> Shape:
    """The shape of something that may be any of these."""
    options = list(shapes)
    some = Shape(*map(any, zip(*options, strict=True)))
    return some._replace(
        yes_no=all(shape.yes_no for shape in options),
        numberless=all(shape.numberless for shape in options),
        rerollable=all(shape.rerollable for shape in options),
    )


def number_from(shapes: Iterable[Shape], yes_no: bool = False) -> Shape:
    """The shape of a number that is worked out from these."""
    parts = either([FIXED, *shapes])
    return Shape(yes_no=yes_no, rolled=parts.rolled, total=parts.pool or parts.total)


def pool_from(dice: Shape, settings: Iterable[Shape] = ()) -> Shape:
    """The shape of a new pool of such dice, which the settings have a say in."""
    rolled = dice.rolled or any(shape.rolled for shape in settings)
    return Shape(numberless=dice.numberless, rolled=rolled, pool=True, several=True, rerollable=dice.rerollable)


def one_of(results: Iterable[Shape], decider: Shape) -> Shape:
    """The shape of an `if` or a lookup, which gives one of these results."""
    shape, decided = either(results), number_from([decider])
    return shape._replace(
        rolled=shape.rolled or decided.rolled, total=shape.total or (decided.total and not shape.pool)
    )
