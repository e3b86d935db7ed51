"""Goes through a round's lines to find which copies it cannot tell apart, and where they may be sorted."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from dicesweep.common.text import lower
from dicesweep.language import tree
from dicesweep.language.rounds.lines import Assignment, ForBlock, IfBlock, Lines, Stop, fields_set_in, names_set_in
from dicesweep.language.rules.chain_reader.likeness.expressions import (
    OTHER,
    OWN,
    CopiesOfOne,
    ExpressionEffects,
    Holds,
    Names,
    Thing,
    ToldApartError,
    conditions_of,
)
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.values.teams import LikeMembers, Member, Roster

_SPOILT = frozenset([Holds.SPOILT])
_STOP = "the end of the round"


def like_members(written: WrittenRules, roster: Roster) -> Iterator[LikeMembers]:
    """A copy whose row was rolled is unlike the others, and a player who chooses must be told which is which."""
    by_entry: dict[tuple[str, str], list[Member]] = defaultdict(list)
    for member in roster.members if written.round and not written.goals else ():
        by_entry[member.team, member.name].append(member)
    for first, *others in by_entry.values():
        if not others or any(member.rows != first.rows for member in others):
            continue
        varying = {*fields_set_in(written.setup), *(name for name in roster.changing_fields if name in first.rows)}
        has_team_field = "team" in (*roster.fields, *roster.changing_fields)
        copies = CopiesOfOne(first, {own.name: own for own in written.define}, has_team_field, varying)
        # The first time through finds the fields that the round sets.
        if _holds(written, copies, []) and _holds(written, copies, []) and varying:
            loops = [id(loop) for loop in _loops_in(written.round, first.team) if _holds(written, copies, [loop])]
            yield LikeMembers([first, *others], sorted(varying), loops)


def _loops_in(lines: Lines, team: str) -> Iterator[ForBlock]:
    """The loops that are worth trying. Past an `if`, the lines of its `else` may still need to know who is who."""
    for block in (line for line in lines if isinstance(line, ForBlock)):
        if team not in block.loop.source.free_names():
            yield from (block, *_loops_in(block.body, team))
        elif not block.loop.key:
            yield block


def _holds(written: WrittenRules, copies: CopiesOfOne, sorting: Sequence[ForBlock]) -> bool:
    """Whether the copies are alike, even if they are sorted after each turn of these loops."""
    decks = {deck.name for deck in (*written.decks, *written.piles)}
    proof = _Proof(copies, {lower(name) for name, _ in written.start}, decks, sorting)
    try:
        names = proof.lines(written.round, {})
        for _, expression in (*written.totals, *written.long_run):
            proof.expression(expression.root, _either(names, proof.at_a_stop))
        for _, expression in (*written.until, *written.measure, *written.outcomes):
            proof.expression(expression.root, {})
    except ToldApartError:
        return False
    return all(copies.varying <= {name} for name in copies.tie_breaks)


@dataclass
class _Effects:
    read: set[Thing] = field(default_factory=set)
    set_anew: set[Thing] = field(default_factory=set)
    added_to: set[Thing] = field(default_factory=set)  # which gives the same in any order

    @property
    def changed(self) -> set[Thing]:
        return self.set_anew | self.added_to


@dataclass
class _Proof:
    """Each method takes what the round's own names may hold, and gives the same for the lines that follow."""

    copies: CopiesOfOne
    state: Collection[str]  # the names of `start`
    decks: Collection[str]
    sorting: Sequence[ForBlock]
    effects: _Effects = field(default_factory=_Effects)  # of a copy's turn, during one
    at_a_stop: Names = field(default_factory=dict)
    is_a_copys_turn: bool = False
    is_between_copies: bool = False  # some of them may have had their turn, and others not

    def lines(self, lines: Lines, names: Names) -> Names:
        for line in lines:
            match line:
                case Assignment():
                    names = self._assignment(line, names)
                case IfBlock(test, yes, no):
                    holds = ExpressionEffects(self.copies).is_of_the_team(test.root, names)
                    names = self.expression(test.root, names)[1]
                    ways = [yes, no] if holds is None else [yes if holds else no]
                    names = _either(*(self.lines(way, names) for way in ways))
                case ForBlock():
                    names = self._loop(line, names)
                case Stop():
                    self.effects.set_anew.add(_STOP)
                    self.at_a_stop = _either(self.at_a_stop, _forgetting_who(names))
        return names

    def expression(self, node: tree.Node, names: Names, is_kept: bool = False) -> tuple[frozenset[Holds], Names]:
        """What it may give. It `is_kept` if it is only given a name."""
        reading = ExpressionEffects(self.copies)
        value = reading.value(node, names)
        self.effects.read |= reading.read | (set() if is_kept else value - OTHER)
        self.effects.set_anew |= reading.drawn_from
        if not reading.takes_the_first:
            return value, names
        # Of two equal copies, `first` may or may not take one that a name holds, or one that has had its turn.
        if self.is_between_copies or any(Holds.COPY in names.get(name, ()) for name in node.free_names()):
            raise ToldApartError
        return value, _forgetting_who(names)

    def _assignment(self, line: Assignment, names: Names) -> Names:
        target, effects = line.target.root, self.effects
        changed = effects.set_anew if line.symbol == "=" or line.name in self.decks else effects.added_to
        if isinstance(target, tree.Dotted):
            both = tree.Conditional(line.value.root, target.owner, target.owner)  # one expression, that gives the owner
            owner, names = self.expression(both, names, is_kept=True)
            changed |= owner - OTHER | ({f".{target.word}"} if Holds.OTHER in owner else set())
            self.copies.varying |= {target.word} if owner - OTHER else set()
            return names
        assert line.name
        value, names = self.expression(line.value.root, names)
        if line.name in self.state or line.name in self.decks:
            changed.add(line.name)
        elif line.symbol == "=":
            return {**names, line.name: value}
        else:
            self.expression(target, names)
        return names

    def _loop(self, block: ForBlock, names: Names) -> Names:
        loop, reading = block.loop, ExpressionEffects(self.copies)
        has_copies, outer = reading.has_the_copies(loop.source, names), self.is_between_copies
        if reading.takes_the_first or (has_copies and self.is_a_copys_turn):
            raise ToldApartError
        self.effects.read |= reading.read
        self.effects.set_anew |= reading.drawn_from
        self.is_between_copies |= has_copies and loop.key is not None
        before = None
        while names != before:  # until another turn could leave nothing new in the names
            before = names
            after = [self._turn(block, {**names, loop.variable: OTHER})]
            after += [self._turn_of_a_copy(block, names)] if has_copies else []
            names = _either(names, *after)
            names = _forgetting_who(names) if any(block is own for own in self.sorting) else names
        self.is_between_copies = outer
        return names

    def _turn(self, block: ForBlock, names: Names) -> Names:
        for part in filter(None, (block.loop.key, block.loop.test)):
            names = self.expression(part, names)[1]
        return self.lines(block.body, names)

    def _turn_of_a_copy(self, block: ForBlock, names: Names) -> Names:
        loop, own_names = block.loop, {*names_set_in(block.body)} - {*self.state, *self.decks}
        earlier = {name: names.get(name, OTHER) | {Holds.EARLIER} for name in own_names}
        inside: Names = {**names, **earlier, loop.variable: OWN}
        outer = self.effects
        self.is_a_copys_turn, tests = True, []
        for part in (*filter(None, [loop.key]), *conditions_of(loop.test)):
            self.effects = _Effects()
            inside = self.expression(part, inside)[1]
            tests += [self.effects] if part is not loop.key else []
        self.effects = turn = _Effects()
        after = {**self.lines(block.body, inside), loop.variable: _SPOILT}
        self.effects, self.is_a_copys_turn = outer, False
        if _are_all_the_same(turn, tests):
            return {name: held - {Holds.EARLIER} for name, held in after.items()}
        if _are_their_own_affairs(turn, tests):
            return after | dict.fromkeys(own_names, _SPOILT)
        raise ToldApartError


def _are_all_the_same(turn: _Effects, tests: Sequence[_Effects]) -> bool:
    """Whether the loop only counts the copies that pass its test, and does the same that many times."""
    if Holds.OWN in turn.read or turn.changed & {Holds.OWN, Holds.COPY} or any(test.changed for test in tests):
        return False
    return not any(Holds.OWN in test.read and test.read & {*turn.changed, Holds.EARLIER} for test in tests)


def _are_their_own_affairs(turn: _Effects, tests: Sequence[_Effects]) -> bool:
    """Whether no turn reads or undoes what another does."""
    read = turn.read.union(*(test.read for test in tests))
    if {Holds.COPY, Holds.EARLIER} & (read | turn.changed) or any(test.changed for test in tests):
        return False
    return turn.set_anew <= {Holds.OWN} and not (turn.added_to & read) - {Holds.OWN}


def _either(*ways: Names) -> Names:
    return {name: frozenset().union(*(way.get(name, ()) for way in ways)) for own in ways for name in own}


def _forgetting_who(names: Names) -> Names:
    """After this, no line may read a name that held one of the copies."""
    return {name: _SPOILT if Holds.COPY in held else held for name, held in names.items()}
