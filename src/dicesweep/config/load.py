"""Reads a whole config: its files are put together by `sharing`, and then each study is read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dicesweep.common.errors import ConfigError, quote
from dicesweep.config import keys
from dicesweep.config.plots.auto_plots import with_chosen_plots
from dicesweep.config.plots.read_plot import read_plots
from dicesweep.config.problems import Problems
from dicesweep.config.sharing.assemble import assemble, assemble_study
from dicesweep.config.sharing.hints import with_shared_offer
from dicesweep.config.sharing.known_words import refuse_unknown_words
from dicesweep.config.slips.explain import explained, hidden_slip
from dicesweep.config.source import document
from dicesweep.config.source.files import Files
from dicesweep.config.source.place import Place
from dicesweep.config.study.doubts import doubts_about
from dicesweep.config.study.read_study import read_study
from dicesweep.config.study.remembered import RememberedStudies
from dicesweep.config.study.study import Config, Study
from dicesweep.models.cells import Cell
from dicesweep.models.kinds import Typed


def load_config(
    path: Path,
    overrides: Sequence[str] = (),
    before_reading: Callable[[Path], None] = lambda _: None,
    sheets: Mapping[str, Typed] | None = None,
    remembered: RememberedStudies | None = None,
) -> Config:
    """Read a config file, or raise one ConfigError with all its problems.

    Overrides are `key=value` texts, for settings and top-level constants. `before_reading` is called with every file
    that is tried, even one that proves to be missing or wrong. `sheets` are those that Python's `load` was given.
    `remembered` has the studies of the last reading, for a caller that reads one config many times.
    """
    files = Files([Path()], before_reading, sheets)
    files.text(path)
    try:
        config = _read_file(path, overrides, files, remembered)
    except ConfigError:
        for file, text in list(files.texts.items()):
            if slip := hidden_slip(text, file, partial(_read_if_edited, path, overrides, files, file)):
                raise ConfigError(Place(file).locate(slip)) from None
        raise
    return config


def _read_file(
    path: Path, overrides: Sequence[str], files: Files, remembered: RememberedStudies | None = None
) -> Config:
    place, text = Place(str(path)), files.text(path)
    try:
        typed = document.read_text(text, place.file)
    except ConfigError as error:
        raise ConfigError(place.locate(explained(error, text))) from None
    return read_config(typed, Problems(place), files, overrides, remembered)


def _read_if_edited(path: Path, overrides: Sequence[str], files: Files, file: str, text: str) -> Config:
    return _read_file(path, overrides, files.edited(file, text))


def read_config(
    typed: Typed,
    problems: Problems,
    files: Files,
    overrides: Sequence[str] = (),
    remembered: RememberedStudies | None = None,
) -> Config:
    """Check the keys and values of a config as it was typed, and of the files that it names."""
    settings, named, shared = assemble(typed, overrides, files, problems)
    studies = []
    for name, spec in named.items():
        with problems.at(name):
            keys.check_file_name(name, "study's name")
        own_problems = problems.within(str(name), document.line_of(name))
        read = partial(read_study, str(name), spec, settings, files.spreadsheets, read_plots, own_problems)
        if study := remembered.study(name, spec, settings, files.spreadsheets, read) if remembered else read():
            studies.append(study)
    refuse_unknown_words(studies, named, shared, files.spreadsheets, problems)
    stems = _distinct_stems(studies, problems)
    if problems:
        problems.found[:] = [(place, with_shared_offer(message, shared)) for place, message in problems.found]
        raise problems.as_error()
    studies = [_with_doubts(study) for study in studies]
    studies = [with_chosen_plots(study, stems) if study.plots is None else study for study in studies]
    return Config(settings["output"], settings["formats"], tuple(studies), settings["title"], settings["notes"])


def _with_doubts(study: Study) -> Study:
    return replace(study, warnings=(*study.warnings, *doubts_about(study)))


def _distinct_stems(studies: Sequence[Study], problems: Problems) -> set[str]:
    owners: dict[str, str] = {}
    for study in studies:
        for plot in study.plots or ():
            if (owner := owners.setdefault(plot.stem.lower(), study.name)) != study.name:
                message = f"the study {quote(owner)} also has a plot named {quote(plot.stem)}. Rename one."
                problems.within(study.name, study.place.line).add(message, plot.stem)
    return set(owners)


def config_from_python(config: Mapping[str, Any], overrides: Sequence[str], sheets: Mapping[str, Typed]) -> Config:
    """As `load_config`, for the mapping that a file would hold. Its paths start in the working directory."""
    return read_config(document.from_python(config), Problems(Place()), Files([Path()], given_sheets=sheets), overrides)


def study_from_python(study: Mapping[str, Any], trials: int, seed: int) -> Study:
    problems = Problems(Place())
    with problems.at():
        given = problems.entries(document.from_python({"trials": trials, "seed": seed}), "setting")
        settings = problems.values(given, keys.SETTINGS)
        files = Files([Path()])
        typed = assemble_study(document.from_python(study), files, problems)
        found = read_study("", typed, settings, files.spreadsheets, read_plots, problems)
        refuse_unknown_words([found] if found else [], {"": typed}, [], files.spreadsheets, problems)
        if found and not problems:
            return _with_doubts(found)
    raise problems.as_error()


def cell_from_python(model: str, **settings: Any) -> Cell:
    """One checked cell of a built-in model, from one value for each of some parameters."""
    study = study_from_python({"model": model, "grid": settings}, trials=0, seed=0)
    if study.grid.size > 1:
        raise ConfigError(f"{study.grid.varying[0]}: expected one value here.")
    return study.grid.blocks[0].cells(study.recipe.model, np.zeros(1, int)).cell(0)
