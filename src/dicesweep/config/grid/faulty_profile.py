"""Finds the profile, or the spreadsheet's row, that keeps a study's rules from being read."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from dicesweep.common.errors import ConfigError
from dicesweep.config.grid.grid import Axis, Block

_MOST_TRACED = 5  # errors
_MOST_COMPARED = 10  # profiles

ReadRules = Callable[[Mapping[str, Sequence[Any]]], object]  # with these values in place of some settings' own


def name_faulty_profiles(raised: ConfigError, blocks: Sequence[Block], read_rules: ReadRules) -> None:
    """Add the profile's name to each error that it causes, and that some other profile does not."""
    axes = [(name, axis) for block in blocks for name, axis in block.axes.items() if axis.holds_profiles]
    for error in raised.errors[:_MOST_TRACED]:
        for name, axis in axes:
            if (place := _first_at_fault(error.message, name, axis, read_rules)) is not None:
                error.message = f"where {name} is {axis.profile_name(place)}: {error.message}"
                error.line = error.line or axis.line
                break


def _first_at_fault(message: str, name: str, axis: Axis, read_rules: ReadRules) -> int | None:
    """Bisects the axis, as a spreadsheet may have too many rows to try each."""

    @cache
    def fails(places: range) -> bool:
        try:
            read_rules(axis.only(places).settings(name))
        except ConfigError as raised:
            return any(error.message == message for error in raised.errors)
        return False

    suspects = range(len(axis))
    if all(fails(range(place, place + 1)) for place in suspects[:_MOST_COMPARED]):
        return None
    while len(suspects) > 1:
        half = len(suspects) // 2
        suspects = suspects[:half] if fails(suspects[:half]) else suspects[half:]
    return suspects[0] if fails(suspects) else None
