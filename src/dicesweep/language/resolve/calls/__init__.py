"""Resolves calls: of the notation's functions, by their signatures; of the study's own definitions; and of sheets.

Start at `call`, below. A function that needs more than its signature has a file of its own.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from dicesweep.language import terms, tree
from dicesweep.language.functions import BY_NAME, SIGNATURES, Choosing, Form, Function, Gives, Takes
from dicesweep.language.resolve import members
from dicesweep.language.resolve.calls import choices, defined, die_tests, draws, fractions, keys, misused
from dicesweep.language.resolve.definitions import LookupTable, UserFunction
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.resolve.scope import Known, RepeatCall
from dicesweep.language.values import ratios
from dicesweep.language.values.shapes import Resolved, either, number_from, pool_from


def call(resolver: Resolver, node: tree.Call) -> Resolved:
    match resolver.definitions.get(node.function):
        case UserFunction() as own:
            return defined.function(resolver, node, own)
        case LookupTable() as table:
            return defined.table(resolver, node, table)
    if node.function in resolver.scope.roster.teams:
        return members.member_named(resolver, node)
    if sheet := resolver.scope.sheets.by_name.get(node.function):
        return keys.row_of(resolver, node, sheet)
    if (function := BY_NAME.get(node.function)) is None:
        return resolver.note(misused.no_such_function(resolver, node), node)
    if not SIGNATURES[function].accepts(len(node.arguments)):
        raise resolver.error(misused.wrong_arguments(function, node), node)
    if isinstance(function, Choosing):
        return choices.choice(resolver, function, node)
    return _apply(resolver, function, node) if isinstance(function, Function) else _form(resolver, function, node)


def _apply(resolver: Resolver, function: Function, node: tree.Call) -> Resolved:
    signature = SIGNATURES[function]
    if function in (Function.MIN, Function.MAX, Function.ABS):
        return _of_amounts(resolver, function, node)
    arguments = [_argument(resolver, function, signature.taken_at(i), item) for i, item in enumerate(node.arguments)]
    shapes = [argument.shape for argument in arguments]
    if function in (Function.HIGHEST, Function.LOWEST) and shapes[1:] and shapes[1].pool:
        raise resolver.error(misused.two_pools(function), node.arguments[1])
    dice = either(shapes)
    given = tuple(argument.term for argument in arguments)
    term = terms.Apply(function, given, dice.numberless, at=node.at, span=node.span)
    match signature.gives:
        case Gives.SOME_OF_THE_DICE:
            return Resolved(term, pool_from(shapes[0], shapes))
        case Gives.ALL_THE_DICE:
            return Resolved(term, pool_from(dice)._replace(unranked=dice.unranked))
        case Gives.FACES:
            return Resolved(term, pool_from(dice._replace(rerollable=False)))
        case Gives.NUMBERS:
            return Resolved(term, pool_from(number_from(shapes)))
        case Gives.NUMBER | Gives.OWN:
            return Resolved(term, number_from(shapes))


def _of_amounts(resolver: Resolver, function: Function, node: tree.Call) -> Resolved:
    """These functions take fractions as well as whole numbers."""
    amounts = [resolver.amount(argument) for argument in node.arguments]
    shape = number_from(shape for _, shape in amounts)._replace(percent=any(shape.percent for _, shape in amounts))

    def applied(arguments: Sequence[tree.Node]) -> tree.Node:
        return terms.Apply(function, tuple(arguments), at=node.at)

    if any(isinstance(term, ratios.Ratio) for term, _ in amounts):
        return Resolved(ratios.over_one_denominator([ratios.of_term(t) for t, _ in amounts], applied, node.at), shape)
    return Resolved(applied([term for term, _ in amounts]), shape)


def _argument(resolver: Resolver, function: Function, takes: Takes, node: tree.Node) -> Resolved:
    argument = resolver.number(node) if takes is Takes.NUMBER else resolver.value(node)
    if takes in (Takes.POOL, Takes.NUMBERED_POOL, Takes.RANKED_POOL):
        resolver.need_pool(function, argument.shape, node)
    if takes in (Takes.NUMBERED_POOL, Takes.RANKED_POOL):
        resolver.need_numbers(argument.shape, node)
    if takes is Takes.RANKED_POOL and argument.shape.unranked:
        problem = f"{function} ranks dice, which needs !! in place of !, so that extra rolls add to their die."
        raise resolver.error(f"{problem} To rank the extra rolls as dice of their own, use top or bottom.", node)
    return argument


def _form(resolver: Resolver, form: Form, node: tree.Call) -> Resolved:
    match form:
        case Form.COUNT:
            tested = die_tests.tested(resolver, form, node)
            size = terms.Apply(Function.SIZE, (tested.passing(tested.pool),), at=node.at, span=node.span)
            return Resolved(terms.bound(tested.bindings, size), number_from([tested.shape]))
        case Form.ONLY:
            tested = die_tests.tested(resolver, form, node)
            return Resolved(terms.bound(tested.bindings, tested.passing(tested.pool)), tested.shape)
        case Form.REROLL:
            return _reroll(resolver, node)
        case Form.REPEAT:
            return _repeat(resolver, node)
        case Form.DRAW:
            return draws.draw(resolver, node)
        case Form.LEFT:
            return draws.left(resolver, node)
        case Form.CHANCE:
            return fractions.chance(resolver, node)
        case Form.FLOOR | Form.CEIL | Form.ROUND:
            return fractions.rounded(resolver, form, node)
        case Form.EACH:  # with its `for`, it is no call
            raise resolver.error(misused.wrong_arguments(form, node), node)
    assert_never(form)


def _reroll(resolver: Resolver, node: tree.Call) -> Resolved:
    tested = die_tests.tested(resolver, Form.REROLL, node)
    if not tested.shape.rerollable:
        raise resolver.error(misused.ONLY_DICE_ROLL_AGAIN, node.arguments[0])
    pool = terms.Binding(resolver.scope.new_key("pool"), tested.pool)
    resolver.scope.meanings[pool.name] = tested.pool
    chosen, shape = tested.passing(tree.Name(pool.name)), tested.shape
    if node.arguments[1:]:
        chosen = terms.Apply(Function.BOTTOM, (chosen, resolver.number(node.arguments[1]).term), at=node.at)
    reroll = terms.Reroll(tree.Name(pool.name), chosen, at=node.at)
    return Resolved(terms.bound([*tested.bindings, pool], reroll), shape._replace(rolled=True))


def _repeat(resolver: Resolver, node: tree.Call) -> Resolved:
    count, how_many = resolver.number(node.arguments[0])
    rolled, denominator = replace(resolver, inside=resolver.inside or "repeat").for_each_die(node.arguments[1])
    body, each_time = rolled
    shared = _same_names(resolver, node)
    afresh = resolver.scope.made_from(body, but_for={known.key for known in shared.values()})
    if any(roll.is_draw for roll in afresh):
        problem = "this uses cards that were drawn, and a draw cannot be repeated."
        raise resolver.error(f"{problem} To share those cards, list their name in same(...). {misused.DRAW_ONCE}", node)
    if any(roll.is_choice for roll in afresh):
        problem = "this uses what the player chose, and a choice cannot be repeated."
        fixes = "To share the one choice, list its name in same(...). To choose anew each time, use a chain."
        raise resolver.error(f"{problem} {fixes}", node)
    term = terms.Repeat(count, terms.bound([roll.binding for roll in afresh], body), at=node.at)
    text, count_text, body_text = map(resolver.expression.text_of, [node, *node.arguments[:2]])
    named = [roll for roll in afresh if roll.name]
    resolver.scope.repeats[id(term)] = RepeatCall(
        term, text, count_text, body_text, resolver.expression.line, body.free_names(), named, list(shared)
    )
    return ratios.pool_over(Resolved(term, pool_from(each_time._replace(rerollable=True), [how_many])), denominator)


def _same_names(resolver: Resolver, node: tree.Call) -> dict[str, Known]:
    match node.arguments[2:]:
        case []:
            return {}
        case [tree.Call("same", names)] if names and all(isinstance(name, tree.Name) for name in names):
            for name in names:
                resolver.anything(name)  # so that an unknown one is refused
            typed = (name.name for name in names if isinstance(name, tree.Name))
            return {name: resolver.names[name] for name in typed if name in resolver.names}
    raise resolver.error("the names to share are listed like this: repeat(4, taken, same(blast)).", node.arguments[2])
