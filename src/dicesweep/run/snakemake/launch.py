"""Starts Snakemake for `dicesweep run`, and passes on the run's news until it ends."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dicesweep.common.errors import ConfigError
from dicesweep.run.failure import ExitStatus
from dicesweep.run.locations import CONFIG_VARIABLE, workflow_root
from dicesweep.run.messages import NEWS_VARIABLE, News, NewsReader
from dicesweep.run.snakemake.adapter import environment_for_cache
from dicesweep.run.snakemake.stopping import PARENT_VARIABLE, stop

_POLL_SECONDS = 0.1


class Ending(NamedTuple):
    """How a run of Snakemake ended."""

    status: ExitStatus
    was_stopped: bool  # by Ctrl-C or `kill`
    is_explained: bool  # a message of our own said why it failed
    had_jobs: bool
    results: list[News]  # the headlines and the report, if that is current
    log: Path


def overrides_in(flags: list[str]) -> list[str]:
    """Gives the `key=value` words of Snakemake's --config. As in Snakemake, the last --config counts."""
    found: list[str] = []
    for index, flag in enumerate(flags):
        if flag in ("--config", "-C"):
            found = list(takewhile(lambda word: not word.startswith("-"), flags[index + 1 :]))
        elif flag.startswith("--config="):
            found = [flag.removeprefix("--config=")]
        elif flag.partition("=")[0] in ("--configfile", "--configfiles", "--directory", "-d"):
            raise ConfigError(f"in place of {flag}, change to the folder and name the config: dicesweep run my.yaml.")
    return found


def snakemake_command(cores: int | None, on_slurm: bool, flags: list[str]) -> list[str]:
    if on_slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise ConfigError(
            "--slurm needs Snakemake's plugin for Slurm. Install dicesweep again with its extra, "
            "as in: pip install '.[slurm]'"
        )
    root = workflow_root()
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(root / "Snakefile")]
    # Named, or Snakemake would take a folder called default or profiles/default in the working folder.
    command += ["--workflow-profile", str(root / "profiles" / "default")]
    if on_slurm:
        command += ["--profile", str(root / "profiles" / "slurm")]
    if cores or not on_slurm:  # on a cluster, "all" would hold the jobs to as many cores as this machine has
        command += ["--cores", str(cores or "all")]
    return [*command, *flags]


def launch(command: list[str], config: Path, show: Callable[[News], None]) -> Ending:
    """Runs Snakemake on a config file until it ends, or until Ctrl-C or `kill` stops it."""
    log_path = Path(".snakemake", "log", f"dicesweep-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log")
    status, had_jobs, results = 0, False, []
    with (
        _new_log(log_path) as log,
        _file_for_news() as news_path,
        _noting_stops() as stops,
        subprocess.Popen(command, env=_environment(config, news_path), stderr=log) as snakemake,
    ):
        reader = NewsReader(news_path)
        while snakemake.returncode is None:
            if stops:
                stop(snakemake.pid)
            with suppress(subprocess.TimeoutExpired):
                snakemake.wait(_POLL_SECONDS)
            for news in reader.unread():
                status, had_jobs = status or news.status, had_jobs or bool(news.jobs)
                if news.heading or news.report:
                    results.append(news)
                else:
                    show(news)
    has_failed = bool(stops or snakemake.returncode)
    final = ExitStatus(status or ExitStatus.MISTAKE) if has_failed else ExitStatus.DONE
    return Ending(final, bool(stops), is_explained=bool(status), had_jobs=had_jobs, results=results, log=log_path)


def _environment(config: Path, news: Path) -> dict[str, str]:
    return os.environ | {
        CONFIG_VARIABLE: str(config),
        NEWS_VARIABLE: str(news),
        PARENT_VARIABLE: str(os.getpid()),
        "PYTHONUTF8": "1",
        "PYTHONIOENCODING": "utf-8",
        **environment_for_cache(spare=Path(".snakemake", "cache")),
    }


def _new_log(path: Path) -> BinaryIO:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("wb")
    except OSError as error:
        raise ConfigError(f"cannot write in this folder: {error.strerror}. Run it from one that you can.") from None


@contextmanager
def _file_for_news() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="dicesweep-", ignore_cleanup_errors=True) as folder:
        (path := Path(folder, "news")).touch()
        yield path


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
