"""What a player may set aside from each throw, laid out for choosing in many turns at once."""

from collections import defaultdict
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.models.builtin.ten_thousand.best_turn import TurnRules
from dicesweep.models.builtin.ten_thousand.hands import FACE_CODES, counts_of, scored_hands
from dicesweep.models.builtin.ten_thousand.scoring import Table
from dicesweep.models.builtin.ten_thousand.throw import possible_hands

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Which keeps are considered: all, the richest for each number of dice, or only the best-scoring.
Breadth = Literal["all", "richest", "best"]


class SetAside(NamedTuple):
    points: int
    dice: int


class Menu(NamedTuple):
    """The kinds of scoring throw, those with the most keeps first.

    The keeps lie in tiers: the first keep of every kind, then the second of each kind that has one, and so on.
    """

    gains: Array  # per keep: its points, in steps
    left: Array  # per keep: the dice left, 0 being hot dice
    tiers: list[slice]
    chances: "csr_array"  # dice left × kind. Unlike BLAS, it gives a turn the same digits in any batch
    busts: Array  # by dice left


@lru_cache(maxsize=32)
def keeps_of_hands(table: Table, hand_size: int, breadth: Breadth) -> list[tuple[SetAside, ...]]:
    """For each of `scored_hands`, its keeps: the most points first, then the fewest dice."""
    hands = scored_hands(table, hand_size)
    found: dict[int, set[SetAside]] = {}
    for code, size, points in zip(hands.codes.tolist(), hands.sizes.tolist(), hands.whole.tolist(), strict=True):
        found[code] = {SetAside(points, size)} if points else set()
        for die in FACE_CODES[counts_of(np.array(code)) > 0].tolist():
            found[code] |= found[code - die]
    return [_narrowed(keeps, breadth) for keeps in found.values()]


def _narrowed(keeps: set[SetAside], breadth: Breadth) -> tuple[SetAside, ...]:
    if breadth != "all":
        keeps = set({keep.dice: keep for keep in sorted(keeps)}.values())
    ordered = tuple(sorted(keeps, key=lambda keep: (-keep.points, keep.dice)))
    return ordered[:1] if breadth == "best" else ordered


@lru_cache(maxsize=32)
def menu_of(game: TurnRules, breadth: Breadth) -> Menu:
    from scipy.sparse import csr_array  # slow to import, and advice on a single turn does without it

    keeps = keeps_of_hands(game.scoring, game.hand_size, breadth)
    width = game.hand_size + 1
    chances: dict[tuple[tuple[int, int], ...], Array] = defaultdict(lambda: np.zeros(width))
    for left in range(width):
        dice = left or game.hand_size
        hands, weights, _ = possible_hands(game.scoring, game.hand_size, game.die, dice)
        for hand, chance in zip(hands, weights, strict=True):
            chances[tuple((keep.points // game.step, dice - keep.dice) for keep in keeps[hand])][left] += chance
    busts = chances.pop((), np.zeros(width))
    kinds = sorted(chances, key=len, reverse=True)
    listed: list[tuple[int, int]] = []
    tiers = []
    for tier in range(max(map(len, kinds), default=1)):
        start = len(listed)
        listed += [kind[tier] for kind in kinds if tier < len(kind)]
        tiers.append(slice(start, len(listed)))
    gains, dice_left = np.array(listed, np.int64).reshape(-1, 2).T
    by_kind = np.array([chances[kind] for kind in kinds]).reshape(-1, width)
    return Menu(gains, dice_left, tiers, csr_array(by_kind.T), busts)
