"""Picks each find's winner among the cells that agree in all the other axes, and gives the table of winners."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.common.arrays import Array, unroll
from dicesweep.common.limits import ROUNDING
from dicesweep.config.study.answers import FIND_COLUMN, Find
from dicesweep.config.study.study import Study
from dicesweep.language import tree
from dicesweep.language.formulas.terms import Metric
from dicesweep.results.formulas.floats import View
from dicesweep.results.formulas.window import StudyRows

MOST_SENTENCES = 200  # per find: no one reads more sentences, and the table has every answer
_MOST_TIES_NAMED = 3
_ROWS_AT_ONCE = 250_000
_NONE = -1


class Winner(NamedTuple):
    """All that a sentence needs to know of one answer. Cells are given by their positions in the grid."""

    cell: int  # the winner or, if there is none, the first that was tried
    is_found: bool
    value: float = 0.0  # of the criterion
    ties: int = 0
    tied: Sequence[int] = ()  # the first few
    edges: Sequence[str] = ()  # the varied axes on which a better answer may lie beyond those tried
    exception: int | None = None  # a cell that fails the test after the first to pass, or before the last
    margin: float | None = None  # of the value, where it is a simulated metric
    runner_up: int | None = None  # for the highest or the lowest, unless there is a tie
    runner_up_value: float = 0.0


class Search:
    """One find over the whole grid. Its arrays run over the distinct cells, in the grid's order."""

    def __init__(self, find: Find, study_rows: StudyRows) -> None:
        self.find, self.grid = find, study_rows.study.grid
        groups = study_rows.groups(find.vary)
        self.positions, self.groups, self.firsts = groups.positions, groups.of_cell, groups.firsts
        # The groups that get a sentence: one of those that differ only along axes where the answer cannot vary.
        self.said = self.groups[study_rows.groups([*find.vary, *find.same_along]).firsts]
        self.values = self._in_each_cell(find.criterion.root, study_rows)
        self.targets = self._in_each_cell(find.target.root, study_rows) if find.target else None
        self.margins = _margins(find.criterion.root, study_rows)
        self.qualifies = np.abs(self.values) > 0 if find.is_by_test else self._are_best()
        self.winners = self._winners()

    def _in_each_cell(self, formula: tree.Node, study_rows: StudyRows) -> Array:
        return study_rows.gather(lambda window: View(window).value(formula))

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

    def first_winners(self) -> list[Winner]:
        """Gives the answers that get a sentence."""
        said = self.said[:MOST_SENTENCES]
        cells = np.isin(self.groups, said).nonzero()[0]
        cells = cells[self.groups[cells].argsort(kind="stable")]
        members = np.split(cells, self.groups[cells].searchsorted(said[1:]))
        return [self._winner(int(winner), tried) for winner, tried in zip(self.winners[said], members, strict=True)]

    def _winner(self, winner: int, tried: Array) -> Winner:
        if winner == _NONE:
            return Winner(int(self.positions[tried[0]]), False)
        edges = [name for name in self.find.vary if self._is_at_edge(name, winner, tried)]
        answer = Winner(int(self.positions[winner]), True, float(self.values[winner]), edges=edges)
        if self.margins is not None and not np.isnan(self.margins[winner]):
            answer = answer._replace(margin=float(self.margins[winner]))
        if not self.find.is_by_test:
            tied = self.positions[tried[self.qualifies[tried] & (tried != winner)]]
            if len(tied):
                return answer._replace(ties=len(tied), tied=tied[:_MOST_TIES_NAMED].tolist())
            return self._with_runner_up(answer, tried[tried != winner])
        beyond = tried[tried > winner] if self.find.way == "first" else tried[tried < winner][::-1]
        failing = self.positions[beyond[~self.qualifies[beyond]]]
        is_threshold = len(self.find.vary) == 1 and self.grid.is_number(self.find.vary[0])
        return answer._replace(exception=int(failing[0])) if is_threshold and len(failing) else answer

    def _with_runner_up(self, answer: Winner, others: Array) -> Winner:
        values = self.values[others]
        if self.targets is not None or np.isnan(values).all():
            return answer
        second = np.nanargmax(values) if self.find.way == "highest" else np.nanargmin(values)
        return answer._replace(runner_up=int(self.positions[others[second]]), runner_up_value=float(values[second]))

    def _is_at_edge(self, name: str, winner: int, tried: Array) -> bool:
        if not self.grid.is_number(name):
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
        """Yields the find's rows of `found`. `take` gives rows of the finished summary by their numbers."""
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


def _margins(formula: tree.Node, study_rows: StudyRows) -> Array | None:
    """Gives half the width of the 95% interval in each cell, if the formula is just a simulated metric."""
    recipe = study_rows.study.recipe
    if recipe.solve or not isinstance(formula, Metric) or all(formula.name != own.name for own in recipe.metrics):
        return None
    name = formula.name
    return study_rows.gather(lambda window: (window.metric(name, "ci_high") - window.metric(name, "ci_low")) / 2)
