"""Plays rules with real dice and cards, many trials at once. It knows no probabilities, so it can check the solver.

A resolved rule and a random generator go in, and each trial's results come out. Read it in this order:

    statements  carries out a list of statements, in batches that fit in memory; `roll_entries` is a single roll
    chains      plays rounds until every game has ended
    trials      a batch of trials: what each name holds, and which trials are idle
    roller      works out an expression in a batch
    integers    numbers in the narrowest type that their bounds prove safe
    hands, ranking, throwing, cards, lookups   pools, their functions, dice terms, decks and tables
    tools, cup  what a batch shares, and the fair dice from which all chance comes
"""

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language import tree
from dicesweep.language.resolve import standalone
from dicesweep.simulate.batches import roll_entries

__all__ = ["roll", "roll_entries"]


def roll(expression: tree.Expression, trials: int, rng: np.random.Generator) -> Array:
    """Roll an expression that uses no names."""
    return roll_entries([], [standalone(expression)], {}, trials, rng)[0]
