"""Puts the report together."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
from markupsafe import Markup

from dicesweep.config.study import Study
from dicesweep.engine import tables
from dicesweep.report.rows import MOST_ROWS, page_table, rows_to_show
from dicesweep.report.section import section
from dicesweep.report.shelf import Shelf
from dicesweep.report.templates import template
from dicesweep.report.vega import vega_script
from dicesweep.version import __version__

PAGE_ROWS = 300_000  # in all of the page's tables together


def write_report(studies: Sequence[Study], tables_folder: Path, path: Path, shelf: Shelf, workbooks: bool) -> None:
    """`workbooks`: each study has one, to link to."""
    about = {s.name: tables.read_metadata(pq.read_schema(tables_folder / s.name / "summary.parquet")) for s in studies}
    has_contents = len(studies) > 1

    def rendered(study: Study, rows: Mapping[str, int]) -> str:
        folder = tables_folder / study.name
        shown = [page_table(study, folder / f"{name}.parquet", count) for name, count in rows.items()]
        return template("section").render(
            section=section(study, about[study.name], folder, shown, workbooks),
            limits={"table": MOST_ROWS, "page": PAGE_ROWS},
            has_contents=has_contents,
        )

    sections = (  # one at a time: a thousand studies' rows are a lot to hold
        Markup(shelf.section(study.name, (rows, has_contents, workbooks), partial(rendered, study, rows)))
        for study, rows in zip(studies, _rows_shown(studies, tables_folder), strict=True)
    )
    page = template("report").stream(
        studies=studies,
        games=_by_game(studies),
        sections=sections,
        failed=[study for study in studies if about[study.name]["check"]["disagreement"]],
        doubted=[study for study in studies if study.warnings or about[study.name]["warnings"]],
        checked=sum(bool(about[study.name]["check"]["tests"]) for study in studies),
        vega=Markup(vega_script()) if any(study.plots for study in studies) else "",
        seed=studies[0].recipe.seed,
        version=__version__,
    )
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(page)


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
