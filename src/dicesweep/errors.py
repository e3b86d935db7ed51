"""The ways in which input is refused."""

import difflib
from collections.abc import Iterable


class ConfigError(ValueError):
    """Bad input. The message names the cause and shows the fix."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.line = line

    def __str__(self) -> str:
        return self.message


class TooLargeError(ConfigError):
    """A valid rule that is past a limit of the exact solver."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(f"too large to solve: {reason}. Add `solve: false` to the study to simulate it instead.", line)
        self.reason = reason


def quote(text: str) -> str:
    """A user's text as it is shown in a message: short, and with nothing that a terminal would obey."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def unknown(what: str, typed: str, known: Iterable[str]) -> str:
    """A message about a name that does not exist, with the nearest one that does."""
    spellings = {name.lower(): name for name in known}
    message = f"unknown {what} {quote(typed)}."
    if nearest := difflib.get_close_matches(typed.lower()[:100], spellings, n=1):
        return f"{message} Did you mean {quote(spellings[nearest[0]])}?"
    if not spellings:
        return f"{message} There are none here."
    return f"{message} Choose from: {', '.join(list(spellings.values())[:20])}."
