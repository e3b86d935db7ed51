"""The steps that an expression compiles to, and what each does to arrays of outcomes.

Both sides of an `if` are worked out, so a step that goes wrong cannot simply raise. It gives a *fault* in place
of a number. Faults pass through later steps, unless a guard discards them, and are refused on reaching a name.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dicesweep import limits
from dicesweep.arrays import Array
from dicesweep.dice import faults, tree
from dicesweep.dice.exact.die import Die, Rule
from dicesweep.dice.exact.questions import Hand, Question
from dicesweep.errors import ConfigError

FAULT = 2**62  # fault number n is written FAULT + n

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.floor_divide,
    "%": np.mod,
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
    "unless": lambda value, *_: value,  # the value, unless any other input is a fault
    **tree.COMPARISONS,
}


@dataclass(eq=False)
class Site:
    """A place in an expression, to blame when a step goes wrong."""

    expression: tree.Expression
    at: int
    log: list[ConfigError]  # the faults of one compiler, by number

    def moved_to(self, at: int) -> Site:
        return Site(self.expression, at, self.log)

    def error(self, problem: str) -> ConfigError:
        return self.expression.error(problem, self.at)

    def fault(self, problem: str) -> int:
        self.log.append(self.error(problem))
        return FAULT + len(self.log) - 1

    def refuse_faults(self, values: Array | int) -> None:
        if (worst := int(np.max(values))) >= FAULT:
            raise self.log[worst - FAULT]


@dataclass(eq=False)
class Step:
    """One number of a roll: an operation on earlier steps and constants, a state's name, or a question."""

    operation: str
    inputs: tuple[Operand, ...]
    site: Site
    order: int  # steps only ever use steps of a lower order
    detail: Any = None  # the state's name, the Query, or the function that vets the inputs
    may_fault: bool = False
    named: bool = False  # no guard lies ahead, so a fault here is refused
    uses_state: bool = field(init=False)
    rolled: bool = field(init=False)

    def __post_init__(self) -> None:
        earlier = steps_in(self.inputs)
        self.uses_state = self.operation == "state" or any(step.uses_state for step in earlier)
        self.rolled = self.operation == "ask" or any(step.rolled for step in earlier)

    def apply(self, inputs: Sequence[Array | int]) -> Array:
        """This step's value for each outcome of its inputs."""
        if self.operation == "sound":  # the first input, or 0 where the second is a fault
            return np.where(inputs[1] >= FAULT, 0, inputs[0])
        result = self._vetted(inputs) if self.operation == "vet" else self._operated(inputs)
        # A choice answers only for its condition: the fault of the side that it picked is already in the result.
        answered_for = 1 if self.operation == "if" else len(inputs)
        for source, values in zip(self.inputs[:answered_for], inputs, strict=False):
            if may_fault(source):
                result = np.where(values >= FAULT, values, result)
        if self.named and self.may_fault:
            self.site.refuse_faults(result)
        return result

    def _operated(self, inputs: Sequence[Array | int]) -> Array:
        if self.operation == "if":
            return np.where(inputs[0] != 0, inputs[1], inputs[2]).astype(np.int64, copy=False)
        if self.may_fault:
            inputs = [np.where(values >= FAULT, 1, values) for values in inputs]
        if self.operation in "/%" and np.any(by_zero := np.equal(inputs[1], 0)):
            result = _OPERATIONS[self.operation](inputs[0], inputs[1] + by_zero)
            return np.where(by_zero, self.site.fault(faults.DIVISION), result)
        result = np.asarray(_OPERATIONS[self.operation](*inputs), np.int64)
        if self.operation in "+-*":
            wrapped = self.operation == "*" and np.abs(1.0 * inputs[0] * inputs[1]).max() > 2 * limits.NUMBER
            if wrapped or np.abs(result).max() > limits.NUMBER:
                raise self.site.error(faults.OVERFLOW)
        return np.asarray(result)

    def _vetted(self, inputs: Sequence[Array | int]) -> Array:
        """0 where the inputs are sound, else a fault."""
        columns = np.stack(np.broadcast_arrays(*inputs))
        settings, kinds = np.unique(columns.reshape(len(inputs), -1), axis=1, return_inverse=True)
        problems = (self.detail(*setting) for setting in settings.T.tolist())
        verdicts = np.array([self.site.fault(problem) if problem else 0 for problem in problems], np.int64)
        return verdicts[kinds].reshape(columns.shape[1:])


Operand = Step | int
Lookup = Callable[[Operand], Any]  # an operand's value in one outcome


def steps_in(operands: Iterable[Operand | None]) -> list[Step]:
    return [operand for operand in operands if isinstance(operand, Step)]


def may_fault(operand: Operand) -> bool:
    return operand.may_fault if isinstance(operand, Step) else operand >= FAULT


@dataclass(eq=False)
class Source:
    """One dice term, whose settings may themselves be rolled. Or one number in a pool: `sides` None, `face` set."""

    size: Operand
    sides: Operand | tuple[tuple[int, int], ...] | None
    reroll: tuple[str, str, Operand | None] | None = None
    explode: tuple[str, str, Operand | None] | None = None
    keeps: tuple[tuple[str, Operand], ...] = ()
    face: Operand = 0

    def settings(self) -> list[Operand]:
        bounds = [rule[2] for rule in (self.reroll, self.explode) if rule]
        parts = [self.size, self.sides, self.face, *bounds, *(count for _, count in self.keeps)]
        return [part for part in parts if isinstance(part, Step | int)]

    def die(self, value: Lookup) -> Die:
        assert self.sides is not None
        reroll, explode = (
            Rule(rule[0], rule[1], None if rule[2] is None else value(rule[2])) if rule else None
            for rule in (self.reroll, self.explode)
        )
        return Die(self.sides if isinstance(self.sides, tuple) else value(self.sides), reroll, explode)

    def problem(self, value: Lookup) -> str | None:
        """Why these dice cannot be rolled, if they cannot."""
        size, die = value(self.size), self.die(value)
        if not 0 <= size <= limits.DICE:
            return faults.NEGATIVE_DICE if size < 0 else faults.TOO_MANY_DICE
        if any(value(count) < 0 for _, count in self.keeps):
            return faults.NEGATIVE_KEEP
        return die.problem() or (faults.OVERFLOW if size * die.largest > limits.NUMBER else None)

    def hand(self, value: Lookup) -> Hand:
        size = value(self.size)
        if not size:
            return Hand(0, Die(1), 0, 0)
        if self.sides is None:
            face = value(self.face)
            # A fault stands in as 0 here, and spoils the answer afterwards.
            return Hand(1, Die(((face * (face < FAULT), 1),)) if isinstance(face, int) else face, 0, 1)
        hand = Hand(size, self.die(value), 0, size)
        for kind, count in self.keeps:
            hand = hand.keep(kind, value(count))
        return hand


@dataclass(frozen=True)
class Query:
    """A question about some sources, whose bounds may themselves be rolled."""

    kind: str  # sum, count, highest, lowest, nth, matches or run
    sources: tuple[Source, ...]
    tests: tuple[tuple[str, Operand], ...] = ()
    count: Operand = 0

    def settings(self) -> list[Operand]:
        own = [self.count, *(bound for _, bound in self.tests)]
        return own + [setting for source in self.sources for setting in source.settings()]

    def question(self, value: Lookup, sources: list[Source], hands: Sequence[Hand]) -> Question:
        places = tuple(sources.index(source) for source in self.sources)
        if self.kind not in ("highest", "lowest", "nth"):
            return Question(self.kind, places, tuple((symbol, value(bound)) for symbol, bound in self.tests))
        dice, count = sum(hands[place].kept for place in places), value(self.count)
        first, last = {"highest": (0, count), "lowest": (dice - count, dice), "nth": (count - 1, count)}[self.kind]
        return Question("ranks", places, first=min(max(first, 0), dice), last=min(max(last, 0), dice))
