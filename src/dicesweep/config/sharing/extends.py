"""Builds a study that `extends` another."""

from collections.abc import Callable, Mapping

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, unknown
from dicesweep.common.text import keyword
from dicesweep.config.sharing.entries import name_in
from dicesweep.config.source.document import Entries, line_of, value_of
from dicesweep.models.kinds import Typed, scalar

_NOT_INHERITED = ("title", "notes", "plots", "expect")


def extended(name: str, studies: Mapping[str, Typed], trail: tuple[str, ...] = ()) -> Typed:
    """The study with all that it inherits, and no `extends`. `trail` has the studies that led to it."""
    study, trail = studies[name], (*trail, name)
    if not isinstance(study, dict) or (typed := value_of(study, "extends")) is None:
        return study
    line = line_of(typed)
    parent = next((other for other in studies if keyword(other) == keyword(scalar(typed))), None)
    if parent is None:
        raise ConfigError(unknown("study", scalar(typed), (other for other in studies if other != name)), line)
    if parent in trail:
        circle = " extends ".join((*trail[trail.index(parent) :], parent))
        raise ConfigError(f"these studies go in a circle: {circle}. Remove one `extends`.", line)
    if len(trail) > limits.CONFIG_DEPTH:
        raise ConfigError(f"studies extend each other past the limit of {limits.CONFIG_DEPTH} levels.", line)
    if not isinstance(base := extended(parent, studies, trail), dict):
        raise ConfigError(f"the study {parent} has no keys to start from.", line)
    inherited = {key: value for key, value in base.items() if keyword(key) not in _NOT_INHERITED}
    own = {key: _over(value_of(inherited, keyword(key)), key, study[key]) for key in study if keyword(key) != "extends"}
    return _merged(inherited, own, keyword)


def _over(inherited: Typed | None, key: str, own: Typed) -> Typed:
    """Two mappings are merged, one level deep. Anything else is replaced whole."""
    if not (isinstance(inherited, dict) and isinstance(own, dict)):
        return own
    return _merged(inherited, own, name_in if keyword(key) == "define" else keyword)


def _merged(inherited: Mapping[str, Typed], own: Mapping[str, Typed], name_of: Callable[[str], str]) -> Entries:
    """Each own entry stands in the place of the inherited one of its name, or else at the end."""
    merged = Entries()
    merged.line = line_of(own)
    replacing = {name_of(key): key for key in own}
    for key in inherited:
        key = replacing.get(name_of(key), key)
        merged[key] = own[key] if key in own else inherited[key]
    merged.update(own)
    return merged
