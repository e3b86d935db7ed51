"""Collects a config's errors, so that all of them are reported at once."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from dicesweep.common.errors import ConfigError, Line, quote, unknown
from dicesweep.common.text import keyword
from dicesweep.config.keys import Key
from dicesweep.config.source.document import as_list, line_of
from dicesweep.config.source.place import Place
from dicesweep.models.kinds import Typed, scalar

_MOST_SHOWN = 50
_OF_ONE_STUDY = re.compile(r"^in the cell .*?: | Choose from: .*")  # of a message about a shared rule


@dataclass(frozen=True)
class Problems:
    place: Place
    found: list[tuple[Place, str]] = field(default_factory=list)
    reword: Callable[[str], str] = str  # applied to each message

    def __len__(self) -> int:
        return len(self.found)

    def within(self, study: str, line: Line | None) -> "Problems":
        return replace(self, place=replace(self.place, study=study, line=line))

    def add(self, message: str, *near: object) -> None:
        with self.at(*near):
            raise ConfigError(message)

    @contextmanager
    def at(self, *near: object, key: str = "") -> Iterator[None]:
        """Note any refusal, on its own line or that of the first of `near` to have one, and carry on."""
        try:
            yield
        except ConfigError as raised:
            for error in raised.errors:
                error.line = error.line or line_of(*near)
                error.message = (f"{key}: " if key else "") + self.reword(error.message)
                self.found.append((replace(self.place, line=error.line or self.place.line), error.message))

    def entries(self, typed: Typed, what: str, known: Iterable[str] | None = None) -> dict[str, Typed]:
        """A mapping's entries. With `known`, keys are matched in any case, and come back in their proper spelling."""
        if not isinstance(typed, dict):
            example = " YAML needs a space after each colon." if ":" in typed else ""
            self.add(f"expected `{what}: value` lines here, not {_describe(typed)}.{example}", typed)
            return {}
        spellings = None if known is None else {keyword(name): name for name in known}
        entries: dict[str, Typed] = {}
        seen: dict[str, str] = {}
        for key, value in typed.items():
            if spellings is not None and keyword(key) not in spellings:
                self.add(unknown(what, key, spellings.values()), key)
            elif seen.setdefault(keyword(key), key) != key:
                self.add(f"{quote(key)} and {quote(seen[keyword(key)])} differ only in case. Keep one of them.", key)
            else:
                entries[key if spellings is None else spellings[keyword(key)]] = value
        return entries

    def values(self, entries: Mapping[str, Typed], keys: Mapping[str, Key]) -> dict[str, Any]:
        """The value of each key that has a kind, or its default."""
        values = {name: key.default for name, key in keys.items() if key.kind}
        for name, typed in entries.items():
            if name in keys and (kind := keys[name].kind):
                with self.at(typed, key=name):
                    values[name] = kind.read(typed)
        return values

    def names(self, typed: Typed, what: str, known: Iterable[str]) -> list[str]:
        """One name or a list of them, matched in any case, in their proper spelling."""
        spellings = {keyword(name): name for name in known}
        names = []
        for item in as_list(typed):
            with self.at(item):
                if keyword(scalar(item)) not in spellings:
                    hint = f" For a list, write [{item}]." if "," in item else ""
                    raise ConfigError(unknown(what, str(item), spellings.values()) + hint)
                names.append(spellings[keyword(str(item))])
        return list(dict.fromkeys(names))

    def as_error(self) -> ConfigError:
        """One error with every message, in the order of their lines. One that several studies share is said once."""
        alike: dict[tuple[Place, str], dict[str, str]] = {}  # each study's message, for one problem
        for place, message in sorted(self.found, key=lambda problem: problem[0].line or Line("", 0)):
            problem = replace(place, study=""), _OF_ONE_STUDY.sub("", message)
            alike.setdefault(problem, {}).setdefault(place.study, message)
        messages = [
            replace(place, study=first).locate(ConfigError(said[first]), len(others))
            for (place, _), said in alike.items()
            for first, *others in [said]
        ]
        if len(messages) > _MOST_SHOWN:
            messages[_MOST_SHOWN:] = [f"... and {len(messages) - _MOST_SHOWN:,} more."]
        return ConfigError("\n".join(messages))


def _describe(typed: Typed) -> str:
    return "a list" if isinstance(typed, list) else quote(str(typed)) if typed else "an empty value"
