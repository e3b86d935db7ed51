"""What can be learnt of a roll before solving it: whether it can work, and how many dice it takes."""

from collections.abc import Mapping, Sequence

import numpy as np

from dicesweep import simulate
from dicesweep.common import limits
from dicesweep.language import terms, tree
from dicesweep.language.functions import Function
from dicesweep.language.resolve import standalone
from dicesweep.language.statements import Statement, expressions_in
from dicesweep.solve import rolls
from dicesweep.solve.rolls.compiler import Compiler
from dicesweep.solve.steps import Checked

_PROBE_DICE = 20_000
_DICE_IF_ROLLED = 10  # a guess, where the count is not known


def check_roll(entries: Sequence[Statement], results: Sequence[tree.Expression], numbers: Mapping[str, int]) -> None:
    """Refuse a resolved roll that always goes wrong, or often does. Rarer faults are found when it is solved."""
    compiler = Compiler(numbers).define(entries)
    compiled = [compiler.result(result) for result in results]
    if any(isinstance(result, Checked) for result in compiled):
        trials = min(500, 1 + _PROBE_DICE // work_in(results, entries, numbers))
        simulate.roll_entries(entries, results, numbers, trials, np.random.default_rng(0))


def check_plain_dice(expression: tree.Expression) -> None:
    """Check an expression that may use no names."""
    if expression.number is None and isinstance(rolls.compiled(expression), Checked):
        check_roll([], [standalone(expression)], {})


def _times(count: tree.Node, numbers: Mapping[str, int]) -> int:
    if isinstance(count, tree.Name):
        return max(1, numbers.get(count.name, _DICE_IF_ROLLED))
    return max(1, count.value) if isinstance(count, tree.Number) else _DICE_IF_ROLLED


def work_in(results: Sequence[tree.Expression], entries: Sequence[Statement], numbers: Mapping[str, int]) -> int:
    """Roughly how many dice and operations one trial takes."""

    def work(node: tree.Node) -> int:
        match node:
            case tree.Dice():  # rerolls, explosions and sorting about double it
                return 1 + _times(node.count, numbers) * (2 if node.reroll or node.explode or node.keeps else 1)
            case terms.Repeat(count, body):
                return _times(count, numbers) * work(body)
            case tree.Each(pool=pool, body=body):
                return work(pool) + _DICE_IF_ROLLED * work(body)
        return 1 + sum(map(work, node.children()))

    return sum(work(expression.root) for expression in (*expressions_in(entries), *results))


def seconds_to_roll(
    results: Sequence[tree.Expression], entries: Sequence[Statement] = (), numbers: Mapping[str, int] | None = None
) -> float:
    """Roughly how long the simulation takes for one trial. The costs were measured on one server core."""
    known = numbers or {}

    def nanoseconds(node: tree.Node) -> float:
        match node:
            case tree.Dice():
                each = 1 + 2 * bool(node.keeps) + 6 * bool(node.reroll) + 6 * bool(node.explode)
                return _times(node.count, known) * (each + 3 * isinstance(node.sides, tree.Faces))
            case terms.Repeat(count, body):
                return _times(count, known) * nanoseconds(body)
            case tree.Each(pool=pool, body=body):
                return nanoseconds(pool) + _DICE_IF_ROLLED * nanoseconds(body)
            case terms.Draw(count):
                return 20 * _times(count, known)
            case terms.Copies():
                return 2
            case terms.Reroll():  # each chosen die is found among the rest, and rolled as it first was
                return 120 + sum(map(nanoseconds, node.children()))
            case tree.Number() | tree.Name():
                return 0
            case terms.Lookup(key, rows) if len(rows) <= limits.MEMBERS:  # every row is worked out in every trial
                return 0.5 + nanoseconds(key) + sum(0.1 + nanoseconds(row.term) for row in rows if row.number is None)
        is_of_numbers = isinstance(node, terms.Apply) and node.function in (Function.MIN, Function.MAX, Function.ABS)
        is_of_pools = isinstance(node, terms.Apply | terms.Lookup | terms.SymbolCount)
        return (15 if is_of_pools and not is_of_numbers else 0.1) + sum(map(nanoseconds, node.children()))

    return 1e-9 * (5 * len(results) + sum(nanoseconds(item.root) for item in (*expressions_in(entries), *results)))


def seconds_of_calls(entries: Sequence[Statement]) -> float:
    """Roughly how long the simulation spends in Python and on calling NumPy, however few its trials are."""

    def microseconds(node: tree.Node) -> float:
        match node:
            case tree.Number() | tree.Name():
                return 0
            case tree.Dice():
                return 8
            case tree.Faces() | terms.Draw() | terms.Reroll():
                return 200
            case terms.Apply(Function.MIN | Function.MAX | Function.ABS):
                return 1
            case terms.Apply() | terms.Passing() | terms.SymbolCount() | tree.Each() | tree.Trigger() | tree.Keep():
                return 40
            case terms.Deck() | terms.Left() | terms.Copies():
                return 40
        return 1

    return 1e-6 * sum(microseconds(node) for item in expressions_in(entries) for node in item.root.walk())
