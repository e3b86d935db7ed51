"""How much of a run's solving and simulating is done, and how long the rest will take.

A job keeps its share done in a small file in its staging folder, which can be read from any process, and from any
machine of a cluster. A `Forecast` weighs those shares by the planner's estimates, and goes by the recent pace.
"""

import json
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from dicesweep.common.progress import Work
from dicesweep.run.messages import News, message, post
from dicesweep.run.plan.tasks import Heavy, Task
from dicesweep.run.store.folder import Folder

_FILE = "progress.json"
_SECONDS_BETWEEN_NOTES = 0.5
_SECONDS_TO_JUDGE_A_PACE = 2
_FIRST_LINE_SECONDS, _SECONDS_BETWEEN_LINES = 3, 10


class JobMeter:
    """Listens to a job's work, and notes its share done."""

    def __init__(self, task: Heavy, staging: Path, clock: Callable[[], float] = time.monotonic) -> None:
        self._key, self._path, self._clock = task.key, staging / _FILE, clock
        cells = sum(block.count for block in task.blocks)
        self._left = {Work.CELLS_SOLVED: 1.0, Work.TRIALS: 1.0}
        self._whole = {Work.CELLS_SOLVED: max(1, cells), Work.TRIALS: max(1, cells * task.trials_in_a_cell)}
        self._weights = {Work.CELLS_SOLVED: 1 - task.share_simulating, Work.TRIALS: task.share_simulating}
        self._note()

    def __call__(self, work: Work, amount: float) -> None:
        self._left[work] = max(0, self._left[work] - amount / self._whole[work])
        if self._clock() - self._noted >= _SECONDS_BETWEEN_NOTES:
            self._note()

    def _note(self) -> None:
        self._noted = self._clock()
        done = sum(self._weights[work] * (1 - left) for work, left in self._left.items())
        with suppress(OSError):  # no job should fail for this
            self._path.write_text(json.dumps({self._key: done}), encoding="utf-8")


class TimeLeft(NamedTuple):
    share_done: float
    seconds_left: float | None  # None until there is a pace to go by, and once only tables and plots are left

    def __str__(self) -> str:
        if self.seconds_left is None:
            return ""
        return f"{int(100 * self.share_done)}% computed, about {_roughly(self.seconds_left)} left"


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:,.1f} h"


class Forecast:
    """Follows some tasks that are about to be done."""

    def __init__(self, tasks: Iterable[Task], folder: Folder, clock: Callable[[], float] = time.monotonic) -> None:
        self._seconds = {task.key: task.seconds for task in tasks if isinstance(task, Heavy)}
        self._folder, self._clock, self._began = folder, clock, clock()
        self._last_saw_nothing_done = self._began
        self._seen = deque[tuple[float, float]]()  # the time and the share done, at each recent look
        self._shares = dict[str, float]()  # of the jobs that have begun
        self._old_receipts = {key: self._receipt_time(key) for key in self._seconds}

    def _receipt_time(self, key: str) -> int | None:
        with suppress(OSError):
            return self._folder.receipt_path(key).stat().st_mtime_ns
        return None

    def outlook(self) -> TimeLeft:
        with suppress(OSError):  # a job's folder goes as it ends
            for path in self._folder.staging.glob(f"*/{_FILE}"):
                with suppress(ValueError):  # it is being written
                    noted = json.loads(path.read_text(encoding="utf-8"))
                    self._shares |= {key: share for key, share in noted.items() if key in self._old_receipts}
        for key, before in list(self._old_receipts.items()):
            if self._receipt_time(key) not in (None, before):
                self._shares[key] = 1
                del self._old_receipts[key]
        if not self._old_receipts:
            return TimeLeft(1, None)
        done = sum(share * self._seconds[key] for key, share in self._shares.items()) / sum(self._seconds.values())
        return TimeLeft(done, self._seconds_left(done))

    def _seconds_left(self, done: float) -> float | None:
        """Goes by the latter half of the time so far, as a job must load and compile much before its first cell."""
        now = self._clock()
        if not self._shares:  # the wait for a worker to start says nothing of the pace
            self._began = now
        if not done:
            self._last_saw_nothing_done = now
        self._seen.append((now, done))
        halfway = (self._began + now) / 2
        while len(self._seen) > 1 and self._seen[1][0] <= halfway:
            self._seen.popleft()
        if now - self._last_saw_nothing_done < _SECONDS_TO_JUDGE_A_PACE:
            return None
        since, done_then = self._seen[0] if self._seen[0][1] < done else (self._began, 0)
        return (now - since) * (1 - done) / (done - done_then)


@contextmanager
def telling_outlook(forecast: Forecast) -> Iterator[None]:
    """Within this, keep `dicesweep run` told of the outlook, and now and then print it among Snakemake's lines."""
    is_over = threading.Event()

    def tell() -> None:
        next_line = time.monotonic() + _FIRST_LINE_SECONDS
        while not is_over.wait(_SECONDS_BETWEEN_NOTES):
            outlook = forecast.outlook()
            is_worth_a_line = outlook.seconds_left is not None and time.monotonic() >= next_line
            post(News(share_done=outlook.share_done, outlook=str(outlook), is_worth_a_line=is_worth_a_line))
            if is_worth_a_line:
                print(message(f"{outlook}."), file=sys.stderr)
                next_line = time.monotonic() + _SECONDS_BETWEEN_LINES

    threading.Thread(target=tell, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
