"""Gives each name and call its meaning, and refuses what has none. Syntax trees go in, and `terms` come out.

Start at `expressions`, which walks one expression. `scope` holds what a study has named so far, and `resolver` where
one part of an expression stands. `calls` deals with functions.
"""

from collections.abc import Sequence
from functools import lru_cache

from dicesweep.common.text import lower
from dicesweep.language import tree
from dicesweep.language.resolve.expressions import resolve
from dicesweep.language.resolve.scope import Scope, symbols_in
from dicesweep.language.values.shapes import Shape


@lru_cache(maxsize=4096)
def standalone(expression: tree.Expression) -> tree.Expression:
    """An expression that may use no names, resolved."""
    scope = Scope(symbols=symbols_in([expression]))
    resolved, _ = resolve(expression, scope)
    scope.raise_errors()
    return resolved


def shape_of(expression: tree.Expression, entries: Sequence[tree.Entry] = ()) -> Shape:
    """What an expression gives, after these entries. Any name that they do not set is taken for a fixed number."""
    expressions = [*(entry for _, entry in entries), expression]
    scope = Scope(symbols=symbols_in(expressions))
    for name in frozenset().union(*(entry.names for entry in expressions)) - scope.symbols:
        scope.declare(name)
    for name, entry in entries:
        scope.add(lower(name), *resolve(entry, scope, as_number=False))
    return resolve(expression, scope, as_number=False)[1]
