"""Every function of the notation, declared once. The resolver and the docs' reference both read this table."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple


class Function(StrEnum):
    """The solver and the simulation each work these out in their own way."""

    MIN = auto()
    MAX = auto()
    ABS = auto()
    POOL = auto()
    HIGHEST = auto()
    LOWEST = auto()
    NTH = auto()
    TOP = auto()
    BOTTOM = auto()
    SIZE = auto()
    MATCHES = auto()
    RUN = auto()
    SETS = auto()
    FACES = auto()
    WITHOUT = auto()
    BEATS = auto()


class Form(StrEnum):
    """These do not simply take their arguments' values, so the resolver turns each into other terms."""

    COUNT = auto()
    ONLY = auto()
    REROLL = auto()
    REPEAT = auto()
    EACH = auto()
    DRAW = auto()
    LEFT = auto()
    CHANCE = auto()
    FLOOR = auto()
    CEIL = auto()
    ROUND = auto()


class Choosing(StrEnum):
    """The player picks what these give."""

    CHOOSE = auto()
    CHOOSE_DICE = auto()
    CHOOSE_REROLL = auto()


class Takes(Enum):
    NUMBER = auto()  # a pool is added up
    ANYTHING = auto()
    POOL = auto()  # dice that can still be told apart
    NUMBERED_POOL = auto()
    RANKED_POOL = auto()  # numbered, and not exploded with a single !
    OWN = auto()  # a form reads this argument itself


class Gives(Enum):
    NUMBER = auto()
    SOME_OF_THE_DICE = auto()  # of its first argument
    ALL_THE_DICE = auto()
    FACES = auto()  # what the dice show, but no longer the dice
    NUMBERS = auto()  # a pool of them
    OWN = auto()


class Signature(NamedTuple):
    takes: tuple[Takes, ...]
    gives: Gives
    usage: str
    meaning: str
    example: str
    optional: int = 0  # how many of the last arguments may be left out
    repeats: bool = False  # the last argument may be given any number of times

    def accepts(self, count: int) -> bool:
        return count >= len(self.takes) - self.optional and (self.repeats or count <= len(self.takes))

    def taken_at(self, position: int) -> Takes:
        return self.takes[min(position, len(self.takes) - 1)]


_NUMBER, _POOL, _NUMBERED, _RANKED, _OWN = Takes.NUMBER, Takes.POOL, Takes.NUMBERED_POOL, Takes.RANKED_POOL, Takes.OWN

# fmt: off
SIGNATURES: dict[Function | Form | Choosing, Signature] = {
    Function.MIN: Signature((_NUMBER, _NUMBER), Gives.NUMBER, "min(a, b)",
        "the least of some numbers", "min(d6, 4)", repeats=True),
    Function.MAX: Signature((_NUMBER, _NUMBER), Gives.NUMBER, "max(a, b)",
        "the greatest of some numbers", "max(1, d4 - 2)", repeats=True),
    Function.ABS: Signature((_NUMBER,), Gives.NUMBER, "abs(a - b)",
        "a number without its sign", "abs(d6 - d6)"),
    Form.CHANCE: Signature((_OWN,), Gives.OWN, "chance(35%)",
        "yes with that chance: always from 100%, and never from 0 down", "chance(1/3)"),
    Form.FLOOR: Signature((_OWN,), Gives.OWN, "floor(x * 1.5)",
        "a fraction, rounded down", "floor(2d6 * 1.5)"),
    Form.CEIL: Signature((_OWN,), Gives.OWN, "ceil(x / 2)",
        "a fraction, rounded up", "ceil(3d6 / 2)"),
    Form.ROUND: Signature((_OWN,), Gives.OWN, "round(x * 120%)",
        "the nearest whole number; halves go up, so -2.5 gives -2", "round(d8 * 120%)"),
    Function.HIGHEST: Signature((_RANKED, _NUMBER), Gives.NUMBER, "highest(p) or highest(p, 2)",
        "the highest die, or the sum of the highest few; 0 for no dice", "highest(4d6, 2)", optional=1),
    Function.LOWEST: Signature((_RANKED, _NUMBER), Gives.NUMBER, "lowest(p) or lowest(p, 2)",
        "likewise, from the lowest", "lowest(3d6)", optional=1),
    Function.NTH: Signature((_RANKED, _NUMBER), Gives.NUMBER, "nth(p, 2)",
        "the second highest die, or 0 if there is none", "nth(3d6, 2)"),
    Form.COUNT: Signature((_OWN,), Gives.OWN, "count(p >= 8)",
        "how many dice pass a test", "count(2 <= 5d6 <= 3)"),
    Function.SIZE: Signature((_POOL,), Gives.NUMBER, "size(p)",
        "how many dice", "size(3d6!)"),
    Function.MATCHES: Signature((_POOL,), Gives.NUMBER, "matches(p)",
        "the size of the largest set of equal dice", "matches(5d6) >= 3"),
    Function.RUN: Signature((_NUMBERED,), Gives.NUMBER, "run(p)",
        "the length of the longest straight", "run(5d6) == 5"),
    Function.BEATS: Signature((_NUMBERED, _NUMBERED), Gives.NUMBER, "beats(a, b)",
        "pairs both pools from the top, as in Risk, and counts the pairs in which `a` is higher", "beats(3d6, 2d6)"),
    Function.POOL: Signature((Takes.ANYTHING,), Gives.ALL_THE_DICE, "pool(d8, d6)",
        "dice and numbers, joined into one pool", "highest(pool(d8!!, d6!!))", repeats=True),
    Form.REPEAT: Signature((_NUMBER, _OWN, _OWN), Gives.OWN, "repeat(3, x) or repeat(3, x, same(y))",
        "a pool with a die for each fresh roll of `x`, showing its total", "highest(repeat(6, 4d6kh3))", optional=1),
    Form.EACH: Signature((_OWN,), Gives.OWN, "each(x + 1 for x in p) or each(x for x in p if x % 2 == 0)",
        "a pool with one result for each die, or for each that passes", "each(max(x, 3) for x in 5d6)"),
    Form.ONLY: Signature((_OWN,), Gives.OWN, "only(p >= 5)",
        "the dice that pass a test", "only(5d6 >= 5)"),
    Form.REROLL: Signature((_OWN, _NUMBER), Gives.OWN, "reroll(p <= 2) or reroll(p <= 3, 2)",
        "the pool, with the dice that pass rolled once more; or at most two of them, lowest first",
        "reroll(5d6 <= 3, 2)", optional=1),
    Function.TOP: Signature((_NUMBERED, _NUMBER), Gives.SOME_OF_THE_DICE, "top(p, 3)",
        "the highest three dice, as a pool", "count(top(5d6, 3) >= 4)"),
    Function.BOTTOM: Signature((_NUMBERED, _NUMBER), Gives.SOME_OF_THE_DICE, "bottom(p, 3)",
        "the lowest three dice, as a pool", "matches(bottom(5d6, 3))"),
    Function.WITHOUT: Signature((_POOL, _POOL), Gives.SOME_OF_THE_DICE, "without(a, b)",
        "`a`, less one equal die for each die of `b`", "highest(without(4d6, 2d6))"),
    Function.SETS: Signature((_POOL,), Gives.NUMBERS, "sets(p)",
        "the size of each set of equal dice, as a pool: 2 2 5 5 5 6 gives 2 3 1", "count(sets(5d6) >= 2) == 2"),
    Function.FACES: Signature((_POOL,), Gives.FACES, "faces(p) or faces(p, q)",
        "each face that shows, once", "size(faces(5d6))", repeats=True),
    Form.DRAW: Signature((_NUMBER, _OWN), Gives.OWN, "draw(7, deck)",
        "cards from a deck, which are not put back; all that are left, if that is fewer", ""),
    Form.LEFT: Signature((_OWN,), Gives.OWN, "left(deck)",
        "the cards that are still in a deck", ""),
    Choosing.CHOOSE: Signature((_OWN,), Gives.OWN, "choose(no, yes) or choose(1..n)",
        "one of these numbers, picked by the player", "", repeats=True),
    Choosing.CHOOSE_DICE: Signature((_POOL, _OWN), Gives.OWN,
        "choose_dice(p), choose_dice(p, 2) or choose_dice(p, 1..n)",
        "some of the dice or cards, picked by the player: any number of them, or that many", "", optional=1),
    Choosing.CHOOSE_REROLL: Signature((_POOL, _OWN), Gives.OWN, "choose_reroll(p) or choose_reroll(p, 2)",
        "the pool, once the player has rolled any of its dice again, or at most two", "", optional=1),
}
# These are written with a `for`. Without one, their names are free for a user's own definitions.
GENERATORS = {
    "any": Signature((_OWN,), Gives.OWN, "any(m.hp > 0 for m in party)",
        "yes if the test holds for at least one", "any(x == 6 for x in 3d6)"),
    "all": Signature((_OWN,), Gives.OWN, "all(m.hp > 0 for m in party)",
        "yes if the test holds for every one, or there are none", "all(x >= 3 for x in 3d6)"),
    "sum": Signature((_OWN,), Gives.OWN, "sum(m.hp for m in party)",
        "the results, added up. `min` and `max` take a `for` too. Of none, each gives 0", "sum(d(i) for i in 2..4)"),
    "first": Signature((_OWN,), Gives.OWN, "first(m for m in foes if m.hp > 0 by m.hp)",
        "the first that passes, or the one with the lowest key; else 0, or nobody", "first(x for x in 4d6 if x >= 4)"),
    "pick": Signature((_OWN,), Gives.OWN, "pick(m for m in party if m.hp > 0)",
        "one of those that pass, at random; else 0, or nobody", "pick(x for x in 1..9 if x % 2)"),
}
# fmt: on
BY_NAME = {str(function): function for function in SIGNATURES}
