"""A study's settings in plain words, with the defaults that are in use."""

from typing import Any, NamedTuple

from dicesweep.config.grid.grid import Axis, Block
from dicesweep.config.grid.profile import Profile
from dicesweep.config.study.idle import is_met
from dicesweep.config.study.study import Study
from dicesweep.config.words import Words, as_heading
from dicesweep.language import tree
from dicesweep.models.kinds import Compound

_MOST_LISTED = 16
_SHORT_VALUE = 14  # characters


class ShownSetting(NamedTuple):
    title: str
    lines: list[str]
    is_default: bool = False


def settings(study: Study) -> list[ShownSetting]:
    words, model = Words(study), study.recipe.model
    found = [
        ShownSetting(as_heading(words.title(name) or "cases"), _values(words, name, column))
        for name, column in study.grid.columns.items()
    ]
    if study.where:
        found.append(ShownSetting("Only where", [str(study.where)]))
    left_out = {*study.grid.columns, *study.grid.set_by_profiles, *_unused(study)}
    for parameter in model.parameters:
        if parameter.name in left_out:
            continue
        source = model.parameter(parameter.follows.parameter) if parameter.follows else None
        if source and parameter.follows and source.name in study.grid.columns:
            values = [parameter.follows.words.replace(f"`{source.name}`", f"the same as the {source.title}")]
        else:
            values = _values(words, parameter.name, Axis((parameter.default_value,), (parameter.default_shown,)))
        found.append(ShownSetting(as_heading(parameter.title), values, is_default=True))
    if study.recipe.baseline:
        found.append(ShownSetting("Baseline", [words.baseline()]))
    return found


def _unused(study: Study) -> set[str]:
    """The parameters that change nothing in any of the study's grids, nor in its baseline."""
    recipe = study.recipe
    wanted = [output.name for output in recipe.outputs]
    blocks = [*study.grid.blocks, Block(recipe.baseline)]
    unmet = {parameter.name for parameter in recipe.model.parameters if not is_met(parameter.needs, study)}
    return unmet | set.intersection(*(recipe.model.unused(block.settings, wanted) for block in blocks))


def _values(words: Words, name: str, axis: Axis) -> list[str]:
    """Short values share a line, and any others get one each."""
    if isinstance(axis.shown, range) and len(axis) > 3:
        steps = f" in steps of {axis.shown.step:,}" if axis.shown.step > 1 else ""
        return [f"{axis.shown[0]:,} to {axis.shown[-1]:,}{steps}".replace("-", "−")]
    some = axis.only(range(min(len(axis), _MOST_LISTED)))
    texts = [
        str(shown) if isinstance(value, Profile) else _explained(words.tick(name, shown, {}), value, axis.labelled)
        for shown, value in zip(some.shown, some.values, strict=True)
    ]
    more = [f"and {len(axis) - len(some):,} more"] if len(axis) > len(some) else []
    return ["; ".join(texts + more)] if max(map(len, texts)) <= _SHORT_VALUE else texts + more


def _explained(text: str, value: Any, labelled: bool) -> str:
    """A label or preset, with what it stands for."""
    if isinstance(value, Compound):
        return f"{text} ({value.spelled_out()})"
    if isinstance(value, tree.Expression) and isinstance(value.root, tree.Word):
        return text
    meaning = f"from margins {', '.join(map(str, value))}" if isinstance(value, tuple) else str(value)
    if not labelled:
        return meaning if isinstance(value, tuple) else text
    return text if meaning == text or value is None else f"{text} ({meaning})"
