"""The built-in games and plain dice, against icepool and a plain Python loop."""

import random
import sys
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from itertools import product
from typing import Any

import icepool
import numpy as np

from dicesweep import sweep
from races.race import Race

SAVES_GRID: dict[str, Any] = {
    "saves": range(1, 11),
    "status": range(10),
    "reason": ["success", "fail"],
    "rule": ["advantage", "disadvantage"],
    "roll_time": range(1, 11),
}
POOLS = list(product(range(2, 11), (4, 6, 8, 10, 12), range(1, 4)))  # dice, sides, kept
TOKENS = range(-4, 7)
TRIALS = 10_000_000
ONE_GAME = {"saves": 3, "rule": "advantage", "reason": "fail", "status": 1}
EXPLOSIONS = 21  # the fewest with which 30d6! is right to 1e-15: 30 / 6**22 is 2e-16


# dicesweep, through its public function, tables and all.


def our_survival(fractions: bool) -> list[Any]:
    table = sweep({"model": "death_saves", "grid": SAVES_GRID, "outputs": ["survive"], "fractions": fractions}).summary
    return list(table["fraction" if fractions else "exact"].to_numpy())


def our_roll(dice: str) -> dict[int, float]:
    table = sweep({"model": "single_roll", "grid": {"dice": dice}}).distribution
    return dict(zip(table["value"].tolist(), table["exact"].tolist(), strict=True))


def our_opposed() -> list[float]:
    grid = {"player": [f"{n}d{sides}kh{keep}" for n, sides, keep in POOLS], "tokens": TOKENS, "ties": "separate"}
    return sweep({"model": "opposed", "grid": grid, "outputs": ["win", "tie", "lose"]}).summary["exact"].tolist()


def our_simulation() -> float:
    study = {"model": "death_saves", "grid": ONE_GAME, "outputs": ["survive"]}
    return float(sweep(study, trials=TRIALS).summary["simulated"].iloc[0])


# The peers.


def icepool_survival() -> list[Fraction]:
    @cache
    def marks(rule: str, dice: int) -> Any:
        kept = icepool.d20.highest(dice) if rule == "advantage" else icepool.d20.lowest(dice)
        return kept.map(
            lambda roll: (3, 0) if roll == 20 else (0, 2) if roll == 1 else (1, 0) if roll >= 10 else (0, 1)
        )

    @cache
    def survives(saves: int, fails: int, wait: int, reason: str, rule: str, dice: int) -> Any:
        """Keyed on what is left to do, so that cells share their subgames."""
        if saves <= 0 or fails <= 0:
            return icepool.Die([saves <= 0])

        def onward(won: int, lost: int) -> Any:
            left = max(0, wait - (lost if reason == "fail" else won))
            return survives(saves - won, fails - lost, left, reason if left else "", rule, dice)

        return marks(rule, 1 if wait else dice).map(onward, star=True).simplify()

    return [survives(saves, saves, *rest).probability(True) for saves, *rest in product(*SAVES_GRID.values())]


def icepool_roll(dice: str) -> dict[int, float]:
    sys.setrecursionlimit(10_000)  # icepool recurses once for each die
    build: dict[str, Callable[[], Any]] = {
        "100d10kh50": lambda: icepool.d10.highest(100, 50),
        "30d6!": lambda: 30 @ icepool.d6.explode(depth=EXPLOSIONS),
        "1000d6": lambda: 1000 @ icepool.d6,
    }
    die = build[dice]()
    total = die.denominator()
    return {value: weight / total for value, weight in die.items()}


def icepool_opposed() -> list[float]:
    chances: list[float] = []
    opponent = 2 @ icepool.d6
    for n, sides, keep in POOLS:
        lead = icepool.d(sides).highest(n, min(keep, n)) - opponent
        for tokens in TOKENS:
            chances += [float(lead.probability(symbol, -tokens)) for symbol in (">", "==", "<")]
    return chances


def python_loop() -> float:
    survived = 0
    for _ in range(TRIALS):
        successes = failures = 0
        while successes < 3 and failures < 3:
            roll = random.randint(1, 20)
            if failures >= 1:
                roll = max(roll, random.randint(1, 20))
            if roll >= 10:
                successes += 3 if roll == 20 else 1
            else:
                failures += 2 if roll == 1 else 1
        survived += successes >= 3
    return survived / TRIALS


def raw_d20s() -> int:
    """NumPy's best: blocks of the size that the simulation uses, in its fastest integer type."""
    rng, blocks, size = np.random.default_rng(0), 1000, 65_536
    for _ in range(blocks):
        rng.integers(1, 21, size, np.int16)
    return blocks * size


# Agreement.


def same_fractions(ours: list[str], theirs: list[Fraction]) -> bool:
    return [Fraction(text) for text in ours] == theirs


def same_roll(ours: dict[int, float], theirs: dict[int, float], slack: float = 1e-300) -> bool:
    values = sorted(ours.keys() | theirs.keys())
    return np.allclose([ours.get(v, 0) for v in values], [theirs.get(v, 0) for v in values], rtol=1e-12, atol=slack)


def same_share(ours: float, theirs: float) -> bool:
    return bool(abs(ours - theirs) < 5 * (2 * theirs * (1 - theirs) / TRIALS) ** 0.5)


def dice_per_game() -> float:
    """How many d20s the rules call for in one of the simulated games, on average."""
    chain = {
        "model": "chain",
        "start": {"won": 0, "lost": 0, "dice": 0},
        "let": {"roll": "2d20kh1 if lost >= 1 else d20"},
        "step": {
            "won": "won + (roll >= 10) + 2 * (roll == 20)",
            "lost": "lost + (roll < 10) + (roll == 1)",
            "dice": "dice + 1 + (lost >= 1)",
        },
        "until": {"over": "won >= 3 or lost >= 3"},
        "measure": {"rolled": "dice"},
        "outputs": ["rolled"],
    }
    return float(sweep(chain).summary["exact"].iloc[0])


def roll_race(dice: str, target: int, slack: float = 1e-300) -> Race:
    return Race(
        dice,
        partial(our_roll, dice),
        {"icepool": partial(icepool_roll, dice)},
        {"icepool": target},
        partial(same_roll, slack=slack),
    )


RACES = [
    Race(
        "built-in death saves, 4,000 cells",
        partial(our_survival, False),
        {"icepool": icepool_survival},
        {"icepool": 150},
    ),
    Race(
        "the same with fractions",
        partial(our_survival, True),
        {"icepool": icepool_survival},
        {"icepool": 25},
        same_fractions,
    ),
    roll_race("100d10kh50", 10),
    roll_race("30d6!", 200, slack=1e-15),
    roll_race("1000d6", 200),
    Race("opposed pools, 1,485 cells", our_opposed, {"icepool": icepool_opposed}, {"icepool": 5}),
    Race("10 million death saves", our_simulation, {"a plain loop": python_loop}, {"a plain loop": 50}, same_share),
]
