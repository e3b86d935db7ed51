"""Reads advice for a player off the solved turn."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from dicesweep.models.builtin.ten_thousand.best_turn import LEAST_STEPS, TurnRules, policy_for
from dicesweep.models.builtin.ten_thousand.hands import code_of, scored_hands


class Move(NamedTuple):
    kept: tuple[int, ...]
    dice: int  # how many are thrown next; 0 to bank
    total: int


def legal_moves(game: TurnRules, faces: list[int], turn_total: int) -> list[Move]:
    hands, found = scored_hands(game.scoring, game.hand_size), []
    for kept in sorted({kept for size in range(len(faces)) for kept in combinations(sorted(faces), size + 1)}):
        if not (points := int(hands.whole[hands.find(code_of(kept))])):
            continue
        total, left = turn_total + points, len(faces) - len(kept)
        if game.may_bank(np.array([total]))[0, left]:
            found.append(Move(kept, 0, total))
        if left or game.hot_dice != "none":
            found.append(Move(kept, left or game.hand_size, total))
    return found


def moves_by_mean(game: TurnRules, faces: list[int], turn_total: int) -> list[tuple[Move, float]]:
    """Each legal move with the turn's expected score, best first. On a tie, banking comes first, then more dice."""
    rated = [(move, _expected_score(game, move)) for move in legal_moves(game, faces, turn_total)]
    return sorted(rated, key=lambda pair: (-round(pair[1], 8), pair[0].dice > 0, -pair[0].dice))


def _expected_score(game: TurnRules, move: Move) -> float:
    if not move.dice:
        return move.total
    policy = policy_for(game, move.total)
    return float(policy.throwing[policy.row(move.total), move.dice])


def banking_thresholds(game: TurnRules) -> dict[int, int | None]:
    """By dice left, the total from which the player always banks; None if they never do."""
    # Where a throw can bust, a large enough total is worth banking, unless the rules forbid it.
    risky = game.risky_sizes
    covered = LEAST_STEPS
    while True:
        banks = policy_for(game, game.step * (covered - 1)).banks[:covered]
        if banks[-1, risky].all() and game.step * (covered - 1) >= max(game.min_bank, game.bank_at):
            break
        covered *= 2
    last_throw = {dice: int((~banks[:, dice]).nonzero()[0].max(initial=0)) for dice in game.sizes}
    return {dice: None if row == covered - 1 else (row + 1) * game.step for dice, row in last_throw.items()}
