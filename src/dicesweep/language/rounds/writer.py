"""Gathers the statements of a round, as its lines are resolved one by one."""

from collections.abc import Collection, Iterator, Mapping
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
from dicesweep.language.statements import Naming, Role, Statement, Update
from dicesweep.language.values.shapes import Resolved
from dicesweep.language.values.teams import LikeMembers

Guard = tree.Node  # YES for a line that is always reached, and NO for one that never is


def guard_or_none(guard: Guard) -> Guard | None:
    return None if guard == YES else guard


class StatementWriter:
    def __init__(self, scope: Scope, opponent: Mapping[str, tree.Expression]) -> None:
        """`opponent` has the test under which a choice is the opponent's, by the name that it sets."""
        roll_settings_when_read(scope)
        self.scope, self.opponent = scope, opponent
        self.decks = dict(scope.decks)  # as they are read from the state
        self.statements: list[Statement] = []
        self.droppable: set[str] = set()  # the keys of entries that matter only if they are read
        self.turns = 1  # how often the loops around the line in hand write it out
        self.unsorted: set[str] = set()  # the variables that were set since their like members were last sorted

    def finished(self, read: list[tree.Expression]) -> list[Statement]:
        """The statements, less the droppable ones that neither they nor these expressions read."""
        self._collect()
        needed, kept = {name for expression in read for name in expression.names}, []
        for statement in reversed(self.statements):
            if isinstance(statement, Update):
                needed.update(*(change.names for change in statement.changes.values()))
            elif statement.key in needed or statement.key not in self.droppable:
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
        self.unsorted.update(changes)

    def let_swap(self, like: LikeMembers, have_had_a_turn: Collection[int] = ()) -> None:
        """Tell the solver that here it may sort some copies, so long as it keeps apart those with these numbers."""
        self._collect()
        for is_done in (True, False):
            rows = like.variables(member for member in like.members if (member.number in have_had_a_turn) == is_done)
            if len(rows) > 1 and not all(map(self.unsorted.isdisjoint, rows)):
                self.statements.append(Update({}, interchangeable=rows))
            if len(rows) == len(like.members):
                self.unsorted.difference_update(*rows)

    @contextmanager
    def only_if_read(self) -> Iterator[None]:
        """The entries that are made within are dropped by `finished`, unless something reads them."""
        self._collect()
        yield
        self.droppable.update(entry.key for entry in self.scope.entries)

    @contextmanager
    def reading(self, expression: tree.Expression, guard: Guard, sets: str = "") -> Iterator[Resolver]:
        """A resolver for an expression that is reached where the guard holds. `sets` is the name that its line sets.

        A `ConfigError` in the `with` block is noted in the scope and not raised: the code after the block still runs.
        """
        entry = LetEntry(sets, self.opponent.get(sets)) if sets else None
        try:
            resolver = resolver_of(expression, self.scope)
            yield replace(resolver, entry=entry, guard=guard_or_none(guard), turns=self.turns)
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
        """Work the test out now, so that later lines which change what it reads cannot change it."""
        key = self.scope.new_key("reached")
        self.scope.add_guarded_entry(key, replace(source, root=test), None)
        return tree.Name(key)

    def set_name(
        self, name: str, value: Resolved, source: tree.Expression, guard: Guard, role: Role = Role.VALUE
    ) -> None:
        self.scope.names[name] = set_name(self.scope, name, value, source, guard_or_none(guard), role)

    def end_loop(self, variable: str) -> None:
        """Tell a sample game that the lines which follow are no part of the loop's last turn."""
        key, naming = self.scope.new_key("end of loop"), Naming(variable, Role.END_OF_LOOP)
        self.scope.add_guarded_entry(key, tree.constant(0), None, naming=naming)
