"""A study's headline: its answers, then what stands out in its results, as sentences and small tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from dicesweep.common.limits import ROUNDING
from dicesweep.common.writing import amount, counted, listed, under_heading
from dicesweep.config.study.answers import nodes_of
from dicesweep.config.study.plot import band_sets
from dicesweep.config.study.study import POLICY, Study
from dicesweep.config.words import as_heading, metric_title, name_in_words
from dicesweep.language.formulas.terms import Metric
from dicesweep.language.rules.outputs import Output
from dicesweep.present.wording.extremes import FEW_CASES, Extremes, extremes_of
from dicesweep.present.wording.long_run import about_the_long_run
from dicesweep.present.wording.pairs import about_a_pair
from dicesweep.present.wording.small_tables import SmallTable, about_changes, pivoted, short_title, small_tables
from dicesweep.present.wording.trends import Trends, trends_of
from dicesweep.results.answers.sentences import answers
from dicesweep.results.tables.layout import read_metadata

_MORE = "The report has more."
_MOST_IN_A_PIVOT = 72  # cases
_FULLY_TOLD = 3  # later metrics get only their range
_LONGEST_GIST = 150  # characters: two lines on a laptop
_MOST_CELLS_IN_A_GIST = 100_000  # more would keep `watch` waiting
# A number with such a name says which one, and not how many. Its mean means nothing.
_PLACES = ("square", "space", "position", "place", "location", "tile", "room", "hex", "zone", "lane", "suit")


class Finding(NamedTuple):
    heading: str
    sentences: list[str]
    is_answer: bool = False  # to a question that the study asks
    table: SmallTable | None = None  # it follows the sentences

    @property
    def lines(self) -> list[str]:
        """Gives all of it as plain text."""
        return [*self.sentences, *(self.table.lines if self.table else ())]


def findings(study: Study, tables: Path) -> list[Finding]:
    """`tables` is the folder of the study's tables."""
    about_metrics = _about_metrics(study, tables / "summary.parquet")
    return [*answer_findings(study, tables), *about_metrics, *_long_run(study, tables)]


def headline(study: Study, tables: Path, most_lines: int = 16, only_answers: bool = False) -> list[str]:
    """Gives the findings as plain lines, for a terminal. Every answer is there; the rest fill about `most_lines`."""
    lines: list[str] = []
    for finding in answer_findings(study, tables) if only_answers else findings(study, tables):
        if len(lines) >= most_lines and not finding.is_answer:
            return lines if lines[-1].strip() == _MORE else [*lines, _MORE]
        some = finding.lines if len(finding.lines) <= most_lines + 1 else [*finding.lines[:most_lines], _MORE]
        is_short = len(some) == 1 and not finding.is_answer
        if is_short:
            lines.append(under_heading(finding.heading, some[0]))
        else:
            lines += [finding.heading, *(f"  {text}" for text in some)]
    return lines


def gist(study: Study, tables: Path) -> str:
    """Gives the study's first answer, or else its main result, in a line or two for the top of the report."""
    if found := answers(study, tables):
        return _as_many_as_fit(f"{as_heading(found[0].subject)} ", found[0].values, found[0].more)
    if study.grid.size > _MOST_CELLS_IN_A_GIST:
        return f"{study.grid.size:,} cases."
    told = _worth_telling(study, tables / "summary.parquet")
    varying = [metric for metric in told if not metric.is_flat]
    if not varying:
        return as_heading(_as_many_as_fit("", [f"{short_title(m.metric)} {_flat(m)}" for m in told]))
    first, cases = varying[0], varying[0].cases() if _is_few(varying[0]) else []
    if cases and len(varying) > 2 and all(m.metric.is_chance and m.axes == first.axes for m in varying):
        middle = (len(cases) - 1) // 2  # several chances are read together, so one case shows them all
        chances = [f"{short_title(m.metric)} {m.worded(m.cases()[middle])}" for m in varying]
        return _as_many_as_fit(f"With {first.case(cases[middle])}: ", chances)
    title = as_heading(metric_title(first.metric))
    each = f"{title}: {', '.join(f'{first.worded(row)} ({first.case(row)})' for row in cases)}."
    return each if cases and len(each) <= _LONGEST_GIST else f"{title}: {first.span()}."


def own_title(studies: Sequence[Study]) -> str:
    """Names a report whose config has no `title`."""
    first, others = studies[0].heading, len(studies) - 1
    return f"{first} (and {counted(others, 'more study', 'more studies')})" if others else first


def _as_many_as_fit(opening: str, parts: Sequence[str], others: int = 0) -> str:
    count = len(parts)
    while count > 1 and len(opening) + sum(len(part) + 2 for part in parts[:count]) > _LONGEST_GIST:
        count -= 1
    left_out = others + len(parts) - count
    return opening + ", ".join([*parts[:count], *([f"and {left_out:,} more"] if left_out else [])]) + "."


def answer_findings(study: Study, tables: Path) -> Iterator[Finding]:
    """Yields just the answers to the questions that the study asks."""
    for answer in answers(study, tables):
        more = [f"The table of what was found has {answer.more:,} more."] if answer.more else []
        yield Finding(answer.question, [*answer.sentences, *more], is_answer=True)
    for joint in study.recipe.joints:
        heading = " and ".join(name_in_words(member.name) for member in joint.members)
        yield Finding(as_heading(f"{heading} together"), about_a_pair(study, joint, tables), is_answer=True)
    if study.policy:
        advice = read_metadata(pq.read_schema(tables / f"{POLICY}.parquet"))["advice"]
        yield Finding("Best play", advice or ["No choice ever comes up."], is_answer=True)


def _about_metrics(study: Study, summary: Path) -> Iterator[Finding]:
    told = _worth_telling(study, summary)
    varying = [metric for metric in told if not metric.is_flat]
    few = sorted(
        (metric for metric in varying if _is_few(metric)), key=lambda metric: study.metrics.index(metric.metric)
    )
    tables = list(small_tables(few))
    for shown, table in sorted(tables, key=lambda pair: min(map(told.index, pair[0]))):
        title = listed([metric_title(metric.metric) for metric in shown]) if len(shown) <= 2 else "results"
        yield Finding(as_heading(title), list(about_changes(shown)), table=table)
    many = [metric for metric in varying if not _is_few(metric)]
    fully_told = [metric.metric for metric in many if metric.metric not in _implied(study)][:_FULLY_TOLD]
    trends = trends_of(study, summary, fully_told)
    for metric in many:
        yield _of_many_cases(metric, trends.get(metric.metric.name), may_have_a_table=metric.metric in fully_told)
    for metric in (metric for metric in told if metric.is_flat):
        moves = metric.largest_moves() if metric.axes else ()
        value = _flat(metric) + ("." if metric.axes else _spread(metric))
        yield Finding(as_heading(metric_title(metric.metric)), [value, *moves])


def _long_run(study: Study, tables: Path) -> Iterator[Finding]:
    for output in study.outputs:
        if output.in_long_run and output.is_variable and (sentences := about_the_long_run(study, output, tables)):
            yield Finding(as_heading(f"{name_in_words(output.name)} in the long run"), sentences)


def _is_few(metric: Extremes) -> bool:
    return 0 < len(metric.cases()) <= FEW_CASES


def _flat(metric: Extremes) -> str:
    return metric.only_value() if metric.highest.row else "no value" + " in any case" * bool(metric.axes)


def _spread(metric: Extremes) -> str:
    """A total has no distribution to show how it varies, so its one case says so."""
    spread = metric.lowest.row.get("exact_sd") if metric.metric.kind == "mean" and not metric.metric.help else None
    return f", with a standard deviation of {amount(spread)}" if spread else ""


def _of_many_cases(metric: Extremes, trends: Trends | None, may_have_a_table: bool) -> Finding:
    size = metric.words.grid.size
    blanks = [f"It has no value in {metric.blanks:,} of the {size:,} cases."] if metric.blanks else []
    shape = list(trends.sentences()) if trends else []
    threshold, table = trends.threshold() if trends else ([], None)
    sentences = [*shape, f"It runs {metric.span()}.", *metric.largest_moves(), *blanks, *threshold]
    heading = as_heading(metric_title(metric.metric))
    if may_have_a_table and not (shape or threshold) and (pivot := pivoted(metric)):
        return Finding(heading, list(about_changes([metric])), table=pivot)  # where no sentence sums it up
    return Finding(heading, sentences if sentences[1:] else [f"{metric.span()}."], table=table)


def _worth_telling(study: Study, summary: Path) -> list[Extremes]:
    """Gives the metrics in order: those that the user searched by, plotted or worked out, and then the rest."""
    searched = {node.name for node in nodes_of((), study.finds) if isinstance(node, Metric)}
    plotted = {output.name for plot in study.plots or () if not plot.automatic for output in plot.outputs}
    implied = _implied(study)

    def rank(metric: Output) -> tuple[bool, ...]:
        return metric.name not in searched, metric.name not in plotted, not metric.derived, metric in implied

    every = list(extremes_of(study, summary, sorted(study.metrics, key=rank), _MOST_IN_A_PIVOT).values())
    return [metric for metric in every if not _says_nothing(metric)] or every


def _says_nothing(metric: Extremes) -> bool:
    """That a game always comes to one ending is no news, and nor is the mean of a place."""
    output, lowest = metric.metric, metric.lowest
    if output.one_of == "endings":
        return bool(lowest.row) and lowest.value >= 1 - ROUNDING
    return output.kind == "number" and output.name.lower().rpartition("_")[2] in _PLACES


def _implied(study: Study) -> list[Output]:
    """Gives the chances that tell nothing new, such as that of losing beside that of winning."""
    sets = band_sets(study.recipe.model.outputs).values()
    return [chances[1] for chances in sets if len(chances) == 2 and chances[0] in study.metrics]
