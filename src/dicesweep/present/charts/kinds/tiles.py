"""Grids of tiles: where each point's tile lies, and charts in which a tile's colour is the option that is picked."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.present.charts import marks
from dicesweep.present.charts.chart import Chart, Panel, Reading, Swatch
from dicesweep.present.charts.points import Points
from dicesweep.present.charts.slots import Facet, Slots

_MOST_WRITTEN = 3_000


class TileGrid:
    """Places points on tiles, along the slots `x` and `down`."""

    def __init__(self, slots: Slots, down: str = "y") -> None:
        self.slots, self.down = slots, down
        self.x, self.columns = slots.axis("x", margin=0.5)
        self.y, self.rows = slots.axis(down, margin=0.5)
        self.shape = (int(self.rows.max()) + 1, int(self.columns.max()) + 1)
        self.is_written = len(slots.points) <= _MOST_WRITTEN  # each tile has its value on it
        if self.y.named:  # names read from the top down
            self.y = replace(self.y, start=self.y.end, end=self.y.start)

    def places(self, points: Points) -> tuple[Array, Array]:
        """The row and the column of each."""
        rows, columns = (points.columns.get(slot, np.zeros(len(points), int)) for slot in (self.down, "x"))
        return self.rows[rows].astype(int), self.columns[columns].astype(int)

    def table(self, points: Points, values: Array | list[str], blank: object) -> Array:
        table = np.full(self.shape, blank, object if isinstance(blank, str) else None)
        table[self.places(points)] = values
        return table

    def readings(self, facet: Facet, values: list[str]) -> list[Reading]:
        used = [slot for slot in ("x", self.down) if slot in facet.points.columns]
        phrases = [[self.slots.phrase(slot, at, facet.settings) for at in facet.points[slot]] for slot in used]
        cases = [", ".join(parts[index] for parts in phrases) for index in range(len(values))]
        rows, columns = self.places(facet.points)
        return list(map(Reading, columns.tolist(), rows.tolist(), cases, values))


class OptionTiles:
    def __init__(self, slots: Slots, down: str, palette: Mapping[str, str], picks: Array) -> None:
        """`picks` has each point's option, and `palette` each option's colour."""
        slots.points = Points({**slots.points.columns, "pick": picks})
        self.slots, self.palette, self.grid = slots, palette, TileGrid(slots, down)
        self.legend = [Swatch(option, colour, "box") for option, colour in palette.items()]
        if len(self.legend) > limits.COLOURS:  # nobody could match so many; the tiles say which is which
            self.legend = []

    def describe(self, caption: str) -> Chart:
        return self.slots.chart("tiles", self.slots.panels(self.panel), caption, legend=self.legend)

    def panel(self, facet: Facet) -> Panel:
        grid, points, picks = self.grid, facet.points, facet.points["pick"].tolist()
        shade_of = {option: shade for shade, option in enumerate(self.palette)}
        shades = grid.table(points, np.array([shade_of[pick] for pick in picks]), -1)
        labels = grid.table(points, picks, "").tolist() if grid.is_written else []
        readings = grid.readings(facet, picks) if self.slots.is_worded else []
        tiles = marks.Tiles(list(self.palette.values()), shades, labels, parted=bool(labels))
        return Panel(facet.title, grid.x, grid.y, [tiles], readings, self.legend)
