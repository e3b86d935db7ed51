"""Throws the dice of one term: their faces, rerolls and explosions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows, starts_of, unroll
from dicesweep.language import faults, tree
from dicesweep.language.faces import Symbols
from dicesweep.simulate.hands import Hands, gathered, joined
from dicesweep.simulate.tools import Tools

RefuseIf = Callable[[Array | np.bool_ | bool, str], None]


def random_sides(rng: np.random.Generator, sides: int, shape: tuple[int, ...]) -> Array:
    return rng.integers(1, sides, shape, np.int16 if sides < 2**15 else np.int32, endpoint=True)


class PlainDie:
    """A die numbered from 1, whose number of sides may differ from trial to trial."""

    def __init__(self, sides: Array, tools: Tools, refuse_if: RefuseIf) -> None:
        refuse_if(sides < 1, faults.NO_SIDES)
        refuse_if(sides > limits.SIDES, faults.TOO_MANY_SIDES)
        self.sides, self.rng = sides, tools.rng
        self.highest, self.kind = sides, sides  # trials of one kind have the same die
        self.uniform = bool((sides == sides[0]).all())

    def roll(self, trials: Array) -> Array:
        """A side for each entry of `trials`."""
        if self.uniform:
            return random_sides(self.rng, int(self.sides[0]), trials.shape).astype(np.int64)
        return self.rng.integers(1, self.sides[trials], endpoint=True)

    def numbers(self, sides: Array) -> Array:
        return sides

    def labels(self, sides: Array) -> Array | None:
        return None

    def all_numbers(self, trial: int) -> Array:
        return np.arange(1, self.sides[trial] + 1)


class ListedDie(PlainDie):
    """A die with listed faces. The sides of each distinct such die lie end to end in one list."""

    def __init__(self, spans: Array, symbols: Sequence[Symbols], tools: Tools, refuse_if: RefuseIf) -> None:
        """`spans` is (low, high, copies) × item × trial."""
        examples, kind = distinct_rows(list(spans.reshape(-1, spans.shape[2])), spans.shape[2])
        lows, highs, copies = spans[:, :, examples].transpose(0, 2, 1)
        refuse_if(copies < 0, faults.NEGATIVE_COPIES)
        refuse_if(lows > highs, faults.BACKWARDS_RANGE)
        refuse_if(((highs - lows + 1.0) * copies).sum(axis=1) > limits.SIDES, faults.TOO_MANY_SIDES)
        sizes = (highs - lows + 1) * copies
        super().__init__(sizes.sum(axis=1)[kind], tools, refuse_if)
        tools.make_room(int(sizes.sum()))
        item, place = unroll(sizes.ravel())
        starts = starts_of(sizes.sum(axis=1))
        self.listed = lows.ravel()[item] + place // copies.ravel()[item]
        self.listed_labels = tools.labels_for(symbols)[item % len(symbols)] if any(symbols) else None
        self.kind, self.first = kind, starts[kind]
        self.highest = np.maximum.reduceat(self.listed, starts)[kind]

    def roll(self, trials: Array) -> Array:
        return super().roll(trials) - 1 + self.first[trials]

    def numbers(self, sides: Array) -> Array:
        return self.listed[sides]

    def labels(self, sides: Array) -> Array | None:
        return None if self.listed_labels is None else self.listed_labels[sides]

    def all_numbers(self, trial: int) -> Array:
        return self.listed[self.first[trial] : self.first[trial] + self.sides[trial]]


class Rolling(NamedTuple):
    """A reroll or an explosion, with its bound in each trial."""

    trigger: tree.Trigger
    bound: Array

    def hits(self, faces: Array, trials: Array | int) -> Array:
        return tree.COMPARISONS[self.trigger.symbol](faces, self.bound[trials])


@dataclass
class Thrower:
    die: PlainDie
    reroll: Rolling | None
    explode: Rolling | None
    tools: Tools
    refuse_if: RefuseIf

    def check_ends(self) -> None:
        forever = self.reroll if self.reroll and self.reroll.trigger.kind == "rr" else None
        if not forever and not self.explode:
            return
        settings = [self.die.kind, *(rolling.bound for rolling in (forever, self.explode) if rolling)]
        for trial in distinct_rows(settings, len(self.die.kind))[0]:
            faces = self.die.all_numbers(trial)
            if forever:
                faces = faces[~forever.hits(faces, trial)]
                self.refuse_if(not len(faces), faults.ENDLESS_REROLL)
            if self.explode:
                self.refuse_if(self.explode.hits(faces, trial).all(), faults.ENDLESS_EXPLOSION)

    def throw(self, counts: Array, trials: Array) -> Hands:
        """A hand of each of these sizes, with the die that its trial has."""
        places = int(counts.max())
        self.tools.make_room(places * len(trials))
        sides = self._with_rerolls(np.broadcast_to(trials, (places, len(trials))))
        held = np.arange(places)[:, None] < counts
        hands = Hands(self.die.numbers(sides), held, self.die.labels(sides))
        hands = hands if counts.min() == places else hands.only(held)
        return self._exploded(hands, trials, self.explode) if self.explode else hands

    def throw_again(self, trials: Array) -> Hands:
        return self.throw(np.ones(len(trials), int), trials)

    def _with_rerolls(self, trials: Array) -> Array:
        sides = self.die.roll(trials)
        if self.reroll:
            flat, owner = sides.reshape(-1), trials.reshape(-1)
            again = self.reroll.hits(self.die.numbers(flat), owner).nonzero()[0]
            while len(again):
                flat[again] = self.die.roll(owner[again])
                still = self.reroll.hits(self.die.numbers(flat[again]), owner[again])
                again = again[still & (self.reroll.trigger.kind == "rr")]
        return sides

    def _exploded(self, hands: Hands, trials: Array, explode: Rolling) -> Hands:
        places, owners = (explode.hits(hands.faces, trials) & hands.held).nonzero()
        extra: list[tuple[Array, Array]] = []
        sizes = hands.size()
        while len(owners):
            sides = self._with_rerolls(trials[owners])
            numbers = self.die.numbers(sides)
            if explode.trigger.kind == "!!":
                hands.faces[places, owners] += numbers
                self.refuse_if(np.abs(hands.faces[places, owners]) > limits.NUMBER, faults.OVERFLOW)
            else:
                extra.append((owners, sides))
                np.add.at(sizes, owners, 1)
                self.refuse_if(sizes[owners].max() > limits.SIMULATED_ROUNDS, faults.TOO_MANY_DICE)
                self.tools.make_room(int(sizes[owners].max()) * len(trials))
            again = explode.hits(numbers, trials[owners])
            places, owners = places[again], owners[again]
        if not extra:
            return hands
        owners, sides = map(np.concatenate, zip(*extra, strict=True))
        order = owners.argsort(kind="stable")
        dice = Hands.of_one_die(self.die.numbers(sides[order]), self.die.labels(sides[order]))
        return joined([hands, gathered(dice, owners[order], len(trials))])
