"""Decides how far to explore a chain, and refuses one that may never end."""

import math
from typing import NamedTuple

import numpy as np

from dicesweep import limits
from dicesweep.arrays import Array
from dicesweep.errors import ConfigError
from dicesweep.models.chain.explore import GOING_ON, Explorer
from dicesweep.models.chain.markov import Markov
from dicesweep.models.chain.rule import Rule

_FIRST_LEVELS, _FIRST_STATES = 512, 62_500
_PATIENT_LEVELS = 16_384  # explored even if the chance of going further is not falling
_MOST_LEVELS = 131_072
_UNEXPLORED = 1e-18  # under 1e-15, with room for the means that large values weigh on


class Explored(NamedTuple):
    markov: Markov
    visits: Array


def refuse_traps(rule: Rule, markov: Markov) -> None:
    if (trap := markov.trap()) is not None:
        state = rule.describe(markov.graph.states[trap].tolist())
        raise ConfigError(
            f"this rule may never end: it can reach {state}, from where no ending can be reached. "
            "Add an ending under `until` that covers it.",
            rule.until[0].line,
        )


def explore_enough(rule: Rule) -> Explored:
    """Explore every state, or if there is no last one, until the chance of going further is negligible."""
    explorer = Explorer(rule, fractions=False)
    levels, states, before, earlier = _FIRST_LEVELS, _FIRST_STATES, 1.0, np.zeros(len(rule.names))
    while True:
        explorer.explore(levels, states)
        markov = Markov(graph := explorer.graph())
        refuse_traps(rule, markov)
        visits = markov.visits(markov.start)
        left = float(visits[graph.unexplored].sum())
        over = graph.endings != GOING_ON
        rarest = np.bincount(graph.endings[over], visits[over], len(rule.until)).min()
        last_try = explorer.levels >= _PATIENT_LEVELS or len(graph.states) > limits.STATES / 4
        # Go further while an ending is too rare to be accurate yet: the states may well run out after all.
        if not len(graph.unexplored) or (left < _UNEXPLORED and (left <= 1e-14 * rarest or last_try)):
            return Explored(markov, visits)
        spans = np.ptp(graph.states, axis=0)
        if len(graph.states) > limits.STATES or explorer.levels >= _levels_worth_trying(explorer.levels, before, left):
            raise _keeps_growing(rule, int((spans - earlier).argmax()), graph.states, explorer.levels)
        levels, states, before, earlier = 2 * explorer.levels, min(2 * states, limits.STATES), left, spans


def _levels_worth_trying(levels: int, before: float, left: float) -> int:
    """More levels are granted only if, at its present rate of decay, the rest would vanish within them."""
    falling = 0 < left < before and levels * math.log(_UNEXPLORED / left) / math.log(left / before) / 2 < _MOST_LEVELS
    return _MOST_LEVELS if falling else _PATIENT_LEVELS


def _keeps_growing(rule: Rule, index: int, states: Array, levels: int) -> ConfigError:
    name, values = rule.names[index], states[:, index]
    limit = f"{limits.STATES:,} states" if len(states) > limits.STATES else f"{levels:,} rounds to reach a state"
    return ConfigError(
        f"{name} keeps growing: it ran from {values.min():,} to {values.max():,} before the limit of {limit}, so this "
        f"rule may never end. Bound it with min or max, or add an ending under `until`. If it does end, "
        "add `solve: false` to the study to simulate it instead.",
        rule.step[index].line or rule.start[index][1].line,
    )
