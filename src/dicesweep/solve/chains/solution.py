"""A batch of cells' outputs, from their explored states."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dicesweep.common.arrays import Array, segment_sums, starts_of
from dicesweep.solve import tails
from dicesweep.solve.chains import timing, totals
from dicesweep.solve.chains.wanted import Wanted
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.explore.explorer import Explorer
from dicesweep.solve.explore.stopping import Explored
from dicesweep.solve.graph.graph import Graph
from dicesweep.solve.rounds.stage import Positions
from dicesweep.solve.stack import Stack, if_it_has_fractions


def in_floats(explored: Explored, wanted: Wanted) -> dict[str, Stack]:
    explorer, markov, visits, faded = explored
    graph = markov.graph
    has_tail = graph.cells_with(graph.unexplored) & ~faded
    chances = _by_ending(graph, visits[graph.ends])
    solved = of_endings(chances, wanted, None)
    if wanted.needs_rounds:
        ended, unfinished = timing.by_round(markov, chances, markov.has_loops | has_tail)
        endless = ~markov.is_whole
        rounds = {name: replace(stack, endless=endless) for name, stack in of_rounds(ended, wanted, None).items()}
        solved |= _cut_short(rounds, explored, unfinished, wanted) if unfinished.any() else rounds
    solved |= {name: totals.mean_and_spread(markov, visits, name) for name in graph.rewards}
    for name in explorer.game.measures:
        solved[name] = measured_in(explorer, name, graph.end_states, visits[graph.ends])
        if has_tail.any():
            solved[name] = _without_tails(solved[name], has_tail.nonzero()[0])
    return solved


def in_fractions(explorer: Explorer, wanted: Wanted) -> dict[str, Stack]:
    """For cells that have no loops, and have been explored whole."""
    graph = explorer.graph()
    finals, ended, sums, denominator = timing.in_fractions(graph)
    denominators = np.full(graph.cell_count, denominator, object)
    solved = of_endings(_by_ending(graph, finals), wanted, denominators) | of_rounds(ended, wanted, denominators)
    solved |= {name: Stack.of_exact_means(numerators, denominators) for name, numerators in sums.items()}
    for name in explorer.game.measures:
        solved[name] = Stack.without_fractions()
        with if_it_has_fractions(not explorer.axes):  # else the cells are tried one by one, as some may have them
            solved[name] = measured_in(explorer, name, graph.end_states, finals, denominators)
    return solved


def _by_ending(graph: Graph, finals: Array) -> Array:
    """Cell × ending, from the weight of each end."""
    sizes = np.bincount(graph.tallies, minlength=graph.cell_count * graph.ending_count)
    return segment_sums(finals, sizes).reshape(graph.cell_count, graph.ending_count)


def of_endings(chances: Array, wanted: Wanted, denominators: Array | None) -> dict[str, Stack]:
    solved = {}
    for index, name in enumerate(wanted.endings):
        others = sum((column for other, column in enumerate(chances.T) if other != index), 0 * chances[:, index])
        solved[name] = Stack.of_table(np.arange(2), np.column_stack([others, chances[:, index]]), denominators)
    return solved


def of_rounds(ended: Array, wanted: Wanted, denominators: Array | None) -> dict[str, Stack]:
    tables = {f"{name}_round": ended[:, :, index] for index, name in enumerate(wanted.endings)}
    tables["rounds"] = sum(tables.values(), 0 * ended[:, :, 0])
    return {name: Stack.of_table(np.arange(ended.shape[1]), table, denominators) for name, table in tables.items()}


def _cut_short(rounds: Mapping[str, Stack], explored: Explored, unfinished: Array, wanted: Wanted) -> dict[str, Stack]:
    """Round distributions that stop early, with the chance that each leaves out, and the true mean."""
    markov, visits, graph = explored.markov, explored.visits, explored.markov.graph
    beyond = graph.by_cell(unfinished, graph.states)
    moments = np.where(beyond[:, None] > 0, timing.round_moments(markov, visits), np.nan)
    solved = {"rounds": replace(rounds["rounds"], beyond=beyond, moments=moments)}
    later = _by_ending(graph, markov.visits(unfinished)[graph.ends])
    for index, name in enumerate(wanted.endings):
        solved[f"{name}_round"] = replace(rounds[f"{name}_round"], beyond=later[:, index])
    return solved


def measured_in(
    explorer: Explorer, name: str, states: Positions, weights: Array, denominators: Array | None = None
) -> Stack:
    """A measure's distribution in each cell, from the weights of the states in which it is taken."""
    measured = explorer.game.measured(name, states, weights, explorer.axes)
    stack = Stack(measured.counts, measured.reached[1].astype(np.int64), measured.weights)
    if denominators is not None:
        return replace(stack, denominators=denominators * measured.denominator)
    return with_cut_tails(stack, explorer.endless or measured.endless)


def with_cut_tails(measure: Stack, has_endless_dice: bool) -> Stack:
    """Endless dice leave a cut tail only where the measure follows them there, and is not capped."""
    fades_out = measure.weights[measure.sizes.cumsum() - 1] < tails.FADED
    return replace(measure, endless=fades_out & has_endless_dice)


def _without_tails(measure: Stack, cells: Array) -> Stack:
    """A measure without its negligible upper tail in these cells, which have unexplored states."""
    cuts = starts_of(measure.sizes)[1:]
    parts = list(map(Distribution, np.split(measure.values, cuts), np.split(measure.weights, cuts)))
    for cell in cells:
        parts[cell] = _trimmed(parts[cell])
    trimmed = Stack.of(parts)
    return replace(trimmed, endless=trimmed.is_cut | measure.is_cut)


def _trimmed(measure: Distribution) -> Distribution:
    """A measure that is nearly always 0 lies wholly in its tail, so that is weighed against the rest that is not 0."""
    negligible = min(tails.negligible(), tails.FADED * measure.weights[measure.values != 0].sum())
    kept = len(measure) - int(measure.weights[::-1].cumsum().searchsorted(negligible))
    return Distribution(measure.values[:kept], measure.weights[:kept], endless=True, moments=_vast_moments(measure))


def _vast_moments(measure: Distribution) -> tuple[float, float] | None:
    """Where the values grow vast, the mean and spread must still count the tail."""
    if np.abs(measure.values).max(initial=0) < 10**6:
        return None
    mean = float(np.average(measure.values, weights=measure.weights))
    return mean, math.sqrt(np.average((measure.values - mean) ** 2, weights=measure.weights))
