"""Reads a whole config."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import keyword
from dicesweep.config import keys
from dicesweep.config.plots.auto_plots import with_chosen_plots
from dicesweep.config.plots.read_plot import read_plots
from dicesweep.config.problems import Problems
from dicesweep.config.slips.explain import explained, hidden_slip
from dicesweep.config.source import document
from dicesweep.config.source.place import Place
from dicesweep.config.source.tables.files import Spreadsheets
from dicesweep.config.study.comments import comments_on
from dicesweep.config.study.doubts import doubts_about
from dicesweep.config.study.read_study import read_study, study_keys
from dicesweep.config.study.study import Config, Study
from dicesweep.models.cells import Cell
from dicesweep.models.kinds import Typed


def _tell_nobody(_: Path) -> None:
    """Stands in for `before_reading` where no one follows the files."""


def load_config(
    path: Path, overrides: Sequence[str] = (), before_reading: Callable[[Path], None] = _tell_nobody
) -> Config:
    """Read a config file, or raise one ConfigError with all its problems. Overrides are `key=value` texts.

    `before_reading` is called with every file that is tried, even one that proves to be missing or wrong.
    """
    before_reading(path)
    place = Place(str(path))
    try:
        text = document.text_of(path)
    except ConfigError as error:
        raise ConfigError(place.locate(error)) from None

    def read(text: str) -> Config:
        return read_config(document.read_text(text, place.file), Problems(place), overrides, before_reading)

    try:
        typed = document.read_text(text, place.file)
    except ConfigError as error:
        raise ConfigError(place.locate(hidden_slip(text, place.file, read) or explained(error, text))) from None
    try:
        config = read_config(typed, Problems(place), overrides, before_reading)
    except ConfigError:
        if slip := hidden_slip(text, place.file, read):
            raise ConfigError(place.locate(slip)) from None
        raise
    lines = re.split(r"\r\n?|\n", text)
    studies = tuple(replace(study, comments=comments_on(study, lines)) for study in config.studies)
    return replace(config, studies=studies)


def read_config(
    typed: Typed,
    problems: Problems,
    overrides: Sequence[str] = (),
    before_reading: Callable[[Path], None] = _tell_nobody,
    other_folders: Sequence[Path] = (),
) -> Config:
    """Check a config's keys and values. A spreadsheet that is not beside its file is looked for in `other_folders`."""
    if isinstance(typed, dict):
        typed.pop("$schema", None)  # how a JSON file names its schema for editors
        typed = _as_whole_config(typed, Path(problems.place.file))
    entries = problems.entries(typed, "key", keys.TOP)
    settings = problems.values(entries, keys.SETTINGS) | _read_overrides(overrides, problems)
    if not entries.get("studies") and not problems:
        problems.add("the config has no `studies`. `dicesweep init` writes an example.", entries.get("studies"), typed)
    named = problems.entries(entries.get("studies") or {}, "study name")
    if len(named) > limits.STUDIES:
        problems.add(f"{len(named):,} studies are past the limit of {limits.STUDIES:,}.", entries["studies"])
        named = {}
    studies, spreadsheets = [], Spreadsheets([Path(problems.place.file).parent, *other_folders], before_reading)
    for name, spec in named.items():
        with problems.at(name):
            keys.check_file_name(name, "study's name")
        own_problems = problems.within(str(name), document.line_of(name))
        if study := read_study(str(name), spec, settings, spreadsheets, read_plots, own_problems):
            studies.append(study)
    stems = _distinct_stems(studies, problems)
    if problems:
        raise problems.as_error()
    studies = [_with_doubts(study) for study in studies]
    studies = [with_chosen_plots(study, stems) if study.plots is None else study for study in studies]
    return Config(settings["output"], settings["formats"], tuple(studies))


def _with_doubts(study: Study) -> Study:
    return replace(study, warnings=(*study.warnings, *doubts_about(study)))


def _as_whole_config(typed: dict[str, Typed], path: Path) -> dict[str, Typed]:
    """A file may be just one study, with any settings among its keys. The study is then named after the file."""
    study = {key: value for key, value in typed.items() if keyword(key) not in keys.SETTINGS}
    found = {keyword(key) for key in study}
    if "studies" in found or found.isdisjoint(study_keys()):
        return typed
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", path.stem)
    try:
        keys.check_file_name(name, "study's name")
    except ConfigError:
        name = "study"
    settings = {key: value for key, value in typed.items() if key not in study}
    return settings | {"studies": {document.Scalar.at(name, document.line_of(typed)): study}}


def _read_overrides(overrides: Sequence[str], problems: Problems) -> dict[str, Any]:
    on_command_line = Problems(Place("--config"), problems.found)
    typed: dict[str, Typed] = {}
    for key, _, text in (override.partition("=") for override in overrides):
        typed[key] = text.strip("[] ").split(",") if key.lower() == "formats" else text
    entries = on_command_line.entries(typed, "setting", keys.SETTINGS)
    return {key: value for key, value in on_command_line.values(entries, keys.SETTINGS).items() if key in entries}


def _distinct_stems(studies: Sequence[Study], problems: Problems) -> set[str]:
    owners: dict[str, str] = {}
    for study in studies:
        for plot in study.plots or ():
            if (owner := owners.setdefault(plot.stem.lower(), study.name)) != study.name:
                message = f"the study {quote(owner)} also has a plot named {quote(plot.stem)}. Rename one."
                problems.within(study.name, study.place.line).add(message, plot.stem)
    return set(owners)


def study_from_python(study: Mapping[str, Any], trials: int, seed: int) -> Study:
    problems = Problems(Place())
    with problems.at():
        given = problems.entries(document.from_python({"trials": trials, "seed": seed}), "setting")
        settings = problems.values(given, keys.SETTINGS)
        found = read_study(
            "", document.from_python(study), settings, Spreadsheets([Path()], _tell_nobody), read_plots, problems
        )
        if found and not problems:
            return _with_doubts(found)
    raise problems.as_error()


def cell_from_python(model: str, **settings: Any) -> Cell:
    """One checked cell of a built-in model, from one value for each of some parameters."""
    study = study_from_python({"model": model, "grid": settings}, trials=0, seed=0)
    if study.grid.size > 1:
        raise ConfigError(f"{study.grid.varying[0]}: expected one value here.")
    return study.grid.blocks[0].cells(study.recipe.model, np.zeros(1, int)).cell(0)
