"""The report as Markdown: verdicts, answers, links to the plots, and each small study as a table for a rulebook."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow.parquet as pq

from dicesweep.common.writing import listed, percent, sentence_case, under_heading
from dicesweep.config.study.plot import Plot
from dicesweep.config.study.study import Config, Study
from dicesweep.config.words import as_heading, metric_title, name_in_words, output_title
from dicesweep.present.markdown.text import escaped, table
from dicesweep.present.wording.extremes import extremes_of
from dicesweep.present.wording.findings import answer_findings, own_title
from dicesweep.present.wording.small_tables import about_changes, small_tables
from dicesweep.results.answers.verdicts import HOLDS, gravity, tally_in_words, verdicts_of
from dicesweep.results.tables.layout import read_metadata

_MARK = "<!-- Written by dicesweep. Each run replaces this file. -->"
_MOST_CASES = 200  # in a table
_MOST_ACROSS = 10
_MOST_VALUES = 40  # of a distribution


def markdown_report(config: Config, tables_folder: Path, plot_formats: Sequence[str]) -> str:
    """Its links lead from the folder that holds `tables_folder` and `plots/`."""
    blocks = [_MARK, f"# {escaped(config.title or own_title(config.studies))}", *_paragraphs(config.notes)]
    blocks += _verdicts(config.studies, tables_folder)
    for study in config.studies:
        blocks += _section(study, tables_folder / study.name)
        if study.plots:
            blocks += ["### Plots", _bullets(_plot_link(study, plot, plot_formats[0]) for plot in study.plots)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _paragraphs(text: str) -> list[str]:
    return [escaped(paragraph) for paragraph in text.split("\n\n")]


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _plot_link(study: Study, plot: Plot, ending: str) -> str:
    """A stem holds no sign that a link would act on."""
    name = as_heading(name_in_words(plot.stem.removeprefix(f"{study.name}_")))
    return f"[{escaped(plot.title or name)}](plots/{plot.stem}.{ending})"


def _verdicts(studies: Sequence[Study], tables_folder: Path) -> Iterator[str]:
    judged = [(study, verdict) for study in studies for verdict in verdicts_of(study, tables_folder / study.name)]
    if not judged:
        return
    yield f"**{tally_in_words([verdict for _, verdict in judged])}**"
    items = []
    for study, verdict in sorted(judged, key=lambda pair: gravity(pair[1])):
        opening = escaped(under_heading(study.heading, verdict.sentence) if len(studies) > 1 else verdict.sentence)
        test = "" if verdict.verdict == HOLDS else f" It expects {escaped(verdict.test)}"
        items.append("\n  - ".join([opening + test, *map(escaped, verdict.cases)]))
    yield _bullets(items)


def _section(study: Study, folder: Path) -> Iterator[str]:
    yield f"## {escaped(study.heading)}"
    yield from _paragraphs(study.notes)
    about = read_metadata(pq.read_schema(folder / "summary.parquet"))
    if problem := about["check"]["disagreement"]:
        yield f"**Do not rely on these numbers.** {escaped(sentence_case(problem))}"
    for warning in (*(doubt.message for doubt in study.warnings), *about["warnings"]):
        yield f"> Warning: {escaped(warning)}"
    for finding in answer_findings(study, folder):
        yield from (f"### {escaped(finding.heading.removesuffix('.'))}", _bullets(map(escaped, finding.lines)))
    yield from _tables(study, folder)
    if study.grid.size == 1 and study.recipe.solve:
        yield from _distributions(study, folder)
    if not study.recipe.solve:
        yield f"These are estimates, from {study.recipe.trials:,} simulated trials for each case."


def _tables(study: Study, folder: Path) -> Iterator[str]:
    metrics = extremes_of(study, folder / "summary.parquet", study.metrics, _MOST_CASES).values()
    for shown, small in small_tables([metric for metric in metrics if metric.cases()], _MOST_ACROSS):
        title = listed([metric_title(metric.metric) for metric in shown]) if len(shown) <= 2 else "results"
        headings = list(small.headings)
        if small.across:  # a table in Markdown has just one row of headings
            corner = small.labels - 1
            headings[corner] = " \\ ".join(filter(None, [headings[corner], small.across]))
        yield from (f"### {escaped(as_heading(title))}", table(headings, small.rows, small.labels))
        yield from map(escaped, about_changes(shown))
    if not all(metric.cases() for metric in metrics):
        name = "summary.csv" if (folder / "summary.csv").exists() else "summary.parquet"
        yield f"All {study.grid.size:,} cases are in [{name}](tables/{study.name}/{name})."


def _distributions(study: Study, folder: Path) -> Iterator[str]:
    """Yields the chance of each value, for a study of one case."""
    for variable in study.recipe.variables:
        columns, is_own = ["value", "exact", "at_least"], [("variable", "==", variable.name)]
        found = pq.read_table(folder / "distribution.parquet", columns=columns, filters=is_own)
        if 1 < len(found) <= _MOST_VALUES:
            rows = [
                [f"{value:,}".replace("-", "−"), *(percent(chance, can_happen=True) for chance in chances)]
                for value, *chances in zip(*found.drop_null().to_pydict().values(), strict=True)
            ]
            title = as_heading(output_title(variable))
            yield from (f"### {escaped(title)}, value by value", table([title, "Chance", "At least"], rows, labels=0))
