"""What a name of a chain's state, or a field that lines set, holds from round to round.

The solver and the simulation see only whole numbers, so a word, a member or a row is kept as its number.
"""

from enum import Enum
from typing import NamedTuple

from dicesweep.language.values.shapes import Shape


class ValueKind(Enum):
    NUMBER = "a whole number"
    WORD = "a word"
    MEMBER = "a member"
    ROW = "a row"
    UNSETTLED = "anything"  # no line that sets it has been understood yet


class Holding(NamedTuple):
    kind: ValueKind = ValueKind.NUMBER
    is_a_total: bool = False  # of a pool, so that its dice can no longer be asked about
    rows: frozenset[int] = frozenset()  # all those of the sheets that its row may be from


def kind_of(shape: Shape) -> ValueKind:
    if shape.members is not None:
        return ValueKind.MEMBER
    if shape.rows is not None:
        return ValueKind.ROW
    return ValueKind.WORD if shape.word else ValueKind.NUMBER


def of_field(field: str) -> str:
    """What stands for a field among the holdings, where a name of the state stands for itself."""
    return f".{field}"
