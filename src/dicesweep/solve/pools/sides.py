"""One weighted die, whose faces may have symbols."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dicesweep.language.faces import NO_ORIGIN, Face, Symbols
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.pools.sight import Sight


@dataclass(frozen=True, eq=False)
class Sides:
    """For each set of symbols, the numbers that come with it. The parts share a denominator, and add up to it."""

    parts: dict[Symbols, Distribution]

    @cached_property
    def numbers(self) -> Distribution:
        return _joined(list(self.parts.values()))

    @cached_property
    def content(self) -> bytes:
        return b"".join(
            repr((symbols, part.denominator, part.endless, len(part))).encode()
            + part.values.tobytes()
            + (repr(part.weights.tolist()).encode() if part.fractions else part.weights.tobytes())
            for symbols, part in self.parts.items()
        )

    def seen_by(self, sight: Sight, origin: int) -> dict[Face, float]:
        """The weight of each face that can be told apart."""
        alike: dict[Symbols, list[Distribution]] = defaultdict(list)
        for symbols, part in self.parts.items():
            alike[sight.seen_symbols(symbols)].append(part)
        weights = {}
        for symbols, parts in alike.items():
            numbers = _joined(parts)
            numbers = numbers if sight.numbers else numbers.map(sight.seen_numbers(numbers.values))
            for number, weight in zip(numbers.values.tolist(), numbers.weights.tolist(), strict=True):
                weights[Face(number, symbols, origin if sight.origins else NO_ORIGIN)] = weight
        return weights


def _joined(parts: list[Distribution]) -> Distribution:
    if len(parts) == 1:
        return parts[0]
    values, weights = np.concatenate([p.values for p in parts]), np.concatenate([p.weights for p in parts])
    return Distribution.gather(values, weights, parts[0].denominator, parts[0].endless)
