"""The simulated side of some cells: how many trials gave each value. Tallies of separate trials add up."""

from collections.abc import Iterator, Mapping

from dicesweep.config.study.study import Recipe
from dicesweep.models.base import VALUES_AT_ONCE
from dicesweep.models.cells import Cells
from dicesweep.results.compute.simulation import rules_digest, simulate
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.stack import Stack

Counted = Mapping[int, Mapping[str, Distribution]]  # what other jobs have simulated, by `rules_digest` and output


def tally(recipe: Recipe, cells: Cells, counted: Counted | None = None) -> Iterator[Mapping[str, Stack]]:
    """Each output's counts, for all the cells in order, in one or more pieces."""
    tallies, held = [], 0
    for position, cell in enumerate(cells, 1):
        with cells.blaming(cell):
            tallies.append(counted[rules_digest(recipe, cell)] if counted else simulate(recipe, cell))
        held += sum(map(len, tallies[-1].values()))
        if held > VALUES_AT_ONCE or position == len(cells):
            yield {name: Stack.of([counts[name] for counts in tallies]) for name in tallies[0]}
            tallies, held = [], 0
