"""How things stand, as the page and the terminal show it."""

import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dicesweep.present.changes.review import Review
from dicesweep.run.plan.plan import Plan
from dicesweep.run.watch.shown import ShownReport


@dataclass(frozen=True)
class Progress:
    done: int
    jobs: int
    seconds: int
    outlook: str = ""  # how much is computed, and the time left

    def __str__(self) -> str:
        outlook = f"; {self.outlook}" if self.outlook else ""
        return f"Working: {self.done:,} of {self.jobs:,} jobs done, after {self.seconds:,} s{outlook}."


@dataclass(frozen=True)
class Status:
    config: Path
    report: ShownReport
    plan: Plan | None = None  # of the last save that had no mistake
    is_reading: bool = True  # the latest save has not been read yet
    mistake: str = ""  # in the latest save
    failure: str = ""  # why the plan's work cannot be finished
    progress: Progress | None = None
    review: Review | None = None  # what the plan moved, once its report is made
    is_displaced: bool = False  # another run has since replaced the plan's files

    @property
    def saved_plan(self) -> Plan | None:
        """Gives the plan of the file as it is now saved, if that is known."""
        return None if self.is_reading or self.mistake else self.plan


class Board:
    """Holds the status for any number of threads."""

    def __init__(self, status: Status) -> None:
        self.status = status
        self._lock = threading.Lock()

    def post(self, **changes: Any) -> None:
        with self._lock:
            self.status = replace(self.status, **changes)

    def post_for(self, plan: Plan, **changes: Any) -> None:
        """Posts what is true of one plan, unless a later save has taken its place."""
        with self._lock:
            if self.status.plan is plan:
                self.status = replace(self.status, **changes)
