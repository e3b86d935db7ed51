"""A batch of grid cells, held by column so that a model can solve them all at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dicesweep.arrays import Array, distinct_rows
from dicesweep.dice import tree
from dicesweep.errors import ConfigError

Cell = dict[str, Any]
LEFT_OUT = -1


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


@dataclass(frozen=True)
class Cells:
    columns: Mapping[str, Column]
    count: int
    given: tuple[str, ...]  # the parameters that the user set; the others hold defaults

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Cell]:
        columns = [(name, values, codes.tolist()) for name, (values, codes) in self.columns.items()]
        return ({name: values[codes[index]] for name, values, codes in columns} for index in range(self.count))

    def cell(self, index: int) -> Cell:
        return {name: values[codes[index]] for name, (values, codes) in self.columns.items()}

    def take(self, rows: Array | slice) -> Cells:
        columns = {name: Column(values, codes[rows]) for name, (values, codes) in self.columns.items()}
        return Cells(columns, len(range(self.count)[rows]) if isinstance(rows, slice) else len(rows), self.given)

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
        if settings := ", ".join(f"{name}={cell[name]}" for name in self.given if name in cell):
            error.message = f"in the cell {settings[:200]}: {error.message}"
        return error
