"""Runs a plan's tasks on workers, without Snakemake, and leaves the folder as a run of the workflow would."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from pathlib import Path

from dicesweep.run.failure import ExitStatus, JobError
from dicesweep.run.plan.plan import Plan
from dicesweep.run.plan.tasks import Heavy, Report, Task, is_little_work
from dicesweep.run.store.folder import Folder
from dicesweep.run.workers.parent import Workers

_TICK_SECONDS = 0.05
_GRACE_SECONDS = 0.3  # most tasks end within this, which is sooner than a killed worker is replaced


def due(plan: Plan) -> list[Task]:
    """What Snakemake would run: the outdated tasks, those older than their inputs, and all that come after either."""
    keys = {task.key for task in plan.outdated}
    for task in plan.tasks:
        if task.key not in keys and (not keys.isdisjoint(task.after) or _is_older_than_inputs(plan, task)):
            keys.add(task.key)
    return [task for task in plan.tasks if task.key in keys]


def _is_older_than_inputs(plan: Plan, task: Task) -> bool:
    def times(*tasks: Task) -> list[float]:
        return [Path(path).stat().st_mtime for path in plan.paths(*tasks)]

    return max(times(*(plan.by_key[key] for key in task.after)), default=0) > min(times(task))


class Schedule:
    """Works towards the latest plan for one folder, which must be `claimed`. A task that fails stops only its study.

    One of the workers is a spare. It takes only a task that is more urgent than all that are running, so that a quick
    study never waits for the long jobs of a slow one.
    """

    def __init__(self, folder: Folder, workers: Workers) -> None:
        self.folder, self.workers = folder, workers
        self.tasks: dict[str, Task] = {}  # by key: all that were due
        self.left: set[str] = set()  # the keys of those that are not done
        self.failures: dict[str, str] = {}  # by study
        self.broken = ""  # the expectations that are, once all the work is done
        self._threads = ThreadPoolExecutor(workers.most)
        self._running: dict[Future[None], Task] = {}
        self._order: TopologicalSorter[str] = TopologicalSorter()
        self._ready: list[str] = []
        self._urgency: dict[str, float] = {}

    def follow(self, plan: Plan) -> None:
        """Turns to this plan. A running task that it holds unchanged goes on, and any other is cancelled."""
        wanted = {(task.key, task.fingerprint) for task in plan.tasks}
        self._cancel(lambda task: (task.key, task.fingerprint) not in wanted)
        tasks = due(plan)
        self.tasks = {task.key: task for task in tasks}
        self.workers.has_little_to_do = is_little_work(tasks)
        self._cancel(lambda task: task.key not in self.tasks)  # it has written its files already
        self.left, self.failures, self.broken = set(self.tasks), {}, ""
        running = {task.key for task in self._running.values()}
        self._urgency = _urgency(tasks) | dict.fromkeys(running, math.inf)
        awaited = {task.key: set() if task.key in running else self.left.intersection(task.after) for task in tasks}
        self._order = TopologicalSorter(awaited)
        self._order.prepare()
        self._ready = [key for key in self._order.get_ready() if key not in running]

    @property
    def is_active(self) -> bool:
        return bool(self._running or self._ready)

    def advance(self) -> list[Task]:
        """Starts what it can, waits a moment, and returns the tasks that have just succeeded."""
        self._ready.sort(key=self._urgency.__getitem__)
        while self._ready and self._has_room_for(self._ready[0]):
            task = self.tasks[self._ready.pop(0)]
            self._running[self._threads.submit(self.workers.execute, task, self.folder)] = task
        succeeded = []
        for future in wait(self._running, _TICK_SECONDS, FIRST_COMPLETED).done:
            task = self._running.pop(future)
            try:
                future.result()
            except JobError as error:
                if error.status != ExitStatus.BROKEN_EXPECTATION:
                    self.failures.setdefault(task.place.study, str(error))
                    continue
                self.broken = str(error)  # that is a result like any other, and every file is written
            self._order.done(task.key)
            self.left.remove(task.key)
            succeeded.append(task)
        self._cancel(self._is_given_up)
        self._ready = [
            key for key in (*self._ready, *self._order.get_ready()) if not self._is_given_up(self.tasks[key])
        ]
        return succeeded

    def close(self) -> None:
        self._cancel(lambda _: True)
        self._threads.shutdown()

    def _is_given_up(self, task: Task) -> bool:
        return task.place.study in self.failures

    def _has_room_for(self, key: str) -> bool:
        free = self.workers.most - len(self._running)
        is_most_urgent = all(self._urgency[key] < self._urgency[task.key] for task in self._running.values())
        return free > 1 or (free == 1 and is_most_urgent)

    def _cancel(self, is_unwanted: Callable[[Task], bool]) -> None:
        """Returns once the unwanted tasks can write no more."""
        unwanted = [future for future, task in self._running.items() if is_unwanted(task)]
        for future in wait(unwanted, _GRACE_SECONDS).not_done:
            self.workers.cancel(self._running[future])
        wait(unwanted)
        for future in unwanted:
            del self._running[future]


def _urgency(tasks: Sequence[Task]) -> dict[str, float]:
    """Lowest first: the report, tables and plots, then the jobs of the quickest study, so that each is soon ready."""
    computes = [task for task in tasks if isinstance(task, Heavy)]
    seconds = dict.fromkeys((task.place.study for task in computes), 0.0)
    for task in computes:
        seconds[task.place.study] += task.seconds
    light = {task.key: -1.0 if isinstance(task, Report) else 0.0 for task in tasks}
    return light | {task.key: seconds[task.place.study] for task in computes}
