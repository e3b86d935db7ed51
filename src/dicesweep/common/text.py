"""Reading words and numbers as people type them."""

import math
import re
import unicodedata
from decimal import Decimal

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote

# One character for one, so that columns in messages still match what was typed.
_LOOKALIKES = str.maketrans(
    {"−": "-", "–": "-", "‑": "-", "×": "*", "÷": "/"} | dict.fromkeys("\u00a0\u2007\u2009\u202f\t\r\n", " ")
)
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([,_])[0-9]{3}(\1[0-9]{3})*(\.0+)?")
_DECIMAL = re.compile(r"[+-]?[0-9]+(_[0-9]+)*(\.[0-9]+)?([eE][+-]?[0-9]{1,4})?")
_THOUSANDS_POINT = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")


def plain(text: str) -> str:
    """The text with typographic signs and spaces in their plain forms."""
    return text.translate(_LOOKALIKES)


def lower(text: str) -> str:
    """Lower case, one character for one, so that columns still match."""
    return text.lower() if text.isascii() else "".join(char.lower()[0] for char in text)


def keyword(text: str) -> str:
    """The form in which keys and choices are compared."""
    return unicodedata.normalize("NFC", plain(text)).strip().lower()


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
