"""Resolves a dice term, such as `(n)d6!kh2` or `2d{hit, miss:2}`."""

from dataclasses import replace

from dicesweep.common.errors import quote
from dicesweep.language import terms, tree
from dicesweep.language.functions import Function
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.values.shapes import Resolved, Shape, number_from


def dice(resolver: Resolver, node: tree.Dice) -> Resolved:
    def setting(part: tree.Node) -> tree.Node:
        return resolver.number(part).term

    def with_bound(trigger: tree.Trigger | None) -> tree.Trigger | None:
        return replace(trigger, bound=setting(trigger.bound)) if trigger and trigger.bound else trigger

    count = setting(node.count)
    sides = _faces(resolver, node.sides) if isinstance(node.sides, tree.Faces) else setting(node.sides)
    reroll, explode = with_bound(node.reroll), with_bound(node.explode)
    keeps = tuple(replace(keep, count=setting(keep.count)) for keep in node.keeps)
    rolled = tree.Dice(count, sides, reroll, explode, keeps, at=node.at, span=node.span)
    faces = sides.listed if isinstance(sides, tree.Faces) else ()
    shape = Shape(
        numberless=bool(faces) and all(item.low is None for item in faces),
        rolled=True,
        pool=True,
        several=not node.is_one_die,
        unranked=explode is not None and explode.kind == "!",
        rerollable=True,
    )
    if reroll or explode or keeps or node.successes:
        resolver.need_numbers(shape, node)
    if explode and explode.kind == "!!" and any(item.symbols for item in faces):
        raise resolver.error("!! adds up numbers, and would lose these symbols. Explode with a single !.", explode)
    if not node.successes or not node.successes.bound:
        return Resolved(rolled, shape)
    test = tree.Operation(node.successes.symbol, setting(node.successes.bound))
    return Resolved(terms.Apply(Function.SIZE, (terms.Passing(rolled, (test,)),), at=node.at), number_from([shape]))


def _faces(resolver: Resolver, node: tree.Faces) -> tree.Faces:
    return replace(node, listed=tuple(_listed_face(resolver, item) for item in node.listed))


def _listed_face(resolver: Resolver, item: tree.Listed) -> tree.Listed:
    def unrolled(part: tree.Node) -> tree.Node:
        term, shape = resolver.number(part)
        if shape.rolled:
            fix = "Use numbers and the axes. To choose between dice by a roll, write `a if ... else b`."
            raise resolver.error(f"a face, or its number of copies, cannot be rolled. {fix}", part)
        return term

    refuse_named_symbols(resolver, item)
    low, high = (end and unrolled(end) for end in (item.low, item.high))
    return replace(item, low=low, high=high, copies=unrolled(item.copies))


def refuse_named_symbols(resolver: Resolver, item: tree.Listed) -> None:
    for symbol in sorted(set(item.symbols) & resolver.names.keys()):
        problem = f"{quote(symbol)} is a name, so it cannot also be a symbol."
        resolver.note(f"{problem} Write ({symbol}) for its value, or rename one of them.", item)
