"""The kinds of value that a key can hold. Each reads its values from typed text, and describes itself."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, ClassVar

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote, unknown
from dicesweep.common.text import is_number, keyword, number_hint, plain, whole_number
from dicesweep.language import tree
from dicesweep.language.syntax.parser import parse

Typed = str | list[Any] | dict[str, Any]  # what was typed: text, or lists and mappings of it


class Compound(ABC):
    """A value of several parts, such as a scoring table. The tables show only its name or its label."""

    @abstractmethod
    def spelled_out(self) -> str:
        """Its parts, for a reader."""

    @abstractmethod
    def as_typed(self) -> Typed:
        """As a config would hold it."""


class Kind(ABC):
    takes_ranges: ClassVar[bool] = False

    @abstractmethod
    def read(self, typed: Typed) -> Any:
        """The value, or a ConfigError."""

    @abstractmethod
    def describe(self) -> str:
        """What may be typed, for the reference page."""

    def choices(self) -> tuple[str, ...]:
        """Words that an editor may offer."""
        return ()

    def of_number(self, number: int) -> Any:
        """The value of one number of a range."""
        return self.read(str(number))

    def show(self, value: Any) -> int | str:
        """The value as tables show it."""
        return value if isinstance(value, int) else str(value)

    def lacks_label(self, typed: Typed) -> bool:
        """Whether a list or mapping is one value of this kind, typed where a list of values belongs."""
        return False


def scalar(typed: Typed) -> str:
    if not isinstance(typed, str):
        raise ConfigError(f"expected one value here, not a {'list' if isinstance(typed, list) else 'mapping'}.")
    if not typed.strip():
        raise ConfigError("this is empty. Give it a value, or leave it out.")
    if typed.strip()[0] in "“”‘’„«":
        raise ConfigError(f"{quote(typed)} is in smart quotes, which YAML keeps as text. Use plain quotes, or none.")
    return typed


@dataclass(frozen=True)
class Whole(Kind):
    least: int = -limits.NUMBER
    most: int = limits.NUMBER
    words: tuple[str, ...] = ()  # accepted in place of a number
    takes_ranges: ClassVar[bool] = True

    def read(self, typed: Typed) -> int | str:
        text = scalar(typed)
        if keyword(text) in self.words:
            return keyword(text)
        if self.words and text.isalpha():
            raise ConfigError(unknown("value", text, self.words))
        return self.of_number(whole_number(text))

    def of_number(self, number: int) -> int:
        if number < self.least:
            raise ConfigError(f"{number} is too small: the least is {self.least:,}.")
        if number > self.most:
            raise ConfigError(f"{number:,} is past the limit of {self.most:,}.")
        return number

    def choices(self) -> tuple[str, ...]:
        return self.words

    def describe(self) -> str:
        low = f" from {self.least:,}" if self.least > -limits.NUMBER else ""
        high = f" to {self.most:,}" if self.most < limits.NUMBER else ""
        return f"a whole number{low}{high}" + "".join(f", or `{word}`" for word in self.words)


@dataclass(frozen=True)
class Choice(Kind):
    options: tuple[str, ...]
    synonyms: Mapping[str, str] = field(default_factory=dict)

    def read(self, typed: Typed) -> str:
        word = keyword(scalar(typed))
        word = self.synonyms.get(word, word)
        if word not in self.options:
            hint = f" For a list, write [{word}]." if "," in word else ""
            raise ConfigError(unknown("choice", str(typed), self.options) + hint)
        return word

    def choices(self) -> tuple[str, ...]:
        return self.options

    def describe(self) -> str:
        return ", ".join(f"`{option}`" for option in self.options)


class Flag(Kind):
    _WORDS = Choice(("true", "false"), {"yes": "true", "on": "true", "no": "false", "off": "false"})

    def read(self, typed: Typed) -> bool:
        return self._WORDS.read(typed) == "true"

    def describe(self) -> str:
        return "`true` or `false`"


class Text(Kind):
    def read(self, typed: Typed) -> str:
        return str(typed) if isinstance(typed, str) and typed.strip() else scalar(typed)

    def describe(self) -> str:
        return "text"


class DiceText(Kind):
    takes_ranges: ClassVar[bool] = True

    def read(self, typed: Typed) -> tree.Expression:
        text = plain(scalar(typed)).strip()
        if is_number(text):
            return tree.constant(whole_number(text))
        # 1-5 would parse, as -4, but is far more likely a range.
        if "d" not in text and (hint := number_hint(re.sub(r" *- *", "-", text))):
            raise ConfigError(f"{quote(text)} is neither a whole number nor dice.{hint}")
        return parse(text, getattr(typed, "line", None))

    def of_number(self, number: int) -> tree.Expression:
        return tree.constant(number)

    def show(self, value: tree.Expression) -> int | str:
        return str(value) if value.number is None else value.number

    def describe(self) -> str:
        return "dice, or a whole number"


class Bins(Kind):
    """The lowest margins worth 1, 2, 3 and so on."""

    def read(self, typed: Typed) -> tuple[int, ...]:
        if not isinstance(typed, list) or not typed:
            raise ConfigError("bins are a list with a label, as in {A: [0, 4, 8]}.")
        bins = tuple(whole_number(scalar(item)) for item in typed)
        if any(low >= high for low, high in pairwise(bins)):
            raise ConfigError(f"bins must ascend, as in {sorted(set(bins))[:20]}.")
        return bins

    def show(self, value: tuple[int, ...]) -> str:
        return ", ".join(map(str, value))

    def lacks_label(self, typed: Typed) -> bool:
        return isinstance(typed, list)

    def describe(self) -> str:
        return "ascending whole numbers with a label, as in `{A: [0, 4, 8]}`"
