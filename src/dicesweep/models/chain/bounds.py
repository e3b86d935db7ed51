"""Decides how far to explore a chain, and refuses one that may never end."""

import math
from typing import NamedTuple

import numpy as np

from dicesweep import limits
from dicesweep.arrays import Array
from dicesweep.dice import faults
from dicesweep.errors import ConfigError, TooLargeError
from dicesweep.models.chain.explore import GOING_ON, Explorer, Size, outcomes
from dicesweep.models.chain.markov import Markov
from dicesweep.models.chain.rule import Rule

_FIRST_STOP = Size(levels=512, states=limits.STATES // 16, moves=limits.MOVES // 4)
_LAST_STOP = Size(limits.LEVELS, limits.STATES, limits.MOVES)
_UNEXPLORED = 1e-18  # under 1e-15, with room for the means that large values weigh on
_UNEXPLORED_AT_OVERFLOW = 1e-40  # even the square of the largest number weighs little then
_PROBES = 512


class Explored(NamedTuple):
    markov: Markov
    visits: Array


def refuse_traps(rule: Rule, markov: Markov) -> None:
    if (trap := markov.trap()) is not None:
        state = rule.describe(markov.graph.states[trap].tolist())
        raise ConfigError(
            f"this rule may never end: it can reach {state}, from where no ending can be reached. "
            "Add an ending under `until` that covers it.",
            rule.until[0].line,
        )


def explore_enough(rule: Rule) -> Explored:
    """Explore every state, or if there is no last one, until the chance of going further is negligible.

    It stops to take stock each time that the work has doubled.
    """
    explorer, stop, before = Explorer(rule, fractions=False), _FIRST_STOP, None
    while True:
        try:
            explorer.explore(stop)
        except ConfigError as error:
            return _short_of_overflow(explorer, error)
        markov = Markov(graph := explorer.graph())
        refuse_traps(rule, markov)
        visits = markov.visits(markov.start)
        if not len(graph.unexplored):
            return Explored(markov, visits)
        left, over = float(visits[graph.unexplored].sum()), graph.endings != GOING_ON
        rarest = np.bincount(graph.endings[over], visits[over], len(rule.until)).min()
        room = min(limit / size for limit, size in zip(_LAST_STOP, explorer.size, strict=True))
        # While an ending is too rare to be accurate yet, go on for a while: the states may run out after all.
        if left < _UNEXPLORED and (left <= 1e-14 * rarest or room < 16 or runs_away(explorer)):
            return Explored(markov, visits)
        if room <= 1 or (before is not None and not _will_vanish(before, left, room) and runs_away(explorer)):
            raise _keeps_growing(explorer, at_limit=room <= 1)
        stop, before = (
            Size(*(min(2 * size, limit) for size, limit in zip(explorer.size, _LAST_STOP, strict=True))),
            left,
        )


def _short_of_overflow(explorer: Explorer, error: ConfigError) -> Explored:
    """A state that doubles soon passes the largest number, but may be far too rare to matter by then."""
    if error.message.startswith(faults.OVERFLOW) and explorer.all_moves_known:
        markov = Markov(explorer.graph())
        refuse_traps(explorer.rule, markov)
        visits = markov.visits(markov.start)
        if visits[markov.graph.unexplored].sum() < _UNEXPLORED_AT_OVERFLOW:
            return Explored(markov, visits)
    raise error


def _will_vanish(before: float, left: float, room: float) -> bool:
    """Whether the unexplored chance, falling as it did while the work doubled, is gone within `room` times more."""
    return left < _UNEXPLORED or (left < before and math.log(_UNEXPLORED / left) / math.log(left / before) < 2 * room)


def runs_away(explorer: Explorer, rounds: int = limits.LEVELS) -> bool:
    """Whether no ending, and no cap, lies this many rounds ahead on the lines from the start through the frontier."""
    rule, frontier, origin = explorer.rule, explorer.frontier_states, explorer.found[0][0]
    corners = np.unique(np.vstack([frontier[frontier.argmin(axis=0)], frontier[frontier.argmax(axis=0)]]), axis=0)
    far = np.geomspace(1, max(2, rounds / explorer.levels), _PROBES // len(corners) + 2)
    for corner in corners:
        ahead = (origin + far[:, None] * (corner - origin)).clip(-limits.NUMBER, limits.NUMBER).round().astype(np.int64)
        try:
            parts = outcomes(explorer.step, rule, ahead)
            reached = np.vstack([part.results for part in parts])
            ends = (explorer.endings_of(reached) != GOING_ON).any()
            hits_exactly = (explorer.endings_of(_every_step(corner, corner - origin)) != GOING_ON).any()
        except ConfigError:  # these states are only guesses, so their faults prove nothing
            return False
        reach = np.abs(ahead[-1] - origin)
        capped = np.abs(parts[-1].results[parts[-1].state == len(ahead) - 1] - origin).max(axis=0) < reach // 2
        if ends or hits_exactly or capped[reach.argmax()]:
            return False
    return True


def _every_step(corner: Array, heading: Array) -> Array:
    """The states straight on from a corner, one apart, since an ending may test for one exact value."""
    unit = heading / max(1, np.abs(heading).max())
    return np.asarray((corner + np.arange(limits.LEVELS)[:, None] * unit).round(), np.int64)


def _keeps_growing(explorer: Explorer, at_limit: bool) -> ConfigError:
    rule, states = explorer.rule, np.concatenate(explorer.found)
    index = int((np.ptp(states, axis=0) - np.ptp(states[: len(states) // 2 + 1], axis=0)).argmax())
    growth = (
        f"{rule.names[index]} keeps growing: it has run from {states[:, index].min():,} to {states[:, index].max():,}"
    )
    line = rule.step[index].line or rule.start[index][1].line
    if at_limit:
        words = ("rounds to reach a state", "states", "moves between states")
        passed = [f"{n:,} {what}" for n, size, what in zip(_LAST_STOP, explorer.size, words, strict=True) if size >= n]
        return TooLargeError(f"it passed the limit of {passed[0]}, and {growth}", line)
    return ConfigError(
        f"{growth} with no end in sight, so this rule may never end within the limits of {limits.STATES:,} states "
        f"and {limits.LEVELS:,} rounds to reach one. "
        "Bound it with min or max, or add an ending under `until`. If it does end, add `solve: false` to the study "
        "to simulate it instead.",
        line,
    )
