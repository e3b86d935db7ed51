"""Checks that a plot can be drawn, so that none fails for its spec after the computing is done."""

from collections.abc import Mapping, Sequence

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.config.grid.grid import Grid
from dicesweep.config.study.plot import OUTPUT, Plot
from dicesweep.config.study.study import Recipe, Study
from dicesweep.language.rules.outputs import mixes_units


def _slot_sizes(plot: Plot, levels: Mapping[str, Sequence[int]]) -> dict[str, int]:
    return {slot: len(plot.outputs if name == OUTPUT else levels[name]) for slot, name in plot.slots.items()}


def check_plot(plot: Plot, study: Study) -> None:
    _check_show(plot, study.recipe)
    _check_units(plot)
    _check_cells(plot, study.grid)


def check_panels(panels: int) -> None:
    if panels > limits.PANELS:
        raise ConfigError(f"{panels:,} panels are past the limit of {limits.PANELS}. Keep fewer values with `where`.")


def _check_units(plot: Plot) -> None:
    if plot.kind == "stacked" and (means := [output.name for output in plot.outputs if not output.is_chance]):
        raise ConfigError(f"only chances can be stacked, and {quote(means[0])} is not one. Use `kind: bar`.")
    if plot.band and (len(plot.outputs) > 1 or mixes_units([*plot.outputs, *plot.band])):
        raise ConfigError("a `band` goes around one metric in `y`, and all three must be chances, or none of them.")
    slot_of_outputs = next((slot for slot, name in plot.slots.items() if name == OUTPUT), None)
    if (
        plot.kind != "distribution"
        and mixes_units(plot.outputs)
        and (plot.kind == "heatmap" or slot_of_outputs not in ("row", "col"))
    ):
        raise ConfigError(
            "a chance and a mean cannot share one scale. Give each a plot, or a panel with `row: metric`."
        )


def _check_cells(plot: Plot, grid: Grid) -> None:
    if plot.kind == "heatmap" and OUTPUT in (plot.slots["x"], plot.slots["y"]):
        raise ConfigError("a heatmap's `x` and `y` are axes of the grid.")
    levels = grid.levels_in(plot.where)
    if not all(levels.values()):
        raise ConfigError("`where` keeps no cell of the grid.")
    if clashes := grid.untold_apart(plot.where, plot.axes_shown):
        name = clashes[0]
        free = "`col` or `row`" if plot.kind in ("heatmap", "stacked", "joint") else "`color`, `col` or `row`"
        free = f"`x`, {free}" if "x" not in plot.slots and plot.kind not in ("distribution", "joint") else free
        raise ConfigError(
            f"cells that differ in {' and '.join(clashes)} would land on the same mark. Show it with {free}, "
            f"or keep one value: `where: {{{name}: {grid.columns[name].shown[levels[name][0]]}}}`."
        )
    sizes = _slot_sizes(plot, levels)
    check_panels(sizes.get("col", 1) * sizes.get("row", 1))
    if sizes.get("color", 1) > limits.COLOURS:
        raise ConfigError(
            f"{sizes['color']:,} colours are past the limit of {limits.COLOURS}. Keep fewer with `where`."
        )
    has_bars = plot.kind in ("bar", "stacked")
    for slot in ("x", "y"):
        name = plot.slots.get(slot, OUTPUT)
        if sizes.get(slot, 0) > limits.NAMED_MARKS and (has_bars or name == OUTPUT or not grid.is_number(name)):
            raise ConfigError(
                f"{sizes[slot]:,} values of {name} are past the limit of {limits.NAMED_MARKS}. Use `where`."
            )


def _check_show(plot: Plot, recipe: Recipe) -> None:
    fits = ("value", "at_least", "at_most") if plot.kind == "distribution" else ("value", "delta")
    if plot.show not in fits:
        raise ConfigError(f"a {plot.kind} plot cannot show {plot.show}. It can show: {', '.join(fits)}.")
    if plot.show == "delta" and not (recipe.baseline and recipe.solve):
        raise ConfigError("`show: delta` compares exact values, so the study needs a `baseline`, and must be solved.")
    if plot.log_y and (plot.kind == "heatmap" or plot.show == "delta"):
        raise ConfigError("`log_y` suits neither a heatmap nor `show: delta`. Remove it.")
