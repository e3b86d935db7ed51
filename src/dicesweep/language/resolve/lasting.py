"""Reads and sets what lasts from round to round: a name of the state, or a field that lines set.

Each holds one kind of thing for the whole game. Its first value says which. For a field that no member is given, the
lines that set it do.
"""

from collections.abc import Callable

from dicesweep.common.errors import quote
from dicesweep.language import tree
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.resolve.scope import Scope
from dicesweep.language.values.holdings import Holding, ValueKind, kind_of
from dicesweep.language.values.shapes import UNKNOWN, Resolved, Shape
from dicesweep.language.values.teams import NOBODY

_HOW_TO_START = {
    ValueKind.NUMBER: "give it a number to start with",
    ValueKind.WORD: "give it a word to start with",
    ValueKind.MEMBER: "start it as `nobody`, or as a member",
    ValueKind.ROW: "start it as a row",
}


def shape_of(scope: Scope, name: str) -> Shape:
    match holding := scope.holdings.get(name, Holding()):
        case Holding(ValueKind.WORD):
            return Shape(word=True)
        case Holding(ValueKind.MEMBER):
            return Shape(members=frozenset([NOBODY, *(member.number for member in scope.roster.members)]))
        case Holding(ValueKind.ROW):
            return Shape(rows=holding.rows | ({scope.roster.blank_row} if name.startswith(".") else set()))
        case Holding(ValueKind.UNSETTLED):
            return UNKNOWN
    return Shape(stored=holding.is_a_total)


def blank(scope: Scope, name: str) -> tree.Node:
    """A field of nobody, or of a member that is not given it."""
    kind = scope.holdings.get(name, Holding()).kind
    if kind is ValueKind.WORD:
        return tree.Number(scope.sheets.words.code(""))
    return tree.Number(scope.roster.blank_row if kind is ValueKind.ROW else 0)


def spelling(scope: Scope, name: str) -> Callable[[int], str] | None:
    return scope.spelling(shape_of(scope, name))


def kept(resolver: Resolver, name: str, value: Resolved, typed: str, may_decide: bool = False) -> Resolved:
    """The right side of whatever sets `name`, as the state keeps it. `typed` is the left side.

    It `may_decide` what the name holds, if nothing has yet.
    """
    scope, node = resolver.scope, resolver.expression.root
    if value.shape.unknown:
        return value
    if value.shape.teams:
        raise resolver.error(f"{quote(typed)} cannot hold a team. Keep its name as a word, as `m.team` is.", node)
    holding, given = scope.holdings.get(name, Holding()), kind_of(value.shape)
    if resolver.counts_as_its_label(value) and holding.kind is not ValueKind.ROW:
        given = ValueKind.NUMBER
    if may_decide and holding.kind in (ValueKind.NUMBER, ValueKind.UNSETTLED):
        holding = Holding(given, holding.is_a_total)

    if holding.kind is ValueKind.WORD and given is ValueKind.NUMBER and value.shape.label:
        value = resolver.as_word(value, node)
    elif holding.kind is not given and not (holding.kind is ValueKind.MEMBER and value.term == tree.Number(NOBODY)):
        raise resolver.error(_why_not(name, typed, holding.kind, given), node)
    elif given is ValueKind.ROW:
        sheets = scope.sheets.holding(value.shape.rows or frozenset())
        holding = holding._replace(rows=holding.rows.union(*map(scope.sheets.rows_of, sheets)))
    elif holding.kind is ValueKind.NUMBER:
        value = resolver.as_number(value, node)
        if value.shape.stored or (value.shape.pool and value.shape.several):
            holding = holding._replace(is_a_total=True)
    if holding != Holding() or name in scope.holdings:
        scope.holdings[name] = holding
    return value


def _why_not(name: str, typed: str, held: ValueKind, given: ValueKind) -> str:
    problem = f"{quote(typed)} holds {held.value}, and this is {given.value}."
    if held is ValueKind.NUMBER and given in (ValueKind.MEMBER, ValueKind.ROW):
        problem += " Add one of its fields, after a dot."
    if name.startswith(".") and given in (ValueKind.MEMBER, ValueKind.ROW):
        return f"{problem} For a field to hold {given.value}, leave it out under `teams`, and set it to nothing else."
    return f"{problem} For it to hold {given.value} all through the game, {_HOW_TO_START[given]}."
