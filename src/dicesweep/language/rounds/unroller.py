"""Turns a round's lines into a flat list of statements, which has no `if`, no loop and no `stop`.

Each line is given a *guard*: a number that is 1 where the line is reached, and else 0. Where it is 0, the line rolls
nothing and changes nothing. A compiler's textbook calls this if-conversion. Loops are unrolled, turn by turn.

    if d20 >= 10:         Let(reached, d20 >= 10)
      hp -= d6            Update(hp: hp - (d6 if reached else 0))
"""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from functools import partial

from dicesweep.common.errors import quote
from dicesweep.language import tree
from dicesweep.language.resolve import sources
from dicesweep.language.resolve.expressions import check_size
from dicesweep.language.resolve.scope import Scope
from dicesweep.language.resolve.sources import NO, YES, Bindings, LoopTurn, all_hold
from dicesweep.language.rounds.assignments import Assigner
from dicesweep.language.rounds.lines import Assignment, ForBlock, IfBlock, Lines, Stop, names_set_in
from dicesweep.language.rounds.names import Names, where_ways_meet
from dicesweep.language.rounds.writer import Guard, StatementWriter, guard_or_none
from dicesweep.language.statements import Role
from dicesweep.language.values.shapes import UNKNOWN, Resolved
from dicesweep.language.values.teams import LikeMembers

Way = Callable[[Guard], Guard]  # does some lines, and gives the guard of those that follow them


class Unroller:
    """Call `play`, and then `writer.finished` for the statements.

    Errors are noted in the scope. The scope is left with the names as they stand when the round ends.
    """

    def __init__(self, scope: Scope, state: frozenset[str], opponent: Mapping[str, tree.Expression]) -> None:
        self.scope, self.writer = scope, StatementWriter(scope, opponent)
        self.assigner = Assigner(self.writer, state)
        self.stops: list[tuple[Guard, Names, tree.Expression]] = []  # where each is reached, with the names there
        self.like: Sequence[LikeMembers] = ()

    def play(self, lines: Lines, like: Sequence[LikeMembers] = ()) -> None:
        scope, self.like = self.scope, like
        for name in names_set_in(lines):
            nearest = "".join(f" Did you mean {quote(own)}?" for own in get_close_matches(name, self.assigner.state, 1))
            scope.unseen[name] = (
                f"{quote(name)} is not set yet.{nearest} A name lasts only for its round: to keep it from one to the "
                f"next, give it a first value under `start`, or list it under `piles` if it holds cards."
            )
        if self._lines(lines, YES) == NO:  # every way stops, so the last `stop` stands for the end of the lines
            scope.names = dict(self.stops.pop()[1])
        for stopped, names, source in reversed(self.stops):
            with self.writer.only_if_read():
                scope.names = where_ways_meet(scope, stopped, names, scope.names, source, None)

    def _lines(self, lines: Lines, guard: Guard) -> Guard:
        """Gives the guard of whatever follows them, which differs from their own if they can `stop`."""
        for line in lines:
            if guard == NO:
                break
            match line:
                case Assignment():
                    self.assigner.assign(line, guard)
                case IfBlock(test, yes, no):
                    holds = self._test(test, test.root, guard)
                    guard = self._either(guard, holds, partial(self._lines, yes), partial(self._lines, no), test)
                case ForBlock():
                    guard = self._loop(line, guard)
                case Stop():
                    self.stops.append((guard, dict(self.scope.names), tree.Expression(YES, "stop", line.line)))
                    guard = NO
        return guard

    def _test(self, source: tree.Expression, test: tree.Node, guard: Guard) -> Guard:
        """The guard that holds where this one does, and the test too."""
        with self.writer.reading(source, guard) as resolver:
            check_size(term := resolver.truth(test).term, source)
            return self.writer.named_guard(tree.Logic("and", (term,) if guard == YES else (guard, term)), source)
        return tree.Name(self.scope.new_key("faulty"))  # `reading` has noted an error

    def _either(self, guard: Guard, holds: Guard, yes: Way, no: Way, source: tree.Expression) -> Guard:
        """Do `yes` where `holds` does, and `no` in the rest of the guard. Gives the guard of what follows both."""
        scope, before = self.scope, dict(self.scope.names)
        with self.writer.only_if_read():
            fails = self.writer.named_guard(all_hold(guard, tree.Not(holds)), source)
        after_yes, names_yes = yes(holds), scope.names
        scope.names = before
        after_no = no(fails)
        if after_no == NO:  # that way always stops, so only the other goes on
            scope.names = names_yes
            return after_yes
        if after_yes == NO:
            return after_no
        with self.writer.only_if_read():
            scope.names = where_ways_meet(scope, holds, names_yes, scope.names, source, guard_or_none(guard))
            if (after_yes, after_no) == (holds, fails):  # neither way can stop
                return guard
            return self.writer.named_guard(tree.Logic("or", (after_yes, after_no)), source)

    def _loop(self, block: ForBlock, guard: Guard) -> Guard:
        outer, errors, have_had_a_turn = self.writer.turns, len(self.scope.errors), set[int]()
        for turn in self._turns_of(block, guard):
            if turn.happens == YES:
                guard = self._turn(block, turn, guard)
            else:
                happens = self.writer.named_guard(all_hold(guard, turn.happens), block.head)
                guard = self._either(guard, happens, partial(self._turn, block, turn), _nothing, block.head)
            if guard == NO or len(self.scope.errors) > errors:
                break
            have_had_a_turn.update(turn.value.shape.members or ())
            for like in (like for like in self.like if id(block) in like.loops):
                self.writer.let_swap(like, have_had_a_turn)
        self.writer.turns = outer
        self.writer.end_loop(block.loop.variable)
        return guard

    def _turns_of(self, block: ForBlock, guard: Guard) -> list[LoopTurn]:
        """The loop's turns, which are fixed as it begins. A faulty head gives one, so that its body is checked too."""
        loop, turns = block.loop, [LoopTurn(Resolved(NO, UNKNOWN))]
        with self.writer.reading(block.head, guard) as resolver:
            if self.assigner.is_taken(loop.variable):
                raise resolver.error(f"the name {quote(loop.variable)} is already taken. Choose another.", loop.body)
            bindings = Bindings(self.scope)
            listed = sources.read_source(resolver, loop, bindings)
            if isinstance(listed, Resolved):
                listed = sources.dice_in_order(resolver, loop.source, listed, bindings)
            inside = sources.nested(resolver, loop, len(listed))
            turns = sources.in_order(inside, loop, listed, bindings) if loop.key and listed else listed
            with self.writer.only_if_read():
                bindings.hoist(resolver)
            self.writer.turns = inside.turns
        return turns if self.scope.is_of_a_cell else self._turns_to_check(block, turns)

    def _turns_to_check(self, block: ForBlock, turns: list[LoopTurn]) -> list[LoopTurn]:
        """A study's rule is never played, so a turn is written out only if it may show something new."""
        if not turns:  # its lines are still checked, and its choices are still known
            return [LoopTurn(Resolved(NO, UNKNOWN), tree.Name(self.scope.new_key("never")))]
        # Where the order is known only in play, as with initiative, each turn may be any member's.
        first = turns[0].value.shape
        are_alike = first.members is not None and all(turn.value.shape == first for turn in turns)
        passed_on = self.scope.names.keys() & names_set_in(block.body)  # what these may hold can grow with each turn
        return turns[:1] if are_alike and passed_on <= self.assigner.state else turns

    def _turn(self, block: ForBlock, turn: LoopTurn, guard: Guard) -> Guard:
        loop, body = block.loop, partial(self._lines, block.body)
        self.writer.set_name(loop.variable, turn.value, block.head, guard, Role.TURN)
        if not loop.test:
            return body(guard)
        return self._either(guard, self._test(block.head, loop.test, guard), body, _nothing, block.head)


def _nothing(guard: Guard) -> Guard:
    return guard
