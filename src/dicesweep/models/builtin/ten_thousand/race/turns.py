"""Plays many turns at once, backwards from high totals.

Tables run row × dice left × turn. Row r is the total after r more steps of points, and 0 dice left is hot dice. An
*outlook* is the chance to bank and go on to win, to bank and go on to lose, and to bust. Each is a sum of products,
so a rare one keeps its digits.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.models.builtin.ten_thousand.best_turn import TIE, policy_for
from dicesweep.models.builtin.ten_thousand.race.keeps import Breadth, Menu, menu_of
from dicesweep.models.builtin.ten_thousand.race.rules import Rules

WIN, LOSE, BUST, BANKS = range(4)  # an outlook's entries; the last is 1 where the player banks
WON, LOST, BUSTED = np.eye(4)[:BANKS]
_BANKING_TIE = 4e-15  # banking wins a tie, though rounding may have put throwing this far ahead
_REACHES_GOAL = 1e15  # more than any mean score
_ENTRIES_AT_ONCE = 600_000


@dataclass(frozen=True)
class Turns:
    """One player's turns, the longest first. Each begins with a throw."""

    rules: Rules
    strategy: str
    first: Array  # per turn: the points at stake in row 0
    need: Array  # per turn: the row that reaches the goal or, when `chasing`, gets ahead
    opening: Array  # per turn: the opening, or 0 for a player who has a score
    rows: Array  # per turn: how many rows are to be played
    stakes: Array  # turn × 3: what best play gives for a WIN, a LOSE and a BUST
    banked: Array  # row × turn: the outlook of banking
    beyond: Array  # the table of outlooks, of which the rows past `rows` count; the last stands for all later ones
    chasing: bool = False

    @property
    def menu(self) -> Menu:
        return menu_of(self.rules.turn, breadth_of(self.rules, self.strategy, self.chasing))

    @cached_property
    def totals(self) -> Array:
        return self.first + self.rules.step * np.arange(len(self.beyond))[:, None]

    @cached_property
    def stopping(self) -> Array:
        """Row × turn: the outlook of ending the turn there. Below the opening, that is as good as a bust."""
        stopping = np.where((self.totals[: len(self.banked)] < self.opening)[..., None], BUSTED, self.banked)
        stopping[..., BANKS] = 1
        return stopping

    @cached_property
    def must_stop(self) -> Array:
        must = np.zeros(self.beyond.shape[:3], bool)
        must[1:, 0] = self.rules.turn.hot_dice == "none"
        return must

    @cached_property
    def may_stop(self) -> Array:
        may = self.must_stop.copy()
        fewest_left = 0 if self.rules.turn.hot_dice == "optional" else 1
        may[1:, fewest_left:] = (self.totals >= np.maximum(self.rules.turn.min_bank, self.opening))[1:, None]
        return may

    def worth(self, outlooks: Array) -> Array:
        """What best play makes of outlooks for the first so many turns."""
        return np.einsum("...ts,ts->...t", outlooks[..., :BANKS], self.stakes[: outlooks.shape[-2]])

    def backwards(self, menu: Menu) -> Iterator[tuple[int, int, Array]]:
        """Each row to be played, how many turns have it, and where each keep leads, counting rows × dice left."""
        height, width = self.beyond.shape[:2]
        from_row_0, furthest = menu.gains * width + menu.left, (height - 1) * width + menu.left
        rows = np.arange(self.rows[0])[::-1]
        for row, count in zip(rows.tolist(), np.searchsorted(-self.rows, -rows).tolist(), strict=True):
            yield row, count, np.minimum(from_row_0 + row * width, furthest)


class TurnOutlooks(NamedTuple):
    outlooks: Array
    liking: Array  # from each throw, the player takes the keep that leads to the highest

    @property
    def at_start(self) -> Array:
        """Per turn: the outlook of throwing a full hand."""
        return self.outlooks[0, -1]


def breadth_of(rules: Rules, strategy: str, chasing: bool) -> Breadth:
    """More points never hurt, unless they can set off a last turn: their owner could play as if they were fewer."""
    if strategy == "threshold":
        return "best"
    return "all" if strategy == "optimal" and rules.last_turn and not chasing else "richest"


def stakes_for(after_bust: Array) -> Array:
    """Stakes under which an outlook is worth its gain over a bust, given the chances to win and lose after one."""
    return np.stack([after_bust[:, LOSE], -after_bust[:, WIN], np.zeros(len(after_bust))], axis=1)


def rows_to_bank(rules: Rules, first: Array, need: Array, opening: Array) -> Array:
    """The first row from which every total both reaches `need` and may be banked."""
    return np.maximum(need, rules.steps(np.maximum(rules.turn.min_bank, opening) - first)).clip(1)


def margin_of(rules: Rules, strategy: str, varied_rows: int) -> int:
    """How many rows past the played ones a table needs, if outlooks there differ for `varied_rows` rows."""
    largest = int(menu_of(rules.turn, "best").gains.max(initial=1))
    return largest if strategy == "best_turn" else min(largest, varied_rows)


def batches(rules: Rules, rows: Array, margin: int) -> Iterator[Array]:
    """The turns, longest first, in batches whose tables are small."""
    order = np.argsort(-rows, kind="stable")
    while len(order):
        entries = (int(rows[order[0]]) + margin) * (rules.turn.hand_size + 1)
        limits.afford_outcomes(4 * entries)
        count = max(1, _ENTRIES_AT_ONCE // entries)
        yield order[:count]
        order = order[count:]


def play(turns: Turns) -> TurnOutlooks:
    outlooks, menu = turns.beyond.copy(), turns.menu
    if turns.strategy == "optimal":
        must, liking = turns.must_stop, _with_ties_to_banking(turns, outlooks)
        liking_to_stop = _with_ties_to_banking(turns, turns.stopping)
    else:
        must, liking = _by_threshold(turns) if turns.strategy == "threshold" else _by_best_mean(turns)
    played = TurnOutlooks(outlooks, liking)
    for row, count, leads_to in turns.backwards(menu):
        throwing = _throwing(menu, played, leads_to, count)
        stops = must[row, :, :count]
        if turns.strategy == "optimal":
            worth = turns.worth(throwing)
            stops = stops | (turns.may_stop[row, :, :count] & (liking_to_stop[row, :count] >= worth))
            liking[row, :, :count] = np.where(stops, liking_to_stop[row, :count], worth)
        outlooks[row, :, :count] = np.where(stops[..., None], turns.stopping[row, :count], throwing)
    return played


def _throwing(menu: Menu, played: TurnOutlooks, leads_to: Array, count: int) -> Array:
    """Dice left × turn, for the first `count` turns: the outlook of throwing at a row."""
    _, width, turns = played.liking.shape
    liked = played.liking.reshape(-1, turns)[leads_to, :count]
    entries = leads_to[:, None] * turns
    best, chosen = liked[menu.tiers[0]], entries[menu.tiers[0]].repeat(count, axis=1)
    for tier in menu.tiers[1:]:
        other = liked[tier]
        so_far = best[: len(other)]
        np.copyto(chosen[: len(other)], entries[tier], where=other > so_far)
        np.maximum(so_far, other, out=so_far)
    chosen += np.arange(count)
    after = played.outlooks.reshape(-1, 4).take(chosen, axis=0)
    throwing = (menu.chances @ after.reshape(len(chosen), 4 * count)).reshape(width, count, 4)
    throwing[..., BUST] += menu.busts[:, None]
    throwing[..., BANKS] = 0
    return throwing


def _with_ties_to_banking(turns: Turns, outlooks: Array) -> Array:
    worth = turns.worth(outlooks)
    return worth + _BANKING_TIE * np.abs(worth) * outlooks[..., BANKS]


def _reached(turns: Turns) -> Array:
    return (np.arange(len(turns.beyond))[:, None] >= turns.need)[:, None]


def _by_threshold(turns: Turns) -> tuple[Array, Array]:
    """Where the rule of thumb stops. It has one keep for each throw, so it likes all alike."""
    game = turns.rules.turn
    wants_to = _reached(turns)
    if not turns.chasing:
        left = np.arange(game.hand_size + 1)[:, None]
        wants_to = wants_to | (turns.totals >= game.bank_at)[:, None] | ((left >= 1) & (left <= game.bank_with_dice))
    return turns.must_stop | (turns.may_stop & wants_to), np.zeros(turns.may_stop.shape)


def _by_best_mean(turns: Turns) -> tuple[Array, Array]:
    """Where a player for the best mean score stops, and their liking."""
    banks, liking = np.zeros(turns.may_stop.shape, bool), np.zeros(turns.may_stop.shape)
    offsets = turns.first % turns.rules.step
    for opening, offset in set(zip(turns.opening.tolist(), offsets.tolist(), strict=True)):
        alike = (turns.opening == opening) & (offsets == offset)
        totals = turns.totals[:, alike]
        tables = best_mean_tables(turns.rules, opening, int(totals.max()), turns.chasing)
        banks[..., alike], liking[..., alike] = (t[totals // turns.rules.step].transpose(0, 2, 1) for t in tables)
    finishes = turns.may_stop & _reached(turns) & (turns.totals >= turns.opening)[:, None]
    liking = np.where(finishes, _REACHES_GOAL + turns.totals[:, None], liking)
    return turns.must_stop | finishes | (turns.may_stop & banks), liking


def best_mean_tables(rules: Rules, opening: int, highest: int, chasing: bool) -> tuple[Array, Array]:
    """Steps of total × dice left, short of the goal: whether `best_turn` banks, and its liking.

    As in a single turn, a tie goes to banking, or else to more dice. The totals are those in step with `highest`.
    """
    policy = policy_for(rules.for_best_mean(opening), highest)
    hand = rules.turn.hand_size
    banks, means = (np.zeros_like(policy.banks), policy.throwing) if chasing else (policy.banks, policy.worth)
    liking = means * (1 + TIE * np.where(banks, hand + 1, [hand, *range(1, hand + 1)]))
    if chasing and rules.turn.hot_dice == "none":
        liking[:, 0] = -1  # using every die would end the chase
    return banks, liking
