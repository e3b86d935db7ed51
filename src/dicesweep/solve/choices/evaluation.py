"""Policy evaluation: once every choice is fixed, the values in a loop solve `values = rewards + moves @ values`.

Sparse LU factorisation is quick, but it subtracts, so it can lose the digits of a loop that is very rarely left. Where
it does, or is too large, the equations go to the solver of ordinary chains, which never subtracts.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from dicesweep.common.arrays import Array
from dicesweep.common.limits import ROUNDING
from dicesweep.solve.graph.loops import LargeLoop

_MOST_FACTORED = 50_000
_MOST_FILLED = 4_000_000  # entries that factoring may add, if the unknowns are not first put in a better order


def values_under(moves: sparse.csr_array, rewards: Array, given: Array, check_it_ends: Callable[[], None]) -> Array:
    """The value of each node of a loop. `moves` is node × target, and has the chance of each move.

    The targets are the loop's own nodes, and then those outside it. `given` has the values of the latter, after a 0 for
    each of the former. `check_it_ends` must raise an error if some node can never leave.
    """
    values, (unknown, returned_to) = given.copy(), _unknowns(moves)
    if len(unknown):
        own = moves[unknown]
        gains, exits = rewards[unknown] + own @ given, own @ (np.arange(len(given)) >= len(rewards)).astype(float)
        within = own[:, unknown]
        in_order = returned_to * len(unknown) <= _MOST_FILLED
        can_factor = in_order or len(unknown) <= _MOST_FACTORED
        found = _factored(within, exits, gains, in_order) if can_factor else None
        if found is None:
            check_it_ends()
            found = _without_subtracting(within, exits, gains)
        values[unknown] = found
    return np.asarray(rewards + moves @ values)


def _unknowns(moves: sparse.csr_array) -> tuple[Array, int]:
    """The nodes that some move enters. Last come those that a move leads back to, and it says how many those are.

    Where they are few, as the starts of the turns are in Pig, the equations are all but solved in this order.
    """
    size, width = moves.shape
    last_sources = np.full(width, -1)  # per target. Of several that are assigned to one place, the last stays
    last_sources[moves.indices] = np.arange(size).repeat(np.diff(moves.indptr))
    is_entered, is_returned_to = last_sources[:size] >= 0, last_sources[:size] > np.arange(size)
    last = is_returned_to.nonzero()[0]
    return np.concatenate([(is_entered & ~is_returned_to).nonzero()[0], last]), len(last)


def _factored(moves: sparse.csr_array, exits: Array, gains: Array, in_order: bool) -> Array | None:
    """The values by LU factorisation, or None unless it also finds that the chance of leaving the loop is 1."""
    equations = sparse.eye_array(len(exits), format="csr") - moves
    try:
        # Pivots on the diagonal keep the digits of rare chances. It is too sparse to gain from dense blocks.
        factors = splu(
            equations.tocsc(),
            "NATURAL" if in_order else "COLAMD",
            diag_pivot_thresh=0,
            relax=1,
            panel_size=1,
            options={"SymmetricMode": True},
        )
    except RuntimeError:  # it is singular
        return None
    values, out = factors.solve(np.column_stack([gains, exits])).T
    return np.asarray(values) if (np.abs(out - 1) < ROUNDING / 10).all() else None


def _without_subtracting(moves: sparse.csr_array, exits: Array, gains: Array) -> Array:
    size, listed = len(exits), moves.tocoo()
    sources, targets, weights = (own[listed.row != listed.col] for own in (listed.row, listed.col, listed.data))
    moving = exits + np.bincount(sources, weights, size)  # the chance of not staying put
    within = sparse.csr_array((weights / moving[sources], (sources, targets)), (size, size))
    return LargeLoop(within, exits / moving, np.array([0, size])).values(gains / moving)
