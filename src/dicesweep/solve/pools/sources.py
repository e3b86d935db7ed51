"""The pools that are made of no others: rolled dice, repeats, plain numbers, decks, and hands that are known."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import faults
from dicesweep.language.faces import NO_ORIGIN, Face, Symbols, from_counts
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.pools.base import Body, Pool
from dicesweep.solve.pools.die import Die, Modifier, Sides, Span, sides_among, sides_of, worth_of_rolls
from dicesweep.solve.pools.piles import CoinPile, DicePile, KnownPile, Pile
from dicesweep.solve.pools.questions import CarriedHand, WholeHand
from dicesweep.solve.pools.table import Settings, TableOfWays
from dicesweep.solve.steps import Operand, Step, ValueOf


@dataclass(eq=False)
class Source(Pool, ABC):
    parts: tuple[Pool, ...] = field(default=(), kw_only=True)


@dataclass(eq=False)
class Alike(Source, ABC):
    """Some dice that are all rolled the same way."""

    size: Operand
    origin: Operand

    @abstractmethod
    def sides(self, settings: Settings) -> Sides:
        """The odds of one of its dice."""

    def dice(self, settings: Settings) -> int:
        """How many dice there are, or the most in any case.

        Dice that cannot be rolled count as none, since a step of its own refuses them.
        """
        if self.size in settings.varying:
            return int(self.dice_by_case(settings).max())
        return size if 0 <= (size := settings(self.size)) <= self.most_that_can_roll(settings) else 0

    def dice_by_case(self, settings: Settings) -> Array:
        """How many dice there are in each case, where the size is a varying setting."""
        assert not isinstance(self.size, int)
        sizes = settings.varying[self.size]
        return np.where((sizes >= 0) & (sizes <= self.most_that_can_roll(settings)), sizes, 0)

    def most_that_can_roll(self, settings: Settings) -> int:
        return limits.DICE

    def adds_dice(self, settings: Settings) -> bool:
        """Whether an explosion adds a die to the pool, as `!` does."""
        return False

    def piles(self, table: TableOfWays, size: int, wanted: int) -> list[Pile]:
        sides, origin = self.sides(table.settings), table.settings(self.origin)
        if self.size in table.settings.varying:
            return [DicePile.by_case(table, sides, origin, self.dice_by_case(table.settings))]
        return [DicePile(table, sides, origin, size, wanted)]

    @property
    def is_random(self) -> bool:
        return True

    @cached_property
    def origins(self) -> dict[int, Pool]:
        assert isinstance(self.origin, int)
        return {self.origin: self}


class OpenSpan(NamedTuple):
    """A `Span` whose numbers are still steps."""

    low: Operand
    high: Operand
    symbols: Symbols
    copies: Operand


class OpenModifier(NamedTuple):
    """A `Modifier` whose bound is still a step."""

    kind: str
    symbol: str
    bound: Operand | None

    def settled(self, value: ValueOf) -> Modifier:
        return Modifier(self.kind, self.symbol, None if self.bound is None else value(self.bound))


@dataclass(eq=False)
class Rolled(Alike):
    """Dice as they are written, such as 4d6ro1, before any are kept or dropped."""

    faces: Operand | tuple[OpenSpan, ...]
    reroll: OpenModifier | None = None
    explode: OpenModifier | None = None

    def fixed(self) -> Sequence[Operand]:
        if isinstance(self.faces, tuple):
            faces = [number for span in self.faces for number in (span.low, span.high, span.copies)]
        else:
            faces = [self.faces]
        bounds = [rule.bound for rule in (self.reroll, self.explode) if rule and rule.bound is not None]
        return [self.size, *faces, *bounds]

    def die(self, value: ValueOf) -> Die:
        reroll, explode = (rule and rule.settled(value) for rule in (self.reroll, self.explode))
        if not isinstance(self.faces, tuple):
            return Die(value(self.faces), reroll, explode)
        spans = tuple(Span(value(s.low), value(s.high), s.symbols, value(s.copies)) for s in self.faces)
        return Die(spans, reroll, explode)

    def problem(self, value: ValueOf) -> str | None:
        """Why these dice cannot be rolled, if they cannot."""
        if not 0 <= (size := value(self.size)) <= limits.DICE:
            return faults.NEGATIVE_DICE if size < 0 else faults.TOO_MANY_DICE
        problem, largest = self.die(value).verdict()
        return problem or (faults.OVERFLOW if size * largest > limits.NUMBER else None)

    def most_that_can_roll(self, settings: Settings) -> int:
        problem, largest = self.die(settings).verdict()
        return 0 if problem else min(limits.DICE, limits.NUMBER // max(1, largest))

    def sides(self, settings: Settings) -> Sides:
        return sides_of(self.die(settings), settings.fractions)

    def adds_dice(self, settings: Settings) -> bool:
        return self.explode is not None and self.explode.kind == "!"

    def piles(self, table: TableOfWays, size: int, wanted: int) -> list[Pile]:
        """With `!`, each die ends on a face that does not explode, after some number of extra dice that did."""
        die, origin, fractions = self.die(table.settings), table.settings(self.origin), table.settings.fractions
        if not die.explode or not die.adds_dice:
            return super().piles(table, size, wanted)
        if not (explodes := die.hits(die.explode, die.listed()[0])).any():
            return [DicePile(table, sides_among(die, ~explodes, fractions), origin, size, wanted)]
        counts, weights, _, _ = worth_of_rolls(die, die.hits(die.explode, die.after_rerolls()[0])[None] * 1, fractions)
        extra = Distribution(counts[0], weights, endless=True).sum_of(size)
        return [
            DicePile(table, sides_among(die, ~explodes, fractions), origin, size, wanted),
            DicePile.of_any_size(table, sides_among(die, explodes, fractions), origin, extra),
        ]

    @property
    def may_explode(self) -> bool:
        return self.explode is not None

    @cached_property
    def symbols(self) -> frozenset[str]:
        spans = self.faces if isinstance(self.faces, tuple) else ()
        return frozenset(symbol for span in spans for symbol in span.symbols)


@dataclass(eq=False)
class DieOf(Step):
    """The body of a `repeat`, solved as one weighted die. Its value is that die's number in the body's catalogue."""

    body: Body


@dataclass(eq=False)
class Repeated(Alike):
    """The dice of a `repeat`."""

    die: DieOf

    def fixed(self) -> Sequence[Operand]:
        return [self.size, self.die]

    def sides(self, settings: Settings) -> Sides:
        return self.die.body.catalogue[settings(self.die)]

    @property
    def may_explode(self) -> bool:
        return self.die.body.may_explode

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset(self.die.body.symbols)


@dataclass(eq=False)
class Single(Alike):
    """One die whose face is known: a number in a pool, or the die that the body of an `each` is given."""

    number: Operand
    counts: dict[str, Operand] = field(default_factory=dict)  # of its symbols
    came_from: dict[int, Pool] = field(default_factory=dict)

    @classmethod
    def of(cls, number: Operand, depth: int) -> Single:
        return cls(1, NO_ORIGIN, number, depth=depth)

    @property
    def is_just_a_number(self) -> bool:
        return not self.counts and self.origin == NO_ORIGIN

    def fixed(self) -> Sequence[Operand]:
        return [self.number, self.origin, *self.counts.values()]

    def sides(self, settings: Settings) -> Sides:
        if not isinstance(self.number, int) and self.number in settings.dice:
            return settings.dice[self.number]
        symbols = from_counts(self.counts, map(settings, self.counts.values()))
        return Sides({symbols: Distribution.certain(settings(self.number), settings.fractions)})

    @property
    def is_random(self) -> bool:
        return False

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset(self.counts)

    @cached_property
    def origins(self) -> dict[int, Pool]:
        return self.came_from


@dataclass(eq=False)
class OnePile(Source, ABC):
    """A source that is dealt from one pile, which serves every case of the settings at once."""

    @abstractmethod
    def pile(self, table: TableOfWays) -> Pile: ...


@dataclass(eq=False)
class WeightedCoin(OnePile):
    """A Bernoulli trial: it holds one die with the chance `heads / sides`, and otherwise none."""

    heads: Operand
    sides: Operand

    @property
    def is_random(self) -> bool:
        return True

    def varying(self) -> Sequence[Operand]:
        return [self.heads, self.sides]

    def pile(self, table: TableOfWays) -> Pile:
        sides = table.per_case(self.sides).clip(1)
        return CoinPile(table.per_case(self.heads).clip(0, sides), sides)


@dataclass(eq=False)
class DeckCards(OnePile):
    """The cards of a deck."""

    faces: tuple[Face, ...]
    copies: tuple[Operand, ...]

    def varying(self) -> Sequence[Operand]:
        return self.copies

    def pile(self, table: TableOfWays) -> KnownPile:
        counts = (table.per_case(copies).clip(0, limits.CARDS) for copies in self.copies)
        return KnownPile(table, dict(zip(self.faces, counts, strict=True)))

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset(symbol for face in self.faces for symbol in face.symbols)


@dataclass(eq=False)
class Held(OnePile):
    """A pool whose hand has been listed already. The step `hand` says which it is, as an answer to `listing`."""

    hand: Operand
    listing: WholeHand

    def varying(self) -> Sequence[Operand]:
        return [self.hand]

    def pile(self, table: TableOfWays) -> KnownPile:
        faces, counts = self.listing.catalogue.hands(table.per_case(self.hand)).seen_as(table.detail.seen)
        return KnownPile(table, dict(zip(faces, counts, strict=True)))

    @cached_property
    def symbols(self) -> frozenset[str]:
        return self.listing.parts[0].symbols

    @cached_property
    def origins(self) -> dict[int, Pool]:
        return self.listing.parts[0].origins


@dataclass(eq=False)
class Carried(Held):
    """A pool that was rolled before a choice.

    Its total and its size are carried beside it, so that its hands are listed only if more than that is asked.
    """

    listing: CarriedHand
    total: Operand
    size: Operand
