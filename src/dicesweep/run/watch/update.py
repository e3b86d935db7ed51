"""Brings the results, and the report that the page shows, up to date with the latest reading of the config."""

import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Protocol

from dicesweep.common.errors import ConfigError
from dicesweep.run.forecast import Forecast
from dicesweep.run.headlines import headlines
from dicesweep.run.plan.plan import Plan
from dicesweep.run.plan.remarks import remarks
from dicesweep.run.store import layout
from dicesweep.run.store.claim import TakenError, claimed
from dicesweep.run.store.folder import Folder
from dicesweep.run.store.portable import refuse_open_files
from dicesweep.run.watch.last_save import LastSave
from dicesweep.run.watch.shown import report_in
from dicesweep.run.watch.status import Board, Progress
from dicesweep.run.workers.parent import Workers
from dicesweep.run.workers.schedule import Schedule

_LONG_SECONDS = 1  # after this, studies are shown as they become ready, but no more often
_LOOK_SECONDS = 0.5  # between looks at the results folder, while there is no work


class Listener(Protocol):
    """Is told what the terminal should say."""

    def remarked(self, lines: Sequence[str]) -> None: ...
    def progressed(self, progress: Progress) -> None: ...
    def answered(self, heading: str, headlines: list[str]) -> None: ...
    def failed(self, problem: str) -> None: ...
    def finished(self, seconds: float) -> None: ...


class Updater(threading.Thread):
    """It holds the folder only while it works, so a run of the workflow can come between two saves.

    It sets `results_deleted` to ask for a fresh plan.
    """

    def __init__(self, workers: Workers, board: Board, listener: Listener, results_deleted: threading.Event) -> None:
        super().__init__(daemon=True)
        self.workers, self.board, self.listener, self.results_deleted = workers, board, listener, results_deleted
        self._latest: Plan | None = None  # None before the first, and once it is closed
        self._news = threading.Event()  # `_latest` has changed
        self._began = 0.0
        self._last_save = LastSave()
        self._report_seen: int | None = None  # when the folder's report was written, at the last look
        self._unanswered: set[str] = set()  # the studies that have changed, and whose headlines are not yet given

    def follow(self, plan: Plan) -> None:
        self._latest, self._began = plan, time.monotonic()
        self._news.set()

    def close(self) -> None:
        self._latest = None
        self._news.set()
        self.join()
        self._last_save.close()

    def run(self) -> None:
        self._news.wait()
        while plan := self._take_latest():
            try:
                self._update(plan)
            except TakenError as error:
                self._fail(str(error))
                self._news.wait(_LOOK_SECONDS)
                continue
            except ConfigError as error:
                self._fail(str(error))
                self._report_seen = _report_time(plan.folder)
            self._wait_for_news()

    def _take_latest(self) -> Plan | None:
        self._news.clear()
        return self._latest

    def _update(self, plan: Plan) -> None:
        """Works on this plan, and on any later one for the same folder that comes meanwhile."""
        folder = plan.folder
        try:
            with folder.writing(), claimed(folder), closing(Schedule(folder, self.workers)) as schedule:
                self._work(plan, schedule)
                while self._news.is_set():
                    later = self._take_latest()
                    if later is None or later.folder != folder or self._is_deleted(schedule):
                        self._news.set()  # it is for `run` to begin anew
                        return
                    self._work(later, schedule)
                self._report_seen = _report_time(folder)  # while no other run can have touched it
        finally:
            self.board.post(progress=None)
        if not (schedule.left or self.board.status.mistake):
            self.listener.finished(time.monotonic() - self._began)

    def _work(self, plan: Plan, schedule: Schedule) -> None:
        """Returns when no more can be done for this plan, or there is news."""
        self._begin(plan, schedule)
        next_showing = self._began + _LONG_SECONDS
        while schedule.is_active:
            succeeded = schedule.advance()
            if self._news.is_set():
                return
            if self._is_deleted(schedule):
                self._news.wait(_LOOK_SECONDS)  # for the deleting to end
                self.results_deleted.set()
                return
            if any(task.key == plan.report.key for task in succeeded):
                self._show_finished_report(plan)
            if schedule.failures:
                self._fail("\n".join(schedule.failures.values()))
            if time.monotonic() >= next_showing and self._show_ready_studies(plan, schedule):
                next_showing = time.monotonic() + _LONG_SECONDS
            self._show_progress(plan, schedule)
        self._show_ready_studies(plan, schedule)
        if schedule.broken and not self.board.status.mistake:
            self.listener.answered("What is broken", schedule.broken.splitlines())
        self._give_headlines(plan, schedule)

    def _begin(self, plan: Plan, schedule: Schedule) -> None:
        schedule.follow(plan)
        tasks = schedule.tasks.values()
        self._forecast = Forecast(tasks, plan.folder)
        refuse_open_files(plan.folder.root / name for task in tasks for name in task.possible_files)
        self.listener.remarked(remarks(plan, self.workers.most - 1))
        self._unanswered.update(task.place.study for task in tasks)
        self.board.post(failure="", is_displaced=False)
        if plan.report.key not in schedule.left:
            self._show_finished_report(plan)

    def _is_deleted(self, schedule: Schedule) -> bool:
        return not schedule.folder.staging.exists()

    def _fail(self, problem: str) -> None:
        if problem != self.board.status.failure and not self._news.is_set():
            self.board.post(failure=problem)
            self.listener.failed(problem)

    def _show_finished_report(self, plan: Plan) -> None:
        self.board.post(report=report_in(plan.folder) or self.board.status.report)
        self.board.post_for(plan, review=self._last_save.review(plan))

    def _show_ready_studies(self, plan: Plan, schedule: Schedule) -> bool:
        """Puts the studies that have their tables on the page, ahead of the rest. Returns whether that changed it."""
        is_report_near = schedule.left.isdisjoint(plan.report.after) and not schedule.failures
        if plan.report.key not in schedule.left or is_report_near:
            return False
        shown, studies = self.board.status.report, plan.config.studies
        ready = [study for study in studies if plan.aggregates[study.name].key not in schedule.left]
        has_same_studies = shown.studies == [study.name for study in studies]
        if has_same_studies and all(shown.is_current(study.name, plan) for study in ready):
            return False
        # If a section cannot be made, the old one stays, with its mark. The study's plots or the report will say why.
        with suppress(ConfigError):
            self.board.post(report=shown.with_results(plan, ready))
        return True

    def _show_progress(self, plan: Plan, schedule: Schedule) -> None:
        jobs = len(schedule.tasks)
        progress = Progress(jobs - len(schedule.left), jobs, int(time.monotonic() - self._began))
        shown = self.board.status.progress
        if (shown and progress == replace(shown, outlook="")) or self.board.status.mistake:
            return
        progress = replace(progress, outlook=str(self._forecast.outlook()))
        if progress.seconds >= _LONG_SECONDS:
            self._give_headlines(plan, schedule)
        self.board.post(progress=progress)
        self.listener.progressed(progress)

    def _give_headlines(self, plan: Plan, schedule: Schedule) -> None:
        if self.board.status.mistake:  # they would pass for those of the saved file
            return
        ready = self._unanswered - {schedule.tasks[key].place.study for key in schedule.left}
        self._unanswered -= ready
        for study in plan.config.studies:
            if study.name in ready:
                self.listener.answered(study.heading, headlines(study, plan.folder))

    def _wait_for_news(self) -> None:
        """Meanwhile it notices if the report is deleted, or replaced by another run."""
        if not (plan := self._latest):
            return
        while not self._news.wait(_LOOK_SECONDS):
            if (now := _report_time(plan.folder)) == self._report_seen:
                continue
            self._report_seen = now
            if now is not None:
                self.board.post(is_displaced=not plan.is_current(plan.report))
            elif not self._news.wait(_LOOK_SECONDS):  # for the deleting to end
                self.results_deleted.set()


def _report_time(folder: Folder) -> int | None:
    """Gives the time at which the folder's report was written, if there is one."""
    try:
        return (folder.root / layout.REPORT).stat().st_mtime_ns
    except OSError:
        return None
