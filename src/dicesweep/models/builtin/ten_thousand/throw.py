"""One throw in 10,000."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from dicesweep import simulate
from dicesweep.common import limits
from dicesweep.common.arrays import Array, merge_rows
from dicesweep.common.errors import ConfigError
from dicesweep.common.writing import counted
from dicesweep.language import tree
from dicesweep.language.rules.outputs import Output
from dicesweep.models.base import CellByCell, Check
from dicesweep.models.builtin.ten_thousand.hands import counts_of, scored_hands
from dicesweep.models.builtin.ten_thousand.scoring import FACES, Scoring, Table
from dicesweep.models.cells import Cell
from dicesweep.models.declarations import Follows, Parameter
from dicesweep.models.kinds import DiceText, Whole
from dicesweep.solve import rolls
from dicesweep.solve.distribution import Distribution, weight_type

GAME_TITLE = "10,000"
DICE = Whole(1, limits.HAND_SIZE)
DICE_IN_HAND = Parameter(
    "dice_in_hand", DICE, "5", "dice thrown", "How many dice are thrown.", lambda n, _: counted(n, "die", "dice")
)
HAND_SIZE = Parameter(
    "hand_size", DICE, "5", "dice in the game", "The game's full hand.", "a game of {} dice",
    Follows("dice_in_hand", "5, or `dice_in_hand` if more", lambda dice: max(5, dice)),
)  # fmt: skip
SCORING = Parameter("scoring", Scoring(), "family", "scoring table", "What each pattern is worth.", "{} scoring")
DIE = Parameter("die", DiceText(), "d6", "die", "One die, perhaps loaded, with faces in 1..6.", "throwing {}")
SCORING_RULE = (
    "Dice score by the patterns of the scoring table, in which digits are faces and letters are any faces. "
    "Each die counts in one pattern at most, and a throw that scores nothing is a bust."
)


class Throws(NamedTuple):
    """The kinds of throw of some dice. Throws that allow the same choices are one kind."""

    options: Array  # kind × k: the most points for setting aside exactly k dice, or 0
    weights: Array
    denominator: int


def possible_hands(
    table: Table, hand_size: int, die: tree.Expression, dice: int, fractions: bool = False
) -> tuple[Array, Array, int]:
    """The hands that some dice can show, as places in `scored_hands`, with their weights and denominator."""
    hands, faces = scored_hands(table, hand_size), rolls.solve(die, fractions)
    chances: Array = np.zeros(FACES, weight_type(fractions))
    chances[faces.values - 1] = faces.weights
    counts = counts_of(hands.codes)
    possible = (hands.sizes == dice) & (counts[:, faces.values - 1].sum(axis=1) == dice)
    counts = counts[possible]
    orders = math.factorial(dice) // np.array([math.factorial(n) for n in range(dice + 1)])[counts].prod(axis=1)
    weights = orders.astype(chances.dtype) * (chances ** counts.astype(chances.dtype)).prod(axis=1)
    return possible.nonzero()[0], weights, faces.denominator**dice


@lru_cache(maxsize=256)
def throws(table: Table, hand_size: int, die: tree.Expression, dice: int, fractions: bool) -> Throws:
    hands, weights, denominator = possible_hands(table, hand_size, die, dice, fractions)
    options = scored_hands(table, hand_size).options[hands]
    kinds, weights = merge_rows(list(options.T), weights)
    return Throws(options[kinds], weights, denominator)


def throw_dice(cell: Cell, dice: Array, rng: np.random.Generator) -> Array:
    """Throw `dice[trial]` dice in each trial, and give each hand's options."""
    faces = simulate.roll(cell["die"], int(dice.sum()), rng)
    hands = scored_hands(cell["scoring"], cell["hand_size"])
    return hands.options.take(hands.find_thrown(faces, dice), axis=0)


def _fits_in_hand(cell: Cell) -> None:
    if cell["dice_in_hand"] > cell["hand_size"]:
        raise ConfigError(f"{cell['dice_in_hand']} dice in hand is more than the hand_size. Raise hand_size to match.")


def _has_six_faces(cell: Cell) -> None:
    faces = rolls.solve(cell["die"]).values
    if faces[0] < 1 or faces[-1] > FACES:
        raise ConfigError("the die must have faces in 1..6. For a loaded die, list them: d{1,1,2,3,4,5,6}.")


CHECKS = [Check(("dice_in_hand", "hand_size"), _fits_in_hand), Check(("die",), _has_six_faces)]


def doubt_the_hand(given: Mapping[str, Sequence[Any]]) -> list[str]:
    """Farkle and Zilch are played with six dice, but the hand is five unless it is set."""
    tables = [table for table in given.get("scoring", ()) if table.is_for_six_dice]
    if not tables or "hand_size" in given or min(given.get("dice_in_hand", [5])) > 5:
        return []
    return [
        f"{tables[0].preset or 'this'} scoring is made for six dice, but with no `hand_size` the game has five. "
        "Under `grid`, write `hand_size: 6` for the usual game, or `hand_size: 5` to keep this one."
    ]


class Throw(CellByCell):
    game_title = GAME_TITLE
    summary = "One throw in the dice game 10,000, scored as well as it can be."
    parameters = (DICE_IN_HAND, HAND_SIZE, SCORING, DIE)
    outputs = (
        Output("bust", "chance", "a bust", "The throw scores nothing."),
        Output("score", "number", "score", "The best total that the throw allows.", long_tailed=True),
    )

    def checks(self) -> list[Check]:
        return super().checks() + CHECKS

    def doubts(self, given: Mapping[str, Sequence[Any]]) -> list[str]:
        # Once the dice thrown are set, the hand only decides whether five of them can score `nothing`.
        if "dice_in_hand" in given and not (
            5 in given["dice_in_hand"] and any(table.nothing for table in given.get("scoring", ()))
        ):
            return []
        return doubt_the_hand(given)

    def solve_cell(self, cell: Cell, wanted: Sequence[str], fractions: bool) -> Mapping[str, Distribution]:
        kinds = throws(cell["scoring"], cell["hand_size"], cell["die"], cell["dice_in_hand"], fractions)
        score = Distribution.gather(kinds.options.max(axis=1), kinds.weights, kinds.denominator)
        return {"score": score, "bust": score.map(score.values == 0)}

    def simulate(self, cell: Cell, trials: int, rng: np.random.Generator) -> Mapping[str, Array]:
        score = throw_dice(cell, np.full(trials, cell["dice_in_hand"]), rng).max(axis=1)
        return {"score": score, "bust": score == 0}

    def seconds(self, cell: Cell) -> tuple[float, float]:
        return 3e-3, 1.5e-7

    def rules(self) -> list[str]:
        return ["The dice are thrown once, and score the best total that they allow.", SCORING_RULE]
