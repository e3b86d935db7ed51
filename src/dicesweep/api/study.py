"""One study, computed in this process."""

import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.api.frames import frame_of, with_frames_as_tables
from dicesweep.common.errors import ConfigError, unknown
from dicesweep.config.load import study_from_python
from dicesweep.config.plots.auto_plots import with_chosen_plots
from dicesweep.config.study.answers import EXPECT_COLUMN, EXPECTED, FIND_COLUMN, VERDICT_COLUMN
from dicesweep.config.study.plot import Plot
from dicesweep.config.study.study import Study
from dicesweep.results.aggregate import tables_in_memory
from dicesweep.results.answers.verdicts import HOLDS, verdicts_in
from dicesweep.results.check import Evidence, disagreement
from dicesweep.results.compute.compute import compute

if TYPE_CHECKING:
    from dicesweep.present.paper.notebook import Figure

_MOST_ROWS = 30  # of `wide`, in a notebook


class SweptStudy(NamedTuple):
    """A study with its tables, as they were before any caller could change them."""

    study: Study
    tables: Mapping[str, pa.Table]
    warnings: list[str]

    @contextmanager
    def in_a_folder(self) -> Iterator[Path]:
        """Gives the tables as files for a while, which is how the plots and the headline read them."""
        with tempfile.TemporaryDirectory(prefix="dicesweep-", ignore_cleanup_errors=True) as folder:
            for name, table in self.tables.items():
                pq.write_table(table, Path(folder, f"{name}.parquet"))
            yield Path(folder)


def computed(study: Study) -> SweptStudy:
    """Raises RuntimeError if the simulation disagrees with the exact answer."""
    evidence = Evidence()
    pieces = list(compute(study.recipe, study.grid.blocks, evidence))
    if problem := disagreement(evidence, study):
        raise RuntimeError(problem)
    tables = tables_in_memory(study, pieces)
    verdicts = verdicts_in(tables[EXPECTED].schema) if study.expectations else []
    failing = [verdict.as_text() for verdict in verdicts if verdict.verdict != HOLDS]
    return SweptStudy(study, tables, [*study.located_warnings, *evidence.warnings, *failing])


class _TwoTables(NamedTuple):
    summary: pd.DataFrame
    distribution: pd.DataFrame


class Sweep(_TwoTables):
    """A study's tables, as DataFrames. It unpacks as `summary, distribution`, and any others are had by name.

    In a notebook it shows its verdicts and answers, its first plot, and `wide`.

    >>> from dicesweep import sweep
    >>> summary, distribution = sweep({"model": "single_roll", "measure": {"total": "2d4"}})
    >>> distribution["exact"].tolist()
    [0.0625, 0.125, 0.1875, 0.25, 0.1875, 0.125, 0.0625]
    """

    _computed: SweptStudy

    @classmethod
    def _of(cls, computed: SweptStudy) -> "Sweep":
        for warning in computed.warnings:
            warnings.warn(warning, stacklevel=3)
        frames = {name: frame_of(table) for name, table in computed.tables.items()}
        swept = cls(frames.pop("summary"), frames.pop("distribution"))
        vars(swept).update(frames, _computed=computed)
        return swept

    @cached_property
    def found(self) -> pd.DataFrame:
        """The rows of `summary` that the study's finds picked. It is empty if the study has no `find`.

        >>> from dicesweep import sweep
        >>> study = {"model": "single_roll", "grid": {"dc": "1..20"}, "measure": {"hit": "d20 >= dc"}}
        >>> sweep(study | {"find": {"even": {"vary": "dc", "last": "hit >= 50%"}}}).found[["find", "dc", "exact"]]
           find  dc  exact
        0  even  11    0.5
        """
        nothing = self.summary.iloc[:0].copy()
        nothing.insert(0, FIND_COLUMN, nothing["metric"], allow_duplicates=True)
        return nothing

    @cached_property
    def expected(self) -> pd.DataFrame:
        """Each expectation's verdict in each cell. It is empty if the study has no `expect`.

        >>> from dicesweep import sweep
        >>> study = {"model": "single_roll", "grid": {"dc": [6, 11]}, "measure": {"hit": "d20 >= dc"}}
        >>> sweep(study | {"expect": {"likely": "hit >= 50%"}}).expected
           expect  dc verdict  value
        0  likely   6   holds   0.75
        1  likely  11   holds   0.50
        """
        nothing = self.summary.iloc[:0]
        names, verdicts = (nothing["metric"].rename(column) for column in (EXPECT_COLUMN, VERDICT_COLUMN))
        return pd.concat([names, nothing[self._axes], verdicts, nothing["exact"].rename("value")], axis="columns")

    @cached_property
    def joint(self) -> pd.DataFrame:
        """The chance of each pair of values, for a study that has `joint`.

        >>> from dicesweep import sweep
        >>> study = {"model": "single_roll", "let": {"p": "2d2"}, "measure": {"low": "lowest(p)", "high": "highest(p)"}}
        >>> sweep(study | {"joint": {"both": ["low", "high"]}}).joint[["first_value", "second_value", "exact"]]
           first_value  second_value  exact
        0            1             1   0.25
        1            1             2   0.50
        2            2             2   0.25
        """
        raise AttributeError("this study has no joint table. Name two measures in it: `joint: {both: [hits, ones]}`.")

    @cached_property
    def policy(self) -> pd.DataFrame:
        """The best option in every situation, for a study with `policy: true`.

        >>> from dicesweep import sweep
        >>> rules = {"let": {"first": "d4", "again": "choose(no, yes)"}, "measure": {"kept": "d4 if again else first"}}
        >>> sweep({"model": "single_roll", **rules, "maximise": "kept", "policy": True}).policy["best"].tolist()
        ['yes', 'yes', 'no', 'no']
        """
        raise AttributeError("this study has no policy table. Add `policy: true` to it.")

    @property
    def _axes(self) -> list[str]:
        columns = list(self.summary)
        return [str(name) for name in columns[: columns.index("metric")]]

    @cached_property
    def wide(self) -> pd.DataFrame:
        """A row for each cell, with its axes, and a column for each metric: exact, or else simulated.

        A metric that has the name of an axis gets `_metric` after it.

        >>> from dicesweep import sweep
        >>> measure = {"hit": "d20 >= ac", "damage": "d8 if hit else 0"}
        >>> sweep({"model": "single_roll", "grid": {"ac": [11, 16]}, "measure": measure}).wide
           ac   hit  damage
        0  11  0.50   2.250
        1  16  0.25   1.125
        """
        study, tables, _ = self._computed
        summary, axes, metrics = tables["summary"], self._axes, [metric.name for metric in study.metrics]
        if not metrics:
            return frame_of(tables["distribution"].select(axes)).drop_duplicates(ignore_index=True)
        # Each cell has a row for each metric, in the study's order.
        values = summary["exact" if study.recipe.solve else "simulated"].to_numpy().reshape(-1, len(metrics))
        cells = summary.take(np.arange(len(values)) * len(metrics)).select(axes)
        names = [f"{name}_metric" if name in axes else name for name in metrics]
        return pd.concat([frame_of(cells), pd.DataFrame(values, columns=names)], axis="columns")

    @cached_property
    def _plots(self) -> dict[str, Plot]:
        """Holds them by name. An automatic plot's file starts with the study's name, which is left off here."""
        study = self._computed.study
        plots = (with_chosen_plots(study, set()) if study.plots is None else study).plots or ()
        return {plot.stem.removeprefix(f"{study.name}_" * plot.automatic): plot for plot in plots}

    @property
    def plots(self) -> list[str]:
        """The names of the study's plots. They are chosen for it, unless it has `plots`.

        >>> from dicesweep import sweep
        >>> sweep({"model": "single_roll", "grid": {"n": "1..4"}, "measure": {"best": "highest((n)d6)"}}).plots
        ['best', 'best_distribution']
        """
        return list(self._plots)

    def plot(self, name: str | None = None) -> "Figure":
        """Draws one of the study's plots, by default the first, as a matplotlib Figure.

        The figure has an Axes over each panel, in that panel's units, for marks of your own.

        >>> from dicesweep import sweep
        >>> figure = sweep({"model": "single_roll", "grid": {"dc": "5..20"}, "measure": {"hit": "d20 >= dc"}}).plot()
        >>> line = figure.axes[0].axhline(0.65, color="red")
        >>> figure.savefig("hit.png")
        """
        from dicesweep.present.charts.describe import describe
        from dicesweep.present.paper.notebook import figure_of  # matplotlib is slow to load

        if not self._plots:
            raise ConfigError("this study has no plots. Name some under `plots`, or leave that key out.")
        named = {plot.stem: plot for plot in self._plots.values()} | self._plots
        if (plot := named.get(self.plots[0] if name is None else name)) is None:
            raise ConfigError(unknown("plot", str(name), self.plots))
        with self._computed.in_a_folder() as folder:
            return figure_of(describe(self._computed.study, plot, folder))

    def _repr_html_(self) -> str:
        from dicesweep.present.page.notebook import study_html

        with self._computed.in_a_folder() as folder:
            picture = self.plot()._repr_png_() if self._plots else b""
            rows = self.wide.to_html(max_rows=_MOST_ROWS, show_dimensions=len(self.wide) > _MOST_ROWS)
            return study_html(self._computed.study, folder, picture, rows)


def sweep(study: Mapping[str, Any], *, trials: int = 0, seed: int = 123) -> Sweep:
    """Computes one study, given as the mapping that a config would hold. A DataFrame may stand for a spreadsheet.

    Raises ConfigError for bad input, and RuntimeError if the simulation disagrees with the exact answer.
    Warns of a rule that is accepted, but probably not what was meant, and of an expectation that does not hold.

    >>> from dicesweep import sweep
    >>> study = {"model": "death_saves", "grid": {"dc": [10, 15]}, "outputs": ["survive"], "fractions": True}
    >>> sweep(study).summary[["dc", "exact", "fraction"]]
       dc     exact   fraction
    0  10  0.595125  4761/8000
    1  15  0.257625  2061/8000
    """
    return Sweep._of(computed(study_from_python(with_frames_as_tables(study), trials, seed)))
