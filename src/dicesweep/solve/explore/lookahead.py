"""Guesses what lies beyond the explored states, by trying states further along the lines that the game has taken.

If gold has gone from 0 to 3,000 in 500 rounds, then 10,000 rounds should bring it to about 60,000. So a round is
rolled from some states between 3,000 and 60,000, to see whether an ending or a cap lies in the way.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.common.errors import ConfigError, TooLargeError
from dicesweep.solve.explore.explorer import Explorer
from dicesweep.solve.graph.graph import GOING_ON

_PROBES = 128
_NEAR_MOVES, _MOST_POSITIONS = 20_000, 50_000
_SCOUTED_ROUNDS, _SCOUTED_NUMBERS = 50, 10_000_000


class Outlook(NamedTuple):
    """What lies ahead of a cell whose states seem to grow without bound."""

    passed: Array  # column × state: some states on the lines, none of which is an ending
    ended: Array  # column × state: the endings that a round from some of those can reach


class _Extent(NamedTuple):
    """The least and the greatest value of each column."""

    low: Array
    high: Array

    @classmethod
    def of(cls, states: Array) -> "_Extent":
        return cls(states.min(axis=1, keepdims=True), states.max(axis=1, keepdims=True))

    def excludes(self, states: Array) -> Array:
        return (states < self.low) | (states > self.high)


def look_ahead(explorer: Explorer, cell: int, rounds: int, kept: float = 0.5) -> Outlook | None:
    """None if the cell's states may well run out within so many rounds, or if something new happens there.

    A name is taken to have a cap if a round from the furthest state leaves it under the share `kept` of the way there.
    """
    states, levels, going_on = explorer.history(cell)
    early, known = _Extent.of(states[:, levels <= explorer.levels // 2]), _Extent.of(states)
    recent = states[:, going_on & (levels >= explorer.levels - explorer.levels // 8)][:, ::-1]
    corners = recent[:, np.unique([*recent[1:].argmin(axis=1), *recent[1:].argmax(axis=1)])]
    lines = []
    for corner in np.hsplit(corners, corners.shape[1]):
        # A name that keeps to its early range, such as a streak, is held where it is.
        if not (growing := early.excludes(corner)).any():
            continue
        origin = np.where(growing, states[:, :1], corner)
        try:
            line = _along(explorer, origin, corner, max(2, rounds / explorer.levels), known, kept)
        except ConfigError:  # these states are only guesses, so their faults prove nothing
            return None
        if line is None:
            return None
        lines.append(line)
    if not lines:
        return None
    return Outlook(np.hstack([line.passed for line in lines]), np.hstack([line.ended for line in lines]))


def runs_away(explorer: Explorer, cell: int, rounds: int = limits.LEVELS) -> bool:
    """Whether the cell's states grow for so many rounds, with no ending in sight."""
    outlook = look_ahead(explorer, cell, rounds)
    return outlook is not None and not outlook.ended.size


def still_grows(explorer: Explorer, name: int) -> bool:
    """Whether a lone cell looks endless, and a round from far along its course can take this name further yet.

    A name that is only added to while it is under some bound looks endless too, as nothing pulls it back.
    """
    if (outlook := look_ahead(explorer, 0, limits.LEVELS)) is None:
        return False
    distances = np.abs(outlook.passed[1 + name] - explorer.start.reached[1 + name][0])
    furthest = outlook.passed[:, [distances.argmax()]]
    with suppress(ConfigError):
        onward = _after_a_round(explorer, furthest)[1 + name]
        return bool((np.abs(onward - explorer.start.reached[1 + name][0]) > distances.max()).any())
    return False


def keeps_its_course(explorer: Explorer, cell: int, rounds: int) -> bool:
    """As `runs_away`, but even a cap in the last of those rounds is noticed."""
    outlook = look_ahead(explorer, cell, rounds, kept=0.995)
    return outlook is not None and not outlook.ended.size


def _along(
    explorer: Explorer, origin: Array, corner: Array, times_as_far: float, known: _Extent, kept: float
) -> Outlook | None:
    """The outlook on the line from the origin through one corner of the explored states. Both are single columns."""
    heading = corner - origin
    distance, held = int(np.abs(heading).max()), heading[:, 0] == 0

    def states_at(multiples: Array) -> Array:
        return np.asarray((origin + heading * multiples).clip(-limits.NUMBER, limits.NUMBER).round(), np.int64)

    def have_ended(states: Array) -> Array:
        return explorer.game.endings_of(list(states), explorer.axes) != GOING_ON

    # A rule may test for one exact value, so the nearer states are tried one by one.
    one_by_one = states_at(1 + np.arange(min(limits.LEVELS, int(distance * times_as_far))) / distance)
    probes = states_at(np.geomspace(1, times_as_far, _PROBES))
    if have_ended(one_by_one).any() or have_ended(probes).any():
        return None
    last = _after_a_round(explorer, probes[:, -1:])
    still_far = np.abs(last - origin) > np.floor(kept * np.abs(probes[:, -1:] - origin))
    if not (still_far & ~have_ended(last))[~held].any(axis=1).all():  # a cap has pulled a name back, or it must end
        return None
    reached = _after_a_round(explorer, np.hstack([one_by_one[:, : _NEAR_MOVES // last.shape[1]], probes]))
    ended = have_ended(reached)
    if known.excludes(reached[:, ~ended])[held].any():  # a harder last blow is nothing new: no game goes on from it
        return None
    return Outlook(np.hstack([one_by_one[:, :_NEAR_MOVES], probes]), reached[:, ended])


def scouted(explorer: Explorer) -> Array:
    """Column × state: some states that go on, from all through the game, though exploring got only part of the way."""
    rng, game = np.random.default_rng(0), explorer.game
    positions, met, numbers = np.array(explorer.start.reached), [], 0
    with suppress(ConfigError):
        for _ in range(_SCOUTED_ROUNDS):
            met.append(positions := positions[:, game.endings_of(list(positions), explorer.axes) == GOING_ON])
            if not positions.size or numbers > _SCOUTED_NUMBERS:
                break
            for stage in game.stages:
                some = positions[:, rng.integers(positions.shape[1], size=_PROBES if len(positions) < 16 else 16)]
                positions = np.array(stage.outcomes(list(some), explorer.axes).reached)
                numbers += positions.size
            positions = positions[:, rng.integers(positions.shape[1], size=_PROBES)]
    return np.hstack(met)


def _after_a_round(explorer: Explorer, states: Array) -> Array:
    positions = list(states)
    for stage in explorer.game.stages:
        afford_a_guess(len(positions[0]))
        reached = stage.outcomes(positions, explorer.axes).reached
        distinct = distinct_rows(reached, len(reached[0]))[0]
        positions = [column[distinct] for column in reached]
    return np.array(positions)


def afford_a_guess(positions: int) -> None:
    """A round of many stages can go millions of ways from a few states, and no guess is worth listing those."""
    if positions > _MOST_POSITIONS:
        raise TooLargeError("a round goes too many ways to look ahead")
