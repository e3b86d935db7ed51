"""Every race, with its numbers and the test that its sides agree, and every study that is timed alone."""

import ast
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from benchmarks.checkout import ROOT
from benchmarks.timing import Call, Wait, whole_process

HERE = Path(__file__).parent
OURS = "benchmarks.races.with_dicesweep"
ICEPOOL = "benchmarks.races.with_icepool"
PEERS = {
    "icepool": ICEPOOL,
    "dyce": "benchmarks.races.with_dyce",
    "Storm": "benchmarks.races.with_storm",
    "a plain loop": "benchmarks.races.with_a_loop",
}
TRIALS = 1_000_000


def close(ours: Any, theirs: Any, within: float = 1e-12, slack: float = 0) -> bool:
    """Compare two lists of numbers, or two mappings from a value to its chance. `within` is a relative error."""
    if isinstance(ours, Mapping):
        values = ours.keys() | theirs.keys()
        ours, theirs = ([chances.get(value, 0) for value in values] for chances in (ours, theirs))
    return len(ours) == len(theirs) and all(
        math.isclose(Fraction(our), Fraction(their), rel_tol=within, abs_tol=slack)
        for our, their in zip(ours, theirs, strict=True)
    )


def same_fractions(ours: list[str], theirs: Sequence[Fraction | str]) -> bool:
    """A peer gives fractions, and another checkout their text."""
    return [Fraction(text) for text in ours] == [Fraction(answer) for answer in theirs]


def same_share(ours: list[float], theirs: list[float]) -> bool:
    """Two simulations agree if they are within five standard errors."""
    return close(ours, theirs, slack=5 * math.sqrt(2 * theirs[0] * (1 - theirs[0]) / TRIALS))


class Side(NamedTuple):
    module: str
    first: Call  # with other numbers, so that no cache holds the timed call's answer
    timed: Call


class Race(NamedTuple):
    name: str
    ours: Side
    peers: Mapping[str, Side]
    agree: Callable[[Any, Any], bool] = close

    @property
    def our_wait(self) -> Wait:
        return Wait(self.name, partial(whole_process, self.ours.module, self.ours.timed), self.agree)


class Numbers(NamedTuple):
    """The arguments that every side of a race gets, for its first call and for its timed one."""

    first: Mapping[str, Any]
    timed: Mapping[str, Any]

    def side(self, module: str, function: str) -> Side:
        return Side(module, Call(function, self.first), Call(function, self.timed))


def race(
    name: str,
    function: str,
    numbers: Numbers,
    peers: Sequence[str] = ("icepool",),
    agree: Callable[[Any, Any], bool] = close,
) -> Race:
    """Make a race in which each side's module has a function of this name."""
    sides = {peer: numbers.side(PEERS[peer], function) for peer in peers}
    return Race(name, numbers.side(OURS, function), sides, agree)


SUCCESSES = Numbers(
    {"n": range(1, 5), "s": (5, 7), "t": (3, 4), "k": (1, 2)},
    {"n": range(1, 21), "s": (6, 8, 10, 12), "t": range(2, 7), "k": range(1, 11)},
)
ATTACKS = Numbers(
    {"ac": (8, 9), "to_hit": (1, 2), "m": (7, 8)},
    {"ac": range(10, 26), "to_hit": range(12), "m": range(6)},
)
ROLL_AND_KEEP = Numbers(
    {"sides": 8, "n": (2, 3), "k": (1, 2), "target": (7, 12)},
    {"sides": 10, "n": range(1, 11), "k": range(1, 6), "target": range(5, 51, 5)},
)
BOTCHES = Numbers(
    {"sides": 7, "n": range(1, 5), "t": (4, 5), "k": (1, 2)},
    {"sides": 10, "n": range(1, 21), "t": range(4, 11), "k": range(1, 6)},
)
REROLLS = Numbers(
    {"sides": 7, "n": range(1, 5), "t": (4, 5), "most": (1, 2)},
    {"sides": 6, "n": range(1, 13), "t": range(3, 7), "most": range(4)},
)
CHALLENGES = Numbers(
    {"needed": (2, 3), "allowed": (2, 3), "bonus": (0, 1), "dc": (17, 18)},
    {"needed": range(3, 13), "allowed": (3, 4), "bonus": range(5), "dc": range(10, 15)},
)
DUELS = Numbers(
    {"bonus": 1, "mine": range(1, 9), "theirs": range(1, 9)},
    {"bonus": 3, "mine": range(1, 31), "theirs": range(1, 31)},
)
LONG_DUEL = Numbers({"bonus": 1, "points": 40}, {"bonus": 3, "points": 300})
SAVES = Numbers(
    {"dc": 12, "saves": (2, 3), "status": (0, 1), "roll_time": (11, 12)},
    {"dc": 10, "saves": range(1, 11), "status": range(10), "roll_time": range(1, 11)},
)
OPPOSED = Numbers(  # a pool is its dice, their sides, and how many are kept
    {"pools": list(product((2, 3), (5, 7), (1, 2))), "tokens": (0, 1)},
    {"pools": list(product(range(2, 11), (4, 6, 8, 10, 12), range(1, 4))), "tokens": range(-4, 7)},
)
KEEP_HIGHEST = Numbers({"n": 9, "sides": 7, "keep": 4}, {"n": 100, "sides": 10, "keep": 50})
EXPLODING = Numbers({"n": 3, "sides": 7}, {"n": 30, "sides": 6})
TOTAL = Numbers({"n": 20, "sides": 7}, {"n": 500, "sides": 6})
SIMULATION = Numbers({"dc": 12, "trials": 1000}, {"dc": 10, "trials": TRIALS})

RULES = [
    race("success pools, 4,000 cells", "successes", SUCCESSES, ["icepool", "dyce"]),
    race("two attacks with critical hits, 1,152 cells", "attacks", ATTACKS, ["icepool", "dyce"]),
    race("roll and keep, exploding, 500 cells", "roll_and_keep", ROLL_AND_KEEP),
    race("successes less ones, 700 cells", "botches", BOTCHES),
    race("a few failures rerolled, 192 cells", "rerolls", REROLLS),
    Race(
        "a skill challenge, 500 cells",
        CHALLENGES.side(OURS, "challenges"),
        {
            "icepool": CHALLENGES.side(ICEPOOL, "challenges"),
            "icepool, reworked by hand": CHALLENGES.side(ICEPOOL, "challenges_reworked"),
        },
    ),
    race("duels over both sides' hit points, 900 cells", "duels", DUELS),
    race("a duel of 300 hit points a side", "long_duel", LONG_DUEL, ["Storm"], partial(close, within=1e-6)),
    Race(
        "death saves as a chain, 4,000 cells",
        SAVES.side(OURS, "survival_as_a_chain"),
        {"the built-in game": SAVES.side(OURS, "survival")},
    ),
]
BUILT_IN = [
    race("death saves, 4,000 cells", "survival", SAVES),
    Race(
        "death saves with `fractions`",
        SAVES.side(OURS, "survival_in_fractions"),
        {"icepool": SAVES.side(ICEPOOL, "survival")},
        same_fractions,
    ),
    race("opposed pools, 1,485 cells", "opposed", OPPOSED),
    race("`100d10kh50`", "keep_highest", KEEP_HIGHEST, agree=partial(close, slack=1e-300)),
    race("`30d6!`", "exploding", EXPLODING, agree=partial(close, slack=1e-15)),
    race("`500d6`", "total", TOTAL, agree=partial(close, slack=1e-300)),
    race("a million death saves, simulated", "simulated_survival", SIMULATION, ["a plain loop"], same_share),
]


def _studies(file_name: str | Path, function: str = "exact") -> dict[str, Call]:
    """Read a config, and return the call that solves each of its studies."""
    studies = YAML(typ="safe").load(HERE / file_name)["studies"]
    return {name: Call(function, {"study": study}) for name, study in studies.items()}


def _alone(name: str, call: Call) -> Wait:
    return Wait(name.replace("_", " "), partial(whole_process, OURS, call))


def _hard_race(name: str, call: Call) -> Race:
    """A hard rule has no numbers to vary, so each side's first call is the same small rule."""
    first = Call("best_of_a_few", {"dice": 4, "sides": 7})
    icepool = Side("benchmarks.races.hard_rules", first, Call(name, {}))
    return Race(name.replace("_", " "), Side(OURS, first, call), {"icepool": icepool})


_HARD = _studies("hard_rules.yaml")
# It is read, not imported: on Linux a child's peak memory is at least its parent's, so this process must stay small.
_ICEPOOL_CAN_ASK = {
    node.name for node in ast.parse((HERE / "hard_rules.py").read_bytes()).body if isinstance(node, ast.FunctionDef)
}
HARD_RACES = [_hard_race(name, call) for name, call in _HARD.items() if name in _ICEPOOL_CAN_ASK]
HARD_RULES = [_alone(name, call) for name, call in _HARD.items() if name not in _ICEPOOL_CAN_ASK]
LARGE_FIGHTS = [_alone(name, call) for name, call in _studies("large_fights.yaml").items()]
_WHOLE = _studies("whole_games.yaml") | _studies(ROOT / "config" / "examples" / "slow" / "yahtzee.yaml")
_ANSWERS = {
    "yahtzee_with_no_jokers": {"metric": "score", "answer": 245.8707745141},
    "yahtzee": {"metric": "score", "answer": 254.5896094820},
    "skirmish": {"metric": "held", "answer": 0.7383873302059185},
    "deck_builder": {"metric": "last_hand", "answer": 563635 / 104544},
}
WHOLE_GAMES = [_alone(name, Call("known", {**_WHOLE[name].arguments, **known})) for name, known in _ANSWERS.items()]
TOO_LARGE = [_alone(name, call) for name, call in _studies("too_large.yaml", "refused").items()]
