"""A study of a few cases, as a table. Where every number fits, that says more than any sentence."""

import math
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from dicesweep.config.words import Words, as_heading, metric_title, output_title, signed_change
from dicesweep.language.rules.outputs import Output
from dicesweep.present.wording.extremes import FEW_CASES, Extremes, Row

_MOST_ACROSS = 6
_MOST_PIVOTED = 3  # more metrics than this share one table, with a column each


class SmallTable(NamedTuple):
    headings: list[str]
    rows: list[list[str]]
    labels: int  # how many columns, at the left, say what a row is about
    lines: list[str]  # the same as plain text
    across: str = ""  # the axis whose values head the other columns


def small_tables(
    metrics: Sequence[Extremes], most_across: int = _MOST_ACROSS
) -> Iterator[tuple[Sequence[Extremes], SmallTable]]:
    """Yields each table with the metrics that it shows. Cases stand in the grid's order."""
    for axes in dict.fromkeys(tuple(metric.axes) for metric in metrics):
        alike = [metric for metric in metrics if tuple(metric.axes) == axes]
        are_outcomes = len(alike) > 2 and all(metric.metric.is_chance for metric in alike)  # which are read together
        if len(alike) <= _MOST_PIVOTED and not are_outcomes and (across := _across(alike[0], most_across)):
            yield from (([metric], _pivoted(metric, across)) for metric in alike)
            continue
        for start in range(0, len(alike), most_across):
            yield (some := alike[start : start + most_across]), _listed(some)


def pivoted(metric: Extremes) -> SmallTable | None:
    """Gives a metric of two axes with the shorter across, if it is small enough. As text it has a line for each row."""
    across = next(filter(None, (_across(metric, most) for most in range(2, _MOST_ACROSS + 1))), "")
    if not across:
        return None
    table, words, (down,) = _pivoted(metric, across), metric.words, (name for name in metric.axes if name != across)
    entries: dict[str, list[str]] = {}
    for row in metric.cases():
        entry = f"{_entry(metric, row)} ({words.phrase(across, row[across], {})})"
        entries.setdefault(words.phrase(down, row[down], {}), []).append(entry)
    return table._replace(lines=[f"{side}: {', '.join(some)}" for side, some in entries.items()])


def about_changes(metrics: Sequence[Extremes]) -> Iterator[str]:
    """Explains the brackets, if the table has any."""
    moved = [metric for metric in metrics if any(row["delta"] for row in metric.cases())]
    if not moved:
        return
    baselines = {metric.value_of(row, "baseline") for metric in metrics for row in metric.cases()}
    value = f" ({baselines.pop()})" if len(metrics) == len(baselines) == 1 else ""
    chances = [metric.metric.is_chance for metric in moved]
    unit = ", in percentage points" * any(chances) + " for a chance" * (any(chances) and not all(chances))
    yield f"In brackets is the change from “{metrics[0].words.baseline()}”{value}{unit}."


def short_title(metric: Output) -> str:
    """Beside a percentage, "chance of" goes without saying."""
    return output_title(metric).removeprefix("a ") if metric.is_chance else metric_title(metric)


def _across(metric: Extremes, most: int) -> str:
    """Picks the axis to lay across, of a grid with no gaps. A later one varies faster in the grid.

    Three axes or more are pivoted only to shorten a long list.
    """
    counts, cases = {name: len({row[name] for row in metric.cases()}) for name in metric.axes}, len(metric.cases())
    if len(counts) < 2 or math.prod(counts.values()) != cases or (len(counts) > 2 and cases <= FEW_CASES):
        return ""
    return next((name for name in reversed(counts) if 1 < counts[name] <= most), "")


def _entry(metric: Extremes, row: Row) -> str:
    change = f" ({signed_change(metric.metric, row['delta'])})" if row["delta"] else ""
    return metric.worded(row) + change


def _title(words: Words, name: str) -> str:
    return as_heading(words.title(name))


def _listed(metrics: Sequence[Extremes]) -> SmallTable:
    first, words = metrics[0], metrics[0].words
    titles = [short_title(metric.metric) for metric in metrics]
    rows, lines = [], []
    for case in zip(*(metric.cases() for metric in metrics), strict=True):
        entries = list(map(_entry, metrics, case))
        rows.append([*(words.tick(name, case[0][name], {}) for name in first.axes), *entries])
        named = ", ".join(map("{} {}".format, titles, entries)) if metrics[1:] else entries[0]
        lines.append(f"{first.case(case[0])}: {named}")
    headings = [*(_title(words, name) for name in first.axes), *map(as_heading, titles)]
    return SmallTable(headings, rows, len(first.axes), lines)


def _pivoted(metric: Extremes, across: str) -> SmallTable:
    words, down = metric.words, [name for name in metric.axes if name != across]
    entries = {(tuple(row[name] for name in down), row[across]): _entry(metric, row) for row in metric.cases()}
    sides, tops = (list(dict.fromkeys(values)) for values in zip(*entries, strict=True))
    rows = [[*map(words.tick, down, side, repeat({})), *(entries[side, top] for top in tops)] for side in sides]
    headings = [*(_title(words, name) for name in down), *(words.tick(across, top, {}) for top in tops)]
    lines = [f"{metric.case(row)}: {_entry(metric, row)}" for row in metric.cases()]
    return SmallTable(headings, rows, len(down), lines, _title(words, across))
