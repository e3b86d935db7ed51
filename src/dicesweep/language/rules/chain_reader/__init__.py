"""Turns a chain's sections into a `Rule`. Start at `ChainReader`, below.

`checks` refuses sections that do not fit together, and `reading` resolves them, one after another.
"""

from collections.abc import Callable
from functools import partial

from dicesweep.language import tree
from dicesweep.language.resolve.calls.generators import TAKING_ONE
from dicesweep.language.resolve.scope import Scope
from dicesweep.language.rounds.lines import assignments_in
from dicesweep.language.rules.chain import Rule
from dicesweep.language.rules.chain_reader.checks import check_sections, refuse_endless_choices, slips_in_lines
from dicesweep.language.rules.chain_reader.reading import ChainReading, KindsOfCard, Learned
from dicesweep.language.rules.goal import names_of_choices, read_goal
from dicesweep.language.rules.outputs import Output, in_words
from dicesweep.language.rules.rulebook import AxisValues, CellDice, Rulebook
from dicesweep.language.rules.state import MemberField
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.values.holdings import Holding, ValueKind, of_field


class ChainReader:
    """Refuses sections that are missing, or use names that they cannot see."""

    def __init__(self, written: WrittenRules, axes: AxisValues) -> None:
        check_sections(written)
        self.written, self.book = written, Rulebook(written, axes)
        reading = self._settled(self.book.scope_of_study, {}, Learned())
        if reading.axes.errors and (open_fields := {*self.book.changing_fields} - reading.axes.roster.fields):
            # To take such a field for a number may have spoilt the very line which shows that it is none.
            unsettled = dict.fromkeys(map(of_field, open_fields), Holding(ValueKind.UNSETTLED))
            reading = self._settled(self.book.scope_of_study, {}, Learned(unsettled))
        self.holdings = reading.learned.holdings
        reading.axes.raise_errors()
        self.measures = reading.measures
        self.remarks = reading.axes.remarks
        self.doubts = [*reading.axes.doubts, *reading.doubts(), *slips_in_lines(written, reading.axes.roster.fields)]
        endings = [name for name, _ in written.until]
        self.outputs = [
            *(Output(name, "chance", in_words(name), one_of="endings") for name in endings),
            *([Output("rounds", "number", "rounds")] if endings else []),
            *(Output(f"{name}_round", "round", f"{in_words(name)} in round") for name in endings),
            *reading.of_each_round,
            *(measure.output for measure in self.measures),
        ]
        refuse_endless_choices(written, reading.rule)
        self.goal = read_goal(written, played := [*reading.rule.start, *reading.rule.round], self.outputs)
        self.fields = [own.name for own in reading.rule.state.variables if isinstance(own, MemberField)]
        self.choice_names = names_of_choices(played)

    def rule_with(self, dice: CellDice, kinds: KindsOfCard) -> Rule:
        """The rule for all the cells with these dice in their axes. A deck that is not in `kinds` keeps every face."""
        reading = self._settled(partial(self.book.scope_of_cell, dice), kinds, Learned(self.holdings))
        reading.axes.raise_errors()
        return reading.rule

    def _settled(self, scope: Callable[[], Scope], kinds: KindsOfCard, known: Learned) -> ChainReading:
        """Reads the sections again and again, until a reading finds nothing that it was not told."""
        while (reading := ChainReading(self.written, self.book, scope(), kinds, known)).learned != known:
            known = reading.learned
        return reading

    @property
    def has_lines(self) -> bool:
        return bool(self.written.setup + self.written.round)

    @property
    def follows_single_cards(self) -> bool:
        """Whether no two kinds of card may be merged: it takes one by `for` or by `-=`, or its members hold some."""
        if self.book.pile_fields:
            return True
        written, teams = self.written, {team.name for team in self.written.teams}
        parts = (part for rule in written.expressions for part in rule.root.walk())
        sources = (part.source for part in parts if isinstance(part, tree.Generator) and part.function in TAKING_ONE)
        taken_from = {line.name for line in assignments_in(written.setup + written.round) if line.symbol == "-="}
        return any(deck.name in taken_from for deck in self.book.decks) or any(
            not isinstance(source, tree.Interval) and not source.free_names() <= teams for source in sources
        )
