"""What a user's own model has before its first roll: its axes, constants, definitions and decks."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import lower
from dicesweep.language import tree
from dicesweep.language.resolve.definitions import LookupTable, UserFunction
from dicesweep.language.resolve.expressions import resolve
from dicesweep.language.resolve.resolver import LetEntry
from dicesweep.language.resolve.scope import Known, Scope, symbols_in
from dicesweep.language.rounds.lines import fields_set_in
from dicesweep.language.rules import listing
from dicesweep.language.rules.listing import Listing
from dicesweep.language.rules.settings import add_settings, any_number_among
from dicesweep.language.rules.teams import Team, sheets_of
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.values.rows import CellsRead, Sheets
from dicesweep.language.values.shapes import UNKNOWN
from dicesweep.language.values.sizes import SIZE, Sizes

SECTIONS = {
    "define": "Functions, such as `swing(natural): ...`, and lookup tables, such as `chart: {..6: 0, 7..: d4}`. Each "
    "sees its arguments, the axes, the constants and earlier definitions.",
    "decks": "Deck → its cards: face → copies, or a list of faces. `draw(n, deck)` takes cards from it.",
}

AxisValues = Mapping[str, Sequence[tree.Expression]]
CellDice = tuple[tuple[str, tree.Expression | None], ...]  # each axis of a cell; None for a whole number


class Rulebook:
    def __init__(self, written: WrittenRules, axes: AxisValues) -> None:
        self.axes = {lower(name): values for name, values in axes.items()}
        self.constants = {lower(name): value for name, value in written.constants}
        self.definitions = {definition.name: definition for definition in written.define}
        self.decks = [deck for deck in (*written.decks, *written.piles) if not deck.team_and_field]
        self.teams, self.sheets = written.teams, Sheets([*written.sheets, *sheets_of(written.teams)])
        self.pile_fields = frozenset(field for _, field in written.piles_of_members)
        self.changing_fields = [f for f in fields_set_in(written.setup + written.round) if f not in self.pile_fields]
        self._sizing_names: set[str] = set()
        self.cells_read = CellsRead.none_yet()  # filled in as the study's rules are resolved
        parts = (part for rule in written.expressions if self.sheets.listed for part in rule.root.walk())
        in_sheets = self.sheets.dice_in({*self.changing_fields, *(p.word for p in parts if isinstance(p, tree.Dotted))})
        on_axes = (value for values in axes.values() for value in values if value.number is None)
        self.expressions = [*written.expressions, *on_axes, *in_sheets]  # all that the rules may come to roll
        self.symbols = symbols_in(self.expressions).union(*(deck.symbols for deck in self.decks))
        if len(self.symbols) > limits.SYMBOLS:
            raise ConfigError(f"{len(self.symbols):,} symbols are past the limit of {limits.SYMBOLS} a study.")
        self._numbers = {name: any_number_among(values) for name, values in self.axes.items()}

    @property
    def sizing_axes(self) -> set[str]:
        """Those on which the shape of the resolved rule depends, such as a number of goblins. See `values.sizes`."""
        return self._sizing_names & self.axes.keys()

    def scope_of_study(self) -> Scope:
        """For checking the rules once: each axis stands for any of its values, or for the constant of its name."""
        options = {name: list(values) for name, values in self.axes.items()}
        for name, value in self.constants.items():
            options.setdefault(name, []).append(value)
        return self._scope(options, self.cells_read, Sizes(names=self._sizing_names))

    def check_definitions(self, scope: Scope) -> None:
        """Resolve a call of each definition, so that one which nothing calls is checked too."""
        for name, definition in self.definitions.items():
            count = len(definition.parameters) if isinstance(definition, UserFunction) else 1
            trial = replace(scope.part(), repeats={}, cells_read=CellsRead.none_yet(), sizes=Sizes())
            trial.declare("", UNKNOWN)
            resolve(tree.Expression(tree.Call(name, (tree.Name(""),) * count), name), trial, as_number=False)

    def scope_of_cell(self, dice: CellDice) -> Scope:
        sizes = {name: value.root.value for name, value in dice if value and isinstance(value.root, tree.RuleSize)}
        given = {name: [value or tree.constant(0)] for name, value in dice if name not in sizes}
        settings = {name: [value] for name, value in self.constants.items()} | given
        return self._scope(settings, CellsRead.none_yet(), Sizes(sizes), given)

    def _scope(
        self, settings: AxisValues, cells_read: CellsRead, sizes: Sizes, in_cell: Collection[str] | None = None
    ) -> Scope:
        scope = Scope(self.definitions, self.symbols, in_cell is not None, self.sheets, cells_read, sizes=sizes)
        exact = {name: tree.Number(sizes.given[name + SIZE]) for name in self.axes if name + SIZE in sizes.given}
        unset = self.axes.keys() - settings.keys()
        scope.unseen = {name: f"this uses {quote(name)}, which one of the grids does not set." for name in unset}
        constants = [name for name in self.constants if name not in (in_cell or ())]
        add_settings(scope, settings, constants, self._numbers | exact)
        return scope

    def add_whole_decks(self, scope: Scope) -> None:
        for deck in self.decks:
            deck.put_in(scope, deck.resolved(scope))


def note_as_not_named_yet(scope: Scope, entries: Sequence[tree.Entry]) -> None:
    """So that an entry which uses a later one is told why it cannot."""
    for name, _ in entries:
        scope.unseen.setdefault(lower(name), f"{quote(name)} is not named yet: an entry sees only those above it.")


def name_roll(
    scope: Scope, name: str, expression: tree.Expression, as_number: bool, entry: LetEntry | None = None
) -> Known:
    resolved, shape = resolve(expression, scope, as_number, entry)
    return Known(scope.add(lower(name), resolved, shape), shape)


def new_names(scope: Scope, entries: Sequence[tree.Entry]) -> Iterator[tree.Entry]:
    note_as_not_named_yet(scope, entries)
    for name, expression in entries:
        if lower(name) in scope.names:
            problem = f"the name {quote(name)} is already taken. Choose another."
            scope.errors.append(ConfigError(problem, expression.line))
        yield name, expression


def read_let(scope: Scope, written: WrittenRules) -> None:
    """Resolve the entries of `let` in order, and add them to the scope. They may be pools, or choices."""
    opponent = {lower(name): test for name, test in written.opponent_chooses}
    for name, expression in new_names(scope, written.let):
        name_roll(scope, name, expression, as_number=False, entry=LetEntry(name, opponent.get(lower(name))))


def spelled_out(written: WrittenRules) -> list[str | Listing]:
    """The constants, the definitions and the decks, for the report."""
    functions = [(item.heading, item.body) for item in written.define if isinstance(item, UserFunction)]
    sentences: list[str | Listing] = [
        *listing.spelled_out("Constants:", written.constants),
        *listing.spelled_out("Defined:", functions, "means"),
    ]
    for table in (item for item in written.define if isinstance(item, LookupTable)):
        rows = "; ".join(f"{row.key} gives {row.result}" for row in table.rows)
        sentences.append(f"The table {table.heading}: {rows}.")
    for deck in written.decks:
        listed = "; ".join(_cards_in_words(face, copies) for face, copies in deck.typed_rows)
        sentences.append(f"The deck {deck.heading} holds: {listed}. Cards are drawn at random, and are not put back.")
    if written.piles:
        sentences.append(f"Piles that start empty: {', '.join(pile.heading for pile in written.piles)}.")
    return [*sentences, *(_team_in_words(team) for team in written.teams)]


def _team_in_words(team: Team) -> str | Listing:
    if not team.entries:
        return f"The team {team.name} has a member for each row of {team.sheet.name}."
    members = []
    for entry in team.entries:
        copies = f" × {entry.copies}" if entry.copies else ""
        parts = [*map(str, filter(None, [entry.start_from])), *(f"{name} {value}" for name, value in entry.fields)]
        members.append(f"{entry.name}{copies}" + (f": {', '.join(parts)}" if parts else ""))
    return listing.as_they_are(f"The team {team.name}:", members)


def _cards_in_words(face: str, copies: tree.Expression) -> str:
    if copies.number == 1:
        return face
    return f"{face} × {copies}" if isinstance(copies.root, tree.Number | tree.Name) else f"{face} × ({copies})"
