"""Writing numbers without false precision, and putting words together."""

import math
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

_RARE = 1e-6
_LARGE_NUMBERS = {2: "million", 3: "billion", 4: "trillion"}  # by how many thousands they multiply


def _rounded(number: float, decimals: int) -> Decimal:
    """Halves round up, as on paper, whichever side of the half the float's last bits fell."""
    return Decimal(f"{number:.13g}").quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP)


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


def estimate(value: float, margin: float, is_chance: bool) -> str:
    """A simulated value, rounded at the first digit of its `margin`: half the width of its 95% interval.

    Every simulated value that is shown is worded here. What every trial gave may still fail, and what none gave may
    still happen.
    """
    if is_chance and value in (0, 1):
        return "every trial" if value else "≈0%"
    if not is_chance:
        return _rough_amount(value, margin).replace("-", "−")
    return _rough_percent(value, margin)


def estimated_interval(low: float, high: float, is_chance: bool) -> str:
    margin = (high - low) / 2
    if not is_chance:
        return " to ".join(estimate(end, margin, is_chance) for end in (low, high))
    return _rough_percent(low, margin) + (" or more" if high == 1 else f" to {_rough_percent(high, margin)}")


def rough_margin(value: float, trials: int, is_chance: bool) -> float:
    """Stands in for the margin of a simulated value that has no interval, such as a formula's."""
    if is_chance:
        return 2 * math.sqrt(max(value * (1 - value), 1 / trials) / trials)
    return 0.0 if value.is_integer() else abs(value) / math.sqrt(trials)  # a median or a setting is shown whole


def _decimals_of(number: float) -> int:
    """The decimal place of a number's first digit: 1 for 0.3, and -1 for 30."""
    return -Decimal(f"{number:.13g}").adjusted()


def _rough_percent(chance: float, margin: float) -> str:
    """With one more digit wherever fewer would read as 0% or 100%."""
    if not _RARE <= chance <= 1 - _RARE:
        return percent(chance)
    nearest_end = round(100 * min(chance, 1 - chance), 10)
    usual = max(1, _decimals_of(nearest_end) + 1)
    decimals = max(min(usual, _decimals_of(100 * margin)), _decimals_of(nearest_end))
    return f"{_rounded(100 * chance, decimals):f}%"


def _rough_amount(number: float, margin: float) -> str:
    if not (margin and number) or not 1e-9 <= abs(number) < 1e13:
        return f"{number:,.0f}" if number.is_integer() and abs(number) < 1e13 else amount(number)
    usual = len(amount(number).partition(".")[2])
    rounded = _rounded(number, min(usual, _decimals_of(margin)))
    return f"{rounded:,f}" if rounded else "≈0"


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


def some_of(words: Sequence[str], most: int = 8) -> str:
    """As in "a, b and 12 more"."""
    words = list(dict.fromkeys(words))
    return listed([*words[:most], *([f"{len(words) - most:,} more"] if len(words) > most else [])])


def under_heading(heading: str, text: str) -> str:
    """Puts both on one line. A heading that is a question or a sentence needs no colon."""
    return f"{heading} {text}" if heading.endswith(("?", "!", ".", ":")) else f"{heading}: {text}"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]
