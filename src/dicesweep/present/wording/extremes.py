"""A metric's highest and lowest values, and its largest moves from the baseline, read a batch of rows at a time."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dicesweep.common.arrays import Array
from dicesweep.common.limits import ROUNDING
from dicesweep.config.study.study import Study
from dicesweep.config.words import Words, change_unit, metric_change, metric_estimate, metric_value
from dicesweep.language.rules.outputs import Output

Row = dict[str, Any]
FEW_CASES = 16  # so few are shown as a table
_MOST_KEPT = 2_000  # a study of more cells than this is not searched for its distinct cases


@dataclass
class Extreme:
    """The highest value, or with a `sign` of -1 the lowest, and what the cases that tie for it have in common."""

    column: str
    sign: int
    is_chance: bool = False
    count: int = 0  # of the cells that have it
    row: Row = field(default_factory=dict)  # the first of them
    shared: Row = field(default_factory=dict)  # the settings that all of them have

    @property
    def value(self) -> float:
        return self.row[self.column]

    def _ties(self, values: Array | float, best: float) -> Array:
        is_certain = self.is_chance and best == 1  # nothing that can fail ties with that
        return np.abs(values - best) <= (0 if is_certain else ROUNDING * abs(best))

    def add(self, batch: pa.RecordBatch, axes: Sequence[str]) -> None:
        values = batch[self.column].to_numpy(zero_copy_only=False)
        if np.isnan(values).all():
            return
        best = self.sign * float(np.nanmax(self.sign * values))
        if self.row and self.sign * best > self.sign * self.value and not self._ties(self.value, best):
            self.count, self.row = 0, {}
        tied = batch.filter(self._ties(values, self.value if self.row else best))
        if len(tied):
            shared = {name: tied[name][0].as_py() for name in axes if len(pc.unique(tied[name])) == 1}
            self.shared = dict(item for item in shared.items() if not self.row or item in self.shared.items())
            self.row = self.row or tied.slice(0, 1).to_pylist()[0]
            self.count += len(tied)


class Extremes:
    def __init__(self, words: Words, metric: Output, most_cases: int) -> None:
        self.most_cases = most_cases  # that count as few
        self.words, self.metric, self.axes = words, metric, words.axes_of(metric)
        self.column = "exact" if words.study.recipe.solve else "simulated"
        self.highest, self.lowest = (Extreme(self.column, sign, metric.is_chance) for sign in (1, -1))
        self.rise, self.fall = Extreme("delta", 1), Extreme("delta", -1)
        self.blanks = 0
        self.is_whole = metric.derived and not metric.is_chance  # in every cell so far, as a median is
        self._cases: dict[tuple[Any, ...], Row] = {}

    def add(self, batch: pa.RecordBatch) -> None:
        for extreme in (self.highest, self.lowest, self.rise, self.fall):
            extreme.add(batch, self.axes)
        self.blanks += batch[self.column].null_count
        values = batch[self.column].drop_null().to_numpy()
        self.is_whole &= bool(((values == values.round()) & (np.abs(values) < 1e13)).all())
        may_be_few = self.words.grid.size <= (self.most_cases if self.axes == self.words.telling_axes else _MOST_KEPT)
        for row in batch.to_pylist() if may_be_few else ():
            self._cases.setdefault(tuple(row[name] for name in self.axes), row)

    def cases(self) -> list[Row]:
        """Gives a row for each case, in the grid's order, if they are few. Otherwise it gives none."""
        return list(self._cases.values()) if len(self._cases) <= self.most_cases else []

    @property
    def is_flat(self) -> bool:
        if not self.highest.row:
            return True
        return abs(self.highest.value - self.lowest.value) <= ROUNDING * abs(self.highest.value)

    def case(self, row: Row) -> str:
        return self.words.describe({name: row[name] for name in self.axes})

    def value_of(self, row: Row, column: str) -> str:
        if (value := row[column]) is None:
            return "no value"
        is_whole = self.is_whole and value.is_integer()
        return f"{value + 0:,.0f}".replace("-", "−") if is_whole else metric_value(self.metric, value)

    def worded(self, row: Row) -> str:
        value = row[self.column]
        if self.column == "exact" or value is None:
            return self.value_of(row, self.column)
        low, high = (np.nan if row[end] is None else row[end] for end in ("ci_low", "ci_high"))
        text = metric_estimate(self.metric, value, low, high, self.words.study.recipe.trials)
        return text if text.startswith(("≈", "every")) else f"about {text}"

    def only_value(self) -> str:
        """Words a metric that is flat."""
        row = self.lowest.row  # as only the highest may be certain
        value = self.worded(row) + " of the rounds" * (self.metric.in_long_run and self.metric.is_chance)
        if self.axes:
            return f"{value} in every case{' that has a value' if self.blanks else ''}"
        if not row["delta"]:
            return value + ("" if row["delta"] is None else ", the same as the baseline")
        size = metric_change(self.metric, row["delta"]) + change_unit(self.metric)
        return f"{value}, {'up' if row['delta'] > 0 else 'down'} {size} from {self.value_of(row, 'baseline')}"

    def _where(self, extreme: Extreme) -> str:
        """Where a tie takes in every cell with some settings, those say it all."""
        grid, shared = self.words.grid, extreme.shared
        is_whole_slice = extreme.count == math.prod(len(grid.columns[n]) for n in grid.varying if n not in shared)
        if len(shared) == len(self.axes) or (is_whole_slice and shared):
            return self.words.describe(shared)
        return f"{self.case(extreme.row)}, among others"

    def span(self) -> str:
        ends = (f"{self.worded(end.row)} ({self._where(end)})" for end in (self.lowest, self.highest))
        return "from {} to {}".format(*ends)

    def largest_moves(self) -> Iterator[str]:
        for name, end in (("rise", self.rise), ("fall", self.fall)):
            if end.row and end.sign * end.value > 0:
                size = metric_change(self.metric, end.value) + change_unit(self.metric)
                yield f"The largest {name} from {self.words.baseline()} is {size} ({self._where(end)})."


def extremes_of(
    study: Study, summary: Path, metrics: Sequence[Output], most_cases: int = FEW_CASES
) -> Mapping[str, Extremes]:
    """Gives them by the metric's name. The table itself may not fit in memory."""
    words = Words(study)
    found = {metric.name: Extremes(words, metric, most_cases) for metric in metrics}
    columns = [
        *study.grid.columns,
        "metric",
        "exact",
        "exact_sd",
        "simulated",
        "ci_low",
        "ci_high",
        "baseline",
        "delta",
    ]
    with pq.ParquetFile(summary) as file:
        for batch in file.iter_batches(262_144, columns=columns, use_threads=False):
            for name, extremes in found.items():
                extremes.add(batch.filter(pc.equal(batch["metric"], name)))
    return found
