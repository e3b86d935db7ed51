"""The report that the page shows. It is held in memory, so nothing that happens in the results folder changes it."""

import hashlib
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from dicesweep.config.study.study import Study
from dicesweep.present.page.page import Contents, interim_report
from dicesweep.present.page.saved_sections import fingerprints_in
from dicesweep.run.plan.plan import Plan
from dicesweep.run.store import layout
from dicesweep.run.store.folder import Folder
from dicesweep.version import __version__

# The user's text cannot pass for these tags, since the report escapes every "<" in it.
SECTION_START = re.compile(r'<section id="study-([\w-]+)">')
_SECTION = re.compile(rf"{SECTION_START.pattern}.*?</section>", re.DOTALL)
_NO_REPORT = """<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Dice odds</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,"></head><body></body></html>"""


@dataclass(frozen=True, eq=False)
class ShownReport:
    html: str = _NO_REPORT
    # For each study that has results here: its section's fingerprint, which is empty if that is not known.
    fingerprints: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def edition(self) -> str:
        """Tells this report from any other, also after a restart."""
        return _digest(self.html.encode())

    @cached_property
    def studies(self) -> list[str]:
        """Names each study that has a section, if only a heading."""
        return SECTION_START.findall(self.html)

    def is_current(self, study: str, plan: Plan) -> bool:
        """Says whether the study's section is the one that this plan makes."""
        return study in self.fingerprints and self.fingerprints[study] == plan.report.sections.get(study)

    def with_results(self, plan: Plan, ready: Sequence[Study]) -> "ShownReport":
        """Gives a report of the plan's studies. Those in `ready` have their new results, and the rest their old."""
        new = {study.name: plan.report.sections[study.name] for study in ready}
        fingerprints = {name: old for name, old in self.fingerprints.items() if name in plan.report.sections}
        if f"<footer>Made with dicesweep {__version__}," not in self.html:
            fingerprints = {}  # this version's scripts may not be able to draw another's sections
        unchanged = {name for name, old in fingerprints.items() if new.get(name, old) == old}
        kept = {found[1]: found[0] for found in _SECTION.finditer(self.html) if found[1] in unchanged}
        tables = plan.folder.root / layout.TABLES_FOLDER
        contents = Contents(plan.config.title, plan.config.notes, plan.config.studies, plan.report.has_workbooks)
        html = interim_report(contents, ready, tables, kept)
        return ShownReport(html, fingerprints | new)


def report_in(folder: Folder) -> ShownReport | None:
    """Reads the folder's report, of whatever age. Its fingerprints count only if the receipt vouches for them."""
    report, archive = _contents(folder, layout.REPORT), _contents(folder, layout.SECTIONS)
    html = report.decode(errors="replace")
    if not (studies := SECTION_START.findall(html)):
        return None
    written = folder.receipt("report").files
    is_intact = (written.get(layout.REPORT), written.get(layout.SECTIONS)) == (_digest(report), _digest(archive))
    known = fingerprints_in(io.BytesIO(archive)) if is_intact else {}
    return ShownReport(html, {study: known.get(study, "") for study in studies})


def _contents(folder: Folder, name: str) -> bytes:
    try:
        return (folder.root / name).read_bytes()
    except OSError:
        return b""


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
