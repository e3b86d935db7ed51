"""What a rule gives: its chances, means and distributions, each with its name."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Output(NamedTuple):
    """A whole-number result of one trial.

    A `chance` is 0 or 1, and gives a metric. A `number` gives a metric (its mean) and a variable, a `mean` just the
    metric. A `round` is a variable that only some trials have, so its chances add up to less than 1. No model gives a
    `figure`: it is a derived metric that is no chance, and need be no mean. A `joint` is neither a metric nor a
    variable: it is two measures together, and has a table of its own.
    """

    name: str
    kind: Literal["chance", "number", "mean", "round", "figure", "joint"]
    title: str
    help: str = ""
    needs: str = ""  # a parameter at whose default this one tells nothing new
    long_tailed: bool = False  # its values are scattered far and wide
    one_of: str = ""  # the set of chances, such as the endings, of which exactly one happens
    # Taken over just the trials in which a condition holds. Where that cannot happen, it has no values.
    conditional: bool = False
    derived: bool = False  # worked out from other results, so it has no spread and no interval
    in_long_run: bool = False  # its trial is one round of a game without end, so a chance is a share of the rounds
    members: tuple["Output", ...] = ()  # the two measures of a `joint`

    @property
    def is_chance(self) -> bool:
        return self.kind == "chance"

    @property
    def is_partial(self) -> bool:
        """Whether only some trials have it, while its chances are still out of all of them."""
        return self.kind == "round"

    @property
    def is_metric(self) -> bool:
        return self.kind not in ("round", "joint")

    @property
    def is_variable(self) -> bool:
        return self.kind in ("number", "round")


def mixes_units(outputs: Sequence[Output]) -> bool:
    """Whether some are chances and some are not."""
    return len({output.is_chance for output in outputs}) > 1


def in_words(name: str) -> str:
    return name.replace("_", " ").strip() or name
