"""The one way to run a task, whether for Snakemake or in this process."""

import tempfile
from contextlib import nullcontext
from pathlib import Path

from dicesweep.common import progress
from dicesweep.common.errors import ConfigError
from dicesweep.run.failure import JobError
from dicesweep.run.forecast import JobMeter
from dicesweep.run.messages import say
from dicesweep.run.plan.tasks import Heavy, Task
from dicesweep.run.store.folder import Folder
from dicesweep.run.store.ownership import refuse_to_replace
from dicesweep.run.store.stage import Stage
from dicesweep.run.workers import actions


def execute(task: Task, folder: Folder) -> None:
    """Write a task's files and its receipt, or raise a JobError that says why not.

    The folder must be `claimed`, by this process or another, and the tasks in `task.after` must be done.
    """
    try:
        with tempfile.TemporaryDirectory(dir=folder.staging, ignore_cleanup_errors=True) as own:
            stage = Stage(folder, Path(own))
            meter = progress.heard_by(JobMeter(task, stage.staging)) if isinstance(task, Heavy) else nullcontext()
            with meter, progress.told_to(lambda text: say(f"{task.place.study}: {text}")):
                getattr(actions, task.rule)(task, stage)
            refuse_to_replace(folder, [(task.key, stage.files)])
            folder.publish(task.key, task.fingerprint, stage.files, stage.warnings, stage.staging)
    except ConfigError as error:
        raise JobError(task.place.locate(error)) from None
    except MemoryError:
        problem = ConfigError("this job ran out of memory. Use fewer cores, or a smaller rule.")
        raise JobError(task.place.locate(problem)) from None
    except OSError as error:
        name = error.filename2 or folder.root / task.possible_files[0]
        reason = error.strerror or error
        raise JobError(f"cannot write {name}: {reason}. Put that right, and run the same command again.") from None
