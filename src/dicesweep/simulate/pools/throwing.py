"""Throws the dice of one term: their faces, rerolls and explosions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows, starts_of, unroll
from dicesweep.language import faults, tree
from dicesweep.language.faces import Symbols
from dicesweep.simulate import integers
from dicesweep.simulate.integers import Integers, Truth
from dicesweep.simulate.logs import DieHistory
from dicesweep.simulate.pools.hands import Hands, collected, first_places, joined
from dicesweep.simulate.pools.tools import Tools

RefuseIf = Callable[[Truth, str], None]


class ListedSides(NamedTuple):
    """The sides of each distinct die that a term's listed faces make, end to end."""

    numbers: Array
    labels: Array | None
    low: int
    high: int


class DieInEachTrial(NamedTuple):
    """A plain die's sides are numbered from 1. Those of one with listed faces lie in a list, after `before` others."""

    sides: Integers
    highest: Integers
    before: Integers = integers.constant(0)
    listed: ListedSides | None = None

    def all_numbers(self, trial: int) -> Array:
        sides, before = self.sides.in_trial(trial), self.before.in_trial(trial)
        return self.listed.numbers[before : before + sides] if self.listed else np.arange(1, sides + 1)

    def roll(self, dice: int, trials: int, tools: Tools) -> Hands:
        sides = tools.cup.roll(self.sides, dice, trials)
        if not self.listed:
            return Hands.full(sides, 1, self.sides.high)
        numbers, labels, low, high = self.listed
        places = np.add(sides, self.before.values - 1, dtype=np.intp)
        return Hands.full(numbers.take(places), low, high, None if labels is None else labels.take(places))


def _kinds_of_trial(settings: Sequence[Integers], trials: int) -> tuple[Array, Array]:
    """One trial for each distinct combination of these numbers, and which combination each trial has."""
    varying = [setting.values for setting in settings if not setting.is_constant]
    return distinct_rows(varying, trials if varying else 1)


def listed_die(
    spans: Sequence[Integers], symbols: Sequence[Symbols], trials: int, tools: Tools, refuse_if: RefuseIf
) -> DieInEachTrial:
    """`spans` has three numbers for each item of the list: its lowest face, its highest, and the copies of each."""
    examples, kind = _kinds_of_trial(spans, trials)
    of_examples = integers.stacked((span.rearranged(lambda values: values[examples]) for span in spans), len(examples))
    lows, highs, copies = of_examples.astype(np.int64).reshape(-1, 3, len(examples)).transpose(1, 2, 0)  # kind × item
    refuse_if(bool((copies < 0).any()), faults.NEGATIVE_COPIES)
    refuse_if(bool((lows > highs).any()), faults.BACKWARDS_RANGE)
    refuse_if(bool(((highs - lows + 1.0) * copies).sum(axis=1).max() > limits.SIDES), faults.TOO_MANY_SIDES)
    sizes = (highs - lows + 1) * copies
    sides = sizes.sum(axis=1)
    refuse_if(not sides.all(), faults.NO_SIDES)
    tools.make_room(int(sides.sum()))
    item, place = unroll(sizes.ravel())
    numbers, starts = integers.measured(lows.ravel()[item] + place // copies.ravel()[item]), starts_of(sides)
    labels = tools.labels.of(symbols)[item % len(symbols)] if any(symbols) else None
    listed = ListedSides(numbers.array(len(item)), labels, numbers.low, numbers.high)
    highest = np.maximum.reduceat(listed.numbers, starts)
    sides_in_each, highest_in_each, before = (integers.measured(column[kind]) for column in (sides, highest, starts))
    return DieInEachTrial(sides_in_each, highest_in_each, before, listed)


class Rolling(NamedTuple):
    """A reroll or an explosion, with its bound in each trial."""

    trigger: tree.Trigger
    bound: Integers

    def hits(self, faces: Array) -> Array:
        return tree.COMPARISONS[self.trigger.symbol](faces, self.bound.values)


@dataclass
class Thrower:
    die: DieInEachTrial
    reroll: Rolling | None
    explode: Rolling | None
    tools: Tools
    refuse_if: RefuseIf
    is_watched: bool = False  # then it keeps these two, for the logs
    first_faces: Array | None = None  # what its first throw showed, before any die was rolled again
    added: list[tuple[Array, Array]] = field(default_factory=list)  # the dice that explosions were added to, and those

    @property
    def _settings(self) -> list[Integers]:
        return [self.die.sides, self.die.before, *(rolling.bound for rolling in (self.reroll, self.explode) if rolling)]

    @cached_property
    def varies(self) -> bool:
        """Whether it throws different dice in different trials."""
        return not all(setting.is_constant for setting in self._settings)

    def in_trials(self, trials: Array) -> Thrower:
        """A thrower for some of the trials, which may repeat."""
        if not self.varies:
            return self

        def picked(numbers: Integers) -> Integers:
            return numbers.rearranged(lambda values: values.take(trials))

        die = self.die._replace(sides=picked(self.die.sides), before=picked(self.die.before))
        reroll, explode = (r and Rolling(r.trigger, picked(r.bound)) for r in (self.reroll, self.explode))
        return Thrower(die, reroll, explode, self.tools, self.refuse_if)

    def check_ends(self, trials: int) -> None:
        """Refuse a die that would be rerolled, or explode, for ever."""
        rerolls_on = self.reroll is not None and self.reroll.trigger.kind == "rr"
        if not rerolls_on and not self.explode:
            return
        if not self.die.listed and any(map(self._always_stays, (1, self.die.sides.values))):
            return
        for trial in _kinds_of_trial(self._settings, trials)[0]:
            faces, there = self.die.all_numbers(trial), self.in_trials(np.array([trial]))
            if there.reroll and rerolls_on:
                faces = faces[~there.reroll.hits(faces)]
                self.refuse_if(not len(faces), faults.ENDLESS_REROLL)
            if there.explode:
                self.refuse_if(bool(there.explode.hits(faces).all()), faults.ENDLESS_EXPLOSION)

    def _always_stays(self, face: Any) -> bool:
        """Whether a die that shows this is neither rerolled nor explodes, in every trial."""
        return not any(np.count_nonzero(rolling.hits(face)) for rolling in (self.reroll, self.explode) if rolling)

    def throw(self, counts: Integers, trials: int, as_total: bool = False) -> Hands:
        """A hand of each of these sizes. If it is wanted only `as_total`, explosions need no places of their own."""
        hands = self._with_rerolls(counts, trials)
        if not self.explode:
            return hands
        return self._compounded(hands) if as_total or self.explode.trigger.kind == "!!" else self._exploded(hands)

    def history(self, hands: Hands, trial: int) -> list[DieHistory]:
        """How each of a watched trial's dice came to show what it does."""
        dice, first = [], () if self.first_faces is None else self.first_faces[:, trial].tolist()
        for place in hands.held[:, trial].nonzero()[0].tolist():
            more = [face for own, fresh in self.added for face in fresh[own == place * hands.trials + trial].tolist()]
            face = int(hands.faces[place, trial]) - sum(more)
            dice.append(DieHistory(first[place] if place < len(first) else face, face, more))
        return dice

    def throw_again(self, trials: Array) -> Hands:
        return self.in_trials(trials).throw(integers.constant(1), len(trials))

    def _for_dice(self, dice: Array, trials: int) -> Thrower:
        """A thrower with a trial for each of some dice, which are numbered row by row in their table."""
        return self.in_trials(dice % trials) if self.varies else self

    def _with_rerolls(self, counts: Integers, trials: int) -> Hands:
        self.tools.make_room(counts.high * trials)
        hands = self.die.roll(counts.high, trials, self.tools)
        if self.reroll:
            if self.is_watched and self.first_faces is None:
                self.first_faces = hands.faces.copy()
            self._reroll_in_place(hands, self.reroll.hits(hands.faces).ravel().nonzero()[0])
        return hands if counts.is_constant else hands.only(first_places(counts, counts.high, trials))

    def _reroll_in_place(self, hands: Hands, again: Array) -> None:
        while len(again):
            there = self._for_dice(again, hands.trials)
            fresh = there.die.roll(1, len(again), self.tools)
            hands.faces.ravel()[again] = fresh.faces[0]
            if hands.labels is not None:
                hands.labels.ravel()[again] = fresh.table("labels")[0]
            if not there.reroll or there.reroll.trigger.kind == "ro":
                break
            again = again.compress(there.reroll.hits(fresh.faces[0]))

    def _exploding(self, hands: Hands) -> Array:
        assert self.explode
        return self.explode.hits(hands.faces) & hands.held

    def _compounded(self, hands: Hands) -> Hands:
        """Each explosion is added to the die that set it off."""
        dice = self._exploding(hands).ravel().nonzero()[0]
        if not len(dice):
            return hands
        # The type is widened as the bounds grow, by one die's worth with each generation.
        faces, low, high, generations = hands.faces.flatten(), hands.low, hands.high, 0
        while len(dice):
            there = self._for_dice(dice, hands.trials)
            fresh = there._with_rerolls(integers.constant(1), len(dice))
            low, high = low + min(0, fresh.low), high + max(0, fresh.high)
            faces = faces.astype(integers.type_for(low, high), copy=False)
            shown = fresh.faces[0]
            faces[dice] = grown = faces.take(dice) + shown
            if max(-low, high) > limits.NUMBER:
                self.refuse_if(int(np.abs(grown).max()) > limits.NUMBER, faults.OVERFLOW)
            if self.is_watched:
                self.added.append((dice, shown))
            generations += 1
            self.refuse_if(generations > limits.SIMULATED_ROUNDS, faults.TOO_MANY_DICE)
            assert there.explode
            dice = dice.compress(there.explode.hits(shown))
        totals = integers.measured(faces)
        return Hands(
            totals.array(len(faces)).reshape(hands.held.shape), hands.held, totals.low, totals.high, hands.labels
        )

    def _exploded(self, hands: Hands) -> Hands:
        """Each explosion earns a die. The trials that are owed some throw as many as they all are, until none is."""
        owed = integers.column_counts(self._exploding(hands)).array(hands.trials)
        trials, parts, rows = np.arange(hands.trials), list[tuple[Array, Hands]](), [0]
        while len(going := (owed > 0).nonzero()[0]):
            trials, owed = trials.take(going), owed.take(going)
            there, dice = self.in_trials(trials), int(owed.min())
            fresh = there._with_rerolls(integers.constant(dice), len(trials))
            # It never grows, so its type holds it.
            owed += integers.column_counts(there._exploding(fresh)).values - dice
            parts.append((trials, fresh))
            rows.append(rows[-1] + dice)
            self.refuse_if(hands.places + rows[-1] > limits.SIMULATED_ROUNDS, faults.TOO_MANY_DICE)
            self.tools.make_room((hands.places + rows[-1]) * hands.trials)
        return joined([hands, collected(parts, hands.trials, rows[:-1])]) if parts else hands
