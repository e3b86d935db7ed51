"""A choice as a stage of a round: the options in each situation, and where each leads.

A *situation* is a position at a choice. It holds all that the player knows and that can still matter.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows, starts_of, unroll
from dicesweep.solve.graph.graph import ranges
from dicesweep.solve.graph.numbering import Numbering
from dicesweep.solve.pools.hands import HandList, HandTable
from dicesweep.solve.rolls.choices import Aspect, CarriedValue, Offer
from dicesweep.solve.rounds.stage import Axes, Outcomes, Positions, RoundStage, TooLargeInAnyPartError

_FEWER_PICKS = (
    "Offer fewer or smaller dice, allow fewer to be picked, or choose a number instead, such as how many of the lowest "
    "dice to take"
)


class Options(NamedTuple):
    """The options of some situations, one situation's after another's, each in the order that breaks ties."""

    counts: Array  # per situation
    picks: Array  # a number, or the number of the hand that is picked


class Asked(NamedTuple):
    """Whether anyone is asked to choose in each situation, who, and which numbers are on offer."""

    is_made: Array  # per situation
    is_theirs: Array  # per situation: the opponent picks
    ends: list[Array]  # per situation: the low and the high end of the first interval, then those of the next

    def intervals(self) -> tuple[Array, Array]:
        """The low and the high ends, as interval × situation. Where no choice is made, just 0 is on offer."""
        lows, highs = (np.array(self.ends[first::2]) * self.is_made for first in (0, 1))
        highs[1:] -= ~self.is_made
        return lows, highs


class NumberStage(RoundStage):
    """The stage of a `choose`, and the base of every choice's stage.

    Every option is an outcome with a weight of 1. Where no choice is made, there is just one.
    """

    def __init__(self, offer: Offer) -> None:
        columns = [value.column for value in offer.situation]
        super().__init__(columns, offer.settings, fractions=False)
        self.offer = offer

    def asked(self, situations: Positions) -> Asked:
        is_made, is_theirs, *ends = self.sure_results(situations, {})
        made = is_made != 0
        return Asked(made, made & (is_theirs != 0), ends)

    def options(self, situations: Positions) -> Options:
        lows, highs = self.asked(situations).intervals()
        sizes = np.maximum(highs - lows + 1, 0)
        limits.afford_outcomes(sizes.sum(dtype=float))
        return Options(sizes.sum(axis=0), ranges(lows.T.ravel(), sizes.T.ravel()))

    def after(self, situations: Positions, picks: Array) -> list[Array]:
        """The position that each situation comes to, with its pick."""
        known = dict(zip(self.names, situations[1:], strict=True))
        known |= self.picked_columns(known, picks)
        return [situations[0], *(known[value.column] for value in self.offer.onward)]

    def picked_columns(self, known: dict[str, Array], picks: Array) -> dict[str, Array]:
        """The columns that each pick sets, given those of its situation."""
        return {value.column: picks for value in self.offer.onward if value.column not in known}

    def outcomes(self, positions: Positions, axes: Axes) -> Outcomes:
        counts, picks = self.options(positions)
        reached = self.after([column.repeat(counts) for column in positions], picks)
        return Outcomes(counts, reached, np.ones(len(picks)), 1, endless=False)


class DiceStage(NumberStage):
    """`choose_dice` and `choose_reroll`. Each distinct hand is gone through once."""

    def __init__(self, offer: Offer, hands: HandList) -> None:
        super().__init__(offer)
        assert offer.pool
        self.hands, self.hand_column = hands, offer.pool.column
        self.new = [value for value in offer.onward if value.column not in self.names]
        self._offers = Numbering(3)  # each is a hand, and the fewest and the most dice that may be picked from it
        self._listed = Options(np.zeros(0, np.int64), np.zeros(0, np.int64))  # by the number of the offer

    def options(self, situations: Positions) -> Options:
        fewest, most = self.asked(situations).intervals()
        hands = situations[1 + self.names.index(self.hand_column)]
        offers = self._offers.number([hands, fewest[0], most[0]])
        if self._offers.count > len(self._listed.counts):
            self._list_picks(*self._offers.rows(slice(len(self._listed.counts), None)))
        counts, picks = self._listed
        limits.afford_outcomes(counts[offers].sum())
        return Options(counts[offers], picks[ranges(starts_of(counts)[offers], counts[offers])])

    def _list_picks(self, hands: Array, fewest: Array, most: Array) -> None:
        faces, counts = self.hands.hands(hands)
        if (ways := ways_to_pick(counts, fewest, most, limits.PICKS - len(self._listed.picks))) is None:
            reason = f"its hands can be picked from in more than {limits.PICKS:,} ways. {_FEWER_PICKS}"
            raise self.offer.site.blamed(TooLargeInAnyPartError(reason))
        hand_of_way, picked = ways
        more = np.bincount(hand_of_way, minlength=len(hands)), self.hands.numbers(HandTable(faces, picked))
        self._listed = Options(*map(np.concatenate, zip(self._listed, more, strict=True)))

    def picked_columns(self, known: dict[str, Array], picks: Array) -> dict[str, Array]:
        # The hand matters only for the dice that are left in it.
        hands = known[self.hand_column] if any(value.is_rest for value in self.new) else picks
        examples, kinds = distinct_rows([hands, picks], len(picks))
        faces, counts = self.hands.hands(np.concatenate([hands[examples], picks[examples]]))
        whole, picked = np.hsplit(counts, 2)
        dice = {False: HandTable(faces, picked), True: HandTable(faces, whole - picked)}
        return {value.column: _aspect(value, dice[value.is_rest])[kinds] for value in self.new}


def _aspect(value: CarriedValue, dice: HandTable) -> Array:
    if value.aspect is Aspect.HAND and value.listing:
        return value.listing.numbers_of(dice)
    return dice.sums(lambda face: 1 if value.aspect is Aspect.SIZE else face.number)


def stage_of(offer: Offer, hands: HandList) -> NumberStage:
    return DiceStage(offer, hands) if offer.pool else NumberStage(offer)


def ways_to_pick(counts: Array, fewest: Array, most: Array, room: int) -> tuple[Array, Array] | None:
    """Each way's hand, and a table of face × way of the dice that it takes. None if there are over `room` ways.

    `counts` is face × hand, from the lowest face up. `fewest` and `most` say how many dice may be picked from each
    hand. One hand's ways come after another's. The fewest dice come first, and then the lowest.
    """
    # A hand shows few of the faces, so step through its own: its lowest, its next lowest, and so on.
    own_faces = (counts == 0).argsort(axis=0, kind="stable")[: np.count_nonzero(counts, axis=0).max()]
    later = counts.sum(axis=0, dtype=np.int64)
    hand = (np.maximum(fewest, 0) <= np.minimum(most, later)).nonzero()[0]
    size, steps = np.zeros(len(hand), np.int64), []
    for here in np.take_along_axis(counts, own_faces, axis=0).astype(np.int64):
        later = later - here
        high = np.minimum(here[hand], most[hand] - size)
        branches = high - (fewest[hand] - size - later[hand]).clip(0) + 1
        if branches.sum() > room:  # every branch leads to at least one way
            return None
        parent, fewer = unroll(branches)
        taken = high[parent] - fewer
        hand, size = hand[parent], size[parent] + taken
        steps.append((parent.astype(np.int32), taken.astype(counts.dtype)))
    way = np.lexsort([size, hand])
    picked, columns = np.zeros((len(counts), len(way)), counts.dtype), np.arange(len(way))
    for faces, (parent, taken) in zip(own_faces[::-1], reversed(steps), strict=True):
        picked[faces[hand], columns] = taken[way]
        way = parent[way]
    return hand, picked
