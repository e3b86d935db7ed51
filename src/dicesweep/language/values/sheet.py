"""What a rule can ask of a sheet. The config reads the files."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import cached_property

from dicesweep.language import tree

_WHOLE = re.compile(r"[+-]?(0|[1-9][0-9]{0,14})")


class Sheet(ABC):
    """A table whose rows a rule can look up, or the profiles of one axis. Its rows are counted from 0."""

    name: str  # in lower case, as are its columns
    key: Sequence[str]  # the columns that tell its rows apart
    columns: Collection[str]
    labels: Sequence[str]  # each row's key, as text
    typed: object  # as the config gave it
    is_axis: bool = False  # it holds the profiles of the axis of its name
    is_team: bool = False  # it holds the fields that a team's entries are given in the config

    @cached_property
    def has_whole_labels(self) -> bool:
        """Whether each label is a whole number, and no two spell the same one. Two grids may share a label."""
        return all(map(_WHOLE.fullmatch, self.labels)) and len(set(map(int, self.labels))) == len(set(self.labels))

    @abstractmethod
    def text(self, column: str, row: int) -> str:
        """What a cell is beside a word."""

    @abstractmethod
    def value(self, column: str, row: int) -> tree.Expression | None:
        """A cell as a whole number, a fraction or dice; 0 if it is empty, and None if it is none of these."""

    @abstractmethod
    def values(self, column: str) -> Sequence[tree.Expression | None]:
        """Each value that some cell of the column has, once."""

    @abstractmethod
    def holds_words(self, column: str) -> bool:
        """Whether the column has text, and no numbers or dice."""

    @abstractmethod
    def fault(self, column: str, rows: Sequence[int]) -> str:
        """What to say where these cells, which have no value, are used as numbers."""
