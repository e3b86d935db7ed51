"""Scales: from where to where an axis runs, and what is written along it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from dicesweep.common.arrays import Array

_ROUND_STEPS = (1, 2, 5, 10)
_MOST_TICKS = 60
_THINNINGS = (1, 2, 3, 4, 5, 10, 20, 50, 100)


class Tick(NamedTuple):
    at: float
    text: str


@dataclass(frozen=True)
class Scale:
    title: str
    start: float  # at the left, or the bottom
    end: float
    ticks: Sequence[Sequence[Tick]]  # from the finest set to the coarsest: the first that has room is drawn
    log: bool = False
    named: bool = False  # its ticks are names, so none may be left out

    def share(self, values: Array | float) -> Array:
        """How far along these values lie, from 0 to 1."""
        if not self.log:
            return (np.asarray(values, float) - self.start) / (self.end - self.start)
        low, high = math.log(self.start), math.log(self.end)
        return (np.log(np.maximum(values, 1e-320)) - low) / (high - low)

    def holds(self, values: Array | float) -> Array:
        return np.abs(self.share(values) - 0.5) <= 0.5 + 1e-9

    def stretched(self, low: float, high: float) -> Self:
        """Gives the scale with the same ticks, from and to these shares of its present length."""
        if self.log:
            start, end = (self.start * (self.end / self.start) ** share for share in (low, high))
        else:
            start, end = (self.start + (self.end - self.start) * share for share in (low, high))
        return replace(self, start=start, end=end)

    def between(self, start: float, end: float) -> Self:
        """Gives a part of the scale, with the ticks that lie on it."""
        ticks = [[tick for tick in ticks if start <= tick.at <= end] for ticks in self.ticks]
        return replace(self, start=start, end=end, ticks=ticks)


class Unit(NamedTuple):
    is_chance: bool = False
    is_change: bool = False

    def text(self, value: float) -> str:
        """A tick's value in full, so that one near 0% or 100% never rounds to it."""
        if isinstance(value, int) and self == PLAIN:  # which may have more digits than a float
            return f"{value:,}".replace("-", "−")
        scaled = float(f"{value * (100 if self.is_chance else 1):.14g}") + 0.0
        text = np.format_float_positional(scaled) if 1e-6 <= abs(scaled) < 1e-4 else f"{scaled:,.14g}"
        sign = "+" if self.is_change and scaled > 0 else ""
        percent = "%" if self.is_chance and not self.is_change else ""  # a change is in points, as its title says
        return sign + text.replace("-", "−") + percent


PLAIN, CHANCE = Unit(), Unit(is_chance=True)


def round_step(span: float, most: int) -> float:
    """The least of 1, 2, 5, 10, 20 and so on that cuts the span into at most so many parts."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(step * power for step in _ROUND_STEPS if step * power * most >= span * (1 - 1e-9))


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _powers(low: float, high: float) -> list[list[float]]:
    exponents = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    fine = [[step * 10.0**n for n in exponents for step in (1, 2, 5)]] if high / low < 2000 else []
    coarse = [[10.0**n for n in exponents if n % every == 0] for every in _THINNINGS if len(exponents) / every <= 12]
    return [[value for value in values if low <= value <= high] for values in [*fine, *coarse[:3]]]


def value_scale(title: str, ends: tuple[float, float], unit: Unit, log: bool = False) -> Scale:
    low, high = ends
    sets = _powers(low, high) if log else [_multiples(low, high, round_step(high - low, most)) for most in (7, 4, 2)]
    # The room for labels above the highest bar gets no tick past 100%.
    top = 1 + 1e-12 if unit == CHANCE else math.inf
    return Scale(title, low, high, [[Tick(at, unit.text(at)) for at in ticks if at <= top] for ticks in sets], log)


def whole_scale(title: str, ends: tuple[float, float]) -> Scale:
    """For values that are whole numbers, so that no tick falls between two."""
    low, high = ends
    sets = [_multiples(low, high, max(1, round_step(high - low, most))) for most in (10, 5, 2)]
    return Scale(title, low, high, [[Tick(at, PLAIN.text(at)) for at in ticks] for ticks in sets])


def fraction_scale(title: str, ends: tuple[float, float], unit: Unit) -> Scale:
    """For the values of an axis of fractions. Unlike a chance, they may pass 100%."""
    low, high = ends
    sets = [_multiples(low, high, round_step(high - low, most)) for most in (7, 4, 2)]
    return Scale(title, low, high, [[Tick(at, unit.text(at)) for at in ticks] for ticks in sets])


def ends_around(values: Array, unit: Unit, from_zero: bool = False, log: bool = False) -> tuple[float, float]:
    """Limits that show all the values, and show zero too if it is near."""
    values = values[values > 0] if log else values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (float(log), 1.0)
    if log:
        return max(low / 2, 1e-300), max(high * 1.5, 1e-299)
    if from_zero or 0 < low < high / 4:
        low, high = min(low, 0), max(high, 0)
    span = high - low if high - low > 1e-9 * abs(high) else abs(high) / 2 or 1
    if from_zero:  # with room for the bars' labels
        return low - span / 10 * (low < 0), high + span / 10 * (high > 0 or not low)
    low, high = low - span / 25 * (low != 0), high + span / 25
    return (max(low, 0), min(high, 1 + span / 100)) if unit == CHANCE else (low, high)


def number_line(title: str, values: Array, margin: float = 0.04) -> Scale:
    """For whole numbers: a tick on each if they all fit, else on round ones. The margin is a share of their span."""
    values = np.unique(values)
    low, high = float(values[0]), float(values[-1])
    span = high - low or 1 / margin
    steps = dict.fromkeys(max(1, round_step(span, most)) for most in (12, 8, 5, 3, 2))
    sets = [values.tolist()] if len(values) <= _MOST_TICKS else []
    sets += [_multiples(low, high, step) for step in steps] if len(values) > 1 else []
    ticks = [[Tick(at, PLAIN.text(at)) for at in places] for places in sets if places]
    return Scale(title, low - margin * span, high + margin * span, ticks)


def fraction_line(title: str, values: Array, texts: Sequence[str], unit: Unit, margin: float = 0.04) -> Scale:
    """For ascending fractions: a tick on each, as it was typed, if they all fit, else on round ones."""
    low, high = float(values[0]), float(values[-1])
    span = high - low or abs(high) or 1
    typed = [list(map(Tick, values.tolist(), texts))] if len(values) <= _MOST_TICKS else []
    sets = [_multiples(low, high, round_step(span, most)) for most in (12, 8, 5, 3, 2)] if low < high else []
    rounded = [[Tick(at, unit.text(at)) for at in places] for places in sets if places]
    return Scale(title, low - margin * span, high + margin * span, [*typed, *rounded])


def names_in_a_row(title: str, names: Sequence[str], margin: float = 0.6) -> Scale:
    """Places one apart, from 0."""
    return Scale(title, -margin, len(names) - 1 + margin, [list(map(Tick, range(len(names)), names))], named=True)


def numbers_in_a_row(title: str, numbers: Sequence[float], texts: Sequence[str] = (), margin: float = 0.6) -> Scale:
    """Places one apart, whatever the numbers. Where ticks must thin out, round numbers keep theirs."""
    count, gap = len(numbers), numbers[1] - numbers[0] if len(numbers) > 1 else 1
    strides = {1, 2, 5, *(max(1, round(round_step(count, most))) for most in (20, 10, 5, 2))}
    ticks = []
    for stride in sorted(stride for stride in strides if count / stride <= _MOST_TICKS):
        first = next((at for at in range(min(stride, count)) if _is_whole(numbers[at] / (stride * gap))), 0)
        ticks.append([Tick(at, texts[at] if texts else PLAIN.text(numbers[at])) for at in range(first, count, stride)])
    return Scale(title, -margin, count - 1 + margin, ticks)


def _is_whole(number: float) -> bool:
    return abs(number - round(number)) < 1e-9
