"""Keeps the sections of one report for the next, so that an edit to a study describes no other again."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from dicesweep.identity import identity


@dataclass(frozen=True)
class Shelf:
    fingerprints: Mapping[str, str]  # by study: of the study, its tables, and the report's code
    earlier: ZipFile | None
    new: ZipFile

    def section(self, study: str, setting: object, render: Callable[[], str]) -> str:
        """`setting` is all else that decides the section."""
        name = identity(self.fingerprints[study], setting)
        text = self.earlier.read(name).decode() if self.earlier and name in self.earlier.namelist() else render()
        self.new.writestr(ZipInfo(name), text)
        return text


@contextmanager
def opened(fingerprints: Mapping[str, str], earlier: Path | None, new: Path) -> Iterator[Shelf]:
    with ZipFile(earlier) if earlier else nullcontext() as before, ZipFile(new, "w") as after:
        yield Shelf(fingerprints, before, after)
