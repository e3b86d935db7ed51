"""Works out, as the config is read, the parts of formulas that the rules must answer: constants, rows and words."""

import numpy as np

from dicesweep.common.text import lower
from dicesweep.config.grid.grid import Block
from dicesweep.config.grid.numbers import BlockValues, ConstantValues
from dicesweep.config.study.setup.setup import Setup
from dicesweep.language import tree
from dicesweep.language.formulas.terms import NO_DICE, Constant


class FormulaConstants:
    """A formula's resolver asks it, as `RuleValues`. `values` gains an entry for each `Constant` that it gives."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.constants = {lower(name) for name, _ in setup.written.constants}
        self.sheets = {lower(name) for name in setup.sheets}
        self.values: dict[str, ConstantValues] = {}

    def is_word_or_row(self, part: tree.Expression) -> bool:
        shape = self.setup.cell_values.examined(part).shape
        return shape.word or shape.rows is not None

    def resolved(self, part: tree.Expression) -> tree.Node:
        """Gives a plain number if no axis has a say in it, and else a `Constant`."""
        shape, axes = self.setup.cell_values.examined(part)
        text, at = part.text_of(part.root), part.root.at
        if shape.rolled or shape.pool:
            raise part.error(f"`{text}` holds dice, and {NO_DICE}", at)
        if shape.word:
            raise part.error(f'`{text}` is a word, so a formula can only compare it, as in {text} == "...".', at)
        if shape.rows is not None:
            raise part.error(f"`{text}` is a row, so name one of its fields after a dot, as in {text}.cost.", at)
        blocks, baseline = self.setup.blocks, self.setup.baseline
        own = tuple(self._in_block(part, axes, block) for block in blocks)
        if not axes and not shape.yes_no:
            number = own[0].numbers[own[0].codes[0]]
            assert number is not None
            return tree.Quantity(number, shape.percent, at=at)
        is_moved = not axes.isdisjoint(map(lower, baseline))
        moved = tuple(self._in_block(part, axes, block.under(baseline)) for block in blocks) if is_moved else own
        self.values[text] = ConstantValues(own, moved)
        columns = dict.fromkeys(name for block in blocks for name in block.axes if lower(name) in axes)
        return Constant(text, tuple(columns), is_test=shape.yes_no, is_percent=shape.percent)

    def _in_block(self, part: tree.Expression, axes: set[str], block: Block) -> BlockValues:
        """Like an axis, it has no value in a grid that lacks an axis which it names."""
        lacking = part.names & self.setup.cell_values.axis_names - {*self.constants, *map(lower, block.axes)}
        if any(not self.setup.model_type.parameter(name) for name in lacking):
            return BlockValues((), [None], np.zeros(1, np.int32))
        numbers, codes = self.setup.cell_values.along_its_axes(part, block)
        return BlockValues(tuple(name for name in block.axes if lower(name) in axes), numbers, codes)
