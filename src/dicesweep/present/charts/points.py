"""The rows of a table that a plot shows, as points sorted into its slots."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dicesweep.common.arrays import Array, row_keys
from dicesweep.config.grid.grid import Grid
from dicesweep.config.study.answers import FIND_COLUMN, FOUND
from dicesweep.config.study.plot import OUTPUT, Plot
from dicesweep.config.study.study import Study
from dicesweep.results import statistics
from dicesweep.results.tables import layout


@dataclass(frozen=True)
class Points:
    """Columns of equal length: a level for each slot, then `exact`, `simulated`, `low` and `high` (NaN if not
    computed), and `baseline` for a metric or `value` for a variable."""

    columns: Mapping[str, Array]

    def __len__(self) -> int:
        return len(self.columns["exact"])

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    def take(self, rows: Array) -> Points:
        return Points({name: column[rows] for name, column in self.columns.items()})

    def at(self, slot: str, level: int | None) -> Points:
        return self if level is None else self.take(self[slot] == level)

    def levels(self, slot: str) -> list[int]:
        return [int(level) for level in np.unique(self[slot])] if slot in self.columns else []

    @property
    def best(self) -> Array:
        """Exact values, or simulated ones where the study was not solved."""
        return np.where(np.isnan(self["exact"]), self["simulated"], self["exact"])

    @property
    def is_flat(self) -> bool:
        """Whether there are several, all of one value."""
        values = self.best
        return len(values) > 1 and bool(np.allclose(values, values[0], rtol=1e-12, atol=0))


def levels_in_order(grid: Grid, name: str) -> pa.Array:
    """An axis's values as they are read: numbers ascending, and others as they were typed."""
    known = layout.levels_of(grid, name)
    return known.sort() if grid.is_number(name) else known


def evenly_spaced(count: int, most: int) -> Array:
    """At most so many of `count` rows, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def levels_among(column: pa.Array, values: pa.Array) -> Array:
    """Where each entry stands among the values, or -1."""
    return pc.index_in(column, values).fill_null(-1).to_numpy()


def _are_kept(levels: Mapping[str, Array], plot: Plot, count: int) -> Array:
    kept = np.ones(count, bool)
    for name, wanted in plot.where.items():
        kept &= np.isin(levels[name], wanted)
    return kept


def _selected_rows(study: Study, plot: Plot, path: Path, output_column: str, numbers: list[str]) -> dict[str, Array]:
    """Reads in batches, so a plot of a few cells of a huge study takes little memory."""
    axes = [name for name in dict.fromkeys([*plot.slots.values(), *plot.where]) if name != OUTPUT]
    known = {name: layout.levels_of(study.grid, name) for name in axes}
    known[OUTPUT] = pa.array([output.name for output in plot.outputs])
    parts: list[dict[str, Array]] = []
    with pq.ParquetFile(path) as file:
        columns = [*axes, output_column, *numbers]
        empty = pa.RecordBatch.from_pylist([], file.schema_arrow).select(columns)
        for batch in chain([empty], file.iter_batches(262_144, columns=columns, use_threads=False)):
            levels = {
                name: levels_among(batch[output_column if name == OUTPUT else name], values)
                for name, values in known.items()
            }
            kept = (levels[OUTPUT] >= 0) & _are_kept(levels, plot, len(batch))
            part = {slot: levels[name] for slot, name in plot.slots.items()} | {"output": levels[OUTPUT]}
            part |= {name: batch[name].to_numpy(zero_copy_only=False) for name in numbers}
            parts.append({name: column[kept] for name, column in part.items()})
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def metric_points(study: Study, plot: Plot, folder: Path) -> Points:
    numbers = ["exact", "simulated", "ci_low", "ci_high", "baseline", "delta"]
    rows = _selected_rows(study, plot, folder / "summary.parquet", "metric", numbers)
    rows["low"], rows["high"] = rows.pop("ci_low"), rows.pop("ci_high")
    if plot.show == "delta":
        rows |= {name: rows[name] - rows["baseline"] for name in ("simulated", "low", "high", "baseline")}
        rows["exact"] = rows["delta"]
    for end, metric in zip(("band_low", "band_high"), plot.band, strict=False):
        rows[end] = metric_points(study, replace(plot, outputs=(metric,), band=()), folder).best
    return Points(rows)


def found_points(study: Study, plot: Plot, folder: Path) -> Points:
    """A point per answer, with a level of each varied axis as `found <axis>`. `exact` is the first one's number."""
    assert plot.find
    with pq.ParquetFile(folder / f"{FOUND}.parquet") as file:
        table = file.read([FIND_COLUMN, "metric", *study.grid.columns], use_threads=False)
    first_metric = pc.equal(table["metric"], study.metrics[0].name).fill_null(True)  # null: nothing was found
    table = table.filter(pc.and_(pc.equal(table[FIND_COLUMN], plot.find.name), first_metric))
    levels = {name: levels_among(table[name], layout.levels_of(study.grid, name)) for name in study.grid.columns}
    varied, nothing = plot.find.vary[0], np.full(len(table), np.nan)
    numbers = table[varied].to_numpy().astype(float) if study.grid.is_number(varied) else levels[varied]
    columns = {slot: levels[name] for slot, name in plot.slots.items()}
    columns |= {f"found {name}": levels[name] for name in plot.find.vary}
    columns |= {"exact": np.where(table["metric"].is_valid().to_numpy(), numbers, nothing), "simulated": nothing}
    return Points(columns).take(_are_kept(levels, plot, len(table)))


def variable_points(study: Study, plot: Plot, folder: Path) -> Points:
    """Sorted by series, then value. `chance` is each value's own, whatever the plot shows."""
    numbers = ["value", "exact", "at_least", "at_most", "observed", "simulated"]
    rows = _selected_rows(study, plot, folder / "distribution.parquet", "variable", numbers)
    series = row_keys([rows[slot] for slot in plot.slots], len(rows["value"]))
    order = np.lexsort([rows["value"], series])
    rows = {name: column[order] for name, column in rows.items()}
    rows["series"] = series[order]
    rows["chance"] = np.where(np.isnan(rows["exact"]), rows["simulated"], rows["exact"])
    sizes = np.unique(series, return_counts=True)[1]
    onwards, up_to = statistics.tails(rows["observed"].astype(float), sizes)
    # A measure with a condition counts only the trials in which that held.
    is_conditional = np.array([output.conditional for output in plot.outputs])[rows["output"]]
    trials = np.fmax(1, np.where(is_conditional, onwards + up_to - rows["observed"], study.recipe.trials))
    rows["trials"] = trials
    if plot.show != "value":
        rows["exact"], rows["simulated"] = rows[plot.show], (onwards if plot.show == "at_least" else up_to) / trials
    rows["low"], rows["high"] = statistics.wilson_interval(rows["simulated"], trials)
    points = Points(rows)
    if not plot.values:
        return points
    values = rows["value"]
    kept = [
        (values >= span.start) & (values < span.stop) & ((values - span.start) % span.step == 0) for span in plot.values
    ]
    return points.take(np.any(kept, axis=0))
