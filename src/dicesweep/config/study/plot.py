"""A validated plot: what to draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dicesweep.config.grid.grid import Grid
from dicesweep.config.study.answers import Find
from dicesweep.language.rules.outputs import Output

OUTPUT = "metric"  # in place of an axis: the plot's several metrics or variables


@dataclass(frozen=True)
class Plot:
    stem: str
    kind: str
    outputs: tuple[Output, ...]
    # x, y, color, col and row, each to the axis that it shows
    slots: Mapping[str, str] = field(default_factory=dict)
    where: Mapping[str, Sequence[int]] = field(default_factory=dict)  # column → the levels to keep
    values: tuple[range, ...] = ()  # the part of a distribution to keep
    title: str = ""
    log_y: bool = False
    show: str = "value"
    band: tuple[Output, ...] = ()  # the two metrics to shade between
    x_title: str = ""
    y_title: str = ""
    colors: Mapping[int, str] = field(default_factory=dict)  # by the level of `color`; for a heatmap, a ramp
    y_range: tuple[float, float] | None = None
    lines: tuple[tuple[str, float], ...] = ()  # each with its label, if it has one
    dots: bool = True
    find: Find | None = None
    # For a policy, whose values are known only once it is solved: name → what to keep, as typed; option → colour.
    situations: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    option_colors: Mapping[str, str] = field(default_factory=dict)
    automatic: bool = False
    same_along: tuple[str, ...] = ()  # axes that make no difference to it, so `where` holds each at any one level

    @property
    def axes_shown(self) -> list[str]:
        """The axes in which the plot tells cells apart."""
        return [*self.slots.values(), *(self.find.vary if self.find else ())]

    def finds_a_number(self, grid: Grid) -> bool:
        """Whether what was found has a place on a scale. Anything else is written on tiles."""
        return self.find is not None and len(self.find.vary) == 1 and grid.is_number(self.find.vary[0])


def band_sets(outputs: Sequence[Output]) -> dict[str, tuple[Output, ...]]:
    """The sets of chances of which exactly one happens: a study's outcomes, and a chain's endings."""
    sets = {name: tuple(output for output in outputs if output.one_of == name) for name in ("outcomes", "endings")}
    return {name: members for name, members in sets.items() if members}
