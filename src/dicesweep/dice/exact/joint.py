"""The joint distribution of some numbers, for every state of a game at once."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from dicesweep import limits
from dicesweep.arrays import Array, distinct_rows, merge_rows, starts_of, unroll
from dicesweep.dice.distribution import Distribution, weight_type


@dataclass(eq=False)
class Joint:
    """Outcomes in rows, with a column per number.

    States that roll alike share a *case*, and so share its rows. Rows are sorted by case. Most joints have just
    one case: they are the same in every state.
    """

    columns: dict[Hashable, Array]
    weights: Array
    denominator: int = 1
    endless: bool = False
    case: Array | None = None  # per row
    case_of_state: Array | None = None

    @classmethod
    def of(cls, key: Hashable, distribution: Distribution) -> Joint:
        return cls({key: distribution.values}, distribution.weights, distribution.denominator, distribution.endless)

    @classmethod
    def known(cls, per_state: dict[Hashable, Array], fractions: bool) -> Joint:
        """Numbers that the state alone decides."""
        if not per_state:
            return cls({}, np.ones(1, weight_type(fractions)))
        columns = list(per_state.values())
        examples, cases = distinct_rows(columns, len(columns[0]))
        joint = cls({k: v[examples] for k, v in per_state.items()}, np.ones(len(examples), weight_type(fractions)))
        return joint if len(examples) == 1 else replace(joint, case=np.arange(len(examples)), case_of_state=cases)

    def __len__(self) -> int:
        return len(self.weights)

    def distribution(self, key: Hashable) -> Distribution:
        return Distribution.gather(self.columns[key], self.weights, self.denominator, self.endless)

    def take(self, rows: Array, weights: Array) -> Joint:
        columns = {key: column[rows] for key, column in self.columns.items()}
        case = None if self.case is None else self.case[rows]
        return Joint(columns, weights, self.denominator, self.endless, case, self.case_of_state)

    def forgetting(self, keys: Iterable[Hashable]) -> Joint:
        """Without these columns, and with the outcomes that only they told apart merged."""
        dropped = set(keys)
        rest = replace(self, columns={key: column for key, column in self.columns.items() if key not in dropped})
        by = [*([] if self.case is None else [self.case]), *rest.columns.values()]
        return rest.take(*merge_rows(by, self.weights))

    def rows_of_states(self, states: int) -> tuple[Array, Array]:
        """Every (state, row) pair in which the row is an outcome for the state."""
        cases = self._cases(states)
        sizes = self._sizes()
        limits.afford_outcomes(sizes[cases].sum())
        state, place = unroll(sizes[cases])
        return state, starts_of(sizes)[cases][state] + place

    def _cases(self, states: int) -> Array:
        return np.zeros(states, np.intp) if self.case_of_state is None else self.case_of_state

    def _sizes(self) -> Array:
        return np.array([len(self)]) if self.case is None else np.bincount(self.case)

    def __mul__(self, other: Joint) -> Joint:
        """The joint of two rolls that are independent in every state."""
        by_state = [cases for cases in (self.case_of_state, other.case_of_state) if cases is not None]
        case = case_of_state = None
        if by_state:
            states = len(by_state[0])
            examples, case_of_state = distinct_rows(by_state, states)
            my_case, their_case = self._cases(states)[examples], other._cases(states)[examples]
            my_sizes, their_sizes = self._sizes(), other._sizes()
            sizes = my_sizes[my_case] * their_sizes[their_case]
            limits.afford_outcomes(sizes.sum())
            case, place = unroll(sizes)
            mine, theirs = np.divmod(place, their_sizes[their_case][case])
            mine += starts_of(my_sizes)[my_case][case]
            theirs += starts_of(their_sizes)[their_case][case]
        else:
            limits.afford_outcomes(len(self) * len(other))
            mine, theirs = np.divmod(np.arange(len(self) * len(other)), len(other))
        return Joint(
            {k: v[mine] for k, v in self.columns.items()} | {k: v[theirs] for k, v in other.columns.items()},
            self.weights[mine] * other.weights[theirs],
            self.denominator * other.denominator,
            self.endless or other.endless,
            case,
            case_of_state,
        )
