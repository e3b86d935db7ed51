"""Puts text and shapes on a page. Lengths are in inches, from its bottom left corner.

Matplotlib's own axes spend most of their time finding ticks and margins, which a chart and its layout have already.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, TransformedBbox

from dicesweep.common.arrays import Array
from dicesweep.present.charts import colours

_DPI = 150
_MOST_PIXELS = 9000  # along either side
DASHES: dict[str, Any] = {"linestyle": (0, (4, 2.5))}
Places = Array | Sequence[float]


class Box(NamedTuple):
    left: float
    bottom: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def top(self) -> float:
        return self.bottom + self.height

    def padded(self, by: float) -> "Box":
        return Box(self.left - by, self.bottom - by, self.width + 2 * by, self.height + 2 * by)


class Pen:
    def __init__(self, width: float, height: float) -> None:
        self.figure = Figure((width, height), dpi=min(_DPI, _MOST_PIXELS / max(width, height)))
        self.inches = self.figure.dpi_scale_trans

    def _add(self, artist: Artist, within: Box | None = None) -> None:
        artist.set_transform(self.inches)
        self.figure.add_artist(artist)
        if within:
            artist.set_clip_box(TransformedBbox(Bbox.from_bounds(*within), self.inches))

    def text(self, x: float, y: float, text: str, size: float, colour: str = colours.INK, **style: Any) -> None:
        if text:
            self._add(Text(x, y, text, color=colour, size=size, zorder=9, **style))

    def line(self, x: Places, y: Places, colour: str, width: float, within: Box | None = None, **style: Any) -> None:
        self._add(Line2D(x, y, color=colour, linewidth=width, **style), within)

    def strokes(self, x: Sequence[Places | float], y: Sequence[Places | float], *args: Any, **style: Any) -> None:
        """Many straight lines at once, each from `x[0]`, `y[0]` to `x[1]`, `y[1]`."""
        x0, x1, y0, y1, gap = np.broadcast_arrays(*x, *y, np.nan)
        across, up = (np.column_stack([start, end, gap]).ravel() for start, end in ((x0, x1), (y0, y1)))
        self.line(across, up, *args, solid_capstyle="butt", **style)

    def shapes(self, corners: Any, colour: str, within: Box | None = None, **style: Any) -> None:
        self._add(PolyCollection(corners, facecolors=colour, **{"linewidths": 0, **style}), within)

    def rectangle(self, box: Box, colour: str, **style: Any) -> None:
        corners = [(box.left, box.bottom), (box.right, box.bottom), (box.right, box.top), (box.left, box.top)]
        self.shapes([corners], colour, **style)

    def pixels(self, box: Box, palette: Sequence[str], shades: Array) -> None:
        """Fill the box with tiles. The first row is the lowest, and a shade of -1 is left white."""
        place = TransformedBbox(Bbox.from_bounds(*box), self.inches)
        image = BboxImage(place, interpolation="nearest", origin="lower")
        image.set_data(colours.channels([*palette, colours.WHITE])[shades])
        self.figure.add_artist(image)
