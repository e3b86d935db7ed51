"""Resolves arithmetic and comparisons, whose operands may be whole numbers, fractions, words or rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dicesweep.common import limits
from dicesweep.language import faults, tree
from dicesweep.language.resolve import members
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.values import ratios
from dicesweep.language.values.ratios import Ratio
from dicesweep.language.values.shapes import Resolved, number_from

_QUOTED_WHOLE = 60  # characters: of a longer rule, a fix shows only the part that changes
_BOUND_OF_WHOLE = {">=": ratios.ceil, ">": ratios.floor, "<=": ratios.floor, "<": ratios.ceil}


def arithmetic(resolver: Resolver, node: tree.Arithmetic) -> Resolved:
    given = [resolver.anything(operand) for operand in node.operands]
    if any(operand.shape.teams for operand in given):
        return members.teams_joined(resolver, node, given)
    operands = [resolver.as_amount(*pair) for pair in zip(given, node.operands, strict=True)]
    shape = number_from(operand.shape for operand in operands)
    divides_exactly = resolver.exact and any(link.symbol == "/" for link in node.rest)
    if not divides_exactly and not any(isinstance(operand.term, Ratio) for operand in operands):
        return Resolved(node.with_operands([operand.term for operand in operands]), shape)
    if node.rest[0].symbol in "+-":
        _refuse_percent_with_whole(resolver, node, operands)
        shape = shape._replace(percent=any(operand.shape.percent for operand in operands))
    result = operands[0].term
    for link, (operand, _) in zip(node.rest, operands[1:], strict=True):
        if isinstance(result, Ratio) or isinstance(operand, Ratio) or (resolver.exact and link.symbol == "/"):
            left, right = ratios.of_term(result), ratios.of_term(operand)
            result = ratios.calculated(left, link.symbol, right, resolver.scope.new_key, link.at)
            check_digits(resolver, result, link)
        else:
            result = tree.operation(result, link.symbol, operand, link.at)
    return Resolved(result, shape)


def check_digits(resolver: Resolver, ratio: Ratio, node: tree.Node) -> None:
    if isinstance(ratio.denominator, tree.Number) and ratio.denominator.value > limits.NUMBER:
        raise resolver.error("this fraction has too many digits to be kept exact. Use fewer decimal places.", node)
    if isinstance(ratio.numerator, tree.Number) and abs(ratio.numerator.value) > limits.NUMBER:
        raise resolver.error(faults.OVERFLOW, node)


def comparison(resolver: Resolver, node: tree.Comparison) -> Resolved:
    given = [resolver.anything(operand) for operand in node.operands]
    sides = list(zip(given, node.operands, strict=True))
    is_equality = all(link.symbol in ("==", "!=") for link in node.rest)
    if is_equality and (listed := next((n for n in node.operands if isinstance(n, tree.ListedPool)), None)):
        fixes = "For no cards, write size(hand) == 0. For one kind, write count(hand == 7) > 0, or hand.gold > 0."
        raise resolver.error(f"pools are compared by their totals, and not card by card. {fixes}", listed)
    has_row = any(side.shape.rows is not None for side in given)
    has_member = any(side.shape.members is not None for side in given)
    if is_equality and has_member and all(side.shape.members is not None or side.shape.unknown for side in given):
        operands = given
    elif any(map(resolver.is_word, given)) or (
        is_equality and (has_row or has_member) and all(map(resolver.has_word, given))
    ):
        if not is_equality:
            raise resolver.error("words have no order, so they are compared only by == and !=.", node.rest[0])
        operands = [resolver.as_word(*side) for side in sides]
    else:
        operands = [resolver.as_amount(*side) for side in sides]
    shape = number_from((operand.shape for operand in operands), yes_no=True)
    compared = [operand.term for operand in operands]
    if not any(isinstance(term, Ratio) for term in compared):
        return Resolved(node.with_operands(compared), shape)
    _refuse_percent_with_whole(resolver, node, operands)
    return Resolved(_with_whole_bounds(node, compared) or _of_numerators(node, compared), shape)


def _with_whole_bounds(node: tree.Comparison, operands: Sequence[tree.Node]) -> tree.Node | None:
    """`p >= 3.5` is `p >= 4`. This leaves a pool as it is, so that `count` can still look at each die."""
    whole = [place for place, operand in enumerate(operands) if not isinstance(operand, Ratio)]
    tested = 1 if len(operands) == 3 else next(iter(whole), None)
    if len(operands) > 3 or tested not in whole or any(link.symbol not in _BOUND_OF_WHOLE for link in node.rest):
        return None
    rounded = list(operands)
    for symbol, place in node.tests_on(tested):
        if isinstance(bound := operands[place], Ratio):
            rounded[place] = _BOUND_OF_WHOLE[symbol](bound)
    return node.with_operands(rounded)


def _of_numerators(node: tree.Comparison, operands: Sequence[tree.Node]) -> tree.Node:
    together = ratios.over_one_denominator([ratios.of_term(term) for term in operands], node.with_operands, node.at)
    return together.enclosing(together.numerator)


def _refuse_percent_with_whole(resolver: Resolver, node: tree.Linked, operands: Sequence[Resolved]) -> None:
    """In `d100 <= 35% + luck`, the author means 35 points, and arithmetic would take it for 0.35."""
    percentages = [part for part, operand in zip(node.operands, operands, strict=True) if operand.shape.percent]
    if resolver.exact or resolver.scope.is_of_a_cell or not percentages:
        return
    wholes = (term for term, shape in operands if not isinstance(term, Ratio) and not shape.unknown)
    if all(resolver.scope.possible_values(term) == frozenset([0]) for term in wholes):
        return
    raise resolver.error(_two_spellings(resolver.expression, node, percentages), percentages[0])


def _two_spellings(expression: tree.Expression, node: tree.Linked, percentages: Sequence[tree.Node]) -> str:
    in_need = [part for percentage in percentages for part in _percentages_in(percentage)]

    def in_points(part: tree.Node) -> str:
        (start, end), text = part.span, expression.text
        for percentage in reversed([inner for inner in in_need if start <= inner.span[0] < end]):
            typed = expression.text_of(percentage)
            is_number = isinstance(percentage, tree.Quantity)
            points = typed.removesuffix("%") if is_number else f"100 * {typed if _is_simple(typed) else f'({typed})'}"
            text = text[: percentage.span[0]] + points + text[percentage.span[1] :]
        return text[start : end + len(text) - len(expression.text)]

    tests = (test for test in expression.root.walk() if isinstance(test, tree.Comparison))
    test = next((test for test in tests if test is node or any(side is node for side in test.operands)), None)
    problem = "a percentage is a fraction of 1, so it does not mix with whole numbers."
    if all(part in percentages or part == tree.Number(1) for part in node.operands):
        return f"{problem} In place of 1, write 100% for the whole, or 1% for one point."
    problem += f" Write `{in_points(expression.root if len(expression.text) <= _QUOTED_WHOLE else test or node)}`"
    if test and any(isinstance(side, tree.Dice) for side in test.operands):
        bound = next((side for side in test.operands if not isinstance(side, tree.Dice)), node)
        chance = expression.text_of(bound) if bound in percentages else f"({in_points(bound)}) / 100"
        return f"{problem} to count in points, or `chance({chance})` to roll that chance with no die."
    return f"{problem} to count in points. Inside chance(...), floor(...), ceil(...) and round(...), they may mix."


def _percentages_in(part: tree.Node) -> list[tree.Node]:
    """The parts to write in points: each literal of `35% + 5% * luck`, or the whole of `base + 5%`."""
    if isinstance(part, tree.Arithmetic):
        inner = [_percentages_in(operand) for operand in part.operands]
        literal = [some for some in inner if all(isinstance(one, tree.Quantity) and one.is_percent for one in some)]
        is_sum, is_product = part.rest[0].symbol in "+-", all(link.symbol == "*" for link in part.rest)
        if (is_sum and len(literal) == len(inner)) or (is_product and len(literal) == 1):
            return [one for some in literal for one in some]
    return [part]


def _is_simple(text: str) -> bool:
    return bool(re.fullmatch(r"\w+(\([^()]*\))?(\.\w+)?", text))


def logic(resolver: Resolver, node: tree.Logic) -> Resolved:
    operands, shapes = [], []
    for position, operand in enumerate(node.operands, 1):
        term, shape = resolver.truth(operand)
        if resolver.hoists_from(node.operands[position:]):
            term = resolver.settled_first(term, shape)
            resolver = resolver.where(term if node.word == "and" else tree.Not(term))
        operands.append(term)
        shapes.append(shape)
    return Resolved(replace(node, operands=tuple(operands)), number_from(shapes, yes_no=True))


def conditional(resolver: Resolver, node: tree.Conditional) -> Resolved:
    condition, tested = resolver.truth(node.condition)
    if_so = if_not = resolver
    if resolver.hoists_from([node.yes, node.no]):
        condition = resolver.settled_first(condition, tested)
        if_so, if_not = resolver.where(condition), resolver.where(tree.Not(condition))
    return resolver.one_of(
        Resolved(condition, tested),
        [(if_so.anything(node.yes), node.yes), (if_not.anything(node.no), node.no)],
        lambda test, ways: replace(node, condition=test, yes=ways[0], no=ways[1]),
    )
