"""What all the parts of one simulated roll share: the dice cup, the player, and the meaning of each die's label."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.language import terms, tree
from dicesweep.language.faces import NO_ORIGIN, Face, Symbols, from_counts
from dicesweep.simulate import integers
from dicesweep.simulate.cup import DiceCup
from dicesweep.simulate.integers import Integers, type_for
from dicesweep.simulate.pools.hands import Hands

_DICE_AT_ONCE = 2**22

RollAgain = Callable[[Array], Hands]  # given some trials of the term that made a die, a fresh die for each


class CrowdedError(Exception):
    """There are too many dice to hold for this many trials at once."""


class Player(Protocol):
    def pick(self, choice: terms.Choose, seen: Callable[[str], Hands], trials: int, tools: Tools) -> Array | Hands:
        """In each trial, a number, or some of the dice that are on offer. `seen` gives any name's dice."""


class Labels:
    """Numbers each kind of die that is met, by its symbols and its origin. Label 0 has neither.

    A die's origin is the term that rolled it, so that `reroll` can roll the same kind again.
    """

    def __init__(self) -> None:
        self.meanings: dict[tuple[Symbols, int], int] = {((), NO_ORIGIN): 0}

    def of(self, symbols: Sequence[Symbols], origin: int = NO_ORIGIN) -> Array:
        labels = [self.meanings.setdefault((item, origin), len(self.meanings)) for item in symbols]
        return np.array(labels, type_for(0, len(self.meanings)))

    def ranks(self, with_origins: bool = True) -> Array:
        """For each label, how it ranks among dice of one number."""
        keys = [meaning if with_origins else meaning[:1] for meaning in self.meanings]
        places = {key: place for place, key in enumerate(sorted(set(keys)))}
        return np.array([places[key] for key in keys], type_for(0, len(keys)))

    def origins(self) -> Array:
        origins = [origin for _, origin in self.meanings]
        return np.array(origins, type_for(0, max(origins)))

    def count_symbol(self, hands: Hands, symbol: str) -> Integers:
        if hands.labels is None:
            return integers.constant(0)
        counts = [symbols.count(symbol) for symbols, _ in self.meanings]
        shown = np.array(counts, type_for(0, max(counts))).take(hands.labels)
        return integers.column_sums(shown * hands.held.view(np.int8), 0, max(counts))

    def count_face(self, hands: Hands, face: Face) -> Integers:
        has_its_symbols = np.array([symbols == face.symbols for symbols, _ in self.meanings])
        return hands.only((hands.faces == face.number) & has_its_symbols.take(hands.table("labels"))).size()

    def of_whole_hand(self, hands: Hands) -> Array | None:
        """For each trial, the label of a die that shows all the hand's symbols."""
        names = sorted({symbol for symbols, _ in self.meanings for symbol in symbols})
        if hands.labels is None or not names:
            return None
        counts = integers.stacked((self.count_symbol(hands, symbol) for symbol in names), hands.trials)
        examples, kinds = distinct_rows(list(counts), hands.trials)
        return self.of([from_counts(names, row) for row in counts[:, examples].T.tolist()])[kinds]

    def with_origin(self, hands: Hands, origin: int) -> Hands:
        if hands.labels is None:
            return replace(hands, labels=np.full(hands.held.shape, self.of([()], origin)[0]))
        renamed = self.of([symbols for symbols, _ in self.meanings], origin)
        return replace(hands, labels=renamed.take(hands.labels))


@dataclass
class Tools:
    cup: DiceCup
    rerolls: bool  # whether dice must remember how they were rolled
    can_split: bool  # whether these trials could be played in smaller batches
    player: Player | None = None
    is_watched: bool = False  # whether any trial keeps a log
    labels: Labels = field(default_factory=Labels)
    rollers: dict[int, RollAgain] = field(default_factory=dict)  # by origin
    written_as: dict[int, tree.Node] = field(default_factory=dict)  # by origin, the term that rolled it

    def for_a_new_round(self) -> Tools:
        """No die outlasts its round, so the labels start afresh."""
        return Tools(self.cup, self.rerolls, self.can_split, self.player, self.is_watched)

    def make_room(self, dice: int) -> None:
        if dice > _DICE_AT_ONCE and self.can_split:
            raise CrowdedError

    def remembering(self, hands: Hands, roll_again: RollAgain, term: tree.Node, varies: bool) -> Hands:
        """The dice with a new origin, if any `reroll` may need that. It `varies` if trials roll different dice."""
        if not self.rerolls:
            return hands
        origin = len(self.rollers) + 1

        def marked(dice: Hands, trials: Array) -> Hands:
            rolled_in = np.broadcast_to(trials, dice.held.shape) if varies else None
            return replace(self.labels.with_origin(dice, origin), rolled_in=rolled_in)

        self.written_as[origin] = term
        self.rollers[origin] = lambda trials: marked(roll_again(trials), trials)
        return marked(hands, np.arange(hands.trials, dtype=type_for(0, hands.trials)))
