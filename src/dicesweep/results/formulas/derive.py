"""Adds the derived metrics to a study's summary."""

import numpy as np
import pyarrow as pa

from dicesweep.results import statistics
from dicesweep.results.formulas.floats import View
from dicesweep.results.formulas.fractions import FractionView
from dicesweep.results.formulas.window import Window
from dicesweep.results.tables import layout


def with_derived(window: Window) -> pa.Table:
    """Gives the window's rows of `summary`, with each cell's derived metrics after its own."""
    study, recipe = window.study, window.study.recipe
    own = layout.without_baseline(window.summary, recipe)
    if not study.derived:
        return own
    best = View(window)
    simulated = View(window, "simulated") if recipe.solve else best
    fractions = FractionView(best) if recipe.fractions else None
    rows = {}
    for name in (entry.output.name for entry in study.derived):
        values = best.derived[name]
        columns = rows[name] = {"cell": np.arange(len(values)), best.column: values}
        if recipe.trials:
            columns |= {"simulated": simulated.derived[name], "trials": np.full(len(values), recipe.trials)}
        if recipe.solve and recipe.baseline:
            baseline = best.baseline.derived[name]
            columns |= {"baseline": baseline, "delta": statistics.difference(values, baseline)}
        if fractions:
            columns["fraction"] = fractions.texts(name)
    return layout.by_cell(pa.concat_tables([own, layout.interleave(rows, layout.SUMMARY, window.positions)]))
