"""Adds the derived metrics to a study's summary, a window of cells at a time, and scores each cell for `find`."""

import numpy as np
import pyarrow as pa

from dicesweep.common.arrays import Array
from dicesweep.config.study.answers import Find, nodes_of
from dicesweep.config.study.study import Study
from dicesweep.language.formulas.terms import Metric, Statistic
from dicesweep.results import statistics
from dicesweep.results.answers.find import Scores
from dicesweep.results.compute.rows import Columns
from dicesweep.results.formulas.floats import View
from dicesweep.results.formulas.fractions import FractionView
from dicesweep.results.formulas.window import Window
from dicesweep.results.tables import layout


class Deriver:
    """Once every cell has passed through `summary`, `scores` has what each find needs: a number or two per cell."""

    def __init__(self, study: Study) -> None:
        self.study, self.recipe = study, study.recipe
        self.needs_distribution = any(isinstance(node, Statistic) for node in nodes_of(study.derived, study.finds))
        self.scores = list(map(self._blank_scores, study.finds))

    def _blank_scores(self, find: Find) -> Scores:
        cells, root = self.study.grid.size_with_repeats, find.criterion.root
        is_own_metric = isinstance(root, Metric) and all(root.name != entry.output.name for entry in self.study.derived)
        margins = np.empty(cells) if is_own_metric and not self.recipe.solve else None
        return Scores(np.empty(cells), np.empty(cells) if find.target else None, margins)

    def summary(self, positions: Array, summary: pa.Table, distribution: pa.Table) -> pa.Table:
        """From the shards' rows for the cells at these positions."""
        if not (self.study.derived or self.study.finds):
            return summary
        window, recipe = Window(self.study, positions, summary, distribution), self.recipe
        column = "exact" if recipe.solve else "simulated"
        has_baseline = recipe.keeps_baseline or bool(recipe.baseline and recipe.solve)
        best = View(window, column, View(window, column, None, is_baseline=True) if has_baseline else None)
        for find, scores in zip(self.study.finds, self.scores, strict=True):
            scores.values[positions] = best.value(find.criterion.root)
            if find.target and scores.targets is not None:
                scores.targets[positions] = best.value(find.target.root)
            if scores.margins is not None and isinstance(root := find.criterion.root, Metric):
                low, high = (window.metric(root.name, end) for end in ("ci_low", "ci_high"))
                scores.margins[positions] = (high - low) / 2
        own = layout.without_baseline(summary, recipe)
        if not self.study.derived:
            return own
        return layout.by_cell(pa.concat_tables([own, layout.interleave(self._rows(best), layout.SUMMARY, 0)]))

    def _rows(self, best: View) -> dict[str, Columns]:
        """`best` is the exact view or, under `solve: false`, the simulated one."""
        recipe, positions = self.recipe, best.window.positions
        simulated = View(best.window, "simulated", best.baseline) if recipe.solve and recipe.trials else best
        fractions = FractionView(best) if recipe.fractions else None
        rows = {}
        for name, values in best.derived.items():
            columns = rows[name] = {"cell": positions, best.column: values}
            if recipe.trials:
                columns |= {"simulated": simulated.derived[name], "trials": np.full(len(values), recipe.trials)}
            if recipe.solve and best.baseline:
                baseline = best.baseline.derived[name]
                columns |= {"baseline": baseline, "delta": statistics.difference(values, baseline)}
            if fractions:
                columns["fraction"] = fractions.texts(name)
        return rows
