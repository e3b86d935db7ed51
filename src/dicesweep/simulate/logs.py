"""What happens in the few trials of a batch that are watched: each throw, choice and change, in order.

Watching changes nothing, so a watched trial is one that the simulation counts.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import terms, tree
from dicesweep.language.faces import Face
from dicesweep.language.rules.state import StateVariable
from dicesweep.language.statements import Naming


class DieHistory(NamedTuple):
    first: int  # what it showed at first
    face: int  # and after any reroll
    explosions: Sequence[int]  # those that were added to it


class Thrown(NamedTuple):
    """Some dice, a `chance`, a draw or a `reroll`."""

    term: tree.Node
    expression: tree.Expression  # the one that holds the term
    faces: Sequence[Face]
    sides: int = 0  # if they are plain dice
    history: Sequence[DieHistory] = ()  # if they could be rerolled, or explode
    kept: Sequence[Face] | None = None  # if only some are
    is_a_pool: bool = False  # the rule looks at each die, so their total may mean nothing


class Counted(NamedTuple):
    """What a function such as `count` made of dice that were thrown just for it."""

    text: str
    number: int


class Chosen(NamedTuple):
    term: terms.Choose
    option: int | Sequence[Face]
    is_theirs: bool


class Named(NamedTuple):
    naming: Naming
    value: int | Sequence[Face]
    denominator: int


class Changed(NamedTuple):
    """Some variables of the state, each with its value before and after. At the start, there is none before."""

    values: Mapping[str, tuple[int | None, int]]


class RoundBegins(NamedTuple):
    number: int


class GameEnds(NamedTuple):
    rounds: int


Event = Thrown | Counted | Chosen | Named | Changed | RoundBegins | GameEnds


@dataclass
class Log:
    """The events of one trial. The turns of a `repeat` are played side by side, so each gets a log within this one."""

    entries: list[Event | Log] = field(default_factory=list)
    state: dict[str, int] = field(default_factory=dict)
    variables: Sequence[StateVariable] = ()  # those of the state, if it is a chain
    last_throw: Thrown | None = None  # it counts only if the trial turns out to have come that way
    _round_began: int = 0  # a place among the entries

    def add(self, event: Event) -> None:
        self.entries.append(event)

    def inner(self) -> Log:
        self.entries.append(log := Log())
        return log

    def set_state(self, values: Mapping[str, int]) -> None:
        changes = {name: (self.state.get(name), value) for name, value in values.items()}
        if changes := {name: (before, after) for name, (before, after) in changes.items() if before != after}:
            self.add(Changed(changes))
        self.state |= values

    def begin_round(self, number: int) -> None:
        """Of a very long game, just the first rounds and the latest are kept."""
        if number > limits.ROUNDS_SHOWN + 1:
            del self.entries[self._round_began :]
        self._round_began = len(self.entries)
        self.add(RoundBegins(number))

    def clear(self) -> None:
        self.entries, self.state = [], {}

    def events(self) -> list[Event]:
        return [event for entry in self.entries for event in (entry.events() if isinstance(entry, Log) else [entry])]


Logs = Mapping[int, Log]  # by the trial's position in its batch


def moved(logs: Logs, positions: Array) -> Logs:
    """The logs of a batch that is made of the trials at these positions."""
    if not logs:
        return logs
    return {place: logs[positions.item(place)] for place in np.isin(positions, list(logs)).nonzero()[0].tolist()}


def repeated(logs: Logs, trials: int, times: int) -> Logs:
    """The logs of a batch that holds each of these trials several times."""
    return {turn * trials + position: log.inner() for position, log in logs.items() for turn in range(times)}
