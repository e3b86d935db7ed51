"""Reads the values that a plot names: those of an axis, or part of a distribution."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from dicesweep.common.errors import ConfigError, unknown
from dicesweep.common.text import keyword, read_decimal, whole_number
from dicesweep.config.grid.axes import read_fractions, read_range
from dicesweep.config.grid.grid import LABEL, Shown
from dicesweep.config.grid.numbers import as_number
from dicesweep.config.study.study import Study
from dicesweep.language.resolve.scope import TRUTHS
from dicesweep.models.kinds import DiceText, Typed, scalar


def items(typed: Typed) -> list[str]:
    return [scalar(item) for item in (typed if isinstance(typed, list) and typed else [typed])]


def read_values(typed: Typed) -> tuple[range, ...]:
    return tuple(read_range(item) or range(whole_number(item), whole_number(item) + 1) for item in items(typed))


def read_levels(name: str, typed: Typed, study: Study) -> list[int]:
    column = study.grid.columns[name]
    by_text = {str(shown): level for level, shown in enumerate(column.shown)}
    parameter = study.recipe.model.parameter(name)
    levels: set[int] = set()
    for item in items(typed):
        found = (
            [by_text[item]] if item in by_text else [n for text, n in by_text.items() if keyword(text) == keyword(item)]
        )
        if not found and study.grid.is_number(name) and not study.grid.is_whole(name):
            found = _among_fractions(item, column.shown)
        elif not found and (numbers := read_range(item)):
            found = [n for text, n in by_text.items() if text.lstrip("-").isdecimal() and int(text) in numbers]
        if not found and name != LABEL:
            with suppress(ConfigError):
                value = (parameter.kind if parameter else DiceText()).read(item)
                found = [level for level, known in enumerate(column.values) if known == value]
        if not found:
            raise ConfigError(unknown(f"value of {name}", item, list(by_text)[:1000]))
        levels.update(found)
    return sorted(levels)


def _among_fractions(item: str, shown: Sequence[Shown]) -> list[int]:
    """Gives the levels that have a value, however it is spelt, or lie in a range. With no step, it takes them all."""
    if re.search("step|by", keyword(item)) and ".." in item:
        stepped = {float(as_number(value) or 0) for value in read_fractions(item) or ()} or read_range(item) or ()
        return [level for level, value in enumerate(shown) if value in stepped]
    ends = [_fraction(end) for end in keyword(item).split("..", 1)]
    return [level for level, value in enumerate(shown) if value is not None and ends[0] <= float(value) <= ends[-1]]


def _fraction(text: str) -> float:
    """It is NaN for what is no number."""
    with suppress(ValueError, ZeroDivisionError):
        return float(typed.value if (typed := read_decimal(text.strip())) else Fraction(text))
    return math.nan


def matching(typed: Sequence[str], values: Sequence[int | str]) -> list[int | str]:
    """The values that any of these texts names, alone or in a range."""
    spans = [span for item in typed if (span := read_range(item))]
    texts = {keyword(item) for item in typed}
    texts |= {str(TRUTHS[text]) for text in texts & TRUTHS.keys()}
    return [
        value
        for value in values
        if keyword(str(value)) in texts or (isinstance(value, int) and any(value in span for span in spans))
    ]
