"""Resolves `chance`, `floor`, `ceil` and `round`, which make a whole number of a fraction. Within them, / is exact."""

from dataclasses import replace

from dicesweep.language import terms, tree
from dicesweep.language.functions import Form
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.values import ratios
from dicesweep.language.values.shapes import Resolved, number_from

_ROUNDINGS = {Form.FLOOR: ratios.floor, Form.CEIL: ratios.ceil, Form.ROUND: ratios.nearest}


def rounded(resolver: Resolver, form: Form, node: tree.Call) -> Resolved:
    term, shape = replace(resolver, exact=True).amount(node.arguments[0])
    return Resolved(replace(_ROUNDINGS[form](ratios.of_term(term)), at=node.at), number_from([shape]))


def chance(resolver: Resolver, node: tree.Call) -> Resolved:
    (argument,) = node.arguments
    term, shape = replace(resolver, exact=True).amount(argument)
    if isinstance(argument, tree.Comparison | tree.Logic | tree.Not):
        fix = "Its chance is what you get by measuring it, so leave out chance(...)."
        raise resolver.error(f"chance takes a percentage, as in chance(35%), and this is a test. {fix}", argument)
    is_whole = not (isinstance(term, ratios.Ratio) or shape.unknown or resolver.scope.is_of_a_cell)
    if is_whole and not _is_0_or_1(resolver, term):
        typed = resolver.expression.text_of(argument)
        share = f"({typed}) / 100" if isinstance(argument, tree.Linked | tree.Conditional) else f"{typed} / 100"
        fix = f"Write chance({f'{typed}%' if isinstance(argument, tree.Number) else share}) if it counts in percent."
        raise resolver.error(f"a chance runs from 0 to 1, and this is a whole number. {fix}", argument)
    ratio = ratios.of_term(term)
    happens = ratio.enclosing(terms.Chance(ratio.numerator, ratio.denominator, at=node.at, span=node.span))
    return Resolved(happens, number_from([shape], yes_no=True)._replace(rolled=True))


def _is_0_or_1(resolver: Resolver, term: tree.Node) -> bool:
    values = resolver.scope.possible_values(term)
    return values is not None and values <= {0, 1}
