"""How much of a die's face matters to some questions. Faces that differ in nothing that matters are dealt as one.

To `count(p >= 8)` a d10 has two faces, "below 8" and "8 or more", so the dealer takes two turns and not ten.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language.faces import NO_ORIGIN, Face, Symbols

# The least number past the bound at which a test's verdict changes: >= 5 changes at 5, and == 5 at 5 and at 6.
_CHANGES_AT = {">=": (0,), "<": (0,), ">": (1,), "<=": (1,), "==": (0, 1), "!=": (0, 1)}


@dataclass(frozen=True)
class Detail:
    """What must be told apart. `a | b` is the detail that is enough for both."""

    numbers: bool = False  # every number is told from every other
    cuts: frozenset[int] = frozenset()  # otherwise numbers fall into bands, and each of these starts one
    symbols: frozenset[str] = frozenset()
    every_symbol: bool = False
    origins: bool = False  # it matters which dice of the rule each came from, as some are rolled again
    breaks_ties: bool = False  # it may pick one of two equal numbers, and their symbols decide which
    compares: bool = False  # it sets dice against one another, so equal ones must be dealt at the same time

    @classmethod
    def of_tests(cls, tests: Iterable[tuple[str, int | None]]) -> Detail:
        """The detail for comparisons with these bounds. A bound that is not yet known is None."""
        cuts: set[int] = set()
        for comparison, bound in tests:
            if bound is None:
                return cls(numbers=True)
            cuts.update(bound + past for past in _CHANGES_AT[comparison])
        return cls(cuts=frozenset(cuts))

    @classmethod
    def of_equals(cls, by_symbols: bool) -> Detail:
        """The detail for finding which dice are equal."""
        return cls(numbers=True, every_symbol=by_symbols, compares=True)

    def __or__(self, other: Detail) -> Detail:
        return Detail(
            self.numbers or other.numbers,
            self.cuts | other.cuts,
            self.symbols | other.symbols,
            self.every_symbol or other.every_symbol,
            self.origins or other.origins,
            self.breaks_ties or other.breaks_ties,
            self.compares or other.compares,
        )

    @property
    def sees_every_symbol(self) -> bool:
        return self.every_symbol or (self.breaks_ties and (bool(self.symbols) or self.origins))

    @property
    def besides_numbers(self) -> Detail:
        """What it sees of a die's symbols and origin, with nothing of its number."""
        symbols = frozenset() if self.sees_every_symbol else self.symbols
        return Detail(symbols=symbols, every_symbol=self.sees_every_symbol, origins=self.origins)

    def seen_symbols(self, symbols: Symbols) -> Symbols:
        if self.sees_every_symbol:
            return symbols
        return tuple(symbol for symbol in symbols if symbol in self.symbols)

    @cached_property
    def _stand_ins(self) -> Array:
        """The number that stands for each band of numbers: one below the first cut, and then each cut."""
        return np.array([min(self.cuts, default=1) - 1, *sorted(self.cuts)])

    def seen_numbers(self, numbers: Array) -> Array:
        return numbers if self.numbers else self._stand_ins[self._stand_ins[1:].searchsorted(numbers, "right")]

    def seen(self, face: Face) -> Face:
        """The face that stands for this one, and for all that cannot be told from it."""
        number = face.number if self.numbers else int(self.seen_numbers(np.array(face.number)))
        return Face(number, self.seen_symbols(face.symbols), face.origin if self.origins else NO_ORIGIN)
