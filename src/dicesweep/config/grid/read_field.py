"""Reads one field of a profile, as a rulebook or a spreadsheet would write it."""

import re
from collections.abc import Collection
from fractions import Fraction
from typing import Any

from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import is_number, keyword, plain
from dicesweep.config.grid.axes import read_range
from dicesweep.config.source.spreadsheet import Field
from dicesweep.config.source.tables.cells import refuse_faulty
from dicesweep.language import tree
from dicesweep.language.resolve.scope import TRUTHS
from dicesweep.models.kinds import DiceText, Kind, Typed, scalar

_NOTHING = ("", "-", "—")
_DECIMAL = re.compile(r"[+-]?[0-9]{0,15}\.[0-9]{1,17}([eE][+-]?[0-9]{1,2})?")
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")


def is_left_out(field: Field) -> bool:
    return isinstance(field.typed, str) and keyword(field.typed) in _NOTHING


def read_parameter(field: Field, kind: Kind) -> Any:
    typed = _tidied(field) if isinstance(field.typed, str) else field.typed
    if kind.takes_ranges and read_range(typed):
        raise ConfigError("a profile gives each field one value, not a range.")
    return kind.read(typed)


def read_roll(field: Field, axes: Collection[str]) -> tree.Expression:
    """For a rule: a whole number, or dice, which may use the `axes`."""
    text = _tidied(field)
    if keyword(text) in TRUTHS and keyword(text) not in axes:
        return tree.constant(TRUTHS[keyword(text)])
    roll: tree.Expression = read_parameter(field, DiceText())
    # In a spreadsheet, `Melee` is no name, and `1/2` is no division.
    is_roll = roll.number is not None or roll.names or tree.Dice in roll.node_types
    if field.place and not (is_roll and all(name in axes for name in roll.names)):
        raise ConfigError(f"{quote(text)} is neither a whole number nor dice.")
    return roll


def read_number(field: Field) -> Fraction:
    """For a formula, which can take a cost of 2.5."""
    text = plain(_tidied(field)).strip()
    if _DECIMAL.fullmatch(text) and not (field.has_decimal_commas and _MAY_BE_THOUSANDS.fullmatch(text)):
        return Fraction(text)
    if keyword(text) in TRUTHS:
        return Fraction(TRUTHS[keyword(text)])
    if not is_number(text):
        raise ConfigError(f"{quote(text)} is not a number, and a formula uses this field.")
    return Fraction(DiceText().read(text).number or 0)


def _tidied(field: Field) -> str:
    """`3+` is 3. Refuses what has two readings."""
    typed: Typed = field.typed
    text = plain(scalar(typed)).strip()
    if field.place:
        refuse_faulty(scalar(typed))
        text = text.removeprefix("'")  # how a spreadsheet is told that +2 is no formula
    if re.fullmatch(r"[+-]?[0-9]+,[0-9]+", text) and (field.has_decimal_commas or not is_number(text)):
        fixes = f"{text.replace(',', '.')} or {text.replace(',', '')}"
        raise ConfigError(f"{quote(text)} has more than one reading. Write one number with no comma, such as {fixes}.")
    if target := re.fullmatch(r"([0-9]+) ?\+", text):
        return target[1]
    return text if field.place else scalar(typed)  # a config's own text knows its line
