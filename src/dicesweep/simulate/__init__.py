"""Rolls expressions die by die, and deals cards one by one, for many trials at once. It knows no probabilities."""

from collections.abc import Iterable, Mapping

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import terms, tree
from dicesweep.language.functions import Choosing
from dicesweep.language.resolve import standalone
from dicesweep.language.statements import Let, Statement, expressions_in
from dicesweep.simulate.hands import Value
from dicesweep.simulate.roller import Roller
from dicesweep.simulate.throwing import random_sides
from dicesweep.simulate.tools import CrowdedError, Player, Tools


def roll_entries(
    entries: Iterable[Statement],
    results: Iterable[tree.Expression],
    numbers: Mapping[str, int | Array],
    trials: int,
    rng: np.random.Generator,
    player: Player | None = None,
) -> list[Array]:
    """Carry out the statements in order, then roll each of `results`. `numbers` may differ from trial to trial."""
    entries, results = list(entries), list(results)
    rerolls = any(map(_rerolls, (*expressions_in(entries), *results)))
    parts: list[list[Array]] = []
    done, at_once = 0, trials
    while done < trials or not parts:
        size = min(at_once, trials - done)
        tools = Tools(rng, rerolls, can_split=size > 1, player=player)
        names: dict[str, Value] = {
            name: np.full(size, value, np.int64) if isinstance(value, int) else value[done : done + size]
            for name, value in numbers.items()
        }
        try:
            for statement in entries:
                names |= _named_by(statement, names, size, tools)
            parts.append([Roller(result, names, size, tools).number(result.root) for result in results])
            done += size
        except CrowdedError:
            # Start over: keeping the parts that did fit would favour rolls of few dice.
            parts, done, at_once = [], 0, max(1, at_once // 8)
    return parts[0] if len(parts) == 1 else [np.concatenate(column) for column in zip(*parts, strict=True)]


def _named_by(statement: Statement, names: dict[str, Value], trials: int, tools: Tools) -> Mapping[str, Value]:
    if isinstance(statement, Let):
        return {statement.key: Roller(statement.value, names, trials, tools).value(statement.value.root)}
    return {name: Roller(new, names, trials, tools).number(new.root) for name, new in statement.changes.items()}


def _rerolls(expression: tree.Expression) -> bool:
    root = expression.root
    by_choice = isinstance(root, terms.Choose) and root.way is Choosing.CHOOSE_REROLL
    return by_choice or terms.Reroll in expression.node_types


def roll(expression: tree.Expression, trials: int, rng: np.random.Generator) -> Array:
    """Roll an expression that uses no names. The result may be of a narrow integer type."""
    match expression.root:
        case tree.Dice(tree.Number(1), tree.Number(sides), None, None, (), None) if 1 <= sides <= limits.SIDES:
            return random_sides(rng, sides, (trials,))
    return roll_entries([], [standalone(expression)], {}, trials, rng)[0]
