"""Any one roll, written in the config."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language.rules import goal, listing, measures, rulebook
from dicesweep.language.rules.listing import Listing
from dicesweep.language.rules.roll_reader import OneRoll, RollReader
from dicesweep.language.rules.written import WrittenRules
from dicesweep.models.base import Check
from dicesweep.models.cells import Cell, Cells, dice_in, whole_numbers
from dicesweep.models.custom import columns
from dicesweep.models.custom.base import OwnRules
from dicesweep.models.custom.roll_batches import RollBatcher
from dicesweep.models.roll_checks import check_roll, seconds_to_roll, work_in
from dicesweep.simulate import roll_entries
from dicesweep.simulate.logs import Logs
from dicesweep.solve.chains.wanted import Wanted
from dicesweep.solve.choices.game import ChoosingRule
from dicesweep.solve.stack import Stack

_TRIAL_WORK = 5_000  # dice and operations to spend on trying out a group of cells, if once each takes less


class SingleRoll(OwnRules):
    game_title = "Single rolls"
    summary = "Any one roll. Axes are your own names, and hold numbers, dice or words."
    sections: ClassVar[Mapping[str, str]] = {
        **rulebook.SECTIONS,
        "let": "Names rolls. Each is rolled once, and may use the axes and earlier entries. One may be a choice.",
        "measure": f"{measures.MEASURE_HELP} Left out, the axis `dice` is measured as `total`, unless it holds only "
        "numbers and there are `outcomes`.",
        "outcomes": measures.OUTCOMES_HELP,
        "joint": measures.JOINT_HELP,
        **goal.SECTIONS,
    }

    def __init__(self, written: WrittenRules, axes: Mapping[str, Sequence[Any]]) -> None:
        super().__init__(written, axes)
        self.reader = RollReader(self.written, axes)
        self.book, self.outputs, self.remarks = self.reader.book, self.reader.outputs, self.reader.remarks
        self.measures, self.rule_doubts = self.reader.measures, self.reader.doubts
        if self.reader.goal:
            self.play_for(self.reader.goal, self.reader.choice_names)

    def roll_of(self, cell: Cell) -> OneRoll:
        return self.reader.roll_with(dice_in(cell))

    def choosing_rule(self, cell: Cell) -> ChoosingRule:
        return ChoosingRule.of_roll(*self.roll_of(cell), whole_numbers(cell))

    def check_of_rule(self) -> Check:
        if self.chooser:
            return Check(self.axes, self.choosing_rule)
        return Check(self.axes, self._check, partial(columns.suspects, self._try_many), met_in_solving=True)

    def _check(self, cell: Cell) -> None:
        entries, results = self.roll_of(cell)
        check_roll(entries, list(results.values()), whole_numbers(cell))

    def _try_many(self, cells: Cells) -> None:
        """Roll each of many cells a few times. Whatever always goes wrong in one of them raises its error here."""
        (entries, results), axes = self.roll_of(cells.cell(0)), columns.number_columns(cells)
        largest = {name: int(values.max()) for name, values in axes.items()}
        times = 1 + _TRIAL_WORK // (len(cells) * work_in(list(results.values()), entries, largest))
        repeated = {name: np.tile(values, times) for name, values in axes.items()}
        roll_entries(entries, results.values(), repeated, times * len(cells), np.random.default_rng(0))

    def solve_columns(self, cells: Cells, names: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        if self.chooser:
            return self.chooser.solve(cells, Wanted([], names, names), fractions)
        return RollBatcher(self.roll_of, names, fractions).solve(cells)

    def simulate_rule(
        self, cell: Cell, trials: int, rng: np.random.Generator, logs: Logs | None
    ) -> Mapping[str, Array]:
        player = self.chooser.player(cell) if self.chooser else None
        entries, results = (player.rule.round, player.rule.measure) if player else self.roll_of(cell)
        rolled = roll_entries(entries, results.values(), whole_numbers(cell), trials, rng, player, logs)
        return self.simulated_measures(rolled, logs)

    def seconds_of_rule(self, cell: Cell) -> tuple[float, float]:
        entries, results = self.roll_of(cell)
        one_trial = seconds_to_roll(list(results.values()), entries, whole_numbers(cell))
        if self.chooser:
            return 0.1 * len(self.choice_names), one_trial + 1e-6 * len(self.choice_names)
        return len(results) * (5e-5 + 2e-6 * work_in(list(results.values()), entries, whole_numbers(cell))), one_trial

    def rules(self) -> list[str | Listing]:
        if not self.written.by_key:
            return ["The dice are rolled once, and added up."]
        return [
            "One roll is made. Dice with a name are rolled once, and shared by everything that uses that name.",
            *rulebook.spelled_out(self.written),
            *listing.spelled_out("Rolled:", self.written.let),
            *listing.spelled_out("Measured:", self.reader.written_measures),
            *listing.spelled_out("The outcome is the first of these that holds:", self.written.outcomes, "if"),
            *goal.spelled_out(self.reader.goal, self.written),
        ]
