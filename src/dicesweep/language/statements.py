"""A resolved rule is a list of statements, which the solver and the simulation each carry out in order.

`let` and `step` are one way to write such a list. Each entry of `let` is a `Let`, and all of `step` is one `Update`:

    let: {ok: d20 >= 12}          Let("ok", d20 >= 12)
    step: {won: won + ok}         Update({"won": won + ok})
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from dicesweep.language import tree


class Role(Enum):
    VALUE = auto()
    TURN = auto()  # a loop's variable, as each turn begins
    END_OF_LOOP = auto()


class Naming(NamedTuple):
    """How a sample game shows a name that the user wrote."""

    name: str
    role: Role = Role.VALUE
    is_reached: tree.Node = tree.Number(1)  # where this fails, its line was skipped
    denominator: tree.Node = tree.Number(1)  # if it is a fraction
    is_yes_or_no: bool = False
    is_member: bool = False
    spelling: Callable[[int], str] | None = None  # if its number stands for a word, a row or a member


@dataclass(frozen=True)
class Let:
    """Rolls a value once, and names it for the statements below. It may be a pool, a draw or a choice."""

    key: str  # by which later expressions refer to it
    value: tree.Expression
    label: str = ""  # what a player would call it, if anything
    naming: Naming | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Update:
    """Sets some variables of the state. It works out all the new numbers before it sets any."""

    changes: Mapping[str, tree.Expression]
    # Member × field: variables whose rows may then be put in any order, as nothing later can tell which is which.
    interchangeable: tuple[tuple[str, ...], ...] = ()


Statement = Let | Update


def expressions_in(statements: Iterable[Statement]) -> list[tree.Expression]:
    found: list[tree.Expression] = []
    for statement in statements:
        found += [statement.value] if isinstance(statement, Let) else statement.changes.values()
    return found
