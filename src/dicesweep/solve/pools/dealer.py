"""Answers any questions about any pools jointly, by dynamic programming over the faces.

Take `matches(3d3)`. The table starts with one row. Dealing the 3s branches it in four, as none to all of the dice show
one, and each row notes the dice dealt and the largest set so far. Dealing the 2s branches again, and then rows that
agree in both numbers merge: two 3s and a 2 are now the same as a 3 and two 2s. The remaining dice all show 1.

Most deals take one *pass* through the faces. A pool whose faces are remade, such as `sets(p)`, comes out in no order.
If a question needs it in order, its dice wait in a pile of their own, and are dealt from there in a further pass.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, partial, reduce
from itertools import groupby
from operator import or_

import numpy as np

from dicesweep.language.faces import Face
from dicesweep.solve.pools.base import Answers, NewDice, Pool, Question, Reader, detail_of, pools_behind
from dicesweep.solve.pools.changes import Join, KeptByRank
from dicesweep.solve.pools.detail import Detail
from dicesweep.solve.pools.piles import Pile, WaitingPile
from dicesweep.solve.pools.questions import AnyOrder
from dicesweep.solve.pools.remakes import Remade
from dicesweep.solve.pools.sources import Alike, OnePile
from dicesweep.solve.pools.table import Settings, TableOfWays


def deal(questions: Sequence[Question], settings: Settings, sizes: Mapping[Alike, int] | None = None) -> Answers:
    """The joint distribution of the answers. `sizes` overrules how many dice some sources have."""
    return _Dealer(questions, settings, sizes or {}).deal()


class _Dealer:
    def __init__(self, questions: Sequence[Question], settings: Settings, sizes: Mapping[Alike, int]) -> None:
        self.questions, self.settings = questions, settings
        self.pools = pools_behind(questions, settings)
        self.readers: dict[Pool, list[Reader]] = defaultdict(list)
        for reader in (*self.pools, *questions):
            for part in reader.live_parts(settings):
                self.readers[part].append(reader)
        detail = detail_of(questions, self.pools, settings)
        self.sizes = {pool: pool.dice(settings) for pool in self.pools if isinstance(pool, Alike)} | dict(sizes)
        if not detail.origins:
            self.gather_lookalikes()
        # From the lowest up, if fewer dice then matter, as for the lowest three of a thousand.
        can_turn = all(reader.any_order for reader in (*self.pools, *questions))
        tables = [TableOfWays(settings, detail, descending) for descending in ((True, False) if can_turn else (True,))]
        self.table = min(tables, key=self.work_in)
        self.wanted = self.dice_wanted(self.table)
        self.pass_of = self.passes()
        self.waiting: dict[tuple[Pool, int], WaitingPile] = {}  # by the pool, and the pass that will read it

    @cached_property
    def detail_after(self) -> dict[Reader, Detail]:
        """For each pool, the detail that its readers need, and theirs in turn."""
        details: dict[Reader, Detail] = dict.fromkeys(self.questions, Detail())
        for pool in reversed(self.pools):
            details[pool] = reduce(
                or_, (reader.detail(self.settings) | details[reader] for reader in self.readers[pool])
            )
        return details

    def gather_lookalikes(self) -> None:
        """Like dice that are only ever joined together are dealt as one pile: pool(d6, d6, d6) is 3d6."""
        first_alike: dict[tuple[object, ...], Alike] = {}
        for source, size in self.sizes.items():
            readers = self.readers[source]
            if size and not source.adds_dice(self.settings) and all(type(reader) is Join for reader in readers):
                first = first_alike.setdefault((source.sides(self.settings).content, *readers), source)
                if first is not source:
                    self.sizes[first], self.sizes[source] = self.sizes[first] + size, 0

    def dice_wanted(self, table: TableOfWays) -> dict[Reader, int]:
        """How many of each pool's first dice can change an answer."""
        wanted: dict[Reader, int] = {}
        passed_on: dict[Reader, int] = {question: question.dice_wanted(table) for question in self.questions}
        for pool in reversed(self.pools):
            wanted[pool] = max(passed_on[reader] for reader in self.readers[pool])
            passed_on[pool] = pool.dice_wanted(wanted[pool], table)
        return wanted

    def work_in(self, table: TableOfWays) -> tuple[int, int]:
        """How costly this table's direction of dealing is: the sizes to guess, and then the dice to deal."""
        wanted = self.dice_wanted(table)
        guesses = sum(pool.must_guess(table) for pool in self.pools if isinstance(pool, KeptByRank))
        return guesses, sum(min(size, wanted[source]) for source, size in self.sizes.items())

    def passes(self) -> dict[Reader, int]:
        """The pass of each pool and question. Questions come as early as they can, and pools as late."""
        ready: dict[Reader, int] = {}
        for reader in (*self.pools, *self.questions):
            parts = reader.live_parts(self.settings)
            ready[reader] = max((ready[part] + _needs_a_pass(part, reader) for part in parts), default=0)
        for pool in reversed(self.pools):
            ready[pool] = min(ready[reader] - _needs_a_pass(pool, reader) for reader in self.readers[pool])
        return ready

    def deal(self) -> Answers:
        table = self.table
        for pool in self.pools:
            for later in self.later_passes(pool):
                self.waiting[pool, later] = WaitingPile(self.wanted[pool])
        answers = {}
        for number in range(max(self.pass_of.values()) + 1):
            self.make_pass(number)
            for question in self.questions:
                if self.pass_of[question] == number:
                    answers[question] = table["answer", question] = question.answer(table)
            kept = [*(("answer", question) for question in answers), *self.waiting_after(number)]
            table.memory = {key: table[key] for key in kept}
            table.merge()
        values = np.array([table["answer", question] for question in self.questions], np.int64)
        sizes = np.bincount(table.case) if self.settings.varying else None
        return Answers(values, table.weights, table.denominator, table.endless, sizes, table.seconds)

    def waiting_after(self, number: int) -> list[WaitingPile]:
        last = max(self.pass_of.values())
        keys = ((pool, later) for pool in self.pools for later in range(number + 1, last + 1))
        return [self.waiting[key] for key in keys if key in self.waiting]

    def make_pass(self, number: int) -> None:
        table = self.table
        pools = [pool for pool in self.pools if self.pass_of[pool] == number]
        piles: dict[Pool, list[Pile]] = {pool: self.piles_of(pool) for pool in pools if not pool.parts}
        table.most_dice |= {pool: sum(pile.size for pile in own) for pool, own in piles.items()}
        piles |= {pool: [self.waiting[pool, number]] for pool in self.pools if (pool, number) in self.waiting}
        for pool in pools:
            table.most_dice.setdefault(pool, sum(table.most_dice[part] for part in pool.live_parts(self.settings)))
            pool.begin(table)
        batches = self.batches_of_faces(piles)
        table.last_number = None
        for position, faces in enumerate(batches, 1):
            table.faces = faces
            self.deal_faces(piles)
            self.pass_on(pools, number)
            table.merge(len(batches) - position)
            table.last_number = table.faces[0].number
        for pool in pools:
            pool.end(table)

    def batches_of_faces(self, piles: Mapping[Pool, list[Pile]]) -> list[list[Face]]:
        """The faces in the order of dealing. Where dice are compared, those of one number are dealt together."""
        table = self.table
        faces = {face for own in piles.values() for pile in own for face in pile.faces(table)}
        in_order = sorted(faces, reverse=table.descending)
        if not table.detail.compares:
            return [[face] for face in in_order]
        return [list(equal) for _, equal in groupby(in_order, lambda face: face.number)]

    def piles_of(self, source: Pool) -> list[Pile]:
        if isinstance(source, OnePile):
            return [source.pile(self.table)]
        assert isinstance(source, Alike)
        return source.piles(self.table, self.sizes[source], self.wanted[source]) if self.sizes[source] else []

    def deal_faces(self, piles: Mapping[Pool, list[Pile]]) -> None:
        for pool, own in piles.items():
            shown = self.table.shown[pool] = {}
            for face in self.table.faces:
                for pile in own:
                    if (counts := pile.deal(face, self.table)) is not None:
                        shown[face] = shown.get(face, 0) + counts

    def pass_on(self, pools: list[Pool], number: int) -> None:
        """Take the dice just dealt through the pools that are made of them, to the questions and waiting piles."""
        table, remade = self.table, [pool for pool in pools if isinstance(pool, Remade)]
        for pool in pools:
            if not isinstance(pool, Remade):
                if pool.parts:
                    table.shown[pool] = pool.show(table)
                for pile in self.waiting_from(pool):
                    pile.put(table, table.shown[pool])
        for question in self.questions:
            if self.pass_of[question] == number and question.parts[0] not in remade:
                question.see(table)
        senders = [pool.prepare(table) for pool in remade]
        table.shown = {key: shown for key, shown in table.shown.items() if not isinstance(key, Pool)}
        for pool, send in zip(remade, senders, strict=True):
            send(partial(self.receive, pool))
        table.shown = {}

    def later_passes(self, pool: Pool) -> list[int]:
        """The passes after its own that read this pool. Each has a waiting pile of its dice."""
        return sorted({self.pass_of[reader] for reader in self.readers[pool]} - {self.pass_of[pool]})

    def waiting_from(self, pool: Pool) -> list[WaitingPile]:
        return [self.waiting[pool, number] for number in self.later_passes(pool)]

    def receive(self, pool: Pool, new: NewDice) -> None:
        for reader in self.readers[pool]:
            if isinstance(reader, AnyOrder) and self.pass_of[reader] == self.pass_of[pool]:
                reader.take(new, self.table)
        for pile in self.waiting_from(pool):
            pile.put(self.table, new.seen_by(self.detail_after[pool]))


def _needs_a_pass(part: Pool, reader: Reader) -> bool:
    return isinstance(part, Remade) and not isinstance(reader, AnyOrder)
