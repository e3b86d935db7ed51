"""From a plot's spec to its files."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from dicesweep.config.study.plot import Plot
from dicesweep.config.study.study import Study
from dicesweep.present.charts.chart import Chart
from dicesweep.present.charts.describe import describe
from dicesweep.present.layout.arrange import lay_out
from dicesweep.present.layout.drawing import Drawing, Lettering
from dicesweep.present.paper.figure import painted
from dicesweep.present.paper.style import house_style

WIDEST = 15.0  # inches
# With no date in them, two runs give the same bytes. The results folder also knows its own files by these gaps.
_OPTIONS: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 2}},  # flat colours need no more
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


@contextmanager
def styled_for(drawing: Drawing) -> Iterator[str]:
    """Gives those of a drawing's characters that no installed font has.

    Within the block, matplotlib has the house style. Afterwards the caller's own settings are back.
    """
    texts = [shape.text for shape in [*drawing.shapes, *drawing.headings] if isinstance(shape, Lettering)]
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    with house_style(texts) as missing, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # said once, by the caller, in place of once a letter
        yield missing


@contextmanager
def on_paper(chart: Chart) -> Iterator[tuple[Figure, str]]:
    """Gives the chart's figure, to be saved within the block, and the characters that no font has."""
    drawing = lay_out(chart, WIDEST)
    with styled_for(drawing) as missing:
        yield painted(drawing, Figure), missing


def save_plot(study: Study, plot: Plot, tables: Path, paths: Mapping[str, Path]) -> list[str]:
    """Saves the plot in each format of `paths`. Returns any warnings."""
    with on_paper(describe(study, plot, tables)) as (figure, missing):
        for file_format, path in paths.items():
            figure.savefig(path, format=file_format, dpi="figure", **_OPTIONS[file_format])
    if not missing:
        return []
    fix = "Install one that does, such as Noto, then delete the plot and run again."
    return [f"The plot {plot.stem} shows boxes for {missing[:20]}, as no font has them. {fix}"]
