"""Numbers rows of whole numbers in the order that they are first met, millions at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array, extremes, mixed

_WORD_BITS = 63
_BITS_OF_A_COUNT = 4  # whatever is more than yes or no tends to go on growing
_DIRECT_BITS = 23  # rows that pack into so few bits are their own places in the table
_DIRECT_BITS_IF_MANY, _MANY = 25, 50_000  # a larger table pays once there are so many rows


class _Field(NamedTuple):
    """Where one column lies in a packed row."""

    low: int
    bits: int
    word: int = 0
    shift: int = 0

    def unpacked(self, words: Array) -> Array:
        column = words >> self.shift
        column &= 2**self.bits - 1
        column += self.low
        return column

    def widened(self, low: int, high: int) -> "_Field":
        """With room for these values, and to spare, since each widening packs every row again."""
        own_high = self.low + 2**self.bits - 1
        if self.low <= low and high <= own_high:
            return self
        bits = (max(high, own_high) - min(low, self.low)).bit_length()
        bits = max(bits, _BITS_OF_A_COUNT) if bits > 1 else bits
        return _Field(self.low if self.low <= low else max(high, own_high) + 1 - 2**bits, bits)


class Numbering:
    """A hash table in arrays. Each row is packed into as few 64-bit words as its columns' ranges allow."""

    def __init__(self, width: int) -> None:
        self.count = 0
        self._fields = [_Field(0, 0)] * width
        self._rows = np.zeros((1, 1), np.int64)  # word × (1 + number)
        self._table = np.zeros(0, np.int32)  # 1 + the number of the row that lies there; 0 where none does
        self._direct = True

    def number(self, columns: Sequence[Array]) -> Array:
        """Each row's number. New rows take the next ones."""
        self._make_room(columns)
        keys = self._packed(columns)
        # Each row applies under a number of its own. Those that find their place empty are new, and keep it.
        first = self.count + 1
        if not self._direct:
            self._append(keys)  # to be told from those that they collide with
        places, new = self._place(keys, first)
        self._append(keys.take(new, axis=1))
        self._table[places[new]] = np.arange(first, first + len(new))
        self.count += len(new)
        return self._table.take(places) - 1

    def find(self, columns: Sequence[Array]) -> Array:
        """The numbers of rows that all have one already. The columns may have any shapes that NumPy can broadcast."""
        words = [np.zeros((), np.int64)] * len(self._rows)
        for field, column in sorted(zip(self._fields, columns, strict=True), key=lambda pair: pair[1].size):
            words[field.word] = words[field.word] | (column - field.low) << field.shift
        if self._direct:
            return np.asarray(self._table[words[0]] - 1)
        keys = np.array(np.broadcast_arrays(*words))
        return self._table[self._place(keys.reshape(len(words), -1), self.count + 1)[0]].reshape(keys.shape[1:]) - 1

    def rows(self, numbers: Array | slice, columns: Sequence[int] | None = None) -> list[Array]:
        words = [word[1 : self.count + 1][numbers] for word in self._rows]
        fields = self._fields if columns is None else [self._fields[column] for column in columns]
        return [field.unpacked(words[field.word]) for field in fields]

    def forget_from(self, count: int) -> None:
        """Keep only so many rows."""
        self.count, self._table = count, np.zeros(len(self._table), np.int32)
        self._place(self._rows[:, 1 : count + 1], 1)

    def _append(self, keys: Array) -> None:
        """Write them after the numbered rows."""
        first = self.count + 1
        if (needed := first + keys.shape[1]) > self._rows.shape[1]:
            rows = np.zeros((len(self._rows), 2 * needed), np.int64)
            rows[:, :first] = self._rows[:, :first]
            self._rows = rows
        self._rows[:, first:needed] = keys

    def _packed(self, columns: Sequence[Array]) -> Array:
        keys = np.zeros((self._fields[-1].word + 1, len(columns[0])), np.int64)
        for field, column in zip(self._fields[::-1], columns[::-1], strict=True):  # Horner's rule, in place
            if field.bits:
                word = keys[field.word]
                word <<= field.bits
                word += column
                if field.low:
                    word -= field.low
        return keys

    def _place(self, keys: Array, first: int) -> tuple[Array, Array]:
        """Each row's place in the table, and the rows that took an empty one. They are kept from `first` on."""
        places = keys[0] if self._direct else mixed(list(keys)) >> 32 & len(self._table) - 1
        seeking, tried, taken = np.arange(len(places)), places, []
        while True:
            empty = (self._table.take(tried) == 0).nonzero()[0][::-1]  # backwards, so that the first of equal rows wins
            claiming, claimed = seeking[empty], tried[empty]
            self._table[claimed] = first + claiming
            taken.append(claiming[self._table.take(claimed) == first + claiming])
            if self._direct:
                return places, taken[0][::-1]
            held = self._table.take(tried)
            differs = [word.take(held) != key[seeking] for word, key in zip(self._rows, keys, strict=True)]
            seeking = seeking[np.logical_or.reduce(differs)]
            if not len(seeking):
                return places, np.sort(np.concatenate(taken))
            tried = places[seeking] = (places[seeking] + 1) & (len(self._table) - 1)

    def _make_room(self, columns: Sequence[Array]) -> None:
        spans = list(map(extremes, columns))
        before = self._fields if self.count else [_Field(low, 0) for low, _ in spans]
        fields = [field.widened(*span) for field, span in zip(before, spans, strict=True)]
        needed = self.count + 1 + len(columns[0])
        if repack := not self.count or fields != self._fields:
            self._repack(fields)
        if repack or (not self._direct and 2 * needed > len(self._table)):
            bits = sum(field.bits for field in fields)
            hashed_bits = (3 * needed).bit_length()
            self._direct = bits <= max(_DIRECT_BITS_IF_MANY if needed > _MANY else _DIRECT_BITS, hashed_bits)
            self._table = np.zeros(2 ** (bits if self._direct else hashed_bits), np.int32)
            self._place(self._rows[:, 1 : self.count + 1], 1)

    def _repack(self, fields: Sequence[_Field]) -> None:
        columns = self.rows(slice(None))
        self._fields, word, shift = [], 0, 0
        for field in fields:
            if shift + field.bits > _WORD_BITS:
                word, shift = word + 1, 0
            self._fields.append(field._replace(word=word, shift=shift))
            shift += field.bits
        self._rows = np.zeros((word + 1, self._rows.shape[1]), np.int64)
        self._rows[:, 1 : self.count + 1] = self._packed(columns)
