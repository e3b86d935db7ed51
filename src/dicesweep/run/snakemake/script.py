"""The process that a rule's command starts for one task, as on a cluster."""

import atexit
import gc
import pickle
import sys
import warnings
from pathlib import Path

from dicesweep.run.store.stage import JobError

PREFIX = "dicesweep: "  # starts each message that is meant for the user
PLAN_IS_GONE = "this job's plan is gone, as the run that started it has ended. Run it again."
_EXTRAS = ("pandas", "pyarrow._azurefs", "pyarrow._gcsfs", "pyarrow._hdfs", "pyarrow._s3fs", "mpl_toolkits")


class _WithoutExtras:
    """pyarrow loads pandas and cloud storage if it can, and matplotlib its 3D axes. They are slow, and unused."""

    def find_spec(self, name: str, *_: object) -> None:
        if name in _EXTRAS:
            raise ModuleNotFoundError(name)


def message(text: str) -> str:
    return PREFIX + text.replace("\n", "\n  ")


def collect_garbage_seldom() -> None:
    """A short process spends a third of its time collecting garbage, most of it as libraries load and unload."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def prepare_process() -> None:
    sys.meta_path.insert(0, _WithoutExtras())
    warnings.filterwarnings("ignore", "Unable to import Axes3D")
    collect_garbage_seldom()


def run_job() -> None:
    """The whole of a rule's script. Its arguments are the task's file and the log."""
    prepare_process()
    try:
        _run(*map(Path, sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)


def _run(task_file: Path, log: Path) -> None:
    from dicesweep.run.workers.execute import execute

    try:
        task, folder = pickle.loads(task_file.read_bytes())
    except OSError:
        sys.exit(message(PLAN_IS_GONE))
    try:
        execute(task, folder)
    except JobError as error:
        if folder.staging.exists():  # else this job has outlived its run, and the log is another's
            log_problem(str(error), log)
        sys.exit(1)


def log_problem(problem: str, log: Path) -> None:
    """The workflow prints the logs last of all, where they will be seen."""
    try:
        log.write_text(message(problem) + "\n", encoding="utf-8")
    except OSError:
        print(message(problem), file=sys.stderr)
