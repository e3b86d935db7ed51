"""A chain's outputs, from its explored states."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dicesweep import limits
from dicesweep.arrays import Array
from dicesweep.dice import tree
from dicesweep.dice.distribution import Distribution, EndlessError, on_common_denominator
from dicesweep.errors import ConfigError, TooLargeError
from dicesweep.models.base import if_it_has_fractions
from dicesweep.models.chain import bounds
from dicesweep.models.chain.explore import GOING_ON, Explorer, Size, compile_roll, outcomes
from dicesweep.models.chain.markov import Markov
from dicesweep.models.chain.rule import Rule
from dicesweep.models.custom import reference
from dicesweep.models.stack import no_fraction


def solve(
    rule: Rule, endings: Sequence[str], measures: Sequence[str], wanted: Sequence[str], fractions: bool
) -> dict[str, Distribution]:
    markov, finals = bounds.explore_enough(rule)
    denominator, solved = 1, {}
    if fractions:
        if markov.has_loops or markov.graph.endless or len(markov.graph.unexplored):
            raise EndlessError
        explorer = Explorer(rule, fractions=True)
        explorer.explore(Size(*[limits.NUMBER] * 3))  # the floats have shown that the states run out
        markov = Markov(explorer.graph())
        finals, ended, denominator = markov.fractions(len(endings))
        solved = _round_outputs(ended, endings, denominator)
    elif not {*endings, *measures}.issuperset(wanted):
        ended, unfinished = markov.by_round(len(endings))
        solved = _round_outputs(ended, endings, 1)
        if unfinished is not None:
            solved = _cut_short(solved, markov, finals, endings, unfinished)
    graph = markov.graph
    over = (graph.endings != GOING_ON).nonzero()[0]
    for index, name in enumerate(endings):
        solved[name] = Distribution.gather(graph.endings[over] == index, finals[over], denominator)
    for name, entry in zip(measures, rule.measure, strict=True):
        if name in wanted:
            solved[name] = no_fraction()
            with if_it_has_fractions(fractions):
                solved[name] = _measure(rule, entry, graph.states[over], finals[over], denominator)
            if len(graph.unexplored):
                solved[name] = _without_tail(solved[name])
    return solved


def _round_outputs(ended: Array, endings: Sequence[str], denominator: int) -> dict[str, Distribution]:
    columns = {"rounds": ended.sum(axis=1)} | {f"{name}_round": ended[:, i] for i, name in enumerate(endings)}
    return {name: Distribution(w.nonzero()[0], w[w != 0], denominator) for name, w in columns.items()}


def _cut_short(
    by_round: dict[str, Distribution], markov: Markov, visits: Array, endings: Sequence[str], unfinished: Array
) -> dict[str, Distribution]:
    """Round distributions that stop early, with the chance that each leaves out, and the true mean."""
    solved = {
        "rounds": replace(by_round["rounds"], beyond=float(unfinished.sum()), moments=markov.round_moments(visits))
    }
    later = markov.visits(unfinished)
    for index, name in enumerate(endings):
        rest = float(later[markov.graph.endings == index].sum())
        solved[f"{name}_round"] = replace(by_round[f"{name}_round"], beyond=rest)
    return solved


def _measure(rule: Rule, entry: tree.Entry, states: Array, weights: Array, denominator: int) -> Distribution:
    program = compile_roll(rule, [*rule.dice, *rule.measure], [reference(*entry)], weights.dtype.kind == "O")
    parts = outcomes(program, rule, states)
    mixed, common = on_common_denominator([weights[p.state] * p.weights for p in parts], [p.denominator for p in parts])
    return Distribution.gather(np.concatenate([part.results[:, 0] for part in parts]), mixed, denominator * common)


def _without_tail(measure: Distribution) -> Distribution:
    """Where the values grow vast, the mean and spread must still count the tail."""
    if np.abs(measure.values).max(initial=0) < 10**6:
        return replace(measure, endless=True).trimmed()
    mean = float(np.average(measure.values, weights=measure.weights))
    spread = math.sqrt(np.average((measure.values - mean) ** 2, weights=measure.weights))
    return replace(measure, endless=True, moments=(mean, spread)).trimmed()


def vet_long_trials(rule: Rule, state: Array) -> None:
    """Refuse now, rather than millions of rounds later, if an unfinished trial cannot end within the limit."""
    start = [(name, tree.constant(int(value))) for name, value in zip(rule.names, state[:, 0], strict=True)]
    try:
        explorer = Explorer(rule._replace(start=start), fractions=False)
        explorer.explore(Size(levels=1_000, states=50_000, moves=limits.MOVES // 8))
        markov = Markov(explorer.graph())
        bounds.refuse_traps(rule, markov)
        if (markov.graph.endings == GOING_ON).all() and bounds.runs_away(explorer, limits.SIMULATED_ROUNDS):
            raise ConfigError(
                f"this rule may never end: a simulated trial reached {rule.describe(state[:, 0].tolist())}, and keeps "
                f"moving away from every ending. It would pass the limit of {limits.SIMULATED_ROUNDS:,} rounds."
            )
        rounds = markov.visits(markov.start)[markov.moving].sum()
    except TooLargeError:
        return
    # Of n trials, the longest runs to about log(n) times the mean.
    if rounds * (1 + np.log(state.shape[1])) > limits.SIMULATED_ROUNDS:
        raise ConfigError(
            f"trials of this rule last about {rounds:.2g} rounds, and some would pass the limit of "
            f"{limits.SIMULATED_ROUNDS:,} simulated rounds. Set `trials: 0` on the study to solve it only."
        )
