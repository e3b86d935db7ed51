"""From a plot spec to files."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dicesweep.config.study.plot import Plot
from dicesweep.config.study.study import Study
from dicesweep.present.charts import marks
from dicesweep.present.charts.chart import Chart
from dicesweep.present.charts.describe import describe
from dicesweep.present.layout.arrange import on_paper
from dicesweep.present.paper.style import use_style

# With no date in them, two runs give the same bytes.
_METADATA: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def _texts(chart: Chart) -> Iterator[str]:
    """All that may hold a user's own words."""
    yield from (chart.title, chart.subtitle, chart.caption, chart.colour_bar.scale.title if chart.colour_bar else "")
    yield from (swatch.label for swatch in chart.legend)
    for panel in chart.panels:
        yield from (panel.title, panel.x.title, panel.y.title, *(swatch.label for swatch in panel.legend))
        yield from (tick.text for scale in (panel.x, panel.y) for tick in scale.ticks[0])
        yield from (mark.label for mark in panel.marks if isinstance(mark, marks.Level))
        yield from (label for mark in panel.marks if isinstance(mark, marks.Spots) for label in mark.labels)


@contextmanager
def styled(chart: Chart) -> Iterator[str]:
    """Draw in the house style. Gives the characters of the chart's text that no installed font has."""
    missing = use_style(_texts(chart))
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # said once, by the caller, in place of once a letter
        yield missing


def save_plot(study: Study, plot: Plot, tables: Path, paths: Mapping[str, Path]) -> list[str]:
    """Save the plot in each format of `paths`. Returns any warnings."""
    chart = describe(study, plot, tables)
    with styled(chart) as missing:
        figure = on_paper(chart)
        for file_format, path in paths.items():
            figure.savefig(path, format=file_format, dpi="figure", metadata=_METADATA[file_format])
    if not missing:
        return []
    fix = "Install one that does, such as Noto, then delete the plot and run again."
    return [f"The plot {plot.stem} shows boxes for {missing[:20]}, as no font has them. {fix}"]
