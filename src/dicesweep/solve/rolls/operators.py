"""What each operator does to arrays of outcomes and, where there is a quick way, to two independent rolls."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language.tree import COMPARISONS
from dicesweep.solve.distribution import Distribution


class Operator(NamedTuple):
    apply: Callable[..., Any]
    apart: Callable[[Distribution, Distribution], Distribution] | None = None  # without listing every pair
    grows: bool = False  # its result may pass the limit on numbers
    is_test: bool = False


def _dividing(divide: Callable[[Array, Array], Array]) -> Operator:
    """A divisor of 0 is refused by a step of its own, unless a guard discards the result. So here it does no harm."""
    return Operator(lambda dividend, divisor: divide(dividend, np.where(divisor == 0, 1, divisor)))


def _compared(symbol: str, first: Distribution, second: Distribution) -> Distribution:
    signs = first.compared_with(second)
    return signs.map(COMPARISONS[symbol](signs.values, 0))


ADD = Operator(np.add, lambda first, second: first + second, grows=True)
SUBTRACT = Operator(np.subtract, lambda first, second: first + -second, grows=True)
MULTIPLY = Operator(np.multiply, grows=True)
LEAST = Operator(np.minimum, lambda first, second: -(-first).highest_with(-second))
GREATEST = Operator(np.maximum, Distribution.highest_with)
ABSOLUTE = Operator(np.abs)
BY_SYMBOL = {
    "+": ADD,
    "-": SUBTRACT,
    "*": MULTIPLY,
    "/": _dividing(np.floor_divide),
    "%": _dividing(np.mod),
    **{symbol: Operator(test, partial(_compared, symbol), is_test=True) for symbol, test in COMPARISONS.items()},
}
