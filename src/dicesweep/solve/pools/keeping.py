"""The total of the highest dice of a hand, and the binomial weights behind every order statistic."""

import math
from functools import lru_cache

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, sums_before
from dicesweep.solve.distribution import Distribution, convolve, seconds_per_product

_FEW_DICE, _SMALL_TABLE = 16, 20_000


def binomials(dice: int, here: float, below: float, dtype: np.dtype[np.generic]) -> Array:
    """C(dice, k) * here^k * below^(dice - k) for every k, by convolution, which neither overflows nor subtracts."""
    one = np.array([below, here], dtype)
    row = np.ones(1, dtype)
    for bit in f"{dice:b}":
        row = convolve(row, row, seconds_per_product(2**dice, dtype.kind == "O"))
        if bit == "1":
            row = np.convolve(row, one)
        if dtype.kind == "f":
            row /= row.sum()
    return row


def shares(size: int, depth: int, here: float, below: float, dtype: np.dtype[np.generic]) -> tuple[Array, Array]:
    """How many of a hand's `size` dice show the current face, for a hand of which the top `depth` dice matter.

    `here` and `below` weigh this face and all lower ones. Returns moves[a, b], the weight of going from a to b
    dice dealt, and done[a], the weight of going from a to `depth` or more, whatever the other dice then show.
    """
    limits.afford_outcomes(depth * depth)
    fractions = dtype.kind == "O"
    # Floats take each chance given the faces so far. Ints weigh a die only once its face is known.
    this, other = (here, 1) if fractions else (here / (here + below), below / (here + below))
    one = np.array([other, this], dtype)
    row = binomials(size - depth + 1, this, other, dtype)
    spare = size - depth
    unseen = np.array([below**n for n in range(spare, -1, -1)], dtype) if fractions else np.ones(spare + 1)
    moves, tails = np.zeros((depth, depth), dtype), np.empty((depth, spare + 1), dtype)
    for dealt in range(depth - 1, -1, -1):
        moves[dealt, dealt:], tails[dealt] = row[: depth - dealt], row[depth - dealt :]
        row = np.convolve(row, one)
    return moves, tails @ unseen


def weights_below(faces: Distribution) -> Array:
    return sums_before(faces.weights)[:-1]


@lru_cache(maxsize=64)
def _totals_by_cutoff(faces: Distribution, keep: int) -> Array:
    """[a, t, total]: the weight of `a` dice above face t that, with the other kept dice on t, make that total."""
    sides = len(faces)
    table = np.zeros((keep, sides, keep * (sides - 1) + 1), faces.weights.dtype)
    for cutoff in range(sides):
        above, total = np.ones(1, table.dtype), keep * cutoff
        for count in range(keep if cutoff + 1 < sides else 1):
            above = np.convolve(above, faces.weights[cutoff + 1 :]) if count else above
            table[count, cutoff, total + count : total + count + len(above)] = above
    return table.reshape(keep * sides, -1)


def is_small(sides: int, size: int, keep: int) -> bool:
    return size <= _FEW_DICE and (keep * sides) ** 2 <= _SMALL_TABLE


@lru_cache(maxsize=256)
def _ways(size: int, keep: int, dtype: np.dtype[np.generic]) -> tuple[Array, Array]:
    """For `a` dice above the lowest kept face and `b` below it: the orders they come in, and a row of `_powers`."""
    orders = [[[math.comb(size, a) * math.comb(size - a, b) for b in range(size - keep + 1)]] for a in range(keep)]
    rows = [[(size - a - b) * _FEW_DICE + b for b in range(size - keep + 1)] for a in range(keep)]
    return np.array(orders, dtype), np.array(rows)


@lru_cache(maxsize=64)
def _powers(faces: Distribution) -> Array:
    """[(c, b), t]: the weight of `c` dice on face t, and `b` below it."""
    counts = np.arange(_FEW_DICE + 1).astype(faces.weights.dtype)[:, None]
    on, below = faces.weights**counts, weights_below(faces) ** counts[:-1]
    return (on[:, None] * below).reshape(-1, len(faces))


def _small_hand(faces: Distribution, size: int, keep: int) -> Array:
    """Sum over the lowest kept face and the number of dice above it. All hands of one die share the tables."""
    orders, rows = _ways(size, keep, faces.weights.dtype)
    cases = orders @ _powers(faces).take(rows, axis=0)
    return cases.ravel() @ _totals_by_cutoff(faces, keep)


def sum_of_highest(faces: Distribution, size: int, keep: int) -> Distribution:
    """The total of the `keep` highest of `size` dice whose faces leave no gaps."""
    dtype, low, sides = faces.weights.dtype, int(faces.values[0]), len(faces)
    width = keep * (sides - 1) + 1
    denominator = faces.denominator**size
    if is_small(sides, size, keep):
        return Distribution(keep * low + np.arange(width), _small_hand(faces, size, keep), denominator, faces.endless)
    limits.afford_outcomes(keep * width)
    product = seconds_per_product(denominator, faces.fractions)
    limits.afford_seconds(sides * (keep * (width * (keep * product / 4 + 2e-9) + size * 10 * product) + 3e-5))
    totals = np.zeros(width, dtype)
    # state[a, s]: `a` dice are dealt, and together they stand `s` above the current face.
    state = np.zeros((keep, width + keep), dtype)
    state[0, 0] = 1
    here, below = faces.weights.tolist(), weights_below(faces).tolist()
    for face in range(sides - 1, -1, -1):
        used = (keep - 1) * (sides - 1 - face) + 1
        moves, done = shares(size, keep, here[face], below[face], dtype)
        totals[keep * face : keep * face + used] += done @ state[:, :used]
        moved = moves.T @ state[:, :used]
        state[:, :used] = 0
        for dealt in range(keep):
            state[dealt, dealt : dealt + used] = moved[dealt]
    return Distribution(keep * low + np.arange(width), totals, denominator, faces.endless)
