"""`dicesweep run`: the same workflow as `snakemake`, behind a progress bar."""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO, NamedTuple

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from dicesweep.cli.project import plan_for
from dicesweep.cli.terminal import console, print_headlines
from dicesweep.common.errors import ConfigError
from dicesweep.run.headlines import headlines
from dicesweep.run.locations import CONFIG_VARIABLE, workflow_root
from dicesweep.run.plan.plan import Plan
from dicesweep.run.snakemake.adapter import environment_for_cache
from dicesweep.run.snakemake.script import PREFIX
from dicesweep.run.snakemake.stopping import PARENT_VARIABLE, stop

_LAST_LINES = 30
_POLL_SECONDS = 0.1


def _overrides(flags: list[str]) -> list[str]:
    """The `key=value` words of Snakemake's --config; as there, the last one given counts."""
    found: list[str] = []
    for index, flag in enumerate(flags):
        if flag in ("--config", "-C"):
            found = list(takewhile(lambda word: not word.startswith("-"), flags[index + 1 :]))
        elif flag.startswith("--config="):
            found = [flag.removeprefix("--config=")]
        elif flag.partition("=")[0] in ("--configfile", "--configfiles", "--directory", "-d"):
            raise ConfigError(f"in place of {flag}, change to the folder and name the config: dicesweep run my.yaml.")
    return found


def _snakemake(cores: int | None, on_slurm: bool, flags: list[str]) -> list[str]:
    root = workflow_root()
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(root / "Snakefile")]
    # Named, or Snakemake would take a folder called default or profiles/default in the working folder.
    command += ["--workflow-profile", str(root / "profiles" / "default")]
    if on_slurm:
        command += ["--profile", str(root / "profiles" / "slurm")]
    if cores or not on_slurm:  # on a cluster, "all" would hold the jobs to as many cores as this machine has
        command += ["--cores", str(cores or "all")]
    return [*command, *flags]


@contextmanager
def _noting_stops() -> Iterator[list[int]]:
    """Within this, Ctrl-C and `kill` only add to the list, so that Snakemake's jobs can be stopped first."""
    received: list[int] = []
    kinds = (signal.SIGINT, signal.SIGTERM)
    earlier = {kind: signal.signal(kind, lambda number, _: received.append(number)) for kind in kinds}
    try:
        yield received
    finally:
        for kind, handler in earlier.items():
            signal.signal(kind, handler)


class _Ending(NamedTuple):
    """How a run of Snakemake ended."""

    stopped: bool  # by Ctrl-C or `kill`
    failed: bool
    explained: bool  # an error of our own was shown
    worked: bool  # it had some job to run


def run_workflow(config: Path | None, cores: int | None, on_slurm: bool, flags: list[str]) -> int:
    """Run Snakemake, and return the exit status."""
    if on_slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise ConfigError(
            "--slurm needs Snakemake's plugin for Slurm. Install dicesweep again with its extra, "
            "as in: pip install '.[slurm]'"
        )
    plan = plan_for(config, _overrides(flags))
    changed = {task.place.study for task in plan.outdated} - {""}
    log_path = Path(".snakemake", "log", f"dicesweep-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log")
    with _new_log(log_path) as log:
        ending = _supervise(_snakemake(cores, on_slurm, flags), plan, log)
    if ending.stopped:
        print("Stopped. The same command carries on from here.", file=sys.stderr)
        return 1
    if ending.failed:
        _show_failure(ending, log_path)
        return 1
    if not plan.is_current(plan.report):
        plan = Plan(plan.config)  # a cluster does the work in larger jobs, which a new plan takes as done
    if plan.is_current(plan.report):
        _show_answers(plan, changed)
        print("Done." if ending.worked else "Everything is up to date.", f"The full log is in {log_path}")
        print(f"The report is at {Path(plan.paths(plan.report)[0]).resolve()}")
    return 0


def _new_log(path: Path) -> BinaryIO:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("wb", buffering=0)
    except OSError as error:
        raise ConfigError(f"cannot write in this folder: {error.strerror}. Run it from one that you can.") from None


def _supervise(command: list[str], plan: Plan, log: BinaryIO) -> _Ending:
    """Run Snakemake until it ends, or we are told to stop."""
    environment = os.environ | {
        CONFIG_VARIABLE: plan.place.file,
        PARENT_VARIABLE: str(os.getpid()),
        "PYTHONUTF8": "1",
        "PYTHONIOENCODING": "utf-8",
        **environment_for_cache(spare=Path(".snakemake", "cache")),
    }
    with (
        _noting_stops() as stops,
        subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, encoding="utf-8", errors="replace") as run,
        ThreadPoolExecutor(1) as reader,  # Windows delivers no Ctrl-C to a thread that is waiting on a pipe
    ):
        following = reader.submit(_follow, run.stderr or (), log)
        while not (stops or wait([following], _POLL_SECONDS).done):
            continue
        if stops:
            stop(run.pid)
        explained, worked = following.result()
    return _Ending(stopped=bool(stops), failed=bool(run.returncode), explained=explained, worked=worked)


def _show_failure(ending: _Ending, log_path: Path) -> None:
    if not ending.explained:
        lines = log_path.read_text(encoding="utf-8", errors="replace").splitlines()
        print(*lines[-_LAST_LINES:], sep="\n", file=sys.stderr)
    if ending.worked or not ending.explained:
        print(f"The run did not finish. The full log is in {log_path}", file=sys.stderr)


def _show_answers(plan: Plan, changed: set[str]) -> None:
    """Of the studies that this run changed, or else of them all."""
    for study in plan.config.studies:
        if study.name in changed or not changed:
            print_headlines(study.heading, headlines(study, plan.folder), console())


def _follow(lines: Iterable[str], log: BinaryIO) -> tuple[bool, bool]:
    """Log every line, and show only progress and our own messages. Returns whether there was an error, and any job."""
    terminal = console(stderr=True)
    columns = TextColumn("Working"), BarColumn(), MofNCompleteColumn(), TextColumn("jobs"), TimeElapsedColumn()
    in_message = explained = worked = False
    with Progress(*columns, console=terminal) as progress:
        bar = progress.add_task("", total=None, visible=False)
        for line in lines:
            with suppress(OSError):  # on a full disk, the jobs' own messages matter more than the log
                log.write(line.encode())
            in_message = line.startswith(PREFIX) or (in_message and line.startswith("  "))
            if in_message:
                explained |= line.startswith(PREFIX) and not line.startswith((f"{PREFIX}warning", f"{PREFIX}note"))
                terminal.print(line.rstrip("\n"), soft_wrap=True)
            elif steps := re.match(r"(?:(\d+) of|total) +(\d+)(?: steps|$)", line.strip()):
                worked = True
                progress.update(bar, completed=int(steps[1] or 0), total=int(steps[2]), visible=True)
    return explained, worked
