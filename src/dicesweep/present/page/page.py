"""Puts the report together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from markupsafe import Markup

from dicesweep.config.study.study import Study
from dicesweep.present.page.rows import MOST_ROWS, page_table, rows_to_show
from dicesweep.present.page.saved_sections import SavedSections
from dicesweep.present.page.section import section
from dicesweep.present.page.templates import template
from dicesweep.results.tables import layout
from dicesweep.version import __version__

PAGE_ROWS = 300_000  # in all of the page's tables together


def write_report(
    studies: Sequence[Study], tables_folder: Path, path: Path, saved: SavedSections, workbooks: bool
) -> None:
    """`workbooks`: each study has one, to link to."""
    has_contents = len(studies) > 1

    def kept(study: Study, rows: Mapping[str, int]) -> str:
        render = partial(_section_html, study, tables_folder, rows, has_contents, workbooks)
        return saved.section(study.name, (rows, has_contents, workbooks), render)

    # One at a time: a thousand studies' rows are a lot to hold.
    sections = map(kept, studies, _rows_shown(studies, tables_folder))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(_page(studies, studies, tables_folder, sections))


def interim_report(
    studies: Sequence[Study], ready: Sequence[Study], tables_folder: Path, kept: Mapping[str, str], workbooks: bool
) -> str:
    """Gives the report while only the studies in `ready` have their tables.

    `kept` has sections to use as they are, by study. A study that is in neither gets just its heading.
    """
    sections = dict(kept)
    for study, rows in zip(ready, _rows_shown(ready, tables_folder), strict=True):
        if study.name not in sections:
            sections[study.name] = _section_html(study, tables_folder, rows, len(studies) > 1, workbooks)
    in_order = [sections.get(study.name) or template("awaited").render(study=study) for study in studies]
    return "".join(_page(studies, ready, tables_folder, in_order))


def warning_html(text: str) -> Markup:
    """Gives a warning as a section would show it."""
    return Markup(vars(template("parts").module)["warning"](text))


def _about(study: Study, tables_folder: Path) -> dict[str, Any]:
    return layout.read_metadata(pq.read_schema(tables_folder / study.name / "summary.parquet"))


def _section_html(
    study: Study, tables_folder: Path, rows: Mapping[str, int], has_contents: bool, workbooks: bool
) -> str:
    folder = tables_folder / study.name
    shown = [page_table(study, folder / f"{name}.parquet", count) for name, count in rows.items()]
    return template("section").render(
        section=section(study, _about(study, tables_folder), folder, shown, workbooks),
        limits={"table": MOST_ROWS, "page": PAGE_ROWS},
        has_contents=has_contents,
    )


def _page(
    studies: Sequence[Study], ready: Sequence[Study], tables_folder: Path, sections: Iterable[str]
) -> Iterator[str]:
    """Yields the page in pieces. Its opening lines speak only of the studies in `ready`, which have their tables."""
    about = {study.name: _about(study, tables_folder) for study in ready}
    return template("report").generate(
        studies=studies,
        games=_by_game(studies),
        sections=map(Markup, sections),
        failed=[study for study in ready if about[study.name]["check"]["disagreement"]],
        doubted=[study for study in ready if study.warnings or about[study.name]["warnings"]],
        checked=sum(bool(about[study.name]["check"]["tests"]) for study in ready),
        seed=studies[0].recipe.seed,
        version=__version__,
    )


def _rows_shown(studies: Sequence[Study], tables_folder: Path) -> Iterator[dict[str, int]]:
    """For each study: how many rows of each of its tables the page has room for."""
    room = PAGE_ROWS
    for study in studies:
        rows = {}
        for name in study.tables:
            rows[name] = rows_to_show(tables_folder / study.name / f"{name}.parquet", room)
            room -= rows[name]
        yield rows


def _by_game(studies: Sequence[Study]) -> dict[str, list[Study]]:
    games: dict[str, list[Study]] = {}
    for study in studies:
        games.setdefault(study.recipe.model.game_title, []).append(study)
    return games
