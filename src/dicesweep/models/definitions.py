"""Reads `define`: the user's own functions and lookup tables."""

import re
from collections.abc import Sequence
from itertools import pairwise

from dicesweep import limits
from dicesweep.dice import tree
from dicesweep.dice.parser import check_name
from dicesweep.dice.resolve.definitions import Definition, Formula, LookupRow, LookupTable
from dicesweep.errors import ConfigError, quote
from dicesweep.models.base import rows_by_name
from dicesweep.models.listing import OTHERWISE
from dicesweep.text import keyword, lower, number_hint, whole_number

_HEADING = re.compile(r"([^()]+)\(([^()]*)\)\s*")
_KEYS = re.compile(r"([-+]?[0-9_]+)? *\.\. *([-+]?[0-9_]+)?")


def read_definitions(entries: Sequence[tree.Entry], errors: list[ConfigError]) -> dict[str, Definition]:
    """Any that is at fault is noted in `errors`."""
    definitions: dict[str, Definition] = {}
    for heading, rows in rows_by_name(entries).items():
        name, (first_row, first) = lower(heading.partition("(")[0].strip()), rows[0]
        try:
            if name in definitions:
                raise ConfigError(f"{quote(name)} is defined twice. Rename one.")
            definitions[name] = _chart(heading, rows) if first_row else _formula(heading, first)
        except ConfigError as error:
            error.line = error.line or first.line
            errors.append(error)
    return definitions


def _formula(heading: str, body: tree.Expression) -> Formula:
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
    return Formula(tuple(parameters), body)


def _chart(name: str, typed: list[tree.Entry]) -> LookupTable:
    if "(" in name:
        raise ConfigError(f"a table's name takes no brackets. Write `{name.partition('(')[0]}:` before its rows.")
    rows = {key: _row(name, key, result) for key, result in typed if keyword(key) != OTHERWISE}
    for (key, row), (next_key, next_row) in pairwise(sorted(rows.items(), key=lambda item: item[1][:2])):
        if next_row.low <= row.high:
            both = max(next_row.low, min(row.high, next_row.high)) if next_row.low == -limits.NUMBER else next_row.low
            problem = f"in {quote(name)}, the rows {key} and {next_key} overlap: both hold {both}. Change one."
            raise ConfigError(problem, next_row.result.line)
    rest = [LookupRow(-limits.NUMBER, limits.NUMBER, result) for key, result in typed if keyword(key) == OTHERWISE]
    return LookupTable((*rows.values(), *rest))


def _row(name: str, key: str, result: tree.Expression) -> LookupRow:
    text = keyword(key)
    if re.fullmatch(r"[-+]?[0-9_]+", text):
        return LookupRow(whole_number(text), whole_number(text), result)
    if not (ends := _KEYS.fullmatch(text)) or not any(ends.groups()):
        hint = f" Write {text[:-1]}.. for that or more." if re.fullmatch(r"[0-9]+\+", text) else number_hint(text)
        forms = "a number, a range such as 7..9, ..6 or 10.., or `otherwise`"
        raise ConfigError(f"in {quote(name)}, the key {quote(key)} is not {forms}.{hint}", result.line)
    low = whole_number(ends[1]) if ends[1] else -limits.NUMBER
    high = whole_number(ends[2]) if ends[2] else limits.NUMBER
    if low > high:
        raise ConfigError(f"in {quote(name)}, the key {key} runs backwards. Write {high}..{low}.", result.line)
    return LookupRow(low, high, result)
