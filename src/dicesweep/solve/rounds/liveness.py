"""Forgets, between rounds, each field or count of cards that nothing will read before it is set again.

A discard pile that is never looked at, or an order of play that is rolled anew each round, would otherwise multiply
the states. They are held at 0. A compiler's textbook calls this live-variable analysis.
"""

from collections.abc import Sequence
from dataclasses import replace

from dicesweep.language import terms, tree
from dicesweep.language.rules.chain import Rule
from dicesweep.language.rules.state import StateNumber
from dicesweep.language.statements import Let, Statement, Update, expressions_in


def without_dead_state(rule: Rule) -> Rule:
    """The names of `start` are left alone, as messages speak of their values."""
    named = {variable.name for variable in rule.state.variables if isinstance(variable, StateNumber)}
    if len(named) == len(rule.state.variables):
        return rule
    live = named | _names_in([*rule.until, *expressions_in(rule.ending), *rule.measure.values()])
    after_a_round = _names_in([*rule.totals.values(), *rule.long_run.values()])
    while more := _pruned(rule.round, live | after_a_round)[1].intersection(rule.state.names) - live:
        live |= more
    dead = {name: replace(tree.constant(0), line=rule.line_of(name)) for name in rule.state.names if name not in live}
    if not dead:
        return rule
    start, each_round = _pruned(rule.start, live)[0], _pruned(rule.round, live | after_a_round)[0]
    return rule._replace(start=[*start, Update(dead)], round=[*each_round, Update(dead)])


def _names_in(expressions: Sequence[tree.Expression]) -> set[str]:
    return {name for expression in expressions for name in expression.names}


def _is_always_done(entry: Let) -> bool:
    """A draw may find too few cards, and a loop's turn tells apart the choices within it."""
    return entry.value.number is not None or bool(entry.value.node_types & {terms.Choose, terms.Draw})


def _pruned(statements: Sequence[Statement], live: set[str]) -> tuple[list[Statement], set[str]]:
    """The statements without those whose values nothing reads, and what is live before them."""
    live, kept = set(live), list[Statement]()
    for statement in reversed(statements):
        if isinstance(statement, Let):
            if statement.key in live or _is_always_done(statement):
                live |= statement.value.names
                kept.append(statement)
        else:
            changes = {name: value for name, value in statement.changes.items() if name in live}
            fields = [column for column in zip(*statement.interchangeable, strict=True) if not live.isdisjoint(column)]
            live = live.difference(changes).union(_names_in(list(changes.values())), *fields)
            kept.append(Update(changes, tuple(zip(*fields, strict=True))))
    return kept[::-1], live
