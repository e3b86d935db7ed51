"""Solves a roll by listing its hands, for rules that ask one question of a hand in order to frame the next.

A poker hand's rank is such a rule: find the best pair, take it out, and then find the best of the rest. `schedule`
would guess each of those answers before the deal, and the guesses multiply. This module rewrites the steps instead:

1. The dice are dealt first, and each outcome notes the hand that fell. Every question then has a plain answer.
2. A hand is listed only in the detail that a question needs. Five cards make 2,598,960 hands, but a question about
   their numbers sees 6,175, and one about `only(hand.clubs)` sees 2,380. So one pool may be listed several ways.
3. All the steps that depend on just one of those lists are worked out once for each hand in it.

Only the few steps that bring two lists together are left to run over every outcome.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from operator import or_

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.solve.pools.base import Ask, Pool, Reader, own_dice, pools_behind
from dicesweep.solve.pools.detail import Detail
from dicesweep.solve.pools.questions import ListedHand
from dicesweep.solve.pools.remakes import Filtered
from dicesweep.solve.pools.sources import Held
from dicesweep.solve.pools.table import Settings
from dicesweep.solve.rolls import deals
from dicesweep.solve.rolls.joint import Joint
from dicesweep.solve.steps import Computed, Operand, Step, as_columns, needed_by, steps_in

_ANY_SETTINGS = Settings(fractions=False)
_SECONDS_PER_ANSWER = 5e-7  # for one question about one hand

# Makes what takes a step's place, given the step and what has taken the places of its inputs.
_Remake = Callable[[Step, tuple[Operand, ...]], Step]


def with_hands_listed(results: Sequence[Operand], asks: Sequence[Ask]) -> list[Operand]:
    """The same results, by steps in which these questions, which share their dice, are asked of listed hands."""
    lister = _Lister(asks, needed_by(steps_in(results)))
    return _worked_out_per_hand(_rebuilt(results, lister.remake), set(lister.hands.values()))


def _rebuilt(results: Sequence[Operand], remake: _Remake) -> list[Operand]:
    new: dict[Operand, Operand] = {}
    for step in needed_by(steps_in(results)):
        new[step] = remake(step, tuple(new.get(used, used) for used in step.inputs))
    return [new.get(result, result) for result in results]


def _with_inputs(step: Step, inputs: tuple[Operand, ...]) -> Step:
    return step if inputs == step.inputs else replace(step, inputs=inputs)


@dataclass(eq=False)
class KnownAnswer(Computed):
    """The answer to a question about hands that are known, so that no chance is left in it."""

    ask: Ask

    def apply(self, inputs: Sequence[Array | int]) -> Array:
        columns, shape = as_columns(inputs)
        rows = Joint({}, np.ones(len(columns[0])))
        settings = dict(zip(self.ask.settings, columns, strict=True))
        return deals.dealt([self.ask], rows, settings, {}).columns[self.ask].reshape(shape)


class _Lister:
    """Decides which pools to list and in what detail, and asks each question anew of those lists."""

    def __init__(self, asks: Sequence[Ask], steps: Sequence[Step]) -> None:
        self.site, self.depth = asks[0].site, asks[0].depth
        self.supplies = {setting: used for ask in asks for setting, used in zip(ask.settings, ask.inputs, strict=True)}
        self.after_the_deal: set[Step] = set(asks)
        for step in steps:
            if not self.after_the_deal.isdisjoint(step.inputs):
                self.after_the_deal.add(step)
        # Questions of one *kind* share their lists. Each list has the detail that any of its readers needs.
        self.kind_of: dict[Step, Hashable] = {}
        self.details: dict[tuple[Pool, Hashable], Detail] = defaultdict(Detail)
        for ask in asks:
            listed, readers = self._split(ask.question)
            detail = reduce(or_, (reader.detail(_ANY_SETTINGS) for reader in readers))
            # Those that go on to roll more dice are dealt together, so they must all see the same faces.
            rolls_more = any(isinstance(reader, Pool) and reader.is_random for reader in readers)
            self.kind_of[ask] = None if rolls_more else detail.besides_numbers
            for pool in listed:
                self.details[pool, self.kind_of[ask]] |= detail
        self.hands: dict[ListedHand, Step] = {}
        self.stand_ins: dict[tuple[Pool, Hashable], Pool] = {
            (pool, kind): self._listed(pool, detail) for (pool, kind), detail in self.details.items()
        }

    def _split(self, reader: Reader) -> tuple[list[Pool], list[Reader]]:
        """The pools to list for a question, and all that stands between them and its answer."""
        listed, readers, pending = dict[Pool, None](), {reader: None}, list(reader.parts)
        while pending:
            if self._is_to_be_listed(pool := pending.pop()):
                listed[pool] = None
            elif pool not in readers:
                readers[pool] = None
                pending += pool.parts
        return list(listed), list(readers)

    def _is_to_be_listed(self, pool: Pool) -> bool:
        """Dice are listed as they were rolled, or as they were sorted by symbol, unless that awaits an answer."""
        if not pool.is_random and not (isinstance(pool, Filtered) and pool.detail(_ANY_SETTINGS).symbols):
            return False
        pools = [pool, *pools_behind([pool])]
        supplies = (self.supplies[setting] for part in pools for setting in part.settings())
        return any(part.is_random for part in pools) and self.after_the_deal.isdisjoint(supplies)

    def _listed(self, pool: Pool, detail: Detail) -> Held:
        question = _listing_of(pool, detail)
        settings = tuple(question.all_settings)
        inputs = tuple(self.supplies[setting] for setting in settings)
        hand = self.hands.setdefault(question, Ask(inputs, self.site, question, settings, depth=self.depth))
        return Held(hand, question, depth=self.depth)

    def _stand_in(self, pool: Pool, kind: Hashable) -> Pool:
        """The pool as it is when it is made from the listed hands."""
        if (pool, kind) not in self.stand_ins:
            parts = tuple(self._stand_in(part, kind) for part in pool.parts)
            self.stand_ins[pool, kind] = pool if parts == pool.parts else replace(pool, parts=parts)
        return self.stand_ins[pool, kind]

    def remake(self, step: Step, inputs: tuple[Operand, ...]) -> Step:
        if not isinstance(step, Ask) or step not in self.after_the_deal:
            return _with_inputs(step, inputs)
        question, supplies = step.question, dict(zip(step.settings, inputs, strict=True))
        if step in self.kind_of:
            parts = tuple(self._stand_in(part, self.kind_of[step]) for part in question.parts)
            question = replace(question, parts=parts)
        settings = tuple(question.all_settings)
        inputs = tuple(supplies.get(setting, setting) for setting in settings)  # a listed hand supplies itself
        ask = Ask(inputs, step.site, question, settings, depth=step.depth)
        return ask if question.chance else KnownAnswer(inputs, step.site, ask, depth=step.depth)


@lru_cache(maxsize=16)
def _listing_of(pool: Pool, detail: Detail) -> ListedHand:
    """The measures of a study are solved in turn. If they ask the very same question, they can share its answer."""
    return ListedHand((pool,), needed=detail)


class _FunctionOfHand:
    """Some steps that depend on one listed hand and on no other dice. They are run once for each distinct hand."""

    def __init__(self, steps: list[Computed], outputs: set[Step]) -> None:
        self.steps, self.outputs = steps, outputs
        inside = set[Step](steps)
        self.inputs = list(
            dict.fromkeys(used for step in steps for used in steps_in(step.inputs) if used not in inside)
        )
        self._latest: tuple[bytes, dict[Step, Array]] = b"", {}

    def values(self, columns: list[Array]) -> dict[Step, Array]:
        """Each output, for these values of `inputs`. The outputs are asked for in turn, so the latest are kept."""
        if (key := np.array(columns).tobytes()) != self._latest[0]:
            self._latest = key, self._run(columns)
        return self._latest[1]

    def _run(self, columns: list[Array]) -> dict[Step, Array]:
        count = len(columns[0])
        limits.afford_seconds(_SECONDS_PER_ANSWER * count * sum(isinstance(step, KnownAnswer) for step in self.steps))
        values = dict(zip(self.inputs, columns, strict=True))
        uses_left = Counter(used for step in self.steps for used in steps_in(step.inputs))
        for step in self.steps:
            values[step] = step.apply([values[used] if isinstance(used, Step) else used for used in step.inputs])
            for used in steps_in(step.inputs):
                uses_left[used] -= 1
                if not uses_left[used] and used not in self.outputs:
                    del values[used]
        return {step: np.broadcast_to(values[step], count) for step in self.outputs}


@dataclass(eq=False)
class PerHand(Computed):
    """One output of a function of a hand. Its inputs are those of the function."""

    function: _FunctionOfHand
    output: Step

    def apply(self, inputs: Sequence[Array | int]) -> Array:
        columns, shape = as_columns(inputs)
        examples, kinds = distinct_rows(columns, len(columns[0]))
        return self.function.values([column[examples] for column in columns])[self.output][kinds].reshape(shape)


def _worked_out_per_hand(results: Sequence[Operand], hands: set[Step]) -> list[Operand]:
    """The results, with the steps that depend on only one of these hands gathered into a function of that hand."""
    steps = needed_by(steps_in(results))
    chance: dict[Step, frozenset[Step]] = {}  # the steps, other than plain calculations, that decide each one
    hand_of: dict[Step, Step] = {}
    inside: dict[Step, list[Computed]] = defaultdict(list)
    for step in steps:
        behind = frozenset[Step]().union(*(chance[used] for used in steps_in(step.inputs)))
        chance[step] = frozenset([step]) if own_dice(step) or (behind and not isinstance(step, Computed)) else behind
        if isinstance(step, Computed) and len(behind) == 1 and behind <= hands:
            (hand_of[step],) = behind
            inside[hand_of[step]].append(step)
    read_outside = {*results, *(used for step in steps if step not in hand_of for used in step.inputs)}
    functions = {
        hand: _FunctionOfHand(own, {step for step in own if step in read_outside}) for hand, own in inside.items()
    }

    def remake(step: Step, inputs: tuple[Operand, ...]) -> Step:
        if step not in hand_of:
            return _with_inputs(step, inputs)
        function = functions[hand_of[step]]
        return PerHand(tuple(function.inputs), step.site, function, step, depth=step.depth)

    return _rebuilt(results, remake)
