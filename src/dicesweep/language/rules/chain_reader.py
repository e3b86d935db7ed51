"""Checks that a chain's sections fit together, and turns them into a `Rule`."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from dicesweep.common.errors import ConfigError, Doubt, quote, unknown
from dicesweep.common.text import lower
from dicesweep.language import terms, tree
from dicesweep.language.faces import Face
from dicesweep.language.resolve.expressions import resolve
from dicesweep.language.resolve.scope import Known, Scope
from dicesweep.language.rules.chain import Rule
from dicesweep.language.rules.decks import DeckList
from dicesweep.language.rules.goal import choices_in, names_of_choices, read_goal
from dicesweep.language.rules.measures import columns_of_all, read_measures
from dicesweep.language.rules.outputs import Output, in_words
from dicesweep.language.rules.rulebook import AxisValues, CellDice, Rulebook, name_numbers, read_let
from dicesweep.language.rules.state import CardCount, StateLayout, StateNumber
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.statements import Let, Update
from dicesweep.language.syntax.parser import parse
from dicesweep.language.values.shapes import FIXED, Shape
from dicesweep.language.warnings import surprises

_EXAMPLES = {"start": "{failed: 0}", "step": "{failed: failed + (d20 < 10)}", "until": "{dead: failed >= 3}"}
_NOT_IN_THE_LONG_RUN = {
    "until": "Leave one out. To add something up until the end, put it under `totals`.",
    "totals": "Move those entries to `long_run`, which gives their mean in a round.",
    "measure": "There is no final state, so move those entries to `long_run`.",
    "outcomes": "There is no final state, so move those tests to `long_run`.",
    "joint": "There is no final state. To count a pair, test for it: `both: a == 1 and b == 2`.",
}
_KEEP_IT = "Keep what was rolled in the state: add a name to `start`, and set it in `step`."
ROUNDS = "rounds"

KindsOfCard = Mapping[str, Callable[[Face], Face]]  # for each deck, the kind that a card counts as


class ChainReader:
    """Refuses sections that are missing, or use names that they cannot see."""

    def __init__(self, written: WrittenRules, axes: AxisValues) -> None:
        _check_sections(written)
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
            *([Output("rounds", "number", "rounds")] if endings else []),
            *(Output(f"{name}_round", "round", f"{in_words(name)} in round") for name in endings),
            *reading.of_each_round,
            *(measure.output for measure in self.measures),
        ]
        _refuse_endless_choices(written, reading.rule)
        self.goal = read_goal(written, reading.rule.round, self.outputs)
        self.choice_names = names_of_choices(reading.rule.round)

    def rule_with(self, dice: CellDice, kinds: KindsOfCard) -> Rule:
        """The rule for all the cells with these dice in their axes. A deck that is not in `kinds` keeps every face."""
        reading = _Reading(self.written, self.book, self.book.scope_of_cell(dice), kinds, self.stored)
        reading.axes.raise_errors()
        return reading.rule


def _check_sections(written: WrittenRules) -> None:
    given = written.by_key
    if not written.long_run:
        for key, example in _EXAMPLES.items():
            if key not in given:
                other = " If it never ends, say what to measure in its `long_run`." if key == "until" else ""
                raise ConfigError(f"a chain needs `{key}`, as in `{key}: {example}`.{other}")
        return
    for key, fix in _NOT_IN_THE_LONG_RUN.items():
        if key in given:
            problem = f"`long_run` is for a chain that never ends, so it cannot go with `{key}`. {fix}"
            raise ConfigError(problem, given[key][0][1].line)


def _refuse_endless_choices(written: WrittenRules, rule: Rule) -> None:
    if written.long_run and (choices := choices_in(rule.round)):
        choice, expression = choices[0]
        raise ConfigError(
            f"{quote(choice.entry)} is a choice, and `long_run` cannot find best play. Write a fixed strategy in its "
            "place, or give the game an ending under `until`, and play for one of its `totals`.",
            expression.line,
        )


class _Reading:
    """One pass over the sections. Errors are noted in the scope of the axes, which all the parts share."""

    def __init__(
        self, written: WrittenRules, book: Rulebook, axes: Scope, kinds: KindsOfCard, stored: frozenset[str]
    ) -> None:
        self.written, self.book, self.axes = written, book, axes
        own_names = {*axes.names, *(lower(name) for name, _ in (*written.start, *written.let))}
        in_play = replace(written, goals=()).expressions  # to play for the fewest rounds, no rule need count them
        is_read = any(ROUNDS in expression.names for expression in in_play)
        self.counts_rounds = is_read and ROUNDS not in own_names  # only then are they part of the state
        self.decks = {deck.name: deck.resolved(axes, kinds.get(deck.name, lambda face: face)) for deck in book.decks}
        self.stored = stored  # the names of the state that hold the total of a pool
        numbers = [*(lower(name) for name, _ in written.start), *([ROUNDS] if self.counts_rounds else [])]
        self.state = StateLayout((*map(StateNumber, numbers), *self._card_counts()))
        self.opening, start = self._opening()
        self.of_each_round: list[Output] = []  # the outputs of `totals` or of `long_run`
        self.read_each_round: dict[str, tree.Expression] = {}
        self.round, self.step = self._round()
        until, ending = self._until(), self._with_state()
        ending.unseen |= {lower(name): f"a measure cannot use a round's roll. {_KEEP_IT}" for name, _ in written.let}
        self.measures = read_measures(ending, written.measure, written.outcomes, written.joint)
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
            totals={name: self.read_each_round[name] for name, _ in written.totals},
            long_run={name: self.read_each_round[name] for name, _ in written.long_run},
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
        start = {ROUNDS: tree.constant(0)} if self.counts_rounds else {}
        if self.counts_rounds:
            scope.names[ROUNDS] = Known(ROUNDS, FIXED, tree.Number(0))
        named = name_numbers(scope, self.written.start)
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
        if self.counts_rounds:
            scope.declare(ROUNDS)
        for deck in self.book.decks:
            copies = tuple(tree.Name(count.name) for count in self.state.cards_of(deck.name))
            deck.put_in(scope, replace(self.decks[deck.name], copies=copies, whole=False))
        return scope

    def _round(self) -> tuple[Scope, Update]:
        scope = self._with_state()
        read_let(scope, self.written)
        step = {ROUNDS: parse(f"{ROUNDS} + 1")} if self.counts_rounds else {}
        own_names = [name for name, _ in self.written.start]
        for name, expression in self.written.step:
            if lower(name) not in map(lower, own_names):
                problem = unknown("state name", name, own_names) + " `start` names the state."
                scope.errors.append(ConfigError(problem, expression.line))
            step[lower(name)], shape = resolve(expression, scope)
            self._note_if_stored(lower(name), shape)
        self._totals_and_long_run(scope)
        step |= self._decks_after_the_round(scope)
        return scope, Update({name: step[name] for name in self.state.names if name in step})

    def _totals_and_long_run(self, scope: Scope) -> None:
        """Each entry is rolled here, under a key that no rule can read."""
        for name, expression in (*self.written.totals, *self.written.long_run):
            resolved, shape = resolve(expression, scope)
            scope.entries.append(Let(key := scope.new_key(lower(name)), resolved, name))
            self.read_each_round[name] = tree.reference(key, expression)
            if self.written.totals:
                self.of_each_round.append(Output(name, "mean", in_words(name)))
            else:
                output = Output(name, "chance" if shape.yes_no else "number", in_words(name), in_long_run=True)
                self.of_each_round.append(output)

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
