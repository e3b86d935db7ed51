"""Draws a config's plots, and checks that no text is cut off or lies on another."""

from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from dicesweep.config.load import load_config
from dicesweep.present.charts.chart import Chart
from dicesweep.present.charts.describe import describe
from dicesweep.present.layout.arrange import lay_out
from dicesweep.present.layout.drawing import Lettering
from dicesweep.present.page.figures import WIDTHS
from dicesweep.present.paper.save import WIDEST, on_paper
from support import tables_of, write_config


class Drawn(NamedTuple):
    chart: Chart
    texts: set[str]


def letterings(drawing):
    return [shape for shape in [*drawing.shapes, *drawing.headings] if isinstance(shape, Lettering) and shape.text]


def texts_at(chart, width):
    return {" ".join(words.text.split()) for words in letterings(lay_out(chart, width))}


def check_boxes(texts, boxes, page, slack, where):
    """A box is a row of its least x, least y, most x and most y."""
    boxes = np.array(boxes)
    is_cut = (boxes[:, :2] < -slack).any(axis=1) | (boxes[:, 2:] > np.add(page, slack)).any(axis=1)
    assert [texts[row] for row in is_cut.nonzero()[0]] == [], where
    starts_before_end = (boxes[:, None, :2] + slack < boxes[None, :, 2:] - slack).all(axis=2)
    pairs = np.argwhere(np.triu(starts_before_end & starts_before_end.T, 1))
    assert [(texts[one], texts[other]) for one, other in pairs] == [], where


def check_chart(chart, stem):
    """The file is measured by matplotlib, as it draws it. The page's drawings must also fit their widths."""
    with on_paper(chart) as (figure, _):
        renderer = FigureCanvasAgg(figure).get_renderer()
        texts = [text for text in figure.artists if isinstance(text, Text)]
        boxes = [text.get_window_extent(renderer).extents for text in texts]
    check_boxes([text.get_text() for text in texts], boxes, figure.bbox.size, 1, stem)
    for width in WIDTHS.values():
        drawing = lay_out(chart, width)
        assert drawing.body.width <= width + 1e-6, (stem, width)
        texts = letterings(drawing)
        boxes = [(box.left, box.top, box.right, box.bottom) for box in map(Lettering.box, texts)]
        check_boxes([words.text for words in texts], boxes, (drawing.width, drawing.height), 0.015, (stem, width))


def check_figures(config, results):
    """Returns each plot's chart and the texts of its file, by stem."""
    figures = {}
    for study in load_config(config).studies:
        for plot in study.plots:
            chart = describe(study, plot, results / "tables" / study.name)
            check_chart(chart, plot.stem)
            figures[plot.stem] = Drawn(chart, texts_at(chart, WIDEST))
    return figures


def figures_of(text, folder):
    config = write_config(folder, text)
    tables_of(config, folder / "out")
    return check_figures(config, folder / "out")


def marks_in(chart, kind, panel=0):
    return [mark for mark in chart.panels[panel].marks if isinstance(mark, kind)]
