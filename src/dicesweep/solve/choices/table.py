"""The form in which a policy is handed over, for the policy table and its sentences."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dicesweep.common.arrays import Array
from dicesweep.common.text import lower

POLICY_COLUMNS = ("choice", "best", "gain")


class OfferedHands(NamedTuple):
    """The dice or cards of a choice among them."""

    name: str  # of the situation's column that holds those on offer
    faces: Mapping[str, Counter[str]]  # of each hand that is offered or picked, by its text
    are_rerolled: bool


class PolicyRows(NamedTuple):
    """One choice of one cell. Each array has an entry per situation; those of text hold objects."""

    choice: str
    situations: dict[str, Array]
    best: Array
    gain: Array
    is_theirs: Array  # the opponent makes the choice
    is_free: Array  # yes and no are both on offer, and either may be taken every time at no loss
    branch: int = 0  # which of its entry's choices this is, from 1, if several are made
    hands: OfferedHands | None = None
    turn: str = ""  # the turn of a loop, such as `me is Archer`, if that tells it from its entry's other choices


def free_heading(name: str, taken: Sequence[str] = ()) -> str:
    """A name's column in the policy table, which must not be that of anything else."""
    return f"{name}_seen" if lower(name) in map(lower, (*POLICY_COLUMNS, *taken)) else name
