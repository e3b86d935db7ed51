"""The source of all chance in a simulation: fair dice, cut from a generator's random bits by rejection sampling."""

import math

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.simulate.integers import Integers, type_for

_WORDS = 2**16  # a die is made from a random 16-bit word
_MOST_SIDES_FROM_A_WORD = 4_096  # a larger die would reject too many, so NumPy rolls it
_MOST_SIDES_SPLIT = 401  # of a die that is split into smaller ones
_MOST_SIDES_SCALED = 8  # of dice that differ from trial to trial, and are all made from one larger die
_LEAST_AHEAD, _MOST_AHEAD = 2**11, 2**16


class DiceCup:
    """A call of NumPy costs as much as a thousand dice, so each size of die is rolled ahead, and handed out later."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._ahead: dict[int, Array] = {}  # by the number of sides: the dice that nobody has seen yet
        self._refills: dict[int, int] = {}

    def roll(self, sides: Integers, dice: int, trials: int) -> Array:
        """A new table of faces from 1 up, with a row for each die and a column for each trial."""
        if sides.high > _MOST_SIDES_FROM_A_WORD:
            return self._rng.integers(1, sides.values, (dice, trials), endpoint=True).astype(type_for(1, sides.high))
        if sides.is_constant:
            return self._alike(sides.high, dice * trials).reshape(dice, trials)
        if sides.high <= _MOST_SIDES_SCALED:
            # Every one of these sizes divides the larger die evenly: a d12 is a d4 in threes, and a d3 in fours.
            common = math.lcm(*range(sides.low, sides.high + 1))
            larger = self._alike(common, dice * trials).reshape(dice, trials)
            scaled = np.multiply(larger, sides.values, dtype=type_for(0, common * (sides.high + 1)))
            return ((scaled + (common - 1)) // common).astype(np.int8, copy=False)
        return self._unlike(sides, dice, trials)

    def _words(self, count: int) -> Array:
        return self._rng.bit_generator.random_raw(-(-count // 4)).view(np.uint16)[:count]

    def _alike(self, sides: int, count: int) -> Array:
        ahead = self._ahead.get(sides)
        if ahead is None or len(ahead) < count:
            # The more often a die is asked for, the further ahead it is rolled: for a whole number of such calls.
            refills = self._refills[sides] = self._refills.get(sides, -1) + 1
            each = max(count, _LEAST_AHEAD)
            ahead = self._fresh(sides, count + each * min(refills, _MOST_AHEAD // each))
        self._ahead[sides] = ahead[count:] if count <= _MOST_AHEAD else ahead[count:].copy()  # which frees the rest
        return ahead[:count]

    def _fresh(self, sides: int, count: int) -> Array:
        """At least this many dice. Small ones are the digits of one larger die: a d216 gives three d6."""
        if sides == 1:
            return np.ones(count, np.int8)
        digits = max(1, int(math.log(_MOST_SIDES_SPLIT, sides)))
        rest = self._below(sides**digits, -(-count // digits))
        rows = []
        for _ in range(1, digits):
            rest, whole = rest // sides, rest
            rows.append(whole - rest * sides)
        faces = np.concatenate([*rows, rest], dtype=type_for(1, sides), casting="unsafe")
        faces += 1
        return faces

    def _below(self, bound: int, count: int) -> Array:
        """Numbers from 0 up. Each has an equal stretch of the words. Any other word is rejected for a spare one."""
        if 2**8 % bound == 0:  # then a byte will do for a word, and none is rejected
            return self._words(-(-count // 2)).view(np.uint8)[:count] & (bound - 1)
        while True:
            numbers = self._words(count + 16 + 2 * count * (_WORDS % bound) // _WORDS) // (_WORDS // bound)
            numbers, spares = numbers[:count], numbers[count:]
            rejected, spares = (numbers >= bound).nonzero()[0], spares[spares < bound]
            if len(spares) >= len(rejected):
                numbers[rejected] = spares[: len(rejected)]
                return numbers.astype(np.uint8) if bound < 2**8 else numbers

    def _unlike(self, sides: Integers, dice: int, trials: int) -> Array:
        """Lemire's method, which needs no division. The upper half of word × sides is the face.

        The word is rejected if the lower half is under 2^16 % sides, which leaves each face with as many words.
        """
        products = self._words(dice * trials).reshape(dice, trials).astype(np.uint32)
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
