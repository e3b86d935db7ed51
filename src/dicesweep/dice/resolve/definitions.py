"""What `define` holds: functions, and lookup tables."""

from typing import NamedTuple

from dicesweep.dice import tree


class Formula(NamedTuple):
    parameters: tuple[str, ...]
    body: tree.Expression


class LookupRow(NamedTuple):
    low: int
    high: int
    result: tree.Expression


class LookupTable(NamedTuple):
    rows: tuple[LookupRow, ...]  # `otherwise` is a last row that holds every key


Definition = Formula | LookupTable
