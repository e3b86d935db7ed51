"""Reads the test of `count`, `only` or `reroll`: whose dice it is about, and what it asks of each.

Within the test, the pool stands for one die wherever a number is needed, so `count(p == 1 or abs(p - 4) <= 1)` looks
at each die twice. It is still the whole pool where a pool is needed, as in `size(p)`. And where the pool stands alone
on one side of a comparison, the other side is a bound for all its dice: in `p >= p / size(p)`, that is their mean.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from dicesweep.language import terms, tree
from dicesweep.language.functions import SIGNATURES, Form, Function, Takes
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.values.cards import bare
from dicesweep.language.values.shapes import Shape, pool_from

_WRITE_EACH = "Write each(x for x in p if ...), in which x is one die and p is the whole pool."


class Tested(NamedTuple):
    bindings: list[terms.Binding]  # the bounds, which are rolled once for all the dice
    pool: tree.Node
    passing: Callable[[tree.Node], tree.Node]  # the dice of a pool that pass
    shape: Shape  # of those dice


class _Use(Enum):
    NUMBER = auto()
    SYMBOLS = auto()
    POOL = auto()


def tested(resolver: Resolver, form: Form, call: tree.Call) -> Tested:
    test, whole = resolver.value(call.arguments[0])
    if (pool := next(_subjects(resolver, form, test), None)) is None:
        if isinstance(test, tree.Comparison) and _is_short(test):
            pool = test.operands[_tested_position(resolver, form, test)]
        else:
            raise resolver.error(f"{form} is written like this: {SIGNATURES[form].usage}. {_WRITE_EACH}", call)
    shape = pool_from(resolver.shape_of(pool), [whole])
    rewriter = _ForOneDie(resolver, form, pool, resolver.scope.new_key("die"))
    if isinstance(test, tree.Comparison) and (position := rewriter.position_of_pool(test)) is not None:
        bounds = [(symbol, test.operands[i]) for symbol, i in test.tests_on(position)]
        if not any(_Use.SYMBOLS in rewriter.uses_in(bound) for _, bound in bounds):
            tests = tuple(tree.Operation(symbol, rewriter.doubt_if_total(bound)) for symbol, bound in bounds)
            return Tested([], pool, lambda dice: terms.Passing(dice, tests, at=call.at), shape)
    die, per_die = rewriter.die, rewriter.rewritten(test)
    return Tested(
        rewriter.bindings, pool, lambda dice: tree.Each(dice, die, tree.Name(die), per_die, at=call.at), shape
    )


def _is_named(pool: tree.Node) -> bool:
    """Whether it is the same dice each time that it is written."""
    return isinstance(pool, tree.Name) or isinstance(bare(pool), terms.Deck)


def _is_short(test: tree.Comparison) -> bool:
    return len(test.rest) <= 2


def _symbol_counts(term: tree.Node) -> list[terms.SymbolCount]:
    if isinstance(term, terms.SymbolCount):
        return [term]
    if isinstance(term, tree.Linked | tree.Operation | tree.Logic | tree.Not):
        return [found for part in term.children() for found in _symbol_counts(part)]
    return []


def _dice_of(operand: tree.Node) -> tree.Node:
    """The pool whose symbols an operand counts, or else the operand itself."""
    return next((found.pool for found in _symbol_counts(operand)), operand)


def _tested_position(resolver: Resolver, form: Form, test: tree.Comparison) -> int:
    """The middle of three operands, or else the first that is a pool."""
    shapes = [resolver.shape_of(_dice_of(operand)) for operand in test.operands]
    position = 1 if len(shapes) == 3 or (shapes[1].pool and not shapes[0].pool) else 0
    resolver.need_pool(form, shapes[position], test.operands[position])
    if len(shapes) == 2 and shapes[0].pool and not shapes[0].several and shapes[1].several:
        # The left side is the one tested, but one die set against a pool is far more likely the bound.
        symbol = test.rest[0].symbol
        fixes = f"{form}(p {tree.MIRRORED[symbol]} die) to test its dice, or die {symbol} p to compare totals"
        raise resolver.error(f"one die against a pool has two readings. Write {fixes}.", test)
    return position


def _may_be_pool(shape: Shape) -> bool:
    """A definition is first checked with no call. Its arguments' shapes are then unknown, and only `rerollable`."""
    return shape.pool or shape.rerollable


def _subjects(resolver: Resolver, form: Form, test: tree.Node) -> Iterator[tree.Node]:
    """The pools that a test looks into, in the order written."""
    if isinstance(test, tree.Logic | tree.Not):
        for operand in test.children():
            yield from _subjects(resolver, form, operand)
    elif isinstance(test, tree.Comparison) and _is_short(test):
        if _symbol_counts(test) or any(_may_be_pool(resolver.shape_of(operand)) for operand in test.operands):
            yield _dice_of(test.operands[_tested_position(resolver, form, test)])
    else:
        yield from (found.pool for found in _symbol_counts(test))


def _uses(term: tree.Node, pool: tree.Node, use: _Use = _Use.NUMBER) -> set[_Use]:
    """The ways in which a term uses the pool, given how the term itself is used."""
    if term == pool:
        return {use}
    if isinstance(term, terms.Bind):
        return _uses_through_names(term, pool, use)
    return {found for part, own_use in _parts(term, use) for found in _uses(part, pool, own_use)}


def _uses_through_names(call: terms.Bind, pool: tree.Node, use: _Use) -> set[_Use]:
    """A definition uses its argument as its body uses the parameter. A name that `repeat` rolls afresh is another."""
    if not pool.free_names() <= call.free_names():
        return set()
    first, *later = call.bindings
    rest = terms.bound(later, call.body)
    found = set() if tree.Name(first.name) == pool else _uses(rest, pool, use)
    if any(part == pool for part in first.term.walk()):
        is_passed_on = _uses(first.term, pool, _Use.NUMBER) != _uses(first.term, pool, _Use.POOL)
        for own_use in _uses(rest, tree.Name(first.name), use) if is_passed_on else [_Use.NUMBER]:
            found |= _uses(first.term, pool, own_use)
    return found


def _parts(term: tree.Node, use: _Use) -> list[tuple[tree.Node, _Use]]:
    """A term's parts, each with how it is used."""
    match term:
        case terms.Quoted() | terms.Row():
            return [(term.term, use)]
        case tree.Conditional():
            return [(term.condition, _Use.NUMBER), (term.yes, use), (term.no, use)]
        case terms.Lookup():
            return [(term.key, _Use.NUMBER), *((row, use) for row in term.rows)]
        case terms.SymbolCount():
            return [(term.pool, _Use.SYMBOLS if isinstance(term.pool, tree.Name | tree.Dice) else _Use.POOL)]
        case terms.Apply():
            takes = SIGNATURES[term.function].taken_at
            return [
                (argument, _Use.NUMBER if takes(place) is Takes.NUMBER else _Use.POOL)
                for place, argument in enumerate(term.arguments)
            ]
        case terms.Passing() | tree.Each():
            return [(part, _Use.POOL if part is term.pool else _Use.NUMBER) for part in term.children()]
        case terms.Reroll():
            return [(part, _Use.POOL) for part in term.children()]
    return [(part, _Use.NUMBER) for part in term.children()]


@dataclass
class _ForOneDie:
    """Rewrites a test with one die in place of the pool. Whatever else it rolls is moved out, into `bindings`."""

    resolver: Resolver
    form: Form
    pool: tree.Node
    die: str
    bindings: list[terms.Binding] = field(default_factory=list)

    def uses_in(self, term: tree.Node) -> set[_Use]:
        """Dice that are written out again are other dice, so only a named pool can have more uses."""
        return _uses(term, self.pool) if _is_named(self.pool) else set()

    def position_of_pool(self, test: tree.Comparison) -> int | None:
        """Where the pool stands alone in a comparison, as the side that is tested."""
        if not _is_short(test):
            return None
        places = [1] if len(test.rest) == 2 else [0, 1]
        return next((place for place in places if test.operands[place] == self.pool), None)

    def doubt_if_total(self, bound: tree.Node) -> tree.Node:
        if _Use.NUMBER in self.uses_in(bound):
            self.resolver.doubt(
                f"this {self.form} has its pool on both sides of a comparison. Alone on one side it is each die, and "
                f"on the other it is the total. {_WRITE_EACH}"
            )
        return bound

    def rewritten(self, term: tree.Node, is_bound: bool = False) -> tree.Node:
        """In a bound the pool is its total, though its symbols are still those of each die."""
        if isinstance(term, terms.SymbolCount) and self._is_the_pool(term.pool):
            return replace(term, pool=tree.Name(self.die, at=term.at))
        if not is_bound and self._is_the_pool(term):
            return tree.Name(self.die, at=term.at)
        match term:
            case tree.Number() | tree.Name():
                return term
            case tree.Comparison() if not is_bound and (position := self.position_of_pool(term)) is not None:
                return term.with_operands([
                    self.rewritten(side) if place == position else self.rewritten(self.doubt_if_total(side), True)
                    for place, side in enumerate(term.operands)
                ])  # fmt: skip
            case tree.Linked():
                return term.with_operands([self.rewritten(operand, is_bound) for operand in term.operands])
            case tree.Logic():
                return replace(term, operands=tuple(self.rewritten(operand, is_bound) for operand in term.operands))
            case tree.Not():
                return replace(term, operand=self.rewritten(term.operand, is_bound))
        about_one_die = {_Use.SYMBOLS} if is_bound else {_Use.SYMBOLS, _Use.NUMBER}
        return self._inside(term, is_bound) if self.uses_in(term) & about_one_die else self._once(term)

    def _inside(self, term: tree.Node, is_bound: bool) -> tree.Node:
        """Rewrites a call or an `if` that looks at the die."""
        match term:
            case terms.Quoted():
                return replace(term, term=self.rewritten(term.term, is_bound))
            case tree.Conditional(condition, yes, no):
                return tree.Conditional(*(self.rewritten(part, is_bound) for part in (condition, yes, no)), at=term.at)
            case terms.Apply(Function.MIN | Function.MAX | Function.ABS):
                return replace(term, arguments=tuple(self.rewritten(part, is_bound) for part in term.arguments))
            case terms.Lookup():
                return replace(term, key=self.rewritten(term.key, is_bound))
            case terms.Bind(body=terms.Quoted()):  # a call of a definition
                return self._call(term, is_bound)
        return self._as_the_whole_pool(term)

    def _call(self, call: terms.Bind, is_bound: bool) -> tree.Node:
        arguments = []
        for binding in call.bindings:
            is_about_the_die = bool(self.uses_in(binding.term) - {_Use.POOL})
            if is_about_the_die and _Use.POOL in _uses(call.body, tree.Name(binding.name)):
                return self._as_the_whole_pool(call)
            argument = self.rewritten(binding.term, is_bound) if is_about_the_die else self._once(binding.term)
            arguments.append(replace(binding, term=argument))
        return replace(call, bindings=tuple(arguments))

    def _as_the_whole_pool(self, term: tree.Node) -> tree.Node:
        self.resolver.doubt(
            f"this {self.form} hands its pool to something that works on whole pools, so there it is the total, and "
            f"not each die. {_WRITE_EACH}"
        )
        return self._once(term)

    def _once(self, term: tree.Node) -> tree.Node:
        self.bindings.append(terms.Binding(self.resolver.scope.new_key("bound"), term))
        return tree.Name(self.bindings[-1].name, at=term.at)

    def _is_the_pool(self, term: tree.Node) -> bool:
        if term == self.pool and term is not self.pool and not _is_named(term):
            problem = "dice written twice are rolled twice. Name them under `let`, and test that name."
            raise self.resolver.error(problem, term)
        return term == self.pool
