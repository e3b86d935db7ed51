"""Resolves `f(body for x in source if test by key)`.

Over a range or teams it is written out, turn by turn. Over a pool it becomes the terms that ask about pools.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from dicesweep.common.writing import listed
from dicesweep.language import terms, tree
from dicesweep.language.functions import GENERATORS, Choosing, Function
from dicesweep.language.resolve import sources
from dicesweep.language.resolve.calls import choices
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.resolve.sources import (
    NO,
    ONE,
    YES,
    ZERO,
    Bindings,
    LoopTurn,
    added_up,
    all_hold,
    compared,
    total_of,
    where,
)
from dicesweep.language.values import ratios
from dicesweep.language.values.cards import NO_CARDS, any_die_of
from dicesweep.language.values.possible import PossibleValues
from dicesweep.language.values.shapes import FIXED, UNKNOWN, Resolved, Shape, either, number_from, pool_from
from dicesweep.language.values.teams import NOBODY

TAKING_ONE = ("first", "pick", "choose")
_FUNCTIONS = ("each", "min", "max", "choose", *GENERATORS)


def generated(resolver: Resolver, node: tree.Generator) -> Resolved:
    if node.function not in _FUNCTIONS:
        fix = "To count those that pass a test, write sum(1 for x in ... if ...)."
        if node.function not in ("count", "size", "len"):
            fix = f"For a pool to give to another function, write {node.function}(each(... for ...))."
        raise resolver.error(f"a `for` belongs in {listed(_FUNCTIONS).replace(' and ', ' or ')}. {fix}", node)
    if node.function == "choose":
        choices.entry_that_holds(resolver, node)
    bindings = Bindings(resolver.scope)
    source = sources.read_source(resolver, node, bindings)
    is_a_pool = isinstance(source, Resolved)
    if isinstance(source, Resolved) and node.function in TAKING_ONE:
        source = _as_turns_if_better(resolver, node, source, bindings)
    if isinstance(source, Resolved):
        return bindings.around(_OverPool(resolver, node, bindings, source).result())
    inside = sources.nested(resolver, node, len(source))
    return bindings.around(_OverTurns(inside, node, bindings, source, is_a_pool).result())


def _as_turns_if_better(
    resolver: Resolver, node: tree.Generator, pool: Resolved, bindings: Bindings
) -> list[LoopTurn] | Resolved:
    """One card of a deck is found from its counts alone. A key that is rolled must be rolled just once for each die."""
    inner = sources.on_turn(resolver, node, Resolved(NO, sources.die_of(pool.shape)))
    if node.key and node.function == "first" and not terms.rolls_nothing(inner.amount(node.key).term):
        return sources.dice_in_order(resolver, node.source, pool, bindings)
    kinds = sources.kinds_of_card(pool)
    return kinds if kinds and (not node.test or terms.rolls_nothing(inner.truth(node.test).term)) else pool


def _extreme(function: Function, numbers: Sequence[tree.Node]) -> tree.Node:
    return terms.Apply(function, tuple(numbers)) if numbers[1:] else numbers[0]


@dataclass
class _Generator:
    resolver: Resolver
    node: tree.Generator
    bindings: Bindings
    deciding_shapes: list[Shape] = field(default_factory=list, kw_only=True)  # of all that has a say in the result

    def on_turn(self, value: Resolved) -> Resolver:
        return sources.on_turn(self.resolver, self.node, value)

    def noted(self, part: Resolved) -> tree.Node:
        """The part's term. Its shape is kept, as the result is rolled if any part is."""
        self.deciding_shapes.append(part.shape)
        return part.term

    def body_of(self, taken: Resolved, is_found: tree.Node) -> Resolved:
        """What `first`, `pick` or `choose` gives, once it has taken a number, a die or a member."""
        rolled = taken.shape.rolled or any(shape.rolled for shape in self.deciding_shapes)
        taken = Resolved(taken.term, taken.shape._replace(rolled=rolled))
        if self.node.gives_its_variable:
            return taken
        term, shape = self.on_turn(taken._replace(term=self.bindings.once(taken.term))).held(self.node.body)
        shape = shape._replace(rolled=shape.rolled or rolled, label=None)
        if is_found == YES:
            return Resolved(term, shape)
        nothing: tree.Node = NO_CARDS if shape.pool else ZERO
        if shape.word:
            nothing = tree.Number(self.resolver.scope.sheets.words.code(""))
        elif shape.rows is not None:
            nothing = terms.refused(terms.Refusal(f"{self.node.function} can find nothing here, and so has no row."))
        elif shape.members is not None:
            shape = shape._replace(members=shape.members | {NOBODY})
        new_key = self.resolver.scope.new_key
        return Resolved(ratios.chosen(is_found, [term, nothing], lambda test, ways: where(test, *ways), new_key), shape)


@dataclass
class _OverPool(_Generator):
    pool: Resolved

    def result(self) -> Resolved:
        node, function = self.node, self.node.function
        if node.key:
            self.on_turn(self._any_die()).amount(node.key)  # so that a slip in it is refused, where order is no matter
        if function in TAKING_ONE:
            return self._one_die()
        if function in ("any", "all"):
            deciding = node.body if function == "any" else tree.Not(node.body)
            tests = tree.Logic("and", (*filter(None, [node.test]), deciding))
            size = terms.Apply(Function.SIZE, (self._passing(self.pool.term, tests),), at=node.at)
            return Resolved(compared(size, ">" if function == "any" else "==", ZERO), self._number(yes_no=True))
        (each, shape), denominator = self._each(self.pool.term, node.body, node.test)
        if function == "each":
            return ratios.pool_over(Resolved(each, shape), denominator)
        self.resolver.need_numbers(shape, node.body)
        extremes = {"min": Function.LOWEST, "max": Function.HIGHEST}
        number = total_of(each) if function == "sum" else terms.Apply(extremes[function], (each,), at=node.at)
        return Resolved(ratios.Ratio(number, denominator) if denominator else number, number_from([shape]))

    def _number(self, yes_no: bool) -> Shape:
        return number_from([self.pool.shape, *self.deciding_shapes], yes_no)

    def _any_die(self) -> Resolved:
        die = tree.Name(self.resolver.scope.new_key(self.node.variable))
        self.resolver.scope.meanings[die.name] = any_die_of(self.pool.term)
        return Resolved(die, sources.die_of(self.pool.shape))

    def _each(self, pool: tree.Node, body: tree.Node, test: tree.Node | None) -> tuple[Resolved, tree.Node | None]:
        """The pool of the results. If they are fractions, it holds their numerators, and has the denominator beside."""
        die, dice = self._any_die(), self.pool.shape
        assert isinstance(die.term, tree.Name)
        inner = self.on_turn(die)
        passes, tested = inner.truth(test) if test else (None, FIXED)
        (term, result), denominator = inner.for_each_die(body)
        each = tree.Each(pool, die.term.name, term, passes, at=self.node.at)
        result = result._replace(rerollable=dice.rerollable and each.only_filters)
        return Resolved(each, pool_from(result, [dice, tested])), denominator

    def _passing(self, pool: tree.Node, test: tree.Node | None) -> tree.Node:
        return self.noted(self._each(pool, tree.Name(self.node.variable), test)[0]) if test else pool

    def _one_die(self) -> Resolved:
        node, bindings = self.node, self.bindings
        if self.pool.shape.unknown:  # it may be a team
            return self.on_turn(self._any_die()).held(node.body)._replace(shape=UNKNOWN)
        dice = bindings.named(self._passing(self.pool.term, node.test))
        size = terms.Apply(Function.SIZE, (dice,))
        shape = sources.die_of(self.pool.shape)._replace(pool=True, rolled=self.pool.shape.rolled)
        if node.function == "choose":
            bindings.hoist(self.resolver)
            one, shape = (tree.Interval(ONE, ONE),), shape._replace(rolled=True)
            return self.body_of(choices.offered(self.resolver, node, Choosing.CHOOSE_DICE, dice, one, shape), YES)
        if node.function == "pick":
            rank = tree.Dice(ONE, terms.Apply(Function.MAX, (size, ONE)), at=node.at)
            up_to_it = terms.Apply(Function.BOTTOM, (dice, total_of(rank)))
            taken, shape = terms.Apply(Function.TOP, (up_to_it, ONE), at=node.at), shape._replace(rolled=True)
        else:
            taken = terms.Apply(Function.BOTTOM, (self._with_the_least_key(dice), ONE), at=node.at)
        return self.body_of(Resolved(taken, shape), compared(size, ">", ZERO))

    def _with_the_least_key(self, dice: tree.Node) -> tree.Node:
        if not self.node.key:
            return dice
        (keys, _), _ = self._each(dice, self.node.key, None)
        assert isinstance(keys, tree.Each)
        least = self.bindings.once(terms.Apply(Function.LOWEST, (keys,)))
        return replace(keys, body=tree.Name(keys.variable), test=compared(keys.body.copied(), "==", least))


@dataclass
class _OverTurns(_Generator):
    turns: list[LoopTurn]
    is_a_pool: bool  # whether the turns are those of dice or cards

    def result(self) -> Resolved:
        node, function = self.node, self.node.function
        self.deciding_shapes += [turn.value.shape._replace(members=None) for turn in self.turns]
        turns = [turn._replace(happens=self._passes(turn)) for turn in self.turns]
        if self.resolver.scope.is_of_a_cell and function in ("first", "pick"):  # a blow at a foe changes no friend
            turns = [turn for turn in turns if PossibleValues({}).of(turn.happens) != frozenset([0])] or turns[:1]
        if node.key and function != "first" and turns:
            self.on_turn(turns[0].value).amount(node.key)  # so that a slip in it is refused, where order is no matter
        if function in TAKING_ONE:
            return self._one_of(turns) if turns else self._one_of_none()
        if function in ("any", "all"):
            truths = [self.noted(self.on_turn(turn.value).truth(node.body)) for turn in turns]
            deciding = truths if function == "any" else map(tree.Not, truths)
            found = [all_hold(turn.happens, truth) for turn, truth in zip(turns, deciding, strict=True)]
            some = tree.Logic("or", tuple(found) or (NO,), at=node.at)
            return Resolved(
                some if function == "any" else tree.Not(some), number_from(self.deciding_shapes, yes_no=True)
            )
        return self._each(turns) if function == "each" else self._one_number(turns)

    def _passes(self, turn: LoopTurn) -> tree.Node:
        if not self.node.test:
            return turn.happens
        return all_hold(turn.happens, self.noted(self.on_turn(turn.value).truth(self.node.test)))

    def _each(self, turns: Sequence[LoopTurn]) -> Resolved:
        bodies = [self.on_turn(turn.value).value(self.node.body) for turn in turns]
        dice = []
        for turn, (body, shape) in zip(turns, bodies, strict=True):
            as_one_die = terms.Repeat(turn.happens, body, at=body.at)  # with its total, and all its symbols
            dice.append(as_one_die if shape.pool else where(turn.happens, body, NO_CARDS))
        results = either([body.shape for body in bodies] or [Shape(empty=True)])._replace(rerollable=False)
        pool = terms.Apply(Function.POOL, tuple(dice) or (NO_CARDS,), at=self.node.at)
        return Resolved(pool, pool_from(results, self.deciding_shapes))

    def _one_number(self, turns: Sequence[LoopTurn]) -> Resolved:
        function = self.node.function
        if function != "sum":
            turns = self._tested_once(turns)
        bodies = [self.on_turn(turn.value).amount(self.node.body) for turn in turns]
        amounts = [
            sources.where_amount(self.resolver, turn.happens, self.noted(body))
            for turn, body in zip(turns, bodies, strict=True)
        ]
        numbers, denominator = sources.numerators(amounts, self.bindings)
        if function == "sum" or not turns:
            number = added_up([*numbers, ZERO])
        else:
            number = self._extreme_of_passing(Function(function), numbers, turns)
        shape = number_from(self.deciding_shapes)._replace(percent=any(body.shape.percent for body in bodies))
        return Resolved(ratios.Ratio(number, denominator) if denominator else number, shape)

    def _tested_once(self, turns: Sequence[LoopTurn]) -> list[LoopTurn]:
        return [turn._replace(happens=self.bindings.once(turn.happens)) for turn in turns]

    def _extreme_of_passing(self, function: Function, numbers: list[tree.Node], turns: Sequence[LoopTurn]) -> tree.Node:
        """A turn that is skipped has the number 0. It is given the other extreme of them all, so it cannot win."""
        if any(turn.happens != YES for turn in turns):
            filler = self.bindings.once(_extreme(Function.MIN if function is Function.MAX else Function.MAX, numbers))
            numbers = [where(turn.happens, number, filler) for turn, number in zip(turns, numbers, strict=True)]
        return _extreme(function, numbers)

    def _one_of_none(self) -> Resolved:
        """An empty range or pool, or a team with no copies in this cell."""
        is_range = self.is_a_pool or isinstance(self.node.source, tree.Interval)
        if is_range and self.node.function == "choose":
            return self._chosen([LoopTurn(Resolved(NO, FIXED), NO)])
        if self.is_a_pool:
            return self.body_of(Resolved(NO_CARDS, Shape(pool=True, empty=True)), NO)
        return self.body_of(Resolved(NO, FIXED if is_range else Shape(members=frozenset([NOBODY]))), NO)

    def _one_of(self, turns: Sequence[LoopTurn]) -> Resolved:
        if self.node.function == "choose":
            if self.node.key:  # of options that are equally good, the first is taken
                turns = sources.in_order(self.resolver, self.node, self._tested_once(turns), self.bindings)
            return self._chosen(turns)
        turns = self._tested_once(turns)
        place = self.bindings.once(self._picked(turns) if self.node.function == "pick" else self._first(turns))
        is_sure = any(turn.happens == YES for turn in turns)
        is_found = YES if is_sure else compared(place, "<", tree.Number(len(turns)))
        term, shape = sources.turn_at(place, turns, may_be_none=not is_sure)
        if self.is_a_pool and self.node.gives_its_variable:  # no card is not a card that shows 0
            term, shape = where(is_found, term, NO_CARDS), shape._replace(pool=True)
        return self.body_of(Resolved(term, shape), is_found)

    def _first(self, turns: Sequence[LoopTurn]) -> tree.Node:
        """The place of the turn that `first` takes, counted from 0, or the place after the last if none passes."""
        wins = [turn.happens for turn in turns]
        if self.node.key:
            keys, rolled = sources.keys_of(self.resolver, self.node, turns, self.bindings)
            self.deciding_shapes.append(Shape(rolled=rolled))
            least = self.bindings.once(self._extreme_of_passing(Function.MIN, keys, turns))
            wins = [all_hold(passes, compared(key, "==", least)) for passes, key in zip(wins, keys, strict=True)]
        none = tree.Number(len(turns))
        return _extreme(Function.MIN, [where(won, tree.Number(place), none) for place, won in enumerate(wins)])

    def _picked(self, turns: Sequence[LoopTurn]) -> tree.Node:
        """The place of the turn that `pick` takes. A die with a side for each that passes says which it is."""
        so_far: list[tree.Node] = []  # how many pass, up to and including each
        for turn in turns:
            count = turn.happens if turn.copies == ONE else where(turn.happens, turn.copies)
            so_far.append(self.bindings.once(added_up([*so_far[-1:], count])))
        die = tree.Dice(ONE, terms.Apply(Function.MAX, (so_far[-1], ONE)), at=self.node.at)
        roll = self.bindings.once(total_of(die))
        self.deciding_shapes.append(Shape(rolled=True))
        return added_up([compared(count, "<", roll) for count in so_far])

    def _chosen(self, turns: Sequence[LoopTurn]) -> Resolved:
        """Each turn offers an interval: of its one number where it passes, and else of none."""
        resolver, intervals, passing = self.resolver, [], []
        for (number, _), happens, _ in turns:
            passing.append(happens if terms.rolls_nothing(happens) else self.bindings.once(happens))
            high = where(passing[-1], number, tree.operation(number, "-", ONE))
            intervals.append(tree.Interval(number, high, at=self.node.at))
        self.bindings.hoist(resolver)
        shape = either(turn.value.shape for turn in turns)._replace(rolled=True)
        may_be_nobody = shape.members is not None and YES not in passing
        if may_be_nobody:
            shape = shape._replace(members=(shape.members or frozenset()) | {NOBODY})
            resolver = resolver.where(tree.Logic("or", tuple(passing)))
        taken = choices.offered(resolver, self.node, Choosing.CHOOSE, None, tuple(intervals), shape)
        return self.body_of(taken, compared(taken.term, "!=", NO) if may_be_nobody else YES)
