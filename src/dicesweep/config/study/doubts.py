"""Gathers a study's warnings: about its expressions, and from its model."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from dicesweep.common.errors import Doubt
from dicesweep.common.text import read_division
from dicesweep.config.grid.grid import Block
from dicesweep.config.study.study import Study
from dicesweep.language import tree
from dicesweep.language.resolve import shape_of
from dicesweep.language.warnings.spellings import doubts_in
from dicesweep.models.cells import Constants

_MOST_SHOWN = 10
_NAMING_ROLLS = ("let", "measure")  # a chain's other sections name its state, which is not rolled


def doubts_about(study: Study) -> tuple[Doubt, ...]:
    doubts = list(dict.fromkeys([*_about_expressions(study), *study.recipe.model.rule_doubts, *_about_settings(study)]))
    if len(doubts) > _MOST_SHOWN + 1:
        doubts[_MOST_SHOWN:] = [Doubt(f"there are {len(doubts) - _MOST_SHOWN:,} more warnings.")]
    return tuple(doubts)


def _about_expressions(study: Study) -> Iterator[Doubt]:
    settings = (block.settings for block in (*study.grid.blocks, Block(study.recipe.baseline)))
    axes: dict[str, list[tree.Expression]] = {}
    for name, values in (pair for block in settings for pair in block.items()):
        for dice in _dice_among(values):
            axes.setdefault(name, []).append(dice)
            yield from list(_rounded_to_a_whole(dice)) or doubts_in(dice)
    yield from (doubt for test in study.tests for doubt in doubts_in(test))
    if study.recipe.model.is_built_in():
        return
    # Of an axis's values, the one with the most to misread stands for it.
    scope = [(name, max(values, key=_room_for_doubt)) for name, values in axes.items()]
    for section, entries in study.recipe.model.written.by_key.items():
        for name, expression in entries:
            yield from doubts_in(expression, scope)
            if section in _NAMING_ROLLS:
                scope.append((name, expression))


def _rounded_to_a_whole(value: tree.Expression) -> Iterator[Doubt]:
    """A constant or a sheet's cell of `1/3` is a third, so one on an axis looks like a third too."""
    if (
        not isinstance(value.root, tree.Quantity)
        and (typed := read_division(str(value)))
        and typed.value.denominator > 1
    ):
        whole, exact = math.floor(typed.value), f"{float(typed.value):.4g}"
        fixes = f"Write {exact} for the fraction, or {whole} to keep this meaning."
        yield Doubt(f"`{value}` is {whole} here, as / rounds down between whole numbers. {fixes}", value.line)


def _dice_among(values: Sequence[Any]) -> list[tree.Expression]:
    if isinstance(values, range | Constants):
        return []
    return [value for value in values if isinstance(value, tree.Expression) and value.number is None]


def _room_for_doubt(dice: tree.Expression) -> tuple[bool, bool]:
    kind = shape_of(dice)
    return kind.several, kind.rolled


def _about_settings(study: Study) -> Iterator[Doubt]:
    model, baseline = study.recipe.model, study.recipe.baseline
    for block in study.grid.blocks:
        line = next((axis.line for axis in block.axes.values()), None)
        for cells in (block, block.under(baseline)):
            yield from (Doubt(message, line) for message in model.doubts(cells.settings))
