"""Turns a question about a pool into steps, first splitting it up as far as it will go.

The parts of `pool(a, b)` can be added up apart, and so need never be dealt together. A pool's size is often known
without dealing at all.
"""

from __future__ import annotations

from dataclasses import replace

from dicesweep.language.faces import Face
from dicesweep.solve.pools.base import Ask, Pool, Question, detail_of, pools_behind
from dicesweep.solve.pools.changes import Drawn, Either, Join, KeptByRank, Minus, Within
from dicesweep.solve.pools.detail import Detail
from dicesweep.solve.pools.questions import Best, DiceCount, OriginCount, SumOfWorths, SymbolTotal, Total, WholeHand
from dicesweep.solve.pools.remakes import Mapped, Neighbours
from dicesweep.solve.pools.sources import Alike, Carried, DeckCards, Held, Rolled, Single
from dicesweep.solve.pools.table import Settings
from dicesweep.solve.rolls.builder import Builder, OpenBody, depth_of
from dicesweep.solve.steps import GREATEST, LEAST, MULTIPLY, Operand

# Which dice of a pool pass a comparison with one die: those above it, those equal to it, those below it.
_PASSING = {">": (1, 0, 0), ">=": (1, 1, 0), "==": (0, 1, 0), "!=": (1, 0, 1), "<=": (0, 1, 1), "<": (0, 0, 1)}


class Asker:
    """Makes the steps for the questions of one roll. The same question gets the same step."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.asked: dict[Question, Operand] = {}
        self.sizes: dict[Pool, Operand | None] = {}

    def ask(self, question: Question) -> Operand:
        if question not in self.asked:
            self.asked[question] = self._simplified(question)
        return self.asked[question]

    def detail_of_deck(self, faces: tuple[Face, ...]) -> Detail:
        """The detail in which the questions so far look at the cards of the deck with these faces."""
        about_it = [q for q in self.asked if any(isinstance(p, DeckCards) and p.faces == faces for p in q.pools)]
        return detail_of(about_it, pools_behind(about_it), Settings(fractions=False))

    def _of(self, question: Question, pool: Pool) -> Operand:
        return self.ask(replace(question, parts=(pool,)))

    def _simplified(self, question: Question) -> Operand:
        pool, *others = question.parts
        if isinstance(pool, Either) and not others:
            return self.builder.pick(pool.which, [self._of(question, part) for part in pool.parts])
        found = None
        if isinstance(question, SumOfWorths):
            found = self._tally(question, pool)
        elif isinstance(question, Best):
            found = self._best(question, pool)
        return self._dealt(question) if found is None else found

    def _best(self, question: Best, pool: Pool) -> Operand | None:
        if isinstance(pool, Single):
            return pool.number
        if isinstance(pool, Join) and all(isinstance(size := self.size(part), int) and size > 0 for part in pool.parts):
            best_of_each = [self._of(question, part) for part in pool.parts]
            return self.builder.fold(GREATEST if question.highest else LEAST, best_of_each)
        return None

    def _tally(self, tally: SumOfWorths, pool: Pool) -> Operand | None:
        """A sum over the dice, put together from simpler steps; None if it has to be dealt."""
        if isinstance(tally, SymbolTotal) and tally.symbol not in pool.symbols:
            return 0
        if type(tally) is DiceCount and not tally.tests and (size := self.size(pool)) is not None:
            return size
        match pool:
            case Carried() if type(tally) is Total and not tally.tests:
                return pool.total
            case Within():
                return self.ask(replace(tally, parts=pool.parts, tests=tally.tests + pool.tests))
            case Join():
                return self.builder.sum(self._of(tally, part) for part in pool.parts)
            case Minus(parts=(cards, Drawn() as drawn)):
                return self.builder.sum([self._of(tally, cards)], [self._of(tally, drawn)])
            case Single():
                return self._of_one_die(tally, pool)
            case DeckCards() if not tally.settings():
                return self._of_deck(tally, pool)
        return self._of_neighbours(tally, pool)

    def _of_deck(self, tally: SumOfWorths, deck: DeckCards) -> Operand:
        worths = []
        for face, copies in zip(deck.faces, deck.copies, strict=True):
            if worth := tally.worth_of_face(face, Settings(fractions=False)):
                worths.append(copies if worth == 1 else self.builder.calculate(MULTIPLY, worth, copies))
        return self.builder.sum(worths)

    def _of_one_die(self, tally: SumOfWorths, die: Single) -> Operand | None:
        builder = self.builder
        match tally:
            case Total():
                worth = die.number
            case DiceCount():
                worth = 1
            case SymbolTotal(symbol=symbol):
                worth = die.counts[symbol]
            case OriginCount(origin=origin):
                worth = builder.test(die.origin, "==", origin)
            case _:
                return None
        return builder.if_else(builder.all_of(builder.test(die.number, *test) for test in tally.tests), worth, 0)

    def _of_neighbours(self, tally: SumOfWorths, pool: Pool) -> Operand | None:
        """Answer a question like `count(p >= x)`, in the body of an `each` over x; None for any other.

        The dealer can keep such a count as it comes to each face, so the hands need not be listed.
        """
        frame = self.builder.frames[depth_of(tally.settings())]
        inner = [test for test in tally.tests if depth_of([test[1]]) == frame.depth]
        if frame.die is None or pool.depth >= frame.depth or len(inner) != 1 or inner[0][1] is not frame.die.number:
            return None
        outer = replace(tally, tests=tuple(test for test in tally.tests if test not in inner))
        above, equal, below = _PASSING[inner[0][0]]
        if below:  # all the dice, less those that do not pass
            failing = [self._neighbours(frame, outer, is_above) for is_above in (True, False)]
            return self.builder.sum(
                [self.ask(outer)], [n for n, ok in zip(failing, (above, equal), strict=True) if not ok]
            )
        return self.builder.sum(self._neighbours(frame, outer, a) for a, ok in ((True, above), (False, equal)) if ok)

    def _neighbours(self, frame: OpenBody, tally: SumOfWorths, above: bool) -> Operand:
        if (tally, above) not in frame.neighbours:
            frame.neighbours[tally, above] = Neighbours(tally, above, self.builder.new_state(frame))
        return frame.neighbours[tally, above].state

    def _dealt(self, question: Question) -> Ask:
        """The step that leaves this question to `solve.pools`."""
        frame = self.builder.frames[depth_of([*question.parts, *question.settings()])]
        if frame.depth:
            question = replace(question, parts=tuple(self.seen_from(frame, part) for part in question.parts))
        for pool in question.pools:
            if isinstance(pool, Held):
                pool.listing.readers.append(question)
        settings = tuple(question.all_settings)
        return self.builder.step(Ask, settings, question, settings, depth=frame.depth)

    def seen_from(self, frame: OpenBody, pool: Pool) -> Pool:
        """The pool as this body knows it. A body must not roll again the dice from outside it, so those are listed."""
        if pool not in frame.held:
            if pool.depth == frame.depth:
                parts = tuple(self.seen_from(frame, part) for part in pool.parts)
                frame.held[pool] = pool if parts == pool.parts else replace(pool, parts=parts)
            else:
                frame.held[pool] = self.as_it_fell(pool)
        return frame.held[pool]

    def as_it_fell(self, pool: Pool) -> Pool:
        """A pool that holds the same dice, but reads them from a list of hands."""

        def make() -> Held:
            hand = self._dealt(WholeHand((pool,)))
            assert isinstance(hand.question, WholeHand)
            return Held(hand, hand.question, depth=hand.depth)

        return self.builder.once((Held, pool), make) if DiceCount((pool,)).chance else pool

    def size(self, pool: Pool) -> Operand | None:
        """How many dice the pool has, if that is known without dealing them."""
        if pool not in self.sizes:
            self.sizes[pool] = self._size(pool)
        return self.sizes[pool]

    def _size(self, pool: Pool) -> Operand | None:
        match pool:
            case Rolled() if pool.explode and pool.explode.kind == "!":
                return None
            case Alike() | Carried():
                return pool.size
            case DeckCards():
                return self.builder.sum(pool.copies)
            case Drawn():
                return pool.count
            case Held():
                return self.size(pool.listing.parts[0])
            case Mapped() if pool.body.kept == 1:
                return self.size(pool.parts[0])
            case Join() | Minus() | KeptByRank():
                return self._size_from_parts(pool)
        return None

    def _size_from_parts(self, pool: Join | Minus | KeptByRank) -> Operand | None:
        builder = self.builder
        sizes = [size for part in pool.parts if (size := self.size(part)) is not None]
        if len(sizes) < len(pool.parts):
            return None
        match pool:
            case Either():
                return builder.pick(pool.which, sizes)
            case Minus():
                return builder.sum(sizes[:1], sizes[1:])
            case KeptByRank(keeps=True):
                return builder.calculate(LEAST, sizes[0], pool.count)
            case KeptByRank():
                return builder.calculate(GREATEST, builder.sum(sizes, [pool.count]), 0)
        return builder.sum(sizes)
