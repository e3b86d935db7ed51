"""The share of its rounds that a chain with no ending spends in each state, as play goes on for ever.

Sooner or later play enters a *trap*: a set of states that all lead to one another, and that it never leaves. Within a
trap the shares are its stationary distribution, and the chance of entering each trap weighs them.

A trap's shares are found from one of its states, the *home*. They are in proportion to the visits that each state gets
between leaving home and coming back, which is an absorbing chain like any other. That holds for a trap that cycles,
too. A vast trap is instead followed round by round until it settles, if it soon does (power iteration).
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from dicesweep.common import limits
from dicesweep.common.arrays import Array, sums_before
from dicesweep.common.errors import ConfigError, TooLargeError
from dicesweep.language.rules.chain import Rule
from dicesweep.solve import costs
from dicesweep.solve.chains import solution, timing
from dicesweep.solve.explore import stopping
from dicesweep.solve.graph.elimination import cheapest_order
from dicesweep.solve.graph.markov import Markov
from dicesweep.solve.rounds.compiled import CompiledChain
from dicesweep.solve.stack import Stack

_ROUNDS_TO_FIND_A_HOME = 64
_QUICK_SECONDS, _MOST_SECONDS_FOLLOWING = 1, 5
_SETTLED = 2e-15  # the relative change in a round that is only rounding
_MOST_BIAS, _MOST_STRAYING = 1e-5, 1e-13  # of a simulated round: relative to each share, and in all beyond that


class LongRun:
    """One cell, solved. `shares` has each state's share of the rounds."""

    def __init__(self, rule: Rule) -> None:
        self.explorer = stopping.explore_whole(CompiledChain(rule, [], list(rule.long_run), fractions=False))
        self.markov = markov = Markov(self.explorer.graph())
        self.graph, self.stages = markov.graph, timing.stage_matrices(markov)
        self.seconds_per_round = costs.following_a_round(markov.moves.nnz, len(self.graph.cell), len(self.stages))
        self.is_trapped = markov.components.in_closed_loop()  # per node
        self.trapped = self.is_trapped[self.graph.states].nonzero()[0]
        self.trap = np.unique(markov.components.leader[self.trapped], return_inverse=True)[1]  # per trapped state
        self.shares = np.zeros(self.graph.layers[1])
        self.shares[self.trapped] = self._shares_within_traps() * self._chances_of_traps()[self.trap]

    def outputs(self, names: Sequence[str]) -> dict[str, Stack]:
        """The distribution of each entry of `long_run`, in a round from a state that is picked by the shares."""
        states, shares = self.explorer.states.rows(self.trapped), self.shares[self.trapped]
        return {name: solution.measured_in(self.explorer, name, states, shares) for name in names}

    def rounds_to_settle(self) -> int:
        """A number n such that round n + a + b + c is as good as one of the long run, if each letter is a dn - 1.

        The dice spread the round over every step of any cycle. Three do that far more evenly than one.
        """
        span = 1
        while 4 * span <= limits.TABULATED_ROUNDS and 8 * span * self.seconds_per_round <= limits.SOLVE_SECONDS:
            chances = self.graph.start[self.graph.states]
            for _ in range(span):
                chances = self._after_a_round(chances)
            for _ in range(3):
                total = np.zeros(len(chances))
                for _ in range(span):
                    total += chances
                    chances = self._after_a_round(chances)
                chances = total / span
            if (chances - (1 + _MOST_BIAS) * self.shares).clip(0).sum() < _MOST_STRAYING:
                return span
            span *= 2
        raise ConfigError(
            f"this rule has not settled into its long run after {2 * span:,} rounds, which is too many to simulate. "
            "Set `trials: 0` on the study to solve it only."
        )

    def _after_a_round(self, chances: Array) -> Array:
        for stage in self.stages:
            chances = stage @ chances
        return chances

    def _chances_of_traps(self) -> Array:
        if not self.trap.any():
            return np.ones(1)
        arrivals = self._absorbing(~self.is_trapped.repeat(self.markov.components.move_counts)).visits(self.graph.start)
        nodes = self.is_trapped.nonzero()[0]
        return np.bincount(np.unique(self.markov.components.leader[nodes], return_inverse=True)[1], arrivals[nodes])

    def _shares_within_traps(self) -> Array:
        """Per trapped state: its share of its own trap's rounds."""
        nodes = self.is_trapped.nonzero()[0]
        seconds = cheapest_order(self.markov.moves[nodes][:, nodes]).seconds
        is_vast = seconds > _QUICK_SECONDS
        rounds = min(seconds, _MOST_SECONDS_FOLLOWING) / self.seconds_per_round if is_vast else _ROUNDS_TO_FIND_A_HOME
        shares, has_settled = self._followed(int(rounds))
        if is_vast and has_settled:
            return shares
        if seconds > limits.SOLVE_SECONDS:
            raise TooLargeError(
                f"{len(self.trapped):,} of its states all lead to one another, and it takes thousands of rounds to "
                "settle among them. Use smaller numbers, or fewer names"
            )
        # The likeliest state is the best home, as the visits between two returns to a rare one could overflow.
        by_trap = np.lexsort([-shares, self.trap])
        homes = self.trapped[by_trap[sums_before(np.bincount(self.trap))[:-1]]]
        leaving = np.zeros(len(self.graph.cell))
        leaving[homes] = 1
        return self._scaled(self._ending_at(homes).visits(np.append(leaving, 0))[self.trapped])

    def _followed(self, rounds: int) -> tuple[Array, bool]:
        """The shares within the traps after up to so many rounds, and whether they have settled."""
        chances, has_settled = np.zeros(self.graph.layers[1]), False
        chances[self.trapped] = 1 / len(self.trapped)
        for _ in range(rounds):
            # Half of the chance stays put, or that of a cycle would go round for ever.
            before, chances = chances, (chances + self._after_a_round(chances)) / 2
            if has_settled := bool((np.abs(chances - before) <= _SETTLED * chances).all()):
                break
        return self._scaled(chances[self.trapped]), has_settled

    def _scaled(self, amounts: Array) -> Array:
        """Per trapped state: its amount as a share of its trap's."""
        return np.asarray(amounts / np.bincount(self.trap, amounts)[self.trap])

    def _absorbing(self, is_kept: Array) -> Markov:
        """The chain with only some of its moves."""
        moves = self.markov.moves
        first_moves = sums_before(is_kept.astype(np.int32))[moves.indptr]
        return Markov(
            self.graph._replace(first_moves=first_moves, targets=moves.indices[is_kept], weights=moves.data[is_kept])
        )

    def _ending_at(self, homes: Array) -> Markov:
        """The traps alone, with one more node: an end, to which every move that would lead home goes instead."""
        end = len(self.graph.cell)
        moves = sparse.diags_array(self.is_trapped.astype(float)).tocsr() @ self.markov.moves
        targets = np.where(np.isin(moves.indices, homes), end, moves.indices)
        first_moves, cell = np.append(moves.indptr, moves.nnz), np.append(self.graph.cell, 0)
        return Markov(self.graph._replace(cell=cell, first_moves=first_moves, targets=targets, weights=moves.data))
