"""Reads what a command sets: `--config trials=0 crit_on=19`, or `--set crit_on=19`."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from dicesweep.common.errors import ConfigError, quote, unknown
from dicesweep.common.text import keyword
from dicesweep.config import keys
from dicesweep.config.problems import Problems
from dicesweep.config.source.document import well_formed
from dicesweep.config.source.place import Place
from dicesweep.models.kinds import Typed, scalar

# Marks a name that came from --set, which means a constant even if a setting has that name. It also gets a name of one
# letter past Snakemake's --config, which refuses those.
_FROM_SET = "set-"


class Overrides(NamedTuple):
    settings: dict[str, Any]
    constants: dict[str, str]  # as typed, by name in lower case


def set_as_overrides(assignments: Sequence[str]) -> list[str]:
    """The `NAME=VALUE` texts of --set, as `load_config` and Snakemake's --config take them."""
    for text in assignments:
        name, equals, _ = text.partition("=")
        if not (equals and name.strip().isidentifier()):
            raise ConfigError(f"--set takes NAME=VALUE, as in --set crit_on=19, and not {quote(text)}.")
    return [_FROM_SET + "=".join(part.strip() for part in text.split("=", 1)) for text in assignments]


def as_assignments(overrides: Sequence[str]) -> list[str]:
    """Gives overrides as they were typed after --set."""
    return [override.removeprefix(_FROM_SET) for override in overrides]


def read_overrides(overrides: Sequence[str], constants: Collection[str], problems: Problems) -> Overrides:
    """Each is a `key=value` text that names a setting, or one of the top-level `constants`. The last one counts."""
    read = Overrides({}, {})
    for key, _, text in (override.partition("=") for override in overrides):
        name, is_set = keyword(key.removeprefix(_FROM_SET)), key.startswith(_FROM_SET)
        on_command_line = Problems(Place("--set" if is_set else "--config"), problems.found)
        if name in constants and (is_set or name not in keys.SETTINGS):
            with on_command_line.at(key=name):
                read.constants[name] = well_formed(scalar(text), None)
        elif name in keys.SETTINGS:
            typed: Typed = text.strip("[] ").split(",") if name == "formats" else text
            read.settings[name] = on_command_line.values({name: typed}, keys.SETTINGS)[name]
        elif is_set:
            on_command_line.add(unknown("top-level constant", name, constants))
        else:
            on_command_line.add(
                unknown("setting or constant" if constants else "setting", key, [*keys.SETTINGS, *constants])
            )
    return read
