"""A metric's highest and lowest values, with their ties, and its largest moves from the baseline."""

from collections.abc import Iterator, Mapping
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
FEW_CELLS = 16  # a study this small has every move listed
_MOST_NAMED = 3


@dataclass
class Extreme:
    """The cells that share the highest value, or with a `sign` of -1 the lowest. It is fed a batch at a time."""

    column: str
    sign: int
    is_chance: bool = False
    count: int = 0
    rows: list[Row] = field(default_factory=list)  # the first few
    shared: Row = field(default_factory=dict)  # the settings that all of them have

    @property
    def value(self) -> float:
        return self.rows[0][self.column]

    def _ties(self, values: Array | float, best: float) -> Array:
        is_certain = self.is_chance and best == 1  # nothing that can fail ties with that
        return np.abs(values - best) <= (0 if is_certain else ROUNDING * abs(best))

    def add(self, batch: pa.RecordBatch, axes: list[str]) -> None:
        values = batch[self.column].to_numpy(zero_copy_only=False)
        if np.isnan(values).all():
            return
        best = self.sign * float(np.nanmax(self.sign * values))
        if self.rows and self.sign * best > self.sign * self.value and not self._ties(self.value, best):
            self.count, self.rows = 0, []
        tied = batch.filter(self._ties(values, self.value if self.rows else best))
        if len(tied):
            shared = {name: tied[name][0].as_py() for name in axes if len(pc.unique(tied[name])) == 1}
            self.shared = dict(item for item in shared.items() if not self.rows or item in self.shared.items())
            self.rows += tied.slice(0, _MOST_NAMED - len(self.rows)).to_pylist()
            self.count += len(tied)

    def cases(self, words: Words) -> str:
        if self.count <= _MOST_NAMED:
            names = list(dict.fromkeys(map(words.cell, self.rows)))  # two cells may read alike
            return names[0] if len(names) == 1 else f"a tie: {'; '.join(names)}"
        if shared := words.describe(self.shared):
            return f"{self.count:,} cases tie, all with {shared}"
        return f"{self.count:,} cases tie, among them {words.cell(self.rows[0])}"


class Extremes:
    def __init__(self, words: Words, metric: Output) -> None:
        self.words, self.metric = words, metric
        self.column = "exact" if words.study.recipe.solve else "simulated"
        self.highest, self.lowest = (Extreme(self.column, sign, metric.is_chance) for sign in (1, -1))
        self.rise, self.fall = Extreme("delta", 1), Extreme("delta", -1)
        self.rows: list[Row] = []  # all of them, if they are few
        self.blanks = 0

    def add(self, batch: pa.RecordBatch) -> None:
        for extreme in (self.highest, self.lowest, self.rise, self.fall):
            extreme.add(batch, self.words.telling_axes)
        self.blanks += batch[self.column].null_count
        if self.words.grid.size <= FEW_CELLS:
            self.rows += batch.to_pylist()

    @property
    def is_flat(self) -> bool:
        if not self.highest.rows:
            return True
        return abs(self.highest.value - self.lowest.value) <= ROUNDING * abs(self.highest.value)

    def worded(self, row: Row) -> str:
        value = row[self.column]
        if self.column == "exact":
            return metric_value(self.metric, value)
        low, high = (np.nan if row[end] is None else row[end] for end in ("ci_low", "ci_high"))
        text = metric_estimate(self.metric, value, low, high, self.words.study.recipe.trials)
        return text if text.startswith(("≈", "every")) else f"about {text}"

    def move(self, row: Row) -> str:
        if row["delta"] is None:
            return ""
        if not row["delta"]:
            return ", the same as the baseline"
        size = metric_change(self.metric, row["delta"]) + change_unit(self.metric)
        return f", {'up' if row['delta'] > 0 else 'down'} {size} from {metric_value(self.metric, row['baseline'])}"

    def each_case(self) -> list[str]:
        """From the highest down, with the cases that read alike together."""
        cases: dict[str, list[str]] = {}
        for row in sorted((r for r in self.rows if r[self.column] is not None), key=lambda r: -r[self.column]):
            cases.setdefault(self.worded(row) + self.move(row), []).append(self.words.cell(row))
        return [f"{'; '.join(names)}: {result}" if names[0] else result for result, names in cases.items()]

    def span(self) -> Iterator[str]:
        low, high = self.lowest, self.highest
        if self.is_flat:  # the lowest, as only the highest may be certain
            yield f"{self.worded(low.rows[0])} in every case{' that has a value' if self.blanks else ''}."
            return
        ends = (f"{self.worded(end.rows[0])} ({end.cases(self.words)})" for end in (low, high))
        yield "It runs from {} to {}.".format(*ends)

    def largest_moves(self) -> Iterator[str]:
        unit = change_unit(self.metric)
        for name, end in (("rise", self.rise), ("fall", self.fall)):
            if end.rows and end.sign * end.value > 0:
                size, cases = metric_change(self.metric, end.value), end.cases(self.words)
                yield f"The largest {name} from {self.words.baseline()} is {size}{unit} ({cases})."


def extremes_of(study: Study, summary: Path) -> Mapping[str, Extremes]:
    """By metric. The table itself may not fit in memory."""
    words = Words(study)
    found = {metric.name: Extremes(words, metric) for metric in study.metrics}
    columns = [*study.grid.columns, "metric", "exact", "simulated", "ci_low", "ci_high", "baseline", "delta"]
    with pq.ParquetFile(summary) as file:
        for batch in file.iter_batches(262_144, columns=columns, use_threads=False):
            for name, extremes in found.items():
                extremes.add(batch.filter(pc.equal(batch["metric"], name)))
    return found
