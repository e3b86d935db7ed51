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


class Evaluation:
    """Values one policy after another, for some loops. Only rolls are unknowns: a choice is worth what it picks."""

    def __init__(self, rolls: Array, moves: sparse.csr_array, rewards: Array, given: Array) -> None:
        """`moves` is roll × target, and has the chance of each move. The targets are the loops' own nodes, of which
        `rolls` are some, and then those outside. `given` has the values of the latter, and 0 for the former.
        """
        self.rolls, self.moves, self.rewards, self.given = rolls, moves, rewards, given
        last_sources = np.full(len(given), -1)  # per target. Of several that are assigned to one place, the last stays
        last_sources[moves.indices] = rolls.repeat(np.diff(moves.indptr))
        self.entered = (last_sources >= 0).nonzero()[0]
        self.last_sources = last_sources[self.entered]

    def values(self, leads_to: Array, check_it_ends: Callable[[], None]) -> Array:
        """The value of each target, if it `leads_to` a roll or a node outside.

        `check_it_ends` must raise an error if some node can never leave.
        """
        values, (unknown, returned_to) = self.given.copy(), self._unknowns(leads_to)
        if size := len(unknown):
            within, exits, gains = self._equations(unknown, leads_to)
            in_order = returned_to * size <= _MOST_FILLED
            found = _factored(within, exits, gains, in_order) if in_order or size <= _MOST_FACTORED else None
            if found is None:
                check_it_ends()
                found = _without_subtracting(within, exits, gains)
            values[self.rolls[unknown]] = found
        values[self.rolls] = self.rewards + self.moves @ values[leads_to]
        return np.asarray(values[leads_to])

    def _unknowns(self, leads_to: Array) -> tuple[Array, int]:
        """The places of the rolls that some roll leads to, and how many a later one leads back to. Those come last.

        Where they are few, as the starts of the turns are in Pig, the equations are all but solved in this order.
        """
        is_entered, is_returned_to = np.zeros((2, len(self.given)), bool)
        entered = leads_to[self.entered]
        is_entered[entered] = is_returned_to[entered[self.last_sources > entered]] = True
        last = is_returned_to[self.rolls].nonzero()[0]
        return np.concatenate([(is_entered & ~is_returned_to)[self.rolls].nonzero()[0], last]), len(last)

    def _equations(self, unknown: Array, leads_to: Array) -> tuple[sparse.csr_array, Array, Array]:
        """The moves among these rolls as source × target, each one's chance of leaving, and what it gains at once."""
        size, own = len(unknown), self.moves[unknown]
        places = np.full(len(self.given), size, np.int32)
        places[self.rolls[unknown]] = np.arange(size)
        places = places[leads_to]  # per target: its unknown, or `size` if it is outside
        exits, gains = own @ (places == size).astype(float), self.rewards[unknown] + own @ self.given[leads_to]
        within = sparse.csr_array((own.data, places.take(own.indices), own.indptr), (size, size + 1))[:, :size]
        within.sum_duplicates()
        return within, exits, gains


def _factored(moves: sparse.csr_array, exits: Array, gains: Array, in_order: bool) -> Array | None:
    """The values by LU factorisation, or None unless it also finds that the chance of leaving the loop is 1."""
    equations = sparse.eye_array(len(exits), format="csr") - moves
    # SuperLU can crash on singular equations once it has left the diagonal. So none there may be 0, and it is given the
    # transpose, in which no entry outweighs its column's diagonal one.
    if not equations.diagonal().all():
        return None
    try:
        # Pivots on the diagonal keep the digits of rare chances. It is too sparse to gain from dense blocks.
        factors = splu(
            equations.T,
            "NATURAL" if in_order else "COLAMD",
            diag_pivot_thresh=0,
            relax=1,
            panel_size=1,
            options={"SymmetricMode": True},
        )
    except RuntimeError:  # it is singular
        return None
    values, out = factors.solve(np.column_stack([gains, exits]), "T").T  # type: ignore[call-overload, unused-ignore]
    return np.asarray(values) if (np.abs(out - 1) < ROUNDING / 10).all() else None


def _without_subtracting(moves: sparse.csr_array, exits: Array, gains: Array) -> Array:
    size, listed = len(exits), moves.tocoo()
    sources, targets, weights = (own[listed.row != listed.col] for own in (listed.row, listed.col, listed.data))
    moving = exits + np.bincount(sources, weights, size)  # the chance of not staying put
    within = sparse.csr_array((weights / moving[sources], (sources, targets)), (size, size))
    return LargeLoop(within, exits / moving, np.array([0, size])).values(gains / moving)
