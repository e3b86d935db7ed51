"""What a model declares: the parameters that it takes, and the outputs that it gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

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


class Output(NamedTuple):
    """A whole-number result of one trial.

    A `chance` is 0 or 1, and gives a metric. A `number` gives a metric (its mean) and a variable, a `mean` just the
    metric. A `round` is a variable that only some trials have, so its chances add up to less than 1. No model gives a
    `figure`: it is a derived metric that is no chance, and need be no mean.
    """

    name: str
    kind: Literal["chance", "number", "mean", "round", "figure"]
    title: str
    help: str = ""
    needs: str = ""  # a parameter at whose default this one tells nothing new
    long_tailed: bool = False  # its values are scattered far and wide
    one_of: str = ""  # the set of chances, such as the endings, of which exactly one happens
    # Taken over just the trials in which a condition holds. Where that cannot happen, it has no values.
    conditional: bool = False
    derived: bool = False  # worked out from other results, so it has no spread and no interval

    @property
    def is_chance(self) -> bool:
        return self.kind == "chance"

    @property
    def is_partial(self) -> bool:
        """Whether only some trials have it, while its chances are still out of all of them."""
        return self.kind == "round"

    @property
    def is_metric(self) -> bool:
        return self.kind != "round"

    @property
    def is_variable(self) -> bool:
        return self.kind in ("number", "round")


def mixes_units(outputs: Sequence[Output]) -> bool:
    """Whether some are chances and some are not."""
    return len({output.is_chance for output in outputs}) > 1
