"""Sensible plots for a study that names none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, Doubt
from dicesweep.config.grid.grid import LABEL
from dicesweep.config.plots.check_plot import check_plot
from dicesweep.config.plots.same_along import drawn_once
from dicesweep.config.study.constants import is_same_in_every_cell, is_the_only_ending, rolls_nothing
from dicesweep.config.study.idle import is_met
from dicesweep.config.study.plot import OUTPUT, Plot, band_sets
from dicesweep.config.study.study import Study
from dicesweep.language.rules.outputs import Output

_MOST_METRICS, _MOST_VARIABLES = 4, 2
_MOST_VALUES = {"color": 10, "col": 5, "row": 5}  # by slot: well inside the limits, to stay readable


def with_chosen_plots(study: Study, taken: set[str]) -> Study:
    """The study with plots of our choosing. `taken` has the stems in use, in lower case, and gains the new ones."""
    plots, remarks, warnings = [], list(study.remarks), list(study.warnings)
    for plot in _candidates(study):
        stem = f"{study.name}_{plot.stem}"
        stem = "".join(char if char.isascii() else "_" for char in stem)[:120]
        while stem.lower() in taken:
            stem += "_"
        plot = _with_other_axes_placed(drawn_once(replace(plot, stem=stem, automatic=True), study), study)
        try:
            check_plot(plot, study)
        except ConfigError as error:
            warnings.append(Doubt(f"the automatic plot {stem} is skipped: {error}"))
            continue
        if partly_shown := [name for name in plot.where if name not in plot.same_along]:
            remarks.append(
                f"The automatic plot {stem} shows only part of {', '.join(partly_shown)}. "
                "Write `plots` to see the rest."
            )
        taken.add(stem.lower())
        plots.append(plot)
    return replace(study, plots=tuple(plots), remarks=tuple(remarks), warnings=tuple(warnings))


def _candidates(study: Study) -> Iterator[Plot]:
    """The plots worth drawing: first those of the answers, then of the results that they were worked out from."""
    for find in study.finds:
        x = _along_the_bottom(
            study, [name for name in study.grid.varying if name not in (*find.vary, *find.same_along)]
        )
        yield Plot(find.name, "found", (), {"x": x} if x else {}, find=find)
    yield from (Plot(joint.name, "joint", (joint,)) for joint in study.recipe.joints)
    stacks = list(_stacks(study))
    yield from stacks
    # A stack says all that there is to say of outcomes.
    said = {output for plot in stacks if plot.stem == "outcomes" for output in plot.outputs}
    telling = [output for output in study.outputs if is_met(output.needs, study)] or study.outputs
    yield from _of_metrics(study, [output for output in telling if output.is_metric and output not in said])
    variables = [output for output in telling if output.is_variable and not rolls_nothing(output, study)]
    for variable in sorted(variables, key=lambda output: output.is_partial)[:_MOST_VARIABLES]:
        show = "at_least" if variable.long_tailed else "value"
        yield Plot(f"{variable.name}_distribution", "distribution", (variable,), show=show)


def _along_the_bottom(study: Study, varying: Sequence[str]) -> str | None:
    """The axis for `x`: the labels, or else the longest axis of numbers, or else the longest of all."""
    grid = study.grid
    return max(varying, key=lambda name: (name == LABEL, grid.is_number(name), len(grid.columns[name])), default=None)


def _stacks(study: Study) -> Iterator[Plot]:
    x = _along_the_bottom(study, study.grid.varying)
    if x is None or len(study.grid.columns[x]) <= limits.NAMED_MARKS:
        for stem, chances in band_sets(study.metrics).items():
            if len(chances) > 1:
                yield Plot(stem, "stacked", chances, {"color": OUTPUT} | ({"x": x} if x else {}))


def _of_metrics(study: Study, metrics: Sequence[Output]) -> Iterator[Plot]:
    metrics = [metric for metric in metrics if not is_the_only_ending(metric, study)]
    if not study.grid.varying:
        if chances := tuple(metric for metric in metrics if metric.is_chance):
            yield Plot("chances", "bar", chances[:30], {"x": OUTPUT})
        for metric in metrics:
            if metric.kind == "mean":  # it has no distribution to show it
                yield Plot(metric.name, "bar", (metric,), {"x": OUTPUT})
        return
    own = [metric for metric in metrics if not metric.derived and not is_same_in_every_cell(metric, study)]
    derived = [metric for metric in metrics if metric.derived]
    yield from (_over_the_grid(study, metric) for metric in (*own[:_MOST_METRICS], *derived[:_MOST_METRICS]))


def _over_the_grid(study: Study, metric: Output) -> Plot:
    grid = study.grid
    varying = [name for name in grid.varying if name not in study.same_along(metric.name)]
    numeric = sorted(filter(grid.is_number, varying), key=lambda name: -len(grid.columns[name]))
    x = _along_the_bottom(study, varying) or OUTPUT
    if x == LABEL or not numeric:
        return Plot(metric.name, "bar", (metric,), {"x": x})
    if numeric[1:] and len(grid.columns[numeric[1]]) > _MOST_VALUES["color"]:
        return Plot(metric.name, "heatmap", (metric,), {"x": x, "y": numeric[1]})
    return Plot(metric.name, "line", (metric,), {"x": x})


def _with_other_axes_placed(plot: Plot, study: Study) -> Plot:
    """Give each axis that still varies a colour or panels. One that fits nowhere is held at a single value."""
    grid = study.grid
    while clashes := grid.untold_apart(plot.where, plot.axes_shown):
        levels = grid.levels_in(plot.where)
        name = LABEL if LABEL in clashes else max(clashes, key=lambda name: len(levels[name]))
        taken = [*plot.slots, *(["color"] if plot.kind in ("heatmap", "joint") else [])]
        free = [slot for slot in _MOST_VALUES if slot not in taken]
        if fitting := [slot for slot in free if len(levels[name]) <= _MOST_VALUES[slot]]:
            plot = replace(plot, slots={**plot.slots, fitting[0]: name})
        elif "color" in free and grid.is_number(name):
            some = [levels[name][i * (len(levels[name]) - 1) // 5] for i in range(6)]
            plot = replace(plot, slots={**plot.slots, "color": name}, where={**plot.where, name: some})
        else:
            plot = replace(plot, where={**plot.where, name: [_usual_level(name, levels[name], study)]})
    return plot


def _usual_level(name: str, levels: Sequence[int], study: Study) -> int:
    if parameter := study.recipe.model.parameter(name):
        default, shown = parameter.default_shown, study.grid.columns[name].shown
        if default in shown and shown.index(default) in levels:
            return shown.index(default)
    return levels[0]
