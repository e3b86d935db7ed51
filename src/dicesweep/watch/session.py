"""Reads the config at each save, and sets the work going."""

from collections.abc import Set
from pathlib import Path
from typing import NoReturn

from dicesweep.config.load import load_config
from dicesweep.errors import ConfigError
from dicesweep.pipeline.plan import Plan
from dicesweep.pipeline.workers import FOR_PLOTS, FOR_TABLES, Workers
from dicesweep.watch.saves import Saves
from dicesweep.watch.status import Board
from dicesweep.watch.update import Listener, Update, edition

_SECOND_WRITE_SECONDS = 0.4  # how long the rest of a half-written file may take to come
_WARM_WORKERS = 4


class Session:
    def __init__(self, config: Path, workers: Workers, board: Board, listener: Listener) -> None:
        self.config, self.workers, self.board, self.listener = config, workers, board, listener
        self._sources: Set[Path] = {config}
        self._update: Update | None = None

    def follow_saves(self) -> NoReturn:
        try:
            while True:
                self._answer_a_save()
        finally:
            self._cancel()

    def _answer_a_save(self) -> None:
        """Returns at the next."""
        saves = Saves(self._sources)  # before they are read, so that no save can slip between
        reading = self._read()
        if self._sources - saves.states.keys():  # it names a new file, which was read before it was watched
            return
        if self._may_be_half_written(reading) and saves.wait(_SECOND_WRITE_SECONDS):
            return
        if isinstance(reading, ConfigError):
            self._cancel()
            self.board.post(problem=str(reading), progress=None)
            self.listener.failed(str(reading))
        elif not self._is_under_way(reading):
            self._begin(reading)
        saves.wait()

    def _read(self) -> Plan | ConfigError:
        tried: set[Path] = set()
        self._sources = tried
        try:
            plan = Plan(load_config(self.config, before_reading=tried.add))
            plan.check()
        except ConfigError as error:
            return error
        return plan

    def _may_be_half_written(self, reading: Plan | ConfigError) -> bool:
        """Such a file has a mistake, or lacks studies, whose results would then be removed."""
        if isinstance(reading, ConfigError):
            return True
        return self._update is not None and bool(self._update.plan.aggregates.keys() - reading.aggregates.keys())

    def _is_under_way(self, plan: Plan) -> bool:
        """Saving again, with nothing changed, must not throw long work away."""
        if not (self._update and self._update.is_alive()):
            return False
        current = self._update.plan
        return (current.folder, current.finish.fingerprint) == (plan.folder, plan.finish.fingerprint)

    def _begin(self, plan: Plan) -> None:
        self._cancel()
        self.workers.warm_up(*[FOR_TABLES + FOR_PLOTS] * _WARM_WORKERS)
        pictures = [draw.files["png"] for draw in plan.draws.values()]
        self.board.files = {name: plan.folder.root / name for name in (*plan.public_files, *pictures)}
        self.board.post(edition=edition(plan), problem="", progress=None)
        self._update = Update(plan, self.workers, self.board, self.listener)
        self._update.start()

    def _cancel(self) -> None:
        if self._update:
            self._update.cancel()
