"""From a plot's spec and the study's tables to a chart."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dicesweep.config.study.plot import Plot
from dicesweep.config.study.study import Study
from dicesweep.present.charts.chart import Chart, Panel
from dicesweep.present.charts.kinds.distribution import DistributionChart, has_a_spike, in_bands, without_thin_tails
from dicesweep.present.charts.kinds.found import describe_found
from dicesweep.present.charts.kinds.heatmap import Heatmap
from dicesweep.present.charts.kinds.joint import describe_joint
from dicesweep.present.charts.kinds.metrics import MetricChart
from dicesweep.present.charts.kinds.policy import describe_policy
from dicesweep.present.charts.kinds.stacked import StackedChart
from dicesweep.present.charts.overlaps import with_hidden_lines_shown
from dicesweep.present.charts.points import metric_points, variable_points
from dicesweep.present.charts.slots import Slots


def describe(study: Study, plot: Plot, tables: Path) -> Chart:
    """`tables` is the folder of the study's tables."""
    chart = _DESCRIBERS.get(plot.kind, _of_metrics)(study, plot, tables)
    chart = with_hidden_lines_shown(chart) if chart.shape == "lines" else chart
    return replace(chart, rows=[[_in_own_words(panel, plot) for panel in row] for row in chart.rows])


def _in_own_words(panel: Panel, plot: Plot) -> Panel:
    x, y = replace(panel.x, title=plot.x_title or panel.x.title), replace(panel.y, title=plot.y_title or panel.y.title)
    return replace(panel, x=x, y=y)


def _of_metrics(study: Study, plot: Plot, tables: Path) -> Chart:
    points = metric_points(study, plot, tables)
    # A log scale has no place for 0 or less, so it needs something else to show.
    slots = Slots(study, replace(plot, log_y=plot.log_y and bool((points.best > 0).any())), points)
    if np.isnan(points.best).all():
        return slots.chart("lines", [], "None of these cases has a value.")
    if plot.kind == "heatmap":
        return Heatmap(slots).describe()
    return StackedChart(slots).describe() if plot.kind == "stacked" else MetricChart(slots).describe()


def _of_variables(study: Study, plot: Plot, tables: Path) -> Chart:
    points = variable_points(study, plot, tables)
    if plot.automatic and plot.show == "value" and has_a_spike(points):
        return _of_variables(study, replace(plot, show="at_least"), tables)
    points, remark = without_thin_tails(points, plot)
    if not len(points):
        return Slots(study, plot, points).chart("lines", [], "None of these values can occur.")
    if not study.recipe.solve and plot.show == "value":
        points, grouping = in_bands(points)
        remark += grouping
    return DistributionChart(Slots(study, plot, points)).describe(remark)


_DESCRIBERS = {
    "distribution": _of_variables,
    "found": describe_found,
    "policy": describe_policy,
    "joint": describe_joint,
}
