"""Turns resolved expressions into steps. Constants are folded, so a rule that can never work is refused unsolved."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TypeGuard, assert_never

from dicesweep.language import faults, terms, tree
from dicesweep.language.functions import Function
from dicesweep.language.statements import Let, Statement, Update
from dicesweep.solve.pools.base import Pool
from dicesweep.solve.pools.changes import Distinct, Minus, Within, Without
from dicesweep.solve.pools.questions import Best, FaceCount, LargestSet, LongestRun, PairsWon, SymbolTotal
from dicesweep.solve.pools.remakes import SetSizes
from dicesweep.solve.pools.sources import OpenModifier, OpenSpan, WeightedCoin
from dicesweep.solve.rolls.asking import Asker
from dicesweep.solve.rolls.builder import Builder, Risk
from dicesweep.solve.rolls.pool_maker import PoolMaker, Value
from dicesweep.solve.steps import (
    ABSOLUTE,
    BY_SYMBOL,
    GREATEST,
    LEAST,
    Calculate,
    Checked,
    Operand,
    Operator,
    Ranked,
    Refuse,
    State,
    steps_in,
)

_FEW_SIDES = 100


class Compiler:
    """Compiles named rolls in order. Every use of a name gets the same steps, so the name is rolled once."""

    def __init__(self, numbers: Mapping[str, int], state: Iterable[str] = ()) -> None:
        self.builder = Builder()
        self.asker = Asker(self.builder)
        self.pools = PoolMaker(self.builder, self.asker)
        self.names: dict[str, Value] = {**numbers, **{name: State((), self.builder.site, name) for name in state}}
        self.refusals_of: dict[str, list[Refuse]] = {}  # what must be ruled out wherever each entry is used
        self.refusals: dict[Refuse, None] = {}  # the same, for the expression now being compiled

    def define(self, statements: Iterable[Statement]) -> Compiler:
        """Carry out these statements, so that later expressions can use the names that they set."""
        for statement in statements:
            match statement:
                case Let(key, value):
                    with self.builder.at(0, value):
                        self.names[key] = self.value(value.root)
                    self.refusals_of[key] = self._take_refusals()
                case Update(changes, interchangeable):
                    self._store({name: self.result(value) for name, value in changes.items()})
                    self._store(self._sorted(interchangeable))
        return self

    def _store(self, numbers: Mapping[str, Operand]) -> None:
        self.names |= numbers
        self.refusals_of |= {name: [] for name in numbers}  # each result has ruled out its own
        for step in steps_in(numbers.values()):
            step.is_stored = True

    def _sorted(self, members: Sequence[Sequence[str]]) -> dict[str, Operand]:
        """The variables of like members, in order of their values, so that states which differ only in that are one."""
        inputs = [self.pools.as_number(self.names[name]) for fields in members for name in fields]
        return {
            name: self.builder.computed(Ranked, inputs, len(fields), rank, column)
            for rank, fields in enumerate(members)
            for column, name in enumerate(fields)
        }

    def result(self, expression: tree.Expression) -> Operand:
        """The step for an expression's number, which also refuses whatever can go wrong on the way to it."""
        with self.builder.at(0, expression):
            return self.checked(self.number(expression.root))

    def first_that_holds(self, tests: Sequence[tree.Expression], otherwise: int) -> Operand:
        """The position of the first test that holds. Each test guards the later ones."""
        truths = []
        with ExitStack() as guards:
            for test in tests:
                guards.enter_context(self.builder.at(0, test))
                truths.append(self.truth(test.root))
                guards.enter_context(self.builder.where(self.builder.test(truths[-1], "==", 0)))
        return self.checked(self.builder.place_of_first(truths, otherwise))

    def checked(self, number: Operand) -> Operand:
        refusals = self._take_refusals()
        return Checked((*refusals, number), self.builder.site) if refusals else number

    def _take_refusals(self) -> list[Refuse]:
        refusals = [*self.refusals, *map(_refusal, self.builder.risks)]
        self.refusals, self.builder.risks = {}, []
        return refusals

    def number(self, node: tree.Node) -> Operand:
        value = self.value(node)
        if not isinstance(value, Pool):
            return value
        with self.builder.at(node.at):
            return self.pools.as_number(value)

    def pool(self, node: tree.Node) -> Pool:
        return self.pools.as_pool(self.value(node))

    def truth(self, node: tree.Node) -> Operand:
        number = self.number(node)
        is_truth = isinstance(node, tree.Comparison | tree.Logic | tree.Not)
        if is_truth or (isinstance(number, Calculate) and number.operator.is_test):
            return number
        return self.builder.test(number, "!=", 0)

    def value(self, node: tree.Node) -> Value:
        match node:
            case tree.Number(number):
                return number
            case tree.Name(name):
                self.refusals.update(dict.fromkeys(self.refusals_of.get(name, ())))
                return self.names[name]
        outer = self.builder.site
        self.builder.site = outer._replace(at=node.at)
        value = self._value(terms.as_term(node))
        self.builder.site = outer
        return value

    def _value(self, term: terms.Term) -> Value:
        builder, pools = self.builder, self.pools
        match term:
            case tree.Number() | tree.Name():
                return self.value(term)
            case tree.Arithmetic():
                return self._arithmetic(term)
            case tree.Comparison():
                return self._comparison(term)
            case tree.Logic():
                return self._logic(term)
            case tree.Not(operand):
                return builder.test(self.number(operand), "==", 0)
            case tree.Conditional(condition, yes, no):
                return self._one_of(self.truth(condition), [no, yes], order=(1, 0))
            case tree.Dice():
                return self._dice(term)
            case tree.Each():
                return pools.each(self.pool(term.pool), partial(self._each_body, term))
            case terms.Quoted(inner, source):
                with builder.at(0, source):
                    return self.value(inner)
            case terms.Bind():
                return self._bind(term)
            case terms.Apply():
                return self._apply(term)
            case terms.SymbolCount(pool, symbol):
                return self.asker.ask(SymbolTotal((self.pool(pool),), symbol))
            case terms.Passing(pool, tests):
                dice = self.pool(pool)
                return builder.pool(Within, [dice], tuple((test.symbol, self.number(test.operand)) for test in tests))
            case terms.Reroll(pool, chosen):
                return pools.rerolled(self.pool(pool), self.pool(chosen))
            case terms.Repeat(count, body):
                return pools.repeated(self.number(count), partial(self.value, body))
            case terms.Chance(numerator, denominator):
                return self._toss(self.number(numerator), self.number(denominator), wins_on_heads=True)
            case terms.Lookup():
                return self._lookup(term)
            case terms.Deck(faces, copies, whole):
                return pools.deck(faces, tuple(map(self.number, copies)), whole)
            case terms.Draw(count, cards):
                return pools.drawn(self.pool(cards), self.number(count))
            case terms.Left(cards, drawn):
                return builder.pool(Minus, [self.pool(cards), self.pool(drawn)])
            case terms.Copies(cards, face):
                return self.asker.ask(FaceCount((self.pool(cards),), face))
            case terms.Choose():
                raise TypeError("a roll is cut at its choices, by `RollWithChoices`")
        assert_never(term)

    def _arithmetic(self, term: tree.Arithmetic) -> Operand:
        builder, result = self.builder, self.number(term.first)
        if term.rest[0].symbol in "+-":
            numbers = [(link.symbol, self.number(link.operand)) for link in term.rest]
            with builder.at(term.rest[0].at):
                added = [result, *(number for symbol, number in numbers if symbol == "+")]
                return builder.sum(added, [number for symbol, number in numbers if symbol == "-"])
        for link in term.rest:
            operand = self.number(link.operand)
            with builder.at(link.at):
                if link.symbol != "*":
                    builder.refuse_if(builder.test(operand, "==", 0), faults.DIVISION)
                result = builder.calculate(BY_SYMBOL[link.symbol], result, operand)
        return result

    def _comparison(self, term: tree.Comparison) -> Operand:
        if len(term.rest) == 1:
            symbol, second = term.rest[0].symbol, term.rest[0].operand
            if _is_a_large_die(term.first):
                return self._large_die_passes(term.first, symbol, second)
            if _is_a_large_die(second):
                return self._large_die_passes(second, tree.MIRRORED[symbol], term.first)
        left, truths = self.number(term.first), list[Operand]()
        for link in term.rest:
            with self.builder.where(self.builder.all_of(truths)):
                right = self.number(link.operand)
            truths.append(self.builder.test(left, link.symbol, right))
            left = right
        return self.builder.all_of(truths)

    def _large_die_passes(self, die: tree.Dice, symbol: str, bound: tree.Node) -> Operand:
        """A die that is only compared is a weighted coin, so `d1000000 <= x` costs no more than `d2 <= x`."""
        builder, sides, target = self.builder, self.number(die.sides), self.number(bound)
        with builder.at(die.at):
            builder.refuse_if(builder.test(sides, "<", 1), faults.NO_SIDES)
        if symbol in ("==", "!="):
            heads = builder.all_of([builder.test(target, ">=", 1), builder.test(target, "<=", sides)])
        elif symbol in ("<=", ">"):
            heads = target
        else:
            heads = builder.sum([builder.calculate(GREATEST, target, 1)], [1])
        return self._toss(heads, sides, wins_on_heads=symbol in ("==", "<=", "<"))

    def _toss(self, heads: Operand, sides: Operand, *, wins_on_heads: bool) -> Operand:
        """A test of a coin that comes up heads with the chance `heads / sides`."""
        coin = WeightedCoin(heads, sides, depth=self.builder.depth)
        return self.builder.test(self.pools.size(coin), "==", int(wins_on_heads))

    def _logic(self, term: tree.Logic) -> Operand:
        builder, truths = self.builder, []
        with ExitStack() as guards:
            for operand in term.operands:
                truths.append(self.truth(operand))
                goes_on = truths[-1] if term.word == "and" else builder.test(truths[-1], "==", 0)
                if goes_on == 0:
                    break
                guards.enter_context(builder.where(goes_on))
        return builder.all_of(truths) if term.word == "and" else builder.any_of(truths)

    def _one_of(self, which: Operand, options: Sequence[tree.Node | Operand], order: Iterable[int]) -> Value:
        """The option at the place `which`. They are compiled in the order written, as equal dice rank by that."""
        values = {}
        for place in [which] if isinstance(which, int) else order:
            with self.builder.where(self.builder.test(which, "==", place)):
                values[place] = self.value(option) if isinstance(option := options[place], tree.Node) else option
        if isinstance(which, int):
            return values[which]
        return self.pools.one_of(which, [values[place] for place in range(len(options))])

    def _lookup(self, term: terms.Lookup) -> Value:
        builder, key, index = self.builder, self.number(term.key), term.index
        if term.if_none != terms.EVERY_ROW_IS_THERE:
            has_no_row = builder.calculate(Operator(index.has_no_row, is_test=True), key)
            builder.refuse_if(has_no_row, term.if_none.format, key)
        which = builder.calculate(Operator(index.result), key) if len(index.results) > 1 else 0
        number = builder.calculate(Operator(index.number), key)
        return self._one_of(which, [result or number for result in index.results], range(len(index.results)))

    def _bind(self, term: terms.Bind) -> Value:
        outer = self.names, self.refusals_of
        self.names, self.refusals_of = dict(self.names), dict(self.refusals_of)
        for binding in term.bindings:
            self.names[binding.name] = self.value(binding.term)
            self.refusals_of.pop(binding.name, None)
        value = self.value(term.body)
        self.names, self.refusals_of = outer
        return value

    def _each_body(self, term: tree.Each, die: Pool) -> tuple[Operand, Value | None]:
        outer, self.names = self.names, self.names | {term.variable: die}
        kept = self.truth(term.test) if term.test else 1
        with self.builder.where(kept):
            value = None if term.only_filters else self.value(term.body)
        self.names = outer  # or a later choice would carry the variable along, as if it were a roll
        return kept, value

    def _dice(self, term: tree.Dice) -> Pool:
        size = self.number(term.count)
        faces = (
            tuple(map(self._span, term.sides.listed)) if isinstance(term.sides, tree.Faces) else self.number(term.sides)
        )
        reroll, explode = (
            OpenModifier(rule.kind, rule.symbol, self.number(rule.bound) if rule.bound else None) if rule else None
            for rule in (term.reroll, term.explode)
        )
        pool: Pool = self.pools.rolled(size, faces, reroll, explode)
        for keep in term.keeps:
            pool = self._window(pool, keep.count, keeps=keep.kind[0] == "k", highest=keep.kind[1] == "h")
        return pool

    def _span(self, item: tree.Listed) -> OpenSpan:
        low = self.number(item.low) if item.low else 0
        return OpenSpan(low, self.number(item.high) if item.high else low, item.symbols, self.number(item.copies))

    def _window(self, pool: Pool, count: tree.Node, *, keeps: bool, highest: bool) -> Pool:
        number = self.number(count)
        self.builder.refuse_if(self.builder.test(number, "<", 0), faults.NEGATIVE_KEEP)
        return self.pools.window(pool, number, keeps=keeps, highest=highest)

    def _apply(self, term: terms.Apply) -> Value:
        builder, pools, ask = self.builder, self.pools, self.asker.ask
        function, (first, *rest) = term.function, term.arguments
        match function:
            case Function.MIN | Function.MAX:
                return builder.fold(LEAST if function is Function.MIN else GREATEST, map(self.number, term.arguments))
            case Function.ABS:
                return builder.calculate(ABSOLUTE, self.number(first))
            case Function.POOL:
                return pools.joined([self.value(argument) for argument in term.arguments])
            case Function.HIGHEST | Function.LOWEST:
                pool, highest = self.pool(first), function is Function.HIGHEST
                if not rest or rest[0] == tree.Number(1):
                    return ask(Best((pool,), highest))
                return pools.as_number(self._window(pool, rest[0], keeps=True, highest=highest))
            case Function.NTH:
                pool, rank = self.pool(first), self.number(rest[0])
                builder.refuse_if(builder.test(rank, "<", 1), faults.NO_RANK)
                return ask(Best((pools.window(pool, builder.sum([rank], [1]), keeps=False, highest=True),), True))
            case Function.TOP | Function.BOTTOM:
                return self._window(self.pool(first), rest[0], keeps=True, highest=function is Function.TOP)
            case Function.SIZE:
                return pools.size(self.pool(first))
            case Function.MATCHES:
                return ask(LargestSet((self.pool(first),), term.by_symbols))
            case Function.RUN:
                return ask(LongestRun((self.pool(first),)))
            case Function.SETS:
                return builder.pool(SetSizes, [self.pool(first)], term.by_symbols)
            case Function.FACES:
                return builder.pool(Distinct, [pools.joined([*map(self.value, term.arguments)])], term.by_symbols)
            case Function.WITHOUT:
                return builder.pool(Without, [self.pool(first), self.pool(rest[0])], term.by_symbols)
            case Function.BEATS:
                return ask(PairsWon((self.pool(first), self.pool(rest[0]))))
        assert_never(function)


def _is_a_large_die(node: tree.Node) -> TypeGuard[tree.Dice]:
    """Whether this is one plain die whose sides are many, or are still to be worked out."""
    if not isinstance(node, tree.Dice) or isinstance(node.sides, tree.Faces):
        return False
    is_small = isinstance(node.sides, tree.Number) and node.sides.value <= _FEW_SIDES
    return not is_small and node == tree.Dice(tree.Number(1), node.sides)


def _refusal(risk: Risk) -> Refuse:
    if isinstance(risk.happens, int) and isinstance(risk.about, int):
        raise risk.site.error(risk.explain(risk.about))
    return Refuse((risk.happens, risk.about), risk.site, risk.explain)
