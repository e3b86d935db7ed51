"""Hashes of all that decides a task's files: what the task is told, the tasks before it, and its code."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from dicesweep.config.grid.grid import LABEL, Axis, Block
from dicesweep.config.identity import identity
from dicesweep.config.study.study import Recipe, Study
from dicesweep.run.plan.code import code_fingerprint
from dicesweep.run.plan.tasks import Task

_LENGTH = 16
AnyTask = TypeVar("AnyTask", bound=Task)


def fingerprinted(task: AnyTask) -> AnyTask:
    """A job knows only what its task holds, so a hash of the whole task can leave nothing out."""
    return replace(task, fingerprint=identity(code_fingerprint(task.rule), task, wording=True)[:_LENGTH])


def recipe_fingerprint(recipe: Recipe) -> str:
    """Of the whole recipe, less the few things that are known to change no number."""
    baseline = _unlabelled(dict(sorted(recipe.baseline.items())))
    seed = recipe.seed if recipe.trials else 0
    return identity(code_fingerprint("compute"), replace(recipe, baseline=baseline, seed=seed, checked=False))


def shard_fingerprint(recipe: str, blocks: Sequence[Block]) -> str:
    """Of a recipe's fingerprint and a job's own cells: other cells, or new labels, leave its shard valid."""
    return identity(recipe, [replace(block, axes=_unlabelled(block.axes)) for block in blocks])[:_LENGTH]


def share_fingerprint(shard: str, trials: range) -> str:
    return identity(code_fingerprint("tally"), shard, trials)[:_LENGTH]


def section_fingerprint(study: Study, tables: Task) -> str:
    return identity(code_fingerprint("report"), study, tables.fingerprint, wording=True)


def _unlabelled(axes: Mapping[str, Axis]) -> dict[str, Axis]:
    return {
        name: replace(axis, values=range(len(axis)) if name == LABEL else axis.values, shown=(), labelled=False)
        for name, axis in axes.items()
    }
