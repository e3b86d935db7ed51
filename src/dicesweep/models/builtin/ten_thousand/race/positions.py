"""My chances from any point of my turn."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.models.builtin.ten_thousand.race.check import play_checked
from dicesweep.models.builtin.ten_thousand.race.finish import chases
from dicesweep.models.builtin.ten_thousand.race.rules import ME, Rules
from dicesweep.models.builtin.ten_thousand.race.scores import Starts, race_of, with_bust
from dicesweep.models.builtin.ten_thousand.race.turns import BUST, LOST, Turns

# Batches of turns, each with which of the positions it holds, and the chances to win and to lose after a bust.
Batches = Iterator[tuple[Array, Turns, Array]]


class Prospects(NamedTuple):
    """Per position, my chances to win and to lose."""

    throwing: Array  # by dice thrown; 0 is the full hand
    banking: Array  # if the total is scored, whatever the least that may be banked
    busting: Array


def prospects(rules: Rules, mine: Array, theirs: Array, totals: Array) -> Prospects:
    """For positions given by the two scores and the points at stake."""
    examples, kinds = distinct_rows([mine, theirs, totals], len(mine))
    count = len(examples)
    found = Prospects(np.zeros((count, rules.turn.hand_size + 1, 2)), np.zeros((count, 2)), np.zeros((count, 2)))
    for some, turns, after_bust in turns_from(rules, ME, mine[examples], theirs[examples], totals[examples]):
        found.throwing[some] = with_bust(play_checked(turns).outlooks[0], after_bust).swapaxes(0, 1)
        found.banking[some], found.busting[some] = turns.banked[0, :, :BUST], after_bust
    # Rounding may have left a certainty just off 1.
    return Prospects(*((chances / chances.sum(axis=-1, keepdims=True).clip(1e-300))[kinds] for chances in found))


def turns_from(rules: Rules, player: int, own: Array, other: Array, totals: Array) -> Batches:
    """The rest of a player's turn, from their own score, the other's and the points at stake."""
    chasing, racing = (other >= rules.goal).nonzero()[0], (other < rules.goal).nonzero()[0]
    if len(chasing):
        need, opening = rules.steps(other + 1 - own - totals)[chasing], rules.opening_at(own[chasing])
        for some, turns in chases(rules, rules.strategies[player], totals[chasing], need, opening):
            yield chasing[some], turns, np.tile(LOST[:BUST], (len(some), 1))
    if len(racing):
        for some, turns, after_bust in _racing_turns(rules, player, own[racing], other[racing], totals[racing]):
            yield racing[some], turns, after_bust


def _racing_turns(rules: Rules, player: int, own: Array, other: Array, totals: Array) -> Batches:
    place, other_place, need = rules.place(own), rules.place(other), rules.steps(rules.goal - own - totals)
    # A total that is not a whole number of steps can change who has the edge, if it is banked.
    side = 1 if player == ME else -1
    edge_after_bust, edge_after_banking = side * rules.edge(own, other), side * rules.edge(own + totals, other)
    after_bust = np.zeros((len(own), 2))
    for edge in np.unique([edge_after_bust, edge_after_banking]).tolist():
        busts, banks = edge_after_bust == edge, edge_after_banking == edge
        race = race_of(rules, edge)
        race.cover(
            player, np.append(place[busts], need[banks].clip(1)), np.append(other_place[busts], other_place[banks])
        )
        after_bust[busts] = race.after_turn(player, place[busts], other_place[busts])
    starts = Starts(totals, need, rules.opening_at(own), other_place, after_bust)
    for edge in np.unique(edge_after_banking).tolist():
        alike = (edge_after_banking == edge).nonzero()[0]
        for some, turns in race_of(rules, edge).turns(player, starts.take(alike)):
            yield alike[some], turns, after_bust[alike[some]]
