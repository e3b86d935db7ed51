"""`dicesweep run`: the same workflow as `snakemake`, behind a progress bar."""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from dicesweep.cli.project import plan_for
from dicesweep.cli.terminal import console
from dicesweep.errors import ConfigError
from dicesweep.pipeline.job import PREFIX
from dicesweep.pipeline.locations import CONFIG_VARIABLE, workflow_root

_LAST_LINES = 30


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


def run_workflow(config: Path | None, cores: int | None, flags: list[str]) -> int:
    """Returns the exit status."""
    plan = plan_for(config, _overrides(flags))
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(workflow_root() / "Snakefile")]
    command += ["--cores", str(cores or "all"), *flags]
    environment = os.environ | {CONFIG_VARIABLE: plan.config.studies[0].place.file, "PYTHONIOENCODING": "utf-8"}
    log_path = Path(".snakemake", "log", f"dicesweep-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log")
    try:
        log_path.parent.mkdir(parents=True, exist_ok=True)
        log = log_path.open("wb", buffering=0)
    except OSError as error:
        raise ConfigError(f"cannot write in this folder: {error.strerror}. Run it from one that you can.") from None
    with (
        log,
        subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, encoding="utf-8", errors="replace") as run,
    ):
        # Pass a stop on, and wait: Snakemake needs a moment to stop its jobs.
        signal.signal(signal.SIGINT, lambda *_: run.send_signal(signal.SIGINT))
        signal.signal(signal.SIGTERM, lambda *_: run.send_signal(signal.SIGINT))
        explained, worked = _follow(run.stderr or (), log)
    if run.returncode:
        if not explained:
            print(
                *log_path.read_text(encoding="utf-8", errors="replace").splitlines()[-_LAST_LINES:],
                sep="\n",
                file=sys.stderr,
            )
        if worked or not explained:
            print(f"The run did not finish. The full log is in {log_path}", file=sys.stderr)
        return 1
    report = plan.report
    if plan.folder.is_current(report.key, report.fingerprint):
        print("Done." if worked else "Everything is up to date.", f"The full log is in {log_path}")
        print(f"The report is at {Path(plan.paths(report)[0]).resolve()}")
    return 0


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
