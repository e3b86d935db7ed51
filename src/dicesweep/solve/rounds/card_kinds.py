"""Finds how far a chain tells its cards apart. One that only looks for aces needs two counts in its state, not 52."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from dicesweep.language import tree
from dicesweep.language.rules.chain import Rule
from dicesweep.language.rules.chain_reader.reading import KindsOfCard
from dicesweep.language.rules.state import CardCount
from dicesweep.language.statements import Statement, Update
from dicesweep.solve.pools.base import Pool, Reader, pools_behind
from dicesweep.solve.pools.detail import Detail
from dicesweep.solve.pools.sources import Carried, DeckCards
from dicesweep.solve.pools.table import Settings
from dicesweep.solve.rolls.choices import RollWithChoices
from dicesweep.solve.rolls.pool_maker import Value


class _PoolsNoted(RollWithChoices):
    """It notes each pool that it makes, as one that only goes onto a pile is never asked about."""

    def __init__(self, statements: Sequence[Statement], state: Sequence[str]) -> None:
        self.made: dict[Pool, None] = {}
        super().__init__(statements, {}, state)

    def value(self, node: tree.Node) -> Value:
        if isinstance(value := super().value(node), Pool):
            self.made[value] = None
        return value

    def detail_of_all_cards(self) -> Detail:
        readers: list[Reader] = [*self.asker.asked, *self.made]
        of_cards = [own for own in readers if any(isinstance(p, DeckCards | Carried) for p in pools_behind([own]))]
        details = (own.detail(Settings(fractions=False)) for own in (*of_cards, *pools_behind(of_cards)))
        return reduce(or_, details, Detail())


def kinds_of_card(rule: Rule, axes: Sequence[str], moves_cards: bool) -> KindsOfCard:
    """Compiles all of the rule but the decks' own bookkeeping, to learn what it asks about their cards.

    If it `moves_cards` between decks, then what it asks of any of them is asked of all.
    """
    counts = [variable for variable in rule.state.variables if isinstance(variable, CardCount)]
    bookkeeping = {count.name for count in counts}
    numbers = [value for value in rule.state.values if value.names.isdisjoint(bookkeeping)]
    parts: list[tuple[Sequence[Statement], list[tree.Expression]]] = [
        (_without(bookkeeping, rule.start), numbers),
        (_without(bookkeeping, rule.round), [*numbers, *rule.totals.values(), *rule.long_run.values()]),
        (rule.dice, rule.until),
        (rule.ending, list(rule.measure.values())),
    ]
    asked = {count.deck: Detail() for count in counts}
    for statements, results in parts:
        compiler = _PoolsNoted(statements, [*axes, *rule.state.names])
        compiler.split([compiler.result(result) for result in results])
        for deck in asked:
            faces = tuple(count.face for count in rule.state.cards_of(deck))
            asked[deck] |= compiler.detail_of_all_cards() if moves_cards else compiler.asker.detail_of_deck(faces)
    return {deck: detail.seen for deck, detail in asked.items()}


def _without(variables: set[str], statements: Sequence[Statement]) -> list[Statement]:
    return [
        Update({name: new for name, new in statement.changes.items() if name not in variables})
        if isinstance(statement, Update)
        else statement
        for statement in statements
    ]
