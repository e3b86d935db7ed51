"""What every pool and every question has in common, and the step that asks a question.

Pools form a graph. `count(top(5d6, 3) >= 4)` is a question that reads a pool of kept dice, which reads a pool of
rolled ones. A number in that graph, such as the 5 or the 3, may be a step. It is then called a *setting*.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language.faces import Face
from dicesweep.language.tree import COMPARISONS
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.pools.detail import Detail
from dicesweep.solve.pools.die import Catalogue, Sides
from dicesweep.solve.pools.table import ALL, Settings, Shown, TableOfWays
from dicesweep.solve.steps import Operand, Roll, State, Step, ValueOf, steps_in

Tests = tuple[tuple[str, Operand], ...]  # comparisons with their bounds


@dataclass(eq=False)
class Answers:
    """The joint distribution of the answers: a row of `values` per question, a column per outcome."""

    values: Array
    weights: Array
    denominator: int
    endless: bool
    sizes: Array | None = None  # where there are several cases, how many outcomes each has
    seconds: float = 0.0  # roughly what it took

    @cached_property
    def distribution(self) -> Distribution:
        """Of the first answer, where that is the only one."""
        return Distribution(self.values[0], self.weights, self.denominator, self.endless)


class Reader:
    """A pool or a question: something that reads the pools in `parts`."""

    parts: tuple[Pool, ...]
    any_order: ClassVar[bool] = True  # the faces may be dealt from the lowest up
    die_by_die: ClassVar[bool] = False  # what it does with a die does not depend on the other dice

    def fixed(self) -> Sequence[Operand]:
        """The settings that shape the deal, so that it must be made once for each of their values."""
        return ()

    def varying(self) -> Sequence[Operand]:
        """The settings for which one deal can serve many values."""
        return ()

    def settings(self) -> list[Step]:
        return steps_in([*self.fixed(), *self.varying()])

    def live_parts(self, settings: Settings) -> tuple[Pool, ...]:
        """The pools that it reads with these settings. An `if` between pools reads only one of them."""
        return self.parts

    def detail(self, settings: Settings) -> Detail:
        """How much of a die's face matters to it."""
        return Detail()


@dataclass(eq=False)
class Pool(Reader):
    """Some dice or cards. A pool holds no odds itself: it tells the dealer how to find its dice on each face."""

    parts: tuple[Pool, ...]
    depth: int = field(default=0, kw_only=True)  # how many bodies of `repeat` or `each` it belongs to

    @property
    def is_random(self) -> bool:
        """Whether it brings in chance of its own."""
        return False

    @property
    def may_explode(self) -> bool:
        return False

    @cached_property
    def symbols(self) -> frozenset[str]:
        """The symbols that its dice may show."""
        return frozenset().union(*(part.symbols for part in self.parts))

    @cached_property
    def origins(self) -> dict[int, Pool]:
        """The rolled pools that its dice may have come from, by their origin, so that they can be rolled again."""
        return {origin: source for part in self.parts for origin, source in part.origins.items()}

    def dice_wanted(self, wanted: int, table: TableOfWays) -> int:
        """How many of its parts' first dice can matter, if only the first `wanted` of its own do."""
        return ALL

    def begin(self, table: TableOfWays) -> None:
        """Prepare the table, before the first face is dealt."""

    def end(self, table: TableOfWays) -> None:
        """Finish with the table, after the last face has been dealt."""

    def show(self, table: TableOfWays) -> Shown:
        """Its dice on the faces now being dealt, once its parts have shown theirs."""
        raise NotImplementedError


def pools_behind(readers: Iterable[Reader], settings: Settings | None = None) -> list[Pool]:
    """All the pools that these read, each after its own parts. With settings, only those that are then in use."""
    found: dict[Pool, None] = {}

    def visit(reader: Reader) -> None:
        for part in reader.live_parts(settings) if settings else reader.parts:
            if part not in found:
                visit(part)
                found[part] = None

    for reader in readers:
        visit(reader)
    return list(found)


@dataclass(frozen=True)
class Question(Reader, ABC):
    """Something that is asked of pools, and has a whole number for its answer."""

    parts: tuple[Pool, ...]

    @abstractmethod
    def see(self, table: TableOfWays) -> None:
        """Take in the dice that its pools now show."""

    def answer(self, table: TableOfWays) -> Array:
        """The answer in each row of the table, once every face has been dealt."""
        return table[self]

    def dice_wanted(self, table: TableOfWays) -> int:
        """How many of its pools' first dice can matter."""
        return ALL

    @cached_property
    def pools(self) -> list[Pool]:
        return pools_behind([self])

    @cached_property
    def chance(self) -> list[Pool]:
        """The pools behind it that are rolled. Questions that share one must be answered together."""
        return [pool for pool in self.pools if pool.is_random]

    @cached_property
    def all_settings(self) -> list[Step]:
        return list(dict.fromkeys(setting for reader in (self, *self.pools) for setting in reader.settings()))

    @cached_property
    def fixed_settings(self) -> list[Step]:
        return steps_in(setting for reader in (self, *self.pools) for setting in reader.fixed())


def detail_of(questions: Sequence[Question], pools: Sequence[Pool], settings: Settings) -> Detail:
    return reduce(or_, (reader.detail(settings) for reader in (*questions, *pools)), Detail())


@dataclass(eq=False)
class Ask(Roll):
    """The step whose value is the answer to a question. Each input supplies the matching one of `settings`."""

    question: Question
    settings: tuple[Step, ...]


def may_explode(steps: Iterable[Step]) -> bool:
    """Whether any of these steps rolls dice that may explode.

    This is known from the rule alone. Were it known from a batch's dice, the batch would decide where tails are cut.
    """
    return any(pool.may_explode for step in steps if isinstance(step, Ask) for pool in step.question.chance)


def own_dice(step: Step) -> frozenset[Hashable]:
    """The rolled pools that this step reads itself, rather than through its inputs."""
    return frozenset(step.question.chance if isinstance(step, Ask) else ())


def passes(numbers: Array | int, tests: Tests, value: ValueOf) -> Array:
    passing = np.ones(np.shape(numbers), bool)
    for comparison, bound in tests:
        passing &= COMPARISONS[comparison](numbers, value(bound))
    return passing


def detail_of_tests(tests: Tests, settings: Settings) -> Detail:
    return Detail.of_tests((comparison, settings.if_fixed(bound)) for comparison, bound in tests)


def sets_in(shown: Shown, by_symbols: bool) -> Shown:
    """How many dice there are in each set of equal ones, by the face that they share."""
    sets: Shown = {}
    for face, counts in shown.items():
        shared = Face(face.number, face.symbols if by_symbols else ())
        sets[shared] = sets.get(shared, 0) + counts
    return sets


class NewDice(NamedTuple):
    """Dice that have just been given new faces. Each row of the table has `counts` that show `faces[which]`."""

    faces: list[Face]
    which: Array
    counts: Array

    def seen_by(self, detail: Detail) -> Shown:
        shown: Shown = {}
        for index, face in enumerate(map(detail.seen, self.faces)):
            shown[face] = shown.get(face, 0) + self.counts * (self.which == index)
        return shown


class BodyOutcomes(NamedTuple):
    """The outcomes of a body in some cases. The outcomes of each case follow those of the one before."""

    faces: list[Face | None]  # None: the die is left out
    face_of_outcome: Array
    weights: Array
    denominator: int
    endless: bool
    sizes: Array  # how many outcomes each case has
    case_of_state: Array

    def kept(self) -> Array:
        """For each of `faces`, whether there is a die."""
        return np.array([face is not None for face in self.faces])


class Body(Protocol):
    """What pools need of the body of a `repeat` or an `each`: a roll of its own, whose result is one die."""

    symbols: dict[str, Operand]  # how many of each symbol the die shows
    kept: Operand  # whether there is a die at all
    catalogue: Catalogue[Sides]  # the dice that it has turned out to be

    @property
    def given(self) -> dict[Step, State]:
        """The steps from outside that it uses, each with the state that stands for it inside."""

    @property
    def rolls_dice(self) -> bool: ...

    @property
    def may_explode(self) -> bool: ...

    def uses(self, operand: Operand) -> bool: ...

    def results(self, states: Mapping[str, Array], count: int, fractions: bool) -> BodyOutcomes:
        """Its outcomes in each of `count` states."""

    def dice(self, inputs: Sequence[Array | int], fractions: bool) -> Array:
        """For each value of what it is given, the number in `catalogue` of the die that it then is."""
