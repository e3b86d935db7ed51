"""Checks that a chain's sections fit together, and turns them into a `Rule`."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from dicesweep.common.errors import ConfigError, Doubt, quote, unknown
from dicesweep.common.text import lower
from dicesweep.language import terms, tree
from dicesweep.language.faces import Face
from dicesweep.language.resolve.expressions import resolve
from dicesweep.language.resolve.scope import Scope
from dicesweep.language.rules.chain import Rule
from dicesweep.language.rules.decks import DeckList
from dicesweep.language.rules.goal import names_of_choices, read_goal
from dicesweep.language.rules.measures import columns_of_all, read_measures
from dicesweep.language.rules.outputs import Output, in_words
from dicesweep.language.rules.rulebook import AxisValues, CellDice, Rulebook, name_numbers, read_let
from dicesweep.language.rules.state import CardCount, StateLayout, StateNumber
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.statements import Let, Update
from dicesweep.language.values.shapes import Shape
from dicesweep.language.warnings import surprises

_EXAMPLES = {"start": "{failed: 0}", "step": "{failed: failed + (d20 < 10)}", "until": "{dead: failed >= 3}"}
_KEEP_IT = "Keep what was rolled in the state: add a name to `start`, and set it in `step`."
_COUNT_THEM = (
    "`rounds` is a result, so the rules cannot see it. To use it, count the rounds yourself: `start: {round: 0}` "
    "and `step: {round: round + 1}`."
)

KindsOfCard = Mapping[str, Callable[[Face], Face]]  # for each deck, the kind that a card counts as


class ChainReader:
    """Refuses sections that are missing, or use names that they cannot see."""

    def __init__(self, written: WrittenRules, axes: AxisValues) -> None:
        for key, example in _EXAMPLES.items():
            if key not in written.by_key:
                raise ConfigError(f"a chain needs `{key}`, as in `{key}: {example}`.")
        self.written, self.book = written, Rulebook(written, axes)
        reading = _Reading(written, self.book, self.book.scope_of_study(), {}, frozenset())
        self.stored = reading.stored
        if self.stored:  # only once the steps are read is it known which names are ever set to a pool
            reading = _Reading(written, self.book, self.book.scope_of_study(), {}, self.stored)
        reading.axes.raise_errors()
        self.measures = reading.measures
        self.remarks = reading.axes.remarks
        self.doubts = [*reading.axes.doubts, *reading.doubts()]
        endings = [name for name, _ in written.until]
        self.outputs = [
            *(Output(name, "chance", in_words(name), one_of="endings") for name in endings),
            Output("rounds", "number", "rounds"),
            *(Output(f"{name}_round", "round", f"{in_words(name)} in round") for name in endings),
            *(measure.output for measure in self.measures),
        ]
        self.goal = read_goal(written, reading.rule.round, self.outputs)
        self.choice_names = names_of_choices(reading.rule.round)

    def rule_with(self, dice: CellDice, kinds: KindsOfCard) -> Rule:
        """The rule for all the cells with these dice in their axes. A deck that is not in `kinds` keeps every face."""
        reading = _Reading(self.written, self.book, self.book.scope_of_cell(dice), kinds, self.stored)
        reading.axes.raise_errors()
        return reading.rule


class _Reading:
    """One pass over the sections. Errors are noted in the scope of the axes, which all the parts share."""

    def __init__(
        self, written: WrittenRules, book: Rulebook, axes: Scope, kinds: KindsOfCard, stored: frozenset[str]
    ) -> None:
        self.written, self.book, self.axes = written, book, axes
        axes.unseen.setdefault("rounds", _COUNT_THEM)
        self.decks = {deck.name: deck.resolved(axes, kinds.get(deck.name, lambda face: face)) for deck in book.decks}
        self.stored = stored  # the names of the state that hold the total of a pool
        self.state = StateLayout((*(StateNumber(lower(name)) for name, _ in written.start), *self._card_counts()))
        self.opening, start = self._opening()
        self.round, self.step = self._round()
        until, ending = self._until(), self._with_state()
        ending.unseen |= {lower(name): f"a measure cannot use a round's roll. {_KEEP_IT}" for name, _ in written.let}
        self.measures = read_measures(ending, written.measure, written.outcomes)
        self.ending, dice = ending, axes.entries
        self.rule = Rule(
            numbers={},
            dice=dice,
            state=self.state,
            start=[*dice, *self.opening.entries, start],
            round=[*dice, *self.round.entries, self.step],
            until=until,
            ending=[*dice, *ending.entries],
            measure=columns_of_all(self.measures),
        )

    def doubts(self) -> list[Doubt]:
        return [
            *surprises.state_rolled_again(self.opening),
            *surprises.in_a_roll(self.opening, []),
            *surprises.in_a_roll(self.round, list(self.step.changes.values())),
            *surprises.in_a_roll(self.ending, []),
        ]

    def _note_if_stored(self, name: str, shape: Shape) -> None:
        if shape.stored or (shape.pool and shape.several):
            self.stored |= {name}

    def _card_counts(self) -> list[CardCount]:
        decks = self.book.decks
        return [
            CardCount(deck.name, face, not deck.numberless) for deck in decks for face in self.decks[deck.name].faces
        ]

    def _opening(self) -> tuple[Scope, Update]:
        scope = self.axes.part()
        for deck in self.book.decks:
            deck.put_in(scope, self.decks[deck.name])
        named, start = name_numbers(scope, self.written.start), {}
        for name, expression in self.written.start:
            self._note_if_stored(lower(name), named[name].shape)
            start[lower(name)] = tree.reference(named[name].key, expression)
        for deck in self.book.decks:
            start |= {name: replace(deck.written, root=left) for name, left in self._copies_left(scope, deck).items()}
        return scope, Update(start)

    def _copies_left(self, scope: Scope, deck: DeckList) -> dict[str, tree.Node]:
        cards = scope.named_cards(deck.name)
        return {count.name: terms.Copies(cards, count.face) for count in self.state.cards_of(deck.name)}

    def _with_state(self) -> Scope:
        scope = self.axes.part()
        for name, _ in self.written.start:
            scope.declare(lower(name), Shape(stored=lower(name) in self.stored))
        for deck in self.book.decks:
            copies = tuple(tree.Name(count.name) for count in self.state.cards_of(deck.name))
            deck.put_in(scope, replace(self.decks[deck.name], copies=copies, whole=False))
        return scope

    def _round(self) -> tuple[Scope, Update]:
        scope = self._with_state()
        read_let(scope, self.written)
        step = {}
        own_names = [name for name, _ in self.written.start]
        for name, expression in self.written.step:
            if lower(name) not in map(lower, own_names):
                problem = unknown("state name", name, own_names) + " `start` names the state."
                scope.errors.append(ConfigError(problem, expression.line))
            step[lower(name)], shape = resolve(expression, scope)
            self._note_if_stored(lower(name), shape)
        step |= self._decks_after_the_round(scope)
        return scope, Update({name: step[name] for name in self.state.names if name in step})

    def _decks_after_the_round(self, scope: Scope) -> dict[str, tree.Expression]:
        reshuffled: dict[str, tree.Node] = {}
        for name, test in self.written.reshuffle:
            if lower(name) not in self.decks:
                scope.errors.append(ConfigError("reshuffle: " + unknown("deck", name, self.decks), test.line))
            holds, _ = resolve(test, scope)
            reshuffled[lower(name)] = tree.Name(key := scope.new_key("reshuffle"))
            scope.entries.append(Let(key, replace(holds, root=tree.Logic("and", (holds.root,)))))
        step = {}
        for deck in self.book.decks:
            for (name, left), whole in zip(
                self._copies_left(scope, deck).items(), self.decks[deck.name].copies, strict=True
            ):
                copies = tree.Conditional(reshuffled[deck.name], whole, left) if deck.name in reshuffled else left
                step[name] = replace(deck.written, root=copies)
        return step

    def _until(self) -> list[tree.Expression]:
        tests = []
        for name, expression in self.written.until:
            scope, problem = self._with_state(), f"the ending {quote(name)} tests a roll, not the state. {_KEEP_IT}"
            scope.unseen |= dict.fromkeys((lower(roll) for roll, _ in self.written.let), problem)
            test, shape = resolve(expression, scope)
            if shape.rolled:
                scope.errors.append(ConfigError(problem, expression.line))
            tests.append(test)
        return tests
