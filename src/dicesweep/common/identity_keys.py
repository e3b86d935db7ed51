"""A key for caches whose arguments are slow to hash, or equal without being interchangeable."""

from collections.abc import Iterable
from typing import Generic, TypeVar

Held = TypeVar("Held")


class ByIdentity(Generic[Held]):
    """Two are equal if their `parts` are the very same objects. `value` must keep those alive, so no id is reused."""

    __slots__ = ("ids", "value")

    def __init__(self, parts: Iterable[object], value: Held) -> None:
        self.ids, self.value = tuple(map(id, parts)), value

    def __hash__(self) -> int:
        return hash(self.ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and self.ids == other.ids
