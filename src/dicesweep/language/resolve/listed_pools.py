"""Resolves a pool that is written out, such as `{copper:7, estate:3}`, as a deck that holds just those cards."""

from dataclasses import replace

from dicesweep.common import limits
from dicesweep.language import faults, terms, tree
from dicesweep.language.faces import Face
from dicesweep.language.functions import Function
from dicesweep.language.resolve.dice import refuse_named_symbols
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.resolve.sources import ONE, ZERO, Bindings, LoopTurn, added_up, compared, numbers_between, where
from dicesweep.language.values.cards import NO_CARDS
from dicesweep.language.values.shapes import Resolved, Shape


def listed_pool(resolver: Resolver, node: tree.ListedPool) -> Resolved:
    bindings, copies = Bindings(resolver.scope), dict[Face, list[tree.Node]]()
    loose: list[tree.Node] = []  # cards whose numbers cannot be listed beforehand
    parts: list[Shape] = []
    for item in node.listed:
        refuse_named_symbols(resolver, item)
        count = resolver.number(item.copies)
        low = resolver.number(item.low or ZERO)
        high = resolver.number(item.high) if item.high else None
        parts += [count.shape, low.shape, *([high.shape] if high else [])]
        each = bindings.once(_within_limits(resolver, bindings.once(count.term), item))
        for (number, _), happens, _ in _numbers_of(resolver, item, low, high, bindings):
            if isinstance(number, tree.Number):
                copies.setdefault(Face(number.value, item.symbols), []).append(where(happens, each))
            elif item.symbols:
                raise resolver.error("a card with symbols needs a number that is known beforehand.", item)
            else:
                loose.append(terms.Repeat(where(happens, each), number, at=item.at))
    deck = terms.Deck(tuple(copies), tuple(map(added_up, copies.values())), whole=False, at=node.at)
    pools = [*([deck] if copies else []), *loose] or [replace(NO_CARDS, at=node.at)]
    shape = Shape(
        numberless=bool(node.listed) and all(item.low is None for item in node.listed),
        rolled=any(part.rolled for part in parts),
        pool=True,
        several=list(copies.values()) != [[ONE]] or bool(loose),  # it is anything but one copy of one card
        cards=True,
        empty=not node.listed,
    )
    return bindings.around(Resolved(terms.Apply(Function.POOL, tuple(pools)) if pools[1:] else pools[0], shape))


def _within_limits(resolver: Resolver, copies: tree.Node, item: tree.Listed) -> tree.Node:
    problem = f"a card's number of copies must be from 0 to {limits.CARDS:,}. Floor it, as in (max(0, n))."
    if not isinstance(copies, tree.Number):
        return terms.Lookup(copies, (terms.Row(0, limits.CARDS, copies),), terms.Refusal(problem), at=item.at)
    if not 0 <= copies.value <= limits.CARDS:
        raise resolver.error(faults.TOO_MANY_CARDS if copies.value > 0 else faults.NEGATIVE_COPIES, item)
    return copies


def _numbers_of(
    resolver: Resolver, item: tree.Listed, low: Resolved, high: Resolved | None, bindings: Bindings
) -> list[LoopTurn]:
    if high:
        return numbers_between(resolver, item, low, high, bindings)
    number = bindings.once(low.term)
    if isinstance(number, tree.Number) or not item.symbols or (values := resolver.scope.possible_sizes(number)) is None:
        return [LoopTurn(low._replace(term=number))]
    possible = map(tree.Number, sorted(values))
    return [LoopTurn(low._replace(term=value), compared(number, "==", value)) for value in possible]
