"""A profile: one labelled value of an axis that is a bundle of fields, such as a weapon."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from dicesweep.common.errors import Line, quote
from dicesweep.models.kinds import Compound, Typed


@dataclass(frozen=True)
class Profile(Compound):
    """Only `settings` decides what is solved, so an edit to a field that no rule uses recomputes nothing."""

    settings: Mapping[str, Any]  # what the model gets: its parameters, or axes such as `weapon.shots`
    fields: Mapping[str, Any] = field(compare=False)  # those that it gives, and that a rule or a formula uses
    line: Line | None = field(default=None, compare=False)  # its row, if it is from a spreadsheet
    row: int | None = field(default=None, compare=False)  # its place among all the profiles of its axis

    def named(self, label: object) -> str:
        """The profile as a message names it."""
        return quote(str(label)) + (f" ({self.line.file}, row {self.line.number})" if self.line else "")

    def spelled_out(self) -> str:
        return ", ".join(f"{name} {_text(value)}" for name, value in self.fields.items()) or "nothing set"

    def as_typed(self) -> Typed:
        return {name: typed_value(value) for name, value in self.fields.items()}


def typed_value(value: Any) -> Any:
    """Any value of an axis or a field, as a config would hold it."""
    if isinstance(value, Compound):
        return value.as_typed()
    return value if isinstance(value, int | tuple) else _text(value)


def _text(value: Any) -> str:
    return f"{float(value):.15g}" if isinstance(value, Fraction) else str(value)
