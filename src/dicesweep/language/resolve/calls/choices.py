"""Resolves `choose`, `choose_dice` and `choose_reroll`. Each becomes an entry of its own, as a draw does."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from dicesweep.language import terms, tree
from dicesweep.language.functions import Choosing
from dicesweep.language.resolve.calls import misused
from dicesweep.language.resolve.resolver import LetEntry, Resolver
from dicesweep.language.values.holdings import ValueKind, kind_of
from dicesweep.language.values.shapes import FIXED, Resolved, Shape, either, pool_from

OFFERED = "offered"  # the name of a pool that is rolled within its choice
_OPTIONS_ROLL_NOTHING = (
    "the options of a choice roll no dice. Name the roll above it to let the player see it, or roll it below to keep "
    "it unseen."
)
_TEST_ROLLS_NOTHING = "who chooses cannot be rolled here. Name the roll above the choice, and test that name."


def choice(resolver: Resolver, way: Choosing, call: tree.Call) -> Resolved:
    entry_that_holds(resolver, call)
    if way is Choosing.CHOOSE:
        pool, (intervals, shape) = None, _options(resolver, call)
    else:
        pool, shape = _dice_on_offer(resolver, way, call.arguments[0])
        intervals = tuple(_how_many(resolver, way, count) for count in call.arguments[1:])
    return offered(resolver, call, way, pool, intervals, shape)


def _options(resolver: Resolver, call: tree.Call) -> tuple[tuple[tree.Interval, ...], Shape]:
    """Those of `choose`, and the shape of the one that is taken. They are all numbers, words, rows or members."""
    first = call.arguments[0]
    given = Resolved(first, FIXED) if isinstance(first, tree.Interval) else _unrolled(resolver, first, resolver.held)
    if kind_of(given.shape) is not ValueKind.NUMBER and not resolver.counts_as_its_label(given):
        options = [given, *(_unrolled(resolver, option, resolver.held) for option in call.arguments[1:])]
        for option, node in zip(options, call.arguments, strict=True):
            if kind_of(option.shape) is not kind_of(given.shape) and not option.shape.unknown:
                raise resolver.error(f"the first option is {kind_of(given.shape).value}, so this must be too.", node)
        intervals = tuple(tree.Interval(term, term, at=term.at) for term, _ in options)
        return intervals, either(shape for _, shape in options)._replace(rolled=True)
    if resolver.scope.has_lines and not call.arguments[1:] and given.shape.several:
        fix = f"For one of its cards or dice, write choose(x for x in {resolver.expression.text_of(first)})."
        raise resolver.error(f"this has just one option: the pool's total. {fix}", call)
    numbers = [_interval(resolver, option) for option in call.arguments]
    return tuple(option for option, _ in numbers), Shape(yes_no=all(yes_no for _, yes_no in numbers), rolled=True)


def offered(
    resolver: Resolver,
    call: tree.Node,
    way: Choosing,
    pool: tree.Name | None,
    intervals: tuple[tree.Interval, ...],
    shape: Shape,
) -> Resolved:
    """Put the choice to the player, wherever the resolver's guard holds."""
    entry = entry_that_holds(resolver, call)
    is_made, is_theirs = resolver.guard or tree.Number(1), _is_theirs(resolver, entry)
    spelling = resolver.scope.spelling(shape)
    term = terms.Choose(way, entry.name, pool, intervals, is_made, is_theirs, shape.yes_no, spelling, at=call.at)
    return Resolved(resolver.hoisted("choice", term, shape), shape)


def entry_that_holds(resolver: Resolver, call: tree.Node) -> LetEntry:
    is_in_lines = resolver.scope.has_lines
    if resolver.inside:
        fix = "Make it an entry of `let`. To choose anew each time, use a chain."
        fix = "Give it a line of its own in `round`, in a loop if need be." if is_in_lines else fix
        raise resolver.error(f"a choice cannot be made inside {resolver.inside}. {fix}", call)
    if not resolver.entry or not any(call is branch for branch in tree.ways_of(resolver.expression.root)):
        if is_in_lines:
            problem = "a choice must be the whole right side of a line, or a branch of its `if`."
            raise resolver.error(f"{problem} Name it first, as in `hold = choose(no, yes)`, and use that name.", call)
        fix = "Give it a name there, as in `hold: choose(no, yes)`, and use that name here."
        raise resolver.error(f"a choice must be a whole entry of `let`, or a branch of its `if`. {fix}", call)
    return resolver.entry


def _unrolled(
    resolver: Resolver, node: tree.Node, read: Callable[[tree.Node], Resolved], problem: str = _OPTIONS_ROLL_NOTHING
) -> Resolved:
    entries = len(resolver.scope.entries)
    value = read(node)
    draws = len(resolver.scope.entries) > entries
    if draws or not terms.rolls_nothing(value.term):
        raise resolver.error(problem, node)
    return value


def _interval(resolver: Resolver, node: tree.Node) -> tuple[tree.Interval, bool]:
    """The numbers that an option stands for, and whether it is yes or no."""
    ends = [node.low, node.high] if isinstance(node, tree.Interval) else [node]
    numbers = [_unrolled(resolver, end, resolver.number) for end in ends]
    return tree.Interval(numbers[0].term, numbers[-1].term, at=node.at), all(end.shape.yes_no for end in numbers)


def _how_many(resolver: Resolver, way: Choosing, node: tree.Node) -> tree.Interval:
    interval, _ = _interval(resolver, node)
    at_most = way is Choosing.CHOOSE_REROLL and not isinstance(node, tree.Interval)
    return replace(interval, low=tree.Number(0)) if at_most else interval


def _dice_on_offer(resolver: Resolver, way: Choosing, node: tree.Node) -> tuple[tree.Name, Shape]:
    """The pool by name, and the shape of what the choice makes of it."""
    pool, shape = resolver.value(node)
    resolver.need_pool(way, shape, node)
    if way is Choosing.CHOOSE_REROLL and not shape.rerollable:
        raise resolver.error(misused.ONLY_DICE_ROLL_AGAIN, node)
    name = pool if isinstance(pool, tree.Name) else resolver.hoisted(OFFERED, resolver.where_taken(pool), shape)
    result = pool_from(shape._replace(rolled=True))
    return name, result._replace(several=shape.several, unranked=shape.unranked)


def _is_theirs(resolver: Resolver, entry: LetEntry) -> tree.Node:
    if not (test := entry.opponent):
        return tree.Number(0)
    resolver = replace(resolver, expression=test, entry=None)
    term, _ = _unrolled(resolver, test.root, resolver.number, _TEST_ROLLS_NOTHING)
    return terms.Quoted(term, test)
