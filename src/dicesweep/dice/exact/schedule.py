"""The order in which steps are worked out, chosen so that few values are remembered at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dicesweep.dice.exact.steps import Source, Step, steps_in


class Deal(NamedTuple):
    """Answer all the questions about some connected dice at once, since those dice are rolled once."""

    questions: list[Step]
    sources: list[Source]
    settings: dict[Step, Step]  # each rolled setting, and the step that supplies it: itself, or a guess at it


class Guess(NamedTuple):
    """Try every value of a setting that depends on the very dice that it governs, as in count(p == highest(p))."""

    guess: Step
    actual: Step


class Confirm(NamedTuple):
    """Keep the outcomes in which the guess came true."""

    guess: Step
    actual: Step


Action = Step | Deal | Guess | Confirm


def needed_by(targets: Sequence[Step]) -> list[Step]:
    """The targets and all that they use, in the order they were compiled."""
    seen, pending = set(targets), list(targets)
    while pending:
        fresh = set(steps_in(pending.pop().inputs)) - seen
        seen |= fresh
        pending.extend(fresh)
    return sorted(seen, key=lambda step: step.order)


def reads(action: Action) -> list[Step]:
    match action:
        case Deal(settings=settings):
            return list(settings.values())
        case Confirm(guess, actual):
            return [guess, actual]
        case Step(inputs=inputs):
            return steps_in(inputs)
    return []


def schedule(targets: Sequence[Step]) -> list[Action]:
    steps = needed_by(targets)
    scheduler = _Scheduler([step for step in steps if step.operation == "ask"])
    # Rolls that are the same in every state come first, so that they are boiled down before the states multiply them.
    shared = [used for step in steps if step.uses_state for used in steps_in(step.inputs) if not used.uses_state]
    for step in (*shared, *targets):
        scheduler.require(step)
    return scheduler.actions


def _connected(questions: list[Step]) -> dict[Step, list[Step]]:
    """For each question, all those that share dice with it, directly or through others."""
    group_of_source: dict[Source, list[Step]] = {}
    for question in questions:
        touched = {id(g): g for source in question.detail.sources if (g := group_of_source.get(source))}
        group = [*(other for known in touched.values() for other in known), question]
        group_of_source |= {source: group for member in group for source in member.detail.sources}
    return {question: group_of_source[question.detail.sources[0]] for question in questions}


class _Scheduler:
    def __init__(self, questions: list[Step]) -> None:
        self.groups = _connected(questions)
        self.actions: list[Action] = []
        self.done: set[Step] = set()
        self.dealing: set[Step] = set()
        self.unconfirmed: list[Guess] = []

    def require(self, target: Step) -> None:
        """Depth first, on a stack of our own: a long sum is deeper than Python's."""
        stack = [self.visit(target)]
        while stack:
            if (step := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(self.visit(step))

    def visit(self, step: Step) -> Iterator[Step]:
        """Schedule a step, first yielding each step that must come before it."""
        if step not in self.done and step.operation == "ask":
            yield from self.deal(self.groups[step])
        elif step not in self.done:
            yield from steps_in(step.inputs)
            if step not in self.done:  # confirming a guess may have needed it meanwhile
                self.done.add(step)
                self.actions.append(step)

    def deal(self, questions: list[Step]) -> Iterator[Step]:
        self.dealing.update(questions)
        settings: dict[Step, Step] = {}
        for setting in dict.fromkeys(used for question in questions for used in steps_in(question.inputs)):
            if self.dealing.isdisjoint(needed_by([setting])):
                yield setting
                settings[setting] = setting
            else:
                guess = Step("guess", (setting,), setting.site, setting.order)
                settings[setting] = guess
                self.unconfirmed.append(Guess(guess, setting))
                self.actions.append(self.unconfirmed[-1])
        sources = list(dict.fromkeys(source for question in questions for source in question.detail.sources))
        self.actions.append(Deal(questions, sources, settings))
        self.done.update(questions)
        self.dealing.difference_update(questions)
        # Earliest first, and before anything else uses these answers: no step may see an impossible outcome.
        while self.unconfirmed and not self.dealing:
            earliest = min(self.unconfirmed, key=lambda guess: guess.actual.order)
            self.unconfirmed.remove(earliest)
            yield earliest.actual
            self.actions.append(Confirm(*earliest))
