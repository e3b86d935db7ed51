"""Rolls expressions die by die, for many trials at once. It knows no probabilities."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from dicesweep import limits
from dicesweep.arrays import Array
from dicesweep.dice import faults, tree
from dicesweep.dice.hands import Hands, Value, as_hands, joined, spread

_DICE_AT_ONCE = 2**22
_ARITHMETIC: dict[str, Callable[[Array, Array], Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.floor_divide,
    "%": np.mod,
}


class _CrowdedError(Exception):
    """Too many dice to hold for this many trials at once."""


class _Die:
    """A kind of die, whose number of sides may differ from trial to trial."""

    def __init__(self, sides: Array | tree.Faces, rng: np.random.Generator) -> None:
        self.rng = rng
        self.listed = np.repeat(*np.array(sides.listed).T) if isinstance(sides, tree.Faces) else None
        self.sides = np.array([sum(n for _, n in sides.listed)]) if isinstance(sides, tree.Faces) else sides
        self.uniform = bool((self.sides == self.sides[0]).all())

    def roll(self, trials: Array) -> Array:
        """One face for each entry of `trials`."""
        if self.uniform:
            side = _draw(self.rng, int(self.sides[0]), trials.shape).astype(np.int64)
        else:
            side = self.rng.integers(1, self.sides[trials], endpoint=True)
        return side if self.listed is None else self.listed[side - 1]

    def faces(self, trial: int) -> Array:
        return np.arange(1, self.sides[trial] + 1) if self.listed is None else np.unique(self.listed)

    def highest(self, trials: int) -> Array:
        return self.sides if self.listed is None else np.full(trials, self.listed[-1])


def _draw(rng: np.random.Generator, sides: int, shape: tuple[int, ...]) -> Array:
    return rng.integers(1, sides, shape, np.int16 if sides < 2**15 else np.int32, endpoint=True)


class _Test(NamedTuple):
    trigger: tree.Trigger
    bound: Array

    def hits(self, faces: Array, trials: Array | int) -> Array:
        return tree.COMPARISONS[self.trigger.symbol](faces, self.bound[trials])


class _Roller:
    """Rolls one expression for a number of trials."""

    def __init__(
        self, expression: tree.Expression, names: Mapping[str, Value], trials: int, rng: np.random.Generator
    ) -> None:
        self.expression, self.names, self.trials, self.rng = expression, names, trials, rng

    def only(self, trials: Array) -> "_Roller":
        """A roller for some of the trials: the others never take this branch, so cannot fail in it."""
        names: dict[str, Value] = {}
        for name in self.expression.names:
            value = self.names[name]
            names[name] = Hands(*(part[:, trials] for part in value)) if isinstance(value, Hands) else value[trials]
        return _Roller(self.expression, names, len(trials), self.rng)

    def refuse_if(self, wrong: Array | np.bool_ | bool, problem: str, node: tree.Node) -> None:
        if np.any(wrong):
            raise self.expression.error(problem, node.at)

    def number(self, node: tree.Node) -> Array:
        return self.as_number(self.value(node), node)

    def as_number(self, value: Value, node: tree.Node) -> Array:
        if not isinstance(value, Hands):
            return value
        if value.faces.size and int(np.abs(value.faces).max()) * len(value.faces) > limits.NUMBER:
            self.refuse_if(np.abs(value.faces.sum(axis=0, dtype=float)) > 2 * limits.NUMBER, faults.OVERFLOW, node)
            self.refuse_if(np.abs(value.total()) > limits.NUMBER, faults.OVERFLOW, node)
        return value.total()

    def value(self, node: tree.Node) -> Value:
        if not self.trials:
            return np.zeros(0, np.int64)
        match node:
            case tree.Number(number):
                return np.full(self.trials, number, np.int64)
            case tree.Name(name):
                return self.names[name]
            case tree.Arithmetic(first, rest):
                result = self.number(first)
                for link in rest:
                    result = self.arithmetic(result, link)
                return result
            case tree.Comparison():
                return self.comparison(node)
            case tree.Logic():
                return self.logic(node)
            case tree.Not(operand):
                return np.asarray(self.number(operand) == 0, np.int64)
            case tree.Choice():
                return self.choice(node)
            case tree.Call():
                return self.call(node)
        assert isinstance(node, tree.Dice)
        return self.dice(node)

    def arithmetic(self, left: Array, link: tree.Operation) -> Array:
        right = self.number(link.operand)
        if link.symbol in "/%":
            self.refuse_if(right == 0, faults.DIVISION, link)
        if link.symbol == "*":
            self.refuse_if(np.abs(left * right.astype(float)) > 2 * limits.NUMBER, faults.OVERFLOW, link)
        result = _ARITHMETIC[link.symbol](left, right)
        self.refuse_if(np.abs(result).max() > limits.NUMBER, faults.OVERFLOW, link)
        return result

    def comparison(self, node: tree.Comparison) -> Array:
        left, first = self.number(node.first), node.rest[0]
        right = self.number(first.operand)
        holds: Array = tree.COMPARISONS[first.symbol](left, right)
        for link in node.rest[1:]:
            undecided = holds.nonzero()[0]
            left, right = right[undecided], np.zeros(self.trials, np.int64)
            right[undecided] = self.only(undecided).number(link.operand)
            holds[undecided] = tree.COMPARISONS[link.symbol](left, right[undecided])
        return holds.astype(np.int64)

    def logic(self, node: tree.Logic) -> Array:
        holds: Array = self.number(node.operands[0]) != 0
        for operand in node.operands[1:]:
            undecided = (holds if node.word == "and" else ~holds).nonzero()[0]
            holds[undecided] = self.only(undecided).number(operand) != 0
        return holds.astype(np.int64)

    def choice(self, node: tree.Choice) -> Value:
        holds = self.number(node.condition) != 0
        sides = [(holds.nonzero()[0], node.yes), ((~holds).nonzero()[0], node.no)]
        values = [(trials, self.only(trials).value(branch)) for trials, branch in sides]
        if any(isinstance(value, Hands) for _, value in values):
            return joined([spread(as_hands(value), trials, self.trials) for trials, value in values])
        result = np.empty(self.trials, np.int64)
        for trials, value in values:
            result[trials] = value
        return result

    def call(self, node: tree.Call) -> Value:
        match node.function, node.arguments:
            case "min" | "max", arguments:
                return getattr(np, node.function)([self.number(item) for item in arguments], axis=0)
            case "abs", (argument,):
                return np.asarray(np.abs(self.number(argument)))
            case "pool", arguments:
                return joined([as_hands(self.value(argument)) for argument in arguments])
            case "count", (tree.Comparison() as test,):
                return self.count(test)
        hands = as_hands(self.value(node.arguments[0]))
        if node.function in ("matches", "run"):
            return hands.longest(step=int(node.function == "run"))
        count = self.number(node.arguments[1] if node.arguments[1:] else tree.Number(1))
        if node.function == "nth":
            self.refuse_if(count < 1, faults.NO_RANK, node)
            return hands.keep("kh", count).keep("dh", count - 1).total()
        self.refuse_if(count < 0, faults.NEGATIVE_KEEP, node)
        return self.as_number(hands.keep(f"k{node.function[0]}", count), node)

    def count(self, test: tree.Comparison) -> Array:
        values = [self.value(operand) for operand in test.operands]
        position = test.counted_position([isinstance(value, Hands) for value in values])
        faces, passing = as_hands(values[position])
        for symbol, bound in test.tests_on(position):
            passing = passing & tree.COMPARISONS[symbol](faces, self.as_number(values[bound], test))
        return np.asarray(passing.sum(axis=0))

    def dice(self, node: tree.Dice) -> Value:
        counts = self.number(node.count)
        self.refuse_if(counts < 0, faults.NEGATIVE_DICE, node)
        self.refuse_if(counts > limits.DICE, faults.TOO_MANY_DICE, node)
        sides = node.sides if isinstance(node.sides, tree.Faces) else self.number(node.sides)
        die = _Die(sides, self.rng)
        self.refuse_if(die.sides < 1, faults.NO_SIDES, node)
        self.refuse_if(die.sides > limits.SIDES, faults.TOO_MANY_SIDES, node)
        reroll, explode, successes = (self.test(t, die) for t in (node.reroll, node.explode, node.successes))
        self.check_ends(node, die, reroll, explode)
        hands = self.throw(die, counts, reroll)
        if explode:
            hands = self.explode(node, hands, die, reroll, explode)
        for keep in node.keeps:
            count = self.number(keep.count)
            self.refuse_if(count < 0, faults.NEGATIVE_KEEP, node)
            hands = hands.keep(keep.kind, count)
        if successes:
            return np.asarray((successes.hits(hands.faces, np.arange(self.trials)) & hands.held).sum(axis=0))
        return hands

    def test(self, trigger: tree.Trigger | None, die: _Die) -> _Test | None:
        if trigger is None:
            return None
        return _Test(trigger, self.number(trigger.bound) if trigger.bound else die.highest(self.trials))

    def check_ends(self, node: tree.Dice, die: _Die, reroll: _Test | None, explode: _Test | None) -> None:
        forever = reroll if reroll and reroll.trigger.kind == "rr" else None
        if not forever and not explode:
            return
        settings = np.stack([die.highest(self.trials), *(test.bound for test in (forever, explode) if test)])
        alike = (settings == settings[:, :1]).all()
        for trial in [0] if alike else np.unique(settings, axis=1, return_index=True)[1]:
            faces = die.faces(trial)
            if forever:
                faces = faces[~forever.hits(faces, trial)]
                self.refuse_if(not len(faces), faults.ENDLESS_REROLL, node)
            if explode:
                self.refuse_if(explode.hits(faces, trial).all(), faults.ENDLESS_EXPLOSION, node)

    def make_room(self, places: int) -> None:
        if places * self.trials > _DICE_AT_ONCE and self.trials > 1:
            raise _CrowdedError

    def throw(self, die: _Die, counts: Array, reroll: _Test | None) -> Hands:
        places = int(counts.max())
        self.make_room(places)
        trials = np.broadcast_to(np.arange(self.trials), (places, self.trials))
        held = np.arange(places)[:, None] < counts
        faces = self.roll_with_rerolls(die, trials, reroll)
        return Hands(faces if counts.min() == places else faces * held, held)

    def roll_with_rerolls(self, die: _Die, trials: Array, reroll: _Test | None) -> Array:
        faces = die.roll(trials)
        if reroll:
            flat, owner = faces.reshape(-1), trials.reshape(-1)
            again = reroll.hits(flat, owner).nonzero()[0]
            while len(again):
                flat[again] = die.roll(owner[again])
                again = again[reroll.hits(flat[again], owner[again]) & (reroll.trigger.kind == "rr")]
        return faces

    def explode(self, node: tree.Dice, hands: Hands, die: _Die, reroll: _Test | None, explode: _Test) -> Hands:
        places, trials = (explode.hits(hands.faces, np.arange(self.trials)) & hands.held).nonzero()
        adds_up = explode.trigger.kind == "!!"
        sizes = hands.held.sum(axis=0)
        while len(trials):
            extra = self.roll_with_rerolls(die, trials, reroll)
            if adds_up:
                hands.faces[places, trials] += extra
                self.refuse_if(np.abs(hands.faces[places, trials]) > limits.NUMBER, faults.OVERFLOW, node)
            else:
                hands = self.with_extra_dice(node, hands, sizes, trials, extra)
            again = explode.hits(extra, trials)
            places, trials = places[again], trials[again]
        return hands

    def with_extra_dice(self, node: tree.Dice, hands: Hands, sizes: Array, trials: Array, extra: Array) -> Hands:
        """Lay each extra die in the next free place of its trial's hand, and count it in `sizes`."""
        order = trials.argsort(kind="stable")
        trials, extra = trials[order], extra[order]
        places = sizes[trials] + np.arange(len(trials)) - trials.searchsorted(trials)
        sizes += np.bincount(trials, minlength=self.trials)
        self.refuse_if(sizes.max() > limits.SIMULATED_ROUNDS, faults.TOO_MANY_DICE, node)
        if (needed := int(sizes.max())) > len(hands.faces):
            self.make_room(needed)
            more = (needed - len(hands.faces) + needed // 4, self.trials)
            hands = joined([hands, Hands(np.zeros(more, np.int64), np.zeros(more, bool))])
        hands.faces[places, trials], hands.held[places, trials] = extra, True
        return hands


def roll_entries(
    entries: Iterable[tree.Entry],
    results: Iterable[tree.Expression],
    numbers: Mapping[str, int | Array],
    trials: int,
    rng: np.random.Generator,
) -> list[Array]:
    """Roll each named entry once, in order, then each of `results`. `numbers` may differ from trial to trial."""
    entries, results = list(entries), list(results)
    parts: list[list[Array]] = []
    done, at_once = 0, trials
    while done < trials or not parts:
        size = min(at_once, trials - done)
        names: dict[str, Value] = {
            name: np.full(size, value, np.int64) if isinstance(value, int) else value[done : done + size]
            for name, value in numbers.items()
        }
        try:
            for name, expression in entries:
                names[name] = _Roller(expression, names, size, rng).value(expression.root)
            parts.append([_Roller(result, names, size, rng).number(result.root) for result in results])
            done += size
        except _CrowdedError:
            # Start over: keeping the parts that did fit would favour rolls of few dice.
            parts, done, at_once = [], 0, max(1, at_once // 8)
    return parts[0] if len(parts) == 1 else [np.concatenate(column) for column in zip(*parts, strict=True)]


def roll(expression: tree.Expression, trials: int, rng: np.random.Generator) -> Array:
    """Roll an expression that uses no names. The result may be of a narrow integer type."""
    match expression.root:
        case tree.Dice(tree.Number(1), tree.Number(sides), None, None, (), None) if 1 <= sides <= limits.SIDES:
            return _draw(rng, sides, (trials,))
    return roll_entries([], [expression], {}, trials, rng)[0]
