"""Reading words and numbers as people type them."""

import math
import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote

QUOTES = "\"'“”‘’"  # that may stand around a word

# One character for one, so that columns in messages still match what was typed.
_LOOKALIKES = str.maketrans(
    {"−": "-", "–": "-", "‑": "-", "×": "*", "÷": "/"} | dict.fromkeys("\u00a0\u2007\u2009\u202f\t\r\n", " ")
)
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([,_])[0-9]{3}(\1[0-9]{3})*(\.0+)?")
_DECIMAL = re.compile(r"[+-]?[0-9]+(_[0-9]+)*(\.[0-9]+)?([eE][+-]?[0-9]{1,4})?")
_DECIMAL_OR_PERCENT = re.compile(r"([+-]?(?:[0-9]{1,20}|[0-9]{0,20}\.[0-9]{1,20})(?:[eE][+-]?[0-9]{1,2})?)( ?%)?")
_DIVISION = re.compile(r"([+-]?)(?:([0-9]{1,7}) )?([0-9]{1,7}) ?[/⁄] ?([1-9][0-9]{0,6})")
_THOUSANDS_POINT = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")


def plain(text: str) -> str:
    """The text with typographic signs and spaces in their plain forms."""
    return text if text.isascii() and text.isprintable() else text.translate(_LOOKALIKES)


def lower(text: str) -> str:
    """Lower case, one character for one, so that columns still match."""
    return text.lower() if text.isascii() else "".join(char.lower()[0] for char in text)


def keyword(text: str) -> str:
    """The form in which keys and choices are compared."""
    return unicodedata.normalize("NFC", plain(text)).strip().lower()


def as_word(text: str) -> str:
    """The form in which words are compared: case and spacing do not count."""
    return " ".join(keyword(text).split())


def is_number(text: str) -> bool:
    text = plain(text).strip()
    return bool(_GROUPED.fullmatch(text) or _DECIMAL.fullmatch(text))


def whole_number(typed: str) -> int:
    """Read `1000000`, `1e6`, `1_000_000`, `1,000,000` or `1000000.0`."""
    text = plain(typed).strip()
    if not is_number(text):
        raise ConfigError(f"{quote(typed)} is not a whole number.{number_hint(text)}")
    if _THOUSANDS_POINT.fullmatch(text):
        raise ConfigError(f"{quote(typed)} could be a decimal or thousands. Write a whole number with no point.")
    number = Decimal(text.replace(",", "").replace("_", ""))
    if number.copy_abs() > limits.NUMBER:
        raise ConfigError(f"{quote(typed)} is past the limit of ±2^53.")
    if number != number.to_integral_value():
        raise ConfigError(f"{quote(typed)} is not a whole number. Write {math.floor(number)} or {math.ceil(number)}.")
    return int(number)


class TypedFraction(NamedTuple):
    value: Fraction
    is_percent: bool = False


def read_decimal(typed: str) -> TypedFraction | None:
    """Read `1.5` or `35%` exactly. None for any other text, and for a whole number such as `2.0`."""
    if not (number := _DECIMAL_OR_PERCENT.fullmatch(plain(typed).strip())):
        return None
    value = Fraction(number[1]) / (100 if number[2] else 1)
    if abs(value) > limits.NUMBER:
        raise ConfigError(f"{quote(typed)} is past the limit of ±2^53.")
    return TypedFraction(value, bool(number[2])) if number[2] or value.denominator > 1 else None


def read_division(typed: str) -> TypedFraction | None:
    """Read `1/4`, `1 1/2` or `½` exactly. None for any other text."""
    spaced = re.sub(r"(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", plain(typed).strip())
    if not (number := _DIVISION.fullmatch(unicodedata.normalize("NFKC", spaced))):
        return None
    sign, whole, top, bottom = number.groups("0")
    return TypedFraction((int(whole) + Fraction(int(top), int(bottom))) * (-1 if sign == "-" else 1))


def number_hint(text: str) -> str:
    """The fix for a common way to mistype numbers, or nothing."""
    if span := re.fullmatch(r"([+-]?[0-9]+)(?:-| to |\.\.\.|…)([+-]?[0-9]+)", text):
        low, high = sorted(span.groups(), key=Decimal)
        return f" An axis may take a range, written {low}..{high}."
    if re.fullmatch(r"[-+0-9. ]+([,;][-+0-9. ]+)+", text):
        return f" An axis may take a list, written [{text.replace(';', ',')}]."
    if re.fullmatch(r"[0-9]+ ?%", text):
        return f" Leave out the percent sign: {text.rstrip('% ')}."
    return ""


def harmless(text: str) -> str:
    """Blanks the codes that a terminal would obey, which a title or a label may hold."""
    return "".join(" " if unicodedata.category(char) == "Cc" else char for char in text)
