"""The joint distribution of some numbers, for every state of a game at once."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows, merge_rows, mixed, starts_of, unroll
from dicesweep.solve.distribution import Distribution, weight_type


@dataclass(eq=False)
class Joint:
    """A table with a row for each outcome and its weight, and a column for each number.

    States that roll alike share a *case*, and so share its rows. Rows are sorted by case. Most joints have just one
    case, as they are the same in every state; `case` and `case_of_state` are then None. What is done to a case's rows
    never depends on the other cases.
    """

    columns: dict[Hashable, Array]
    weights: Array
    denominator: int = 1
    endless: bool = False
    case: Array | None = None  # per row
    case_of_state: Array | None = None
    is_merged: bool = True  # no two rows of a case are alike

    @classmethod
    def of(cls, key: Hashable, distribution: Distribution) -> Joint:
        return cls({key: distribution.values}, distribution.weights, distribution.denominator, distribution.endless)

    @classmethod
    def certain(cls, fractions: bool) -> Joint:
        return cls({}, np.ones(1, weight_type(fractions)))

    def __len__(self) -> int:
        return len(self.weights)

    def distribution(self, key: Hashable) -> Distribution:
        return Distribution.gather(self.columns[key], self.weights, self.denominator, self.endless)

    def take(self, rows: Array, weights: Array) -> Joint:
        columns = {key: column[rows] for key, column in self.columns.items()}
        case = None if self.case is None else self.case[rows]
        return Joint(columns, weights, self.denominator, self.endless, case, self.case_of_state, self.is_merged)

    def without(self, keys: Iterable[Hashable]) -> Joint:
        """Drop these columns. Merging the rows that only they told apart is left until it saves work."""
        dropped = set(keys)
        columns = {key: column for key, column in self.columns.items() if key not in dropped}
        return Joint(columns, self.weights, self.denominator, self.endless, self.case, self.case_of_state, False)

    def merged(self) -> Joint:
        if self.is_merged:
            return self
        by = [*([] if self.case is None else [self.case]), *self.columns.values()]
        joint = self.take(*merge_rows(by, self.weights))
        joint.is_merged = True
        return joint

    def forgetting(self, keys: Iterable[Hashable]) -> Joint:
        """The marginal distribution without these columns: sorted, and with equal rows merged."""
        return self.without(keys).merged()

    # Cases.

    def case_sizes(self) -> Array:
        return np.array([len(self)]) if self.case is None else np.bincount(self.case)

    def case_rows(self) -> Iterator[slice]:
        return (slice(start, stop) for start, stop in pairwise([0, *self.case_sizes().cumsum().tolist()]))

    def case_distributions(self) -> list[Distribution]:
        """The distribution in each case, for a merged joint of one column."""
        (values,) = self.columns.values()
        return [
            Distribution(values[rows], self.weights[rows], self.denominator, self.endless) for rows in self.case_rows()
        ]

    def cases_of(self, states: int) -> Array:
        return np.zeros(states, np.intp) if self.case_of_state is None else self.case_of_state

    def rows_of_states(self, states: int) -> tuple[Array, Array]:
        """Every (state, row) pair in which the row is an outcome for the state."""
        return self._rows_of_cases(self.cases_of(states))

    def _rows_of_cases(self, cases: Array) -> tuple[Array, Array]:
        sizes = self.case_sizes()
        limits.afford_rows(sizes[cases].sum(), len(self.columns))
        position, place = unroll(sizes[cases])
        return position, starts_of(sizes)[cases][position] + place

    def _with_cases(self, cases: Array, case_of_state: Array) -> Joint:
        """A joint with a copy of each of these cases, numbered anew."""
        case, rows = self._rows_of_cases(cases)
        joint = self.take(rows, self.weights[rows])
        joint.case, joint.case_of_state = case, case_of_state
        return joint

    def told_apart_by(self, per_state: Sequence[Array]) -> tuple[Joint, list[Array]]:
        """Split the cases until each of these numbers of the state has one value in each case.

        Returns that joint, and each number's value in each of its rows.
        """
        states = len(per_state[0])
        cases = self.cases_of(states)
        examples, kinds = distinct_rows([cases, *per_state], states)
        joint = self if len(examples) == cases.max() + 1 else self._with_cases(cases[examples], kinds)
        state_of_row = examples[np.zeros(len(joint), np.intp) if joint.case is None else joint.case]
        return joint, [values[state_of_row] for values in per_state]

    def with_fewer_cases(self) -> Joint:
        """Cases that came out the same become one: +5 against armour 15 hits as often as +6 against 16."""
        if self.case is None or self.case_of_state is None or self.weights.dtype.kind == "O":
            return self
        sizes = self.case_sizes()
        columns, place = [*self.columns.values(), self.weights.view(np.int64)], unroll(sizes)[1]
        # Cases are matched by a hash of their rows, and then compared in full.
        hashes = np.add.reduceat(mixed([place, *columns]), starts_of(sizes))
        kept, renumbered = distinct_rows([sizes, hashes >> 2], len(sizes))
        if len(kept) == len(sizes):
            return self
        twins = starts_of(sizes)[kept[renumbered]].repeat(sizes) + place
        if any((column != column[twins]).any() for column in columns):
            return self
        return self._with_cases(kept, renumbered[self.case_of_state])

    def times(self, other: Joint, needed: Hashable | None = None, when: bool = True) -> Joint:
        """The joint of two rolls that are independent in every state.

        With `needed`, the other roll matters only in the rows where that column's truth is `when`.
        """
        mine, their_case = self, np.zeros(len(self), np.intp)
        if other.case_of_state is not None:
            mine, (their_case,) = self.told_apart_by([other.case_of_state])
        their_sizes = other.case_sizes()
        matters = np.ones(len(mine), bool) if needed is None else (mine.columns[needed] != 0) == when
        sizes = np.where(matters, their_sizes[their_case], 1)
        limits.afford_rows(sizes.sum(), len(mine.columns) + len(other.columns))
        rows, theirs = unroll(sizes)
        if other.case is not None:
            theirs += starts_of(their_sizes)[their_case][rows]
        weights = other.weights[theirs]
        if needed is not None:
            weights[~matters[rows]] = other.denominator
        joint = mine.take(rows, mine.weights[rows] * weights)
        joint.columns |= {key: column[theirs] for key, column in other.columns.items()}
        return replace(joint, denominator=self.denominator * other.denominator, endless=self.endless or other.endless)
