"""A batch of trials that are played side by side: the value of each name, and which trials have come this way."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import faults, tree
from dicesweep.language.faces import Face
from dicesweep.simulate import integers
from dicesweep.simulate.integers import Integers, Truth
from dicesweep.simulate.logs import Log, Logs, moved, repeated
from dicesweep.simulate.pools.cards import Decks
from dicesweep.simulate.pools.hands import Hands
from dicesweep.simulate.pools.tools import Tools

Value = Integers | Hands | Decks  # in each array of these, the last axis is the trials

_NOTHING = tree.constant(0)


class _Inherited(dict[str, Value]):
    """Names of its own, and behind them another batch's, which are converted when they are first read."""

    def __init__(self, outer: Mapping[str, Value], convert: Callable[[Value], Value]) -> None:
        self.outer, self.convert = outer, convert

    def __missing__(self, name: str) -> Value:
        value = self[name] = self.convert(self.outer[name])
        return value


class Trials:
    """Some trials may be idle, because they took another branch, or their game is over.

    Cheap work is done in the idle trials too, and ignored. Anything else is done `without_idle`.
    """

    __slots__ = ("active", "count", "expression", "logs", "names", "tools")

    def __init__(
        self,
        names: Mapping[str, Value],
        count: int,
        tools: Tools,
        logs: Logs,
        active: Array | None = None,
        expression: tree.Expression = _NOTHING,
    ) -> None:
        self.names, self.count, self.tools = names, count, tools
        self.logs = logs  # of the trials that are watched, if any are
        self.active = active  # marks the trials that are not idle; None if none is
        self.expression = expression  # the one being worked out, into whose text errors point

    def where(self, holds: Truth) -> Trials:
        """The same trials, of which just those in which it holds are active."""
        active = None if holds is True else np.zeros(self.count, bool) if holds is False else holds
        return Trials(self.names, self.count, self.tools, self.logs, active, self.expression)

    def reading(self, expression: tree.Expression) -> Trials:
        return Trials(self.names, self.count, self.tools, self.logs, self.active, expression)

    def naming(self, names: Mapping[str, Value]) -> Trials:
        """The same trials, with some more names."""
        every_name = _Inherited(self.names, lambda value: value)
        every_name.update(names)
        return Trials(every_name, self.count, self.tools, self.logs, self.active, self.expression)

    def at(self, positions: Array) -> Trials:
        """A batch of the trials at these positions, which may repeat. None of them is idle."""
        return self._rearranged(
            lambda array: array.take(positions, axis=-1), len(positions), moved(self.logs, positions)
        )

    def repeated(self, times: int) -> Trials:
        """A batch of all these trials, then all of them again, and so on. None of them is idle."""
        count = times * self.count
        return self._rearranged(
            lambda array: array[..., None, :].repeat(times, -2).reshape(*array.shape[:-1], count),
            count,
            repeated(self.logs, self.count, times),
        )

    def _rearranged(self, move: Callable[[Array], Array], count: int, logs: Logs) -> Trials:
        def convert(value: Value) -> Value:
            if not isinstance(value, Integers):
                self.tools.make_room(count * value.places)
            return value.rearranged(move)

        return Trials(_Inherited(self.names, convert), count, self.tools, logs, None, self.expression)

    def without_idle(self, work: Callable[[Trials], Value]) -> Value:
        """Do some work in just the active trials. The idle ones get 0, or no dice."""
        if self.active is None:
            return work(self)
        positions = self.active.nonzero()[0]
        if len(positions) == self.count:
            return work(self.where(True))
        if not len(positions):
            return integers.constant(0)
        value = work(self.at(positions))
        if isinstance(value, Integers):
            return integers.collected([(positions, value)], self.count)
        self.tools.make_room(self.count * value.places)
        return value.spread(positions, self.count)

    def unwatched(self) -> Trials:
        return Trials(self.names, self.count, self.tools, {}, self.active, self.expression)

    def watched(self) -> list[tuple[int, Log]]:
        """The position and the log of each active trial that is watched."""
        return [(trial, log) for trial, log in self.logs.items() if self.active is None or self.active[trial]]

    def faces_in(self, value: Value, trial: int) -> Sequence[Face]:
        """What one trial's dice or cards show."""
        alone = Trials({}, 1, self.tools, {})
        hand = alone.as_hands(value.rearranged(lambda table: table[..., [trial]]))
        meanings = list(self.tools.labels.meanings)
        numbers, labels = (hand.table(name)[hand.held].tolist() for name in ("faces", "labels"))
        return [Face(number, meanings[label][0]) for number, label in zip(numbers, labels, strict=True)]

    def refuse_if(self, is_wrong: Truth, problem: str, node: tree.Node) -> None:
        if is_wrong is not False and np.any(is_wrong if self.active is None else self.active & is_wrong):
            raise self.expression.error(problem, node.at)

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
            is_past = np.abs(hands.faces.sum(axis=0, dtype=float)) > 2 * limits.NUMBER
            totals = hands.faces.sum(axis=0, dtype=np.int64)
            is_past |= np.abs(totals) > limits.NUMBER
            self.refuse_if(is_past, faults.OVERFLOW, node)
            return integers.measured(totals * ~is_past)
        return hands.total()
