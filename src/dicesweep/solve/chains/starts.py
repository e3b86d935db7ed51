"""Solves cells that differ only in where they start, as a grid over hit points does, on one graph that they share.

A fight from 30 hit points passes through the fights from fewer, so working back from the ends answers them all.
That suits a cell only if its games are short of states and rounds, which depends on that cell alone. The nodes are
numbered by their values, not as they were found, so no bit of a result depends on the other cells either.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from dicesweep.common.arrays import Array, distinct, distinct_rows
from dicesweep.solve.chains import solution, timing
from dicesweep.solve.chains.wanted import Wanted
from dicesweep.solve.explore import refusals, stopping
from dicesweep.solve.explore.explorer import Explorer, OutOfRoomError
from dicesweep.solve.graph.backward import Backward
from dicesweep.solve.graph.markov import Markov
from dicesweep.solve.rounds.compiled import CompiledChain
from dicesweep.solve.rounds.stage import Axes
from dicesweep.solve.stack import Stack

_MOST_STATES_AHEAD = 512
_MOST_WORK = 1e9  # moves followed, for one measure
_NUMBERS_AT_ONCE = 8_000_000


def _most_over(starts: sparse.csr_array, per_node: Array) -> Array:
    """Per cell: the most that any of the nodes where it may start has."""
    return np.maximum.reduceat(per_node[starts.indices], starts.indptr[:-1])


class SharedStarts:
    """Raises OutOfRoomError where these cells are too much to solve together."""

    def __init__(self, game: CompiledChain, axes: Axes, cell_count: int) -> None:
        in_play = {name: values for name, values in axes.items() if name in game.axes_in_play}
        examples, rule_of_cell = distinct_rows(list(in_play.values()), cell_count)
        start = game.opening.outcomes([np.arange(cell_count)], axes)
        start = start._replace(reached=[rule_of_cell[start.reached[0]], *start.reached[1:]])
        rules = {name: values[examples] for name, values in in_play.items()}
        self.explorer = Explorer(game, rules, len(examples), stopping.SHARED_LIMIT, start=start)
        self.explorer.explore(stopping.SHARED_LIMIT._replace(levels=_MOST_STATES_AHEAD))
        self.graph = self.explorer.graph().renumbered(self.explorer.nodes_by_value())
        self.markov = Markov(self.graph)
        if (trap := self.markov.trap()) is not None:
            raise refusals.trapped(self.explorer, self.explorer.nodes_by_value()[trap])
        self.backward = Backward(self.markov)
        first_starts = np.concatenate([[0], start.counts.cumsum()])
        shape = (cell_count, len(self.graph.cell))
        self.starts = sparse.csr_array((start.weights, self.graph.starts, first_starts), shape)  # cell × node

    def solve(self, wanted: Wanted) -> tuple[Array, dict[str, Stack]]:
        """The cells that this way suits, and their outputs."""
        ahead = _most_over(self.starts, self.backward.states_ahead())
        cells = (ahead <= _MOST_STATES_AHEAD).nonzero()[0]
        if not len(cells):
            return cells, {}
        starts = self.starts[cells]
        chances = starts @ self.backward.expected(np.eye(self.graph.ending_count)[self.graph.endings])
        solved = solution.of_endings(chances, wanted, None)
        solved |= {name: self._measure(name, starts) for name in wanted.measures}
        if not wanted.needs_rounds:
            return cells, solved
        endless = _most_over(starts, self.backward.loops_ahead())
        ended, is_complete = timing.from_each_start(self.markov, starts, chances, endless)
        rounds = solution.of_rounds(ended, wanted, None)
        solved |= {name: replace(stack, endless=endless) for name, stack in rounds.items()}
        complete = is_complete.nonzero()[0]
        return cells[complete], {name: stack.take(complete) for name, stack in solved.items()}

    def _measure(self, name: str, starts: sparse.csr_array) -> Stack:
        measured = self.explorer.game.measures[name].outcomes(self.graph.end_states, self.explorer.axes)
        values = distinct(measured.reached[1])
        if len(values) * (self.markov.moves.nnz + 100 * starts.shape[0]) > _MOST_WORK:
            raise OutOfRoomError(self.explorer.size)
        places = np.arange(len(measured.counts)).repeat(measured.counts), values.searchsorted(measured.reached[1])
        at_ends = sparse.csc_array((measured.weights, places))
        at_once = 1 + _NUMBERS_AT_ONCE // len(self.graph.cell)
        parts = [
            starts @ self.backward.expected(at_ends[:, first : first + at_once].toarray())
            for first in range(0, len(values), at_once)
        ]
        stack = Stack.of_table(values.astype(np.int64), np.hstack(parts))
        return solution.with_cut_tails(stack, self.explorer.endless or measured.endless)
