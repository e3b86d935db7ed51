"""A study's answer in a few lines of plain text, for the terminal and for `watch`."""

from dicesweep.config.study.study import Study
from dicesweep.present.wording.findings import headline
from dicesweep.results.answers.verdicts import verdicts_of
from dicesweep.run.store import layout
from dicesweep.run.store.folder import Folder

_SMALL_CELLS = 200
_MOST_LINES = 16


def headlines(study: Study, folder: Folder) -> list[str]:
    """From the study's tables, which must be current. A large study gives only its verdicts and answers."""
    tables = folder.root / layout.table_folder(study.name)
    verdicts = [verdict.sentence for verdict in verdicts_of(study, tables)]
    return [*verdicts, *headline(study, tables, _MOST_LINES, only_answers=study.grid.size > _SMALL_CELLS)]
