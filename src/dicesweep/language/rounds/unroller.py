"""Turns a round's lines into a flat list of statements, which has no `if`, no loop and no `stop`.

Each line is given a *guard*: a number that is 1 where the line is reached, and else 0. Where it is 0, the line rolls
nothing and changes nothing. A compiler's textbook calls this if-conversion. Loops are unrolled, turn by turn.

    if d20 >= 10:         Let(reached, d20 >= 10)
      hp -= d6            Update(hp: hp - (d6 if reached else 0))
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from dicesweep.common.errors import ConfigError, quote
from dicesweep.language import terms, tree
from dicesweep.language.faces import Face
from dicesweep.language.resolve import sources
from dicesweep.language.resolve.expressions import check_size, resolver_of
from dicesweep.language.resolve.resolver import LetEntry, Resolver
from dicesweep.language.resolve.scope import Known, Scope
from dicesweep.language.resolve.sources import NO, YES, Bindings, LoopTurn, all_hold, compared, where
from dicesweep.language.rounds import piles
from dicesweep.language.rounds.lines import Assignment, ForBlock, IfBlock, Lines, Stop, names_set_in
from dicesweep.language.rounds.names import Names, roll_settings_when_read, set_name, where_ways_meet
from dicesweep.language.rounds.piles import Added
from dicesweep.language.statements import Statement, Update
from dicesweep.language.values import ratios
from dicesweep.language.values.cards import bare
from dicesweep.language.values.shapes import UNKNOWN, Resolved
from dicesweep.language.values.teams import NOBODY

Guard = tree.Node  # YES for a line that is always reached, and NO for one that never is
Way = Callable[[Guard], Guard]  # does some lines, and gives the guard of those that follow them


@dataclass
class Unroller:
    """It notes its errors in the scope, and leaves there the names as the last line does."""

    scope: Scope
    state: frozenset[str]  # the names of `start`
    opponent: Mapping[str, tree.Expression]  # by the name that a choice sets
    added: dict[str, Added] = field(default_factory=dict)  # what the lines may put into each deck
    stored: set[str] = field(default_factory=set)  # the names of the state that are set to the total of a pool
    statements: list[Statement] = field(default_factory=list)
    scaffolding: set[str] = field(default_factory=set)  # the keys of entries that matter only if they are read
    stops: list[tuple[Guard, Names, tree.Expression]] = field(default_factory=list)
    turns: int = 1  # of all the loops around the line in hand

    def __post_init__(self) -> None:
        roll_settings_when_read(self.scope)
        self.settings = self.scope.names.keys() - self.state
        self.decks = dict(self.scope.decks)  # as they are read from the state

    def play(self, lines: Lines) -> None:
        scope = self.scope
        for name in names_set_in(lines):
            scope.unseen[name] = (
                f"{quote(name)} is not set yet. A name lasts only for its round: to keep it from one to the next, "
                f"give it a first value under `start`, or list it under `piles` if it holds cards."
            )
        if self._lines(lines, YES) == NO:
            scope.names = dict(self.stops.pop()[1])
        for stopped, names, source in reversed(self.stops):
            with self._only_if_read():
                scope.names = where_ways_meet(scope, stopped, names, scope.names, source, None)

    def finished(self, read: list[tree.Expression]) -> list[Statement]:
        """The statements, less the scaffolding that neither they nor these expressions read."""
        self._collect()
        needed, kept = {name for expression in read for name in expression.names}, []
        for statement in reversed(self.statements):
            if isinstance(statement, Update):
                needed.update(*(change.names for change in statement.changes.values()))
            elif statement.key in needed or statement.key not in self.scaffolding:
                needed |= statement.value.names
            else:
                continue
            kept.append(statement)
        return kept[::-1]

    def _collect(self) -> None:
        self.statements += self.scope.entries
        self.scope.entries.clear()

    def _update(self, changes: Mapping[str, tree.Node], source: tree.Expression) -> None:
        self._collect()
        if changes:
            self.statements.append(Update({name: replace(source, root=term) for name, term in changes.items()}))

    @contextmanager
    def _only_if_read(self) -> Iterator[None]:
        self._collect()
        yield
        self.scaffolding.update(entry.key for entry in self.scope.entries)

    @contextmanager
    def _reading(self, expression: tree.Expression, guard: Guard, sets: str = "") -> Iterator[Resolver]:
        """An error is noted, and the next line is gone on to. `sets` names what a choice here would set."""
        entry = LetEntry(sets, self.opponent.get(sets)) if sets else None
        try:
            resolver = resolver_of(expression, self.scope)
            yield replace(resolver, entry=entry, guard=_if_any(guard), turns=self.turns)
        except ConfigError as error:
            self.scope.errors.append(error)
        self._count_what_is_left(expression)

    def _count_what_is_left(self, source: tree.Expression) -> None:
        """After a draw, the deck's counts in the state are brought up to date."""
        changes: dict[str, tree.Node] = {}
        for name, deck in self.decks.items():
            if (left := self.scope.decks[name]) is not deck:
                changes |= {count: terms.Copies(left.term, face) for face, count in _counts_of(deck).items()}
        self._update(changes, source)
        self.scope.decks |= self.decks

    def _lines(self, lines: Lines, guard: Guard) -> Guard:
        """Gives the guard of whatever follows them, which differs from their own if they can `stop`."""
        for line in lines:
            if guard == NO:
                break
            match line:
                case Assignment():
                    self._assign(line, guard)
                case IfBlock(test, yes, no):
                    holds = self._test(test, test.root, guard)
                    guard = self._either(guard, holds, partial(self._lines, yes), partial(self._lines, no), test)
                case ForBlock():
                    guard = self._loop(line, guard)
                case Stop():
                    self.stops.append((guard, dict(self.scope.names), tree.Expression(YES, "stop", line.line)))
                    guard = NO
        return guard

    def _named_guard(self, test: tree.Node, source: tree.Expression) -> Guard:
        key = self.scope.new_key("reached")
        self.scope.add_step(key, replace(source, root=test), None)
        return tree.Name(key)

    def _test(self, source: tree.Expression, test: tree.Node, guard: Guard) -> Guard:
        """The guard that holds where this one does, and the test too."""
        with self._reading(source, guard) as resolver:
            check_size(term := resolver.truth(test).term, source)
            return self._named_guard(tree.Logic("and", (term,) if guard == YES else (guard, term)), source)
        return tree.Name(self.scope.new_key("faulty"))

    def _either(self, guard: Guard, holds: Guard, yes: Way, no: Way, source: tree.Expression) -> Guard:
        scope, before = self.scope, dict(self.scope.names)
        with self._only_if_read():
            fails = self._named_guard(all_hold(guard, tree.Not(holds)), source)
        after_yes, names_yes = yes(holds), scope.names
        scope.names = before
        after_no = no(fails)
        if NO in (after_yes, after_no):
            scope.names = names_yes if after_no == NO else scope.names
            return after_yes if after_no == NO else after_no
        with self._only_if_read():
            scope.names = where_ways_meet(scope, holds, names_yes, scope.names, source, _if_any(guard))
            is_never_stopped = (after_yes, after_no) == (holds, fails)
            return guard if is_never_stopped else self._named_guard(tree.Logic("or", (after_yes, after_no)), source)

    def _loop(self, block: ForBlock, guard: Guard) -> Guard:
        outer, errors = self.turns, len(self.scope.errors)
        for turn in self._turns_of(block, guard):
            if turn.happens == YES:
                guard = self._turn(block, turn, guard)
            else:
                happens = self._named_guard(all_hold(guard, turn.happens), block.head)
                guard = self._either(guard, happens, partial(self._turn, block, turn), _nothing, block.head)
            if guard == NO or len(self.scope.errors) > errors:
                break
        self.turns = outer
        return guard

    def _turns_of(self, block: ForBlock, guard: Guard) -> list[LoopTurn]:
        """They are fixed as the loop begins. A faulty head has one turn, so that the lines below it are checked too."""
        loop, turns = block.loop, [LoopTurn(Resolved(NO, UNKNOWN))]
        with self._reading(block.head, guard) as resolver:
            if loop.variable in self.state | self.settings | self.decks.keys():
                raise resolver.error(f"the name {quote(loop.variable)} is already taken. Choose another.", loop.body)
            bindings = Bindings(self.scope)
            source = sources.read_source(resolver, loop, bindings)
            listed = (
                sources.dice_in_order(resolver, loop.source, source, bindings)
                if isinstance(source, Resolved)
                else source
            )
            inside = sources.nested(resolver, loop, len(listed))
            turns = sources.in_order(inside, loop, listed, bindings) if loop.key and listed else listed
            with self._only_if_read():
                bindings.hoist(resolver)
            self.turns = inside.turns
        return turns

    def _turn(self, block: ForBlock, turn: LoopTurn, guard: Guard) -> Guard:
        loop, body = block.loop, partial(self._lines, block.body)
        self._set(loop.variable, turn.value, block.head, guard)
        if not loop.test:
            return body(guard)
        return self._either(guard, self._test(block.head, loop.test, guard), body, _nothing, block.head)

    def _set(self, name: str, value: Resolved, source: tree.Expression, guard: Guard) -> None:
        self.scope.names[name] = set_name(self.scope, name, value, source, _if_any(guard), name)

    def _assign(self, line: Assignment, guard: Guard) -> None:
        name = line.name
        if name is None:
            self._set_field(line, guard)
        elif name in self.state:
            self._set_state(name, line, guard)
        elif name in self.decks:
            self._set_deck(name, line, guard)
        elif name in self.settings:
            self.scope.errors.append(line.target.error(self._why_fixed(name), 0))
        else:
            self._set_own_name(name, line, guard)

    def _why_fixed(self, name: str) -> str:
        if name in self.scope.roster.teams:
            return f"{quote(name)} is a team, which cannot change. Set a field of its members, such as `m.hp`."
        if name not in self.scope.axes:
            return f"{quote(name)} counts by itself, so no line can set it."
        fix = f"To start from it, give the state a name of its own, as in `start: {{{name}_now: {name}}}`."
        return f"{quote(name)} is an axis or a constant, so no line can set it. {fix}"

    def _value(self, resolver: Resolver, line: Assignment) -> Resolved:
        """The right side of a line whose left side is no deck."""
        value = resolver.held(line.value.root)
        check_size(value.term, line.value)
        holds_cards = (known := self.scope.names.get(line.name or "")) and known.shape.cards and known.shape.pool
        are_cards = value.shape.cards and (value.shape.several or value.shape.numberless or value.shape.empty)
        if line.symbol != "=" and (are_cards or holds_cards):
            problem = f"{line.symbol} moves cards only in a deck or a pile, and {quote(str(line.target))} is neither."
            to_keep = f"List it under `piles`, as in `piles: [{line.name or 'hand'}]`."
            to_add = "" if value.shape.numberless else f" For their total, write sum(x for x in {line.value})."
            raise line.target.error(f"{problem} {to_keep}{to_add}", 0)
        return value

    def _number_for_the_state(self, resolver: Resolver, line: Assignment) -> Resolved:
        value = self._value(resolver, line)
        shape, target = value.shape, quote(str(line.target))
        if shape.word or shape.members is not None or shape.teams or (shape.rows is not None and line.symbol == "="):
            problem = f"{target} lasts from round to round, so it holds a whole number, and no word, row or member."
            raise resolver.error(f"{problem} Keep a number or a yes or no that stands for it.", line.value.root)
        if shape.numberless:
            problem = f"{target} holds a whole number. To keep cards, list a name under `piles`."
            raise resolver.error(problem, line.value.root)
        return resolver.as_number(value, line.value.root)

    def _set_own_name(self, name: str, line: Assignment, guard: Guard) -> None:
        is_set = False
        with self._reading(line.value, guard, name) as resolver:
            value = self._value(resolver, line)
            if line.symbol != "=":
                value = self._changed(name, line, value)
            self._set(name, value, line.value, guard)
            is_set = True
        if not is_set:
            self.scope.names[name] = Known(name, UNKNOWN)

    def _changed(self, name: str, line: Assignment, amount: Resolved) -> Resolved:
        """`x += 2` is `x = x + 2`, which may be arithmetic on fractions."""
        other = tree.Name(self.scope.new_key("amount"))
        names = {
            **self.scope.names,
            other.name: Known(other.name, amount.shape, ratios.quoted(amount.term, line.value)),
        }
        resolver = replace(resolver_of(line.target, self.scope), names=names)
        return resolver.held(tree.operation(line.target.root, line.symbol[0], other))

    def _set_state(self, name: str, line: Assignment, guard: Guard) -> None:
        with self._reading(line.value, guard, name) as resolver:
            number, shape = self._number_for_the_state(resolver, line)
            if line.symbol == "=" and (shape.stored or (shape.pool and shape.several)):
                self.stored.add(name)
            self._update({name: _new_value(name, line.symbol, number, guard)}, line.value)

    def _set_field(self, line: Assignment, guard: Guard) -> None:
        target, members = line.target.root, list[tuple[str, Guard]]()
        assert isinstance(target, tree.Dotted)
        with self._reading(line.target, guard) as resolver:
            members = self._variables_of(resolver, target, guard)
        with self._reading(line.value, guard, target.word) as resolver:
            number, _ = self._number_for_the_state(resolver, line)
            if members[1:] or not members or members[0][1] != guard:
                self.scope.add_step(
                    key := self.scope.new_key("amount"), replace(line.value, root=_total(number)), _if_any(guard)
                )
                number = tree.Name(key)
            self._update({name: _new_value(name, line.symbol, number, is_set) for name, is_set in members}, line.value)

    def _variables_of(self, resolver: Resolver, target: tree.Dotted, guard: Guard) -> list[tuple[str, Guard]]:
        """The field of each member that the line may be about, with the guard that holds where it is."""
        member, shape = resolver.held(target.owner)
        if shape.members is None:
            if shape.unknown:
                return []
            fix = "Only a member of a team has fields that change. A number of its own goes under `start`."
            raise resolver.error(
                f"{quote(resolver.expression.text_of(target.owner))} is no member. {fix}", target.owner
            )
        roster = self.scope.roster
        variables = {number: roster.member(number).variable(target.word) for number in sorted(shape.members - {NOBODY})}
        if len(shape.members) == 1:
            return [(variable, guard) for variable in variables.values()]
        who = self._named_guard(where(guard, member), resolver.expression)
        return [(variable, compared(who, "==", tree.Number(number))) for number, variable in variables.items()]

    def _set_deck(self, name: str, line: Assignment, guard: Guard) -> None:
        scope, deck, source = self.scope, self.decks[name], line.value
        with self._reading(source, guard, name) as resolver:
            cards = resolver.value(source.root)
            if cards.shape.stored:
                resolver.need_pool(line.symbol, cards.shape, source.root)
            if (may_hold := piles.may_add(cards, scope)) is None:
                problem = "a pile cannot hold a die that shows the symbols of several. Put in the dice themselves."
                raise resolver.error(problem, source.root)
            has_drawn = any(scope.decks[other] is not self.decks[other] for other in self.decks)
            if has_drawn or not isinstance(bare(cards.term), terms.Deck):
                scope.add_step(key := scope.new_key("cards"), replace(source, root=cards.term), _if_any(guard))
                cards = cards._replace(term=tree.Name(key))
            self._count_what_is_left(source)
            counts = piles.counts_after(line.symbol, deck, cards, may_hold, scope, source)
            if line.symbol != "-=":
                self.added[name] = piles.together(self.added.get(name, piles.NOTHING_ADDED), may_hold)
                if may_hold.any_number and counts:
                    first = next(iter(counts))
                    counts[first] = piles.checked_for_room(name, cards.term, counts[first], scope)
            variables = _counts_of(deck)
            self._update({variables[f]: _new_value(variables[f], "=", n, guard) for f, n in counts.items()}, source)


def _nothing(guard: Guard) -> Guard:
    return guard


def _if_any(guard: Guard) -> Guard | None:
    return None if guard == YES else guard


def _total(number: tree.Node) -> tree.Node:
    return number if isinstance(number, tree.Number) else tree.operation(number, "+", NO, number.at)


def _new_value(variable: str, symbol: str, number: tree.Node, guard: Guard) -> tree.Node:
    if symbol == "=":
        return where(guard, number, tree.Name(variable))
    return tree.operation(tree.Name(variable), symbol[0], where(guard, number), number.at)


def _counts_of(deck: Resolved) -> dict[Face, str]:
    """The variable of the state that counts each kind of card."""
    held = bare(deck.term)
    assert isinstance(held, terms.Deck)
    return {
        face: count.name for face, count in zip(held.faces, held.copies, strict=True) if isinstance(count, tree.Name)
    }
