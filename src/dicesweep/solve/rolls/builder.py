"""Makes steps. It folds constants, gives equal work one step, and tracks the conditions and bodies around each step."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple, TypeVar

from dicesweep.language import tree
from dicesweep.solve.pools.base import Pool
from dicesweep.solve.pools.remakes import Neighbours
from dicesweep.solve.pools.sources import Single
from dicesweep.solve.steps import (
    ADD,
    BY_SYMBOL,
    GREATEST,
    LEAST,
    SUBTRACT,
    Calculate,
    Computed,
    If,
    Operand,
    Operator,
    Site,
    State,
    Step,
    steps_in,
)

_Step = TypeVar("_Step", bound=Step)
_Pool = TypeVar("_Pool", bound=Pool)


class Risk(NamedTuple):
    """Something that must not happen, such as a division by zero."""

    happens: Operand
    about: Operand  # a number for the message
    explain: Callable[[int], str]
    site: Site


@dataclass
class OpenBody:
    """The body of a `repeat` or an `each`, while it is being compiled."""

    depth: int
    die: Single | None = None  # what an `each` gives its body
    captured: dict[Step, State] = field(default_factory=dict)  # numbers from outside it
    held: dict[Pool, Pool] = field(default_factory=dict)  # pools from outside it, as it sees them
    neighbours: dict[Hashable, Neighbours] = field(default_factory=dict)
    states: int = 0


def depth_of(things: Iterable[Operand | Pool]) -> int:
    return max((thing.depth for thing in things if not isinstance(thing, int)), default=0)


class Builder:
    """Makes the steps of one roll.

    A step belongs to the innermost body of a `repeat` or an `each` that it depends on. So what all the dice of a body
    share is worked out outside it, once.
    """

    def __init__(self) -> None:
        self.site = Site(tree.constant(0), 0)
        self.frames = [OpenBody(0)]
        self.guards: list[Operand] = []  # all hold where the branch now being compiled is taken
        self.risks: list[Risk] = []
        self._made: dict[Hashable, Any] = {}

    @property
    def depth(self) -> int:
        return len(self.frames) - 1

    @contextmanager
    def at(self, at: int, expression: tree.Expression | None = None) -> Iterator[None]:
        """Within this block, new steps blame this column of the expression for their faults."""
        outer, self.site = self.site, Site(expression or self.site.expression, at)
        yield
        self.site = outer

    @contextmanager
    def where(self, guard: Operand) -> Iterator[None]:
        """Within this block, a fault counts only in the outcomes in which the guard holds."""
        self.guards.append(guard)
        yield
        self.guards.pop()

    @contextmanager
    def body(self) -> Iterator[tuple[OpenBody, list[Risk]]]:
        """Compile a body within this block. It gives the open body, and a list that collects the body's risks."""
        outer = self.guards, self.risks
        self.guards, self.risks = [], []
        self.frames.append(OpenBody(len(self.frames)))
        yield self.frames[-1], self.risks
        self.frames.pop()
        self.guards, self.risks = outer

    def new_state(self, frame: OpenBody) -> State:
        frame.states += 1
        return State((), self.site, f"#{frame.states}", depth=frame.depth)

    def seen_from(self, frame: OpenBody, operand: Operand) -> Operand:
        """The operand as this body knows it. A step from outside becomes one of the body's states."""
        if isinstance(operand, int) or operand.depth == frame.depth:
            return operand
        if operand not in frame.captured:
            frame.captured[operand] = self.new_state(frame)
        return frame.captured[operand]

    def step(self, kind: type[_Step], inputs: Sequence[Operand], *details: Any, depth: int = 0) -> _Step:
        frame = self.frames[max(depth, depth_of(inputs))]
        return kind(tuple(self.seen_from(frame, used) for used in inputs), self.site, *details, depth=frame.depth)

    def once(self, key: Hashable, make: Callable[[], _Step | _Pool]) -> Any:
        """Make a step or a pool only the first time that its key is met: common subexpression elimination."""
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def computed(self, kind: type[Computed], inputs: Sequence[Operand], *details: Hashable) -> Operand:
        if not steps_in(inputs):
            return int(kind(tuple(inputs), self.site, *details).apply(inputs))  # type: ignore[arg-type]
        return self.once((kind, *inputs, *details), lambda: self.step(kind, inputs, *details))

    def pool(self, kind: type[_Pool], parts: Sequence[Pool], *details: Any) -> _Pool:
        """A pool that is made of others, with no chance of its own."""

        def make() -> _Pool:
            pool = kind(tuple(parts), *details)
            return replace(pool, depth=depth_of([*parts, *pool.settings()]))

        return self.once((kind, tuple(parts), *details), make)

    def calculate(self, operator: Operator, *inputs: Operand) -> Operand:
        return self.computed(Calculate, inputs, operator)

    def test(self, first: Operand, comparison: str, second: Operand) -> Operand:
        return self.calculate(BY_SYMBOL[comparison], first, second)

    def if_else(self, condition: Operand, yes: Operand, no: Operand) -> Operand:
        if isinstance(condition, int):
            return yes if condition else no
        return yes if yes is no else self.computed(If, (condition, yes, no))

    def pick(self, which: Operand, options: Sequence[Operand]) -> Operand:
        """The option at the place `which`, counted from 0."""
        if len(options) == 2:
            return self.if_else(which, options[1], options[0])
        picked = options[-1]
        for place, option in enumerate(options[:-1]):
            picked = self.if_else(self.test(which, "==", place), option, picked)
        return picked

    def place_of_first(self, truths: Sequence[Operand], otherwise: int) -> Operand:
        """The place of the first of these tests that holds, counted from 0."""
        first: Operand = otherwise
        for place in reversed(range(len(truths))):
            first = self.if_else(truths[place], place, first)
        return first

    # Sums and the like are taken in the order that their dice are rolled, with what the state decides last. Then two
    # of them over the same dice advance side by side, and the states do not multiply the work until they must.

    def fold(self, operator: Operator, operands: Iterable[Operand]) -> Operand:
        operands = list(operands)
        rolled = sorted((step for step in steps_in(operands) if step.rolled), key=lambda step: step.last_roll)
        known = [operand for operand in operands if isinstance(operand, int) or not operand.rolled]
        last = [reduce(lambda a, b: self.calculate(operator, a, b), known)] if known else []
        return reduce(lambda a, b: self.calculate(operator, a, b), [*rolled, *last])

    def sum(self, added: Iterable[Operand], taken: Iterable[Operand] = ()) -> Operand:
        signed = [*((ADD, term) for term in added), *((SUBTRACT, term) for term in taken)]
        rolled = [(sign, term) for sign, term in signed if isinstance(term, Step) and term.rolled]
        known = [(sign, term) for sign, term in signed if isinstance(term, int) or not term.rolled]
        rolled.sort(key=lambda item: item[1].last_roll)
        return self._in_turn([*rolled, (ADD, self._in_turn(known))])

    def _in_turn(self, signed: Sequence[tuple[Operator, Operand]]) -> Operand:
        total: Operand = 0
        for sign, term in signed:
            if term != 0:
                total = term if total == 0 and sign is ADD else self.calculate(sign, total, term)
        return total

    def all_of(self, truths: Iterable[Operand]) -> Operand:
        open_ones = [truth for truth in truths if truth != 1]
        return 0 if 0 in open_ones else self.fold(LEAST, open_ones or [1])

    def any_of(self, truths: Iterable[Operand]) -> Operand:
        open_ones = [truth for truth in truths if truth != 0]
        return 1 if 1 in open_ones else self.fold(GREATEST, open_ones or [0])

    def refuse_if(self, happens: Operand, explain: str | Callable[[int], str], about: Operand = 0) -> None:
        self.add_risk(Risk(happens, about, explain if callable(explain) else lambda _: explain, self.site))

    def add_risk(self, risk: Risk) -> None:
        if risk.happens != 0 and (happens := self.all_of([*self.guards, risk.happens])) != 0:
            self.risks.append(risk._replace(happens=happens))
