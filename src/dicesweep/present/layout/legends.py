"""Legends and colour bars. They stand above the panels, where they cost a narrow screen no width."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dicesweep.present.charts import colours
from dicesweep.present.charts.chart import ColourBar, Swatch
from dicesweep.present.layout.drawing import Box, Drawing, Lettering, rectangle, straight_lines, tiled
from dicesweep.present.layout.frame import BAND_OPACITY
from dicesweep.present.layout.lettering import TICK, height, inches, widest, wrap
from dicesweep.present.layout.rulers import BottomRuler, names_of

_SAMPLE, _GAP, _SPACING = 0.24, 0.06, 0.18  # inches: a swatch, from it to its label, and from that to the next
_LINE = height("x", TICK)
_BAR_LENGTH, _BAR_THICKNESS = 3.4, 0.12


def draw_legend(drawing: Drawing, swatches: Sequence[Swatch], title: str, room: Box) -> float:
    """Sets the swatches out like the words of a paragraph, from the top left of the room. Returns their height."""
    if not swatches:
        return 0.0
    title = wrap(f"{title}:", room.width, TICK, bold=True, lines=1) if title else ""
    drawing.write(Lettering(room.left, room.top, title, TICK, bold=True))
    x, y = room.left + (inches(title, TICK, bold=True) + 2 * _GAP if title else 0), room.top
    bottom = y + height(title, TICK)
    for swatch in swatches:
        label = wrap(swatch.label, room.width - _SAMPLE - _GAP, TICK, lines=3)
        width = _SAMPLE + _GAP + inches(label, TICK)
        if x > room.left and x + width > room.right:
            x, y = room.left, bottom + 0.03
        _draw_sample(drawing, swatch, x, y + _LINE / 2)
        drawing.write(Lettering(x + _SAMPLE + _GAP, y, label, TICK))
        x, bottom = x + width + _SPACING, max(bottom, y + height(label, TICK))
    return bottom - room.top + _GAP


def _draw_sample(drawing: Drawing, swatch: Swatch, left: float, middle: float) -> None:
    if swatch.shape in ("box", "band"):
        opacity = 1.5 * BAND_OPACITY if swatch.shape == "band" else 1
        drawing.add(rectangle(Box(left, middle - 0.055, _SAMPLE, 0.11), swatch.colour, opacity))
    else:
        dashed = swatch.shape == "dashes"
        sample = straight_lines((left, left + _SAMPLE), (middle, middle), swatch.colour, 1.5 if dashed else 2.4)
        drawing.add(sample._replace(dashed=dashed))


def draw_colour_bar(drawing: Drawing, bar: ColourBar, room: Box) -> float:
    """Draws it under its title, from the top left of the room. Returns its height."""
    title = wrap(bar.scale.title, room.width, TICK, bold=True, lines=3)
    drawing.write(Lettering(room.left, room.top, title, TICK, colours.INK, bold=True))
    overhang = widest(names_of(bar.scale)) / 2  # of a tick's text at either end
    length = min(_BAR_LENGTH, room.width - 2 * overhang)
    box = Box(room.left + overhang, room.top + height(title, TICK) + 0.04, length, _BAR_THICKNESS)
    drawing.add(tiled(box, bar.colours, np.arange(len(bar.colours))[None, :]))
    ruler = BottomRuler(replace(bar.scale, title=""), length)
    ruler.draw_words(drawing, box)
    return box.bottom + ruler.depth + _GAP - room.top
