"""Expected visits within a group of states that can all reach one another.

Elimination here never subtracts: the chance of leaving a state is added up from where it can go, never taken as
one minus the chance of staying. That keeps the relative accuracy of the rarest endings.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from dicesweep import limits
from dicesweep.arrays import Array
from dicesweep.errors import TooLargeError

_BLOCK = 128
_MOST_NUMBERS = 10 * limits.OUTCOMES


def visits_matrix(moves: Array, exits: Array) -> Array:
    """The inverse of (I - moves), by halves. The diagonal of `moves` is never read."""
    if len(exits) == 1:
        return 1 / exits[:, None]
    half = len(exits) // 2
    onward, back = moves[:half, half:], moves[half:, :half]
    first = visits_matrix(moves[:half, :half], exits[:half] + onward.sum(axis=1))
    through, returning = first @ onward, back @ first
    second = visits_matrix(moves[half:, half:] + back @ through, exits[half:] + returning @ exits[:half])
    visits = np.empty_like(moves)
    visits[half:, half:], visits[:half, half:], visits[half:, :half] = second, through @ second, second @ returning
    visits[:half, :half] = first + visits[:half, half:] @ returning
    return visits


class _Block(NamedTuple):
    states: Array
    front: Array  # the remaining states that touch this block or an earlier one
    visits: Array
    through: Array  # block × front: where a visit to the block comes out
    back: Array  # front × block


class Group:
    """Eliminates a block of states at a time, holding only the states next to the eliminated ones densely."""

    def __init__(self, moves: sparse.csr_array, exits: Array) -> None:
        self.blocks: list[_Block] = []
        if len(exits) <= _BLOCK:
            none = np.zeros((len(exits), 0))
            self.blocks.append(
                _Block(np.arange(len(exits)), np.zeros(0, int), visits_matrix(moves.toarray(), exits), none, none.T)
            )
            return
        order, joins = _cheapest_order(moves)
        moves, exits = moves[order][:, order], exits[order]
        by_block = np.split(
            joins.argsort(kind="stable"), np.bincount(joins, minlength=-(-len(exits) // _BLOCK)).cumsum()
        )
        front, fill = np.zeros(0, int), np.zeros((0, 0))
        for start, joining in zip(range(0, len(exits), _BLOCK), by_block, strict=False):
            size = min(_BLOCK, len(exits) - start)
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
            self.blocks.append(_Block(order[block], order[front], visits, through, back))

    def visits(self, arrivals: Array) -> Array:
        """How often each state is visited, given how often the group is entered at each."""
        flow = arrivals.copy()
        for block in self.blocks:
            flow[block.front] += flow[block.states] @ block.through
        for block in reversed(self.blocks):
            flow[block.states] = (flow[block.states] + flow[block.front] @ block.back) @ block.visits
        return flow


def _cheapest_order(moves: sparse.csr_array) -> tuple[Array, Array]:
    """An order that keeps the front small, and the block at which each state in that order joins the front."""
    size = moves.shape[0]
    links = moves.tocoo()
    candidates = []
    for order in (np.arange(size), csgraph.reverse_cuthill_mckee(sparse.csr_array(moves + moves.T), True)):
        place = order.argsort()
        earliest = np.arange(size)
        np.minimum.at(earliest, place[links.row], place[links.col])
        np.minimum.at(earliest, place[links.col], place[links.row])
        joins = earliest // _BLOCK
        blocks = -(-size // _BLOCK)
        fronts = np.bincount(joins, minlength=blocks).cumsum() - _BLOCK * np.arange(blocks)
        candidates.append((float((fronts.astype(float) ** 2).sum()), fronts, order, joins))
    work, fronts, order, joins = min(candidates, key=lambda candidate: candidate[0])
    if 2 * _BLOCK * fronts.sum() + 4 * fronts.max() ** 2 > _MOST_NUMBERS:
        raise TooLargeError(f"{size:,} of its states all lead to one another")
    limits.afford_seconds(work * 3e-8 + size * 4e-5)
    return order, joins
