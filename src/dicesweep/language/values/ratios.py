"""Exact arithmetic on fractions, worked out as whole-number terms: `2d6 * 1.5` is `2d6 * 3` over 2."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from dicesweep.language import terms, tree
from dicesweep.language.functions import Function
from dicesweep.language.tree import Node, Number
from dicesweep.language.values.shapes import Resolved, number_from

NewKey = Callable[[str], str]
Options = Sequence[Node]
Choose = Callable[[Node, Options], Node]  # from a term that decides, and a term for each way that it may go

ONE = Number(1)


@dataclass(frozen=True)
class Ratio(Node):
    """A fraction, while it is being resolved. It is rounded or compared before an evaluator sees it.

    The denominator is positive and rolls nothing, so it can be written many times. What it needs is in `bindings`.
    """

    numerator: Node
    denominator: Node = ONE
    bindings: tuple[terms.Binding, ...] = ()

    def enclosing(self, term: Node) -> Node:
        """A term that uses the numerator and the denominator, with all that they need."""
        return terms.bound(list(self.bindings), term)

    @property
    def fixed(self) -> Fraction | None:
        """The value, if it is known already."""
        if isinstance(self.numerator, Number) and isinstance(self.denominator, Number) and not self.bindings:
            return Fraction(self.numerator.value, self.denominator.value)
        return None


def of_fraction(value: Fraction) -> Ratio:
    return Ratio(Number(value.numerator), Number(value.denominator))


def of_term(term: Node) -> Ratio:
    return term if isinstance(term, Ratio) else Ratio(term)


def _times(left: Node, right: Node, at: int = 0) -> Node:
    if isinstance(left, Number) and isinstance(right, Number):
        return Number(left.value * right.value)
    if left == ONE:
        return right
    return left if right == ONE else tree.operation(left, "*", right, at)


def common_denominator(ratios: Sequence[Ratio], at: int) -> tuple[list[Node], Node]:
    """Each numerator over one denominator, and that denominator."""
    denominators = [ratio.denominator for ratio in ratios]
    multiple = math.lcm(*(known.value for known in denominators if isinstance(known, Number)))
    unknown = [term for term in dict.fromkeys(denominators) if not isinstance(term, Number)]

    def factor(own: Node) -> Node:
        known: Node = Number(multiple // own.value if isinstance(own, Number) else multiple)
        return reduce(_times, (term for term in unknown if term != own), known)

    return [_times(ratio.numerator, factor(ratio.denominator), at) for ratio in ratios], factor(ONE)


def over_one_denominator(ratios: Sequence[Ratio], combine: Callable[[list[Node]], Node], at: int) -> Ratio:
    """For whatever can be done to the numerators alone, such as adding, comparing or taking the least."""
    numerators, denominator = common_denominator(ratios, at)
    return Ratio(combine(numerators), denominator, tuple(each for ratio in ratios for each in ratio.bindings))


def calculated(left: Ratio, symbol: str, right: Ratio, new_key: NewKey, at: int) -> Ratio:
    if left.fixed is not None and right.fixed:
        return of_fraction(tree.ARITHMETIC[symbol](left.fixed, right.fixed))
    if symbol == "/":
        return calculated(left, "*", _reciprocal(right, new_key, at), new_key, at)
    if symbol == "*":
        numerator = _times(left.numerator, right.numerator, at)
        denominator = _times(left.denominator, right.denominator)
        return Ratio(numerator, denominator, left.bindings + right.bindings)
    return over_one_denominator([left, right], lambda both: tree.operation(both[0], symbol, both[1], at), at)


def _reciprocal(ratio: Ratio, new_key: NewKey, at: int) -> Ratio:
    if ratio.fixed:
        return of_fraction(1 / ratio.fixed)
    divisor, sign = tree.Name(new_key("divisor")), tree.Name(new_key("sign"))
    size = terms.Apply(Function.ABS, (divisor,))
    bindings = (
        terms.Binding(divisor.name, ratio.numerator),
        terms.Binding(sign.name, tree.operation(divisor, "/", size, at)),  # which refuses a divisor of 0
    )
    return Ratio(_times(ratio.denominator, sign), tree.operation(divisor, "*", sign, at), ratio.bindings + bindings)


def floor(ratio: Ratio) -> Node:
    return ratio.enclosing(tree.operation(ratio.numerator, "/", ratio.denominator))


def ceil(ratio: Ratio) -> Node:
    nearly_one = tree.operation(ratio.denominator, "-", ONE)
    return floor(replace(ratio, numerator=tree.operation(ratio.numerator, "+", nearly_one)))


def nearest(ratio: Ratio) -> Node:
    """Halves go up, so -2.5 gives -2."""
    half = tree.operation(ratio.denominator, "/", Number(2))
    return floor(replace(ratio, numerator=tree.operation(ratio.numerator, "+", half)))


def chosen(decider: Node, options: Sequence[Node], choose: Choose, new_key: NewKey) -> Node:
    """One of the options, which is a fraction if any of them is. Only the one that is chosen is rolled."""
    if not any(isinstance(option, Ratio) for option in options):
        return choose(decider, options)
    ratios = [of_term(option) for option in options]
    if all(isinstance(ratio.denominator, Number) and not ratio.bindings for ratio in ratios):
        return over_one_denominator(ratios, lambda numerators: choose(decider, numerators), decider.at)
    way = tree.Name(new_key("way"))
    bindings = [terms.Binding(way.name, decider)]
    for place, ratio in enumerate(ratios):
        for binding in ratio.bindings:
            if_taken = choose(way, [binding.term if other == place else ONE for other in range(len(ratios))])
            bindings.append(replace(binding, term=if_taken))
    numerators, denominators = [ratio.numerator for ratio in ratios], [ratio.denominator for ratio in ratios]
    return Ratio(choose(way, numerators), choose(way, denominators), tuple(bindings))


def pool_over(pool: Resolved, denominator: Node | None) -> Resolved:
    """A pool of numerators can only be added up, as a die shows no fraction."""
    return Resolved(Ratio(pool.term, denominator), number_from([pool.shape])) if denominator else pool


def quoted(term: Node, source: tree.Expression) -> Node:
    """A term or a fraction from another expression, whose text its errors must point into."""
    if not isinstance(term, Ratio):
        return term if isinstance(term, Number) else terms.Quoted(term, source)
    bindings = tuple(replace(binding, term=quoted(binding.term, source)) for binding in term.bindings)
    return Ratio(quoted(term.numerator, source), term.denominator, bindings)


def named(key: str, term: Node) -> tuple[list[terms.Binding], Node]:
    """What to roll once in order to name a term or a fraction, and what the name then stands for."""
    if not isinstance(term, Ratio):
        return [terms.Binding(key, term)], tree.Name(key)
    bindings, denominator = list(term.bindings), term.denominator
    if not isinstance(denominator, Number):
        bindings.append(terms.Binding(f"{key}#denominator", denominator))
        denominator = tree.Name(bindings[-1].name)
    return [*bindings, terms.Binding(key, term.numerator)], Ratio(tree.Name(key), denominator)


def bound(bindings: Sequence[terms.Binding], body: Node) -> Node:
    """Like `terms.bound`, for a body that may be a fraction."""
    if not isinstance(body, Ratio):
        return terms.bound(list(bindings), body)
    if isinstance(body.denominator, Number):
        return Ratio(terms.bound([*bindings, *body.bindings], body.numerator), body.denominator)
    return replace(body, bindings=(*bindings, *body.bindings))
