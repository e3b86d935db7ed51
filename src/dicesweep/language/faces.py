"""What a die or a card shows."""

from collections.abc import Iterable
from typing import NamedTuple

Symbols = tuple[str, ...]  # with repeats, as `in_order` gives them
NO_ORIGIN = 0


class Face(NamedTuple):
    """Faces rank as these tuples do: by number, then by symbols, so that spades are above hearts."""

    number: int
    symbols: Symbols = ()
    origin: int = NO_ORIGIN  # which dice of a rule it came from, counting as they are written, for `reroll`


def in_order(symbols: Iterable[str]) -> Symbols:
    return tuple(sorted(symbols, reverse=True))


def from_counts(names: Iterable[str], counts: Iterable[int]) -> Symbols:
    return in_order(name for name, count in zip(names, counts, strict=True) for _ in range(count))
