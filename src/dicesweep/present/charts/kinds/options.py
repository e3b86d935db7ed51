"""Which option is picked, over two axes, as coloured tiles."""

from collections.abc import Mapping

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.present.charts import marks
from dicesweep.present.charts.chart import Chart, Panel, Swatch
from dicesweep.present.charts.kinds.tiles import TileGrid
from dicesweep.present.charts.points import Points
from dicesweep.present.charts.slots import Facet, Slots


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
