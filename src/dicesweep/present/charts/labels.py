"""The words for a metric's scale and values, on any kind of chart."""

from collections.abc import Sequence

import numpy as np

from dicesweep.config.study.plot import Plot
from dicesweep.config.words import as_heading, metric_estimate, metric_title, metric_value, signed_change
from dicesweep.language.rules.outputs import Output
from dicesweep.present.charts.points import Points
from dicesweep.present.charts.slots import Slots

NO_VALUE = "no value"


def scale_title(plot: Plot, metrics: Sequence[Output]) -> str:
    is_chance = metrics[0].is_chance
    kind = "chance" if is_chance else "value" if any(metric.derived for metric in metrics) else "mean"
    title = metric_title(metrics[0]) if len(metrics) == 1 else kind
    if plot.show == "delta":
        title, unit = f"change in {title}", "percentage points" * is_chance
    elif is_chance and metrics[0].in_long_run:
        title, unit = (title, "share of rounds") if len(metrics) == 1 else ("share of rounds", "")
    else:
        unit = "chance" * (is_chance and not title.startswith("chance"))
    notes = ", ".join(filter(None, [unit, "log scale" * plot.log_y]))
    return as_heading(title) + (f" ({notes})" if notes else "")


def value_words(slots: Slots, metric: Output, value: float, low: float = np.nan, high: float = np.nan) -> str:
    """`low` and `high` are the ends of a simulated value's 95% interval, if it has one."""
    if np.isnan(value):
        return NO_VALUE
    if slots.plot.show == "delta":
        return signed_change(metric, value)
    recipe = slots.study.recipe
    return metric_value(metric, value) if recipe.solve else metric_estimate(metric, value, low, high, recipe.trials)


def values_in_words(slots: Slots, points: Points) -> list[str]:
    metrics = [slots.plot.outputs[level] for level in points["output"]]
    rows = zip(metrics, points.best.tolist(), points["low"].tolist(), points["high"].tolist(), strict=True)
    return [value_words(slots, *row) for row in rows]
