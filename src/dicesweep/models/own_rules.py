"""A model whose rules the user writes, and in which a player may have choices."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

from dicesweep.dice import tree
from dicesweep.models import rulebook
from dicesweep.models.base import Model, PolicyRows, Sections
from dicesweep.models.cells import Cell, Cells
from dicesweep.models.choices.game import ChoosingRule
from dicesweep.models.choices.goal import GOAL_KEYS, Goal, names_in_sight
from dicesweep.models.choices.playing import Chooser
from dicesweep.models.measures import Measured, condition_of
from dicesweep.models.rare_conditions import with_deeper_tails
from dicesweep.models.stack import Stack


class OwnRules(Model):
    single_sections = GOAL_KEYS
    nested_sections = tuple(rulebook.SECTIONS)
    measured: Measured

    def __init__(self, sections: Sections, axes: Mapping[str, Sequence[Any]]) -> None:
        super().__init__(sections, axes)
        self.axes = tuple(axes)
        self.chooser: Chooser | None = None
        written = [*(entry for section in self.entries.values() for _, entry in section), *chain(*axes.values())]
        self.explodes = any(isinstance(n, tree.Dice) and n.explode for entry in written for n in entry.root.walk())

    def play_for(self, goal: Goal, choice_names: tuple[str, ...]) -> None:
        self.chooser = Chooser(goal, self.choosing_rule)
        self.choice_names, self.situation_names = choice_names, names_in_sight(self.entries)

    @abstractmethod
    def choosing_rule(self, cell: Cell) -> ChoosingRule:
        """The cell's rule, cut at its choices."""

    @abstractmethod
    def solve_numbers(self, cells: Cells, names: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        """Like `solve`, for the plain numbers from which `measured` works out the outputs."""

    def solve(self, cells: Cells, wanted: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        done = 0
        for piece in self.solve_numbers(cells, self.measured.needed_for(wanted), fractions):
            solved, first = dict(piece), done
            done += len(next(iter(solved.values())).sizes)
            for name in wanted:
                numbers = {number: solved[number] for number in self.measured.numbers_of(name)}
                if not fractions and condition_of(name) in numbers and (self.explodes or numbers[name].is_cut.any()):
                    solve = partial(self.solve_numbers, fractions=False)
                    solved |= with_deeper_tails(solve, cells.take(slice(first, done)), condition_of(name), numbers)
            yield self.measured.solved(solved, wanted)

    def policy(self, cell: Cell) -> list[PolicyRows]:
        return self.chooser.policy(cell) if self.chooser else []
