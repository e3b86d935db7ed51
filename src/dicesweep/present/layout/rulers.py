"""The ticks and the title along one side of a panel, fitted to its length."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.present.charts import colours
from dicesweep.present.charts.scales import Scale, Tick
from dicesweep.present.layout.drawing import Box, Drawing, Lettering, straight_lines
from dicesweep.present.layout.lettering import SIZE, TICK, height, widest, wrap

_GAP = 0.08  # inches, between a panel and its ticks' text, and between that and the title
_TICK_LENGTH = 0.045
_LINE = height("x", TICK)


def names_of(scale: Scale) -> list[str]:
    return [tick.text for tick in scale.ticks[0]]


def _roomy_ticks(scale: Scale, length: float, upright: bool) -> Sequence[Tick]:
    """Picks the finest set of ticks whose texts do not touch."""

    def has_room(ticks: Sequence[Tick]) -> bool:
        room = 0.17 if upright else 0.09 + widest(tick.text for tick in ticks)
        return all(abs(b - a) * length >= room for a, b in pairwise(_shares(scale, ticks)))

    return next(filter(has_room, scale.ticks), scale.ticks[-1][:1])


def _shares(scale: Scale, ticks: Sequence[Tick]) -> Array:
    return scale.share(np.array([tick.at for tick in ticks]))


class BottomRuler:
    def __init__(self, scale: Scale, length: float) -> None:
        self.scale, self.turned = scale, False
        self.title = wrap(scale.title, max(length, 1.4), SIZE, lines=3)
        self.ticks = self._named_ticks(length) if scale.named else _roomy_ticks(scale, length, upright=False)
        texts = [tick.text for tick in self.ticks]
        self.text_depth = widest(texts) if self.turned else max((height(text, TICK) for text in texts), default=0)
        self.depth = _GAP + self.text_depth + (_GAP / 2 + height(self.title, SIZE) if self.title else 0)

    def _named_ticks(self, length: float) -> list[Tick]:
        """Names are wrapped if that fits, or else turned on end. If even those would touch, some are left out."""
        pitch = length / abs(self.scale.end - self.scale.start)
        self.turned = widest(word for name in names_of(self.scale) for word in name.split()) > pitch - 0.06
        width, lines, stride = (2.2, 1, math.ceil(_LINE / pitch)) if self.turned else (pitch - 0.06, 6, 1)
        return [Tick(at, wrap(name, width, TICK, lines=lines)) for at, name in self.scale.ticks[0][::stride]]

    def places(self, box: Box) -> Array:
        return box.left + box.width * _shares(self.scale, self.ticks)

    def draw_line(self, drawing: Drawing, box: Box) -> None:
        x = self.places(box)
        drawing.add(straight_lines((box.left, box.right), (box.bottom, box.bottom), colours.AXIS, 0.8))
        drawing.add(straight_lines((x, x), (box.bottom, box.bottom + _TICK_LENGTH), colours.AXIS, 0.8))

    def draw_words(self, drawing: Drawing, box: Box) -> None:
        colour, top = colours.INK if self.scale.named else colours.MUTED, box.bottom + _GAP
        for x, tick in zip(self.places(box), self.ticks, strict=True):
            words = Lettering(x, top, tick.text, TICK, colour, "middle")
            drawing.write(words._replace(along="end", down="middle", turned=True) if self.turned else words)
        below = top + self.text_depth + _GAP / 2
        drawing.write(Lettering(box.left + box.width / 2, below, self.title, SIZE, along="middle"))


class SideRuler:
    def __init__(self, scale: Scale, length: float, name_width: float) -> None:
        """Names are wrapped to `name_width`, on as many lines as there is room for."""
        self.scale = scale
        self.title = wrap(scale.title, max(length, 1.4), SIZE, lines=4)
        if scale.named:
            lines = max(1, int(length / abs(scale.end - scale.start) / _LINE))
            names = [Tick(at, wrap(name, name_width, TICK, lines=lines)) for at, name in scale.ticks[0]]
        self.ticks = names if scale.named else _roomy_ticks(scale, length, upright=True)
        self.text_depth = widest(tick.text for tick in self.ticks)
        self.depth = _GAP + self.text_depth + (_GAP + height(self.title, SIZE) if self.title else 0)

    def places(self, box: Box) -> Array:
        return box.bottom - box.height * _shares(self.scale, self.ticks)

    def draw_words(self, drawing: Drawing, box: Box) -> None:
        colour = colours.INK if self.scale.named else colours.MUTED
        for y, tick in zip(self.places(box), self.ticks, strict=True):
            drawing.write(Lettering(box.left - _GAP, y, tick.text, TICK, colour, "end", "middle"))
        x, middle = box.left - 2 * _GAP - self.text_depth, box.top + box.height / 2
        drawing.write(Lettering(x, middle, self.title, SIZE, along="middle", down="end", turned=True))
