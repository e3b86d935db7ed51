"""Gathers the statements of a round, as its lines are resolved one by one."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from dicesweep.common.errors import ConfigError
from dicesweep.language import terms, tree
from dicesweep.language.resolve.expressions import resolver_of
from dicesweep.language.resolve.resolver import LetEntry, Resolver
from dicesweep.language.resolve.scope import Scope
from dicesweep.language.resolve.sources import YES
from dicesweep.language.rounds import piles
from dicesweep.language.rounds.names import roll_settings_when_read, set_name
from dicesweep.language.statements import Statement, Update
from dicesweep.language.values.shapes import Resolved

Guard = tree.Node  # YES for a line that is always reached, and NO for one that never is


def if_any(guard: Guard) -> Guard | None:
    return None if guard == YES else guard


class StatementWriter:
    def __init__(self, scope: Scope, opponent: Mapping[str, tree.Expression]) -> None:
        """`opponent` has the test under which a choice is the opponent's, by the name that it sets."""
        roll_settings_when_read(scope)
        self.scope, self.opponent = scope, opponent
        self.decks = dict(scope.decks)  # as they are read from the state
        self.statements: list[Statement] = []
        self.scaffolding: set[str] = set()  # the keys of entries that matter only if they are read
        self.turns = 1  # of all the loops around the line in hand

    def finished(self, read: list[tree.Expression]) -> list[Statement]:
        """The statements, less the scaffolding that neither they nor these expressions read."""
        self._collect()
        needed, kept = {name for expression in read for name in expression.names}, []
        for statement in reversed(self.statements):
            if isinstance(statement, Update):
                needed.update(*(change.names for change in statement.changes.values()))
            elif statement.key in needed or statement.key not in self.scaffolding:
                needed |= statement.value.names
            else:
                continue
            kept.append(statement)
        return kept[::-1]

    def _collect(self) -> None:
        self.statements += self.scope.entries
        self.scope.entries.clear()

    def update(self, changes: Mapping[str, tree.Node], source: tree.Expression) -> None:
        self._collect()
        if changes:
            self.statements.append(Update({name: replace(source, root=term) for name, term in changes.items()}))

    @contextmanager
    def only_if_read(self) -> Iterator[None]:
        self._collect()
        yield
        self.scaffolding.update(entry.key for entry in self.scope.entries)

    @contextmanager
    def reading(self, expression: tree.Expression, guard: Guard, sets: str = "") -> Iterator[Resolver]:
        """An error is noted, and the next line is gone on to. `sets` names what a choice here would set."""
        entry = LetEntry(sets, self.opponent.get(sets)) if sets else None
        try:
            resolver = resolver_of(expression, self.scope)
            yield replace(resolver, entry=entry, guard=if_any(guard), turns=self.turns)
        except ConfigError as error:
            self.scope.errors.append(error)
        self.count_what_is_left(expression)

    def count_what_is_left(self, source: tree.Expression) -> None:
        """After a draw, the deck's counts in the state are brought up to date."""
        changes: dict[str, tree.Node] = {}
        for name, deck in self.decks.items():
            if (left := self.scope.decks[name]) is not deck:
                changes |= {count: terms.Copies(left.term, face) for face, count in piles.counts_of(deck).items()}
        self.update(changes, source)
        self.scope.decks |= self.decks

    def named_guard(self, test: tree.Node, source: tree.Expression) -> Guard:
        key = self.scope.new_key("reached")
        self.scope.add_step(key, replace(source, root=test), None)
        return tree.Name(key)

    def set_name(self, name: str, value: Resolved, source: tree.Expression, guard: Guard) -> None:
        self.scope.names[name] = set_name(self.scope, name, value, source, if_any(guard), name)
