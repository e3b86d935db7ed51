"""Stops Snakemake together with its jobs, on any system."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from dicesweep.run.workers import child

# How `dicesweep run` gives its process id to the Snakemake that it starts.
PARENT_VARIABLE = "DICESWEEP_PARENT"
_GRACE_SECONDS = 30  # for Snakemake to cancel a cluster's jobs
_POLL_SECONDS = 0.2


def stop(process: int) -> None:
    """Returns once that Snakemake has ended. Files appear whole or not at all, so a job may be killed at any time."""
    with suppress(psutil.NoSuchProcess):
        snakemake = psutil.Process(process)
        if sys.platform != "win32":  # which cannot interrupt one process
            snakemake.send_signal(signal.SIGINT)
            deadline = time.monotonic() + _GRACE_SECONDS
            while _is_alive(snakemake) and time.monotonic() < deadline:
                _kill_jobs(snakemake)  # it would wait for them to finish
                time.sleep(_POLL_SECONDS)
        _kill_jobs(snakemake)
        snakemake.kill()


def _kill_jobs(snakemake: psutil.Process) -> None:
    """Spares its other children, such as the command that cancels a cluster's jobs. On Windows it has none."""
    for process in snakemake.children(recursive=True):
        with suppress(psutil.Error):
            is_job = any(word.endswith((".pickle", child.__name__)) for word in process.cmdline())
            if is_job or sys.platform == "win32":
                process.kill()


def _is_alive(process: psutil.Process) -> bool:
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


@contextmanager
def before_interrupt(act: Callable[[], None]) -> Iterator[None]:
    """Within this, Ctrl-C calls `act` first, and then does what it did before."""
    earlier = signal.getsignal(signal.SIGINT)
    if not callable(earlier) or threading.current_thread() is not threading.main_thread():
        yield
        return

    def handle(*details: Any) -> None:
        act()
        earlier(*details)

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)


def stop_with_parent() -> None:
    """If `dicesweep run` started this Snakemake, stop when it dies: nobody else would know what holds the results."""
    if not (parent := os.environ.pop(PARENT_VARIABLE, "")):
        return

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(int(parent))
            while _is_alive(process):
                time.sleep(_POLL_SECONDS)
        stop(os.getpid())

    threading.Thread(target=watch, daemon=True).start()
