"""The steps that a roll compiles to. Each stands for one whole number, and names the steps that it is made from.

Together they form a directed acyclic graph. `2 * d6 + bonus` has a step that asks for the die's total, a `State` for
`bonus`, and a `Calculate` for each operator. The steps that concern dice are in `pools`.

Both sides of an `if` are worked out, so every step must give some number whatever its inputs. What must not happen
is a step of its own: `6 / x if x > 1 else 0` has a `Refuse` of "x > 1 and x == 0", which never comes true.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Any, ClassVar, NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError, TooLargeError
from dicesweep.language import faults, tree
from dicesweep.language.tree import COMPARISONS
from dicesweep.solve.distribution import Distribution

_orders = count(1)


class Operator(NamedTuple):
    """What an operator does to arrays of outcomes and, where there is a quick way, to two independent rolls."""

    apply: Callable[..., Any]
    apart: Callable[[Distribution, Distribution], Distribution] | None = None  # without listing every pair
    grows: bool = False  # its result may pass the limit on numbers
    is_test: bool = False


def _dividing(divide: Callable[[Array, Array], Array]) -> Operator:
    """A divisor of 0 is refused by a step of its own, unless a guard discards the result. So here it does no harm."""
    return Operator(lambda dividend, divisor: divide(dividend, np.where(divisor == 0, 1, divisor)))


def _compared(symbol: str, first: Distribution, second: Distribution) -> Distribution:
    signs = first.compared_with(second)
    return signs.map(COMPARISONS[symbol](signs.values, 0))


ADD = Operator(np.add, lambda first, second: first + second, grows=True)
SUBTRACT = Operator(np.subtract, lambda first, second: first + -second, grows=True)
MULTIPLY = Operator(np.multiply, grows=True)
LEAST = Operator(np.minimum, lambda first, second: -(-first).highest_with(-second))
GREATEST = Operator(np.maximum, Distribution.highest_with)
ABSOLUTE = Operator(np.abs)
BY_SYMBOL = {
    "+": ADD,
    "-": SUBTRACT,
    "*": MULTIPLY,
    "/": _dividing(np.floor_divide),
    "%": _dividing(np.mod),
    **{symbol: Operator(test, partial(_compared, symbol), is_test=True) for symbol, test in COMPARISONS.items()},
}


class Site(NamedTuple):
    """A place in an expression, to blame when something goes wrong."""

    expression: tree.Expression
    at: int

    def error(self, problem: str) -> ConfigError:
        return self.expression.error(problem, self.at)

    def blamed(self, error: TooLargeError) -> TooLargeError:
        """Make the error point here as the part that is large, unless it points at a smaller part already."""
        if "\n" not in error.message:
            error.message = tree.point_at(self.expression.text, self.at, f"{error.message} This part is the large one:")
            error.line = self.expression.line
        return error


@dataclass(eq=False)
class Step:
    """One number of a roll. Its inputs are earlier steps or constants."""

    inputs: tuple[Operand, ...]
    site: Site
    depth: int = field(default=0, kw_only=True)  # how many bodies of `repeat` or `each` it belongs to
    is_stored: bool = field(default=False, kw_only=True)  # some statement puts it in the state
    order: int = field(init=False)  # steps only ever use steps of a lower order
    last_roll: int = field(init=False)  # the order of the latest dice that it depends on, or 0
    states: frozenset[str] = field(init=False)  # the names of the state that it depends on

    def __post_init__(self) -> None:
        earlier = steps_in(self.inputs)
        self.order = next(_orders)
        self.last_roll = max([step.last_roll for step in earlier], default=0)
        self.states = frozenset().union(*[step.states for step in earlier])

    @property
    def rolled(self) -> bool:
        return self.last_roll > 0

    @property
    def uses_state(self) -> bool:
        return bool(self.states)


Operand = Step | int
ValueOf = Callable[[Operand], int]  # an operand's value in one outcome


def steps_in(operands: Iterable[Operand | None]) -> list[Step]:
    return [operand for operand in operands if isinstance(operand, Step)]


@dataclass(eq=False)
class State(Step):
    """A number that is given for each of many states: an axis, a name of a chain's state, or what a body is told."""

    name: str

    def __post_init__(self) -> None:
        super().__post_init__()
        self.states = frozenset([self.name])


@dataclass(eq=False)
class Roll(Step):
    """A step that brings in chance of its own."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.last_roll = self.order


@dataclass(eq=False)
class Computed(Step, ABC):
    """A step whose value follows from its inputs, with no chance of its own."""

    @abstractmethod
    def apply(self, inputs: Sequence[Array | int]) -> Array:
        """This step's value for each outcome of its inputs."""


def as_columns(inputs: Sequence[Array | int]) -> tuple[list[Array], tuple[int, ...]]:
    """The values of a step's inputs as flat columns of one length, and the shape that its result must have."""
    shaped = np.broadcast_arrays(*inputs)
    return [column.ravel() for column in shaped], shaped[0].shape


@dataclass(eq=False)
class Calculate(Computed):
    operator: Operator

    def apply(self, inputs: Sequence[Array | int]) -> Array:
        result = np.asarray(self.operator.apply(*inputs), np.int64)
        if self.operator is MULTIPLY:  # int64 would wrap round unseen
            self.check_size(np.trunc(0.5 * inputs[0] * inputs[1]))
        return self.check_size(result) if self.operator.grows else result

    def check_size(self, values: Array) -> Array:
        if max(values.max(), -values.min()) > limits.NUMBER:
            raise self.site.error(faults.OVERFLOW)
        return values


@dataclass(eq=False)
class If(Computed):
    """Its inputs are the condition, the result if so, and the result if not."""

    def apply(self, inputs: Sequence[Array | int]) -> Array:
        return np.where(inputs[0] != 0, inputs[1], inputs[2]).astype(np.int64, copy=False)


@dataclass(eq=False)
class Refuse(Computed):
    """Refuses the rule if its first input can hold. The second is a number for the message. Its own value is 0."""

    explain: Callable[[int], str]

    def apply(self, inputs: Sequence[Array | int]) -> Array:
        if np.any(inputs[0]):
            happens, about = np.broadcast_arrays(*inputs)
            raise self.site.error(self.explain(int(about[happens != 0][0])))
        return np.zeros((), np.int64)


@dataclass(eq=False)
class Checked(Computed):
    """A result, which is its last input. The other inputs are the refusals that must be ruled out first."""

    def apply(self, inputs: Sequence[Array | int]) -> Array:
        return np.asarray(inputs[-1], np.int64)


@dataclass(eq=False)
class Ranked(Computed):
    """One field of the member at some rank, among members that are alike to the rule. It reads all their fields."""

    fields: int  # of each member
    rank: int
    column: int
    # There is such a step for every field of every member, so the latest sort is kept for the next one.
    _latest: ClassVar[tuple[Sequence[Array | int], Array]] = ((), np.zeros((0, 0)))

    def apply(self, inputs: Sequence[Array | int]) -> Array:
        known, table = Ranked._latest
        if table.shape[1] != self.fields or list(map(id, known)) != list(map(id, inputs)):
            columns, shape = as_columns(inputs)
            table = np.array(columns).reshape(-1, self.fields, *shape)  # member × field × outcome
            if self.fields == 1:
                table.sort(axis=0)
            else:
                table = np.take_along_axis(table, np.lexsort(table.swapaxes(0, 1), axis=0)[:, None], axis=0)
            Ranked._latest = inputs, table
        return np.asarray(table[self.rank, self.column])


def needed_by(targets: Sequence[Step], given: Container[Step] = ()) -> list[Step]:
    """The targets and every step that they depend on, with inputs first. It looks no further back than the `given`."""
    seen, pending = set(targets), list(targets)
    while pending:
        if (step := pending.pop()) not in given:
            fresh = set(steps_in(step.inputs)) - seen
            seen |= fresh
            pending.extend(fresh)
    return sorted(seen, key=lambda step: step.order)


def needed_from(targets: Sequence[Step], settled: Container[Step]) -> list[Step]:
    """The settled steps that the targets still need."""
    carried, seen, pending = [], set(), list(targets)
    while pending:
        if (step := pending.pop()) in seen:
            continue
        seen.add(step)
        if step in settled:
            carried.append(step)
        else:
            pending += steps_in(step.inputs)
    return carried


def users_of(steps: Sequence[Step]) -> dict[Step, list[Step]]:
    """For each of some steps, which must include all that they need: those that read it."""
    users: dict[Step, list[Step]] = {step: [] for step in steps}
    for step in steps:
        for used in dict.fromkeys(steps_in(step.inputs)):
            users[used].append(step)
    return users


def is_test(step: Step) -> bool:
    """Whether the step is a comparison, and so is always 0 or 1."""
    return isinstance(step, Calculate) and step.operator.is_test


def restated(results: Sequence[Operand], given: Mapping[Step, str]) -> list[Operand]:
    """Copies of the results, in which each given step is replaced by a name of the state."""
    copies: dict[Step, Step] = {}

    def copy_of(operand: Operand) -> Operand:
        return copies[operand] if isinstance(operand, Step) else operand

    for step in needed_by(steps_in(results), given):
        if step in given:
            copies[step] = State((), step.site, given[step])
        else:
            copies[step] = replace(step, inputs=tuple(map(copy_of, step.inputs)))
    return [copy_of(result) for result in results]
