"""Holds one roll against a target that differs from state to state, without a copy of the roll for each target."""

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows, search_segments, sums_between
from dicesweep.solve.distribution import seconds_per_product
from dicesweep.solve.rolls.joint import Joint
from dicesweep.solve.steps import Calculate


def is_an_order(step: Calculate) -> bool:
    """Whether it is one of <, <=, > and >=."""
    return step.operator.is_test and step.operator.apply(0, 1) != step.operator.apply(1, 0)


def tested(step: Calculate, roll: Joint, targets: Array) -> Joint:
    """`roll` holds one of the step's inputs, merged, and `targets` has the other's value in each state."""
    ((rolled, values),) = roll.columns.items()
    holds_above = step.operator.apply(*(int(used is rolled) for used in step.inputs))
    level_is_above = step.operator.apply(0, 0) == holds_above
    cases = roll.cases_of(len(targets))
    examples, case_of_state = distinct_rows([cases, targets], len(targets))
    cases, sizes = cases[examples], roll.case_sizes()
    limits.afford_seconds(sizes[cases].sum() * seconds_per_product(1, roll.weights.dtype.kind == "O"))

    # A case's values ascend, so each target cuts its rows in two.
    stops = sizes.cumsum()[cases]
    first_above = search_segments(values, sizes, cases, targets[examples] + (not level_is_above))
    cuts = np.column_stack([stops - sizes[cases], first_above, stops])
    sums = sums_between(roll.weights, cuts)

    no_and_yes = [0, 1] if holds_above else [1, 0]
    possible = (np.diff(cuts) > 0)[:, no_and_yes]
    case, holds = possible.nonzero()
    return Joint({step: holds}, sums[:, no_and_yes][possible], roll.denominator, roll.endless, case, case_of_state)
