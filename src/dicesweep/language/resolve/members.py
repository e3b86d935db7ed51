"""Resolves what is asked of teams: a member's field, and a member by its name."""

from collections.abc import Mapping
from dataclasses import replace

from dicesweep.common.errors import unknown
from dicesweep.common.text import QUOTES, as_word
from dicesweep.language import terms, tree
from dicesweep.language.resolve import lasting
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.resolve.sources import NO, YES, Bindings, where
from dicesweep.language.values.cards import NO_CARDS
from dicesweep.language.values.holdings import of_field
from dicesweep.language.values.rows import FieldOfRow, NoRow, looked_up, lookup_rows
from dicesweep.language.values.shapes import EMPTY_PILE, Resolved, Shape, either
from dicesweep.language.values.teams import NOBODY


def field_of(resolver: Resolver, member: Resolved, node: tree.Dotted) -> Resolved:
    roster, name, rolled = resolver.scope.roster, node.word, member.shape.rolled
    if name in ("name", "team") and name not in (*roster.fields, *roster.changing_fields, *roster.piles):
        return resolver.word_of_member(member, name)
    members = [roster.member(number) for number in sorted(member.shape.members or ()) if number != NOBODY]
    if name in roster.piles:
        return _pile_of(resolver, member, node)
    if name in roster.changing_fields:
        variables = {one.number: tree.Name(one.variable(name)) for one in members}
        term = _by_member(member, variables, lasting.blank(resolver.scope, of_field(name)))
        return Resolved(term, lasting.shape_of(resolver.scope, of_field(name))._replace(rolled=rolled))
    having = {one.number for one in members if name in one.rows}
    if name in ("name", "team") and len(having) < len(members):
        return _name_or_team(resolver, member, node, having)
    if name in roster.fields:
        return _given_field(resolver, member, node)
    known = sorted({*roster.fields, *roster.changing_fields, *roster.piles, "name", "team"})
    return resolver.note(f"{unknown('field', name, known)} No member has it, and no line sets it.", node)


def piles_meant(resolver: Resolver, member: Resolved, field: str) -> dict[int, str]:
    """The name of the pile of each member that this may be, if it has one."""
    roster, numbers = resolver.scope.roster, sorted((member.shape.members or frozenset()) - {NOBODY})
    names = {number: roster.member(number).variable(field) for number in numbers}
    return {number: name for number, name in names.items() if name in resolver.scope.decks}


def _pile_of(resolver: Resolver, member: Resolved, node: tree.Dotted) -> Resolved:
    piles = {number: resolver.scope.decks[name] for number, name in piles_meant(resolver, member, node.word).items()}
    term = _by_member(member, {number: pile.term for number, pile in piles.items()}, NO_CARDS)
    shape = either([EMPTY_PILE, *(pile.shape for pile in piles.values())])
    return Resolved(replace(term, at=node.at), shape._replace(rolled=shape.rolled or member.shape.rolled))


def _name_or_team(resolver: Resolver, member: Resolved, node: tree.Dotted, with_a_field: set[int]) -> Resolved:
    """It is the word under which the member is listed, but for the members that have a field so named."""
    if not with_a_field:
        return resolver.word_of_member(member, node.word)
    bindings = Bindings(resolver.scope)
    member = member._replace(term=bindings.once(member.term))
    listed, shape = resolver.word_of_member(member, node.word)
    given, given_shape = resolver.as_word(_given_field(resolver, member, node), node)
    has_it = _by_member(member, dict.fromkeys(with_a_field, YES), NO)
    return bindings.around(Resolved(where(has_it, given, listed), either([shape, given_shape])))


def _given_field(resolver: Resolver, member: Resolved, node: tree.Dotted) -> Resolved:
    """A field that no line sets is read from the row that gives it, like any other field."""
    roster, numbers = resolver.scope.roster, sorted(member.shape.members or ())
    of_members = {number: roster.member(number).rows for number in numbers if number != NOBODY}
    rows = {number: own[node.word] for number, own in of_members.items() if node.word in own}
    if not rows:
        no_text = tree.Number(resolver.scope.sheets.words.code(""))
        return Resolved(tree.Number(0), Shape(label=no_text, rerollable=True))
    blank = [roster.blank_row] if len(rows) < len(numbers) else []
    possible = frozenset(blank).union(*(row.shape.rows or () for row in rows.values()))
    term = _by_member(member, {number: row.term for number, row in rows.items()}, tree.Number(roster.blank_row))
    row = Resolved(term, Shape(rolled=member.shape.rolled, rows=possible))
    return Resolved(FieldOfRow(row, node.word, at=node.at), Shape(rolled=member.shape.rolled))


def _by_member(member: Resolved, results: Mapping[int, tree.Node], otherwise: tree.Node) -> tree.Node:
    ways = {number: results.get(number, otherwise) for number in sorted(member.shape.members or [NOBODY])}
    if len(alike := set(ways.values())) == 1:
        return alike.pop()
    return looked_up(member.term, (terms.Row(number, number, way) for number, way in ways.items()))


def member_named(resolver: Resolver, call: tree.Call) -> Resolved:
    """`party("Cleric")` is that member, its first copy, or nobody where it has none."""
    roster, words, team = resolver.scope.roster, resolver.scope.sheets.words, call.function
    names = roster.teams[team]
    usage = f'is found by its name, as in {team}("{names[0]}").'
    if len(call.arguments) != 1:
        raise resolver.error(f"a member {usage}", call)
    (argument,) = call.arguments
    given = resolver.anything(argument)
    if isinstance(argument, tree.Word | tree.Number):
        typed = resolver.expression.text_of(argument).strip(QUOTES)
        if as_word(typed) not in map(as_word, names):
            raise resolver.error(unknown(f"member of {team}", typed, names), argument)
        given = Resolved(tree.Number(words.code(typed)), Shape(word=True))
    if not resolver.has_word(given) and not given.shape.unknown:
        raise resolver.error(f"this is a number, and no name. A member {usage}", argument)
    name, shape = resolver.as_word(given, argument)
    first = dict.fromkeys(map(words.code, names), NOBODY)
    first |= {words.code(member.name): member.number for member in reversed(roster.members_of(team))}
    if isinstance(name, tree.Number) and name.value in first:
        return Resolved(tree.Number(first[name.value], at=call.at), Shape(members=frozenset([first[name.value]])))
    refusal = NoRow(f"{team} has no member named ", words=words.spellings)
    found = terms.Lookup(name, lookup_rows(first), refusal, at=call.at)
    return Resolved(found, Shape(rolled=shape.rolled, members=frozenset(first.values())))


def teams_joined(resolver: Resolver, node: tree.Arithmetic, operands: list[Resolved]) -> Resolved:
    """`party + foes`."""
    teams = [team for operand in operands for team in operand.shape.teams or ()]
    if any(link.symbol != "+" for link in node.rest) or any(not (o.shape.teams or o.shape.unknown) for o in operands):
        problem = "a team can only be joined to other teams, as in `party + foes`."
        raise resolver.error(f"{problem} To leave some members out, add a test: `for m in party if m != me`.", node)
    if len(set(teams)) < len(teams):
        raise resolver.error("this can name the same team twice. Name each once.", node)
    joined = node.with_operands([operand.term for operand in operands])
    return Resolved(
        replace(joined, at=node.at), Shape(rolled=any(o.shape.rolled for o in operands), teams=tuple(teams))
    )
