"""Where one part of an expression stands, and so what it may see and do. `expressions` walks the parts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, Doubt, quote
from dicesweep.language import terms, tree
from dicesweep.language.functions import Choosing, Form
from dicesweep.language.resolve.definitions import Definition
from dicesweep.language.resolve.scope import Known, Scope
from dicesweep.language.statements import Let
from dicesweep.language.values import ratios
from dicesweep.language.values.cards import PossibleCards
from dicesweep.language.values.possible import PossibleValues
from dicesweep.language.values.ratios import Choose, Ratio
from dicesweep.language.values.rows import KEY, FieldOfRow, by_place, looked_up, lookup_rows
from dicesweep.language.values.shapes import FIXED, UNKNOWN, Resolved, Shape, one_of
from dicesweep.language.values.teams import NOBODY
from dicesweep.language.values.words import looks_like_words

TOO_LARGE = "a rule is too large once its definitions and repeats are written out. Nest fewer of them."


class LetEntry(NamedTuple):
    """The entry of `let`, or the line of a round, whose whole right side is being resolved."""

    name: str
    opponent: tree.Expression | None  # the test under which its choice is the opponent's


def _is_member_or_0(given: Resolved) -> bool:
    return given.shape.members is not None or (given.term == tree.Number(0) and not given.shape.word)


@dataclass(frozen=True)
class Resolver(ABC):
    """Resolves the nodes of one expression. For a part that stands elsewhere, such as in a loop, a copy is made.

    `number(node)` resolves a node and demands that kind of value. `as_number(given, node)` makes the same demand of
    what is resolved already, and uses the node only to point at. The other kinds have such pairs too.
    """

    scope: Scope
    expression: tree.Expression
    names: Mapping[str, Known]
    definitions: Mapping[str, Definition]
    entry: LetEntry | None = None  # only such an entry may hold a choice
    inside: str = ""  # the repeat, each or definition that this is the body of, in words
    guard: tree.Node | None = None  # holds where this branch is taken; only draws and choices need it
    depth: int = 0  # of definitions within definitions
    turns: int = 1  # how often the loops around it write it out: the product of their lengths
    exact: bool = False  # inside chance, floor, ceil or round, where / does not round
    seen: dict[int, Resolved] = field(default_factory=dict)  # by the id of each term

    @abstractmethod
    def _value(self, node: tree.Node) -> Resolved:
        """The meaning of one kind of node, which asks this resolver for those of its parts."""

    def error(self, problem: str, node: tree.Node) -> ConfigError:
        return self.expression.error(problem, node.at)

    def note(self, problem: str, node: tree.Node) -> Resolved:
        """Refuse, but carry on to find the other faults."""
        self.scope.errors.append(self.error(problem, node))
        return Resolved(tree.Number(0, at=node.at), UNKNOWN)

    def doubt(self, problem: str) -> None:
        self.scope.doubts.append(Doubt(f"in `{self.expression}`, {problem}", self.expression.line))

    def shape_of(self, term: tree.Node) -> Shape:
        return self.seen[id(term)].shape if id(term) in self.seen else FIXED

    # Each of these reads a node, and refuses more than the one before it.

    def anything(self, node: tree.Node) -> Resolved:
        """It may be a field that is still to be read, as a number or as a word."""
        # Counted over the whole study, as each of a ladder of definitions can double the last.
        if self.depth and next(self.scope.written_out) > limits.RESOLVED_PARTS:
            raise ConfigError(TOO_LARGE)
        try:
            return self._noted(self._value(node))
        except RecursionError:
            raise ConfigError(TOO_LARGE) from None

    def held(self, node: tree.Node) -> Resolved:
        """What can be named or passed: a number, a pool, a fraction, a word or a row."""
        return self.as_held(self.anything(node), node)

    def amount(self, node: tree.Node) -> Resolved:
        """A whole number or a fraction. A pool counts as its total."""
        return self.as_amount(self.anything(node), node)

    def truth(self, node: tree.Node) -> Resolved:
        """A whole number that is 0 for no."""
        given = self.anything(node)
        if given.shape.members is not None:  # nobody is 0
            return Resolved(given.term, Shape(rolled=given.shape.rolled))
        term, shape = self.as_amount(given, node)
        if shape.cards and shape.pool and self.scope.has_lines and self._may_add_up_to_0(term):
            typed = self.expression.text_of(node)
            fix = f"Write `size({typed}) > 0` to test for cards, or `{typed} != 0` for their total."
            self.doubt(f"`{typed}` counts as no whenever its cards add up to 0. {fix}")
        return Resolved(term.enclosing(term.numerator) if isinstance(term, Ratio) else term, shape)

    def _may_add_up_to_0(self, cards: tree.Node) -> bool:
        return any(face.number <= 0 for face in PossibleCards(PossibleValues(self.scope.meanings)).faces(cards))

    def value(self, node: tree.Node) -> Resolved:
        """A whole number or a pool."""
        return self.as_value(self.anything(node), node)

    def number(self, node: tree.Node) -> Resolved:
        """A whole number, such as a count of dice. Here / rounds down, even inside floor(...)."""
        return self.as_number((replace(self, exact=False) if self.exact else self).anything(node), node)

    def for_each_die(self, node: tree.Node) -> tuple[Resolved, tree.Node | None]:
        """The body of a `repeat` or an `each`. Of a fraction, it gives the numerator and the denominator."""
        term, shape = given = self.as_addable(self.anything(node), node)
        if isinstance(term, Ratio) and isinstance(term.denominator, tree.Number):
            return Resolved(term.enclosing(term.numerator), shape), term.denominator
        return self.as_value(given, node), None

    def _noted(self, resolved: Resolved) -> Resolved:
        self.seen[id(resolved.term)] = resolved
        return resolved

    def as_held(self, given: Resolved, node: tree.Node) -> Resolved:
        if not isinstance(given.term, FieldOfRow):
            return given
        return self.as_word(given, node) if self.is_word(given) else self._noted(self._field_value(given.term))

    def as_addable(self, given: Resolved, node: tree.Node) -> Resolved:
        """A number, a pool or a fraction."""
        if given.shape.rows is not None:
            return self._label_as_number(given, node)
        if given.shape.members is not None or given.shape.teams is not None:
            raise self.error(self._why_members_are_no_number(given, node), node)
        if self.is_word(given):
            raise self.error(self._why_no_number(given, node), node)
        return self.as_held(given, node)

    def as_amount(self, given: Resolved, node: tree.Node) -> Resolved:
        amount = self.as_addable(given, node)
        self.need_numbers(amount.shape, node)
        return amount

    def as_value(self, given: Resolved, node: tree.Node) -> Resolved:
        term, shape = value = self.as_addable(given, node)
        if not isinstance(term, Ratio):
            return value
        if term.denominator == ratios.ONE and not shape.percent:
            return self._noted(Resolved(term.enclosing(term.numerator), shape))
        typed = self.expression.text_of(node) or "x"
        fix = f"chance({typed}) to roll that chance, or floor(100 * {typed}) for its points"
        fix = fix if shape.percent else f"floor({typed}) to round it down, or use ceil or round"
        raise self.error(f"this can be a fraction, and here it must be a whole number. Write {fix}.", node)

    def as_number(self, given: Resolved, node: tree.Node) -> Resolved:
        number = self.as_value(given, node)
        self.need_numbers(number.shape, node)
        return number

    def is_word(self, given: Resolved) -> bool:
        """Whether it can be nothing else."""
        if isinstance(given.term, FieldOfRow):
            return self.scope.sheets.holds_words(given.term.rows, given.term.column)
        return given.shape.word

    def has_word(self, given: Resolved) -> bool:
        """Whether it can stand beside a word."""
        shape = given.shape
        is_named = shape.rows is not None or shape.members is not None
        return shape.word or is_named or bool(shape.label) or shape.unknown or isinstance(given.term, FieldOfRow)

    def word_of_member(self, member: Resolved, field: str) -> Resolved:
        """Its `name` or its `team`."""
        roster, numbers = self.scope.roster, member.shape.members or frozenset()
        if (codes := roster.words_of.get((numbers, field))) is None:
            texts = {number: getattr(roster.member(number), field) if number else "" for number in sorted(numbers)}
            codes = lookup_rows({number: self.scope.sheets.words.code(text) for number, text in texts.items()})
            roster.words_of[numbers, field] = codes
        return Resolved(looked_up(member.term, codes), Shape(rolled=member.shape.rolled, word=True))

    def as_word(self, given: Resolved, node: tree.Node) -> Resolved:
        if (given.shape.word and not given.shape.label) or given.shape.unknown:
            return given
        if given.shape.members is not None:
            return self.word_of_member(given, "name")
        term = FieldOfRow(given, KEY) if given.shape.rows is not None else given.shape.label or given.term
        if isinstance(term, FieldOfRow):
            self.scope.cells_read.as_words[term.column] |= term.rows
            code = looked_up(term.row.term, self.scope.sheets.word_rows(term.rows, term.column))
            return Resolved(code, Shape(rolled=term.row.shape.rolled, word=True))
        if not given.shape.label:
            typed = self.expression.text_of(node)
            if given.shape.cards and self.scope.symbols:
                fix = f"Count a symbol, as in {typed}.{min(self.scope.symbols)}."
                raise self.error(f"{quote(typed)} holds cards, and the other is a word. {fix}", node)
            raise self.error(f"{quote(typed)} is a number, and the other is a word. A word goes only with words.", node)
        return Resolved(term, Shape(word=True))

    def _why_no_number(self, given: Resolved, node: tree.Node) -> str:
        typed = self.expression.text_of(node)
        if isinstance(node, tree.Word):
            fix = f"Compare it, as in class == {typed}." if looks_like_words(typed[1:-1]) else "Leave out the quotes."
            return f"{typed} is a word, and here a number is needed. {fix}"
        if isinstance(term := given.term, FieldOfRow):
            values = self.scope.sheets.grouped(term.rows, term.column).values
            if fault := next((value for value in values if isinstance(value, terms.Refusal)), None):
                problem, newline, pointer = fault.message.partition("\n")
                return f'{problem} As a word it can only be compared: {typed} == "...".{newline}{pointer}'
        codes = self.scope.possible_values(term)
        example = self.scope.sheets.words.spellings[min(codes)] if codes else "..."
        return f'{quote(typed)} is a word, and here a number is needed. Compare it, as in {typed} == "{example}".'

    def _why_members_are_no_number(self, given: Resolved, node: tree.Node) -> str:
        typed = self.expression.text_of(node)
        field = next(iter([*self.scope.roster.changing_fields, *sorted(self.scope.roster.fields)]), "hp")
        if given.shape.teams is None:
            return f"{quote(typed)} is a member. Use one of its fields, as in {typed}.{field}."
        examples = f"sum(m.{field} for m in {typed}), or sum(1 for m in {typed}) to count them"
        return f"{quote(typed)} is a team. Go through its members, as in {examples}."

    def counts_as_its_label(self, given: Resolved) -> bool:
        """Whether it is a profile whose label is a whole number."""
        rows = given.shape.rows
        return rows is not None and all(own.is_axis and own.has_whole_labels for own in self.scope.sheets.holding(rows))

    def _label_as_number(self, row: Resolved, node: tree.Node) -> Resolved:
        if self.counts_as_its_label(row):
            return self._noted(self._field_value(FieldOfRow(row, KEY)))
        sheets = self.scope.sheets.holding(row.shape.rows or frozenset())
        typed, kind = self.expression.text_of(node), "profile" if sheets[0].is_axis else "row"
        fields = (column for column in sheets[0].columns if column not in sheets[0].key)
        example = next((column for column in fields if not sheets[0].holds_words(column)), "field")
        raise self.error(f"{quote(typed)} is a {kind}. Use one of its fields, as in {typed}.{example}.", node)

    def _field_value(self, field: FieldOfRow) -> Resolved:
        sheets, (row, row_shape) = self.scope.sheets, field.row
        self.scope.cells_read.as_numbers[field.column] |= field.rows
        values, places = sheets.grouped(field.rows, field.column)
        if field.one_roll and not any(isinstance(value, terms.Refusal) for value in values):
            term, shape = field.one_roll
        elif (numbers := sheets.number_rows(field.rows, field.column)) is not None:
            term, shape = looked_up(row, numbers), Shape(rolled=row_shape.rolled)
        else:
            place = Resolved(looked_up(row, places), row_shape)
            term, shape = self.one_of(place, [(self._cell(value, field), field) for value in values], by_place)
        return Resolved(term, shape._replace(label=field if terms.rolls_nothing(row) else None))

    def _cell(self, value: tree.Expression | terms.Refusal, field: FieldOfRow) -> Resolved:
        """Its dice may use the axes, and are rolled each time that it is read."""
        if isinstance(value, terms.Refusal):
            return Resolved(replace(terms.refused(value), at=field.at), Shape(rerollable=True))
        if field.one_roll:
            return field.one_roll
        inner = replace(self, expression=value, names=self.scope.axes, inside="a sheet", exact=False)
        term, shape = inner.as_addable(inner.anything(value.root), value.root)
        return Resolved(ratios.quoted(term, value), shape)

    def one_of(self, decider: Resolved, ways: Sequence[tuple[Resolved, tree.Node]], choose: Choose) -> Resolved:
        """The result of an `if` or a lookup. Its ways are made alike: all words, rows, members, teams or numbers."""
        known = [given for given, _ in ways if not given.shape.unknown]
        if any(map(self.is_word, known)):
            results = [self.as_word(*way) for way in ways]
        elif all(given.shape.rows is not None for given in known) or all(given.shape.teams for given in known):
            results = [given for given, _ in ways]
        elif any(given.shape.members for given in known) and all(map(_is_member_or_0, known)):
            nobody = Shape(members=frozenset([NOBODY]))
            results = [given if given.shape.members else Resolved(given.term, nobody) for given, _ in ways]
        else:
            results = [self.as_addable(*way) for way in ways]
        term = ratios.chosen(decider.term, [result.term for result in results], choose, self.scope.new_key)
        shape = one_of((result.shape for result in results), decider.shape)
        for given, node in ways:  # a number says which teams they are, but not in which order
            if (own := given.shape.teams) and own != tuple(team for team in shape.teams or () if team in own):
                fix = f"Keep to one, and sort with `by`: `for m in {' + '.join(own)} by m.team != leading:`."
                raise self.error(f"these teams stand in another order on the other way. {fix}", node)
        return Resolved(term, shape)

    def need_numbers(self, shape: Shape, node: tree.Node) -> None:
        symbol = min(self.scope.symbols, default="hit")
        if shape.numberless and shape.cards and self.scope.has_lines:
            typed = self.expression.text_of(node)
            raise self.error(
                f"these cards have symbols but no numbers, so they cannot be added up, ranked or compared. Count a "
                f"symbol, as in {typed}.{symbol}, or the cards, as in size({typed}) > 0. Join pools with pool(a, b).",
                node,
            )
        if shape.numberless:
            raise self.error(
                f"these faces have symbols but no numbers, so they cannot be added up or ranked. Count a symbol, as in "
                f"p.{symbol}. To give a face a number, write 2 with {symbol}: `2 {symbol}` is that symbol twice.",
                node,
            )

    def need_pool(self, function: str, shape: Shape, node: tree.Node) -> None:
        if shape.stored:
            raise self.error(
                f"{function} looks at single dice, but a chain's state holds whole numbers, so this pool has become "
                f"its total. Ask while it is still dice, and keep the answer: `start: {{best: highest(5d6)}}`. To "
                "keep the dice themselves from round to round, list a name under `piles`, and set it in `round`.",
                node,
            )
        if shape.total:
            fix = "Join dice with pool(a, b)."
            if function in (Form.COUNT, Form.ONLY, Form.REROLL):
                fix += f" Arithmetic goes on the other side, as in {function}(p >= 5 - bonus)."
                fix += " For any other test, write each(x for x in p if x % 2 == 0)."
            raise self.error(f"{function} looks at single dice, but this is a total. {fix}", node)

    # A draw changes the deck for all that follows, so it becomes an entry of its own, above the one that holds it.
    # So does a choice, at which the roll is cut in two, and so do the conditions that decide whether either is made.

    def hoists_from(self, nodes: Iterable[tree.Node]) -> bool:
        """Whether any of these holds a draw or a choice."""
        hoisted = {*([Form.DRAW] if self.scope.decks else []), *(Choosing if self.entry else [])}
        if self.inside or not (hoisted := hoisted - self.definitions.keys()):
            return False
        parts = (part for node in nodes for part in node.walk())
        return any(isinstance(part, tree.Call | tree.Generator) and part.function in hoisted for part in parts)

    def settled_first(self, condition: tree.Node, shape: Shape) -> tree.Node:
        """The condition as an entry, so that a draw or a choice and the branch that holds it see the same roll."""
        return self.hoisted("", self.where_taken(condition), shape)

    def where(self, condition: tree.Node) -> Self:
        """The resolver for a branch that is taken only where this holds too."""
        return replace(self, guard=tree.Logic("and", (self.guard, condition)) if self.guard else condition)

    def where_taken(self, number: tree.Node) -> tree.Node:
        """The number, or 0 where this branch is not taken."""
        return tree.Conditional(self.guard, number, tree.Number(0), at=number.at) if self.guard else number

    def hoisted(self, label: str, term: tree.Node, shape: Shape) -> tree.Name:
        """Make the term an entry above this one. Gives the name that stands in its place."""
        name = tree.Name(self.scope.new_key(label), at=term.at)
        self.scope.add_entry(Let(name.name, replace(self.expression, root=term), label), shape)
        self.seen[id(name)] = Resolved(name, shape)
        return name
