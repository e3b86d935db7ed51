"""Takes a config from what was typed to studies that stand alone: `include`, then `--set`, `extends` and sharing."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError
from dicesweep.common.text import keyword
from dicesweep.config import keys
from dicesweep.config.problems import Problems
from dicesweep.config.sharing.entries import SharedEntry, name_in
from dicesweep.config.sharing.extends import extended
from dicesweep.config.sharing.given_sheets import give_sheets, refuse_unused
from dicesweep.config.sharing.include import Gathered
from dicesweep.config.sharing.overrides import read_overrides
from dicesweep.config.sharing.reach import with_shared
from dicesweep.config.source.document import Scalar, line_of, value_of
from dicesweep.config.source.files import Files
from dicesweep.config.study.read_study import study_keys
from dicesweep.models.kinds import Typed

_OF_THE_FILE = (*keys.SETTINGS, "include")  # where a file is one study, these are not the study's


class Assembled(NamedTuple):
    settings: dict[str, Any]  # each top-level key that has a plain value
    studies: dict[str, Typed]
    shared: list[SharedEntry]  # before any override, as a rule may still compare a constant with the word that it had


def assemble(typed: Typed, overrides: Sequence[str], files: Files, problems: Problems) -> Assembled:
    """The settings and the studies. A study that cannot be put together is left out, and its problem noted."""
    path, own_constants = Path(problems.place.file), None
    whole = typed
    if isinstance(typed, dict):
        typed.pop("$schema", None)  # how a JSON file names its schema for editors
        if _is_one_study(typed):
            whole, own_constants = _as_whole_config(typed, path), value_of(typed, "constants")
    entries = problems.entries(whole, "key", keys.TOP)
    gathered = Gathered(files, problems)
    gathered.add(entries, (path,))
    if not gathered.is_whole:  # the studies would only be blamed for what the missing file holds
        raise problems.as_error()
    if not gathered.studies and not problems:
        problems.add("the config has no `studies`. `dicesweep init` writes an example.", entries.get("studies"), typed)
    if len(gathered.studies) > limits.STUDIES:
        problem = f"{len(gathered.studies):,} studies are past the limit of {limits.STUDIES:,}."
        problems.add(problem, entries.get("studies"))
        raise problems.as_error()
    new_sheets = give_sheets(gathered, files.given_sheets)
    own = own_constants.items() if isinstance(own_constants, dict) else ()
    as_typed = [*gathered.shared, *(SharedEntry("constants", *entry) for entry in own)]
    shared, settings = _overridden(gathered.shared, own_constants, overrides, problems)
    studies = {}
    for name in gathered.studies:
        with problems.within(name, line_of(name)).at(key="extends"):
            studies[name] = with_shared(extended(name, gathered.studies), shared, files.spreadsheets)
    refuse_unused(new_sheets, gathered, list(studies.values()), problems)
    return Assembled(problems.values(entries, keys.TOP) | settings, studies, as_typed)


def assemble_study(study: Typed, files: Files, problems: Problems) -> Typed:
    """The same for one study that is given alone, from Python. It may `include` files, and extend their studies."""
    if not isinstance(study, dict):
        return study
    gathered = Gathered(files, problems)
    gathered.add({"include": value_of(study, "include") or []}, ())
    own: Typed = {key: value for key, value in study.items() if keyword(key) != "include"}
    return with_shared(extended("", gathered.studies | {"": own}), gathered.shared, files.spreadsheets)


def _overridden(
    shared: Sequence[SharedEntry], own_constants: Typed | None, overrides: Sequence[str], problems: Problems
) -> tuple[list[SharedEntry], dict[str, Any]]:
    """The shared entries under the overrides, and the settings among those.

    A file that is one study has its `own_constants` at the top level, so they are set too, in place.
    """
    own = own_constants if isinstance(own_constants, dict) else {}
    headings = [*(entry.heading for entry in shared if entry.section == "constants"), *own]
    settings, constants = read_overrides(overrides, [name_in(heading) for heading in headings], problems)
    own.update({heading: constants[name_in(heading)] for heading in own if name_in(heading) in constants})
    return [
        entry._replace(typed=constants.get(name_in(entry.heading), entry.typed))
        if entry.section == "constants"
        else entry
        for entry in shared
    ], settings


def _is_one_study(typed: Mapping[str, Typed]) -> bool:
    found = {keyword(key) for key in typed}
    return "studies" not in found and ("model" in found or not found.isdisjoint(set(study_keys()) - keys.TOP.keys()))


def name_of_lone_study(path: Path) -> str:
    """Gives the name of the study in a file that is just one study."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", path.stem)
    try:
        keys.check_file_name(name, "study's name")
    except ConfigError:
        return "study"
    return name


def _as_whole_config(typed: dict[str, Typed], path: Path) -> dict[str, Typed]:
    """A file may be just one study, with any settings among its keys. The study is then named after the file."""
    study = {key: value for key, value in typed.items() if keyword(key) not in _OF_THE_FILE}
    top = {key: value for key, value in typed.items() if key not in study}
    return top | {"studies": {Scalar.at(name_of_lone_study(path), line_of(typed)): study}}
