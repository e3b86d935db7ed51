"""Resolves `draw` and `left`. A draw becomes an entry of its own, and so does what it leaves in the deck."""

from dataclasses import replace

from dicesweep.common.errors import quote, unknown
from dicesweep.language import terms, tree
from dicesweep.language.functions import Function
from dicesweep.language.resolve import members
from dicesweep.language.resolve.calls import misused
from dicesweep.language.resolve.resolver import Resolver
from dicesweep.language.resolve.sources import compared, total_of, where
from dicesweep.language.values.cards import NO_CARDS
from dicesweep.language.values.shapes import EMPTY_PILE, Resolved, Shape, either


def left(resolver: Resolver, call: tree.Call) -> Resolved:
    cards, shape = resolver.scope.decks[_deck_name(resolver, call.arguments[0])]
    return Resolved(replace(cards, at=call.at), shape)


def draw(resolver: Resolver, call: tree.Call) -> Resolved:
    if resolver.inside:
        raise resolver.error(f"cards cannot be drawn inside {resolver.inside}. {misused.DRAW_ONCE}", call)
    how_many, deck = call.arguments
    count = resolver.number(how_many)
    if isinstance(deck, tree.Dotted) and deck.word in resolver.scope.roster.piles:
        drawn, shape = _from_a_member(resolver, call, count, deck)
    else:
        drawn, shape = _from_deck(resolver, call, resolver.where_taken(count.term), _deck_name(resolver, deck))
    return Resolved(drawn, shape._replace(several=how_many != tree.Number(1)))


def _from_deck(resolver: Resolver, call: tree.Call, count: tree.Node, name: str) -> Resolved:
    cards, shape = resolver.scope.named_cards(name), resolver.scope.decks[name].shape._replace(rolled=True)
    drawn = resolver.hoisted("drawn", terms.Draw(count, cards, at=call.at, span=call.span), shape)
    # Noted as not rolled: like a chain's state, what is left in a deck is never made afresh by `repeat`.
    rest = resolver.hoisted(name, terms.Left(cards, drawn, at=call.at), Shape())
    resolver.scope.decks[name] = Resolved(rest, shape)
    return Resolved(drawn, shape)


def _from_a_member(resolver: Resolver, call: tree.Call, count: Resolved, pile: tree.Dotted) -> Resolved:
    """It draws from the pile of each member that may be meant, and takes no cards from all but one."""
    member = resolver.held(pile.owner)
    if member.shape.members is None and not member.shape.unknown:
        typed = quote(resolver.expression.text_of(pile.owner))
        raise resolver.error(f"{typed} is no member, so it has no {quote(pile.word)}.", pile.owner)
    piles = members.piles_meant(resolver, member, pile.word)
    if piles and member.shape.members and len(member.shape.members) == 1:
        return _from_deck(resolver, call, resolver.where_taken(count.term), *piles.values())
    amount = resolver.settled_first(total_of(count.term), count.shape)
    who = resolver.settled_first(member.term, member.shape)
    draws = [
        _from_deck(resolver, call, where(compared(who, "==", tree.Number(number)), amount), name)
        for number, name in piles.items()
    ]
    cards = terms.Apply(Function.POOL, tuple(drawn.term for drawn in draws) or (NO_CARDS,), at=call.at)
    return Resolved(cards, either([EMPTY_PILE, *(drawn.shape for drawn in draws)]))


def _deck_name(resolver: Resolver, node: tree.Node) -> str:
    if not isinstance(node, tree.Name):
        team, fix = next(iter(resolver.scope.roster.teams), None), ""
        if team and isinstance(node, tree.Dotted):
            fix = f" For each member to have a pile, write `piles: [{team}.{node.word}]`."
        raise resolver.error(f"this must be the name of a deck, from `decks`.{fix}", node)
    if node.name not in resolver.scope.decks:
        hint = "" if resolver.scope.decks else " Decks are listed under `decks`, and drawn from in `let`."
        if resolver.scope.has_lines and node.name in resolver.names:
            hint = f" To draw from {quote(node.name)}, list it under `piles`."
        raise resolver.error(unknown("deck", node.name, resolver.scope.decks) + hint, node)
    if resolver.depth:
        raise resolver.error(f"a definition sees no deck. {misused.PASS_THE_CARDS}", node)
    return node.name
