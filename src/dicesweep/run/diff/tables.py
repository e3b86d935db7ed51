"""Gets the tables that a diff needs. It reads any results folder that has them, and computes the rest elsewhere."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dicesweep.common.errors import ConfigError
from dicesweep.config.identity import identity
from dicesweep.config.study.study import Config, Study
from dicesweep.run.failure import JobError
from dicesweep.run.plan.plan import Plan
from dicesweep.run.plan.tasks import Aggregate, Compute, Heavy, Task
from dicesweep.run.store import layout
from dicesweep.run.store.folder import Folder
from dicesweep.run.workers.execute import execute
from dicesweep.run.workers.parent import Workers

_SECONDS_WORTH_WORKERS = 3  # a worker takes a second to start


class _Job(NamedTuple):
    task: Task
    folder: Folder
    blame: Callable[[str], ConfigError]  # words its failure


def is_unchanged(before: Study, after: Study) -> bool:
    """Says, without computing anything, that two versions of a study must give the same numbers and answers."""
    old, new = (identity(_essentials(study), _fields_of_profiles(study)) for study in (before, after))
    return old == new


def _fields_of_profiles(study: Study) -> list[object]:
    """A field that only formulas use, such as a cost, is no part of its profile's identity."""
    axes = (axis for block in study.grid.blocks for axis in (*block.axes.values(), *study.recipe.baseline.values()))
    return [profile.fields for axis in axes if axis.holds_profiles for profile in axis.values]


def _essentials(study: Study) -> Study:
    """Leaves out what no diff looks at. That includes the trials of a study that is solved, as they only check it."""
    recipe = replace(study.recipe, trials=0, seed=0) if study.recipe.solve else study.recipe
    study = replace(study, name="", title="", notes="", remarks=(), warnings=())
    return replace(study, recipe=recipe, plots=(), policy=False, split_by=None)


class TableMaker:
    """Is told of each study whose tables are wanted, and then computes all that is missing, in `scratch`."""

    def __init__(self, results: Sequence[str], scratch: Path) -> None:
        self._results, self._scratch = list(dict.fromkeys(results)), scratch
        self._shards = Folder(scratch / "shards")  # for both versions, so that what they share is computed once
        self._stages: list[dict[tuple[Path, str], _Job]] = [{}, {}, {}]  # tallies, computes, aggregates

    def want(self, study: Study, version: str, blame: Callable[[str], ConfigError]) -> Path:
        """Gives the folder that will hold the study's tables, once `make` has returned."""
        plans = [_plan_of(study, results) for results in self._results]
        for plan in plans:
            if plan.is_current(plan.aggregates[study.name]):
                return plan.folder.root / layout.table_folder(study.name)
        for plan in plans:
            if done := {key for key, task in plan.computes.items() if plan.is_current(task)}:
                break
        else:
            lean = replace(_essentials(study), name=study.name, split_by=study.split_by)
            plan, done = _plan_of(lean, str(self._shards.root)), set()
        aggregate = plan.aggregates[study.name]
        homes = {name: plan.folder for key in done for name in plan.computes[key].files.values()}
        for task in plan.computes.values():
            if task.key not in done:
                self._add_compute(task, blame)
        folder = Folder(self._scratch / version)
        self._add(2, _Job(self._reading_from(homes, aggregate), folder, blame))
        return folder.root / layout.table_folder(study.name)

    def _add_compute(self, task: Compute, blame: Callable[[str], ConfigError]) -> None:
        for share in task.shares:
            self._add(0, _Job(share, self._shards, blame))
        self._add(1, _Job(task, self._shards, blame))

    def _reading_from(self, homes: dict[str, Folder], task: Aggregate) -> Aggregate:
        """Names each shard by its whole path, as they lie in other folders than the tables will."""
        shards = [
            {table: str((homes.get(name, self._shards).root / name).absolute()) for table, name in files.items()}
            for files in task.shards
        ]
        return replace(task, shards=list(shards), study=replace(task.study, policy=False))

    def _add(self, stage: int, job: _Job) -> None:
        job.folder.staging.mkdir(parents=True, exist_ok=True)
        self._stages[stage].setdefault((job.folder.root, job.task.key), job)

    def make(self, on_progress: Callable[[int, int], None]) -> None:
        """Raises ConfigError if a job fails. `on_progress` is told how many jobs are done, and how many there are."""
        jobs = [job for stage in self._stages for job in stage.values()]
        is_long = sum(job.task.seconds for job in jobs if isinstance(job.task, Heavy)) > _SECONDS_WORTH_WORKERS
        done = 0
        with closing(Workers()) as workers:
            if not is_long:
                for done, job in enumerate(jobs):
                    on_progress(done, len(jobs))
                    _run(job, execute)
                return
            # The workers are closed first, so that after a failure or Ctrl-C no thread goes on waiting for one.
            with ThreadPoolExecutor(workers.most) as threads, closing(workers):
                for stage in self._stages:
                    on_progress(done, len(jobs))
                    for future in as_completed(threads.submit(_run, job, workers.execute) for job in stage.values()):
                        future.result()
                        on_progress(done := done + 1, len(jobs))


def _plan_of(study: Study, output: str) -> Plan:
    return Plan(Config(output, formats=(), studies=(replace(study, plots=()),)))


def _run(job: _Job, execute: Callable[[Task, Folder], None]) -> None:
    try:
        execute(job.task, job.folder)
    except JobError as error:
        raise job.blame(str(error)) from None
