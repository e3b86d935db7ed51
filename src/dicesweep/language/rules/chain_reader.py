"""Checks that a chain's sections fit together, and turns them into a `Rule`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from dicesweep.common.errors import ConfigError, Doubt, quote, unknown
from dicesweep.common.text import lower
from dicesweep.language import terms, tree
from dicesweep.language.faces import Face
from dicesweep.language.resolve.calls.generators import TAKING_ONE
from dicesweep.language.resolve.expressions import resolve
from dicesweep.language.resolve.scope import Known, Scope
from dicesweep.language.rounds import slips
from dicesweep.language.rounds.lines import Lines, names_set_in
from dicesweep.language.rounds.piles import NOTHING_ADDED, Added, faces_for, with_more
from dicesweep.language.rounds.unroller import Unroller
from dicesweep.language.rules.chain import Rule
from dicesweep.language.rules.decks import DeckList
from dicesweep.language.rules.goal import choices_in, names_of_choices, read_goal
from dicesweep.language.rules.measures import columns_of_all, read_measures
from dicesweep.language.rules.outputs import Output, in_words
from dicesweep.language.rules.rulebook import AxisValues, CellDice, Rulebook, name_numbers, read_let
from dicesweep.language.rules.state import CardCount, MemberField, StateLayout, StateNumber
from dicesweep.language.rules.teams import ROW, TeamReader
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.statements import Let, Statement, Update
from dicesweep.language.syntax.parser import parse
from dicesweep.language.values.cards import NO_CARDS
from dicesweep.language.values.shapes import FIXED, Shape
from dicesweep.language.warnings import surprises

_NOT_WITH_A_ROUND = {
    "let": "Write each entry as a line, such as `roll = d20`.",
    "step": "Write each entry as a line, such as `hp -= d6`.",
    "reshuffle": "Put the cards on a pile, and put them back with the lines `deck += discard` and `discard = {}`.",
}
_NOT_IN_THE_LONG_RUN = {
    "until": "Leave one out. To add something up until the end, put it under `totals`.",
    "totals": "Move those entries to `long_run`, which gives their mean in a round.",
    "measure": "There is no final state, so move those entries to `long_run`.",
    "outcomes": "There is no final state, so move those tests to `long_run`.",
    "joint": "There is no final state. To count a pair, test for it: `both: a == 1 and b == 2`.",
}
_KEEP_IT = "Keep what was rolled in the state: add a name to `start`, and set it in `step`."
_KEEP_IT_BY_LINES = "Keep what was rolled in the state: add a name to `start`, and set it in `round`."
ROUNDS = "rounds"

KindsOfCard = Mapping[str, Callable[[Face], Face]]  # for each deck, the kind that a card counts as


class ChainReader:
    """Refuses sections that are missing, or use names that they cannot see."""

    def __init__(self, written: WrittenRules, axes: AxisValues) -> None:
        _check_sections(written)
        self.written, self.book = written, Rulebook(written, axes)
        reading = self._settled(self.book.scope_of_study, {}, _Learned())
        self.stored = reading.learned.stored
        reading.axes.raise_errors()
        self.measures = reading.measures
        self.remarks = reading.axes.remarks
        self.doubts = [*reading.axes.doubts, *reading.doubts(), *_slips_in_lines(written, reading.axes.roster.fields)]
        endings = [name for name, _ in written.until]
        self.outputs = [
            *(Output(name, "chance", in_words(name), one_of="endings") for name in endings),
            *([Output("rounds", "number", "rounds")] if endings else []),
            *(Output(f"{name}_round", "round", f"{in_words(name)} in round") for name in endings),
            *reading.of_each_round,
            *(measure.output for measure in self.measures),
        ]
        _refuse_endless_choices(written, reading.rule)
        self.goal = read_goal(written, played := [*reading.rule.start, *reading.rule.round], self.outputs)
        self.choice_names = names_of_choices(played)

    def rule_with(self, dice: CellDice, kinds: KindsOfCard) -> Rule:
        """The rule for all the cells with these dice in their axes. A deck that is not in `kinds` keeps every face."""
        reading = self._settled(partial(self.book.scope_of_cell, dice), kinds, _Learned(self.stored))
        reading.axes.raise_errors()
        return reading.rule

    def _settled(self, scope: Callable[[], Scope], kinds: KindsOfCard, known: "_Learned") -> "_Reading":
        """Reads the sections again and again, until a reading finds nothing that it was not told."""
        while (reading := _Reading(self.written, self.book, scope(), kinds, known)).learned != known:
            known = reading.learned
        return reading

    @property
    def follows_single_cards(self) -> bool:
        """Whether it moves cards between decks, or takes one by `for`. Then no two kinds of card may be merged."""
        decks = {deck.name for deck in self.book.decks}
        parts = (part for rule in self.written.expressions for part in rule.root.walk())
        is_gone_through = any(isinstance(part, tree.Generator) and part.function in TAKING_ONE for part in parts)
        return is_gone_through or not decks.isdisjoint(names_set_in(self.written.setup + self.written.round))


def _check_sections(written: WrittenRules) -> None:
    given = written.by_key
    for key, fix in _NOT_WITH_A_ROUND.items():
        if key in given and written.round:
            raise ConfigError(f"a chain has either `round` or `{key}`. {fix}", given[key][0][1].line)
    for pile in written.piles:
        if not written.setup + written.round:
            raise ConfigError("only the lines of a `round` put cards on `piles`. Write one.", pile.written.line)
        if pile.name in (deck.name for deck in written.decks):
            raise ConfigError(f"{quote(pile.heading)} is a deck already. A pile starts empty.", pile.written.line)
    if not written.long_run:
        if "until" not in given:
            other = "If it never ends, say what to measure in its `long_run`."
            raise ConfigError(f"a chain needs `until`, as in `until: {{dead: failed >= 3}}`. {other}")
        return
    for key, fix in _NOT_IN_THE_LONG_RUN.items():
        if key in given:
            problem = f"`long_run` is for a chain that never ends, so it cannot go with `{key}`. {fix}"
            raise ConfigError(problem, given[key][0][1].line)


def _slips_in_lines(written: WrittenRules, fields: Collection[str]) -> Iterator[Doubt]:
    decks, rules = [deck.name for deck in (*written.decks, *written.piles)], written.by_key
    lasting = [*(lower(name) for name, _ in written.start), *decks]
    for lines, keys in ((written.setup, ["setup"]), (written.round, ["round", "totals", "long_run"])):
        readers = [rule for key in (*keys, "opponent_chooses") for _, rule in rules.get(key, ())]
        yield from slips.names_never_read(lines, readers, lasting)
    yield from slips.fields_never_read(written.setup + written.round, written.expressions, fields)
    yield from slips.cards_doubled(written.setup + written.round, decks)
    yield from slips.cards_lost(written.setup, written.round, decks, [deck.name for deck in written.decks])


def _refuse_endless_choices(written: WrittenRules, rule: Rule) -> None:
    if written.long_run and (choices := choices_in([*rule.start, *rule.round])):
        choice, expression = choices[0]
        raise ConfigError(
            f"{quote(choice.entry)} is a choice, and `long_run` cannot find best play. Write a fixed strategy in its "
            "place, or give the game an ending under `until`, and play for one of its `totals`.",
            expression.line,
        )


class _Learned(NamedTuple):
    """What is known only once the rounds have been read, and yet decides how they are read."""

    stored: frozenset[str] = frozenset()  # the names of the state that hold the total of a pool
    added: Mapping[str, Added] = {}  # what the lines may put into each deck


class _Reading:
    """One pass over the sections. Errors are noted in the scope of the axes, which all the parts share."""

    def __init__(self, written: WrittenRules, book: Rulebook, axes: Scope, kinds: KindsOfCard, known: _Learned) -> None:
        self.written, self.book, self.axes, self.known, self.learned = written, book, axes, known, known
        self.lines = written.setup + written.round
        self.numbers = [lower(name) for name, _ in written.start]
        own_names = {*axes.names, *self.numbers, *(lower(name) for name, _ in written.let), *names_set_in(self.lines)}
        in_play = replace(written, goals=()).expressions  # to play for the fewest rounds, no rule need count them
        is_read = any(ROUNDS in expression.names for expression in in_play)
        self.counts_rounds = is_read and ROUNDS not in own_names  # only then are they part of the state
        axes.decks_are_pools = bool(self.lines)
        self.teams = TeamReader(book.teams, book.set_fields, axes)
        if not axes.is_of_a_cell:
            book.check_definitions(axes)
        self.decks = {deck.name: deck.resolved(axes, kinds.get(deck.name, lambda face: face)) for deck in book.decks}
        numbers = map(StateNumber, [*self.numbers, *([ROUNDS] if self.counts_rounds else [])])
        self.state = StateLayout((*numbers, *self._member_fields(), *self._card_counts()))
        self.opening, start = self._opening()
        setup = self._played(written.setup).finished([]) if written.setup else []
        self.of_each_round: list[Output] = []  # the outputs of `totals` or of `long_run`
        self.read_each_round: dict[str, tree.Expression] = {}
        self.round_doubts: list[Doubt] = []
        each_round = self._round_of_lines() if written.round else self._round_of_let_and_step()
        until, ending = self._until(), self._with_state()
        ending.unseen |= self._rolls_of_a_round("a measure cannot use a round's roll.")
        self.measures = read_measures(ending, written.measure, written.outcomes, written.joint)
        self.ending, dice = ending, axes.entries
        self.rule = Rule(
            numbers={},
            dice=dice,
            state=self.state,
            start=[*dice, *self.teams.start(), *self.opening.entries, start, *setup],
            round=each_round,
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
            *self.round_doubts,
            *surprises.in_a_roll(self.ending, []),
        ]

    def _note_if_stored(self, name: str, shape: Shape) -> None:
        if shape.stored or (shape.pool and shape.several):
            self.learned = self.learned._replace(stored=self.learned.stored | {name})

    def _rolls_of_a_round(self, problem: str) -> dict[str, str]:
        """Why each name that a round or the setup sets cannot be used elsewhere."""
        in_lines = set(names_set_in(self.lines)) - self.decks.keys()
        lasts = "{0} is gone once the lines that set it are done. To keep it, give it a first value under `start`."
        return {name: lasts.format(quote(name)) for name in in_lines} | {
            lower(name): f"{problem} {_KEEP_IT}" for name, _ in self.written.let
        }

    def _member_fields(self) -> Iterator[MemberField]:
        for member in self.axes.roster.members:
            for name in (ROW, *self.book.set_fields):
                if name != ROW or member.variable(ROW) in self.teams.rolled_rows:
                    yield MemberField(member.variable(name), member.number, name)

    def _card_counts(self) -> Iterator[CardCount]:
        for deck in self.book.decks:
            added = self.known.added.get(deck.name, NOTHING_ADDED)
            own = self.decks[deck.name].faces if deck.rows else ()
            for face in dict.fromkeys([*own, *faces_for(deck.name, added, self.axes)] or NO_CARDS.faces):
                yield CardCount(deck.name, face, not deck.is_numberless_with(added))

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
            own = self.decks[deck.name].faces if deck.rows else ()
            start |= {count.name: tree.constant(0) for count in self.state.cards_of(deck.name)}
            start |= {name: replace(deck.written, root=left) for name, left in self._copies_left(scope, deck, own)}
        return scope, Update(start)

    def _copies_left(self, scope: Scope, deck: DeckList, faces: Sequence[Face]) -> list[tuple[str, tree.Node]]:
        counts = [count for count in self.state.cards_of(deck.name) if count.face in set(faces)]
        return [(count.name, terms.Copies(scope.named_cards(deck.name), count.face)) for count in counts]

    def _with_state(self) -> Scope:
        scope = self.axes.part()
        for name in self.numbers:
            scope.declare(name, Shape(stored=name in self.known.stored))
        if self.counts_rounds:
            scope.declare(ROUNDS)
        for deck in self.book.decks:
            counts = self.state.cards_of(deck.name)
            held = terms.Deck(tuple(n.face for n in counts), tuple(tree.Name(n.name) for n in counts), whole=False)
            deck.put_in(scope, held, self.known.added.get(deck.name, NOTHING_ADDED))
        return scope

    def _played(self, lines: Lines) -> Unroller:
        scope = self._with_state()
        scope.unseen |= self._rolls_of_a_round("`setup` comes before any round.")
        opponent = {lower(name): test for name, test in self.written.opponent_chooses}
        unroller = Unroller(scope, frozenset(self.numbers), opponent)
        unroller.play(lines)
        added = dict(self.learned.added)
        for deck, found in unroller.added.items():
            added[deck] = with_more(added.get(deck, NOTHING_ADDED), found)
        self.learned = _Learned(self.learned.stored | unroller.stored, added)
        return unroller

    def _one_more_round(self) -> dict[str, tree.Expression]:
        return {ROUNDS: parse(f"{ROUNDS} + 1")} if self.counts_rounds else {}

    def _round_of_lines(self) -> list[Statement]:
        unroller = self._played(self.written.round)
        self._totals_and_long_run(unroller.scope)
        statements = unroller.finished(list(self.read_each_round.values()))
        last = self._one_more_round()
        for deck in self.book.decks:
            if unroller.scope.decks[deck.name] is not unroller.decks[deck.name]:  # a total has drawn from it
                last |= self._deck_after_the_round(unroller.scope, deck)
        return [*statements, Update(last)] if last else statements

    def _round_of_let_and_step(self) -> list[Statement]:
        scope = self._with_state()
        scope.unseen |= {
            name: why for name, why in self._rolls_of_a_round("").items() if name in names_set_in(self.lines)
        }
        read_let(scope, self.written)
        step = self._one_more_round()
        for name, expression in self.written.step:
            if lower(name) not in self.numbers:
                problem = unknown("state name", name, [name for name, _ in self.written.start])
                scope.errors.append(ConfigError(f"{problem} `start` names the state.", expression.line))
            step[lower(name)], shape = resolve(expression, scope)
            self._note_if_stored(lower(name), shape)
        self._totals_and_long_run(scope)
        step |= self._decks_after_the_round(scope)
        update = Update({name: step[name] for name in self.state.names if name in step})
        if not scope.is_of_a_cell:
            self.round_doubts = surprises.in_a_roll(scope, list(update.changes.values()))
        return [*self.axes.entries, *scope.entries, update]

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
        step: dict[str, tree.Expression] = {}
        for deck in self.book.decks:
            left = self._deck_after_the_round(scope, deck)
            if deck.name in reshuffled:
                whole = dict(zip(self.decks[deck.name].faces, self.decks[deck.name].copies, strict=True))
                for count in self.state.cards_of(deck.name):
                    ways = whole.get(count.face, tree.Number(0)), left[count.name].root
                    left[count.name] = replace(deck.written, root=tree.Conditional(reshuffled[deck.name], *ways))
            step |= left
        return step

    def _deck_after_the_round(self, scope: Scope, deck: DeckList) -> dict[str, tree.Expression]:
        faces = [count.face for count in self.state.cards_of(deck.name)]
        return {name: replace(deck.written, root=left) for name, left in self._copies_left(scope, deck, faces)}

    def _until(self) -> list[tree.Expression]:
        tests = []
        for name, expression in self.written.until:
            scope, problem = self._with_state(), f"the ending {quote(name)} tests a roll, not the state."
            scope.unseen |= self._rolls_of_a_round(problem)
            test, shape = resolve(expression, scope)
            if shape.rolled:
                scope.errors.append(
                    ConfigError(f"{problem} {_KEEP_IT_BY_LINES if self.written.round else _KEEP_IT}", expression.line)
                )
            tests.append(test)
        return tests
