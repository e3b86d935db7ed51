"""Puts a cell's settings in scope: its axes, and the study's constants."""

from collections.abc import Mapping, Sequence

from dicesweep.common.errors import ConfigError, quote
from dicesweep.language import terms, tree
from dicesweep.language.resolve.expressions import resolve_any
from dicesweep.language.resolve.scope import TRUTHS, Known, Scope
from dicesweep.language.values import ratios
from dicesweep.language.values.rows import by_place
from dicesweep.language.values.shapes import Shape

Settings = Mapping[str, Sequence[tree.Expression]]  # each with the values that it may have

# An axis may bring a second setting, whose name ends in one of these. No user's name holds a #.
PROFILE = "#profile"  # which of its profiles the cell has
LABEL = "#label"  # the label of the cell's value, as a word


def any_number_among(values: Sequence[tree.Expression]) -> tree.Node:
    """A term that may be any of an axis's whole numbers."""
    return by_place(tree.Name("#any"), [value.root for value in values if value.number is not None])


def add_settings(scope: Scope, settings: Settings, constants: Sequence[str], numbers: Mapping[str, tree.Node]) -> None:
    """`numbers` says which whole numbers each axis holds. Their values come from outside, so cells can share a rule.

    Whole numbers, words and yes or no come first. Then come the constants that other axes use, as in `(n)d6`; those
    axes, of which none sees another; and last the other constants.
    """
    axes = {name: values for name, values in settings.items() if name not in constants}
    for name in constants:
        scope.unseen[name] = f"{quote(name)} is not set yet: a constant sees the axes, and the constants above it."
    for name in [name for name, values in axes.items() if all(value.number is not None for value in values)]:
        scope.declare(name)
        scope.meanings[name] = numbers[name]
        del axes[name]
    for name in [name for name, values in axes.items() if all(_is_plain(value, scope) for value in values)]:
        _add(scope, name, *resolve_any(name, axes.pop(name), scope))
    _add_profiles(scope)
    for name, values in axes.items():
        written = [value for value in values if value.number is None]
        holds = "dice" if any(tree.Dice in value.node_types for value in written) else f"`{written[0]}`"
        if name not in TRUTHS:
            scope.unseen[name] = (
                f"an axis may use only the axes of plain whole numbers, and {quote(name)} holds {holds}."
            )
    early = _used_by([value for values in axes.values() for value in values], constants, settings)
    _add_constants(scope, {name: settings[name] for name in constants if name in early})
    for name, (expression, shape) in {name: resolve_any(name, values, scope) for name, values in axes.items()}.items():
        _add(scope, name, expression, shape)
    _add_constants(scope, {name: settings[name] for name in constants if name not in early})


def _is_plain(value: tree.Expression, scope: Scope) -> bool:
    if isinstance(value.root, tree.Name):
        return value.root.name in TRUTHS.keys() - scope.names.keys()
    return not value.names and value.node_types.isdisjoint((tree.Dice, tree.Call))


def _used_by(values: Sequence[tree.Expression], constants: Sequence[str], settings: Settings) -> set[str]:
    used = {name for value in values for name in value.names}
    for name in reversed(constants):
        if name in used:
            used |= {other for value in settings[name] for other in value.names}
    return used


def _add_profiles(scope: Scope) -> None:
    """Each axis of profiles is a row of its own sheet, if the rules need it as one."""
    for name, sheet in scope.sheets.by_axis.items():
        if name + PROFILE in scope.names:
            number = tree.operation(tree.Name(name + PROFILE), "+", tree.Number(scope.sheets.first_of(sheet)))
            rows = scope.possible_values(number) or scope.sheets.rows_of(sheet)
            scope.names[name] = Known(name, Shape(rows=rows), number)


def _add_constants(scope: Scope, constants: Settings) -> None:
    _add_labels(scope)
    for name, values in constants.items():
        expression, shape = resolve_any(name, values, scope)
        if shape.rolled and shape.rows is not None:
            problem = f"the constant {quote(name)} is a row with a rolled key. Move it to `let`."
            scope.errors.append(ConfigError(problem, expression.line))
        _add(scope, name, expression, shape)
        scope.axes = dict(scope.names)


def _add_labels(scope: Scope) -> None:
    for name, known in list(scope.names.items()):
        if label := scope.names.get(name + LABEL):
            scope.names[name] = known._replace(shape=known.shape._replace(label=label.stands_for))
    scope.axes = dict(scope.names)


def _add(scope: Scope, name: str, expression: tree.Expression, shape: Shape) -> None:
    """What rolls nothing is written out wherever it is used, so it can go wrong only in a cell that uses it."""
    if shape.rolled or shape.pool or not terms.rolls_nothing(expression.root):
        scope.add(name, expression, shape)
    else:
        scope.names[name] = Known(name, shape, ratios.quoted(expression.root, expression))
