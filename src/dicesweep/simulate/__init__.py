"""Plays rules with real dice and cards, many trials at once. It knows no probabilities, so it can check the solver.

A resolved rule and a random generator go in, and each trial's results come out. Read it in this order:

    batches       plays a single roll, in batches of trials that fit in memory
    chains        plays rounds until every game has ended
    routines      turns statements into calls of NumPy on narrow types, and hands any other term to the roller
    roller        rolls pools, repeats, tables, decks and choices, with the help of `pools` and `lookups`
    trials        a batch: what each name holds, and which trials are idle
    logs          what happens in the trials that are watched, for a sample game
    integers      a number for each trial, with its bounds
    cup           the fair dice from which all chance comes, and the stocks of those that are rolled ahead
"""

from collections.abc import Callable

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import tree
from dicesweep.language.resolve import standalone
from dicesweep.simulate import integers
from dicesweep.simulate.batches import roll_entries
from dicesweep.simulate.cup import DiceCup

__all__ = ["Throw", "reusable_roll", "roll", "roll_entries"]

Throw = Callable[[int], Array]  # gives a fresh result for each of so many trials


def reusable_roll(expression: tree.Expression, rng: np.random.Generator) -> Throw:
    """For an expression that uses no names, and is rolled again and again. Results may be as narrow as two bytes."""
    match expression.root:
        case tree.Dice(tree.Number(1), tree.Number(sides), None, None, (), None) if 1 <= sides <= limits.SIDES:
            # A built-in game rolls one die in each round, so it would feel the cost of setting up a batch.
            cup, die = DiceCup(rng), integers.constant(sides)
            result_type = np.result_type(integers.type_for(1, sides), np.int16)
            return lambda trials: cup.roll(die, 1, trials)[0].astype(result_type)
    resolved = standalone(expression)
    return lambda trials: roll_entries([], [resolved], {}, trials, rng)[0].astype(np.int64)


def roll(expression: tree.Expression, trials: int, rng: np.random.Generator) -> Array:
    """Roll an expression that uses no names, once for each trial."""
    return reusable_roll(expression, rng)(trials)
