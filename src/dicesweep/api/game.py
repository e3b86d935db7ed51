"""A whole config, whose studies are computed as they are asked for, and the diff of two."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from dicesweep.api.frames import frame_of, with_frames_as_tables
from dicesweep.api.study import Sweep, SweptStudy, computed
from dicesweep.common.errors import ConfigError, quote, unknown
from dicesweep.config.load import config_from_python, load_config
from dicesweep.config.sharing.overrides import set_as_overrides
from dicesweep.config.source.document import from_python
from dicesweep.config.study.study import Config
from dicesweep.models.kinds import Typed
from dicesweep.results.changes.compare import Versions, compare
from dicesweep.results.changes.stored import StudyTables
from dicesweep.results.changes.table import changes_table
from dicesweep.run.diff.session import old_names_of
from dicesweep.run.diff.tables import is_unchanged
from dicesweep.run.diff.versions import OldVersion


class UnknownStudyError(ConfigError, KeyError):
    """It is bad input like any other, and also what `game[name]` is expected to raise."""


class Game:
    """A config's studies, as `load` gives them. `game[name]` is a study's Sweep, computed when it is first asked for.

    >>> from dicesweep import load
    >>> game = load({"studies": {"stat": {"model": "single_roll", "measure": {"score": "4d6kh3"}}}})
    >>> game["stat"].wide
           score
    0  12.244599
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        self._studies = {study.name: study for study in config.studies}
        self._computed: dict[str, SweptStudy] = {}
        self._sweeps: dict[str, Sweep] = {}

    @property
    def studies(self) -> list[str]:
        """The names of the studies, in the config's order.

        >>> from dicesweep import load
        >>> load({"studies": {"dying": {"model": "death_saves"}, "contest": {"model": "opposed"}}}).studies
        ['dying', 'contest']
        """
        return list(self._studies)

    def __getitem__(self, name: str) -> Sweep:
        if name not in self._studies:
            raise UnknownStudyError(unknown("study", str(name), self._studies))
        if name not in self._sweeps:
            self._sweeps[name] = Sweep._of(self._compute(name))
        return self._sweeps[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._studies)

    def __len__(self) -> int:
        return len(self._studies)

    def __repr__(self) -> str:
        title = f" {self._config.title!r}" if self._config.title else ""
        return f"<Game{title}: {', '.join(self._studies)}>"

    def _ipython_key_completions_(self) -> list[str]:
        return self.studies

    def _compute(self, name: str) -> SweptStudy:
        if name not in self._computed:
            self._computed[name] = computed(self._studies[name])
        return self._computed[name]

    def _tables(self, name: str) -> StudyTables:
        return StudyTables.in_memory(self._studies[name], self._compute(name).tables)


def load(
    config: str | os.PathLike[str] | Mapping[str, Any],
    *,
    set: Mapping[str, Any] | None = None,
    sheets: Mapping[str, Any] | None = None,
) -> Game:
    """Reads a config, from its path or from a mapping, and computes nothing yet. Raises ConfigError for bad input.

    `set` gives top-level constants other values, as `--set` does. `{"trials": 0}` there turns the simulation off.
    `sheets` gives a sheet's rows as a DataFrame or as another file. The sheet keeps its `key`, `replace` and `where`.

    >>> import pandas as pd
    >>> from dicesweep import load
    >>> study = {"model": "single_roll", "grid": {"weapon": "weapons"}, "measure": {"damage": "weapon.dice + bonus"}}
    >>> config = {"constants": {"bonus": 0}, "studies": {"blow": study}}
    >>> weapons = pd.DataFrame({"name": ["Dagger", "Maul"], "dice": ["d4", "2d6"]})
    >>> load(config, set={"bonus": 3}, sheets={"weapons": weapons})["blow"].wide
       weapon  damage
    0  Dagger     5.5
    1    Maul    10.0
    """
    assignments = []
    for name, value in _typed("set", set).items():
        if not (name.isidentifier() and isinstance(value, str)):
            raise ConfigError(f"set: {quote(name)} must name a constant, and have one value. Several go in a grid.")
        assignments.append(f"{name}={value}")
    overrides, given = set_as_overrides(assignments), _typed("sheets", sheets)
    if isinstance(config, Mapping):
        return Game(config_from_python(with_frames_as_tables(config), overrides, given))
    if not isinstance(config, str | os.PathLike):
        raise ConfigError("a config is a path or a mapping.")
    return Game(load_config(Path(config).expanduser(), overrides, sheets=given))


def _typed(argument: str, entries: Mapping[str, Any] | None) -> dict[str, Typed]:
    typed = from_python(with_frames_as_tables({} if entries is None else entries))
    if not isinstance(typed, dict):
        raise ConfigError(f"`{argument}` is a mapping from names to values, as in {argument}={{'name': ...}}.")
    return typed


def diff(before: Game, after: Game) -> pd.DataFrame:
    """Gives a row for each metric that moved between two versions of a game, as `dicesweep diff` does.

    Only the studies that differ are computed. Each warns as `after[name]` would, so a broken expectation is heard of.

    >>> from dicesweep import diff, load
    >>> study = {"model": "single_roll", "grid": {"dice": [1, 2]}, "measure": {"crit": "highest((dice)d20) >= crit_on"}}
    >>> config = {"constants": {"crit_on": 20}, "studies": {"attack": study}}
    >>> diff(load(config), load(config, set={"crit_on": 19}))
        study    cell metric  before  after  change
    0  attack  dice=1   crit  0.0500   0.10  0.0500
    1  attack  dice=2   crit  0.0975   0.19  0.0925
    """
    if not (isinstance(before, Game) and isinstance(after, Game)):
        raise ConfigError("diff compares two games, as in diff(load(path), load(path, set={'crit_on': 19})).")
    old_names = old_names_of(OldVersion("before", before._config), after._config)
    versions = []
    for name, study in after._studies.items():
        if name in old_names and not is_unchanged(before._studies[old_names[name]], study):
            after[name]  # for its warnings
            versions.append(Versions(study, before._tables(old_names[name]), after._tables(name)))
    return frame_of(changes_table(compare(versions, list(old_names))))
