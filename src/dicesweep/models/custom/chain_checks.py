"""Finds, before any job, the cells in which a chain's start or its rounds can never work."""

from collections.abc import Mapping

import numpy as np

from dicesweep import simulate
from dicesweep.common.arrays import Array
from dicesweep.language.rules.chain import Rule
from dicesweep.models.roll_checks import check_roll
from dicesweep.simulate.chains import play_rounds
from dicesweep.solve.rolls.compiler import Compiler

_STARTS = 8  # per cell, as a start may be rolled


def check_rule(rule: Rule) -> None:
    check_roll(rule.start, rule.state.values, rule.numbers)
    Compiler(rule.numbers, rule.state.names).define(rule.round)
    Compiler(rule.numbers, rule.state.names).define(rule.dice).first_that_holds(rule.until, 0)


def try_out(rule: Rule) -> None:
    """Play a round in a few games. Whatever always goes wrong raises its error here."""
    play_rounds(rule, 1, _STARTS, np.random.default_rng(0), {})


def play_first_rounds(rule: Rule, axes: Mapping[str, Array], cell_count: int) -> None:
    """Play a round in each of many cells at once. Whatever always goes wrong in one of them raises its error here."""
    rng = np.random.default_rng(0)
    repeated = {name: np.tile(values, _STARTS) for name, values in axes.items()}
    starts = simulate.roll_entries(rule.start, rule.state.values, repeated, cell_count * _STARTS, rng)
    state = {name: values[:cell_count] for name, values in zip(rule.state.names, starts, strict=True)}
    simulate.roll_entries(rule.round, [], {**axes, **state}, cell_count, rng)
    simulate.roll_entries(rule.dice, rule.until, {**axes, **state}, cell_count, rng)
