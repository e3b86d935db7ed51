"""Compares two versions of a game, study by study."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.config.study.study import JOINT, Study
from dicesweep.language.rules.outputs import Output
from dicesweep.results.answers.verdicts import BROKEN
from dicesweep.results.changes.cells import CellMatch
from dicesweep.results.changes.distributions import DistributionChange, compare_distributions
from dicesweep.results.changes.expectations import ExpectationChange, compare_expectation, verdicts_of
from dicesweep.results.changes.finds import FindChange, compare_find
from dicesweep.results.changes.metrics import MetricChange, MetricComparison
from dicesweep.results.changes.stored import StudyTables


class Versions(NamedTuple):
    """A study as it is now, and its tables in each version. Both are None if it is known that nothing changed.

    A new study has no tables before. It needs none after, unless it has expectations.
    """

    study: Study
    before: StudyTables | None = None
    after: StudyTables | None = None


@dataclass(frozen=True)
class StudyChanges:
    study: Study
    match: CellMatch | None = None  # None if there was nothing to compare
    expectations: Sequence[ExpectationChange] = ()
    finds: Sequence[FindChange] = ()
    metrics: Sequence[MetricChange] = ()  # those that moved somewhere, in the study's order
    distributions: Sequence[DistributionChange] = ()  # likewise, where they moved under an unchanged mean
    # Names, by what they are: "axis", "metric", "find" or "expectation".
    added: Mapping[str, Sequence[str]] = field(default_factory=dict)
    removed: Mapping[str, Sequence[str]] = field(default_factory=dict)
    untested: Sequence[str] = ()  # the formulas and finds that were rewritten in a way that cannot be compared

    @property
    def has_moves(self) -> bool:
        return bool(self.metrics or self.distributions)


class Changes(NamedTuple):
    studies: list[StudyChanges]  # all those of the new version, in its order
    added: list[str]  # the names of those that are new
    removed: list[str]


def compare(versions: Iterable[Versions], old_names: Sequence[str]) -> Changes:
    """Compares each study of the new version with its namesake. `old_names` are those of the old version's studies."""
    studies = list(map(_compare_study, versions))
    names = [changes.study.name for changes in studies]
    return Changes(studies, _only_in(names, old_names), _only_in(old_names, names))


def _compare_study(versions: Versions) -> StudyChanges:
    study, before, after = versions
    if not after:
        return StudyChanges(study)
    if not before:
        verdicts = verdicts_of(after)
        broken = [one for one in study.expectations if verdicts[one.name].verdict == BROKEN]
        return StudyChanges(study, expectations=[ExpectationChange(one, "new", verdicts[one.name]) for one in broken])
    match = CellMatch(before, after)
    comparison = MetricComparison(study, match)
    distributions = compare_distributions(match, _unmoved_variables(comparison))
    places = {change.output.name: _flags(change.pairs, len(match)) for change in distributions}
    moves = [*((name, change.moved) for name, change in comparison.own.items()), *places.items()]
    distributions += compare_distributions(match, _unmoved_joints(study, match, moves))
    metrics = [*comparison.own.values(), *comparison.derived(places)]
    moved = np.any([np.zeros(len(match), bool), *(change.moved for change in metrics), *places.values()], axis=0)
    is_free_of_luck = match.is_exact or all(change.is_identical.all() for change in comparison.own.values())
    is_repeatable = is_free_of_luck and (match.keeps_order or bool(moved.any()))

    def is_rewritten(key: str, name: str) -> bool:
        """A formula has changed if a constant that it names has, too."""
        old, new = (side.typed.get("constants", {}) for side in (before, after))
        named = re.findall(r"\w+", str(typed := after.typed[key][name]).lower())
        pairs = [(old[one], new[one]) for one in new.keys() & old.keys() if one.lower() in named]
        pairs.append((before.typed.get(key, {}).get(name), typed))
        return any(_spelling(was) != _spelling(now) for was, now in pairs)

    expectations = (
        compare_expectation(one, match, has_cause=bool(moved.any()) or is_rewritten("expect", one.name))
        for one in study.expectations
    )
    old_finds = before.typed.get("find", {})
    finds = [find for find in study.finds if find.name in old_finds]
    untested = [find.name for find in finds if set(old_finds[find.name]["vary"]) != set(find.vary)]
    answers = [
        compare_find(find, match, moved, is_repeatable or (match.is_exact and is_rewritten("find", find.name)))
        for find in finds
        if find.name not in untested
    ]
    if not is_free_of_luck:
        untested += [find.name for find in finds if find.name not in untested and is_rewritten("find", find.name)]
        formulas = (name for name in after.typed.get("derive", {}) if name in before.metrics)
        untested += [name for name in formulas if is_rewritten("derive", name)]
    old_names, new_names = _names_in(before, match), _names_in(after, match)
    return StudyChanges(
        study,
        match,
        list(filter(None, expectations)),
        list(filter(None, answers)),
        [change for change in metrics if change.moved.any()],
        distributions,
        added={kind: _only_in(names, old_names[kind]) for kind, names in new_names.items()},
        removed={kind: _only_in(names, new_names[kind]) for kind, names in old_names.items()},
        untested=untested,
    )


def _unmoved_variables(comparison: MetricComparison) -> dict[Output, Array]:
    """Says where each variable's mean did not move. One that has no mean goes by all the cell's metrics."""
    own, match = comparison.own, comparison.match
    any_moved = np.any([np.zeros(len(match), bool), *(change.moved for change in own.values())], axis=0)
    return {
        output: ~(own[output.name].moved if output.name in own else any_moved)
        for output in comparison.study.recipe.variables
        if output.name in match.before.typed["outputs"]
    }


def _unmoved_joints(study: Study, match: CellMatch, moves: Sequence[tuple[str, Array]]) -> dict[Output, Array]:
    """Says where neither of a joint's two measures moved on its own. `moves` has where each result did, by name."""
    old, new = (side.typed.get(JOINT, {}) for side in (match.before, match.after))
    unmoved = {}
    for joint in (one for one in study.recipe.joints if JOINT in match.before.tables):
        if joint.name in match.before.typed["outputs"] and _spelling(old[joint.name]) == _spelling(new[joint.name]):
            own = (moved for name, moved in moves if any(name == member.name for member in joint.members))
            unmoved[joint] = ~np.any([np.zeros(len(match), bool), *own], axis=0)
    return unmoved


def _flags(places: Array, length: int) -> Array:
    flags = np.zeros(length, bool)
    flags[places] = True
    return flags


def _spelling(typed: object) -> str:
    """Gives a formula, or a mapping of them, without its case and spaces."""
    return "".join(str(typed).lower().split())


def _names_in(side: StudyTables, match: CellMatch) -> dict[str, list[str]]:
    return {
        "axis": [axis for axis in side.axes if axis in match.axes],
        "metric": side.metrics,
        "find": list(side.typed.get("find", ())),
        "expectation": list(verdicts_of(side)),
    }


def _only_in(names: Sequence[str], others: Sequence[str]) -> list[str]:
    return [name for name in names if name not in others]
