"""Gives each name and call its meaning, and refuses what has none. Syntax trees go in, and `terms` come out.

Start at `expressions`, which walks one expression. `scope` holds what a study has named so far, and `resolver` where
one part of an expression stands. `calls` deals with functions, and `sources` with what a `for` goes through.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from dicesweep.common.errors import ConfigError
from dicesweep.common.text import lower
from dicesweep.language import tree
from dicesweep.language.resolve.expressions import resolve
from dicesweep.language.resolve.scope import Known, Scope, symbols_in
from dicesweep.language.values.rows import FieldOfRow, Sheets
from dicesweep.language.values.shapes import FIXED, Resolved, Shape
from dicesweep.language.values.sheet import Sheet


@lru_cache(maxsize=4096)
def standalone(expression: tree.Expression) -> tree.Expression:
    """An expression that may use no names, resolved."""
    scope = Scope(symbols=symbols_in([expression]))
    resolved, _ = resolve(expression, scope)
    scope.raise_errors()
    return resolved


def resolve_row_test(test: tree.Expression, sheet: Sheet) -> tuple[tree.Expression, str]:
    """A test on a sheet's columns, which it calls by their bare names; and the name that holds the row's place."""
    scope = Scope(sheets=Sheets([sheet]))
    row = Resolved(tree.Name(key := scope.new_key("row")), Shape(rows=scope.sheets.rows_of(sheet)))
    scope.names = {column: Known(column, FIXED, FieldOfRow(row, column)) for column in sheet.columns}
    resolved, shape = resolve(replace(test, root=tree.Logic("and", (test.root,))), scope)
    scope.raise_errors()
    if shape.rolled:
        raise ConfigError('`where` rolls no dice. Compare dice with a word, as in damage != "d6".', test.line)
    return resolved, key


def shape_of(expression: tree.Expression, entries: Sequence[tree.Entry] = ()) -> Shape:
    """What an expression gives, after these entries. Any name that they do not set is taken for a fixed number."""
    expressions = [*(entry for _, entry in entries), expression]
    scope = Scope(symbols=symbols_in(expressions))
    for name in frozenset().union(*(entry.names for entry in expressions)) - scope.symbols:
        scope.declare(name)
    for name, entry in entries:
        scope.add(lower(name), *resolve(entry, scope, as_number=False))
    return resolve(expression, scope, as_number=False)[1]
