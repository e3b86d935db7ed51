"""Reads `define`: the user's own functions and lookup tables."""

import re
from collections.abc import Sequence
from itertools import pairwise

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import keyword, lower, number_hint, whole_number
from dicesweep.language import tree
from dicesweep.language.resolve.definitions import OTHERWISE, LookupRow, LookupTable, UserFunction
from dicesweep.language.syntax.parser import check_name

_HEADING = re.compile(r"([^()]+)\(([^()]*)\)\s*")
_KEYS = re.compile(r"([-+]?[0-9_]+)? *\.\. *([-+]?[0-9_]+)?")


def read_function(heading: str, body: tree.Expression) -> UserFunction:
    """Read a function from its heading, such as `swing(natural)`, and its body."""
    if not (typed := _HEADING.fullmatch(heading)):
        name = heading.partition("(")[0]
        raise ConfigError(
            f"a definition names its arguments in brackets, as in `{name}(x): ...`, or `{name}(): ...` if it has none. "
            "A roll that is made once goes under `let`."
        )
    parameters = [lower(name.strip()) for name in typed[2].split(",")] if typed[2].strip() else []
    for name in parameters:
        check_name(name)
        if parameters.count(name) > 1:
            raise ConfigError(f"{quote(heading)} names the argument {quote(name)} twice. Rename one.")
    return UserFunction(lower(typed[1].strip()), tuple(parameters), body, heading)


def read_table(name: str, typed: Sequence[tree.Entry]) -> LookupTable:
    """Read a lookup table from its rows, each of which has its key as it was typed."""
    if "(" in name:
        raise ConfigError(f"a table's name takes no brackets. Write `{name.partition('(')[0]}:` before its rows.")
    rows = {key: _row(name, key, result) for key, result in typed if keyword(key) != OTHERWISE}
    ranges = sorted(((row.numbers, key) for key, row in rows.items() if row.numbers), key=lambda item: item[0])
    for ((_, high), key), ((next_low, next_high), next_key) in pairwise(ranges):
        if next_low <= high:
            both = min(high, next_high) if next_low == -limits.NUMBER else next_low
            problem = f"in {quote(name)}, the rows {key} and {next_key} overlap: both hold {both}. Change one."
            raise ConfigError(problem, rows[next_key].result.line)
    every_number = (-limits.NUMBER, limits.NUMBER)
    rest = [LookupRow(every_number, result, key) for key, result in typed if keyword(key) == OTHERWISE]
    return LookupTable(lower(name.strip()), (*rows.values(), *rest), name)


def _row(name: str, key: str, result: tree.Expression) -> LookupRow:
    text = keyword(key)
    if re.fullmatch(r"[-+]?[0-9_]+", text):
        return LookupRow((whole_number(text), whole_number(text)), result, key)
    if text[0].isalpha() and ".." not in text:
        return LookupRow(None, result, key)
    if not (ends := _KEYS.fullmatch(text)) or not any(ends.groups()):
        hint = f" Write {text[:-1]}.. for that or more." if re.fullmatch(r"[0-9]+\+", text) else number_hint(text)
        forms = "a number, a range such as 7..9, ..6 or 10.., a word, or `otherwise`"
        raise ConfigError(f"in {quote(name)}, the key {quote(key)} is not {forms}.{hint}", result.line)
    low = whole_number(ends[1]) if ends[1] else -limits.NUMBER
    high = whole_number(ends[2]) if ends[2] else limits.NUMBER
    if low > high:
        raise ConfigError(f"in {quote(name)}, the key {key} runs backwards. Write {high}..{low}.", result.line)
    return LookupRow((low, high), result, key)
