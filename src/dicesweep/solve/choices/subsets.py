"""The ways to pick some dice, from many hands at once.

`counts` is face × hand, from the lowest face up. `fewest` and `most` say how many dice may be picked from each hand.
"""

import numpy as np

from dicesweep.common.arrays import Array, unroll


def ways_to_pick(counts: Array, fewest: Array, most: Array, room: int) -> tuple[Array, Array] | None:
    """Each way's hand, and a table of face × way of the dice that it takes. None if there are over `room` ways.

    One hand's ways come after another's. The fewest dice come first, and then the lowest.
    """
    # A hand shows few of the faces, so step through its own: its lowest, its next lowest, and so on.
    own_faces = (counts == 0).argsort(axis=0, kind="stable")[: np.count_nonzero(counts, axis=0).max()]
    later = counts.sum(axis=0, dtype=np.int64)
    hand = (np.maximum(fewest, 0) <= np.minimum(most, later)).nonzero()[0]
    size, steps = np.zeros(len(hand), np.int64), []
    for here in np.take_along_axis(counts, own_faces, axis=0).astype(np.int64):
        later = later - here
        high = np.minimum(here[hand], most[hand] - size)
        branches = high - (fewest[hand] - size - later[hand]).clip(0) + 1
        if branches.sum() > room:  # every branch leads to at least one way
            return None
        parent, fewer = unroll(branches)
        taken = high[parent] - fewer
        hand, size = hand[parent], size[parent] + taken
        steps.append((parent.astype(np.int32), taken.astype(counts.dtype)))
    way = np.lexsort([size, hand])
    picked, columns = np.zeros((len(counts), len(way)), counts.dtype), np.arange(len(way))
    for faces, (parent, taken) in zip(own_faces[::-1], reversed(steps), strict=True):
        picked[faces[hand], columns] = taken[way]
        way = parent[way]
    return hand, picked
