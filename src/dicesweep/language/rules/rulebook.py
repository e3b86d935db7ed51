"""What a user's own model has before its first roll: its axes, definitions and decks. And how it names rolls."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import lower
from dicesweep.language import tree
from dicesweep.language.resolve.definitions import LookupTable, UserFunction
from dicesweep.language.resolve.expressions import resolve
from dicesweep.language.resolve.resolver import UNKNOWN, LetEntry
from dicesweep.language.resolve.scope import TRUTHS, Known, Scope, symbols_in
from dicesweep.language.rules import listing
from dicesweep.language.rules.listing import Listing
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.values.shapes import either

SECTIONS = {
    "define": "Functions, such as `swing(natural): ...`, and lookup tables, such as `chart: {..6: 0, 7..: d4}`. Each "
    "sees its arguments, the axes and earlier definitions.",
    "decks": "Deck → its cards: face → copies, or a list of faces. `draw(n, deck)` takes cards from it.",
}

AxisValues = Mapping[str, Sequence[tree.Expression]]
CellDice = tuple[tuple[str, tree.Expression | None], ...]  # each axis of a cell; None for a whole number


class Rulebook:
    def __init__(self, written: WrittenRules, axes: AxisValues) -> None:
        self.axes = {lower(name): values for name, values in axes.items()}
        self.definitions = {definition.name: definition for definition in written.define}
        self.decks = written.decks
        in_dice = symbols_in([*written.expressions, *(value for values in axes.values() for value in values)])
        self.symbols = in_dice.union(*(deck.symbols for deck in self.decks))
        if len(self.symbols) > limits.SYMBOLS:
            raise ConfigError(f"{len(self.symbols):,} symbols are past the limit of {limits.SYMBOLS} a study.")

    def scope_of_study(self) -> Scope:
        """For checking the rules once: each axis stands for any of its values."""
        options = {
            name: [value if value.number is None else None for value in values] for name, values in self.axes.items()
        }
        scope = self._scope(options)
        for name, definition in self.definitions.items():  # so that one which nothing calls is checked too
            count = len(definition.parameters) if isinstance(definition, UserFunction) else 1
            trial = replace(scope.part(), repeats={})
            trial.declare("", UNKNOWN)
            resolve(tree.Expression(tree.Call(name, (tree.Name(""),) * count), name), trial, as_number=False)
        return scope

    def scope_of_cell(self, dice: CellDice) -> Scope:
        return self._scope({name: [value] for name, value in dice})

    def _scope(self, axes: Mapping[str, Sequence[tree.Expression | None]]) -> Scope:
        """Its entries are the axes that are not whole numbers. Those of yes and no come first, as dice may use them."""
        scope = Scope(self.definitions, self.symbols)
        scope.unseen = {
            name: f"this uses {quote(name)}, which one of the grids does not set."
            for name in self.axes
            if name not in axes
        }
        written = {name: values for name, values in axes.items() if any(values)}
        for name in (name for name in axes if name not in written):
            scope.declare(name)
        answers = {name: values for name, values in written.items() if all(_is_fixed(value, scope) for value in values)}
        _add_axes(scope, answers)
        _add_axes(scope, {name: values for name, values in written.items() if name not in answers})
        return scope

    def add_whole_decks(self, scope: Scope) -> None:
        for deck in self.decks:
            deck.put_in(scope, deck.resolved(scope))


def _add_axes(scope: Scope, axes: Mapping[str, Sequence[tree.Expression | None]]) -> None:
    """None of them sees another."""
    scope.axes = dict(scope.names)
    for name in axes.keys() - TRUTHS.keys():
        written = [value for value in axes[name] if value]
        holds = "dice" if any(tree.Dice in value.node_types for value in written) else f"`{written[0]}`"
        scope.unseen[name] = f"an axis may use only the axes of plain whole numbers, and {quote(name)} holds {holds}."
    options = {
        name: [resolve(value or tree.constant(0), scope, as_number=False) for value in values]
        for name, values in axes.items()
    }
    for name, resolved in options.items():
        scope.add(name, resolved[0][0], either(shape for _, shape in resolved))
    scope.axes = dict(scope.names)


def _is_fixed(value: tree.Expression | None, scope: Scope) -> bool:
    return value is None or (
        isinstance(value.root, tree.Name) and value.root.name in TRUTHS.keys() - scope.names.keys()
    )


def expect(scope: Scope, entries: Sequence[tree.Entry]) -> None:
    for name, _ in entries:
        scope.unseen.setdefault(lower(name), f"{quote(name)} is not named yet: an entry sees only those above it.")


def name_roll(
    scope: Scope, name: str, expression: tree.Expression, as_number: bool, entry: LetEntry | None = None
) -> Known:
    resolved, shape = resolve(expression, scope, as_number, entry)
    return Known(scope.add(lower(name), resolved, shape), shape)


def _new_names(scope: Scope, entries: Sequence[tree.Entry]) -> Iterator[tree.Entry]:
    expect(scope, entries)
    for name, expression in entries:
        if lower(name) in scope.names:
            problem = f"the name {quote(name)} is already taken. Choose another."
            scope.errors.append(ConfigError(problem, expression.line))
        yield name, expression


def name_numbers(scope: Scope, entries: Sequence[tree.Entry]) -> dict[str, Known]:
    """Resolve the entries in order, and add them to the scope. Each name must be new."""
    return {name: name_roll(scope, name, number, as_number=True) for name, number in _new_names(scope, entries)}


def read_let(scope: Scope, written: WrittenRules) -> None:
    """Likewise for `let`, whose entries may be pools, or choices."""
    opponent = {lower(name): test for name, test in written.opponent_chooses}
    for name, expression in _new_names(scope, written.let):
        name_roll(scope, name, expression, as_number=False, entry=LetEntry(name, opponent.get(lower(name))))


def spelled_out(written: WrittenRules) -> list[str | Listing]:
    """The definitions and the decks, for the report."""
    functions = [(item.heading, item.body) for item in written.define if isinstance(item, UserFunction)]
    sentences: list[str | Listing] = [*listing.spelled_out("Defined:", functions, "means")]
    for table in (item for item in written.define if isinstance(item, LookupTable)):
        rows = "; ".join(f"{row.key} gives {row.result}" for row in table.rows)
        sentences.append(f"The table {table.heading}: {rows}.")
    for deck in written.decks:
        listed = "; ".join(_cards_in_words(face, copies) for face, copies in deck.typed_rows)
        sentences.append(f"The deck {deck.heading} holds: {listed}. Cards are drawn at random, and are not put back.")
    return sentences


def _cards_in_words(face: str, copies: tree.Expression) -> str:
    if copies.number == 1:
        return face
    return f"{face} × {copies}" if isinstance(copies.root, tree.Number | tree.Name) else f"{face} × ({copies})"
