"""A study's headline: its answers, then what stands out in its tables, in sentences."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from dicesweep.config.study.answers import nodes_of
from dicesweep.config.study.plot import band_sets
from dicesweep.config.study.study import POLICY, Study
from dicesweep.config.words import as_heading, metric_title
from dicesweep.language.formulas.terms import Metric
from dicesweep.language.rules.outputs import Output
from dicesweep.present.wording.extremes import FEW_CELLS, Extremes, extremes_of
from dicesweep.present.wording.trends import Trends, trends_of
from dicesweep.results.answers.sentences import answers
from dicesweep.results.tables.layout import read_metadata

_LISTED_CELLS = 6  # so few are simply listed
_PLAIN_TO_SEE = 3  # and the trend of so few needs no telling
_MOST_TRENDS = 4
_MORE = "The report has more."
_FULLY_TOLD = 3  # later metrics get only their range


class Finding(NamedTuple):
    heading: str
    sentences: list[str]
    is_answer: bool = False  # to a question that the study asks


def findings(study: Study, tables: Path) -> list[Finding]:
    """`tables` is the folder of the study's tables."""
    return [*_answers(study, tables), *_about_metrics(study, tables / "summary.parquet")]


def headline(study: Study, tables: Path, most_lines: int = 16, only_answers: bool = False) -> list[str]:
    """The findings as plain lines, for a terminal. Every answer is there; the rest fill about `most_lines`."""
    lines: list[str] = []
    for heading, sentences, is_answer in _answers(study, tables) if only_answers else findings(study, tables):
        if len(lines) >= most_lines and not is_answer:
            return [*lines, _MORE]
        some = sentences if len(sentences) <= most_lines else [*sentences[:most_lines], _MORE]
        is_short = len(some) == 1 and not is_answer
        lines += [f"{heading}: {some[0]}"] if is_short else [heading, *(f"  {text}" for text in some)]
    return lines


def _answers(study: Study, tables: Path) -> Iterator[Finding]:
    for answer in answers(study, tables):
        more = [f"The table of what was found has {answer.more:,} more."] if answer.more else []
        yield Finding(answer.question, [*answer.sentences, *more], is_answer=True)
    if study.policy:
        advice = read_metadata(pq.read_schema(tables / f"{POLICY}.parquet"))["advice"]
        yield Finding("Best play", advice or ["No choice ever comes up."], is_answer=True)


def _about_metrics(study: Study, summary: Path) -> Iterator[Finding]:
    extremes, trends = extremes_of(study, summary), trends_of(study, summary)
    asked, implied = _asked_about(study), _implied(study)
    foremost = [*asked, *(metric for metric in study.metrics if metric not in (*asked, *implied))]
    fully_told = [metric for metric in foremost if not extremes[metric.name].is_flat][:_FULLY_TOLD]
    for metric in dict.fromkeys([*foremost, *study.metrics]):
        its_trends = trends.get(metric.name) if metric in fully_told else None
        yield Finding(as_heading(metric_title(metric)), _sentences(extremes[metric.name], its_trends))


def _asked_about(study: Study) -> list[Output]:
    """The metrics that the user worked out, or searched by."""
    searched = {node.name for node in nodes_of((), study.finds) if isinstance(node, Metric)}
    return [metric for metric in study.metrics if metric.derived or metric.name in searched]


def _implied(study: Study) -> list[Output]:
    """Chances that tell nothing new: that of a game's only ending, and that of losing beside that of winning."""
    sets = band_sets(study.recipe.model.outputs).values()
    return [chances[-1] for chances in sets if len(chances) <= 2 and chances[0] in study.metrics]


def _sentences(extremes: Extremes, trends: Trends | None) -> list[str]:
    study = extremes.words.study
    if not extremes.highest.rows:
        return ["no value" if study.grid.size == 1 else "no value in any case."]
    if study.grid.size == 1:
        return extremes.each_case()
    if extremes.is_flat:
        return [*extremes.span(), *extremes.largest_moves()]
    is_named = not any(map(study.grid.is_whole, extremes.words.telling_axes))
    is_listed = study.grid.size <= (FEW_CELLS if study.recipe.baseline and is_named else _LISTED_CELLS)
    values = extremes.each_case() if is_listed else [*extremes.largest_moves(), *extremes.span()]
    blanks = [f"It has no value in {extremes.blanks:,} of the {study.grid.size:,} cases."] if extremes.blanks else []
    has_shape = study.grid.size > _PLAIN_TO_SEE
    return [*islice(trends.sentences() if trends and has_shape else (), _MOST_TRENDS), *values, *blanks]
