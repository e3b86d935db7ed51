"""The ticks and the title along one side of a panel, fitted to its length."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from dicesweep.present.charts import colours
from dicesweep.present.charts.scales import Scale, Tick
from dicesweep.present.layout import lettering
from dicesweep.present.layout.pen import Box, Pen

_GAP = 0.09  # inches, between a panel and its ticks' text, and between that and the title
_TICK = 0.045
_WIDEST_NAME = 3.2


def widest(texts: Sequence[str], size: float = lettering.TICK) -> float:
    return max((lettering.inches(text, size) for text in texts), default=0.0)


def names_of(scale: Scale) -> list[str]:
    return [tick.text for tick in scale.ticks[0]]


def beside_bars(name: str, lines: int = 2) -> str:
    return lettering.wrap(name, _WIDEST_NAME, lettering.TICK, lines=lines)


def _roomy_ticks(scale: Scale, length: float, upright: bool) -> Sequence[Tick]:
    def has_room(ticks: Sequence[Tick]) -> bool:
        room = 0.17 if upright else 0.09 + widest([tick.text for tick in ticks])
        return all(abs(b - a) * length >= room for a, b in pairwise(scale.share(np.array([t.at for t in ticks]))))

    return next(filter(has_room, scale.ticks), scale.ticks[-1][:1])


class BottomRuler:
    def __init__(self, scale: Scale, length: float) -> None:
        self.scale, self.turned = scale, False
        self.title = lettering.wrap(scale.title, length, lettering.SIZE, lines=2)
        self.ticks = self._named_ticks(length) if scale.named else _roomy_ticks(scale, length, upright=False)
        texts = [tick.text for tick in self.ticks]
        self.text_depth = (
            widest(texts) if self.turned else max((lettering.height(t, lettering.TICK) for t in texts), default=0)
        )
        self.depth = (
            _GAP + self.text_depth + (_GAP / 2 + lettering.height(self.title, lettering.SIZE) if self.title else 0)
        )

    def _named_ticks(self, length: float) -> list[Tick]:
        """Wrapped if that fits, else turned on end."""
        names = names_of(self.scale)
        room = length / abs(self.scale.end - self.scale.start) - 0.06
        self.turned = widest([word for name in names for word in name.split()]) > room
        width, lines = (2.2, 1) if self.turned else (room, 6)
        return [Tick(at, lettering.wrap(name, width, lettering.TICK, lines=lines)) for at, name in self.scale.ticks[0]]

    def places(self, box: Box) -> list[float]:
        return [box.left + box.width * float(self.scale.share(tick.at)) for tick in self.ticks]

    def draw_line(self, pen: Pen, box: Box) -> None:
        x = self.places(box)
        pen.line([box.left, box.right], [box.bottom] * 2, colours.AXIS, 0.8, zorder=2.5)
        pen.strokes((x, x), (box.bottom, box.bottom - _TICK), colours.AXIS, 0.8)

    def draw_words(self, pen: Pen, box: Box) -> None:
        colour, turn = colours.INK if self.scale.named else colours.MUTED, 90 if self.turned else 0
        for x, tick in zip(self.places(box), self.ticks, strict=True):
            pen.text(x, box.bottom - _GAP, tick.text, lettering.TICK, colour, ha="center", va="top", rotation=turn)
        below = box.bottom - 1.5 * _GAP - self.text_depth
        pen.text(box.left + box.width / 2, below, self.title, lettering.SIZE, ha="center", va="top")


class SideRuler:
    def __init__(self, scale: Scale, length: float) -> None:
        self.scale = scale
        self.title = lettering.wrap(scale.title, max(length, 1.4), lettering.SIZE, lines=4)
        if scale.named:
            lines = 2 if length / len(scale.ticks[0]) > 0.36 else 1
            self.ticks: Sequence[Tick] = [Tick(at, beside_bars(name, lines)) for at, name in scale.ticks[0]]
        else:
            self.ticks = _roomy_ticks(scale, length, upright=True)
        self.text_depth = widest([tick.text for tick in self.ticks])
        self.depth = _GAP + self.text_depth + (_GAP + lettering.height(self.title, lettering.SIZE) if self.title else 0)

    def places(self, box: Box) -> list[float]:
        return [box.bottom + box.height * float(self.scale.share(tick.at)) for tick in self.ticks]

    def draw_words(self, pen: Pen, box: Box, on_right: bool = False) -> None:
        edge, outwards, align = (box.right, 1, "left") if on_right else (box.left, -1, "right")
        colour = colours.INK if self.scale.named else colours.MUTED
        for y, tick in zip(self.places(box), self.ticks, strict=True):
            pen.text(edge + outwards * _GAP, y, tick.text, lettering.TICK, colour, ha=align, va="center")
        x, middle = edge + outwards * (2 * _GAP + self.text_depth), box.bottom + box.height / 2
        pen.text(x, middle, self.title, lettering.SIZE, ha=align, va="center", rotation=90, multialignment="center")
