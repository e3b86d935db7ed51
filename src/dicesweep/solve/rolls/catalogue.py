"""Numbers for things that are not numbers, so that a column of outcomes can hold a whole die."""

import hashlib
from typing import Generic, TypeVar

from dicesweep.common import limits

_Item = TypeVar("_Item")


class Catalogue(Generic[_Item]):
    """An item's number comes from its content, not from when it was met.

    Outcomes are sorted by their numbers before floats are added up, so this keeps the last bits of a result the
    same whatever else was solved beside it.
    """

    def __init__(self) -> None:
        self._items: dict[int, tuple[bytes, _Item]] = {}

    def number(self, item: _Item, content: bytes) -> int:
        digest = hashlib.blake2b(content, digest_size=16).digest()
        number = int.from_bytes(digest) % limits.NUMBER
        while self._items.setdefault(number, (digest, item))[0] != digest:
            number = (number + 1) % limits.NUMBER
        return number

    def __getitem__(self, number: int) -> _Item:
        return self._items[number][1]
