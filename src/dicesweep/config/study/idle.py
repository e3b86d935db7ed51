"""Settings and outputs that make no difference in a study."""

from dicesweep.common.text import lower
from dicesweep.config.grid.grid import LABEL, Block
from dicesweep.config.study.study import Study
from dicesweep.language.rules.roll_reader import DICE_AXIS


def is_met(need: str, study: Study) -> bool:
    """Whether some cell, or the baseline, moves the parameter that is needed away from its default."""
    if not (parameter := study.recipe.model.parameter(need)):
        return True
    blocks = [*study.grid.blocks, Block(study.recipe.baseline)]
    return any(value != parameter.default_value for block in blocks for value in block.settings.get(need, ())[:2])


def idle_axes(study: Study) -> tuple[str, ...]:
    """A remark on each axis that varies to no effect, which is most likely a slip."""
    model = study.recipe.model
    varying = [name for name in study.grid.varying if name != LABEL]
    if model.is_built_in():
        idle = [(p.name, f"`{p.needs}` is set") for p in model.parameters if not is_met(p.needs, study)]
    else:
        used = _names_used(study)
        idle = [(name, "a rule uses it") for name in varying if lower(name) not in used]
    return tuple(f"In {study.name}, `{name}` changes nothing until {fix}." for name, fix in idle if name in varying)


def _names_used(study: Study) -> set[str]:
    written = study.recipe.model.written
    rules = [*written.expressions, *filter(None, [study.where]), *study.formulas]
    for values in (values for block in study.grid.blocks for values in block.settings.values()):
        rules += values if isinstance(values, tuple) else ()
    used = {name for rule in rules for name in rule.names}
    return used | (set() if written.measure else {DICE_AXIS})
