"""A model whose rules the user writes, and in which a player may have choices."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language import tree
from dicesweep.language.rounds.lines import names_set_in
from dicesweep.language.rules.goal import Goal
from dicesweep.language.rules.measures import Measure, columns_of_all
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.values.sizes import OutgrownError
from dicesweep.models.base import Check, Model
from dicesweep.models.cells import Cell, Cells
from dicesweep.models.custom import conditions, sizing
from dicesweep.models.custom.chooser import Chooser
from dicesweep.simulate.logs import Logs
from dicesweep.solve.choices.game import ChoosingRule
from dicesweep.solve.choices.table import PolicyRows, free_heading
from dicesweep.solve.stack import Stack

T = TypeVar("T")


class OwnRules(Model):
    measures: Sequence[Measure]

    def __init__(self, written: WrittenRules, axes: Mapping[str, Sequence[Any]]) -> None:
        super().__init__(written, axes)
        self.axes = tuple(axes)
        self.chooser: Chooser | None = None

    @cached_property
    def explodes(self) -> bool:
        parts = (part for rule in (self.book.expressions if self.book else ()) for part in rule.root.walk())
        return any(isinstance(part, tree.Dice) and part.explode for part in parts)

    def play_for(self, goal: Goal, choice_names: tuple[str, ...]) -> None:
        self.chooser = Chooser(goal, self.choosing_rule)
        written = self.written
        names = [*(name for name, _ in (*written.start, *written.let)), *(deck.heading for deck in written.decks)]
        names += [*(pile.heading for pile in written.piles), *names_set_in(written.setup + written.round)]
        self.choice_names, self.situation_names = choice_names, tuple(dict.fromkeys(map(free_heading, names)))

    # The cells that these are given have their sizes.

    @abstractmethod
    def check_of_rule(self) -> Check:
        """Like `checks`."""

    @abstractmethod
    def simulate_rule(
        self, cell: Cell, trials: int, rng: np.random.Generator, logs: Logs | None
    ) -> Mapping[str, Array]:
        """Like `simulate`."""

    @abstractmethod
    def seconds_of_rule(self, cell: Cell) -> tuple[float, float]:
        """Like `seconds`."""

    @abstractmethod
    def choosing_rule(self, cell: Cell) -> ChoosingRule:
        """The cell's rule, cut at its choices."""

    @abstractmethod
    def solve_columns(self, cells: Cells, names: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        """Like `solve`, for the columns from which the outputs are worked out."""

    def solve(self, cells: Cells, wanted: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        columns = {name: [name] for name in wanted} | {m.output.name: list(m.columns) for m in self.measures}
        keys, done, rooms = [key for name in wanted for key in columns[name]], 0, dict[str, int]()
        while done < len(cells):
            rest, first = sizing.sized(cells.take(slice(done, None)), self._sizing_axes, rooms), done
            try:
                for piece in self.solve_columns(rest, keys, fractions):
                    own = rest.take(slice(done - first, done - first + len(piece[wanted[0]].sizes)))
                    outputs = {n: self._output(own, {key: piece[key] for key in columns[n]}, fractions) for n in wanted}
                    done += len(own)
                    yield outputs
            except OutgrownError as outgrown:
                rooms[outgrown.setting] = outgrown.needed

    def _output(self, cells: Cells, columns: dict[str, Stack], fractions: bool) -> Stack:
        value, *condition = columns.values()
        if condition and not fractions and (self.explodes or value.is_cut.any()):
            solve = partial(self.solve_columns, fractions=False)
            value, *condition = conditions.with_deeper_tails(solve, cells, columns).values()
        return conditions.given(value, condition[0]) if condition else value

    def simulated_measures(self, rolled: Sequence[Array], logs: Logs | None) -> dict[str, Array]:
        """From each column's value in each trial. A measure that ends in `given` keeps the trials where that holds."""
        columns, outputs = dict(zip(columns_of_all(self.measures), rolled, strict=True)), {}
        for measure in self.measures:
            value, *condition = (columns[key] for key in measure.columns)
            if condition:
                value = value.compress(condition[-1]) if logs is None else np.ma.array(value, mask=condition[-1] == 0)
            outputs[measure.output.name] = value
        return outputs

    def policy(self, cell: Cell) -> list[PolicyRows]:
        return self.with_sizes(self.chooser.policy, cell) if self.chooser else []

    def check_policy(self, cell: Cell) -> None:
        if self.chooser:
            self.with_sizes(self.chooser.check_policy, cell)

    @property
    def _sizing_axes(self) -> set[str]:
        return self.book.sizing_axes if self.book else set()

    def with_sizes(self, work: Callable[[Cell], T], cell: Cell) -> T:
        """Do some work on a cell's rule, and again from the start each time that play outgrows the rule."""
        return sizing.with_enough_room(lambda rooms: work(sizing.sized_cell(cell, self._sizing_axes, rooms)))

    def checks(self) -> list[Check]:
        check = self.check_of_rule()

        def suspects(cells: Cells) -> Cells:
            return sizing.with_enough_room(lambda rooms: check.suspects(sizing.sized(cells, self._sizing_axes, rooms)))

        return [check._replace(test=partial(self.with_sizes, check.test), suspects=suspects)]

    def simulate(
        self, cell: Cell, trials: int, rng: np.random.Generator, logs: Logs | None = None
    ) -> Mapping[str, Array]:
        """Given `logs`, it fills them in. Each metric then has an entry for every trial in order, masked if need be."""
        first_state = rng.bit_generator.state

        def from_the_start(sized_cell: Cell) -> Mapping[str, Array]:
            try:
                return self.simulate_rule(sized_cell, trials, rng, logs)
            except OutgrownError:
                rng.bit_generator.state = first_state  # or the games that went on longest would be the ones thrown away
                raise

        return self.with_sizes(from_the_start, cell)

    def seconds(self, cell: Cell) -> tuple[float, float]:
        return self.with_sizes(self.seconds_of_rule, cell)
