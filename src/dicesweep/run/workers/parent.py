"""Runs tasks in long-lived processes: starting Python and loading its libraries takes longer than most tasks do.

Workers are started afresh, not forked. That works alike on every system, and a worker inherits no lock or thread.
This module loads no library, so that the first worker can start while its parent is still loading them.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from typing import TYPE_CHECKING
from weakref import WeakSet

import psutil

from dicesweep.common.errors import ConfigError
from dicesweep.run.failure import JobError
from dicesweep.run.workers import child

if TYPE_CHECKING:
    from dicesweep.run.plan.tasks import Task
    from dicesweep.run.store.folder import Folder

# As Snakemake sets them for a job of one thread.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_BLOATED_BYTES = 600 * 2**20  # a worker that still holds this much after a task is replaced
LOADING_SECONDS = 1.5  # about how long a worker takes to load its libraries
_GONE = (EOFError, OSError, ValueError, pickle.UnpicklingError)  # how a dead worker's pipes show it


class StoppedError(Exception):
    """The task was stopped on purpose."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_deaf_to_ctrl_c(command: list[str]) -> subprocess.Popen[bytes]:
    """Ctrl-C is the parent's to act on. A worker could not ignore it soon enough by itself: Python starts first."""
    environment = os.environ | _ONE_THREAD
    if sys.platform == "win32":
        apart = subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, env=environment, creationflags=apart)
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # a child inherits this
    try:
        return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, env=environment)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


class _Worker:
    def __init__(self, *arguments: str) -> None:
        self.process = _start_deaf_to_ctrl_c([sys.executable, "-P", "-m", child.__name__, *arguments])
        self.python_pid = self.process.pid

    def wait_until_ready(self) -> None:
        """In a Windows venv, the process that we started is only a launcher, so the real Python names itself."""
        assert self.process.stdout
        self.python_pid = pickle.load(self.process.stdout)

    def send(self, request: bytes) -> None:
        assert self.process.stdin
        pickle.dump(request, self.process.stdin)
        self.process.stdin.flush()

    def answer(self) -> JobError | None:
        """Waits until the task has ended, and gives its failure if it had one."""
        assert self.process.stdout
        return pickle.load(self.process.stdout)

    def is_worth_keeping(self) -> bool:
        with suppress(psutil.Error):
            return self.process.poll() is None and psutil.Process(self.python_pid).memory_info().rss < _BLOATED_BYTES
        return False

    def cause_of_death(self) -> str:
        status = self.process.wait()
        if sys.platform != "win32" and status == -signal.SIGKILL:
            return "this job was killed, as happens when memory runs out. Use fewer cores, or a smaller rule."
        return f"this job crashed, with status {status}. Run it again; if it crashes again, that is a bug in dicesweep."

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()


class Workers:
    """At most one process for each core, started as they are needed. Any number of threads may call `execute`."""

    def __init__(self, most: int | None = None) -> None:
        self.most = most or usable_cores()
        # With little to do, a task waits for a busy worker, which is likely to be free before another has loaded.
        self.has_little_to_do = False
        self._changed = threading.Condition()
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, Task] = {}
        self._cancelled: WeakSet[Task] = WeakSet()
        self._waiting = 0
        self._stopped = False

    def start_ahead(self, count: int) -> None:
        """Starts workers, up to this many in all, which load every library before there is a task for them."""
        with self._changed:
            for _ in range(len(self._all), min(count, self.most)):
                self._start(child.LOAD_ALL)

    def execute(self, task: Task, folder: Folder) -> None:
        """Does what `execute.execute` does, but a crash is a JobError too.

        Raises StoppedError after `stop` or `cancel`.
        """
        request = pickle.dumps((Path.cwd(), task, folder))
        worker = self._take(task)
        try:
            worker.send(request)
            failure = worker.answer()
        except _GONE:
            if self._is_stopped(task):
                raise StoppedError from None
            failure = JobError(task.place.locate(ConfigError(worker.cause_of_death())))
        finally:
            self._give_back(worker)
        if failure:
            raise failure

    def stop(self) -> None:
        """Kill the tasks in progress, and refuse any others. Files appear whole or not at all."""
        with self._changed:
            self._stopped = True
            for worker in self._busy:
                worker.process.kill()
            self._changed.notify_all()

    def cancel(self, task: Task) -> None:
        """Kill this one task, or refuse it if it has not begun. The others go on."""
        with self._changed:
            self._cancelled.add(task)
            for worker, own in self._busy.items():
                if own is task:
                    worker.process.kill()
            self._changed.notify_all()

    def _is_stopped(self, task: Task) -> bool:
        return self._stopped or task in self._cancelled

    def dismiss(self) -> None:
        """End every worker. None may be at a task, unless it is stopped. A later task starts another."""
        with self._changed:
            everyone, self._all = self._all, set()
            self._idle.clear()
        for worker in everyone:
            worker.end()

    def close(self) -> None:
        self.stop()
        self.dismiss()

    def _start(self, *arguments: str) -> None:
        worker = _Worker(*arguments)
        self._all.add(worker)
        threading.Thread(target=self._await_ready, args=(worker,), daemon=True).start()

    def _await_ready(self, worker: _Worker) -> None:
        """One that died as it started is handed out too: a task then fails and says so, and none waits for ever."""
        with suppress(*_GONE):
            worker.wait_until_ready()
        with self._changed:
            if worker in self._all:
                self._idle.insert(0, worker)
                self._changed.notify_all()

    def _take(self, task: Task) -> _Worker:
        """Waits for a free worker. Of several, it takes the last to work, whose caches are the fullest."""
        with self._changed:
            self._waiting += 1
            try:
                is_patient = self.has_little_to_do
                while not (self._idle or self._is_stopped(task)):
                    wanted = 1 if is_patient else min(self.most, len(self._busy) + self._waiting)
                    if len(self._all) < wanted:
                        self._start()
                    if not self._changed.wait(LOADING_SECONDS) and self._busy:
                        is_patient = False
            finally:
                self._waiting -= 1
            if self._is_stopped(task):
                raise StoppedError
            worker = self._idle.pop()
            self._busy[worker] = task
            return worker

    def _give_back(self, worker: _Worker) -> None:
        with self._changed:
            task = self._busy.pop(worker)
            if not self._is_stopped(task) and worker.is_worth_keeping():
                self._idle.append(worker)
            else:
                self._all.discard(worker)
                worker.end()
            self._changed.notify_all()
