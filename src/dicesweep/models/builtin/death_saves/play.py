"""Death saves played die by die."""

from collections.abc import Mapping

import numpy as np

from dicesweep import simulate
from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.models.cells import Cell


def kept_die(throw: simulate.Throw, rule: str, roll_time: int, applies: Array) -> Array:
    """The natural roll of each trial; `applies` marks the trials in which the rule is in force."""
    first = kept = throw(len(applies))
    if rule == "original" or not applies.any():
        return first
    better = np.maximum if rule == "advantage" else np.minimum
    for _ in range(roll_time - 1):
        kept = better(kept, throw(len(applies)))
    # Arithmetic picks several times faster than np.where does on a random mask.
    return first + (kept - first) * applies


def marks(natural: Array, cell: Cell, rng: np.random.Generator) -> tuple[Array, Array]:
    """The successes and the failures that each natural roll earns."""
    bonus = cell["bonus"].number
    if bonus is None:
        bonus = simulate.roll(cell["bonus"], len(natural), rng).astype(np.int64)
    twenty, one, passed = natural == 20, natural == 1, natural >= cell["dc"] - bonus
    ordinary = ~(twenty | one)
    worth = cell["saves"] if cell["natural_20_successes"] == "instant" else cell["natural_20_successes"]
    successes = (passed & ordinary) + twenty * np.int16(worth)
    return successes, (~passed & ordinary) + one * np.int16(cell["natural_1_fails"])


def death_saves(cell: Cell, trials: int, rng: np.random.Generator) -> Mapping[str, Array]:
    successes = np.full(trials, cell["start_successes"], np.int16)
    failures = np.full(trials, cell["start_fails"], np.int16)
    ended: list[tuple[int, int, int]] = []  # per round: how many died, stabilised and woke
    throw = simulate.reusable_roll(cell["die"], rng)
    while len(successes):
        if len(ended) == limits.SIMULATED_ROUNDS:
            raise ConfigError(f"a simulated trial ran past the limit of {limits.SIMULATED_ROUNDS:,} rounds.")
        applies = (failures if cell["reason"] == "fail" else successes) >= cell["status"]
        natural = kept_die(throw, cell["rule"], cell["roll_time"], applies)
        gained, lost = marks(natural, cell, rng)
        successes += gained
        failures += lost
        survived, dead = successes >= cell["saves"], failures >= cell["fails"]
        awake = np.count_nonzero(survived & (natural == 20))
        ended.append((int(np.count_nonzero(dead)), int(np.count_nonzero(survived) - awake), int(awake)))
        dying = (~(survived | dead)).nonzero()[0]
        successes, failures = successes.take(dying), failures.take(dying)
    by_round = np.array(ended)
    numbers = np.arange(1, len(ended) + 1)
    ending = np.arange(3, dtype=np.int8).repeat(by_round.sum(axis=0))
    return {
        "survive": ending > 0,
        "dead": ending == 0,
        "stable": ending == 1,
        "awake": ending == 2,
        "rounds": numbers.repeat(by_round.sum(axis=1)),
        "dead_round": numbers.repeat(by_round[:, 0]),
    }
