"""Follows `include` from file to file, and gathers the shared entries and the studies of them all."""

from collections.abc import Mapping
from pathlib import Path

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.config import keys
from dicesweep.config.problems import Problems
from dicesweep.config.sharing.entries import SECTIONS, SharedEntry, name_in
from dicesweep.config.slips.explain import explained
from dicesweep.config.source import document
from dicesweep.config.source.files import Files
from dicesweep.config.source.tables.files import names_a_spreadsheet
from dicesweep.models.kinds import Typed, scalar

_INCLUDED_KEYS = ("include", *SECTIONS, "studies")


class Gathered:
    """What a config and its included files hold. A file's own entries come after those that it includes."""

    def __init__(self, files: Files, problems: Problems) -> None:
        self.files, self.problems = files, problems
        self.shared: list[SharedEntry] = []
        self.studies: dict[str, Typed] = {}
        self.is_whole = True  # no included file had a problem
        self._included: set[Path] = set()
        self._headings: dict[tuple[str, str], str] = {}  # by section and name

    def add(self, entries: Mapping[str, Typed], trail: tuple[Path, ...]) -> None:
        """Add one file's top-level entries. `trail` has the files that led to it, and ends with its own."""
        before = len(self.problems)
        for name in document.as_list(entries.get("include") or []):
            with self.problems.at(name, key="include"):
                self._include(scalar(name), trail)
        self.is_whole &= len(self.problems) == before
        for section in SECTIONS:
            self.shared += [SharedEntry(section, *entry) for entry in self._new(entries, section, "name").items()]
        self.studies |= self._new(entries, "studies", "study name")

    def _include(self, name: str, trail: tuple[Path, ...]) -> None:
        if names_a_spreadsheet(name):
            raise ConfigError(f"{quote(name)} is a spreadsheet. Name it under `sheets`, as in `my_sheet: {name}`.")
        path = document.path_of(name, self.files.folders)
        if path.resolve() in (earlier := [file.resolve() for file in trail]):
            circle = " includes ".join(map(str, (*trail[earlier.index(path.resolve()) :], path)))
            raise ConfigError(f"these files go in a circle: {circle}. Remove one of them from `include`.")
        if path.resolve() in self._included:  # two files may well need the same third
            return
        if len(trail) > limits.CONFIG_DEPTH:
            raise ConfigError(f"files include each other past the limit of {limits.CONFIG_DEPTH} levels.")
        self._included.add(path.resolve())
        text = self.files.text(path)
        with self.problems.at(name):
            self.add(self._top_level(text, path), (*trail, path))

    def _top_level(self, text: str, path: Path) -> dict[str, Typed]:
        try:
            typed = document.read_text(text, str(path), may_be_empty=True) or {}
        except ConfigError as error:
            raise explained(error, text) from None
        entries = self.problems.entries(typed, "key", [*keys.TOP, "$schema"])
        for key in (key for key in entries if key in keys.TOP and key not in _INCLUDED_KEYS):
            self.problems.add(f"an included file cannot set `{key}`. Move it to the main config.", entries[key])
        return entries

    def _new(self, entries: Mapping[str, Typed], section: str, what: str) -> dict[str, Typed]:
        """One section of one file, less the names that another file has, which are refused."""
        named = self.problems.entries(entries.get(section) or {}, what)
        new = {}
        for heading, typed in named.items():
            if line := document.line_of(self._headings.get((section, name_in(heading)))):
                problem = f"{quote(name_in(heading))} is also in {line.file}:{line.number}. Rename or remove one."
                self.problems.add(f"{section}: {problem}", heading)
            else:
                new[heading] = typed
        self._headings |= {(section, name_in(heading)): heading for heading in new}
        return new
