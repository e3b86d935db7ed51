"""Cuts a roll at its choices.

At each choice, every name above it is bound anew to a *column*, so what follows is a roll of its own that starts from
those columns. Then, from the last part back to the first, it is found which columns are really used. The rest are
forgotten: in `second: choose_reroll(first)`, 252 hands lead by 4,368 options to just 462 sets of kept dice.

A choice cannot see what is below it, as that is not rolled yet. Nor does it miss anything above it: what is forgotten
can no longer change any result.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.language import faults, terms, tree
from dicesweep.language.functions import Choosing
from dicesweep.language.statements import Let, Naming, Role, Statement
from dicesweep.solve.pools.base import Ask, Pool
from dicesweep.solve.pools.detail import Detail
from dicesweep.solve.pools.hands import HandList
from dicesweep.solve.pools.questions import CarriedHand, Total
from dicesweep.solve.pools.sources import Carried, Held
from dicesweep.solve.rolls.compiler import Compiler
from dicesweep.solve.rolls.pool_maker import Value
from dicesweep.solve.steps import GREATEST, LEAST, Operand, Refuse, Site, State, Step, needed_by, restated, steps_in

_UNNAMED = (
    "this roll decides what some dice are, and they are rolled again after a choice. Give it a name of its own under "
    "`let`, so that the player can see it."
)


class Aspect(StrEnum):
    """What a column says about a name."""

    NUMBER = auto()  # of a pool, its total
    SIZE = auto()
    HAND = auto()


class CarriedValue(NamedTuple):
    """What one column holds, as it is carried past a choice."""

    key: str  # of an entry, or a name of the state
    aspect: Aspect
    listing: CarriedHand | None = None  # of a pool: it gives each hand a number, which is what a column can hold
    is_rest: bool = False  # of a choice of dice: it is about those that were not picked
    label: str = ""  # what a player would call it, if anything
    naming: Naming | None = None  # how a player would write its values
    typed: str = ""  # the expression that it comes from

    @property
    def column(self) -> str:
        rest = " (the rest)" if self.is_rest else ""
        return self.key + rest + ("" if self.aspect is Aspect.NUMBER else f" ({self.aspect})")


class RollPart(NamedTuple):
    """The part of a roll between two choices, or before the first, or after the last."""

    columns: list[str]
    results: list[Operand]


class Offer(NamedTuple):
    """A choice, and the columns on each side of it."""

    term: terms.Choose
    site: Site
    situation: list[CarriedValue]
    settings: list[Operand]  # whether it is made, whether by the opponent, then the low and high end of each interval
    pool: CarriedValue | None  # the hand on offer
    onward: list[CarriedValue]  # those that are not in the situation come from what is picked
    turns: dict[str, int | str]  # the variable of each loop around it, where the rule alone says what that is


@dataclass
class _Cut:
    """One choice while the roll is being compiled, before it is known which of its columns are used."""

    term: terms.Choose
    site: Site
    first_step: int  # the order from which steps lie below the cut
    above: dict[str, Value]  # what each name held just before the choice
    refusals: dict[str, list[Refuse]]
    carried: dict[str, CarriedValue]  # by column
    settings: list[Operand]
    turns: dict[str, int | str]


class RollWithChoices(Compiler):
    """Compiles a roll in which a player chooses. `split` then gives the parts between the choices."""

    def __init__(
        self,
        statements: Iterable[Statement],
        numbers: Mapping[str, int],
        state: Sequence[str] = (),
        namings: Mapping[str, Naming] | None = None,
    ) -> None:
        """`namings` say how a player would write the variables of the state."""
        super().__init__(numbers, state)
        self._namings = namings or {}
        self.state, self.hands = list(state), HandList()
        self.origin_of: dict[int, int] = {}  # by the id of the term that rolls the dice
        self._cuts: list[_Cut] = []
        self._entries: dict[str, Let] = {}
        self._turns: dict[str, int | str] = {}
        for statement in statements:
            if isinstance(statement, Let):
                self._note(statement)
            if isinstance(statement, Let) and isinstance(term := statement.value.root, terms.Choose):
                with self.builder.at(term.at, statement.value):
                    self._cut(statement.key, term)
            else:
                self.define([statement])

    def _note(self, entry: Let) -> None:
        self._entries[entry.key], naming = entry, entry.naming
        if naming and naming.role is not Role.VALUE:
            self._turns.pop(naming.name, None)
        if naming and naming.role is Role.TURN and (number := entry.value.number) is not None:
            self._turns[naming.name] = naming.spelling(number) if naming.spelling else number

    def value(self, node: tree.Node) -> Value:
        value = super().value(node)
        if isinstance(node, tree.Dice | terms.Repeat) and isinstance(value, Pool) and not self.builder.depth:
            (self.origin_of[id(node)],) = value.origins
        if isinstance(node, terms.Lookup):
            self._share_origins(node)
        return value

    def _share_origins(self, table: terms.Lookup) -> None:
        """Rows that roll the same dice are compiled once, but the simulation may roll those of any of them."""
        for row, place in zip(table.rows, table.index.result_of_row, strict=True):
            if compiled := table.index.results[place]:
                for own, shared in zip(row.term.walk(), compiled.walk(), strict=True):
                    if id(shared) in self.origin_of:
                        self.origin_of[id(own)] = self.origin_of[id(shared)]

    def column(self, name: str) -> State:
        return State((), self.builder.site, name)

    def _cut(self, key: str, term: terms.Choose) -> None:
        """Compile a choice, and bind every name above it to a column."""
        above, site = dict(self.names), self.builder.site
        if term.pool:
            above[term.pool.name] = self.pools.as_pool(above[term.pool.name])
        cut = _Cut(term, site, self.column("").order, above, self.refusals_of, {}, [], dict(self._turns))
        self._cuts.append(cut)
        self.refusals_of = {}
        for name, value in above.items():
            if isinstance(value, Pool):
                self.names[name] = self._carried(name, value, self.asker.size(value))
            elif isinstance(value, Step):
                self.names[name] = self._column(CarriedValue(name, Aspect.NUMBER))
        cut.settings = self._settings(term)
        self.names[key] = self._picked(key, term)

    def _column(self, value: CarriedValue) -> State:
        if entry := self._entries.get(value.key):
            named = value._replace(label=entry.label, naming=entry.naming, typed=str(entry.value))
        else:  # a variable of the state
            named = value._replace(label=value.key, naming=self._namings.get(value.key))
        self._cuts[-1].carried[value.column] = named
        return self.column(value.column)

    def _carried(self, key: str, pool: Pool, size: Operand | None = None, is_rest: bool = False) -> Carried:
        """The pool as it is seen below the choice: a column for each `Aspect`, of which only the used ones are kept."""
        listing = CarriedHand((pool,), self.hands, key=f"{key} {is_rest}")
        total, any_size, hand = (self._column(CarriedValue(key, aspect, listing, is_rest)) for aspect in Aspect)
        return Carried(hand, listing, total, size if isinstance(size, int) else any_size)

    def _settings(self, term: terms.Choose) -> list[Operand]:
        """Compile `Offer.settings`, with the refusal of a choice that has no option."""
        builder, is_made = self.builder, self.truth(term.is_made)
        with builder.where(is_made):
            is_theirs = self.number(term.is_theirs)
            intervals = [(self.number(interval.low), self.number(interval.high)) for interval in term.intervals]
            if term.pool is None:
                builder.refuse_if(builder.all_of(builder.test(a, ">", b) for a, b in intervals), faults.NO_OPTIONS)
            elif intervals:
                ((fewest, most),), size = intervals, self.pools.size(self.pool(term.pool))
                too_few = builder.test(
                    builder.calculate(GREATEST, fewest, 0), ">", builder.calculate(LEAST, most, size)
                )
                builder.refuse_if(too_few, faults.TOO_FEW_TO_CHOOSE)
        ends = [end for interval in intervals or [(0, limits.NUMBER)] for end in interval]
        return [self.checked(is_made), is_theirs, *ends]

    def _picked(self, key: str, term: terms.Choose) -> Value:
        if term.pool is None:
            return self._column(CarriedValue(key, Aspect.NUMBER))
        pool = self.pool(term.pool)
        picked = self._carried(key, pool)
        if term.way is Choosing.CHOOSE_DICE:
            return picked
        return self.pools.joined([self._carried(key, pool, is_rest=True), *self.pools.rolled_again(picked)])

    def split(self, results: Sequence[Operand]) -> tuple[list[RollPart], list[Offer]]:
        """The parts that lead to these results, and the choices between them. There is one choice fewer."""
        parts, offers = list[RollPart](), list[Offer]()
        for place in reversed(range(len(self._cuts))):
            cut, results = self._cuts[place], self._from_columns(results, place)
            onward = _used(cut, results)
            offers.insert(0, _offer(cut, onward))
            parts.insert(0, RollPart([value.column for value in onward], results))
            results = [self._above(cut, value) for value in offers[0].situation]
        return [RollPart(self.state, list(results)), *parts], offers

    def _above(self, cut: _Cut, carried: CarriedValue) -> Operand:
        """The step above a choice that gives one of its columns."""
        value = cut.above[carried.key]
        with self.builder.at(cut.site.at, cut.site.expression):
            if carried.aspect is Aspect.HAND and carried.listing:
                number = self.asker.ask(carried.listing)
            elif carried.aspect is Aspect.SIZE:
                number = self.pools.size(self.pools.as_pool(value))
            else:
                number = self.pools.as_number(value)
            self.refusals.update(dict.fromkeys(cut.refusals.get(carried.key, ())))
            return self.checked(number)

    def _from_columns(self, results: Sequence[Operand], place: int) -> list[Operand]:
        """The results, restated so that they use only the columns of the choice at this place.

        Dice that are rolled again still refer to steps above the choice, such as their number of sides.
        """
        named = {}
        for cut in self._cuts[: place + 1]:
            for key, value in cut.above.items():
                number = self.asker.asked.get(Total((value,))) if isinstance(value, Pool) else value
                if isinstance(number, Step) and number.order < self._cuts[place].first_step:
                    named[number] = key
        for step in needed_by(steps_in(results), named):
            if step not in named and step.order < self._cuts[place].first_step and _looks_at_a_roll(step):
                raise step.site.error(_UNNAMED)
        return restated(results, named)


def _looks_at_a_roll(step: Step) -> bool:
    return isinstance(step, Ask) and any(pool.is_random or isinstance(pool, Held) for pool in step.question.pools)


def _used(cut: _Cut, results: Sequence[Operand]) -> list[CarriedValue]:
    used = {step.name for step in needed_by(steps_in(results)) if isinstance(step, State)}
    return [value for column, value in cut.carried.items() if column in used]


def _offer(cut: _Cut, onward: list[CarriedValue]) -> Offer:
    needed = {value.column for value in (*onward, *_used(cut, cut.settings))}
    pool = None
    if cut.term.pool:
        pool = cut.carried[CarriedValue(cut.term.pool.name, Aspect.HAND).column]
        assert pool.listing
        pool.listing.needs.extend(_detail_for(value) for value in onward if value.key not in cut.above)
        needed.add(pool.column)
    situation = [value for column, value in cut.carried.items() if column in needed and value.key in cut.above]
    return Offer(cut.term, cut.site, situation, cut.settings, pool, onward, cut.turns)


def _detail_for(value: CarriedValue) -> Detail:
    """The detail in which the dice on offer are needed, for this to be known of those that are picked."""
    if value.aspect is Aspect.HAND and value.listing:
        return value.listing.needed
    return Detail(numbers=value.aspect is Aspect.NUMBER)
