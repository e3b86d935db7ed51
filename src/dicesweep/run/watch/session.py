"""Reads the config at each save, and sets the work going."""

import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NoReturn

from dicesweep.common.errors import ConfigError
from dicesweep.config import keys
from dicesweep.config.load import load_config
from dicesweep.config.problems import Problems
from dicesweep.config.sharing.overrides import read_overrides
from dicesweep.config.source import document
from dicesweep.config.source.place import Place
from dicesweep.config.study.remembered import RememberedStudies
from dicesweep.models.kinds import Typed
from dicesweep.run.plan.plan import Plan
from dicesweep.run.plan.tasks import is_little_work
from dicesweep.run.store.folder import Folder
from dicesweep.run.watch.saves import Saves
from dicesweep.run.watch.shown import ShownReport, report_in
from dicesweep.run.watch.status import Board, Status
from dicesweep.run.watch.update import Listener, Updater
from dicesweep.run.workers.parent import LOADING_SECONDS, Workers

_SECOND_WRITE_SECONDS = 0.4  # how long the rest of a half-written file may take to come
_WORKERS_AHEAD = 4  # started before any save needs them


def first_status(config: Path, overrides: Sequence[str] = ()) -> Status:
    """Gives the status before the config is read, with any report that an earlier run has left."""
    return Status(config, report_in(Folder(_likely_output(config, overrides))) or ShownReport())


def _likely_output(config: Path, overrides: Sequence[str]) -> Path:
    """Reads the `output` setting from its own line, so that a mistake elsewhere in the file cannot hide it."""
    problems = Problems(Place())
    entries: dict[str, Typed] = {}
    with suppress(ConfigError):
        for line in document.text_of(config).splitlines():
            if line.lower().startswith("output"):
                entries |= problems.entries(document.read_text(line), "key", keys.SETTINGS)
    settings = problems.values(entries, keys.SETTINGS) | read_overrides(overrides, (), problems).settings
    return Path(settings["output"])


class Session:
    def __init__(self, workers: Workers, board: Board, listener: Listener, overrides: Sequence[str] = ()) -> None:
        self.workers, self.board, self.listener, self.overrides = workers, board, listener, overrides
        self._remembered = RememberedStudies()
        self._results_deleted = threading.Event()
        self._updater = Updater(workers, board, listener, self._results_deleted)

    def follow_saves(self) -> NoReturn:
        self._updater.start()
        with closing(self._updater):
            while True:
                self._answer_a_save()

    def _answer_a_save(self) -> None:
        """Returns at the next, or when the results have to be made again."""
        self.board.post(is_reading=True)
        self._results_deleted.clear()
        saves = Saves()
        reading = self._read(saves)
        deadline = time.monotonic() + _SECOND_WRITE_SECONDS
        if self._may_be_half_written(reading) and saves.wait(give_up=lambda: time.monotonic() >= deadline):
            return
        if isinstance(reading, ConfigError):  # work on the last good save goes on, as most of it will still be wanted
            self.board.post(is_reading=False, mistake=str(reading))
            self.listener.failed(str(reading))
        else:
            self._begin(reading)
        saves.wait(give_up=self._results_deleted.is_set)

    def _read(self, saves: Saves) -> Plan | ConfigError:
        try:
            plan = Plan(load_config(self.board.status.config, self.overrides, saves.add, remembered=self._remembered))
            plan.check()
        except ConfigError as error:
            return error
        return plan

    def _may_be_half_written(self, reading: Plan | ConfigError) -> bool:
        """Such a file has a mistake, or lacks studies, whose results would then be removed."""
        if isinstance(reading, ConfigError):
            return True
        earlier = self.board.status.plan
        return earlier is not None and bool(earlier.aggregates.keys() - reading.aggregates.keys())

    def _begin(self, plan: Plan) -> None:
        is_quick = is_little_work(plan.tasks) and all(task.seconds < LOADING_SECONDS for task in plan.computes.values())
        self.workers.start_ahead(1 if is_quick else min(_WORKERS_AHEAD, self.workers.most - 1))  # not the spare
        if self.board.status.plan is None and (report := report_in(plan.folder)):  # the folder was only guessed before
            self.board.post(report=report)
        self.board.post(plan=plan, is_reading=False, mistake="", failure="", review=None, is_displaced=False)
        self._updater.follow(plan)
