"""Resolves a line that sets something: a name of the state, a member's field, a deck, or a name of the round's own."""

from dataclasses import replace

from dicesweep.common.errors import quote
from dicesweep.language import terms, tree
from dicesweep.language.resolve import lasting
from dicesweep.language.resolve.expressions import check_size, resolver_of
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.resolve.scope import Known
from dicesweep.language.resolve.sources import ZERO, compared, where
from dicesweep.language.rounds import piles
from dicesweep.language.rounds.lines import Assignment, holder_in
from dicesweep.language.rounds.piles import Added
from dicesweep.language.rounds.writer import Guard, StatementWriter, guard_or_none
from dicesweep.language.values import ratios
from dicesweep.language.values.cards import bare
from dicesweep.language.values.holdings import Holding, ValueKind, of_field
from dicesweep.language.values.shapes import UNKNOWN, Resolved
from dicesweep.language.values.teams import NOBODY


class Assigner:
    def __init__(self, writer: StatementWriter, state: frozenset[str]) -> None:
        """`state` has the names of `start`."""
        self.writer, self.scope, self.state = writer, writer.scope, state
        self.fixed = self.scope.names.keys() - state  # the names that no line may set
        self.added: dict[str, Added] = {}  # what the lines may put into each deck

    def is_taken(self, name: str) -> bool:
        return name in self.state or name in self.fixed or name in self.writer.decks

    def assign(self, line: Assignment, guard: Guard) -> None:
        name = line.name
        if name is None:
            self._set_field(line, guard)
        elif name in self.state:
            self._set_state(name, line, guard)
        elif name in self.writer.decks:
            self._set_decks([(name, guard)], line, guard)
        elif name in self.fixed:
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
        shape, known = value.shape, self.scope.names.get(line.name or "")
        holds_cards = known is not None and known.shape.cards and known.shape.pool
        is_a_number = not (shape.several or shape.numberless)  # as one card is, in `total += card`
        if line.symbol != "=" and shape.cards and (holds_cards or not is_a_number):
            problem = f"{line.symbol} moves cards only in a deck or a pile, and {quote(str(line.target))} is neither."
            to_keep = f"List it under `piles`, as in `piles: [{self._as_a_pile(resolver, line)}]`."
            to_add = "" if value.shape.numberless else f" For their total, write sum(x for x in {line.value})."
            raise line.target.error(f"{problem} {to_keep}{to_add}", 0)
        return value

    def _as_a_pile(self, resolver: Resolver, line: Assignment) -> str:
        """How the line's left side would be listed under `piles`."""
        if not isinstance(target := line.target.root, tree.Dotted):
            return line.sets
        numbers = replace(resolver, expression=line.target).held(target.owner).shape.members or frozenset()
        teams = [self.scope.roster.member(number).team for number in sorted(numbers - {NOBODY})]
        return f"{teams[0] if teams else 'players'}.{line.sets}"

    def _to_keep(self, resolver: Resolver, line: Assignment, name: str, may_decide: bool = False) -> tree.Node:
        """The right side of a line that sets something which lasts. `name` is its name among the holdings."""
        value, typed = self._value(resolver, line), str(line.target)
        if value.shape.numberless:
            fix = f"To keep them, list a name under `piles`, as in `piles: [{self._as_a_pile(resolver, line)}]`."
            raise resolver.error(f"{quote(typed)} cannot hold cards. {fix}", line.value.root)
        if line.symbol == "=":
            return lasting.kept(resolver, name, value, typed, may_decide).term
        holding = self.scope.holdings.get(name, Holding())
        if holding.kind not in (ValueKind.NUMBER, ValueKind.UNSETTLED):
            raise line.target.error(f"{line.symbol} is for numbers, and {quote(typed)} holds {holding.kind.value}.", 0)
        if value.shape.cards:  # it may have been meant for a hand
            self.scope.holdings[name] = Holding(is_a_total=True)
        return resolver.as_number(value, line.value.root).term

    def _set_own_name(self, name: str, line: Assignment, guard: Guard) -> None:
        is_set = False
        with self.writer.reading(line.value, guard, name) as resolver:
            value = self._value(resolver, line)
            if line.symbol != "=":
                value = self._changed(name, line, value)
            self.writer.set_name(name, value, line.value, guard)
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
        with self.writer.reading(line.value, guard, name) as resolver:
            number = self._to_keep(resolver, line, name)
            self.writer.update({name: _new_value(name, line.symbol, number, guard)}, line.value)

    def _set_field(self, line: Assignment, guard: Guard) -> None:
        target, members = line.target.root, list[tuple[str, Guard]]()
        assert isinstance(target, tree.Dotted)
        with self.writer.reading(line.target, guard) as resolver:
            members = self._variables_of(resolver, target, guard)
        if target.word in self.scope.roster.piles:
            self._set_decks([(name, is_set) for name, is_set in members if name in self.writer.decks], line, guard)
            return
        with self.writer.reading(line.value, guard, target.word) as resolver:
            number = self._to_keep(resolver, line, of_field(target.word), target.word not in self.scope.roster.fields)
            is_one_sure_member = [is_set for _, is_set in members] == [guard]
            if not is_one_sure_member:  # the amount is rolled once, whichever member it is for
                key = self.scope.new_key("amount")
                self.scope.add_guarded_entry(key, replace(line.value, root=_total(number)), guard_or_none(guard))
                number = tree.Name(key)
            self.writer.update(
                {name: _new_value(name, line.symbol, number, is_set) for name, is_set in members}, line.value
            )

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
        who = self.writer.named_guard(where(guard, member), resolver.expression)
        return [(variable, compared(who, "==", tree.Number(number))) for number, variable in variables.items()]

    def _set_decks(self, decks: list[tuple[str, Guard]], line: Assignment, guard: Guard) -> None:
        """`decks` are those that the line may be about, each with the guard that holds where it is."""
        scope, source = self.scope, line.value
        with self.writer.reading(source, guard, line.sets) as resolver:
            _refuse_sum_of_pools(resolver, line)
            cards = resolver.value(source.root)
            if cards.shape.stored:
                resolver.need_pool(line.symbol, cards.shape, source.root)
            if (may_hold := piles.may_add(cards, scope)) is None:
                problem = "a pile cannot hold a die that shows the symbols of several. Put in the dice themselves."
                raise resolver.error(problem, source.root)
            has_drawn = any(scope.decks[other] is not self.writer.decks[other] for other in self.writer.decks)
            if has_drawn or not isinstance(bare(cards.term), terms.Deck):
                scope.add_guarded_entry(
                    key := scope.new_key("cards"), replace(source, root=cards.term), guard_or_none(guard)
                )
                cards = cards._replace(term=tree.Name(key))
            self.writer.count_what_is_left(source)
            changes: dict[str, tree.Node] = {}
            for name, is_set in decks:
                counts = self._counts_after(name, line, cards, may_hold)
                changes |= {variable: _new_value(variable, "=", n, is_set) for variable, n in counts.items()}
            self.writer.update(changes, source)

    def _counts_after(self, name: str, line: Assignment, cards: Resolved, may_hold: Added) -> dict[str, tree.Node]:
        """The new value of each variable of the state that the line changes in one deck."""
        scope, deck = self.scope, self.writer.decks[name]
        variables = piles.counts_of(deck)  # none, until a reading has found what the pile may get
        counts = piles.counts_after(line.symbol, deck, cards, may_hold, scope, line.value) if variables else {}
        if line.symbol != "-=":
            self.added[name] = piles.together(self.added.get(name, piles.NOTHING_ADDED), may_hold)
            if may_hold.any_number and counts:
                first = next(iter(counts))
                counts[first] = piles.checked_for_room(name, cards.term, counts[first], scope)
        return {variables[face]: count for face, count in counts.items()}


def _refuse_sum_of_pools(resolver: Resolver, line: Assignment) -> None:
    """`hand = hand + drawn` would leave one card, which shows the total of them all."""
    root = line.value.root
    if not isinstance(root, tree.Arithmetic) or root.rest[0].symbol not in "+-":
        return
    piles_known = {*resolver.scope.decks, *map(of_field, resolver.scope.roster.piles)}
    decks = [name for name in map(holder_in, root.operands) if name in piles_known]
    if decks[1:] or holder_in(line.target.root) in decks:
        sign = root.rest[0].symbol
        fix = f"Write `{line.target} {sign}= ...` for each, or use {'pool' if sign == '+' else 'without'}(a, b)."
        raise resolver.error(f"{sign} works on the cards' totals, which would make just one card. {fix}", root)


def _total(number: tree.Node) -> tree.Node:
    """Adding 0 makes a pool a plain number."""
    return number if isinstance(number, tree.Number) else tree.operation(number, "+", ZERO, number.at)


def _new_value(variable: str, symbol: str, number: tree.Node, guard: Guard) -> tree.Node:
    """The variable after `=`, `+=` or `-=`. It is unchanged where the guard fails."""
    if symbol == "=":
        return where(guard, number, tree.Name(variable))
    return tree.operation(tree.Name(variable), symbol[0], where(guard, number), number.at)
