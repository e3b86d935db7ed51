"""What a user's own model gives: its measures, with or without `given`, and its outcomes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dicesweep import limits
from dicesweep.arrays import Array, segment_sums
from dicesweep.dice import terms, tree
from dicesweep.dice.resolve.resolver import resolve
from dicesweep.dice.resolve.scope import Scope
from dicesweep.errors import ConfigError, quote
from dicesweep.models.custom import in_words, reference
from dicesweep.models.declarations import Output
from dicesweep.models.listing import OTHERWISE
from dicesweep.models.rulebook import expect, name_roll
from dicesweep.models.stack import Stack
from dicesweep.text import lower

MEASURE_HELP = (
    "Names the results. One whose form is yes or no is a chance; any other is a mean and a variable. End one with "
    "`given` and a test to take it over just those trials."
)
OUTCOMES_HELP = (
    "Names bands of results, each with a test or `otherwise`. The first that holds wins, and each gives a chance. "
    "They may use the measures."
)
_FITS_NONE = "a roll can fit none of the outcomes. Widen a test, or end them with `other: otherwise`."


class Measured(NamedTuple):
    """Outputs, and the plain numbers from which they are worked out.

    `x given c` takes three numbers: x where c holds and else 0, whether c holds with an x of 0, and whether c holds.
    They give each value's chance with no subtraction, so a rare condition costs no precision.
    """

    outputs: list[Output]
    numbers: dict[str, tree.Expression]

    def needed_for(self, wanted: Sequence[str]) -> list[str]:
        """`wanted` may name other outputs too, which are passed through, here and below."""
        return [number for name in wanted for number in self.numbers_of(name)]

    def numbers_of(self, name: str) -> list[str]:
        return [name, _zero_of(name), condition_of(name)] if _zero_of(name) in self.numbers else [name]

    def solved(self, numbers: Mapping[str, Stack], wanted: Sequence[str]) -> dict[str, Stack]:
        return {
            name: _given(numbers[name], numbers[_zero_of(name)]) if _zero_of(name) in self.numbers else numbers[name]
            for name in wanted
        }

    def simulated(self, numbers: Mapping[str, Array]) -> dict[str, Array]:
        results = {}
        for output in self.outputs:
            values, zero = numbers[output.name], numbers.get(_zero_of(output.name))
            results[output.name] = values if zero is None else values[(values != 0) | (zero != 0)]
        return results


def _zero_of(name: str) -> str:
    return f"{name} is 0"


def condition_of(name: str) -> str:
    """The number that says whether the condition of a measure that ends in `given` holds."""
    return f"the condition of {name}"


def read_measures(scope: Scope, measures: Sequence[tree.Entry], outcomes: Sequence[tree.Entry]) -> Measured:
    measured = Measured([], {})
    expect(scope, measures)
    for name, expression in measures:
        if isinstance(expression.root, tree.Given):
            _read_conditional(scope, name, expression, expression.root, measured)
            continue
        key, shape = name_roll(scope, name, expression, as_number=True)
        measured.outputs.append(Output(name, "chance" if shape.yes_no else "number", in_words(name)))
        measured.numbers[name] = reference(key, expression)
    if outcomes:
        band = _band(scope, outcomes)
        for place, (name, expression) in enumerate(outcomes):
            measured.outputs.append(Output(name, "chance", in_words(name), one_of="outcomes"))
            measured.numbers[name] = replace(expression, root=_equals(band, place))
    return measured


def _equals(term: tree.Node, number: int) -> tree.Node:
    return tree.Comparison(term, (tree.Operation("==", tree.Number(number)),))


def _entry(scope: Scope, what: str, expression: tree.Expression, term: tree.Node) -> tree.Name:
    name = tree.Name(scope.new_key(what))
    scope.entries.append((name.name, replace(expression, root=term)))
    return name


def _read_conditional(
    scope: Scope, name: str, expression: tree.Expression, given: tree.Given, measured: Measured
) -> None:
    value, shape = resolve(replace(expression, root=given.value), scope)
    condition, _ = resolve(replace(expression, root=given.condition), scope)
    holds = _entry(scope, "given", expression, tree.Logic("and", (condition.root,)))
    if_so = _entry(scope, name, expression, tree.Conditional(holds, _number(value.root), tree.Number(0)))
    measured.outputs.append(Output(name, "chance" if shape.yes_no else "number", in_words(name), conditional=True))
    measured.numbers[name] = replace(expression, root=if_so)
    measured.numbers[_zero_of(name)] = replace(expression, root=tree.Logic("and", (holds, _equals(if_so, 0))))
    measured.numbers[condition_of(name)] = replace(expression, root=holds)
    if lower(name) not in scope.names:
        scope.unseen[lower(name)] = (
            f"{quote(name)} ends in `given`, so some trials lack it, and nothing else can use it."
        )


def _number(term: tree.Node) -> tree.Node:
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


def _given(values: Stack, zero: Stack) -> Stack:
    """The distribution over the trials in which the condition holds. It has no values where there are none."""
    is_zero, may_be_zero = values.values == 0, segment_sums(zero.values, zero.sizes) > 0
    weights, of_zero = values.weights.copy(), segment_sums(zero.weights * zero.values, zero.sizes)
    cell = values.cell_of_row
    if values.denominators is not None and zero.denominators is not None:
        weights, of_zero = weights * zero.denominators[cell], of_zero * values.denominators
    weights[is_zero] = of_zero[cell[is_zero]]
    kept = ~is_zero | may_be_zero[cell]
    sizes = np.bincount(cell[kept], minlength=len(values.sizes))
    totals = segment_sums(weights[kept], sizes)
    if values.denominators is not None:
        return Stack(sizes, values.values[kept], weights[kept], totals)
    kept &= totals[cell] > 0  # a condition too rare for a float to hold is as good as none
    sizes = np.bincount(cell[kept], minlength=len(values.sizes))
    shares = weights[kept] / totals[cell[kept]]
    return Stack(sizes, values.values[kept], shares, moments=_moments(values, totals), endless=values.endless)


def _moments(values: Stack, chances: Array) -> Array | None:
    """Where the listed values fall short, the mean and spread given the condition, from those over all the trials."""
    if values.moments is None:
        return None
    with np.errstate(all="ignore"):
        mean, squares = values.moments[:, 0] / chances, (values.moments**2).sum(axis=1) / chances
        return np.column_stack([mean, np.sqrt((squares - mean**2).clip(0))])
