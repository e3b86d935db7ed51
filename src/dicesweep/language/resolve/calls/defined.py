"""Resolves calls of what `define` holds: the study's own functions and lookup tables."""

from dataclasses import replace
from itertools import takewhile

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import keyword
from dicesweep.common.writing import counted
from dicesweep.language import faults, terms, tree
from dicesweep.language.resolve.definitions import OTHERWISE, LookupRow, LookupTable, UserFunction
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.resolve.scope import TRUTHS, Known, NamedRoll
from dicesweep.language.values import ratios
from dicesweep.language.values.rows import NoRow
from dicesweep.language.values.shapes import Resolved
from dicesweep.language.values.words import looks_like_words


def _body(resolver: Resolver, name: str, body: tree.Expression, arguments: dict[str, Known]) -> Resolved:
    earlier = dict(takewhile(lambda item: item[0] != name, resolver.definitions.items()))
    inner = replace(
        resolver,
        expression=body,
        names=resolver.scope.axes | arguments,
        definitions=earlier,
        inside="a definition",
        depth=resolver.depth + 1,
        exact=False,
    )
    term, shape = inner.held(body.root)
    if shape.label and not shape.label.free_names() <= {known.key for known in resolver.scope.axes.values()}:
        shape = shape._replace(label=None)  # it is read from an argument, which ends with the call
    return Resolved(ratios.quoted(term, body), shape)


def function(resolver: Resolver, node: tree.Call, defined: UserFunction) -> Resolved:
    if len(node.arguments) != len(defined.parameters):
        usage = f"{node.function}({', '.join(defined.parameters)})"
        takes = counted(len(defined.parameters), "argument")
        raise resolver.error(f"{quote(node.function)} takes {takes}: {usage}.", node)
    scope, given = resolver.scope, [resolver.held(argument) for argument in node.arguments]
    arguments, bindings = {}, list[terms.Binding]()
    for parameter, (term, shape) in zip(defined.parameters, given, strict=True):
        key = scope.new_key(parameter)
        own, stands_for = ratios.named(key, ratios.quoted(term, resolver.expression))
        arguments[parameter] = Known(key, shape, stands_for)
        bindings += own
        for binding in own:
            scope.meanings[binding.name] = binding.term
            if shape.is_repeatable:
                scope.rolls[binding.name] = NamedRoll(parameter if binding.name == key else "", binding)
    body, shape = _body(resolver, node.function, defined.body, arguments)
    return Resolved(replace(ratios.bound(bindings, body), at=node.at) if bindings else body, shape)


def table(resolver: Resolver, node: tree.Call, defined: LookupTable) -> Resolved:
    if len(node.arguments) != 1:
        raise resolver.error(f"{quote(node.function)} is a table, so it takes one key: {node.function}(2d6).", node)
    whole, (argument,) = replace(resolver, exact=False), node.arguments
    given, refusal = whole.anything(argument), faults.no_row(node.function)
    if whole.is_word(given) or (defined.has_words and whole.has_word(given)):
        key, keys = whole.as_word(given, argument), [_codes(resolver, row) for row in defined.rows]
        before, _, after = refusal.partition("{}")
        if_none: str | NoRow = NoRow(before, after, resolver.scope.sheets.words.spellings)
    else:
        key, keys, if_none = whole.as_number(given, argument), [_numbers(defined, row) for row in defined.rows], refusal
    results = [_body(resolver, node.function, result, {}) for result in _results(resolver, defined)]

    def lookup(decider: tree.Node, options: ratios.Options) -> tree.Node:
        rows = tuple(terms.Row(low, high, option) for (low, high), option in zip(keys, options, strict=True))
        return terms.Lookup(decider, rows, if_none, at=node.at)

    return resolver.one_of(key, [(result, node) for result in results], lookup)


def _codes(resolver: Resolver, row: LookupRow) -> tuple[int, int]:
    if keyword(row.key) == OTHERWISE:
        return -limits.NUMBER, limits.NUMBER
    code = resolver.scope.sheets.words.code(row.key)
    return code, code


def _numbers(defined: LookupTable, row: LookupRow) -> tuple[int, int]:
    if row.numbers:
        return row.numbers
    if (truth := TRUTHS.get(keyword(row.key))) is not None:
        return truth, truth
    forms = "a number, a range such as 7..9, ..6 or 10.., or `otherwise`"
    problem = f"{quote(defined.heading)} is looked up by a number, but its key {quote(row.key)} is not {forms}."
    raise ConfigError(problem, row.result.line)


def _results(resolver: Resolver, defined: LookupTable) -> list[tree.Expression]:
    """YAML drops the quotes from `6: "Gold"`, so a table of bare words that name nothing is a table of words."""
    results = [row.result for row in defined.rows]
    named = {*resolver.scope.axes, *resolver.scope.unseen, *TRUTHS}
    bare = [result for result in results if not isinstance(result.root, tree.Word)]
    if all(looks_like_words(str(result)) and named.isdisjoint(result.names) for result in bare):
        return [tree.word(str(result), result.line) if result in bare else result for result in results]
    return results
