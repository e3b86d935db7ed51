"""Writes a drawing as SVG that stands in a page. Its text stays text, and its colours can follow a dark theme."""

import base64
import io
from itertools import groupby
from typing import assert_never
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from markupsafe import Markup
from PIL import Image

from dicesweep.common.arrays import Array
from dicesweep.present.charts import colours
from dicesweep.present.layout import drawing as shapes
from dicesweep.present.layout.drawing import Box, Drawing, DrawnShape, Lettering

UNITS = 100  # to the inch
_POINT = UNITS / 72


def as_svg(drawing: Drawing, lighten: bool) -> Markup:
    """Shows only the drawing's body, as the page has headings of its own. They are there for a copy that is saved.

    With `lighten`, dark lines and bars are lightened on a dark page.
    """
    whole = Box(0, 0, drawing.width, drawing.height)
    root = Element(
        "svg",
        {
            "viewBox": _view(drawing.body),
            "data-whole": _view(whole),
            "style": f"--inches: {drawing.body.width:.2f}",
            "font-family": "system-ui, Segoe UI, Roboto, sans-serif",
            "stroke-linejoin": "round",
        },
    )
    writer = _SvgWriter(lighten)
    writer.write(SubElement(root, "g", {"class": "saved"}), [shapes.rectangle(whole, colours.WHITE), *drawing.headings])
    writer.write(root, drawing.shapes)
    return Markup(tostring(root, encoding="unicode"))


def _number(inches: float) -> str:
    return f"{round(float(inches) * UNITS, 1):g}"


def _view(box: Box) -> str:
    return " ".join(map(_number, box))


def _sides(box: Box) -> dict[str, str]:
    return dict(zip(("x", "y", "width", "height"), map(_number, box), strict=True))


def _path(x: Array, y: Array) -> str:
    """Each point after a gap starts a new line."""
    known = ~np.isnan(x + y)
    starts = ~np.append(False, known[:-1])
    across, down = ((places[known] * UNITS).round(1).tolist() for places in (x, y))
    return "".join(map("{}{:g} {:g}".format, np.where(starts[known], "M", "L").tolist(), across, down))


def _picture(pixels: shapes.Pixels) -> str:
    """It is resized here, since browsers blur a small picture in print, and refuse a very long one."""
    size = max(1, round(pixels.box.width * UNITS)), max(1, round(pixels.box.height * UNITS))
    file = io.BytesIO()
    Image.fromarray(pixels.channels).resize(size, Image.Resampling.NEAREST).save(file, "png")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


class _SvgWriter:
    def __init__(self, lighten: bool) -> None:
        self.lighten = lighten

    def paint(self, **parts: str) -> dict[str, str]:
        """Gives the attributes for a `fill` and a `stroke`. The style sheet swaps them for `--fill` and `--stroke`."""
        dark = {part: colours.in_the_dark(colour, self.lighten) for part, colour in parts.items()}
        style = ";".join(f"--{part}:{colour}" for part, colour in dark.items() if colour != parts[part])
        return {"fill": "none", **parts} | ({"style": style} if style else {})

    def write(self, parent: Element, drawn: list[DrawnShape]) -> None:
        for style, group in groupby(drawn, self.text_style):
            home = SubElement(parent, "g", style) if style else parent
            for shape in group:
                self.shape(home, shape)

    def text_style(self, shape: DrawnShape) -> dict[str, str]:
        if not isinstance(shape, Lettering):
            return {}
        style = self.paint(fill=shape.colour) | {"font-size": f"{shape.size * _POINT:.1f}", "text-anchor": shape.along}
        return style | ({"font-weight": "600"} if shape.bold else {})

    def shape(self, parent: Element, shape: DrawnShape) -> None:
        if within := getattr(shape, "within", None):  # an inner <svg> cuts off what lies outside it
            parent = SubElement(parent, "svg", _sides(within), viewBox=_view(within))
        match shape:
            case Lettering():
                for x, y, line in shape.lines():
                    text = SubElement(parent, "text", x=_number(x), y=_number(y))
                    text.text = line
                    if shape.turned:
                        text.set("transform", f"rotate(-90 {_number(x)} {_number(y)})")
            case shapes.Stroke():
                style = self.paint(stroke=shape.colour) | {"stroke-width": f"{shape.width * _POINT:.1f}"}
                if shape.dashed:
                    style["stroke-dasharray"] = " ".join(f"{length * _POINT:.1f}" for length in shapes.DASHES)
                SubElement(parent, "path", style, d=_path(shape.x, shape.y))
            case shapes.Circles():
                style = self.paint(fill=shape.fill, stroke=shape.colour) | {"stroke-width": f"{_POINT:.1f}"}
                group, radius = SubElement(parent, "g", style), f"{shape.diameter / 2 * _POINT:.1f}"
                for x, y in zip(shape.x.tolist(), shape.y.tolist(), strict=True):
                    SubElement(group, "circle", cx=_number(x), cy=_number(y), r=radius)
            case shapes.Polygons():
                group = SubElement(parent, "g", self.paint(fill=shape.colour), opacity=f"{shape.opacity:g}")
                for outline in shape.outlines:
                    SubElement(group, "path", d=_path(*outline.T) + "Z")
            case shapes.Pixels():
                SubElement(parent, "image", _sides(shape.box), href=_picture(shape), preserveAspectRatio="none")
            case _:
                assert_never(shape)
