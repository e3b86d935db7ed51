"""Best play's moves, worked out for the turns that a simulation meets."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows, starts_of
from dicesweep.models.builtin.ten_thousand.race.positions import turns_from
from dicesweep.models.builtin.ten_thousand.race.rules import ME, Rules
from dicesweep.models.builtin.ten_thousand.race.turns import BANKS, TurnOutlooks, play

_MOST_BYTES = 100_000_000


class Plans(NamedTuple):
    """A plan for each trial's turn, laid end to end. A plan runs row × dice left, and holds a *mark* for each."""

    marks: Array  # twice the rank of the player's liking, and one more if they bank
    starts: Array
    last_rows: Array
    width: int

    def at(self, trials: Array, rows: Array, left: Array) -> tuple[Array, Array]:
        """The liking, and whether to bank, for each trial's keeps."""
        rows = np.minimum(rows, self.last_rows[trials, None])
        marks = self.marks.take(self.starts[trials, None] + rows * self.width + left)
        return marks // 2, marks % 2 == 1


class Planner:
    """Remembers plans, since other trials and other cells meet the same scores."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._known: dict[tuple[int, ...], Array] = {}  # by the player, the two scores and the total
        self._bytes = 0

    def plans(self, player: int, own: Array, other: Array, total: int) -> Plans:
        rules = self._rules
        if len(set(rules.strategies)) == 1 and not rules.edge(own, other).any():
            player = ME
        if self._bytes > _MOST_BYTES:
            self._known, self._bytes = {}, 0
        examples, kinds = distinct_rows([own, other], len(own))
        keys = [(player, *scores, total) for scores in np.stack([own, other], axis=1)[examples].tolist()]
        new = np.array([index for index, key in enumerate(keys) if key not in self._known], np.intp)
        for some, turns, _ in turns_from(
            rules, player, own[examples[new]], other[examples[new]], np.full_like(new, total)
        ):
            marks = _marks(play(turns))
            self._known.update(zip((keys[index] for index in new[some]), marks, strict=True))
            self._bytes += marks.nbytes
        plans = [self._known[key] for key in keys]
        sizes, width = np.array([len(plan) for plan in plans]), rules.turn.hand_size + 1
        return Plans(np.concatenate(plans), starts_of(sizes)[kinds], sizes[kinds] // width - 1, width)


def _marks(played: TurnOutlooks) -> Array:
    """Only the order of the likings matters, and ranks take a quarter of the memory."""
    liking, banks = (table.reshape(-1, table.shape[2]).T for table in (played.liking, played.outlooks[..., BANKS]))
    order = liking.argsort(axis=1)
    ascending = np.take_along_axis(liking, order, axis=1)
    ranks = np.zeros(liking.shape, np.min_scalar_type(2 * liking.shape[1]))
    np.put_along_axis(ranks, order[:, 1:], (ascending[:, 1:] > ascending[:, :-1]).cumsum(axis=1), axis=1)
    return 2 * ranks + (banks == 1)


@lru_cache(maxsize=1)
def planner_of(rules: Rules) -> Planner:
    return Planner(rules)
