"""Tests that no change of move does better. The simulation plays the solved moves, so it cannot tell."""

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.common.limits import ROUNDING
from dicesweep.models.builtin.ten_thousand.race.keeps import menu_of
from dicesweep.models.builtin.ten_thousand.race.turns import BANKS, BUST, TurnOutlooks, Turns, play

TOO_RARE_TO_MATTER = 1e-24  # a chance that is too small to change a result


def unsound(finding: str) -> ConfigError:
    return ConfigError(f"the solved race failed its own check: {finding}. This is a fault in dicesweep, so report it.")


def best_worths(turns: Turns) -> Array:
    """The table of the most that any play is worth. It tries every legal move, and never sees the chosen ones."""
    menu = menu_of(turns.rules.turn, "all")
    worth, stopping = turns.worth(turns.beyond), turns.worth(turns.stopping)
    played = slice(len(stopping))
    banking = np.where(turns.may_stop[played], stopping[:, None], -np.inf)
    busting = np.where(turns.must_stop[played], -np.inf, menu.busts[:, None] * turns.stakes[:, BUST])
    for row, count, leads_to in turns.backwards(menu):
        after = worth.reshape(-1, len(turns.rows))[leads_to, :count]
        best = after[menu.tiers[0]]
        for tier in menu.tiers[1:]:
            so_far = best[: tier.stop - tier.start]
            np.maximum(so_far, after[tier], out=so_far)
        np.maximum(menu.chances @ best + busting[row, :, :count], banking[row, :, :count], out=worth[row, :, :count])
    return worth


def shortfall(turns: Turns, outlooks: Array, best: Array) -> Array:
    """How far some outlooks are from the best worth, as a share of the chances and stakes that make up theirs."""
    size = (outlooks[..., :BANKS] * np.abs(turns.stakes)).sum(axis=-1)
    return np.abs(best - turns.worth(outlooks)) / (size + TOO_RARE_TO_MATTER / ROUNDING / 10)


def confirm(shortfalls: Array) -> None:
    if not (shortfalls <= ROUNDING / 10).all():
        raise unsound("a change of move does better")


def play_checked(turns: Turns) -> TurnOutlooks:
    played = play(turns)
    if turns.strategy == "optimal":
        confirm(shortfall(turns, played.outlooks, best_worths(turns)))
    return played
