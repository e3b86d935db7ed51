"""`dicesweep play`: which study and cell to play, and what it prints."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dicesweep.cli.configs import own_config
from dicesweep.cli.terminal import console, print_headlines
from dicesweep.common.errors import ConfigError, quote, unknown
from dicesweep.common.text import harmless, keyword
from dicesweep.common.writing import counted, listed, some_of
from dicesweep.config.load import load_config
from dicesweep.config.plots.read_where import read_levels
from dicesweep.config.study.study import Config, Study
from dicesweep.present.wording.games import case_in_words, told
from dicesweep.results.samples import Samples, first_position, sample_games


def show_games(
    arguments: Sequence[str],
    overrides: Sequence[str],
    where: Sequence[str],
    ending: str | None,
    seed: int | None,
    games: int,
) -> None:
    path, name = _config_and_study(arguments)
    study = _study_named(load_config(own_config(path, "play"), overrides), name)
    if seed is not None:
        study = replace(study, recipe=replace(study.recipe, seed=seed))
    position, ending = _position_of(study, where), ending and _ending_named(study, ending)
    for warning in study.located_warnings:
        print(f"dicesweep: warning: {warning}", file=sys.stderr)
    samples, terminal, case = sample_games(study, position, games, ending), console(), case_in_words(study, position)
    if samples.games:
        terminal.print(harmless(f"{study.heading}{case and f': {case}'}"), end="\n\n", soft_wrap=True)
    for game in samples.games:
        print_headlines(*told(game), terminal)
    if samples.fault:
        raise ConfigError(study.place.locate(samples.fault))
    if ending and len(samples.games) < games:
        _say_too_rare(ending, samples)


def _config_and_study(arguments: Sequence[str]) -> tuple[Path | None, str | None]:
    """One word alone is a study, unless it looks like a file."""
    match arguments:
        case []:
            return None, None
        case [only]:
            is_a_path = Path(only).is_file() or bool(Path(only).suffix) or Path(only).name != only
            return (Path(only), None) if is_a_path else (None, only)
        case [path, name]:
            return Path(path), name
    raise ConfigError("name at most a config and a study. To choose a cell, add `--where level=3`.")


def _study_named(config: Config, name: str | None) -> Study:
    playable = [study for study in config.studies if study.recipe.model.sections]
    names = [study.name for study in playable]
    if name is None and len(playable) == 1:
        return playable[0]
    if not playable:
        raise ConfigError("`play` shows a `single_roll` or a `chain`, and this config has only built-in games.")
    if name is None:
        raise ConfigError(f"name the study to play. There are {some_of(names, most=30)}.")
    for study in config.studies:
        if keyword(study.name) == keyword(name):
            if study.name not in names:
                raise ConfigError(f"{quote(study.name)} is a built-in game. `play` can show {some_of(names)}.")
            return study
    raise ConfigError(unknown("study", name, names))


def _position_of(study: Study, where: Sequence[str]) -> int:
    axes, levels = {keyword(name): name for name in study.grid.columns}, dict[str, list[int]]()
    for setting in where:
        name, sign, value = (part.strip() for part in setting.partition("="))
        if not (sign and value):
            raise ConfigError(
                f"--where takes an axis and its value, as in `--where level=3`, and not {quote(setting)}."
            )
        if keyword(name) not in axes:
            problem = unknown("axis", name, axes.values()) if axes else f"{quote(study.name)} has no axes."
            raise ConfigError(f"--where: {problem} To change a top-level constant, use --set.")
        if (axis := axes[keyword(name)]) in levels:
            raise ConfigError(f"--where gives {quote(axis)} twice. A game is played in one cell.")
        levels[axis] = read_levels(axis, value, study)[:1]
    if (position := first_position(study, levels)) is None:
        raise ConfigError(f"no cell of {quote(study.name)} has {listed(list(where))}.")
    return position


def _ending_named(study: Study, typed: str) -> str:
    names = [output.name for output in study.recipe.model.outputs if output.is_chance and not output.in_long_run]
    if not names:
        raise ConfigError(f"{quote(study.name)} has no ending, outcome or yes-or-no measure for --ending to name.")
    for name in names:
        if keyword(name) == keyword(typed):
            return name
    raise ConfigError(unknown("ending", typed, names))


def _say_too_rare(ending: str, samples: Samples) -> None:
    searched = f"of {counted(samples.searched, 'game')} ended in {quote(ending)}"
    if samples.games:
        print(f"Only {len(samples.games):,} {searched}.")
        return
    advice = "Try a cell in which it is likelier, with --where, or another --seed."
    raise ConfigError(f"none {searched}, so it is too rare to find, or cannot happen. {advice}")
