"""Puts the sheets that Python's `load` is given in place of the config's own files."""

from collections.abc import Mapping, Sequence

from dicesweep.common.errors import unknown
from dicesweep.common.text import keyword
from dicesweep.config.problems import Problems
from dicesweep.config.sharing.entries import SharedEntry
from dicesweep.config.sharing.include import Gathered
from dicesweep.config.source.document import value_of
from dicesweep.models.kinds import Typed

_OF_THE_OLD_FILE = ("file", "tab", "columns")


def give_sheets(gathered: Gathered, given: Mapping[str, Typed]) -> list[str]:
    """Changes every sheet of a given name, shared or a study's own. Returns the names that are new, and now shared."""
    specs = {keyword(name): spec if isinstance(spec, dict) else {"file": spec} for name, spec in given.items()}

    def changed(name: str, typed: Typed) -> Typed:
        if (spec := specs.get(keyword(name))) is None:
            return typed
        own = {keyword(key): value for key, value in typed.items()} if isinstance(typed, dict) else {"file": typed}
        return {key: value for key, value in own.items() if "file" not in spec or key not in _OF_THE_OLD_FILE} | spec

    shared = {keyword(entry.heading) for entry in gathered.shared if entry.section == "sheets"}
    gathered.shared = [
        entry._replace(typed=changed(entry.heading, entry.typed)) if entry.section == "sheets" else entry
        for entry in gathered.shared
    ]
    for sheets in _sheets_of(list(gathered.studies.values())):
        sheets.update({name: changed(name, typed) for name, typed in sheets.items()})
    new = [name for name in specs if name not in shared]
    gathered.shared += [SharedEntry("sheets", name, specs[name]) for name in new]
    return new


def refuse_unused(new: Sequence[str], gathered: Gathered, studies: Sequence[Typed], problems: Problems) -> None:
    """A misspelt name would leave the config's own file in use, with no word. The studies have all that they reach."""
    used = {keyword(name) for sheets in _sheets_of(studies) for name in sheets}
    declared = {keyword(entry.heading) for entry in gathered.shared if entry.section == "sheets"} - set(new)
    for name in (name for name in new if name not in used):
        problems.add(f"sheets: {unknown('sheet', name, sorted(used | declared))}")


def _sheets_of(studies: Sequence[Typed]) -> list[dict[str, Typed]]:
    return [sheets for study in studies if isinstance(sheets := value_of(study, "sheets"), dict)]
