"""All that the report says of one study, for the template to lay out."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from markupsafe import Markup

from dicesweep.common.writing import counted, sentence_case
from dicesweep.config.study.study import Study
from dicesweep.present.charts.describe import describe
from dicesweep.present.page.downloads import downloads, whole_table
from dicesweep.present.page.figures import figure_html
from dicesweep.present.page.rows import PageTable
from dicesweep.present.wording.findings import findings
from dicesweep.present.wording.games import samples_for_the_report
from dicesweep.present.wording.rules import rules
from dicesweep.present.wording.settings import settings
from dicesweep.present.wording.sheets import sheets
from dicesweep.results.answers.verdicts import verdicts_of


def section(
    study: Study, about: Mapping[str, Any], folder: Path, shown: list[PageTable], workbooks: bool
) -> dict[str, Any]:
    """`about` is the metadata of the study's summary, and `folder` holds its tables."""
    return {
        "study": study,
        "rules": rules(study),
        "settings": settings(study),
        "sheets": list(sheets(study)),
        "expectations": verdicts_of(study, folder),
        "findings": findings(study, folder),
        "figures": list(_figures(study, folder)),
        "samples": samples_for_the_report(study),
        "tables": [table for table in shown if table.total],
        "downloads": list(downloads(study, folder, shown, workbooks)),
        "whole_tables": {table.name: whole_table(study, folder, table.name) for table in shown},
        "check": _about_the_check(study, about["check"]),
        "failed": bool(about["check"]["disagreement"]),
        "warnings": [*(doubt.message for doubt in study.warnings), *about["warnings"]],
    }


def _figures(study: Study, folder: Path) -> Iterator[Markup]:
    for plot in study.plots or ():
        chart = describe(study, plot, folder)
        if not (plot.automatic and (chart.is_flat or not chart.rows)):
            yield figure_html(chart, plot.stem, under=study.heading)


def _about_the_check(study: Study, check: Mapping[str, Any]) -> str:
    recipe = study.recipe
    trials = counted(recipe.trials, "trial") + (
        f" for each of {study.grid.size:,} cases" if study.grid.size > 1 else ""
    )
    if check["disagreement"]:
        return f"Check failed. {sentence_case(check['disagreement'])} Do not rely on these numbers."
    if not recipe.solve:
        return f"Not checked: these are estimates from a simulation of {trials}, not exact values."
    if not recipe.trials:
        return "Not checked: these are exact values, and the simulation was turned off."
    return f"Check passed: an independent simulation of {trials} agrees with the exact values."
