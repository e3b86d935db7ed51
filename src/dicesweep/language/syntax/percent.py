"""Tells a percent sign from the `%` that gives a remainder."""

import re

# A word of the notation can also be a user's name. It is taken for the word where a value follows it.
_WORD = r"(?:if|else|and|or)\b|(?:for|by|step|given)(?: +(?!(?:if|else|and|or)\b)[-+]?[\w(\"'{.]|(?<=given)\()"
_DIVISOR = rf" *(?!{_WORD})[\w(]|-[0-9]+(?![0-9%.])"
_NUMBER = r"(?<![\w.])[0-9.][0-9_.]*(?:e[+-]?[0-9]+)?"
_IN_RULE = re.compile(rf"{_NUMBER}%(?!{_DIVISOR})")
_ON_DICE = re.compile(rf"(?<![^\W\d])d[0-9]+%(?!{_DIVISOR})")
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'|“[^“”]*”|‘[^‘’]*’")
_OVER = r"over +(?!(?:if|else|and|or)\b|over +\w)[^\W\d]"
_IN_FORMULA = re.compile(rf"{_NUMBER} ?%(?= *(?:$|[^\w(. ]|(?:if|else|and|or)\b|{_OVER}))")

PERCENT_SIGN = "％"  # what the grammar is given in place of a % that is one


def without_words(text: str) -> str:
    """The text with all between quotes blanked out, column for column, as no sign means anything there."""
    return _QUOTED.sub(lambda word: word[0][0] + "_" * (len(word[0]) - 2) + word[0][-1], text)


def percent_signs_on_dice(text: str) -> list[int]:
    """The columns of a `%` such as that of `d100% + 5`: it is no remainder, and dice are no percentage."""
    return [found.end() - 1 for found in _ON_DICE.finditer(text)]


def marked_in_rule(text: str) -> str:
    """The rule with its percent signs marked: each touches a number, and nothing to divide by follows."""
    return _marked(text, _IN_RULE)


def marked_in_formula(text: str) -> str:
    """The formula with its percent signs marked. Here a space may come before one, and `17%-5` is a subtraction."""
    return _marked(text, _IN_FORMULA)


def _marked(text: str, percentage: re.Pattern[str]) -> str:
    signs = {found.end() - 1 for found in percentage.finditer(without_words(text))}
    return "".join(PERCENT_SIGN if at in signs else char for at, char in enumerate(text))
