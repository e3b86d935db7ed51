"""Dice and cards, and the functions of pools.

A value is a whole number, a Fraction, a word in lower case, a Row, a Team, or a pool: a tuple of dice, highest first.
"""

from collections import Counter
from typing import NamedTuple

from naive.chance import RefusedError, odds_of, pick, pick_evenly, remembered


class Die(NamedTuple):
    """A die as it has fallen, or a card."""

    number: int
    symbols: tuple = ()  # the last in the alphabet comes first, since it ranks highest
    numbered: bool = True  # whether any face of its die, or card of its deck, has a number
    written: int = 0  # higher for dice that are written later
    kind: "Kind | None" = None  # None if it cannot be rerolled


class Kind:
    """How a die is rolled. `throw` is an experiment that gives one die."""

    def __init__(self, throw, written):
        self.odds = {die._replace(written=written, kind=self): chance for die, chance in odds_of(throw).items()}


def rank(die):
    return die.number, die.symbols, die.written


def hand(dice):
    return tuple(sorted(dice, key=rank, reverse=True))


def dice_of(value):
    return value if isinstance(value, tuple) else (Die(value),)


def total(value):
    return sum(die.number for die in value) if isinstance(value, tuple) else value


def numbers(value):
    return [die.number for die in dice_of(value)]


def as_one_die(value):
    dice = dice_of(value)
    symbols = sorted((symbol for die in dice for symbol in die.symbols), reverse=True)
    return Die(total(dice), tuple(symbols), any(die.numbered for die in dice))


def how_many(value):
    if total(value) < 0:
        raise RefusedError("a count is negative")
    return total(value)


def less(dice, taken):
    return hand((Counter(dice) - Counter(taken)).elements())


def join(*values):
    return hand(die for value in values for die in dice_of(value))


def as_cards(value):
    """Give a pool as a pile holds it: its dice no longer know how they were rolled."""
    return hand(Die(die.number, die.symbols, die.numbered) for die in dice_of(value))


def join_rolls(rolls):
    """Find the odds of some independent pools, joined. Adding one at a time spares listing each order of a hand."""
    joined = {(): 1}
    for odds in rolls:
        joined = odds_of(lambda so_far, more: join(pick(so_far), pick(more)), joined, odds)
    return joined


def roll(kinds):
    """Roll one die of each of these kinds."""
    rolls = ({(die,): chance for die, chance in kind.odds.items()} for kind in kinds)
    return pick(remembered(("roll", *kinds), join_rolls, rolls))


def roll_again(dice, chosen):
    return join(less(dice, chosen), roll([die.kind for die in chosen]))


def draw(count, cards):
    drawn = ()
    for _ in range(min(count, len(cards))):
        drawn = join(drawn, (pick_evenly(less(cards, drawn)),))
    return drawn


def top(pool, count=1):
    return dice_of(pool)[: how_many(count)]


def bottom(pool, count=1):
    return hand(dice_of(pool)[::-1][: how_many(count)])


def nth(pool, place):
    if total(place) < 1:
        raise RefusedError("nth counts from 1")
    return numbers(pool)[total(place) - 1] if total(place) <= len(dice_of(pool)) else 0


def face_of(die):
    """Give what makes dice equal: the number or, where there are no numbers, the symbols."""
    return Die(die.number) if die.numbered else Die(0, die.symbols, numbered=False)


def set_sizes(pool):
    return Counter(map(face_of, dice_of(pool))).values()


def longest_run(pool):
    showing = set(numbers(pool))
    lengths = range(1, len(showing) + 1)
    return max((n for low in showing for n in lengths if showing >= set(range(low, low + n))), default=0)


def without(pool, others):
    kept, unmatched = list(dice_of(pool)), list(dice_of(others))
    for likeness in (lambda die: (die.number, die.symbols), face_of):  # the very same card is cancelled first
        for other in list(unmatched):
            if alike := [die for die in kept if likeness(die) == likeness(other)]:
                kept.remove(min(alike, key=rank))
                unmatched.remove(other)
    return tuple(kept)


OF_NUMBERS = {
    "min": lambda *values: min(map(total, values)),
    "max": lambda *values: max(map(total, values)),
    "abs": lambda value: abs(total(value)),
}
NUMBER_OF_POOLS = {
    "highest": lambda pool, count=1: total(top(pool, count)),
    "lowest": lambda pool, count=1: total(bottom(pool, count)),
    "nth": nth,
    "size": lambda pool: len(dice_of(pool)),
    "matches": lambda pool: max(set_sizes(pool), default=0),
    "run": longest_run,
    "beats": lambda a, b: sum(mine > theirs for mine, theirs in zip(numbers(a), numbers(b), strict=False)),
}
POOL_OF_POOLS = {
    "pool": join,
    "top": top,
    "bottom": bottom,
    "without": without,
    "sets": lambda pool: hand(map(Die, set_sizes(pool))),
    "faces": lambda *pools: hand(set(map(face_of, join(*pools)))),
}
FUNCTIONS = OF_NUMBERS | NUMBER_OF_POOLS | POOL_OF_POOLS
