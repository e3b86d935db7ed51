"""Paints a drawing on a matplotlib figure."""

from collections.abc import Iterator
from typing import TypeVar, assert_never

from matplotlib.artist import Artist
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox

from dicesweep.present.layout import drawing as shapes
from dicesweep.present.layout.drawing import Box, Drawing

_AnyFigure = TypeVar("_AnyFigure", bound=Figure)
_DPI = 150
_MOST_PIXELS = 9000  # along either side
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


def painted(drawing: Drawing, kind: type[_AnyFigure]) -> _AnyFigure:
    width, height = drawing.width, drawing.height
    figure = kind((width, height), dpi=min(_DPI, _MOST_PIXELS / max(width, height)))
    inches = Affine2D().scale(1, -1).translate(0, height) + figure.dpi_scale_trans
    for shape in [*drawing.shapes, *drawing.headings]:
        for artist in _artists(shape, inches):
            artist.set_zorder(0)  # so they are painted in the order in which they are added
            figure.add_artist(artist)
            if within := getattr(shape, "within", None):
                artist.set_clip_box(_bounds(within, inches))
    return figure


def _bounds(box: Box, inches: Transform) -> TransformedBbox:
    return TransformedBbox(Bbox.from_bounds(*box), inches)


def _artists(shape: shapes.DrawnShape, inches: Transform) -> Iterator[Artist]:
    match shape:
        case shapes.Lettering():
            for x, y, line in shape.lines():
                yield Text(
                    x,
                    y,
                    line,
                    color=shape.colour,
                    size=shape.size,
                    weight="bold" if shape.bold else "normal",
                    ha=_ALIGNMENTS[shape.along],
                    rotation=90 * shape.turned,
                    rotation_mode="anchor",
                    transform=inches,
                )
        case shapes.Stroke():
            stroke = Line2D(
                shape.x, shape.y, lw=shape.width, color=shape.colour, solid_capstyle="butt", transform=inches
            )
            if shape.dashed:
                stroke.set_dashes([length / shape.width for length in shapes.DASHES])
            yield stroke
        case shapes.Circles():
            yield Line2D(
                shape.x,
                shape.y,
                lw=0,
                marker="o",
                ms=shape.diameter,
                mec=shape.colour,
                mfc=shape.fill,
                transform=inches,
            )
        case shapes.Polygons():
            yield PolyCollection(shape.outlines, fc=shape.colour, alpha=shape.opacity, lw=0, transform=inches)
        case shapes.Pixels():
            yield BboxImage(_bounds(shape.box, inches), interpolation="nearest", origin="upper", data=shape.channels)
        case _:
            assert_never(shape)
