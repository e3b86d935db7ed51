"""A model whose rules the user writes, and in which a player may have choices."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from dicesweep.models import rulebook
from dicesweep.models.base import Model, PolicyRows, Sections
from dicesweep.models.cells import Cell
from dicesweep.models.choices.game import ChoosingRule
from dicesweep.models.choices.goal import GOAL_KEYS, Goal, names_in_sight
from dicesweep.models.choices.playing import Chooser


class OwnRules(Model):
    single_sections = GOAL_KEYS
    nested_sections = tuple(rulebook.SECTIONS)

    def __init__(self, sections: Sections, axes: Mapping[str, Sequence[Any]]) -> None:
        super().__init__(sections, axes)
        self.axes = tuple(axes)
        self.chooser: Chooser | None = None

    def play_for(self, goal: Goal, choice_names: tuple[str, ...]) -> None:
        self.chooser = Chooser(goal, self.choosing_rule)
        self.choice_names, self.situation_names = choice_names, names_in_sight(self.entries)

    @abstractmethod
    def choosing_rule(self, cell: Cell) -> ChoosingRule:
        """The cell's rule, cut at its choices."""

    def policy(self, cell: Cell) -> list[PolicyRows]:
        return self.chooser.policy(cell) if self.chooser else []
