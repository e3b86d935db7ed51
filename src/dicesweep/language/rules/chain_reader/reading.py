"""Resolves a chain's sections in order: its teams, its start, its round, its endings and its measures."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dicesweep.common.errors import ConfigError, Doubt, quote, unknown
from dicesweep.common.text import lower
from dicesweep.language import terms, tree
from dicesweep.language.faces import Face
from dicesweep.language.resolve import lasting
from dicesweep.language.resolve.expressions import resolve, resolver_of
from dicesweep.language.resolve.scope import Known, Scope
from dicesweep.language.rounds.lines import Lines, names_set_in
from dicesweep.language.rounds.piles import NOTHING_ADDED, Added, faces_for, with_more
from dicesweep.language.rounds.unroller import Unroller
from dicesweep.language.rules.chain import Rule
from dicesweep.language.rules.chain_reader.likeness.proof import like_members
from dicesweep.language.rules.decks import DeckList
from dicesweep.language.rules.measures import columns_of_all, read_measures
from dicesweep.language.rules.outputs import Output, in_words
from dicesweep.language.rules.rulebook import Rulebook, new_names, read_let
from dicesweep.language.rules.state import CardCount, MemberField, RoundCount, StateLayout, StateNumber
from dicesweep.language.rules.teams import ROW, TeamReader
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.statements import Let, Statement, Update
from dicesweep.language.syntax.parser import parse
from dicesweep.language.values.cards import NO_CARDS
from dicesweep.language.values.holdings import Holding, ValueKind, of_field
from dicesweep.language.values.shapes import FIXED, UNKNOWN, Resolved, Shape
from dicesweep.language.values.teams import LikeMembers
from dicesweep.language.values.words import looks_like_words
from dicesweep.language.warnings import surprises

_KEEP_IT = "Keep what was rolled in the state: add a name to `start`, and set it in `step`."
_KEEP_IT_BY_LINES = "Keep what was rolled in the state: add a name to `start`, and set it in `round`."
ROUNDS = "rounds"

KindsOfCard = Mapping[str, Callable[[Face], Face]]  # for each deck, the kind that a card counts as


class Learned(NamedTuple):
    """What is known only once the rounds have been read, and yet decides how they are read."""

    holdings: Mapping[str, Holding] = {}  # what the state's names and fields hold, where it is no plain number
    added: Mapping[str, Added] = {}  # what the lines may put into each deck


class ChainReading:
    """One pass over the sections, which gives `rule`. Errors are noted in the scope `axes`, which all the parts share.

    It goes by what earlier passes found, which is `known`. The rule is right only if `learned` holds nothing more.
    """

    def __init__(self, written: WrittenRules, book: Rulebook, axes: Scope, kinds: KindsOfCard, known: Learned) -> None:
        self.written, self.book, self.axes, self.known, self.learned = written, book, axes, known, known
        self.lines = written.setup + written.round
        self.start_names = [lower(name) for name, _ in written.start]
        own_names = {
            *axes.names,
            *self.start_names,
            *(lower(name) for name, _ in written.let),
            *names_set_in(self.lines),
        }
        in_play = replace(written, goals=()).expressions  # to play for the fewest rounds, no rule need count them
        is_read = any(ROUNDS in expression.names for expression in in_play)
        self.counts_rounds = is_read and ROUNDS not in own_names  # only then are they part of the state
        axes.has_lines, axes.holdings = bool(self.lines), dict(known.holdings)
        self.teams = TeamReader(book.teams, book.changing_fields, book.pile_fields, axes)
        if not axes.is_of_a_cell:
            book.check_definitions(axes)
        self.deck_lists = [*book.decks, *self.teams.own_piles(written.piles)]
        self.decks = {own.name: own.resolved(axes, kinds.get(own.name, lambda face: face)) for own in self.deck_lists}
        fields = self.teams.start()
        self.opening = axes.part()
        first_values = self._first_values(self.opening)
        self.state = StateLayout((*self._named_state(), *self._member_fields(), *self._card_counts()))
        start = Update(first_values | self._first_cards(self.opening))
        setup = self._unrolled(written.setup).writer.finished([]) if written.setup else []
        keeps_a_member = any(holding.kind is ValueKind.MEMBER for holding in known.holdings.values())
        may_be_alike = axes.is_of_a_cell and not keeps_a_member and not book.pile_fields  # the proof follows neither
        self.like = list(like_members(written, axes.roster)) if may_be_alike else []
        setup += [Update({}, interchangeable=like.variables(like.members)) for like in self.like]
        self.of_each_round: list[Output] = []  # the outputs of `totals` or of `long_run`
        self.read_each_round: dict[str, tree.Expression] = {}
        self.round_doubts: list[Doubt] = []
        each_round = self._round_of_lines() if written.round else self._round_of_let_and_step()
        until, ending = self._until(), self._with_state()
        ending.unseen |= self._rolls_of_a_round("a measure cannot use a round's roll.")
        self.measures = read_measures(ending, written.measure, written.outcomes, written.joint)
        self.ending, dice = ending, axes.entries
        settled = {name: own for name, own in axes.holdings.items() if own.kind is not ValueKind.UNSETTLED}
        self.learned = self.learned._replace(holdings=settled)
        self.rule = Rule(
            numbers={},
            dice=dice,
            state=self.state,
            start=[*dice, *fields, *self.opening.entries, start, *setup],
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

    def _rolls_of_a_round(self, problem: str) -> dict[str, str]:
        """Why each name that a round or the setup sets cannot be used elsewhere."""
        in_lines = set(names_set_in(self.lines)) - self.decks.keys()
        lasts = "{0} is gone once the lines that set it are done. To keep it, give it a first value under `start`."
        return {name: lasts.format(quote(name)) for name in in_lines} | {
            lower(name): f"{problem} {_KEEP_IT}" for name, _ in self.written.let
        }

    def _named_state(self) -> Iterator[StateNumber]:
        yield from (StateNumber(name, spelling=lasting.spelling(self.axes, name)) for name in self.start_names)
        if self.counts_rounds:
            yield RoundCount(ROUNDS)

    def _member_fields(self) -> Iterator[MemberField]:
        for member in self.axes.roster.members:
            for name in (ROW, *self.book.changing_fields):
                if name != ROW or member.variable(ROW) in self.teams.rolled_rows:
                    spelling = self.axes.sheets.label_of if name == ROW else lasting.spelling(self.axes, of_field(name))
                    yield MemberField(member.variable(name), member.number, name, spelling=spelling)

    def _card_counts(self) -> Iterator[CardCount]:
        for deck in self.deck_lists:
            added = self.known.added.get(deck.name, NOTHING_ADDED)
            own = self.decks[deck.name].faces if deck.rows else ()
            for face in dict.fromkeys([*own, *faces_for(deck.name, added, self.axes)]):
                yield CardCount(deck.name, face, not deck.is_numberless_with(added))

    def _first_values(self, scope: Scope) -> dict[str, tree.Expression]:
        """What `start` gives each name. The scope gets the entries that roll them."""
        for deck in self.deck_lists:
            deck.put_in(scope, self.decks[deck.name])
        values = {}
        if self.counts_rounds:
            scope.names[ROUNDS] = Known(ROUNDS, FIXED, tree.Number(0))
            values[ROUNDS] = tree.constant(0)
        for name, written in new_names(scope, self.written.start):
            value = tree.word(written.text, written.line) if self._is_a_bare_word(name, written, scope) else written
            key = scope.add(lower(name), *_kept(scope, name, value, may_decide=True))
            values[lower(name)] = tree.reference(key, written)
        return values

    def _is_a_bare_word(self, name: str, value: tree.Expression, scope: Scope) -> bool:
        """`weather: fair` needs no quotation marks, if the rules treat the weather as a word."""
        known = {*scope.names, *(["nobody"] if scope.roster.teams else [])}
        is_unknown = looks_like_words(value.text) and bool(value.names) and known.isdisjoint(value.names)
        return is_unknown and lower(name) in self.written.names_beside_words

    def _first_cards(self, scope: Scope) -> dict[str, tree.Expression]:
        counts: dict[str, tree.Expression] = {}
        for deck in self.deck_lists:
            own = self.decks[deck.name].faces if deck.rows else ()
            counts |= {count.name: tree.constant(0) for count in self.state.cards_of(deck.name)}
            counts |= {name: replace(deck.written, root=left) for name, left in self._copies_left(scope, deck, own)}
        return counts

    def _copies_left(self, scope: Scope, deck: DeckList, faces: Sequence[Face]) -> list[tuple[str, tree.Node]]:
        counts = [count for count in self.state.cards_of(deck.name) if count.face in set(faces)]
        return [(count.name, terms.Copies(scope.named_cards(deck.name), count.face)) for count in counts]

    def _with_state(self) -> Scope:
        """A new scope, in which the state's numbers and decks can be read beside the axes."""
        scope = self.axes.part()
        for name in self.start_names:
            scope.declare(name, lasting.shape_of(scope, name))
        if self.counts_rounds:
            scope.declare(ROUNDS)
        for deck in self.deck_lists:
            counts = self.state.cards_of(deck.name)
            held = terms.Deck(tuple(n.face for n in counts), tuple(tree.Name(n.name) for n in counts), whole=False)
            deck.put_in(scope, held if counts else NO_CARDS, self.known.added.get(deck.name, NOTHING_ADDED))
        return scope

    def _unrolled(self, lines: Lines, like: Sequence[LikeMembers] = ()) -> Unroller:
        scope = self._with_state()
        scope.unseen |= self._rolls_of_a_round("`setup` comes before any round.")
        opponent = {lower(name): test for name, test in self.written.opponent_chooses}
        unroller = Unroller(scope, frozenset(self.start_names), opponent)
        unroller.play(lines, like)
        added = dict(self.learned.added)
        for deck, found in unroller.assigner.added.items():
            added[deck] = with_more(added.get(deck, NOTHING_ADDED), found)
        self.learned = self.learned._replace(added=added)
        return unroller

    def _one_more_round(self) -> dict[str, tree.Expression]:
        return {ROUNDS: parse(f"{ROUNDS} + 1")} if self.counts_rounds else {}

    def _round_of_lines(self) -> list[Statement]:
        unroller = self._unrolled(self.written.round, self.like)
        self._totals_and_long_run(unroller.scope)
        for like in self.like:
            unroller.writer.let_swap(like)
        statements = unroller.writer.finished(list(self.read_each_round.values()))
        last = self._one_more_round()
        for deck in self.deck_lists:
            if unroller.scope.decks[deck.name] is not unroller.writer.decks[deck.name]:  # a total has drawn from it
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
            if lower(name) not in self.start_names:
                problem = unknown("state name", name, [name for name, _ in self.written.start])
                scope.errors.append(ConfigError(f"{problem} `start` names the state.", expression.line))
            step[lower(name)], _ = _kept(scope, name, expression)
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
        for deck in self.deck_lists:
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


def _kept(scope: Scope, name: str, written: tree.Expression, may_decide: bool = False) -> tuple[tree.Expression, Shape]:
    """An entry of `start` or `step`. Like `resolve`, it notes any error in the scope."""
    resolved, shape = resolve(written, scope, as_number=False)
    try:
        value = Resolved(resolved.root, shape)
        term, shape = lasting.kept(resolver_of(written, scope), lower(name), value, name, may_decide)
    except ConfigError as error:
        scope.errors.append(error)
        term, shape = tree.Number(0), UNKNOWN
    return replace(written, root=term), shape
