"""Walks one expression, and gives each part its term and its shape."""

from collections.abc import Sequence
from dataclasses import replace

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError
from dicesweep.common.text import QUOTES
from dicesweep.language import tree
from dicesweep.language.resolve import calls, names, operators
from dicesweep.language.resolve.calls import generators
from dicesweep.language.resolve.dice import dice
from dicesweep.language.resolve.listed_pools import listed_pool
from dicesweep.language.resolve.resolver import TOO_LARGE, LetEntry, Resolver
from dicesweep.language.resolve.scope import Scope
from dicesweep.language.values import ratios
from dicesweep.language.values.rows import by_place
from dicesweep.language.values.shapes import FIXED, UNKNOWN, Resolved, Shape, number_from


def resolve(
    expression: tree.Expression, scope: Scope, as_number: bool = True, entry: LetEntry | None = None
) -> tuple[tree.Expression, Shape]:
    """The resolved expression. Its draws and choices become entries of the scope, and its errors are noted there."""
    resolver = _Walker(scope, expression, scope.names, scope.definitions, entry)
    try:
        term, shape = resolver.number(expression.root) if as_number else resolver.held(expression.root)
        check_size(term, expression)
    except ConfigError as error:
        scope.errors.append(error)
        term, shape = tree.Number(0), UNKNOWN
    return replace(expression, root=term), shape


def resolver_of(expression: tree.Expression, scope: Scope) -> Resolver:
    """For a caller that resolves the parts of an expression itself, and notes their errors."""
    return _Walker(scope, expression, scope.names, scope.definitions)


def resolve_any(name: str, options: Sequence[tree.Expression], scope: Scope) -> tuple[tree.Expression, Shape]:
    """Something that may be any of these, as an axis is while a study's rules are checked."""
    first, *others = resolved = [resolve(option, scope, as_number=False) for option in dict.fromkeys(options)]
    if not others:
        return first
    ways = [(Resolved(expression.root, shape), options[0].root) for expression, shape in resolved]
    resolver = _Walker(scope, options[0], scope.names, scope.definitions)
    try:
        term, shape = resolver.one_of(Resolved(tree.Name(scope.new_key(name)), FIXED), ways, by_place)
    except ConfigError:
        problem = f"`{options[0]}` and its other values are not alike. Keep to numbers and dice, to words, or to rows."
        term, shape = resolver.note(problem, options[0].root)
    return replace(options[0], root=term), shape


def check_size(term: tree.Node, expression: tree.Expression) -> None:
    for parts, (_, depth) in enumerate(term.walk_with_depths(), 1):
        if parts > limits.RESOLVED_PARTS or depth > limits.RESOLVED_DEPTH:
            raise expression.error(TOO_LARGE, 0)


class _Walker(Resolver):
    def _value(self, node: tree.Node) -> Resolved:
        match node:
            case tree.Number():
                return Resolved(node, FIXED)
            case tree.Quantity():
                return self._quantity(node)
            case tree.Word():
                code = self.scope.sheets.words.code(self.expression.text_of(node).strip(QUOTES))
                return Resolved(tree.Number(code, at=node.at), Shape(word=True))
            case tree.Name():
                return names.name(self, node)
            case tree.Dotted():
                return names.dotted(self, node)
            case tree.Arithmetic():
                return operators.arithmetic(self, node)
            case tree.Comparison():
                return operators.comparison(self, node)
            case tree.Logic():
                return operators.logic(self, node)
            case tree.Not():
                term, shape = self.truth(node.operand)
                return Resolved(replace(node, operand=term), number_from([shape], yes_no=True))
            case tree.Conditional():
                return operators.conditional(self, node)
            case tree.Dice():
                return dice(self, node)
            case tree.Generator():
                return generators.generated(self, node)
            case tree.ListedPool():
                return listed_pool(self, node)
            case tree.Call():
                return calls.call(self, node)
            case tree.Given():
                raise self.error("`given` can end only a measure, as in `on_a_hit: attack given hit`.", node)
            case tree.Interval():
                raise self.error("a range belongs in a choice, a die or a `for`, as in choose(1..n) or d{1..6}.", node)
        raise TypeError(f"the grammar gives no {type(node).__name__} here")

    def _quantity(self, node: tree.Quantity) -> Resolved:
        if node.value.denominator == 1 and not node.is_percent:  # 2.0 is whole
            return Resolved(tree.Number(node.value.numerator, at=node.at), FIXED)
        operators.check_digits(self, ratio := ratios.of_fraction(node.value), node)
        return Resolved(ratio, Shape(percent=node.is_percent))
