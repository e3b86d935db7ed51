"""Writes the step that rolls some numbered dice and adds them up, such as `2d6`, `(level)d8` or `4d6ro1kh3`."""

from typing import Any

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import faults, tree
from dicesweep.language.faces import Face
from dicesweep.simulate import integers
from dicesweep.simulate.integers import Integers, Truth, type_for
from dicesweep.simulate.logs import Logs, Thrown, moved
from dicesweep.simulate.pools import ranking
from dicesweep.simulate.pools.hands import Hands, first_places
from dicesweep.simulate.pools.throwing import DieInEachTrial, Rolling, Thrower
from dicesweep.simulate.pools.tools import Tools
from dicesweep.simulate.routines.arithmetic import ArithmeticWriter
from dicesweep.simulate.routines.instructions import Instruction
from dicesweep.simulate.routines.steps import BOOL, TRIALS_SLOT, Operand
from dicesweep.simulate.trials import Trials

# Picking out the active trials costs as much as this many dice, one more for each trial, and three for each active one.
_DICE_WORTH_SPARING = 5_000
_FEWEST_DICE_SPARED = 3
_MOST_SIDES_ROLLED_AGAIN = 100  # so that no die takes long to settle, even in a trial that has no use for it
_DIE_OF_A_CHANCE = tree.Dice(tree.Number(1), tree.Name("its denominator"))


def is_cheap(term: tree.Dice) -> bool:
    """Whether a step can roll its total: nothing but its count and its sides may vary, or go wrong."""
    if isinstance(term.sides, tree.Faces):
        return False
    if not all(isinstance(keep.count, tree.Number) and keep.count.value >= 0 for keep in term.keeps):
        return False
    triggers = [trigger for trigger in (term.reroll, term.explode) if trigger]
    if not triggers:
        return True
    if term.keeps and term.explode and term.explode.kind == "!":  # each explosion is then a die of its own
        return False
    if not isinstance(term.sides, tree.Number) or not 1 <= term.sides.value <= _MOST_SIDES_ROLLED_AGAIN:
        return False
    if not all(isinstance(trigger.bound, tree.Number | None) for trigger in triggers):
        return False
    faces = np.arange(1, term.sides.value + 1)
    return not np.any([_rolling(trigger, len(faces)).hits(faces) for trigger in triggers], axis=0).all()  # some stay


def _rolling(trigger: tree.Trigger, sides: int) -> Rolling:
    return Rolling(trigger, integers.constant(trigger.bound.value if isinstance(trigger.bound, tree.Number) else sides))


def roll(
    writer: ArithmeticWriter, instruction: Instruction, count: Operand, sides: Operand, active: Operand
) -> Operand:
    """A roll is made even if the bounds show that nothing reads it, or they would sway how later dice fall."""
    dice = _Dice(instruction, count.high, sides.high)
    sizes = _settled(writer, sides)
    if 0 < instruction.number < _FEWEST_DICE_SPARED and dice.are_plain:
        low, slot = instruction.number, writer.call(dice.in_every_trial, TRIALS_SLOT, sizes)
    else:
        wanted = _pair(writer, _pair(writer, _settled(writer, count), sizes), writer.as_type(BOOL, active))
        low, slot = 0, writer.call(dice.where_needed, TRIALS_SLOT, wanted)
    writer.always_done.add(slot)
    return Operand(low, dice.highest, slot, dice.dtype)


def _settled(writer: ArithmeticWriter, number: Operand) -> int:
    """The slot of its `Integers`, whose bounds are just those that it reaches."""
    if number.is_constant:
        return writer.new_slot(integers.constant(number.low))
    return writer.call(_measured, writer.as_type(type_for(number.low, number.high), number), TRIALS_SLOT)


def _measured(values: Array, _: object) -> Integers:
    return integers.measured(values)


def _pair(writer: ArithmeticWriter, first: int, second: int) -> int:
    """A step has only two operands, so more are packed in pairs."""
    if writer.slots[first] is None or writer.slots[second] is None:
        return writer.call(_both, first, second)
    return writer.new_slot((writer.slots[first], writer.slots[second]))


def _both(first: Any, second: Any) -> tuple[Any, Any]:
    return first, second


class _Dice:
    """The dice of one instruction. `highest` and `dtype` are those of their total."""

    def __init__(self, instruction: Instruction, most_dice: int, most_sides: int) -> None:
        self.instruction = instruction
        term = instruction.node if isinstance(instruction.node, tree.Dice) else _DIE_OF_A_CHANCE
        self.keeps = [(keep.kind, keep.count.value) for keep in term.keeps if isinstance(keep.count, tree.Number)]
        self.reroll, self.explode = (_rolling(own, most_sides) if own else None for own in (term.reroll, term.explode))
        self.are_plain = not (self.keeps or self.reroll or self.explode)
        self.effort = 1 + bool(self.keeps) + 2 * bool(self.reroll or self.explode)  # of each, in plain dice
        self.stock_name = repr((most_sides, term.reroll, term.explode))
        self.highest_face = most_sides * (limits.SIMULATED_ROUNDS + 1 if self.explode else 1)
        self.highest = self.highest_face * min([most_dice, *(n for kind, n in self.keeps if kind in ("kh", "kl"))])
        self.dtype = type_for(0, self.highest)

    def in_every_trial(self, trials: Trials, sides: Integers) -> Array:
        """For one plain die or two, which are less work to roll than to spare."""
        faces = trials.tools.cup.roll(sides, self.instruction.number, trials.count)
        for trial, log in trials.logs.items():
            log.last_throw = self._thrown(faces[:, trial], sides.in_trial(trial))
        if faces.dtype is not self.dtype:
            faces = faces.astype(self.dtype)
        return faces[0] if len(faces) == 1 else faces[0] + faces[1]

    def where_needed(self, trials: Trials, wanted: tuple[tuple[Integers, Integers], Array]) -> Array:
        """It is given the counts, the sides and which trials are active. Idle ones roll only if that is cheap."""
        ((counts, sides), active), size = wanted, trials.count
        needed = int(np.count_nonzero(active)) if active.ndim else size * bool(active)
        wasted = self.effort * counts.high * (size - needed)
        if not wasted or (counts.is_constant and wasted <= _DICE_WORTH_SPARING + size + 3 * needed):
            return self._totals(counts, sides, size, trials.tools, trials.logs)
        totals = np.zeros(size, self.dtype)
        if needed:
            positions = active.nonzero()[0]
            counts, sides = _at(positions, counts), _at(positions, sides)
            totals[positions] = self._totals(counts, sides, needed, trials.tools, moved(trials.logs, positions))
        return totals

    def _totals(self, counts: Integers, sides: Integers, trials: int, tools: Tools, logs: Logs) -> Array:
        dice = counts.high * trials
        tools.make_room(dice)
        self._refuse_if(dice > limits.DICE_IN_A_TRIAL, faults.TOO_MANY_IN_ALL)
        if self.reroll or self.explode:
            faces = self._from_stock(sides, dice, tools).reshape(counts.high, trials)
        else:
            faces = tools.cup.roll(sides, counts.high, trials)
        kept = faces if counts.is_constant and not self.keeps else self._kept(faces, counts, tools)
        for trial, log in logs.items():
            own = np.arange(counts.in_trial(trial)) * trials + trial  # where its dice are among them all
            thrown = self._thrown(faces.take(own), sides.in_trial(trial))
            if self.reroll or self.explode:
                thrown = thrown._replace(history=tools.cup.stocks[self.stock_name].histories(dice - own))
            if self.keeps:
                thrown = thrown._replace(kept=[Face(face) for face in kept[:, trial].tolist() if face])
            log.last_throw = thrown
        return kept[0].astype(self.dtype, copy=False) if len(kept) == 1 else np.add.reduce(kept, 0, self.dtype)

    def _from_stock(self, sides: Integers, count: int, tools: Tools) -> Array:
        """Dice that have already been rerolled, and have exploded. That takes many calls, however few they are."""
        stock = tools.cup.stocks[self.stock_name]
        if len(stock.left) < count:
            die = DieInEachTrial(sides, highest=sides)
            thrower = Thrower(die, self.reroll, self.explode, tools, self._refuse_if, tools.is_watched)
            hands = thrower.throw(integers.constant(1), stock.enough_for(count), as_total=True)
            stock.left = hands.faces[0]
            if tools.is_watched:
                stock.history = lambda from_the_end: thrower.history(hands, hands.trials - from_the_end)[0]
        return stock.take(count)

    def _kept(self, faces: Array, counts: Integers, tools: Tools) -> Array:
        """The faces that count, with 0 in any other place."""
        hands = Hands.full(faces, 1, self.highest_face)
        if not counts.is_constant:
            hands = hands.only(first_places(counts, *faces.shape))
        for kind, count in self.keeps:
            hands = ranking.keep(hands, kind, integers.constant(count), tools.labels)
        return hands.faces

    def _refuse_if(self, is_wrong: Truth, problem: str) -> None:
        if is_wrong:
            raise self.instruction.expression.error(problem, self.instruction.node.at)

    def _thrown(self, faces: Array, sides: int) -> Thrown:
        shown = list(map(Face, faces.tolist()))
        return Thrown(self.instruction.node, self.instruction.expression, shown, sides if self.are_plain else 0)


def _at(positions: Array, numbers: Integers) -> Integers:
    return numbers if numbers.is_constant else integers.measured(numbers.values.take(positions))
