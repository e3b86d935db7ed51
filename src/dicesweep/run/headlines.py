"""A study's answer in a few lines of plain text, for the terminal and for `watch`."""

import json
from collections.abc import Sequence
from pathlib import Path

from dicesweep.config.study.study import Study
from dicesweep.present.page.saved_sections import SavedSections
from dicesweep.present.wording.findings import headline
from dicesweep.results.answers.verdicts import read_verdicts, tally_in_words, verdicts_of
from dicesweep.run.store import layout
from dicesweep.run.store.folder import Folder

_SMALL_CELLS = 200
_MOST_LINES = 16


def headlines(study: Study, folder: Folder) -> list[str]:
    """From the study's tables, which must be current. A large study gives only its verdicts and answers."""
    tables = folder.root / layout.table_folder(study.name)
    verdicts = [verdict.sentence for verdict in verdicts_of(study, tables)]
    return [*verdicts, *headline(study, tables, _MOST_LINES, only_answers=study.grid.size > _SMALL_CELLS)]


def write_headlines(studies: Sequence[Study], folder: Folder, kept: SavedSections, path: Path) -> None:
    """Store every study's headlines, and a count of the verdicts, where they can be read with no library loaded."""

    def lines_of(study: Study) -> list[str]:
        return json.loads(kept.section(study.name, "headlines", lambda: json.dumps(headlines(study, folder))))

    tables = (folder.root / layout.table_folder(study.name) for study in studies)
    verdicts = [verdict for table in tables for verdict in read_verdicts(table)]
    by_study = {study.name: lines_of(study) for study in studies}
    text = json.dumps({"studies": by_study, "verdicts": tally_in_words(verdicts) if verdicts else ""})
    path.write_text(text, encoding="utf-8")
