"""Splits a study's grid into jobs, without listing its cells."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.config.grid.grid import Block, Grid
from dicesweep.config.study.study import Recipe, Study
from dicesweep.results.compute.simulation import BLOCK

_MOST_CHOSEN_JOBS = 1_000
_ENOUGH_SHARES = 64  # in a study, for its cores to finish together


class JobSize(NamedTuple):
    """How many seconds a job is meant to take: enough to dwarf its start, and few enough to share out evenly."""

    cells: float
    share: float  # the least, for a share of one cell's trials


LOCAL = JobSize(cells=15, share=1)
CLUSTER = JobSize(cells=300, share=75)


class Part(NamedTuple):
    """Some of one block's cells: the places that it keeps on each restricted axis."""

    block: int
    places: Mapping[str, Sequence[int]]


class Job(NamedTuple):
    name: str  # axis=value/axis=value
    parts: tuple[Part, ...]
    shares: tuple[range, ...] = ()  # of its one cell's trials, where those are left to other jobs

    def blocks(self, grid: Grid) -> list[Block]:
        return [grid.blocks[part.block].only(part.places) for part in self.parts]

    def positions(self, grid: Grid) -> Array:
        """Where the job's cells lie in the grid, in the order that it computes them."""
        return np.concatenate([grid.offsets[b] + grid.blocks[b].positions(places) for b, places in self.parts])


def seconds_per_cell(study: Study) -> list[tuple[float, float]]:
    """Rough times to solve and to simulate a cell of each block, judged from its first, middle and last."""
    return [_solving_and_simulating(study.recipe, block) for block in study.grid.blocks]


def _solving_and_simulating(recipe: Recipe, block: Block) -> tuple[float, float]:
    middle = sum(len(axis) // 2 * block.strides[name] for name, axis in block.axes.items())
    sample = np.unique([0, middle, block.size - 1])
    if block.kept is not None:
        kept = block.kept_positions()
        sample = kept[kept.searchsorted(sample).clip(max=len(kept) - 1)]
    cells = block.cells(recipe.model, sample)
    costs = [(*recipe.model.seconds(cell), recipe.model.seconds_for_a_block(cell)) for cell in cells]
    solve, trial, for_a_block = (sum(cost) / len(costs) for cost in zip(*costs, strict=True))
    solving = recipe.solve * solve * (1 + 10 * recipe.fractions + bool(recipe.baseline))
    return solving + 1e-6 * len(recipe.outputs), for_a_block * math.ceil(recipe.trials / BLOCK) + trial * recipe.trials


def split(study: Study, size: JobSize) -> list[Job]:
    grid = study.grid
    jobs = list(_chosen(study, size)) if study.split_by is None else _by_axes(grid, study.split_by)
    return jobs if grid.kept is None else [job for job in jobs if grid.kept[job.positions(grid)].any()]


def _segment(name: str, shown: object) -> str:
    """One `axis=value` of a path. It is only for reading: a shard's hash is what tells it apart."""
    return "=".join(re.sub(r"[^A-Za-z0-9_+.-]", "_", str(text))[:30].rstrip(".") for text in (name, shown))


def _by_axes(grid: Grid, names: Sequence[str]) -> list[Job]:
    parts: dict[tuple[int, ...], list[Part]] = {}
    for index, sources in enumerate(grid.sources):
        too_many = math.prod(len(sources[name].levels) for name in names if sources[name].axis == name) > limits.JOBS
        for levels in () if too_many else product(*(dict.fromkeys(sources[name].levels) for name in names)):
            if (places := grid.places(index, {n: [level] for n, level in zip(names, levels, strict=True)})) is not None:
                parts.setdefault(levels, []).append(Part(index, places))
        if too_many or len(parts) > limits.JOBS:
            raise ConfigError(f"`split_by` makes more than the limit of {limits.JOBS:,} jobs. Split by fewer axes.")
    return [
        Job(
            "/".join(_segment(n, grid.columns[n].shown[i]) for n, i in zip(names, levels, strict=True)) or "all",
            tuple(found),
        )
        for levels, found in parts.items()
    ]


def _chosen(study: Study, size: JobSize) -> Iterator[Job]:
    """Pack small blocks together, and cut large ones along their leading axes, and then between their trials."""
    blocks = study.grid.blocks
    costs = [block.count * sum(each) for block, each in zip(blocks, seconds_per_cell(study), strict=True)]
    budget = max(size.cells, sum(costs) / _MOST_CHOSEN_JOBS)
    share = max(size.share, min(sum(costs) / _ENOUGH_SHARES, budget / 4))
    if sum(costs) <= budget:
        yield Job("all", tuple(Part(index, {}) for index in range(len(blocks))))
        return
    packed: list[Part] = []
    load = 0.0
    for index, (block, cost) in enumerate(zip(blocks, costs, strict=True)):
        if cost > budget:
            shares = _shares(study.recipe, block, JobSize(budget, share))
            for segments, places in _cuts(block, math.ceil(cost / budget)):
                prefix = [f"grid={index + 1}"] if len(blocks) > 1 else []
                yield Job("/".join(prefix + segments) or "all", (Part(index, places),), shares)
            continue
        packed.append(Part(index, {}))
        if (load := load + cost) >= budget:
            yield Job(f"grid={packed[0].block + 1}..{index + 1}", tuple(packed))
            packed, load = [], 0.0
    if packed:
        yield Job(f"grid={packed[0].block + 1}..{packed[-1].block + 1}", tuple(packed))


def _shares(recipe: Recipe, block: Block, size: JobSize) -> tuple[range, ...]:
    """Equal stretches of a cell's trials, if they are too many for one job. A power of two divides among most cores."""
    solving, simulating = _solving_and_simulating(recipe, block)
    if simulating <= size.cells:
        return ()
    seeds = math.ceil(recipe.trials / BLOCK)
    worthwhile = simulating / (10 * solving)  # as each share also solves the cell
    count = 2 ** int(math.log2(max(1, min(simulating / size.share, worthwhile, seeds))))
    ends = [min(recipe.trials, BLOCK * (seeds * share // count)) for share in range(count + 1)]
    return tuple(range(start, stop) for start, stop in pairwise(ends)) if count > 1 else ()


def _cuts(block: Block, wanted: int) -> Iterator[tuple[list[str], dict[str, Sequence[int]]]]:
    """At least `wanted` parts, if there are that many cells. A long axis is cut into stretches."""
    stretches: dict[str, list[range]] = {}
    for name, axis in block.axes.items():
        if wanted > 1 and len(axis) > 1:
            count = len(axis) if len(axis) <= 3 * wanted else wanted
            stretches[name] = [range(len(axis) * i // count, len(axis) * (i + 1) // count) for i in range(count)]
            wanted = math.ceil(wanted / count)
    for chosen in product(*stretches.values()):
        places: dict[str, Sequence[int]] = dict(zip(stretches, chosen, strict=True))
        ends = {name: dict.fromkeys(block.axes[name].shown[i] for i in (at[0], at[-1])) for name, at in places.items()}
        yield [_segment(name, "..".join(map(str, shown))) for name, shown in ends.items()], places
