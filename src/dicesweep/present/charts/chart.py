"""A plain description of a chart: every value, word and colour, but no size. `layout` gives it those."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from dicesweep.present.charts.marks import Mark
from dicesweep.present.charts.scales import Scale

Form = Literal["lines", "bars", "tiles"]
MOST_READINGS = 20_000  # a chart with more points than this words none of them


class Swatch(NamedTuple):
    label: str
    colour: str
    shape: Literal["line", "dashes", "box", "band"]


class Reading(NamedTuple):
    """One point in words, for whoever points at it or cannot see it."""

    x: float
    y: float
    case: str
    value: str


@dataclass(frozen=True)
class Panel:
    title: str
    x: Scale
    y: Scale
    marks: Sequence[Mark]
    readings: Sequence[Reading] = ()
    legend: Sequence[Swatch] = ()  # in this panel's own words: "after 2 failures", "after 2 successes"


class ColourBar(NamedTuple):
    scale: Scale
    colours: Sequence[str]  # evenly spaced along it


@dataclass(frozen=True)
class Chart:
    title: str
    subtitle: str
    caption: str
    shape: Form
    rows: Sequence[Sequence[Panel]]  # none if there is nothing to show, as the caption then says
    legend: Sequence[Swatch] = ()  # in words that hold for every panel
    colour_bar: ColourBar | None = None
    is_flat: bool = False  # it shows one value, over and over
    legend_title: str = ""  # the axis that the colours stand for, unless their labels say it
    subject: str = ""  # what is shown, and by what: "Mean damage, by armour class and weapon"

    @property
    def panels(self) -> list[Panel]:
        return [panel for row in self.rows for panel in row]


def usual_size(rows: int, cols: int) -> tuple[float, float]:
    """A panel's width and height on paper, in inches, unless its words need more."""
    width = (6.4, 3.9, 3.1, 2.6, 2.25)[min(cols, 5) - 1]
    return width, (3.9 if cols == 1 else 3.4, 2.7, 2.2)[min(rows, 3) - 1]
