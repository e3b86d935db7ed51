"""AnyDice's notation: its built-in functions, positions, powers, and dice made of dice."""

import re
from collections.abc import Callable

from dicesweep.language.other_tools import patterns
from dicesweep.language.other_tools.patterns import AMOUNT, BRACKETED
from dicesweep.language.other_tools.spelling import NoSpellingError

FUNCTIONS = r"(?:highest|lowest|middle|count|explode|absolute|maximum|reverse|sort) "
_N = r"[0-9]{1,6}"
_DICE = rf"{AMOUNT}?d(?:{AMOUNT}|\{{[^{{}}]*\}})"
_POOL = rf"(?:repeat{BRACKETED}|{_DICE})"
_MOST_FACTORS = 8

_CALLS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"highest of (.+) and (.+)": r"max(\1, \2)",
    r"lowest of (.+) and (.+)": r"min(\1, \2)",
    rf"(highest|lowest) (\w+) of ({_POOL})": r"\1(\3, \2)",
    rf"middle ({_N}) of (({_N})d{_N})": lambda m: _middle(int(m[1]), m[2], int(m[3])),
    rf"count \{{(-?{_N}) *\.\. *(-?{_N})\}} in ({_POOL})": r"count(\1 <= \3 <= \2)",
    rf"count \{{?(-?\w+)\}}? in ({_POOL})": r"count(\2 == \1)",
    rf"count \{{([-0-9, ]+)\}} in ({_POOL})": lambda m: _count_of(patterns.split(m[1], ","), m[2]),
    rf"({_POOL}) contains (-?\w+)": r"(count(\1 == \2) >= 1)",
    rf"explode 1?(d{_N})": r"\1!!",
    r"absolute (.+)": r"abs(\1)",
}


def translate(text: str) -> str:
    """Raises NoSpellingError. Text with none of AnyDice's own syntax comes back as it is."""
    # In a config, YAML has taken the outer brackets for a list's.
    ours = f"[{text}]" if re.match(rf"{FUNCTIONS}[\w{{\[]", text) else text
    while (rewritten := re.sub(r"(d)?\[([^\[\]]*)\]", _call, _dice_of_dice(ours))) != ours:
        ours = rewritten
    ours = re.sub(rf"({_N}|\{{[0-9., ]+\}}) *@ *({_POOL})", _positions, ours)
    ours = re.sub(rf"(?<![\w)])({_DICE}|\w+|{BRACKETED}) *\^ *({_N})(?!\w| *\^)", _power, ours)
    return text if ours == text else patterns.unbracketed(re.sub(r"(?<![<>=!])=(?!=)", "==", ours))


def _call(call: re.Match[str]) -> str:
    words = " ".join(call[2].split())
    for pattern, ours in _CALLS.items():
        if match := re.fullmatch(pattern, words):
            spelt = match.expand(ours) if isinstance(ours, str) else ours(match)
            return f"d({spelt})" if call[1] else spelt
    if re.match(FUNCTIONS, words):
        raise NoSpellingError
    return call[0]


def _dice_of_dice(text: str) -> str:
    def repeated(dice: re.Match[str]) -> str:
        if not patterns.TERM.search(dice[2]):
            return dice[0]
        return f"repeat({patterns.unbracketed(dice[1]) or 1}, {patterns.unbracketed(dice[2])})"

    def totals(dice: re.Match[str]) -> str:
        """Within braces, dice stand for each of their totals, once."""
        count = int(dice[1] or 1)
        return f"d{{{count}..{count * int(dice[2])}}}"

    text = re.sub(rf"(?<![\w)])({AMOUNT}?)d({BRACKETED})", repeated, text)
    text = re.sub(rf"d\{{({_N})?d({_N})\}}", totals, text)
    return re.sub(rf"\b(({_N})?d{_N})d({_N})\b", _rolled_count, text)


def _rolled_count(dice: re.Match[str]) -> str:
    """3d6d6 rolls 3d6 dice. But 4d6d1 is far more likely another tool's drop."""
    return f"({dice[1]})d{dice[3]}" if int(dice[3]) >= int(dice[2] or 1) else dice[0]


def _count_of(faces: list[str], pool: str) -> str:
    x = patterns.unused_name(pool)
    return f"each({' + '.join(f'({x} == {face})' for face in faces)} for {x} in {pool})"


def _middle(kept: int, dice: str, count: int) -> str:
    above = (count - kept) // 2
    return _between(above + 1, above + kept, dice)


def _positions(at: re.Match[str]) -> str:
    """Positions count from the highest die."""
    if span := re.fullmatch(rf"\{{ *({_N}) *\.\. *({_N}) *\}}", at[1]):
        return _between(int(span[1]), int(span[2]), at[2])
    places = sorted(map(int, re.findall(_N, at[1])))
    if not places or "." in at[1] or places != list(range(places[0], places[0] + len(places))):
        raise NoSpellingError
    return _between(places[0], places[-1], at[2])


def _between(first: int, last: int, pool: str) -> str:
    if not 1 <= first <= last:
        raise NoSpellingError
    if first == last:
        return f"nth({pool}, {first})"
    if first == 1:
        return f"highest({pool}, {last})"
    # Counting back from the last position is right only if there are that many dice.
    size = re.match(rf"({_N})d|repeat\(({_N}),", pool)
    if not size or (last := min(last, int(size[1] or size[2]))) < first:
        raise NoSpellingError
    return f"bottom(top({pool}, {last}), {last - first + 1})"


def _power(power: re.Match[str]) -> str:
    base, times = power[1], int(power[2])
    is_negated = re.search(r"(?:^|[-+*/(,<>=]) *- *$", power.string[: power.start()])  # there, -2^2 is 4
    if is_negated or not 1 <= times <= _MOST_FACTORS:
        raise NoSpellingError
    if not patterns.TERM.search(base):
        return f"({' * '.join([base] * times)})"
    x = patterns.unused_name(base)
    return f"each({' * '.join([x] * times)} for {x} in repeat(1, {patterns.unbracketed(base)}))"
