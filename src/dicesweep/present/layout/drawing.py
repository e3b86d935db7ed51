"""A finished drawing: five kinds of shape, each in its place. Lengths are in inches, from the top left corner."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.present.charts import colours
from dicesweep.present.charts.scales import Scale
from dicesweep.present.layout import lettering

DASHES = (6.0, 3.75)  # points of ink, then of gap
Places = Array | Sequence[float] | float
Anchor = Literal["start", "middle", "end"]
_SHARES = {"start": 0.0, "middle": 0.5, "end": 1.0}
_BASELINE = 0.78  # how far down its line a letter stands


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def padded(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.width + 2 * by, self.height + 2 * by)


class Lettering(NamedTuple):
    """A text of one or more lines. `along` and `down` say which part of it lies at its place, as it is read."""

    x: float
    y: float
    text: str
    size: float  # in points
    colour: str = colours.INK
    along: Anchor = "start"
    down: Anchor = "start"
    bold: bool = False
    turned: bool = False  # it reads upwards

    def lines(self) -> Iterator[tuple[float, float, str]]:
        """Yields the place of each line's baseline, with its text."""
        pitch, lines = lettering.height("x", self.size), self.text.splitlines()
        for index, line in enumerate(lines):
            offset = (index + _BASELINE - len(lines) * _SHARES[self.down]) * pitch
            yield (self.x + offset, self.y, line) if self.turned else (self.x, self.y + offset, line)

    def box(self) -> Box:
        length, depth = lettering.inches(self.text, self.size, self.bold), lettering.height(self.text, self.size)
        before, above = length * _SHARES[self.along], depth * _SHARES[self.down]
        if self.turned:
            return Box(self.x - above, self.y + before - length, depth, length)
        return Box(self.x - before, self.y - above, length, depth)


class Stroke(NamedTuple):
    """A line through these points. A NaN lifts the pen."""

    x: Array
    y: Array
    colour: str
    width: float  # in points
    dashed: bool = False
    within: Box | None = None  # what lies outside this is cut off


class Circles(NamedTuple):
    x: Array
    y: Array
    colour: str
    diameter: float  # in points
    fill: str


class Polygons(NamedTuple):
    outlines: Sequence[Array]  # each has a row for each corner: its x and y
    colour: str
    opacity: float = 1.0
    within: Box | None = None


class Pixels(NamedTuple):
    """A picture that is stretched over a box."""

    box: Box
    channels: Array  # by row from the top, then by column: red, green, blue and opacity


DrawnShape = Lettering | Stroke | Circles | Polygons | Pixels


class PlacedReadings(NamedTuple):
    """Where one panel lies, and its readings."""

    panel: Box
    across: Scale
    up: Scale
    numbers: Array  # which they are, counting through all of the chart's panels
    x: Array
    y: Array


@dataclass
class Drawing:
    width: float = 0.0
    height: float = 0.0
    body: Box = field(default=Box(0, 0, 0, 0))  # all but the margins and the `headings`
    headings: list[Lettering] = field(default_factory=list)  # the title, the subtitle and the caption
    below: list[DrawnShape] = field(default_factory=list)
    above: list[DrawnShape] = field(default_factory=list)  # words, which no line may cross
    readings: list[PlacedReadings] = field(default_factory=list)
    sideways: bool = False  # its bars lie down

    @property
    def shapes(self) -> list[DrawnShape]:
        """Gives the body's shapes, in the order in which they are painted."""
        return [*self.below, *self.above]

    def add(self, shape: DrawnShape) -> None:
        self.below.append(shape)

    def write(self, words: Lettering, backing: str = "") -> None:
        """Adds a text, on a patch of the `backing` colour if one is given."""
        if words.text:
            self.above += [rectangle(words.box(), backing), words] if backing else [words]


def rectangle(box: Box, colour: str, opacity: float = 1.0) -> Polygons:
    corners = [(box.left, box.top), (box.right, box.top), (box.right, box.bottom), (box.left, box.bottom)]
    return Polygons([np.array(corners)], colour, opacity)


def straight_lines(x: Sequence[Places], y: Sequence[Places], colour: str, width: float) -> Stroke:
    """Gives separate lines, each from `x[0]`, `y[0]` to `x[1]`, `y[1]`."""
    x0, x1, y0, y1, gap = np.broadcast_arrays(*x, *y, np.nan)
    across, down = (np.column_stack([start, end, gap]).ravel() for start, end in ((x0, x1), (y0, y1)))
    return Stroke(across, down, colour, width)


def tiled(box: Box, palette: Sequence[str], shades: Array) -> Pixels:
    """`shades` has each tile's place in the palette, by row from the top and then by column. One of -1 is clear."""
    opaque = np.pad(colours.channels(palette), ((0, 0), (0, 1)), constant_values=255)
    return Pixels(box, np.pad(opaque, ((0, 1), (0, 0)))[shades])
