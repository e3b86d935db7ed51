"""A metric over two axes, as colour."""

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap, FuncNorm, Normalize
from matplotlib.figure import Figure

from dicesweep.arrays import Array
from dicesweep.figures import strokes, style
from dicesweep.figures.metrics import scale_title, value_words
from dicesweep.figures.sheet import Panel, Sheet

_MOST_WRITTEN = 3_000
_WIDEST, _TALLEST = 13.0, 9.0  # inches, for all the panels together
_ROW_HEIGHT = 0.25
_LEAST_HEIGHT = 1.8  # room for the colour bar's title


class Heatmap:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.plot = sheet, sheet.plot
        self.names = {slot: sheet.ticks(slot) for slot in ("x", "y")}
        self.across, self.down = len(self.names["x"]), len(self.names["y"])
        values = sheet.marks.best
        self.two_sided = self.plot.show == "delta" or values.min() < 0 < values.max()
        self.in_hundreds = np.abs(values).max() >= 100  # decimals would only be clutter
        self.width, self.height = sheet.panel_size((5.2, 3.6))
        self.written = len(values) <= _MOST_WRITTEN and self.make_room_for_numbers(values)
        if not sheet.is_whole("x"):
            self.width = max(self.width, 0.2 * self.across)
        if not sheet.is_whole("y"):
            self.names["y"] = [style.wrap(name, 3.0, 9, lines=1) for name in self.names["y"]]
            self.height = max(self.height, 0.2 * self.down)

    def words(self, value: float) -> str:
        text = value_words(self.sheet, self.plot.outputs[0], value)
        if self.in_hundreds and abs(value) >= 1:
            text = f"{value:,.0f}".replace("-", "−")
        return f"+{text}" if self.two_sided and value > 0 and text[0] != "+" else text

    def make_room_for_numbers(self, values: Array) -> bool:
        longest = sorted({self.words(value) for value in values}, key=len)[-5:]
        width = self.across * (0.1 + max(style.inches(text, 8) for text in longest))
        if width * len(self.sheet.cols) > _WIDEST or self.down * _ROW_HEIGHT > _TALLEST:
            return False
        self.width = max(self.width, width)
        self.height = max(min(self.height, 0.6 * self.down), self.down * _ROW_HEIGHT, _LEAST_HEIGHT)
        return True

    def colouring(self) -> tuple[Colormap, Normalize]:
        values = self.sheet.marks.best
        low, high = float(values.min()), float(values.max())
        if not self.two_sided:
            return mpl.colormaps["viridis"], Normalize(low, high) if high > low else Normalize(
                min(0, low), max(1, high)
            )
        reach = max(-low, high) or 1.0
        if 0 < min(-low, high) < reach / 3:
            # A square-root scale, or the shorter side would be all but white.
            pair = (lambda v: np.sign(v) * np.sqrt(np.abs(v)), lambda v: np.sign(v) * v**2)
            return mpl.colormaps["RdBu"], FuncNorm(pair, -reach, reach)
        return mpl.colormaps["RdBu"], Normalize(-reach, reach)

    def draw(self) -> Figure:
        sheet = self.sheet
        colours, norm = self.colouring()
        beside = 0.5 + max(style.inches(name, 9) for name in self.names["y"][:200] + self.names["y"][-1:])
        panels = sheet.lay_out((self.width, self.height), beside)
        extra_height = max(self.draw_panel(panel, colours, norm) for panel in panels)
        sheet.size = (self.width, self.height + extra_height / len(sheet.rows))
        sheet.label_axes(sheet.axis_title("x"), sheet.axis_title("y"))
        bar = sheet.figure.colorbar(
            panels[0].axes.images[0], ax=sheet.grid, pad=0.02, aspect=8 * self.height * len(sheet.rows)
        )
        bar.ax.spines["outline"].set_visible(False)
        length = self.height * len(sheet.rows)
        bar.set_label(style.wrap(scale_title(self.plot, self.plot.outputs), length, style.SIZE, lines=4))
        style.number_scale(bar.ax.yaxis, self.plot.outputs[0].kind == "chance", self.plot.show == "delta")
        recipe = sheet.study.recipe
        caption = (
            "Values are exact."
            if recipe.solve
            else f"Not solved exactly: estimates from {recipe.trials:,} simulated trials each."
        )
        if self.plot.show == "delta":
            caption += f" Compared with: {sheet.words.baseline()}."
        return sheet.finish(False, caption, extra_width=1.25)

    def draw_panel(self, panel: Panel, colours: Colormap, norm: Normalize) -> float:
        sheet, axes, marks = self.sheet, panel.axes, panel.marks
        table = np.full((self.down, self.across), np.nan)
        table[self.places("y", marks["y"]), self.places("x", marks["x"])] = marks.best
        origin = "lower" if sheet.is_whole("y") else "upper"
        axes.imshow(table, colours, norm, aspect="auto", origin=origin, interpolation="nearest")  # type: ignore[arg-type]
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
        if self.written:
            self.write(axes, table, colours(norm(table)))
        strokes.thinned_ticks(axes.yaxis, self.names["y"], self.height, upright=True)
        if not sheet.is_whole("x"):
            return strokes.named_ticks(axes, self.names["x"], self.width)
        strokes.thinned_ticks(axes.xaxis, self.names["x"], self.width * (1 if self.written else 0.6))
        return 0.0

    def places(self, slot: str, levels: Array) -> Array:
        order = np.array(self.sheet.levels(slot))
        return order.argsort()[np.sort(order).searchsorted(levels)]

    def write(self, axes: Axes, table: Array, colours: Array) -> None:
        is_dark = colours[..., :3] @ [0.299, 0.587, 0.114] < 0.52
        for row, col in zip(*(~np.isnan(table)).nonzero(), strict=True):
            ink = "white" if is_dark[row, col] else style.INK
            axes.text(
                col, row, self.words(table[row, col]), ha="center", va="center", size=8, color=ink, in_layout=False
            )
        if self.two_sided:  # a line where the sign changes: it is the answer, and it survives printing in grey
            above, known = table > 0, ~np.isnan(table)
            walls = zip(*((above[:, 1:] != above[:, :-1]) & known[:, 1:] & known[:, :-1]).nonzero(), strict=True)
            floors = zip(*((above[1:] != above[:-1]) & known[1:] & known[:-1]).nonzero(), strict=True)
            edges = [[(c + 0.5, r - 0.5), (c + 0.5, r + 0.5)] for r, c in walls]
            edges += [[(c - 0.5, r + 0.5), (c + 0.5, r + 0.5)] for r, c in floors]
            axes.add_collection(
                LineCollection(edges, color=style.INK, linewidth=1.6, capstyle="projecting"), autolim=False
            )
