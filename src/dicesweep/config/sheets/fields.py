"""Reads one field of a row or a profile, as a rulebook or a spreadsheet would write it."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import is_number, keyword, lower, plain, read_decimal, read_division
from dicesweep.config.source.tables.cells import refuse_faulty
from dicesweep.language import tree
from dicesweep.language.functions import BY_NAME
from dicesweep.language.resolve.scope import TRUTHS
from dicesweep.models.kinds import DiceText, Typed, scalar

_NOTHING = ("", "-", "—")
_DIGITS = re.compile(r"[0-9]{1,15}")
_WITH_COMMA = re.compile(r"[+-]?[0-9]+,[0-9]+ ?%?")
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)|Err:[0-9]{3}")
_FIRST_WORD = re.compile(r"(?![dD][0-9])[^\W\d]\w{2,}")
_ANOTHER_WORD = re.compile(r" +(?!(?:if|and|or)\b)\w")
_NOTATION = frozenset([*BY_NAME, "not"])


class Field(NamedTuple):
    """What one row or profile gives for one field, not yet read."""

    typed: Typed
    is_in_a_file: bool = False  # and not in the config
    has_decimal_commas: bool = False  # a file that is not split at commas may write 1.5 as 1,5


def is_left_out(field: Field) -> bool:
    return isinstance(field.typed, str) and keyword(field.typed) in _NOTHING


def read_text(field: Field) -> str:
    """What it is beside a word. A cell that a spreadsheet has spoilt is refused."""
    return _text_in_a_file(field.typed) if field.is_in_a_file and type(field.typed) is str else _text(field)


@lru_cache(maxsize=100_000)
def _text_in_a_file(text: str) -> str:
    return _text(Field(text, is_in_a_file=True))


def _text(field: Field) -> str:
    if is_left_out(field):
        return ""
    text = scalar(field.typed)
    if not field.is_in_a_file:
        return text.strip("\"'")
    refuse_faulty(text)
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise ConfigError(f"{quote(text)} is a spreadsheet's error. Mend its formula.")
    return text.removeprefix("'")  # how a spreadsheet is told that +2 is no formula


def tidied(field: Field) -> str:
    """The text of a number or of dice: `3+` is 3. Refuses what has two readings."""
    text = plain(read_text(field)).strip()
    is_doubtful = _MAY_BE_THOUSANDS.fullmatch(text) if field.has_decimal_commas else not is_number(text)
    if _WITH_COMMA.fullmatch(text) and is_doubtful:
        fixes = f"{text.replace(',', '.')} or {text.replace(',', '')}"
        raise ConfigError(f"{quote(text)} has more than one reading. Write one number with no comma, such as {fixes}.")
    if field.has_decimal_commas and _MAY_BE_THOUSANDS.fullmatch(text):
        raise ConfigError(f"{quote(text)} could be a decimal or thousands. Write a whole number with no point.")
    if field.has_decimal_commas and _WITH_COMMA.fullmatch(text):
        return text.replace(",", ".")
    if target := re.fullmatch(r"([0-9]+) ?\+", text):
        return target[1]
    return text if field.is_in_a_file else scalar(field.typed)  # a config's own text knows its line


def read_value(field: Field, names: Collection[str], divides_exactly: bool) -> tree.Expression:
    """A whole number, a fraction or dice, which may use the `names`. A field that is left out is 0."""
    if type(field.typed) is str and _DIGITS.fullmatch(field.typed):  # most cells, so they are spared the rest
        return tree.constant(int(field.typed))
    if is_left_out(field):
        return tree.constant(0)
    text = tidied(field)
    if keyword(text) in TRUTHS and keyword(text) not in names:
        return tree.constant(TRUTHS[keyword(text)])
    if number := read_decimal(text) or (divides_exactly and read_division(text)):
        return tree.quantity(*number, typed=text)
    if ".." in text and "{" not in text:
        raise ConfigError("a profile gives each field one value, not a range.")
    if not _may_be_a_roll(text, names):
        raise _no_value(text)
    value = _parsed(text) if field.is_in_a_file else DiceText().read(text)
    # In a spreadsheet, `Half-Orc` is no subtraction.
    is_roll = value.number is not None or value.names or tree.Dice in value.node_types
    is_known = all(name in names for name in value.names)
    is_a_word = isinstance(value.root, tree.Word) or (isinstance(value.root, tree.Name) and not is_known)
    if field.is_in_a_file and tree.Dice in value.node_types and not is_known:
        name = min(name for name in value.names if name not in names)
        raise ConfigError(f"{_no_value(text)} No axis or constant is named {quote(name)}.")
    if is_a_word or (field.is_in_a_file and not (is_roll and is_known)):
        raise _no_value(text)
    return value


def _may_be_a_roll(text: str, names: Collection[str]) -> bool:
    """A quick look, as a column may hold thousands of names or sentences, and the parser is slow to refuse one."""
    first = _FIRST_WORD.match(text)
    if not first or lower(first[0]) in _NOTATION or text[first.end() :][:1] == "(":
        return True
    return lower(first[0]) in names and not _ANOTHER_WORD.match(text, first.end())


@lru_cache(maxsize=4096)
def _parsed(text: str) -> tree.Expression:
    return DiceText().read(text)


def _no_value(text: str) -> ConfigError:
    return ConfigError(f"{quote(text)} is neither a number nor dice.")
