"""Chooses the cheapest exact way to answer questions about pools of dice.

| questions | way |
| --- | --- |
| the total of all, the highest or the lowest of some like dice | convolution, or the order statistics of `keeping` |
| those in which no die's part depends on another die | solve one die, and combine it with itself |
| any others | the `dealer` |

The functions at the end tell the caller where one deal can serve pools of many sizes, as a grid asks for.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, merge_rows
from dicesweep.language.faces import Symbols
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.pools import dealer, keeping
from dicesweep.solve.pools.base import Answers, Pool, Question, Reader, pools_behind
from dicesweep.solve.pools.changes import Either, Join, KeptByRank
from dicesweep.solve.pools.die import Die, Sides, worth_of_rolls
from dicesweep.solve.pools.questions import AnyOrder, Best, DiceCount, ListedHand, SumOfWorths, Total
from dicesweep.solve.pools.remakes import Mapped
from dicesweep.solve.pools.sources import Alike, Rolled
from dicesweep.solve.pools.table import Settings
from dicesweep.solve.steps import Operand, Step
from dicesweep.solve.tails import cached_by_cut, negligible

_FEW_DICE = 24  # in one pool. With more, or with several pools, each size is a large deal by itself


_FEW_CASES = 64


def answer(questions: tuple[Question, ...], settings: Settings) -> Answers:
    """The joint distribution of the answers, without listing every hand."""
    if (size := size_of_added_dice(questions)) and size in settings.varying:
        return _for_each_size(questions[0], settings)
    if settings.dice or settings.cases > _FEW_CASES:
        return dealer.deal(questions, settings)
    varying = tuple((step, tuple(values.tolist())) for step, values in settings.varying.items())
    cached = _latest_listing if isinstance(questions[0], ListedHand) else _recent_answers
    return cached(questions, tuple(settings.fixed.items()), varying, settings.fractions)


def _answer(
    questions: tuple[Question, ...],
    fixed: tuple[tuple[Step, int], ...],
    varying: tuple[tuple[Step, tuple[int, ...]], ...],
    fractions: bool,
) -> Answers:
    settings = Settings(fractions, dict(fixed), varying={step: np.array(values) for step, values in varying})
    if varying:
        return dealer.deal(questions, settings)
    return _kept_total(questions, settings) or _die_by_die(questions, settings) or dealer.deal(questions, settings)


# A chain asks the same in round after round. A list of hands may fill 100 MB, so only the latest is kept.
_recent_answers = cached_by_cut(maxsize=256)(_answer)
_latest_listing = cached_by_cut(maxsize=1)(_answer)


def _for_each_size(tally: Question, settings: Settings) -> Answers:
    """Answer a question that adds up like dice, for the number of dice in each case, from one die."""
    dice = tally.parts[0]
    assert isinstance(tally, SumOfWorths) and isinstance(dice, Alike)
    can_roll = dice.dice_by_case(settings).tolist()
    if any(can_roll):
        one = _tallies_of_one_die(dice, [tally], settings).distribution
    else:
        one = Distribution.certain(0, settings.fractions)
    values, weights, denominator, lengths = one.sums_of(can_roll)
    return Answers(values[None], weights, denominator, one.endless, lengths)


def _of(distribution: Distribution) -> Answers:
    return Answers(distribution.values[None], distribution.weights, distribution.denominator, distribution.endless)


def _kept_total(questions: Sequence[Question], settings: Settings) -> Answers | None:
    """The total of the highest or lowest of some like dice, where a direct recurrence gives it."""
    question, *others = questions
    if others or not (isinstance(question, Best) or (isinstance(question, Total) and not question.tests)):
        return None
    windows, pool = [], question.parts[0]
    while isinstance(pool, KeptByRank | Join) and len(parts := pool.live_parts(settings)) == 1:
        windows += [pool] if isinstance(pool, KeptByRank) else []
        (pool,) = parts
    if not isinstance(pool, Alike) or (pool.adds_dice(settings) and (windows or isinstance(question, Best))):
        return None
    size = pool.dice(settings)
    kept = range(size)  # counting from the highest
    for window in reversed(windows):
        kept = kept[slice(*window.places(settings, True, len(kept)))]
    if isinstance(question, Best):
        kept = kept[:1] if question.highest else kept[-1:]
    if not kept:
        return _of(Distribution.certain(0, settings.fractions))
    total = total_of_kept(pool.sides(settings).numbers, size, kept)
    return None if total is None else _of(total)


@lru_cache(maxsize=256)
def total_of_kept(faces: Distribution, size: int, kept: range) -> Distribution | None:
    """The total of the dice at the places `kept`, counted from the highest; None if no recurrence gives it."""
    if len(kept) == size:
        return faces.sum_of(size)
    from_top, gapless = kept.start == 0, faces.values[-1] - faces.values[0] < len(faces)
    if not from_top and kept.stop != size:
        return None
    if len(kept) == 1:
        return faces.highest_of(size) if from_top else faces.lowest_of(size)
    if not gapless and not (faces.endless and faces.values[-1] - faces.values[0] < 2 * len(faces)):
        return None
    # An exploding die skips a few numbers. Totals that cannot occur then come out with no weight at all.
    total = keeping.sum_of_highest((faces if from_top else -faces).without_gaps(), size, len(kept))
    total = total if gapless else total.where(total.weights > 0)
    return total if from_top else -total


def _die_by_die(questions: Sequence[Question], settings: Settings) -> Answers | None:
    """Where no die's part in the answers depends on another die, solve one die, and add it to itself."""
    pools = pools_behind(questions, settings)
    source, *made = pools
    if not isinstance(source, Alike) or not all(pool.parts and pool.die_by_die for pool in made):
        return None
    by_die = [question for question in questions if isinstance(question, AnyOrder)]
    if len(by_die) < len(questions) or not (size := source.dice(settings)):
        return None
    if any(isinstance(question, Best) and not _has_each_die(question.parts[0], made) for question in questions):
        return None
    tallies = [question for question in questions if isinstance(question, SumOfWorths)]
    if not made and len(tallies) == len(questions) and not (source.symbols and source.adds_dice(settings)):
        if are_several_counts(tallies) and not source.adds_dice(settings):
            return None
        return _added_up(_tallies_of_one_die(source, tallies, settings), size, by_die)
    return _added_up(dealer.deal(questions, settings, {source: 1}), size, by_die)


def _has_each_die(pool: Pool, made: list[Pool]) -> bool:
    """Whether the pool is an `each` that keeps every die. For plain dice the dealer is quicker."""
    while isinstance(pool, Mapped) and pool.body.kept == 1:
        pool = pool.parts[0]
    return not pool.parts and any(isinstance(other, Mapped) for other in made)


def _tallies_of_one_die(source: Alike, tallies: Sequence[SumOfWorths], settings: Settings) -> Answers:
    die = source.die(settings) if isinstance(source, Rolled) and source.adds_dice(settings) else source.sides(settings)
    bounds = tuple((bound, settings(bound)) for tally in tallies for _, bound in tally.tests)
    return _worth_of_one(die, settings(source.origin), tuple(tallies), bounds, settings.fractions)


@cached_by_cut(maxsize=256)
def _worth_of_one(
    die: Die | Sides,
    origin: int,
    tallies: tuple[SumOfWorths, ...],
    bounds: tuple[tuple[Operand, int], ...],
    fractions: bool,
) -> Answers:
    """The joint worth of one die to these questions. It is cached, as pools of many sizes share a die."""

    def worth(numbers: Array, symbols: Symbols) -> Array:
        return np.array([tally.worth(numbers, symbols, origin, dict(bounds).__getitem__) for tally in tallies])

    if isinstance(die, Die):
        return Answers(*worth_of_rolls(die, worth(die.after_rerolls()[0], ()), fractions))
    worths = np.hstack([worth(part.values, symbols) for symbols, part in die.parts.items()])
    rows, weights = merge_rows(list(worths), np.concatenate([part.weights for part in die.parts.values()]))
    return Answers(worths[:, rows], weights, die.numbers.denominator, die.numbers.endless)


def _added_up(one: Answers, size: int, questions: Sequence[AnyOrder]) -> Answers:
    """The answers for `size` dice, from those for one."""
    if len(questions) == 1:
        (question,), die = questions, one.distribution
        if isinstance(question, Best):
            return _of(die.highest_of(size) if question.highest else die.lowest_of(size))
        return _of(die.sum_of(size))
    values, weights, seconds = one.values, one.weights, one.seconds
    for remaining in range(size - 1, 0, -1):
        limits.afford_outcomes(len(weights) * len(one.weights))
        step_seconds = 5e-5 + 1e-7 * len(weights) * len(one.weights)
        seconds += step_seconds
        limits.afford_seconds(seconds + remaining * step_seconds)
        values, weights = _with_one_more(values, weights, one, questions)
    return Answers(values, weights, one.denominator**size, one.endless, seconds=seconds)


def _with_one_more(values: Array, weights: Array, one: Answers, questions: Sequence[AnyOrder]) -> tuple[Array, Array]:
    pairs = zip(questions, one.values, values, strict=True)
    both = np.array([question.of_both(new[:, None], old).ravel() for question, new, old in pairs])
    rows, weights = merge_rows(list(both), np.multiply.outer(one.weights, weights).ravel())
    likely = weights >= negligible() / len(weights) if one.endless else slice(None)
    return both[:, rows][:, likely], weights[likely]


@lru_cache(maxsize=256)
def size_of_added_dice(questions: tuple[Question, ...]) -> Step | None:
    """The step for the number of dice, where the one question adds up like dice; otherwise None."""
    tally, *others = questions
    if others or not isinstance(tally, SumOfWorths) or not isinstance(dice := tally.parts[0], Alike):
        return None
    if not isinstance(dice.size, Step) or tally.fixed_settings.count(dice.size) > 1:
        return None
    return None if dice.symbols and dice.may_explode else dice.size


@lru_cache(maxsize=256)
def sizes_of_dealt_dice(questions: tuple[Question, ...]) -> tuple[Step, ...]:
    """The steps for numbers of dice that may vary within one deal, as `DicePile.by_case` allows."""
    pools = pools_behind(questions)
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
    """Whether these all count dice. The faces then fall into a few bands, and dealing is the quicker way."""
    return len(questions) > 1 and all(type(question) is DiceCount for question in questions)


def _is_dealt_whole(source: Alike, readers: Sequence[Reader]) -> bool:
    return any(source in reader.parts and not isinstance(reader, Join | KeptByRank | Best) for reader in readers)


def too_large_to_share(sizes: Sequence[Array]) -> list[Array]:
    """For each pool and each row, the pool's size if that must have a deal of its own, and otherwise 0."""
    return [np.where(size > _FEW_DICE // len(sizes) ** 2, size, 0) for size in sizes]
