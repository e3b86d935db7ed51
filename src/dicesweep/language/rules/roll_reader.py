"""Checks a single roll's sections, and turns them into a `OneRoll`."""

from functools import lru_cache
from typing import NamedTuple

from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import lower
from dicesweep.language import tree
from dicesweep.language.resolve.scope import Scope
from dicesweep.language.rules.goal import names_of_choices, read_goal
from dicesweep.language.rules.measures import Measure, columns_of_all, read_measures
from dicesweep.language.rules.rulebook import AxisValues, CellDice, Rulebook, read_let
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.statements import Let
from dicesweep.language.warnings import surprises

DICE_AXIS = "dice"  # measured as `total` where a roll has no `measure`


class OneRoll(NamedTuple):
    """Resolved, for all the cells that have the same dice in their axes."""

    entries: list[Let]
    results: dict[str, tree.Expression]  # the columns of the measures


class RollReader:
    def __init__(self, written: WrittenRules, axes: AxisValues) -> None:
        self.written, self.book, self.let = written, Rulebook(written, axes), written.let
        self.outcomes = written.outcomes
        self.written_measures = written.measure or self._total_of_the_dice()
        if not self.written_measures and not self.outcomes:
            raise ConfigError("there is nothing to measure. Add `measure`, or an axis such as `grid: {dice: 3d6}`.")
        self.book.check_definitions(scope := self.book.scope_of_study())
        self.measures = self.read_into(scope)
        self.outputs = [measure.output for measure in self.measures]
        self.remarks = scope.remarks
        self.doubts = [*scope.doubts, *surprises.in_a_roll(scope, list(columns_of_all(self.measures).values()))]
        self.goal = read_goal(written, scope.entries, self.outputs)
        self.choice_names = names_of_choices(scope.entries)

    def _total_of_the_dice(self) -> list[tree.Entry]:
        """Not beside outcomes in which `dice` only says how many there are."""
        values = self.book.axes.get(DICE_AXIS)
        if values is None or (self.outcomes and all(value.number is not None for value in values)):
            return []
        return [("total", tree.Expression(tree.Name(DICE_AXIS), DICE_AXIS))]

    def read_into(self, scope: Scope) -> list[Measure]:
        self.book.add_whole_decks(scope)
        unseen = dict(scope.unseen)
        only_measured = {lower(name) for name, _ in self.written_measures} - {lower(name) for name, _ in self.let}
        scope.unseen |= {
            name: f"`let` cannot use a measure. Move {quote(name)} up, into `let`." for name in only_measured
        }
        read_let(scope, self.written)
        scope.unseen = unseen
        measured = read_measures(scope, self.written_measures, self.outcomes, self.written.joint)
        scope.raise_errors()
        return measured

    def roll_with(self, dice: CellDice) -> OneRoll:
        return _roll(self, dice)


@lru_cache(maxsize=256)
def _roll(reader: RollReader, dice: CellDice) -> OneRoll:
    scope = reader.book.scope_of_cell(dice)
    return OneRoll(scope.entries, columns_of_all(reader.read_into(scope)))
