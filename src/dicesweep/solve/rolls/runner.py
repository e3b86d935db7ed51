"""Works steps out over joint distributions, by variable elimination.

Independent rolls stay in separate joints until a step needs both. A column is dropped after the last step that reads
it, and the rows that only it told apart are merged. So `a + b + c` never holds more than two rolls at a time.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, reduce
from itertools import takewhile

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.common.errors import TooLargeError
from dicesweep.solve.distribution import Distribution, weight_type
from dicesweep.solve.pools.base import may_explode
from dicesweep.solve.pools.questions import ListedHand
from dicesweep.solve.pools.sources import DieOf
from dicesweep.solve.rolls import deals, independent
from dicesweep.solve.rolls.joint import Joint
from dicesweep.solve.rolls.listing import with_hands_listed
from dicesweep.solve.rolls.schedule import Action, Confirm, Deal, Guess, reads, schedule, sums_on_the_state
from dicesweep.solve.steps import Calculate, Computed, If, Operand, Refuse, Site, State, Step, needed_by, steps_in

_SECONDS_PER_ROW = 1e-7
_SECONDS_PER_GUESSED_DEAL = 2e-3
_FEW_STATES = 100
_FEW_GUESSES = 2
_FEW_QUESTIONS = 8


class Program:
    """Some results of one roll, ready to be solved for any batch of states.

    Where one answer about some dice frames the next question, there are two plans: to guess those answers, as
    `schedule` explains, or to list the hands, as `listing` does. The likelier one is tried first.
    """

    def __init__(self, results: Sequence[Operand], fractions: bool) -> None:
        self.results, self.fractions = list(results), fractions
        self.targets = list(dict.fromkeys(steps_in(results)))
        self.names = [step.name for step in needed_by(self.targets) if isinstance(step, State)]  # all that it is told
        self.largest = 0  # the most outcomes that it has held at once

    @cached_property
    def may_explode(self) -> bool:
        return may_explode(needed_by(self.targets))

    @cached_property
    def _guessing(self) -> _Plan:
        return _Plan(self.results)

    @cached_property
    def _first_plan(self) -> _Plan:
        if not any(isinstance(action, Guess) for action in self._guessing.actions):
            return self._guessing
        return self._guessing.listing(lambda deal: deal.guesses > _FEW_GUESSES)

    @cached_property
    def _second_plan(self) -> _Plan:
        if self._first_plan is not self._guessing:
            return self._guessing
        return self._guessing.listing(lambda deal: len(deal.asks) > _FEW_QUESTIONS or deal.guesses > 0)

    def joint(self, states: Mapping[str, Array]) -> Joint:
        """The joint distribution of the results in each state. Its columns are keyed by the results' positions."""
        try:
            return self._follow(self._first_plan, states)
        except TooLargeError as error:
            # The caller splits a batch that is too large. So which plan solves a state never depends on its batch.
            if any(len(values) > 1 for values in states.values()) or self._second_plan is self._first_plan:
                raise
            refusal = error.with_traceback(None)  # which would hold on to the first plan's tables
            refusal.__context__ = None
        with suppress(TooLargeError):
            return self._follow(self._second_plan, states)
        raise refusal

    def _follow(self, plan: _Plan, states: Mapping[str, Array]) -> Joint:
        run = _Run(self, plan, states)
        kind_of_state = run.begin()
        for action, steps in zip(plan.actions, plan.reads, strict=True):
            try:
                run.perform(action, steps)
            except TooLargeError as error:
                raise _site_of(action).blamed(error) from None
        joint, values = run.together(plan.targets, merged=True)
        columns = (values[result] if isinstance(result, Step) else result for result in plan.results)
        joint = replace(joint, columns={place: _for_each_row(column, joint) for place, column in enumerate(columns)})
        if joint.case_of_state is not None:
            joint.case_of_state = joint.case_of_state[kind_of_state]
        return joint


class _Plan:
    """The actions that lead to some results, in order, and the steps that each of them reads."""

    def __init__(self, results: Sequence[Operand]) -> None:
        self.results, self.targets = results, list(dict.fromkeys(steps_in(results)))
        actions = schedule(self.targets)
        self.sums = sums_on_the_state(actions)
        done = set(self.sums)
        self.actions = [action for action in actions if not (isinstance(action, Step) and action in done)]
        self.reads = [reads(action) for action in self.actions]
        self.uses = Counter(step for steps in (*self.reads, self.targets) for step in steps)

    def listing(self, is_worth_it: Callable[[Deal], bool]) -> _Plan:
        """The plan that lists the hands of some deals. Dice that explode have too many hands for that."""
        for deal in self.actions:
            if not isinstance(deal, Deal) or isinstance(deal.asks[0].question, ListedHand):
                continue
            if is_worth_it(deal) and not may_explode(deal.asks):
                return _Plan(with_hands_listed(self.results, deal.asks)).listing(is_worth_it)
        return self


def distribution_of(result: Operand, fractions: bool) -> Distribution:
    """The distribution of a result that depends on no state."""
    return Program([result], fractions).joint({}).distribution(0)


def _site_of(action: Action) -> Site:
    match action:
        case Deal(asks):
            return asks[0].site
        case Confirm(guess):
            return guess.site
    return action.site


def _for_each_row(values: Array | int, joint: Joint) -> Array:
    return values if np.ndim(values) else np.full(len(joint), values, np.int64)  # type: ignore[return-value]


class _Run:
    """One pass through a plan, for one batch of states."""

    def __init__(self, program: Program, plan: _Plan, states: Mapping[str, Array]) -> None:
        self.program, self.plan, self.fractions, self.states = program, plan, program.fractions, states
        self.uses_left = plan.uses.copy()
        self.known: dict[Step, Array] = {}  # steps that the state alone decides: a value per state, or one for all
        self.home: dict[Step, Joint] = {}  # the joint that holds each rolled step
        self.guessed: list[int] = []  # how many values each guess has had, since the latest deal
        self.seconds = 0.0

    def begin(self) -> Array | slice:
        """Do the arithmetic that needs no dice, and drop the states that it makes equal to others.

        If a rule reads only `bonus - armour`, then +5 against 15 need not be rolled apart from +6 against 16.
        Returns, for each state, the place of the one that stands for it.
        """
        sums: dict[Step, Array] = {}
        for step in self.plan.sums:
            sums[step] = self.states[step.name] if isinstance(step, State) else self.value(step, sums)
        self.known = {step: values for step, values in sums.items() if step in self.uses_left}
        varying = {step: values for step, values in self.known.items() if values.ndim}
        if (count := max(map(len, varying.values()), default=0)) <= _FEW_STATES:
            return slice(None)
        examples, kinds = distinct_rows(list(varying.values()), count)
        self.known |= {step: values[examples] for step, values in varying.items()}
        return kinds

    def perform(self, action: Action, steps: list[Step]) -> None:
        self.uses_left.subtract(steps)
        match action:
            case Deal():
                self.deal(action, steps)
            case Confirm(guess, actual):
                joint, values = self.together(steps)
                rows = (values[guess] == values[actual]).nonzero()[0]
                self.settle(joint.take(rows, joint.weights[rows]))
            case Guess():
                self.guess(action)
            case Computed(rolled=False) | DieOf(rolled=False):
                self.known[action] = self.value(action, self.known)
            case Refuse():
                joint, values = self.together(steps)
                self.known[action] = self.value(action, values)
                self.settle(joint)
            case If():
                self.branch(action, steps)
            case Calculate() if joint_of_both := self.apart(action):
                self.settle(joint_of_both)
            case Computed() | DieOf():
                self.row_by_row(action, *self.together(steps))
            case _:
                raise TypeError(f"a {type(action).__name__} is not worked out by itself")

    def value(self, step: Computed | DieOf, values: Mapping[Step, Array]) -> Array:
        inputs = [values[used] if isinstance(used, Step) else used for used in step.inputs]
        return step.body.dice(inputs, self.fractions) if isinstance(step, DieOf) else step.apply(inputs)

    def row_by_row(self, step: Computed | DieOf, joint: Joint, values: Mapping[Step, Array]) -> None:
        joint.columns[step] = _for_each_row(self.value(step, values), joint)
        self.settle(joint)

    def together(self, steps: Sequence[Step], merged: bool = False) -> tuple[Joint, dict[Step, Array]]:
        """One joint in which all these steps have a value in each row, and those values."""
        joints = list({id(self.home[step]): self.home[step] for step in steps if step in self.home}.values())
        if len(joints) > 1:
            joint = reduce(Joint.times, (part.merged().with_fewer_cases() for part in joints))
        else:
            joint = joints[0] if joints else Joint.certain(self.fractions)
        return self.beside_the_state(joint.merged() if merged else joint, steps)

    def beside_the_state(self, joint: Joint, steps: Sequence[Step]) -> tuple[Joint, dict[Step, Array]]:
        """Split the joint's cases by those of these steps that the state decides. Also returns their values."""
        values = {step: self.known[step] for step in steps if step in self.known}
        if varying := [step for step, known in values.items() if known.ndim]:
            # The names decide whether to merge first, not their values, or the floats would depend on the batch.
            used = frozenset().union(*[key.states for key in joint.columns if isinstance(key, Step)])
            if any(step.states - used for step in varying):
                joint = joint.merged().with_fewer_cases()
            joint, per_row = joint.told_apart_by([values[step] for step in varying])
            values |= zip(varying, per_row, strict=True)
        return joint, values | {step: joint.columns[step] for step in steps if step not in values}

    def settle(self, joint: Joint) -> None:
        """Drop the columns that no later step needs, and note that this joint now holds the others."""
        self.seconds += _SECONDS_PER_ROW * len(joint)
        limits.afford_seconds(self.seconds)
        self.program.largest = max(self.program.largest, len(joint))
        held = steps_in(joint.columns)  # type: ignore[arg-type]
        if spent := [step for step in held if not self.uses_left[step]]:
            joint = joint.without(spent)
        for step in held:
            if self.uses_left[step]:
                self.home[step] = joint
            else:
                self.home.pop(step, None)

    def take_alone(self, operand: Operand, beside: Sequence[Operand]) -> Joint | None:
        """Give up the operand's joint, if it is independent of all else and this is its last use."""
        if not self.is_alone(operand, beside):
            return None
        assert isinstance(operand, Step)
        return self.home.pop(operand).merged().with_fewer_cases()

    def is_alone(self, operand: Operand, beside: Sequence[Operand]) -> bool:
        if not isinstance(operand, Step) or isinstance(operand, Guess) or operand not in self.home:
            return False
        return not self.uses_left[operand] and len(self.home[operand].columns) == 1 and beside.count(operand) == 1

    def apart(self, step: Calculate) -> Joint | None:
        """Combine a step's two inputs without pairing their outcomes, if they are independent; otherwise None."""
        if not step.operator.apart or not all(self.is_alone(used, step.inputs) for used in step.inputs):
            return None
        first, second = (self.take_alone(used, step.inputs) for used in step.inputs)
        assert first is not None
        assert second is not None
        return independent.combined(step, first, second)

    def branch(self, step: If, steps: list[Step]) -> None:
        """Dice that only one side of an `if` uses are rolled only in the outcomes that take that side."""
        condition, *sides = step.inputs
        assert isinstance(condition, Step)
        own_dice = [self.take_alone(side, step.inputs) for side in sides]
        shared = [used for used in steps if used in self.home or used in self.known]
        joint, values = self.together(shared, merged=any(dice is not None for dice in own_dice))
        if all(dice is None for dice in own_dice):
            self.row_by_row(step, joint, values)
            return
        joint = replace(joint, columns=joint.columns | {used: _for_each_row(values[used], joint) for used in shared})
        joint = joint.with_fewer_cases()
        for dice, when in zip(own_dice, (True, False), strict=True):
            joint = joint if dice is None else joint.times(dice, condition, when)
        joint.columns[step] = self.value(step, {used: joint.columns[used] for used in steps})
        self.settle(joint.without(used for used in shared if used in self.known))

    def guess(self, guess: Guess) -> None:
        """Give a guess each value that its step can take. `schedule` explains why the weights are all 1."""
        if len(self.guessed) >= _FEW_GUESSES:
            # Finding a guess's values takes a deal for each combination of the earlier ones, so look ahead first.
            ahead = takewhile(lambda a: not isinstance(a, Deal), self.plan.actions[self.plan.actions.index(guess) :])
            to_come = sum(isinstance(action, Guess) for action in ahead)
            deals_to_make = math.prod(self.guessed) * min(self.guessed) ** to_come
            limits.afford_seconds(_SECONDS_PER_GUESSED_DEAL * min(deals_to_make, limits.NUMBER))
        values = np.unique(Program(guess.inputs, self.fractions).joint(self.states).columns[0])
        self.guessed.append(len(values))
        self.settle(Joint({guess: values}, np.ones(len(values), weight_type(self.fractions))))

    def deal(self, deal: Deal, steps: list[Step]) -> None:
        as_dice, self.guessed = {}, []
        for setting in deals.lone_numbers(deal):
            supply = deal.supplies[setting]
            if joint := self.take_alone(supply, list(deal.supplies.values())):
                as_dice[setting] = deals.number_as_die(joint)
                steps = [step for step in steps if step is not supply]
        joint, values = self.together(steps, merged=True)
        settings = {key: _for_each_row(values[step], joint) for key, step in deal.supplies.items() if step in values}
        self.settle(deals.dealt(deal.asks, joint, settings, as_dice))
