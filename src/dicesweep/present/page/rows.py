"""A table's rows, worded for reading, in the compact form from which the page filters, sorts and pivots them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.common.arrays import Array
from dicesweep.common.writing import estimate, estimated_interval, percent, rough_margin
from dicesweep.config.study.answers import EXPECT_COLUMN, EXPECTED, FIND_COLUMN, FOUND, VERDICT_COLUMN
from dicesweep.config.study.study import JOINT, POLICY, Study
from dicesweep.config.words import (
    Words,
    as_heading,
    change_unit,
    metric_estimate,
    metric_title,
    metric_value,
    name_in_words,
    output_title,
    signed_change,
)
from dicesweep.language.rules.outputs import Output
from dicesweep.present.charts.points import levels_among
from dicesweep.present.page.best_play import policy_columns
from dicesweep.present.page.columns import PageColumn, axis_column, or_blank, plain_column, worded_column
from dicesweep.results.answers.formula_words import is_in_percent, number_in_words

MOST_ROWS = 50_000  # of one table
PAGE_ROWS = 300_000  # of all the page's tables together
POLICY_ROWS = 1_000_000  # of all its policies, which are looked up row by row, and pack small
SAMPLE_ROWS = 200  # are shown of a table that has no room
_LONGEST_FRACTION = 40
_HEADINGS = {
    "exact": "Exact",
    "fraction": "Fraction",
    "baseline": "Baseline",
    "delta": "Change",
    "at_least": "At least",
    "at_most": "At most",
    "simulated": "Simulated",
    "ci_low": "95% interval",
}


class PageTable(NamedTuple):
    name: str
    caption: str
    total: int
    rows: int  # fewer than the total if it was too long
    columns: list[PageColumn]

    def as_data(self) -> dict[str, Any]:
        columns = [column._asdict() | {"codes": _packed(column.codes)} for column in self.columns]
        return self._asdict() | {"columns": columns}


def _packed(codes: Array) -> list[int | list[int]]:
    """Run-length encodes the steps from each code to the next. Sorted rows mostly stay put, or count up."""
    steps = np.diff(codes, prepend=0)
    starts = np.append(True, steps[1:] != steps[:-1]).nonzero()[0]
    runs = zip(steps[starts].tolist(), np.diff(starts, append=len(steps)).tolist(), strict=True)
    return [step if times == 1 else [step, times] for step, times in runs]


def rows_to_show(studies: Sequence[Study], tables_folder: Path) -> Iterator[dict[str, int]]:
    """Yields, for each study, how many rows of each of its tables the page has room for."""
    room, policy_room = PAGE_ROWS, POLICY_ROWS
    for study in studies:
        rows = {}
        for name in study.tables:
            total: int = pq.read_metadata(tables_folder / study.name / f"{name}.parquet").num_rows
            most = policy_room if name == POLICY else min(MOST_ROWS, room)
            rows[name] = total if total <= max(SAMPLE_ROWS, most) else SAMPLE_ROWS
            if name == POLICY:
                policy_room -= rows[name]
            else:
                room -= rows[name]
        yield rows


def page_table(study: Study, path: Path, rows: int) -> PageTable:
    with pq.ParquetFile(path) as file:
        total = file.metadata.num_rows
        table = (
            file.read(use_threads=False)
            if rows == total
            else pa.table(next(file.iter_batches(rows, use_threads=False)))
        )
    if path.stem == POLICY:
        caption, columns = "best play in each situation", policy_columns(study, table, path)
    elif path.stem == EXPECTED:
        caption, columns = "each expectation, case by case", _verdict_columns(study, table)
    elif path.stem == JOINT:
        caption, columns = "two results together, pair by pair", _PairWording(study, table).columns()
    else:
        wording = _Wording(study, table, of_metrics=path.stem != "distribution")
        caption, columns = "the cases that were found" if path.stem == FOUND else wording.caption, wording.columns()
    return PageTable(path.stem, as_heading(caption), total, len(table), list(columns) if total else [])


class _Wording:
    def __init__(self, study: Study, table: pa.Table, of_metrics: bool) -> None:
        self.study, self.words, self.table = study, Words(study), table
        self.of_metrics = of_metrics
        self.outputs = study.metrics if self.of_metrics else study.recipe.variables
        self.titles = [metric_title(output) if self.of_metrics else output_title(output) for output in self.outputs]
        names = pa.array([output.name for output in self.outputs], pa.string())
        self.output_of_row = levels_among(table["metric" if self.of_metrics else "variable"], names)

    @property
    def caption(self) -> str:
        subject = self.titles[0] if len(self.titles) == 1 else ""  # else a column names each row's result
        return (subject or "chances and means") if self.of_metrics else f"{subject or 'each result'}, value by value"

    def columns(self) -> Iterator[PageColumn]:
        if FIND_COLUMN in self.table.column_names and FIND_COLUMN not in self.study.grid.columns:
            yield plain_column(self.table, FIND_COLUMN, "Question", name_in_words)
        yield from (axis_column(self.words, self.table, name) for name in self.words.telling_axes)
        if len(self.titles) > 1:
            results = self.output_of_row
            yield worded_column(
                "metric",
                "Result",
                [or_blank(results)],
                lambda row: self.titles[results[row]],
                is_axis=True,
                is_number=False,
            )
        if not self.of_metrics:
            yield plain_column(self.table, "value", "Value")
        yield from self.number_columns()

    def number_columns(self) -> Iterator[PageColumn]:
        for name in _HEADINGS:
            if name in self.table.column_names and self.table[name].null_count < len(self.table):
                yield self._values(name)

    def _values(self, name: str) -> PageColumn:
        if name == "fraction":
            return self._fractions()
        if name == "simulated":
            return self._estimates() if self.of_metrics else self._shares_of_trials()
        return self._numbers(name)

    def _estimates(self) -> PageColumn:
        values, low, high = (self.table[name].to_numpy() for name in ("simulated", "ci_low", "ci_high"))

        def text(row: int) -> str:
            metric = self.outputs[self.output_of_row[row]]
            return metric_estimate(metric, values[row], low[row], high[row], self.study.recipe.trials)

        return worded_column("simulated", _HEADINGS["simulated"], [values, high, self.output_of_row], text)

    def _shares_of_trials(self) -> PageColumn:
        shares, observed = (self.table[name].to_numpy() for name in ("simulated", "observed"))

        def text(row: int) -> str:
            share = shares[row]
            # A measure with a condition is out of just the trials that met it.
            trials = round(observed[row] / share) if share else self.study.recipe.trials
            return estimate(share, rough_margin(share, trials, is_chance=True), is_chance=True)

        return worded_column("simulated", _HEADINGS["simulated"], [shares, observed], text)

    def _fractions(self) -> PageColumn:
        fractions, exact = self.table["fraction"], self.table["exact"].to_numpy()
        texts = fractions.to_pylist()
        keys = [np.where(fractions.is_valid().to_numpy(), exact, np.nan), levels_among(fractions, fractions.unique())]
        return worded_column(
            "fraction", "Fraction", keys, lambda row: texts[row] if len(texts[row]) <= _LONGEST_FRACTION else "(long)"
        )

    def _numbers(self, name: str) -> PageColumn:
        keys = [self.table[key].to_numpy() for key in ([name, "ci_high"] if name == "ci_low" else [name])]
        numbers, results = [key.tolist() for key in keys], self.output_of_row.tolist()
        word = (_OF_METRICS if self.of_metrics else _OF_VALUES)[name]

        def text(row: int) -> str:
            return word(self.outputs[results[row]], *[column[row] for column in numbers])

        return worded_column(name, _HEADINGS[name], [*keys, self.output_of_row], text)


class _PairWording(_Wording):
    """The table `joint`, whose chances are worded like those of a distribution."""

    def __init__(self, study: Study, table: pa.Table) -> None:
        self.study, self.words, self.table, self.of_metrics = study, Words(study), table, False
        self.outputs = study.recipe.joints
        self.output_of_row = levels_among(table[JOINT], pa.array([output.name for output in self.outputs]))

    def columns(self) -> Iterator[PageColumn]:
        yield from (axis_column(self.words, self.table, name) for name in self.words.telling_axes)
        headings = [name_in_words(member.name) for member in self.outputs[0].members]
        if len(self.outputs) > 1:
            titles = {joint.name: " and ".join(map(output_title, joint.members)) for joint in self.outputs}
            yield plain_column(self.table, JOINT, "Results", titles.__getitem__)
            headings = ["the first", "the second"]
        for name, heading in zip(("first_value", "second_value"), headings, strict=True):
            yield plain_column(self.table, name, as_heading(heading))
        yield from self.number_columns()


def _verdict_columns(study: Study, table: pa.Table) -> Iterator[PageColumn]:
    words, values = Words(study), table["value"].to_numpy()
    yield plain_column(table, EXPECT_COLUMN, "Expectation", name_in_words)
    axes = [name for name in study.grid.varying if table[name].null_count < len(table)]
    yield from (axis_column(words, table, name) for name in axes)
    yield plain_column(table, VERDICT_COLUMN, "Verdict")
    owners = levels_among(table[EXPECT_COLUMN], pa.array([one.name for one in study.expectations]))
    in_percent = [bool(one.quantity and is_in_percent(one.quantity)) for one in study.expectations]

    def text(row: int) -> str:
        value, is_percent = float(values[row]), in_percent[owners[row]]
        margin = rough_margin(abs(value), study.recipe.trials, is_percent) if not study.recipe.solve else None
        return number_in_words(value, is_percent, margin)

    if not np.isnan(values).all():
        yield worded_column("value", "Value", [values, owners], text)


def _change(metric: Output, delta: float) -> str:
    return signed_change(metric, delta) + change_unit(metric)


def _interval(metric: Output, low: float, high: float) -> str:
    return estimated_interval(low, high, metric.is_chance)


def _possible(_: Output, chance: float) -> str:
    return percent(chance, can_happen=True)


_OF_METRICS: Mapping[str, Callable[..., str]] = {
    "exact": metric_value,
    "baseline": metric_value,
    "delta": _change,
    "ci_low": _interval,
}
_OF_VALUES: Mapping[str, Callable[..., str]] = {
    "exact": _possible,
    "at_least": _possible,
    "at_most": _possible,
}
