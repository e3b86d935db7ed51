"""Picks each find's winner among the cells that agree in all the other axes, and gives the table of winners."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.common.arrays import Array, unroll
from dicesweep.config.grid.grid import Grid
from dicesweep.config.study.answers import FIND_COLUMN, Find
from dicesweep.config.study.study import Study
from dicesweep.results.formulas.spread import ROUNDING

MOST_VERDICTS = 200  # per find: no one reads more sentences, and the table has every answer
_MOST_TIES_NAMED = 3
_ROWS_AT_ONCE = 250_000
_NONE = -1


class Scores(NamedTuple):
    """A find's criterion and any target, by position in the grid."""

    values: Array
    targets: Array | None
    margins: Array | None = None  # half the width of a simulated metric's 95% interval


class Verdict(NamedTuple):
    """All that a sentence needs to know of one answer. Cells are given by their positions in the grid."""

    cell: int  # the winner or, if there is none, the first that was tried
    is_found: bool
    value: float = 0.0  # of the criterion
    ties: int = 0
    tied: Sequence[int] = ()  # the first few
    edges: Sequence[str] = ()  # the varied axes on which a better answer may lie beyond those tried
    exception: int | None = None  # a cell that fails the test after the first to pass, or before the last
    margin: float | None = None  # of the value, where it is a simulated metric


class Search:
    """One find over the whole grid. Its arrays run over the distinct cells, in the grid's order."""

    def __init__(self, find: Find, grid: Grid, scores: Scores) -> None:
        self.find, self.grid, self.margins = find, grid, scores.margins
        self.positions = np.arange(grid.size_with_repeats) if grid.is_first is None else grid.is_first.nonzero()[0]
        self.values = scores.values[self.positions]
        self.targets = None if scores.targets is None else scores.targets[self.positions]
        others = [name for name in grid.columns if name not in find.vary]
        _, firsts, kinds = np.unique(grid.keys(others, self.positions), return_index=True, return_inverse=True)
        self.groups, self.firsts = firsts.argsort().argsort()[kinds], np.sort(firsts)  # in order of first appearance
        self.qualifies = np.abs(self.values) > 0 if find.is_by_test else self._are_best()
        self.winners = self._winners()

    def _are_best(self) -> Array:
        if self.targets is not None:
            losses, sizes = np.abs(self.values - self.targets), np.maximum(np.abs(self.values), np.abs(self.targets))
        else:
            losses, sizes = -self.values if self.find.way == "highest" else self.values, np.abs(self.values)
        least = np.full(len(self.firsts), np.inf)
        np.minimum.at(least, self.groups, np.where(np.isnan(losses), np.inf, losses))
        return losses <= least[self.groups] + ROUNDING * sizes

    def _winners(self) -> Array:
        cells = self.qualifies.nonzero()[0]
        if self.find.way == "last":
            cells = cells[::-1]
        groups, places = np.unique(self.groups[cells], return_index=True)
        winners = np.full(len(self.firsts), _NONE)
        winners[groups] = cells[places]
        return winners

    def verdicts(self) -> list[Verdict]:
        """For the first groups."""
        cells = (self.groups < MOST_VERDICTS).nonzero()[0]
        cells = cells[self.groups[cells].argsort(kind="stable")]
        members = np.split(cells, np.bincount(self.groups[cells]).cumsum()[:-1])
        return [self._verdict(int(winner), tried) for winner, tried in zip(self.winners, members, strict=False)]

    def _verdict(self, winner: int, tried: Array) -> Verdict:
        if winner == _NONE:
            return Verdict(int(self.positions[tried[0]]), False)
        edges = [name for name in self.find.vary if self._is_at_edge(name, winner, tried)]
        verdict = Verdict(int(self.positions[winner]), True, float(self.values[winner]), edges=edges)
        if self.margins is not None and not np.isnan(self.margins[verdict.cell]):
            verdict = verdict._replace(margin=float(self.margins[verdict.cell]))
        if not self.find.is_by_test:
            tied = self.positions[tried[self.qualifies[tried] & (tried != winner)]]
            return verdict._replace(ties=len(tied), tied=tied[:_MOST_TIES_NAMED].tolist())
        beyond = tried[tried > winner] if self.find.way == "first" else tried[tried < winner][::-1]
        failing = self.positions[beyond[~self.qualifies[beyond]]]
        is_threshold = len(self.find.vary) == 1 and self.grid.is_whole(self.find.vary[0])
        return verdict._replace(exception=int(failing[0])) if is_threshold and len(failing) else verdict

    def _is_at_edge(self, name: str, winner: int, tried: Array) -> bool:
        if not self.grid.is_whole(name):
            return False
        shown = self.grid.columns[name].shown
        levels, kinds = np.unique(self.grid.codes(name, self.positions[tried]), return_inverse=True)
        numbers = np.array([shown[level] for level in levels.tolist()], float)[kinds]
        own = numbers[tried.searchsorted(winner)]
        if np.isin(numbers, (0, 1)).all() or (numbers == own).all():  # a switch, or a single value, is no range
            return False
        if self.find.is_by_test and own != numbers[0 if self.find.way == "first" else -1]:
            return False  # only on the side from which the search came can there be a better one
        if self.targets is not None and np.isclose(self.values[winner], self.targets[winner], rtol=ROUNDING, atol=0):
            return False
        return own in (np.fmin.reduce(numbers), np.fmax.reduce(numbers))

    def rows(self, study: Study, take: Callable[[Array], pa.Table]) -> Iterator[pa.Table]:
        """`take` gives rows of the finished summary by their numbers."""
        metrics = len(study.metrics)
        step = max(1, _ROWS_AT_ONCE // metrics)
        for start in range(0, len(self.winners), step):
            winners, firsts = self.winners[start : start + step], self.firsts[start : start + step]
            group, metric = unroll(np.where(winners == _NONE, 1, metrics))
            is_found = (winners != _NONE)[group]
            table = take(np.where(is_found, winners[group], firsts[group]) * metrics + metric)
            kept = [name for name in self.grid.columns if name not in self.find.vary]
            columns = {
                name: column if name in kept else pc.if_else(is_found, column, pa.scalar(None, column.type))
                for name, column in zip(table.column_names, table.columns, strict=True)
            }
            yield pa.table({FIND_COLUMN: pa.repeat(self.find.name, len(table)), **columns})
