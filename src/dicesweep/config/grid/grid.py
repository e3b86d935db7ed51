"""A study's cells, described without listing them."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, SupportsFloat

import numpy as np

from dicesweep.common.arrays import Array, row_keys
from dicesweep.common.errors import ConfigError, Line, quote
from dicesweep.config.grid.profile import Profile
from dicesweep.language import tree
from dicesweep.language.rules import settings
from dicesweep.models.base import Model
from dicesweep.models.cells import LEFT_OUT, Cells, Column, ProfileColumn
from dicesweep.models.declarations import Parameter

LABEL = "label"  # the axis that models never see
Shown = int | float | str | None


class ShownFraction(float):
    """A value of an axis of fractions. Tables hold it as a number, and text shows it as it was typed: 25%."""

    typed: str

    @classmethod
    def of(cls, value: float, typed: str) -> ShownFraction:
        shown = cls(value)
        shown.typed = typed
        return shown

    def __str__(self) -> str:
        return self.typed


def as_decimal(value: SupportsFloat, is_percent: bool) -> str:
    return f"{100 * float(value):.15g}%" if is_percent else f"{float(value):.15g}"


@dataclass(frozen=True)
class Axis:
    values: Sequence[Any]  # what the model gets
    shown: Sequence[Shown]  # what the tables show
    labelled: bool = False
    line: Line | None = None
    gives_labels: bool = False  # the model is also given each value's label, as a word

    def __len__(self) -> int:
        return len(self.shown)

    @property
    def holds_profiles(self) -> bool:
        # In a union's column, one value may be None.
        return isinstance(self.values, tuple) and any(isinstance(value, Profile) for value in self.values[:2])

    @property
    def has_own_labels(self) -> bool:
        """Whether its labels say more than its values do."""
        return self.labelled and not self.holds_profiles and self.labels != self.values

    @cached_property
    def labels(self) -> tuple[tree.Expression, ...]:
        return tuple(tree.word(str(shown)) for shown in self.shown)

    @cached_property
    def opened(self) -> dict[str, Column]:
        """All that its profiles set: the distinct values of each setting, and which of them each profile has."""
        columns = {}
        for name in dict.fromkeys(name for profile in self.values for name in profile.settings):
            codes: dict[Any, int] = {}
            given = (profile.settings.get(name) for profile in self.values)
            chosen = [LEFT_OUT if value is None else codes.setdefault(value, len(codes)) for value in given]
            columns[name] = Column(tuple(codes), np.array(chosen))
        return columns

    def settings(self, name: str) -> dict[str, Sequence[Any]]:
        """What the model gets from this axis when it has this name, with all the values of each."""
        if self.holds_profiles:
            return {setting: column.values for setting, column in self.opened.items()}
        labels = {name + settings.LABEL: self.labels} if self.gives_labels else {}
        return {} if name == LABEL else {name: self.values, **labels}

    def profile_name(self, place: int) -> str:
        """One of its profiles as a message names it: by its label, and by its row if it is from a spreadsheet."""
        profile: Profile = self.values[place]
        return profile.named(self.shown[place])

    def only(self, places: Sequence[int]) -> Axis:
        if isinstance(places, range):
            values, shown = self.values[places.start : places.stop], self.shown[places.start : places.stop]
        else:
            values, shown = tuple(self.values[i] for i in places), tuple(self.shown[i] for i in places)
        return Axis(values, shown, self.labelled, gives_labels=self.gives_labels)


@dataclass(frozen=True)
class Block:
    """The product of some axes, the last changing fastest, less any cells that the study's `where` dropped."""

    axes: Mapping[str, Axis]
    kept: Array | None = None  # for each position, whether it holds a cell. None if all do

    @cached_property
    def size(self) -> int:
        """How many positions there are, those of dropped cells included."""
        return math.prod(len(axis) for axis in self.axes.values())

    @property
    def count(self) -> int:
        """How many cells there are."""
        return self.size if self.kept is None else int(np.count_nonzero(self.kept))

    def kept_positions(self) -> Array:
        return np.arange(self.size) if self.kept is None else self.kept.nonzero()[0]

    def keeping(self, kept: Array) -> Block:
        """Keeps the cells at the positions that are true, of which there must be some, and the values in use there."""
        block, places = Block(self.axes, kept), {}
        for name in self.axes:
            used = block.along([name]).kept_positions()
            is_unbroken = used[-1] - used[0] < len(used)
            places[name] = range(int(used[0]), int(used[-1]) + 1) if is_unbroken else used.tolist()
        block = block.only(places)
        axes = {name: replace(axis, line=self.axes[name].line) for name, axis in block.axes.items()}
        return Block(axes, block.kept)

    def along(self, names: Collection[str]) -> Block:
        """Gives the block of just these axes, with the combinations that some cell has."""
        return Block({name: axis for name, axis in self.axes.items() if name in names}, self._kept_along(names))

    def _kept_along(self, names: Collection[str]) -> Array | None:
        if self.kept is None:
            return None
        sizes = {name: len(axis) for name, axis in self.axes.items() if len(axis) > 1}
        others = tuple(place for place, name in enumerate(sizes) if name not in names)
        return np.ravel(self.kept.reshape(list(sizes.values())).any(others))

    @cached_property
    def strides(self) -> dict[str, int]:
        sizes = [len(axis) for axis in self.axes.values()]
        return {name: math.prod(sizes[place + 1 :]) for place, name in enumerate(self.axes)}

    def codes(self, name: str, positions: Array) -> Array:
        """Which value of one axis the cells at these positions have."""
        return positions // self.strides[name] % len(self.axes[name])

    def cells(self, model: Model | type[Model], positions: Array) -> Cells:
        """Where two axes set one thing, as a baseline and a profile may, the later wins."""
        given: dict[str, Column] = {}
        profiles = []
        for name, axis in self.axes.items():
            if axis.holds_profiles:
                places = self.codes(name, positions)
                given |= {setting: Column(values, codes[places]) for setting, (values, codes) in axis.opened.items()}
                profiles.append(ProfileColumn(name, tuple(axis.opened), axis.profile_name, places))
            elif name != LABEL:
                codes = self.codes(name, positions)
                given |= {setting: Column(values, codes) for setting, values in axis.settings(name).items()}
        return replace(model.complete(given, len(positions)), profiles=tuple(profiles))

    @property
    def settings(self) -> dict[str, Sequence[Any]]:
        """The values of all that the model is given: the axes, with each profile opened."""
        return {setting: values for name, axis in self.axes.items() for setting, values in axis.settings(name).items()}

    def only(self, places: Mapping[str, Sequence[int]]) -> Block:
        axes = {name: axis.only(places[name]) if name in places else axis for name, axis in self.axes.items()}
        kept = None if self.kept is None else self.kept[self.positions(places)]
        return Block(axes, None if kept is None or kept.all() else kept)

    def positions(self, places: Mapping[str, Sequence[int]]) -> Array:
        """Where the cells of `self.only(places)` lie in this block."""
        positions = np.zeros(1, np.int64)
        for name, axis in self.axes.items():
            if len(axis) > 1 or name in places:
                steps = np.array(places[name], np.int64) if name in places else np.arange(len(axis))
                positions = np.add.outer(positions, steps * self.strides[name]).ravel()
        return positions

    def under(self, baseline: Mapping[str, Axis]) -> Block:
        return Block({**self.axes, **baseline}, self._kept_along(self.axes.keys() - baseline.keys()))

    def positions_under(self, baseline: Mapping[str, Axis], positions: Array) -> Array:
        """Where the cells at these positions come to lie in `self.under(baseline)`, their labels aside."""
        strides = self.under(baseline).strides
        kept = (name for name in self.axes if name not in baseline and name != LABEL)
        return sum((self.codes(name, positions) * strides[name] for name in kept), np.zeros_like(positions))


class ColumnSource(NamedTuple):
    """Where a block gets one column: from which of its axes (None: a fixed default), and as which levels."""

    axis: str | None
    levels: Sequence[int]


class Grid:
    """A union of blocks. Each column has *levels*: its distinct values, in order of first appearance.

    A cell's *position* counts through the blocks in order, repeated and dropped cells included.
    """

    def __init__(self, blocks: Sequence[Block], model: Model) -> None:
        self.blocks = tuple(blocks)
        self.offsets = np.cumsum([0, *(block.size for block in blocks)])
        self.columns: dict[str, Axis] = {}
        self._spellings: dict[str, dict[Shown, Shown]] = {}  # by column, once asked for
        self.sources: list[dict[str, ColumnSource]] = [{} for _ in blocks]
        for name in dict.fromkeys(name for block in blocks for name in block.axes):
            self._add_column(name, [as_shown(block, name, model) for block in blocks])

    def _add_column(self, name: str, parts: list[tuple[str | None, Axis]]) -> None:
        labelled = any(axis.labelled for _, axis in parts)
        is_whole = not labelled and all(_all_whole(axis.shown) for _, axis in parts)
        holds_numbers = not labelled and all(_all_numbers(axis.shown) for _, axis in parts)
        if len(parts) == 1 and is_whole:
            self.columns[name] = parts[0][1]
            self.sources[0][name] = ColumnSource(name, range(len(parts[0][1])))
            return
        levels: dict[Shown, tuple[int, Any]] = {}
        for sources, (source, axis) in zip(self.sources, parts, strict=True):
            codes = []
            for shown, value in zip(axis.shown, axis.values, strict=True):
                key = shown if holds_numbers or shown is None else str(shown)
                code, known = levels.setdefault(key, (len(levels), value))
                is_other = known != value or (isinstance(value, Profile) and known.fields != value.fields)
                if is_other and not isinstance(key, float):  # 25% and 0.25 are one value
                    raise ConfigError(f"{name}: the label {quote(str(key))} stands for two values. Rename one.")
                codes.append(code)
            sources[name] = ColumnSource(source, codes)
        self.columns[name] = Axis(tuple(value for _, value in levels.values()), tuple(levels), labelled)

    @cached_property
    def set_by_profiles(self) -> dict[str, str]:
        """Each setting that some profile gives, and its axis."""
        axes = (pair for block in self.blocks for pair in block.axes.items())
        return {setting: name for name, axis in axes if axis.holds_profiles for setting in axis.opened}

    def is_whole(self, name: str) -> bool:
        return not self.columns[name].labelled and _all_whole(self.columns[name].shown)

    def is_number(self, name: str) -> bool:
        """Whether a column holds whole numbers or fractions, and so has an order and a scale."""
        return not self.columns[name].labelled and _all_numbers(self.columns[name].shown)

    def is_in_percent(self, name: str) -> bool:
        """Whether a column holds fractions, of which some were typed as percentages."""
        return not self.is_whole(name) and self.is_number(name) and "%" in "".join(map(str, self.columns[name].shown))

    def as_typed(self, name: str, value: Any) -> Shown:
        """Gives a table's 0.25 its spelling back. One that is no longer on the axis is spelt like those that are."""
        if type(value) is not float or name not in self.columns:
            return value
        if name not in self._spellings:
            self._spellings[name] = {shown: shown for shown in self.columns[name].shown}
        if value in self._spellings[name]:
            return self._spellings[name][value]
        return ShownFraction.of(value, as_decimal(value, self.is_in_percent(name)))

    def codes(self, name: str, positions: Array) -> Array:
        """The level of one column at each of these ascending positions."""
        codes = np.empty(len(positions), np.int64)
        bounds = positions.searchsorted(self.offsets)
        for index in np.diff(bounds).nonzero()[0]:
            rows = slice(bounds[index], bounds[index + 1])
            axis, levels = self.sources[index][name]
            own = self.blocks[index].codes(axis, positions[rows] - self.offsets[index]) if axis else 0
            codes[rows] = own if isinstance(levels, range) else np.array(levels)[own]
        return codes

    @property
    def is_product(self) -> bool:
        """Whether it is sure to hold every combination of its columns' levels, once and in order."""
        return len(self.blocks) == 1 and self.blocks[0].kept is None

    @cached_property
    def kept(self) -> Array | None:
        """For each position, whether `where` kept its cell. None if it kept all."""
        if all(block.kept is None for block in self.blocks):
            return None
        return np.concatenate([np.ones(one.size, bool) if one.kept is None else one.kept for one in self.blocks])

    @cached_property
    def is_first(self) -> Array | None:
        """For each position, whether it holds a cell that no earlier one does. None if all do."""
        if len(self.blocks) == 1:
            return self.kept
        positions = np.arange(self.size_with_repeats) if self.kept is None else self.kept.nonzero()[0]
        first = np.zeros(self.size_with_repeats, bool)
        first[positions[np.unique(self.keys(self.columns, positions), return_index=True)[1]]] = True
        return None if first.all() else first

    def keys(self, names: Iterable[str], positions: Array) -> Array:
        """Equal for the positions that agree in these columns."""
        keys = np.zeros(len(positions), np.int64)
        for name in names:
            keys = row_keys([keys, self.codes(name, positions)], len(positions))
        return keys

    @property
    def size(self) -> int:
        """How many distinct cells there are."""
        return self.size_with_repeats if self.is_first is None else int(self.is_first.sum())

    @property
    def size_with_repeats(self) -> int:
        """How many positions there are."""
        return int(self.offsets[-1])

    @property
    def varying(self) -> list[str]:
        """The columns that have more than one level."""
        return [name for name, column in self.columns.items() if len(column) > 1]

    def places(self, index: int, where: Mapping[str, Sequence[int]]) -> dict[str, Sequence[int]] | None:
        """The part of one block whose cells have these levels, or None if it has no such cell."""
        places: dict[str, Sequence[int]] = {}
        for name, wanted in where.items():
            axis, levels = self.sources[index][name]
            found = sorted(wanted) if isinstance(levels, range) else np.isin(levels, wanted).nonzero()[0].tolist()
            if axis in places:
                found = sorted(set(found) & set(places[axis]))
            if not found:
                return None
            if axis:
                places[axis] = found
        return places

    def select(self, where: Mapping[str, Sequence[int]]) -> Array:
        """The positions of the cells that have these levels."""
        parts = [np.zeros(0, np.int64)]
        for index, block in enumerate(self.blocks):
            if (places := self.places(index, where)) is not None:
                parts.append(self.offsets[index] + block.positions(places))
        positions = np.concatenate(parts)
        return positions if self.is_first is None else positions[self.is_first[positions]]

    def levels_in(self, where: Mapping[str, Sequence[int]]) -> dict[str, Sequence[int]]:
        """The levels that each column has among the selected cells."""
        if self.is_product:
            return {name: where.get(name, range(len(column))) for name, column in self.columns.items()}
        positions = self.select(where)
        return {name: np.unique(self.codes(name, positions)).tolist() for name in self.columns}

    def untold_apart(self, where: Mapping[str, Sequence[int]], by: Iterable[str]) -> list[str]:
        """The columns in which selected cells differ while agreeing in all of `by`."""
        by = [name for name in by if name in self.columns]
        if self.is_product:
            return [name for name, levels in self.levels_in(where).items() if len(levels) > 1 and name not in by]
        positions = self.select(where)
        marks = len(np.unique(self.keys(by, positions)))
        return [name for name in self.columns if len(np.unique(self.keys([*by, name], positions))) > marks]

    def shown_at(self, position: int) -> dict[str, Shown]:
        """One cell, as the tables show it."""
        at = np.array([position])
        return {name: column.shown[self.codes(name, at)[0]] for name, column in self.columns.items()}

    def describe(self, position: int) -> str:
        return ", ".join(f"{name}={shown}" for name, shown in self.shown_at(position).items())


def _all_whole(shown: Sequence[Shown]) -> bool:
    return isinstance(shown, range) or not any(isinstance(item, str | float) for item in shown)


def _all_numbers(shown: Sequence[Shown]) -> bool:
    return isinstance(shown, range) or not any(isinstance(item, str) for item in shown)


def as_shown(block: Block, name: str, model: Model | type[Model]) -> tuple[str | None, Axis]:
    """A block's own axis for a column or, if it leaves that out, the default and the axis which that follows."""
    if name in block.axes:
        return name, block.axes[name]
    if not (parameter := model.parameter(name)):
        return None, Axis((None,), (None,))
    if by_profiles := _set_by_profiles(block, parameter):
        return by_profiles
    if parameter.follows and (source := block.axes.get(parameter.follows.parameter)):
        values = tuple(map(parameter.follows.convert, source.values))
        shown = source.shown if source.labelled and values == source.values else tuple(map(parameter.kind.show, values))
        return parameter.follows.parameter, Axis(values, shown, shown is source.shown)
    return None, Axis((parameter.default_value,), (parameter.default_shown,))


def _set_by_profiles(block: Block, parameter: Parameter) -> tuple[str, Axis] | None:
    """The axis of profiles that sets a parameter, or sets the one that it follows, and its value under each."""
    follows = parameter.follows
    for name, axis in block.axes.items():
        if axis.holds_profiles and (parameter.name in axis.opened or (follows and follows.parameter in axis.opened)):
            values = tuple(_value_under(profile, parameter, block) for profile in axis.values)
            return name, Axis(values, tuple(None if value is None else parameter.kind.show(value) for value in values))
    return None


def _value_under(profile: Profile, parameter: Parameter, block: Block) -> Any:
    """None where the profile alone does not settle it."""
    if parameter.name in profile.settings:
        return profile.settings[parameter.name]
    if (follows := parameter.follows) and follows.parameter in profile.settings:
        return follows.convert(profile.settings[follows.parameter])
    return None if follows and follows.parameter in block.axes else parameter.default_value
