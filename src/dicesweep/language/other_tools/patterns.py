"""Finds dice terms and brackets in text that need not parse."""

import re
from typing import NamedTuple


def _nested(depth: int) -> str:
    return rf"\((?:[^()]|{_nested(depth - 1)})*\)" if depth else r"\([^()]*\)"


BRACKETED = _nested(5)
AMOUNT = rf"(?:[0-9]{{1,15}}|{BRACKETED})"
_NAMES = r"!!|!p|!|min|max|even|odd|[kdp][hl]|r[ora]|xo|m[iast]|c[sf]|df|s[fad]|[kdprxefsm]"
_COMPARED = rf"(?:[<>]=?|==?)(?:-[0-9]{{1,15}}|{AMOUNT})"
_MODIFIER = re.compile(rf"(?:({_NAMES})|(?={_COMPARED}))(?:({_COMPARED})|({AMOUNT}))?")
MODIFIERS = rf"(?P<modifiers>(?>(?:(?:{_NAMES})(?:{_COMPARED}|{AMOUNT}|(?![<>=]))|{_COMPARED})*))(?!\w)"
TERM = re.compile(rf"(?<![\w.)])(?P<count>{AMOUNT}?)d(?P<sides>{AMOUNT}|[%f]|\{{[^{{}}]*\}}){MODIFIERS}")


class TypedModifier(NamedTuple):
    """`ro<=2` is ("ro", "<=", "2"). Any part may be empty."""

    name: str
    symbol: str
    amount: str


def modifiers_in(text: str) -> list[TypedModifier]:
    found = []
    for name, compared, amount in _MODIFIER.findall(text):
        bound = compared.lstrip("<>=")
        found.append(TypedModifier(name, compared.removesuffix(bound), bound or amount))
    return found


def split(text: str, separator: str) -> list[str]:
    """The parts between the separators that lie outside all brackets."""
    parts, depth = [""], 0
    for char in text:
        depth += (char in "({") - (char in ")}")
        if char == separator and not depth:
            parts.append("")
        else:
            parts[-1] += char
    return [part.strip() for part in parts]


def unbracketed(text: str) -> str:
    """The text without brackets that hold all of it."""
    text = text.strip()
    return unbracketed(text[1:-1]) if re.fullmatch(BRACKETED, text) else text


def unused_name(text: str) -> str:
    """A name for one die of a pool, which hides none in the text."""
    name = "x"
    while re.search(rf"\b{name}\b", text, re.IGNORECASE):
        name += "x"
    return name
