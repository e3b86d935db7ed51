"""The order in which steps are worked out, chosen so that few values are remembered at a time.

Dice are rolled once, so all the questions about them are answered together, in one `Deal`. Sometimes a setting of
the deal depends on its own answers, as the bound does in `count(p == highest(p))`. Then the deal is made for each
value that the setting can take (a `Guess`), and only the outcomes in which that guess came true are kept (`Confirm`).
For 2d2: guessing 1 is true of the hand 1 1; guessing 2 is true of 1 2, 2 1 and 2 2. Each hand is kept just once.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from dicesweep.solve.pools.base import Ask, Pool
from dicesweep.solve.steps import Calculate, Computed, If, Roll, State, Step, needed_by, steps_in


@dataclass(eq=False)
class Guess(Roll):
    """A stand-in for its input, which has every value that the input can take, each with a weight of 1."""


class Deal(NamedTuple):
    """Answer these questions together, as they share dice."""

    asks: list[Ask]
    supplies: dict[Step, Step]  # for each setting that the pools refer to, the step that has its value

    @property
    def guesses(self) -> int:
        """How many answers are guessed before it. It is made for every combination of their values."""
        return sum(isinstance(step, Guess) for step in needed_by(list(self.supplies.values())))


class Confirm(NamedTuple):
    """Keep only the outcomes in which a guess came true."""

    guess: Step
    actual: Step


Action = Step | Deal | Confirm


def reads(action: Action) -> list[Step]:
    """The steps whose values an action needs."""
    match action:
        case Deal(supplies=supplies):
            return list(dict.fromkeys(supplies.values()))
        case Confirm(guess, actual):
            return [guess, actual]
        case Guess():
            return []
    return list(dict.fromkeys(steps_in(action.inputs)))


def schedule(targets: Sequence[Step]) -> list[Action]:
    """The actions that work out these steps. Those that need no dice come first."""
    steps = needed_by(targets)
    scheduler = _Scheduler([step for step in steps if step.rolled])
    for step in targets:
        if step.rolled:
            scheduler.require(step)
    return [*(step for step in steps if not step.rolled), *scheduler.actions]


def sums_on_the_state(actions: Sequence[Action]) -> list[State | Calculate | If]:
    """The steps that are plain arithmetic on the state, in order.

    They are done for every state, as that is quicker than finding which states are alike.
    """
    sums: dict[State | Calculate | If, None] = {}
    for action in actions:
        if isinstance(action, State | Calculate | If) and all(used in sums for used in steps_in(action.inputs)):
            sums[action] = None
    return list(sums)


def _connected(asks: list[Ask]) -> dict[Step, list[Ask]]:
    """For each question, all those that share dice with it, directly or through others."""
    group_of_dice: dict[Pool, list[Ask]] = {}
    group_of_ask: dict[Step, list[Ask]] = {}
    for ask in asks:
        touched = {id(group): group for dice in ask.question.chance if (group := group_of_dice.get(dice))}
        group = sorted([*(other for known in touched.values() for other in known), ask], key=lambda ask: ask.order)
        group_of_dice |= {dice: group for member in group for dice in member.question.chance}
        group_of_ask |= dict.fromkeys(group, group)
    return group_of_ask


class _Scheduler:
    """Goes depth first from each target, but takes at once any step that needs no new dice, as it may free a value.

    So in `max(a, b, c) + (a + b + c)`, a + b follows max(a, b), and a and b are forgotten before c is rolled.
    """

    def __init__(self, rolled: list[Step]) -> None:
        self.groups = _connected([step for step in rolled if isinstance(step, Ask)])
        self.users: dict[Step, list[Step]] = defaultdict(list)
        for step in rolled:
            if not isinstance(step, Ask):
                for used in steps_in(step.inputs):
                    self.users[used].append(step)
        self.actions: list[Action] = []
        self.together: dict[Step, list[Step]] = {}  # for each step that is done, those that share its joint
        self.waiting: set[Step] = set()  # steps that are not done, but have an input that is
        self.dealing: set[Step] = set()
        self.unconfirmed: list[Confirm] = []

    def require(self, target: Step) -> None:
        """Schedule a step after all that it needs. It keeps its own stack, as a long sum would overflow Python's."""
        stack = [self.visit(target)]
        while stack:
            if (step := next(stack[-1], None)) is None:
                stack.pop()
            elif step.rolled and step not in self.together:
                stack.append(self.visit(step))

    def visit(self, step: Step) -> Iterator[Step]:
        """Schedule a step, first yielding each step that must come before it."""
        if isinstance(step, Ask) and step not in self.together:
            yield from self.deal(self.groups[step])
        else:
            yield from steps_in(step.inputs)
            if step not in self.together:
                self.add(step, [step])
        if not self.dealing and not self.unconfirmed:
            self.take_free_steps()

    def add(self, action: Action, made: Sequence[Step]) -> None:
        self.actions.append(action)
        touched = {id(group): group for step in reads(action) if (group := self.together.get(step))}
        joined = sorted(touched.values(), key=len)
        group = joined.pop() if joined else []  # the largest takes in the others
        for step in (*made, *(step for smaller in joined for step in smaller)):
            group.append(step)
            self.together[step] = group
        self.waiting.difference_update(made)
        self.waiting.update(user for step in made for user in self.users[step])

    def take_free_steps(self) -> None:
        """Those that are the same in every state go first, before the states multiply the outcomes."""
        while free := [step for step in self.waiting if self.needs_no_new_dice(step)]:
            step = min(free, key=lambda step: (step.uses_state, step.order))
            self.add(step, [step])

    def needs_no_new_dice(self, step: Step) -> bool:
        first, *others = (self.together.get(used) for used in steps_in(step.inputs) if used.rolled)
        return first is not None and all(other is first for other in others)

    def deal(self, asks: list[Ask]) -> Iterator[Step]:
        self.dealing.update(asks)
        inputs = {
            setting: used for ask in asks for setting, used in zip(ask.settings, steps_in(ask.inputs), strict=True)
        }
        stand_ins: dict[Step, Step] = {}
        for used in sorted(set(inputs.values()), key=lambda step: step.order):
            if self.dealing.isdisjoint(needed_by([used])):
                yield used
            else:
                yield from self.stand_in_for(used, stand_ins)
        self.add(Deal(asks, {setting: stand_ins.get(used, used) for setting, used in inputs.items()}), asks)
        self.dealing.difference_update(asks)
        # Earliest first, and before anything else uses these answers: no step may see an impossible outcome.
        while self.unconfirmed and not self.dealing:
            earliest = min(self.unconfirmed, key=lambda confirm: confirm.actual.order)
            yield earliest.actual
            if earliest in self.unconfirmed:
                self.unconfirmed.remove(earliest)
                self.add(earliest, [])

    def stand_in_for(self, actual: Step, stand_ins: dict[Step, Step]) -> Iterator[Step]:
        """Guess a setting, unless it follows from those that are guessed already."""
        undealt = set(self.dealing)
        for step in needed_by([actual]):
            if not undealt.isdisjoint(steps_in(step.inputs)):
                undealt.add(step)
        on_the_way = _until(actual, stand_ins, undealt)
        if not all(isinstance(step, Computed) for step in on_the_way):
            guess = stand_ins[actual] = Guess((actual,), actual.site)
            self.add(guess, [guess])
            self.unconfirmed.append(Confirm(guess, actual))
            return
        for step in on_the_way:
            inputs = tuple(stand_ins.get(used, used) if isinstance(used, Step) else used for used in step.inputs)
            stand_ins[step] = replace(step, inputs=inputs)
            yield stand_ins[step]


def _until(step: Step, known: dict[Step, Step], within: set[Step]) -> list[Step]:
    """The steps of `within` that lie between the known ones and this one, in order."""
    found, pending = set[Step](), [step]
    while pending:
        if (step := pending.pop()) in within and step not in known and step not in found:
            found.add(step)
            pending.extend(steps_in(step.inputs))
    return sorted(found, key=lambda step: step.order)
