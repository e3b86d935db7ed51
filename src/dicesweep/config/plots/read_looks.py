"""Reads how a plot looks: its colours, its limits and its reference lines."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from dicesweep.common.errors import ConfigError, quote, unknown
from dicesweep.common.text import is_number, keyword, plain
from dicesweep.common.writing import counted
from dicesweep.config.plots.read_where import items, read_levels
from dicesweep.config.study.plot import OUTPUT, Plot
from dicesweep.config.study.study import Study
from dicesweep.language.rules.outputs import mixes_units
from dicesweep.models.kinds import Typed, scalar

_LARGEST = 1e100


def with_looks(plot: Plot, entries: Mapping[str, Typed], study: Study) -> Plot:
    readers: dict[str, Callable[[Typed, Plot, Study], Any]] = {
        "colors": _read_colours,
        "y_range": _read_y_range,
        "lines": _read_lines,
    }
    for key in (key for key in readers if key in entries):
        try:
            plot = replace(plot, **{key: readers[key](entries[key], plot, study)})
        except ConfigError as error:
            raise ConfigError(f"{key}: {error.message}") from None
    return plot


def read_colour(typed: Typed) -> str:
    from PIL import ImageColor  # few configs name a colour

    if isinstance(typed, str) and not typed.strip():
        raise ConfigError("a colour is missing. YAML takes # for a comment, so put it in quotes: '#c0392b'.")
    text = keyword(scalar(typed)).replace(" ", "")
    text = f"#{text}" if re.fullmatch("[0-9a-f]{6}", text) else text
    if text not in ImageColor.colormap and not re.fullmatch("#([0-9a-f]{3}){1,2}", text):
        hint = "Use a name that web pages know, such as crimson or steelblue, or '#rrggbb'."
        raise ConfigError(f"{quote(str(typed))} is not a colour. {hint}")
    return "#" + bytes(ImageColor.getrgb(text)).hex()


def _coloured_by(plot: Plot, study: Study) -> str | None:
    """The axis whose values the colours tell apart."""
    if plot.find and not plot.finds_a_number(study.grid):
        return plot.find.vary[0]
    return plot.slots.get("color")


def _read_colours(typed: Typed, plot: Plot, study: Study) -> dict[int, str]:
    name = _coloured_by(plot, study)
    if isinstance(typed, dict):
        if name is None:
            raise ConfigError("no values are told apart by colour here. Give just the colours, as in `colors: [teal]`.")
        return {
            level: read_colour(colour)
            for key, colour in typed.items()
            for level in _levels_named(key, name, plot, study)
        }
    colours = [read_colour(item) for item in (typed if isinstance(typed, list) and typed else [typed])]
    if name is None:
        return dict(enumerate(colours))
    levels = list(range(len(plot.outputs)) if name == OUTPUT else study.grid.levels_in(plot.where)[name])
    if name != OUTPUT and study.grid.is_number(name):
        levels.sort(key=lambda level: float(study.grid.columns[name].shown[level] or 0))
    if len(colours) < len(levels):
        raise ConfigError(
            f"{counted(len(colours), 'colour')} cannot tell {len(levels):,} values of {name} apart. "
            "List more, or colour just some with `value: colour` lines."
        )
    return dict(zip(levels, colours, strict=False))


def _levels_named(key: str, name: str, plot: Plot, study: Study) -> list[int]:
    if name != OUTPUT:
        return read_levels(name, key, study)
    names = [output.name for output in plot.outputs]
    if levels := [level for level, known in enumerate(names) if keyword(known) == keyword(key)]:
        return levels
    raise ConfigError(unknown("metric", key, names))


def _read_height(typed: str, plot: Plot, study: Study) -> float:
    """Read a place on the plot's scale, such as an end of `y_range` or the height of a reference line."""
    if plot.find and not (plot.finds_a_number(study.grid) and "x" in plot.slots):
        raise ConfigError("this plot has no scale of the values found, so leave this key out.")
    if plot.kind != "distribution" and mixes_units(plot.outputs):
        raise ConfigError("this plot has a scale for chances and one for means. Give each a plot of its own.")
    is_chance = plot.kind == "distribution" or any(output.is_chance for output in plot.outputs)
    text = plain(typed).strip()
    digits, is_percent = text.removesuffix("%").strip(), text.endswith("%")
    if not is_number(digits) or abs(number := float(re.sub("[,_]", "", digits))) > _LARGEST:
        raise ConfigError(f"{quote(typed)} is not a number such as 12, 0.5 or 65%.")
    if is_percent and not is_chance:
        raise ConfigError(f"{quote(typed)} is a chance, but this plot shows none. Leave out the percent sign.")
    if is_chance and not is_percent and abs(number) > 1:
        raise ConfigError(f"this plot shows chances, so write {digits}%.")
    if plot.log_y and number <= 0:
        raise ConfigError(f"a log scale has no place for {text}. Use a number above 0.")
    return number / 100 if is_percent else number


def _read_y_range(typed: Typed, plot: Plot, study: Study) -> tuple[float, float]:
    ends = typed.split("..") if isinstance(typed, str) else items(typed)
    if len(ends) != 2:
        raise ConfigError("give where the scale starts and where it ends, as in `[0, 20]` or `[50%, 100%]`.")
    low, high = (_read_height(end, plot, study) for end in ends)
    if high - low <= 1e-12 * abs(high) + 1e-300:
        raise ConfigError(f"the scale must end above its start, and {ends[1]} is not above {ends[0]}.")
    return low, high


def _read_lines(typed: Typed, plot: Plot, study: Study) -> tuple[tuple[str, float], ...]:
    labelled = typed.items() if isinstance(typed, dict) else [("", item) for item in items(typed)]
    lines = tuple((str(label), _read_height(scalar(item), plot, study)) for label, item in labelled)
    if plot.y_range and not all(plot.y_range[0] <= height <= plot.y_range[1] for _, height in lines):
        raise ConfigError("a line lies outside `y_range`, so it would not be seen.")
    return lines
