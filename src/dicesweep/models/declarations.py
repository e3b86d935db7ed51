"""The parameters that a built-in game takes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from dicesweep.models.kinds import Kind

Phrase = str | Mapping[Any, str] | Callable[[Any, Mapping[str, Any]], str]


class Follows(NamedTuple):
    """A default that follows another parameter, wherever the user set that one."""

    parameter: str
    words: str
    convert: Callable[[Any], Any] = lambda value: value


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    default: str | list[str]  # as it would be typed
    title: str  # in a player's words, for an axis or a legend
    help: str
    # One value in a player's words: a template, a table, or a function that also sees the other settings.
    phrase: Phrase = ""
    follows: Follows | None = None
    implied_by: str = ""  # a parameter whose phrase already says this one
    needs: str = ""  # a parameter at whose default this one has no effect

    @cached_property
    def default_value(self) -> Any:
        return self.kind.read(self.default)

    @property
    def default_shown(self) -> int | str:
        return self.kind.show(self.default_value)

    @property
    def default_words(self) -> str:
        return self.follows.words if self.follows else f"`{self.default_shown}`"
