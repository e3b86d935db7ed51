"""Yellow dice: the player gives dice to allies, in exchange for their lowest."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.writing import counted
from dicesweep.language.rules.outputs import Output
from dicesweep.models.base import CellByCell
from dicesweep.models.cells import Cell
from dicesweep.models.declarations import Parameter
from dicesweep.models.kinds import Choice, Whole
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.pools.answering import answer
from dicesweep.solve.pools.base import Answers
from dicesweep.solve.pools.changes import KeptByRank
from dicesweep.solve.pools.questions import Total
from dicesweep.solve.pools.sources import Rolled
from dicesweep.solve.pools.table import Settings

_SPLITS = ("split_by_rank", "split_best")


def _ranked(dice: int, sides: int, ranks: Sequence[int], fractions: bool) -> Answers:
    """The joint distribution of some ranks of a hand, 0 being its highest die."""
    hand = Rolled(dice, origin=1, faces=sides)

    def die_at(rank: int) -> KeptByRank:
        rest = KeptByRank((hand,), keeps=False, highest=True, count=rank, size=dice)
        return KeptByRank((rest,), keeps=True, highest=True, count=1, size=dice - rank)

    return answer(tuple(Total((die_at(rank),)) for rank in ranks), Settings(fractions))


def _lowest_of_both_allies(dice: int, sides: int, fractions: bool) -> Answers:
    """The lowest dice of ally A, who has the better hand, and of ally B."""
    limits.afford_outcomes(math.comb(dice + sides - 1, dice) * sides)
    hands = _ranked(dice, sides, range(dice), fractions)  # every hand, worst first
    by_lowest = np.zeros((len(hands.weights), sides), hands.weights.dtype)
    by_lowest[np.arange(len(by_lowest)), hands.values[-1] - 1] = hands.weights
    worse = np.vstack([np.zeros_like(by_lowest[:1]), by_lowest.cumsum(axis=0)[:-1]])
    weights = by_lowest.T @ (2 * worse + by_lowest)  # either ally may be the one with the better hand
    possible = weights.nonzero()
    return Answers(np.array(possible) + 1, weights[possible], hands.denominator**2, False)


@lru_cache(maxsize=64)
def _solve(strategy: str, dice: int, sides: int, fractions: bool) -> dict[str, Distribution]:
    given = 1 if strategy == "one_die" else min(2, dice)
    player = _ranked(dice, sides, range(given), fractions)
    if strategy in _SPLITS:
        allies = _lowest_of_both_allies(dice, sides, fractions)
    else:
        allies = _ranked(dice, sides, range(dice - 1, dice - 1 - given, -1), fractions)
    limits.afford_outcomes(len(player.weights) * len(allies.weights))
    # gains[i, j]: what the player's i-th highest die gains in place of the j-th low die.
    gains = np.zeros((2, 2, len(player.weights), len(allies.weights)), np.int64)
    gains[:given, : len(allies.values)] = (player.values[:, None, :, None] - allies.values[:, None, :]).clip(0)
    a, b = gains[0, 0], gains[1, 1]
    if strategy == "split_best":
        crossed = gains[1, 0] + gains[0, 1] > a + b
        a, b = np.where(crossed, gains[1, 0], a), np.where(crossed, gains[0, 1], b)
    elif strategy not in _SPLITS:
        a, b = a + b, np.zeros_like(b)
    weights, denominator = np.outer(player.weights, allies.weights).ravel(), player.denominator * allies.denominator
    results = {"gain": a + b, "gain_a": a, "gain_b": b}
    return {name: Distribution.gather(gain.ravel(), weights, denominator) for name, gain in results.items()}


def _give(die: Array, hand: Array) -> Array:
    """The hand, lowest first, once `die` has been offered for its lowest."""
    return np.sort(np.column_stack([np.maximum(die, hand[:, 0]), hand[:, 1:]]), axis=1)


def _play(strategy: str, player: Array, first: Array, second: Array) -> tuple[Array, Array]:
    """What allies A and B gain. Hands are sorted, lowest first."""
    best = player[:, -1]
    next_best = player[:, -2] if player.shape[1] > 1 else np.zeros_like(best)
    if strategy not in _SPLITS:
        after = _give(best, first)
        after = _give(next_best, after) if strategy == "two_dice" else after
        return (after - first).sum(axis=1), np.zeros_like(best)
    second_leads = np.zeros(len(player), bool)
    for mine, theirs in zip(first.T, second.T, strict=True):  # a higher die overrules the lower ones
        second_leads = np.where(mine == theirs, second_leads, theirs > mine)
    a, b = np.where(second_leads[:, None], second, first), np.where(second_leads[:, None], first, second)
    by_rank, crossed = (
        np.array([(_give(to_a, a) - a).sum(axis=1), (_give(to_b, b) - b).sum(axis=1)])
        for to_a, to_b in ((best, next_best), (next_best, best))
    )
    cross = (crossed.sum(axis=0) > by_rank.sum(axis=0)) & (strategy == "split_best")
    gain_a, gain_b = np.where(cross, crossed, by_rank)
    return gain_a, gain_b


class Swap(CellByCell):
    game_title = "Opposed rolls"
    summary = "Yellow dice: the player may swap dice for an ally's lowest, and does so only where that helps."
    parameters = (
        Parameter("strategy", Choice(("one_die", "two_dice", *_SPLITS)), "one_die", "strategy",
                  "`one_die` and `two_dice` give a lone ally, A, up to that many dice. `split_by_rank` gives the "
                  "highest die to A, now the better of two allies, and the second to B. `split_best` gives those "
                  "two dice whichever way gains most.",
                  {"one_die": "one die to one ally", "two_dice": "two dice to one ally",
                   "split_by_rank": "two allies, by rank", "split_best": "two allies, best way"}),
        Parameter("dice_each", Whole(1, 100), "2", "dice each", "Dice rolled by the player and by each ally.",
                  lambda n, _: f"{counted(n, 'die', 'dice')} each"),
        Parameter("sides", Whole(1, limits.SIDES), "6", "sides", "Sides on each die.", "d{}"),
    )  # fmt: skip
    outputs = (
        Output("gain", "number", "points gained", "What the allies gain in all."),
        Output("gain_a", "number", "ally A's gain", "What ally A gains.", needs="strategy"),
        Output(
            "gain_b", "number", "ally B's gain", "What ally B gains; 0 unless the dice are split.", needs="strategy"
        ),
    )

    def solve_cell(self, cell: Cell, wanted: Sequence[str], fractions: bool) -> Mapping[str, Distribution]:
        return _solve(cell["strategy"], cell["dice_each"], cell["sides"], fractions)

    def simulate(self, cell: Cell, trials: int, rng: np.random.Generator) -> Mapping[str, Array]:
        hands = np.sort(rng.integers(1, cell["sides"], (3, trials, cell["dice_each"]), np.int32, endpoint=True))
        gain_a, gain_b = _play(cell["strategy"], *hands)
        return {"gain": gain_a + gain_b, "gain_a": gain_a, "gain_b": gain_b}

    def seconds(self, cell: Cell) -> tuple[float, float]:
        return 5e-3, 3e-7 + 5e-8 * cell["dice_each"]

    def rules(self) -> list[str]:
        return [
            "The player and each ally roll the same dice. The player may swap a die for an ally's lowest, and does so "
            "only if the ally gains by it.",
            "With two allies, ally A is the one with the higher highest die, the next highest breaking ties. By rank, "
            "A is offered the player's highest die and B the second. The best way crosses them if that gains more.",
        ]
