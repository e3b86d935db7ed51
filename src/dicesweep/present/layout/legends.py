"""Legends and colour bars, to the right of the panels."""

from collections.abc import Sequence

import numpy as np

from dicesweep.present.charts.chart import Chart, ColourBar, Swatch
from dicesweep.present.layout import lettering
from dicesweep.present.layout.frame import BAND_OPACITY
from dicesweep.present.layout.pen import DASHES, Box, Pen
from dicesweep.present.layout.rulers import SideRuler, widest

_INDENT, _SAMPLE, _GAP, _SPACING = 0.18, 0.28, 0.1, 0.06  # inches
_WIDEST_LABEL = 2.1
_BAR_WIDTH = 0.16


class Legend:
    def __init__(self, swatches: Sequence[Swatch], one_line: bool = False) -> None:
        wide, lines = (5, 1) if one_line else (_WIDEST_LABEL, 3)
        self.swatches = [s._replace(label=lettering.wrap(s.label, wide, lettering.TICK, lines=lines)) for s in swatches]
        labels = [swatch.label for swatch in self.swatches]
        self.width = _INDENT + _SAMPLE + _GAP + widest(labels) if labels else 0.0
        self.height = sum(lettering.height(label, lettering.TICK) + _SPACING for label in labels)

    def draw(self, pen: Pen, left: float, top: float) -> None:
        left += _INDENT
        for label, colour, shape in self.swatches:
            middle = top - lettering.height(label, lettering.TICK) / 2
            if shape in ("box", "band"):
                opacity = 1.5 * BAND_OPACITY if shape == "band" else 1
                pen.rectangle(Box(left, middle - 0.055, _SAMPLE, 0.11), colour, alpha=opacity)
            elif shape == "dashes":
                pen.line([left, left + _SAMPLE], [middle] * 2, colour, 1.5, **DASHES)
            else:
                pen.line([left, left + _SAMPLE], [middle] * 2, colour, 2.4, solid_capstyle="butt")
            pen.text(left + _SAMPLE + _GAP, middle, label, lettering.TICK, va="center")
            top -= lettering.height(label, lettering.TICK) + _SPACING


def legends_by_panel(chart: Chart, panel_height: float, upwards: bool) -> dict[tuple[int, int], Legend]:
    """One legend, or one per column or row where the words differ. `upwards` lists a stack's parts as they stand."""

    def legend(swatches: Sequence[Swatch]) -> Legend:
        return Legend(swatches[::-1] if upwards else swatches)

    last = len(chart.rows[0]) - 1
    by_col = {(0, col): tuple(panel.legend) for col, panel in enumerate(chart.rows[0])}
    by_row = {(row, last): tuple(panels[-1].legend) for row, panels in enumerate(chart.rows)}
    differing = [own for own in (by_col, by_row) if len(set(own.values())) > 1]
    if len(differing) == 1 and legend(chart.legend).height < panel_height:
        return {place: legend(swatches) for place, swatches in differing[0].items()}
    return {(0, last): legend(chart.legend)}


class ColourKey:
    def __init__(self, bar: ColourBar, height: float) -> None:
        self.bar, self.height, self.ruler = bar, height, SideRuler(bar.scale, height)
        self.width = _INDENT + _BAR_WIDTH + self.ruler.depth

    def draw(self, pen: Pen, left: float, top: float) -> None:
        box = Box(left + _INDENT, top - self.height, _BAR_WIDTH, self.height)
        pen.pixels(box, self.bar.colours, np.arange(len(self.bar.colours))[:, None])
        self.ruler.draw_words(pen, box, on_right=True)
