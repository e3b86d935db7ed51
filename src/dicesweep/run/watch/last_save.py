"""Says what the last save moved, by keeping a copy of the tables as they were before it."""

import shutil
import tempfile
from pathlib import Path

from dicesweep.common.errors import ConfigError
from dicesweep.common.writing import listed
from dicesweep.config.study.study import POLICY, Study
from dicesweep.present.changes.review import Review, review_of
from dicesweep.results.changes.compare import Versions, compare
from dicesweep.results.changes.stored import StudyTables
from dicesweep.run.plan.plan import Plan
from dicesweep.run.store import layout

_MOST_CELLS = 200_000  # comparing a larger study would hold up the next save


class LastSave:
    """Remembers the latest plan whose tables were all made. Saves that were overtaken count with the next."""

    def __init__(self) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="dicesweep-", ignore_cleanup_errors=True)
        self._plan: Plan | None = None
        self._review: Review | None = None

    def review(self, plan: Plan) -> Review | None:
        """Compares a plan, whose tables must be current, with the one before. The first has none to compare with."""
        earlier, self._plan = self._plan, plan
        if earlier and earlier.report.sections == plan.report.sections:  # as when an editor saves twice
            return self._review
        changed = [study for study in plan.config.studies if not _has_same_tables(earlier, plan, study)]
        try:
            self._review = self._compare(earlier, plan, changed) if earlier else None
            for study in changed:
                self._keep(study, plan)
        except (OSError, ConfigError):  # the results were deleted meanwhile, or the disk is full
            self._plan = self._review = None
        return self._review

    def _compare(self, earlier: Plan, plan: Plan, changed: list[Study]) -> Review:
        versions, too_large = [], []
        for study in plan.config.studies:
            if not any(study is other for other in changed):
                versions.append(Versions(study))
                continue
            after = StudyTables.in_folder(plan.folder.root / layout.table_folder(study.name))
            if study.name not in earlier.aggregates:
                versions.append(Versions(study, None, after))
            elif max(study.grid.size, earlier.aggregates[study.name].study.grid.size) <= _MOST_CELLS:
                versions.append(Versions(study, StudyTables.in_folder(self._copy_of(study)), after))
            else:
                too_large.append(study.name)
        review = review_of(compare(versions, [name for name in earlier.aggregates if name not in too_large]))
        note = f" Use `dicesweep diff` for {listed(too_large)}: too large to compare here." if too_large else ""
        return review._replace(closing=(review.closing + note).strip())

    def _copy_of(self, study: Study) -> Path:
        return Path(self._temporary.name, study.name)

    def _keep(self, study: Study, plan: Plan) -> None:
        shutil.rmtree(copy := self._copy_of(study), ignore_errors=True)
        if study.grid.size <= _MOST_CELLS:
            copy.mkdir()
            for table in set(study.tables) - {POLICY}:
                shutil.copy(plan.folder.root / layout.table_file(study.name, table), copy)

    def close(self) -> None:
        self._temporary.cleanup()


def _has_same_tables(earlier: Plan | None, plan: Plan, study: Study) -> bool:
    was = earlier.aggregates.get(study.name) if earlier else None
    return was is not None and was.fingerprint == plan.aggregates[study.name].fingerprint
