"""The distribution of a whole number, as floats or as exact fractions, by one and the same code."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, merge_rows, segment_sums, sums_before, unroll
from dicesweep.solve import tails

_FEW_PRODUCTS = 100_000
_WORTH_KEEPING = 256  # values
_SMALLEST_EXPONENT = -300

_Roll = TypeVar("_Roll")


class EndlessError(Exception):
    """Fractions were asked of a rule that has no last step."""


def weight_type(fractions: bool) -> type:
    return object if fractions else float


def seconds_per_product(denominator: int, fractions: bool) -> float:
    """Roughly what one multiply-and-add of weights costs in a dense kernel."""
    return 6e-8 + 1e-13 * denominator.bit_length() ** 2 if fractions else 2e-10


@dataclass(frozen=True, eq=False)
class Distribution:
    """Ascending values with their weights: floats over a denominator of 1, or Python ints over a common one.

    A possible value stays listed even where its float weight has underflowed to 0.
    """

    values: Array
    weights: Array
    denominator: int = 1
    endless: bool = False  # a negligible tail has been cut off
    beyond: float = 0.0  # the chance of the values past the last one, where that is not negligible
    moments: tuple[float, float] | None = None  # mean and standard deviation, where the listed values fall short

    @classmethod
    def certain(cls, value: int, fractions: bool) -> Distribution:
        return cls(np.array([value], np.int64), np.ones(1, weight_type(fractions)))

    @classmethod
    def of_counts(cls, values: Array, counts: Array, fractions: bool) -> Distribution:
        total = int(counts.sum())
        return cls(values, counts.astype(object), total) if fractions else cls(values, counts / total)

    @classmethod
    def gather(cls, values: Array, weights: Array, denominator: int = 1, endless: bool = False) -> Distribution:
        """From values in any order, with repeats."""
        rows, totals = merge_rows([values], weights)
        return cls(values[rows].astype(np.int64), totals, denominator, endless)

    @property
    def fractions(self) -> bool:
        return self.weights.dtype.kind == "O"

    def __len__(self) -> int:
        return len(self.values)

    def map(self, values: Array) -> Distribution:
        """The distribution once each value is replaced by the matching one of `values`."""
        return Distribution.gather(values, self.weights, self.denominator, self.endless)

    def where(self, kept: Array) -> Distribution:
        return replace(self, values=self.values[kept], weights=self.weights[kept])

    def without_gaps(self) -> Distribution:
        """With each number that it skips listed, at a weight of 0."""
        if self._is_gapless:
            return self
        return replace(
            self, values=np.arange(self.values[0], self.values[-1] + 1), weights=self._dense(self.weights, 1)
        )

    def __neg__(self) -> Distribution:
        return self._negated

    @cached_property
    def _negated(self) -> Distribution:
        """Kept, with all that is worked out from it: a grid subtracts one roll from many."""
        return Distribution(-self.values[::-1], self.weights[::-1], self.denominator, self.endless)

    def __add__(self, other: Distribution) -> Distribution:
        """The sum of two independent rolls, by direct convolution: an FFT would drown the rare totals in noise."""
        denominator, endless = self.denominator * other.denominator, self.endless or other.endless
        if len(self) * len(other) <= _FEW_PRODUCTS and self._is_gapless and other._is_gapless and not self.fractions:
            weights = np.convolve(self.weights, other.weights)
            low = self.values.item(0) + other.values.item(0)
            return Distribution(np.arange(low, low + len(weights)), weights, denominator, endless)
        step = max(1, math.gcd(self._step(), other._step()))
        spans = [int(part.values[-1] - part.values[0]) // step + 1 for part in (self, other)]
        if spans[0] * spans[1] > (2 if self.fractions else 200) * len(self) * len(other):
            limits.afford_outcomes(len(self) * len(other))
            values = np.add.outer(self.values, other.values).ravel()
            weights = np.multiply.outer(self.weights, other.weights).ravel()
            return Distribution.gather(values, weights, denominator, endless)
        limits.afford_outcomes(sum(spans))
        cost = seconds_per_product(denominator, self.fractions)
        weights = convolve(self._dense(self.weights, step), other._dense(other.weights, step), cost)
        values = self.values[0] + other.values[0] + step * np.arange(len(weights))
        if spans != [len(self), len(other)]:
            mine, theirs = (part._dense(np.ones(len(part)), step) for part in (self, other))
            possible = convolve(mine, theirs, seconds_per_product(1, False)) > 0
            values, weights = values[possible], weights[possible]
        return Distribution(values, weights, denominator, endless)

    @property
    def _is_gapless(self) -> bool:
        return bool(self.values.item(-1) - self.values.item(0) == len(self.values) - 1)

    def _step(self) -> int:
        """The largest spacing that all the values keep to."""
        if self._is_gapless:
            return int(len(self) > 1)
        return int(np.gcd.reduce(self.values - self.values[0]))

    def _dense(self, items: Array, step: int) -> Array:
        span = (self.values[-1] - self.values[0]) // step + 1
        if span == len(items):
            return items
        dense = np.zeros(span, items.dtype)
        dense[(self.values - self.values[0]) // step] = items
        return dense

    def highest_with(self, other: Distribution) -> Distribution:
        """The higher of two independent rolls."""
        values = np.union1d(self.values, other.values)
        values = values[values >= max(self.values[0], other.values[0])]
        (mine, mine_below), (theirs, theirs_below) = self._at_and_below(values), other._at_and_below(values)
        weights = mine * (theirs + theirs_below) + mine_below * theirs
        return Distribution(values, weights, self.denominator * other.denominator, self.endless or other.endless)

    def compared_with(self, other: Distribution) -> Distribution:
        """The sign of this roll minus an independent one."""
        equal, below = other._at_and_below(self.values)
        above = (-other)._at_and_below(-self.values)[1]
        weights = np.array([(self.weights * part).sum() for part in (above, equal, below)], self.weights.dtype)
        possible = [
            self.values[0] < other.values[-1],
            np.isin(self.values, other.values).any(),
            self.values[-1] > other.values[0],
        ]
        signs, denominator = np.array([-1, 0, 1]), self.denominator * other.denominator
        return Distribution(signs[possible], weights[possible], denominator, self.endless or other.endless)

    def _at_and_below(self, values: Array) -> tuple[Array, Array]:
        zero = np.zeros(1, self.weights.dtype)
        lower = self.values.searchsorted(values)
        listed = self.values.searchsorted(values, "right") > lower
        at = np.concatenate((self.weights, zero))[np.where(listed, lower, -1)]
        return at, sums_before(self.weights)[lower]

    def sum_of(self, count: int) -> Distribution:
        """The total of `count` independent rolls."""
        if count <= self._small_count:
            weights = self._small_totals(count)[count]
            places = weights.nonzero()[0]
            return Distribution(count * int(self.values[0]) + places, weights[places] / np.add.reduceat(weights, [0]))
        span = count * int(self.values[-1] - self.values[0]) // max(1, self._step())
        if self.values[-1] - self.values[0] < 2 * len(self) and not self.endless:
            limits.afford_outcomes(span)
        if not count:
            return Distribution.certain(0, self.fractions)
        if not self.fractions:
            if span > 100_000 and self.values[-1] - self.values[0] < 2 * len(self):
                # Floats underflow 38 standard deviations from the mean, which bounds the last, largest convolution.
                spread = math.sqrt(count / 2 * np.cov(self.values, aweights=self.weights, ddof=0))
                limits.afford_seconds(4e-10 * min(span / 2, 76 * spread) ** 2 * (count > 1))
            return self._doubled_up(count)
        # Long integers multiply slowly by one another, but quickly by one die's small weights.
        digits = count * self.denominator.bit_length()
        limits.afford_seconds(count * min(span, len(self) ** min(count, 50)) * len(self) * (4e-8 + 3e-11 * digits))
        total = self
        for _ in range(count - 1):
            total += self
        return total

    def sums_of(self, counts: Sequence[int]) -> tuple[Array, Array, int, Array]:
        """Each count's `sum_of`, end to end: the values, the weights, their denominator, and how many each has."""
        if max(counts) <= self._small_count:
            small = self._small_totals(max(counts))
            parts = [small[count] for count in counts]
            weights, lengths = np.concatenate(parts), np.array([len(part) for part in parts])
            weights /= segment_sums(weights, lengths).repeat(lengths)  # to the last bit as in `sum_of`
            possible = weights > 0
            part, place = (column[possible] for column in unroll(lengths))
            return np.array(counts)[part] * self.values[0] + place, weights[possible], 1, np.bincount(part)
        totals = [self.sum_of(count) for count in counts]
        weights, denominator = on_common_denominator([t.weights for t in totals], [t.denominator for t in totals])
        return np.concatenate([t.values for t in totals]), weights, denominator, np.array([len(t) for t in totals])

    @cached_property
    def _small_count(self) -> int:
        """The most rolls whose total is too small to reach any limit, and in which no weight underflows; or -1."""
        span = int(self.values[-1] - self.values[0]) + 1
        if self.fractions or self.endless or span > _WORTH_KEEPING or not (least := self.weights.min()):
            return -1
        return min(_WORTH_KEEPING // span, int(_SMALLEST_EXPONENT / math.log10(min(least, 0.5))))

    def _small_totals(self, most: int) -> list[Array]:
        """The weights of the totals of 0, 1, 2, … rolls, up to `most` at least. Each adds a roll to the one before."""
        totals = self._small_totals_so_far
        backwards = totals[1][::-1]
        while len(totals) <= most:
            totals.append(np.correlate(totals[-1], backwards, "full"))  # as np.convolve, less its checks
        return totals

    @cached_property
    def _small_totals_so_far(self) -> list[Array]:
        return [np.ones(1), self._dense(self.weights, 1)]

    def _doubled_up(self, count: int) -> Distribution:
        """The total of `count` rolls, from that of half as many or of one fewer. A grid soon asks for those too."""
        if count == 1:
            return self
        if (total := self._totals.get(count)) is None:
            part = self._doubled_up(count - 1 if count % 2 else count // 2)
            total = (part + (self if count % 2 else part)).normalised().trimmed()
            if len(total) <= _WORTH_KEEPING:
                self._totals[count] = total
        return total

    @cached_property
    def _totals(self) -> dict[int, Distribution]:
        return {}

    def highest_of(self, count: int) -> Distribution:
        """The highest of `count` independent rolls, at least one."""
        if self.fractions:
            limits.afford_seconds(len(self) * 1e-12 * (count * self.denominator.bit_length()) ** 2)

        def higher(first: Array, second: Array) -> Array:
            weights: Array = first * sums_before(second)[1:] + sums_before(first)[:-1] * second
            return weights if self.fractions else weights / weights.sum()

        return Distribution(
            self.values, _by_squaring(self.weights, count, higher), self.denominator**count, self.endless
        )

    def lowest_of(self, count: int) -> Distribution:
        return -(-self).highest_of(count)

    def normalised(self) -> Distribution:
        """With a mass of exactly 1: squaring would otherwise double the rounding error of that mass each time."""
        if self.fractions:
            return self
        return Distribution(self.values, self.weights / self.weights.sum(), 1, self.endless)

    def trimmed(self) -> Distribution:
        """An endless rule's distribution without its negligible upper tail."""
        if not self.endless:
            return self
        kept = len(self) - int(self.weights[::-1].cumsum().searchsorted(tails.negligible()))
        return replace(self, values=self.values[:kept], weights=self.weights[:kept])


def convolve(first: Array, second: Array, seconds_each: float) -> Array:
    """A direct convolution that skips the ends where floats have underflowed."""
    if len(first) * len(second) * seconds_each < 1e-4:
        return np.convolve(first, second)
    result = np.zeros(len(first) + len(second) - 1, first.dtype)
    (a, a_last), (b, b_last) = (weights.nonzero()[0][[0, -1]] for weights in (first, second))
    limits.afford_seconds(2 * float(a_last - a) * float(b_last - b) * seconds_each)
    result[a + b : a_last + b_last + 1] = np.convolve(first[a : a_last + 1], second[b : b_last + 1])
    return result


def _by_squaring(one: _Roll, count: int, combine: Callable[[_Roll, _Roll], _Roll]) -> _Roll:
    result = one
    for bit in f"{count:b}"[1:]:
        result = combine(result, result)
        if bit == "1":
            result = combine(result, one)
    return result


def on_common_denominator(weights: Sequence[Array], denominators: Sequence[int]) -> tuple[Array, int]:
    """The weights end to end, over the least common denominator."""
    common = math.lcm(*denominators)
    scaled = [
        part if own == common else part * (common // own) for part, own in zip(weights, denominators, strict=True)
    ]
    return np.concatenate(scaled), common
