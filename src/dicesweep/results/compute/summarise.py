"""Turns what was solved and tallied into the rows of the two tables, and checks the one against the other."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.results import statistics
from dicesweep.results.check import Evidence
from dicesweep.results.compute import rows
from dicesweep.results.compute.rows import Results
from dicesweep.results.tables import layout


class Piece(NamedTuple):
    """The rows of some cells, in order. Their `cell` column counts through the blocks' positions, from 0."""

    summary: pa.Table
    distribution: pa.Table

    def beside(self, other: "Piece") -> "Piece":
        """Adds another piece's rows for the same cells, after each cell's own."""
        return Piece(*(layout.by_cell(pa.concat_tables(pair)) for pair in zip(self, other, strict=True)))


def summarise(results: Sequence[Results], baselines: Mapping[str, Array], numbers: Array, evidence: Evidence) -> Piece:
    """`numbers` has what the `cell` column holds for each cell. The check's findings are added to `evidence`."""
    found = Evidence(warnings=[warning for result in results for warning in _warnings(result)])
    piece = Piece(_summary(results, baselines, numbers), _distribution(results, numbers, found))
    if found.worst:
        found.worst = found.worst._replace(cell=int(numbers[found.worst.cell]))
    evidence.add(found)
    return piece


def _warnings(result: Results) -> Iterator[str]:
    name, exact = result.output.name, result.exact
    if exact and exact.beyond is not None and exact.beyond.any():
        yield (
            f"The distribution of {name} stops early, at {limits.TABULATED_ROUNDS:,} rounds or a minute's work, "
            "with some chance still to come. The metrics are complete."
        )
    if not result.output.conditional:
        return
    if exact and not exact.sizes.all():
        yield f"{name} is left empty wherever its condition cannot happen, or is too rare to work out."
    if not exact and result.counts and not result.counts.sizes.all():
        yield f"{name} is left empty wherever no trial met its condition."


def _summary(results: Sequence[Results], baselines: Mapping[str, Array], numbers: Array) -> pa.Table:
    parts = {}
    for result in (result for result in results if result.output.is_metric):
        columns = parts[result.output.name] = rows.summary_rows(result)
        columns["cell"] = np.arange(len(next(iter(columns.values()))))
        if (baseline := baselines.get(result.output.name)) is not None:
            columns |= {"baseline": baseline, "delta": statistics.difference(columns["exact"], baseline)}
    return layout.interleave(parts, layout.SUMMARY, numbers)


def _distribution(results: Sequence[Results], numbers: Array, evidence: Evidence) -> pa.Table:
    parts = {}
    for result in results:
        if result.output.is_variable or result.output.members:
            parts[result.output.name] = rows.distribution_rows(result, evidence)
        elif result.exact and result.counts and result.output.kind == "mean" and not len(result.exact.values):
            exact, simulated = map(statistics.mean_and_sd, (result.exact, result.counts))
            evidence.test_means(result.output.name, exact, simulated, result.trials)
        elif result.exact and result.counts:
            rows.distribution_rows(result._replace(fractions=None), evidence)  # for the check alone
    return layout.interleave(parts, layout.DISTRIBUTION, numbers)
