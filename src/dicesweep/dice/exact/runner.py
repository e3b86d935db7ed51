"""Works steps out over joint distributions. Independent rolls stay apart until a step needs both."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import reduce
from operator import mul

import numpy as np

from dicesweep import limits
from dicesweep.arrays import Array, distinct_rows, starts_of, unroll
from dicesweep.dice import faults
from dicesweep.dice.distribution import Distribution, on_common_denominator, weight_type
from dicesweep.dice.exact import pools
from dicesweep.dice.exact.joint import Joint
from dicesweep.dice.exact.questions import Answers
from dicesweep.dice.exact.schedule import Confirm, Deal, Guess, reads, schedule
from dicesweep.dice.exact.steps import FAULT, Operand, Step, steps_in
from dicesweep.dice.tree import COMPARISONS

_SECONDS_PER_ROW = 1.5e-7
_SECONDS_PER_DEAL = 3e-4


class Program:
    """Some results of one roll, ready to be solved for any batch of states."""

    def __init__(self, results: Sequence[Operand], fractions: bool) -> None:
        self.results, self.fractions = list(results), fractions
        self.targets = steps_in(results)
        self.actions = schedule(self.targets)
        self.reads = [list(dict.fromkeys(reads(action))) for action in self.actions]
        self.uses = Counter(step for steps in (*self.reads, self.targets) for step in steps)

    def joint(self, states: Mapping[str, Array]) -> Joint:
        """The joint distribution of the results in each state. Its columns are keyed by the results' positions."""
        run = _Run(self, states)
        for action, steps in zip(self.actions, self.reads, strict=True):
            run.perform(action, steps)
        joint = run.together(self.targets)
        joint.columns = {
            position: joint.columns[result] if isinstance(result, Step) else np.full(len(joint), result, np.int64)
            for position, result in enumerate(self.results)
        }
        return joint


def distribution_of(result: Operand, fractions: bool) -> Distribution:
    if isinstance(result, Step) and result.operation == "ask" and not result.inputs:  # plain dice need no program
        answers = _answers(Deal([result], list(dict.fromkeys(result.detail.sources)), {}), {}, fractions)
        return Distribution(answers.values[0], *answers[1:])
    return Program([result], fractions).joint({}).distribution(0)


class _Run:
    def __init__(self, program: Program, states: Mapping[str, Array]) -> None:
        self.fractions, self.states = program.fractions, states
        self.uses_left = program.uses.copy()
        self.known: dict[Step, Array] = {}  # steps that the state alone decides
        self.home: dict[Hashable, Joint] = {}  # the joint that holds each rolled step
        self.seconds = 0.0

    def perform(self, action: Step | Deal | Guess | Confirm, steps: list[Step]) -> None:
        self.uses_left.subtract(steps)
        match action:
            case Deal():
                self.deal(action, steps)
            case Guess(guess, actual):
                values = np.unique(Program([actual], self.fractions).joint(self.states).columns[0])
                self.settle(Joint({guess: values}, np.ones(len(values), weight_type(self.fractions))))
            case Confirm(guess, actual):
                joint = self.together(steps)
                rows = (joint.columns[guess] == joint.columns[actual]).nonzero()[0]
                self.settle(joint.take(rows, joint.weights[rows]))
            case Step(operation="state"):
                self.known[action] = self.states[action.detail]
            case Step(rolled=False):
                self.known[action] = action.apply([i if isinstance(i, int) else self.known[i] for i in action.inputs])
            case Step():
                self.settle(self.shortcut(action) or self.row_by_row(action, steps))

    def together(self, steps: Sequence[Step]) -> Joint:
        """One joint that holds all these steps."""
        joints = list({id(self.home[step]): self.home[step] for step in steps if step.rolled}.values())
        known: dict[Hashable, Array] = {step: self.known[step] for step in steps if not step.rolled}
        if known or not joints:
            joints.insert(0, Joint.known(known, self.fractions))
        return reduce(mul, joints)

    def settle(self, joint: Joint) -> None:
        """Forget what no later step needs, and note where the rest now lives."""
        self.seconds += _SECONDS_PER_ROW * len(joint)
        limits.afford_seconds(self.seconds)
        spent = [key for key in joint.columns if isinstance(key, Step) and not (key.rolled and self.uses_left[key])]
        for key in spent:
            self.home.pop(key, None)
        joint = joint.forgetting(spent) if spent else joint
        self.home |= dict.fromkeys(joint.columns, joint)

    def row_by_row(self, step: Step, steps: list[Step]) -> Joint:
        joint = self.together(steps)
        values = step.apply([i if isinstance(i, int) else joint.columns[i] for i in step.inputs])
        joint.columns[step] = np.broadcast_to(values, len(joint))
        return joint

    def alone(self, operand: Operand) -> Distribution | None:
        """The operand's distribution, if it is independent of all else and this is its last use."""
        if not isinstance(operand, Step) or not operand.rolled or self.uses_left[operand]:
            return None
        joint = self.home[operand]
        if len(joint.columns) > 1 or joint.case is not None or operand.operation == "guess":
            return None
        return joint.distribution(operand) if joint.columns[operand].max() < FAULT else None

    def shortcut(self, step: Step) -> Joint | None:
        """Combine two independent numbers without listing every pair."""
        operation = step.operation
        if operation not in ("+", "-", "min", "max", *COMPARISONS) or step.inputs[0] is step.inputs[1]:
            return None
        if not (first := self.alone(step.inputs[0])) or not (second := self.alone(step.inputs[1])):
            return None
        if operation == "max":
            result = first.highest_with(second)
        elif operation == "min":
            result = -(-first).highest_with(-second)
        elif operation in COMPARISONS:
            signs = first.compared_with(second)
            result = signs.map(COMPARISONS[operation](signs.values, 0))
        else:
            result = first + (second if operation == "+" else -second)
            if np.abs(result.values).max() > limits.NUMBER:
                raise step.site.error(faults.OVERFLOW)
        for used in step.inputs:
            del self.home[used]
        return Joint.of(step, result)

    def deal(self, deal: Deal, steps: list[Step]) -> None:
        """Roll some dice once for each distinct value of their settings."""
        own_dice = self.numbers_as_dice(deal)
        steps = [step for step in steps if step not in own_dice]
        if not steps:
            answers = _answers(deal, own_dice, self.fractions)
            self.settle(Joint(dict(zip(deal.questions, answers.values, strict=True)), *answers[1:]))
            return
        joint = self.together(steps)
        examples, kinds = distinct_rows([joint.columns[step] for step in steps], len(joint))
        limits.afford_seconds(self.seconds + _SECONDS_PER_DEAL * len(examples))
        rows_per_kind, outcomes, parts = np.bincount(kinds), 0, []
        for example, rows in zip(examples, rows_per_kind.tolist(), strict=True):
            settings = own_dice | {step: int(joint.columns[step][example]) for step in steps}
            parts.append(_answers(deal, settings, self.fractions))
            outcomes += rows * len(parts[-1].weights)
            limits.afford_outcomes(outcomes)
        weights, denominator = on_common_denominator([p.weights for p in parts], [p.denominator for p in parts])
        sizes = np.array([len(part.weights) for part in parts])
        row, place = unroll(sizes[kinds])
        outcome = starts_of(sizes)[kinds][row] + place
        joint = joint.take(row, joint.weights[row] * weights[outcome])
        joint.columns |= zip(deal.questions, np.hstack([part.values for part in parts])[:, outcome], strict=True)
        joint.denominator *= denominator
        joint.endless |= any(part.endless for part in parts)
        self.settle(joint)

    def numbers_as_dice(self, deal: Deal) -> dict[Step, int | Distribution]:
        """A rolled number that only sits in a pool is dealt like a die, not tried value by value."""
        as_face = Counter(source.face for source in deal.sources if source.sides is None)
        as_setting = Counter(setting for source in deal.sources for setting in source.settings())
        for question in deal.questions:
            as_setting.update([question.detail.count, *(bound for _, bound in question.detail.tests)])
        found: dict[Step, int | Distribution] = {}
        for setting, step in deal.settings.items():
            if as_face[setting] == as_setting[setting] == 1 and (faces := self.alone(step)):
                found[step] = faces
                del self.home[step]
        return found


def _answers(deal: Deal, values: Mapping[Step, int | Distribution], fractions: bool) -> Answers:
    def value(operand: Operand) -> int | Distribution:
        return operand if isinstance(operand, int) else values[deal.settings[operand]]

    hands = tuple(source.hand(value) for source in deal.sources)
    questions = tuple(step.detail.question(value, deal.sources, hands) for step in deal.questions)
    answers = pools.answer(hands, questions, fractions)
    if np.abs(answers.values).max() > limits.NUMBER:
        raise deal.questions[0].site.error(faults.OVERFLOW)
    return answers
