"""Works out an expression that rolls nothing, such as `where` or a constant, for every cell of a block."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from dicesweep import simulate
from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.common.errors import ConfigError
from dicesweep.common.text import lower
from dicesweep.config.grid.grid import LABEL, Block
from dicesweep.config.grid.read_profiles import profile_number
from dicesweep.language import tree
from dicesweep.language.resolve.expressions import resolve
from dicesweep.language.rules import settings
from dicesweep.language.rules.rulebook import Rulebook
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.values import ratios
from dicesweep.language.values.shapes import Shape
from dicesweep.models.base import Model
from dicesweep.models.cells import Cells, Column, Constants, dice_in, values_by_axis
from dicesweep.models.custom import columns

_CELLS_AT_ONCE = 1_000_000


class Examined(NamedTuple):
    """What can be told of an expression before it is worked out."""

    shape: Shape
    axes: set[str]  # those that it depends on, in lower case


class CellValues:
    """It sees the axes, their labels and fields, and the constants, definitions and sheets of `written`."""

    def __init__(self, written: WrittenRules, model: type[Model], blocks: Sequence[Block]) -> None:
        """`blocks` has every block that will be asked about."""
        self.model = model
        self.axis_names = {lower(name) for block in blocks for name in block.axes}
        firsts = (self._cells(block, np.zeros(1, np.int64)).columns for block in blocks)
        given = values_by_axis({name: column.values for name, column in first.items()} for first in firsts)
        seen = WrittenRules(constants=written.constants, sheets=written.sheets, define=written.define)
        self.book = Rulebook(seen, given)
        self._scope = self.book.scope_of_study()
        self._scope.raise_errors()

    def examined(self, expression: tree.Expression) -> Examined:
        """Refuses an expression that has no meaning."""
        scope = replace(self._scope.part(), errors=[])
        resolved, shape = resolve(expression, scope, as_number=False)
        scope.raise_errors()
        names = {name.partition("#")[0].partition(".")[0] for name in resolved.root.free_names()}
        return Examined(shape, self.axis_names if names - self.axis_names else names)

    def passing(self, test: tree.Expression, block: Block) -> Array:
        """For each position of the block, whether its cell passes."""
        test = replace(test, root=tree.Logic("and", (test.root,)))
        if self.examined(test).shape.rolled:
            raise ConfigError("`where` rolls no dice. To pick out a dice axis, compare its label.", test.line)
        values, codes = self.along_its_axes(test, block)
        axes, long = self.examined(test).axes, {name: len(axis) for name, axis in block.axes.items() if len(axis) > 1}
        passes = np.array([bool(value) for value in values])[codes]
        passes = passes.reshape([size if lower(name) in axes else 1 for name, size in long.items()])
        return np.broadcast_to(passes, list(long.values())).ravel()

    def along_its_axes(self, expression: tree.Expression, block: Block) -> Column:
        """Gives a Fraction for each combination of the axes that it depends on, or None for one that no cell has."""
        axes = self.examined(expression).axes
        is_used = {name: lower(name) in axes for name in block.axes}
        used = block.along([name for name in block.axes if is_used[name]])
        part = Block({name: axis if is_used[name] else axis.only(range(1)) for name, axis in block.axes.items()})
        found: dict[Fraction | None, int] = {None: 0}
        codes, kept = np.zeros(part.size, np.int32), used.kept_positions()
        for start in range(0, len(kept), _CELLS_AT_ONCE):
            positions = kept[start : start + _CELLS_AT_ONCE]
            cells = self._cells(part, positions)
            for group in columns.alike(cells):
                values, own = self._of_alike(expression, cells.take(group))
                codes[positions[group]] = np.array([found.setdefault(value, len(found)) for value in values])[own]
        return Column(list(found), codes)

    def _of_alike(self, expression: tree.Expression, cells: Cells) -> Column:
        scope = self.book.scope_of_cell(dice_in(cells.cell(0)))
        resolved, _ = resolve(expression, scope, as_number=False)
        scope.raise_errors()
        ratio = ratios.of_term(resolved.root)
        parts = [replace(resolved, root=ratio.enclosing(part)) for part in (ratio.numerator, ratio.denominator)]
        numbers = columns.number_columns(cells)
        unrolled = [entry for entry in scope.entries if entry.key not in scope.rolls]
        tops, bottoms = simulate.roll_entries(unrolled, parts, numbers, len(cells), np.random.default_rng(0))
        examples, codes = distinct_rows([tops, bottoms], len(cells))
        pairs = zip(tops[examples].tolist(), bottoms[examples].tolist(), strict=True)
        return Column([Fraction(top, bottom) for top, bottom in pairs], codes)

    def _cells(self, block: Block, positions: Array) -> Cells:
        """The cells with their settings as a user's own rules take them, whatever the model, and with all labels."""
        cells = block.cells(self.model, positions)
        found = {name: Column(self._for_rules(name, values), codes) for name, (values, codes) in cells.columns.items()}
        for name, axis in block.axes.items():
            codes = block.codes(name, positions)
            if axis.holds_profiles:
                pairs = zip(axis.values, axis.shown, strict=True)
                numbers = [profile_number(profile.row or 0, str(label)) for profile, label in pairs]
                found[name + settings.PROFILE] = Column(numbers, codes)
            elif isinstance(axis.shown, tuple) and any(isinstance(shown, str) for shown in axis.shown):
                found[name if name == LABEL else name + settings.LABEL] = Column(axis.labels, codes)
        return replace(cells, columns=found)

    def _for_rules(self, name: str, values: Sequence[Any]) -> Sequence[tree.Expression]:
        """A built-in game's value that is no number and no dice becomes the word that the tables show."""
        if not (parameter := self.model.parameter(name)) or isinstance(values, Constants):
            return values
        if isinstance(values, range):
            return Constants(values)

        def for_rules(value: Any) -> tree.Expression:
            if isinstance(value, tree.Expression):
                return value
            return tree.constant(int(value)) if isinstance(value, int) else tree.word(str(parameter.kind.show(value)))

        return list(map(for_rules, values))
