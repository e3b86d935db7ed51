"""Order statistics of like dice: the total of the highest few, and the binomial weights that the dealer uses too."""

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, sums_before
from dicesweep.solve.distribution import Distribution, convolve, seconds_per_product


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


def sum_of_highest(faces: Distribution, size: int, keep: int) -> Distribution:
    """The total of the `keep` highest of `size` dice whose faces leave no gaps.

    This is a dynamic program over the faces from the highest down, whose steps are matrix products. A hand is finished
    once `keep` of its dice have been dealt, so the cost hardly grows with `size`.
    """
    dtype, low, sides = faces.weights.dtype, int(faces.values[0]), len(faces)
    width = keep * (sides - 1) + 1
    denominator = faces.denominator**size
    limits.afford_outcomes(keep * width)
    product = seconds_per_product(denominator, faces.fractions)
    limits.afford_seconds(sides * (keep * (width * (keep * product / 4 + 2e-9) + size * 10 * product) + 3e-5))
    totals = np.zeros(width, dtype)
    # state[a, s]: `a` dice are dealt, and together they stand `s` above the current face.
    state = np.zeros((keep, width + keep), dtype)
    state[0, 0] = 1
    here, below = faces.weights.tolist(), sums_before(faces.weights).tolist()
    for face in range(sides - 1, -1, -1):
        used = (keep - 1) * (sides - 1 - face) + 1
        moves, done = shares(size, keep, here[face], below[face], dtype)
        totals[keep * face : keep * face + used] += done @ state[:, :used]
        moved = moves.T @ state[:, :used]
        state[:, :used] = 0
        for dealt in range(keep):
            state[dealt, dealt : dealt + used] = moved[dealt]
    return Distribution(keep * low + np.arange(width), totals, denominator, faces.endless)
