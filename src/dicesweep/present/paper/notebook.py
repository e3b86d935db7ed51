"""A chart as a matplotlib Figure that its caller keeps, and may add to."""

import io
import warnings

import matplotlib.figure
from matplotlib.backends.backend_agg import FigureCanvasAgg

from dicesweep.present.charts.chart import Chart
from dicesweep.present.layout.arrange import lay_out
from dicesweep.present.paper.figure import painted
from dicesweep.present.paper.save import WIDEST, styled_for

_SCREEN_DPI = 100


class Figure(matplotlib.figure.Figure):
    """A notebook shows it without pyplot, which would keep every figure alive, and show each of them twice."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # `figure_of` has said so
            self.savefig(file, format="png", dpi=min(_SCREEN_DPI, self.dpi))
        return file.getvalue()


def figure_of(chart: Chart) -> Figure:
    """Paints the chart as its file is painted, and lays a clear Axes over each panel."""
    drawing = lay_out(chart, WIDEST)
    with styled_for(drawing) as missing:
        figure = painted(drawing, Figure)
        FigureCanvasAgg(figure)
        for placed in drawing.readings:
            box, across, up = placed.panel, placed.across, placed.up
            left, bottom = box.left / drawing.width, 1 - box.bottom / drawing.height
            axes = figure.add_axes((left, bottom, box.width / drawing.width, box.height / drawing.height), zorder=1)
            axes.set(xscale="log" if across.log else "linear", yscale="log" if up.log else "linear")
            axes.set(xlim=(across.start, across.end), ylim=(up.start, up.end))
            axes.set(xlabel=across.title, ylabel=up.title)  # they are not drawn, but tell the Axes apart
            axes.set_axis_off()
    if missing:
        warnings.warn(f"This plot shows boxes for {missing[:20]}, as no font has them.", stacklevel=3)
    return figure
