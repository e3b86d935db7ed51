"""Reads a plot of a policy, whose slots take the names that a choice sees as well as axes."""

import math
from collections.abc import Mapping
from dataclasses import replace

from dicesweep.common.errors import ConfigError
from dicesweep.common.text import keyword
from dicesweep.config.grid.axes import read_range
from dicesweep.config.plots.check_plot import check_panels
from dicesweep.config.plots.read_looks import read_colour
from dicesweep.config.plots.read_where import items, read_levels
from dicesweep.config.problems import Problems
from dicesweep.config.source.document import as_list
from dicesweep.config.study.plot import Plot
from dicesweep.config.study.study import Study
from dicesweep.models.kinds import Typed, scalar

CHOICE = "choice"  # the policy table's column for the entry that chooses


def read_policy_plot(plot: Plot, entries: Mapping[str, Typed], study: Study, problems: Problems) -> Plot | None:
    if not study.policy:
        raise ConfigError("a policy plot draws the policy table. Add `policy: true` to a study that has a choice.")
    before, axes = len(problems), list(study.grid.columns)
    names = [*study.recipe.model.situation_names, *axes]
    offered = {"x": names, "y": names, "col": [*axes, CHOICE], "row": [*axes, CHOICE]}
    slots = {
        slot: name
        for slot in offered
        if slot in entries
        for name in problems.names(scalar(entries[slot]), "name" if slot in ("x", "y") else "axis", offered[slot])
    }
    where = problems.entries(entries.get("where", {}), "name", [*names, CHOICE])
    if CHOICE in where:
        problems.names(where[CHOICE], "choice", study.recipe.model.choice_names)
    levels = {name: read_levels(name, kept, study) for name, kept in where.items() if name in axes}
    situations = {name: _read_kept(kept) for name, kept in where.items() if name not in axes}
    plot = _with_colours(replace(plot, slots=slots, where=levels, situations=situations), entries.get("colors", []))
    check_panels(_panels(plot, study))
    return plot if len(problems) == before else None


def _read_kept(typed: Typed) -> tuple[str, ...]:
    for item in items(typed):
        read_range(item)  # refuses one that is mistyped
    return tuple(map(str, items(typed)))


def _with_colours(plot: Plot, typed: Typed) -> Plot:
    if isinstance(typed, dict):
        return replace(plot, option_colors={keyword(option): read_colour(colour) for option, colour in typed.items()})
    return replace(plot, colors=dict(enumerate(map(read_colour, as_list(typed)))))


def _panels(plot: Plot, study: Study) -> int:
    """Count the panels that axes make. The situations may make more, but are not known until the game is solved."""
    levels = study.grid.levels_in(plot.where)
    names = [plot.slots.get(slot) for slot in ("col", "row")]
    return math.prod(len(levels[name]) for name in names if name in levels)
