"""Resolves a name, and what follows a dot: a row's field, or a pool's symbol."""

from dataclasses import replace
from difflib import get_close_matches

from dicesweep.common.errors import quote, unknown
from dicesweep.language import terms, tree
from dicesweep.language.resolve import members
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.resolve.scope import TRUTHS
from dicesweep.language.values.rows import FieldOfRow
from dicesweep.language.values.shapes import UNKNOWN, Resolved, Shape, number_from
from dicesweep.language.values.teams import NOBODY


def name(resolver: Resolver, node: tree.Name) -> Resolved:
    if known := resolver.names.get(node.name):
        term = replace(known.stands_for or tree.Name(known.key), at=node.at, span=node.span)
        return Resolved(term.copied() if known.is_rolled_when_read else term, known.shape)
    if resolver.scope.has_lines and node.name in resolver.scope.decks and not resolver.depth:
        cards, shape = resolver.scope.decks[node.name]
        return Resolved(replace(cards, at=node.at), shape)
    if node.name in TRUTHS and node.name not in resolver.scope.unseen:
        return Resolved(tree.Number(TRUTHS[node.name], at=node.at), Shape(yes_no=True))
    if node.name == "nobody" and resolver.scope.roster.teams and node.name not in resolver.scope.unseen:
        return Resolved(tree.Number(NOBODY, at=node.at), Shape(members=frozenset([NOBODY])))
    return resolver.note(_why_unknown(resolver, node.name), node)


def _why_unknown(resolver: Resolver, name: str) -> str:
    scope, fields = resolver.scope, _fields_of(resolver, name)
    own_names = [known for known in resolver.names if "#" not in known]
    if sheet := scope.sheets.by_name.get(name):
        fix = f"Name one of its rows by its key, as in {name}({', '.join(sheet.key)})."
        if tree.Generator in resolver.expression.node_types:
            fix += f" To go through them all, make a team of it: `teams: {{all_{name}: {name}}}`."
        return f"{quote(name)} is a sheet. {fix}"
    if resolver.depth and not fields and name not in {*scope.symbols, *resolver.definitions}:
        offer = "".join(f" Did you mean {quote(near)}?" for near in get_close_matches(name, own_names, 1, 0.7))
        sight = "A definition sees only its arguments, the axes and the constants."
        return f"unknown name {quote(name)}.{offer} {sight} Pass anything else to it as an argument."
    if name in scope.unseen:
        return scope.unseen[name]
    if name == "none" and scope.roster.teams:
        return "for no member, write `nobody`. It counts as no, as in `if not target:`."
    if fields:
        return f"{quote(name)} is a profile. Use one of its fields, as in {name}.{fields[0]}."
    if name in scope.decks:
        return f"{quote(name)} is a deck. Write draw(1, {name}) for a card, or left({name}) for those still in it."
    if name in scope.symbols:
        return f"{quote(name)} is a symbol. Count it in a pool, as in p.{name}."
    if name in resolver.definitions:
        return f"{quote(name)} is a definition, so it is called with brackets: {name}(...)."
    for known in own_names:
        if name.startswith(f"{known}d") and name[len(known) + 1 :][:1].isdigit():
            return f"a named count needs brackets: ({known}){name.removeprefix(known)}."
        if name == f"d{known}":
            return f"named sides need brackets: d({known})."
    return unknown("name", name, own_names)


def _fields_of(resolver: Resolver, name: str) -> list[str]:
    """The fields that rules read straight from an axis of profiles. Each is a name, such as `weapon.shots`."""
    names = (*resolver.names, *resolver.scope.unseen)
    return list(dict.fromkeys(known.partition(".")[2] for known in names if known.startswith(f"{name}.")))


def dotted(resolver: Resolver, node: tree.Dotted) -> Resolved:
    scope = resolver.scope
    owner = node.owner.name if isinstance(node.owner, tree.Name) else ""
    known, in_axis = resolver.names.get(owner), tree.Name(f"{owner}.{node.word}", at=node.owner.at)
    if known is None or known.shape.rows is None:
        if node.word in _fields_of(resolver, owner):
            return name(resolver, in_axis)
        if (profiles := scope.sheets.by_axis.get(owner)) and known is scope.axes.get(owner):
            return resolver.note(unknown(f"field of {owner}", node.word, profiles.columns), node)
    errors_before = len(scope.errors)
    held = resolver.held(node.owner)
    if len(scope.errors) > errors_before:  # what follows the dot may be no symbol at all
        return Resolved(held.term, UNKNOWN)
    if held.shape.members is not None:
        return members.field_of(resolver, held, node)
    if held.shape.rows is not None:
        is_the_axis = known is scope.axes.get(owner) and in_axis.name in resolver.names
        return _field(resolver, node, held, name(resolver, in_axis) if is_the_axis else None)
    if held.shape.unknown and node.word not in scope.symbols:
        return Resolved(held.term, UNKNOWN)  # an argument that may be a row, of a sheet that this study may lack
    if held.shape.word:
        return resolver.note(_why_no_field(resolver, node, held.term), node)
    pool, shape = resolver.as_value(held, node.owner)
    if node.word not in scope.symbols:
        if scope.sheets.listed and not shape.pool:
            return resolver.note(f"this is a number, and no row or profile, so it has no {quote(node.word)}.", node)
        return resolver.note(unknown("symbol", node.word, sorted(scope.symbols)), node)
    resolver.need_pool(f".{node.word}", shape, node.owner)
    return Resolved(terms.SymbolCount(pool, node.word, at=node.at), number_from([shape]))


def _why_no_field(resolver: Resolver, node: tree.Dotted, word: tree.Node) -> str:
    """An axis of one word is most likely a misspelt sheet."""
    sheets, typed = resolver.scope.sheets, resolver.expression.text_of(node.owner)
    problem = f"{quote(typed)} is a word, and no row, so it has no {quote(node.word)}"
    if (codes := resolver.scope.possible_values(word)) and len(codes) == 1:
        return f"{problem}: {unknown('sheet', sheets.words.spellings[min(codes)], sheets.by_name)}"
    return f"{problem}. Look its row up in a sheet, as in {next(iter(sheets.by_name), 'classes')}({typed}).{node.word}."


def _field(resolver: Resolver, node: tree.Dotted, row: Resolved, one_roll: Resolved | None) -> Resolved:
    sheets = resolver.scope.sheets.holding(row.shape.rows or frozenset())
    if not any(node.word in sheet.columns for sheet in sheets):
        columns = [column for sheet in sheets for column in sheet.columns]
        return resolver.note(unknown(f"field of {sheets[0].name}", node.word, columns), node)
    return Resolved(FieldOfRow(row, node.word, one_roll, at=node.at), Shape(rolled=row.shape.rolled))
