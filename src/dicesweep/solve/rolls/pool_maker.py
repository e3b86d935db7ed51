"""Makes the pools that the notation's functions give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count as counter

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.language import faults
from dicesweep.language.faces import NO_ORIGIN, Face
from dicesweep.solve.pools.base import Pool
from dicesweep.solve.pools.changes import Drawn, Either, Join, KeptByRank, Minus
from dicesweep.solve.pools.questions import Best, DiceCount, OriginCount, SymbolTotal, Total
from dicesweep.solve.pools.remakes import Filtered, Mapped
from dicesweep.solve.pools.sources import Alike, DeckCards, DieOf, OpenModifier, OpenSpan, Repeated, Rolled, Single
from dicesweep.solve.rolls.asking import Asker
from dicesweep.solve.rolls.bodies import CompiledBody
from dicesweep.solve.rolls.builder import Builder, OpenBody, Risk, depth_of
from dicesweep.solve.steps import GREATEST, LEAST, Computed, Operand, Step, as_columns, steps_in

Value = Operand | Pool


@dataclass(eq=False)
class DiceFault(Computed):
    """What is wrong with some dice's settings, as a place in `faults.OF_DICE` counted from 1; 0 if nothing is."""

    problem: Callable[[Sequence[int]], str | None]

    def apply(self, inputs: Sequence[Array | int]) -> Array:
        columns, shape = as_columns(inputs)
        examples, kinds = distinct_rows(columns, len(columns[0]))
        problems = map(self.problem, zip(*(column[examples].tolist() for column in columns), strict=True))
        return np.array([faults.place_of(problem) for problem in problems])[kinds].reshape(shape)


class PoolMaker:
    def __init__(self, builder: Builder, asker: Asker) -> None:
        self.builder, self.asker = builder, asker
        self.origins = counter(NO_ORIGIN + 1)

    def as_pool(self, value: Value) -> Pool:
        return value if isinstance(value, Pool) else Single.of(value, depth_of([value]))

    def as_number(self, value: Value) -> Operand:
        return self.asker.ask(Total((value,))) if isinstance(value, Pool) else value

    def size(self, pool: Pool) -> Operand:
        return self.asker.ask(DiceCount((pool,)))

    def rolled(
        self,
        size: Operand,
        faces: Operand | tuple[OpenSpan, ...],
        reroll: OpenModifier | None,
        explode: OpenModifier | None,
    ) -> Rolled:
        if isinstance(size, Step):  # a cell that does not take this branch need not pay for its dice
            known = (guard for guard in steps_in(self.builder.guards) if not guard.rolled)
            size = self.builder.if_else(self.builder.all_of(known), size, 0)
        dice = Rolled(size, next(self.origins), faces, reroll, explode, depth=self.builder.depth)
        settings = steps_in(dice.fixed())

        def problem(values: Sequence[int]) -> str | None:
            known = dict(zip(settings, values, strict=True))
            return dice.problem(lambda operand: operand if isinstance(operand, int) else known[operand])

        place = self.builder.step(DiceFault, settings, problem) if settings else faults.place_of(problem([]))
        if place != 0:
            self.builder.refuse_if(self.builder.test(place, "!=", 0), lambda place: faults.OF_DICE[place - 1], place)
        return dice

    def joined(self, values: Sequence[Value]) -> Pool:
        pools = [self.as_pool(value) for value in values]
        parts = [part for pool in pools for part in (pool.parts if type(pool) is Join else [pool])]
        if len(parts) > limits.DICE:
            raise self.builder.site.error(faults.TOO_MANY_DICE)
        return parts[0] if len(parts) == 1 else self.builder.pool(Join, parts)

    def one_of(self, which: Step, values: Sequence[Value]) -> Value:
        numbers = [value for value in values if not isinstance(value, Pool)]
        if len(numbers) == len(values):
            return self.builder.pick(which, numbers)
        return self.builder.pool(Either, [self.as_pool(value) for value in values], which)

    def window(self, pool: Pool, count: Operand, *, keeps: bool, highest: bool) -> Pool:
        return self.builder.pool(KeptByRank, [pool], keeps, highest, count, self.asker.size(pool))

    def rerolled(self, pool: Pool, chosen: Pool) -> Pool:
        """The rest of the pool, and as many fresh dice of each kind as were chosen."""
        fresh = self.rolled_again(chosen)
        return self.joined([self.builder.pool(Minus, [pool, chosen]), *fresh])

    def rolled_again(self, chosen: Pool) -> list[Pool]:
        """Fresh dice that are like the chosen ones, as a pool for each kind."""
        fresh: list[Pool] = []
        for origin, source in chosen.origins.items():
            assert isinstance(source, Alike)
            size = self.size(chosen) if len(chosen.origins) == 1 else self.asker.ask(OriginCount((chosen,), origin))
            fresh.append(replace(source, size=size, depth=self.builder.depth))
        return fresh

    def deck(self, faces: tuple[Face, ...], copies: tuple[Operand, ...], whole: bool) -> DeckCards:
        builder, deck = self.builder, DeckCards(faces, copies, depth=depth_of(copies))
        if whole:
            builder.refuse_if(builder.any_of(builder.test(n, "<", 0) for n in copies), faults.NEGATIVE_COPIES)
            builder.refuse_if(builder.test(self.size(deck), "==", 0), faults.EMPTY_DECK)
            builder.refuse_if(builder.test(self.size(deck), ">", limits.CARDS), faults.TOO_MANY_CARDS)
        return deck

    def drawn(self, cards: Pool, count: Operand) -> Drawn:
        builder, size = self.builder, self.size(cards)
        builder.refuse_if(builder.test(count, "<", 0), faults.NEGATIVE_DRAW)
        return Drawn((cards,), builder.calculate(LEAST, builder.calculate(GREATEST, count, 0), size), size)

    def repeated(self, size: Operand, body: Callable[[], Value]) -> Pool:
        builder = self.builder
        builder.refuse_if(builder.test(size, "<", 0), faults.NEGATIVE_REPEAT)
        builder.refuse_if(builder.test(size, ">", limits.DICE), faults.TOO_MANY_DICE)
        with builder.body() as (frame, risks):
            die = self._body(frame, body(), kept=1)
            risky = self._bodies_of(risks, frame)
        dice = Repeated(size, next(self.origins), builder.step(DieOf, list(die.given), die), depth=builder.depth)
        if risky:
            with builder.where(builder.test(size, ">", 0)):
                self._refuse_in_bodies(risky, self.as_pool(0), frame)
        return dice

    def each(self, pool: Pool, body: Callable[[Pool], tuple[Operand, Value | None]]) -> Pool:
        """The pool that an `each` gives.

        `body` compiles it for one die. It returns whether the die stays, and the result (None for the die itself).
        """
        with self.builder.body() as (frame, risks):
            frame.die = self._one_die(pool, frame)
            kept, result = body(frame.die)
            made = self._body(frame, 0 if result is None else result, kept)
            risky = self._bodies_of(risks, frame)
        self._refuse_in_bodies(risky, pool, frame)
        return self._per_die(pool, frame, made, keeps_faces=result is None)

    def _one_die(self, pool: Pool, frame: OpenBody) -> Single:
        new_state = self.builder.new_state
        origin = new_state(frame) if len(pool.origins) > 1 else min(pool.origins, default=NO_ORIGIN)
        counts: dict[str, Operand] = {symbol: new_state(frame) for symbol in sorted(pool.symbols)}
        return Single(1, origin, new_state(frame), counts, pool.origins, depth=frame.depth)

    def _body(self, frame: OpenBody, result: Value, kept: Operand) -> CompiledBody:
        pool = self.as_pool(result)
        counts = {symbol: self.asker.ask(SymbolTotal((pool,), symbol)) for symbol in sorted(pool.symbols)}
        number, kept = (self.builder.seen_from(frame, operand) for operand in (self.as_number(result), kept))
        return CompiledBody(
            number, {s: self.builder.seen_from(frame, n) for s, n in counts.items()}, kept, frame.captured
        )

    def _per_die(self, pool: Pool, frame: OpenBody, body: CompiledBody, keeps_faces: bool) -> Pool:
        neighbours = tuple(beside for beside in frame.neighbours.values() if body.uses(beside.state))
        parts = (pool, *(beside.tally.parts[0] for beside in neighbours))
        if any(held is not outside for outside, held in frame.held.items() if outside.depth < frame.depth):
            # The hands are listed already. Dealing them again would mean guessing each, and confirming it.
            parts = tuple(self.asker.as_it_fell(part) for part in parts)
        die = frame.die or Single.of(0, 0)
        made = Mapped(parts, die, body, neighbours, keeps_faces)
        depth = self.builder.depth if body.rolls_dice else depth_of([*parts, *made.settings()])
        if keeps_faces and not body.rolls_dice:
            return Filtered(parts, die, body, neighbours, depth=depth)
        return replace(made, depth=depth)

    # What must not happen inside a body becomes a pool outside it, with a die wherever it does happen.

    def _bodies_of(self, risks: list[Risk], frame: OpenBody) -> list[tuple[Risk, CompiledBody]]:
        return [(risk, self._body(frame, risk.about, kept=risk.happens)) for risk in list(risks)]

    def _refuse_in_bodies(self, risky: list[tuple[Risk, CompiledBody]], pool: Pool, frame: OpenBody) -> None:
        for risk, body in risky:
            mishaps = self._per_die(pool, frame, body, keeps_faces=False)
            happens = self.builder.test(self.size(mishaps), ">", 0)
            about = risk.about if isinstance(risk.about, int) else self.asker.ask(Best((mishaps,), highest=True))
            self.builder.add_risk(risk._replace(happens=happens, about=about))
