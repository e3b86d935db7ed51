"""Reads the version of a game that `diff` compares with."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from dicesweep.common.errors import ConfigError
from dicesweep.common.writing import listed
from dicesweep.config.load import load_config
from dicesweep.config.study.study import Config
from dicesweep.run.diff.git import Revision
from dicesweep.run.store import layout


@dataclass(frozen=True)
class OldVersion:
    """It is a config, or tables that are already computed, or neither if the config is new."""

    name: str  # as in "compared with HEAD"
    config: Config | None = None
    folders: Mapping[str, Path] = field(default_factory=dict)  # each study's tables
    in_own_words: Callable[[str], str] = str  # rids a message of any temporary paths

    @property
    def studies(self) -> list[str]:
        return [study.name for study in self.config.studies] if self.config else list(self.folders)

    def mistake(self, problem: str) -> ConfigError:
        return ConfigError(f"the mistake is in the old version, {self.name}:\n{self.in_own_words(problem)}")


def old_version(config: Path, against: str | None, has_overrides: bool, mirror: Path) -> OldVersion:
    """`against` is a results folder, a config or a git revision, tried in that order. `mirror` is an empty folder."""
    if against is None and has_overrides:
        return _from_config(config, "the config as written")
    if against is None:
        return _from_git(config, "HEAD", mirror)
    if os.path.isdir(tables := Path(against, layout.TABLES_FOLDER)):  # noqa: PTH112 (Path's raises for a long name)
        folders = {path.parent.name: path.parent for path in sorted(tables.glob("*/summary.parquet"))}
        if folders:
            return OldVersion(f"the tables in {Path(against)}{os.sep}", folders=folders)
    if os.path.isfile(against):  # noqa: PTH113
        return _from_config(Path(against), against)
    return _from_git(config, against, mirror)


def _from_config(path: Path, name: str) -> OldVersion:
    with _blaming(OldVersion(name)):
        return OldVersion(name, load_config(path))


def _from_git(config: Path, name: str, mirror: Path) -> OldVersion:
    revision = Revision(name, config, mirror)
    revision.fetch(revision.config)
    if revision.missing:
        return OldVersion(f"{name}, which has no {revision.missing[0]}")

    def in_own_words(text: str) -> str:
        missing = listed(list(dict.fromkeys(revision.missing)))
        return revision.in_own_words(text) + (f"\n{name} has no {missing}. Was it ever committed?" if missing else "")

    with _blaming(OldVersion(name, in_own_words=in_own_words)):
        return OldVersion(name, load_config(revision.config, before_reading=revision.fetch), in_own_words=in_own_words)


@contextmanager
def _blaming(version: OldVersion) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise version.mistake(str(error)) from None
