"""The ways in which input is refused, or doubted."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Line(NamedTuple):
    """Where a user wrote something: a line of a config or of an included file, or a row of a spreadsheet."""

    file: str
    number: int  # from 1


class ConfigError(ValueError):
    """Bad input. The message names the cause and shows the fix.

    >>> from dicesweep import ConfigError, sweep
    >>> try:
    ...     sweep({"model": "death_save"})
    ... except ConfigError as error:
    ...     print(error)
    model: unknown choice 'death_save'. Did you mean 'death_saves'?
    """

    def __init__(self, message: str, line: Line | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.line = line

    def __str__(self) -> str:
        return self.message

    @property
    def errors(self) -> list["ConfigError"]:
        """The single faults that this one stands for."""
        return [self]


class ManyErrors(ConfigError):
    """Several faults found together, each with its own line."""

    def __init__(self, errors: Sequence[ConfigError]) -> None:
        self._errors = [single for error in errors for single in error.errors]
        super().__init__("\n".join(error.message for error in self._errors), self._errors[0].line)

    def __reduce__(self) -> tuple[type, tuple[list[ConfigError]]]:
        return type(self), (self._errors,)

    @property
    def errors(self) -> list[ConfigError]:
        return self._errors


class TooLargeError(ConfigError):
    """A valid rule that is past a limit of the exact solver."""

    _ADVICE = "Add `solve: false` to the study to simulate it instead."

    def __init__(self, reason: str, line: Line | None = None) -> None:
        super().__init__(f"too large to solve: {reason}. {self._ADVICE}", line)
        self.reason = reason

    def advising(self, advice: str) -> "TooLargeError":
        """For a rule that cannot simply be simulated instead."""
        self.message = self.message.replace(self._ADVICE, advice)
        return self


@dataclass(frozen=True)
class Doubt:
    """A warning: input that is accepted, but probably not what was meant. The message shows the other spelling."""

    message: str
    line: Line | None = field(default=None, compare=False, repr=False)


def quote(text: str) -> str:
    """A user's text as it is shown in a message: short, and with nothing that a terminal would obey."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


# Matches what `unknown` writes, for a caller that knows more about the name.
UNKNOWN = re.compile(
    r"unknown (?P<what>[a-z ]+) '(?P<name>\w+)(?P<field>\.\w+)?'\."
    r"(?P<offer> Did you mean '[^']*'\?| There are none here\.| Choose from: .*?\.(?= |$))?",
    re.MULTILINE,
)


def unknown(what: str, typed: str, known: Iterable[str]) -> str:
    """A message about a name that does not exist, with the nearest one that does."""
    spellings = {name.lower(): name for name in known}
    message = f"unknown {what} {quote(typed)}."
    if nearest := difflib.get_close_matches(typed.lower()[:100], spellings, n=1):
        return f"{message} Did you mean {quote(spellings[nearest[0]])}?"
    if not spellings:
        return f"{message} There are none here."
    return f"{message} Choose from: {', '.join(list(spellings.values())[:20])}."
