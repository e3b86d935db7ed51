"""Finds what an expression reads of some copies, and whether it may give one of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from dicesweep.common.text import as_word
from dicesweep.language import tree
from dicesweep.language.functions import Form
from dicesweep.language.resolve.definitions import Definition, LookupTable, UserFunction
from dicesweep.language.values.teams import Member


class ToldApartError(Exception):
    """The rule may depend on which copy is which."""


class Holds(Enum):
    """What a name or an expression may hold."""

    OWN = auto()  # the copy whose turn it is, in a loop over them
    COPY = auto()  # any of the copies
    OTHER = auto()  # another member, or anything that is no member
    EARLIER = auto()  # what the turn of an earlier copy left in it
    SPOILT = auto()  # something that depends on the order of the copies


Value = frozenset[Holds]
Names = Mapping[str, Value]
Thing = Holds | str  # a copy's identity or state, a name, or a field of the other members, such as `.hp`

OWN, COPY, OTHER = (frozenset([holds]) for holds in (Holds.OWN, Holds.COPY, Holds.OTHER))


@dataclass
class CopiesOfOne:
    """The copies of one member, and what has been found out about them."""

    member: Member
    definitions: Mapping[str, Definition]
    has_team_field: bool  # then `m.team` need not be the member's team
    varying: set[str]  # the fields in which the copies can differ
    tie_breaks: set[str] = field(default_factory=set)  # the fields by which `first` picks among them


@dataclass
class ExpressionEffects:
    """One expression, gone through."""

    copies: CopiesOfOne
    read: set[Thing] = field(default_factory=set)
    drawn_from: set[str] = field(default_factory=set)
    takes_the_first: bool = False

    def value(self, node: tree.Node, names: Names) -> Value:
        match node:
            case tree.Name(name):
                held = names.get(name, OTHER)
                if name == self.copies.member.team or Holds.SPOILT in held:
                    raise ToldApartError
                self.read |= {name, *(held & {Holds.EARLIER})}
                return held - {Holds.EARLIER}
            case tree.Dotted(owner, word):
                held = self.value(owner, names)
                if word in self.copies.varying:
                    self.read |= held - OTHER
                self.read |= {f".{word}"} if Holds.OTHER in held else set()
                return OTHER
            case tree.Conditional(condition, yes, no):
                self.use(condition, names)
                return self.value(yes, names) | self.value(no, names)
            case tree.Generator():
                return self._generated(node, names)
            case tree.Call():
                return self._called(node, names)
        for child in node.children():
            self.use(child, names)
        return OTHER

    def use(self, node: tree.Node, names: Names) -> None:
        """Go through a part whose very value counts, as on one side of `==`."""
        self.read |= self.value(node, names) - OTHER

    def has_the_copies(self, source: tree.Node, names: Names) -> bool:
        """Go through what a `for` goes through. Only there may the copies' team be named."""
        match source:
            case tree.Name(name) if name == self.copies.member.team:
                return True
            case tree.Arithmetic():
                return any([self.has_the_copies(part, names) for part in source.operands])  # noqa: C419 all are read
        self.use(source, names)
        return False

    def is_of_the_team(self, test: tree.Node, names: Names) -> bool | None:
        """The answer to a test such as `me.team == "foes"`, if it is about copies alone, and else None."""
        if not isinstance(test, tree.Comparison) or len(test.rest) != 1 or test.rest[0].symbol not in ("==", "!="):
            return None
        first, second = (self._team(side, names) for side in test.operands)
        return None if first is None or second is None else (first == second) == (test.rest[0].symbol == "==")

    def _team(self, node: tree.Node, names: Names) -> str | None:
        match node:
            case tree.Word(text):
                return text
            case tree.Dotted(tree.Name(name), "team") if names.get(name) in (OWN, COPY):
                return None if self.copies.has_team_field else as_word(self.copies.member.team)
        return None

    def _generated(self, node: tree.Generator, names: Names) -> Value:
        on_a_copy = {**names, node.variable: COPY}
        can_pass = not any(self.is_of_the_team(test, on_a_copy) is False for test in conditions_of(node.test))
        has_copies = self.has_the_copies(node.source, names) and can_pass
        inside = {**names, node.variable: COPY | OTHER if has_copies else OTHER}
        for part in filter(None, (node.test, node.key)):
            self.use(part, inside)
        if has_copies:
            self.read.add(Holds.COPY)
        if has_copies and node.function == "first":
            self.takes_the_first = True
            self.copies.tie_breaks.add(_field_of_key(node))
        if node.function in ("first", "pick"):
            return self.value(node.body, inside)
        self.use(node.body, inside)
        return OTHER

    def _called(self, call: tree.Call, names: Names) -> Value:
        member, definition = self.copies.member, self.copies.definitions.get(call.function)
        if call.function == member.team:
            is_another = [isinstance(own, tree.Word) and own.text != as_word(member.name) for own in call.arguments]
            if is_another != [True]:
                raise ToldApartError
        elif isinstance(definition, UserFunction):
            arguments = [self.value(argument, names) for argument in call.arguments]
            return self.value(definition.body.root, dict(zip(definition.parameters, arguments, strict=False)))
        elif not definition and call.function == Form.DRAW:
            self.drawn_from.update(*(deck.free_names() for deck in call.arguments[1:]))
        for argument in call.arguments:
            self.use(argument, names)
        rows = definition.rows if isinstance(definition, LookupTable) else ()
        return OTHER.union(*(self.value(row.result.root, {}) for row in rows))


def conditions_of(test: tree.Node | None) -> Sequence[tree.Node]:
    """The parts of a test that must all hold."""
    if isinstance(test, tree.Logic) and test.word == "and":
        return test.operands
    return [test] if test else []


def _field_of_key(loop: tree.Generator) -> str:
    """The field in a key such as `m.hp` or `-m.hp`."""
    key = loop.key
    if isinstance(key, tree.Arithmetic) and len(key.rest) == 1 and key.rest[0].symbol in "+-":
        key = key.rest[0].operand if isinstance(key.first, tree.Number) else None
    if not isinstance(key, tree.Dotted) or key.owner != tree.Name(loop.variable):
        raise ToldApartError
    return key.word
