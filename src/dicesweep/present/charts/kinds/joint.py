"""The chance of each pair of values of two measures, as colour."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from dicesweep.common.arrays import Array
from dicesweep.config.grid.grid import Axis, Block, Grid
from dicesweep.config.study.plot import Plot
from dicesweep.config.study.study import JOINT, Study
from dicesweep.config.words import Words
from dicesweep.language.rules.outputs import Output
from dicesweep.present.charts.chart import Chart
from dicesweep.present.charts.kinds.heatmap import Heatmap
from dicesweep.present.charts.points import Points, levels_among
from dicesweep.present.charts.slots import Slots
from dicesweep.results import statistics
from dicesweep.results.tables import layout

_FEW_VALUES = 20  # so many are all shown, however rare
_THIN_TAIL = 1e-3
_CHANCE = Output("chance", "chance", "chance")


def describe_joint(study: Study, plot: Plot, folder: Path) -> Chart:
    (joint,), grid = plot.outputs, study.grid
    kept = [(name, "in", layout.levels_of(grid, name).take(list(levels))) for name, levels in plot.where.items()]
    table = pq.read_table(folder / f"{JOINT}.parquet", filters=[(JOINT, "=", joint.name), *kept], use_threads=False)
    exact, simulated = (table[name].to_numpy() for name in ("exact", "simulated"))
    low, high = statistics.wilson_interval(simulated, max(1, study.recipe.trials))
    columns = {"exact": exact, "simulated": simulated, "low": low, "high": high, "output": np.zeros(len(table), int)}
    columns |= {slot: levels_among(table[name], layout.levels_of(grid, name)) for slot, name in plot.slots.items()}
    points = Points(columns | {"x": table["first_value"].to_numpy(), "y": table["second_value"].to_numpy()})
    points = points.take(_short_of_thin_tails(points, "x") & _short_of_thin_tails(points, "y"))

    # The measures stand in for axes of the study, and are worded and laid out like them.
    axes, slots, columns = {name: grid.columns[name] for name in plot.slots.values()}, dict(plot.slots), {}
    for slot, member in zip("xy", joint.members, strict=True):
        slots[slot] = member.name + "_" * (member.name in axes)
        values, columns[slot] = np.unique(points[slot], return_inverse=True)
        shown = tuple(("no", "yes")[value] if member.is_chance else value for value in values.tolist())
        axes[slots[slot]] = Axis(shown, shown)
    by_measures = replace(study, grid=Grid([Block(axes)], study.recipe.model))
    as_heatmap = replace(plot, kind="heatmap", outputs=(_CHANCE,), slots=slots, where={})
    chart = Heatmap(Slots(by_measures, as_heatmap, Points({**points.columns, **columns}))).describe()

    caption = f"{chart.caption} A blank is a pair that {'cannot happen' if study.recipe.solve else 'never came up'}."
    caption += " The rarest values are left out." if len(points) < len(table) else ""
    held = {name: grid.columns[name].shown[at[0]] for name, at in grid.levels_in(plot.where).items() if len(at) == 1}
    return replace(chart, subtitle=Words(study).describe(held), caption=caption)


def _short_of_thin_tails(points: Points, slot: str) -> Array:
    """Which points to draw, going by one measure's values. An exploding die would fill the plot with blanks."""
    values, which = np.unique(points[slot], return_inverse=True)
    if len(values) <= _FEW_VALUES:
        return np.ones(len(points), bool)
    chances = np.bincount(which, points.best)
    return np.asarray((np.minimum(chances.cumsum(), chances[::-1].cumsum()[::-1]) > _THIN_TAIL)[which])
