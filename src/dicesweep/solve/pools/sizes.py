"""Where one deal can serve hands of many sizes, as a grid over the size of a pool asks for."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.solve.pools.base import Pool, Reader, graph_of
from dicesweep.solve.pools.changes import Either, Join, KeptByRank
from dicesweep.solve.pools.questions import AnyOrder, Best, DiceCount, Question, SumOfWorths
from dicesweep.solve.pools.sources import Alike
from dicesweep.solve.rolls.steps import Step

_FEW_DICE = 24  # in one pool. With more, or with several pools, each size is a large deal by itself


@lru_cache(maxsize=256)
def size_of_added_dice(questions: tuple[Question, ...]) -> Step | None:
    """Where the one question adds up some like dice, hands of every size are answered from one die."""
    tally, *others = questions
    if others or not isinstance(tally, SumOfWorths) or not isinstance(dice := tally.parts[0], Alike):
        return None
    if not isinstance(dice.size, Step) or tally.fixed_settings.count(dice.size) > 1:
        return None
    return None if dice.symbols and dice.may_explode else dice.size


@lru_cache(maxsize=256)
def sizes_of_dealt_dice(questions: tuple[Question, ...]) -> tuple[Step, ...]:
    """Where every die must be dealt, a smaller hand is the largest, with some of its dice taken as dealt already."""
    pools = graph_of(questions)
    if any(isinstance(pool, Either) for pool in pools) or _one_die_would_do(questions, pools):
        return ()
    readers = [*questions, *pools]
    sources = [pool for pool in pools if isinstance(pool, Alike) and not pool.may_explode]
    as_size = Counter(source.size for source in sources if _is_dealt_whole(source, readers))
    uses = Counter(setting for reader in readers for setting in reader.settings())
    return tuple(size for size, count in as_size.items() if isinstance(size, Step) and uses[size] == count)


def _one_die_would_do(questions: Sequence[Question], pools: Sequence[Pool]) -> bool:
    source, *made = pools
    if not made and are_several_counts(questions):
        return False
    by_die = all(pool.parts and pool.die_by_die for pool in made)
    return by_die and isinstance(source, Alike) and all(isinstance(question, AnyOrder) for question in questions)


def are_several_counts(questions: Sequence[Question]) -> bool:
    """The faces then fall into a few kinds, which the dealer goes through sooner than dice are added one by one."""
    return len(questions) > 1 and all(type(question) is DiceCount for question in questions)


def _is_dealt_whole(source: Alike, readers: Sequence[Reader]) -> bool:
    return any(source in reader.parts and not isinstance(reader, Join | KeptByRank | Best) for reader in readers)


def too_large_to_share(sizes: Sequence[Array]) -> list[Array]:
    """For each pool and row: its size, if that must have a deal of its own, and else 0."""
    return [np.where(size > _FEW_DICE // len(sizes) ** 2, size, 0) for size in sizes]
