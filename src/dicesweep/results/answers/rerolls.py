"""A choice of dice to roll again, as a player would say it: "Keep 5 6, and reroll 2 3 4"."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.results.tables.policy import BEST, CHOICE


class RerollRows(NamedTuple):
    """Tells which rows of a policy table have dice to roll again as their `best`."""

    choice: str
    branch: int  # which of its entry's choices it is, or 0 if there is just one
    hand: str  # the column that holds the dice on offer


def best_in_words(policy: pa.Table, rerolls: Sequence[RerollRows]) -> pa.Array:
    """Gives the column `best`, with each reroll spelt out."""
    if not (rerolls := [reroll for reroll in rerolls if reroll.hand in policy.column_names]):
        return policy[BEST]
    best, say = np.array(policy[BEST].to_pylist(), object), cache(keep_and_reroll)
    for choice, branch, hand in rerolls:
        is_own = pc.and_(pc.equal(policy[CHOICE], choice), policy[hand].is_valid())
        if branch:
            is_own = pc.and_(is_own, pc.equal(policy["branch"], branch).fill_null(False))
        own = policy.filter(is_own)
        best[is_own.to_numpy()] = list(map(say, own[hand].to_pylist(), own[BEST].to_pylist()))
    return pa.array(best, pa.string())


def keep_and_reroll(hand: str, rerolled: str) -> str:
    """Both are written as the table writes dice: `2 3 3`, or `2 with red, 3`, or if there are many, `2:5, 3:8`."""
    if rerolled in ("none", hand):
        return "Keep all" if rerolled == "none" else "Reroll all"
    held = _faces(hand, ", " if ", " in hand or ":" in hand else " ")
    kept = held - _faces(rerolled, ", " if ", " in rerolled or ":" in rerolled or rerolled in held else " ")
    if ":" in hand:
        return f"Keep {', '.join(f'{face}:{copies}' for face, copies in kept.items())}; reroll {rerolled}"
    if ", " in hand:
        return f"Keep {', '.join(kept.elements())}; reroll {rerolled}"
    return f"Keep {' '.join(kept.elements())}, and reroll {rerolled}"


def _faces(dice: str, separator: str) -> Counter[str]:
    faces = Counter[str]()
    for face, _, copies in (part.partition(":") for part in dice.split(separator)):
        faces[face] += int(copies or 1)
    return faces
