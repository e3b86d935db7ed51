"""Any one roll, written in the config."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from dicesweep.arrays import Array
from dicesweep.dice import sampler, tree
from dicesweep.dice.distribution import Distribution
from dicesweep.dice.exact.compiler import Compiler
from dicesweep.dice.exact.runner import distribution_of
from dicesweep.dice.rules import check_roll, seconds_to_roll
from dicesweep.errors import ConfigError, TooLargeError
from dicesweep.models import custom
from dicesweep.models.base import CellByCell, Check, Sections, if_it_has_fractions
from dicesweep.models.cells import Cell
from dicesweep.models.stack import no_fraction


class SingleRoll(CellByCell):
    summary = "Any one roll. Axes are your own names, and hold whole numbers or dice."
    sections: ClassVar[Mapping[str, str]] = {
        "let": "Names rolls. Each is rolled once, and may use the axes and earlier entries.",
        "measure": f"{custom.MEASURE_HELP} Left out, the axis `dice` is measured as `total`.",
    }

    def __init__(self, sections: Sections, axes: Mapping[str, Sequence[Any]]) -> None:
        super().__init__(sections, axes)
        self.axes = tuple(axes)
        shapes = custom.axis_shapes(axes)
        if not self.entries["measure"] and custom.DICE_AXIS not in shapes:
            raise ConfigError("there is nothing to measure. Add `measure`, or an axis such as `grid: {dice: 3d6}`.")
        total = tree.Expression(tree.Name(custom.DICE_AXIS), custom.DICE_AXIS)
        self.measures = self.entries["measure"] or (("total", total),)
        custom.define(shapes, self.entries["let"])
        custom.define(shapes, self.measures, may_shadow=True)
        self.outputs = custom.measured(shapes, self.measures)
        self.results = {name: custom.reference(name, expression) for name, expression in self.measures}

    def roll_of(self, cell: Cell) -> tuple[list[tree.Entry], dict[str, int]]:
        numbers, dice = custom.split_axes(cell)
        return [*dice, *custom.lowered([*self.entries["let"], *self.measures])], numbers

    def checks(self) -> list[Check]:
        return [Check(self.axes, self.check)]

    def check(self, cell: Cell) -> None:
        entries, numbers = self.roll_of(cell)
        custom.need_axes(numbers, entries)
        check_roll(entries, list(self.results.values()), numbers)

    def solve_cell(self, cell: Cell, wanted: Sequence[str], fractions: bool) -> Mapping[str, Distribution]:
        entries, numbers = self.roll_of(cell)
        compiler = Compiler(numbers).define(entries)
        solved = dict.fromkeys(wanted, no_fraction())
        for name in wanted:
            try:
                with if_it_has_fractions(fractions):
                    solved[name] = distribution_of(compiler.result(self.results[name]), fractions)
            except TooLargeError as error:
                raise TooLargeError(f"for {name}, {error.reason}", self.results[name].line) from None
        return solved

    def simulate(self, cell: Cell, trials: int, rng: np.random.Generator) -> Mapping[str, Array]:
        entries, numbers = self.roll_of(cell)
        rolled = sampler.roll_entries(entries, self.results.values(), numbers, trials, rng)
        return dict(zip(self.results, rolled, strict=True))

    def seconds(self, cell: Cell) -> tuple[float, float]:
        one_trial = seconds_to_roll(list(self.results.values()), *self.roll_of(cell))
        return len(self.measures) * (5e-4 + 1e3 * one_trial), one_trial

    def rules(self) -> list[str]:
        if not self.entries["measure"] and not self.entries["let"]:
            return ["The dice are rolled once, and added up."]
        return [
            "One roll is made. Dice with a name are rolled once, and shared by everything that uses that name.",
            *custom.spelled_out("Rolled:", self.entries["let"]),
            *custom.spelled_out("Measured:", self.measures),
        ]
