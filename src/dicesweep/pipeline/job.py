"""Runs one task in a process of its own, and turns its failures into plain messages."""

import atexit
import gc
import pickle
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from dicesweep.errors import ConfigError
from dicesweep.pipeline.folder import Folder

if TYPE_CHECKING:
    from dicesweep.pipeline.tasks import Task

PREFIX = "dicesweep: "  # starts each message that is meant for the user


class JobError(Exception):
    """A failure whose message is complete."""


class Stage:
    """Where a job writes its files until they are all complete."""

    def __init__(self, folder: Folder, staging: Path) -> None:
        self.folder, self.staging = folder, staging
        self.files: dict[str, Path] = {}
        self.warnings: list[str] = []

    def file(self, name: str) -> Path:
        """A temporary path for the result file of this name."""
        return self.files.setdefault(name, self.staging / str(len(self.files)))


class _WithoutPandas:
    """pyarrow loads pandas wherever it is installed. No job uses it, and it would cost each half a second."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def message(text: str) -> str:
    return PREFIX + text.replace("\n", "\n  ")


def collect_garbage_seldom() -> None:
    """A short process spends a third of its time collecting garbage, most of it as libraries load and unload."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def run_job(rule: str) -> None:
    """The whole of a rule's script, which does that rule's `work`. Its arguments are the task's file and the log."""
    sys.meta_path.insert(0, _WithoutPandas())
    collect_garbage_seldom()
    from dicesweep.pipeline import work

    task_file, log = map(Path, sys.argv[1:])
    try:
        task, folder, staging = pickle.loads(task_file.read_bytes())
    except OSError:
        sys.exit(message("this job's plan is gone, as the config changed or another run began. Run it again."))
    try:
        # The next run removes `staging`, so a job that outlives a killed run can no longer publish anything.
        with tempfile.TemporaryDirectory(dir=staging, ignore_cleanup_errors=True) as own:
            stage = Stage(folder, Path(own))
            getattr(work, rule)(task, stage)
            folder.publish(task.key, task.fingerprint, stage.files, stage.warnings, stage.staging)
    except KeyboardInterrupt:
        sys.exit(130)
    except (ConfigError, JobError, OSError, MemoryError) as error:
        if staging.exists():
            _report(message(_explained(error, task, folder)), log)
        sys.exit(1)


def _explained(error: Exception, task: "Task", folder: Folder) -> str:
    if isinstance(error, ConfigError):
        return task.place.locate(error)
    if isinstance(error, MemoryError):
        return task.place.locate(ConfigError("this job ran out of memory. Use fewer cores, or a smaller rule."))
    if isinstance(error, OSError):
        name = error.filename2 or folder.root / next(iter(task.files.values()))
        return f"cannot write {name}: {error.strerror or error}. Put that right, and run the same command again."
    return str(error)


def _report(text: str, log: Path) -> None:
    """The workflow prints the logs last of all, where they will be seen."""
    try:
        log.write_text(text + "\n", encoding="utf-8")
    except OSError:
        print(text, file=sys.stderr)
