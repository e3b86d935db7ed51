"""What every pool and question has in common."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from dicesweep.common.arrays import Array
from dicesweep.language.faces import Face
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.pools.sides import Sides
from dicesweep.solve.pools.sight import Sight
from dicesweep.solve.rolls.steps import Operand, Step, steps_in

if TYPE_CHECKING:
    from dicesweep.solve.pools.sources import Alike
    from dicesweep.solve.pools.table import TableOfWays

Shown = dict[Face, Array]  # for each face now being dealt, how many dice show it in each row of the table
Tests = tuple[tuple[str, Operand], ...]  # comparisons with their bounds
ALL = 2**40  # more dice than any pool has


@dataclass(frozen=True)
class Settings:
    """The values of the steps that a deal's pools refer to."""

    fractions: bool
    fixed: Mapping[Step, int] = field(default_factory=dict)
    dice: Mapping[Step, Sides] = field(default_factory=dict)  # numbers that are dealt as dice
    varying: Mapping[Step, Array] = field(default_factory=dict)  # a value for each of several cases

    def __call__(self, operand: Operand) -> int:
        return operand if isinstance(operand, int) else self.fixed[operand]

    def if_fixed(self, operand: Operand) -> int | None:
        return operand if isinstance(operand, int) else self.fixed.get(operand)

    @property
    def cases(self) -> int:
        return next(map(len, self.varying.values()), 1)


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
        """Settings that shape the deal, which is made once for each of their values."""
        return ()

    def varying(self) -> Sequence[Operand]:
        """Settings of which one deal can serve many values."""
        return ()

    def settings(self) -> list[Step]:
        return steps_in([*self.fixed(), *self.varying()])

    def live_parts(self, settings: Settings) -> tuple[Pool, ...]:
        return self.parts

    def sight(self, settings: Settings) -> Sight:
        """What it can tell about a die."""
        return Sight()


@dataclass(eq=False)
class Pool(Reader):
    parts: tuple[Pool, ...]
    depth: int = field(default=0, kw_only=True)  # as for a step

    @property
    def is_random(self) -> bool:
        """Whether it brings in chance of its own."""
        return False

    @property
    def may_explode(self) -> bool:
        return False

    @cached_property
    def symbols(self) -> frozenset[str]:
        """All that its dice may show."""
        return frozenset().union(*(part.symbols for part in self.parts))

    @cached_property
    def origins(self) -> dict[int, Alike]:
        """The dice that its own may have come from, for rolling them again."""
        return {origin: source for part in self.parts for origin, source in part.origins.items()}

    def dice_wanted(self, wanted: int, table: TableOfWays) -> int:
        """How many of its parts' first dice can matter, if only this many of its own do."""
        return ALL

    def begin(self, table: TableOfWays) -> None:
        """Before the first face is dealt."""

    def end(self, table: TableOfWays) -> None:
        """After the last."""

    def show(self, table: TableOfWays) -> Shown:
        """Its dice on the faces now being dealt, once its parts have shown theirs."""
        raise NotImplementedError


def graph_of(readers: Iterable[Reader], settings: Settings | None = None) -> list[Pool]:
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
