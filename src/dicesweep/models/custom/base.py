"""A model whose rules the user writes, and in which a player may have choices."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from dicesweep.common.arrays import Array
from dicesweep.language import tree
from dicesweep.language.rules.goal import Goal
from dicesweep.language.rules.measures import Measure, columns_of_all
from dicesweep.language.rules.written import WrittenRules
from dicesweep.models.base import Model
from dicesweep.models.cells import Cell, Cells
from dicesweep.models.custom import conditions
from dicesweep.models.custom.chooser import Chooser
from dicesweep.solve.choices.game import ChoosingRule
from dicesweep.solve.choices.table import PolicyRows, free_heading
from dicesweep.solve.stack import Stack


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
        self.choice_names, self.situation_names = choice_names, tuple(map(free_heading, names))

    @abstractmethod
    def choosing_rule(self, cell: Cell) -> ChoosingRule:
        """The cell's rule, cut at its choices."""

    @abstractmethod
    def solve_columns(self, cells: Cells, names: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        """Like `solve`, for the columns from which the outputs are worked out."""

    def solve(self, cells: Cells, wanted: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        columns = {name: [name] for name in wanted} | {m.output.name: list(m.columns) for m in self.measures}
        done = 0
        for piece in self.solve_columns(cells, [key for name in wanted for key in columns[name]], fractions):
            own = cells.take(slice(done, done + len(piece[wanted[0]].sizes)))
            done += len(own)
            yield {name: self._output(own, {key: piece[key] for key in columns[name]}, fractions) for name in wanted}

    def _output(self, cells: Cells, columns: dict[str, Stack], fractions: bool) -> Stack:
        value, *condition = columns.values()
        if condition and not fractions and (self.explodes or value.is_cut.any()):
            solve = partial(self.solve_columns, fractions=False)
            value, *condition = conditions.with_deeper_tails(solve, cells, columns).values()
        return conditions.given(value, condition[0]) if condition else value

    def simulated_measures(self, rolled: Sequence[Array]) -> dict[str, Array]:
        """From each column's value in each trial. A measure that ends in `given` keeps the trials where that holds."""
        columns, outputs = dict(zip(columns_of_all(self.measures), rolled, strict=True)), {}
        for measure in self.measures:
            value, *condition = (columns[key] for key in measure.columns)
            outputs[measure.output.name] = value.compress(condition[-1] != 0) if condition else value
        return outputs

    def policy(self, cell: Cell) -> list[PolicyRows]:
        return self.chooser.policy(cell) if self.chooser else []
