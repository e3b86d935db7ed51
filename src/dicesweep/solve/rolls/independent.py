"""Combines two independent numbers. Where both have many values, it does not list every pair."""

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import distinct_rows
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.rolls.joint import Joint
from dicesweep.solve.steps import Calculate

_FEW_PAIRS = 1024


def combined(step: Calculate, first: Joint, second: Joint) -> Joint:
    """The distribution of a step whose two inputs are independent. Each joint is merged, and holds one input."""
    if first.case is None and second.case is None:
        return Joint.of(step, _of_two(step, *first.case_distributions(), *second.case_distributions()))
    if first.case_sizes().max() * second.case_sizes().max() <= _FEW_PAIRS:
        pairs = first.times(second)
        values = step.apply(list(pairs.columns.values()))
        pairs.columns[step] = values
        return pairs.forgetting(step.inputs)
    states = len(next(cases for cases in (first.case_of_state, second.case_of_state) if cases is not None))
    my_case, their_case = first.cases_of(states), second.cases_of(states)
    examples, case_of_state = distinct_rows([my_case, their_case], states)
    mine, theirs = first.case_distributions(), second.case_distributions()
    results, rows = [], 0
    for state in examples:
        results.append(_of_two(step, mine[my_case[state]], theirs[their_case[state]]))
        limits.afford_rows(rows := rows + len(results[-1]), 1)
    return Joint(
        {step: np.concatenate([result.values for result in results])},
        np.concatenate([result.weights for result in results]),
        first.denominator * second.denominator,
        first.endless or second.endless,
        np.arange(len(results)).repeat([len(result) for result in results]),
        case_of_state,
    )


def _of_two(step: Calculate, first: Distribution, second: Distribution) -> Distribution:
    if len(first) * len(second) > _FEW_PAIRS:
        assert step.operator.apart
        result = step.operator.apart(first, second)
        step.check_size(result.values)
        return result
    # The same sums in the same order as for many cases at once, so that the floats are too.
    values = step.apply([first.values[:, None], second.values]).ravel()
    weights = np.multiply.outer(first.weights, second.weights).ravel()
    return Distribution.gather(values, weights, first.denominator * second.denominator, first.endless or second.endless)
