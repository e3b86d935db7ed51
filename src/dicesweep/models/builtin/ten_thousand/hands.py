"""Every hand of up to ten dice, and what can be set aside from it."""

from functools import lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, segment_sums
from dicesweep.models.builtin.ten_thousand.scoring import FACES, Table

# A hand's code is the sum of its dice's codes: how many dice show each face, as digits.
_BASE = limits.HAND_SIZE + 1
FACE_CODES = _BASE ** np.arange(FACES)


def counts_of(codes: Array) -> Array:
    """How many dice show each face, for each hand."""
    return codes[..., None] // FACE_CODES % _BASE


def code_of(faces: list[int] | tuple[int, ...]) -> int:
    return sum(_BASE ** (face - 1) for face in faces)


class PossibleHands(NamedTuple):
    codes: Array  # ascending
    sizes: Array
    whole: Array  # the points for setting aside the whole hand, or 0 if some die would not score
    options: Array  # hand × k: the most points for setting aside exactly k dice, or 0 if that is not allowed

    def find(self, codes: Array | int) -> Array:
        return np.asarray(self.codes.searchsorted(codes))

    def find_thrown(self, faces: Array, dice: Array) -> Array:
        """The place of each trial's hand, which is the next `dice[trial]` of the faces."""
        return self.find(segment_sums(FACE_CODES.take(faces - 1), dice))


@lru_cache(maxsize=32)
def scored_hands(table: Table, hand_size: int) -> PossibleHands:
    every = (combinations_with_replacement(range(1, FACES + 1), size) for size in range(hand_size + 1))
    codes = np.array(sorted(code_of(hand) for hands in every for hand in hands))
    counts = counts_of(codes)
    sizes = counts.sum(axis=1)
    worth: dict[int, int] = {}
    for faces, points in (m for pattern in table.patterns if len(pattern.dice) <= hand_size for m in pattern.matches()):
        worth[code_of(faces)] = max(points, worth.get(code_of(faces), 0))
    set_codes, set_points = np.array(list(worth.items()), np.int64).reshape(-1, 2).T
    set_counts = counts_of(set_codes)
    whole = np.zeros(len(codes), np.int64)
    options = np.zeros((len(codes), hand_size + 1), np.int64)
    for size in range(1, hand_size + 1):
        hands = (sizes == size).nonzero()[0]
        # A hand scores whole if it is one set, plus a smaller hand that scores whole or is empty.
        hand, used = np.nonzero((counts[hands, None] >= set_counts).all(axis=2))
        rest = codes.searchsorted(codes[hands[hand]] - set_codes[used])
        scores = (whole[rest] > 0) | (rest == 0)
        np.maximum.at(whole, hands[hand[scores]], (whole[rest] + set_points[used])[scores])
        for face in range(FACES):
            holding = hands[counts[hands, face] > 0]
            options[holding] = np.maximum(
                options[holding], options[codes.searchsorted(codes[holding] - FACE_CODES[face])]
            )
        options[hands, size] = whole[hands]
    blank = (sizes == hand_size) & ~options.any(axis=1)
    whole[blank] = options[blank, hand_size] = table.nothing
    return PossibleHands(codes, sizes, whole, options)
