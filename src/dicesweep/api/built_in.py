"""Single rolls and scores of the built-in games: death saves, and 10,000."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError
from dicesweep.config.load import cell_from_python
from dicesweep.config.source.document import from_python
from dicesweep.models.builtin.death_saves import play
from dicesweep.models.builtin.ten_thousand.hands import code_of, scored_hands
from dicesweep.models.builtin.ten_thousand.scoring import FACES, Scoring
from dicesweep.models.kinds import Whole
from dicesweep.results.compute.simulation import BLOCK
from dicesweep.simulate import reusable_roll

Rng = np.random.Generator | int | None


class Survival(NamedTuple):
    """The share of trials survived, and the sample standard deviation of one trial."""

    prob: float
    sd: float


def _generator(rng: Rng) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ConfigError(f"rng must be a NumPy Generator or a seed from 0 up, not {rng!r}.") from None


def _whole(name: str, value: object, least: int, most: int) -> int:
    try:
        return int(Whole(least, most).read(from_python(value)))
    except ConfigError as error:
        raise ConfigError(f"{name}: {error}") from None


def mod_roll(rule: str, roll_time: int, rng: Rng = None) -> int:
    """One kept d20: a single roll under `original`, else the highest or lowest of `roll_time` rolls.

    >>> from dicesweep import mod_roll
    >>> 1 <= mod_roll("advantage", 2, rng=7) <= 20
    True
    """
    cell = cell_from_python("death_saves", rule=rule, roll_time=roll_time)
    throw = reusable_roll(cell["die"], _generator(rng))
    return int(play.kept_die(throw, cell["rule"], cell["roll_time"], np.array([True]))[0])


def result(roll: int) -> tuple[str, ...]:
    """What one d20 counts as in a death save: a 1 gives ("fail", "fail").

    >>> from dicesweep import result
    >>> result(1), result(12)
    (('fail', 'fail'), ('success',))
    """
    natural = np.array([_whole("roll", roll, 1, 20)])
    successes, failures = play.marks(natural, cell_from_python("death_saves"), _generator(0))
    return ("success",) * int(successes[0]) + ("fail",) * int(failures[0])


def roll(saves: int, rule: str, status: int, reason: str, roll_time: int, rng: Rng = None) -> int:
    """Play out one character's death saves: 1 if they survive, else 0.

    >>> from dicesweep import roll
    >>> roll(3, "original", 0, "fail", 1, rng=7) in (0, 1)
    True
    """
    return int(survival_prob(saves, 1, rule, status, reason, roll_time, rng).prob)


def survival_prob(saves: int, B: int, rule: str, status: int, reason: str, roll_time: int, rng: Rng = None) -> Survival:
    """Estimate the chance of survival from B simulated trials.

    >>> from dicesweep import survival_prob
    >>> round(survival_prob(3, 100_000, "original", 0, "fail", 1, rng=7).prob, 1)
    0.6
    """
    cell = cell_from_python("death_saves", saves=saves, rule=rule, status=status, reason=reason, roll_time=roll_time)
    trials, generator = _whole("B", B, 1, limits.TRIALS), _generator(rng)
    blocks = (play.death_saves(cell, min(BLOCK, trials - done), generator) for done in range(0, trials, BLOCK))
    share = sum(int(block["survive"].sum()) for block in blocks) / trials
    return Survival(share, math.sqrt(share * (1 - share) * trials / (trials - 1)) if trials > 1 else math.nan)


def _faces(dice: Iterable[int]) -> list[int]:
    if not isinstance(dice, Iterable) or isinstance(dice, str):
        raise ConfigError("dice must be a list of faces, such as [1, 2, 3, 3, 3].")
    return [_whole("dice", die, 1, FACES) for die in dice]


def count_faces(dice: Iterable[int]) -> tuple[int, ...]:
    """How many dice show each face from 1 to 6.

    >>> from dicesweep import count_faces
    >>> count_faces([1, 2, 3, 3, 3])
    (1, 1, 3, 0, 0, 0)
    """
    faces = _faces(dice)
    return tuple(faces.count(face) for face in range(1, FACES + 1))


def score_throw(dice: Iterable[int], scoring: str | Mapping[Any, Any] = "family") -> int:
    """The best total that a throw allows, under a preset or a table of your own. Five dice or more are a full hand.

    >>> from dicesweep import score_throw
    >>> score_throw([1, 2, 3, 3, 3])
    400
    """
    faces = _faces(dice)
    if len(faces) > limits.HAND_SIZE:
        raise ConfigError(f"{len(faces)} dice are past the limit of {limits.HAND_SIZE}.")
    hands = scored_hands(Scoring().read(from_python(scoring)), max(5, len(faces)))
    return int(hands.options[hands.find(code_of(faces))].max())
