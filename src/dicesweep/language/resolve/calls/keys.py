"""Finds the row of a sheet that has some keys, as in `classes("Rogue", level + 1)`."""

import math
from dataclasses import replace
from difflib import get_close_matches
from fractions import Fraction
from typing import NamedTuple

from dicesweep.common.errors import quote
from dicesweep.common.text import lower
from dicesweep.common.writing import counted
from dicesweep.language import terms, tree
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.values import ratios
from dicesweep.language.values.rows import KEY, KeyIndex, NoRow, lookup_rows
from dicesweep.language.values.shapes import Resolved, Shape
from dicesweep.language.values.sheet import Sheet

_MOST_OFFERED = 20_000  # a misspelt key is compared with no more rows than this


class _Key(NamedTuple):
    column: str
    term: tree.Node  # a whole number: a word's code, or a number times the denominator of `naming`
    shape: Shape
    rows: dict[int, list[int]]  # for each value that the term can take, the rows that have it
    naming: NoRow

    def named(self, value: int) -> str:
        return f"{self.column} {self.naming.shown(value)}".strip()


def row_of(resolver: Resolver, call: tree.Call, sheet: Sheet) -> Resolved:
    if len(call.arguments) != len(sheet.key):
        usage = f"{sheet.name}({', '.join(column or 'label' for column in sheet.key)})"
        raise resolver.error(f"a row of {sheet.name} is found by {counted(len(sheet.key), 'key')}: {usage}.", call)
    whole = replace(resolver, exact=False)
    keys = [_key(whole, sheet, column, node) for column, node in zip(sheet.key, call.arguments, strict=True)]
    rows = frozenset.intersection(*(frozenset(row for rows in key.rows.values() for row in rows) for key in keys))
    resolver.scope.cells_read.as_words[KEY] |= rows
    shape = Shape(rolled=any(key.shape.rolled for key in keys), rows=rows)
    return Resolved(replace(_found(sheet, keys, rows), at=call.at), shape)


def _key(resolver: Resolver, sheet: Sheet, column: str, node: tree.Node) -> _Key:
    sheets = resolver.scope.sheets
    if isinstance(node, tree.Name) and node.name not in resolver.names and node.name in map(lower, sheet.labels):
        typed = resolver.expression.text_of(node)
        raise resolver.error(f'a word needs quotation marks here: {sheet.name}("{typed}").', node)
    given = resolver.anything(node)
    if given.shape.unknown:
        return _Key(column, given.term, given.shape, {0: list(sheets.rows_of(sheet))}, NoRow(""))
    if resolver.is_word(given) or (resolver.has_word(given) and _has_text(sheet, column)):
        term, shape = resolver.as_word(given, node)
        index, naming = sheets.key_index(sheet, column, as_words=True), NoRow("", words=sheets.words.spellings)
        rows = _reached(resolver, term, index, 1)
        if isinstance(node, tree.Word) and not rows:
            texts = [sheet.text(column, row) for row in range(len(sheet.labels))]
            for nearest in get_close_matches(node.text, texts[:_MOST_OFFERED], n=1):
                naming = replace(naming, after=f". Did you mean {quote(nearest)}?")
        return _Key(column, term, shape, rows, naming)
    if sheet.holds_words(column):
        example = f'{sheet.name}("{sheet.text(column, 0)}"{", ..." * (len(sheet.key) > 1)})'
        problem = f"the key {quote(column)} of {sheet.name} holds words, as in {example}, and this is a number."
        raise resolver.error(problem, node)
    number, shape = resolver.as_amount(given, node)
    ratio = ratios.of_term(number)
    if not isinstance(ratio.denominator, tree.Number):
        raise resolver.error("a key cannot be a fraction with a changing divisor. Round it with floor(...).", node)
    denominator = math.lcm(sheets.key_denominator(sheet, column), ratio.denominator.value)
    scaled = ratios.calculated(ratio, "*", ratios.of_fraction(Fraction(denominator)), resolver.scope.new_key, node.at)
    term = number if denominator == 1 and number is not ratio else ratios.floor(scaled)
    index = sheets.key_index(sheet, column, as_words=False)
    return _Key(column, term, shape, _reached(resolver, term, index, denominator), NoRow("", denominator=denominator))


def _has_text(sheet: Sheet, column: str) -> bool:
    """Whether some key is no number, so that a label or a cell is to be matched by its text."""
    return not all(value and isinstance(value.root, tree.Number | tree.Quantity) for value in sheet.values(column))


def _reached(resolver: Resolver, term: tree.Node, index: KeyIndex, denominator: int) -> dict[int, list[int]]:
    if (values := resolver.scope.possible_values(term)) is None:
        return {int(value * denominator): rows for value, rows in index.items()}
    return {value: rows for value in sorted(values) if (rows := index.get(Fraction(value, denominator)))}


def _found(sheet: Sheet, keys: list[_Key], rows: frozenset[int]) -> tree.Node:
    """The row's number. Keys that are known already need no lookup, and only a place in its refusal."""
    known = [key.named(key.term.value) for key in keys if isinstance(key.term, tree.Number)]
    varying = [key for key in keys if not isinstance(key.term, tree.Number)]
    no_row = f"{sheet.name} has no row for {', '.join(known)}"
    if not varying:
        ending = max((key.naming.after for key in keys), key=len)
        return tree.Number(min(rows)) if rows else terms.refused(terms.Refusal(no_row + ending))
    no_row += ", " * bool(known)
    values = [{row: value for value, some in key.rows.items() for row in some if row in rows} for key in varying]

    def lookup(key: _Key, results: dict[int, int]) -> terms.Lookup:
        naming = replace(key.naming, before=f"{no_row}{key.column} " if key.column else no_row)
        return terms.Lookup(key.term, lookup_rows(results), naming, at=key.term.at)

    if len(varying) == 1:
        return lookup(varying[0], {value: row for row, value in values[0].items()})
    # Several keys become one, as digits make a number: each is its place among the values that its column has.
    combined: tree.Node = tree.Number(0)
    of_rows = dict.fromkeys(rows, 0)
    for key, own in zip(varying, values, strict=True):
        places = {value: place for place, value in enumerate(key.rows)}
        combined = tree.operation(tree.operation(combined, "*", tree.Number(len(places))), "+", lookup(key, places))
        of_rows = {row: so_far * len(places) + places[own[row]] for row, so_far in of_rows.items()}
    naming = NoRow(no_row, together=[[key.named(value) for value in key.rows] for key in varying])
    return terms.Lookup(combined, lookup_rows({digits: row for row, digits in of_rows.items()}), naming)
