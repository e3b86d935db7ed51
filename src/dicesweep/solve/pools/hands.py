"""Numbers for whole hands of dice or cards, so that a column of outcomes can hold one. Millions are done at a time."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.language.faces import Face

Hand = dict[Face, int]  # how many dice show each face, from the lowest up


class HandTable(NamedTuple):
    """Some hands, as a table with a row for each face and a column for each hand."""

    faces: Sequence[Face]
    counts: Array  # how many dice show the face, in a type that may be as small as a byte

    @classmethod
    def of(cls, columns: Mapping[Face, Array], hand_count: int) -> HandTable:
        most = max((int(column.max()) for column in columns.values()), default=0)
        counts = np.array(list(columns.values()), np.min_scalar_type(most))
        return cls(list(columns), counts.reshape(len(columns), hand_count))

    def seen_as(self, seen: Callable[[Face], Face]) -> HandTable:
        """The same hands, with the faces that `seen` makes alike counted as one."""
        faces = [seen(face) for face in self.faces]
        if len(set(faces)) == len(faces):
            return HandTable(faces, self.counts)
        columns: dict[Face, Array] = {}
        for face, counts in zip(faces, self.counts, strict=True):
            columns[face] = np.add(columns.get(face, 0), counts, dtype=np.int32)
        return HandTable.of(columns, self.counts.shape[1])

    def sums(self, worth: Callable[[Face], int]) -> Array:
        """What the dice of each hand are worth together."""
        return np.asarray(np.einsum("f,fh->h", np.array([worth(face) for face in self.faces], np.int64), self.counts))


class GrowingHands:
    """The distinct hands of a deal so far. Each is noted as an earlier hand, and the dice that were then added."""

    def __init__(self) -> None:
        self._steps: list[tuple[Array, HandTable]] = []

    def add(self, hand_of_row: Array, shown: Mapping[Face, Array]) -> Array:
        """Give each row some more dice. Returns the hand that each row then has."""
        if not (shown := {face: counts for face, counts in shown.items() if counts.any()}):
            return hand_of_row
        examples, kinds = distinct_rows([hand_of_row, *shown.values()], len(hand_of_row))
        earlier_faces = {face for _, added in self._steps for face in added.faces}
        limits.afford_rows(len(examples), len(earlier_faces | shown.keys()))
        added = HandTable.of({face: counts[examples] for face, counts in shown.items()}, len(examples))
        self._steps.append((hand_of_row[examples].astype(np.int32), added))
        if earlier_faces.isdisjoint(shown):
            return kinds
        # Where a face comes a second time, two ways can lead to one hand.
        hands = self.written_out(np.arange(len(examples)))
        examples, same = distinct_rows(list(hands.counts), len(examples))
        self._steps = [(np.zeros(len(examples), np.int32), HandTable(hands.faces, hands.counts[:, examples]))]
        return same[kinds]

    def written_out(self, hands: Array) -> HandTable:
        """The table of these hands, found by following each one back through its additions."""
        columns: dict[Face, Array] = {}
        for earlier, added in reversed(self._steps):
            for face, counts in zip(added.faces, added.counts.take(hands, axis=1), strict=True):
                columns[face] = np.add(columns[face], counts, dtype=np.int32) if face in columns else counts
            hands = earlier[hands]
        return HandTable.of(columns, len(hands))


@lru_cache(maxsize=65_536)
def _digest(face: Face, purpose: bytes) -> int:
    text = repr((int(face.number), face.symbols, int(face.origin))).encode()
    return int.from_bytes(hashlib.blake2b(text, digest_size=8, person=purpose).digest(), signed=True)


class HandList:
    """Numbers the hands of one cell from 0 up, in the order that they are met.

    A hand is known by a hash of 117 bits, which is the sum of a random number for each die, as in Zobrist hashing. Part
    of it is a *key* to look the hand up by, and the rest is a *check* that tells apart hands with the same key.
    """

    def __init__(self) -> None:
        self._row_of_face: dict[Face, int] = {}
        self._counts = np.zeros((0, 0), np.uint8)  # a row for each face, and a column (or place) for each hand
        self._checks = np.zeros(0, np.int64)  # by place
        self._keys = np.array([limits.NUMBER])  # ascending. No hand has the last, at which every search stops
        self._places = np.array([-1])  # by key

    def numbers(self, hands: HandTable) -> Array:
        """The number of each of these hands. New ones are added to the list."""
        _keys, places = self._listed(hands)
        return places

    def hands(self, numbers: Array) -> HandTable:
        """The hands with these numbers. The table has only the faces that they show, from the lowest up."""
        counts = self._counts.take(numbers, axis=1)
        shows = counts.max(axis=1, initial=0) > 0
        faces = sorted(face for face, row in self._row_of_face.items() if shows[row])
        return HandTable(faces, counts[[self._row_of_face[face] for face in faces]])

    def __getitem__(self, number: int) -> Hand:
        pairs = zip(self._row_of_face, self._counts[:, number].tolist(), strict=True)
        return dict(sorted((face, count) for face, count in pairs if count))

    def _places_of(self, keys: Array) -> Array:
        return self._places[self._keys.searchsorted(keys)]

    def _listed(self, hands: HandTable) -> tuple[Array, Array]:
        """Each hand's key and place, once those that are new have been listed."""
        keys = hands.sums(lambda face: _digest(face, b"key")) % limits.NUMBER
        checks = hands.sums(lambda face: _digest(face, b"check"))
        while True:
            distinct, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
            if len(new := np.sort(examples[self._keys[self._keys.searchsorted(distinct)] != distinct])):
                self._add(HandTable(hands.faces, hands.counts.take(new, axis=1)), keys[new], checks[new])
            places = self._places_of(distinct)[kinds]
            clashes = self._checks[places] != checks
            if not clashes.any():
                return keys, places
            keys = (keys + clashes) % limits.NUMBER  # another hand has that key, so try the next

    def _add(self, hands: HandTable, keys: Array, checks: Array) -> None:
        rows = [self._row_of_face.setdefault(face, len(self._row_of_face)) for face in hands.faces]
        known_faces, known = self._counts.shape
        counts = np.zeros((len(self._row_of_face), known + len(keys)), np.result_type(self._counts, hands.counts))
        counts[:known_faces, :known], counts[rows, known:] = self._counts, hands.counts
        self._counts, self._checks = counts, np.concatenate([self._checks, checks])
        order = keys.argsort()
        at = self._keys.searchsorted(keys[order])
        self._keys, self._places = np.insert(self._keys, at, keys[order]), np.insert(self._places, at, known + order)


class HandsByContent(HandList):
    """A hand's number is its key, so, as in a `Catalogue`, it does not depend on which cells are solved together."""

    def numbers(self, hands: HandTable) -> Array:
        keys, _places = self._listed(hands)
        return keys

    def hands(self, numbers: Array) -> HandTable:
        return super().hands(self._places_of(numbers))

    def __getitem__(self, number: int) -> Hand:
        return super().__getitem__(int(self._places_of(np.array(number))))
