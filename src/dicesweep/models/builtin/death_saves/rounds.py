"""When death saves end, worked forwards round by round, for many games at once."""

import math

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.common.errors import TooLargeError
from dicesweep.models.builtin.death_saves.games import Games, batches, without_idle_rolls
from dicesweep.solve.stack import Stack, if_it_has_fractions
from dicesweep.solve.tails import NEGLIGIBLE

BY_ROUND = ("dead_round", "rounds")
_STATES_AT_ONCE = 250_000


def _afford(states: int, longest: int, idle: float, fractions: bool) -> None:
    """`idle` is the largest chance of a roll that counts for nothing."""
    rounds = (longest - math.log(NEGLIGIBLE)) / max(1e-9, 1 - idle) if idle else longest
    if rounds > limits.TABULATED_ROUNDS:
        raise TooLargeError(f"these saves can last over {limits.TABULATED_ROUNDS:,} rounds (a `chain` can solve that)")
    limits.afford_seconds(rounds * states * (2e-6 if fractions else 1.5e-8))


def _by_round(games: Games) -> tuple[Array, Array]:
    """Round × (died, ended) × game weights, and their denominators, for games that have equally far to go."""
    saves, fails, count = int(games.saves[0]), int(games.fails[0]), len(games.saves)
    moves = [(0, min(int(games.one[0]), fails)), (0, 1), (1, 0), (min(int(games.twenty[0]), saves), 0)]
    made, failed = np.indices((saves, fails))
    weights = np.where(
        games.applies(saves - made, fails - failed), games.ruled[:, None, None], games.plain[:, None, None]
    )
    idle = weights[[move == (0, 0) for move in moves]].sum(axis=0).max(axis=(0, 1))
    _afford(saves * fails, saves + fails, float(idle.max()), games.fractions)
    dying = np.zeros_like(weights[0])
    dying[0, 0] = 1
    ends: list[Array] = []
    while dying.any():
        flows, dying = weights * dying, np.zeros_like(dying)
        ends.append(np.zeros((2, count), dying.dtype))
        for flow, (up, down) in zip(flows, moves, strict=True):
            dying[up:, down:] += flow[: saves - up, : fails - down]
            if up or down:
                finished = (flow[saves - up :] if up else flow[:, fails - down :]).reshape(-1, count)
                # cumsum adds in one fixed order, so a cell's last bits do not depend on its batch.
                ends[-1][1 if up else 0 :] += finished.cumsum(axis=0)[-1]
        if idle.any():
            dying *= (idle == 0) | (dying.max(axis=(0, 1)) > NEGLIGIBLE / 1000)
    if games.fractions:
        ends = [end * games.denominators ** (len(ends) - number) for number, end in enumerate(ends, 1)]
    return np.array(ends), games.denominators ** len(ends)


def solve_rounds(games: Games) -> dict[str, Stack]:
    examples, game_of_cell = distinct_rows([*games.lengths, *games.odds], len(games.saves))
    games = without_idle_rolls(games.take(examples)) if games.fractions else games.take(examples)
    parts = []
    for some in batches(games, games.lengths, _STATES_AT_ONCE):
        part = [Stack.without_fractions(len(some))] * len(BY_ROUND)
        with if_it_has_fractions(games.fractions):
            weights, denominators = _by_round(games.take(some))
            numbers = np.arange(1, len(weights) + 1)
            part = [
                Stack.of_table(numbers, w.T, denominators if games.fractions else None) for w in weights.swapaxes(0, 1)
            ]
        parts.append(part)
    return {
        name: Stack.joined(stacks).take(game_of_cell)
        for name, stacks in zip(BY_ROUND, zip(*parts, strict=True), strict=True)
    }
