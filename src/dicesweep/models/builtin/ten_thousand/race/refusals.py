"""Races that are over, too large or endless, told before any work is done."""

import numpy as np

from dicesweep.common.errors import ConfigError, TooLargeError
from dicesweep.common.writing import counted
from dicesweep.models.builtin.ten_thousand.race.finish import MOST_ROWS, chase_outlooks, too_long_a_turn
from dicesweep.models.builtin.ten_thousand.race.keeps import menu_of
from dicesweep.models.builtin.ten_thousand.race.rules import Rules
from dicesweep.models.builtin.ten_thousand.race.turns import WIN
from dicesweep.models.cells import Cell

_MOST_SECONDS = 300  # more than a cell is allowed elsewhere, as one solution serves many
_ROWS_PAST_THE_GOAL = 150  # roughly, with a last turn


def check_not_over(cell: Cell) -> None:
    goal = cell["goal"]
    if cell["my_score"] >= goal:
        raise ConfigError(f"the race is over: my score has reached the goal of {goal:,}. Lower it, or raise the goal.")
    if cell["their_score"] >= goal and cell["last_turn"] != "true":
        raise ConfigError(
            f"the race is over: their score has reached the goal of {goal:,}. Lower it, or allow a last turn."
        )


def check_ends(rules: Rules) -> None:
    if "best_turn" in rules.strategies:
        rules.for_best_mean(0).check_ends()
    if rules.last_turn and "optimal" in rules.strategies:
        try:
            rules.for_best_mean(0).check_ends()
        except ConfigError:
            raise ConfigError(
                "the game need never end: a last turn can go on for ever and never bust, so no lead is safe. "
                "Remove a pattern from the scoring table, or set hot_dice: none."
            ) from None
    least_score = np.ones(1, np.int64)
    if not any(chase_outlooks(rules, strategy, least_score, rules.opening)[0, WIN] for strategy in rules.strategies):
        raise ConfigError(
            "the game cannot end: no turn can be banked. Lower min_bank or opening, or set hot_dice: optional."
        )


def seconds_to_solve(rules: Rules, mine: int, theirs: int) -> float:
    """Roughly, from the number of rows that are played one after another, and of keeps tried in all."""
    if theirs >= rules.goal:
        return 0
    near, far = sorted(int(rules.place(score)) for score in (mine, theirs))
    least = int(rules.steps(rules.turn.min_bank))
    extra = _ROWS_PAST_THE_GOAL if rules.last_turn else 0
    rows = (near + far) * (max(0.75 * far, least) + extra)
    turns = near * far * (2 - near / far if len(set(rules.strategies)) == 1 else 2)
    keeps = turns * (max((near + far) / 4, least) + extra) * len(menu_of(rules.turn, "all").gains)
    return 1.2e-4 * rows + 8e-9 * keeps


def check_size(rules: Rules, mine: int, theirs: int) -> None:
    if seconds_to_solve(rules, mine, theirs) > _MOST_SECONDS:
        needs = " and ".join(f"{int(rules.steps(rules.goal - score)):,}" for score in (mine, theirs))
        step = counted(rules.step, "point")
        reason = f"the players need {needs} steps of {step}, over {_MOST_SECONDS // 60} minutes of work"
        if "optimal" not in rules.strategies:
            raise TooLargeError(reason)
        raise ConfigError(
            f"too large to solve: {reason}. Lower the goal, start nearer to it, or use rounder points in the table."
        )
    if rules.steps(max(rules.goal, theirs) - mine) > MOST_ROWS:
        raise too_long_a_turn(rules)
