"""The sorting network, which is only used where the trials are many."""

import numpy as np
import pytest

from dicesweep.simulate.pools.hands import Hands
from dicesweep.simulate.pools.ranking import ranked
from dicesweep.simulate.pools.tools import Labels


@pytest.mark.parametrize("places", [*range(1, 18), 31, 33, 100])
def test_hands_are_sorted_with_their_empty_places_last(places):
    rng = np.random.default_rng(places)
    faces, held = rng.integers(-128, 128, (places, 4000), np.int8), rng.random((places, 4000)) < 0.8
    hands = ranked(Hands.full(faces, -128, 127).only(held), Labels())
    expected = -np.sort(-np.where(held, faces.astype(int), -999), axis=0)
    assert (np.where(hands.held, hands.faces.astype(int), -999) == expected).all()
