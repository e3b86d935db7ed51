"""Pools that run a body on each die, or whose dice show new faces, such as `each(7 - x for x in p)` and `sets(p)`.

New faces do not come in the order of dealing. So such a pool sends its dice to its readers as they turn up, and the
dealer sets them aside for any reader that needs them in order.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows, starts_of
from dicesweep.language.faces import Face
from dicesweep.solve.pools.base import Body, BodyOutcomes, NewDice, Pool, sets_in
from dicesweep.solve.pools.detail import Detail
from dicesweep.solve.pools.questions import SumOfWorths
from dicesweep.solve.pools.sources import Single
from dicesweep.solve.pools.table import Settings, Shown, TableOfWays
from dicesweep.solve.steps import Operand, State

Receiver = Callable[[NewDice], None]
Sender = Callable[[Receiver], None]


@dataclass(eq=False)
class Remade(Pool, ABC):
    """A pool whose dice show other faces than those of its parts."""

    @abstractmethod
    def prepare(self, table: TableOfWays) -> Sender:
        """Note what is needed of the dice now shown, and return a function that sends on the new dice.

        The dealer drops its parts' dice before calling that function, so that more rows can merge. What is noted in
        `table.shown` must therefore be under keys of the form (this pool, a name).
        """


@dataclass(eq=False)
class SetSizes(Remade):
    """A die for each set of equal dice, which shows the size of that set."""

    by_symbols: bool

    def detail(self, settings: Settings) -> Detail:
        return Detail.of_equals(self.by_symbols)

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset()

    def prepare(self, table: TableOfWays) -> Sender:
        sets = table.shown[self, "sets"] = sets_in(table.shown[self.parts[0]], self.by_symbols)

        def send(receive: Receiver) -> None:
            for sizes in sets.values():
                receive(NewDice([Face(size) for size in range(sizes.max() + 1)], sizes, sizes.clip(0, 1)))

        return send


class Neighbours(NamedTuple):
    """What a body is told of a pool around it: a tally of the dice that equal its own die, or that are above it."""

    tally: SumOfWorths
    above: bool
    state: State


@dataclass(eq=False)
class PerDie(Pool):
    """Runs a body on each die of its first part. Its other parts are those of `neighbours`."""

    die: Single  # as the body knows it
    body: Body
    neighbours: tuple[Neighbours, ...]
    any_order: ClassVar[bool] = False

    @property
    def die_by_die(self) -> bool:  # type: ignore[override]
        return not self.neighbours

    def fixed(self) -> Sequence[Operand]:
        return [setting for beside in self.neighbours for setting in beside.tally.fixed()]

    def varying(self) -> Sequence[Operand]:
        return list(self.body.given)

    def detail(self, settings: Settings) -> Detail:
        uses = self.body.uses
        symbols = frozenset(symbol for symbol, count in self.die.counts.items() if uses(count))
        detail = Detail(numbers=uses(self.die.number), symbols=symbols, origins=uses(self.die.origin))
        for beside in self.neighbours:
            detail |= beside.tally.detail(settings) | Detail(numbers=True, compares=True)
        return detail

    def results(self, table: TableOfWays) -> Iterator[tuple[Face, BodyOutcomes, Array]]:
        """Run the body on each face now shown. Yields the face, the outcomes, and their case for each row."""
        told = {state.name: table.per_row(outside) for outside, state in self.body.given.items()}
        for place, (beside, pool) in enumerate(zip(self.neighbours, self.parts[1:], strict=True)):
            here = beside.tally.worth_of(table.shown[pool], table)
            told[beside.state.name] = table[self, place] if beside.above else here
            if beside.above:
                table[self, place] = table[self, place] + here
        # A row with no such dice may have any case, so the body is not run for it. But there must be one case.
        has_dice = table.size_of(table.shown[self.parts[0]]) > 0
        rows = has_dice.nonzero()[0] if has_dice.any() else np.zeros(1, np.intp)
        kinds = table.zeros()
        examples, kinds[rows] = distinct_rows([values[rows] for values in told.values()], len(rows))
        states = {name: values[rows[examples]] for name, values in told.items()}
        for face in table.shown[self.parts[0]]:
            own = {name: np.full(len(examples), value) for name, value in self._describe(face).items()}
            results = self.body.results(states | own, len(examples), table.settings.fractions)
            yield face, results, results.case_of_state[kinds]

    def _describe(self, face: Face) -> dict[str, int]:
        """The values of the states by which the body knows its die, when that shows this face."""
        counts = {count: face.symbols.count(symbol) for symbol, count in self.die.counts.items()}
        values = {self.die.number: face.number, self.die.origin: face.origin, **counts}
        return {state.name: value for state, value in values.items() if isinstance(state, State)}


@dataclass(eq=False)
class Filtered(PerDie):
    """The dice that pass a test which rolls nothing. They keep their faces, and so their order."""

    def show(self, table: TableOfWays) -> Shown:
        dice, shown = table.shown[self.parts[0]], {}
        for face, results, case in self.results(table):
            if (kept := results.kept()).any():
                shown[face] = dice[face] * kept[results.face_of_outcome[case]]
        return shown

    @cached_property
    def symbols(self) -> frozenset[str]:
        return self.parts[0].symbols


@dataclass(eq=False)
class Mapped(PerDie, Remade):
    """The results of an `each`."""

    keeps_faces: bool  # the body only says whether the die stays

    @property
    def is_random(self) -> bool:
        return self.body.rolls_dice

    @property
    def may_explode(self) -> bool:
        return self.body.may_explode

    @cached_property
    def symbols(self) -> frozenset[str]:
        return self.parts[0].symbols if self.keeps_faces else frozenset(self.body.symbols)

    @cached_property
    def origins(self) -> dict[int, Pool]:
        return self.parts[0].origins if self.keeps_faces else {}

    def prepare(self, table: TableOfWays) -> Sender:
        found = list(self.results(table))
        waiting = table.shown[self, "waiting"] = dict(table.shown[self.parts[0]])
        table.shown[self, "case"] = {face: case * (waiting[face] > 0) for face, _, case in found}

        def send(receive: Receiver) -> None:
            for face, results, _ in found:
                self._send(face, results, table, receive)
                del waiting[face], table.shown[self, "case"][face]

        return send

    def _send(self, face: Face, results: BodyOutcomes, table: TableOfWays, receive: Receiver) -> None:
        waiting, cases = table.shown[self, "waiting"], table.shown[self, "case"]
        kept = results.kept()
        faces = [face if self.keeps_faces else result or face for result in results.faces]
        firsts = starts_of(results.sizes)
        if not self.is_random:
            which = results.face_of_outcome[firsts[cases[face]]]
            receive(NewDice(faces, which, waiting[face] * kept[which]))
            return
        table.endless |= results.endless
        for still_to_roll in reversed(range(waiting[face].max())):  # one die at a time, so that rows can merge
            _, place = table.branch(np.where(waiting[face] > 0, results.sizes[cases[face]], 1))
            rolls, outcome = waiting[face] > 0, firsts[cases[face]] + place
            weights = results.weights[outcome]
            weights[~rolls] = results.denominator
            table.weights, table.denominator = table.weights * weights, table.denominator * results.denominator
            which = results.face_of_outcome[outcome]
            receive(NewDice(faces, which, 1 * (rolls & kept[which])))
            waiting[face] = waiting[face] - rolls
            cases[face] = cases[face] * (waiting[face] > 0)
            table.merge(still_to_roll)
        table.reduce_fractions()
