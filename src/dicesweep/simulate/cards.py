"""Decks, which are really shuffled and dealt. A deck's cards fill its first places, with no gaps."""

from collections.abc import Sequence

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language.faces import Face
from dicesweep.simulate.hands import Hands
from dicesweep.simulate.tools import Tools


def deck(faces: Sequence[Face], copies: Array, tools: Tools) -> Hands:
    """`copies` is face × trial."""
    sizes = copies.sum(axis=0)
    tools.make_room(int(sizes.max()) * len(sizes))
    held = np.arange(sizes.max())[:, None] < sizes
    kinds = np.zeros(held.shape, np.int32)
    kinds.T[held.T] = np.tile(np.arange(len(faces), dtype=np.int32), len(sizes)).repeat(copies.T.ravel())
    numbers = np.array([face.number for face in faces])[kinds] * held
    if not any(face.symbols for face in faces):
        return Hands(numbers, held)
    return Hands(numbers, held, tools.labels_for([face.symbols for face in faces])[kinds])


def draw(cards: Hands, count: Array, tools: Tools) -> Hands:
    """Shuffles random cards to the top, in place, and gives those. No rule can see the order of the rest."""
    sizes = cards.size()
    count = np.minimum(count, sizes)
    layers = [layer for layer in (cards.faces, cards.labels) if layer is not None]
    for place in range(count.max()):
        trials = (place < count).nonzero()[0]
        picked = tools.rng.integers(place, sizes[trials])
        for layer in layers:
            layer[place, trials], layer[picked, trials] = layer[picked, trials], layer[place, trials]
    top = cards.moved(lambda layer: layer[: count.max()].copy())
    return top.only(np.arange(count.max())[:, None] < count)


def left(cards: Hands, drawn: Hands) -> Hands:
    """The cards under those that were just drawn from the top."""
    taken, sizes = drawn.size(), cards.size()
    places = np.arange((sizes - taken).max())[:, None] + taken
    rest = cards.moved(lambda layer: np.take_along_axis(layer, np.minimum(places, len(layer) - 1), axis=0))
    return rest.only(places < sizes)


def copies(cards: Hands, face: Face, tools: Tools) -> Array:
    (label,) = tools.labels_for([face.symbols])
    return cards.counts_by_face.get((face.number, int(label)), np.zeros(cards.trials, np.int64))
