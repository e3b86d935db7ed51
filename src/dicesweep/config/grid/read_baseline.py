"""Reads a study's baseline: values, an axis's labels, or the label of one grid."""

from collections.abc import Sequence
from dataclasses import replace

from dicesweep.common.errors import ConfigError, unknown
from dicesweep.common.text import keyword, lower
from dicesweep.config.grid.axes import kind_of_axis
from dicesweep.config.grid.grid import LABEL, Axis, Block, as_shown
from dicesweep.config.grid.own_values import OwnValue
from dicesweep.config.grid.profile import Profile
from dicesweep.config.grid.read_profiles import fields_in
from dicesweep.config.problems import Problems
from dicesweep.config.source.document import line_of
from dicesweep.language import tree
from dicesweep.language.resolve.scope import TRUTHS
from dicesweep.models.base import Model
from dicesweep.models.kinds import Kind, Typed, scalar

_NO_PROFILE = Axis((Profile({}, {}),), (None,))


def read_baseline(
    typed: Typed,
    model: type[Model],
    blocks: Sequence[Block],
    constants: Sequence[str],
    own: OwnValue,
    problems: Problems,
) -> tuple[dict[str, Axis], str]:
    """One value for each parameter that the baseline sets, and the label if that is all that was given."""
    in_grid = list(dict.fromkeys(name for block in blocks for name in block.axes))
    fields = [setting for block in blocks for setting in block.settings if "#" not in setting]
    constants = [name for name in constants if keyword(name) not in map(keyword, in_grid)]
    entries = problems.entries(typed, "parameter", [*(p.name for p in model.parameters), *in_grid, *fields, *constants])
    baseline: dict[str, Axis] = {}
    for name, value in entries.items():
        with problems.at(value, key=f"baseline: {name}"):
            if name == LABEL:
                baseline = _labelled_grid(scalar(value), model, blocks, in_grid) | baseline
            elif name in constants:
                if model.is_built_in():
                    raise ConfigError("a built-in game sees no constants, so this would change nothing.")
                _refuse_own_name(name, constant := own.read_constant(value), model)
                baseline[name] = Axis((constant,), (own.show(constant),), line=line_of(value))
            else:
                baseline[name] = replace(_baseline_value(name, value, model, blocks, own), line=line_of(value))
    return baseline, str(entries[LABEL]) if list(entries) == [LABEL] else ""


def _baseline_value(name: str, typed: Typed, model: type[Model], blocks: Sequence[Block], own: OwnValue) -> Axis:
    axes = [axis for block in blocks if (axis := block.axes.get(name)) and (axis.labelled or axis.holds_profiles)]
    labels = {str(label): axis.only([place]) for axis in axes for place, label in enumerate(axis.shown)}
    kind = kind_of_axis(name, model, own.names)
    if isinstance(typed, str):
        if label := labels.get(typed) or next((v for k, v in labels.items() if keyword(k) == keyword(typed)), None):
            return label
        takes_any_word = not any(axis.has_own_labels or axis.holds_profiles for axis in axes)
        if not takes_any_word and typed.replace(" ", "_").isidentifier() and not _reads_as_value(typed, kind):
            raise ConfigError(unknown("label", typed, labels))
    if any(axis.holds_profiles for axis in axes):
        raise ConfigError(unknown("label", scalar(typed), labels))
    value = kind.read(typed)
    if isinstance(value, tree.Expression):
        _refuse_own_name(name, value, model)
    return Axis((value,), (kind.show(value),))


def _refuse_own_name(name: str, value: tree.Expression, model: type[Model]) -> None:
    used = value.root.free_names() | {f"{owner}.{field}" for owner, field in fields_in([value])}
    if lower(name) not in used - TRUTHS.keys():
        return
    problem = f"a baseline replaces {name}, so it cannot be worked out from {name} itself. Give it a fixed value."
    if not model.is_built_in():
        problem += (
            f" To compare each cell with its neighbour, add the axis `change: 0`, write ({name} + change) in the "
            "rules, and set `baseline: {change: -1}`."
        )
    raise ConfigError(problem)


def _reads_as_value(text: str, kind: Kind) -> bool:
    try:
        value = kind.read(text)
    except ConfigError:
        return False
    return not (isinstance(value, tree.Expression) and isinstance(value.root, tree.Name | tree.Word))


def _labelled_grid(label: str, model: type[Model], blocks: Sequence[Block], in_grid: list[str]) -> dict[str, Axis]:
    """The settings that make the grid with this label what it is."""
    labelled = {str(text): block for block in blocks if LABEL in block.axes for text in block.axes[LABEL].shown}
    if label not in labelled:
        raise ConfigError(unknown("label", label, labelled))
    axes = {name: as_shown(labelled[label], name, model)[1] for name in in_grid if name != LABEL}
    if model.is_built_in():  # a grid with no profile has the defaults, whatever the others' profiles set
        axes |= {name: _NO_PROFILE for name in axes if name not in labelled[label].axes and not model.parameter(name)}
    return {name: axis for name, axis in axes.items() if len(axis) == 1 and axis.values[0] is not None}
