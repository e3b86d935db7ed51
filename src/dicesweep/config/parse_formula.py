"""Text to formula: the ordinary arithmetic of `derive` and `find`. It has the notation's operators, and no dice."""

import re
from fractions import Fraction
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from dicesweep import limits
from dicesweep.config.answers import NO_DICE, Quantity
from dicesweep.dice import tree
from dicesweep.dice.brackets import unpaired_bracket
from dicesweep.errors import ConfigError
from dicesweep.text import lower, plain

_GRAMMAR = r"""
?start: any_of | any_of _IF any_of _ELSE start -> conditional
?any_of: all_of (_OR all_of)*
?all_of: negation (_AND negation)*
?negation: comparison | _NOT negation -> negated
?comparison: sum (COMPARE sum)*
?sum: product (SIGN product)*
?product: signed (TIMES signed)*
?signed: atom | SIGN signed
?atom: NUMBER                             -> number
     | NAME                               -> name
     | NAME DOTTED                        -> dotted
     | NAME "(" (start ("," start)*)? ")" -> call
     | "(" start ")"

// A % after a number is a percent sign, unless something to divide by follows it.
NUMBER: /([0-9]+(_[0-9]+)*(\.[0-9]+)?|\.[0-9]+)(e[+-]?[0-9]{1,3})?( ?%(?= *($|[^\w(. ]|(if|else|and|or)\b)))?/
COMPARE: /[<>=!]=|[<>≥≤≠]/
SIGN: /[+-]/
TIMES: /[*\/%]/
NAME: /(?!(?:if|else|and|or|not)\b)[^\W\d]\w*/
DOTTED: /\.[^\W\d]\w*/
_NOT.2: /not\b/
_IF.2: /if\b/
_ELSE.2: /else\b/
_AND.2: /and\b/
_OR.2: /or\b/
%ignore " "
"""
_LONGEST_NUMBER = 100

_HINTS = (  # each for what stands at the fault
    (r"d[0-9%{(f]", NO_DICE),
    (r"=[<>]", "write >= or <=."),
    (r"=", "write == to compare."),
    (r",[0-9]", "write a number with no comma, as in 0.5 or 1000."),
    (r"[*^]", "a formula has no powers. Write x * x."),
    (r"&|\|", "write `and` or `or`."),
    (r"given\b", "`given` ends a measure. Name that in `measure`, and use its name here."),
)


@v_args(inline=True)
class _FormulaBuilder(Transformer[Token, tree.Node]):
    def number(self, token: Token) -> tree.Node:
        digits, is_percent = token.rstrip("% "), token.endswith("%")
        if len(digits) > _LONGEST_NUMBER or float(digits) > limits.NUMBER:
            raise ConfigError("a number is past the limit of ±2^53.")
        return Quantity(Fraction(digits) / (100 if is_percent else 1), is_percent, at=_column(token))

    def name(self, token: Token) -> tree.Node:
        return tree.Name(str(token), at=_column(token))

    def dotted(self, owner: Token, word: Token) -> tree.Node:
        return tree.Dotted(self.name(owner), word[1:], at=_column(owner))

    def call(self, function: Token, *arguments: tree.Node) -> tree.Node:
        return tree.Call(str(function), arguments, at=_column(function))

    def signed(self, sign: Token, operand: tree.Node) -> tree.Node:
        return tree.Arithmetic(Quantity(Fraction(0)), _links((sign, operand)), at=_column(sign))

    def sum(self, first: tree.Node, *rest: Any) -> tree.Node:
        return tree.Arithmetic(first, _links(rest), at=first.at)

    product = sum

    def comparison(self, first: tree.Node, *rest: Any) -> tree.Node:
        return tree.Comparison(first, _links(rest), at=first.at)

    def negated(self, operand: tree.Node) -> tree.Node:
        return tree.Not(operand, at=operand.at)

    def all_of(self, *operands: tree.Node) -> tree.Node:
        return tree.Logic("and", operands, at=operands[0].at)

    def any_of(self, *operands: tree.Node) -> tree.Node:
        return tree.Logic("or", operands, at=operands[0].at)

    def conditional(self, yes: tree.Node, condition: tree.Node, no: tree.Node) -> tree.Node:
        return tree.Conditional(condition, yes, no, at=yes.at)


def _column(token: Token) -> int:
    return token.start_pos or 0


def _links(parts: tuple[Any, ...]) -> tuple[tree.Operation, ...]:
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return tuple(tree.Operation(tree.PLAIN_SYMBOLS.get(sign, str(sign)), operand) for sign, operand in pairs)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_FormulaBuilder())


def parse_formula(typed: str, line: int | None) -> tree.Expression:
    """Its names are not yet resolved."""
    if len(typed) > limits.EXPRESSION_LENGTH:
        raise ConfigError(f"a formula is limited to {limits.EXPRESSION_LENGTH:,} characters.", line)
    text = plain(typed).strip()
    try:
        root: Any = _parser().parse(lower(text))
    except UnexpectedInput as error:
        raise ConfigError(_explained(error, text), line) from None
    if _depth(root) > limits.EXPRESSION_DEPTH:
        raise ConfigError(f"this is nested past the limit of {limits.EXPRESSION_DEPTH} levels.", line)
    return tree.Expression(root, text, line)


def _explained(error: UnexpectedInput, text: str) -> str:
    at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
    at = len(text) if at_end else error.pos_in_stream or 0
    if bracket := unpaired_bracket(text, at):
        return tree.point_at(text, bracket.at, ("the formula ends too soon: " if at_end else "") + bracket.problem)
    if at_end:
        return tree.point_at(
            text, at, "the formula ends too soon. Each sign needs a value after it, and `if` an `else`."
        )
    hint = next((hint for clue, hint in _HINTS if re.match(clue, lower(text[at:]))), "this makes no sense here.")
    return tree.point_at(text, at, hint)


def _depth(root: tree.Node) -> int:
    depth, level = 0, [root]
    while level:
        depth, level = depth + 1, [child for node in level for child in node.children()]
    return depth
