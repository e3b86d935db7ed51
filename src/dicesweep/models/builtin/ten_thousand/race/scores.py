"""The chance to win at the start of a turn, for each pair of scores.

Banking leads to a pair nearer the goal, which is solved first. A bust leads to the same pair with the other player
to move, so the two turns of a pair are solved together, by policy iteration:

1. Guess what a bust is worth to each player, and find the best turn for that guess.
2. Work out exactly how the pair ends if both always play those turns. That gives each bust a new worth.
3. Test whether, at that worth, any other turn does better. If none does, both play best. Else choose again.

Improving both players at once is quick, but can go round in circles. So after a few rounds one player waits until
the other has found their best reply. Then each change improves strictly on finitely many ways to play, and must end.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.models.builtin.ten_thousand.race.check import best_worths, confirm, shortfall, unsound
from dicesweep.models.builtin.ten_thousand.race.finish import MOST_ROWS, finish_of, too_long_a_turn
from dicesweep.models.builtin.ten_thousand.race.rules import ME, THEM, Rules
from dicesweep.models.builtin.ten_thousand.race.turns import (
    BUST,
    LOSE,
    Turns,
    batches,
    margin_of,
    play,
    rows_to_bank,
    stakes_for,
)

ROUNDS_TOGETHER = 8
_MOST_ROUNDS = 500
_SAME = 1e-14


class Starts(NamedTuple):
    """Where some turns begin."""

    first: Array  # the points at stake
    need: Array  # the further steps to the goal
    opening: Array
    other: Array  # the other player's place
    after_bust: Array  # the chances to win and to lose

    def take(self, some: Array) -> "Starts":
        return Starts(*(column[some] for column in self))


def never_ends() -> ConfigError:
    return ConfigError(
        "the game need never end: there are scores at which neither player ever banks. "
        "Lower min_bank, opening or bank_at, or change hot_dice or last_turn."
    )


def with_bust(outlooks: Array, after_bust: Array) -> Array:
    """The chances to win and to lose, in all."""
    return outlooks[..., :BUST] + outlooks[..., BUST, None] * after_bust


class Race:
    """Grows as it is asked for more, and gives the same digits in whatever order it is asked."""

    def __init__(self, rules: Rules, edge: int) -> None:
        self.rules, self.edge = rules, edge
        self.is_even = rules.strategies[ME] == rules.strategies[THEM] and not edge
        self._seats = np.array([[self.seat(ME)], [self.seat(THEM)]])
        # By who is to move, their place and the other's place: the mover's chances to win and to lose.
        self.chances = np.zeros((2, 1, 1, 2))
        self._solved = np.zeros((1, 1), bool)  # by my place and theirs

    def seat(self, player: int) -> int:
        """In an even race, both players have the same chances and moves, and only mine are kept."""
        return ME if self.is_even else player

    def cover(self, player: int, place: Array, other: Array) -> None:
        """Solve these pairs of places, and all that can follow them."""
        mine, theirs = (place, other) if player == ME else (other, place)
        more = max(0, int(max(mine.max(), theirs.max())) + 1 - len(self._solved))
        if more:
            self.chances = np.pad(self.chances, [(0, 0), (0, more), (0, more), (0, 0)])
            self._solved = np.pad(self._solved, (0, more))
        asked = np.zeros_like(self._solved)
        asked[mine, theirs] = True
        if not (asked & ~self._solved).any():
            return
        wanted = np.logical_or.accumulate(np.logical_or.accumulate(asked[::-1, ::-1], axis=0), axis=1)[::-1, ::-1]
        if self.is_even:
            wanted = np.triu(wanted | wanted.T)
        pairs = np.stack((wanted & ~self._solved)[1:, 1:].nonzero()) + 1
        sums = pairs.sum(axis=0)
        for total in np.unique(sums):
            self._solve(pairs[:, sums == total])
        self._solved |= wanted | wanted.T if self.is_even else wanted

    def after_turn(self, player: int, place: Array, other: Array) -> Array:
        """A player's chances to win and to lose, having ended their turn at a place."""
        return self.chances[self.seat(1 - player), other, place, ::-1]

    def starts(self, player: int, place: Array, other: Array) -> Starts:
        opening = np.where(self.rules.is_unopened(place), self.rules.opening, 0)
        return Starts(
            np.zeros_like(place), self.rules.need(place), opening, other, self.after_turn(player, place, other)
        )

    def turns(self, player: int, starts: Starts) -> Iterator[tuple[Array, Turns]]:
        """The turns from some starts. Each batch comes with which of them it holds."""
        rules, strategy, finish = self.rules, self.rules.strategies[player], finish_of(self.rules, player)
        unopened = rules.is_unopened(starts.other).astype(int)
        # A last turn must do better than tie, which takes a step more unless the chaser has the edge.
        lead = rules.need(starts.other) - starts.need + (self.edge != (-1 if player == ME else 1))
        rows = rows_to_bank(rules, starts.first, starts.need, starts.opening)
        if rules.last_turn:
            rows = np.maximum(rows, finish.lead_to_be_careful(unopened, starts.after_bust[:, LOSE]) - lead)
        if rows.max() > MOST_ROWS:
            raise too_long_a_turn(rules)
        margin, width = margin_of(rules, strategy, finish.leads), rules.turn.hand_size + 1
        for some in batches(rules, rows, margin):
            first, need, opening, other, after_bust = starts.take(some)
            longest = int(rows[some[0]])
            row = np.arange(longest + margin)[:, None]
            leads = unopened[some] * finish.leads + (lead[some] + row).clip(0, finish.leads - 1)
            beyond = finish.careful.reshape(-1, 4).take(leads[:, None] * width + np.arange(width)[:, None], axis=0)
            banked = finish.banked.reshape(-1, 4).take(leads[:longest], axis=0)
            place = need - row[:longest]
            np.copyto(banked[..., :BUST], self.after_turn(player, place.clip(0), other), where=(place > 0)[..., None])
            yield some, Turns(rules, strategy, first, need, opening, rows[some], stakes_for(after_bust), banked, beyond)

    def _solve(self, places: Array) -> None:
        """Solve pairs of places, none of which leads to another. Arrays here run by player, then pair."""
        by_player = (self.starts(player, places[player], places[1 - player]) for player in (ME, THEM))
        starts = Starts(*map(np.stack, zip(*by_player, strict=True)))
        chooses = np.array([[strategy == "optimal"] for strategy in self.rules.strategies])
        starts.after_bust[:] = _after_bust(self._guess(places))
        outlooks, shortfalls = np.zeros((*places.shape, 4)), np.zeros(places.shape)
        choosing, chosen_for = np.ones(places.shape, bool), np.zeros_like(starts.after_bust)
        for rounds in range(_MOST_ROUNDS):
            for where, turns in self._turns_of_both(starts, choosing):
                outlooks[where] = play(turns).at_start
                chosen_for[where] = starts.after_bust[where]
            chances = _taking_turns(outlooks)
            starts.after_bust[:] = _after_bust(chances)
            for where, turns in self._turns_of_both(starts, chooses & choosing.any(axis=0)):
                shortfalls[where] = shortfall(turns, outlooks[where], best_worths(turns)[0, -1])
            settled = (chosen_for == starts.after_bust).all(axis=-1)  # choosing again would change nothing
            confirm(shortfalls[settled])
            choosing = ~settled & ~(shortfalls <= _SAME)
            if not choosing.any():
                self.chances[self._seats, places, places[::-1]] = chances
                return
            if rounds >= ROUNDS_TOGETHER:
                choosing[ME] &= ~choosing[THEM]
        raise unsound("a change of move always does better")

    def _turns_of_both(self, starts: Starts, wanted: Array) -> Iterator[tuple[tuple[Array, Array], Turns]]:
        for seat in (ME, THEM):
            seated = wanted & (self._seats == seat)
            players, pairs = seated.nonzero()
            if len(pairs):
                for some, turns in self.turns(seat, starts.take(seated)):
                    yield (players[some], pairs[some]), turns

    def _guess(self, places: Array) -> Array:
        """Carry on the odds of the three nearest pairs. A good guess saves a round; a bad one does no harm."""
        with np.errstate(all="ignore"):
            own, other, both = (
                np.divide(*np.moveaxis(self.chances[self._seats, places - a, places[::-1] - b], -1, 0))
                for a, b in ((1, 0), (0, 1), (1, 1))
            )
            odds = own * other / both
            for nearby in (own, other):
                odds = np.where(np.isfinite(odds), odds, nearby)
            # A guess that it is bad to move might stop both players from banking.
            odds = np.where(np.isfinite(odds).all(axis=0) & (odds.prod(axis=0) >= 1), odds, 1)
        return np.stack([odds / (1 + odds), 1 / (1 + odds)], axis=-1)


def _after_bust(chances: Array) -> Array:
    """After a bust, each player wins just when the other, moving first, loses."""
    return chances[::-1, :, ::-1]


def _taking_turns(outlooks: Array) -> Array:
    """Each player's chances to win and to lose, moving first, if the two repeat these turns until one banks."""
    ends = with_bust(outlooks, _after_bust(outlooks[..., :BUST]))
    someone_banks = ends.sum(axis=-1, keepdims=True)
    if not someone_banks.all():
        raise never_ends()
    return ends / someone_banks


@lru_cache(maxsize=32)
def race_of(rules: Rules, edge: int) -> Race:
    return Race(rules, edge)
