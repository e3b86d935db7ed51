"""Finds the resolved rules in which a name is rolled at another moment than its author is likely to think."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from dicesweep.common.errors import Doubt
from dicesweep.common.text import lower
from dicesweep.language import terms, tree
from dicesweep.language.resolve.scope import NamedRoll, RepeatCall, Scope

_MOST_COMPARED = 20  # repeats behind one result


def in_a_roll(scope: Scope, results: Sequence[tree.Expression]) -> list[Doubt]:
    """For the entries of a scope, and the results that are worked out from them."""
    return [*_axes_seen_by_choices(scope, results), *_repeats_rolled_apart(scope, results)]


def _axes_seen_by_choices(scope: Scope, results: Sequence[tree.Expression]) -> Iterator[Doubt]:
    """An axis's dice are rolled before all else, so a choice sees them even if the rule first uses them below it."""
    unused = {known.key: name for name, known in scope.axes.items() if known.shape.rolled}
    choice = ""
    for expression in [*(entry.value for entry in scope.entries if entry.key not in unused), *results]:
        for key in sorted(expression.names & unused.keys()):
            name = unused.pop(key)
            if choice:
                yield Doubt(
                    f"the choice `{choice}` sees how the dice of `{name}` fell, as an axis is rolled before all else. "
                    f"Write `repeat(1, {name})` to roll them after the choice, or put `seen_{name.replace('.', '_')}: "
                    f"{name}` above the choice to keep this meaning.",
                    expression.line,
                )
        if isinstance(expression.root, terms.Choose):
            choice = choice or expression.root.entry


def state_rolled_again(scope: Scope) -> Iterator[Doubt]:
    """Within `start`, an earlier entry is still a roll. Only from the first round on is it state."""
    state = {entry.key for entry in scope.entries}
    for repeat in scope.repeats.values():
        for roll in repeat.afresh:
            if roll.binding.name in state & repeat.named:
                shared = ", ".join([*repeat.shared, roll.name])
                yield Doubt(
                    f"`{repeat.text}` rolls `{roll.name}` afresh, as it is not yet state within `start`. Write "
                    f"`repeat({repeat.count}, {repeat.body}, same({shared}))` to use its value, or write its dice in "
                    "the repeat to keep this meaning.",
                    repeat.line,
                )


def _repeats_rolled_apart(scope: Scope, results: Sequence[tree.Expression]) -> Iterator[Doubt]:
    """Two repeats that ask different things of one name, as many times each, look like two views of the same rolls."""
    behind: dict[str, set[int]] = {}  # for each entry, the ids of the repeats that it depends on
    judged: set[tuple[RepeatCall, RepeatCall]] = set()
    for key, expression in [
        *((entry.key, entry.value) for entry in scope.entries),
        *(("", result) for result in results),
    ]:
        behind[key] = _outermost_repeats(expression.root, behind)
        repeats = [repeat for term, repeat in scope.repeats.items() if term in behind[key]]
        for first, second in combinations(repeats[:_MOST_COMPARED], 2):
            if (first, second) not in judged and (roll := _asked_by_both(first, second, scope)):
                yield Doubt(_rolled_apart(first, second, roll), expression.line)
            judged.add((first, second))


def _outermost_repeats(term: tree.Node, behind: dict[str, set[int]]) -> set[int]:
    if isinstance(term, terms.Repeat):
        return {id(term)}
    if isinstance(term, tree.Name):
        return behind.get(term.name, set())
    return {repeat for part in term.children() for repeat in _outermost_repeats(part, behind)}


def _asked_by_both(first: RepeatCall, second: RepeatCall, scope: Scope) -> NamedRoll | None:
    """A roll that both make afresh, and that one of them names. To repeat a bare axis is just to roll its dice."""
    bodies = {lower(first.body), lower(second.body)}
    if first.term.count != second.term.count or len(bodies) == 1 or bodies & scope.axes.keys():
        return None
    named = first.named | second.named
    return next((roll for roll in first.afresh if roll in second.afresh and roll.binding.name in named), None)


def _rolled_apart(first: RepeatCall, second: RepeatCall, roll: NamedRoll) -> str:
    name, written = roll.name, roll.binding.term
    dice = written.source if isinstance(written, terms.Quoted) and len(written.source.names) == 0 else "..."
    return (
        f"`{first.text}` and `{second.text}` each roll `{name}` afresh, so they are about different rolls. For the "
        f"same ones, name each under `let`, as in `{name}_1: {dice}` and `{name}_2: {dice}`, and ask both things of "
        "those. To keep this meaning, give the second repeat dice of another name."
    )
