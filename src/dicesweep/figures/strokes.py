"""The marks that several kinds of plot share: bars, lines and simulated points."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from dicesweep.arrays import Array
from dicesweep.config.study import Recipe
from dicesweep.figures import style
from dicesweep.figures.marks import Marks

_MOST_POINTS = 40
BAR_SPAN = 0.8


def caption(recipe: Recipe, shapes: str) -> str:
    """Says which marks are exact. `shapes` is "Lines" or "Bars"."""
    trials = f"{recipe.trials:,} simulated trials each, with 95% intervals"
    if not recipe.solve:
        return f"Not solved exactly: estimates from {trials}."
    return f"{shapes} are exact. Dots are {trials}." if recipe.trials else f"{shapes} are exact."


def simulated_points(
    axes: Axes, places: Array, marks: Marks, colour: Any, sideways: bool = False, log: bool = False
) -> None:
    rows = (marks["simulated"] > 0 if log else ~np.isnan(marks["simulated"])).nonzero()[0]
    if not len(rows):
        return
    if len(rows) > _MOST_POINTS:  # more would hide the exact values behind them
        rows = rows[np.linspace(0, len(rows) - 1, _MOST_POINTS).round().astype(int)]
    at, level = places[rows], marks["simulated"][rows]
    (axes.hlines if sideways else axes.vlines)(
        at, marks["low"][rows], marks["high"][rows], color=colour, linewidth=1, zorder=4
    )
    point = (level, at) if sideways else (at, level)
    axes.plot(
        *point, "o", markersize=3.4, color=colour, markerfacecolor="white", markeredgewidth=1, zorder=5, clip_on=False
    )


def line(axes: Axes, places: Array, heights: Array, colour: Any, drawstyle: str = "default") -> None:
    # A line through one point has no length, so a point with no neighbour gets a dash.
    known = np.pad(~np.isnan(heights), 1)
    alone = known[1:-1] & ~known[:-2] & ~known[2:]
    dash: dict[str, Any] = {"marker": "_", "markevery": alone, "markersize": 10, "markeredgewidth": 2}
    axes.plot(places, heights, color=colour, linewidth=2, drawstyle=drawstyle, zorder=3, **dash if alone.any() else {})


def bar_places(places: Array, series: int, of: int) -> Array:
    """Where one series's bars stand within their groups."""
    return places + (series - (of - 1) / 2) * BAR_SPAN / of


def bars(
    axes: Axes, places: Array, marks: Marks, colour: Any, of: int, sideways: bool = False, log: bool = False
) -> None:
    (axes.barh if sideways else axes.bar)(places, marks.best, 0.94 * BAR_SPAN / of, color=colour, linewidth=0, zorder=2)
    simulated_points(axes, places, marks, style.INK, sideways, log)


def label_bars(axes: Axes, places: Array, marks: Marks, words: Callable[[float], str], sideways: bool = False) -> None:
    """Write each value just past its bar, and past the interval on it."""
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
    for place, value, low, high in zip(places, marks.best, marks["low"], marks["high"], strict=True):
        end, sign = (np.fmin(value, low), -1) if value < 0 else (np.fmax(value, high), 1)
        alignment: dict[str, Any] = {"ha": "center", "va": "bottom" if sign > 0 else "top"}
        if sideways:
            alignment = {"ha": "left" if sign > 0 else "right", "va": "center"}
        spot, gap = ((end, place), (5 * sign, 0)) if sideways else ((place, end), (0, 4 * sign))
        axes.annotate(words(value), spot, gap, textcoords="offset points", size=8, zorder=6, bbox=backing, **alignment)


def named_ticks(axes: Axes, names: Sequence[str], length: float) -> float:
    """Text along the x axis: wrapped if that fits, else upright. Returns the extra height that it takes."""
    room = length / len(names) - 0.06
    if all(style.inches(word, 9) <= room for name in names for word in name.split()):
        wrapped = [style.wrap(name, room, 9, lines=6) for name in names]
        axes.set_xticks(range(len(names)), wrapped)
        return 0.15 * (max(text.count("\n") for text in wrapped))
    short = [style.wrap(name, 2.2, 9, lines=1) for name in names]
    axes.set_xticks(range(len(names)), short, rotation=90)
    return max(style.inches(text, 9) for text in short)


def thinned_ticks(axis: Axis, names: Sequence[str], length: float, upright: bool = False, first: float = 0) -> None:
    """Numbers at places one apart, from `first`: as many of them as fit along `length` inches."""
    room = 0.17 if upright else 0.04 + max(style.inches(name, 9) for name in (names[0], names[-1]))
    every = math.ceil(room * len(names) / length)
    axis.set_ticks(first + np.arange(0, len(names), every), names[::every])
