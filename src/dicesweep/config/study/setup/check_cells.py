"""Runs a model's checks before any job: on distinct settings, not on every cell."""

import re
from collections.abc import Sequence

import numpy as np

from dicesweep.common.errors import ConfigError
from dicesweep.config.grid.grid import Block
from dicesweep.config.problems import Problems
from dicesweep.config.study.study import Recipe
from dicesweep.models.base import Check, Model

_MOST_SETTINGS = 500  # per check; the jobs check any others


def check_cells(recipe: Recipe, blocks: Sequence[Block], problems: Problems) -> bool:
    """Returns whether every setting was checked, and passed."""
    complete, before = True, len(problems)
    model = recipe.model
    baselines = [("baseline", block.under(recipe.baseline)) for block in blocks if recipe.baseline]
    for key, block in [*(("", block) for block in blocks), *baselines]:
        for check in model.checks():
            followed = [p.follows.parameter for p in model.parameters if p.follows and p.name in check.parameters]
            needed = {*check.parameters, *followed}
            part = block.along([name for name, axis in block.axes.items() if needed & axis.settings(name).keys()])
            if not part.axes and model.is_built_in():
                continue  # the defaults are sound
            complete &= part.count <= _MOST_SETTINGS
            for error in _refusals(check, model, part):
                with problems.at(*reversed(list(part.axes.values())), key=key):
                    raise error
            if len(problems) > before:
                return False  # later checks rely on earlier ones
    return complete


def _refusals(check: Check, model: Model, block: Block) -> list[ConfigError]:
    """The first refusal of each kind: a hundred cells may fail for one reason."""
    sample = np.linspace(0, block.count - 1, min(block.count, _MOST_SETTINGS)).round().astype(np.int64)
    positions = sample if block.kept is None else block.kept_positions()[sample]
    cells = check.suspects(block.cells(model, positions))
    found: dict[str, ConfigError] = {}
    for cell in cells:
        try:
            check.test({name: cell[name] for name in check.parameters if name in cell})
        except ConfigError as error:
            reason = re.sub(r"[0-9]", "", error.message.partition("\n")[0])
            if reason not in found:
                found[reason] = cells.blamed(cell, error)
    return list(found.values())
