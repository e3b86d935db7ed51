"""What all the parts of one sampled roll share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.language import terms, tree
from dicesweep.language.faces import NO_ORIGIN, Symbols, from_counts
from dicesweep.simulate.hands import Hands, Value

_DICE_AT_ONCE = 2**22


class CrowdedError(Exception):
    """Too many dice to hold for this many trials at once."""


class Player(Protocol):
    def pick(self, choice: terms.Choose, names: Mapping[str, Value], trials: int, tools: Tools) -> Value:
        """In each trial, a number, or some of the dice that are on offer."""


@dataclass
class Tools:
    """A die's *label* is a place in a list of (symbols, origin). Label 0 has neither."""

    rng: np.random.Generator
    rerolls: bool  # whether dice must remember how they were rolled
    can_split: bool
    player: Player | None = None
    labels: dict[tuple[Symbols, int], int] = field(default_factory=lambda: {((), NO_ORIGIN): 0})
    # For each origin: given some of its seats, a fresh die for each. A *seat* is a trial of the roll that made it.
    rollers: dict[int, Callable[[Array], Hands]] = field(default_factory=dict)
    written_as: dict[int, tree.Node] = field(default_factory=dict)  # for each origin, the term that rolled it

    def make_room(self, dice: int) -> None:
        if dice > _DICE_AT_ONCE and self.can_split:
            raise CrowdedError

    def labels_for(self, symbols: Sequence[Symbols], origin: int = NO_ORIGIN) -> Array:
        return np.array([self.labels.setdefault((item, origin), len(self.labels)) for item in symbols], np.int32)

    def symbol_counts(self, symbol: str) -> Array:
        return np.array([symbols.count(symbol) for symbols, _ in self.labels])

    def origins(self) -> Array:
        return np.array([origin for _, origin in self.labels])

    def ranks(self, with_origins: bool = True) -> Array:
        """For each label, how it ranks among dice of one number."""
        keys = [label if with_origins else label[:1] for label in self.labels]
        places = {key: place for place, key in enumerate(sorted(set(keys)))}
        return np.array([places[key] for key in keys])

    def count_symbol(self, hands: Hands, symbol: str) -> Array:
        if hands.labels is None:
            return np.zeros(hands.trials, np.int64)
        return np.asarray((self.symbol_counts(symbol)[hands.labels] * hands.held).sum(axis=0))

    def label_of_all(self, hands: Hands) -> Array | None:
        """For each trial, the label of a die that shows all the hand's symbols."""
        names = sorted({symbol for symbols, _ in self.labels for symbol in symbols})
        if hands.labels is None or not names:
            return None
        counts = [self.count_symbol(hands, symbol) for symbol in names]
        examples, kinds = distinct_rows(counts, hands.trials)
        return self.labels_for([from_counts(names, row) for row in np.array(counts)[:, examples].T.tolist()])[kinds]

    def remembering(self, hands: Hands, roll_again: Callable[[Array], Hands], term: tree.Node) -> Hands:
        """The dice, marked with a new origin and their seats, if any `reroll` may need that."""
        if not self.rerolls:
            return hands
        origin = len(self.rollers) + 1
        self.written_as[origin] = term
        self.rollers[origin] = lambda seats: self._marked(roll_again(seats), origin, seats)
        return self._marked(hands, origin, np.arange(hands.trials))

    def _marked(self, hands: Hands, origin: int, seats: Array) -> Hands:
        in_use = np.zeros(1, int) if hands.labels is None else np.unique(hands.labels)
        known = list(self.labels)
        renamed = np.zeros(len(known), np.int32)
        renamed[in_use] = self.labels_for([known[label][0] for label in in_use], origin)
        return replace(hands, labels=renamed[hands.layer("labels")], seats=np.broadcast_to(seats, hands.held.shape))
