"""Finds the metrics that moved, cell by cell."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.config.study.answers import Derived
from dicesweep.config.study.study import Study
from dicesweep.language.formulas.terms import Across, Metric, Statistic
from dicesweep.language.rules.outputs import Output
from dicesweep.results.changes.cells import CellMatch
from dicesweep.results.changes.noise import Measured, beyond_rounding, critical_z, have_moved
from dicesweep.results.changes.stored import StudyTables


@dataclass(frozen=True)
class MetricChange:
    """One metric in both versions. Each array has an item for each pair of matched cells."""

    output: Output
    before: Measured
    after: Measured
    moved: Array

    @cached_property
    def largest(self) -> int:
        """Gives the first pair with the largest move. A value that came or went counts as the smallest move."""
        sizes = np.where(self.moved, np.nan_to_num(np.abs(self.after.value - self.before.value)), -1)
        return int((sizes >= sizes.max() * (1 - 1e-9)).argmax())

    @property
    def weight(self) -> float:
        """Ranks moves across units: a chance's by its own size, and any other by its share of the metric's size."""
        before, after = np.nan_to_num([self.before.value[self.largest], self.after.value[self.largest]])
        if self.output.is_chance:
            return float(abs(after - before))
        return float(abs(after - before) / (np.nanmax(np.abs([self.before.value, self.after.value])) or 1))

    @property
    def is_identical(self) -> Array:
        return ~beyond_rounding(self.before.value, self.after.value)


class MetricComparison:
    """Compares the metrics that both versions have: the model's own at once, and the derived ones when asked."""

    def __init__(self, study: Study, match: CellMatch) -> None:
        self.study, self.match = study, match
        self._before, self._after = _measured(match.before, match.old_rows), _measured(match.after, match.new_rows)
        outputs = [output for output in study.recipe.metrics if output.name in self._before]
        z = critical_z(len(match) * len(outputs))
        self.own = {output.name: self._own_change(output, z) for output in outputs}

    def _own_change(self, output: Output, z: float) -> MetricChange:
        before, after = self._before[output.name], self._after[output.name]
        is_chance = output.is_chance and not ((before.value < 0) | (before.value > 1)).any()
        return MetricChange(output, before, after, have_moved(before, after, is_chance, z))

    def derived(self, moved_distributions: Mapping[str, Array]) -> list[MetricChange]:
        """Is given, for each variable, where its distribution moved under an unchanged mean."""
        changes = dict(self.own)
        for entry in self.study.derived:
            if (name := entry.output.name) in self._before:
                changes[name] = self._derived_change(entry, changes, moved_distributions)
        return [change for name, change in changes.items() if name not in self.own]

    def _derived_change(
        self, entry: Derived, known: Mapping[str, MetricChange], moved_distributions: Mapping[str, Array]
    ) -> MetricChange:
        """A simulated formula has no interval, so it is judged by the results that it uses.

        It counts where one of those moved, and where they are all the very same, so that luck has no part in it.
        """
        before, after = self._before[entry.output.name], self._after[entry.output.name]
        metrics, variables = self._results_behind(entry)
        names = metrics | variables
        used = [known[name] for name in names if name in known]
        scale = self._largest(np.abs(change.after.value) for change in used)
        differs = beyond_rounding(before.value, after.value, scale)
        if not self.match.is_exact:
            moves = [*(change.moved for change in used), *(moved_distributions.get(name, 0) for name in variables)]
            has_luck = self._largest(~change.is_identical for change in used) > 0
            if len(used) < len(names) or (has_luck.any() and self._looks_across(entry)):
                has_luck[:] = True
            differs &= (self._largest(moves) > 0) | ~has_luck
        return MetricChange(entry.output, before, after, differs)

    def _largest(self, arrays: Iterable[Array | int]) -> Array:
        largest = np.zeros(len(self.match))
        for array in arrays:
            np.fmax(largest, array, out=largest)
        return largest

    def _formulas_behind(self, entry: Derived) -> list[Derived]:
        """Lists a derived metric, and those that it uses at any depth."""
        found, wanted = [], {entry.output.name}
        for other in reversed(self.study.derived):  # each may use only earlier ones
            if other.output.name in wanted:
                found.append(other)
                wanted |= {node.name for node in other.formula.root.walk() if isinstance(node, Metric)}
        return found

    def _results_behind(self, entry: Derived) -> tuple[set[str], set[str]]:
        """Names the model's own metrics from which a derived one is worked out, and then the distributions."""
        nodes = [node for one in self._formulas_behind(entry) for node in one.formula.root.walk()]
        derived = {one.output.name for one in self.study.derived}
        metrics = {node.name for node in nodes if isinstance(node, Metric)} - derived
        return metrics, {node.variable for node in nodes if isinstance(node, Statistic)}

    def _looks_across(self, entry: Derived) -> bool:
        return any(isinstance(node, Across) for one in self._formulas_behind(entry) for node in one.formula.root.walk())


def _measured(side: StudyTables, rows: Array) -> dict[str, Measured]:
    """Gives each of a version's metrics in these cells: exact if the study was solved, and else simulated."""
    if not side.metrics:
        return {}
    names = ("exact", "exact_sd") if side.is_exact else ("simulated", "sd", "trials")
    values, sds, *trials = (side.by_cell_and_metric(name)[rows] for name in names)
    return {
        metric: Measured(values[:, column], sds[:, column], trials[0][:, column] if trials else None)
        for column, metric in enumerate(side.metrics)
    }
