"""One output's table rows, for a batch of cells: exact values, fractions and counts side by side."""

from typing import Any, NamedTuple

import numpy as np

from dicesweep.common.arrays import Array, segment_sums
from dicesweep.language.rules.measures import unpacked
from dicesweep.language.rules.outputs import Output
from dicesweep.results import statistics
from dicesweep.results.check import Evidence
from dicesweep.solve.stack import Stack
from dicesweep.solve.tails import FADED

Columns = dict[str, Array]  # NaN, or None in text, is null; a column that is left out is all null


class Results(NamedTuple):
    """All that is known of one output. Each is None where it was not asked for."""

    output: Output
    exact: Stack | None
    fractions: Stack | None
    counts: Stack | None
    trials: int

    def trials_by_cell(self, counts: Stack) -> Array:
        """A conditional output is out of just the trials that met its condition."""
        if self.output.conditional:
            return segment_sums(counts.weights, counts.sizes)
        return np.full(len(counts.sizes), self.trials)


def exact_mean_and_sd(output: Output, exact: Stack) -> tuple[Array, Array]:
    mean, sd = statistics.mean_and_sd(exact)
    if output.is_chance:
        mean = statistics.short_of_certain(mean, can_fail=(exact.sizes > 1) | exact.is_cut)
    return mean, sd


def summary_rows(results: Results) -> Columns:
    """Gives the output's row of `summary` for each cell."""
    columns: Columns = {}
    if results.exact:
        columns["exact"], columns["exact_sd"] = exact_mean_and_sd(results.output, results.exact)
    if (stack := results.fractions) and stack.denominators is not None:
        totals = segment_sums(stack.values.astype(object) * stack.weights, stack.sizes)
        columns["fraction"] = np.array(statistics.fraction_texts(totals, stack.denominators), object)
    if results.counts:
        columns |= _estimates(results.output, results.counts, results.trials_by_cell(results.counts))
    return columns


def _estimates(output: Output, counts: Stack, trials: Array) -> Columns:
    mean, population_sd = statistics.mean_and_sd(counts)
    size = np.where(trials > 0, trials, np.nan)
    sd = population_sd * np.sqrt(size / np.where(trials > 1, trials - 1, np.nan))
    margin = statistics.Z_95 * sd / np.sqrt(size)
    low, high = statistics.wilson_interval(mean, size) if output.is_chance else (mean - margin, mean + margin)
    return {"simulated": mean, "sd": sd, "ci_low": low, "ci_high": high, "trials": trials}


def distribution_rows(results: Results, evidence: Evidence) -> Columns:
    """Gives a row for each cell and value. The counts are checked here, where they meet their chances."""
    output, exact, fractions, counts, _ = results
    stacks = [stack for stack in (exact, fractions, counts) if stack]
    sizes, values, places = statistics.align(stacks)
    cell = np.arange(len(sizes)).repeat(sizes)

    def aligned(stack: Stack, items: Any, dtype: type) -> Array:
        column: Array = np.zeros(len(values), dtype)
        column[next(place for known, place in zip(stacks, places, strict=True) if known is stack)] = items
        return column

    columns = {"cell": cell, "value": values}
    if exact:
        columns |= _chances(output, aligned(exact, exact.weights, float), aligned(exact, True, bool), sizes, exact)
    if fractions and fractions.denominators is not None:
        texts = statistics.fraction_texts(aligned(fractions, fractions.weights, object), fractions.denominators[cell])
        columns["fraction"] = np.array(texts, object)
    if counts:
        columns["observed"] = aligned(counts, counts.weights, np.int64)
        trials = results.trials_by_cell(counts)[cell]
        columns["simulated"] = columns["observed"] / np.where(trials > 0, trials, np.nan)
        if exact:
            _check(output, columns, sizes, trials, evidence)
    return columns


def _chances(output: Output, weights: Array, listed: Array, sizes: Array, exact: Stack) -> Columns:
    beyond = exact.beyond
    at_least, at_most = statistics.tails(weights, sizes)
    rest = np.zeros(len(weights)) if beyond is None else beyond.repeat(sizes)
    columns = {"exact": weights, "at_least": at_least + rest, "at_most": at_most}
    if not output.is_partial and len(weights):
        # Each column is scaled by its own total, so that the sure things come out as exactly 1.
        last = (sizes.cumsum() - 1).repeat(sizes)
        first = last - sizes.repeat(sizes) + 1
        totals = {"exact": at_most[last] + rest, "at_least": at_least[first] + rest, "at_most": at_most[last] + rest}
        # A total is 0 only where the simulation met a condition that the solver rules out, which the check must see.
        columns = {name: column / np.where(totals[name] > 0, totals[name], 1) for name, column in columns.items()}
    onwards, up_to = statistics.tails(listed.astype(int), sizes)  # how many values are possible
    is_alone = (exact.sizes == 1).repeat(sizes)
    # Where a tail was cut, the values fade out. And a round's chances add up to its ending's, which is not known here.
    is_open = exact.is_cut.repeat(sizes) & (is_alone | (weights < FADED))
    is_open |= output.is_partial & ~is_alone
    can_fail = {"exact": ~is_alone, "at_least": up_to > 1, "at_most": (onwards > 1) | (rest > 0)}
    columns = {name: statistics.short_of_certain(column, can_fail[name] | is_open) for name, column in columns.items()}
    if beyond is not None:
        past_the_end = (rest > 0) & (onwards == 0)
        columns = {name: np.where(past_the_end, np.nan, column) for name, column in columns.items()}
    return columns


def _check(output: Output, columns: Columns, sizes: Array, trials: Array, evidence: Evidence) -> None:
    """Test each value's count. Tails are tested too, as they show a small shift of a wide distribution sooner."""
    onwards, up_to = statistics.tails(columns["observed"], sizes)
    tests = [("=", columns["exact"], columns["observed"], ~np.isnan(columns["exact"]))]
    if not (output.is_chance or output.members):
        tests.append((">=", columns["at_least"], onwards, columns["at_least"] <= 0.5))
        tests.append(("<=", columns["at_most"], up_to, columns["at_most"] <= 0.5))
    for symbol, chances, observed, testable in tests:
        rows = testable & (trials > 0)
        cells, values = columns["cell"][rows], columns["value"][rows]
        values = np.column_stack(unpacked(values)) if output.members else values
        evidence.test(f"{output.name} {symbol} {{}}", cells, values, chances[rows], observed[rows], trials[rows])
