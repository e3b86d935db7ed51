"""Gives each name and call its meaning, and refuses what has none. Syntax trees go in, and `terms` come out.

`scope` holds what a study has named so far; `resolver` walks one expression; `calls` and `die_tests` deal with
functions.
"""

from functools import lru_cache

from dicesweep.language import tree
from dicesweep.language.resolve.resolver import resolve
from dicesweep.language.resolve.scope import Scope, symbols_in


@lru_cache(maxsize=4096)
def standalone(expression: tree.Expression) -> tree.Expression:
    """An expression that may use no names, resolved."""
    scope = Scope(symbols=symbols_in([expression]))
    resolved, _ = resolve(expression, scope)
    scope.raise_errors()
    return resolved
