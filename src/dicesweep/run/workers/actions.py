"""What each rule does. Imports are local where a library is slow to load and only one rule needs it."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.common.errors import ConfigError
from dicesweep.config.source.place import Place
from dicesweep.results.answers.verdicts import BROKEN, UNSURE, read_verdicts
from dicesweep.results.compute import shards, shares
from dicesweep.results.tables import layout as tables
from dicesweep.run.failure import ExitStatus, JobError
from dicesweep.run.messages import say
from dicesweep.run.plan.tasks import Aggregate, Compute, DrawPlot, Export, Finish, MarkdownReport, Report, Tally, Task
from dicesweep.run.store import layout
from dicesweep.run.store.stage import Stage

_DAMAGED = "a shard was damaged during this run. Run the same command again to recompute it."


def tally(task: Tally, stage: Stage) -> None:
    shares.write_share(task.recipe, task.blocks, task.trials, stage.file(task.files["counts"]))


def compute(task: Compute, stage: Stage) -> None:
    try:
        counted = shares.read_shares(stage.folder.root / share.files["counts"] for share in task.shares)
    except (pa.ArrowInvalid, FileNotFoundError):
        raise ConfigError(_DAMAGED) from None
    paths = {table: stage.file(name) for table, name in task.files.items()}
    shards.write_shards(task.recipe, task.blocks, paths, counted)


def aggregate(task: Aggregate, stage: Stage) -> None:
    from dicesweep.results.aggregate import write_tables

    def file(table: str, ending: str) -> Path:
        return stage.file(layout.table_file(task.study.name, table, ending))

    paths = [{table: stage.folder.root / name for table, name in files.items()} for files in task.shards]
    try:
        stage.warnings += _located(task, write_tables(task.study, task.jobs, paths, file))
    except (pa.ArrowInvalid, FileNotFoundError):
        raise ConfigError(_DAMAGED) from None


def _located(task: Task, warnings: list[str]) -> list[str]:
    """By study alone: a receipt outlasts the config's name and its lines."""
    return [Place(study=task.place.study).locate(ConfigError(text)) for text in warnings]


def workbook(task: Export, stage: Stage) -> None:
    from dicesweep.results.tables.workbook import write_workbook

    sheets = {table: stage.folder.root / name for table, name in task.tables.items()}
    stage.warnings += _located(task, write_workbook(sheets, stage.file(task.files[layout.WORKBOOK])))


def plot(task: DrawPlot, stage: Stage) -> None:
    from dicesweep.present.paper.save import save_plot

    paths = {file_format: stage.file(name) for file_format, name in task.files.items()}
    folder = stage.folder.root / layout.table_folder(task.study.name)
    stage.warnings += save_plot(task.study, task.plot, folder, paths)


def report(task: Report, stage: Stage) -> None:
    from dicesweep.present.page import page, saved_sections
    from dicesweep.run.headlines import write_headlines

    folder = stage.folder.root / layout.TABLES_FOLDER
    earlier = stage.folder.if_intact(task.key, layout.SECTIONS)
    with saved_sections.opened(task.sections, earlier, stage.file(layout.SECTIONS)) as kept:
        contents = page.Contents(task.title, task.notes, task.studies, task.has_workbooks)
        page.write_report(contents, folder, stage.file(task.files["html"]), kept)
        write_headlines(task.studies, stage.folder, kept, stage.file(layout.HEADLINES))


def markdown(task: MarkdownReport, stage: Stage) -> None:
    from dicesweep.present.markdown.report import markdown_report

    text = markdown_report(
        task.config, stage.folder.root / layout.TABLES_FOLDER, layout.plot_formats(task.config.formats)
    )
    stage.file(task.files[layout.MARKDOWN]).write_text(text, encoding="utf-8", newline="\n")


def finish(task: Finish, stage: Stage) -> None:
    """Remove what the config no longer makes, pass on warnings, and fail for a failed check or expectation."""
    folder = stage.folder
    for key in folder.leftovers(task.keys):
        folder.withdraw(key)
    for key in sorted(key for key in task.keys if not key.startswith(("tally/", "compute/"))):
        for warning in folder.receipt(key).warnings:
            say(f"warning: {warning}")
    failures, broken = [], []
    for name, place in task.places.items():
        about = tables.read_metadata(pq.read_schema(folder.root / layout.table_file(name, "summary")))
        if problem := about["check"]["disagreement"]:
            failures.append(place.locate(ConfigError(problem)))
        for verdict in read_verdicts(folder.root / layout.table_folder(name)):
            text = place.locate(ConfigError(verdict.as_text()))
            if verdict.verdict == BROKEN:
                broken.append(text)
            elif verdict.verdict == UNSURE:
                say(f"warning: {text}")
    if failures:
        advice = "The tables are kept, but do not rely on them: this is a bug in dicesweep."
        raise JobError("\n".join([*broken, *failures, advice]), ExitStatus.FAILED_CHECK)
    if broken:
        raise JobError("\n".join(broken), ExitStatus.BROKEN_EXPECTATION)
    stage.file(task.files["marker"]).write_text(json.dumps({"config": task.config}), encoding="utf-8")
