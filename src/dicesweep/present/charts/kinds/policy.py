"""The best option of a choice, over two of the things that it depends on."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dicesweep.common import limits
from dicesweep.common.writing import listed
from dicesweep.config.grid.grid import Axis, Block, Grid
from dicesweep.config.plots.read_where import matching
from dicesweep.config.study.plot import Plot
from dicesweep.config.study.study import POLICY, Study
from dicesweep.config.words import Words, name_in_words
from dicesweep.present.charts import colours
from dicesweep.present.charts.chart import Chart
from dicesweep.present.charts.kinds.tiles import OptionTiles
from dicesweep.present.charts.points import Points, levels_among
from dicesweep.present.charts.slots import Slots
from dicesweep.results.tables import layout

DEPENDS = "depends"


def describe_policy(study: Study, plot: Plot, folder: Path) -> Chart:
    table = _situations(study, plot, folder)
    # A name that turned out to matter to no choice has no column, or an empty one.
    used = {
        slot: name
        for slot, name in plot.slots.items()
        if name in table.column_names and table[name].null_count < len(table)
    }
    table = table.select([*dict.fromkeys([*used.values(), "choice", "best"])]).drop_null()
    title, subtitle = plot.title or study.heading, _subtitle(study, plot, table)
    if not len(table):
        return Chart(title, subtitle, "No such situation can arise.", "tiles", [])
    squares = table.group_by(sorted(set(used.values())), use_threads=False).aggregate([("best", "min_max")])
    axes = {name: _axis(study, name, squares[name]) for name in used.values()}
    for name, axis in axes.items():
        if len(axis) > limits.NAMED_MARKS and isinstance(axis.shown[0], str):
            too_many = f"{name} has {len(axis):,} values, too many to draw. Keep fewer with `where`."
            return Chart(title, subtitle, too_many, "tiles", [])
    first, last = (pc.struct_field(squares["best_min_max"], end).to_numpy() for end in ("min", "max"))
    picks = np.where(first == last, first, DEPENDS)
    levels = {slot: levels_among(squares[name], pa.array(axes[name].shown)) for slot, name in used.items()}
    # The names stand in for a study's axes, and are worded and laid out like them.
    by_names = replace(study, grid=Grid([Block(axes)], study.recipe.model))
    slots = Slots(by_names, replace(plot, slots=used, where={}), Points(levels | {"exact": np.zeros(len(picks))}))
    caption = "Best play is exact."
    if len(picks) < math.prod(map(len, axes.values())):
        caption += " A blank is a situation that cannot arise."
    if DEPENDS in picks:
        caption += " Grey depends on something that is not shown."
    return replace(OptionTiles(slots, "y", _palette(set(picks), plot), picks).describe(caption), subtitle=subtitle)


def _situations(study: Study, plot: Plot, folder: Path) -> pa.Table:
    """The rows of the policy table that `where` keeps."""
    with pq.ParquetFile(folder / f"{POLICY}.parquet") as file:
        wanted = {*plot.slots.values(), *plot.where, *plot.situations, "choice", "best"}
        table = file.read([name for name in file.schema_arrow.names if name in wanted], use_threads=False)
    for name, levels in plot.where.items():
        table = table.filter(pc.is_in(table[name], layout.levels_of(study.grid, name).take(list(levels))))
    for name in set(plot.situations) & set(table.column_names):
        kept = matching(plot.situations[name], pc.unique(table[name]).drop_null().to_pylist())
        # A choice that does not depend on the name holds for all its values.
        table = table.filter(pc.is_in(table[name], pa.array([*kept, None], table[name].type)))
    return table


def _axis(study: Study, name: str, column: pa.Array) -> Axis:
    present = set(pc.unique(column).to_pylist())
    if own := study.grid.columns.get(name):
        return own.only([level for level, shown in enumerate(own.shown) if shown in present])
    shown = tuple(sorted(present, key=lambda value: _in_order(str(value))))
    return Axis(shown, shown)


def _in_order(text: str) -> list[tuple[bool, int, str]]:
    """Numbers and hands go by their size, before words."""
    return [(False, int(part), "") if part.lstrip("-").isdecimal() else (True, 0, part) for part in text.split()]


def _palette(picks: set[str], plot: Plot) -> dict[str, str]:
    options = sorted(picks - {DEPENDS}, key=_in_order)
    usual = colours.for_series(len(options), ordered=all(option.lstrip("-").isdecimal() for option in options))
    palette = {
        option: plot.option_colors.get(option.lower()) or plot.colors.get(place, colour)
        for place, (option, colour) in enumerate(zip(options, usual, strict=True))
    }
    return palette | ({DEPENDS: colours.GREY_TILE} if DEPENDS in picks else {})


def _subtitle(study: Study, plot: Plot, table: pa.Table) -> str:
    choices = listed([f"“{name_in_words(name)}”" for name in pc.unique(table["choice"]).to_pylist()])
    held = {name: study.grid.columns[name].shown[at[0]] for name, at in plot.where.items() if len(at) == 1}
    kept = [
        f"{name_in_words(name)} = {' or '.join(texts)}" for name, texts in plot.situations.items() if name != "choice"
    ]
    return ", ".join(filter(None, [choices and f"The best option for {choices}", Words(study).describe(held), *kept]))
