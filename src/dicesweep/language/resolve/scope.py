"""What a rule has named so far."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from dicesweep.common.errors import ConfigError, Doubt, Line, ManyErrors
from dicesweep.common.writing import listed
from dicesweep.language import terms, tree
from dicesweep.language.resolve.definitions import Definition
from dicesweep.language.statements import Let, Naming
from dicesweep.language.values import ratios
from dicesweep.language.values.holdings import Holding
from dicesweep.language.values.possible import PossibleValues, Values
from dicesweep.language.values.rows import CellsRead, Sheets
from dicesweep.language.values.shapes import FIXED, Resolved, Shape
from dicesweep.language.values.sizes import Sizes
from dicesweep.language.values.teams import Roster

TRUTHS = {"yes": 1, "on": 1, "true": 1, "no": 0, "off": 0, "false": 0}


class Known(NamedTuple):
    """A name in scope. Its key is the name itself, unless that is taken: no user's name holds a #."""

    key: str
    shape: Shape
    stands_for: tree.Node | None = None  # if not just its key: a fraction, or a term that rolls nothing
    is_rolled_when_read: bool = False  # as dice are that a round's lines read from an axis or a constant


class NamedRoll(NamedTuple):
    """What `repeat` needs in order to roll a name again."""

    name: str  # as the user knows it; empty if the resolver made it up
    binding: terms.Binding
    is_draw: bool = False
    is_choice: bool = False


@dataclass(frozen=True, eq=False)
class RepeatCall:
    """One `repeat`, as it was typed, and what it does with the names in it."""

    term: terms.Repeat
    text: str
    count: str
    body: str
    line: Line | None
    named: set[str]  # the keys of the names that its body holds
    afresh: list[NamedRoll]  # all that it rolls again and that the user has named, however indirectly it uses them
    shared: list[str]

    @property
    def remark(self) -> str:
        """Leaving a name out of same(...) keeps the mean but changes the spread, so the user is told what was done."""
        done = []
        if self.afresh:
            done.append(f"rolls {_quoted_names(roll.name for roll in self.afresh)} afresh each time")
        if self.shared:
            done.append(f"shares one roll of {_quoted_names(self.shared)}")
        return f"`{self.text}` {', and '.join(done)}." if done else ""


def _quoted_names(names: Iterable[str]) -> str:
    return listed([f"`{name}`" for name in dict.fromkeys(names)])


@dataclass
class Scope:
    """Names are in lower case. Errors are collected, so that they can all be shown at once.

    A *name* is what the user types. A *key* is what a resolved term calls one value, as a name may be set many times.
    Whatever binds a key to a pool must put it in `meanings`, or `PossibleCards` takes it for a single number.
    """

    definitions: Mapping[str, Definition] = field(default_factory=dict)
    symbols: frozenset[str] = frozenset()  # all that the study's faces show
    is_of_a_cell: bool = False  # else each axis stands for all its values, and the rule is only checked for slips
    sheets: Sheets = field(default_factory=Sheets)
    cells_read: CellsRead = field(default_factory=CellsRead.none_yet)
    meanings: dict[str, tree.Node] = field(default_factory=dict)  # by key: the term that it was bound to
    sizes: Sizes = field(default_factory=Sizes)
    roster: Roster = field(default_factory=Roster)
    holdings: dict[str, Holding] = field(default_factory=dict)  # of what lasts, where it is no plain number
    names: dict[str, Known] = field(default_factory=dict)
    axes: dict[str, Known] = field(default_factory=dict)  # with the constants: the names that a definition sees
    decks: dict[str, Resolved] = field(default_factory=dict)  # the cards that are left in each
    has_lines: bool = False  # the chain has a `round` or a `setup`, so a deck's name alone is the cards in it
    unseen: dict[str, str] = field(default_factory=dict)  # names that exist but cannot be used here, and why
    rolls: dict[str, NamedRoll] = field(default_factory=dict)  # by key, in the order that they are rolled
    entries: list[Let] = field(default_factory=list)  # for an evaluator to roll in order
    errors: list[ConfigError] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    repeats: dict[int, RepeatCall] = field(default_factory=dict)  # by the id of each one's term
    serials: Iterator[int] = field(default_factory=count)
    written_out: Iterator[int] = field(default_factory=count)  # counts the parts that calls of definitions have added

    def part(self) -> Scope:
        """For one part of a rule, such as a chain's round, whose names and entries the other parts do not see."""
        names, decks, unseen, rolls = dict(self.names), dict(self.decks), dict(self.unseen), dict(self.rolls)
        return replace(
            self, names=names, decks=decks, unseen=unseen, rolls=rolls, meanings=dict(self.meanings), entries=[]
        )

    @property
    def remarks(self) -> list[str]:
        """What each `repeat` rolls afresh."""
        return list(dict.fromkeys(repeat.remark for repeat in self.repeats.values() if repeat.remark))

    def new_key(self, name: str) -> str:
        return f"{name}#{next(self.serials)}"

    def possible_values(self, term: tree.Node) -> Values:
        return PossibleValues(self.meanings).of(term)

    def possible_sizes(self, term: tree.Node) -> Values:
        """The possible values of a term that shapes the rule, so that each cell must be told the axes behind it."""
        values = PossibleValues(self.meanings)
        found = values.of(term)
        self.sizes.names.update(values.names)
        return found

    def declare(self, name: str, shape: Shape = FIXED) -> None:
        """A name whose value comes from outside: an axis, or a chain's state."""
        self.names[name] = Known(name, shape)

    def add(self, name: str, expression: tree.Expression, shape: Shape) -> str:
        """Name a resolved expression. Returns its key."""
        key = self.new_key(name) if name in self.names else name
        bindings, stands_for = ratios.named(key, expression.root)
        self.names[name] = Known(key, shape, stands_for)
        for binding in bindings:
            label = name if binding.name == key else ""
            naming = self.naming(name, shape, stands_for) if label else None
            self.add_entry(Let(binding.name, replace(expression, root=binding.term), label, naming), shape, label)
        return key

    def naming(self, name: str, shape: Shape, stands_for: tree.Node) -> Naming:
        """How a sample game is to show a name of this shape."""
        naming = Naming(name, is_yes_or_no=shape.yes_no, is_member=shape.members is not None)
        if spelling := self.spelling(shape):
            return naming._replace(spelling=spelling)
        return naming._replace(denominator=stands_for.denominator) if isinstance(stands_for, ratios.Ratio) else naming

    def spelling(self, shape: Shape) -> Callable[[int], str] | None:
        """Puts a value of this shape in words, if its number only stands for something else."""
        if shape.members is not None:
            return self.roster.label_of
        if shape.teams is not None:
            return self.roster.teams_in_words
        if shape.rows is not None:
            return self.sheets.label_of
        return self.sheets.words.spellings.__getitem__ if shape.word else None

    def add_entry(self, entry: Let, shape: Shape, name: str = "") -> None:
        """An entry that is always worked out. If it is rolled, a `repeat` that uses it rolls it again."""
        self.entries.append(entry)
        self.meanings[entry.key] = root = entry.value.root
        if shape.is_repeatable:
            binding = terms.Binding(entry.key, terms.Quoted(root, entry.value))
            self.rolls[entry.key] = NamedRoll(
                name, binding, isinstance(root, terms.Draw), isinstance(root, terms.Choose)
            )

    def add_guarded_entry(
        self, key: str, value: tree.Expression, guard: tree.Node | None, label: str = "", naming: Naming | None = None
    ) -> None:
        """An entry that `repeat` never rolls again. It is worked out where the guard holds, and read only there."""
        self.meanings[key] = root = value.root
        if guard and not isinstance(root, tree.Number | tree.Name):
            value = replace(value, root=tree.Conditional(guard, root, tree.Number(0), at=root.at))
        self.entries.append(Let(key, value, label, naming))

    def named_cards(self, deck: str) -> tree.Node:
        """What is left of a deck, as an entry: several terms may then share the one pack."""
        cards, shape = self.decks[deck]
        if isinstance(cards, terms.Quoted):
            name = tree.Name(self.new_key(deck))
            self.entries.append(Let(name.name, replace(cards.source, root=cards.term), deck))
            self.meanings[name.name] = cards.term
            self.decks[deck] = Resolved(name, shape)
        return self.decks[deck].term

    def made_from(self, term: tree.Node, but_for: set[str]) -> list[NamedRoll]:
        """The rolled names behind a term, however indirectly, in the order that they are rolled."""
        found: set[str] = set()
        pending = term.free_names()
        while pending:
            key = pending.pop()
            if key in self.rolls and key not in found | but_for:
                found.add(key)
                pending |= self.rolls[key].binding.free_names()
        return [roll for key, roll in self.rolls.items() if key in found]

    def raise_errors(self) -> None:
        distinct = list({(error.line, error.message): error for error in self.errors}.values())
        if distinct:
            raise distinct[0] if len(distinct) == 1 else ManyErrors(distinct)


def symbols_in(expressions: Iterable[tree.Expression]) -> frozenset[str]:
    nodes = (node for expression in expressions for node in expression.root.walk())
    return frozenset(symbol for node in nodes if isinstance(node, tree.Listed) for symbol in node.symbols)
