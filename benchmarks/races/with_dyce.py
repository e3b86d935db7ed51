"""dyce's side. It memoises whatever cells have in common."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

from dyce import H


def successes(**grid: Sequence[int]) -> list[float]:
    @cache
    def count(n: int, s: int, t: int) -> Any:
        return H(s).ge(t) if n == 1 else count(n - 1, s, t) + count(1, s, t)

    def at_least(roll: Any, k: int) -> float:
        return sum(ways for hits, ways in roll.items() if hits >= k) / roll.total

    return [at_least(count(n, s, t), k) for n, s, t, k in product(*grid.values())]


def attacks(**grid: Sequence[int]) -> list[Any]:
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

    return [two_attacks(*cell).mean() for cell in product(*grid.values())]
