"""Tells a percent sign from the `%` that gives a remainder."""

import re

# A word of the notation can also be a user's name. It is taken for the word where a value follows it.
_WORD = r"(?:if|else|and|or)\b|(?:for|by|step|given)(?: +(?!(?:if|else|and|or)\b)[-+]?[\w(\"'{.]|(?<=given)\()"
_DIVISOR = rf" *(?!{_WORD})[\w(]|-[0-9]+(?![0-9%.])"
_PERCENTAGE = re.compile(rf"[0-9]%(?!{_DIVISOR})")
_OVER = r"over +(?!(?:if|else|and|or)\b|over +\w)[^\W\d]"
_IN_FORMULA = re.compile(
    rf"((?<![\w.])[0-9.][0-9_.]*(?:e[+-]?[0-9]+)? ?)%(?= *(?:$|[^\w(. ]|(?:if|else|and|or)\b|{_OVER}))"
)

PERCENT_SIGN = "％"  # what the grammar is given in place of a % that is one


def percent_signs(text: str) -> list[int]:
    """The columns at which a rule's `%` is a percent sign: it touches a number, and nothing to divide by follows."""
    return [found.end() - 1 for found in _PERCENTAGE.finditer(text)]


def marked_in_formula(text: str) -> str:
    """The formula with its percent signs marked. Here a space may come before one, and `17%-5` is a subtraction."""
    return _IN_FORMULA.sub(rf"\1{PERCENT_SIGN}", text)
