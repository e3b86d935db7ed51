"""Runs `snakemake` and `dicesweep` in processes that are forked from one that has loaded their libraries.

Starting Python and importing takes four CPU-seconds for each run of the workflow, and the run itself a fraction of one.
A forked command is the real one from its arguments onwards, with its own folder, variables, signals and exit status.
"""

import atexit
import multiprocessing
import os
import resource
import runpy
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from multiprocessing import forkserver
from pathlib import Path

from dicesweep.run.workers.execute import execute
from dicesweep.run.workers.parent import Workers

PRELOADED = [
    *("pytest", "pandas", "scipy.stats", "matplotlib.figure", "matplotlib.backends.backend_agg"),
    *("snakemake.cli", "snakemake.workflow", "snakemake.executors.local"),
    *("dicesweep.run.snakemake.snakefile", "dicesweep.run.workers.execute", "dicesweep.cli.run", "dicesweep.cli.watch"),
    *("dicesweep.run.watch.server", "dicesweep.run.watch.session"),
    *("dicesweep.api.study", "dicesweep.present.page.page", "dicesweep.present.paper.save"),
]


@cache
def _server():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each thread's stack would count against a limit on memory
    atexit.register(forkserver._forkserver._stop)  # once it is waited for, its CPU time counts as the suite's
    return context


class Forked:
    """`python -m program words…`, in a process group of its own, which is killed at the end of a `with`.

    It does its tasks itself, one at a time, unless it is to have `workers`. `limits` maps an RLIMIT to its amount.
    """

    def __init__(self, program, words, folder, env=None, limits=None, workers=False):
        self._file = tempfile.NamedTemporaryFile()  # noqa: SIM115
        details = ([program, *map(str, words)], Path(folder).absolute(), os.environ | (env or {}), limits or {})
        self._process = _server().Process(target=_become, args=(*details, workers, self._file.name))
        self._process.start()
        self.pid = self._process.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self._process.kill()
        self._process.join()
        self._file.close()

    @property
    def output(self):
        """All that it has printed so far, on either stream."""
        return Path(self._file.name).read_text(encoding="utf-8", errors="replace")

    @property
    def returncode(self):
        return self._process.exitcode

    def wait(self, seconds=500):
        self._process.join(seconds)
        assert self.returncode is not None, f"it never ended: {self.output[-3000:]}"
        return self.returncode


def _become(command, folder, env, limits, workers, output):
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), stream.fileno())
        stream.reconfigure(line_buffering=True)
    for kind, amount in limits.items():
        resource.setrlimit(kind, (amount, amount))
    if not workers:
        _work_in_this_process()
    sys.argv = command
    runpy.run_module(command[0], run_name="__main__")


def _work_in_this_process():
    one_at_a_time = threading.Lock()

    def execute_here(_, task, folder):
        with one_at_a_time:
            execute(task, folder)

    Workers.execute = execute_here
    Workers.start_ahead = lambda *_: None
