"""One die: its faces as they are written, and the odds of each once it has been rerolled and has exploded."""

from __future__ import annotations

import hashlib
import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, merge_rows, unroll
from dicesweep.language import faults
from dicesweep.language.faces import NO_ORIGIN, Face, Symbols
from dicesweep.language.tree import COMPARISONS
from dicesweep.solve.distribution import Distribution, EndlessError
from dicesweep.solve.pools.detail import Detail
from dicesweep.solve.tails import cached_by_cut, negligible


class Modifier(NamedTuple):
    """A rule for rerolling or exploding the faces that pass a comparison."""

    kind: str  # ro, rr, ! or !!
    symbol: str
    bound: int | None  # None: the highest face


class Span(NamedTuple):
    """The faces from `low` to `high`, each on `copies` sides."""

    low: int
    high: int
    symbols: Symbols
    copies: int


class Die(NamedTuple):
    """A die as it is written, with every number known. `sides` is a count, as in d6, or a list of faces."""

    sides: int | tuple[Span, ...]
    reroll: Modifier | None = None
    explode: Modifier | None = None

    @property
    def adds_dice(self) -> bool:
        return self.explode is not None and self.explode.kind == "!"

    @property
    def spans(self) -> list[Span]:
        if isinstance(self.sides, int):
            return [Span(1, self.sides, (), 1)]
        return [span for span in self.sides if span.copies]

    def hits(self, modifier: Modifier, faces: Array) -> Array:
        """Whether each of these numbers sets off the modifier."""
        bound = max(span.high for span in self.spans) if modifier.bound is None else modifier.bound
        return COMPARISONS[modifier.symbol](faces, bound)

    def listed(self) -> tuple[Array, Array, Array]:
        """Three arrays, with an entry for each face that one roll can end on after its rerolls.

        They hold its number, its weight as a whole number, and the place of its span in `spans`.
        """
        lows, highs, _, copies = zip(*self.spans, strict=True)
        span, place = unroll(np.subtract(highs, lows) + 1)
        faces, counts = np.array(lows)[span] + place, np.array(copies)[span]
        if not self.reroll:
            return faces, counts, span
        again = self.hits(self.reroll, faces)
        if self.reroll.kind == "rr":
            return faces[~again], counts[~again], span[~again]
        return faces, counts * (counts[again].sum() + counts.sum() * ~again), span

    def after_rerolls(self) -> tuple[Array, Array]:
        """The numbers that one roll can end on after its rerolls, in ascending order, and their weights."""
        faces, counts, _ = self.listed()
        rows, counts = (slice(None), counts) if isinstance(self.sides, int) else merge_rows([faces], counts)
        return faces[rows], counts

    @lru_cache(maxsize=1024)  # noqa: B019 (a die is a small tuple)
    def verdict(self) -> tuple[str | None, int]:
        """Why this die cannot be rolled, or None; and its largest face, whatever the sign."""
        problem = self._problem()
        return problem, 0 if problem else max(max(-span.low, span.high) for span in self.spans)

    def _problem(self) -> str | None:
        if not isinstance(self.sides, int):
            if any(span.copies < 0 for span in self.sides):
                return faults.NEGATIVE_COPIES
            if any(span.low > span.high for span in self.sides):
                return faults.BACKWARDS_RANGE
        if not 1 <= (sides := sum((span.high - span.low + 1) * span.copies for span in self.spans)) <= limits.SIDES:
            return faults.NO_SIDES if sides < 1 else faults.TOO_MANY_SIDES
        if not self.reroll and not self.explode:
            return None
        faces, _ = self.after_rerolls()
        if not len(faces):
            return faults.ENDLESS_REROLL
        return faults.ENDLESS_EXPLOSION if self.explode and self.hits(self.explode, faces).all() else None


@dataclass(frozen=True, eq=False)
class Sides:
    """The odds of one die, as the numbers that come with each set of symbols.

    The parts share a denominator, and their weights together add up to it.
    """

    parts: dict[Symbols, Distribution]

    @cached_property
    def numbers(self) -> Distribution:
        return _joined(list(self.parts.values()))

    @cached_property
    def content(self) -> bytes:
        """Bytes that are equal for two dice only if their odds are."""
        return b"".join(
            repr((symbols, part.denominator, part.endless, len(part))).encode()
            + part.values.tobytes()
            + (repr(part.weights.tolist()).encode() if part.fractions else part.weights.tobytes())
            for symbols, part in self.parts.items()
        )

    def seen_by(self, detail: Detail, origin: int) -> dict[Face, float]:
        """The weight of each face that can be told apart."""
        alike: dict[Symbols, list[Distribution]] = defaultdict(list)
        for symbols, part in self.parts.items():
            alike[detail.seen_symbols(symbols)].append(part)
        weights = {}
        for symbols, parts in alike.items():
            numbers = _joined(parts)
            numbers = numbers if detail.numbers else numbers.map(detail.seen_numbers(numbers.values))
            for number, weight in zip(numbers.values.tolist(), numbers.weights.tolist(), strict=True):
                weights[Face(number, symbols, origin if detail.origins else NO_ORIGIN)] = weight
        return weights


def _joined(parts: list[Distribution]) -> Distribution:
    if len(parts) == 1:
        return parts[0]
    values, weights = np.concatenate([p.values for p in parts]), np.concatenate([p.weights for p in parts])
    return Distribution.gather(values, weights, parts[0].denominator, parts[0].endless)


_Item = TypeVar("_Item")


class Catalogue(Generic[_Item]):
    """Gives numbers to things that are not numbers, so that a column of outcomes can hold a whole die.

    An item's number comes from its content, not from when it was met. Outcomes are sorted by their numbers before
    floats are added up, so this keeps the last bits of a result the same whatever else was solved beside it.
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


def worth_of_rolls(die: Die, worth: Array, fractions: bool) -> tuple[Array, Array, int, bool]:
    """Add up what each roll of one die is worth, through all its explosions.

    `worth` has a row per measure and a column per face of `after_rerolls`. Returns the joint totals in the same
    layout, their weights, the denominator, and whether a tail was cut.
    """
    faces, counts = die.after_rerolls()
    roll = Distribution.of_counts(faces, counts, fractions)
    again = die.hits(die.explode, faces) if die.explode else np.zeros(len(faces), bool)
    last, last_weights = _merged(worth[:, ~again], roll.weights[~again])
    if not again.any():
        return last, last_weights, roll.denominator, False
    if fractions:
        raise EndlessError
    extra, extra_weights = _merged(worth[:, again], roll.weights[again])
    depth = math.ceil(math.log(negligible()) / math.log(extra_weights.sum()))
    limits.afford_seconds(depth * 2e-4)
    ends, rows = [(last, last_weights)], 0
    for _ in range(depth):
        totals, weights = ends[-1]
        rows += len(weights) * len(extra_weights)
        limits.afford_outcomes(rows)
        ends.append(_add_worth(totals, weights, extra, extra_weights))
    totals, weights = _merged(np.hstack([end[0] for end in ends]), np.concatenate([end[1] for end in ends]))
    return totals, weights, 1, True


def _add_worth(first: Array, first_weights: Array, second: Array, second_weights: Array) -> tuple[Array, Array]:
    """The joint totals of two independent rolls."""
    limits.afford_outcomes(len(first_weights) * len(second_weights))
    totals = (second[:, :, None] + first[:, None, :]).reshape(len(first), -1)
    return _merged(totals, np.multiply.outer(second_weights, first_weights).ravel())


def _merged(totals: Array, weights: Array) -> tuple[Array, Array]:
    rows, weights = merge_rows(list(totals), weights)
    return totals[:, rows], weights


@cached_by_cut(maxsize=128)
def sides_of(die: Die, fractions: bool) -> Sides:
    """What one die shows, with any explosions added to it."""
    if die.explode:
        totals, weights, denominator, endless = worth_of_rolls(die, die.after_rerolls()[0][None], fractions)
        return Sides({(): Distribution(totals[0], weights, denominator, endless)})
    if not any(span.symbols for span in die.spans):
        return Sides({(): Distribution.of_counts(*die.after_rerolls(), fractions)})
    return sides_among(die, np.ones(len(die.listed()[0]), bool), fractions)


def sides_among(die: Die, chosen: Array, fractions: bool) -> Sides:
    """One roll, given that it ends on one of the chosen of its listed faces."""
    faces, counts, span = (column[chosen] for column in die.listed())
    roll = Distribution.of_counts(faces, counts, fractions)
    parts = {}
    for symbols in dict.fromkeys(item.symbols for item in die.spans):
        if (rows := np.array([item.symbols == symbols for item in die.spans])[span]).any():
            parts[symbols] = Distribution.gather(faces[rows], roll.weights[rows], roll.denominator)
    return Sides(parts)
