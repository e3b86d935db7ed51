"""Finds how far a chain tells its cards apart. One that only looks for aces needs two counts in its state, not 52."""

from collections.abc import Sequence

from dicesweep.language import tree
from dicesweep.language.rules.chain import Rule
from dicesweep.language.rules.chain_reader.reading import KindsOfCard
from dicesweep.language.rules.state import CardCount
from dicesweep.language.statements import Statement, Update
from dicesweep.solve.pools.detail import Detail
from dicesweep.solve.rolls.choices import RollWithChoices


def kinds_of_card(rule: Rule, axes: Sequence[str]) -> KindsOfCard:
    """Compiles all of the rule but the decks' own bookkeeping, to learn what it asks about their cards."""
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
        compiler = RollWithChoices(statements, {}, [*axes, *rule.state.names])
        compiler.split([compiler.result(result) for result in results])
        for deck in asked:
            asked[deck] |= compiler.asker.detail_of_deck(tuple(count.face for count in rule.state.cards_of(deck)))
    return {deck: detail.seen for deck, detail in asked.items()}


def _without(variables: set[str], statements: Sequence[Statement]) -> list[Statement]:
    return [
        Update({name: new for name, new in statement.changes.items() if name not in variables})
        if isinstance(statement, Update)
        else statement
        for statement in statements
    ]
