"""Outputs that, as their rules show, cannot differ: a plot of one would say nothing."""

from typing import Any

from dicesweep.common.text import lower
from dicesweep.config.grid.grid import LABEL
from dicesweep.config.study.plot import band_sets
from dicesweep.config.study.study import Study
from dicesweep.language import tree
from dicesweep.language.functions import Form
from dicesweep.language.rules.outputs import Output
from dicesweep.models.cells import Constants

_PLAIN_SECTIONS = {"let", "measure", "outcomes"}  # in which a name stands for its expression, and nothing more


def is_same_in_every_cell(output: Output, study: Study) -> bool:
    if (rules := _rules_behind(output, study)) is None:
        return False
    varying = {lower(name) for name in study.grid.varying}
    return varying.isdisjoint(name.partition(".")[0] for rule in rules for name in rule.names)


def is_the_only_ending(output: Output, study: Study) -> bool:
    return band_sets(study.recipe.model.outputs).get("endings") == (output,)


def rolls_nothing(output: Output, study: Study) -> bool:
    rules = _rules_behind(output, study)
    parts = (part for rule in rules or () for part in rule.root.walk())
    return rules is not None and not any(map(_rolls, parts))


def _rolls(part: tree.Node) -> bool:
    is_random_call = isinstance(part, tree.Call | tree.Generator) and part.function in (Form.CHANCE, "pick")
    return isinstance(part, tree.Dice) or is_random_call


def _rules_behind(output: Output, study: Study) -> set[tree.Expression] | None:
    """Every expression that a measure is made from. None where that cannot be told by following its names."""
    written = study.recipe.model.written
    measures = dict(written.measure)
    if output.name not in measures or written.by_key.keys() - _PLAIN_SECTIONS:
        return None
    if written.sheets or study.recipe.model.choice_names:  # a field may hold anything, and a choice follows the goal
        return None
    meanings = _meanings(study)
    found: set[tree.Expression] = set()
    pending: list[Any] = [measures[output.name]]
    while pending:
        if not isinstance(rule := pending.pop(), tree.Expression):  # a profile
            return None
        if rule not in found:
            found.add(rule)
            pending += [meaning for name in rule.names for meaning in meanings.get(name.partition(".")[0], [])]
    return found


def _meanings(study: Study) -> dict[str, list[Any]]:
    meanings = {
        lower(name): [value for value in column.values if value is not None]
        for name, column in study.grid.columns.items()
        if name != LABEL and not isinstance(column.values, Constants)
    }
    for section in study.recipe.model.written.by_key.values():
        for name, expression in section:
            meanings.setdefault(lower(name), []).append(expression)
    return meanings
