"""A batch of trials that are played side by side: the value of each name, and which trials have come this way."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import faults, tree
from dicesweep.simulate import integers
from dicesweep.simulate.integers import Integers, Truth
from dicesweep.simulate.pools.cards import Decks
from dicesweep.simulate.pools.hands import Hands
from dicesweep.simulate.pools.tools import Tools

Value = Integers | Hands | Decks  # in each array of these, the last axis is the trials


class _Inherited(dict[str, Value]):
    """Names of its own, and behind them another batch's, which are converted when they are first read."""

    def __init__(self, outer: Mapping[str, Value], convert: Callable[[Value], Value]) -> None:
        self.outer, self.convert = outer, convert

    def __missing__(self, name: str) -> Value:
        value = self[name] = self.convert(self.outer[name])
        return value


class Trials:
    """Some trials may be idle, because they took another branch, or their game is over.

    Picking out the others costs more than a dozen sums do. So cheap work is done in every trial, and its results and
    faults in the idle ones are ignored. Anything dear is done in `without_idle()`, and `spread` out again.
    """

    __slots__ = ("count", "expression", "masks", "names", "tools")

    def __init__(
        self,
        names: dict[str, Value],
        count: int,
        tools: Tools,
        masks: tuple[Array, ...] = (),
        expression: tree.Expression = tree.constant(0),  # noqa: B008
    ) -> None:
        self.names, self.count, self.tools = names, count, tools
        self.masks = masks  # a trial is active if it is marked in all of these
        self.expression = expression  # the one being worked out, into whose text errors point

    def where(self, holds: Array) -> Trials:
        """The same trials and names, but those in which it does not hold are idle."""
        return Trials(self.names, self.count, self.tools, (*self.masks, holds), self.expression)

    def reading(self, expression: tree.Expression) -> Trials:
        return Trials(self.names, self.count, self.tools, self.masks, expression)

    def with_own_names(self) -> Trials:
        """The same trials, but what is named in them is not seen outside."""
        return Trials(_Inherited(self.names, lambda value: value), self.count, self.tools, self.masks, self.expression)

    def active(self) -> Array:
        """Mark the trials that are not idle. It is only asked if there are masks."""
        active, *others = self.masks
        for mask in others:
            active = active & mask
        return active

    def at(self, positions: Array) -> Trials:
        """A batch of the trials at these positions, which may repeat. None of them is idle."""
        return self._rearranged(lambda array: array.take(positions, axis=-1), len(positions))

    def repeated(self, times: int) -> Trials:
        """A batch of all these trials, then all of them again, and so on. None of them is idle."""
        count = times * self.count
        return self._rearranged(
            lambda array: array[..., None, :].repeat(times, -2).reshape(*array.shape[:-1], count), count
        )

    def _rearranged(self, move: Callable[[Array], Array], count: int) -> Trials:
        def convert(value: Value) -> Value:
            if not isinstance(value, Integers):
                self.tools.make_room(count * (value.places if isinstance(value, Hands) else len(value.kinds)))
            return value.rearranged(move)

        return Trials(_Inherited(self.names, convert), count, self.tools, (), self.expression)

    def without_idle(self, work: Callable[[Trials], Value]) -> Value:
        """Do some work in just the active trials. The idle ones get 0, or no dice."""
        if not self.masks:
            return work(self)
        positions = self.active().nonzero()[0]
        if len(positions) == self.count:
            return work(Trials(self.names, self.count, self.tools, (), self.expression))
        if not len(positions):
            return integers.constant(0)
        value = work(self.at(positions))
        if isinstance(value, Integers):
            return integers.collected([(positions, value)], self.count)
        self.tools.make_room(self.count * (value.places if isinstance(value, Hands) else len(value.kinds)))
        return value.spread(positions, self.count)

    def refuse_if(self, is_wrong: Truth, problem: str, node: tree.Node) -> None:
        if is_wrong is not False and np.any(self.active() & is_wrong if self.masks else is_wrong):
            raise self.expression.error(problem, node.at)

    def at_least(self, least: int, number: Integers, problem: str, node: tree.Node) -> Integers:
        """Refuse a number that is too low. Idle trials have theirs raised, so it is safe to use in all of them."""
        if number.low >= least:
            return number
        self.refuse_if(number.values < least, problem, node)
        return integers.maximum(number, integers.constant(least))

    def at_most(self, most: int, number: Integers, problem: str, node: tree.Node) -> Integers:
        """Refuse a number that is too high. Idle trials have theirs lowered, so it is safe to use in all of them."""
        if number.high <= most:
            return number
        self.refuse_if(number.values > most, problem, node)
        return integers.minimum(number, integers.constant(most))

    def within_limit(self, number: Integers, node: tree.Node) -> Integers:
        if number.low >= -limits.NUMBER and number.high <= limits.NUMBER:
            return number
        number = self.at_least(-limits.NUMBER, number.tightened(), faults.OVERFLOW, node)
        return self.at_most(limits.NUMBER, number, faults.OVERFLOW, node)

    def as_hands(self, value: Value) -> Hands:
        if isinstance(value, Decks):
            self.tools.make_room(value.size().high * self.count)
            return value.laid_out()
        return value if isinstance(value, Hands) else Hands.of_one_die(value, self.count)

    def as_number(self, value: Value, node: tree.Node) -> Integers:
        if isinstance(value, Integers):
            return value
        hands = self.as_hands(value)
        if max(-hands.low, hands.high) * hands.places > limits.NUMBER:  # the total might not even fit in eight bytes
            is_far_past = np.abs(hands.faces.sum(axis=0, dtype=float)) > 2 * limits.NUMBER
            self.refuse_if(is_far_past, faults.OVERFLOW, node)
            return self.within_limit(integers.measured(hands.faces.sum(axis=0, dtype=np.int64) * ~is_far_past), node)
        return hands.total()

    def calculate(self, left: Integers, link: tree.Operation, right: Integers) -> Integers:
        """One step of arithmetic, refusing a division by zero or a result past the limit."""
        symbol = link.symbol
        if symbol in "/%" and right.low <= 0 <= right.high:
            is_zero = right.values == 0
            self.refuse_if(is_zero, faults.DIVISION, link)
            right = integers.select(is_zero, integers.constant(1), right)
        if symbol == "*" and max(-left.low, left.high) * max(-right.low, right.high) > limits.NUMBER:
            # The products might not even fit in eight bytes, so they are first tried as floats.
            a, b = left.array(self.count), right.array(self.count)
            is_far_past = np.abs(np.multiply(a, b, dtype=float)) > 2 * limits.NUMBER
            self.refuse_if(is_far_past, faults.OVERFLOW, link)
            return self.within_limit(integers.measured(np.multiply(a, b, dtype=np.int64) * ~is_far_past), link)
        return self.within_limit(_ARITHMETIC[symbol](left, right), link)


_ARITHMETIC = {
    "+": integers.add,
    "-": integers.subtract,
    "*": integers.multiply,
    "/": integers.divide,
    "%": integers.remainder,
}
