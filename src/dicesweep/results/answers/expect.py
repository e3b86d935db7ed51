"""Tests an expectation in every cell, and gives its rows of the table `expected` and its verdict."""

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.writing import counted
from dicesweep.config.study.answers import EXPECT_COLUMN, EXPECTED, VERDICT_COLUMN, Expectation
from dicesweep.config.words import as_heading, name_in_words
from dicesweep.results.answers.misses import Misses
from dicesweep.results.answers.verdicts import BROKEN, HOLDS, UNSURE, Verdict
from dicesweep.results.formulas import intervals
from dicesweep.results.formulas.floats import View, truth
from dicesweep.results.formulas.window import StudyRows, Window
from dicesweep.results.tables import layout

MOST_CASES = 5  # that are worded
_ROWS_AT_ONCE = 250_000
_VERDICTS = (BROKEN, UNSURE, HOLDS)  # by how many ends of the test's interval pass
_BROKEN, _UNSURE, _HOLDS = range(3)


class Judgement:
    """One expectation over the whole grid. A *case* is a cell in which it is tested, and has one row.

    Of cells that differ only along axes where it cannot vary, the first stands for all.
    """

    def __init__(self, expectation: Expectation, study_rows: StudyRows) -> None:
        self.expectation, self.study_rows, self.study = expectation, study_rows, study_rows.study
        passes, values = study_rows.gather(self._passes_and_values)
        same_along = expectation.same_along
        cells = study_rows.groups(same_along).firsts if same_along else np.arange(len(passes))
        self.cells = cells[~np.isnan(passes[cells])]
        self.verdicts, self.values = passes[self.cells].astype(np.int8), values[self.cells]

    def _passes_and_values(self, window: Window) -> Array:
        view, test, quantity = View(window), self.expectation.test.root, self.expectation.quantity
        passes = _HOLDS * truth(view.value(test)) if self.study.recipe.solve else self._ends_that_pass(window, 1)
        return np.stack([passes, view.value(quantity) if quantity else np.full(len(passes), np.nan)])

    def _ends_that_pass(self, window: Window, scale: int) -> Array:
        test = intervals.truth(intervals.IntervalView(window, scale).value(self.expectation.test.root))
        passes: Array = test[intervals.LOW] + test[intervals.HIGH]
        return passes

    def rows(self) -> Iterator[pa.Table]:
        grid, name = self.study.grid, self.expectation.name
        schema = layout.schema_with_axes(EXPECTED, grid)
        if not len(self.cells):
            yield pa.Table.from_pylist([{EXPECT_COLUMN: name, VERDICT_COLUMN: BROKEN}], schema)
        for start in range(0, len(self.cells), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            positions, values = self.study_rows.positions[self.cells[some]], self.values[some]
            axes = [
                pa.nulls(len(values), schema.field(axis).type)
                if axis in self.expectation.same_along
                else layout.levels_of(grid, axis).take(grid.codes(axis, positions))
                for axis in grid.columns
            ]
            results = [pa.array(_VERDICTS).take(self.verdicts[some]), pa.array(values, mask=np.isnan(values))]
            yield pa.Table.from_arrays([pa.repeat(name, len(values)), *axes, *results], schema=schema)

    def verdict(self) -> Verdict:
        name, test = self.expectation.name, str(self.expectation.test)
        title = f"“{as_heading(name_in_words(name))}”"
        if not len(self.cells):
            return Verdict(name, test, BROKEN, f"{title} is broken: no case has a value to test.", [])
        worst = int(self.verdicts.min())
        failing = self.cells[self.verdicts == worst]
        if worst == _HOLDS:
            return Verdict(name, test, HOLDS, f"{title} holds{self._share(len(failing))}.", [])
        sentence = f"{title} is {_VERDICTS[worst]}{self._share(len(failing))}"
        if len(unsure := self.cells[self.verdicts == _UNSURE]):
            sentence += f", and unsure in {len(unsure):,}" if worst == _BROKEN else ""
            sentence += f". {self._trials_needed(unsure)}"
        cases = Misses(self.expectation, self.study_rows).worst(failing, MOST_CASES, is_unsure=worst == _UNSURE)
        return Verdict(name, test, _VERDICTS[worst], f"{sentence}.", cases)

    def _share(self, some: int) -> str:
        if (cases := len(self.cells)) == 1:
            return ""
        if some < cases:
            return f" in {some:,} of {cases:,} cases"
        return " in both cases" if cases == 2 else f" in all {cases:,} cases"

    def _trials_needed(self, unsure: Array) -> str:
        """Narrows the intervals as 2, 5, 10, 20… times the trials would, if the estimates stayed as they are."""
        trials, needed, left = self.study.recipe.trials, 0, unsure
        for scale in (digit * 10**power for power in count() for digit in (2, 5, 10)):
            if not len(left) or trials * scale > limits.TRIALS:
                break
            is_settled = self.study_rows.gather(partial(self._ends_that_pass, scale=scale))[left] != _UNSURE
            if is_settled.any():
                needed, left = trials * scale, left[~is_settled]
        if not len(left):
            return f"About {needed:,} trials should settle it"
        never = "as when a result lies on the very limit of its test"
        if not needed:
            return f"More trials may never settle it, {never}"
        return f"About {needed:,} trials should settle all but {counted(len(left), 'case')}, which none may, {never}"
