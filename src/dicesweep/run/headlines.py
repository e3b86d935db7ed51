"""A study's answer in a few lines of plain text, for the terminal and for `watch`."""

from dicesweep.config.study.study import Study
from dicesweep.present.wording.findings import headline
from dicesweep.run.store import layout
from dicesweep.run.store.folder import Folder

_SMALL_CELLS = 200
_MOST_LINES = 16


def headlines(study: Study, folder: Folder) -> list[str]:
    """From the study's tables, which must be current. A large study gives only what its finds found."""
    tables = folder.root / layout.table_folder(study.name)
    return headline(study, tables, _MOST_LINES, only_answers=study.grid.size > _SMALL_CELLS)
