"""The process that a rule's command starts for one task, as on a cluster, and how any job records its failure."""

import json
import pickle
import sys
from pathlib import Path

from dicesweep.common.garbage import collect_garbage_seldom
from dicesweep.run.failure import ExitStatus, JobError
from dicesweep.run.messages import message, say

PLAN_IS_GONE = "this job's plan is gone, as the run that started it has ended. Run it again."
_FAILURE = ".failure.json"


def run_job() -> None:
    """Is the whole of a rule's script, whose arguments are the task's file and the log."""
    collect_garbage_seldom()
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
            record_failure(error, log)
        sys.exit(1)


def record_failure(error: JobError, log: Path) -> None:
    """Writes the job's log, and beside it the same for the run to repeat last of all, where it will be seen."""
    try:
        log.write_text(message(str(error)) + "\n", encoding="utf-8")
        log.with_suffix(_FAILURE).write_text(json.dumps([str(error), error.status]), encoding="utf-8")
    except OSError:
        say(str(error), error.status)


def recorded_failures(logs: Path) -> dict[str, ExitStatus]:
    """Gives each different message of the jobs that failed. Snakemake deletes a job's log to try it again."""
    paths = (log.with_suffix(_FAILURE) for log in sorted(logs.rglob("*.log")) if log.stat().st_size)
    records = (json.loads(path.read_bytes()) for path in paths if path.exists() and path.stat().st_size)
    return {text: ExitStatus(status) for text, status in records}
