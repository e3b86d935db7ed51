"""Lists what a `for` goes through, turn by turn: the numbers of a range, the members of teams, or a pool's dice.

It begins with the small builders of terms, such as `compared` and `where`, that all code which writes loops out uses.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.common.text import lower
from dicesweep.language import terms, tree
from dicesweep.language.functions import Function
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.resolve.scope import Known, Scope
from dicesweep.language.values import ratios
from dicesweep.language.values.cards import PossibleCards, bare
from dicesweep.language.values.possible import PossibleValues
from dicesweep.language.values.rows import by_place
from dicesweep.language.values.shapes import Resolved, Shape, either
from dicesweep.language.values.sizes import SIZE, Outgrown

YES, NO = tree.Number(1), tree.Number(0)
ONE, ZERO = YES, NO  # the same terms, where they are amounts
_TURNS_AT_FIRST = 8
_TOO_LONG = f"this can go through more than the limit of {limits.TURNS_OF_A_LOOP:,} numbers or dice."


class LoopTurn(NamedTuple):
    """One pass through a loop's body."""

    value: Resolved  # of the loop's variable
    happens: tree.Node = YES  # 1 or 0: a loop may turn out shorter than the longest that it can be
    copies: tree.Node = ONE  # a deck's like cards may share a turn


@dataclass
class Bindings:
    """The terms that are worked out once, ahead of all that uses them."""

    scope: Scope
    listed: list[terms.Binding] = field(default_factory=list)

    def once(self, term: tree.Node) -> tree.Node:
        """A stand-in for the term, which can be written many times without rolling it again."""
        return term if isinstance(term, tree.Number) else self.named(term)

    def named(self, term: tree.Node) -> tree.Name:
        self.listed.append(binding := terms.Binding(self.scope.new_key("once"), term))
        self.scope.meanings[binding.name] = term
        return tree.Name(binding.name, at=term.at)

    def around(self, result: Resolved) -> Resolved:
        return Resolved(ratios.bound(self.listed, result.term), result.shape)

    def hoist(self, resolver: Resolver) -> None:
        """Make each an entry of its own, for a choice or the lines of a loop to see."""
        for binding in self.listed:
            resolver.scope.add_guarded_entry(
                binding.name, replace(resolver.expression, root=binding.term), resolver.guard
            )
        self.listed = []


def compared(left: tree.Node, symbol: str, right: tree.Node) -> tree.Node:
    return tree.Comparison(left, (tree.Operation(symbol, right),), at=left.at)


def all_hold(*tests: tree.Node) -> tree.Node:
    """1 or 0. Each test is made only where those before it hold."""
    doubtful = tuple(test for test in tests if test != YES)
    return tree.Logic("and", doubtful) if doubtful else YES


def added_up(numbers: Sequence[tree.Node]) -> tree.Node:
    first, *others = numbers or [ZERO]
    return tree.Arithmetic(first, tuple(tree.Operation("+", number) for number in others)) if others else first


def total_of(pool: tree.Node) -> tree.Node:
    """Adding 0 makes a pool a plain number."""
    return added_up([pool, ZERO])


def where(test: tree.Node, term: tree.Node, otherwise: tree.Node = ZERO) -> tree.Node:
    """The term `term if test else otherwise`."""
    return term if test == YES else tree.Conditional(test, term, otherwise, at=term.at)


def read_source(resolver: Resolver, loop: tree.Generator, bindings: Bindings) -> list[LoopTurn] | Resolved:
    """The turns of a range or of teams. A pool is given back whole, as much can be asked of it with no loop."""
    if isinstance(loop.source, tree.Interval):
        low, high = (resolver.number(end) for end in (loop.source.low, loop.source.high))
        return numbers_between(resolver, loop.source, low, high, bindings)
    given = resolver.anything(loop.source)
    if given.shape.teams is not None:
        return _members(resolver, given, bindings)
    pool = resolver.as_value(given, loop.source)
    resolver.need_pool(loop.function, pool.shape, loop.source)
    is_one_number = not (pool.shape.several or pool.shape.cards or pool.shape.unknown)
    if is_one_number and loop.function != "each":
        typed = resolver.expression.text_of(loop.source)
        fixes = f"Write `1..{typed}` to count up to it, or `pool({typed})` to keep this meaning."
        resolver.doubt(f"`{typed}` is one number, so this goes through just that. {fixes}")
    return pool


def _members(resolver: Resolver, teams: Resolved, bindings: Bindings) -> list[LoopTurn]:
    """A turn for each member of each team that may be meant. The term has a bit set for each team that is."""
    roster, turns = resolver.scope.roster, []
    ways = resolver.scope.possible_sizes(teams.term)
    bits = bindings.once(teams.term) if ways is None or len(ways) > 1 else teams.term
    for team in teams.shape.teams or ():
        bit = roster.bit_of(team)
        happens: tree.Node = YES
        if ways is None or not all(way & bit for way in ways):
            happens = tree.operation(tree.operation(bits, "/", tree.Number(bit)), "%", tree.Number(2))
        for number, *_ in roster.members_of(team):
            shape = Shape(rolled=teams.shape.rolled, members=frozenset([number]))
            turns.append(LoopTurn(Resolved(tree.Number(number), shape), happens))
    return turns


def numbers_between(
    resolver: Resolver, node: tree.Node, low: Resolved, high: Resolved, bindings: Bindings
) -> list[LoopTurn]:
    """A turn for each number that the range may hold. If its ends have no known bounds, see `values.sizes`."""
    shape = Shape(rolled=low.shape.rolled or high.shape.rolled)
    lows, highs = map(resolver.scope.possible_sizes, (low.term, high.term))
    if lows is not None and highs is not None and (not lows or not highs or _is_short(lows, highs)):
        first = tree.Number(min(lows)) if len(lows) == 1 else bindings.once(low.term)
        last = tree.Number(min(highs)) if len(highs) == 1 else bindings.once(high.term)
        turns = []
        for number in range(min(lows, default=1), max(highs, default=0) + 1):
            value = tree.Number(number, at=node.at)
            from_first = compared(first, "<=", value) if number < max(lows, default=number) else YES
            to_last = compared(value, "<=", last) if number > min(highs, default=number) else YES
            turns.append(LoopTurn(Resolved(value, shape), all_hold(from_first, to_last)))
        return turns
    if lows and highs and min(highs) - max(lows) >= limits.TURNS_OF_A_LOOP:
        raise resolver.error(_TOO_LONG, node)
    first = bindings.once(low.term)
    longest = PossibleCards(PossibleValues(resolver.scope.meanings)).most(high.term) - min(lows or [1]) + 1
    length = added_up([tree.operation(high.term, "-", first), ONE])
    room, count = _with_room(resolver, node, length, bindings, int(max(1, min(longest, _TURNS_AT_FIRST))))
    if not resolver.scope.is_of_a_cell:  # any turn may be wanted, and with it any row of a sheet
        first = tree.Name(resolver.scope.new_key("any"))
    values = (tree.operation(first, "+", tree.Number(step)) for step in range(room))
    return [
        LoopTurn(Resolved(value, shape), compared(count, ">", tree.Number(step))) for step, value in enumerate(values)
    ]


def _is_short(lows: frozenset[int], highs: frozenset[int]) -> bool:
    return max(highs) - min(lows) < limits.TURNS_OF_A_LOOP


def _with_room(
    resolver: Resolver, node: tree.Node, count: tree.Node, bindings: Bindings, at_first: int = _TURNS_AT_FIRST
) -> tuple[int, tree.Node]:
    """For a loop of no known length: the turns that there is room for, and the count, which must fit."""
    setting = f"{lower(resolver.expression.text)} at {node.at}{SIZE}"
    room = resolver.scope.sizes.room(setting, at_first)
    count = bindings.once(replace(count, at=node.at))
    return room, bindings.once(Outgrown(setting, limits.TURNS_OF_A_LOOP, _TOO_LONG).checked(count, room, count))


def die_of(pool: Shape) -> Shape:
    kept = Shape(numberless=pool.numberless, rerollable=pool.rerollable, cards=pool.cards, empty=pool.empty)
    return kept._replace(unknown=pool.unknown)


def dice_in_order(resolver: Resolver, node: tree.Node, pool: Resolved, bindings: Bindings) -> list[LoopTurn]:
    """A turn for each die, lowest first."""
    values = PossibleValues(resolver.scope.meanings)
    most = PossibleCards(values).most_dice(pool.term)
    resolver.scope.sizes.names.update(values.names)
    dice = bindings.once(pool.term)
    size = terms.Apply(Function.SIZE, (dice,))
    # A reroll may explode into more dice than the pool had, so even a known bound is held to.
    at_first = int(most) if most <= limits.TURNS_OF_A_LOOP else _TURNS_AT_FIRST
    room, count = _with_room(resolver, node, size, bindings, at_first)
    is_full = _has_a_fixed_size(_meant(resolver, pool.term))
    shape, turns = die_of(pool.shape)._replace(rolled=pool.shape.rolled), []
    for rank in range(1, room + 1):
        die = terms.Apply(Function.TOP, (terms.Apply(Function.BOTTOM, (dice, tree.Number(rank))), ONE), at=node.at)
        turns.append(LoopTurn(Resolved(die, shape), YES if is_full else compared(count, ">=", tree.Number(rank))))
    return turns


def _meant(resolver: Resolver, term: tree.Node) -> tree.Node:
    while isinstance(term := bare(term), tree.Name) and term.name in resolver.scope.meanings:
        term = resolver.scope.meanings[term.name]
    return term


def _has_a_fixed_size(pool: tree.Node) -> bool:
    return isinstance(pool, tree.Dice) and isinstance(pool.count, tree.Number) and not pool.keeps and not pool.explode


def kinds_of_card(pool: Resolved) -> list[LoopTurn] | None:
    """A turn for each number, if the pool is a deck whose cards show nothing else."""
    deck = bare(pool.term)
    if not isinstance(deck, terms.Deck) or pool.shape.empty or any(face.symbols for face in deck.faces):
        return None
    shape = Shape(rolled=pool.shape.rolled)
    kinds = sorted(zip(deck.faces, deck.copies, strict=True), key=lambda kind: kind[0])
    return [LoopTurn(Resolved(tree.Number(face.number), shape), compared(n, ">", ZERO), n) for face, n in kinds]


def nested(resolver: Resolver, loop: tree.Generator, turns: int) -> Resolver:
    """For the inside of a loop. Each turn is written out, so loops within loops are soon too many."""
    if resolver.turns * turns > limits.TURNS_OF_NESTED_LOOPS:
        limit = f"{limits.TURNS_OF_NESTED_LOOPS:,} turns"
        raise resolver.error(f"this loop and those around it are past the limit of {limit} in all.", loop.source)
    return replace(resolver, turns=resolver.turns * max(1, turns))


def on_turn(resolver: Resolver, loop: tree.Generator, value: Resolved) -> Resolver:
    """For the parts of a generator that see its variable."""
    variable = Known(resolver.scope.new_key(loop.variable), value.shape, value.term)
    return replace(resolver, names={**resolver.names, loop.variable: variable}, inside=resolver.inside or loop.function)


def keys_of(
    resolver: Resolver, loop: tree.Generator, turns: Sequence[LoopTurn], bindings: Bindings
) -> tuple[list[tree.Node], bool]:
    """What `by` gives on each turn, as a whole number, and whether that is rolled. A skipped turn has 0."""
    assert loop.key
    keys = [on_turn(resolver, loop, turn.value).amount(loop.key) for turn in turns]
    guarded = [where_amount(resolver, turn.happens, key.term) for turn, key in zip(turns, keys, strict=True)]
    return numerators(guarded, bindings)[0], any(key.shape.rolled for key in keys)


def where_amount(resolver: Resolver, test: tree.Node, amount: tree.Node) -> tree.Node:
    """Like `where`, for what may be a fraction."""
    if test == YES:
        return amount
    return ratios.chosen(test, [amount, ZERO], lambda test, ways: where(test, *ways), resolver.scope.new_key)


def numerators(amounts: Sequence[tree.Node], bindings: Bindings) -> tuple[list[tree.Node], tree.Node | None]:
    """Some amounts as whole numbers over one denominator, which is None if they are whole already."""
    if not any(isinstance(amount, ratios.Ratio) for amount in amounts):
        return list(map(bindings.once, amounts)), None
    fractions = list(map(ratios.of_term, amounts))
    bindings.listed += [binding for fraction in fractions for binding in fraction.bindings]
    wholes, denominator = ratios.common_denominator(fractions, amounts[0].at)
    return list(map(bindings.once, wholes)), denominator


def turn_at(place: tree.Node, turns: Sequence[LoopTurn], may_be_none: bool) -> Resolved:
    """The value of the turn at a place, counted from 0. The place after the last gives 0, or nobody."""
    shape = either(turn.value.shape for turn in turns)
    if may_be_none and shape.members is not None:
        shape = shape._replace(members=shape.members | {0})
    options = [turn.value.term for turn in turns]
    return Resolved(by_place(place, [*options, ZERO] if may_be_none else options), shape)


def in_order(resolver: Resolver, loop: tree.Generator, turns: Sequence[LoopTurn], bindings: Bindings) -> list[LoopTurn]:
    """The turns, by their keys: lowest first, and ties as they were."""
    keys, rolled = keys_of(resolver, loop, turns, bindings)
    values = list(map(resolver.scope.possible_sizes, keys))
    if all(own is not None and len(own) == 1 for own in values):
        return [turns[place] for place in sorted(range(len(turns)), key=lambda place: min(values[place] or ()))]
    # The keys are known only in play, so the sorting is itself written out as terms.
    ranks = []  # how many turns go before each
    for own, key in enumerate(keys):
        before = (compared(other, "<=" if i < own else "<", key) for i, other in enumerate(keys) if i != own)
        ranks.append(bindings.once(added_up(list(before))))
    ordered = []
    for rank in map(tree.Number, range(len(turns))):
        whose = [tree.operation(compared(own, "==", rank), "*", tree.Number(i)) for i, own in enumerate(ranks) if i]
        place = bindings.once(added_up(whose))
        value, shape = turn_at(place, turns, may_be_none=False)
        happens = YES if all(turn.happens == YES for turn in turns) else by_place(place, [t.happens for t in turns])
        ordered.append(LoopTurn(Resolved(value, shape._replace(rolled=shape.rolled or rolled)), happens))
    return ordered
