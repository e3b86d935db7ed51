"""What a model must be able to do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.errors import Doubt
from dicesweep.language.rules.listing import Listing
from dicesweep.language.rules.outputs import Output
from dicesweep.language.rules.rulebook import Rulebook
from dicesweep.language.rules.written import WrittenRules
from dicesweep.models.cells import LEFT_OUT, Cell, Cells, Column
from dicesweep.models.declarations import Parameter
from dicesweep.models.kinds import DiceText
from dicesweep.models.roll_checks import check_plain_dice
from dicesweep.solve.choices.table import PolicyRows
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.stack import Stack, if_it_has_fractions, no_fraction

VALUES_AT_ONCE = 250_000  # a model hands its distributions over in pieces of about this size


class Check(NamedTuple):
    """A test that raises ConfigError. It runs once per distinct setting of its parameters, before any job."""

    parameters: tuple[str, ...]
    test: Callable[[Cell], object]
    suspects: Callable[[Cells], Cells] = lambda cells: cells  # a quick look at many cells leaves those that may fail
    met_in_solving: bool = False  # solving a cell gives the same refusal, so a job that solves need not look first

    def run(self, cells: Cells) -> None:
        for cell in self.suspects(cells).distinct(*(name for name in self.parameters if name in cells.columns))[0]:
            with cells.blaming(cell):
                self.test(cell)


class Model(ABC):
    """The rules of one game. Subclasses declare, solve and simulate; the engine does all the rest."""

    game_title: ClassVar[str]  # the report's contents gather the studies of one game under this
    summary: ClassVar[str]
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    sections: ClassVar[Mapping[str, str]] = {}  # study keys that hold named expressions, with their help
    outputs: Sequence[Output]
    book: Rulebook | None = None  # for the user's own rules
    remarks: Sequence[str] = ()  # how the user's rules were read, where that could surprise
    rule_doubts: Sequence[Doubt] = ()  # where they probably do not say what was meant
    choice_names: tuple[str, ...] = ()  # the entries at which a player chooses
    situation_names: tuple[str, ...] = ()  # all that such a choice may depend on

    def __init__(self, written: WrittenRules, axes: Mapping[str, Sequence[Any]]) -> None:
        """`axes` has each axis's values (for a range, a `NumberRange`), for models whose axes the user names."""
        self.written = written

    @cached_property
    def sheet_cells(self) -> list[tuple[str, str, str]]:
        """The cells of sheets that its rules can read. An edit to any other is nothing to it."""
        return self.book.sheets.contents(self.book.cells_read) if self.book else []

    @classmethod
    def is_built_in(cls) -> bool:
        """A built-in game has fixed parameters and outputs. Any other takes its rules, and its axes, from the user."""
        return not cls.sections

    @classmethod
    def parameter(cls, name: str) -> Parameter | None:
        return next((parameter for parameter in cls.parameters if parameter.name == name), None)

    def checks(self) -> list[Check]:
        dice = [parameter.name for parameter in self.parameters if isinstance(parameter.kind, DiceText)]
        return [Check((name,), lambda cell: check_plain_dice(*cell.values())) for name in dice]

    def doubts(self, given: Mapping[str, Sequence[Any]]) -> list[str]:
        """Settings that are probably a slip. `given` has the values of each parameter that one grid sets."""
        return []

    def unused(self, given: Mapping[str, Sequence[Any]], wanted: Sequence[str]) -> set[str]:
        """The parameters that change none of the wanted outputs in one grid, where `needs` cannot say so."""
        return set()

    @classmethod
    def complete(cls, given: Mapping[str, Column], count: int) -> Cells:
        """Cells with the defaults filled in."""
        columns = dict(given)
        first = np.zeros(count, np.intp)
        for parameter in cls.parameters:
            own = given.get(parameter.name)
            if own and LEFT_OUT not in own.codes:
                continue
            default = Column((parameter.default_value,), first)
            if parameter.follows and (source := given.get(parameter.follows.parameter)):
                default = Column(list(map(parameter.follows.convert, source.values)), source.codes).filled_from(default)
            columns[parameter.name] = own.filled_from(default) if own else default
        return Cells(columns, count, tuple(given))

    @abstractmethod
    def solve(self, cells: Cells, wanted: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        """The wanted outputs of all the cells, in order, in one or more pieces."""

    @abstractmethod
    def simulate(self, cell: Cell, trials: int, rng: np.random.Generator) -> Mapping[str, Array]:
        """Play the rules die by die. Each output has an entry per trial that has it, in any order."""

    def policy(self, cell: Cell) -> list[PolicyRows]:
        """The best option in every situation, for a rule with choices."""
        return []

    def check_policy(self, cell: Cell) -> None:  # noqa: B027, as most models have no choices
        """Raise ConfigError if a quick look shows that `policy` would, as that comes only after the solving."""

    @abstractmethod
    def seconds(self, cell: Cell) -> tuple[float, float]:
        """Roughly how long the cell takes to solve, and one trial to simulate. It only sizes the jobs."""

    def seconds_for_a_block(self, cell: Cell) -> float:
        """Roughly how long `simulate` takes however few its trials are."""
        return 3e-4

    @abstractmethod
    def rules(self) -> Sequence[str | Listing]:
        """The rules in plain words. The report lists the settings after them."""


class CellByCell(Model):
    """A model that solves one cell at a time, usually from cached kernels."""

    @abstractmethod
    def solve_cell(self, cell: Cell, wanted: Sequence[str], fractions: bool) -> Mapping[str, Distribution]:
        """At least the wanted outputs. Raises EndlessError if fractions are asked of an endless rule."""

    def solve(self, cells: Cells, wanted: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        solved: list[Mapping[str, Distribution]] = []
        held = 0
        for position, cell in enumerate(cells, 1):
            outputs: Mapping[str, Distribution] = dict.fromkeys(wanted, no_fraction())
            with cells.blaming(cell), if_it_has_fractions(fractions):
                outputs = self.solve_cell(cell, wanted, fractions)
            solved.append(outputs)
            held += sum(len(solved[-1][name]) for name in wanted)
            if held > VALUES_AT_ONCE or position == len(cells):
                yield {name: Stack.of([outputs[name] for outputs in solved]) for name in wanted}
                solved, held = [], 0
