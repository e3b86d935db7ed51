"""Reads one axis: a value, a list, a range, or labelled values."""

import re
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Any

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import TypedFraction, keyword, read_decimal, whole_number
from dicesweep.config.grid.grid import LABEL, Axis, Shown, ShownFraction, as_decimal
from dicesweep.config.grid.own_values import OwnValue, all_words_if_any
from dicesweep.config.problems import Problems
from dicesweep.config.sheets.fields import is_left_out, tidied
from dicesweep.config.sheets.sheet import TypedSheet
from dicesweep.config.source.document import as_list, with_its_brackets
from dicesweep.language import tree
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


def read_fractions(typed: str) -> list[tree.Expression] | None:
    """The values of a range such as `10%..50% step 5%`, or None if it has only whole numbers or is no range."""
    parts = re.split(r" *(?:\.\.|step|by) *", keyword(typed))
    if ".." not in typed or len(parts) > 3 or not any(map(read_decimal, parts)):
        return None
    numbers = [read_decimal(part) or TypedFraction(Fraction(whole_number(part))) for part in parts]
    is_percent = any(number.is_percent for number in numbers)
    if is_percent and any(number.value and not number.is_percent for number in numbers):
        raise ConfigError(f"{quote(typed)} mixes percentages with plain numbers. Write it like 10%..50% step 5%.")
    low, high, *steps = (number.value for number in numbers)
    if not steps and not is_percent:
        raise ConfigError(f"a range of decimals needs its step, as in {typed.strip()} step 0.5.")
    if (step := steps[0] if steps else Fraction(1, 100)) <= 0 or low > high:
        raise ConfigError(f"{quote(typed)} runs backwards. Put the lower end first, and make the step more than 0.")
    if (count := (high - low) // step + 1) > limits.AXIS_FRACTIONS:
        raise ConfigError(f"this range has {count:,} values, past the limit of {limits.AXIS_FRACTIONS:,} fractions.")
    values = (low + place * step for place in range(count))
    return [tree.quantity(value, is_percent, as_decimal(value, is_percent)) for value in values]


def kind_of_axis(name: str, model: type[Model], names: Collection[str]) -> Kind:
    """`names` are the study's axes and constants."""
    parameter = model.parameter(name)
    return parameter.kind if parameter else Text() if name == LABEL else OwnValue(names)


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
    alike = all_words_if_any(values) if isinstance(kind, OwnValue) else values
    return Axis(tuple(alike), tuple(map(str, typed)), labelled=True)


def _listed(name: str, items: list[Any], kind: Kind, problems: Problems) -> Axis:
    parts: list[Any] = []
    for item in items:
        with problems.at(item, items, key=name):
            if isinstance(item, dict | list):
                raise ConfigError(
                    f"a list holds plain values. Give labels without the list: `{name}: {{A: ..., B: ...}}`."
                )
            if isinstance(kind, OwnValue) and (fractions := read_fractions(scalar(item))):
                parts.append(fractions)
            elif kind.takes_ranges and (numbers := read_range(scalar(item))):
                for end in (numbers[0], numbers[-1]):
                    kind.of_number(end)  # refuses one that is out of bounds
                parts.append(numbers)
            else:
                parts.append([kind.read(item)])
    if (count := sum(map(len, parts))) > limits.AXIS_VALUES:
        raise ConfigError(f"this axis has {count:,} values, past the limit of {limits.AXIS_VALUES:,} an axis.")
    if len(parts) == 1 and isinstance(numbers := parts[0], range):
        return Axis(Constants(numbers) if isinstance(kind, DiceText) else numbers, numbers)
    values = [value for part in parts for value in (map(kind.of_number, part) if isinstance(part, range) else part)]
    return _axis_of(all_words_if_any(values) if isinstance(kind, OwnValue) else values, kind)


def _axis_of(values: Sequence[Any], kind: Kind) -> Axis:
    """Each value is on it once."""
    roots = [value.root for value in values] if isinstance(kind, OwnValue) else []
    numbers = [root for root in roots if isinstance(root, tree.Number | tree.Quantity)]
    if len(numbers) == len(values) and any(isinstance(root, tree.Quantity) for root in numbers):
        fractions: dict[Shown, Any] = {}
        for value, root in zip(values, numbers, strict=True):
            fractions.setdefault(ShownFraction.of(float(root.value), str(value)), value)
        return Axis(tuple(fractions.values()), tuple(fractions))
    distinct: dict[Any, Shown] = {}
    for value in values:
        distinct.setdefault(value, kind.show(value))
    holds_words = isinstance(kind, Text) or any(isinstance(root, tree.Word) for root in roots)
    return Axis(tuple(distinct), tuple(distinct.values()), labelled=holds_words)


def axis_of_column(sheet: TypedSheet, column: str, kind: Kind) -> Axis:
    """Each value of a sheet's column, in the sheet's order. Empty cells are passed over."""
    rows = [row for row, record in enumerate(sheet.records) if not is_left_out(record.field(column))]
    if not rows:
        raise ConfigError(f"the column {quote(column)} of {sheet.name} is empty.")
    if isinstance(kind, OwnValue):
        values = [sheet.value(column, row) for row in rows]
        return _axis_of(values if all(values) else [tree.word(sheet.text(column, row)) for row in rows], kind)
    parameters = []
    for record in (sheet.records[row] for row in rows):
        try:
            parameters.append(kind.read(tidied(record.field(column))))
        except ConfigError as error:
            raise ConfigError(f"{record.place(column)}: {error}") from None
    return _axis_of(parameters, kind)
