"""The files of one config: itself, those that it includes, and its spreadsheets."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Self

from dicesweep.common.errors import ConfigError
from dicesweep.config.source import document
from dicesweep.config.source.tables.files import Spreadsheets
from dicesweep.models.kinds import Typed


class Files:
    """Each is read once. `before_reading` is told of every file that is tried, even one that proves to be missing.

    A path is taken from the file in which it was typed or, if there is none, from the first of `folders` that has it.
    """

    def __init__(
        self,
        folders: Sequence[Path],
        before_reading: Callable[[Path], None] = lambda _: None,
        given_sheets: Mapping[str, Typed] | None = None,
    ) -> None:
        self.folders, self.before_reading = folders, before_reading
        self.given_sheets = given_sheets or {}  # by name: what Python puts in place of a sheet's file
        self.spreadsheets = Spreadsheets(folders, before_reading)
        self.texts: dict[str, str] = {}  # of the YAML files, by path

    def text(self, path: Path) -> str:
        if str(path) not in self.texts:
            self.before_reading(path)
            try:
                self.texts[str(path)] = document.text_of(path)
            except ConfigError as error:
                raise ConfigError(f"{path}: {error}") from None
        return self.texts[str(path)]

    def edited(self, file: str, text: str) -> Self:
        """The same files, as they would be if one of them held this text."""
        files = copy(self)
        files.texts = self.texts | {file: text}
        return files
