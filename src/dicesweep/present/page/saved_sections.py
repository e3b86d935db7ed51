"""Keeps the sections of one report for the next, so that an edit to a study describes no other again."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile, ZipInfo

from dicesweep.config.identity import identity


@dataclass(frozen=True)
class SavedSections:
    fingerprints: Mapping[str, str]  # by study: of the study, its tables, and the report's code
    earlier: ZipFile | None
    new: ZipFile

    def section(self, study: str, setting: object, render: Callable[[], str]) -> str:
        """Gives a piece of the report that is about one study. `setting` is all else that decides it."""
        name = f"{study}/{self.fingerprints[study]}/{identity(setting)}"
        text = self.earlier.read(name).decode() if self.earlier and name in self.earlier.namelist() else render()
        self.new.writestr(ZipInfo(name), text)
        return text


def fingerprints_in(archive: BinaryIO) -> dict[str, str]:
    """Gives the fingerprint of each study's section, from the archive that was written with a report."""
    with ZipFile(archive) as kept:
        return dict(name.split("/")[:2] for name in kept.namelist() if "/" in name)  # release 1.1 named no study


@contextmanager
def opened(fingerprints: Mapping[str, str], earlier: Path | None, new: Path) -> Iterator[SavedSections]:
    with ZipFile(earlier) if earlier else nullcontext() as before, ZipFile(new, "w") as after:
        yield SavedSections(fingerprints, before, after)
