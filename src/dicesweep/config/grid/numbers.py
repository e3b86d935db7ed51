"""The settings of a study that formulas can use as numbers."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.errors import quote
from dicesweep.common.text import lower
from dicesweep.config.grid.grid import LABEL, Axis, Block, Grid
from dicesweep.language import tree
from dicesweep.language.resolve.scope import TRUTHS
from dicesweep.models.base import Model
from dicesweep.models.cells import Column, Constants


class BlockValues(NamedTuple):
    """A constant's value in the cells of one block."""

    axes: tuple[str, ...]  # those that it depends on
    numbers: Sequence[Fraction | None]
    codes: Array  # which number it is, for each combination of those axes

    def at(self, block: Block, positions: Array) -> Column:
        strides = Block({name: block.axes[name] for name in self.axes}).strides
        places = sum((block.codes(name, positions) * strides[name] for name in self.axes), np.zeros_like(positions))
        return Column(self.numbers, self.codes[places])


class ConstantValues(NamedTuple):
    """A constant's values, block by block."""

    own: tuple[BlockValues, ...]
    under_baseline: tuple[BlockValues, ...]


def as_number(value: Any) -> int | Fraction | None:
    """None for dice, and for words such as `advantage`."""
    if isinstance(value, tree.Expression):
        if isinstance(value.root, tree.Quantity):
            return value.root.value
        return TRUTHS.get(value.root.name) if isinstance(value.root, tree.Name) else value.number
    return value if isinstance(value, int | Fraction) else None


def setting_names(grid: Grid, model: Model) -> tuple[dict[str, str], dict[str, str]]:
    """By lower-case name: the settings that are a number in some cell; and, of the others, why they are of no use."""
    values: dict[str, list[Any]] = {parameter.name: [parameter.default_value] for parameter in model.parameters}
    aliases: dict[str, str] = {}
    for name, axis in (pair for block in grid.blocks for pair in block.axes.items()):
        for setting, given in (pair for pair in axis.settings(name).items() if "#" not in pair[0]):
            values.setdefault(setting, []).extend(given[:1] if isinstance(given, range | Constants) else given)
        if axis.holds_profiles:
            values.setdefault(name, []).extend(axis.shown)
            for field in _fields_of_words(axis):
                values.setdefault(f"{name}.{field}", [])
            aliases |= {f"{name}.{setting}": setting for setting in axis.opened if model.parameter(setting)}
    numbers = {name: name for name, some in values.items() if any(as_number(value) is not None for value in some)}
    numbers |= {alias: name for alias, name in aliases.items() if name in numbers}
    others = [name for name in (*values, *aliases, LABEL) if name not in numbers]
    whys = {lower(name): f"{quote(name)} does not hold numbers, so a formula cannot use it." for name in others}
    for name, column in ((name, grid.columns[name]) for name in others if name in grid.columns):
        if column.holds_profiles:
            whys[lower(name)] += f" As {quote(name)} is a profile, name one of its fields, as in {name}.cost."
        elif column.labelled and column.shown[0]:
            whys[lower(name)] += f' It can be compared with a word, as in {name} == "{column.shown[0]}".'
    return {lower(name): setting for name, setting in numbers.items()}, whys


def _fields_of_words(axis: Axis) -> set[str]:
    fields = (pair for profile in axis.values for pair in profile.fields.items())
    return {name for name, value in fields if isinstance(value, tree.Expression) and isinstance(value.root, tree.Word)}


def setting_column(name: str, block: Block, model: Model, positions: Array) -> Column:
    """One setting of the cells at these positions of a block. It is None where the block lacks it."""
    if column := block.cells(model, positions).columns.get(name):
        return column
    owner, _, field = name.partition(".")
    if not (axis := block.axes.get(owner)):
        return Column((None,), positions * 0)
    return Column(_field(axis, field) if field else axis.shown, block.codes(owner, positions))


def _field(axis: Axis, name: str) -> Sequence[Any]:
    fields: list[Mapping[str, Any]] = [profile.fields for profile in axis.values]
    return [given.get(name, 0) for given in fields]
