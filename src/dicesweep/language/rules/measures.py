"""What a user's own model gives: its measures, with or without `given`, its outcomes, and pairs of those."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError, quote, unknown
from dicesweep.common.text import lower
from dicesweep.language import terms, tree
from dicesweep.language.resolve.definitions import OTHERWISE
from dicesweep.language.resolve.expressions import resolve
from dicesweep.language.resolve.scope import Scope
from dicesweep.language.rules.outputs import Output, in_words
from dicesweep.language.rules.rulebook import name_roll, note_as_not_named_yet
from dicesweep.language.rules.written import Pair
from dicesweep.language.statements import Let
from dicesweep.language.tree import reference

MEASURE_HELP = (
    "Names the results. One whose form is yes or no is a chance; any other is a mean and a variable. End one with "
    "`given` and a test to take it over just those trials."
)
OUTCOMES_HELP = (
    "Names bands of results, each with a test or `otherwise`. The first that holds wins, and each gives a chance. "
    "They may use the measures."
)
JOINT_HELP = (
    "Name → two measures or outcomes, as in `result: [successes, advantages]`. The table `joint` gives the chance of "
    "each pair of their values."
)
_BASE = 2 * limits.JOINT_VALUE + 1
_FITS_NONE = "a roll can fit none of the outcomes. Widen a test, or end them with `other: otherwise`."


class Measure(NamedTuple):
    """An output, and the plain numbers, or columns, from which it is worked out. Most have just one.

    `x given c` has three: x where c holds and else 0, whether c holds with an x of 0, and whether c holds. They give
    each value's chance with no subtraction, so a rare condition costs no precision.
    """

    output: Output
    columns: dict[str, tree.Expression]  # the first is keyed by the output's name


def columns_of_all(measures: Sequence[Measure]) -> dict[str, tree.Expression]:
    return {key: column for measure in measures for key, column in measure.columns.items()}


def read_measures(
    scope: Scope, measures: Sequence[tree.Entry], outcomes: Sequence[tree.Entry], pairs: Sequence[Pair]
) -> list[Measure]:
    found = []
    note_as_not_named_yet(scope, measures)
    for name, expression in measures:
        if isinstance(expression.root, tree.Given):
            found.append(_conditional(scope, name, expression, expression.root))
            continue
        key, shape, *_ = name_roll(scope, name, expression, as_number=True)
        output = Output(name, "chance" if shape.yes_no else "number", in_words(name))
        found.append(Measure(output, {name: reference(key, expression)}))
    if outcomes:
        band = _band(scope, outcomes)
        for place, (name, expression) in enumerate(outcomes):
            output = Output(name, "chance", in_words(name), one_of="outcomes")
            found.append(Measure(output, {name: replace(expression, root=_equals(band, place))}))
    by_name = {lower(measure.output.name): measure for measure in found}
    return [*found, *(_packed(pair, *(_member(pair, member, by_name) for member in pair.members)) for pair in pairs)]


def _equals(term: tree.Node, number: int) -> tree.Node:
    return tree.Comparison(term, (tree.Operation("==", tree.Number(number)),))


def _entry(scope: Scope, what: str, expression: tree.Expression, term: tree.Node) -> tree.Name:
    name = tree.Name(scope.new_key(what))
    scope.entries.append(Let(name.name, replace(expression, root=term), what))
    return name


def _conditional(scope: Scope, name: str, expression: tree.Expression, given: tree.Given) -> Measure:
    value, shape = resolve(replace(expression, root=given.value), scope)
    condition, _ = resolve(replace(expression, root=given.condition), scope)
    holds = _entry(scope, "given", expression, tree.Logic("and", (condition.root,)))
    if_so = _entry(scope, name, expression, tree.Conditional(holds, _total(value.root), tree.Number(0)))
    if lower(name) not in scope.names:
        scope.unseen[lower(name)] = (
            f"{quote(name)} ends in `given`, so some trials lack it, and nothing else can use it."
        )
    output = Output(name, "chance" if shape.yes_no else "number", in_words(name), conditional=True)
    is_zero = tree.Logic("and", (holds, _equals(if_so, 0)))
    columns = {name: if_so, f"{name} is 0": is_zero, f"{name} counts": holds}  # no output's name holds a space
    return Measure(output, {key: replace(expression, root=term) for key, term in columns.items()})


def _total(term: tree.Node) -> tree.Node:
    """Adding 0 makes a pool a plain number."""
    return tree.Arithmetic(term, (tree.Operation("+", tree.Number(0)),), at=term.at)


def _band(scope: Scope, outcomes: Sequence[tree.Entry]) -> tree.Name:
    """An entry that holds the place of the first outcome to fit."""
    last = outcomes[-1][1]
    if len(outcomes) > limits.NAMED_OUTCOMES:
        raise ConfigError(f"{len(outcomes):,} outcomes are past the limit of {limits.NAMED_OUTCOMES}.", last.line)
    for name, _ in outcomes:
        scope.unseen.setdefault(
            lower(name),
            f"an outcome cannot use another. The first that holds wins, so there is no need to rule out {quote(name)}.",
        )
    tests: list[tree.Node] = []
    for name, expression in outcomes:
        if expression.root == tree.Name(OTHERWISE) and OTHERWISE not in scope.names:
            if expression is not last:
                scope.errors.append(
                    ConfigError(f"{quote(name)} takes all that is left, so it must come last.", expression.line)
                )
            tests.append(tree.Number(1))
        else:
            tests.append(terms.Quoted(resolve(expression, scope)[0].root, expression))
    first: tree.Node = tree.Number(len(tests))
    for place, test in reversed(list(enumerate(tests))):
        first = tree.Conditional(test, tree.Number(place), first)
    place_name = _entry(scope, "outcome", last, first)
    return _entry(
        scope, "outcome", last, terms.Lookup(place_name, (terms.Row(0, len(tests) - 1, place_name),), _FITS_NONE)
    )


def packed(first: Array, second: Array) -> Array:
    """Each pair of values as one number."""
    return first * _BASE + second


def unpacked(values: Array) -> tuple[Array, Array]:
    """The first and the second value of each pair that is packed into these numbers."""
    first, rest = divmod(values + limits.JOINT_VALUE, _BASE)
    return first, rest - limits.JOINT_VALUE


def _member(pair: Pair, written: tree.Expression, measures: Mapping[str, Measure]) -> Measure:
    name = written.root.name if isinstance(written.root, tree.Name) else ""
    if name not in measures:
        known = [measure.output.name for measure in measures.values()]
        problem = unknown("measure", str(written), known) if name else f"{quote(str(written))} is not just a name."
        raise ConfigError(f"joint: {problem} Give each of the two a name under `measure`.", written.line)
    if measures[name].output.conditional:
        raise ConfigError(
            f"{quote(str(written))} ends in `given`, so some trials lack it, and it cannot be part of "
            f"{quote(pair.heading)}. Use a measure that every trial has, such as `x if test else 0`.",
            written.line,
        )
    return measures[name]


def _packed(pair: Pair, first: Measure, second: Measure) -> Measure:
    """Both values in one whole number, so that the solver, the simulation and the check treat it as any measure."""
    high, low = (_within_the_limit(measure) for measure in (first, second))
    shifted = tree.Arithmetic(high, (tree.Operation("*", tree.Number(_BASE)),))
    term = tree.Arithmetic(shifted, (tree.Operation("+", low),))
    output = Output(pair.heading, "joint", in_words(pair.heading), members=(first.output, second.output))
    return Measure(output, {pair.heading: replace(pair.members[0], root=term)})


def _within_the_limit(measure: Measure) -> tree.Node:
    column = measure.columns[measure.output.name]
    problem = (
        f"{quote(measure.output.name)} can pass ±{limits.JOINT_VALUE:,}, which is the limit under `joint`. Count it in "
        "larger units, or cap it with min or max."
    )
    row = terms.Row(-limits.JOINT_VALUE, limits.JOINT_VALUE, column.root)
    return terms.Quoted(terms.Lookup(column.root, (row,), terms.Refusal(problem)), column)
