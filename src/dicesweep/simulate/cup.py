"""The source of all chance in a simulation: fair dice, cut from a generator's random bits by rejection sampling."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.simulate.integers import Integers, type_for
from dicesweep.simulate.logs import DieHistory

_WORD, _WORDS = np.dtype(np.uint16), 2**16  # dice are made from random 16-bit words
_MOST_SIDES_FROM_A_WORD = 4_096  # a larger die would reject too many, so NumPy rolls it
_MOST_DICE_FROM_A_WORD = 4  # each takes calls of its own
_MOST_WORDS_REJECTED = _WORDS // 32  # for the sake of one more die from each
_MOST_SIDES_SCALED = 8  # of dice that differ from trial to trial, and are all made from one larger die
_COST_OF_A_REFILL = 15_000  # in dice
_FEW_DICE, _MANY_DICE = 2**11, 2**16
_MOST_REQUESTS_AHEAD = 12
_NO_DICE = np.zeros(0, np.int8)


class Stock:
    """Dice of one kind that were rolled ahead, since it takes many calls of NumPy to roll any at all."""

    __slots__ = ("history", "left", "rolled")

    def __init__(self) -> None:
        self.left = _NO_DICE  # those that nobody has seen yet
        self.rolled = 0  # in all, so far
        # For the logs of dice that are rerolled or explode: how one came about, by its place counted from the end.
        self.history: Callable[[int], DieHistory] | None = None

    def enough_for(self, count: int) -> int:
        """How many to roll when too few are left: enough for a whole number of such requests.

        It is a shopkeeper's economic order quantity, if as many more will be wanted as have been so far.
        """
        each = max(count, _FEW_DICE)
        order = count + each * min(math.isqrt(2 * _COST_OF_A_REFILL * self.rolled) // each, _MOST_REQUESTS_AHEAD)
        self.rolled += order
        return order

    def take(self, count: int) -> Array:
        dice, left = self.left[:count], self.left[count:]
        self.left = left if count <= _MANY_DICE else left.copy()  # which frees the rest
        return dice

    def histories(self, ago: Array) -> list[DieHistory]:
        """Those of the dice that were taken so many dice ago, where 1 is the last."""
        history = self.history
        return [history(len(self.left) + own) for own in ago.tolist()] if history else []


class _Cutting(NamedTuple):
    """How a word becomes some dice: they are the digits of one larger die, as a d216 gives three d6.

    Each face of that die has an equal stretch of the words, and the words left over are rejected.
    """

    accepted: int  # so many words, from 0 up
    divisors: list[Array]  # a word over the first of these is its first digit, over the next its first two, and so on
    sides: Array


@lru_cache(maxsize=_MOST_SIDES_FROM_A_WORD)
def _cutting(sides: int) -> _Cutting:
    digits = max(n for n in range(1, _MOST_DICE_FROM_A_WORD + 1) if n == 1 or _WORDS % sides**n <= _MOST_WORDS_REJECTED)
    stretch = _WORDS // sides**digits
    divisors = [np.array(stretch * sides**later, _WORD) for later in reversed(range(digits))]
    return _Cutting(stretch * sides**digits, divisors, np.array(sides, type_for(1, sides)))


class DiceCup:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.stocks: dict[Hashable, Stock] = defaultdict(Stock)  # those of plain dice are kept by their sides

    def roll(self, sides: Integers, dice: int, trials: int) -> Array:
        """A new table of faces from 1 up, with a row for each die and a column for each trial."""
        if sides.high > _MOST_SIDES_FROM_A_WORD:
            return self._rng.integers(1, sides.values, (dice, trials), endpoint=True).astype(type_for(1, sides.high))
        if sides.low == sides.high:
            return self._alike(sides.high, dice * trials).reshape(dice, trials)
        if sides.high <= _MOST_SIDES_SCALED:
            # Every one of these sizes divides the larger die evenly: a d12 is a d4 in threes, and a d3 in fours.
            common = math.lcm(*range(sides.low, sides.high + 1))
            larger = self._alike(common, dice * trials).reshape(dice, trials)
            scaled = np.multiply(larger, sides.values, dtype=type_for(0, common * (sides.high + 1)))
            return ((scaled + (common - 1)) // common).astype(np.int8, copy=False)
        return self._unlike(sides, dice, trials)

    def _words(self, count: int) -> Array:
        """At least this many."""
        return self._rng.bit_generator.random_raw(-(-count // 4)).view(_WORD)

    def _alike(self, sides: int, count: int) -> Array:
        stock = self.stocks[sides]
        while len(stock.left) < count:
            stock.left = self._fresh(sides, stock.enough_for(count))
        return stock.take(count)

    def _fresh(self, sides: int, count: int) -> Array:
        """Almost always at least this many dice."""
        if sides == 1:
            return np.ones(count, np.int8)
        accepted, divisors, base = _cutting(sides)
        needed = -(-count // len(divisors))
        if accepted == _WORDS:
            words = self._words(needed)
        else:
            words = self._words(needed * _WORDS // accepted + math.isqrt(needed) + 4)
            words = words[words < accepted]
        faces = np.empty((len(divisors), len(words)), base.dtype)
        for place, divisor in enumerate(divisors):
            faces[place] = words // divisor
        if len(faces) > 1:
            faces[1:] -= faces[:-1] * base  # both sides may have wrapped around, but what is left is one digit
        faces += 1
        return faces.ravel()

    def _unlike(self, sides: Integers, dice: int, trials: int) -> Array:
        """Lemire's method, which needs no division. The upper half of word × sides is the face.

        The word is rejected if the lower half is under 2^16 % sides, which leaves each face with as many words.
        """
        products = self._words(dice * trials)[: dice * trials].reshape(dice, trials).astype(np.uint32)
        products *= sides.values.astype(np.uint32)
        faces = (products >> 16).astype(type_for(1, sides.high))
        doubtful = (products.astype(np.uint16) < sides.high).ravel().nonzero()[0]
        if len(doubtful):
            their_sides = sides.values[doubtful % trials].astype(np.int64)
            is_rejected = products.ravel()[doubtful] % _WORDS < _WORDS % their_sides
            if is_rejected.any():
                faces.ravel()[doubtful[is_rejected]] = self._rng.integers(their_sides[is_rejected])
        faces += 1
        return faces
