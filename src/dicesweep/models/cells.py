"""A batch of grid cells, held by column so that a model can solve them all at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.common.errors import ConfigError
from dicesweep.common.text import lower
from dicesweep.language import tree

Cell = dict[str, Any]
LEFT_OUT = -1
_MOST_NAMED = 3


@dataclass(frozen=True)
class Constants(Sequence[tree.Expression]):
    """A range of whole numbers as expressions, made on demand."""

    numbers: range

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: Any) -> Any:
        return Constants(self.numbers[index]) if isinstance(index, slice) else tree.constant(self.numbers[index])


class Column(NamedTuple):
    values: Sequence[Any]
    codes: Array  # for each cell, an index into `values`; or LEFT_OUT, until the model has filled in its defaults

    def filled_from(self, other: Column) -> Column:
        """With the other's value wherever this one is left out."""
        if not (gaps := self.codes == LEFT_OUT).any():
            return self
        return Column([*self.values, *other.values], np.where(gaps, len(self.values) + other.codes, self.codes))


class ProfileColumn(NamedTuple):
    """Which profile of one axis each cell has. It decides no number, and is only for messages."""

    axis: str
    settings: tuple[str, ...]  # those that its profiles set
    name_of: Callable[[int], str]
    codes: Array  # for each cell, the profile's place along the axis


@dataclass(frozen=True)
class Cells:
    columns: Mapping[str, Column]
    count: int
    given: tuple[str, ...]  # the parameters that the user set; the others hold defaults
    profiles: tuple[ProfileColumn, ...] = ()

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Cell]:
        columns = [(name, values, codes.tolist()) for name, (values, codes) in self.columns.items()]
        return ({name: values[codes[index]] for name, values, codes in columns} for index in range(self.count))

    def cell(self, index: int) -> Cell:
        return {name: values[codes[index]] for name, (values, codes) in self.columns.items()}

    def take(self, rows: Array | slice) -> Cells:
        columns = {name: Column(values, codes[rows]) for name, (values, codes) in self.columns.items()}
        count = len(range(self.count)[rows]) if isinstance(rows, slice) else len(rows)
        profiles = tuple(column._replace(codes=column.codes[rows]) for column in self.profiles)
        return Cells(columns, count, self.given, profiles)

    def numbers(self, name: str, convert: Callable[[Any], int] = int) -> Array:
        """One parameter as a number for each cell."""
        values, codes = self.columns[name]
        low = int(codes.min())
        return np.array([convert(value) for value in values[low : int(codes.max()) + 1]], np.int64)[codes - low]

    def distinct(self, *names: str) -> tuple[list[Cell], Array]:
        """The distinct settings of some parameters, and which of them each cell has."""
        examples, kinds = distinct_rows([self.columns[name].codes for name in names], self.count)
        return list(Cells({name: self.columns[name] for name in names}, self.count, ()).take(examples)), kinds

    @contextmanager
    def blaming(self, cell: Cell) -> Iterator[None]:
        """Name the cell in any refusal."""
        try:
            yield
        except ConfigError as error:
            raise self.blamed(cell, error) from None

    def blamed(self, cell: Cell, error: ConfigError) -> ConfigError:
        named = (name for name in self.given if name in cell and "#" not in name)
        if settings := ", ".join(f"{name}={cell[name]}" for name in named):
            profiles = " and ".join(filter(None, (self._profiles_of(cell, column) for column in self.profiles)))
            error.message = f"in the cell {settings[:200]}{profiles and f', where {profiles}'}: {error.message}"
        return error

    def _profiles_of(self, cell: Cell, column: ProfileColumn) -> str:
        """Names the profiles of one axis that have the cell's settings. Several may have the same."""
        if not (names := [name for name in column.settings if name in cell]):
            return ""
        alike = np.ones(self.count, bool)
        for name in names:
            values, codes = self.columns[name]
            alike &= np.isin(codes, [code for code in np.unique(codes).tolist() if values[code] == cell[name]])
        places = np.unique(column.codes[alike]).tolist()
        more = f" or {len(places) - _MOST_NAMED:,} more" if len(places) > _MOST_NAMED else ""
        return f"{column.axis} is {' or '.join(map(column.name_of, places[:_MOST_NAMED]))}{more}" if places else ""


def values_by_axis(grids: Iterable[Mapping[str, Sequence[Any]]]) -> dict[str, list[Any]]:
    """All the values that each setting has in some grid. One expression stands for a whole range."""
    found: dict[str, list[Any]] = {}
    for name, values in (pair for settings in grids for pair in settings.items()):
        if isinstance(values, Constants):
            whole = tree.NumberRange(values.numbers[0], values.numbers)
            found.setdefault(name, []).append(tree.Expression(whole, str(whole.value)))
        else:
            found.setdefault(name, []).extend(values)
    return found


def whole_numbers(cell: Cell) -> dict[str, int]:
    return {lower(name): value.number for name, value in cell.items() if value.number is not None}


def dice_in(cell: Cell) -> tuple[tuple[str, tree.Expression | None], ...]:
    """A cell's axes, with None for each whole number. Cells that agree in this can share one resolved rule."""
    return tuple((lower(name), value if value.number is None else None) for name, value in cell.items())
