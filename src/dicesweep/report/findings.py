"""What stands out in a study's tables, in sentences."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dicesweep.config.study import Study
from dicesweep.config.words import Words, metric_change, metric_title, metric_value
from dicesweep.models.base import Output
from dicesweep.text import sentence_case

Row = dict[str, Any]
_MOVES = 3
_FEW_CELLS = 16  # a study this small has every move listed


class Finding(NamedTuple):
    heading: str
    sentences: list[str]


def findings(study: Study, summary: Path) -> list[Finding]:
    words = Words(study)
    column = "exact" if study.recipe.solve else "simulated"
    rows = _notable_rows(study, summary, column)
    return [
        Finding(sentence_case(metric_title(metric)), list(_sentences(words, metric, rows[metric.name], column)))
        for metric in study.recipe.metrics
    ]


def _notable_rows(study: Study, summary: Path, column: str) -> dict[str, list[Row]]:
    """For each metric, the rows that are extreme within their batch. The table itself may not fit in memory."""
    notable: dict[str, list[Row]] = {metric.name: [] for metric in study.recipe.metrics}
    with pq.ParquetFile(summary) as file:
        for batch in file.iter_batches(262_144, use_threads=False):
            for name, rows in notable.items():
                own = batch.filter(pc.equal(batch["metric"], name))
                if len(own):
                    values, deltas = (own[key].to_numpy(zero_copy_only=False) for key in (column, "delta"))
                    largest = np.argsort(-np.abs(np.nan_to_num(deltas)), kind="stable")[:_FEW_CELLS]
                    rows += own.take(
                        np.unique([values.argmax(), values.argmin(), deltas.argmax(), deltas.argmin(), *largest])
                    ).to_pylist()
    return notable


def _sentences(words: Words, metric: Output, rows: list[Row], column: str) -> Iterator[str]:
    def state(row: Row) -> str:
        cell = words.cell({name: row[name] for name in words.grid.columns})
        value = ("" if column == "exact" else "about ") + metric_value(metric, row[column])
        return (f"{cell}: {value}" if cell else value) + _move(metric, row)

    highest, lowest = (pick(rows, key=lambda row: row[column]) for pick in (max, min))
    if words.grid.size == 1:
        yield f"{state(highest)}."
        return
    if highest[column] - lowest[column] <= 1e-12 * abs(highest[column]):
        yield f"{metric_value(metric, highest[column])} in every cell."
        highest = lowest = {}
    else:
        yield f"Highest: {state(highest)}."
        yield f"Lowest: {state(lowest)}."
    moved = sorted((row for row in rows if row["delta"]), key=lambda row: -abs(row["delta"]))
    rises, falls = ([row for row in moved if row["delta"] * sign > 0] for sign in (1, -1))
    for name, found in (("rise", rises), ("fall", falls)):
        if found and found[0] not in (highest, lowest):
            yield f"Largest {name}: {state(found[0])}."
    for row in moved if words.grid.size <= _FEW_CELLS else moved[:_MOVES]:
        if row not in (highest, lowest, *rises[:1], *falls[:1]):
            yield f"{state(row)}."


def _move(metric: Output, row: Row) -> str:
    if row["delta"] is None:
        return ""
    if not row["delta"]:
        return ", the same as the baseline"
    size = metric_change(metric, row["delta"]) + " points" * (metric.kind == "chance")
    return f", {'up' if row['delta'] > 0 else 'down'} {size} from {metric_value(metric, row['baseline'])}"
