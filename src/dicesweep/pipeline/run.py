"""One run of the workflow: all that the Snakefile needs, so that its rules only declare."""

import math
import os
import pickle
import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dicesweep.config.load import load_config
from dicesweep.errors import ConfigError
from dicesweep.pipeline import plan as layout
from dicesweep.pipeline.job import PREFIX, collect_garbage_seldom, message
from dicesweep.pipeline.locations import CONFIG_VARIABLE, default_config
from dicesweep.pipeline.plan import Plan
from dicesweep.pipeline.tasks import Compute


def _config_path(workflow: Any) -> Path:
    given = [Path(path) for path in workflow.overwrite_configfiles or ()]
    if len(given) > 1:
        raise ConfigError("give one --configfile: it replaces the whole config, and files are never merged.")
    path = given[0] if given else Path(os.environ.get(CONFIG_VARIABLE) or default_config())
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


class Run:
    """Exits with a plain message, not a traceback, whenever the run cannot go ahead."""

    def __init__(self, workflow: Any) -> None:
        collect_garbage_seldom()
        self.workflow = workflow
        try:
            self.plan = Plan(load_config(_config_path(workflow), workflow.config_settings.config_args or ()))
        except ConfigError as error:
            sys.exit(message(str(error)))
        self.folder = self.plan.folder
        self.lock = FileLock(self.folder.private / "lock", blocking=False)
        # Snakemake takes any file that exists as made. So the jobs whose files are out of date get one more input:
        # a marker that never exists beforehand. `rule all` asks for it, and making it makes them all run again.
        self.marker = str(self.folder.tasks / f"outdated-{uuid.uuid4().hex[:8]}")
        self.triggers = [self.marker]
        self.remade: set[str] = set()
        if workflow.is_main_process:  # not a cluster job, which reads the Snakefile only to find its own rule
            with self.writing():
                self.folder.check_usable()
                self._find_outdated(may_write=self.folder.private.exists() and not workflow.output_settings.dryrun)

    def _find_outdated(self, may_write: bool) -> None:
        if may_write:
            self.lock.acquire()
        self.remade = {task.key for task in self.plan.outdated if any(map(os.path.exists, self.plan.paths(task)))}
        if self.remade and may_write:
            # Asked for one file and not for `all`, Snakemake would skip the marker. A newer input it does notice.
            (stamp := self.folder.private / "stamp").write_text(self.marker, encoding="utf-8")
            self.triggers.append(str(stamp))

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            sys.exit(message(f"another run is already writing to {self.folder.root}. Wait for it, or stop it."))
        except OSError as error:
            sys.exit(message(f"cannot write to {self.folder.root}: {error.strerror}. Put that right, or set `output`."))

    def start(self) -> None:
        """Write down every job's task, so that an edit to the config during the run cannot reach them."""
        folder = self.folder
        with self.writing():
            folder.private.mkdir(parents=True, exist_ok=True)
            self.lock.acquire()
            self._clear_scratch()
            shutil.rmtree(folder.logs, ignore_errors=True)
            folder.tasks.mkdir(exist_ok=True)
            staging = Path(tempfile.mkdtemp(prefix="staging-", dir=folder.tasks))
            for task in self.plan.tasks:
                path = self._task_file(task.key)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(pickle.dumps((task, folder, staging)))
        for remark in self.plan.remarks(self.workflow.resource_settings.cores or 1):
            print(message(remark), file=sys.stderr)
        if self.workflow.local_exec:
            # Its timer holds up the exit by a second. A profile cannot lift it without lifting it for clusters too.
            self.workflow.scheduler.job_rate_limiter = None

    def _clear_scratch(self) -> None:
        shutil.rmtree(self.folder.tasks, ignore_errors=True)

    def succeed(self) -> None:
        self._clear_scratch()
        (self.folder.private / "stamp").unlink(missing_ok=True)
        shutil.rmtree(self.folder.logs, ignore_errors=True)

    def fail(self) -> None:
        """Bring the failed jobs' own messages to the terminal."""
        self._clear_scratch()
        texts = (log.read_text(encoding="utf-8", errors="replace") for log in sorted(self.folder.logs.rglob("*.log")))
        for text in dict.fromkeys(text for text in texts if text.startswith(PREFIX)):
            print(text, end="", file=sys.stderr)
        report = self.plan.report
        if Path(self.report[0]).exists() and not self.folder.is_current(report.key, report.fingerprint):
            print(message(f"note: {self.report[0]} is still that of an earlier run."), file=sys.stderr)

    def _task_file(self, key: str) -> Path:
        return self.folder.tasks / f"{key}.pickle"

    # Paths for the rules. Their arguments may be wildcards.

    def log(self, key: str) -> str:
        return str(self.folder.logs / f"{key}.log")

    def shard(self, study: str, shard: str) -> list[str]:
        return [self.plan.path(name) for name in layout.shard_files(study, shard).values()]

    def tables(self, study: str) -> list[str]:
        return [self.plan.path(name) for name in layout.table_files(study).values()]

    def plot(self, stem: str) -> list[str]:
        return [self.plan.path(name) for name in layout.plot_files(stem, self.plan.config.formats).values()]

    @property
    def tables_and_plots(self) -> list[str]:
        return self.plan.paths(*self.plan.aggregates.values(), *self.plan.draws.values())

    @property
    def report(self) -> list[str]:
        return self.plan.paths(self.plan.report)

    @property
    def finished(self) -> list[str]:
        return self.plan.paths(self.plan.finish)

    @property
    def marker_if_needed(self) -> list[str]:
        return [self.marker] if self.remade else []

    # Functions of a job's wildcards.

    def command(self, key: str) -> Callable[[Any], list[str]]:
        """The rule's script, with its task.

        A shell command starts far sooner than `script:`, and this Python works in an environment that is not
        activated. -P keeps the scripts' own folder off the import path.
        """
        script = Path(self.workflow.basedir, "scripts", f"{key.split('/')[0]}.py")
        return lambda wildcards: [sys.executable, "-P", str(script), str(self._task_file(key.format(**wildcards)))]

    def marker_if_outdated(self, key: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: self.triggers if key.format(**wildcards) in self.remade else []

    def shards_of_study(self, wildcards: Any) -> list[str]:
        return [
            self.plan.path(name) for files in self.plan.aggregates[wildcards.study].shards for name in files.values()
        ]

    def tables_of_plot(self, wildcards: Any) -> list[str]:
        return self.tables(self.plan.draws[wildcards.stem].study.name)

    def _compute_task(self, wildcards: Any) -> Compute | None:
        return self.plan.computes.get(f"compute/{wildcards.study}/{wildcards.shard}")

    def minutes(self, wildcards: Any, attempt: int) -> int:
        """A generous time limit, which doubles when a cluster job is tried again."""
        task = self._compute_task(wildcards)
        return int((10 + math.ceil(5 * (task.seconds if task else 0) / 60)) * 2 ** (attempt - 1))

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        """Memory depends on the rules, whose sizes the limits bound; never on the trials or the number of cells."""
        task = self._compute_task(wildcards)
        return int((1500 if task and task.recipe.model.parameters else 4000) * 2 ** (attempt - 1))
