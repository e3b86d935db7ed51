"""Expected visits within a loop of states, by the GTH elimination of Grassmann, Taksar and Heyman.

It is Gaussian elimination that never subtracts: the chance of leaving a state is added up from where it can go, never
taken as one minus the chance of staying. That keeps the relative accuracy of the rarest endings.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.solve import costs

BLOCK = 128
_MOST_NUMBERS = 10 * limits.OUTCOMES


def visits_matrix(moves: Array, exits: Array) -> Array:
    """The fundamental matrix, or inverse of (I - moves), found by halves, for one loop or a stack of them.

    `moves` is source × target, and its diagonal is never read. `exits` has each state's chance of leaving the loop.
    """
    if exits.shape[-1] == 1:
        return 1 / exits[..., None]
    a, b = slice(exits.shape[-1] // 2), slice(exits.shape[-1] // 2, None)
    onward, back = moves[..., a, b], moves[..., b, a]
    first = visits_matrix(moves[..., a, a], exits[..., a] + onward.sum(axis=-1))
    through, returning = first @ onward, back @ first
    second = visits_matrix(moves[..., b, b] + back @ through, exits[..., b] + (returning @ exits[..., a, None])[..., 0])
    visits = np.empty_like(moves)
    visits[..., b, b], visits[..., a, b], visits[..., b, a] = second, through @ second, second @ returning
    visits[..., a, a] = first + visits[..., a, b] @ returning
    return visits


class Order(NamedTuple):
    """An order in which to eliminate a loop's states."""

    states: Array
    joins: Array  # for each state in that order, the block at which it joins the front
    seconds: float  # infinite if it needs too much memory


class _Eliminated(NamedTuple):
    states: Array
    front: Array  # the remaining states that touch this block or an earlier one
    visits: Array
    through: Array  # block × front: where a visit to the block comes out
    back: Array  # front × block


class Elimination:
    """Eliminates a block of states at a time, holding only the states next to the eliminated ones densely."""

    def __init__(self, moves: sparse.csr_array, exits: Array, plan: Order) -> None:
        self.blocks: list[_Eliminated] = []
        order, joins, _ = plan
        moves, exits = moves[order][:, order], exits[order]
        by_block = np.split(
            joins.argsort(kind="stable"), np.bincount(joins, minlength=-(-len(exits) // BLOCK)).cumsum()
        )
        front, fill = np.zeros(0, int), np.zeros((0, 0))
        for start, joining in zip(range(0, len(exits), BLOCK), by_block, strict=False):
            size = min(BLOCK, len(exits) - start)
            active = np.union1d(front, joining)
            dense = np.zeros((len(active), len(active)))
            dense[np.ix_(*[active.searchsorted(front)] * 2)] = fill
            block, front = active[:size], active[size:]
            dense[:size] += moves[block][:, active].toarray()
            dense[size:, :size] += moves[front][:, start : start + size].toarray()
            onward, back = dense[:size, size:], dense[size:, :size].copy()
            visits = visits_matrix(dense[:size, :size], exits[block] + onward.sum(axis=1))
            through = visits @ onward
            fill = dense[size:, size:] + back @ through
            exits[front] += back @ (visits @ exits[block])
            self.blocks.append(_Eliminated(order[block], order[front], visits, through, back))

    def visits(self, arrivals: Array) -> Array:
        """How often each state is visited, given how often the loop is entered at each."""
        flow = arrivals.copy()
        for block in self.blocks:
            flow[block.front] += flow[block.states] @ block.through
        for block in reversed(self.blocks):
            flow[block.states] = (flow[block.states] + flow[block.front] @ block.back) @ block.visits
        return flow

    def values(self, gains: Array) -> Array:
        """All that is gained from each state until the loop is left, given what each visit to a state gains."""
        values = gains.copy()
        for block in self.blocks:
            values[block.states] = block.visits @ values[block.states]
            values[block.front] += block.back @ values[block.states]
        for block in reversed(self.blocks):
            values[block.states] += block.through @ values[block.front]
        return values


def cheapest_order(moves: sparse.csr_array) -> Order:
    """The order that keeps the front smallest: as found, or by Cuthill and McKee's method."""
    links = moves.tocoo()
    banded = csgraph.reverse_cuthill_mckee(sparse.csr_array(moves + moves.T), True)
    return min((_costed(links, order) for order in (np.arange(len(banded)), banded)), key=lambda plan: plan.seconds)


def _costed(links: sparse.coo_array, order: Array) -> Order:
    place = order.argsort()
    sources, targets = place[links.row], place[links.col]
    earliest = np.arange(len(order))
    np.minimum.at(earliest, sources, targets)
    np.minimum.at(earliest, targets, sources)
    joins = earliest // BLOCK
    blocks = -(-len(order) // BLOCK)
    fronts = (np.bincount(joins, minlength=blocks).cumsum() - BLOCK * np.arange(blocks)).astype(float)
    fits = 2 * BLOCK * fronts.sum() + 4 * fronts.max() ** 2 <= _MOST_NUMBERS
    return Order(order, joins, costs.eliminating(fronts, len(order)) if fits else math.inf)
