"""What `define` holds: functions, and lookup tables."""

from dataclasses import dataclass

from dicesweep.language import tree

OTHERWISE = "otherwise"  # the last row of a table, or the last outcome


@dataclass(frozen=True)
class UserFunction:
    name: str  # in lower case, as are the parameters
    parameters: tuple[str, ...]
    body: tree.Expression
    heading: str  # as it was typed: `swing(natural)`


@dataclass(frozen=True)
class LookupRow:
    numbers: tuple[int, int] | None  # the lowest and the highest that it holds; None if its key is a word
    result: tree.Expression
    key: str  # as it was typed: `7..9`


@dataclass(frozen=True)
class LookupTable:
    name: str
    rows: tuple[LookupRow, ...]  # `otherwise` is a last row that holds every key
    heading: str

    @property
    def has_words(self) -> bool:
        return any(row.numbers is None for row in self.rows)


Definition = UserFunction | LookupTable
