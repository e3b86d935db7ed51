"""A chain played round by round, for many trials at once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dicesweep import simulate
from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.language import tree
from dicesweep.language.rules.chain import Rule
from dicesweep.language.statements import Statement, expressions_in
from dicesweep.simulate.tools import Player

_LONG_ROUNDS = 1024

# Told the state of a long trial, and how many are still going. It raises an error if they cannot end within the limit.
Vetting = Callable[[Rule, Sequence[int], int], None]


class Played(NamedTuple):
    endings: Array
    rounds: Array
    measures: list[Array]


class _RepeatedRoll:
    """Some rolls that are made in many rounds, and the few names that they need."""

    def __init__(self, rule: Rule, entries: Sequence[Statement], results: Sequence[tree.Expression]) -> None:
        used = frozenset().union(*(expression.names for expression in (*expressions_in(entries), *results)))
        self.entries, self.results = entries, results
        self.numbers = {name: number for name, number in rule.numbers.items() if name in used}
        self.rows = {name: row for row, name in enumerate(rule.state.names) if name in used}

    def roll(self, state: Array, rng: np.random.Generator, player: Player | None = None) -> list[Array]:
        known = self.numbers | {name: state[row] for name, row in self.rows.items()}
        return simulate.roll_entries(self.entries, self.results, known, state.shape[1], rng, player)


def play(rule: Rule, trials: int, rng: np.random.Generator, player: Player | None, vet: Vetting | None) -> Played:
    tests = [
        _RepeatedRoll(rule, [entry for entry in rule.dice if entry.key in test.names], [test]) for test in rule.until
    ]
    step = _RepeatedRoll(rule, rule.round, rule.state.values)
    state = np.array(simulate.roll_entries(rule.start, rule.state.values, rule.numbers, trials, rng))
    finished: list[tuple[int, int, Array]] = []
    for rounds in range(limits.SIMULATED_ROUNDS + 1):
        for ending, test in enumerate(tests):
            if (holds := test.roll(state, rng)[0] != 0).any():
                finished.append((ending, rounds, state.compress(holds, axis=1)))
                state = state.compress(~holds, axis=1)
        if not state.shape[1]:
            break
        if rounds == _LONG_ROUNDS and vet:
            vet(rule, state[:, 0].tolist(), state.shape[1])
        state = np.array(step.roll(state, rng, player))
    else:
        raise ConfigError(
            f"a simulated trial ran past the limit of {limits.SIMULATED_ROUNDS:,} rounds, and stood at "
            f"{rule.state.describe(state[:, 0].tolist())}. Set `trials: 0` on the study, or make the rule end sooner."
        )
    endings, lengths, states = zip(*finished, strict=True)
    sizes = [part.shape[1] for part in states]
    measures = list(rule.measure.values())
    measured = _RepeatedRoll(rule, rule.ending, measures).roll(np.hstack(states), rng) if measures else []
    return Played(np.repeat(endings, sizes), np.repeat(lengths, sizes), measured)
