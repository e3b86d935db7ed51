"""The names that a round's lines set. Each time that one is set, it gets a new key, so no key ever changes its value.

Where two ways through the lines meet, a name that differs between them gets yet another key, which holds the value
from the way that was taken. A compiler's textbook calls this static single assignment.
"""

from collections.abc import Mapping
from dataclasses import replace

from dicesweep.common.errors import ConfigError, quote
from dicesweep.language import tree
from dicesweep.language.resolve.expressions import resolver_of
from dicesweep.language.resolve.scope import Known, Scope
from dicesweep.language.statements import Role
from dicesweep.language.values import ratios
from dicesweep.language.values.shapes import FIXED, Resolved

Names = Mapping[str, Known]


def roll_settings_when_read(scope: Scope) -> None:
    """Make each mention of an axis or a constant roll its dice anew, as lines do. In `let`, all share one roll."""
    scope.axes = dict(scope.axes)
    for name, known in scope.axes.items():
        term = known.stands_for or tree.Name(known.key)
        if rolls := scope.made_from(term, but_for=set()):
            afresh = ratios.bound([roll.binding for roll in rolls], term)
            scope.axes[name] = known._replace(stands_for=afresh, is_rolled_when_read=True)
    scope.names |= scope.axes
    scope.rolls = {}


def set_name(
    scope: Scope, name: str, value: Resolved, source: tree.Expression, guard: tree.Node | None, role: Role | None
) -> Known:
    """Work a value out where the guard holds. Gives what the name then stands for.

    It has no `role` if no line sets it, and a sample game then leaves it out.
    """
    key, shape = scope.new_key(name), value.shape
    bindings, stands_for = ratios.named(key, value.term)
    naming = role and scope.naming(name, shape, stands_for)._replace(role=role, is_reached=guard or tree.Number(1))
    for binding in bindings:
        about = (name, naming) if binding.name == key else ()
        scope.add_guarded_entry(binding.name, replace(source, root=binding.term), guard, *about)
    # The keys that lines make hold a #. Any other name that is no axis belongs to the state.
    if shape.label and not all("#" in used for used in shape.label.free_names() - scope.axes.keys()):
        shape = shape._replace(label=None)  # it would be read from the state, which may have changed by then
    return Known(key, shape, value.term if isinstance(value.term, tree.Number) else stands_for)


def where_ways_meet(
    scope: Scope, taken: tree.Node, yes: Names, no: Names, source: tree.Expression, guard: tree.Node | None
) -> dict[str, Known]:
    """The names after two ways meet: those of `yes` where the test `taken` holds, and else those of `no`.

    A name that either way lacks cannot be read from here on.
    """
    names = {name: known for name, known in yes.items() if no.get(name) is known}
    differing = [name for name in {**yes, **no} if name not in names]
    for name in differing:
        if name not in yes or name not in no:
            scope.unseen[name] = (
                f"{quote(name)} is not set on every way to here: an `if`, a loop or a `stop` can skip the line that "
                f"sets it. Set it above them too, as in `{name} = 0`."
            )
            continue
        ways = [(Resolved(k.stands_for or tree.Name(k.key), k.shape), source.root) for k in (yes[name], no[name])]
        try:
            either = resolver_of(source, scope).one_of(
                Resolved(taken, FIXED),
                ways,
                lambda test, both: tree.Conditional(test, *both),
            )
        except ConfigError:
            scope.unseen[name] = (
                f"{quote(name)} is a different kind of thing on different ways to here, such as a number on one and a "
                "member or a word on another. Give each a name of its own."
            )
        else:
            names[name] = set_name(scope, name, either, source, guard, None)
    return names
