"""Runs a model's simulation in seeded blocks, and keeps only the counts."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence

from dicesweep.common import limits, progress
from dicesweep.common.arrays import Array, extremes, merge_rows, reuse_memory
from dicesweep.common.errors import ConfigError
from dicesweep.common.text import keyword
from dicesweep.config.identity import identity
from dicesweep.config.study.study import Recipe
from dicesweep.models.base import VALUES_AT_ONCE, Model
from dicesweep.models.cells import Cell, Cells
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.stack import Stack

Counted = Mapping[int, Mapping[str, Distribution]]  # what other jobs have simulated, by `rules_digest` and output

BLOCK = 65_536  # trials that share a seed
_TALLIES_HELD = 32  # before they are added up, so that memory does not grow with the trials
_FEW_VALUES = 1_024


def rules_digest(recipe: Recipe, cell: Cell) -> int:
    """Names the cell's rules, whatever their labels, spelling or place in a grid."""
    settings = sorted(map(_setting, cell, cell.values()))
    return int.from_bytes(hashlib.sha256(b"".join([_rules(recipe.model_name, recipe.model), *settings])).digest()[:16])


# Cells share their study's rules and most of their settings, and hashing those can take longer than their trials.


@lru_cache(maxsize=16)
def _rules(model_name: str, model: Model) -> bytes:
    """Hashes only the sections that the rules use, so that a new kind of section changes nobody's counts."""
    used = [(key, [(keyword(n), e) for n, e in entries]) for key, entries in model.written.by_key.items()]
    return bytes.fromhex(identity(model_name, used))


@lru_cache(maxsize=4096, typed=True)
def _setting(name: str, value: object) -> bytes:
    return bytes.fromhex(identity(keyword(name), value))


class _HashedSeed(ISeedSequence):
    """Seeds a generator from a hash of some numbers. NumPy's own mixing takes as long as rolling 50,000 dice."""

    def __init__(self, *numbers: int) -> None:
        self._hash = hashlib.shake_128(" ".join(map(str, numbers)).encode())

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Array:
        return np.frombuffer(self._hash.digest(n_words * np.dtype(dtype).itemsize), dtype)


def generator_for(digest: int, seed: int, block: int) -> np.random.Generator:
    """The source of chance for one block of a cell's trials. SFC64 is the quickest of NumPy's."""
    return np.random.Generator(np.random.SFC64(_HashedSeed(digest, seed, block)))  # type: ignore[arg-type]


def _counts_of(results: Array) -> Distribution:
    low, high = (0, 1) if results.dtype == bool or not len(results) else extremes(results)
    if low >= 0 and high <= 1:
        yes = np.count_nonzero(results)
        first, counts = 0, np.array([len(results) - yes, yes])
    elif low >= 0 and high < _FEW_VALUES:
        first, counts = 0, np.bincount(results)
    elif high - low < BLOCK:
        first, counts = low, np.bincount(np.subtract(results, low, dtype=np.intp))
    else:
        values, counts = np.unique(results, return_counts=True)
        return Distribution(values.astype(np.int64), counts)
    (seen,) = counts.nonzero()
    return Distribution(seen + first, counts[seen])


def added(tallies: Sequence[Distribution]) -> Distribution:
    """Adds up the counts of separate trials."""
    if len(tallies) == 1:
        return tallies[0]
    values = np.concatenate([tally.values for tally in tallies])
    rows, counts = merge_rows([values], np.concatenate([tally.weights for tally in tallies]))
    if len(rows) > limits.OUTCOMES:
        raise ConfigError(f"the simulation met more than the limit of {limits.OUTCOMES:,} values. Use fewer trials.")
    return Distribution(values[rows], counts)


def simulate(recipe: Recipe, cell: Cell, share: range | None = None) -> Mapping[str, Distribution]:
    """Each output's values, weighted by how many trials gave them. A `share` of the trials starts a whole block."""
    reuse_memory()
    trials = share or range(recipe.trials)
    digest = rules_digest(recipe, cell)
    tallies: dict[str, list[Distribution]] = {output.name: [] for output in recipe.outputs}
    for done in trials[::BLOCK]:
        rng = generator_for(digest, recipe.seed, done // BLOCK)
        count = min(BLOCK, trials.stop - done)
        with progress.in_all(progress.Work.TRIALS, count):
            results = recipe.model.simulate(cell, count, rng)
        for name, parts in tallies.items():
            parts.append(_counts_of(results[name]))
            if len(parts) == _TALLIES_HELD:
                parts[:] = [added(parts)]
        del results  # or two blocks would be held at once
    return {name: added(parts) for name, parts in tallies.items()}


def tally(recipe: Recipe, cells: Cells, counted: Counted | None = None) -> Iterator[Mapping[str, Stack]]:
    """Yields each output's counts, for all the cells in order, in one or more pieces."""
    tallies, held = [], 0
    for position, cell in enumerate(cells, 1):
        with cells.blaming(cell):
            tallies.append(counted[rules_digest(recipe, cell)] if counted else simulate(recipe, cell))
        held += sum(map(len, tallies[-1].values()))
        if held > VALUES_AT_ONCE or position == len(cells):
            yield {name: Stack.of([counts[name] for counts in tallies]) for name in tallies[0]}
            tallies, held = [], 0
