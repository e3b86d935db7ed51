"""D&D death saves: roll until enough successes or enough failures."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.common.writing import counted
from dicesweep.language.rules.outputs import Output
from dicesweep.models.base import VALUES_AT_ONCE, Check, Model
from dicesweep.models.builtin.death_saves import play
from dicesweep.models.builtin.death_saves.endings import ENDINGS, solve_endings
from dicesweep.models.builtin.death_saves.games import check_ends, games_of
from dicesweep.models.builtin.death_saves.rounds import solve_rounds
from dicesweep.models.cells import Cell, Cells
from dicesweep.models.declarations import Follows, Parameter
from dicesweep.models.kinds import Choice, DiceText, Whole
from dicesweep.models.roll_checks import seconds_to_roll
from dicesweep.solve.stack import Stack

_MOST = 1000
_REASONS = Choice(("success", "fail"), {"failure": "fail", "failures": "fail", "successes": "success"})


def _status_phrase(status: int, others: Mapping[str, Any]) -> str:
    if not status:
        return "from the first roll"
    if "reason" not in others:
        return f"after {status}"
    return (
        f"after {counted(status, 'failure') if others['reason'] == 'fail' else counted(status, 'success', 'successes')}"
    )


def _natural_20_phrase(worth: int | str, _: object) -> str:
    return (
        f"a natural 20 is {counted(worth, 'success', 'successes')}"
        if isinstance(worth, int)
        else "a natural 20 ends it"
    )


class DeathSaves(Model):
    game_title = "Death saves"
    summary = "Roll until `saves` successes (survive) or `fails` failures (dead), with advantage or disadvantage."
    parameters = (
        Parameter("saves", Whole(1, _MOST), "3", "saves needed", "Successes needed to survive.",
                  lambda n, _: f"{counted(n, 'save')} needed"),
        Parameter("rule", Choice(("original", "advantage", "disadvantage")), "original", "rule",
                  "Keep one roll, the highest of `roll_time` rolls, or the lowest.",
                  {"original": "original rule", "advantage": "advantage", "disadvantage": "disadvantage"}),
        Parameter("status", Whole(0), "0", "count that starts the rule",
                  "The rule applies once the count named by `reason` is at least this.", _status_phrase, needs="rule"),
        Parameter("reason", _REASONS, "fail", "what is counted", "Which count `status` looks at.",
                  {"success": "counting successes", "fail": "counting failures"}, implied_by="status", needs="rule"),
        Parameter("roll_time", Whole(1, _MOST), "2", "dice rolled",
                  "How many times the die is rolled under advantage or disadvantage.",
                  lambda n, _: f"{counted(n, 'die', 'dice')} rolled", needs="rule"),
        Parameter("fails", Whole(1, _MOST), "3", "failures that kill", "Failures that kill.",
                  lambda n, _: f"dead at {counted(n, 'failure')}", Follows("saves", "`saves`")),
        Parameter("dc", Whole(), "10", "difficulty class", "The least total that succeeds.", "DC {}"),
        Parameter("bonus", DiceText(), "0", "bonus", "Added to the kept die; rolled afresh for each save.", "bonus {}"),
        Parameter("die", DiceText(), "d20", "die", "What is rolled. Its kept value is the natural roll.", "rolling {}"),
        Parameter("natural_20_successes", Whole(0, _MOST, ("instant",)), "3", "successes for a natural 20",
                  "What a natural 20 counts as; `instant` survives at once.", _natural_20_phrase),
        Parameter("natural_1_fails", Whole(0, _MOST), "2", "failures for a natural 1", "What a natural 1 counts as.",
                  lambda n, _: f"a natural 1 is {counted(n, 'failure')}"),
        Parameter("start_successes", Whole(0, _MOST), "0", "successes at the start", "Successes already made.",
                  lambda n, _: f"starting with {counted(n, 'success', 'successes')}"),
        Parameter("start_fails", Whole(0, _MOST), "0", "failures at the start", "Failures already made.",
                  lambda n, _: f"starting with {counted(n, 'failure')}"),
    )  # fmt: skip
    outputs = (
        Output("survive", "chance", "survival", "The character survives."),
        Output("dead", "chance", "death", "The character dies."),
        Output("awake", "chance", "waking up", "Survives, and the last roll was a natural 20."),
        Output("stable", "chance", "stabilising", "Survives otherwise."),
        Output("rounds", "number", "rounds", "How many saves are rolled."),
        Output("dead_round", "round", "round of death", "The chance of dying in that round; adds up to `dead`."),
    )

    def checks(self) -> list[Check]:
        return [
            *super().checks(),
            Check(("start_successes", "saves"), _still_rolling),
            Check(("start_fails", "fails"), _still_rolling),
            Check(("die", "natural_20_successes", "natural_1_fails"), check_ends),
        ]

    def solve(self, cells: Cells, wanted: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        endings = [name for name in wanted if name in ENDINGS]
        by_round = len(endings) < len(wanted)
        longest = int((cells.numbers("saves") + cells.numbers("fails")).max())
        at_once = VALUES_AT_ONCE // longest if by_round else len(cells)
        for first in range(0, len(cells), at_once):
            games = games_of(cells.take(slice(first, first + at_once)), fractions)
            solved = (solve_endings(games, endings) if endings else {}) | (solve_rounds(games) if by_round else {})
            yield {name: solved[name] for name in wanted}

    def simulate(self, cell: Cell, trials: int, rng: np.random.Generator) -> Mapping[str, Array]:
        return play.death_saves(cell, trials, rng)

    def seconds(self, cell: Cell) -> tuple[float, float]:
        dice = 1 if cell["rule"] == "original" else cell["roll_time"]
        one_round = 1e-8 + dice * seconds_to_roll([cell["die"]]) / 5 + seconds_to_roll([cell["bonus"]])
        return 1e-6 + 3e-8 * cell["saves"] * cell["fails"], one_round * (0.6 + 0.6 * (cell["saves"] + cell["fails"]))

    def rules(self) -> list[str]:
        return [
            "A dying character rolls each round, until they have made enough saves to survive or failed enough to die.",
            "A roll succeeds if the die plus the bonus reaches the difficulty class. A natural 20 and a natural 1, "
            "read from the kept die before the bonus, count as set below.",
            "Once the chosen count is reached, advantage keeps the highest of several dice, disadvantage the lowest.",
        ]


def _still_rolling(cell: Cell) -> None:
    (start_name, start), (goal_name, goal) = cell.items()
    if start >= goal:
        raise ConfigError(f"{start_name} is {start} and {goal_name} is {goal}, so it is over before it starts. "
                          f"Keep {start_name} below {goal_name}.")  # fmt: skip
