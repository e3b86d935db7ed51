"""One run of the workflow: all that the Snakefile needs, so that its rules only declare."""

import math
import os
import pickle
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from dicesweep.common.errors import ConfigError
from dicesweep.config.load import load_config, read_config
from dicesweep.config.problems import Problems
from dicesweep.config.source.document import from_python
from dicesweep.config.source.files import Files
from dicesweep.config.source.place import Place
from dicesweep.config.study.study import Config
from dicesweep.run.failure import ExitStatus, JobError
from dicesweep.run.forecast import Forecast, telling_outlook
from dicesweep.run.locations import CONFIG_VARIABLE, default_config, workflow_root
from dicesweep.run.messages import News, post, say
from dicesweep.run.plan.plan import Plan
from dicesweep.run.plan.remarks import remarks
from dicesweep.run.plan.tasks import Heavy, Task, is_little_work
from dicesweep.run.snakemake.adapter import Snakemake, on_progress, shell_command, version_warnings
from dicesweep.run.snakemake.closing import closing_news
from dicesweep.run.snakemake.saved_plan import load_plan, save_plan, tell_jobs_of
from dicesweep.run.snakemake.script import record_failure, recorded_failures
from dicesweep.run.snakemake.stopping import before_interrupt, stop_with_parent
from dicesweep.run.store import layout
from dicesweep.run.store.claim import claimed
from dicesweep.run.store.folder import Folder
from dicesweep.run.store.portable import refuse_open_files
from dicesweep.run.workers.parent import StoppedError, Workers


def _read_config(snakemake: Snakemake) -> Config:
    if snakemake.module_config:
        problems = Problems(Place("the module's config"))
        return read_config(
            from_python(snakemake.module_config), problems, Files([Path(), *snakemake.importers_folders])
        )
    if len(given := snakemake.config_files) > 1:
        raise ConfigError("give one --configfile: it replaces the whole config, and files are never merged.")
    path = given[0] if given else Path(os.environ.get(CONFIG_VARIABLE) or default_config())
    return load_config(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path, snakemake.overrides)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        say(str(error), ExitStatus.MISTAKE)
        sys.exit(ExitStatus.MISTAKE)


class Run:
    """Exits with a plain message, not a traceback, whenever the run cannot go ahead."""

    def __init__(self, snakemake: Snakemake, workers: Workers) -> None:
        self.snakemake, self.workers = snakemake, workers
        beside = self.snakemake.snakefile_folder
        self.home = beside if (beside / "scripts").is_dir() else workflow_root()  # a module may come from a URL
        with _plain_errors():
            if snakemake.is_main_process:
                self.plan = Plan(_read_config(snakemake), snakemake.is_for_cluster)
                self._take_part()
            else:
                self.plan = load_plan(snakemake)

    @property
    def folder(self) -> Folder:
        return self.plan.folder

    def _take_part(self) -> None:
        if self.snakemake.moves(self.path(layout.REPORT)):
            raise ConfigError("the module cannot take a `prefix`. Set `output` in its config instead.")
        first = self.snakemake.shared("plans").setdefault(self.folder.root.absolute(), self.plan)
        if first.finish.fingerprint != self.plan.finish.fingerprint:
            raise ConfigError(f"two modules would write to {self.folder.root}. Give each its own `output`.")
        tell_jobs_of(first, self.snakemake)
        if first is self.plan:
            self.plan.check()
            if not self.plan.outdated:
                self.workers.dismiss()  # the one that was started ahead would go on loading for nothing
            stop_with_parent()
            self.snakemake.before_planning(self._outdated_files, self._target)
            self.snakemake.around_real_runs(self._running)

    def _outdated_files(self) -> list[str]:
        """Snakemake sees for itself that a task with no files at all has to run."""
        paths = (self.plan.paths(task) for task in self.plan.outdated)
        return [path for files in paths if any(map(os.path.exists, files)) for path in files]

    def _target(self, asked: str) -> str:
        with _plain_errors():
            return self.plan.target(asked)

    @contextmanager
    def _running(self) -> Iterator[None]:
        with ExitStack() as stack:
            with _plain_errors(), self.folder.writing():
                stack.enter_context(claimed(self.folder))
                self._start()
            stack.enter_context(before_interrupt(self.workers.stop))  # Snakemake would wait for its jobs to finish
            stack.callback(self.workers.close)
            self.workers.has_little_to_do = is_little_work(self.plan.outdated)
            stack.enter_context(telling_outlook(Forecast(self.plan.outdated, self.folder)))
            on_progress(lambda done, jobs: post(News(done=done, jobs=jobs)))
            commands = {self._command(f"scripts/{task.rule}.py", task): task for task in self.plan.tasks}
            self.snakemake.in_place_of_commands({text: partial(self._on_a_worker, commands[text]) for text in commands})
            try:
                yield
            except Exception:
                self._explain_failure()
                raise
            finally:
                for news in closing_news(self.plan):
                    post(news)
            shutil.rmtree(self.folder.logs, ignore_errors=True)

    def _start(self) -> None:
        """Write down the plan and every job's task, so that an edit to the config during the run cannot reach them."""
        shutil.rmtree(self.folder.logs, ignore_errors=True)
        refuse_open_files(self.folder.root / name for task in self.plan.outdated for name in task.possible_files)
        lines = [*version_warnings(), *remarks(self.plan, self.snakemake.cores)]
        if self.snakemake.wants_conda:
            lines.append("note: dicesweep's jobs use the Python that runs Snakemake, and need no conda environment.")
        for line in lines:
            say(line)
        save_plan(self.plan)
        for task in self.plan.tasks:
            path = self._task_file(task.key)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps((task, self.folder)))

    def _on_a_worker(self, task: Task) -> bool:
        try:
            self.workers.execute(task, self.folder)
        except JobError as error:
            record_failure(error, Path(self._log(task.key)))
            return False
        except StoppedError:
            return False
        return True

    def _explain_failure(self) -> None:
        """Bring the failed jobs' own messages to the terminal."""
        for text, status in recorded_failures(self.folder.logs).items():
            say(text, status)
        if Path(report := self.path(layout.REPORT)).exists() and not self.plan.is_current(self.plan.report):
            say(f"note: {report} is still that of an earlier run.")

    def _task_file(self, key: str) -> Path:
        return self.folder.scratch / f"{key}.pickle"

    @property
    def environment(self) -> str | None:
        """Declared for the reader. Jobs load their tasks with Snakemake's own dicesweep, so none is ever built."""
        return None if self.snakemake.wants_conda else str(self.home / "environment.yml")

    # What the wildcards may be. A workflow that imports this one is then free to use other names.

    @property
    def studies(self) -> str:
        return _any_of(self.plan.aggregates)

    @property
    def stems(self) -> str:
        return _any_of(self.plan.draws)

    @property
    def books(self) -> str:
        return _any_of(self.plan.workbooks)

    @property
    def table_names(self) -> str:
        names = (Path(name).name for task in self.plan.aggregates.values() for name in task.other_files)
        return _any_of(dict.fromkeys(names))

    # Paths for the rules.

    def path(self, name: str) -> str:
        """Gives the path of a file in the results folder. The name may hold wildcards."""
        return self.plan.path(name)

    @property
    def plot_formats(self) -> list[str]:
        return layout.plot_formats(self.plan.config.formats)

    @property
    def has_markdown(self) -> bool:
        return bool(self.plan.markdown)

    @property
    def results(self) -> list[str]:
        """Gives the path of every table, workbook and plot, and of any report.md."""
        return self.plan.paths(*self.plan.results)

    def _log(self, key: str) -> str:
        return (self.folder.logs / f"{key}.log").as_posix()

    # Functions of a job's wildcards.

    def inputs(self, key: str) -> Callable[[Any], list[str]]:
        """Gives the files of the tasks that come before the task with this key."""

        def for_job(wildcards: Any) -> list[str]:
            return self.plan.paths(*(self.plan.by_key[other] for other in self._task(key, wildcards).after))

        return for_job

    def _task(self, key: str, wildcards: Any) -> Task:
        return self.plan.by_key[key.format(**wildcards)]

    def command(self, script: str) -> Callable[[Any, Any], str]:
        """Gives the command that runs a script on the task that writes the job's output.

        Snakemake keeps no record of a parameter that is worked out from `output`, and would load pandas to make one.
        """
        return lambda wildcards, output: self._command(script, self._writers[output[0]])

    @cached_property
    def _writers(self) -> dict[str, Task]:
        return {path: task for task in self.plan.tasks for path in self.plan.paths(task)}

    def _command(self, script: str, task: Task) -> str:
        return self._python(script, self._task_file(task.key).as_posix(), self._log(task.key))

    def command_on_output(self, script: str, key: str) -> Callable[[Any, Any], str]:
        """Gives the command that runs a script on the job's output and its log, for a rule that has no task."""
        return lambda wildcards, output: self._python(script, output[0], self._log(key.format(**wildcards)))

    def _python(self, script: str, *arguments: str) -> str:
        """A shell command starts far sooner than `script:`, and this Python works in an environment that is not
        activated. -P keeps the scripts' own folder off the import path.
        """
        return shell_command([sys.executable, "-P", (self.home / script).as_posix(), *arguments])

    def minutes(self, key: str) -> Callable[[Any, int], int]:
        """Gives a generous time limit, which doubles when a cluster job is tried again."""

        def for_job(wildcards: Any, attempt: int) -> int:
            seconds = task.seconds if isinstance(task := self._task(key, wildcards), Heavy) else 0
            return int((10 + math.ceil(5 * seconds / 60)) * 2 ** (attempt - 1))

        return for_job

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        """Memory depends on the rules, whose sizes the limits bound; never on the trials or the number of cells."""
        model = self.plan.aggregates[wildcards.study].study.recipe.model
        return int((1500 if model.is_built_in() else 4000) * 2 ** (attempt - 1))


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"
