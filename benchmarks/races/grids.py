"""Grids of single rolls, as a designer writes them. The peers memoise whatever cells have in common."""

from fractions import Fraction
from functools import cache, partial
from itertools import product
from typing import Any

import icepool
from dyce import H

from races.race import Race, exact

SUCCESSES = {"n": range(1, 21), "s": (6, 8, 10, 12), "t": range(2, 7), "k": range(1, 11)}
ATTACKS = {"ac": range(10, 26), "to_hit": range(12), "m": range(6)}
ROLL_AND_KEEP = {"n": range(1, 11), "k": range(1, 6), "target": range(5, 51, 5)}
REROLLS = {"n": range(1, 13), "t": range(3, 7), "most": range(4)}
BOTCHES = {"n": range(1, 21), "t": range(4, 11), "k": range(1, 6)}
EXPLOSIONS = 15  # the fewest with which a d10 is right to 1e-15


def single_roll(grid: dict[str, Any], result: str, **let: str) -> list[float]:
    return exact({"model": "single_roll", "grid": grid, "let": let, "measure": {"result": result}})


def icepool_successes() -> list[Fraction]:
    @cache
    def successes(n: int, s: int, t: int) -> Any:
        return n @ (icepool.d(s) >= t)

    return [successes(n, s, t).probability(">=", k) for n, s, t, k in product(*SUCCESSES.values())]


def dyce_successes() -> list[float]:
    @cache
    def successes(n: int, s: int, t: int) -> Any:
        return H(s).ge(t) if n == 1 else successes(n - 1, s, t) + successes(1, s, t)

    def at_least(roll: Any, k: int) -> float:
        return sum(ways for count, ways in roll.items() if count >= k) / roll.total

    return [at_least(successes(n, s, t), k) for n, s, t, k in product(*SUCCESSES.values())]


def icepool_attacks() -> list[Fraction]:
    @cache
    def damage(dice: int, m: int) -> Any:
        return dice @ icepool.d6 + m

    def two_attacks(ac: int, to_hit: int, m: int) -> Any:
        return 2 @ icepool.d20.map(lambda n: damage(4, m) if n == 20 else damage(2, m) if n + to_hit >= ac else 0)

    return [two_attacks(*cell).mean() for cell in product(*ATTACKS.values())]


def dyce_attacks() -> list[Any]:
    @cache
    def damage(dice: int, m: int) -> Any:
        return dice @ H(6) + m

    def two_attacks(ac: int, to_hit: int, m: int) -> Any:
        hits = sum(n + to_hit >= ac for n in range(1, 20))
        ways = {0: (19 - hits) * 6**4}
        for roll, scale in ((damage(4, m), 1), (damage(2, m), hits * 6**2)):
            for total, count in roll.items():
                ways[total] = ways.get(total, 0) + count * scale
        return 2 @ H(ways)

    return [two_attacks(*cell).mean() for cell in product(*ATTACKS.values())]


def icepool_roll_and_keep() -> list[Fraction]:
    die = icepool.d10.explode(depth=EXPLOSIONS)

    @cache
    def kept(n: int, k: int) -> Any:
        return die.highest(n, k)

    return [kept(n, min(n, k)).probability(">=", target) for n, k, target in product(*ROLL_AND_KEEP.values())]


def icepool_rerolls() -> list[Fraction]:
    @cache
    def hits(n: int, t: int) -> Any:
        return n @ (icepool.d6 >= t)

    def with_rerolls(n: int, t: int, most: int) -> Any:
        return hits(n, t).map(lambda first: first + hits(min(most, n - first), t))

    return [with_rerolls(*cell).mean() for cell in product(*REROLLS.values())]


def icepool_botches() -> list[Fraction]:
    @cache
    def net(n: int, t: int) -> Any:
        return n @ icepool.d10.map(lambda face: (face >= t) - (face == 1))

    return [net(n, t).probability(">=", k) for n, t, k in product(*BOTCHES.values())]


_ATTACK = "4d6 + m if natural == 20 else 2d6 + m if natural + to_hit >= ac else 0"
_our_successes = partial(single_roll, SUCCESSES, "count((n)d(s) >= t) >= k")
_our_attacks = partial(single_roll, ATTACKS, "repeat(2, attack)", natural="d20", attack=_ATTACK)
_our_roll_and_keep = partial(single_roll, ROLL_AND_KEEP, "(n)d10!!kh(k) >= target")
_our_rerolls = partial(single_roll, REROLLS, "count(reroll((n)d6 < t, most) >= t)")
_our_botches = partial(single_roll, BOTCHES, "count(p >= t) - count(p == 1) >= k", p="(n)d10")

_TARGETS = {"icepool": 10, "dyce": 1}
RACES = [
    Race(
        "success pools, 4,000 cells", _our_successes, {"icepool": icepool_successes, "dyce": dyce_successes}, _TARGETS
    ),
    Race("two attacks, 1,152 cells", _our_attacks, {"icepool": icepool_attacks, "dyce": dyce_attacks}, _TARGETS),
    Race("roll and keep, 500 cells", _our_roll_and_keep, {"icepool": icepool_roll_and_keep}),
    Race("limited rerolls, 192 cells", _our_rerolls, {"icepool": icepool_rerolls}),
    Race("successes less ones, 700 cells", _our_botches, {"icepool": icepool_botches}),
]
