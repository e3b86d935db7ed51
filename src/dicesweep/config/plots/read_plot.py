"""Reads plot specs: what each shows, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dicesweep.common.errors import ConfigError, quote, unknown
from dicesweep.common.text import keyword
from dicesweep.config import keys
from dicesweep.config.plots.check_plot import check_plot
from dicesweep.config.plots.plot_keys import KINDS, PLOT
from dicesweep.config.plots.read_looks import with_looks
from dicesweep.config.plots.read_policy_plot import read_policy_plot
from dicesweep.config.plots.read_where import read_levels, read_values
from dicesweep.config.plots.same_along import drawn_once
from dicesweep.config.problems import Problems
from dicesweep.config.study.answers import Find
from dicesweep.config.study.plot import OUTPUT, Plot, band_sets
from dicesweep.config.study.study import Study
from dicesweep.language.rules.outputs import Output, mixes_units
from dicesweep.models.kinds import Typed, scalar


class PlotGrammar(NamedTuple):
    slots: tuple[str, ...]  # the keys that take an axis
    subject: str  # the key that says what is plotted
    needs: tuple[str, ...]
    extras: tuple[str, ...]  # beyond those that every kind takes


_ANY_KIND = ("kind", "where", "title", "x_title", "y_title", "colors", "dots")
_SCALED = ("y_range", "lines", "log_y", "show")
_GRAMMARS = {
    "line": PlotGrammar(("x", "color", "col", "row"), "y", ("x", "y"), (*_SCALED, "band")),
    "bar": PlotGrammar(("x", "color", "col", "row"), "y", ("y",), _SCALED),
    "heatmap": PlotGrammar(("x", "y", "col", "row"), "fill", ("x", "y", "fill"), ("lines", "log_y", "show")),
    "distribution": PlotGrammar(("color", "col", "row"), "y", ("y",), _SCALED),
    "stacked": PlotGrammar(("x", "col", "row"), "y", (), ("y_range", "lines")),
    "found": PlotGrammar(("x", "color", "col", "row"), "y", ("y",), ("y_range", "lines")),
    "policy": PlotGrammar(("x", "y", "col", "row"), "where", ("x",), ()),
    "joint": PlotGrammar(("col", "row"), "y", (), ()),
}


def read_plots(typed: Typed, study: Study | None, problems: Problems) -> tuple[Plot, ...]:
    """The plots that are right. Where the study is too faulty to be given, only their keys are checked."""
    plots = []
    for stem, spec in problems.entries(typed, "stem").items():
        with problems.at(stem, key=f"plot {quote(stem)}"):
            keys.check_file_name(stem, "plot's stem")
            if plot := _read_plot(stem, spec, study, problems):
                plots.append(plot)
    return tuple(plots)


def _read_plot(stem: str, typed: Typed, study: Study | None, problems: Problems) -> Plot | None:
    before = len(problems)
    entries = problems.entries(typed, "plot key", PLOT)
    plain = problems.values(entries, PLOT)
    if len(problems) > before or study is None:
        return None
    if (kind := plain.pop("kind")) is None:
        raise ConfigError(f"a plot needs a `kind`: {', '.join(KINDS[:-1])} or {KINDS[-1]}.")
    _check_keys(kind, entries)
    if kind == "policy":
        return read_policy_plot(Plot(stem, kind, (), **plain), entries, study, problems)
    plot = Plot(stem, kind, _read_outputs(kind, entries, study, problems), **plain)
    plot = replace(plot, slots=_read_slots(kind, entries, study, problems), band=_read_band(entries, study, problems))
    plot = _with_where(plot, entries.get("where", {}), study, problems)
    if len(problems) > before:
        return None
    plot = replace(plot, slots=_with_outputs_placed(kind, dict(plot.slots), plot.outputs))
    plot = _with_find(plot, _read_find(entries["y"], study), study) if kind == "found" else drawn_once(plot, study)
    check_plot(plot, study)
    return with_looks(plot, entries, study)


def _check_keys(kind: str, entries: Mapping[str, Typed]) -> None:
    grammar = _GRAMMARS[kind]
    takes = (*grammar.slots, grammar.subject, *grammar.extras)
    for key in entries:
        if key not in (*takes, *_ANY_KIND):
            raise ConfigError(f"a {kind} plot takes no `{key}`. It takes {', '.join(takes)}.")
    for key in grammar.needs:
        if not entries.get(key):
            raise ConfigError(f"a {kind} plot needs `{key}`. {PLOT[key].help}")


def _named(typed: Typed, what: str, outputs: Sequence[Output], problems: Problems) -> tuple[Output, ...]:
    offered = {output.name: output for output in outputs}
    return tuple(offered[name] for name in problems.names(typed, what, offered))


def _read_outputs(kind: str, entries: Mapping[str, Typed], study: Study, problems: Problems) -> tuple[Output, ...]:
    if kind == "found":
        return ()
    if kind == "joint":
        return _read_pair(entries, study, problems)
    if kind == "distribution":
        return _named(entries["y"], "variable", study.recipe.variables, problems)
    if typed := entries.get(_GRAMMARS[kind].subject):
        return _named(typed, "metric", study.metrics, problems)
    if sets := band_sets(study.metrics):
        return next(iter(sets.values()))
    raise ConfigError("this study has no `outcomes` or endings to stack. List its chances in `y`.")


def _read_pair(entries: Mapping[str, Typed], study: Study, problems: Problems) -> tuple[Output, ...]:
    joints = study.recipe.joints
    if not joints:
        raise ConfigError("a joint plot draws two measures together. Name them, as in `joint: {both: [hits, ones]}`.")
    if "y" in entries:
        return _named(scalar(entries["y"]), "pair", joints, problems)
    if len(joints) > 1:
        raise ConfigError(f"this study has several pairs under `joint`, so name one, as in `y: {joints[0].name}`.")
    return (joints[0],)


def _read_band(entries: Mapping[str, Typed], study: Study, problems: Problems) -> tuple[Output, ...]:
    if "band" not in entries:
        return ()
    typed = entries["band"]
    if not isinstance(typed, list) or len(typed) != 2:
        raise ConfigError("`band` takes two metrics, as in `band: [low, high]`. `derive` can make them.")
    return tuple(output for name in typed for output in _named(name, "metric", study.metrics, problems)[:1])


def _read_slots(kind: str, entries: Mapping[str, Typed], study: Study, problems: Problems) -> dict[str, str]:
    slots = {}
    for slot in (slot for slot in _GRAMMARS[kind].slots if slot in entries):
        if kind not in ("found", "joint") and keyword(scalar(entries[slot])) in (OUTPUT, "variable"):
            slots[slot] = OUTPUT
        elif found := problems.names(scalar(entries[slot]), "axis", study.grid.columns):
            slots[slot] = found[0]
    return slots


def _with_where(plot: Plot, typed: Typed, study: Study, problems: Problems) -> Plot:
    where = problems.entries(typed, "axis", [*study.grid.columns, *(["value"] if plot.kind == "distribution" else [])])
    values = read_values(where.pop("value")) if "value" in where else ()
    try:
        return replace(
            plot, values=values, where={name: read_levels(name, kept, study) for name, kept in where.items()}
        )
    except ConfigError as error:
        raise ConfigError(f"where: {error.message}") from None


def _read_find(typed: Typed, study: Study) -> Find:
    if not study.finds:
        raise ConfigError("a found plot shows a `find`, and this study has none.")
    for find in study.finds:
        if keyword(find.name) == keyword(scalar(typed)):
            return find
    raise ConfigError(unknown("find", scalar(typed), [find.name for find in study.finds]))


def _with_find(plot: Plot, find: Find, study: Study) -> Plot:
    """Axes that were given no slot take `x`, then `color`."""
    for name in find.vary:
        if name in plot.slots.values() or name in plot.where:
            raise ConfigError(
                f"{quote(name)} is what {quote(find.name)} finds, so it is the plot's `y`. Use the other axes."
            )
    plot = drawn_once(replace(plot, find=find), study)
    for slot in ("x", "color"):
        if slot not in plot.slots and (left := study.grid.untold_apart(plot.where, plot.axes_shown)):
            plot = replace(plot, slots={**plot.slots, slot: max(left, key=lambda name: len(study.grid.columns[name]))})
    return plot


def _with_outputs_placed(kind: str, slots: dict[str, str], outputs: Sequence[Output]) -> dict[str, str]:
    """Several metrics or variables take the first slot that is free. A chance and a mean never share a scale."""
    if kind == "bar":
        slots.setdefault("x", OUTPUT)
    if kind == "stacked":
        if OUTPUT in slots.values():
            raise ConfigError("a stacked plot tells its chances apart by colour, so its other slots take axes.")
        return slots | {"color": OUTPUT}
    if len(outputs) <= 1 or OUTPUT in slots.values():
        return slots
    for slot in ("row", "col") if mixes_units(outputs) else ("color", "col", "row"):
        if slot not in slots and slot in _GRAMMARS[kind].slots:
            return slots | {slot: OUTPUT}
    raise ConfigError("no colour or panel is left to tell its metrics apart. Plot just one, or free `row`.")
