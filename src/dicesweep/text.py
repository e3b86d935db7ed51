"""Reading numbers as people type them, and writing them without false precision."""

import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from dicesweep import limits
from dicesweep.errors import ConfigError, quote

# One character for one, so that columns in messages still match what was typed.
_LOOKALIKES = str.maketrans(
    {"−": "-", "–": "-", "‑": "-", "×": "*", "÷": "/"} | dict.fromkeys("\u00a0\u2007\u2009\u202f\t\r\n", " ")
)
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([,_])[0-9]{3}(\1[0-9]{3})*(\.0+)?")
_DECIMAL = re.compile(r"[+-]?[0-9]+(_[0-9]+)*(\.[0-9]+)?([eE][+-]?[0-9]{1,4})?")
_RARE = 1e-6
_LARGE_NUMBERS = {2: "million", 3: "billion", 4: "trillion"}  # by how many thousands they multiply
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


def _rounded(number: float, decimals: int) -> Decimal:
    """Halves round up, as on paper, whichever side of the half the float's last bits fell."""
    return Decimal(f"{number:.13g}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)


def percent(chance: float, can_happen: bool = False) -> str:
    """A chance to one decimal, with more digits wherever fewer would read as 0% or 100%.

    Every chance that is shown is worded here. The engine gives 1 only for what is certain, but a tiny chance may
    have been rounded to 0, so say if it `can_happen`.
    """
    if can_happen and chance == 0:
        return "<0.00001%"
    if chance in (0, 1):
        return f"{chance:.0%}"
    if chance < _RARE:
        return one_in(chance)
    if chance > 1 - 1e-7:
        return ">99.99999%"
    nearest_end = round(100 * min(chance, 1 - chance), 10)
    decimals = max(1, 1 - math.floor(math.log10(nearest_end)))
    return f"{_rounded(100 * chance, decimals)}%"


def one_in(chance: float) -> str:
    """A rare chance as players say it, to two figures: "1 in 450 million"."""
    odds = Decimal(f"{1 / Decimal(chance):.1e}")
    thousands = odds.adjusted() // 3
    if word := _LARGE_NUMBERS.get(thousands):
        return f"1 in {odds.scaleb(-3 * thousands).normalize():f} {word}"
    leading = odds.scaleb(-odds.adjusted()).normalize()
    return f"1 in 10^{odds.adjusted()}" if leading == 1 else f"1 in {leading} × 10^{odds.adjusted()}"


def points(change: float) -> str:
    """The size of a change in a chance, in percentage points."""
    return "<0.0001" if 0 < change < _RARE else percent(change).removesuffix("%")


def share_of_trials(share: float) -> str:
    """What every trial gave may still fail, and what none gave may still happen."""
    return "≈0%" if share == 0 else "every trial" if share == 1 else percent(share)


def percent_interval(low: float, high: float) -> str:
    return f"{percent(low)} or more" if high == 1 else f"{percent(low)} to {percent(high)}"


def amount(number: float) -> str:
    """A mean, to as many digits as a reader can use."""
    if number and abs(number) < 0.1:
        return f"{Decimal(f'{number:.2g}'):f}" if abs(number) >= 1e-9 else f"{number:.2g}"
    if abs(number) >= 1e13:
        return f"{number:.4g}"
    decimals = 0 if abs(number) >= 1000 else 1 if abs(number) >= 100 else 2
    return f"{_rounded(number + 0.0, decimals):,}"  # adding 0.0 turns -0.0 into 0.0


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    all_but_last = ", ".join(words[:-1])
    return " and ".join(part for part in (all_but_last, *words[-1:]) if part)


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]
