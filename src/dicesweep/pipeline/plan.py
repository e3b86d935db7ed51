"""Turns a config into tasks, and tells the Snakefile which files each needs."""

import math
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from dicesweep import limits
from dicesweep.config.place import Place
from dicesweep.config.problems import Problems
from dicesweep.config.study import Config, Plot, Study
from dicesweep.config.words import Words
from dicesweep.engine import jobs
from dicesweep.pipeline.fingerprints import code_fingerprint, fingerprint, shard_fingerprint
from dicesweep.pipeline.folder import PRIVATE, Folder
from dicesweep.pipeline.tasks import Aggregate, Compute, Draw, Finish, Report, Task
from dicesweep.text import counted

_LONG_RUN_MINUTES = 10
_TABLES = ("summary", "distribution")


def shard_files(study: str, shard: str) -> dict[str, str]:
    return {table: f"{PRIVATE}/shards/{study}/{shard}.{table}.parquet" for table in _TABLES}


def table_files(study: str) -> dict[str, str]:
    return {table: f"tables/{study}/{table}.parquet" for table in _TABLES}


def plot_files(stem: str, formats: tuple[str, ...]) -> dict[str, str]:
    """The report needs a PNG, so one is kept out of sight even if none was asked for."""
    return {"png": f"{PRIVATE}/pictures/{stem}.png"} | {ending: f"plots/{stem}.{ending}" for ending in formats}


class Plan:
    def __init__(self, config: Config) -> None:
        self.config, self.folder = config, Folder(Path(config.output))
        self.computes: dict[str, Compute] = {}
        self.aggregates: dict[str, Aggregate] = {}
        self.draws: dict[str, Draw] = {}
        found: list[tuple[int, str]] = []
        for study in config.studies:
            with Problems(study.place, found).at():
                self._add_study(study)
        place = Place(config.studies[0].place.file)
        if len(self.computes) > limits.JOBS:
            Problems(place, found).add(
                f"the studies make more than the limit of {limits.JOBS:,} jobs. Use `split_by` less."
            )
        if found:
            raise Problems(place, found).as_error()
        earlier = [task.fingerprint for task in (*self.aggregates.values(), *self.draws.values())]
        wording = [
            (study.name, Words(study).baseline(), study.remarks, [plot.stem for plot in study.plots or ()])
            for study in config.studies
        ]
        pictures = {stem: draw.files["png"] for stem, draw in self.draws.items()}
        digest = fingerprint(code_fingerprint("report"), earlier, wording)
        self.report = Report("report", digest, {"html": "report.html"}, place, config.studies, pictures)
        self.tasks: list[Task] = [*self.computes.values(), *self.aggregates.values(), *self.draws.values(), self.report]
        keys = frozenset([*(task.key for task in self.tasks), "finish"])
        places = {study.name: study.place for study in config.studies}
        self.finish = Finish("finish", self.report.fingerprint, {"marker": f"{PRIVATE}/finished"}, place, places, keys)
        self.tasks.append(self.finish)

    def _add_study(self, study: Study) -> None:
        split, shards = jobs.split(study), []
        per_cell = jobs.seconds_per_cell(study)
        for job in split:
            blocks = job.blocks(study.grid)
            digest = shard_fingerprint(study.recipe, blocks)
            shard = f"{job.name}/{digest}"
            seconds = sum(block.size * per_cell[part.block] for block, part in zip(blocks, job.parts, strict=True))
            task = Compute(f"compute/{study.name}/{shard}", digest, shard_files(study.name, shard), study.place,
                           study.recipe, blocks, seconds)  # fmt: skip
            self.computes[task.key] = task
            shards.append(task.files)
        digest = fingerprint(code_fingerprint("aggregate"), shards, study.as_config(), study.recipe.seed)
        bare = replace(study, plots=())
        self.aggregates[study.name] = Aggregate(f"aggregate/{study.name}", digest, table_files(study.name), study.place,
                                                bare, split, shards)  # fmt: skip
        self.draws |= {plot.stem: self._draw(bare, plot, digest) for plot in study.plots or ()}

    def _draw(self, study: Study, plot: Plot, tables: str) -> Draw:
        files = plot_files(plot.stem, self.config.formats)
        digest = fingerprint(code_fingerprint("plot"), tables, plot, files, study.heading, Words(study).baseline())
        return Draw(f"plot/{plot.stem}", digest, files, study.place, study, plot)

    def path(self, name: str) -> str:
        return str(self.folder.root / name)

    def paths(self, *tasks: Task) -> list[str]:
        return [self.path(name) for task in tasks for name in task.files.values()]

    @cached_property
    def outdated(self) -> list[Task]:
        tasks = [task for task in self.tasks if not self.folder.is_current(task.key, task.fingerprint)]
        has_leftovers = not self.finish.keys.issuperset(self.folder.recorded_keys())
        return tasks if self.finish in tasks or not has_leftovers else [*tasks, self.finish]

    def remarks(self, cores: int) -> list[str]:
        """What a user should know before the run begins."""
        remarks = [f"note: {remark}" for study in self.config.studies for remark in study.remarks]
        seconds = [task.seconds for task in self.outdated if isinstance(task, Compute)]
        if (minutes := math.ceil(max([sum(seconds) / cores, *seconds]) / 60)) > _LONG_RUN_MINUTES:
            remarks.append(
                f"warning: this may take about {minutes:,} minutes on {counted(cores, 'core')}. "
                "Fewer `trials` or cells would be quicker."
            )
        return remarks
