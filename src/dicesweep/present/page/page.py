"""Puts the report together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq
from markupsafe import Markup

from dicesweep.common.writing import counted
from dicesweep.config.study.study import Study
from dicesweep.config.words import as_heading, name_in_words
from dicesweep.present.page.rows import page_table, rows_to_show
from dicesweep.present.page.saved_sections import SavedSections
from dicesweep.present.page.section import section
from dicesweep.present.page.templates import template
from dicesweep.present.wording.findings import gist, own_title
from dicesweep.results.answers.verdicts import HOLDS, gravity, verdicts_of
from dicesweep.results.tables import layout
from dicesweep.version import __version__

_MOST_UNGROUPED = 12  # more studies than this are listed under their games


class Contents(NamedTuple):
    """What a report is of."""

    title: str
    notes: str
    studies: Sequence[Study]
    has_workbooks: bool  # each study has one


def write_report(contents: Contents, tables_folder: Path, path: Path, saved: SavedSections) -> None:
    studies = contents.studies

    def kept(study: Study, rows: Mapping[str, int]) -> str:
        render = partial(_section_html, contents, study, tables_folder, rows)
        return saved.section(study.name, (rows, len(studies) > 1, contents.has_workbooks), render)

    gists = {
        study.name: saved.section(study.name, "gist", partial(gist, study, tables_folder / study.name))
        for study in studies
    }
    # One at a time: a thousand studies' rows are a lot to hold.
    sections = map(kept, studies, rows_to_show(studies, tables_folder))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(_page(contents, gists, tables_folder, sections))


def interim_report(contents: Contents, ready: Sequence[Study], tables_folder: Path, kept: Mapping[str, str]) -> str:
    """Gives the report while only the studies in `ready` have their tables.

    `kept` has sections to use as they are, by study. A study that is in neither gets just its heading.
    """
    sections = dict(kept)
    for study, rows in zip(ready, rows_to_show(ready, tables_folder), strict=True):
        if study.name not in sections:
            sections[study.name] = _section_html(contents, study, tables_folder, rows)
    in_order = [sections.get(study.name) or template("awaited").render(study=study) for study in contents.studies]
    gists = {study.name: gist(study, tables_folder / study.name) for study in ready}
    return "".join(_page(contents, gists, tables_folder, in_order))


def warning_html(text: str) -> Markup:
    """Gives a warning as a section would show it."""
    return Markup(vars(template("parts").module)["warning"](text))


def _about(study: Study, tables_folder: Path) -> dict[str, Any]:
    return layout.read_metadata(pq.read_schema(tables_folder / study.name / "summary.parquet"))


def _section_html(contents: Contents, study: Study, tables_folder: Path, rows: Mapping[str, int]) -> str:
    folder = tables_folder / study.name
    shown = [page_table(study, folder / f"{name}.parquet", count) for name, count in rows.items()]
    return template("section").render(
        section=section(study, _about(study, tables_folder), folder, shown, contents.has_workbooks),
        has_contents=len(contents.studies) > 1,
    )


def _page(contents: Contents, gists: Mapping[str, str], tables_folder: Path, sections: Iterable[str]) -> Iterator[str]:
    """Yields the page in pieces. Its opening speaks only of the studies in `gists`, which have their tables."""
    studies = contents.studies
    ready = [study for study in studies if study.name in gists]
    about = {study.name: _about(study, tables_folder) for study in ready}
    judged = [(study, verdict) for study in ready for verdict in verdicts_of(study, tables_folder / study.name)]
    held = [(study, as_heading(name_in_words(verdict.name))) for study, verdict in judged if verdict.verdict == HOLDS]
    return template("report").generate(
        title=contents.title or own_title(studies),
        notes=contents.notes,
        studies=studies,
        games=_by_game(studies),
        gists=gists,
        sections=map(Markup, sections),
        troubled=sorted((pair for pair in judged if pair[1].verdict != HOLDS), key=lambda pair: gravity(pair[1])),
        holding=_how_many_hold(len(held), len(judged)),
        held=held,
        failed=[study for study in ready if about[study.name]["check"]["disagreement"]],
        doubted=[study for study in ready if study.warnings or about[study.name]["warnings"]],
        checked=sum(bool(about[study.name]["check"]["tests"]) for study in ready),
        seed=studies[0].recipe.seed,
        version=__version__,
    )


def _how_many_hold(count: int, of: int) -> str:
    if count == of > 1:
        return f"All {count:,} expectations hold."
    return f"{counted(count, 'expectation holds', 'expectations hold')}." if count else ""


def _by_game(studies: Sequence[Study]) -> dict[str, list[Study]]:
    games: dict[str, list[Study]] = {}
    is_grouped = len(studies) > _MOST_UNGROUPED and any(study.recipe.model.is_built_in() for study in studies)
    for study in studies:
        games.setdefault(study.recipe.model.game_title if is_grouped else "", []).append(study)
    return games
