"""icepool's side. It memoises whatever cells have in common."""

import sys
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

import icepool

Axis = Sequence[int]
D10_EXPLOSIONS = 15  # the fewest with which a d10 is right to 1e-15
D6_EXPLOSIONS = 21  # the fewest with which 30d6! is right to 1e-15: 30 / 6**22 is 2e-16


def successes(**grid: Axis) -> list[Fraction]:
    @cache
    def count(n: int, s: int, t: int) -> Any:
        return n @ (icepool.d(s) >= t)

    return [count(n, s, t).probability(">=", k) for n, s, t, k in product(*grid.values())]


def attacks(**grid: Axis) -> list[Fraction]:
    @cache
    def damage(dice: int, m: int) -> Any:
        return dice @ icepool.d6 + m

    def two_attacks(ac: int, to_hit: int, m: int) -> Any:
        return 2 @ icepool.d20.map(lambda n: damage(4, m) if n == 20 else damage(2, m) if n + to_hit >= ac else 0)

    return [two_attacks(*cell).mean() for cell in product(*grid.values())]


def roll_and_keep(sides: int, **grid: Axis) -> list[Fraction]:
    die = icepool.d(sides).explode(depth=D10_EXPLOSIONS)

    @cache
    def kept(n: int, k: int) -> Any:
        return die.highest(n, k)

    return [kept(n, min(n, k)).probability(">=", target) for n, k, target in product(*grid.values())]


def rerolls(sides: int, **grid: Axis) -> list[Fraction]:
    @cache
    def hits(n: int, t: int) -> Any:
        return n @ (icepool.d(sides) >= t)

    def with_rerolls(n: int, t: int, most: int) -> Any:
        return hits(n, t).map(lambda first: first + hits(min(most, n - first), t))

    return [with_rerolls(*cell).mean() for cell in product(*grid.values())]


def botches(sides: int, **grid: Axis) -> list[Fraction]:
    @cache
    def net(n: int, t: int) -> Any:
        return n @ icepool.d(sides).map(lambda face: (face >= t) - (face == 1))

    return [net(n, t).probability(">=", k) for n, t, k in product(*grid.values())]


def challenges(**grid: Axis) -> list[Fraction]:
    """This is the rule as it is written, memoised on the state and the axes."""

    @cache
    def check(bonus: int, dc: int) -> Any:
        return (icepool.d20 + bonus >= dc).simplify()

    @cache
    def wins(passed: int, failed: int, *axes: int) -> Any:
        needed, allowed, bonus, dc = axes
        if passed >= needed or failed >= allowed:
            return icepool.Die([passed >= needed])
        return check(bonus, dc).map(lambda ok: wins(passed + ok, failed + (not ok), *axes)).simplify()

    return [wins(0, 0, *cell).probability(True) for cell in product(*grid.values())]


def challenges_reworked(**grid: Axis) -> list[Fraction]:
    """This is the rule reworked by hand, so that the 500 cells come down to 432 subgames in all."""

    @cache
    def check(target: int) -> Any:
        return (icepool.d20 >= target).simplify()

    @cache
    def wins(needed: int, allowed: int, target: int) -> Any:
        if not needed or not allowed:
            return icepool.Die([not needed])
        return check(target).map(lambda ok: wins(needed - ok, allowed - (not ok), target)).simplify()

    cells = product(*grid.values())
    return [wins(needed, allowed, dc - bonus).probability(True) for needed, allowed, bonus, dc in cells]


def duels(bonus: int, **grid: Axis) -> list[Fraction]:
    blow = (icepool.d20 + 5 >= 14).if_else(icepool.d8 + bonus, 0).simplify()

    @cache
    def wins(a: int, b: int) -> Any:
        if a <= 0 or b <= 0:
            return icepool.Die([b <= 0])
        return icepool.map(lambda x, y: wins(a - x, b - y) if x or y else icepool.Reroll, blow, blow).simplify()

    return [wins(*cell).probability(True) for cell in product(*grid.values())]


def survival(dc: int, saves: Axis, status: Axis, roll_time: Axis) -> list[Fraction]:
    @cache
    def marks(rule: str, dice: int) -> Any:
        kept = icepool.d20.highest(dice) if rule == "advantage" else icepool.d20.lowest(dice)
        return kept.map(
            lambda roll: (3, 0) if roll == 20 else (0, 2) if roll == 1 else (1, 0) if roll >= dc else (0, 1)
        )

    @cache
    def survives(successes: int, failures: int, wait: int, reason: str, rule: str, dice: int) -> Any:
        """It is keyed on what is left to do, so that cells share their subgames."""
        if successes <= 0 or failures <= 0:
            return icepool.Die([successes <= 0])

        def onward(won: int, lost: int) -> Any:
            left = max(0, wait - (lost if reason == "fail" else won))
            return survives(successes - won, failures - lost, left, reason if left else "", rule, dice)

        return marks(rule, 1 if wait else dice).map(onward, star=True).simplify()

    cells = product(saves, status, ["success", "fail"], ["advantage", "disadvantage"], roll_time)
    return [survives(needed, needed, *rest).probability(True) for needed, *rest in cells]


def opposed(pools: Sequence[tuple[int, int, int]], tokens: Axis) -> list[Fraction]:
    opponent = 2 @ icepool.d6
    leads = (icepool.d(sides).highest(n, min(keep, n)) - opponent for n, sides, keep in pools)
    return [lead.probability(symbol, -added) for lead in leads for added in tokens for symbol in (">", "==", "<")]


def _chances(die: Any) -> dict[int, float]:
    ways = die.denominator()
    return {value: weight / ways for value, weight in die.items()}


def keep_highest(n: int, sides: int, keep: int) -> dict[int, float]:
    return _chances(icepool.d(sides).highest(n, keep))


def exploding(n: int, sides: int) -> dict[int, float]:
    return _chances(n @ icepool.d(sides).explode(depth=D6_EXPLOSIONS))


def total(n: int, sides: int) -> dict[int, float]:
    sys.setrecursionlimit(10_000)  # icepool recurses once for each die
    return _chances(n @ icepool.d(sides))
