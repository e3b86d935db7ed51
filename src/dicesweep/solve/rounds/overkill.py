"""Merges the ways to overshoot an ending, as soon as they are rolled.

With `until: {lost: a <= 0}`, a blow that takes `a` to -7 is no different from one that takes it to 0, unless a measure
asks. Exploding damage has over a hundred such outcomes, and three fighters would cube that.
"""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.common.errors import ConfigError
from dicesweep.solve.graph.graph import GOING_ON
from dicesweep.solve.rolls.runner import Program
from dicesweep.solve.steps import Operand, Step, is_test, needed_by, needed_from, restated, steps_in

_MOST_TESTS = 12  # every way to answer them is tried


class Overkill:
    """For a name of which the endings and the measures ask nothing but some tests on that name alone."""

    def __init__(self, name: Step, tests: Sequence[Step], survivable: Array) -> None:
        """`survivable` lists the answers to the tests, read as binary numbers, with which the game may go on."""
        self.tests, self.survivable = Program(restated(tests, {name: "value"}), False), survivable

    def merged(self, values: Array, cases: Array) -> Array:
        """The name's new values. Each fatal one gives way to the smallest in its case that answers the same."""
        if len(values) <= 2 * (cases.max() + 1):  # hardly anything could be saved
            return values
        answers = _as_binary(_worked_out(self.tests, {"value": values}))
        survives = np.isin(answers, self.survivable)
        kinds = distinct_rows([cases, answers], len(values))[1]
        order = np.lexsort([np.abs(values), kinds])
        smallest = values[order[kinds[order].searchsorted(np.arange(kinds.max() + 1))]]
        return np.where(survives, values, smallest[kinds])


def overkills(names: Sequence[Step], until: Operand, measures: Sequence[Operand]) -> dict[Step, Overkill]:
    """The names of the state whose fatal values can be merged."""
    asked = steps_in([until, *measures])
    tests = {step for step in needed_by(asked) if is_test(step) and not step.rolled}
    plain_tests = {test for test in tests if tests.isdisjoint(needed_by(steps_in(test.inputs)))}
    grounds = needed_from(asked, {*plain_tests, *names})  # all that is asked of the state
    deciding = needed_from(steps_in([until]), set(grounds))
    if not deciding or len(grounds) > _MOST_TESTS or not plain_tests.issuperset(deciding):
        return {}
    answers = dict(zip(grounds, np.array(list(product((0, 1), repeat=len(grounds)))).T, strict=True))
    labels = {step: str(place) for place, step in enumerate(grounds)}
    try:
        ending = Program(restated([until], labels), False)
        goes_on = _worked_out(ending, {labels[step]: column for step, column in answers.items()})[0] == GOING_ON
    except ConfigError:  # it came of answers that cannot occur together
        return {}
    names_in = {step: set(names).intersection(needed_by([step])) for step in grounds}
    found = {}
    for name in names:
        own = [step for step in grounds if name in names_in[step]]
        if own and all(step in plain_tests and names_in[step] == {name} for step in own):
            survivable = np.unique(_as_binary([answers[step][goes_on] for step in own]))
            if len(survivable) < 2 ** len(own):  # else no value of it ends the game alone, as for one of a party
                found[name] = Overkill(name, own, survivable)
    return found


def _worked_out(program: Program, states: Mapping[str, Array]) -> list[Array]:
    """The results, in each state, of a program that rolls nothing."""
    joint = program.joint(states)
    rows = joint.rows_of_states(len(next(iter(states.values()))))[1]
    return [column[rows] for column in joint.columns.values()]


def _as_binary(answers: Sequence[Array]) -> Array:
    return np.sum([answer << place for place, answer in enumerate(answers)], axis=0)
