"""Finds sample games among a cell's simulated trials, and plays them again with a log."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError
from dicesweep.config.study.study import Recipe, Study
from dicesweep.language.rules.outputs import Output
from dicesweep.models.cells import Cell
from dicesweep.models.custom.base import OwnRules
from dicesweep.results.compute.simulation import BLOCK, generator_for, rules_digest
from dicesweep.simulate.logs import Log

_SECONDS_OF_SEARCHING = 5  # by the estimate, so that every machine finds the same games


class SampleGame(NamedTuple):
    number: int  # among the cell's trials, counted from 1
    log: Log
    results: Mapping[Output, int]  # none if it did not come to an end


class Samples(NamedTuple):
    games: list[SampleGame]
    searched: int  # how many were played to find them
    fault: ConfigError | None = None  # it stopped the simulation, perhaps in a game that is not among these


def first_position(study: Study, where: Mapping[str, Sequence[int]]) -> int | None:
    """Gives the place in the grid of the first cell that has these levels, if any has."""
    grid = study.grid
    positions = grid.select({name: [0] for name in grid.columns} | dict(where) if grid.is_product else where)
    return int(positions[0]) if len(positions) else None


def sample_games(study: Study, position: int, wanted: int, ending: str | None = None) -> Samples:
    """Gives the first games of a cell, or the first with an ending. It gives fewer if the ending is too rare."""
    recipe, grid, model = study.recipe, study.grid, study.recipe.model
    assert isinstance(model, OwnRules)
    block = int(grid.offsets.searchsorted(position, "right")) - 1
    cells = grid.blocks[block].cells(model, np.array([position - grid.offsets[block]]))
    cell, games, searched = cells.cell(0), list[SampleGame](), 0
    digest, metrics = rules_digest(recipe, cell), [output for output in model.outputs if output.is_metric]
    for number, trials in enumerate(_blocks(recipe, cell, wanted, is_a_search=ending is not None)):
        logs: dict[int, Log] = {}
        try:
            with cells.blaming(cell):
                found: Sequence[int] = range(trials)
                if ending:
                    results = model.simulate(cell, trials, generator_for(digest, recipe.seed, number), {})
                    found = np.ma.filled(results[ending], 0).nonzero()[0].tolist()
                logs = {trial: Log() for trial in found[: wanted - len(games)]}
                results = model.simulate(cell, trials, generator_for(digest, recipe.seed, number), logs) if logs else {}
        except ConfigError as fault:
            unfinished = [SampleGame(searched + trial + 1, log, {}) for trial, log in logs.items() if log.entries]
            return Samples([*games, *unfinished], searched, fault)
        for trial, log in logs.items():
            own = {output: results[output.name][trial] for output in metrics if output.name in results}
            counted = {output: int(value) for output, value in own.items() if value is not np.ma.masked}
            games.append(SampleGame(searched + trial + 1, log, counted))
        searched += trials
        if len(games) == wanted:
            break
    return Samples(games, searched)


def _blocks(recipe: Recipe, cell: Cell, wanted: int, is_a_search: bool) -> Iterator[int]:
    """Yields the size of each block of trials: first those that the study counts, and then some more."""
    most = wanted
    if is_a_search:
        most = max(wanted, min(limits.GAMES_SEARCHED, int(_SECONDS_OF_SEARCHING / recipe.model.seconds(cell)[1])))
    done = 0
    while done < most:
        yield (trials := min(BLOCK, (recipe.trials if done < recipe.trials else most) - done))
        done += trials
