"""Reads advice for a player off the solved race."""

from itertools import groupby

import numpy as np

from dicesweep.models.builtin.ten_thousand.advice import Move, legal_moves
from dicesweep.models.builtin.ten_thousand.best_turn import TIE
from dicesweep.models.builtin.ten_thousand.race.positions import Prospects, prospects
from dicesweep.models.builtin.ten_thousand.race.refusals import check_size
from dicesweep.models.builtin.ten_thousand.race.rules import Rules
from dicesweep.models.builtin.ten_thousand.race.turns import LOSE, WIN

_ENOUGH_TOTALS = 500  # to have tried, in search of one from which banking is always best


def prospects_at(rules: Rules, mine: int, theirs: int, totals: list[int]) -> Prospects:
    check_size(rules, mine, theirs)
    return prospects(rules, np.full(len(totals), mine), np.full(len(totals), theirs), np.array(totals))


def ranked_moves(rules: Rules, mine: int, theirs: int, faces: list[int], total: int) -> list[tuple[Move, float, float]]:
    """Every legal way to go on from a throw, with its chances to win and to lose, best first."""
    opening = int(rules.opening_at(mine))
    if not (moves := legal_moves(rules.for_best_mean(opening), faces, total)):
        return []
    found = prospects_at(rules, mine, theirs, [move.total for move in moves])
    rated = []
    for move, throwing, banking, busting in zip(moves, *found, strict=True):
        chances = throwing[move.dice] if move.dice else banking if move.total >= opening else busting
        rated.append((move, float(chances[WIN]), float(chances[LOSE])))
    return sorted(rated, key=lambda rating: _rank(*rating))


def _rank(move: Move, win: float, lose: float) -> tuple[float, bool, int, int]:
    """Twelve digits of the rarer chance decide. On a tie, banking comes first, then more dice, then more points."""
    odds_against = float(f"{lose / win:.12g}") if win else np.inf
    return odds_against, move.dice > 0, -move.dice, -move.total


def banking_spans(rules: Rules, mine: int, theirs: int) -> dict[int, list[tuple[int, int | None]]]:
    """By dice left, the spans of totals at which banking beats throwing. A span with no end reaches the last tried."""
    least = int(rules.steps(rules.least_to_bank(mine)))
    # With a last turn it can pay to throw on past the goal, but not for ever.
    enough = int(rules.steps(max(rules.goal, theirs + 1) - mine))
    totals = [rules.step * steps for steps in range(least, max(least, enough) + 1)]
    while True:
        found = prospects_at(rules, mine, theirs, totals)
        throwing, banking = found.throwing, found.banking[:, None]
        banks = (banking[..., WIN] > 0) & (banking[..., LOSE] <= throwing[..., LOSE] * (1 + TIE))
        if banks[-1, rules.turn.risky_sizes].all() or len(totals) > _ENOUGH_TOTALS:
            return {dice: _spans(totals, banks[:, dice].tolist()) for dice in rules.turn.sizes}
        totals += [totals[-1] + rules.step * steps for steps in range(1, len(totals) + 1)]


def _spans(totals: list[int], banks: list[bool]) -> list[tuple[int, int | None]]:
    runs = [list(run) for banking, run in groupby(range(len(totals)), banks.__getitem__) if banking]
    return [(totals[run[0]], None if run[-1] == len(totals) - 1 else totals[run[-1]]) for run in runs]
