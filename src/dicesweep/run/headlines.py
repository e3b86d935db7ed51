"""A study's answer in a few lines of plain text, for the terminal and for `watch`."""

from collections.abc import Iterator
from pathlib import Path

from dicesweep.config.study.study import Study
from dicesweep.present.wording.findings import headline
from dicesweep.results.answers.verdicts import read_verdicts, tally_in_words, verdicts_of
from dicesweep.run.messages import News
from dicesweep.run.plan.plan import Plan
from dicesweep.run.store import layout
from dicesweep.run.store.folder import Folder

_SMALL_CELLS = 200
_MOST_LINES = 16


def headlines(study: Study, folder: Folder) -> list[str]:
    """From the study's tables, which must be current. A large study gives only its verdicts and answers."""
    tables = folder.root / layout.table_folder(study.name)
    verdicts = [verdict.sentence for verdict in verdicts_of(study, tables)]
    return [*verdicts, *headline(study, tables, _MOST_LINES, only_answers=study.grid.size > _SMALL_CELLS)]


def closing_news(plan: Plan, changed: set[str]) -> Iterator[News]:
    """Gives the headlines of the studies that a run changed, or else of them all, and then where the report is."""
    studies = plan.config.studies
    for study in studies:
        if study.name in changed or not changed:
            yield News(heading=study.heading, headlines=headlines(study, plan.folder))
    folders = (plan.folder.root / layout.table_folder(study.name) for study in studies)
    verdicts = [verdict for folder in folders for verdict in read_verdicts(folder)]
    report = Path(plan.path(layout.REPORT)).resolve()
    yield News(report=str(report), verdicts=tally_in_words(verdicts) if verdicts else "")
