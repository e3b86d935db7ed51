"""Along which axes a formula can vary, going by its form. What cannot vary along an axis is said only once."""

from collections.abc import Collection, Iterable

import numpy as np

from dicesweep.config.grid.grid import Grid
from dicesweep.config.grid.groups import Groups
from dicesweep.language import tree
from dicesweep.language.formulas.terms import Across, Constant, Metric, Setting, Statistic, UnderBaseline
from dicesweep.models.base import Model


class Variation:
    """Each derived metric must be added to `derived` before a formula that uses it is asked about."""

    def __init__(self, grid: Grid, model: Model, baseline: Collection[str]) -> None:
        self.grid, self.model, self.baseline = grid, model, set(baseline)
        self.derived: dict[str, set[str]] = {}

    def same_along(self, varies: Collection[str]) -> tuple[str, ...]:
        return tuple(name for name in self.grid.columns if name not in varies)

    def of(self, node: tree.Node) -> set[str]:
        """Gives columns such that cells which agree in all of them have the same value."""
        match node:
            case Metric() if node.name in self.derived:
                return self.derived[node.name]
            case Metric() | Statistic():
                return set(self.grid.columns)
            case Constant():
                return set().union(*map(self._of_setting, node.axes))
            case Setting():
                return self._of_setting(node.name)
            case UnderBaseline() if self.grid.is_product:
                return self.of(node.operand) - self.baseline
            case Across(function="previous") if len(self.grid.blocks) > 1:  # each grid may have an order of its own
                return set(self.grid.columns)
            case Across(function="previous"):
                return self.of_groups([node.operand], node.axes) | set(node.axes)
            case Across():
                return self.of_groups([node.operand], node.axes)
        return set().union(*map(self.of, node.children()))

    def of_groups(self, formulas: Iterable[tree.Node], along: Collection[str]) -> set[str]:
        """Does the same for what is worked out from all the cells that differ only `along` some axes."""
        varies: set[str] = set().union(*map(self.of, formulas))
        if not self.grid.is_product:  # another axis may then decide which cells there are
            idle: list[str] = []
            for name in (name for name in self.grid.varying if name not in varies and name not in along):
                if self._have_the_same_cells(along, [*idle, name]):
                    idle.append(name)
                else:
                    varies.add(name)
        return varies - set(along)

    def _have_the_same_cells(self, along: Collection[str], idle: Collection[str]) -> bool:
        """Whether groups that differ only in the `idle` axes go over the same values."""
        groups, merged = Groups(self.grid, along), Groups(self.grid, [*along, *idle])
        values = np.bincount(merged.of_cell[Groups(self.grid, idle).firsts])  # how many each merged group has
        return bool((groups.sizes == values[merged.of_cell[groups.firsts]]).all())

    def _of_setting(self, name: str) -> set[str]:
        columns = {name.partition(".")[0], self.grid.set_by_profiles.get(name, "")} & self.grid.columns.keys()
        if name not in self.grid.columns and (parameter := self.model.parameter(name)) and parameter.follows:
            return columns | self._of_setting(parameter.follows.parameter)
        return columns
