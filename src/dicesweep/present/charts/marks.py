"""What can be drawn in a panel. Places are in the units of its scales, and NaN leaves a gap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.present.charts.points import Points, evenly_spaced

BAR_SPAN = 0.8  # of the distance between two places, for all the bars of a group
THIN = 1.5
_MOST_DOTS = 40  # more would hide the exact values behind them


@dataclass(frozen=True)
class Curve:
    colour: str
    x: Array
    y: Array
    dashed: bool = False
    width: float = 2.0  # in points


@dataclass(frozen=True)
class Band:
    colour: str
    x: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Bars:
    colour: str
    x: Array
    width: float
    base: Array
    y: Array
    labels: Sequence[str] = ()
    tips: Array | None = None  # a label stands beyond this, clear of the interval. None: inside its bar


@dataclass(frozen=True)
class Dots:
    """Simulated values, with their intervals."""

    colour: str
    x: Array
    y: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Spots:
    """Values that no line joins, or that must stand out on one."""

    colour: str
    x: Array
    y: Array
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Guideline:
    """A line right across the panel."""

    colour: str
    y: float
    label: str = ""
    dashed: bool = False


@dataclass(frozen=True)
class Tiles:
    """A tile around each whole-number place, by row and then column."""

    palette: Sequence[str]
    shades: Array  # places in the palette, or -1 for no tile
    labels: Sequence[Sequence[str]] = ()
    parted: bool = False  # by thin gaps, as neighbours are often of one colour


Mark = Curve | Band | Bars | Dots | Spots | Guideline | Tiles


def line_through(colour: str, x: Array, y: Array) -> list[Mark]:
    """A line through one point has no length, so a point with no neighbour gets a spot."""
    known = np.pad(~np.isnan(y), 1)
    alone = known[1:-1] & ~known[:-2] & ~known[2:]
    return [Curve(colour, x, y), Spots(colour, x[alone], y[alone])] if alone.any() else [Curve(colour, x, y)]


def simulated_dots(colour: str, x: Array, points: Points, log: bool) -> list[Mark]:
    rows = (points["simulated"] > 0 if log else ~np.isnan(points["simulated"])).nonzero()[0]
    rows = rows[evenly_spaced(len(rows), _MOST_DOTS)]
    return [Dots(colour, x[rows], *(points[name][rows] for name in ("simulated", "low", "high")))] if len(rows) else []


def bar_places(x: Array, series: int, of: int) -> Array:
    """Where one series's bars stand within their groups."""
    return x + (series - (of - 1) / 2) * BAR_SPAN / of


def bars_from_zero(colour: str, x: Array, points: Points, of: int, labels: Sequence[str], dotted: bool) -> Bars:
    y = points.best
    shown = np.array([y, points["simulated"], points["low"], points["high"]] if dotted else [y])
    lowest: Array = np.fmin.reduce(shown)
    highest: Array = np.fmax.reduce(shown)
    tips = np.where(y < 0, lowest, highest)
    return Bars(colour, x, 0.94 * BAR_SPAN / of, np.zeros(len(x)), y, labels, tips)


def strokes(colour: str, x: Array, y: Array, *, dashed: bool = False) -> Curve:
    """Separate strokes. Each row of `x` and `y` holds the two ends of one."""
    gap = np.full((len(x), 1), np.nan)
    return Curve(colour, np.hstack([x, gap]).ravel(), np.hstack([y, gap]).ravel(), dashed, THIN)


def border(colour: str, table: Array, level: float) -> Curve:
    """Between the tiles that are above a level and those that are not."""
    above, known = table > level, ~np.isnan(table)
    wall_y, wall_x = ((above[:, 1:] != above[:, :-1]) & known[:, 1:] & known[:, :-1]).nonzero()
    floor_y, floor_x = ((above[1:] != above[:-1]) & known[1:] & known[:-1]).nonzero()
    edge, side = np.array([0.5, 0.5]), np.array([-0.5, 0.5])
    x = np.vstack([wall_x[:, None] + edge, floor_x[:, None] + side])
    y = np.vstack([wall_y[:, None] + side, floor_y[:, None] + edge])
    return strokes(colour, x, y)
