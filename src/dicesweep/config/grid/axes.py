"""Reads one axis: a value, a list, a range, or labelled values."""

import re
from typing import Any

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import keyword, whole_number
from dicesweep.config.grid.grid import LABEL, Axis, Shown
from dicesweep.config.problems import Problems
from dicesweep.config.source.document import as_list, with_its_brackets
from dicesweep.models.base import Model
from dicesweep.models.cells import Constants
from dicesweep.models.kinds import DiceText, Kind, Text, Typed, scalar

_NUMBER = r"[+-]?[0-9][0-9_,e]*(?:\.[0-9]+)?"
_NUMBER_OR_LIST = re.compile(r"[1-9][0-9]{2}(,[1-9][0-9]{2})+")
_RANGE = re.compile(rf"({_NUMBER}) *(?:\.\.|:) *({_NUMBER})(?: *(?:step|by) *({_NUMBER}))?")
_LIKE_A_RANGE = re.compile(r"[-0-9: ]+:[-0-9 ]*")


def read_range(typed: Typed) -> range | None:
    """The inclusive range that the text spells, or None if it is not one."""
    if not isinstance(typed, str):
        return None
    if not (match := _RANGE.fullmatch(keyword(typed))):
        if ".." in typed or _LIKE_A_RANGE.fullmatch(typed):
            raise ConfigError(f"{quote(typed)} is not a range. Write it like 1..5, or 0..1000 step 50.")
        return None
    low, high, step = (whole_number(part) for part in match.groups("1"))
    if step < 1:
        raise ConfigError(f"a step must be at least 1, as in {min(low, high)}..{max(low, high)} step {max(1, -step)}.")
    if low > high:
        raise ConfigError(f"{quote(typed)} runs backwards. Write {high}..{low}, or list the values in your order.")
    return range(low, high + 1, step)


def kind_of_axis(name: str, model: type[Model]) -> Kind:
    parameter = model.parameter(name)
    return parameter.kind if parameter else Text() if name == LABEL else DiceText()


def read_axis(name: str, typed: Typed, kind: Kind, problems: Problems) -> Axis | None:
    before = len(problems)
    with problems.at(typed, key=name):
        if not typed:
            raise ConfigError("this axis is empty. Give it a value, or leave it out.")
        if kind.lacks_label(typed):
            raise ConfigError(
                f"this value needs a label for the tables to show, as in `{name}: {{mine: {_inline(typed)}}}`."
            )
        if kind.takes_ranges and isinstance(typed, str) and _NUMBER_OR_LIST.fullmatch(keyword(typed)):
            fixes = f"{typed.replace(',', '')} for one number, or [{typed.replace(',', ', ')}] for several"
            raise ConfigError(f"{quote(typed)} has two readings. Write {fixes}.")
        if isinstance(kind, DiceText) and isinstance(typed, list) and isinstance(typed[0], list):
            typed = with_its_brackets(typed)
        if isinstance(typed, dict):
            axis = _labelled(name, typed, kind, problems)
        else:
            axis = _listed(name, as_list(typed), kind, problems)
        if len(problems) == before:
            return axis
    return None


def _inline(typed: Typed) -> str:
    if isinstance(typed, dict):
        return "{" + ", ".join(f"{key}: {_inline(item)}" for key, item in list(typed.items())[:6]) + "}"
    return "[" + ", ".join(map(_inline, typed[:6])) + "]" if isinstance(typed, list) else typed[:30]


def _labelled(name: str, typed: dict[str, Any], kind: Kind, problems: Problems) -> Axis:
    values = []
    for label, item in typed.items():
        with problems.at(item, label, key=name):
            Text().read(label)
            if kind.takes_ranges and read_range(item):
                raise ConfigError(f"the label {quote(label)} names one value, not a range.")
            values.append(kind.read(item))
    return Axis(tuple(values), tuple(map(str, typed)), labelled=True)


def _listed(name: str, items: list[Any], kind: Kind, problems: Problems) -> Axis:
    parts: list[Any] = []
    for item in items:
        with problems.at(item, items, key=name):
            if isinstance(item, dict | list):
                raise ConfigError(
                    f"a list holds plain values. Give labels without the list: `{name}: {{A: ..., B: ...}}`."
                )
            if kind.takes_ranges and (numbers := read_range(scalar(item))):
                for end in (numbers[0], numbers[-1]):
                    kind.of_number(end)  # refuses one that is out of bounds
                parts.append(numbers)
            else:
                parts.append([kind.read(item)])
    if (count := sum(map(len, parts))) > limits.AXIS_VALUES:
        raise ConfigError(f"this axis has {count:,} values, past the limit of {limits.AXIS_VALUES:,} an axis.")
    if len(parts) == 1 and isinstance(numbers := parts[0], range):
        return Axis(Constants(numbers) if isinstance(kind, DiceText) else numbers, numbers)
    distinct: dict[Any, Shown] = {}
    for part in parts:
        for value in map(kind.of_number, part) if isinstance(part, range) else part:
            distinct.setdefault(value, kind.show(value))
    return Axis(tuple(distinct), tuple(distinct.values()), labelled=isinstance(kind, Text))
